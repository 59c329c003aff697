"""Notes whose file has lost its text, as a crashed editor or a failed sync leaves it."""

from pathlib import Path

from memd.core.model import Problem
from memd.sources.brain.folder import Survey
from memd.store import versions
from memd.store.database import Database


def emptied_notes(database: Database, root: Path, survey: Survey) -> list[Problem]:
    problems = []
    for note_id, file in survey.files.items():
        if file.body.strip() or file.archived:
            continue
        note = survey.notes.get(note_id)
        if any(not note or version.text != note.text for version in versions.history(database, note_id)):
            way_back = f"`memd revert {note_id}` brings it back" if note else "`memd export` saves the last one"
            problems.append(
                Problem(str(root / file.path), f"it was emptied, so the note has lost its text; {way_back}")
            )
    return problems
