"""Taking part in a live session."""

from typing import Annotated, Literal

from msgspec import Meta

from memd.api.base import Cwd, Id, Label, Labels, Params, ProjectName, Reader, Result, Session, means
from memd.api.records import Hit, Record
from memd.config import Chance, Interval, MaxChars, MaxResults, Mode

Cap = Annotated[int, Meta(ge=400, le=1 << 30)]
Reason = Literal[
    "surfaced", "silent", "no_match", "no_trigger", "already_delivered", "cooldown", "disabled", "late", "paused"
]


class InProject(Params, frozen=True, kw_only=True):
    """The project that a caller is in."""

    project: ProjectName = None
    cwd: Cwd = None


class ForAgent(InProject, frozen=True, kw_only=True):
    """What a hook says of its session, and of its agent's limits."""

    session: Session
    dry_run: Annotated[bool, means("Change no state")] = False
    max_chars: Annotated[Cap | None, means("The agent's own cap, in UTF-16 units")] = None
    max_bytes: Annotated[Cap | None, means("The agent's own cap, in UTF-8 bytes")] = None
    timeout: Annotated[
        Annotated[float, Meta(ge=0, le=3600)] | None,
        means("Seconds that the caller will wait; a later answer is empty, and delivers nothing"),
    ] = None


class AutoRecall(ForAgent, frozen=True, kw_only=True):
    """The parameters of `auto_recall`."""

    prompt: str


class AutoRecalled(Result, kw_only=True):
    """The result of `auto_recall`."""

    context: Annotated[str, means("The text to inject, or empty")]
    hits: Annotated[list[Hit], means("The records that were surfaced; in silent mode, reinforced")]
    reason: Annotated[Reason, means("Why records were or weren't surfaced; notices and rules come regardless")]


class SessionStart(ForAgent, frozen=True, kw_only=True):
    """The parameters of `session_start`."""

    agent: Label | None = None
    source: Annotated[Literal["new", "resume", "compact"], means("A resumed session is briefed only once")] = "new"


class Briefing(Result):
    """The result of `session_start`."""

    context: Annotated[str, means("The text to inject, or empty")]
    hits: Annotated[tuple[Hit, ...], means("The request of each earlier turn that it shows, then pinned notes")] = ()


class RecallHeld(ForAgent, frozen=True, kw_only=True):
    """The parameters of `recall_held`."""

    agent: Label | None = None


class HeldContext(Result):
    """The result of `recall_held`."""

    context: Annotated[str, means("The text to inject, or empty")]


class OfSession(Params, frozen=True, kw_only=True):
    """The parameters of `session_compact` and `session_end`."""

    session: Session


class HoldPrompt(OfSession, frozen=True, kw_only=True):
    """The parameters of `hold_prompt`."""

    prompt: Annotated[str, Meta(max_length=200_000)]


class TurnEnd(OfSession, frozen=True, kw_only=True):
    """The parameters of `turn_end`."""

    reply: Annotated[str, means("The agent's last message, which a follow-up is searched with")] = ""


class Done(Result):
    """The result of a method that has nothing to say."""


class Configure(Params, frozen=True, kw_only=True):
    """The parameters of `configure_auto_recall`."""

    enabled: bool | None = None
    mode: Mode | None = None
    relevance_threshold: Chance | None = None
    max_results: MaxResults | None = None
    min_interval: Annotated[Interval | None, means("The cooldown, in seconds")] = None
    strict_cooldown: bool | None = None
    max_chars: MaxChars | None = None
    reset: Annotated[bool, means("First go back to what the file and the environment say")] = False


class Configured(Result, kw_only=True):
    """The result of `configure_auto_recall`."""

    enabled: bool
    mode: Mode
    relevance_threshold: float
    max_results: int
    min_interval: float
    strict_cooldown: bool
    max_chars: int
    overridden: Annotated[list[str], means("The settings that this method has set")]


class Why(InProject, frozen=True, kw_only=True):
    """The parameters of `why`."""

    session: Annotated[Session | None, means("Only this session's prompts")] = None
    limit: Annotated[int, Meta(ge=1, le=500)] = 3


class Considered(Result):
    """A candidate for a prompt, and what became of it."""

    id: str
    relevance: float
    outcome: Annotated[str, means("`shown`, or why not, in words")]
    label: Annotated[str, means("Its title or opening; absent once it is gone")] = ""
    excerpt: Annotated[str, means("More of its text, from where it differs from another with the same label")] = ""
    time: float | None = None
    project: str = ""
    marked: Annotated[bool, means("It is marked as unhelpful for this prompt")] = False


class Explanation(Result, kw_only=True):
    """Why one prompt got what it did."""

    number: Annotated[int, means("Names the prompt in `mark_unhelpful`")]
    session: str
    time: float
    prompt: Annotated[str, means("Its start")]
    reason: str
    chars: Annotated[int, means("Of the block that was injected")]
    considered: list[Considered]
    block: Annotated[str, means("As it was injected; absent once a record in it is forgotten or hidden")] = ""
    trigger: str = ""
    gate: Annotated[str, means("Why earlier turns were or weren't needed, in words")] = ""
    project: str = ""
    topics: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()


class Explained(Result):
    """The result of `why`."""

    prompts: Annotated[list[Explanation], means("Newest first")]


class MarkUnhelpful(Params, frozen=True, kw_only=True):
    """The parameters of `mark_unhelpful`."""

    id: Id
    prompt: Annotated[str | None, means("Left out, the last prompt that it came up for")] = None
    number: Annotated[Annotated[int, Meta(ge=1)] | None, means("In place of `prompt`: its number in `why`")] = None
    undo: Annotated[bool, means("Take back the mark for that prompt or, if none is named, every mark")] = False


class Marked(Result):
    """The result of `mark_unhelpful`."""

    id: str
    marks: Annotated[int, means("How many kinds of prompt it is now marked for")]


class GetRules(InProject, frozen=True, kw_only=True):
    """The parameters of `get_rules`."""

    names: Annotated[Labels, means("Titles or ids; left out, every rule that holds here")] = ()
    session: Reader = None


class Rules(Result):
    """The result of `get_rules`."""

    rules: list[Record]


class GetPersona(InProject, frozen=True, kw_only=True):
    """The parameters of `get_persona`."""

    name: Annotated[Label | None, means("A colleague; left out, the user")] = None
    session: Reader = None


class Persona(Result, kw_only=True):
    """The result of `get_persona`."""

    traits: list[Record]
    name: str = ""
    who: Annotated[Record | None, means("Who the colleague is")] = None
    voice: Annotated[Record | None, means("How the user wants replies written")] = None
    colleagues: Annotated[tuple[str, ...], means("With the user's own persona, the people known")] = ()


class GetTopic(InProject, frozen=True, kw_only=True):
    """The parameters of `get_topic`."""

    name: Annotated[Label | None, means("A title or id; left out, only the titles are returned")] = None
    session: Reader = None


class Topic(Result, kw_only=True):
    """The result of `get_topic`."""

    titles: Annotated[list[str], means("Of every topic that holds here")]
    topic: Record | None = None
    notes: Annotated[tuple[Record, ...], means("Notes linked to it, or tagged with its title")] = ()
