"""Which records fit a prompt. Every candidate that is passed over gets its reason."""

import math
from dataclasses import dataclass, field

from memd.config import AutoRecall
from memd.core.facts.aggregate_query import listing_of
from memd.core.history.gists import outcome_of
from memd.core.index_keys import index_key
from memd.core.kinds import KINDS
from memd.core.model import Note, digest
from memd.core.prompt.gate import Analysis, overlap
from memd.core.prompt.session import Holding, repeats
from memd.core.prompt.turn_gate import Prompt, may_skip_meaning, objection_by_words, objection_unseen
from memd.core.ranking import turn_weights
from memd.core.ranking.query import Query
from memd.engine.prompt.context import PromptContext
from memd.engine.prompt.own_memory import is_own_memory
from memd.engine.prompt.revised_turns import with_revisions
from memd.engine.prompt.turn_selection import judged_turns, silent_because, with_turns
from memd.engine.recall.aggregation import Listed, listed_for
from memd.engine.recall.ranking import Match, distinct, scored
from memd.engine.recall.search import Candidate, search
from memd.index.candidates import gather
from memd.index.scope import Scope

JUDGED = 40
# The outcome of a record that reached the agent, by mode.
GIVEN = {"subtle": "shown", "interactive": "offered", "pointer": "pointed to"}
_SEARCHED_KINDS = tuple(kind.name for kind in KINDS.values() if kind.searched_on_prompts)
_BESIDE_TURNS = tuple(kind for kind in _SEARCHED_KINDS if kind != "message")
_USUAL_THRESHOLD = AutoRecall().relevance_threshold
_RUNNERS_UP = 3  # weaker candidates kept, so that `why` can say what came closest
_REVISED = 8  # matches that are checked against later turns
_WORTH_NAMING = 0.3  # for rules and topics, which cost only a title
_NEAR_IN_MEANING = 0.15
_LISTED = 0.9  # the relevance of a fact of the kind that a question counts or lists
_WIDENING = 0.2  # how far the threshold drops for a question about the past
_AS_GOOD = 0.02  # in relevance
_UNHELPFUL_ODDS = 1e-4  # for the very same prompt; a less similar one is spared more


@dataclass
class Selection:
    """The records that fit a prompt, and what became of each candidate."""

    fitting: list[Match] = field(default_factory=list)  # the best first
    full: bool = False  # all that the judge looked at fit, so there may be more
    listed: Listed | None = None  # for a question that counts or lists
    terms: dict[str, float] = field(default_factory=dict)  # the prompt's, with their weights
    gate: str = ""  # why earlier turns were or weren't needed
    rules: list[Match] = field(default_factory=list)
    topics: list[Match] = field(default_factory=list)
    outcomes: dict[str, tuple[float, str]] = field(default_factory=dict)  # by id: relevance, and what became of it

    def best(self, most: int) -> list[Match]:
        """The best few. Listed facts, and later turns that take one back, don't count against the limit."""
        return self.fitting[: most + sum(match.added or match.record.kind == "fact" for match in self.fitting)]

    def settle(self, match: Match, outcome: str) -> None:
        self.outcomes[match.record.id] = (match.factors.relevance, outcome)


def select(context: PromptContext, text: str, analysis: Analysis) -> Selection:
    request = context.request
    threshold = context.settings.relevance_threshold
    if analysis.trigger == "question about the past":
        threshold = max(threshold - _WIDENING, threshold / 2)
    query = request.query(text)
    prompt = Prompt(query, analysis, context.state.prompts - 1, context.now)
    scope = context.viewer.scope(_SEARCHED_KINDS, for_prompt=True, situation=context.situation())
    if unneeded := _objection_before_embedding(context, prompt, scope):
        return Selection(gate=silent_because(unneeded))
    candidates, _, turns = search(request, query, scope, JUDGED)
    # The other modes count all that fit. Reading turns that can't be shown would only cost time.
    most = 2 * context.settings.max_results if context.settings.mode == "subtle" else JUDGED
    judged, gate = judged_turns(context, turns, prompt, threshold, most) if turns else ([], "")
    candidates = sorted(candidates + judged, key=lambda found: -found.relevance)
    passing = min(JUDGED, sum(found.relevance >= threshold for found in candidates))
    nameable = [
        found for found in candidates[passing + _RUNNERS_UP :] if found.key < 0 and found.relevance >= _WORTH_NAMING
    ]
    matches = scored(request, candidates[: passing + _RUNNERS_UP] + nameable, context.state.context)

    selection = Selection(full=passing == JUDGED, terms=query.weights, gate=gate)
    for match in with_turns(context, matches, threshold):
        record = match.record
        _apply_feedback(context, match, analysis)
        if record.kind in ("rule", "topic"):
            holds_here = isinstance(record, Note) and not record.low_trust and context.viewer.at_home(record.project)
            if holds_here and not _objection(context, match, min(threshold, _WORTH_NAMING)):
                (selection.rules if record.kind == "rule" else selection.topics).append(match)
            continue
        objection = _objection(context, match, threshold) or _echo(match, text)
        selection.settle(match, objection or "a duplicate of another")
        if not objection:
            selection.fitting.append(match)
    selection.fitting = distinct(selection.fitting[:JUDGED], JUDGED, request.namespace.brain.consent.low_trust_results)
    if analysis.trigger != "follow-up":
        _add_listed(context, selection, query, analysis, scope)
    if due := selection.best(context.settings.max_results)[:_REVISED]:
        revised = with_revisions(context, due)
        given = {match.turn.id for match in revised if match.turn}
        rest = [match for match in selection.fitting[len(due) :] if not (match.turn and match.turn.id in given)]
        selection.fitting = revised + rest
    return selection


