"""The memory tool's six commands. Its files are notes, so recall finds them and their versions are kept."""

from collections import Counter
from typing import TypeVar

from memd import disk
from memd.api import agents as api
from memd.api import methods
from memd.api.base import Nothing
from memd.core.errors import MemdError
from memd.core.model import digest
from memd.core.prompt.quoting import defused, stored_form
from memd.core.text import file_edits
from memd.core.text.decoding import decode_text, encode_like
from memd.core.text.sanitize import clean
from memd.engine.handlers import Request, handles
from memd.engine.serializers import printable
from memd.sources.brain import archive, memory_paths
from memd.sources.brain.memory_paths import FOLDER
from memd.sources.brain.note_files import ARCHIVE, LARGEST_NOTE
from memd.sources.brain.writer import ensure_index
from memd.state.writer import Writer

LARGEST_FILE = 100 * 1024
_VIEWS_KEPT = 2000
Given = TypeVar("Given")


@handles(methods.MEMORY)
def memory_command(request: Request, params: api.MemoryCommand) -> api.Text:
    with request.namespace.write() as writer:  # which saves a hand edit as a version before it is overwritten
        return api.Text(defused(printable(getattr(_Files(request, writer, params), params.command)())))


@handles(methods.MEMORY_FILES)
def memory_files(request: Request, _: Nothing) -> api.MemoryFiles:
    with request.namespace.write():  # so that no file moves while they are read
        paths = [note.path for note in request.viewer.notes() if memory_paths.is_memory_file(note.path)]
        files = [(f"/{printable(path)}", request.namespace.brain.root / path) for path in sorted(paths)]
        return api.MemoryFiles(
            [
                api.MemoryFile(path, _cleaned(decode_text(file.read_bytes())), file.stat().st_mtime)
                for path, file in files
            ]
        )


