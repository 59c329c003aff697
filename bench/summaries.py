"""How short summaries of 20 entries are, and whether questions still find them.

Each message of a suite becomes a note. Twenty neighbours at a time are summarised, while all the other
notes stay in the store to compete, and the summary is undone before the next twenty.
"""

import argparse
import json
from contextlib import closing
from pathlib import Path
from statistics import fmean

from bench import report, suites
from tests.support.home import Home

ENTRIES, TOP = 20, 5
_SUITES = ("facts", "chat")
_LENGTH, _FOUND = report.at_most(0.40), report.at_least(0.90)


def measure(corpora, _work=None):
    rows = []
    for suite in _SUITES:
        trials = [trial for corpus in corpora if corpus.suite == suite for trial in _trials(corpus)]
        if not trials:
            continue
        shares, found = [share for share, _ in trials], [hit for _, hits in trials for hit in hits]
        rows += [
            report.speed_row(f"`{suite}`: length, mean", fmean(shares), "{:.3f}", f"{len(shares)} summaries"),
            report.speed_row(f"`{suite}`: length, longest", max(shares), "{:.3f}", "", _LENGTH),
            report.speed_row(f"`{suite}`: found", fmean(found), "{:.3f}", f"{sum(found)}/{len(found)}", _FOUND),
        ]
    yield report.table(f"Summaries of {ENTRIES} entries", report.SPEED_COLUMNS, rows)


def _trials(corpus):
    """For each summary, its share of its sources' length, and whether each of their questions found it."""
    lines = [line for file in corpus.files for line in suites.read_lines(file)]
    with closing(Home()) as home:
        del home.env["MEMD_MODEL_RERANKER"]  # the shipped default
        by_title = {_write_note(home, number, line): line for number, line in enumerate(lines)}
        home.start()
        notes = home.call("list", limit=10_000)["records"]
        line_of = {note["id"]: by_title[Path(note["path"]).stem] for note in notes}
        length_of = {note["id"]: len(note["text"]) for note in notes}
        answered_by = [
            (query["query"], {hit for hit in home.ids(query["query"], limit=TOP) if _is_gold(line_of[hit], query)})
            for query in corpus.queries
        ]
        for group in range(len(lines) // ENTRIES):
            summary = home.call("get", id=home.call("summarize", tag=str(group))["summary_id"])
            sources = set(summary["summarises"])
            assert len(sources) == ENTRIES
            home.call("settle")
            found = [summary["id"] in home.ids(query, limit=TOP) for query, gold in answered_by if gold & sources]
            yield len(summary["text"]) / sum(length_of[source] for source in sources), found
            home.call("restore", id=summary["id"])


def _write_note(home, number, line):
    name, speaker = f"{number:05}", f"{line['name']}: " if line.get("name") else ""
    fields = f"created: {line['time']}\ntags: {json.dumps([str(number // ENTRIES)])}"
    home.write(f".brain/{name}.md", f"---\n{fields}\n---\n{speaker}{line['text']}\n")
    return name


def _is_gold(line, query):
    return line["id"] in query["messages"] if "messages" in query else line["session"] in query["sessions"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m bench.summaries", description=__doc__)
    parser.add_argument("suites", type=Path, help="the folder that holds the `facts` and `chat` suites")
    print(*measure(suites.load(parser.parse_args().suites.resolve())), sep="\n\n")
