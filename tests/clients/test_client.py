import signal
import sys

import pytest

from memd_client import Client, DaemonUnavailable, RemoteError


def test_a_client_outlives_a_refusal_a_timeout_and_a_restart(home):
    with Client(home.socket, timeout=60) as client:
        with pytest.raises(DaemonUnavailable, match="no daemon is running"):
            client.call("status")
        home.start(model=False)
        with pytest.raises(RemoteError) as refusal:
            client.call("get", id="mem_0")
        assert (refusal.value.code, refusal.value.message) == ("not_found", "no record has the id 'mem_0'")
        note_id = client.call("remember", text="Half an emoji: \ud83d", project=None)["id"]
        home.restart()
        with pytest.raises(DaemonUnavailable):
            client.call("status")
        assert client.call("get", id=note_id)["text"].startswith("Half an emoji")
    home.process.send_signal(signal.SIGSTOP)
    with pytest.raises(DaemonUnavailable, match="timed out"):
        Client(home.socket, timeout=0.05).call("status")


def test_without_memd_home_every_client_finds_the_same_daemon(home):
    del home.env["MEMD_HOME"]
    home.env["MEMD_MODEL_EMBEDDING"] = "none"
    program = "from memd_client import Client; print(Client().call('status')['pid'])"
    first = home.run(sys.executable, "-c", program, XDG_DATA_HOME=str(home.path / "data"), XDG_RUNTIME_DIR="/tmp")
    assert int(first.stdout) == int(home.run(sys.executable, "-c", program).stdout)
    assert (home.path / "data/memd/memd.db").exists()
