"""Storing, finding and forgetting records."""

from typing import Annotated, Literal

from msgspec import Meta

from memd.api.base import (
    LONGEST_TEXT,
    Cwd,
    Filters,
    Id,
    Label,
    Labels,
    Namespace,
    Params,
    PathText,
    ProjectName,
    Reader,
    Result,
    Session,
    means,
)
from memd.api.turns import Turn
from memd.core.kinds import Kind

NoteType = Literal["decision", "insight", "goal", "experience", "learning", "relationship", "preference", "observation"]
TaskType = Literal["designing", "implementing", "debugging", "reviewing", "documenting", "learning", "configuring"]
Peek = Annotated[bool, means("Don't count it as a reading, which would put off a note's fading")]


class Record(Result, kw_only=True):
    """A record of any kind."""

    id: str
    kind: Kind
    text: str
    time: Annotated[float, means("When it was written or said")]
    strength: Annotated[float, means("0 to 1, decayed to now")]
    decay_rate: Annotated[float | None, means("What a day without use multiplies `strength` by, if it fades")] = None
    partial: Annotated[bool, means("`text` is one passage of a longer text, which `get` returns")] = False
    project: Annotated[str, means("The project's name; absent for a global record")] = ""
    project_key: str = ""
    title: str = ""
    path: Annotated[str, means("The file of a note, a team note or a document")] = ""
    source: Annotated[str, means("A section's document and headings, a resource's URL, or a fact's message")] = ""
    type: str = ""
    tags: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    task_type: str = ""
    origin: str = ""
    session: Annotated[str, means("The session of a message or a fact, by the id that its source gave it")] = ""
    message: Annotated[str | None, means("A message's id in its source, or `id` if it had none")] = None
    role: Annotated[str, means("`user`, `assistant`, `action`, `agent`, or whatever a session file says")] = ""
    part: Annotated[str, means("What a message is in its turn, such as `request`, `reply` or `narration`")] = ""
    turn_id: Annotated[str, means("The id of the message that opened its turn")] = ""
    branch: str = ""
    outcome: Annotated[str, means("Of an action: `passed`, `failed`, `refused` or `interrupted`")] = ""
    rewound: Annotated[bool, means("The person went back to before it")] = False
    name: Annotated[str, means("The speaker")] = ""
    agent: str = ""
    use_count: int = 0
    last_used: float | None = None
    expires_at: float | None = None
    pinned: bool = False
    archived: bool = False
    low_trust: Annotated[bool, means("It came from tool output or an outside source")] = False
    outdated: Annotated[bool, means("It was replaced, or its validity has ended")] = False
    superseded_by: str = ""
    supersedes: tuple[str, ...] = ()
    summarises: Annotated[tuple[str, ...], means("The notes that a summary stands for")] = ()
    contested: bool = False
    contested_by: tuple[str, ...] = ()
    about: Annotated[str, means("The person that a trait or colleague note describes")] = ""
    version: Annotated[str, means("Changes with a note's title, text or tags; see `if_version`")] = ""
    linked_to: Annotated[str, means("It is here because it is linked to this record")] = ""


class Factors(Result):
    """The parts of a hit's score."""

    relevance: float
    strength: float
    recency: float
    spreading: float
    context: float
    salience: float
    gate: Annotated[float, means("The share of the five other factors that counts: 1 if relevant")]
    standing: Annotated[float, means("Multiplies the score: trust in its origin, and whether it is current")]


class Hit(Record, kw_only=True):
    """A record that a search found."""

    relevance: Annotated[float, means("The calibrated chance, 0 to 1, that it fits the query")]
    score: Annotated[float, means("The six-factor blend that orders the hits")]
    duplicates: Annotated[tuple[str, ...], means("Near-duplicates that were merged into this hit")] = ()
    factors: Annotated[Factors | None, means("With `explain`")] = None


class Remember(Params, frozen=True, kw_only=True):
    """The parameters of `remember`."""

    text: Annotated[str, Meta(max_length=LONGEST_TEXT), means("What to keep; Markdown is fine")]
    project: Annotated[PathText | None, means("A project's key, plain name or folder; left out, global")] = None
    tags: Labels = ()
    expires_in: Annotated[Label | float | None, means("Such as `24h` or `7d`, or seconds")] = None
    title: Annotated[Label | None, means("Left out, the first line")] = None
    type: Annotated[NoteType | None, means("Sets how fast it fades; left out, inferred")] = None
    topics: Annotated[Labels, means("Left out, inferred")] = ()
    task_type: Annotated[TaskType | None, means("Left out, inferred")] = None
    related: Annotated[Labels, means("Ids of notes to link it with")] = ()
    supersedes: Annotated[Labels, means("Ids of notes that it replaces")] = ()
    pinned: Annotated[bool, means("Give it in full at each session start, and never let it fade")] = False
    origin: Annotated[Literal["user", "agent-inferred"], means("Who says so")] = "user"
    kind: Annotated[
        Literal["note", "rule", "voice", "trait", "colleague", "topic"],
        means("A new voice, or a rule, topic or colleague of the same name, replaces the old"),
    ] = "note"
    about: Annotated[Label | None, means("For a colleague or a trait, the person; left out, the user")] = None
    namespace: Namespace = None


class Remembered(Result, kw_only=True):
    """The result of `remember` and `promote`."""

    id: str
    path: str
    redacted: Annotated[bool, means("Credentials or private passages were left out")] = False
    confirmed: Annotated[bool, means("A note said this already; it was strengthened, and `id` is its id")] = False
    newly_pinned: Annotated[bool, means("That note was pinned as well")] = False
    new_tags: Annotated[tuple[str, ...], means("The tags that were added to that note")] = ()
    superseded: Annotated[tuple[str, ...], means("The notes that it replaced")] = ()
    related: Annotated[tuple[Record, ...], means("Notes on the same subject")] = ()
    contradicts: Annotated[tuple[Record, ...], means("Notes that it may contradict; both are now contested")] = ()


