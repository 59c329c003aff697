"""The record of setup's changes and their backups, so that they can be undone exactly."""

import hashlib
import shutil
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from memd.cli.setup.settings_file import SettingsFile, write_privately
from memd.core.errors import MemdError
from memd_client import locations


class EditedFile(Struct):
    """A settings file that setup has changed."""

    written: str  # the hash of what memd last wrote
    backup: str | None  # of the file before memd's first change; None if memd created it
    only_ours: bool = True  # nobody else has changed it since


class Manifest(Struct):
    """The content of `setup.json`: the files that setup changed, and the memory settings that it replaced."""

    files: dict[str, EditedFile] = msgspec.field(default_factory=dict)
    # By agent's folder, of which a user may have several: what its own memory setting was before memd took over.
    backends: dict[str, dict[str, Any]] = msgspec.field(default_factory=dict)
    folders: list[str] = msgspec.field(default_factory=list)  # that setup made

    @staticmethod
    def load() -> "Manifest":
        try:
            return msgspec.json.decode(_file().read_bytes(), type=Manifest)
        except FileNotFoundError:
            return Manifest()
        except msgspec.DecodeError as error:
            raise MemdError("storage", f"{_file()} is damaged ({error}); move it aside and run setup again") from None

    def save(self) -> None:
        write_privately(_file(), msgspec.json.format(msgspec.json.encode(self)) + b"\n")

    def write(self, document: SettingsFile) -> Path | None:
        """Save a document, and return where its old text was backed up."""
        path, known = document.path, self.files.get(str(document.path))
        _refuse_if_changed(document)
        backup = back_up(path) if document.original is not None else None
        self.files[str(path)] = EditedFile(
            _hash(document.text),
            known.backup if known else str(backup) if backup else None,
            known is None or (known.only_ours and known.written == _hash(document.original or "")),
        )
        self.folders += [str(folder) for folder in path.parents if not folder.exists()]
        self.save()
        write_privately(path, document.text.encode())
        return backup

    def undo(self, document: SettingsFile) -> Path | None:
        """Save a document without memd. If only memd ever changed it, it is as before, to the byte."""
        known = self.files.get(str(document.path))
        if known and known.only_ours and known.written == _hash(document.original or "") and known.backup:
            with suppress(MemdError):
                first = SettingsFile(Path(known.backup), like=document.path)
                # The backup may itself hold memd's entries, from an earlier install.
                if first.original is not None and _substance(first) == _substance(document):
                    document.text = first.text
        backup = None
        is_ours = known and known.backup is None and not document.path.is_symlink()
        # An agent refuses to start with an empty extension, so that goes whoever wrote it.
        if (is_ours or document.is_script) and document.content.keys() <= {"version"}:
            document.path.unlink(missing_ok=True)
            self._remove_empty_folders(document.path)
        else:
            backup = self.write(document)
        self.files.pop(str(document.path), None)
        self.save()
        return backup

    def _remove_empty_folders(self, file: Path) -> None:
        """Remove those above a file that setup made, or the agent would seem installed from then on."""
        with suppress(OSError):
            for folder in takewhile(lambda folder: str(folder) in self.folders, file.parents):
                folder.rmdir()
                self.folders.remove(str(folder))


def back_up(path: Path) -> Path:
    """Copy a file to a backup beside it, with its mode. No backup is ever overwritten."""
    content, backup, number = path.read_bytes(), path.with_name(f"{path.name}.memd-backup"), 1
    while backup.exists() and backup.read_bytes() != content:
        number += 1
        backup = path.with_name(f"{path.name}.memd-backup-{number}")
    if not backup.exists():
        write_privately(backup, content)
        shutil.copymode(path, backup)
    return backup


def _substance(document: SettingsFile) -> object:
    """The content without the version, which a hooks file needs as soon as it has an entry."""
    return _without_empty({key: value for key, value in document.content.items() if key != "version"})


def _without_empty(value: object) -> object:
    """A copy without empty lists and tables, which go when the last entry of memd's leaves them."""
    if not isinstance(value, dict):
        return value
    return {key: inner for key, member in value.items() if (inner := _without_empty(member)) not in ({}, [])}


def _refuse_if_changed(document: SettingsFile) -> None:
    """Raise if the file has changed since it was read. An agent may rewrite it while the user reads the plan."""
    if (document.path.read_bytes().decode(errors="replace") if document.path.exists() else None) != document.original:
        raise MemdError("conflict", f"{document.path} changed just now and was left alone; run the command again")


def _file() -> Path:
    return Path(locations.data_dir(), "setup.json")


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
