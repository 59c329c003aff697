"""What memd records of real histories, and what that costs."""

import json
import random
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import median
from unittest.mock import patch

from bench.daemon import WORDS_ONLY, Daemon
from bench.measures import timed
from bench.report import SPEED_COLUMNS, at_most, ratio_row, speed_row, table
from bench.suites import histories
from memd.api.table import METHODS
from memd.config import Model, Paths, Settings
from memd.core.text import sanitize
from memd.engine.app import App
from memd.engine.handlers import call

_ROUNDS = 5


def measure(corpora, work):
    found = histories(corpora)
    yield _counts(found, work)
    rows = [_words_row(found, work), _redaction_row(found), _growth_row(found, work), _paste_row(work)]
    yield table("Reading histories", SPEED_COLUMNS, rows)


def _counts(found, work):
    counts = Counter()
    for history in found:
        with Daemon(work / "cold", cold=True, **WORDS_ONLY) as daemon:
            daemon.ingest(history.files, history.name)
            said = daemon.messages()
            failures = [daemon.call("get", id=one["id"]) for one in said if one.get("outcome") == "failed"]
        theirs = [message for message in said if message["role"] == "user"]
        stored = Counter((message["session"], message["text"]) for message in theirs)
        typed = Counter((prompt["session"], sanitize.clean(prompt["text"])) for prompt in history.prompts)
        counts["Typed prompts"] += typed.total()
        counts["…stored exactly once as the person's"] += sum(
            times for key, times in typed.items() if stored[key] == times
        )
        for message in theirs:
            if (message["session"], message["text"]) not in typed:
                slash = message["part"] == "request" and message["text"].startswith("/")
                counts[f"Also theirs: {'slash command' if slash else message['part']}"] += 1
        counts["Refused calls"] += sum(message.get("outcome") == "refused" for message in said)
        counts["Approved plans"] += sum(message["part"] == "plan" for message in said)
        counts["Commits"] += sum(message["part"] == "commit" for message in said)
        commands = [it for one in failures for it in one["turn"].get("commands", ()) if it["id"] == one["id"]]
        counts["Failed commands"] += len(commands)
        counts["…that passed later in their session"] += sum("fix" in command for command in commands)
    return table(
        "What is recorded of `history`", ["What", "Count"], [[name, f"{count:,}"] for name, count in counts.items()]
    )


def _ingest_seconds(work, files):
    with Daemon(work / "cold", cold=True) as daemon:
        daemon.settle()  # so that loading the model isn't counted
        return timed(daemon.ingest, files, "work")[0]


def _words_row(found, work):
    files = [file for history in found for file in history.files]
    lines = [line for file in files for line in file.read_bytes().splitlines()]
    rounds = [(_ingest_seconds(work, files), timed(lambda: all(map(json.loads, lines)))[0]) for _ in range(_ROUNDS)]
    name = "`history` searchable by words, against `json.loads` on its lines"
    return ratio_row(name, *map(median, zip(*rounds, strict=True)), at_most(4))


def _redaction_row(found):
    """In this process, so that redaction can be turned off. The base rules still run then, for each message's id."""
    ingest, files = METHODS["ingest"], [str(file) for history in found for file in history.files]

    def seconds(redact):
        with tempfile.TemporaryDirectory() as scratch, patch.object(sanitize, "redact", redact):
            paths = Paths(Path(scratch, "data"), Path(scratch, "cache"), Path(scratch, "brain"), ())
            app = App(Settings(model=Model(embedding="none", reranker="none")), paths, time.time)
            with closing(app.own.database):
                return timed(call, app, ingest, ingest.params(paths=files, project="work"))[0]

    rounds = [(seconds(sanitize.redact), seconds(str)) for _ in range(_ROUNDS)]
    name = "Reading `history`, against the same with only the base rules of redaction"
    return ratio_row(name, *map(median, zip(*rounds, strict=True)), at_most(1.25))


def _growth_row(found, work):
    """The longest Claude Code session, once and ten times over with new ids."""
    files = (file for history in found for file in history.files if b'"sessionId"' in file.read_bytes()[:5000])
    text = max(files, key=lambda file: file.stat().st_size).read_text()
    with tempfile.TemporaryDirectory() as scratch:
        seconds = []
        for times in (10, 1):
            (file := Path(scratch, f"{times}.jsonl")).write_text(
                "".join(text.replace('uid":"', f'uid":"{copy}') for copy in range(times))
            )
            seconds.append(median(_ingest_seconds(work, [file]) for _ in range(3)))
    return ratio_row("A session ten times as long, against the session", *seconds, at_most(12))


def _paste_row(work):
    chance = random.Random(1)
    log = "".join(
        f"09:{n % 60:02}:11 INFO id={chance.randbytes(8).hex()} GET /api/v2/tides/{n} 200 took {n % 89} ms, all well\n"
        for n in range(105_000)
    )
    with tempfile.TemporaryDirectory() as scratch, Daemon(work / "cold", cold=True) as daemon:
        daemon.call("remember", text="So that the model is loaded and has run.")
        daemon.settle()
        before = daemon.resident_megabytes()
        (file := Path(scratch, "paste.jsonl")).write_text(json.dumps({"text": log}) + "\n")
        daemon.ingest([file])
        daemon.settle()
        added = daemon.resident_megabytes("VmHWM") - before
    return speed_row(f"Peak memory that a paste of {len(log) / 1e6:.1f} MB adds", added, "{:.0f} MB", "", at_most(100))