def _objection_before_embedding(context: PromptContext, prompt: Prompt, scope: Scope) -> str:
    """Why a prompt needs nothing, if that shows without its vector.

    A note may fit by its meaning alone, and the facts that a prompt asks to have listed need not match it at all.
    """
    request, index = context.request, context.namespace.index
    if index.holds_any(scope._replace(kinds=_BESIDE_TURNS)) or listing_of(prompt.query.text):
        return ""
    if (objection := objection_unseen(prompt)) or not (request.app.embedder.loaded and may_skip_meaning(prompt)):
        return objection
    if context.settings.relevance_threshold < _USUAL_THRESHOLD or not request.settings.lanes.words:
        return ""
    found = gather(index, prompt.query, None, scope, request.settings.lanes).turns
    return objection_by_words(found, prompt, turn_weights.TURN_JUDGES)


def _add_listed(context: PromptContext, selection: Selection, query: Query, analysis: Analysis, scope: Scope) -> None:
    """Add each fact of the kind that is asked for. They lead, in place of their messages."""
    if not query.short or not context.request.settings.lanes.facts:
        return
    if (listed := listed_for(context.request, query, scope)) is None:
        return
    newest, relevance = listed.facts[:JUDGED], max(_LISTED, context.settings.relevance_threshold)
    candidates = [Candidate(index_key(fact), (0, len(fact.text)), relevance, math.nan) for fact in newest]
    facts = []
    for match in scored(context.request, candidates, context.state.context):
        _apply_feedback(context, match, analysis)
        if objection := _objection(context, match, context.settings.relevance_threshold):
            selection.settle(match, objection)
        else:
            facts.append(match)
    spoken_for = {fact.source for fact in newest}
    selection.fitting = facts + [match for match in selection.fitting if match.record.id not in spoken_for]
    selection.listed = listed


def in_use(context: PromptContext, selection: Selection) -> list[Match]:
    """What the prompt counts as a use of. A note that only comes up behind a better one must still be able to fade."""
    best = selection.fitting[: context.settings.max_results]
    relevant = [match for match in best if match.factors.relevance >= context.settings.relevance_threshold]
    top = max((match.factors.relevance for match in relevant if isinstance(match.record, Note)), default=0.0)
    return [
        match for match in relevant if not isinstance(match.record, Note) or match.factors.relevance >= top - _AS_GOOD
    ]


def throttled(context: PromptContext, selection: Selection, analysis: Analysis) -> bool:
    recent = context.state.cooling(context.now, context.settings.min_interval)
    if not recent or not selection.fitting:
        return False
    if context.settings.strict_cooldown:
        return True
    best = selection.fitting[0].record
    return analysis.trigger != "question about the past" and repeats(recent, analysis.subject, best.id)


def changed(context: PromptContext, match: Match) -> bool:
    return context.state.holding(match.record) is Holding.CHANGED


def hashed(subject: frozenset[str] | tuple[str, ...]) -> list[str]:
    """A subject as hashes. Feedback is kept for good, so it keeps no words."""
    return sorted(digest(term)[:8] for term in subject)


def _apply_feedback(context: PromptContext, match: Match, analysis: Analysis) -> None:
    records = match.turn.messages if match.turn else [match.record]
    if marked := [subject for one in records for subject in context.namespace.usage.unhelpful.get(one.id, [])]:
        asked = hashed(analysis.subject)
        likeness = max(overlap(asked, subject) if asked or subject else 1.0 for subject in marked)
        relevance = min(match.factors.relevance, 0.999)
        odds = relevance / (1 - relevance) * _UNHELPFUL_ODDS**likeness
        match.factors, match.unhelpful = match.factors._replace(relevance=odds / (1 + odds)), likeness > 0


def _objection(context: PromptContext, match: Match, threshold: float) -> str:
    record, relevance = match.record, match.factors.relevance
    if relevance < threshold:
        return "marked unhelpful for such prompts" if match.unhelpful else "below the threshold"
    if match.cosine < _NEAR_IN_MEANING:  # never true without a vector
        return "shares words, but not meaning"
    if (isinstance(record, Note) and record.outdated(context.now)) or (match.turn and match.turn.messages[0].outdated):
        return "no longer current"
    if is_own_memory(context, record):
        return "in the agent's own memory, which it loads itself"
    if match.turn and match.turn.messages[0].id != match.turn.id:
        return "the request of its turn was forgotten"
    if not context.viewer.at_home(record.project) and relevance < context.settings.other_project_threshold:
        return "from another project, and not relevant enough for that"
    if isinstance(record, Note) and record.pin_project and not context.viewer.at_home(record.pin_project):
        return "pinned to another project"
    return ""


def _echo(match: Match, prompt: str) -> str:
    """The objection to a turn that holds nothing but this very prompt."""
    bare = match.turn and not (outcome_of(match.turn) or match.turn.files)
    return "the same prompt, never answered" if bare and match.record.text.split() == prompt.split() else ""
