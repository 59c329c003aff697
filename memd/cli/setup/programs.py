"""This install's programs, and the variables that they must see whoever starts them."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from msgspec.structs import fields

from memd.config import Settings, absolute, variable_names
from memd.core.errors import MemdError

# Agents and service managers don't pass the shell's variables on, so those that move memd's files are written down.
PATH_VARIABLES = (
    "MEMD_HOME",
    "MEMD_SOCKET",
    "BRAIN_DIR",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
)
_PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")
_DOWNLOAD_PATHS = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "HF_ASSETS_CACHE", "HF_TOKEN_PATH")


def program(name: str) -> Path:
    """The absolute path of one of memd's programs, because an agent's PATH may not be the shell's."""
    folders = (os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts"))
    found = shutil.which(name, path=os.pathsep.join(folders)) or shutil.which(name)
    if found is None:
        raise MemdError("not_found", f"{name} is not installed beside memd; install memd again")
    return absolute(found)


def command(name: str) -> list[str]:
    """The argument list that starts one of memd's programs. Its last word is the program's path."""
    return [str(program(name))]


def pinned_environment() -> dict[str, str]:
    given = {name: os.environ[name] for name in PATH_VARIABLES if os.environ.get(name)}
    # A relative XDG path counts as unset; made absolute, it would give the agents a store of their own.
    return {name: str(absolute(path)) for name, path in given.items() if os.path.isabs(path) or "XDG_" not in name}


def daemon_environment() -> dict[str, str]:
    """The shell's settings and its route for downloads. Only a service gets them: a proxy's may hold a password."""
    names = {*_PROXY_VARIABLES, *map(str.lower, _PROXY_VARIABLES), *_DOWNLOAD_PATHS, "HF_ENDPOINT"}
    names.update(name for name in os.environ if name.startswith("HF_HUB_"))
    for section in fields(Settings):
        names.update(name for key in fields(section.type) for name in variable_names(section.name, key.name))
    names -= {*PATH_VARIABLES, *variable_names("resources", "token")}  # the daemon never talks to GitHub
    given = {name: os.environ[name] for name in names if os.environ.get(name)}
    return {name: os.path.abspath(value) if name in _DOWNLOAD_PATHS else value for name, value in given.items()}
