"""Codex rollouts. Each message stands there twice; the events are the copy without hook text and instructions."""

import shlex
from typing import Any

from memd.sources import coerce
from memd.sources.transcripts.actions import Said, edited, fetched, ran
from memd.sources.transcripts.json_lines import moment_or_none, parse_quickly
from memd.sources.transcripts.message import TranscriptMessage, without_injections

_ROLES = {"UserMessage": "user", "user_message": "user", "AgentMessage": "assistant", "agent_message": "assistant"}


def recognises(line: dict[str, object]) -> bool:
    return "type" in line and isinstance(line.get("payload"), dict)


def read_line(data: bytes, session: str) -> list[TranscriptMessage]:
    line = parse_quickly(data)
    payload = line.get("payload")
    if not isinstance(payload, dict):
        return []
    if line.get("type") == "session_meta":
        return [
            TranscriptMessage((), coerce.text(payload.get("id")), "", "", "", None, cwd=coerce.text(payload.get("cwd")))
        ]
    item = payload.get("item") if payload.get("type") == "item_completed" else payload  # the older form has no item
    if line.get("type") != "event_msg" or not isinstance(item, dict):
        return []
    source_id, time = coerce.text(item.get("id")), moment_or_none(line.get("timestamp"))
    identity = (source_id, coerce.text(payload.get("turn_id"))) if source_id else (session, str(time))
    return [
        TranscriptMessage(identity, session, source_id, role, text, time, agent="codex") for role, text in _said(item)
    ]


def _said(item: dict[str, Any]) -> Said:
    kind = coerce.text(item.get("type"))
    if kind in _ROLES:
        blocks = item["content"] if isinstance(item.get("content"), list) else [{"text": item.get("message")}]
        texts = (coerce.text(block.get("text")) for block in blocks if isinstance(block, dict))
        return [(_ROLES[kind], without_injections("\n\n".join(filter(None, texts))))]
    if kind in ("CommandExecution", "exec_command_end"):
        return ran(_command(item.get("command")))
    if kind in ("WebSearch", "web_search_end"):
        return fetched(coerce.text(coerce.mapping(item.get("action")).get("url")))
    if kind in ("FileChange", "patch_apply_end") and isinstance(item.get("changes"), dict):
        return [said for path in item["changes"] for said in edited(coerce.text(path))]
    return []


def _command(command: object) -> str:
    if not isinstance(command, list):
        return coerce.text(command)
    words = [coerce.text(word) for word in command]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
