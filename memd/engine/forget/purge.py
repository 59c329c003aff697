"""A purge: work out what is to be erased, which is records and whatever was made from them."""

from memd import disk
from memd.api import records as api
from memd.core.errors import MemdError
from memd.core.history.actions import target_of
from memd.core.model import ACTION, Message, digest
from memd.engine.forget import leftovers, same_text
from memd.engine.forget.archive import Chosen
from memd.engine.request import Request
from memd.engine.serializers import printable
from memd.sources import coerce
from memd.sources.brain import archive
from memd.sources.brain.note_copies import Copies, Original, copies_of
from memd.state import purge_plan
from memd.state.writer import Writer
from memd.store import erasure, recovery, versions
from memd.store.database import STORAGE_ERRORS
from memd.store.note_locations import NoteLocation


def left_traces(request: Request, params: api.Forget) -> bool:
    """Whether anything is left without a record: a deleted file's versions, or prompts that only the hooks saw."""
    if _unlisted_notes(request, params):
        return True
    if params.id is not None:
        return False
    if params.session is not None:
        return request.namespace.sessions.peek(params.session) is not None
    project = request.app.projects.resolve(params.project, record=False)
    return bool(project and request.namespace.sessions.latest([*project.keys], 1))


def purge(request: Request, writer: Writer, params: api.Forget, chosen: Chosen) -> api.Forgotten:
    now, named = request.now, {note.id for note in chosen.notes} | _unlisted_notes(request, params)
    note_ids = _with_summaries(request, writer, named)
    their_sessions = {message.session for message in chosen.messages} | ({params.session} if params.session else set())
    said = (message for session in their_sessions for message in request.viewer.session(session))
    commands = [message for message in chosen.messages if message.part == "command" and "commit" in message.text]
    quoting = [message.id for message in said if message.part in erasure.SUMMARIES or _is_commit_by(message, commands)]
    ids = list(dict.fromkeys([*note_ids, *(record.id for record in chosen.stored), *quoting]))
    marks = {erasure.mark("record", record_id): now for record_id in ids}
    marks |= {erasure.mark("summaries", session): now for session in their_sessions}
    marks |= _project_marks(request, chosen)
    marks |= dict.fromkeys(same_text.section_marks(request, chosen.extracts), now)
    missing = [seen for note_id in note_ids if (seen := request.namespace.locations.get(note_id)) and seen.gone_at]
    marks |= {erasure.file_mark(seen.path, seen.digest): now for seen in missing}
    away = leftovers.folder_away(request.namespace) if missing else []
    probes = same_text.probes(_texts(request, chosen, note_ids, their_sessions))
    if params.session:
        marks[erasure.mark("session", params.session)] = erasure.FOR_EVER
    copies, data = _copies_of(request, note_ids), request.namespace.folder
    plan = purge_plan.Plan(
        now,
        [*ids, *same_text.earlier_names(request, note_ids)],
        note_ids,
        their_sessions,
        projects={label.casefold() for label in chosen.labels},
        redundant_copies=frozenset(map(purge_plan.fingerprint, copies.redundant)),
        kept_copies=frozenset(map(purge_plan.fingerprint, copies.kept)),
        set_aside=tuple(digest(folder.name) for folder in recovery.set_aside(data)),
    )
    kept = tuple(sorted(printable(request.namespace.brain.root / file.path) for file in copies.kept))
    writer.plan_purge(plan, marks)
    try:
        writer.finish_purges()
    except STORAGE_ERRORS as error:
        place = f" ({error.filename})" if isinstance(error, OSError) and error.filename else ""
        leaves = f"; it leaves these edited copies: {', '.join(kept)}" if kept else ""
        raise MemdError(
            "storage", f"the purge is unfinished, and memd finishes it once it can: {disk.cause(error)}{place}{leaves}"
        ) from None
    left = {place.path: place for place in leftovers.still_held(request, probes) + away if place.path not in kept}
    if (contexts := request.namespace.brain.contexts).fault and (their_sessions or chosen.labels):
        cause = f"it may quote what was purged, and can't be edited until it is mended or deleted: {contexts.fault}"
        left[printable(contexts.path)] = api.Problem(printable(contexts.path), cause)
    documents = sorted({one.source for one in chosen.extracts if one.kind == "document"})
    shared = {
        one.source: api.Problem(one.source, leftovers.SHARED) for one in chosen.extracts if one.kind == "team_note"
    }
    shared |= {place.path: place for place in leftovers.shared_copies(request, probes)}
    transcripts = same_text.transcripts_of(request, their_sessions)
    untouched = (
        *(api.Problem(printable(path), leftovers.TRANSCRIPT) for path in transcripts),
        *(api.Problem(path, leftovers.DOCUMENT) for path in documents),
        *shared.values(),
        *(leftovers.git_history(request.namespace) if note_ids else ()),
    )
    return api.Forgotten(
        id=params.id or "",
        action="purged",
        count=len(ids),
        copies_kept=kept,
        left=(*left.values(),),
        untouched=untouched,
    )


