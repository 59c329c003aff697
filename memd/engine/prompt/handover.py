"""The part of a briefing that hands the work over: what was last done here, what is left, and what came before."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from memd.core.history import gists
from memd.core.history.actions import target_of
from memd.core.history.gists import Focus
from memd.core.history.recent_work import RecentWork, is_work, recent_work
from memd.core.history.turns import Turn, files_edited
from memd.core.model import Message
from memd.core.prompt.budget import Form, Part
from memd.core.prompt.quoting import identifier, inline, quoted, titled
from memd.core.prompt.session import SessionState
from memd.core.text.formatting import shorten
from memd.core.text.terms import terms
from memd.engine.prompt.context import PromptContext
from memd.engine.prompt.render import KEEP_EXTRAS
from memd.engine.prompt.turn_parts import files_line, gist_hands, line_hands, one_line, to_do_line

_SESSIONS, _TURNS = 8, 20  # that are read, or up to so many times more until they hold work
_FURTHER, _ENDING = 5, 400  # the latter in characters of a reply
_ROOM, _LAST, _OPENER, _LINE, _TO_DO = 1100, 340, 200, 105, 160  # characters
_FEWEST_LINES, _MOST_LINES = 3, 7
_LEFT = dict.fromkeys(terms("remaining todo unfinished pending blocked failing still next left yet"), 1.0)


class Handover(NamedTuple):
    """The part, and a message for each turn that it shows."""

    part: Part
    shown: list[Message]


def handover(context: PromptContext) -> Handover | None:
    if (work := recent_work(_past_sessions(context))) is None:
        return None
    last = _last_work(context, work)
    count = max(_FEWEST_LINES, min(_MOST_LINES, (_ROOM - len(last.text)) // (_LINE + 8)))
    earlier = sorted(work.earlier[:count], key=lambda turn: -turn.began)
    lines, hands = [last.text, "Other recent work:"], last.hands
    for turn in earlier:
        said = gists.headline(turn, _LINE)
        lines.append(quoted(f"{context.request.day(turn.began)[5:]} {one_line(said)}"))
        hands += (gist_hands if all(one.whole for one in said) and not turn.plan else line_hands)(context, turn, said)
    forms = [Form("\n".join(lines), hands), last] if earlier else [last]
    forms.append(_briefly(context, work.opener))
    turns = {turn.id: turn.request for turn in (work.opener, work.last, *earlier) if turn.id}
    return Handover(Part("earlier sessions", KEEP_EXTRAS, forms), [request for request in turns.values() if request])


def _last_work(context: PromptContext, work: RecentWork) -> Form:
    last, session = work.last, work.last.messages[0].session
    opener = gists.headline(work.opener, _OPENER)[:1] if work.opener is not last else []
    said = gists.line(last, _LAST - len(one_line(opener)), _what_is_left(last))
    messages = [message for turn in work.since for message in turn.messages]
    commits = [message for message in messages if message.part == "commit"]
    untold = [commit for commit in commits[-1:] if all(one.message.id != commit.id for one in said)]
    lines = [
        *(one.labelled for one in (*opener, *said)),
        files_line(context, files_edited(messages)),
        *(shorten(commit.text.partition("\n")[0], 90) for commit in untold),
        _failure(context, work.since),
        to_do_line(context, session, _TO_DO),
    ]
    hands = line_hands(context, work.opener, opener) if opener else ()
    body = quoted("\n".join(lines))
    return Form(f"{_heading(context, last, work.since)}\n{body}", hands + gist_hands(context, last, said))


def _what_is_left(turn: Turn) -> Focus:
    """A long reply tends to say that at its end."""
    reply = turn.reply
    if reply and _LEFT.keys() & terms(reply.text[-_ENDING:]):
        return Focus(_LEFT, reply, (max(0, len(reply.text) - _ENDING), len(reply.text)))
    return Focus(_LEFT)


def _briefly(context: PromptContext, turn: Turn) -> Form:
    said = gists.headline(turn, _LINE)
    return Form(f"{_heading(context, turn, [turn])}\n{quoted(one_line(said))}", line_hands(context, turn, said))


def _heading(context: PromptContext, turn: Turn, since: Sequence[Turn]) -> str:
    first, branch = turn.messages[0], next((later.branch for later in reversed(since) if later.branch), "")
    facts = [
        f"The last work here, on {context.request.day(first.time)}",
        f" with {inline(first.agent, 20)}" if first.agent else "",
        f", on the branch {titled(branch, 60)}" if branch else "",
        ", was interrupted" if turn.interrupted else "",
        f" ({identifier(turn.id)})" if turn.id else "",
    ]
    return "".join(facts) + ":"


def _failure(context: PromptContext, since: Sequence[Turn]) -> str:
    """The session's last command, if that failed."""
    commands = context.viewer.messages(since[-1].messages[0].session, "command", last=True)
    if not commands or commands[0].outcome != "failed" or commands[0].turn not in (turn.id for turn in since):
        return ""
    return f"The last command failed: {shorten(target_of(commands[0]), 70)} {shorten(commands[0].detail, 90)}"


def _past_sessions(context: PromptContext) -> list[list[Turn]]:
    """The latest sessions here, from transcripts or, where those aren't watched, from what the hooks saw."""
    if (here := context.viewer.here) is None:
        return []
    viewer, index = context.viewer.only_here(), context.namespace.index
    found = [
        (state.active, _seen_by_hooks(session, state))
        for session, state in context.namespace.sessions.latest([*here.keys, here.name], 3 * _SESSIONS).items()
        if session != context.session and state.first_request and index.catalog.sessions.get(session) is None
        if state.last_outcome or state.prompts > 1
    ]
    with_work = 0
    for session, ended in index.latest_sessions(viewer.sees, _FURTHER * _SESSIONS):
        if session != context.session and with_work < _SESSIONS:
            turns = viewer.turns_of(session, _TURNS, brief=True)
            if len(turns) == _TURNS and not any(map(is_work, turns)):
                turns = viewer.turns_of(session, _FURTHER * _TURNS, brief=True)
            found.append((ended, turns))
            with_work += any(map(is_work, turns))
    return [turns for _, turns in sorted(found, key=lambda pair: -pair[0])]


def _seen_by_hooks(session: str, state: SessionState) -> list[Turn]:
    """Its last and first turns. They aren't records, so they have no ids."""
    first = Message("", session, "", "user", "", state.agent, state.project, state.active, "", part="request")
    last = [replace(first, text=state.last_request)]
    if state.last_outcome:
        last.append(replace(first, role="assistant", part="reply", text=state.last_outcome))
    opened = [Turn("", [replace(first, text=state.first_request)])] if state.first_request != state.last_request else []
    return [Turn("", last), *opened]
