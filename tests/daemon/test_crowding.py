"""Clients that idle, stall, flood or never read."""

import resource
import select
import sqlite3
import sys
from contextlib import ExitStack, closing

import pytest

from memd.daemon.connections import MOST_CONNECTIONS, MOST_HELD
from memd.daemon.framing import LARGEST_REQUEST
from tests.daemon.raw import Raw, request, unfinished_request
from tests.support.home import eventually

NOTE = "The walrus colony is counted by drone every March."


@pytest.fixture
def memd(home):
    home.start(model=False).remember(NOTE)
    yield home
    assert "level=error" not in home.log()


@pytest.fixture
def connect(home):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 1000), hard))
    with ExitStack() as stack:
        yield lambda: stack.enter_context(Raw(home))


def the_hook_is_answered(home, padding=0):
    prompt = "How is the walrus colony counted?" + " " * padding + "?"
    return NOTE in home.hook("UserPromptSubmit", "s1", home.path, prompt=prompt)


def has_spoken(connection):
    watcher = select.poll()
    watcher.register(connection, select.POLLIN)
    return bool(watcher.poll(0))


@pytest.mark.parametrize("said", [b"", b"\x94\x00\x01"], ids=["idle", "stalled"])
def test_a_full_house_makes_room_for_the_hook(memd, connect, said):
    crowd = [connect().say(said) for _ in range(MOST_CONNECTIONS + 50)]
    assert the_hook_is_answered(memd)
    [error] = crowd[0].errors()
    assert error.startswith("unavailable: 512 connections are open")
    assert sum(map(has_spoken, crowd)) == 51
    assert crowd[-1].say(request("status")[len(said) :]).reply()[2] is None


def test_a_program_that_leaks_connections_loses_its_own(memd, connect):
    editor = connect()
    leak = (
        "import socket, sys; held = [socket.socket(socket.AF_UNIX) for _ in range(600)]\n"
        "for one in held: one.connect(sys.argv[1])\n"
        "print(held[0].recv(99))"
    )
    done = memd.run("sh", "-c", 'ulimit -n 1000; exec "$@"', "-", sys.executable, "-c", leak, memd.socket)
    assert "unavailable" in done.stdout, done.stderr
    assert editor.say(request("status")).reply()[2] is None


def test_writes_that_wait_on_a_locked_store_keep_no_prompt_out_and_none_is_half_done(memd, connect):
    with closing(sqlite3.connect(memd.memd_home / "memd.db")) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        crowd = [connect().say(request("remember", text=f"Ticket T-{number}")) for number in range(30)]
        crowd += [connect().say(request("check_store")) for _ in range(MOST_CONNECTIONS)]
        assert memd.call("auto_recall", session="s", prompt="How is the walrus colony counted?")["hits"]
    codes = [(connection.reply()[2] or "ok").partition(":")[0] for connection in crowd]
    assert {"ok", "unavailable"} <= set(codes) <= {"ok", "unavailable", "storage"}  # the lock may outlast a write
    stored = {record["text"] for record in memd.call("list")["records"]}
    for number, code in enumerate(codes[:30]):
        assert code == "storage" or (f"Ticket T-{number}" in stored) == (code == "ok")


def test_unfinished_requests_share_one_allowance_and_the_longest_stalled_go(memd, connect):
    small, data, fit = connect().say(request("status")[:-1]), unfinished_request(), MOST_HELD // LARGEST_REQUEST
    crowd = [connect().say(data) for _ in range(fit + 3)]
    for connection in crowd[:3]:
        [error] = connection.errors()
        assert error.startswith("unavailable: unfinished requests and unread answers hold over")
    assert not any(map(has_spoken, crowd[3:]))
    assert the_hook_is_answered(memd, padding=90_000)
    assert crowd[-1].say(b"x").reply()[2] is None and small.say(b"\x80").reply()[2] is None


def test_finished_requests_hold_nothing(memd, connect):
    data = unfinished_request() + b"x"
    crowd = [connect() for _ in range(MOST_HELD // LARGEST_REQUEST + 2)]
    assert [connection.say(data).reply()[2] for connection in crowd] == [None] * len(crowd)
    assert not any(map(has_spoken, crowd))


def test_unread_answers_share_that_allowance_and_a_cut_one_gets_nothing_added(memd, connect):
    note = memd.remember("x")
    for number in range(8):
        memd.call("update", id=note, text=f"{number} " + "😀" * 440_000)
    crowd = []
    for _ in range(12):  # each answer has about 14 MB
        crowd.append(connect().say(request("history", id=note)))
        eventually(lambda: has_spoken(crowd[-1]))
    assert the_hook_is_answered(memd)
    cut = b"".join(iter(lambda: crowd[0].recv(1 << 20), b""))
    assert 0 < len(cut) < 14_000_000 and b"unavailable" not in cut
    assert len(crowd[-1].reply()[3]["versions"]) == 9


def test_a_client_that_floods_and_never_reads_is_held_back_and_loses_no_answer(memd, connect):
    flooder, call, sent = connect(), request("describe"), 0
    flooder.setblocking(False)
    with pytest.raises(BlockingIOError):
        while sent < 100_000:
            sent += flooder.send(call) // len(call)
    assert the_hook_is_answered(memd)
    flooder.settimeout(60)
    assert all(flooder.reply()[3]["methods"] for _ in range(min(sent, 20)))
    assert memd.stop() == 0
