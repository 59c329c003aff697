import json
import os
import plistlib
import socket
import sys
from types import SimpleNamespace

import pytest

from memd.cli.setup import service, units
from tests.support.home import BIN

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="systemd's side")


@pytest.fixture
def systemctl(home):
    """Stands in for systemd, which doesn't run in a test: it logs its calls, and starts a daemon when asked to."""
    script = f'#!/bin/sh\necho "$*" >> {home.path}/calls\ncase "$2" in start) {BIN}/memd serve & ;; esac\n'
    home.write("bin/systemctl", script).chmod(0o755)
    home.env |= {"PATH": f"{home.path}/bin:{home.env['PATH']}", "MEMD_MODEL_EMBEDDING": "none"}
    return lambda: (home.path / "calls").read_text().splitlines()


@on_linux
def test_once_a_service_is_installed_clients_ask_it_for_the_daemon(home, systemctl):
    assert home.run("memd", "service", "install").returncode == 0
    assert systemctl() == ["--user daemon-reload", "--user enable --now memd.socket memd.service"]
    unit = (home.path / ".config/systemd/user/memd.service").read_text()
    assert f'Environment="MEMD_HOME={home.memd_home}"' in unit and f'ExecStart="{BIN}/memd" serve' in unit

    assert home.run("memd", "status").returncode == 0
    assert systemctl()[2:] == ["--user start --no-block memd.socket memd.service"]
    assert not (home.memd_home / "launch.lock").exists()
    state = json.loads(home.run("memd", "service", "status", "--json").stdout)
    assert (state["loaded"], state["current"], len(state["files"])) == (True, True, 2)

    assert home.run("memd", "service", "uninstall").returncode == 0
    assert "--user disable --now memd.socket memd.service" in systemctl()
    assert not list((home.path / ".config/systemd/user").iterdir()) and not (home.memd_home / "service").exists()


@on_linux
def test_without_a_service_manager_install_says_so_and_clients_still_start_the_daemon(home, systemctl):
    home.write("bin/systemctl", "#!/bin/sh\necho 'Failed to connect to bus' >&2\nexit 1\n")
    done = home.run("memd", "service", "install")
    assert done.returncode == 1 and "Failed to connect to bus" in done.stderr
    assert home.run("memd", "status").returncode == 0
    assert "failed  service" in home.run("memd", "doctor").stdout


def test_the_daemon_reports_readiness_feeds_the_watchdog_and_says_when_it_stops(home):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(home.path / "notify"))
        manager.settimeout(60)
        home.start(model=False, NOTIFY_SOCKET=str(home.path / "notify"), WATCHDOG_USEC="150000")
        assert [manager.recv(64) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
        home.process.terminate()
        assert next(note for note in iter(lambda: manager.recv(64), None) if note != b"WATCHDOG=1") == b"STOPPING=1"
        assert home.process.wait(60) == 0


def test_the_launchd_agent_is_a_plist_that_restarts_on_failure():
    (content,) = units.launchd_agent("/opt/a & b/memd", "/log", {"MEMD_HOME": "/<h>"}).values()
    job = plistlib.loads(content)
    assert job["ProgramArguments"] == ["/opt/a & b/memd", "serve"] and job["EnvironmentVariables"] == {
        "MEMD_HOME": "/<h>"
    }
    assert (job["KeepAlive"], job["Umask"]) == ({"SuccessfulExit": False}, 0o077)


@pytest.mark.parametrize("client", ["command", "hook"])
def test_a_daemon_from_an_older_install_is_replaced_and_a_newer_one_is_not(home, client):
    home.start(model=False)

    def use():
        home.run("memd", "list") if client == "command" else home.hook("SessionStart", "s", home.path)

    lock = home.memd_home / "memd.sock.lock"
    lock.write_text("99.0.0")
    use()
    assert home.call("status")["pid"] == home.process.pid
    lock.write_text("0.0.1")
    use()
    assert home.process.wait(60) == 0
    assert json.loads(home.run("memd", "status", "--json").stdout)["pid"] != home.process.pid


@on_linux
def test_the_service_gets_the_shells_proxy_and_settings_in_a_private_file_and_agents_do_not(home, systemctl):
    unit = home.write(".config/systemd/user/memd.service", "from an older install")
    shell = {"https_proxy": 'http://kim:p%40"ss@proxy.invalid:3128', "HF_HUB_OFFLINE": "1", "MEMD_MODEL_THREADS": "1"}
    unwanted = {"MEMD_RESOURCES_TOKEN": "for-github", "EDITOR": "vi"}
    assert home.run("memd", "service", "install", "--no-start", **shell, **unwanted).returncode == 0
    written = units.variables_in(unit)
    assert shell.items() <= written.items() and not unwanted.keys() & written.keys()
    assert unit.stat().st_mode & 0o777 == 0o600

    def is_current(**env):
        return json.loads(home.run("memd", "service", "status", "--json", **env).stdout)["current"]

    assert is_current() and not is_current(MEMD_MODEL_THREADS="3")
    assert home.run("memd", "setup", "--yes", "claude-code", **shell).returncode == 0
    assert not [name for name in (".claude/settings.json", ".claude.json") if "kim:" in (home.path / name).read_text()]


def test_a_reinstall_waits_until_launchd_has_let_the_old_job_go(home, monkeypatch):
    launchctl = f"""#!/bin/sh
cd {home.path}
case $1 in
bootout) touch job.1 job.2 ;;
print) rm job.1 || rm job.2 ;;
bootstrap) [ ! -e job.2 ] && touch loaded || exit 5 ;;
esac
"""
    home.write("bin/launchctl", launchctl).chmod(0o755)
    plist = home.write("Library/LaunchAgents/local.memd.plist", "from an older install")
    monkeypatch.setenv("PATH", f"{home.path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(home.path))
    monkeypatch.setenv("MEMD_HOME", str(home.memd_home))
    monkeypatch.setenv("HF_ENDPOINT", "https://mirror.invalid")
    monkeypatch.setattr(service, "sys", SimpleNamespace(platform="darwin"))
    service.install(start=True)
    assert (home.path / "loaded").exists() and units.variables_in(plist)["HF_ENDPOINT"] == "https://mirror.invalid"
