"""Replay 180 days in which some notes' subjects keep coming up and others' never do.

Every second note is discussed about once a fortnight, and each day also has prompts that no note helps with.
All notes are observations, which fall under the GC threshold after 41 days, so only reinforcement can keep one.

Silent mode runs twice: with each note's two `related` prompts, most of which only imply its subject, and with
one that names it, from `simulation_prompts.json`. Those were written by a model that had the note before it.
"""

import argparse
import json
import random
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from bench import report, suites
from memd.config import Upkeep
from tests.support.home import DAY, Home

DAYS = 180
_START = 1_767_258_000.0  # a morning; a fixed one keeps the days of use the same in every run
_GAP = (7, 21)  # days between two prompts on a discussed note
_EVERYDAY = 4  # prompts a day
_OFF, _SILENT = {"AUTO_RECALL_ENABLED": "false"}, {"AUTO_RECALL_MODE": "silent"}
_COLUMNS = ("Measure", "Off", "Silent, subject implied", "Silent, subject named", "Target", "Met: implied, named")
_KEPT, _STRAY = "Discussed notes that stayed above the GC threshold", "Other notes ever reinforced"
_TARGETS = {_KEPT: report.at_least(0.95), _STRAY: report.at_most(0.02)}


class Share(NamedTuple):
    """A count out of a total."""

    part: int
    whole: int

    def __str__(self):
        return f"{self.part / self.whole:.3f} ({self.part}/{self.whole})"


def measure(_corpora=None, _work=None):
    notes = [(project, note) for project, its, _ in suites.note_projects() for note in its]
    naming = json.loads(Path(__file__).with_name("simulation_prompts.json").read_bytes())
    named = [(project, note | {"related": [naming.get(note["id"])]}) for project, note in notes]
    off, *silent = _replay(notes, _OFF), _replay(notes, _SILENT), _replay(named, _SILENT)
    rows = []
    for name, figure in off.items():
        figures, verdict = [run[name] for run in silent], ["", ""]
        if target := _TARGETS.get(name):
            met = ("yes" if target.met_by(share.part / share.whole) else "**no**" for share in figures)
            verdict = [f"{target.sign} {target.bound:.2f}", ", ".join(met)]
        rows.append([name, *map(str, (figure, *figures)), *verdict])
    yield report.table(f"{DAYS} simulated days", _COLUMNS, rows)


def _replay(notes, variables):
    with closing(Home()) as home:
        home.set_clock(_START)
        home.start(**variables)
        ids = [home.remember(note["text"], project=project, type="observation") for project, note in notes]
        discussed, others, fell, prompts = set(ids[::2]), set(ids[1::2]), set(), _prompts(notes[::2])
        for day, asked in enumerate(prompts):
            for at, (project, prompt) in enumerate(asked):
                home.set_clock(_START + day * DAY + at * 600)
                home.call("auto_recall", session=f"{project} {day}", project=project, prompt=prompt)
            assert not home.call("upkeep")["problems"]
            now = _notes(home, ids)
            fell |= {key for key, note in now.items() if note["strength"] < Upkeep().gc_threshold}
        status = home.call("status")
        archived = {key for key, note in now.items() if note.get("archived")}
        return {
            "Prompts": sum(map(len, prompts)),
            "GC candidates, over the whole time": len(fell),
            "Archived by GC or summarised": len(archived),
            "Reinforcements": status["activity"]["reinforcements"],
            "Cross-domain uses": status["activity"]["cross_domain_uses"],
            "Mean score at the end, discussed notes": f"{fmean(now[key]['strength'] for key in discussed):.3f}",
            "Mean score at the end, other notes": f"{fmean(now[key]['strength'] for key in others):.3f}",
            _KEPT: Share(len(discussed - fell - archived), len(discussed)),
            _STRAY: Share(sum("use_count" in now[key] for key in others), len(others)),
        }


def _prompts(discussed):
    """Each day's projects and prompts, the same in every run."""
    chance, days = random.Random(0), [[] for _ in range(DAYS)]
    for project, note in discussed:
        day, turn = 0, 0
        while (day := day + chance.randint(*_GAP)) < DAYS:
            days[day].append((project, note["related"][turn % len(note["related"])]))
            turn += 1
    projects, generic = sorted({project for project, _ in discussed}), suites.generic_prompts()
    for asked in days:
        asked += [(chance.choice(projects), prompt["query"]) for prompt in chance.sample(generic, _EVERYDAY)]
        chance.shuffle(asked)
    return days


def _notes(home, ids):
    lists = (home.call("list", limit=10_000, archived=archived)["records"] for archived in (False, True))
    return {note["id"]: note for notes in lists for note in notes if note["id"] in ids}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.simulation", description=__doc__)
    parser.add_argument("suites", nargs="?", help="not needed: the notes and prompts are in bench/notes")
    parser.parse_args()
    print(*measure(), sep="\n\n")
