"""Answers to questions about the past that take more than a search: a file's turns, and a true "nothing"."""

import re
from collections.abc import Sequence

from memd.core.history.gists import outcome_of
from memd.core.history.main_turns import focus_on_file, most_explanatory
from memd.core.history.turns import Turn
from memd.core.kinds import KINDS
from memd.core.model import Message
from memd.core.prompt.gate import Analysis
from memd.core.prompt.history_questions import file_question
from memd.core.text.terms import terms
from memd.engine.prompt.context import PromptContext
from memd.engine.prompt.revised_turns import with_revisions
from memd.engine.prompt.selection import Selection
from memd.engine.recall.file_history import edits_named, proposal_behind
from memd.engine.recall.ranking import Match, unasked
from memd.index.presence import holds_any_word

_WEIGHED = 40  # a file's last turns
_ONE_QUESTION = 160  # characters
_VERB = re.compile(r"\b(?:we|i) ((?:ever |already )?\w+)", re.IGNORECASE)


def add_file_turns(context: PromptContext, said: str, selection: Selection) -> bool:
    """Lead a selection with the turns that changed the file that a prompt asks about. False if there are none."""
    here = context.viewer.here
    if here is None or (question := file_question(said, terms(here.name))) is None:
        return False
    for name in question.names:
        if len(files := edits_named(context.viewer, name)) != 1:
            continue
        [(path, edits)] = files.items()
        earlier = (edit for edit in edits if edit.session != context.session or edit.time < context.state.compacted)
        turns = context.viewer.turns(list(dict.fromkeys(edit.turn for edit in earlier))[::-1][:_WEIGHED], brief=True)
        pairs = ((proposal_behind(context.viewer, turn), turn) for turn in turns)
        turns = list({turn.id: turn for pair in pairs for turn in pair if turn}.values())
        unhelpful = context.namespace.usage.unhelpful
        turns = [turn for turn in turns if not any(one.outdated or one.id in unhelpful for one in turn.messages)]
        if best := most_explanatory(turns, path.rpartition("/")[2], question.subject)[: context.settings.max_results]:
            others = [match for match in selection.fitting if not isinstance(match.record, Message)]
            matches = sure_matches(context, [(turn, outcome_of(turn) or turn.messages[0]) for turn in best])
            selection.fitting = with_revisions(context, [*others[:1], *matches]) + others[1:]  # a note may say it best
            selection.terms = {**focus_on_file(path).terms, **selection.terms}
            selection.gate = "Earlier turns are needed: it asks about a file that they changed."
            return True
    return False


def sure_matches(context: PromptContext, turns: Sequence[tuple[Turn, Message]]) -> list[Match]:
    """Turns that were asked for, each stood for by one of its messages, in their order."""
    matches, turn_of = unasked(context.request, [said for _, said in turns]), {said.id: turn for turn, said in turns}
    for match in matches:
        match.turn = turn_of[match.record.id]
    return matches


def is_unknown(context: PromptContext, said: str, analysis: Analysis, selection: Selection) -> bool:
    """Whether a prompt is one question about the past, on a subject that no record names."""
    if selection.fitting or analysis.trigger != "question about the past" or len(said) > _ONE_QUESTION:
        return False
    # "Did we lose it?" names nothing that could have been looked for.
    if not (subject := analysis.subject.difference(terms(" ".join(_VERB.findall(said))))):
        return False
    request = context.request
    query = request.query(said)._replace(weights=dict.fromkeys(subject, 1.0))
    return not holds_any_word(request.namespace.index, query, context.viewer.scope(KINDS), request.settings.lanes)
