"""What clients that misbehave cost the daemon in memory, and a prompt in time. It needs /proc."""

import multiprocessing
import resource
import select
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from types import SimpleNamespace

from bench.daemon import WORDS_ONLY, Daemon
from bench.measures import timed
from bench.report import ms, p95, table
from memd_client import Client, MemdError
from tests.daemon.raw import Raw, request, unfinished_request
from tests.support.workload import NOTES, note_text

_PROMPTS, _CROWD = 60, 512
_REFUSED = {
    "16 MB of one-byte values": lambda: request("list", tags=[])[:-1] + b"\xdd\x00\xf4\x24\x00" + b"\x90" * 16_000_000,
    "16 MB of lists of 15 lists": lambda: request("list", tags=[[[]] * 15] * 1_000_000),
    "A text of 100 MB": lambda: request("recall", query="x" * 100_000_000),
    "A million levels of nesting": lambda: b"\x91" * 1_000_000,
}
# What each connection sends, how many there are, and whether it reads the answers and sends again.
_CROWDS = {
    "None": (lambda: b"", 0, False),
    "600 idle connections": (lambda: b"", 600, False),
    "512 unfinished requests of 16 MiB": (unfinished_request, _CROWD, False),
    "64 unread answers of 10 MB": (lambda: request("history", id="LONG"), 64, False),
    "One connection floods `recall`": (lambda: request("recall", query="parser retries") * 20, 1, True),
    "256 connections flood `recall`": (lambda: request("recall", query="parser retries"), 256, True),
    "256 connections flood `list`": (lambda: request("list"), 256, True),
    "256 connections flood 90,000 values": (lambda: request("list", tags=[[]] * 90_000), 256, True),
}


def measure(corpora, work):
    rows = [[name, *_refusal(work, make())] for name, make in _REFUSED.items()]
    yield table("Requests past a limit", ["Request", "Error", "After", "Peak memory"], rows)
    rows = [[name, *_beside_a_crowd(work, *crowd)] for name, crowd in _CROWDS.items()]
    columns = ["Another program", "Peak memory", "`auto_recall` median", "p95", "Refused"]
    yield table("Prompts beside a client that misbehaves", columns, rows, f"{_PROMPTS} prompts each, by words only.")


def _refusal(work, data):
    with Daemon(work / "overload", cold=True, **WORDS_ONLY) as daemon, Raw(_address(daemon)) as connection:
        peak = _peak_from_now(daemon)
        seconds, reply = timed(lambda: connection.say(data).reply())
        return f"`{reply[2].partition(':')[0]}`", ms(seconds), peak()


def _beside_a_crowd(work, make, size, floods):
    with Daemon(work / "overload", cold=True, **WORDS_ONLY) as daemon:
        for number in range(NOTES):
            daemon.call("remember", text=note_text(number))
        if b"LONG" in (data := make()):
            note = daemon.call("remember", text="x")["id"]
            for number in range(6):
                daemon.call("update", id=note, text=f"{number} " + "😀" * 420_000)
            data = request("history", id=note)
        daemon.settle()
        peak, forked = _peak_from_now(daemon), multiprocessing.get_context("fork")
        ready = forked.Event()
        crowd = forked.Process(target=_misbehave, args=(_address(daemon), data, size, floods, ready))
        crowd.start()
        try:
            if not ready.wait(300):
                raise RuntimeError("the crowd never gathered")
            times = [seconds for number in range(_PROMPTS) if (seconds := _prompt(daemon, number))]
        finally:
            crowd.kill()
            crowd.join()
        return peak(), *(ms(of(times)) if times else "" for of in (median, p95)), str(_PROMPTS - len(times))


def _misbehave(address, data, size, floods, ready):
    resource.setrlimit(resource.RLIMIT_NOFILE, (1000, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
    connections = [Raw(address).say(data) for _ in range(size)]
    ready.set()
    while not floods:
        time.sleep(60)
    while True:
        for connection in select.select(connections, [], [])[0]:
            for _ in range(data.count(b"\x94\x00\x01")):
                connection.reply()
            connection.say(data)


def _prompt(daemon, number):
    with suppress(MemdError), Client(_address(daemon).socket, start=False) as client:
        return timed(client.call, "auto_recall", session=f"s{number}", prompt=note_text(number % NOTES))[0]


def _address(daemon):
    return SimpleNamespace(socket=daemon.environment["MEMD_SOCKET"])


def _peak_from_now(daemon):
    process, before = Path(f"/proc/{daemon.call('status')['pid']}"), daemon.resident_megabytes()
    (process / "clear_refs").write_text("5")

    def peak():
        kibibytes = int((process / "status").read_text().partition("VmHWM:")[2].split()[0])
        return f"+{max(0, kibibytes * 1024 / 1e6 - before):,.0f} MB"

    return peak
