"""Prompts that a search by likeness can't answer: what was done at some time, and why a file is as it is."""

import re
from collections.abc import Collection, Iterator
from datetime import tzinfo
from typing import NamedTuple

from memd.core.model import DAY
from memd.core.prompt.gate import subject_of
from memd.core.ranking.time_hints import TIME_WORDS, time_hint
from memd.core.text.file_refs import cited_paths
from memd.core.text.terms import terms

_LONGEST_PROMPT, _LONGEST_SENTENCE = 600, 200  # characters; in more, such words are an aside or part of a paste
_LATELY = 7 * DAY
_MOST_FILES = 2
_QUOTED = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*|[\"“`][^\"”`\n]* [^\"”`\n]*[\"”`]", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")

_WHO = r"(?:we|i|you|u)"
_DO = (
    r"(?:do|work|get (?:done|up to|through)|accomplish|achieve|ship|build|change|finish|complete|fix|add|implement"
    r"|cover|discuss|talk|touch|merge|land|commit|make|spend|tackle|decide|focus)"
)
_DID = (
    r"(?:did|done|doing|work(?:ed|ing)|got(?:ten)? done|up to|built|made|spent|busy|in the middle of"
    r"|(?:accomplish|achiev|shipp|build|chang|finish|complet|fix|add|implement|cover|discuss|talk|touch|merg|land"
    r"|committ|tackl|decid|focus)(?:ed|ing))"
)
_BETWEEN = r"(?: (?:have|had|was|were|been|last|all|actually|even|already|manage to|end up))*"
_OWN_WORK = re.compile(
    rf"\b(?:what|which)(?:(?: \w+){{0,2}} did|'?d) {_WHO}{_BETWEEN} (?:{_DO}|doing)\b"
    rf"|\b(?:what|which|everything)(?:'ve|(?: \w+){{0,2}} (?:have|had|was|were))? {_WHO}(?:'?ve)?{_BETWEEN} {_DID}\b"
)
_LEFT_OFF = re.compile(
    rf"\bwhere(?:'?d| did| have| had)? {_WHO}(?:'ve| had| last)? (?:(?:leave|left)(?: it| things)? off"
    r"|(?:leave|left) (?:it|things)|stop(?:ped)?|(?:get|got) (?:up )?to(?! \w+ the)|end(?:ed)? up)\b"
    rf"|\bthe last thing {_WHO}{_BETWEEN} {_DID}\b|\bwhere (?:were we|was i|we were|i was)\b(?! \w+(?:ing|ed)\b)"
)
# These say nothing of whose work is meant, so they count only in a sentence that names nothing else.
_SUMMARY = re.compile(
    r"\b(?:recap|summari[sz]e|summary|run-?down|overview|stand-?up|catch me up|up to speed|fill me in"
    r"|what(?:'?s| has| was| got)?(?: been)? (?:happened|changed|done|went on|left|unfinished))\b"
)
_REFERS_BACK = re.compile(r"\b(?:about|with|for|against|fix) (?:that|it|this|them|those|these)\W*$")
_ASKS = re.compile(rf"\?|(?:\b(?:did|have|had|was|were)|'d) {_WHO}\b|\b(?:remind|tell) me\b")
_CATCH_UP = re.compile(r"\b(?:catch me up|up to speed|fill me in)\b")
_LAST_SESSION = re.compile(r"\b(?:last time|previously|(?:last|previous|prior|earlier) (?:session|conversation|chat))")
_RECENTLY = re.compile(r"\b(?:recently|lately|recent (?:work|sessions|days))\b")
_BARE_WEEKDAY = re.compile(r"(?<!last )(?<!this )(?<!past )(?<!since )\b(?=(?:mon|tues|wednes|thurs|fri|satur|sun)day)")
_NO_SUBJECT = frozenset(
    terms(
        f"""{TIME_WORDS} accomplish achieve ship built finish complete cover discuss touch merge land spend spent tackle
        focus busy middle gotten got done work left leave stop end recap summarise summarize summary rundown run-down
        overview standup stand-up catch speed fill happen change went unfinished session conversation chat previous
        previously prior earlier recent recently lately time project repo repository codebase thing stuff progress
        give write draft tell show remind quick quickly brief briefly short note update u pls plz hey hi ok okay
        exactly actually bring get need want yeah what's whats what'd whatd where'd whered weve ive"""
    )
)

_WHY = re.compile(
    r"\b(?:why|how come|(?:reason(?:ing)?|rationale|story|history|thinking) (?:for|behind|of)"
    r"|who (?:wrote|changed|added|touched)|when did (?:we|i|you) (?:last )?(?:change|add|touch|edit))\b"
)
# A question about a fault, a proposal, or what the agent has just done.
_NOT_ABOUT_ITS_PAST = re.compile(
    r"\bwhy (?:not|don'?t|do(?:n'?t)? you|(?:did(?:n'?t)?|are|have|would) you|you|can'?t|won'?t|should|would)\b"
    r"|\b(?:that'?s|that is|this is|which is) why\b|\bor why not\b"
    r"|\b(?:fail(?:s|ing|ed)?|crash\w*|throw(?:s|ing)?|hang(?:s|ing)|broken|errors|erroring|an error|still"
    r"|(?:not|n'?t)(?: \S+)? (?:work|compil|load|run|pass|build)\w*)\b(?![./-]\w)"
)
_BARE_NAME = re.compile(
    r"(?<![\w./-])(?:[A-Z][a-z]+file|[A-Z]?[a-z]+(?:[A-Z][a-z]+|_[a-z]+)+|\.[a-z]{3,20})(?![\w/-]|\.\w)"
)


class WorkQuestion(NamedTuple):
    """A question about what was done."""

    period: tuple[float, float] | None  # None for the last work
    subject: frozenset[str]  # what the work was on, if it says
    may_mean_this_session: bool  # as "where were we?" does
    in_passing: bool = False  # it doesn't ask, as in "go on where you left off"


class FileQuestion(NamedTuple):
    """A question about why files are as they are."""

    names: list[str]
    subject: frozenset[str]  # what about them


def work_question(prompt: str, now: float, zone: tzinfo, background: Collection[str] = ()) -> WorkQuestion | None:
    """`background` are terms that name no subject here, such as the project's name."""
    for sentence in map(str.lower, _sentences(prompt)):
        asked = _LEFT_OFF.search(sentence) or _OWN_WORK.search(sentence)
        if not (asked or _SUMMARY.search(sentence)):
            continue
        period = time_hint(_BARE_WEEKDAY.sub("on ", sentence), now, zone)
        period = period or ((now - _LATELY, now) if _RECENTLY.search(sentence) else None)
        dated = bool(period or _LAST_SESSION.search(sentence))
        clause = sentence[asked.start() :].partition(",")[0] if asked else sentence
        named = [term for term in terms(clause) if term not in _NO_SUBJECT and not term[0].isdigit()]
        if asked is None:
            if set(named) <= set(background) and (dated or _CATCH_UP.search(sentence)):
                return WorkQuestion(period, frozenset(), not dated)
        elif not dated and asked.re is _OWN_WORK and _REFERS_BACK.search(clause):
            continue  # its subject stands elsewhere, where a search finds it
        elif dated or "off" in asked[0] or set(named) <= set(background):
            return WorkQuestion(period, subject_of(named, background), not dated, not _ASKS.search(sentence))
    return None


def file_question(prompt: str, background: Collection[str] = ()) -> FileQuestion | None:
    """The names are only shaped like files; the record of edits says which are."""
    for sentence in _sentences(prompt):
        if _WHY.search(lower := sentence.lower()) and not _NOT_ABOUT_ITS_PAST.search(lower):
            plain = re.sub(r"(?<!\w)@", "", sentence)  # as agents mention a file
            if names := [*cited_paths(plain), *_BARE_NAME.findall(plain)]:
                subject = subject_of(terms(plain), {*background, *terms(" ".join(names))})
                return FileQuestion(list(dict.fromkeys(names))[:_MOST_FILES], subject)
    return None


def _sentences(prompt: str) -> Iterator[str]:
    """The person's own short sentences, without what they quote."""
    if len(prompt) <= _LONGEST_PROMPT:
        for sentence in _SENTENCE_END.split(_QUOTED.sub(" ", prompt.replace("’", "'"))):
            if len(sentence) <= _LONGEST_SENTENCE:
                yield " ".join(sentence.split())
