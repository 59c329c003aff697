"""What else holds the text of the records that a purge names: forks of a session, and a note under an earlier name."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from memd.agents import TRANSCRIPT_FORMATS
from memd.core.model import Extract, Message
from memd.engine.request import Request
from memd.sources.transcripts.position import Position
from memd.sources.transcripts.recorder import Store
from memd.sources.transcripts.tail import read_new
from memd.store import erasure, versions

_ONE_CHANGE = 60.0  # seconds between a file's going and another's coming
_SHARED_WORDS = 0.6
_MOST_PROBES = 16
_PROBE = re.compile(r"\w[^\"'\\\x00-\x1f\[\]…]{11,79}")  # which reads the same in JSON and YAML


def transcripts_of(request: Request, sessions: Collection[str]) -> list[Path]:
    found = []
    for path, (_, encoded) in list(request.namespace.positions.items()) if sessions else ():
        with suppress(msgspec.DecodeError):
            position = msgspec.json.decode(encoded, type=Position)
            its = {cursor.session for cursor in (position.cursor, *position.sessions.values())}
            if any(session in sessions for session in its) and path.exists():
                found.append(path)
    return found


def held_by_forks(request: Request, session: str) -> list[Message]:
    """A session's messages that are stored under another session, whose transcript repeats them and was read first."""
    ids = []
    for path in transcripts_of(request, {session}):
        with suppress(OSError):
            for recorded, _, _ in read_new(path, Position(), TRANSCRIPT_FORMATS, Store(), 0):
                ids += [one.id for one in recorded.messages.values() if one.session == session]
    stored = request.viewer.records(ids).values()
    return [one for one in stored if isinstance(one, Message) and one.session != session]


def earlier_names(request: Request, note_ids: set[str]) -> list[str]:
    """The deleted notes that were these, before a file was renamed and edited in one step. Their versions remain."""
    locations = request.namespace.locations
    gone = [(seen.gone_at, note_id) for note_id, seen in locations.items() if seen.gone_at and note_id not in note_ids]
    lines, words, found = set[str](), defaultdict[int, set[str]](set), []

    def take_in(note_id: str) -> None:
        for version in versions.history(request.database, note_id):
            lines.update(version.text.split("\n"))
            words[int(locations[note_id].first_seen // _ONE_CHANGE)].update(version.text.split())

    for note_id in note_ids & locations.keys() if gone else ():
        take_in(note_id)
    for when, note_id in sorted(gone, reverse=True) if lines else ():
        last = next((version.text for version in versions.history(request.database, note_id)), "")
        its, minute = set(last.split()), int(when // _ONE_CHANGE)
        shared = max(len(its & words[minute + step]) for step in (-1, 0, 1))
        if its and (shared >= _SHARED_WORDS * len(its) or lines.issuperset(last.split("\n"))):
            found.append(note_id)
            take_in(note_id)
    return found


def section_marks(request: Request, purged: Iterable[Extract]) -> set[str]:
    """The tombstones that keep documents' purged lines out when an edit moves them into another section."""
    sections = {one.id: one for one in purged if one.kind == "document"}
    siblings = request.viewer.extracts_of(list({one.source for one in sections.values()}))
    staying = {mark for one in siblings if one.id not in sections for mark in erasure.line_marks(one)}
    return {mark for one in sections.values() for mark in erasure.line_marks(one) if mark} - staying


def probes(texts: Iterable[str]) -> list[str]:
    """A stretch of each of the longest texts, to look for afterwards. Their number is fixed, and so is their cost."""
    stretches = {max(_PROBE.findall(text), key=len, default="").strip() for text in texts} - {""}
    return sorted(stretches, key=lambda stretch: (-len(stretch), stretch))[:_MOST_PROBES]
