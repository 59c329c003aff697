"""The wordings in which people state a decision, a preference or a constraint.

Patterns see a clause in lower case with its contractions spelled out, and match at its start.
What follows the match is the cue's object.
"""

import re
from enum import Enum, auto
from typing import Literal, NamedTuple

from memd.core.facts.gazetteer import CATEGORY_PATTERN

FactType = Literal["decision", "preference", "constraint"]


class Needs(Enum):
    """What else a sentence must hold before its cue is believed."""

    NOTHING = auto()
    TOOL = auto()  # a named tool, as its object
    NO_SMALL_TALK = auto()  # any subject but lunch and the weather
    SUBSTANCE = auto()  # words of work, or else the model's leave
    WORK = auto()  # words of work, or else a meaning close to work
    TASTE = auto()  # a kind of thing, not the one at hand
    VERB = auto()  # something that one can be told to do


class Cue(NamedTuple):
    """A pattern that signals a fact of one type."""

    type: FactType
    needs: Needs
    pattern: re.Pattern[str]
    is_order: bool  # addressed to the listener, and so perhaps meant for this once


_ADVERBS = (
    r"(?:(?!(?:rare|bare|hard|near|usual|normal|typical|stupid|accidental|mistaken)ly)"
    r"(?:[a-z]{3,12}ly|only|also|just|now|already|all|both|still|much|then|do|even|kinda|more|super|quite) ){0,3}"
)
_I = rf"(?:i|we) {_ADVERBS}"
_HAVE = rf"{_ADVERBS}(?:(?:have|has|had) {_ADVERBS})?"
_TEAM = rf"(?:we|(?:the|our|my) team|\w+ and i) {_HAVE}"
_WE = rf"(?:we|i|(?:the|our|my) team|\w+ and i) {_HAVE}"
_WE_ARE = rf"(?:we are|i am) {_ADVERBS}"
_WE_WILL = rf"(?:we will|we are (?:going to|gonna)|let us) {_ADVERBS}"
_INTEND = rf"(?:(?:we|i) will|{_WE_ARE}(?:going to|gonna)|let us|{_I}(?:want|plan|intend|would like) to) {_ADVERBS}"
_YOU = r"(?:(?:make sure|be sure|remember|try|i want you|i need you) (?:to|you|that you) |you (?:should|must) )?"
_KEPT = "stored|kept|hosted|written|deployed|served|handled|cached|encrypted|hashed|built|versioned|signed"
_SOME_WORDS = r"(?:[\w-]+ ){0,4}?"

