"""Work out what a purge erases: records, and whatever was made from them. Callers hold `space.writing`."""

from memd import disk
from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.model import digest
from memd.engine.app import App
from memd.engine.forget.archive import Chosen, bring_sources_back
from memd.engine.serializers import printable
from memd.sources import coerce
from memd.sources.brain import archive
from memd.sources.brain.note_copies import Copies, Original, copies_of
from memd.state import purge_plan
from memd.state.namespace import Namespace
from memd.state.reconcile import reconcile_notes
from memd.store import erasure, recovery, versions
from memd.store.database import STORAGE_ERRORS
from memd.store.note_locations import NoteLocation


def left_traces(memory: App, space: Namespace, params: api.Forget) -> bool:
    """A deleted file leaves its versions, and a session that only the hooks saw leaves its prompts."""
    if _unlisted_notes(memory, space, params):
        return True
    if space is not memory.own or params.id is not None:
        return False
    if params.session is not None:
        return memory.sessions.peek(params.session) is not None
    project = memory.projects.resolve(params.project, record=False)
    return bool(project and memory.sessions.latest([*project.keys], 1))


def purge(memory: App, space: Namespace, params: api.Forget, chosen: Chosen, now: float) -> api.Forgotten:
    note_ids = _with_summaries(space, {note.id for note in chosen.notes} | _unlisted_notes(memory, space, params), now)
    ids = [*note_ids, *(record.id for record in chosen.stored)]
    their_sessions = {message.session for message in chosen.messages} | ({params.session} if params.session else set())
    marks = {erasure.mark("record", record_id): now for record_id in ids}
    marks |= {erasure.mark("project", label): now for label in chosen.labels}
    if params.session:
        marks[erasure.mark("session", params.session)] = erasure.FOR_EVER
    copies, data = _copies_of(space, note_ids), space.database.path.parent
    plan = purge_plan.Plan(
        now,
        ids,
        note_ids,
        their_sessions,
        projects={label.casefold() for label in chosen.labels},
        redundant_copies=frozenset(map(purge_plan.fingerprint, copies.redundant)),
        kept_copies=frozenset(map(purge_plan.fingerprint, copies.kept)),
        set_aside=tuple(digest(folder.name) for folder in recovery.set_aside(data)),
    )
    kept = tuple(sorted(printable(space.brain.root / file.path) for file in copies.kept))
    purge_plan.adopt(space, plan, marks)
    try:
        purge_plan.carry_out(space, memory.sessions if space is memory.own else None)
    except STORAGE_ERRORS as error:
        place = f" ({error.filename})" if isinstance(error, OSError) and error.filename else ""
        left = f"; it leaves these edited copies: {', '.join(kept)}" if kept else ""
        raise MemdError(
            "storage", f"the purge is unfinished, and memd finishes it once it can: {disk.cause(error)}{place}{left}"
        ) from None
    return api.Forgotten(id=params.id or "", action="purged", count=len(ids), copies_kept=kept)


def _copies_of(space: Namespace, note_ids: set[str]) -> Copies:
    def original(note_id: str, seen: NoteLocation) -> Original:
        texts = [version.text for version in versions.history(space.database, note_id)]
        return Original(note_id, seen.path, None if seen.gone_at else space.brain.files.found.get(seen.path), texts)

    originals = [original(note_id, seen) for note_id, seen in space.ledger.items() if note_id in note_ids]
    staying = {seen.path for note_id, seen in space.ledger.items() if note_id not in note_ids and not seen.gone_at}
    return copies_of(space.brain, originals, staying)


def _unlisted_notes(memory: App, space: Namespace, params: api.Forget) -> set[str]:
    """Those that `chosen_by` can't see: their file is gone, or Brain's trust rules hide them."""
    if params.project is None:
        return {params.id} if params.id is not None and params.id in space.ledger else set()
    project, entries = memory.projects.resolve(params.project, record=False), archive.entries(space.brain)
    found = set()
    for note_id in space.ledger.keys() - space.notes.keys():
        made_in = coerce.mapping(entries.get(note_id, {}).get("encoding_context"))
        label = space.ledger[note_id].project or coerce.text(made_in.get("project_key") or made_in.get("project"))
        if memory.projects.belongs(label, project):
            found.add(note_id)
    return found


def _with_summaries(space: Namespace, note_ids: set[str], now: float) -> set[str]:
    """A summary quotes its sources, so it goes with any of them, and the others come back."""
    sources = {key: coerce.texts(entry.get("consolidated_from")) for key, entry in archive.entries(space.brain).items()}
    sources |= {note.id: note.summarises for note in space.notes.values()}
    summaries: set[str] = set()
    while more := {key for key, its in sources.items() if its and (note_ids | summaries) & set(its)} - summaries:
        summaries |= more
    for summary_id in summaries:
        if (summary := space.notes.get(summary_id)) and not summary.archived:
            bring_sources_back(space, summary, now, but=note_ids | summaries)
            reconcile_notes(space, now)
    return note_ids | (summaries & space.ledger.keys())
