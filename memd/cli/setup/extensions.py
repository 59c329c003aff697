"""The module that setup writes for an agent that loads extensions in place of hooks."""

import json
import re
from pathlib import Path

from memd.agents.base import Extension
from memd.cli.setup.settings_file import SettingsFile
from memd.core.errors import MemdError

_HEAD = "// Written by `memd setup`, which replaces it. `memd uninstall` removes it.\n"
_COMMAND = re.compile(r"^const HOOK = (\[.*\]);\r?$", re.MULTILINE)


def module_text(extension: Extension, words: list[str]) -> str:
    here = Path(__file__).parent
    packaged = here / "extension_sources"
    sources = packaged if packaged.is_dir() else here.parents[2] / "clients/extensions"  # a wheel, or a checkout
    parts = ((sources / name).read_text(encoding="utf-8") for name in ("run-hook.js", extension.source))
    return "\n".join([f"{_HEAD}const HOOK = {json.dumps(words)};\n", *parts])


def installed_command(document: SettingsFile) -> list[str]:
    """The command that a module of memd's runs; empty for any other file."""
    try:
        return list(map(str, json.loads(found[1]))) if (found := _COMMAND.search(document.text)) else []
    except ValueError:
        return []


def add(document: SettingsFile, extension: Extension, words: list[str]) -> None:
    if document.text.strip() and not installed_command(document):
        raise MemdError("conflict", f"{document.path} was left alone: memd did not write it")
    document.replace(module_text(extension, words), "the extension that runs memd's hook")


def remove(document: SettingsFile) -> None:
    if installed_command(document):
        document.replace("", "remove memd's extension")
