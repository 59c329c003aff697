"""`erase_text`: erase one string, such as a secret that was found later, from everything that memd holds."""

import json
import re
from pathlib import Path

from memd import disk
from memd.api import erasing as api
from memd.api import methods
from memd.api.records import Problem
from memd.core.errors import MemdError
from memd.core.text.common_words import COMMON_TERMS
from memd.core.text.erased import PLACEHOLDER, Spellings, folded
from memd.core.text.sanitize import storable
from memd.core.text.terms import terms
from memd.engine.forget import leftovers
from memd.engine.handlers import Request, handles
from memd.engine.serializers import printable
from memd.sources.brain import archive
from memd.state.erase_text import affected_files
from memd.store import documents, text_rows
from memd.store.database import STORAGE_ERRORS

SHORTEST = 6  # characters
_MANY_RECORDS, _COMMON_SHARE = 200, 0.25
_IDS_SHOWN = 100
_SORTS = {
    "extracts": "facts, sections and GitHub copies",
    "versions": "versions of notes",
    "digests": "session digests",
    "session_details": "session titles",
    "sessions": "live sessions",
    "prompts": "logged prompts",
    "resource_attempts": "GitHub errors",
}
# The values that tell memd and Brain how to treat a note. The names of fields are taken from the files.
_FORMAT_WORDS = """agent-inferred tool-output external semantic episodic procedural decision insight experience learning
    relationship preference observation colleague summary sensitive quarantined _archived personal/notes
    professional/projects memories sessions assistant session_id task_type topics timestamp started erasures
    erased_files memory_count last_updated"""
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d(-\d\d)?(t[\d:.]*z?)?|[\d.]{0,3}(:[\d.]{2,6}z?)+")


@handles(methods.ERASE_TEXT)
def erase_text(request: Request, params: api.EraseText) -> api.ErasedText:
    namespace, text = request.namespace, params.text.strip()
    spellings = Spellings([text])
    with namespace.write() as writer:
        if reason := _unfit(request, text):
            raise MemdError("invalid_params", f"nothing was erased: the string {reason}")
        namespace.flush()
        answer = _survey(request, spellings)
        if not params.dry_run:
            writer.plan_text_erasure(text)
            try:
                writer.finish_purges(text)
            except STORAGE_ERRORS as error:
                cause = spellings.without(disk.cause(error))
                raise MemdError(
                    "storage", f"the erasure is unfinished, and memd finishes it once it can: {cause}"
                ) from None
    probes = list(dict.fromkeys([*spellings.forms, json.dumps(text)[1:-1], text.lower(), text.upper()]))
    left = leftovers.folder_away(namespace) + ([] if params.dry_run else leftovers.still_held(request, probes))
    untouched = [
        *leftovers.files_holding(list(namespace.positions), probes, leftovers.TRANSCRIPT),
        *leftovers.files_holding(map(Path, documents.load(request.database)), probes, leftovers.DOCUMENT),
        *leftovers.shared_copies(request, probes),
        *(leftovers.git_history(namespace) if answer.files else ()),
    ]
    answer.left, answer.untouched = (
        tuple(Problem(spellings.without(place.path), place.cause) for place in places) for places in (left, untouched)
    )
    return answer


def _unfit(request: Request, text: str) -> str:
    """Why erasing this string would do harm, if it would."""
    lower, brain = folded(text), request.namespace.brain
    if len(text) < SHORTEST:
        return f"has fewer than {SHORTEST} characters, so it would match other text too"
    if storable(text) != text:
        return "has characters that memd never stores"
    ordinary = all(word.isalpha() for word in text.split()) and len(text.split()) < 4
    if not re.search(r"[^\W_]", text) or (ordinary and COMMON_TERMS.issuperset(terms(text))):
        return "is too common: it has only everyday words or punctuation"
    if PLACEHOLDER.lower() in lower or lower in "[redacted]":
        return "is what memd puts in the place of erased text"
    fields = {name for file in brain.files.found.values() for name in file.fields}
    fields |= {name for entry in archive.entries(brain).values() for name in entry}
    if lower in _FORMAT_WORDS or _DATE_OR_TIME.fullmatch(lower) or any(lower in folded(name) for name in fields):
        return "is too common: it is part of the format of the notes' files"
    if any(lower in folded(note_id) for note_id in request.namespace.locations):
        return "is part of a note's id; `memd forget --purge` erases that note"
    labels = {*text_rows.projects(request.database), *(note.project_name for note in request.viewer.notes())}
    if any(lower in folded(label) for label in labels):
        return "is part of a project's name, on which isolation rests; `memd forget --project --purge` erases a project"
    return ""


def _survey(request: Request, spellings: Spellings) -> api.ErasedText:
    """What holds the string now. Raises if too much does."""
    database, brain = request.database, request.namespace.brain
    rows, files = text_rows.holding(database, spellings), affected_files(request.namespace, spellings)
    notes = [note_id for note_id, seen in request.namespace.locations.items() if seen.path in files]
    ids = [
        *notes,
        *(one for table in ("messages", "extracts") for one in text_rows.ids_of(database, table, rows[table])),
    ]
    is_words = not re.search(r"\d", spellings.texts[0])  # a key may well be in every command
    if is_words and len(ids) > max(_MANY_RECORDS, _COMMON_SHARE * (total := text_rows.record_count(database))):
        raise MemdError(
            "invalid_params", f"nothing was erased: the string is too common: {len(ids)} of {total} records have it"
        )
    counts = {_SORTS.get(table, table): len(its) for table, its in rows.items() if its}
    return api.ErasedText(
        count=sum(counts.values()) + len(files),
        rows=counts,
        ids=tuple(ids[:_IDS_SHOWN]),
        files=tuple(printable(brain.root / path) for path in sorted(files.values())),
    )
