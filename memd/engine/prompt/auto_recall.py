"""One prompt, start to end: analyse it, search, and decide what the agent gets."""

from memd.api import conversation as api
from memd.api import methods
from memd.core.history.speakers import from_another_agent, is_automatic, without_editor_state
from memd.core.prompt.budget import Block, Form, Part, fit
from memd.core.prompt.gate import Analysis, decide
from memd.core.text.sanitize import clean
from memd.core.text.terms import terms
from memd.engine.handlers import Request, handles
from memd.engine.prompt import lesson_parts, render, rules_and_personas
from memd.engine.prompt.context import PromptContext, prompt_context
from memd.engine.prompt.daily_counts import count_block
from memd.engine.prompt.delivery_log import PromptOutcome, conclude, log_untyped
from memd.engine.prompt.fixes import pasted_fix
from memd.engine.prompt.notices import notice_parts
from memd.engine.prompt.past_answers import add_file_turns, is_unknown
from memd.engine.prompt.recap import recap
from memd.engine.prompt.selection import GIVEN, Selection, changed, in_use, select, throttled
from memd.engine.prompt.session_events import mark_turn_as_paused
from memd.engine.recall.ranking import Match, hit_view

_NOTHING_RECORDED = "A search of earlier sessions and notes found nothing on this."
_ANALYSED = 2000  # characters of a prompt


@handles(methods.AUTO_RECALL)
def auto_recall(request: Request, params: api.AutoRecall) -> api.AutoRecalled:
    if request.paused:
        if not params.dry_run:
            mark_turn_as_paused(request, params.session)
        return api.AutoRecalled(context="", hits=[], reason="paused")
    if not request.app.auto_recall.enabled:
        return api.AutoRecalled(context="", hits=[], reason="disabled")
    with prompt_context(request, params.session) as context:
        typed = without_editor_state(params.prompt)
        # Whatever outlives this call comes from the cleaned text. The cut is wide, to halve no credential.
        said = request.namespace.erased_texts.without(clean(typed[: 2 * _ANALYSED]))[:_ANALYSED]
        if is_automatic(typed) or from_another_agent(typed) is not None:
            if not params.dry_run:
                log_untyped(context, said)
            return api.AutoRecalled(context="", hits=[], reason="no_trigger")
        state, here = context.state, request.viewer.here
        if not state.last_reply and (replies := request.viewer.messages(params.session, "reply", last=True)):
            state.last_reply = replies[0].text
        analysis, text = decide(said, state, terms(here.name) if here else [])
        state.prompts, state.began_paused = state.prompts + 1, False
        state.take_in(analysis.context)
        selection = select(context, typed if text == said else text, analysis) if text else Selection()
        notices = notice_parts(context)  # first, since it brings the deliveries up to date
        answer = recap(context, said, selection)
        if answer or add_file_turns(context, said, selection):
            analysis = analysis._replace(trigger="question about the past")
        shown, reason = _choose(context, selection, analysis)
        fix, fixed = pasted_fix(context, typed, shown)
        if answer:
            notices, shown, reason = notices + answer.parts, answer.shown + shown, answer.reason or reason
        elif not (fix or _clear_rules(context, selection)) and is_unknown(context, said, analysis, selection):
            notices.append(Part("the search", render.KEEP_RECORDS, [Form(_NOTHING_RECORDED)]))
        block = Block()
        if context.settings.mode != "silent":
            block = fit(_parts(context, notices + fix, selection, shown, said), context.limit(params))
        if context.too_late(params):
            for match in shown:
                selection.settle(match, "found too late")
            block, shown, reason = Block(), [], "late"
        elif context.settings.mode != "silent":
            shown = fixed + shown
            shown += lesson_parts.given_in(context, block, [match.record.id for match in shown])
            shown = _made_it_in(selection, shown, block, GIVEN[context.settings.mode])
            reason = "surfaced" if shown else reason
        hits = [hit_view(request, match) for match in shown]
        if not params.dry_run:
            conclude(context, PromptOutcome(said, analysis, selection, block, shown, reason))
            count_block(context, block.text, for_prompt=True)
    return api.AutoRecalled(context=block.text, hits=hits, reason=reason)


def _choose(context: PromptContext, selection: Selection, analysis: Analysis) -> tuple[list[Match], api.Reason]:
    """The records to surface, and the reason for that many."""
    if not selection.fitting:
        return [], "no_match" if analysis.trigger else "no_trigger"
    mode = context.settings.mode
    best = selection.best(context.settings.max_results)
    for match in selection.fitting:
        selection.settle(match, "over the result limit")
    if mode == "silent":
        used = in_use(context, selection)
        for match in best:
            selection.settle(match, "reinforced silently" if match in used else "relevant, but behind a better note")
        return used, "silent"

    # The limit comes before this, or asking again would dig up ever weaker records.
    due = best if mode == "subtle" else selection.fitting
    fresh = [match for match in due if _is_news(context, match)]
    for match in due:
        selection.settle(match, "held back by the cooldown" if match in fresh else "already delivered")
    if throttled(context, selection, analysis):
        # An edit is news, unless the user asked for strict silence.
        fresh = [match for match in fresh if changed(context, match) and not context.settings.strict_cooldown]
        if not fresh:
            return [], "cooldown"
    if not fresh:
        return [], "already_delivered"
    return (fresh if mode == "subtle" else due), "surfaced"


def _is_news(context: PromptContext, match: Match) -> bool:
    if context.settings.mode == "subtle":
        # A turn's first message stands for all of it, whichever passage matches.
        records = (match.turn.messages[0], match.record) if match.turn else (match.record,)
        sure = context.is_sure(match.factors.relevance) and not match.replaced
        return all(context.state.lacks(record, match.span[0], sure=sure) for record in records)
    return not context.state.knows_of(match.record)


def _parts(
    context: PromptContext, notices: list[Part], selection: Selection, shown: list[Match], said: str
) -> list[Part]:
    parts = list(notices)
    told = {handed.id for part in parts for handed in part.forms[0].hands}
    if shown and context.settings.mode == "subtle":
        untold = [match for match in shown if match.record.id not in told]
        parts += render.record_parts(context, untold, selection.terms)
        if selection.listed:
            parts.append(render.listing_part(selection.listed))
    elif shown and context.settings.mode == "pointer":
        parts += render.pointer_parts(context, shown, selection.full)
    elif shown:
        parts.append(render.offer_part(context, shown, selection.full))
    # With nothing else to say, only a rule that clearly fits is worth a block.
    rules = selection.rules if shown else _clear_rules(context, selection)
    parts += rules_and_personas.rule_parts(context, [match for match in rules if match.record.id not in told])
    parts += lesson_parts.prompt_parts(context, said, told.union(match.record.id for match in shown))
    parts += rules_and_personas.colleague_parts(context, said, told)
    if shown:
        parts += rules_and_personas.topic_parts(context, selection.topics, said)
    return parts + rules_and_personas.voice_parts(context) + rules_and_personas.trait_parts(context)


def _clear_rules(context: PromptContext, selection: Selection) -> list[Match]:
    return [match for match in selection.rules if match.factors.relevance >= context.settings.relevance_threshold]


def _made_it_in(selection: Selection, shown: list[Match], block: Block, outcome: str) -> list[Match]:
    handed = {handed.id for handed in block.hands}
    for match in shown:
        selection.settle(match, outcome if match.record.id in handed else "left out for space")
    for match in (*selection.rules, *selection.topics):
        if match.record.id in handed:
            selection.settle(match, "named")
    return [match for match in shown if match.record.id in handed]
