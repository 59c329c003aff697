"""Duplicate and contradiction checks for a new note. They keep `remember` from storing a fact twice."""

from collections.abc import Collection
from functools import lru_cache

from memd.core.lifecycle.validity import is_current
from memd.core.model import Note
from memd.core.text.formatting import name_key, title_of
from memd.core.text.similarity import Wording, may_contradict, statement_of, wording_of
from memd.engine.recall.search import search
from memd.engine.request import Request
from memd.state.viewer import Viewer

_MOST = 3
_RELATED = 0.6  # relevance
_MOST_CHANGED = 4  # words, between two claims that contradict each other
_NAMED = ("voice", "colleague", "rule", "topic")  # the kinds that replace their namesakes
_LONGEST_COMPARED = 2000  # characters; a longer text is a duplicate only if it is equal


def peers(viewer: Viewer, note: Note) -> list[Note]:
    """The current notes of its kind, project and person that it could repeat, replace or contest, newest first."""
    of_kind = viewer.notes(note.kind)
    if note.kind not in _NAMED:
        statement, words = _sketch(note.text)
        of_kind = [
            other
            for other in of_kind
            if (its := _sketch(other.text))[0] == statement or (its[1] ^ words).bit_count() <= _MOST_CHANGED
        ]
    found = (
        other
        for other in of_kind
        if (viewer.is_here(other.project) if viewer.here else not other.project)
        and is_current(other, note.time)
        and not (other.low_trust or other.on_request)
        and (other.about == note.about or name_key(other.about) == name_key(note.about))
    )
    return sorted(found, key=lambda other: -other.time)


def twin_of(note: Note, peers: list[Note]) -> Note | None:
    """A note that says the same, so that confirming it loses nothing of the new one."""
    if note.supersedes or note.related or note.expires_at:
        return None
    named = note.title != title_of(note.text)
    for other in (peer for peer in peers if _sketch(peer.text)[0] == _sketch(note.text)[0]):
        same = other.text == note.text or (
            _comparable(note, other) and statement_of(other.text) == statement_of(note.text)
        )
        if same and not (other.expires_at or other.valid_until) and not (named and other.title != note.title):
            return other
    return None


def namesakes(note: Note, peers: list[Note]) -> list[Note]:
    """The notes that it replaces: there is one voice, one note on each colleague, and one rule or topic of a name."""
    if note.kind in ("voice", "colleague"):
        return peers
    return [
        other for other in peers if note.kind in ("rule", "topic") and name_key(other.title) == name_key(note.title)
    ]


def rivals(note: Note, peers: list[Note]) -> list[Note]:
    if len(note.text) > _LONGEST_COMPARED:
        return []
    claim = _wording(note.text)
    words = set(claim)
    wordings = ((other, _wording(other.text)) for other in peers if _comparable(note, other))
    found = [
        other
        for other, its in wordings
        if len(words.symmetric_difference(its)) <= _MOST_CHANGED and may_contradict(claim, its)
    ]
    # Many notes of one pattern are a list, such as the ports of ten services, and not a dispute.
    return found if len(found) <= _MOST else []


def related(request: Request, note: Note, but: Collection[str]) -> list[Note]:
    scope = request.viewer.scope(("note", "summary", "rule"))
    found = search(request, request.query(note.text), scope, 3 * _MOST, least_relevance=_RELATED).candidates
    records = request.viewer.records_by_key(candidate.key for candidate in found)
    others = (other for candidate in found if isinstance(other := records.get(candidate.key), Note))
    others = (other for other in others if not other.on_request)
    return [other for other in others if other.id not in (note.id, *but) and is_current(other, request.now)][:_MOST]


def _claim(text: str) -> str:
    """A note's text, without the heading that Brain's notes open with."""
    first, _, rest = text.partition("\n")
    return rest if first.startswith("# ") and rest.strip() else text


def _comparable(one: Note, other: Note) -> bool:
    return max(len(one.text), len(other.text)) <= _LONGEST_COMPARED


@lru_cache(maxsize=131_072)
def _sketch(text: str) -> tuple[int, int]:
    """A hash of a text's statement, and a bit for each word of its claim. Bits differ in no more places than words."""
    if len(text) > _LONGEST_COMPARED:
        return hash(text), 0
    return hash(statement_of(text)), sum({1 << hash(word) % 256 for word in wording_of(_claim(text))})


@lru_cache(maxsize=16_384)
def _wording(text: str) -> Wording:
    return wording_of(_claim(text))
