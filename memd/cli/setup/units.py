"""The files that service managers read. `python -m memd.cli.setup.units FOLDER` writes the samples in `systemd/`."""

import json
import plistlib
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from xml.parsers.expat import ExpatError

LABEL = "local.memd"

_SOCKET = """[Unit]
Description=memd's socket

[Socket]
ListenStream={socket}
SocketMode=0600
DirectoryMode=0700

[Install]
WantedBy=sockets.target
"""

_SERVICE = """[Unit]
Description=memd, long-term memory for coding agents
Requires=memd.socket
After=memd.socket

[Service]
Type=notify
ExecStart={program} serve
{environment}Restart=on-failure
RestartSec=2
WatchdogSec=120
# A start without caches indexes every message again.
TimeoutStartSec=600

# Only what works in a user unit without a user namespace. The network is for the model's download.
UMask=0077
NoNewPrivileges=yes
LockPersonality=yes
RestrictRealtime=yes
RestrictNamespaces=yes
RestrictSUIDSGID=yes
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6 AF_NETLINK
SystemCallArchitectures=native
SystemCallFilter=@system-service
SystemCallErrorNumber=EPERM

[Install]
WantedBy=default.target
Also=memd.socket
"""


def systemd_units(program: str, socket: str, environment: Mapping[str, str]) -> dict[str, bytes]:
    variables = "".join(f"Environment={_quoted(f'{name}={value}')}\n" for name, value in environment.items())
    return _units(_quoted(program), socket.replace("%", "%%"), variables)


def launchd_agent(program: str, log: str | None, environment: Mapping[str, str]) -> dict[str, bytes]:
    job = {
        "Label": LABEL,
        "ProgramArguments": [program, "serve"],
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ProcessType": "Interactive",  # a background job is throttled, and prompts wait for this one
        "ThrottleInterval": 2,
        "Umask": 0o077,
        **({"EnvironmentVariables": dict(environment)} if environment else {}),
        **({"StandardErrorPath": log} if log else {}),
    }
    return {f"{LABEL}.plist": plistlib.dumps(job)}


def variables_in(file: Path) -> dict[str, str]:
    """The variables that an installed file sets; none if it is missing or damaged."""
    try:
        if file.suffix == ".plist":
            return dict(plistlib.loads(file.read_bytes()).get("EnvironmentVariables", {}))
        words = re.findall(r'^Environment=(".*")$', file.read_text(), re.MULTILINE)
        return dict(json.loads(word.replace("%%", "%"), strict=False).split("=", 1) for word in words)
    except (OSError, ValueError, ExpatError):
        return {}


def samples() -> dict[str, bytes]:
    """The files of a default install, to copy by hand."""
    return _units("%h/.local/bin/memd", "%h/.local/state/memd/memd.sock", "") | launchd_agent(
        "/usr/local/bin/memd", None, {}
    )


def _units(program: str, socket: str, environment: str) -> dict[str, bytes]:
    return {
        "memd.socket": _SOCKET.format(socket=socket).encode(),
        "memd.service": _SERVICE.format(program=program, environment=environment).encode(),
    }


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("%", "%%") + '"'


if __name__ == "__main__":
    for name, content in samples().items():
        Path(sys.argv[1], name).write_bytes(content)
