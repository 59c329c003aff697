"""The import of an agent's own memory into memd, and the copy back. Neither overwrites newer text."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from memd.agents.base import OwnMemory
from memd.cli import output
from memd.cli.setup.manifest import back_up
from memd.cli.setup.settings_file import write_privately
from memd.core.errors import MemdError
from memd.core.text.decoding import decode_text
from memd.core.text.sanitize import clean
from memd.sources import coerce
from memd.sources.brain import front_matter
from memd.sources.documents import MEMORY_INDEX, is_memory_index
from memd_client import Client, RemoteError

_EVERYWHERE = ("user", "feedback")


class _Owner(NamedTuple):
    """The project of a memory folder."""

    key: str
    folder: str | None = None
    isolated: bool = False
    excluded: bool = False


def import_memory(memory: OwnMemory, client: Client) -> int:
    """Import the agent's memory, and count the new files. A failure raises, so that the caller turns nothing off."""
    present = {file["path"]: file["text"].strip() for file in client.call("memory_files")["files"]}
    added = 0
    for source, wanted, folder in _files_to_import(memory, client):
        text = _read(source)
        if not clean(text):
            continue
        path, number = wanted, 1
        while present.get(str(path), clean(text)) != clean(text):
            number += 1
            path = wanted.with_stem(f"{wanted.stem}-{number}")
        if str(path) not in present:
            try:
                client.call("memory", command="create", path=str(path), file_text=text, cwd=folder, overwrite=False)
            except RemoteError as error:
                raise MemdError(
                    "storage", f"{source} can't be imported, so nothing was changed: {error.message}"
                ) from None
            present[str(path)], added = clean(text), added + 1
    return added


def copy_back(memory: OwnMemory, client: Client) -> tuple[int, list[str]]:
    """Copy memd's memory files to the agent's folders. Returns how many, and the files that have no folder there."""
    owners = _owners(memory, client)
    files, placed, written = client.call("memory_files")["files"], set(), 0
    for folder, owner in owners.items():
        homes = [f"/memories/projects/{owner.key}/", *(f"/memories/{name}/" for name in _EVERYWHERE)]
        copies: dict[str, str] = {}
        for file in files:
            if home := next((home for home in homes if file["path"].startswith(home)), None):
                name = file["path"].removeprefix(home)
                name = name if name.endswith(".md") else f"{name}.md"
                while name in copies or name == MEMORY_INDEX:
                    name = f"{PurePosixPath(home).name}-{name}"
                copies[name] = file["text"]
                written += _copy(folder / name, file["text"], file["modified"])
                placed.add(file["path"])
        if copies:
            _rebuild_index(folder)
    return written, [file["path"] for file in files if file["path"] not in placed]


def _files_to_import(memory: OwnMemory, client: Client) -> Iterator[tuple[Path, PurePosixPath, str | None]]:
    """Each file, with its path in memd and its project's folder."""
    yield from ((file, PurePosixPath("/memories", name), None) for file, name in memory.files.items() if file.exists())
    for folder, owner in _owners(memory, client).items():
        if owner.excluded:
            if folder.is_dir():
                output.warn(f"{folder} is not imported, because its project is excluded.")
            continue
        for file in sorted(folder.rglob("*.md")):
            if is_memory_index(file):
                continue
            fields = front_matter.parse(_read(file)).fields
            kind = coerce.text(fields.get("type") or coerce.mapping(fields.get("metadata")).get("type")).lower()
            home = kind if kind in _EVERYWHERE and not owner.isolated else f"projects/{owner.key}"
            name = "memory-notes.md" if file.name == MEMORY_INDEX else file.relative_to(folder)
            yield file, PurePosixPath("/memories", home, name), owner.folder


def _owners(memory: OwnMemory, client: Client) -> dict[Path, _Owner]:
    """The project of each memory folder. One whose project is unknown goes by its slug."""
    known = [found["folder"] for found in client.call("projects")["folders"]]
    folders = memory.folders(known) if memory.folders else {}
    resolved = client.call("projects", folders=list(filter(None, folders.values())))["folders"]
    owners = {found["folder"]: _Owner(*(found[field] for field in _Owner._fields)) for found in resolved}
    return {path: owners.get(root) or _Owner(path.parent.name.strip("-")[-100:]) for path, root in folders.items()}


def _copy(target: Path, text: str, modified: float) -> bool:
    if target.exists():
        # memd's copy lacks any credential that the original holds, and is no newer for that.
        if clean(_read(target)) == text.strip() or target.stat().st_mtime > modified:
            return False
        back_up(target)
    write_privately(target, text.encode())
    return True


def _rebuild_index(folder: Path) -> None:
    files = {str(file.relative_to(folder)): _read(file) for file in folder.rglob("*.md") if file.name != MEMORY_INDEX}
    if (folder / MEMORY_INDEX).exists():
        back_up(folder / MEMORY_INDEX)
    write_privately(folder / MEMORY_INDEX, _index_of(files).encode())


def _index_of(files: dict[str, str]) -> str:
    lines = []
    for name, text in sorted(files.items()):
        fields, body, _ = front_matter.parse(text)
        title = " ".join((coerce.text(fields.get("name") or fields.get("title")) or Path(name).stem).split())
        summary = coerce.text(fields.get("description")) or next(
            (line for line in body.splitlines() if line.strip()), ""
        )
        title, summary = title.replace("[", "(").replace("]", ")"), " ".join(summary.lstrip("# ").split())[:150]
        lines.append(f"- [{title}]({name}) — {summary}\n")
    return "".join(lines)


def _read(file: Path) -> str:
    return decode_text(file.read_bytes())
