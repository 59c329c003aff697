"""Bring the stored team notes in line with the `.memd` folders of the accepted repositories. It trusts no event."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from memd import disk
from memd.core.index_keys import extract_id
from memd.core.model import Extract, Problem, digest
from memd.engine.app import App
from memd.engine.request import Request
from memd.engine.serializers import printable
from memd.engine.team.checkouts import checkout_of, folder_of
from memd.sources import team_folder
from memd.sources.team_folder import TeamFile
from memd.state.projects import Project
from memd.store import choices, documents, team
from memd.store.database import Transaction


def followed(app: App) -> Iterator[tuple[str, Project]]:
    """Each accepted key with one checkout. With several, a stale clone would keep a withdrawn note alive."""
    for key, tree in team.accepted(app.own.database).items():
        here = checkout_of(app, key, [tree])
        if here and key in here.keys and app.projects.records(here):  # a namesake was never accepted
            yield key, here


def catch_up_team_notes(app: App) -> None:
    with app.team_lock:
        request, problems = Request.unrestricted(app, app.own), list[Problem]()
        checkouts, known = dict(followed(app)), team.read(request.database)
        app.team_folders = [folder for folder in map(folder_of, checkouts.values()) if not folder.is_symlink()]
        shared, present, drawn = team.shared(request.database), dict[str, str](), list[Extract]()
        changed = set()
        for key, here in checkouts.items():
            for path in team_folder.find(folder_of(here), problems):
                app.check_running()
                if app.projects.excludes_path(str(path)):
                    continue
                name = printable(path)
                try:
                    status = path.stat()
                    seen = repr((signature := disk.signature(status), here.label))
                    if signature is None or seen != known.get(name):
                        app.foreground.step_aside()
                        note = team_folder.read(path)
                        changed.add(name)
                        if note.text and not _is_own(request, note, shared):
                            drawn.append(_extract(key, here, path, note, max(0.0, status.st_mtime)))
                    present[name] = seen
                except FileNotFoundError:
                    continue  # gone since it was listed
                except (OSError, ValueError) as error:
                    problems.append(Problem(str(path), f"not read: {disk.cause(error)}"))
        if names := sorted(changed | (known.keys() - present.keys())):
            _store(request, names, drawn, present)
        app.own.report("team notes", problems)


def _is_own(request: Request, note: TeamFile, shared: set[str]) -> bool:
    """Whether the user shared this very text, here or on another machine. An id alone proves nothing."""
    own = request.viewer.find_note(note.shared_id)
    return digest(note.text) in shared or (own is not None and own.text == note.text)


def _extract(key: str, here: Project, path: Path, note: TeamFile, modified: float) -> Extract:
    """The id comes from the file's place in its repository, and never from what the file says."""
    return Extract(
        id=extract_id("team_note", key, printable(path.relative_to(here.root))),
        kind="team_note",
        source=printable(path),
        title=note.title,
        text=note.text,
        project=here.label,
        time=modified,
    )


def _store(request: Request, names: list[str], drawn: list[Extract], present: dict[str, str]) -> None:
    with request.namespace.write(scan=False) as writer:
        held = request.viewer.extracts_of(names)
        since = {(old.id, old.text): old.time for old in held}
        # So that one that was forgotten stays so through a change of branch.
        forgotten = documents.forgotten(request.database) | {old.id for old in held if old.archived}

        def also(write: Transaction) -> None:
            choices.save(write, team.READ, present)
            documents.save_forgotten(write, forgotten - {new.id for new in drawn})

        kept = (
            replace(new, time=since.get((new.id, new.text), new.time), archived=new.id in forgotten) for new in drawn
        )
        writer.replace_extracts(names, kept, also)
