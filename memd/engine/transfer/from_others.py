"""Other tools' memories as notes. An id comes from the text and the project, so a second import adds nothing."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from memd.api import upkeep as api
from memd.core.errors import MemdError
from memd.core.lifecycle.decay import first_usage
from memd.core.model import Note, Problem, digest
from memd.core.text.classify import context_of, note_type_of
from memd.core.text.formatting import shorten, title_of
from memd.core.text.sanitize import clean
from memd.engine.notes.validation import labels, note_text
from memd.engine.request import Request
from memd.engine.serializers import problem_views
from memd.engine.transfer.batches import Draft, create_notes, is_known
from memd.sources import files
from memd.sources.imports.base import Memory
from memd.sources.imports.formats import INSTRUCTIONS, Format
from memd.sources.workspace import in_repository
from memd.state.projects import Project

MOST_MEMORIES = 50_000
_MOST_TAGS = 50


def import_other(request: Request, file: Path, source: Format, named: str | None) -> api.Imported:
    project, problems = _project_for(request, file, source, named), list[Problem]()
    memories = list(islice(source.read(file, problems), MOST_MEMORIES + 1))
    if len(memories) > MOST_MEMORIES:
        raise ValueError(f"it has more than {MOST_MEMORIES:,} memories; split it")
    keys = [project.label, *project.keys] if project else [""]  # a project's key changes when it gains a remote
    skipped = []

    def drafts() -> Iterator[Draft]:
        taken = set()
        for memory in memories:
            request.app.check_running()
            words = " ".join(memory.text.split())
            ids = [f"mem_{source.name}_{digest(key, memory.owner, words)[:12]}" for key in keys]
            if any(one in taken or is_known(request, one) for one in ids):
                continue
            try:
                note = _note(ids[0], memory, source, project, request.now)
            except MemdError as error:
                files.note_problem(problems, file, f"{memory.place} was skipped: {error.message}")
                skipped.append(memory)
                continue
            taken.add(note.id)
            owner = shorten(clean(memory.owner), 200)
            yield Draft(note, {f"{source.name}_user": owner} if owner else {}, memory.archived)

    added = len(create_notes(request, drafts()))
    return api.Imported(added, 0, len(memories) - len(skipped) - added, problem_views(problems))


def _project_for(request: Request, file: Path, source: Format, named: str | None) -> Project | None:
    """The project that was named; for an instruction file, else that of its repository or isolated folder."""
    projects, folder = request.app.projects, str(file.parent)
    if named is None and source is INSTRUCTIONS:
        here = projects.resolve(folder, record=False)
        named = folder if in_repository(folder) or projects.confines(here) or not projects.records(here) else None
    if not projects.records(projects.resolve(named, record=False)):
        raise ValueError("its project is excluded, so nothing is kept for it")
    return projects.resolve(named)


def _note(note_id: str, memory: Memory, source: Format, project: Project | None, now: float) -> Note:
    text, _ = note_text(memory.text)
    title, note_type = shorten(clean(memory.title), 200) or title_of(text) or "Note", note_type_of(text)
    return Note(
        id=note_id,
        path="",
        title=title,
        text=text,
        time=min(now, memory.created or now),
        usage=first_usage(note_type, now),  # these files don't record use, so fading starts now
        project=project.label if project else "",
        project_name=project.name if project else "",
        tags=tuple(shorten(tag, 200) for tag in labels(memory.tags[:_MOST_TAGS])),
        context=context_of(text),
        type=note_type,
        origin=source.origin,
        expires_at=memory.expires_at,
    )
