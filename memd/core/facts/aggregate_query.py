"""Detection of questions that count or list. They want every match, not the best few."""

import re
from typing import NamedTuple

from memd.core.facts.gazetteer import CATEGORIES, CATEGORY_PATTERN, plural

_LONGEST_QUESTION = 300
_FACT_NOUNS = {
    "decision": "decision",
    "choice": "decision",
    "preference": "preference",
    "constraint": "constraint",
    "rule": "constraint",
    "requirement": "constraint",
    "restriction": "constraint",
    "convention": "constraint",
    "fact": "",
}
_ENTITY_NOUNS = {
    "colleague": "person",
    "coworker": "person",
    "teammate": "person",
    "project": "project",
    "repo": "project",
    "repository": "project",
    "tool": "tool",
    "technology": "tool",
    "file": "file",
    "symbol": "symbol",
}


class Listing(NamedTuple):
    """What a counting or listing question asks for."""

    subject: str  # what is listed, in the asker's words: "databases"
    fact_type: str = ""
    entity_type: str = ""
    category: str = ""
    topic: str = ""  # what it is narrowed to: "caching"


_SUBJECTS = {
    **{noun: Listing(noun, entity_type="tool", category=category) for noun, category in CATEGORIES.items()},
    **{form: Listing(form, fact_type=kind) for noun, kind in _FACT_NOUNS.items() for form in (noun, plural(noun))},
    **{form: Listing(form, entity_type=kind) for noun, kind in _ENTITY_NOUNS.items() for form in (noun, plural(noun))},
    "people": Listing("people", entity_type="person"),
}
_PLURALS = {plural(noun) for noun in _SUBJECTS} | {"people"}
_POLITE = re.compile(r"(?:(?:please|so|ok|okay|hey|and|(?:can|could|would) you|do you (?:know|remember)),? )*")
_ASKING = re.compile(
    r"(?P<opening>(?:(?:tell|remind) me )?(?:which|what|how many)(?: (?:are|were))?|who are|list|enumerate|count|name"
    r"|(?:show|give|tell|remind)(?: me)?(?: a list)?(?: of| about)?|all)"
    r"(?P<between>(?: [\w'-]+){0,5}?) "
    rf"(?P<noun>{'|'.join(sorted(_SUBJECTS, key=len, reverse=True))})\b(?![/.-]\w)(?P<rest>.*)"
)
_FILLERS = frozenset(
    """all of the my our every each different distinct various other known stated kind kinds type types sort sorts main
    key past previous earlier stored current many""".split()  # noqa: SIM905
)
_BY_VERB = re.compile(
    r"(?:what(?: all| else)?|(?:list|show me|tell me|remind me) (?:what|everything)) (?:(?:did|have|had|do) )?(?:we|i)"
    r"(?:'ve| have)? (?:already )?(?P<verb>decided?|agreed?|settled?|prefer|like|dislike)\b(?! to )(?P<rest>.*)"
)
_WHO = re.compile(
    r"whom? (?:all |else )?(?:have|did|do) (?:i|we) (?:ever )?(?:work|talk|mention|meet|met|collaborat|sp[eo]|pair)"
    r"\w*(?P<rest>.*)"
)
_OURS = re.compile(r"\b(?:i|we|my|our)\b")
_DONE_BY_US = re.compile(
    r"(?: (?:that|which|have|had|did|do|am|are))? (?:i|we|you (?:know|remember|have))\b"
    r"| (?:does|do|did|has|are in|is in) (?:our|my|this (?:project|repo|codebase))\b"
)
# "What tools do you have?" asks the agent about itself.
_OF_THE_AGENT = re.compile(r"(?: \w+)? you (?:know|have)\b(?!.*\b(?:i|we|me|us|my|our|stored|recorded|noted)\b)")
_ADVICE = re.compile(r"\b(?:should|could|would|can|shall|might|will|need|best|recommend\w*|suggest\w*|why|ought)\b")
_HISTORY = re.compile(r" (?:(?:have|had) (?:i|we)|(?:did|do) (?:i|we) ever)\b")
_TOPIC = re.compile(r"\b(?:about|regarding|concerning|around|for|on|in|when it comes to) (?:(?:the|our|my|a) )?(.+)")
_NO_TOPIC = re.compile(
    r"\b(?:so far|until now|to date|before|in (?:total|all|general|the past)|total|general|past|please|this \w+"
    r"|(?:in|on|across) (?:all )?(?:my|our) (?:\w+ )?(?:projects|career|life|work))\b"
)
_TIME = re.compile(
    r"\b(?:(?:(?:in|over|during|for) )?(?:the )?(?:last|past) (?:\w+ )?(?:day|week|weekend|month|year)s?"
    r"|yesterday|today|(?:on|last|since) (?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|(?:in|during|since) (?:january|february|march|april|may|june|july|august|september|october|november|december"
    r"|20\d\d)(?: 20\d\d)?)\b"
)
_CATEGORY = re.compile(rf"(?<![\w./-])(?:{CATEGORY_PATTERN})(?![\w/]|[.-]\w)")


def listing_of(query: str) -> Listing | None:
    if len(query) > _LONGEST_QUESTION:
        return None
    text = " ".join(query.lower().replace("’", "'").split()).rstrip("?.! ")
    text = _POLITE.sub("", text, count=1)
    if _ADVICE.search(text):
        return None
    if asked := _BY_VERB.match(text):
        fact_type = "preference" if asked["verb"] in ("prefer", "like", "dislike") else "decision"
        return Listing(plural(fact_type), fact_type, topic=_topic(asked["rest"]))
    if asked := _WHO.match(text):
        return Listing("people", entity_type="person", topic=_topic(asked["rest"]))
    asked = _ASKING.match(text)
    if not asked:
        return None
    listing, between = _SUBJECTS[asked["noun"]], asked["between"].split()
    narrowing = [word for word in between if word not in _FILLERS]
    is_many = asked["noun"] in _PLURALS or "every" in between or _HISTORY.match(asked["rest"])
    is_bare = not asked["rest"] and not narrowing and listing.entity_type != "file"
    was_stated = not listing.entity_type and re.search(r"\b(?:made|taken|stated|agreed|recorded)\b", asked["rest"])
    if not is_many or len(narrowing) > 2 or _OURS.search(" ".join(narrowing)):
        return None
    if listing.entity_type and _OF_THE_AGENT.match(asked["rest"]):
        return None
    is_ours = _OURS.search(asked["between"]) or _DONE_BY_US.match(asked["rest"])
    if not (is_ours or is_bare or was_stated or listing.fact_type == "decision"):
        return None
    return listing._replace(topic=_topic(asked["rest"]) or " ".join(narrowing))


def categories_in(query: str) -> list[str]:
    """The kinds of tool that a query speaks of."""
    return list(dict.fromkeys(CATEGORIES[noun] for noun in _CATEGORY.findall(query[:_LONGEST_QUESTION].lower())))


def _topic(rest: str) -> str:
    found = _TOPIC.search(" ".join(_NO_TOPIC.sub("", _TIME.sub("", rest)).split()))
    return found[1].strip(" ,") if found else ""
