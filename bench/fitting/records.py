"""Records made up from plain text: the coding notes, and filler for stores larger than any suite."""

import re
import sysconfig
from pathlib import Path

from memd.core.index_keys import message_id
from memd.core.lifecycle.decay import first_usage
from memd.core.model import Message, Note
from memd.core.text.formatting import title_of

NOW = 1_790_000_000.0
_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_SHORTEST, _LONGEST = 40, 160


def as_note(name: str, text: str) -> Note:
    return Note(id=name, path=name, title=title_of(text), text=text, time=NOW, usage=first_usage("", NOW))


def as_message(session: str, text: str) -> Message:
    key = message_id(session, text)
    return Message(key, session, "", "user", "", "", "", NOW, text, part="request", turn=key)


def filler(count: int) -> list[Message]:
    """Paragraphs of the standard library's docstrings, with a session for each module."""
    root = Path(sysconfig.get_path("stdlib"))
    files = [file for file in sorted(root.rglob("*.py")) if not {"test", "site-packages"} & set(file.parts)]
    docstrings = [
        (str(file.relative_to(root)), docstring.split("\n\n"))
        for file in files
        for docstring in _DOCSTRING.findall(file.read_text(errors="ignore"))
    ]
    sessions: dict[str, str] = {}
    for depth in range(8):  # summaries first, and later paragraphs only as needed
        for module, paragraphs in docstrings:
            text = " ".join(" ".join(paragraphs[depth:] if not depth else paragraphs[depth : depth + 1]).split())
            if len(text) > _SHORTEST and len(sessions) < count:
                sessions.setdefault(text[:_LONGEST], module)
    return sorted((as_message(module, text) for text, module in sessions.items()), key=lambda said: said.session)
