"""The user's GitHub token, from the settings, the environment or `gh`."""

import os
import subprocess
from dataclasses import dataclass, field

from memd.core.errors import MemdError
from memd.core.github.references import PUBLIC_HOST

_TIMEOUT = 30  # seconds; a keyring may ask to be unlocked


@dataclass(frozen=True)
class Login:
    """A token, and where it was found."""

    source: str
    token: str = field(repr=False)


def find_login(configured: str, host: str) -> Login | None:
    # As in `gh`, a token for GitHub's own hosts never goes to a company's server.
    kind = "" if host == PUBLIC_HOST or host.endswith(".ghe.com") else "ENTERPRISE_"
    given = {"resources.token": configured}
    given |= {name: os.environ.get(name, "") for name in (f"GH_{kind}TOKEN", f"GITHUB_{kind}TOKEN")}
    source = next((name for name, token in given.items() if token.strip()), None)
    login = Login(source, given[source].strip()) if source else Login("`gh auth token`", _from_gh(host))
    if not (login.token.isascii() and login.token.isprintable()) or " " in login.token:
        raise MemdError("invalid_setting", f"{login.source} is no token: it has spaces or unusual characters")
    return login if login.token else None


def _from_gh(host: str) -> str:
    command = ["gh", "auth", "token", "--hostname", host]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_TIMEOUT, check=True)
    except (OSError, subprocess.SubprocessError):
        return ""
    return done.stdout.decode(errors="replace").strip()
