"""The interface of a transcript format."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from memd.core.text.sanitize import BLOCK_TAG, without_element
from memd.sources.transcripts.recorder import Cursor, Recorder


class TranscriptFormat(NamedTuple):
    """How to recognise and read one kind of JSON Lines transcript."""

    recognises: Callable[[dict[str, object]], bool]  # given the first line that parses
    read_line: Callable[[bytes, Recorder], None]
    project_folder: Callable[[Path], str] = lambda _: ""  # for files that name none
    # For a form that is one JSON document: a pattern for its files, and the lines that say the same.
    documents: str = ""
    lines_of_document: Callable[[dict[str, Any]], list[object]] = lambda document: [document]
    may_lie_at: Callable[[Path], bool] = lambda _: True  # tells apart formats whose lines are alike
    # Before the first line: notes the session, folder or marks that the file's path or its neighbours give.
    begin: Callable[[Path, Cursor], None] = lambda _path, _cursor: None
    is_side_file: Callable[[Path], bool] = lambda _: False  # JSON Lines that the agent keeps beside its transcripts
    # By the name of a folder that holds much else: globs for its transcripts. Nothing else in it is looked at.
    layouts: Mapping[str, tuple[str, ...]] = {}


class BadLine(ValueError):
    """A line that can't be used. Its message names the cause and quotes nothing."""


class NotJson(BadLine):
    """A line that isn't JSON. As a file's last line, it may be only half written."""


def without_injections(text: str) -> str:
    """Drop what memd and the agent put into a prompt, or recalled text would be stored again."""
    if "</" not in text:
        return text
    return without_element(without_element(text, BLOCK_TAG), "system-reminder")