_DECISIONS = {
    Needs.NOTHING: [
        r"(?:(?:final|design|architecture|team|key) )?(?:decision(?: made| #?\d+| (?:on|for) [\w -]{1,40})?|decided"
        r"|final call|verdict|agreed)(?::| [-—–]) ",
        r"(?:it is|that is) (?:settled|decided|agreed)[:,] ",
        r"(?:it (?:was|has been) (?:decided|agreed)|(?:the|our|my) (?:final )?(?:decision|choice|verdict) (?:is|was)) ",
    ],
    Needs.TOOL: [
        rf"{_WE}(?:used to )?(?:use[sd]?|been using|started using|run|write|know|code in|program in|develop in"
        r"|tried(?! \w+ing )|work(?:ed)? (?:with|in)|been (?:working with|writing|running)|rely on"
        r"|experience (?:with|in)|set up(?= .+ (?:as|for) )) ",
        rf"{_WE}(?:built|wrote|written|rewrote|rewritten|run|host(?:ed)?|deploy(?:ed)?|keep|store[sd]?|switched"
        rf"|migrated|moved|ported) {_SOME_WORDS}(?:in|on|with|to|onto|from|off|using) ",
        rf"(?:{_WE})?(?:replaced|dropped|ditched|switched(?: over| back)? to|migrated to|picked|went with) ",
        rf"{_I}(?:no longer|do not) use ",
        rf"{_WE_ARE}(?:using|running|on|moving {_SOME_WORDS}(?:to|from)|building {_SOME_WORDS}(?:in|with)) ",
        rf"{_INTEND}(?:be using|use|pick|replace|go for|make|(?:switch|move|migrate) {_SOME_WORDS}(?:to|from)"
        rf"|(?:write|build|host|deploy) {_SOME_WORDS}(?:in|on|with|to)) ",
        rf"(?:{_WE_WILL}(?:put|store|keep|run|cache)|we are (?:putting|storing|keeping|hosting|deploying|writing)) "
        rf"{_SOME_WORDS}(?:in|on|with|to) ",
        r"(?=(?:\S+ ){1,2}is (?:what (?:we|i) use|our (?!fav)))",
        r"(?:our|my|this|the) (?!friend|colleague|co-?worker|brother|sister|wife|husband|partner|tutorial|example)"
        r"(?:[\w-]+ ){1,3}?"
        rf"(?:uses?|will use|runs? on|(?:is|are) (?:{_KEPT}|based|running) (?:in|on|with)) ",
        r"(?:our|my) (?!fav|preferred|go-to|guess|hunch|problem|issue|question|worry|concern|name)"
        r"(?:[\w-]+ ){1,3}?(?:is|are|was)(?: in| on)? ",
        rf"(?:the )?(?:tech )?stack(?: is|:) |the (?:{CATEGORY_PATTERN}|backend|frontend|cache) (?:is|will be) ",
        rf"(?:it|this) is an? {_SOME_WORDS}(?:using|(?:built|written) (?:with|on|in)) ",
        rf"{_I}want |(?=\S+ it is[.!]?$)",
    ],
    Needs.NO_SMALL_TALK: [
        rf"{_TEAM}(?:decided[:,]?|agreed(?: to(?! meet| talk| disagree)| on| that|:|(?= the))"
        r"|settled on|opted|chose|chosen|ruled out|concluded|standardi[sz]ed on|made (?:the|a) (?:decision|call)) ",
        rf"{_INTEND}(?:go with|go for(?! an? )|stick (?:with|to)|standardi[sz]e on|settle on) ",
        rf"{_WE_ARE}(?:going with|sticking (?:with|to)|standardi[sz]ing on) ",
    ],
    Needs.SUBSTANCE: [rf"(?:{_WE})?(?:decided|settled on|opted|chose|chosen|made (?:the|a) (?:decision|call)) "],
    Needs.WORK: [
        rf"{_WE}(?:picked(?! up)|went with|gone with|landed on|adopted"
        r"|ended up (?:using|choosing|picking|going with)) ",
        rf"(?:{_WE})?(?:switched|switching|migrated|migrating|moved|ported) {_SOME_WORDS}(?:from|off)"
        r"(?= .+ (?:on)?to ) ",
        rf"{_TEAM}(?:(?:switched|migrated|moved)(?: over)? to|dropped|ditched|abandoned|stopped using|rejected) ",
        rf"{_WE_ARE}(?:switching|migrating|moving away|dropping|adopting|replacing|deprecating|keeping|ditching) ",
        rf"{_WE_WILL}(?:use|store|adopt|host|drop support|version|support|not use|stop using|deprecate) ",
        rf"(?!let){_WE_WILL}(?:keep|ship|deploy|cache|require|stay|target|migrate|switch|drop|release|sign|encrypt|pin"
        r"|serve|expose|enforce|be using) ",
        rf"{_WE_WILL}(?:keep|do|handle|put|model|treat|validate|compute|render)"
        r"(?= .+ (?:rather than|instead of|(?<=, )not|in one|separate)\b) ",
        rf"{_WE_WILL}(?:(?:drop|remove)(?= .+ (?:entirely|altogether|for good|support)\b)|(?:call|name)(?= the )) ",
        r"we (?:will not|are not going to|do not|no longer|are not) (?:use|using|support|supporting|store|ship) ",
        rf"we {_ADVERBS}(?:use|store|follow|deploy (?:to|on|with|from|via)|host) ",
        r"(?:the|our) (?:plan|approach|strategy) is (?:to )?|(?:going|sticking) with ",
        rf"(?:[\w-]+ ){{1,4}}(?:will|should) (?:be (?:{_KEPT})|live)(?= (?:in|on|as|with|by|at|for)\b) ",
    ],
}
_PREFERENCES = {
    Needs.NOTHING: [
        rf"{_I}(?:(?:always|usually|normally|would|tend to) {_ADVERBS})?(?:prefer(?: it when)?|favou?r) (?!it when)",
        r"(?:the )?user (?:prefers|likes|dislikes) ",
        r"(?:my |our )?(?:personal )?preferences?(?: is| are|:) ",
        r"(?:one of )?my (?:all-time |absolute )?(?:favou?rite|preferred|go-to|fave?) (?:[\w-]+ ){1,4}?"
        r"(?:is|are|has to be|would be) ",
    ],
    Needs.SUBSTANCE: [rf"i would {_ADVERBS}rather "],
    Needs.WORK: [
        rf"i {_ADVERBS}(?:always|never|usually|normally|typically|tend to|try to avoid|avoid)"
        r" (?!forget|get|got|said|seem|knew|thought|saw|had|have|end|wonder|\w+ed )",
        rf"i {_ADVERBS}(?:hate|like|love|do not like) it when |we like to ",
        r"i find(?= .+ (?:more \w+|easier|cleaner|clearer|nicer)\b) ",
        r"i (?:want|expect|like)(?= (?:all|every|my|you to always|you to never)\b) ",
        r"i do not want(?= (?:any )?\w+s in ) |we do not want (?!to |you )",
    ],
    Needs.TASTE: [
        rf"i {_ADVERBS}(?:(?:have |will )?always (?:loved?|liked?|enjoy(?:ed)?|hated?)|love|like|enjoy|adore"
        rf"|hate|dislike|detest|cannot stand|do not {_ADVERBS}(?:like|enjoy|care for)) ",
        r"i have (?:always had )?an? (?:\w+ )?(?:love|passion|soft spot) for ",
        r"i (?:usually|mostly|mainly) (?:play|read|listen to|watch|drink|eat|cook) ",
        rf"(?:i am|i have (?:always )?been) (?:so |not )?{_ADVERBS}(?:an? (?:\w+ )?(?:fan|lover) of|into"
        r"|passionate about|fond of|keen on|obsessed with|hooked on|crazy about) ",
        r"(?:one of )?my (?:\w+ )?(?:passions?|hobby|hobbies) (?:is|are|include) ",
    ],
}
_CONSTRAINTS = {
    Needs.NOTHING: [
        r"(?:(?:hard|house|new|one|ground|team) )?(?:rule|constraint|requirement|policy|convention): ",
        r"(?:our|the team|company) (?:rule|policy|convention) is (?:that )?",
        r"(?:we are|i am|you are) (?:not allowed|required|forbidden) to |we do not (?:allow|permit) ",
        r"i am (?:allergic|intolerant) to |i (?:cannot|do not) (?:eat|drink) |i cannot have (?=dairy|gluten|nuts)",
        r"i am (?=(?:a )?(?:vegan|vegetarian|lactose))",
    ],
    Needs.WORK: [
        r"under no circumstances |we (?:always|never) (?!get|had|have|seem|\w+ed )",
        r"we (?:cannot|must not) (?:use|store|ship|send|break|depend|afford|upgrade|change|add|log|expose|deploy) ",
        r"we (?:have|need) to (?:support|stay|comply|remain|keep supporting) ",
        r"(?:i|we) want(?= (?!to |you )[^,;]{1,60} (?:on|in|for) (?:every|all|each)\b) ",
        r"(?=(?:[\w-]+ ){1,3}only(?:,| [-—–]) (?:no|never|not) )",
        r"only (?=(?:[\w-]+ ){1,3}(?:(?:is|are) allowed|may|should) )|no(?:thing|body| one) (?=.+ without an? )",
        r"(?:all|every|each) (?:[\w-]+ ){1,4}?(?:should|needs?|requires?|ha(?:s|ve) to) ",
        r"(?:[\w./`-]++ ){1,7}?(?:must(?! have (?:been|\w+ed|\w+en|got|had|left)\b| (?:say|admit|feel)"
        r"| be (?:the|a|an|some\w*|why|that|\w+ing|wrong|broken|down|stale|so|really|very|in another)\b)"
        rf"|should (?:always|never)|(?:cannot|may not|should not) exceed|(?:has|have|needs?) to (?:stay|remain|always"
        rf"|work (?:on|with|offline)|run (?:on|with)(?:out)?|be (?={_KEPT}))"
        r"|(?:is|are) (?:not allowed|forbidden|banned|mandatory|off.limits))\b ?",
    ],
}
_ORDERS: list[tuple[FactType, Needs, str]] = [
    ("constraint", Needs.VERB, rf"{_YOU}(?:never(?: ever)?|always|do not ever) "),
    (
        "constraint",
        Needs.WORK,
        r"(?:do not|no longer) (?:use|commit|push|store|log|hard-?code|expose|mock|force)[ -]"
        r"|do not(?= .+ (?:without|unless|anywhere|ever|again|directly|by hand|manually|generated|vendor\w*)\b) "
        r"|(?:avoid|stop (?:using|adding|putting|writing)|only (?:ever )?use|use only) "
        r"|(?:use|store|keep|write|put)(?= [^,;]+[,;] never ) "
        r"|(?:whenever|every time|any time|each time) you "
        r"|no (?=(?:[\w-]+ ){0,2}(?:[\w-]+s allowed|[\w-]*(?:deploy|pushe|commit|merge|release|mock|global|emoji|secret"
        r"|meeting|semicolon|dependencie|abbreviation)s (?:on|in|to|without|after|before))\b)",
    ),
    ("preference", Needs.WORK, r"(?:prefer|favou?r) "),
    (
        "preference",
        Needs.NOTHING,
        r"keep (?:your |the |all )?(?=(?:answers|responses|replies|explanations|commits|commit messages|comments"
        r"|functions|prs|diffs) )|be (?=(?:more )?(?:concise|brief|terse)\b)"
        r"|call me (?=\w+\W*$)(?!back|later|tomorrow|soon|anytime|crazy)",
    ),
    ("decision", Needs.TOOL, r"(?:use|switch (?:over )?(?:to|from)|migrate (?:to|from)|stick (?:with|to)) "),
    (
        "decision",
        Needs.WORK,
        r"(?:go with|stick with) |use(?= .+ (?:instead of|rather than|(?<=[,—–-] )not|everywhere"
        r"|for (?:all|every|indent\w*))\b) |use(?= .+ for (?:\w+ )?\w+s\W*$) ",
    ),
]


def _cues(fact_type: FactType, table: dict[Needs, list[str]]) -> list[Cue]:
    return [Cue(fact_type, needs, re.compile("|".join(patterns)), False) for needs, patterns in table.items()]


# The first that holds gives a sentence its type.
CUES = [
    *_cues("decision", _DECISIONS),
    *_cues("preference", _PREFERENCES),
    *_cues("constraint", _CONSTRAINTS),
    *(Cue(fact_type, needs, re.compile(pattern), True) for fact_type, needs, pattern in _ORDERS),
]
