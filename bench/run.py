"""Measure memd's quality and speed through its socket, and print Markdown tables."""

import argparse
import signal
import sys
import time
from pathlib import Path

from bench import (
    crashes,
    dashboard,
    endurance,
    fact_precision,
    growth,
    history_fixes,
    history_recall,
    history_record,
    hnsw,
    latency,
    load,
    many_notes,
    note_quality,
    overload,
    quality,
    report,
    scale,
    simulation,
    suites,
    summaries,
    throughput,
)

GROUPS = {
    "quality": {
        "recall": quality.with_defaults,
        "words": quality.words_only,
        "notes": note_quality.in_small_stores,
        "languages": note_quality.in_other_languages,
        "large": note_quality.in_large_store,
        "extraction": fact_precision.measure,
    },
    "history": {
        "record": history_record.measure,
        "prompts": history_recall.measure,
        "hook": history_recall.time_hook,
        "memory": history_recall.measure_memory,
        "fixes": history_fixes.measure,
        "dashboard": dashboard.measure,
    },
    "upkeep": {"replay": simulation.measure, "summaries": summaries.measure},
    "speed": {"latency": latency.measure, "hnsw": hnsw.measure, "indexing": throughput.measure},
    "scale": {"sizes": scale.measure, "load": load.measure, "folder": many_notes.measure, "growth": growth.measure},
    "faults": {"crashes": crashes.measure, "endurance": endurance.measure, "overload": overload.measure},
}
PARTS = {name: part for group in GROUPS.values() for name, part in group.items()}


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.run", description=__doc__)
    parser.add_argument("suites", type=Path, help="the folder that holds SUITE/CORPUS/queries.jsonl")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(__file__).parents[1] / ".bench",
        help="keeps filler text and vectors between runs (default: .bench)",
    )
    parser.add_argument(
        "--only",
        nargs="+",
        metavar="NAME",
        default=list(GROUPS),
        help=f"{', '.join([*GROUPS, *PARTS])}; a suite's name runs `recall` on that suite alone",
    )
    arguments = parser.parse_args()
    corpora, only = suites.load(arguments.suites.resolve()), set(arguments.only)
    if not corpora:
        parser.error(f"{arguments.suites} holds no SUITE/CORPUS/queries.jsonl")
    if unknown := only - {*GROUPS, *PARTS, *(corpus.suite for corpus in corpora)}:
        parser.error(f"no part or suite is named {', '.join(sorted(unknown))}")

    chosen = {name: corpora for group, parts in GROUPS.items() for name in parts if only & {group, name}}
    if named := [corpus for corpus in corpora if corpus.suite in only]:
        chosen = {"recall": named} | chosen
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))  # so that the daemons are stopped
    print(f"# memd benchmark\n\n{report.hardware()}", flush=True)
    for name, its_corpora in chosen.items():
        start = time.monotonic()
        for table in PARTS[name](its_corpora, arguments.work.resolve()):
            print(f"\n{table}", flush=True)
        print(f"[{name}: {time.monotonic() - start:.0f} s]", file=sys.stderr)


if __name__ == "__main__":
    main()
