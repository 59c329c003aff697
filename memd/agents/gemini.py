"""Gemini CLI: its chats, hooks and settings.

A chat is a change log that repeats a message whenever it changes. Rewinds and removals are passed over: they change
what the model sees, not what was said.
"""

import os
from pathlib import Path
from typing import Any

from memd.agents import base
from memd.config import absolute
from memd.core.text.decoding import decode_text
from memd.core.text.sanitize import without_element
from memd.sources import coerce, files
from memd.sources.transcripts.actions import Said, edited, fetched, ran
from memd.sources.transcripts.json_lines import moment_or_none, parse_quickly
from memd.sources.transcripts.message import TranscriptFormat, TranscriptMessage, without_injections

_ROLES = {"user": "user", "gemini": "assistant"}
_LONGEST_PATH = 16_384  # bytes
_ATTACHED_FILES = "--- Content from referenced files ---"


def recognises(line: dict[str, object]) -> bool:
    return "sessionId" in line and "projectHash" in line


def project_folder(chat: Path) -> str:
    """The folder of a chat's project, from a file beside `chats/`, since the chat names none."""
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


def _setup() -> base.Setup:
    folder = absolute(os.environ.get("GEMINI_CLI_HOME") or "~") / ".gemini"
    # Without this rule, a headless run is offered none of the tools.
    reading_tools = {"mcpName": "memd", "toolName": "*", "toolAnnotations": {"readOnlyHint": True}}
    return base.Setup(
        folder=folder,
        hooks_file=folder / "settings.json",
        hook_timeout=5000,
        hooks_off=(folder / "settings.json", (("hooksConfig", "enabled"),), False),
        mcp_file=folder / "settings.json",
        mcp_key="mcpServers",
        transcripts=folder / "tmp",
        policy=(folder / "policies" / "memd.toml", "rule", [reading_tools | {"decision": "allow", "priority": 100}]),
    )


# PreCompress fires before every request, so it is no sign that anything was lost.
_EVENTS = base.SESSION_EVENTS | {"BeforeAgent": "auto_recall", "AfterAgent": "turn_end"}

AGENT = base.Agent(
    name="gemini",
    title="Gemini CLI",
    program="gemini",
    transcript=TranscriptFormat(recognises, read_line, project_folder),
    # What BeforeTool adds never reaches the model. A headless run puts the briefing in front of the first prompt.
    hook=base.HookDialect(
        _EVENTS, "AfterTool", "run_shell_command|web_fetch", {}, reply="prompt_response", context_tag="hook_context"
    ),
    mcp=base.McpDialect("gemini"),
    setup=_setup,
    advice="Hooks and tools run only in trusted folders.",
)