class Recall(Filters, frozen=True, kw_only=True):
    """The parameters of `recall`."""

    query: str
    limit: Annotated[int, Meta(ge=1, le=200)] = 5
    project: Annotated[PathText | None, means("Lifts this project's records: a key, name or folder")] = None
    cwd: Cwd = None
    only_project: Annotated[bool, means("Leave other projects out; global notes stay")] = False
    session: Annotated[
        Session | None, means("The live session: its topics are the context, and hits count as delivered")
    ] = None
    min_relevance: Annotated[float, Meta(ge=0, le=1), means("Leave weaker hits out")] = 0.0
    explain: Annotated[bool, means("Give each hit's factors")] = False
    peek: Peek = False
    rerank: Annotated[bool, means("Use the cross-encoder, which is slower and orders messages better")] = True


class FactSearch(Params, frozen=True, kw_only=True):
    """The parameters of `fact_search`."""

    query: str
    limit: Annotated[int, Meta(ge=1, le=100)] = 10
    project: ProjectName = None
    cwd: Cwd = None
    session: Reader = None
    namespace: Namespace = None


class Entity(Result):
    """A person, project, tool, file or symbol that messages name."""

    id: str
    name: str
    type: Annotated[str, means("`person`, `project`, `tool`, `file` or `symbol`")]
    count: Annotated[int, means("Of the messages that name it; in a listing, of the facts")]
    last_named: float
    category: Annotated[str, means("What kind of tool it is")] = ""


class Listing(Result):
    """Every fact of the kind that a question counts or lists."""

    subject: Annotated[str, means("What the question counts or lists")]
    total: Annotated[int, means("Of facts")]
    facts: Annotated[list[Record], means("The newest 200")]
    entities: Annotated[list[Entity], means("If it asks for entities, each that the facts name")]


class Recalled(Result, kw_only=True):
    """The result of `recall` and `fact_search`."""

    hits: list[Hit]
    linked: Annotated[list[Record], means("Notes directly linked to the relevant hits")]
    mode: Annotated[Literal["hybrid", "words"], means("`words` when the model isn't there")]
    notice: Annotated[str, means("Why the results may be weaker than usual")] = ""
    archived_match: Annotated[str, means("The id of an archived record that fits better than any hit")] = ""
    listing: Annotated[Listing | None, means("For a question that counts or lists: all such facts")] = None


class Get(Params, frozen=True, kw_only=True):
    """The parameters of `get`."""

    id: Id
    archived: Annotated[bool, means("Return it even if it is archived")] = False
    use: Annotated[bool, means("Someone is reading it, which reinforces it, at most once a day")] = False
    peek: Peek = False
    session: Reader = None
    namespace: Namespace = None


class WholeRecord(Record, kw_only=True):
    """The result of `get`."""

    linked: Annotated[tuple[Record, ...], means("Notes directly linked to it")] = ()
    entities: Annotated[tuple[str, ...], means("The people, projects, tools, files and symbols that it names")] = ()
    turn: Annotated[Turn | None, means("The whole turn that a message is part of")] = None


class List(Filters, frozen=True, kw_only=True):
    """The parameters of `list`."""

    project: ProjectName = None
    session: Annotated[Session | None, means("Only this session's messages")] = None
    limit: Annotated[int, Meta(ge=1, le=10_000)] = 50
    offset: Annotated[int, Meta(ge=0, le=10_000_000)] = 0


class Listed(Result):
    """The result of `list`."""

    records: Annotated[list[Record], means("Newest first")]
    total: int


class Forget(Params, frozen=True, kw_only=True):
    """The parameters of `forget`."""

    id: Annotated[Label | None, means("A record's id; or give `session` or `project`")] = None
    session: Annotated[Session | None, means("Every message of this session")] = None
    project: Annotated[PathText | None, means("Every note and message of this project")] = None
    purge: Annotated[bool, means("Erase for good instead of archiving")] = False
    turn: Annotated[bool, means("With `purge` and a message's `id`: every message of its turn")] = False
    namespace: Namespace = None


class Problem(Result):
    """Something wrong with a file or a model."""

    path: str
    cause: str


Left = Annotated[tuple[Problem, ...], means("Where memd or the Brain folder still has the text, or may have")]
Untouched = Annotated[tuple[Problem, ...], means("Transcripts, documents and git history, which memd doesn't edit")]


class Forgotten(Result, kw_only=True):
    """The result of `forget`."""

    action: Literal["archived", "purged"]
    count: Annotated[int, means("Of records")]
    id: str = ""
    copies_kept: Annotated[tuple[str, ...], means("Files that a purge left: edited copies of a purged note")] = ()
    left: Left = ()
    untouched: Untouched = ()


class Ingest(Params, frozen=True, kw_only=True):
    """The parameters of `ingest`."""

    paths: Annotated[tuple[PathText, ...], Meta(min_length=1), means("Absolute paths of files or folders")]
    project: Annotated[PathText | None, means("Overrides the files' own project")] = None
    namespace: Namespace = None


class Ingested(Result):
    """The result of `ingest`."""

    files: Annotated[int, means("Transcripts looked at")]
    messages: Annotated[int, means("Messages that were new")]
    moved: Annotated[int, means("Known messages that `project` moved")]
    bad_lines: int
    failed: Annotated[int, means("Files of which nothing could be read")]
    problems: list[Problem]
