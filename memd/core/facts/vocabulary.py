"""Words that show whether a sentence is about work, and whether it says anything at all."""

import re

from memd.core.text.terms import terms

# Not stemmed: "important" is no import.
_WORK_WORDS = frozenset(
    """api endpoint server client backend frontend database db schema table column query index migration cache queue
    worker service microservice monolith monorepo repo repository codebase code coding branch commit merge
    rebase pr diff release deploy deployment production prod staging ci pipeline test testing lint linter
    formatter compile compiler bundle dependency library package module import export function method variable
    constant exception log logging config configuration env secret token password credential auth authentication
    oauth cookie header http https url json yaml toml xml csv sql orm uuid timestamp utc timezone integer string
    float boolean enum null async thread mock fixture assertion docstring comment changelog readme docs
    documentation file directory folder script cli terminal shell editor tabs indentation semicolon camelcase
    snake_case naming typing hints annotation interface inheritance component css html ui layout browser app sdk
    framework plugin container cluster replica backup encryption hashing pagination latency timeout retry
    webhook payload cron version versioning compatible compatibility license gpl data user customer invoice
    billing payment tenant admin sprint ticket standup review approval refactor debug bug runtime storage upload
    download email main master trunk flag rollback sudo root regex syntax emoji markdown ms kb mb gb cpu gpu ram
    id key session default architecture protocol route request response error global hardcode ternary statement
    development return loop nested binary virtualenv hash dependencies libraries queries retries indexes
    branches classes hashes hashed encrypted deploying deployed committing merging logged caching cached
    commented formatting linting tab hint doc
    """.split()  # noqa: SIM905
)
_WORD = re.compile(r"\w+")
# These name nothing that a later reader could know.
VAGUE_TERMS = frozenset(
    terms(
        """one ones thing things stuff something anything everything way option approach idea plan suggestion solution
        version choice alternative proposal recommendation first second third last latter former next another 1 2 3 4 b
        c go use try keep get make take give going using instead then now today really much lot bit well good great nice
        better best fine ok okay yes thanks sure always never ever still though anyway time haha lol mind ahead like
        love sounds works simpler simple easier new old nothing say"""
    )
)
# What is decided or liked about these is over by tomorrow, or is said only to be friendly.
SMALL_TALK_TERMS = frozenset(
    terms(
        """lunch dinner breakfast brunch break nap walk stroll bed tonight weekend monday friday weather rain rainy
        sunny sunshine traffic pic photo picture vibe chat chatting pizza burger sushi tacos saturday sunday"""
    )
)
# Everyone likes these.
PLATITUDE_TERMS = frozenset(
    terms(
        """help people others making difference positive impact fun spend friends family community life world place
        happy joy smile inspire share support giving back together moments"""
    )
)
ORDER_VERBS = frozenset(
    """add address amend answer apply ask assume avoid book bump bypass call catch change check cite close commit
    confirm copy create delete deploy disable drop edit embed escape explain expose follow force force-push
    format give guess hardcode include install keep leave log mention merge mock modify open overwrite pass pin
    prefer prefix print push put quote rebase remove rename reply respond retry return rewrite run save schedule
    send set share show sign skip sort speak squash start store suggest test touch trust update use validate
    verify wrap write handle document declare
    define initialize raise throw swallow sanitize review release publish read name list comment await cache ignore
    """.split()  # noqa: SIM905
)


def has_work_words(text: str) -> bool:
    return any(word in _WORK_WORDS or word.removesuffix("s") in _WORK_WORDS for word in _WORD.findall(text.lower()))
