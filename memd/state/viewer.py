"""The one way to read a namespace's records, and the one place that decides who may see them.

An isolated project neither gives nor takes, and global records are everyone's. A hidden record doesn't exist:
asking for it by id gets `not_found`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from datetime import tzinfo
from functools import cache
from typing import Any, TypeVar

from msgspec.structs import replace

from memd.core.errors import MemdError
from memd.core.facts.exchange import AROUND, EARLIER, OPENING
from memd.core.history.turns import Turn, title_from
from memd.core.lifecycle.validity import CONTESTED, REPLACED, WITHDRAWN, is_current, is_withdrawn
from memd.core.model import Extract, Message, Note, Part, Record, SessionDetails
from memd.core.text.formatting import day
from memd.index.scope import Scope
from memd.sources.brain.contexts import SessionContext
from memd.state.namespace import Namespace
from memd.state.projects import Project, Projects
from memd.store import (
    daily_counts,
    extracts,
    history,
    lessons,
    messages,
    resources,
    session_details,
    session_digests,
    sessions,
)

Shown = TypeVar("Shown", bound=Any)  # any row that has a project
_AT_ONCE = 2000  # messages


class Viewer:
    """A namespace as one caller may see it. A new viewer sees all; `within` and `narrowed` only ever take away."""

    def __init__(
        self,
        namespace: Namespace,
        projects: Projects,
        now: float,
        zone: tzinfo,
        here: Project | None = None,
        sees: Callable[[str], bool] = lambda _: True,
    ) -> None:
        self.now, self.zone, self.here = now, zone, here
        self.sees = sees  # by a record's project label
        self._namespace, self._projects = namespace, projects

    def within(self, here: Project | None) -> "Viewer":
        """What a caller in that project, or in none, may see."""
        projects, confined = self._projects, self._projects.confines(here)

        def allowed(label: str) -> bool:
            return not label or projects.belongs(label, here) or not (confined or projects.isolated(label))

        return self._narrowed(here, allowed)

    def narrowed(self, wanted: Callable[[str], bool]) -> "Viewer":
        return self._narrowed(self.here, wanted)

    def only_here(self) -> "Viewer":
        """For a list: only the records of the project, if there is one."""
        return self.narrowed(self.is_here) if self.here else self

    def is_here(self, label: str) -> bool:
        return self._projects.belongs(label, self.here)

    def at_home(self, label: str) -> bool:
        """Whether a label is global or this project's."""
        return (not label or self.is_here(label)) and self.sees(label)

    def may_write(self, label: str) -> bool:
        """Whether text from here may go under a label. An isolated project gives nothing away, even as global."""
        return self.is_here(label) if self._projects.confines(self.here) else self.sees(label)

    def labels(self) -> list[str]:
        """The project labels that records carry."""
        return list(filter(self.sees, list(self._namespace.index.catalog.projects.by_number)))

    def scope(self, kinds: Collection[str], *, for_prompt: bool = False, **more: Any) -> Scope:
        """What a search may look at. A prompt gets only some kinds from other projects, and those rank apart."""
        if for_prompt:
            return Scope(self.now, self.sees, self.at_home, kinds, home=self.at_home, requested=False, **more)
        return Scope(self.now, self.sees, self.sees, kinds, **more)

    def find(self, record_id: str) -> Record | None:
        """A record in any state."""
        return self.records([record_id]).get(record_id)

    def existing(self, record_id: str) -> Record:
        if (record := self.find(record_id)) is None:
            raise MemdError("not_found", f"no record has the id {record_id!r}")
        return record

    def record(self, record_id: str, *, archived: bool = False) -> Record:
        """A record that hasn't expired and, unless that is allowed, isn't archived."""
        record = self.existing(record_id)
        if isinstance(record, Note) and record.expires_at and record.expired(self.now):
            raise MemdError("not_found", f"{record_id} expired on {day(record.expires_at, self.zone)}")
        if record.archived and not archived:
            raise MemdError("not_found", f"{record_id} is archived")
        return record

    def records(self, ids: Iterable[str]) -> dict[str, Record]:
        return {key: one for key, one in self._namespace._records(ids).items() if self.sees(one.project)}

    def records_by_key(self, keys: Iterable[int]) -> dict[int, Record]:
        return {key: one for key, one in self._namespace._records_by_key(keys).items() if self.sees(one.project)}

    def note(self, note_id: str) -> Note:
        """A live note."""
        if not isinstance(note := self.record(note_id), Note):
            raise MemdError("invalid_params", f"{note_id} is a {note.kind}, and this needs a note")
        return note

    def find_note(self, note_id: str) -> Note | None:
        note = self._namespace._snapshot.by_id.get(note_id)
        return note if note and self.sees(note.project) else None

    def notes(self, kind: str = "") -> list[Note]:
        """The notes in any state, of all kinds or of one."""
        snapshot = self._namespace._snapshot
        return self._shown(snapshot.by_kind.get(kind, ()) if kind else snapshot.by_id.values())

    def live_notes(self) -> list[Note]:
        return [note for note in self.notes() if not is_withdrawn(note, self.now)]

    def notes_at_home(self, kind: str) -> list[Note]:
        """The current, trusted notes of a kind that hold here unasked: this project's first, then the newest."""
        found = (
            note for note in self.notes(kind) if is_current(note, self.now) and not (note.low_trust or note.on_request)
        )
        return sorted((n for n in found if self.at_home(n.project)), key=lambda note: (not note.project, -note.time))

    def summary_keys(self) -> Mapping[int, int]:
        return self._namespace._snapshot.summary_keys

    def contexts(self) -> list[SessionContext]:
        """This project's past sessions in `contexts.json`, oldest first."""
        found = (past for past in self._namespace._snapshot.contexts if self.is_here(past.project))
        # The file has only a project's name, which one that has been isolated since may share.
        peek = self._namespace.sessions.peek
        return [past for past in found if not (state := peek(past.session)) or self.sees(state.project)]

    def links(self, record_id: str) -> Mapping[str, float]:
        """The weights of a record's links, by id: Brain's or that of shared use, whichever is larger."""
        stated = self._namespace._snapshot.links.get(record_id) or self._section_links(record_id)
        by_use = self._namespace.usage.linked_with(record_id, self.now)
        return {other: max(stated.get(other, 0.0), by_use.get(other, 0.0)) for other in (*stated, *by_use)}

    def linked_sections(self, record_id: str) -> dict[str, Record]:
        """The sections that a section has a wikilink to or from."""
        return self.records(self._section_links(record_id))

    def tagged_sections(self) -> list[Extract]:
        return self._shown(extracts.tagged_sections(self._namespace.database))

    def section_outlines(self) -> list[Extract]:
        """The sections without their text, if any has a wikilink."""
        return self._shown(extracts.section_outlines(self._namespace.database))

    def link_count(self) -> int:
        return (
            sum(len(self.links(one)) for one in {*self._namespace._snapshot.links, *self._namespace.usage.links}) // 2
        )

    def rivals(self, note_id: str) -> list[str]:
        """The ids of the current notes that contest a note. '' stands for a hidden one, or a doubt with no rival."""
        snapshot = self._namespace._snapshot
        rivals = snapshot.contests.get(note_id, ())
        notes = (snapshot.by_id[rival] for rival in rivals if rival in snapshot.by_id)
        current = {note.id if self.sees(note.project) else "" for note in notes if is_current(note, self.now)}
        return sorted(current | ({""} if "" in rivals else set()))

    def contestants(self, note_id: str) -> list[str]:
        """The ids of all that has contested a note, current or not."""
        return sorted(self._namespace._snapshot.contests.get(note_id, ())) if self.find_note(note_id) else []

    def standing(self, record: Record | None) -> str:
        """Why a record can't be relied on; empty if it can."""
        if record is None or is_withdrawn(record, self.now):
            return WITHDRAWN
        if record.outdated(self.now) if isinstance(record, Note) else isinstance(record, Message) and record.outdated:
            return REPLACED
        return CONTESTED if self.rivals(record.id) else ""

    def followed(self, ids: Collection[str]) -> dict[str, Record | None]:
        """Records that were read earlier, as they are now: None if gone, and left out if hidden."""
        found = self._namespace._records(ids)
        return {key: found.get(key) for key in ids if key not in found or self.sees(found[key].project)}

    def session(self, session: str) -> list[Message]:
        return self._shown(messages.in_session(self._namespace.database, session))

    def messages(self, session: str, part: Part, limit: int = 1, *, last: bool = False) -> list[Message]:
        """A session's first or last live messages of one part."""
        return self._shown(messages.of_part(self._namespace.database, session, part, limit, last=last))

    def turns(self, ids: Sequence[str], *, brief: bool = False) -> list[Turn]:
        """Turns by their ids, without their archived messages and, if `brief`, without narration and commands."""
        found: dict[str, list[Message]] = {turn: [] for turn in ids}
        for message in self._shown(messages.in_turns(self._namespace.database, ids, brief=brief)):
            found[message.turn].append(message)
        return [Turn(turn, said) for turn, said in found.items() if said]

    def turns_of(self, session: str, limit: int, *, brief: bool = False) -> list[Turn]:
        """A session's last turns, the newest first."""
        return self.turns(messages.last_turns(self._namespace.database, self.labels(), session, limit), brief=brief)

    def turns_after(self, opener: Message, limit: int) -> list[str]:
        return messages.turns_after(self._namespace.database, opener, limit)

    def actions_after(self, action: Message, limit: int) -> list[Message]:
        return self._shown(messages.actions_after(self._namespace.database, action, limit))

    def session_details(self, session: str) -> SessionDetails:
        """A session's title and to-dos. They may speak of any part of it, so they are hidden if one is."""
        requests = self.messages(session, "request", 10)
        first = self._shown(messages.in_session(self._namespace.database, session, limit=1))
        details = (
            session_details.load(self._namespace.database, session)
            if first and not first[0].archived
            else SessionDetails()
        )
        parts = messages.standings(self._namespace.database, session) if details.todos or details.title else []
        whole = all(self.sees(project) and not archived for project, archived in parts)
        title = details.title if all(self.sees(project) for project, _ in parts) else ""
        return replace(details, title=title or title_from(requests), todos=details.todos if whole else {})

    def messages_after(self, seq: int, limit: int) -> list[Message]:
        return self._shown(messages.after(self._namespace.database, seq, limit))

    def count_after(self, seq: int, limit: int) -> int:
        return messages.count_after(self._namespace.database, seq, limit)

    def all_messages(self) -> Iterator[Message]:
        ids = [record_id for record_id, project, *_ in messages.states(self._namespace.database) if self.sees(project)]
        for at in range(0, len(ids), _AT_ONCE):
            yield from messages.by_ids(self._namespace.database, ids[at : at + _AT_ONCE])

    def stored(self) -> tuple[list[str], list[Message], list[Extract]]:
        """The labels in the database, and all its messages and extracts, in any state."""
        database = self._namespace.database
        labels = list(filter(self.sees, {*messages.projects(database), *extracts.projects(database)}))
        return labels, messages.in_projects(database, labels), extracts.in_projects(database, labels)

    def newest(self, kinds: Sequence[str], limit: int, **filters: Any) -> tuple[Sequence[Record], int]:
        """A page of messages, or of extracts of some kinds, and how many there are in all."""
        database, selection = self._namespace.database, messages.Selection(self.labels(), **filters)
        if "message" in kinds:
            return messages.newest(database, selection, limit)
        return extracts.newest(database, kinds, selection, limit)

    def extracts_of(self, sources: Sequence[str]) -> list[Extract]:
        return self._shown(extracts.by_sources(self._namespace.database, sources))

    def facts(self, most: int, fact_type: str = "", **named: str) -> list[Extract]:
        """Live facts, newest first. `named` says what their messages must name."""
        return extracts.live_facts(self._namespace.database, self.labels(), fact_type, most, **named)

    def sessions_between(self, since: float, until: float) -> list[str]:
        return history.sessions_between(self._namespace.database, self.labels(), since, until)

    def turns_between(self, session: str, since: float, until: float) -> list[str]:
        return history.turns_between(self._namespace.database, self.labels(), session, since, until)

    def turn_ids(self, session: str) -> list[str]:
        return history.turn_ids(self._namespace.database, self.labels(), session)

    def daily_counts(self) -> list[dict[str, daily_counts.Counts]]:
        """For each project, by day."""
        return [days for label, days in daily_counts.load(self._namespace.database).items() if self.sees(label)]

    def edits(self, name: str) -> list[history.Edit]:
        return history.edits(self._namespace.database, self.labels(), name)

    def lessons(self, most: int, wanted: lessons.Filter | None = None) -> list[Extract]:
        """Live lessons, newest first."""
        found = lessons.newest(self._namespace.database, self.labels(), most, wanted)
        # Restoring a message brings all its facts out of the archive, dropped lessons too.
        return [lesson for lesson in found if not lessons.drop_number(self._namespace.tombstones, lesson.id)]

    def beside(self, message: Message, *, after: bool) -> list[Message]:
        """The openings of the messages on one side of a message, the nearest first."""
        return self._shown(lessons.beside(self._namespace.database, message, AROUND, OPENING, after=after))

    def said_earlier(self, message: Message) -> list[str]:
        """The openings of what the person last said in other sessions of a visible message's project."""
        return lessons.said_earlier(self._namespace.database, message, EARLIER, OPENING)

    def recorded_sessions(self) -> list[session_digests.Recorded]:
        return self._shown(session_digests.recorded_sessions(self._namespace.database))

    def prompts(self) -> list[sessions.PromptEntry]:
        return self._shown(sessions.prompts(self._namespace.database))

    def resource_copies(self, resource: str | None = None) -> list[resources.Copy]:
        return self._shown(resources.copies(self._namespace.database, resource))

    def resource_mentions(self, resource: str | None = None) -> list[resources.Mentioned]:
        return self._shown(resources.mentioned(self._namespace.database, resource))

    def _narrowed(self, here: Project | None, wanted: Callable[[str], bool]) -> "Viewer":
        sees = cache(lambda label, outer=self.sees: outer(label) and wanted(label))
        return Viewer(self._namespace, self._projects, self.now, self.zone, here, sees)

    def _section_links(self, record_id: str) -> Mapping[str, float]:
        return (self._namespace.section_links or {}).get(record_id, {})

    def _shown(self, records: Iterable[Shown]) -> list[Shown]:
        return [record for record in records if self.sees(record.project)]
