import json
import os
import resource
import select
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from memd_client import RemoteError
from tests.support.home import eventually
from tests.support.sample_brain import listed

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc or prlimit")


def processes_logging_to(log):
    found = set()
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if Path(f"/proc/{pid}/fd/1").readlink() == log:
                found.add(int(pid))
    return found


def kill_and_wait(pid):
    """For a process that is not our child. Its pidfd turns readable once every thread has ended."""
    with open(os.pidfd_open(pid), "rb", buffering=0) as process:
        os.kill(pid, signal.SIGKILL)
        eventually(lambda: select.select([process], [], [], 0)[0])


@on_linux
def test_a_crowd_of_clients_starts_one_daemon_however_often_it_is_killed(home):
    home.env["MEMD_MODEL_EMBEDDING"] = "none"
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "Hello there"})
    log = home.memd_home / "memd.log"
    for _ in range(10):
        crowd = home.run("sh", "-c", 'for n in $(seq 30); do echo "$0" | memd-hook claude-code & done; wait', payload)
        assert (crowd.stdout, crowd.stderr) == ("", "")
        eventually(home.is_up)
        pid = home.call("status")["pid"]
        assert processes_logging_to(log) == {pid}
        kill_and_wait(pid)
    assert log.read_text().count("event=listening") == 10


def test_a_second_daemon_leaves_the_first_alone(home):
    home.start(model=False)
    for env in ({}, {"MEMD_SOCKET": str(home.path / "other.sock")}):
        done = home.run("memd", "serve", **env)
        assert done.returncode == 3 and "already running" in done.stderr
    assert home.call("status")["pid"] == home.process.pid


def test_a_stale_socket_and_a_pid_that_is_now_anothers_do_not_matter(home):
    home.start(model=False).stop(signal.SIGKILL)
    assert home.socket.is_socket()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        for lock in home.memd_home.glob("*.lock"):
            lock.write_text(str(bystander.pid))
        assert home.run("memd", "status").returncode == home.run("memd", "stop").returncode == 0
        assert bystander.poll() is None


def test_sigterm_ends_it_cleanly_with_a_client_connected_and_the_log_holds_no_text(home):
    home.write(".brain/walrus.md", "---\ncreated: walrus\n---\nWalrus")
    home.write(".brain/sessions/s.jsonl", '{"text": "walrus"}\nwalrus\n')
    home.start(model=False, MEMD_LOG_LEVEL="debug")
    home.remember("Walruses eat clams.", project="walrus")
    home.call("auto_recall", session="walrus", prompt="What do walruses eat?")
    for method, params in (("walrus", {}), ("get", {"id": "walrus"}), ("recall", {"walrus": 1})):
        with pytest.raises(RemoteError):
            home.call(method, **params)
    with home.client() as idle:
        idle.call("recall", query="walrus")
        assert home.stop() == 0
    assert not home.socket.exists()
    assert "method=recall" in home.log() and home.log().endswith("event=stopped\n")
    assert "walrus" not in home.log().lower()


def test_two_writers_lose_nothing_even_if_the_daemon_is_killed_after_its_reply(home):
    def write(name):
        with home.client() as client:
            return [client.call("remember", text=f"Ticket {name}-{number}")["id"] for number in range(100)]

    home.start(model=False)
    with ThreadPoolExecutor() as pool:
        ids = {note_id for written in pool.map(write, ("ADA", "BOB")) for note_id in written}
    home.call("ingest", paths=[str(home.write("s.jsonl", '{"text": "A message."}\n'))])
    home.restart(signal.SIGKILL)
    assert len(ids) == 200
    assert listed(home).keys() == json.loads((home.brain / "index.json").read_text())["memories"].keys() == ids
    assert home.texts("message", kind="message") == ["A message."]


@on_linux
def test_a_write_that_the_disk_refuses_is_an_error_and_works_once_there_is_room(home):
    kept = home.start(model=False).remember("Walruses eat clams.")
    writes = {"remember": {"text": "Herons nest."}, "ingest": {"paths": [str(home.write("s.jsonl", '{"text": "Hi"}'))]}}
    room = resource.prlimit(home.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(home.process.pid, resource.RLIMIT_FSIZE, (10, room[1]))
    for method, params in writes.items():
        with pytest.raises(RemoteError, match="storage: "):
            home.call(method, **params)
    assert home.ids("walruses") == list(listed(home, kind=["note", "message"])) == [kept]
    resource.prlimit(home.process.pid, resource.RLIMIT_FSIZE, room)
    for method, params in writes.items():
        home.call(method, **params)
    assert len(listed(home, kind=["note", "message"])) == 3


@on_linux
def test_everything_is_private_whatever_the_umask_and_nothing_listens_on_a_network(home):
    umask = os.umask(0)
    try:
        home.start(model=False)
    finally:
        os.umask(umask)
    home.remember("Mine.")
    home.remember("Ada's.", namespace="ada")
    for root in (home.memd_home, home.brain):
        for path in (root, *root.rglob("*")):
            assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path
    process, held = Path(f"/proc/{home.process.pid}"), set()
    for descriptor in (process / "fd").iterdir():
        with suppress(FileNotFoundError):
            held.add(str(descriptor.readlink()))
    tables = [file for name in ("tcp", "tcp6", "udp", "udp6") if (file := process / "net" / name).exists()]
    assert not held & {f"socket:[{row.split()[9]}]" for file in tables for row in file.read_text().splitlines()}


@pytest.mark.skipif(os.getuid() != 0, reason="only root can run a client as another user")
def test_another_user_is_refused_even_if_the_modes_let_them_in(home):
    home.start(model=False)
    for path in (home.path, home.memd_home, home.socket):
        path.chmod(0o777)
    client = (
        "import os, socket, sys, msgpack; os.setuid(65534); s = socket.socket(socket.AF_UNIX);"
        "s.connect(sys.argv[1]); print(msgpack.unpackb(s.recv(999))[2])"
    )
    assert home.run(sys.executable, "-c", client, home.socket).stdout.startswith("forbidden: ")