class _Files:
    def __init__(self, request: Request, writer: Writer, params: api.MemoryCommand) -> None:
        self._app, self._viewer, self._writer, self._params = request.app, request.viewer, writer, params
        self._brain, self._root, self._here = writer.brain, writer.brain.root, request.viewer.here

    def view(self) -> str:
        path = self._path("path")
        if not (self._root / path).is_file():
            return self._listing(path)
        text = self._read(path)
        self._saw(path, text)
        shown = _cleaned(self._brain.files.shown(path, text))
        return f"/{path}, with line numbers:\n{file_edits.numbered(shown, self._params.view_range)}"

    def create(self) -> str:
        path = self._destination("path")
        if path == FOLDER or (self._root / path).is_dir():
            raise MemdError("conflict", f"/{path} is a folder")
        existed = (self._root / path).exists()
        if existed and not self._params.overwrite:
            raise MemdError("conflict", f"/{path} exists")
        if existed:
            self._editable(path)
        remark = self._write(path, self._given("file_text", self._params.file_text))
        return f"{'Overwrote' if existed else 'Created'} /{path}.{remark}"

    def str_replace(self) -> str:
        path, params = self._destination("path"), self._params
        text = self._editable(path)
        old = stored_form(self._given("old_str", params.old_str), text)
        text, lines = file_edits.replaced(text, old, params.new_str)
        remark = self._write(path, text)
        text = self._read(path)
        around = lines if len(text.splitlines()) >= lines[0] else None  # the edit may have removed the last lines
        return f"Edited /{path}.{remark}\n{file_edits.numbered(text, around)}"

    def insert(self) -> str:
        path, params = self._destination("path"), self._params
        line, new = self._given("insert_line", params.insert_line), self._given("insert_text", params.insert_text)
        return f"Edited /{path}.{self._write(path, file_edits.inserted(self._editable(path), line, new))}"

    def delete(self) -> str:
        """Move notes to the archive, from where `restore` brings them back."""
        path = self._existing("path")
        notes = {note.path: note for note in self._viewer.notes()}
        files = list(memory_paths.files_under(self._root, path))
        self._writer.archive_notes([notes[file] for file in files if file in notes], "deleted with the memory tool")
        for file in files:
            if file not in notes:
                disk.move(self._root / file, self._root / archive.unused_path(self._brain, f"{ARCHIVE}/{file}"))
        memory_paths.remove_empty_folders(self._root, path)
        return f"Deleted /{path}{', except for hidden files and links' if (self._root / path).exists() else ''}."

    def rename(self) -> str:
        old, new = self._existing("old_path"), self._destination("new_path")
        if new == FOLDER or (self._root / new).exists():
            raise MemdError("conflict", f"/{new} exists")
        if new.startswith(f"{old}/"):
            raise MemdError("invalid_params", f"/{old} can't move into itself")
        self._refuse_file_as_folder(new)
        disk.move(self._root / old, self._root / new)
        return f"Renamed /{old} to /{new}."

    def _given(self, name: str, value: Given | None) -> Given:
        if value is None:
            raise MemdError("invalid_params", f"{self._params.command} needs `{name}`")
        return value

    def _path(self, name: str) -> str:
        path = memory_paths.relative(self._root, self._given(name, getattr(self._params, name)))
        if not self._visible(path):
            raise MemdError("forbidden", f"/{path} can't be reached from here: one of the two projects is isolated")
        return path

    def _destination(self, name: str) -> str:
        """A path to write to. An isolated project gives nothing away, not even by an agent's oversight."""
        path, here = self._path(name), self._here
        if here and not self._viewer.may_write(memory_paths.project_of(path.rpartition("/")[0])):
            raise MemdError("forbidden", f"this project is isolated; write under /{FOLDER}/projects/{here.label}/")
        return path

    def _visible(self, path: str) -> bool:
        return self._viewer.sees(memory_paths.project_of(path))

    def _existing(self, name: str) -> str:
        """A file or folder that may go, with all that is in it."""
        path = self._path(name)
        if path == FOLDER:
            raise MemdError("invalid_params", f"/{FOLDER} itself can't be deleted or renamed")
        if not (self._root / path).exists():
            raise MemdError("not_found", f"/{path} does not exist")
        if not all(map(self._visible, memory_paths.files_under(self._root, path))):
            raise MemdError("forbidden", f"/{path} holds the files of an isolated project")
        return path

    def _listing(self, path: str) -> str:
        own_folder = f"{FOLDER}/projects/{self._here.label}" if self._here else ""
        if path not in (FOLDER, own_folder) and not (self._root / path).is_dir():
            raise MemdError("not_found", f"/{path} does not exist")
        sizes: Counter[str] = Counter({f"{path}/": 0})
        for file in filter(self._visible, memory_paths.files_under(self._root, path)):
            steps, size = file.removeprefix(f"{path}/").split("/"), (self._root / file).stat().st_size
            for depth in range(min(len(steps), 2) + 1):
                sizes["/".join([path, *steps[:depth]]) + "/" * (depth < len(steps))] += size
        lines = [f"{file_edits.size_label(size)}\t/{entry}" for entry, size in sorted(sizes.items())]
        return "\n".join(
            [f"/{path}, two levels deep:", *lines, *([f"This project's folder: /{own_folder}"] if own_folder else [])]
        )

    def _read(self, path: str) -> str:
        file = self._root / path
        if not file.is_file():
            raise MemdError("not_found", f"/{path} {'is a folder' if file.is_dir() else 'does not exist'}")
        if file.stat().st_size > LARGEST_NOTE:
            raise MemdError("too_large", f"/{path} is larger than {LARGEST_NOTE:,} bytes")
        return decode_text(file.read_bytes())

    def _editable(self, path: str) -> str:
        text = self._read(path)
        if _cleaned(self._brain.files.shown(path, text)) != text:
            held = "private passages, credentials, comments or image data"
            raise MemdError("conflict", f"/{path} holds {held}, so only the user can edit it")
        if self._app.files_seen.get((self._params.caller, path), digest(text)) != digest(text):
            raise MemdError("conflict", f"/{path} has changed since you last saw it; view it again")
        return text

    def _write(self, path: str, given: str) -> str:
        """Write a file. Returns a remark if anything had to be left out."""
        given = given.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        text = _cleaned(given)
        if not text.strip():
            raise MemdError("invalid_params", "a memory file can't be empty; delete it instead")
        if len(text.encode()) > LARGEST_FILE:
            raise MemdError("too_large", f"a memory file holds at most {LARGEST_FILE // 1024} KB")
        self._refuse_file_as_folder(path)
        ensure_index(self._brain, self._writer.now)
        file, edited = self._root / path, self._params.command != "create"
        disk.write_atomically(file, encode_like(file.read_bytes(), text, f"/{path}") if edited else text.encode())
        self._saw(path, text)
        return "" if text == given else " Credentials or private passages were left out."

    def _refuse_file_as_folder(self, path: str) -> None:
        for parent in (self._root / path).parents:
            if parent.is_file():
                raise MemdError("conflict", f"/{parent.relative_to(self._root)} is a file, not a folder")

    def _saw(self, path: str, text: str) -> None:
        seen = self._app.files_seen
        if self._params.caller:
            seen[self._params.caller, path] = digest(text)
        if len(seen) > _VIEWS_KEPT:
            del seen[next(iter(seen))]


def _cleaned(text: str) -> str:
    """A file's text without secrets. Unlike a note's, it keeps the white space around it."""
    return text.replace(text.strip(), clean(text), 1) if text.strip() else text
