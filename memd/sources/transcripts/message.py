"""The interface of a transcript format, and the message that every format is read into."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from memd.core.text.sanitize import BLOCK_TAG, without_element


class TranscriptMessage(Struct, frozen=True):
    """One message as its source gave it, not yet cleaned."""

    identity: tuple[str, ...]  # with its text, tells a copy of a message in any file
    session: str
    source_id: str
    role: str
    text: str
    time: float | None
    name: str = ""
    agent: str = ""
    project: str = ""
    cwd: str = ""
    fault: str = ""  # something that was ignored in an otherwise usable line


class TranscriptFormat(NamedTuple):
    """How to recognise and read one kind of JSON Lines transcript."""

    recognises: Callable[[dict[str, object]], bool]  # given the first line that parses
    read_line: Callable[[bytes, str], list[TranscriptMessage]]  # given the session, as far as it is known
    project_folder: Callable[[Path], str] = lambda _: ""  # for files that name none


class BadLine(ValueError):
    """A line that can't be used. Its message names the cause and quotes nothing."""


class NotJson(BadLine):
    """A line that isn't JSON. As a file's last line, it may be only half written."""


def without_injections(text: str) -> str:
    """Drop what memd and the agent put into a prompt, or recalled text would be stored again."""
    if "</" not in text:
        return text
    return without_element(without_element(text, BLOCK_TAG), "system-reminder")
