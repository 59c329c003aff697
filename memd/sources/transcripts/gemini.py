"""Gemini CLI chats. The file is a change log that repeats a message whenever it changes.

Rewinds and removals are passed over: they change what the model sees, not what was said.
"""

from pathlib import Path
from typing import Any

from memd.core.text.decoding import decode_text
from memd.core.text.sanitize import without_element
from memd.sources import coerce, files
from memd.sources.transcripts.actions import Said, edited, fetched, ran
from memd.sources.transcripts.json_lines import moment_or_none, parse_quickly
from memd.sources.transcripts.message import TranscriptMessage, without_injections

_ROLES = {"user": "user", "gemini": "assistant"}
_LONGEST_PATH = 16_384  # bytes
_ATTACHED_FILES = "--- Content from referenced files ---"


def recognises(line: dict[str, object]) -> bool:
    return "sessionId" in line and "projectHash" in line


def project_folder(chat: Path) -> str:
    """A chat names no folder, but a file beside `chats/` does."""
    for folder in chat.parents[1:3]:
        try:
            return coerce.text(decode_text(files.read_at_most(folder / ".project_root", _LONGEST_PATH)))
        except OSError:
            continue
    return ""


def read_line(data: bytes, session: str) -> list[TranscriptMessage]:
    line = parse_quickly(data)
    if recognises(line):
        return [TranscriptMessage((), coerce.text(line["sessionId"]), "", "", "", None)]
    if (role := _ROLES.get(coerce.text(line.get("type")))) is None:
        return []
    source_id, time = coerce.text(line.get("id")), moment_or_none(line.get("timestamp"))
    calls = line["toolCalls"] if isinstance(line.get("toolCalls"), list) else []
    said = [(role, _text(line.get("content"))), *(done for call in calls for done in _action(call))]
    return [
        TranscriptMessage((session, source_id), session, source_id, role, text, time, agent="gemini")
        for role, text in said
    ]


def _text(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts if not _is_thought(part))
    text = "\n\n".join(filter(None, map(coerce.text, texts))).partition(_ATTACHED_FILES)[0]
    for wrapper in ("hook_context", "session_context", "state_snapshot"):
        text = without_element(text, wrapper)
    return without_injections(text)


def _is_thought(part: object) -> bool:
    return isinstance(part, dict) and bool(part.get("thought"))


def _action(call: Any) -> Said:
    if not isinstance(call, dict) or call.get("status") not in ("success", "error"):
        return []
    arguments = coerce.mapping(call.get("args"))
    if call.get("name") == "run_shell_command":
        return ran(coerce.text(arguments.get("command")))
    if call.get("name") == "web_fetch":
        return fetched(coerce.text(arguments.get("url") or arguments.get("prompt")))
    return edited(coerce.text(arguments.get("file_path"))) if call.get("name") in ("write_file", "replace") else []
