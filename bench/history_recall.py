"""Replay real histories on their own clocks, and score what each typed prompt was given.

A history is scored by weights that were fitted without it. The engine runs in this process, to be given those.
"""

import json
import re
import shutil
import time
from collections import Counter, defaultdict, deque
from contextlib import closing
from statistics import median

import msgspec

from bench import hook
from bench.daemon import Daemon
from bench.fitting.held_out import fitted_without, lessons_without
from bench.history_turns import holds, prompt_finder, seconds
from bench.measures import auto_recall
from bench.report import SPEED_COLUMNS, at_least, at_most, p95, ratio_row, speed_row, table
from bench.suites import histories, read_lines
from memd.api.table import METHODS
from memd.config import Model, Paths, Settings
from memd.core.facts import lesson_weights
from memd.core.ranking import turn_weights
from memd.engine.app import App
from memd.engine.handlers import call

_PROJECT = "work"
_ROOM, _MOST_HITS = 80, 12  # a block counts for one hit for each so many characters
_TIMED = 150  # prompts of each history
_TOKEN = re.compile(r"[A-Za-z]+|\d{1,3}|[^\w\s]+|\w")
_MEASURES = {
    "Noise": ("quiet spoken to", "quiet", "{:.3f}", at_most(0.05)),
    "Served": ("served", "useful", "{:.3f}", at_least(0.6)),
    "…by the briefing": ("briefed", "useful", "{:.3f}", None),
    "Characters for each prompt": ("characters", "prompts", "{:.0f}", at_most(300)),
    "Characters of a briefing": ("briefing characters", "briefings", "{:.0f}", None),
    "Content's share of a block's tokens": ("content", "tokens", "{:.2f}", at_least(0.65)),
    "Lessons kept": ("lessons kept", "lessons", "{:.2f}", at_least(0.35)),
    "Facts on a lesson": ("facts on a lesson", "facts", "{:.2f}", at_least(0.6)),
}


def measure(corpora, work):
    tallies = {}
    for history in histories(corpora):
        given = replay(history, work / "history" / history.name, fitted_without(history.name))
        (work / "history" / f"{history.name}.json").write_text(json.dumps(given, indent=1))  # to be read
        tallies[history.name] = tally_of(given)
    total = sum(tallies.values(), Counter())
    rows = []
    for name, (part, whole, form, target) in _MEASURES.items():
        row = speed_row(name, total[part] / total[whole], form, f"{total[whole]:,} {whole}", target)
        rows.append([name, *(form.format(one[part] / one[whole]) for one in tallies.values()), *row[1:]])
    yield table("Auto-recall on `history`", ["Measure", *tallies, "All", *SPEED_COLUMNS[2:]], rows)


def time_hook(corpora, work):
    """Each history's last prompts, in their sessions, once the sessions before those have been read.

    A note may fit by its meaning alone, so with one in the store more prompts have to be embedded.
    """
    runs = defaultdict(list)
    for history in histories(corpora):
        with Daemon(work / "history-hook") as daemon:
            prompts = history.prompts[-_TIMED:]
            texts, sessions, files = ([prompt[field] for prompt in prompts] for field in ("text", "session", "file"))
            daemon.ingest([file for file in history.files if file.name not in files], history.name)
            daemon.settle()
            runs["Without notes"].append(hook.run_on(daemon, history.name, texts, sessions))
            runs["No search, as for “ok”"].append(hook.run_on(daemon, history.name, ["ok"] * len(texts)))
            daemon.call("remember", text="Releases are cut on the first Monday of a month.", project=history.name)
            daemon.settle()
            runs["With a note"].append(hook.run_on(daemon, history.name, texts, [f"{one}-again" for one in sessions]))
    rows = []
    for store, its_runs in runs.items():
        whole, bare = ([took for run in its_runs for took in run[at]] for at in (0, 1))
        rows.append(ratio_row(f"{store}: median", median(whole), median(bare), at_most(1.5)))
        rows.append(ratio_row(f"{store}: p95", p95(whole), median(bare), at_most(2.5)))
    yield table(f"The whole hook on {len(whole)} of `history`'s prompts, against `python -c pass`", SPEED_COLUMNS, rows)


