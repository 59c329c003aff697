"""How far a transcript has been read."""

from typing import NamedTuple

from msgspec import Struct, field

from memd.sources.transcripts.recorder import Cursor, Recorder

READER = 1  # raise it when agents' transcripts have more to give: they are then read again


class Position(Struct, frozen=True):
    """How far a transcript has been read, and what its earlier lines said. It is stored, so reading can resume."""

    offset: int = 0
    line: int = 0
    check: str = ""  # of the file's first bytes and those before the offset
    format: str = ""
    bad_lines: int = 0
    fault: str = ""  # the first thing that was wrong
    reader: int = 0
    whole_file: str = ""  # the size and time of a file that isn't appended to, once all of it is read
    cursor: Cursor = field(default_factory=Cursor)
    # Of a database: its format's note of the newest rows, the latest sessions, and those to read again for a fault.
    seen: tuple[int, ...] = ()
    sessions: dict[str, Cursor] = {}
    faults: dict[str, str] = {}

    @property
    def is_outdated(self) -> bool:
        return self.reader != READER and self.format != "session" and bool(self.format or self.offset)


class Batch(NamedTuple):
    """What some new lines gave, and the position after them."""

    recorded: Recorder
    position: Position
    unfinished: bool = False  # the last line isn't whole yet
