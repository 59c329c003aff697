"""What fixed an error the last time, for a command that has just failed or an error that was pasted into a prompt."""

import math
from collections.abc import Callable

from memd.agents import AGENTS
from memd.api import fixes as api
from memd.api import methods
from memd.core.history import gists
from memd.core.history.actions import target_of
from memd.core.history.commands import programs_of, without_long_text
from memd.core.history.errors import error_in, is_everyday, pasted_errors
from memd.core.history.failures import error_excerpt, shape_of
from memd.core.history.fixes import FIX_WITHIN, Fix, account_of, is_confirmed, likely_fix
from memd.core.history.turns import Turn
from memd.core.index_keys import index_key
from memd.core.model import Message
from memd.core.prompt.budget import Form, Part, fit
from memd.core.prompt.quoting import identifier, quoted
from memd.core.prompt.session import Depth
from memd.core.text.excerpts import excerpt
from memd.core.text.formatting import shorten
from memd.core.text.terms import terms
from memd.engine.handlers import Request, handles
from memd.engine.prompt.context import PromptContext, prompt_context
from memd.engine.prompt.daily_counts import count_block
from memd.engine.prompt.render import KEEP_RECORDS
from memd.engine.prompt.revised_turns import was_corrected
from memd.engine.prompt.rules_and_personas import take_delivery
from memd.engine.prompt.turn_parts import changes_since, files_line
from memd.engine.recall.ranking import Match, scored
from memd.engine.recall.search import Candidate
from memd.index.failures import failures_holding

_CANDIDATES, _TRIED = 40, 8  # failures that are compared, and those of them whose fix is looked for
_COMMAND, _ACCOUNT = 200, 280  # characters
_LONGEST_COMMAND = 4000
_RELEVANCE = 0.95  # the same error in the same project
_NAME = "an earlier fix"


@handles(methods.COMMAND_FAILED)
def command_failed(request: Request, params: api.CommandFailed) -> api.EarlierFix:
    agent, command = AGENTS.get(params.agent or ""), params.command[:_LONGEST_COMMAND]
    printed = error_excerpt(agent.command_output(params.output) if agent else params.output)
    error = error_in(printed)
    if request.paused or not request.app.auto_recall.enabled or error is None or is_everyday(command, printed):
        return api.EarlierFix("")

    def fits(fix: Fix) -> bool:
        """Another way to write a command is of no use for another program."""
        return bool(fix.changes or programs_of(command) & programs_of(target_of(fix.failure)))

    with prompt_context(request, params.session) as context:
        found = _latest_fix(context, error.line, fits)
        block = fit([_part(context, *found)] if found else [], context.limit(params))
        if not block.hands or context.too_late(params):
            return api.EarlierFix("")
        if not params.dry_run:
            take_delivery(context.state, block)
            context.state.active = context.now
            request.namespace.sessions.keep(params.session, context.state)
            request.usage.count("characters", len(block.text))
            count_block(context, block.text, for_prompt=False)
    return api.EarlierFix(block.text, block.hands[0].id)


def pasted_fix(context: PromptContext, prompt: str, shown: list[Match]) -> tuple[list[Part], list[Match]]:
    """The part and the match for an error in a prompt, if something fixed it. `shown` is the rest of the block."""
    lines = pasted_errors(prompt)
    if not (found := _latest_fix(context, lines, lambda _: True) if lines else None):
        return [], []
    fix, turn = found
    has_reply = any(match.turn and match.turn.id == turn.id for match in shown)
    candidate = Candidate(index_key(fix.failure), (0, len(fix.failure.text)), _RELEVANCE, math.nan)
    return [_part(context, fix, turn, has_reply)], scored(context.request, [candidate], context.state.context)


def _latest_fix(context: PromptContext, lines: str, fits: Callable[[Fix], bool]) -> tuple[Fix, Turn] | None:
    """The fix for an error among these lines, with its turn, unless the session knows one."""
    failures = _failures_like(context, lines) if context.settings.mode != "silent" else []
    if any(context.state.knows_of(failure) for failure in failures):
        return None
    own = [one for one in failures if one.session == context.session and one.time > context.state.compacted]
    others = [one for one in failures if one not in own]
    for failure in (*own[:_TRIED], *others[:_TRIED]):
        fix = likely_fix(failure, context.viewer.actions_after(failure, FIX_WITHIN))
        if fix is None or not fits(fix) or context.namespace.usage.unhelpful.get(failure.id):
            continue
        turn = next(iter(context.viewer.turns([failure.turn])), None) if failure.turn else None
        if turn and is_confirmed(fix, turn) and not _was_taken_back(context, fix, turn):
            return None if failure in own else (fix, turn)
    return None


def _was_taken_back(context: PromptContext, fix: Fix, turn: Turn) -> bool:
    """A complaint about a turn is about what it changed, and not about how it wrote a command."""
    steps = (turn.messages[0], *fix.changes, *filter(None, [fix.success]))
    changed_in = {turn.id, *(change.turn for change in fix.changes)} if fix.changes else set()
    return any(step.outdated for step in steps) or any(was_corrected(context, one) for one in changed_in)


def _failures_like(context: PromptContext, lines: str) -> list[Message]:
    """The failures here whose error is among these lines: first those with the very words, then the newest."""
    wanted = terms(" ".join(map(shape_of, lines.splitlines())))
    keys = failures_holding(context.namespace.index, wanted, context.viewer.at_home, _CANDIDATES)
    found = [
        record
        for record in (context.viewer.records_by_key(keys).values() if keys else ())
        if isinstance(record, Message) and record.outcome == "failed"
        if (error := error_in(record.detail)) and error.is_in(lines)
        if not is_everyday(target_of(record), record.detail)
    ]
    return sorted(found, key=lambda one: (one.detail.partition("\n")[0] not in lines, -one.time))


def _part(context: PromptContext, fix: Fix, turn: Turn, has_reply: bool = False) -> Part:
    failure, day = fix.failure, context.request.day(fix.failure.time)
    pointer = f"This error was fixed on {day}. To read how: the get tool, or {context.command('show', failure.id)}."
    if context.settings.mode == "interactive":
        pointer += " The user wants to be asked before memory is used."
    named = Form(pointer, context.handing(failure, Depth.NAMED))
    if context.settings.mode != "subtle":
        return Part(_NAME, KEEP_RECORDS, [named])
    error = error_in(failure.detail)
    lines = [
        f"Failed: {_brief(target_of(failure))}",
        f"With: {error.line}" if error else "",
        files_line(context, fix.files),
        *(f"Ran: {_brief(command)}" for command in fix.commands),
        f"Passed: {_brief(fix.variant) or 'the same command'}" if fix.success else "",
    ]
    if (account := account_of(fix, turn)) and not (has_reply and account is turn.reply):
        focus = dict.fromkeys(terms(" ".join([failure.detail, *fix.files, *fix.commands])), 1.0)
        words = excerpt(account.text, _ACCOUNT, focus, by_agent=True)
        lines.append(gists.Said(account, words).labelled if words else "")
    remark = "this error before, and what fixed it" + ("" if fix.success else " · the command was not run again")
    body = quoted("\n".join(lines))
    since = changes_since(context, failure, files_line(context, fix.files), turn.messages[-1].time)
    text = "\n".join(filter(None, (f"[{identifier(failure.id)} · {day} · {remark}]", body, since)))
    return Part(_NAME, KEEP_RECORDS, [Form(text, context.handing(failure, Depth.SUMMARY)), named])


def _brief(command: str) -> str:
    return shorten(without_long_text(command), _COMMAND)