def _project_marks(request: Request, chosen: Chosen) -> dict[str, float]:
    """The times up to which a project is purged. The second holds should the clock prove wrong."""
    now, marks = request.now, {}
    last = max((message.time for message in chosen.messages if message.time <= now), default=0.0)
    for label in chosen.labels:
        by_clock = erasure.mark("project", label)
        marks[by_clock] = now
        marks[erasure.mark("project's last", label)] = (
            now if request.namespace.tombstones.get(by_clock, 0) > now else last
        )
    return erasure.later_than(request.namespace.tombstones, marks)


def _texts(request: Request, chosen: Chosen, note_ids: set[str], sessions: set[str]) -> list[str]:
    """What is about to be purged, apart from commands and edits, which many sessions have in common."""
    texts = [version.text for note_id in note_ids for version in versions.history(request.database, note_id)[:1]]
    texts += [one.text for one in chosen.stored if not (isinstance(one, Message) and one.role == ACTION)]
    states = filter(None, map(request.namespace.sessions.peek, sessions))
    return texts or [text for state in states for text in (state.first_request, state.last_request)]


def _is_commit_by(message: Message, commands: list[Message]) -> bool:
    """Whether a message is the commit that one of these commands made, and so repeats its words."""
    if message.part != "commit":
        return False
    start = target_of(message).partition("\n")[0][:20]
    return any(command.turn == message.turn and start in command.text for command in commands)


def _copies_of(request: Request, note_ids: set[str]) -> Copies:
    def original(note_id: str, seen: NoteLocation) -> Original:
        texts = [version.text for version in versions.history(request.database, note_id)]
        return Original(
            note_id, seen.path, None if seen.gone_at else request.namespace.brain.files.found.get(seen.path), texts
        )

    originals = [
        original(note_id, seen) for note_id, seen in request.namespace.locations.items() if note_id in note_ids
    ]
    staying = {
        seen.path
        for note_id, seen in request.namespace.locations.items()
        if note_id not in note_ids and not seen.gone_at
    }
    return copies_of(request.namespace.brain, originals, staying)


def _unlisted_notes(request: Request, params: api.Forget) -> set[str]:
    """The notes that `chosen_by` can't see: their file is gone, or Brain's trust rules hide them."""
    if params.project is None:
        return {params.id} if params.id is not None and params.id in request.namespace.locations else set()
    project, entries = (
        request.app.projects.resolve(params.project, record=False),
        archive.entries(request.namespace.brain),
    )
    found = set()
    for note_id in request.namespace.locations.keys() - {note.id for note in request.viewer.notes()}:
        made_in = coerce.mapping(entries.get(note_id, {}).get("encoding_context"))
        label = request.namespace.locations[note_id].project or coerce.text(
            made_in.get("project_key") or made_in.get("project")
        )
        if request.app.projects.belongs(label, project):
            found.add(note_id)
    return found


def _with_summaries(request: Request, writer: Writer, note_ids: set[str]) -> set[str]:
    """Add the summaries that quote these notes, and restore their other sources."""
    sources = {
        key: coerce.texts(entry.get("consolidated_from"))
        for key, entry in archive.entries(request.namespace.brain).items()
    }
    sources |= {note.id: note.summarises for note in request.viewer.notes()}
    summaries: set[str] = set()
    while more := {key for key, its in sources.items() if its and (note_ids | summaries) & set(its)} - summaries:
        summaries |= more
    for summary_id in summaries:
        if (summary := request.viewer.find_note(summary_id)) and not summary.archived:
            writer.restore_sources(summary, but=note_ids | summaries)
    return note_ids | (summaries & request.namespace.locations.keys())
