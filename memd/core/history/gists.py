"""A turn in few words: what was asked, and what came of it."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from memd.core.history.turns import Turn
from memd.core.model import PEOPLE, Message
from memd.core.prompt.gate import subject_of
from memd.core.text.chunking import Span
from memd.core.text.excerpts import excerpt, opening
from memd.core.text.formatting import shorten
from memd.core.text.terms import terms

_FILES, _TERSE = 3, 2  # the latter in uncommon words
_FEW_WORDS, _REQUEST_READ = 40, 600  # characters
_SAME_REQUEST = 0.7  # the share of a prompt's terms
_SHARE_OF_A_LINE, _SHARE_OF_A_HEADLINE = 0.4, 0.6  # that the request may take
_SHARE_OF_REQUEST, _SHARE_OF_REPLY = 0.3, 0.25  # the latter beside another message that matched


class Focus(NamedTuple):
    """What an excerpt should hold."""

    terms: Mapping[str, float] = {}
    message: Message | None = None  # the one that a search matched
    passage: Span | None = None


class Said(NamedTuple):
    """A message, and as much of it as is shown."""

    message: Message
    text: str

    @property
    def whole(self) -> bool:
        return "…" not in self.text or self.text == self.message.text

    @property
    def labelled(self) -> str:
        """On one line behind its speaker, so that no text can pass for another speaker's."""
        message = self.message
        by_part = {"plan": "Approved plan", "recap": "Summary"}.get(message.part, "Agent")
        speaker = shorten(message.name, 30) or ("User" if message.role in PEOPLE else by_part)
        return self.text if message.part == "commit" else f"{speaker}: {self.text}"


def gist(turn: Turn, limit: int, focus: Focus) -> list[Said]:
    """The request, the message that matched with its question or answer, and the final reply."""
    request, outcome = turn.request, outcome_of(turn)
    matched = _with_counterpart(turn, focus.message) if focus.message not in (None, request, outcome) else []
    if turn.plan and not matched and outcome is not turn.plan and _is_short(outcome, limit):
        matched = [turn.plan]  # "Implemented the plan" says nothing without it
    said, rest = [], [message for message in (*matched, outcome) if message]
    if request:
        room = int(limit * _SHARE_OF_REQUEST)
        said.append(_said(request, max(room, limit - sum(len(message.text) for message in rest)), focus))
    room = limit - sum(len(one.text) for one in said)
    last = [_said(outcome, int(limit * _SHARE_OF_REPLY) if matched else room, focus)] if outcome else []
    room -= sum(len(one.text) for one in last)
    said += [_said(message, room // len(matched), focus) for message in matched]
    return [one for one in said + last if one.text]


def line(turn: Turn, limit: int, focus: Focus) -> list[Said]:
    """The request, and the one message that says most of what came of it."""
    request, matched = turn.request, focus.message
    rest = _with_counterpart(turn, matched)[-1:] if matched not in (None, request) else []
    result = rest[0] if rest else outcome_of(turn)
    room = max(int(limit * _SHARE_OF_A_LINE), limit - len(result.text if result else ""))
    said = [_said(request, room, focus)] if request else []
    if result:
        said.append(_said(result, limit - sum(len(one.text) for one in said), focus))
    return [one for one in said if one.text]


def headline(turn: Turn, limit: int) -> list[Said]:
    """What a turn was about, in the least room. A commit's subject says it better than a reply's opening."""
    commit = next(reversed(turn.parts("commit")), None)
    result = commit or outcome_of(turn)
    said = []
    spare = limit - len(result.text if result else "")
    if turn.request and (len(turn.request.text) <= spare or not (result and is_terse(turn))):
        said.append(_said(turn.request, max(int(limit * _SHARE_OF_A_HEADLINE), spare), Focus()))
    room = limit - sum(len(one.text) for one in said)
    if commit:
        said.append(Said(commit, shorten(commit.text.partition("\n")[0].partition(": ")[2] or commit.text, room)))
    elif result:
        said.append(_said(result, room, Focus()))
    return [one for one in said if one.text]


def is_terse(turn: Turn) -> bool:
    """Whether its request says next to nothing, as "yes, go on" does."""
    text = turn.request.text if turn.request else ""
    return len(text) <= _FEW_WORDS and len(subject_of(terms(text))) <= _TERSE


def repeats_request(turn: Turn, asked: Collection[str]) -> bool:
    """Whether a prompt with these terms asks much the same. The turn's verdict was on things as they were then."""
    then = set(terms(turn.request.text[:_REQUEST_READ])) if turn.request and outcome_of(turn) else set()
    return len(then.intersection(asked)) >= max(2, _SAME_REQUEST * len(asked), _SAME_REQUEST / 2 * len(then))


def outcome_of(turn: Turn) -> Message | None:
    return turn.reply or turn.plan or next(reversed(turn.parts("recap", "commit")), None)


def files_line(paths: Sequence[str], root: str) -> str:
    """The files edited, by their paths in the project. One that lies elsewhere goes by its folder and name."""
    inside = f"{root}/"
    names = [
        path.removeprefix(inside) if root and path.startswith(inside) else "/".join(path.split("/")[-2:])
        for path in paths[:_FILES]
    ]
    more = f" and {len(paths) - _FILES} more" if len(paths) > _FILES else ""
    return f"Edited: {', '.join(shorten(name, 80) for name in names)}{more}" if paths else ""


def _said(message: Message, limit: int, focus: Focus) -> Said:
    passage = focus.passage if message == focus.message else None
    by_terms = focus.terms and (passage or message.part != "request")
    by_agent = message.role not in PEOPLE
    if by_terms:
        return Said(message, excerpt(message.text, limit, focus.terms, passage, by_agent=by_agent))
    return Said(message, opening(message.text, limit, by_agent=by_agent))


def _with_counterpart(turn: Turn, message: Message | None) -> list[Message]:
    """A question comes with its answer, and the reverse. An edit is shown among the files instead."""
    exchange = turn.parts("question", "answer")
    if message is None or message not in exchange:
        return [message] if message and message.part != "edit" else []
    at = exchange.index(message) - (message.part == "answer")
    pair = exchange[max(0, at) : at + 2]
    return pair if [one.part for one in pair] == ["question", "answer"] else [message]


def _is_short(message: Message | None, limit: int) -> bool:
    return message is None or len(message.text) <= limit * _SHARE_OF_REPLY
