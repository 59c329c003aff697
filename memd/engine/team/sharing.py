"""`share`: write a note or a lesson into a repository. Nothing else in memd writes there."""

import os
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from memd import disk
from memd.api import methods
from memd.api import team as api
from memd.core.errors import MemdError
from memd.core.model import Extract, Note, Record, digest
from memd.core.text.decoding import decode_text
from memd.core.text.formatting import title_of
from memd.core.text.sanitize import clean
from memd.engine.app import App
from memd.engine.handlers import Request, handles
from memd.engine.serializers import printable
from memd.engine.team.checkouts import checkout_of, folder_of, named_checkout
from memd.sources import team_folder
from memd.sources.brain.writer import slug
from memd.sources.team_folder import TeamFile
from memd.state.namespace import Namespace
from memd.state.projects import Project
from memd.store import team

# By file, what was last written and the bytes that this replaced. In memory only, so that no erasure can miss them.
_written: WeakKeyDictionary[Namespace, dict[Path, tuple[str, bytes | None]]] = WeakKeyDictionary()


@handles(methods.SHARE)
def share(request: Request, params: api.Share) -> api.Shared:
    with request.namespace.write() as writer:
        record = request.viewer.record(params.id)
        text = team_folder.render(_file_of(record))
        note = team_folder.parse(text)  # as a reader will see it
        folder = folder_of(_checkout_for(request.app, record, params))
        path, before = _place_of(folder, note)
        version = digest(str(path), text)
        if params.if_version not in (None, version):
            raise MemdError("conflict", f"{params.id} has changed since it was shown; nothing was written")
        action = "created" if before is None else "unchanged" if before[1:] == note[1:] else "updated"
        if params.undo:
            action = _take_back(request, path, dry_run=params.dry_run)
        elif not params.dry_run and action != "unchanged":
            # First, or the file could be read back as a teammate's.
            writer.save_choice(team.SHARED, sorted(team.shared(request.database) | {digest(note.text)}))
            replaced = None if before is None else path.read_bytes()
            team_folder.write(folder, path, text)
            _written.setdefault(request.namespace, {})[path] = text, replaced
    return api.Shared(printable(path), text, version, action, params.dry_run)


def _take_back(request: Request, path: Path, *, dry_run: bool) -> str:
    written = _written.get(request.namespace, {})
    if path not in written:
        raise MemdError("conflict", f"memd hasn't written {path} since it started; nothing was undone")
    text, replaced = written[path]
    if not path.is_file() or decode_text(path.read_bytes()) != text:
        raise MemdError("conflict", f"{path} is gone or has been changed; nothing was undone")
    if not dry_run:
        if replaced is None:
            path.unlink()
        else:
            disk.write_atomically(path, replaced, 0o644)
        del written[path]
    return "deleted" if replaced is None else "reverted"


def _file_of(record: Record) -> TeamFile:
    is_lesson = isinstance(record, Extract) and record.kind == "fact" and bool(record.title)
    if not (isinstance(record, Note) or is_lesson):
        raise MemdError("invalid_params", f"{record.id} is a {record.kind}; only a note or a lesson can be shared")
    if not (text := clean(record.text)):
        raise MemdError("invalid_params", f"{record.id} has no text outside its private part")
    return TeamFile(clean(record.id), clean(record.title) if isinstance(record, Note) else title_of(text), text)


def _checkout_for(app: App, record: Record, params: api.Share) -> Project:
    """A project's record goes only into that project's repository, and a global one into any."""
    if params.project or not record.project:
        here = named_checkout(app, params.project, params.cwd)
        if record.project and not app.projects.belongs(record.project, here):
            owner = app.projects.name(record.project)
            raise MemdError("invalid_params", f"{record.id} belongs to {owner}, and can be shared only there")
        return here
    found = checkout_of(app, record.project, [params.cwd])
    # A plain name may mean several projects, and then only the caller's folder can say which.
    is_callers = found is not None and found.cwd == params.cwd
    if found is None or (not is_callers and len(app.projects.namesakes(record.project)) > 1):
        name = app.projects.name(record.project)
        raise MemdError("not_found", f"memd can't tell where {name} is checked out; run this inside its repository")
    return found


def _place_of(folder: Path, note: TeamFile) -> tuple[Path, TeamFile | None]:
    """The file that has this record, under whatever name, and what it says; or a new file's path."""
    for path in team_folder.find(folder, []):
        with suppress(OSError, ValueError):
            there = team_folder.read(path)
            # A lesson that is said again gets a new id.
            if there.shared_id == note.shared_id or there[1:] == note[1:]:
                return path, there
    path = folder / f"{slug(note.title) or 'note'}-{digest(note.shared_id)[:6]}.md"
    team_folder.refuse_detour(folder, path)
    if os.path.lexists(path):
        raise MemdError("conflict", f"nothing was written: {path} exists, and can't be read as this note")
    return path, None
