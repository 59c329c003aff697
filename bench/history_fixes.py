"""Replay the failed commands of real histories, each against what came before it, and time the hook on them."""

import json
from collections import Counter, deque
from datetime import datetime
from statistics import median

from bench import hook
from bench.daemon import WORDS_ONLY, Daemon
from bench.report import SPEED_COLUMNS, at_most, p95, ratio_row, table
from bench.suites import histories, read_lines
from memd.agents import TRANSCRIPT_FORMATS
from memd.core.history.actions import target_of
from memd.core.history.errors import error_in, is_everyday
from memd.sources.transcripts.position import Position
from memd.sources.transcripts.tail import read_new

_COUNTS = ("Failed commands", "…that are not everyday failures", "…that get a fix")


def measure(corpora, work):
    counts, runs = {}, []
    for history in histories(corpora):
        if not (failures := _failures(history)):
            continue
        with Daemon(work / "fixes", cold=True, **WORDS_ONLY) as daemon:
            given = list(_replay(daemon, history, failures))
            runs.append(hook.run_events(daemon, history.name, map(_event, failures)))
        (work / f"fixes-{history.name}.json").write_text(json.dumps([one for one in given if one["block"]], indent=1))
        unusual = sum(bool(error_in(one.detail)) and not is_everyday(target_of(one), one.detail) for one in failures)
        found = (len(failures), unusual, sum(bool(one["block"]) for one in given))
        counts[history.name] = Counter(dict(zip(_COUNTS, found, strict=True)))
    total = sum(counts.values(), Counter())
    rows = [
        [name, *(str(one[name]) for one in (*counts.values(), total)), f"{total[name] / total[_COUNTS[0]]:.3f}"]
        for name in _COUNTS
    ]
    yield table("Fixes on `history`", ["Measure", *counts, "All", "Share"], rows)

    whole, bare = ([seconds for run in runs for seconds in run[at]] for at in (0, 1))
    rows = [ratio_row("Median", median(whole), median(bare), at_most(2)), ratio_row("p95", p95(whole), median(bare))]
    yield table(f"The failure hook on {len(whole)} failed commands, against `python -c pass`", SPEED_COLUMNS, rows)


def _failures(history):
    batches = (batch for file in history.files for batch in read_new(file, Position(), TRANSCRIPT_FORMATS))
    said = {message.id: message for batch in batches for message in batch.recorded.messages.values()}
    failed = (message for message in said.values() if message.part == "command" and message.outcome == "failed")
    return sorted(failed, key=lambda message: message.time)


def _replay(daemon, history, failures):
    """Each failure with its block. A stored excerpt stands for the output, which gives the same excerpt."""
    (folder := daemon.folder / "said").mkdir()
    waiting = {file.name: deque(read_lines(file)) for file in history.files}
    for failure in failures:
        for name, rows in waiting.items():
            if due := list(_take_before(rows, failure.time)):
                with (folder / name).open("a") as file:
                    file.writelines(json.dumps(row) + "\n" for row in due)
        daemon.ingest([folder], history.name)
        asked = {"session": failure.session, "command": target_of(failure), "output": failure.detail}
        yield asked | {"block": daemon.call("command_failed", project=history.name, **asked)["context"]}


def _take_before(rows, time):
    while rows and not ("timestamp" in rows[0] and datetime.fromisoformat(rows[0]["timestamp"]).timestamp() >= time):
        yield rows.popleft()


def _event(failure):
    """In a session of its own, so that each is answered in full."""
    call = {"tool_name": "Bash", "tool_input": {"command": target_of(failure)}}
    return call | {
        "hook_event_name": "PostToolUseFailure",
        "session_id": failure.id,
        "error": f"Exit code 1\n{failure.detail}",
    }
