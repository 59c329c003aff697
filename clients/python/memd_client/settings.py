"""The few settings that clients read for themselves, in the forms that the daemon accepts."""

import os

from memd_client.locations import config_file


def setting(section: str, key: str) -> str:
    """A setting's value in lower case; empty if it isn't set or can't be read, which the daemon reports."""
    try:
        return str(os.environ.get(f"MEMD_{section}_{key}".upper()) or _from_file(section, key)).strip().lower()
    except (OSError, ValueError, RecursionError):
        return ""


def _from_file(section: str, key: str) -> object:
    if not os.path.isfile(path := config_file()):  # a pipe would hold the prompt up
        return ""
    with open(path, "rb") as file:
        written = file.read(1 << 20)
    text = written.decode("utf-16" if b"\0" in written[:4] else "utf-8", errors="replace").lstrip("\ufeff")
    if key not in _plain(text):
        return ""  # spares most prompts the import below
    import tomllib

    tables = (
        table for name, table in tomllib.loads(text).items() if _plain(name) == section and isinstance(table, dict)
    )
    return next((value for table in tables for name, value in table.items() if _plain(name) == key), "")


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")
