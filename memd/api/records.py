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
    Result,
    Session,
    about,
)
from memd.core.model import Kind

NoteType = Literal["decision", "insight", "goal", "experience", "learning", "relationship", "preference", "observation"]
TaskType = Literal["designing", "implementing", "debugging", "reviewing", "documenting", "learning", "configuring"]


class Record(Result, kw_only=True):
    id: str
    kind: Kind
    text: str
    time: Annotated[float, about("When it was written or said")]
    strength: Annotated[float, about("0 to 1, decayed to now")]
    partial: Annotated[bool, about("`text` is one passage of a longer text, which `get` returns")] = False
    project: Annotated[str, about("The project's name; absent for a global record")] = ""
    project_key: str = ""
    title: str = ""
    path: Annotated[str, about("A note's file")] = ""
    type: str = ""
    tags: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()
    task_type: str = ""
    origin: str = ""
    session: Annotated[str, about("A message's session, by the id that its source gave it")] = ""
    message: Annotated[str | None, about("A message's id in its source, or `id` if it had none")] = None
    role: Annotated[str, about("`user`, `assistant`, `action`, or whatever a session file says")] = ""
    name: Annotated[str, about("The speaker")] = ""
    agent: str = ""
    use_count: int = 0
    last_used: float | None = None
    expires_at: float | None = None
    pinned: bool = False
    archived: bool = False
    low_trust: Annotated[bool, about("It came from tool output or an outside source")] = False
    outdated: Annotated[bool, about("It was replaced, or its validity has ended")] = False
    superseded_by: str = ""
    linked_to: Annotated[str, about("It is here because it is linked to this record")] = ""


class Factors(Result):
    relevance: float
    strength: float
    recency: float
    spreading: float
    context: float
    salience: float
    gate: Annotated[float, about("The share of the five other factors that counts: 1 if relevant")]
    standing: Annotated[float, about("Multiplies the score: trust in its origin, and whether it is current")]


class Hit(Record, kw_only=True):
    relevance: Annotated[float, about("The calibrated chance, 0 to 1, that it fits the query")]
    score: Annotated[float, about("The six-factor blend that orders the hits")]
    duplicates: Annotated[tuple[str, ...], about("Near-duplicates that were merged into this hit")] = ()
    factors: Annotated[Factors | None, about("With `explain`")] = None


class Remember(Params, frozen=True, kw_only=True):
    text: Annotated[str, Meta(max_length=LONGEST_TEXT), about("What to keep; Markdown is fine")]
    project: Annotated[PathText | None, about("A project's key, plain name or folder; left out, global")] = None
    tags: Labels = ()
    expires_in: Annotated[Label | float | None, about("Such as `24h` or `7d`, or seconds")] = None
    title: Annotated[Label | None, about("Left out, the first line")] = None
    type: Annotated[NoteType | None, about("Sets how fast it fades; left out, inferred")] = None
    topics: Annotated[Labels, about("Left out, inferred")] = ()
    task_type: Annotated[TaskType | None, about("Left out, inferred")] = None
    related: Annotated[Labels, about("Ids of notes to link it with")] = ()
    origin: Annotated[Literal["user", "agent-inferred"], about("Who says so")] = "user"
    namespace: Namespace = None


class Remembered(Result, kw_only=True):
    id: str
    path: str
    redacted: Annotated[bool, about("Credentials or private passages were left out")] = False


class Recall(Filters, frozen=True, kw_only=True):
    query: str
    limit: Annotated[int, Meta(ge=1, le=200)] = 5
    project: Annotated[PathText | None, about("Lifts this project's records: a key, name or folder")] = None
    cwd: Cwd = None
    only_project: Annotated[bool, about("Leave other projects out; global notes stay")] = False
    session: Annotated[Session | None, about("The live session, whose topics are the context")] = None
    explain: Annotated[bool, about("Give each hit's factors")] = False
    rerank: Annotated[bool, about("Use the cross-encoder, which is slower and orders messages better")] = True


class Recalled(Result, kw_only=True):
    hits: list[Hit]
    linked: Annotated[list[Record], about("Notes directly linked to the relevant hits")]
    mode: Annotated[Literal["hybrid", "words"], about("`words` when the model isn't there")]
    notice: Annotated[str, about("Why the results may be weaker than usual")] = ""


class Get(Params, frozen=True, kw_only=True):
    id: Id
    archived: Annotated[bool, about("Return it even if it is archived")] = False
    namespace: Namespace = None


class WholeRecord(Record, kw_only=True):
    linked: Annotated[tuple[Record, ...], about("Notes directly linked to it")] = ()


class List(Filters, frozen=True, kw_only=True):
    project: ProjectName = None
    session: Annotated[Session | None, about("Only this session's messages")] = None
    limit: Annotated[int, Meta(ge=1, le=10_000)] = 50
    offset: Annotated[int, Meta(ge=0, le=10_000_000)] = 0


class Listed(Result):
    records: Annotated[list[Record], about("Newest first")]
    total: int


class Forget(Params, frozen=True, kw_only=True):
    id: Id
    purge: Annotated[bool, about("Erase it for good instead of archiving it")] = False
    namespace: Namespace = None


class Forgotten(Result, kw_only=True):
    action: Literal["archived", "purged"]
    count: Annotated[int, about("Of records")]
    id: str = ""


class Ingest(Params, frozen=True, kw_only=True):
    paths: Annotated[tuple[PathText, ...], Meta(min_length=1), about("Absolute paths of files or folders")]
    project: Annotated[PathText | None, about("Overrides the files' own project")] = None
    namespace: Namespace = None


class Problem(Result):
    path: str
    cause: str


class Ingested(Result):
    files: Annotated[int, about("Transcripts looked at")]
    messages: Annotated[int, about("Messages that were new")]
    moved: Annotated[int, about("Known messages that `project` moved")]
    bad_lines: int
    failed: Annotated[int, about("Files of which nothing could be read")]
    problems: list[Problem]
