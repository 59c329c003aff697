"""The large store while it is busy, and while it has nothing to do."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice, takewhile
from threading import Event
from uuid import uuid4

from bench import filler, generated, hook, stores, suites
from bench.latency import prompts_for
from bench.report import SPEED_COLUMNS, at_most, p95, ratio_row, speed_row, table
from bench.stores import LARGE, PROJECT
from memd_client import MemdError

_BACKFILL = 10_000  # messages
_CLIENTS, _ROUNDS = 8, 50
_IDLE = 180  # seconds; long enough for every timer but the hourly ones to fire
_SETTLING = 95  # seconds in which the last snapshot is saved


def measure(corpora, work):
    code = suites.code_corpus(corpora)
    with stores.filled(work, code.files, LARGE) as daemon:
        prompts = prompts_for(code, daemon)["short"]
        idle = p95(hook.run_on(daemon, PROJECT, prompts).hook)
        backlog = daemon.folder / "backfill.jsonl"
        generated.write_shuffled(backlog, filler.lines(work / "filler", _BACKFILL), 0, random.Random(1))

        def backfill(client):
            client.call("ingest", paths=[str(backlog)], project=PROJECT)
            while client.call("status")["index"]["pending"]:
                time.sleep(0.5)

        rows, remarks = [], []
        for name, job in {"upkeep": lambda client: client.call("upkeep"), "a backfill": backfill}.items():
            runs = _hooks_during(daemon, prompts, job)
            rows.append(ratio_row(f"Hook p95 during {name}, against idle", p95(runs.hook), idle, at_most(2)))
            remarks.append(f"During {name}, {runs.outcomes['late']} of {len(runs.hook)} hook runs hit the deadline.")
        rows += [_crowd_row(daemon, prompts), idle_row(daemon, "CPU when idle")]
    yield table(f"Busy and idle, at {LARGE:,} passages", SPEED_COLUMNS, rows, " ".join(remarks))


def idle_row(daemon, name):
    daemon.settle()
    time.sleep(_SETTLING)
    before = daemon.cpu_seconds()
    time.sleep(_IDLE)
    used = daemon.cpu_seconds() - before
    return speed_row(name, 100 * used / _IDLE, "{:.2f}%", f"{used:.2f} s of one core in {_IDLE} s", at_most(0.2))


def _hooks_during(daemon, prompts, job):
    over = Event()
    with ThreadPoolExecutor(1) as pool, daemon.connect() as client:
        (running := pool.submit(job, client)).add_done_callback(lambda _: over.set())
        runs = hook.run_on(daemon, PROJECT, takewhile(lambda _: not over.is_set(), cycle(prompts)))
        running.result()
    return runs


def _crowd_row(daemon, prompts):
    def converse(number):
        failures, session = 0, uuid4().hex
        with daemon.connect() as client:
            for prompt in islice(cycle(prompts[number::_CLIENTS]), _ROUNDS):
                try:
                    client.call("auto_recall", session=session, prompt=prompt, project=PROJECT)
                    kept = client.call("remember", text=f"Marker {(word := uuid4().hex)} is set.", project=PROJECT)
                    hits = client.call("recall", query=word, rerank=False)["hits"]
                    failures += kept["id"] not in [hit["id"] for hit in hits]
                    client.call("forget", id=kept["id"])
                except MemdError:
                    failures += 1
        return failures

    with ThreadPoolExecutor(_CLIENTS) as pool:
        failures = sum(pool.map(converse, range(_CLIENTS)))
    source = f"{_CLIENTS * _ROUNDS} rounds of prompt, remember, recall and forget"
    return speed_row(f"Errors with {_CLIENTS} clients at once", failures, "{}", source, at_most(0))
