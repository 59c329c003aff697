"""The interface of a transcript format."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol

from memd.core.text.sanitize import BLOCK_TAG, without_element
from memd.sources.transcripts.recorder import Cursor, Recorder


class History(Protocol):
    """The sessions in an open database."""

    def changed_since(self, seen: tuple[int, ...]) -> tuple[list[str], tuple[int, ...]]:
        """The sessions that may have changed, the latest last, and what to pass next time. At first `seen` is empty."""

    def read(self, out: Recorder) -> Cursor:
        """Read on in the session of `out.cursor`. Returns the cursor from before the rows that can still change."""


class DatabaseFormat(NamedTuple):
    """How to recognise and read one kind of SQLite database."""

    tables: tuple[str, ...]
    history: Callable[[sqlite3.Connection, Path], History]


class TranscriptFormat(NamedTuple):
    """How to recognise and read one agent's transcripts."""

    recognises: Callable[[dict[str, object]], bool] = lambda _: False  # given the first line that parses
    read_line: Callable[[bytes, Recorder], None] = lambda _line, _out: None
    project_folder: Callable[[Path], str] = lambda _: ""  # for files that name none
    # For a form that is one JSON document: a pattern for its files, and the lines that say the same.
    documents: str = ""
    lines_of_document: Callable[[dict[str, Any]], list[object]] = lambda document: [document]
    may_lie_at: Callable[[Path], bool] = lambda _: True  # tells apart formats whose lines are alike
    # Before the first line: notes the session, folder or marks that the file's path or its neighbours give.
    begin: Callable[[Path, Cursor], None] = lambda _path, _cursor: None
    # Before a file that was cut short is read again, with the cursor from before: notes what the cut took back.
    read_cut: Callable[[BinaryIO, Recorder], None] = lambda _file, _out: None
    is_side_file: Callable[[Path], bool] = lambda _: False  # JSON Lines that the agent keeps beside its transcripts
    # By the name of a folder that holds much else: globs for its transcripts. Nothing else in it is looked at.
    layouts: Mapping[str, tuple[str, ...]] = {}
    history_file: str = ""  # a pattern for a file that holds many sessions
    in_projects: str = ""  # the name of a folder that, in `sources.transcripts`, stands for that file in every project
    database: DatabaseFormat | None = None
    # For a form that is plain text: a JSON line for each entry, with the file left at the entry's end.
    lines_of_text: Callable[[BinaryIO, int], Iterator[bytes | None]] | None = None


class BadLine(ValueError):
    """A line that can't be used. Its message names the cause and quotes nothing."""


class NotJson(BadLine):
    """A line that isn't JSON. As a file's last line, it may be only half written."""


def without_injections(text: str) -> str:
    """Drop what memd and the agent put into a prompt, or recalled text would be stored again."""
    if "</" not in text:
        return text
    return without_element(without_element(text, BLOCK_TAG), "system-reminder")
