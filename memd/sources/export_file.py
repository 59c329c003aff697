"""The lines of an export. Later releases must go on reading these, so fields are only ever added."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from memd.core.model import Outcome, Part, SessionDetails
from memd.core.text.decoding import decode_text
from memd.core.text.sanitize import clean
from memd.sources import json_limits

FORMAT = 2
LONGEST_LINE = 256_000_000  # bytes; a note comes with up to 21 versions of its text
Time = Annotated[float, Meta(ge=0, le=1e11)]
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0, le=1 << 40)]


class _Line(Struct, tag_field="type", omit_defaults=True, kw_only=True):
    """The base of every line of an export."""


class Header(_Line, tag="memd-export"):
    """The first line, which states the format's version."""

    format: int


class UsageFields(Struct):
    """A record's usage, as exported."""

    strength: Share
    decay_rate: Share
    last_used: Time
    use_count: Count
    cross_domain_uses: Count
    confirmations: Count


class _RecordLine(_Line, kw_only=True):
    """The fields that every exported record has."""

    id: str
    usage: UsageFields | None = None
    unhelpful: list[list[str]] = []


class NoteLine(_RecordLine, tag="note", kw_only=True):
    """A note: its file, its index entries, its links and its versions."""

    path: str
    file: str
    modified: Time
    entry: dict[str, Any] = {}  # in Brain's index
    archive_entry: dict[str, Any] = {}
    edges: dict[str, Any] = {}  # in Brain's associations
    ours: bool = False
    dormant: str = ""
    rivals: list[str] = []
    versions: list[tuple[Count, Time, str]] = []
    version_labels: list[tuple[Count, str, list[str]]] = []  # a version's number, title and tags


class DeletedLine(_RecordLine, tag="deleted", kw_only=True):
    """A note whose file is gone, and which its versions can still bring back."""

    path: str
    versions: list[tuple[Count, Time, str]]
    project: str = ""


class MessageLine(_RecordLine, tag="message", kw_only=True):
    """A recorded message."""

    session: str
    role: str
    time: Time
    text: str
    source_id: str = ""
    name: str = ""
    agent: str = ""
    project: str = ""
    archived: bool = False
    part: Part = ""
    turn: str = ""
    branch: str = ""
    outcome: Outcome = ""
    detail: str = ""
    rewound: bool = False
    outdated: bool = False


class SessionLine(_Line, tag="session"):
    """A recorded session's title and open to-dos."""

    session: str
    details: SessionDetails


class LinkLine(_Line, tag="link"):
    """A link between two records that were used together."""

    ids: tuple[str, str]
    weight: Share
    last_used: Time


class FolderLine(_Line, tag="folder"):
    """A folder in which a project was seen."""

    root: str
    facts: dict[str, Any]


class StateLine(_Line, tag="state"):
    """What belongs to no record: tombstones, days of use and counters."""

    tombstones: dict[str, float] = {}
    days: list[Count] = []
    counters: dict[str, Count] = {}


Line = Header | NoteLine | DeletedLine | MessageLine | SessionLine | LinkLine | FolderLine | StateLine
_DECODER: msgspec.json.Decoder[Line] = msgspec.json.Decoder(Line)


def cleaned_file(text: str) -> str:
    """A note's file without secrets. A file with nothing to take out keeps the white space around it."""
    cleaned = clean(text)
    return text if cleaned == text.strip() else cleaned + "\n"


def encode(line: Line) -> bytes:
    return msgspec.json.encode(line) + b"\n"


def decode(data: bytes) -> Line:
    """Parse one line. Raises ValueError, with a cause that quotes no text."""
    json_limits.refuse_crowded(data)
    try:
        line = _parsed(data.removeprefix(b"\xef\xbb\xbf"))
    except RecursionError:
        raise ValueError(json_limits.TOO_DEEP) from None
    except msgspec.DecodeError as error:
        raise ValueError(str(error)[:120]) from None
    if isinstance(line, NoteLine):
        json_limits.refuse_deep([line.entry, line.archive_entry, line.edges])
    return line


def _parsed(data: bytes) -> Line:
    try:
        return _DECODER.decode(data)
    except UnicodeDecodeError:  # an editor saved it in its own encoding
        return _DECODER.decode(decode_text(data))
