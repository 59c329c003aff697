"""A watched folder of 10,000 notes."""

import json
import time
from statistics import median

from bench import filler, hook, suites
from bench.daemon import Daemon
from bench.latency import prompts_for
from bench.load import idle_row
from bench.measures import timed
from bench.report import SPEED_COLUMNS, at_most, p95, ratio_row, speed_row, table
from bench.scale import restart
from bench.stores import PROJECT

_NOTES, _PER_FOLDER, _TRIES = 10_000, 100, 15
_MS = "{:,.0f} ms"


def measure(corpora, work):
    with Daemon(work / "no-notes", cold=True) as empty:
        empty.settle()
        first_write, first_cpu = _remember(empty)
    daemon = Daemon(work / "many-notes")
    files = _write_brain(daemon.folder / "home" / ".brain", filler.lines(work / "filler", _NOTES))
    with daemon:
        daemon.settle()
        if (found := daemon.call("status")["counts"]["notes"]) != _NOTES:
            raise RuntimeError(f"the daemon sees {found} notes")
        restarts = [restart(daemon) for _ in range(3)]
        runs = hook.run_on(daemon, PROJECT, prompts_for(suites.code_corpus(corpora), daemon)["short"])
        write, cpu = _remember(daemon)
        edits = [_seconds_until_seen(daemon, files[at * _PER_FOLDER], f"quokka{at}x") for at in range(_TRIES)]
        rows = [
            speed_row("Restart to the first recall", 1000 * median(restarts), _MS),
            speed_row("Hook, short prompts: p95", 1000 * p95(runs.hook), _MS),
            ratio_row("`remember`, against an empty store: median", write, first_write, at_most(5)),
            ratio_row("The same in processor time", cpu, first_cpu, at_most(5)),
            speed_row("An edit to a file shows in recall, median", 1000 * median(edits), _MS, "", at_most(1000)),
            speed_row("Resident memory", daemon.resident_megabytes(), "{:.0f} MB"),
            idle_row(daemon, "CPU when idle"),
        ]
    yield table(f"A watched folder of {_NOTES:,} notes", SPEED_COLUMNS, rows)


def _remember(daemon):
    """The median seconds of a call, on the clock and of the daemon's processor time."""
    waits, costs = [], []
    for at in range(_TRIES):
        start = daemon.cpu_seconds()
        waits.append(timed(daemon.call, "remember", text=f"Locker {at} holds a kazoo.")[0])
        costs.append(daemon.cpu_seconds() - start)
    return median(waits), median(costs)


def _write_brain(root, lines):
    """With front matter and an index, as Brain keeps them."""
    files, entries = [], {}
    for at, line in enumerate(lines):
        note_id, path = f"mem_20250101_{at:06x}", f"professional/area-{at // _PER_FOLDER}/note-{at}.md"
        fields = {"type": "learning", "cognitive_type": "semantic", "created": line["time"], "strength": 0.7}
        fields |= {"last_accessed": line["time"], "decay_rate": 0.9999, "tags": ["python"]}
        entries[note_id] = fields | {"title": line["text"][:40], "path": path}
        front = "".join(f"{name}: {json.dumps(value)}\n" for name, value in {"id": note_id, **fields}.items())
        files.append(file := root / path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"---\n{front}---\n\n{line['text']}\n")
    (root / "index.json").write_text(json.dumps({"version": 2, "memory_count": len(entries), "memories": entries}))
    return files


def _seconds_until_seen(daemon, file, word):
    time.sleep(1)  # so that the last change has been dealt with
    start = time.perf_counter()
    file.write_text(f"{file.read_text()}{word}\n")
    while not any(word in hit["text"] for hit in daemon.call("recall", query=word)["hits"]):
        if time.perf_counter() - start > 120:
            raise RuntimeError(f"the edit to {file} never showed")
        time.sleep(0.05)
    return time.perf_counter() - start