def measure_memory(corpora, work):
    """All histories in one store, as they are read and after a restart, each time with prompts answered."""
    found, rows = histories(corpora), []
    with Daemon(work / "history-hook") as daemon:
        for history in found:
            daemon.ingest(history.files, history.name)
        for when in ("after reading them", "restarted"):
            daemon.settle()
            for history in found:
                for prompt in history.prompts[-_TIMED // 5 :]:
                    auto_recall(daemon, prompt["text"], history.name)
            size = f"{daemon.passages():,} passages"
            for moment, pause in (("right after 120 prompts", 0), ("two seconds later", 2)):
                time.sleep(pause)
                held = daemon.resident_megabytes()
                rows.append(speed_row(f"Resident memory, {when}, {moment}", held, "{:.0f} MB", size, at_most(170)))
            daemon.stop()
            daemon.start()
    yield table("With all of `history`", SPEED_COLUMNS, rows)


def replay(history, folder, judges):
    """The prompts, each with its block and, if it opens a session, the briefing, and with the facts from its turn.

    Vectors stay in `folder`.
    """
    for name in "data", "said":
        shutil.rmtree(folder / name, ignore_errors=True)
    (folder / "said").mkdir(parents=True)
    turn_weights.TURN_JUDGES, now, given, begun = judges, seconds(history.prompts[0]["time"]), [], set()
    lesson_weights.LESSON_JUDGES = lessons_without(history.name)
    paths = Paths(folder / "data", folder / "cache", folder / "brain", ())
    app = App(Settings(model=Model(reranker="none")), paths, lambda: now)

    def ask(method, **params):
        return msgspec.to_builtins(call(app, METHODS[method], msgspec.convert(params, METHODS[method].params)))

    with closing(app.own.database):
        for prompt in _as_typed(history, folder / "said"):
            now, where = seconds(prompt["time"]), {"session": prompt["session"], "project": _PROJECT}
            ask("ingest", paths=[str(folder / "said")], project=_PROJECT)
            ask("settle")
            briefing = {"context": ""} if prompt["session"] in begun else ask("session_start", **where)
            begun.add(prompt["session"])
            block = ask("auto_recall", prompt=prompt["text"][:100_000], **where)
            given.append(prompt | {"briefing": briefing, "block": block, "facts": []})
        prompt_at = prompt_finder(given)
        for fact in ask("list", kind="fact", limit=1000).get("records", []):
            (prompt_at(fact["session"], fact["time"]) or given[0])["facts"].append(fact)
    return given


def tally_of(given):
    prompt_at, held, briefed, tally = prompt_finder(given), defaultdict(set), defaultdict(set), Counter()

    def turns_in(block):
        for hit in block.get("hits", [])[: min(_MOST_HITS, len(block["context"]) // _ROOM)]:
            yield prompt_at(hit.get("session"), hit["time"]).get("n")

    for prompt in given:
        session, label, gold = prompt["session"], prompt["label"], set(prompt.get("gold", ()))
        briefing, block = prompt["briefing"]["context"], prompt["block"]["context"]
        lesson, facts = prompt.get("lesson"), [fact["text"] for fact in prompt["facts"]]
        briefed[session].update(turns_in(prompt["briefing"]))
        held[session].update(briefed[session], turns_in(prompt["block"]))
        tally.update(
            {
                "prompts": 1,
                label: 1,
                f"{label} spoken to": bool(block),
                "served": bool(held[session] & gold),
                "briefed": bool(briefed[session] & gold),
                "characters": len(block) + len(briefing),
                "briefings": bool(briefing),
                "briefing characters": len(briefing),
                "lessons": bool(lesson),
                "lessons kept": bool(lesson) and holds(facts, lesson),
                "facts": len(facts),
                "facts on a lesson": len(facts) * bool(lesson),
                "tokens": len(_TOKEN.findall(block)),
                "content": sum(len(_TOKEN.findall(line[2:])) for line in block.split("\n") if line.startswith("> ")),
            }
        )
    return tally


def _as_typed(history, folder):
    """Each prompt. By then `folder` holds all that was said before it, and no more."""
    waiting = {file.name: deque(enumerate(read_lines(file), 1)) for file in history.files}
    started = {name: next(_stamp(row) for _, row in rows if _stamp(row)) for name, rows in waiting.items()}
    for prompt in history.prompts:
        for name in (name for name in waiting if started[name] <= prompt["time"]):
            rows, due = waiting[name], []
            while rows and (
                rows[0][0] < prompt["line"] if name == prompt["file"] else _stamp(rows[0][1]) < prompt["time"]
            ):
                due.append(json.dumps(rows.popleft()[1]) + "\n")
            if due:
                with (folder / name).open("a") as file:
                    file.writelines(due)
        yield prompt


def _stamp(row):
    return row.get("timestamp") or row.get("time") or ""
