"""The auto-recall gate: what a prompt is about, and whether it calls for a search at all."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Literal, NamedTuple

from memd.core.model import Context
from memd.core.text.classify import context_of
from memd.core.text.common_words import COMMON_TERMS
from memd.core.text.language import bare_reply, term_worth
from memd.core.text.terms import terms

if TYPE_CHECKING:
    from memd.core.prompt.session import SessionState

Trigger = Literal["question about the past", "follow-up", "question", "topic shift", "sustained discussion"]

_READ = 2000  # characters
_SHORT = 400
_MOST_SUBJECT_TERMS = 40
_SAME_SUBJECT = 0.5
_CHAT = 120  # a longer prompt is never mere politeness
# Phrases, not words: "good night" and "nice job" say nothing, but "the night job" does.
_PLEASANTRY = re.compile(
    r"\b(?:(?:good|nice|great) (?:morning|afternoon|evening|night|job|work|one|catch|point|idea)|well done"
    r"|(?:looks|sounds|seems) (?:good|great|fine|right|reasonable)|makes sense|never ?mind|got it|no problem"
    r"|thanks a lot|thank you|appreciate it|see you(?: later| tomorrow)?|hold on|one (?:sec|second|moment)"
    r"|my (?:bad|mistake)|let me think|(?:that's|that is) (?:all|it)(?: for today)?|(?:we're|i'm|all) done"
    r"|ok|okay|kk|thanks|thx|ty|cheers|cool|nice|great|good|fine|perfect|awesome|excellent|brilliant|lgtm|hello|hi"
    r"|hey|bye|goodbye|sorry|oops|lol|haha|hm+|ah|oh|wow|nope|nah|stop|wait|right|alright|understood|noted"
    r"|works|worked|much|appreciated|done)\b"
)
_ASSENT = re.compile(
    r"(?:(?:and|so|then|now|please|just|let's)\W+)*"
    r"(?:yes|yeah|yep|yup|sure|proceed|continue|carry on|keep going|go(?: ahead| on| for it| with|\W*$)"
    r"|(?:do|try|apply|ship|implement|fix) (?:it|that|this|so|both|them)|the (?:first|second|third|last|other) one"
    r"|option \w)\b"
)
_ASSENT_TERMS = frozenset(terms("yeah yep yup carry let's option second third apply ship 1 2 3"))
# When nothing matches such a question the agent is told so, so one about the world must not pass for it.
_PAST_WORK = re.compile(
    r"\b(?:(?:did|didn't|haven't|hadn't) we(?! just)|have we (?:ever|already|\w+ed|been|seen|done|written|run|hit|had)"
    r"|(?:did|have) i (?:ever|already)|(?:what|where) were we"
    r"|we (?:discussed|decided|agreed|talked|settled|chose|picked|tried)"
    r"|do you (?:remember|recall) (?:\w+ ){0,4}(?:we|our|my)"
    r"|(?<!the )last time|last time (?:we|i)|(?:last|previous|earlier) (?:conversation|session(?=\s*[?,.]|\s*$)))\b"
)
_ASKING = re.compile(
    r"(?:what|why|how|when|where|which|who|is|are|was|were|do (?:i|we|you|they)|does|did|have (?:i|we|you)|has"
    r"|can|could|should|remind)(?:n't)?\b"
)
_LEADING_MARKS = re.compile(r"^\W+")
_ENTITY = re.compile(
    r"`([^`\n]{2,60})`"  # quoted as code
    r"|(?<![\w/.-])([\w@.-]{0,60}[A-Za-z][/_.][A-Za-z][\w/.-]{0,80}\w|[a-z]{1,30}[A-Z]\w{1,40}|[A-Z]{2,10}-\d+)"
    r"|(?<=[\w,] )([A-Z]\w{1,30}(?: [A-Z]\w{1,30}){0,2})"  # a name inside a sentence
)


class Analysis(NamedTuple):
    """What the gate found in a prompt."""

    context: Context
    entities: tuple[str, ...]
    subject: frozenset[str]  # its uncommon terms
    trigger: Trigger | None  # None for "ok, thanks"


def decide(prompt: str, state: "SessionState", background: Collection[str] = ()) -> tuple[Analysis, str]:
    """Analyse a prompt in its session, and return the text to search with, which is empty if there is no need."""
    analysis = analyse(prompt, state.subject, background)
    if analysis.trigger == "follow-up":
        reply = state.last_reply
        return analysis._replace(subject=subject_of(terms(reply), background)), reply and f"{reply} {prompt}"
    return analysis, prompt if analysis.trigger else ""


def analyse(prompt: str, last_subject: Collection[str], background: Collection[str] = ()) -> Analysis:
    """Find a prompt's subject, and whether to search for it.

    `background` are terms that say nothing about the subject here, such as the project's name.
    """
    text = prompt[:_READ].strip()
    found = terms(text)
    worth = term_worth(text, found)
    subject = subject_of([term for term in found if worth.get(term) != 0], background)
    trigger = _trigger(text.lower().replace("’", "'"), found)
    if trigger in (None, "follow-up"):
        return Analysis(Context(), (), frozenset(), trigger)  # "cheers" is no topic
    if trigger == "topic shift" and same_subject(subject, last_subject):
        trigger = "sustained discussion"
    opening = text[:_SHORT]  # the request itself; the rest of a long prompt is a paste, and slow to read
    entities = dict.fromkeys("".join(groups) for groups in _ENTITY.findall(opening))
    return Analysis(context_of(opening), tuple(entities)[:12], subject, trigger)


def _trigger(text: str, found: list[str]) -> Trigger | None:
    chatty = len(text) < _CHAT
    rest = _LEADING_MARKS.sub("", _PLEASANTRY.sub(" ", text) if chatty else text)
    opens_a_question = bool(_ASKING.match(rest))
    asks = opens_a_question or "?" in text or "？" in text
    if asks and len(text) < _SHORT and _PAST_WORK.search(text):
        return "question about the past"
    if chatty:
        if reply := bare_reply(rest):
            return "follow-up" if reply == "follow-up" else None
        said = terms(rest)
        if _ASSENT.match(rest) and not subject_of(said, _ASSENT_TERMS):
            return "follow-up"
        if not said and not opens_a_question:
            return None
    if not found:
        return "follow-up" if opens_a_question else None  # "why?" is about the last reply
    return "question" if asks else "topic shift"


def assents(prompt: str) -> bool:
    """Whether a short prompt opens by agreeing to what the agent proposed."""
    text = prompt.lower().replace("’", "'")
    return len(text) < _CHAT and bool(_ASSENT.match(_LEADING_MARKS.sub("", _PLEASANTRY.sub(" ", text))))


def subject_of(found: list[str], background: Collection[str] = ()) -> frozenset[str]:
    telling = (term for term in dict.fromkeys(found) if term not in COMMON_TERMS and term not in background)
    return frozenset(list(telling)[:_MOST_SUBJECT_TERMS])


def overlap(one: Collection[str], other: Collection[str]) -> float:
    """How much of the smaller the two have in common."""
    return len(set(one) & set(other)) / min(len(one), len(other)) if one and other else 0.0


def same_subject(one: Collection[str], other: Collection[str]) -> bool:
    return overlap(one, other) >= _SAME_SUBJECT
