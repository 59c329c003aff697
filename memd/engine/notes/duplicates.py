"""How a new note stands to those already there: the same, a successor, a rival, or just related."""

from collections.abc import Collection
from functools import lru_cache

from memd.core.model import Note
from memd.core.ranking.query import parse_query
from memd.core.text.formatting import name_key, title_of
from memd.core.text.similarity import Wording, may_contradict, statement_of, wording_of
from memd.engine.app import App
from memd.engine.recall.search import search
from memd.index.scope import Scope
from memd.state.namespace import Namespace
from memd.state.projects import Project
from memd.state.validity import is_current

_MOST = 3
_RELATED = 0.6  # relevance
_LONGEST_COMPARED = 2000  # characters; a longer text is a duplicate only if it is equal


def peers(memory: App, space: Namespace, note: Note, project: Project | None) -> list[Note]:
    """The current notes of its kind, project and person, newest first."""
    found = (
        other
        for other in space.notes_by_kind.get(note.kind, ())
        if (memory.projects.belongs(other.project, project) if project else not other.project)
        and is_current(other, note.time)
        and not other.low_trust
        and (other.about == note.about or name_key(other.about) == name_key(note.about))
    )
    return sorted(found, key=lambda other: -other.time)


def twin_of(note: Note, peers: list[Note]) -> Note | None:
    """A note that says the same, so that confirming it loses nothing of the new one."""
    if note.supersedes or note.related or note.expires_at:
        return None
    named = note.title != title_of(note.text)
    for other in peers:
        same = other.text == note.text or (_comparable(note, other) and _statement(other.text) == _statement(note.text))
        if same and not (other.expires_at or other.valid_until) and not (named and other.title != note.title):
            return other
    return None


def namesakes(note: Note, peers: list[Note]) -> list[Note]:
    """There is one voice, one note on who a colleague is, and one rule or topic of each name."""
    if note.kind in ("voice", "colleague"):
        return peers
    return [
        other for other in peers if note.kind in ("rule", "topic") and name_key(other.title) == name_key(note.title)
    ]


def rivals(note: Note, peers: list[Note]) -> list[Note]:
    if len(note.text) > _LONGEST_COMPARED:
        return []
    claim = _wording(_claim(note))
    words = set(claim)
    wordings = ((other, _wording(_claim(other))) for other in peers if _comparable(note, other))
    found = [
        other for other, its in wordings if len(words.symmetric_difference(its)) <= 4 and may_contradict(claim, its)
    ]
    # Many notes of one pattern are a list, such as the ports of ten services, and not a dispute.
    return found if len(found) <= _MOST else []


def related(memory: App, space: Namespace, note: Note, project: Project | None, but: Collection[str]) -> list[Note]:
    now = memory.clock()
    scope = Scope(
        now, lambda label: memory.projects.may_see(label, project), lambda _: False, ("note", "summary", "rule")
    )
    found = search(memory, space, parse_query(note.text, now), scope, 3 * _MOST, least_relevance=_RELATED)
    others = (space.notes_by_key.get(candidate.key) for candidate in found.candidates)
    return [
        other for other in others if other and other.id != note.id and other.id not in but and is_current(other, now)
    ][:_MOST]


def _claim(note: Note) -> str:
    """Without the heading that Brain's notes open with."""
    first, _, rest = note.text.partition("\n")
    return rest if first.startswith("# ") and rest.strip() else note.text


def _comparable(one: Note, other: Note) -> bool:
    return max(len(one.text), len(other.text)) <= _LONGEST_COMPARED


@lru_cache(maxsize=16_384)
def _statement(text: str) -> Wording:
    return statement_of(text)


@lru_cache(maxsize=16_384)
def _wording(text: str) -> Wording:
    return wording_of(text)
