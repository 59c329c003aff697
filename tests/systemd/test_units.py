"""The units against systemd's own tools, neither of which needs a running systemd."""

import subprocess

from tests.support.home import BIN, eventually


def test_the_installed_units_pass_systemd_analyze(home):
    odd = {"MEMD_HOME": str(home.path / "100% odd"), "XDG_RUNTIME_DIR": str(home.path)}
    assert home.run("memd", "service", "install", "--no-start", **odd).returncode == 0
    files = sorted((home.path / ".config/systemd/user").iterdir())
    verify = ("systemd-analyze", "verify", "--user", "--recursive-errors=no", *files)
    done = home.run(*verify, **odd)
    assert (done.returncode, done.stderr) == (0, "")

    files[0].write_text(files[0].read_text().replace("WatchdogSec", "WatchdogSek"))
    assert home.run(*verify, **odd).returncode != 0


def test_the_first_call_activates_the_daemon_and_the_socket_outlives_it(home):
    home.memd_home.mkdir(0o700)
    passed_on = [
        f"--setenv={name}"
        for name in (f"MEMD_HOME={home.memd_home}", "MEMD_MODEL_EMBEDDING=none", "MEMD_MODEL_RERANKER=none")
    ]
    command = ["systemd-socket-activate", "--listen", home.socket, *passed_on, BIN / "memd", "serve"]
    home.process = subprocess.Popen(command, env=home.env, stderr=subprocess.DEVNULL)
    eventually(home.socket.exists)
    socket_before = home.socket.stat().st_ino
    assert not (home.memd_home / "memd.db").exists()

    assert eventually(home.is_up) and home.call("status")["pid"] == home.process.pid
    assert home.stop() == 0
    assert home.socket.stat().st_ino == socket_before
