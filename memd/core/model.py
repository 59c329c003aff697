"""The record types: notes, messages and extracts. Times are epoch seconds; an empty project means global."""

from collections.abc import Callable
from hashlib import blake2b
from typing import Literal

from msgspec import Struct

from memd.core.kinds import ExtractKind, Kind, NoteKind

Clock = Callable[[], float]
DAY = 86_400.0

Origin = Literal["user", "agent-inferred", "tool-output", "external"]
# What a message is within its turn. Empty only in a row from before turns, until it is placed.
Part = Literal[
    "request", "follow-up", "answer", "refusal",  # the person's
    "reply", "narration", "question", "plan", "summary", "recap",  # the agent's
    "command", "edit", "commit", "tool",  # actions
    "task", "context", "",  # from another agent, or from the agent's program
]  # fmt: skip
Outcome = Literal["passed", "failed", "refused", "interrupted", ""]  # empty while it isn't known
PEOPLE = ("user", "human")  # the roles of a person's own words
ACTION = "action"  # the role of a message that records a command run or a file edited
EDITED = "Edited: "  # how the text of the latter begins


class Usage(Struct, frozen=True):
    """A record's strength and counts as of its last use. Strength decays on read and is never stored decayed."""

    strength: float
    decay_rate: float
    last_used: float
    use_count: int = 0
    cross_domain_uses: int = 0
    confirmations: int = 0


class Context(Struct, frozen=True):
    """The circumstances in which a note was made, or a prompt is asked."""

    topics: tuple[str, ...] = ()
    task_type: str = ""


class Note(Struct, frozen=True, kw_only=True):
    """A memory that is kept as a Markdown file in the Brain folder."""

    id: str
    kind: NoteKind = "note"
    path: str  # relative to the Brain folder
    title: str
    text: str
    time: float
    updated: float | None = None  # when memd last changed its text
    usage: Usage
    project: str = ""  # a key, or a plain name
    project_name: str = ""
    tags: tuple[str, ...] = ()
    context: Context = Context()
    type: str = ""
    about: str = ""  # the person that a trait or colleague note describes
    origin: str = "user"
    salience: float = 0.5
    pinned: bool = False
    pin_project: str = ""
    pin_priority: int = 0
    stable: bool = False
    archived: bool = False
    expires_at: float | None = None
    valid_until: float | None = None
    valid_until_auto: bool = False  # set by its supersession
    superseded_by: str = ""
    supersedes: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    summarises: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()  # the files that it named and that existed when it was written
    restricted: bool = False  # sensitive or quarantined, and shown only by the user's leave
    masked: bool = False  # its file holds credentials, private passages, comments or image data that `text` lacks
    names: tuple[str, ...] = ()  # its file's name and its aliases
    links: tuple[str, ...] = ()  # the targets of its wikilinks, as written
    on_request: bool = False  # a search finds it, but it is never injected

    @property
    def low_trust(self) -> bool:
        return self.origin in ("tool-output", "external")

    def expired(self, now: float) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def outdated(self, now: float) -> bool:
        """Replaced, or past its stated validity: still readable, but not current."""
        return bool(self.superseded_by) or (self.valid_until is not None and self.valid_until <= now)


class Message(Struct, frozen=True):
    """One thing said or done in a recorded session."""

    id: str
    session: str
    source_id: str  # the id that its transcript gave it
    role: str
    name: str
    agent: str
    project: str
    time: float
    text: str
    archived: bool = False
    part: Part = ""
    turn: str = ""  # the id of the message that opened its turn
    branch: str = ""
    outcome: Outcome = ""  # of an action, or of the turn that it opened
    detail: str = ""  # a failure's excerpt, a commit's hash, or a running command's commit message
    rewound: bool = False
    outdated: bool = False  # its turn was marked as wrong or no longer true
    seq: int = 0  # its place in the store; 0 until stored

    @property
    def kind(self) -> Kind:
        return "message"


class SessionDetails(Struct, omit_defaults=True):
    """What an agent's transcript says of a session as a whole."""

    title: str = ""
    named_by_user: bool = False
    todos: dict[str, str] = {}  # the open ones, by the agent's id for each


class Extract(Struct, frozen=True, kw_only=True):
    """Text taken from elsewhere: a fact from a message, a section from a document, a resource from its site."""

    id: str
    kind: ExtractKind
    source: str  # the message's id, the file's path, or the URL
    title: str = ""
    type: str = ""
    text: str
    project: str = ""
    time: float
    archived: bool = False
    # Only a section has these. They mean what they do for a note.
    names: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    links: tuple[str, ...] = ()
    on_request: bool = False
    opens_file: bool = False  # so a link to its file leads here

    @property
    def low_trust(self) -> bool:
        return self.kind == "resource"


Record = Note | Message | Extract


class Problem(Struct, frozen=True):
    """A fault in a file, to be reported to the user. It never holds memory text."""

    path: str
    cause: str


def digest(*parts: str) -> str:
    """A short, stable hash, as 16 hex digits."""
    return blake2b("\0".join(parts).encode(errors="surrogatepass"), digest_size=8).hexdigest()
