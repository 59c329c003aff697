"""memd as a user service of systemd or launchd: install, uninstall and state."""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memd import disk
from memd.cli.setup import units
from memd.cli.setup.programs import PATH_VARIABLES, daemon_environment, pinned_environment, program
from memd.config import absolute
from memd.core.errors import MemdError
from memd_client import locations
from memd_client.client import stop_daemon

Command = list[str]
_PAUSE, _MOST_PAUSES = 0.25, 120  # seconds; launchd gives a job 20 to stop


class Manager(NamedTuple):
    """A service manager's files and commands."""

    name: str
    files: dict[Path, bytes]
    enable: list[Command]
    disable: list[Command]
    start: Command
    is_loaded: Command


class State(NamedTuple):
    """Whether the service is installed, current and loaded."""

    manager: str
    files: list[str]  # those that are installed
    current: bool  # they are what this install would write
    loaded: bool


def manager(kept: Mapping[str, str] | None = None) -> Manager:
    """This system's manager. The service gets the variables `kept` too, unless the shell sets them."""
    memd = str(program("memd"))
    environment = pinned_environment() | dict(sorted({**(kept or {}), **daemon_environment()}.items()))
    if sys.platform == "darwin":
        agent = units.launchd_agent(memd, locations.log_file(), environment)
        files = {absolute("~/Library/LaunchAgents") / name: content for name, content in agent.items()}
        domain, job = f"gui/{os.getuid()}", f"gui/{os.getuid()}/{units.LABEL}"
        enable, disable = ["launchctl", "bootstrap", domain, *map(str, files)], ["launchctl", "bootout", job]
        return Manager(
            "launchd", files, [enable], [disable], ["launchctl", "kickstart", job], ["launchctl", "print", job]
        )
    folder = absolute(environment.get("XDG_CONFIG_HOME") or "~/.config") / "systemd" / "user"
    by_name = units.systemd_units(memd, locations.socket_path(), environment)
    files = {folder / name: content for name, content in by_name.items()}
    systemctl, both = ["systemctl", "--user"], ["memd.socket", "memd.service"]
    return Manager(
        "systemd",
        files,
        enable=[[*systemctl, "daemon-reload"], [*systemctl, "enable", "--now", *both]],
        disable=[[*systemctl, "disable", "--now", *both]],
        start=[*systemctl, "start", "--no-block", *both],
        is_loaded=[*systemctl, "is-active", "memd.socket"],
    )


def install(*, start: bool) -> list[Path]:
    chosen = manager()
    if start:
        _release(chosen)
    disk.make_folder(Path(locations.state_dir()))
    for path, content in chosen.files.items():
        disk.write_atomically(path, content, 0o600)  # a proxy's address may hold a password
    if start:
        # From here on clients leave the start to the service, or one could take its socket first.
        disk.write_atomically(Path(locations.service_file()), "\n".join(chosen.start).encode())
        stop_daemon(locations.socket_path())
        try:
            _enable(chosen)
        except MemdError as error:
            Path(locations.service_file()).unlink()
            written = f"The files are written, but {error.message}"
            raise MemdError(
                "unavailable", f"{written}\nUntil that works, clients start the daemon themselves."
            ) from None
    return list(chosen.files)


def uninstall() -> list[Path]:
    chosen = manager()
    installed = [path for path in chosen.files if path.exists()]
    _release(chosen)
    for path in installed:
        path.unlink()
    return installed


def state() -> State:
    chosen = manager()
    installed = [path for path in chosen.files if path.exists()]
    # A shell that lacks the proxy or a setting doesn't make the service outdated.
    written = {name: value for path in installed for name, value in units.variables_in(path).items()}
    wanted = manager({name: value for name, value in written.items() if name not in PATH_VARIABLES}).files
    current = all(path in installed and path.read_bytes() == content for path, content in wanted.items())
    return State(chosen.name, list(map(str, installed)), current, bool(installed) and _is_loaded(chosen))


def _is_loaded(chosen: Manager) -> bool:
    try:
        return _run(chosen.is_loaded)
    except MemdError:
        return False


def _enable(chosen: Manager) -> None:
    # `bootout` returns before the job is gone, and until then `bootstrap` fails.
    for _ in range(_MOST_PAUSES if chosen.name == "launchd" else 0):
        if not _is_loaded(chosen):
            break
        time.sleep(_PAUSE)
    for command in chosen.enable:
        _run(command)


def _release(chosen: Manager) -> None:
    for command in chosen.disable if any(path.exists() for path in chosen.files) else ():
        with suppress(MemdError):  # it may never have been loaded
            _run(command)
    Path(locations.service_file()).unlink(missing_ok=True)


def _run(command: Command) -> bool:
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=660)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise MemdError("unavailable", f"`{' '.join(command)}` could not run: {disk.cause(error)}") from None
    if done.returncode:
        raise MemdError("unavailable", f"`{' '.join(command)}` failed: {done.stderr.strip() or done.stdout.strip()}")
    return True
