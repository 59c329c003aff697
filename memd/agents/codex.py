"""Codex: its rollouts, hooks and settings.

A rollout has each message twice; the events are the copy without hook text and instructions.
"""

import os
import shlex
from typing import Any

from memd.agents import base
from memd.config import absolute
from memd.sources import coerce
from memd.sources.transcripts.actions import Said, edited, fetched, ran
from memd.sources.transcripts.json_lines import moment_or_none, parse_quickly
from memd.sources.transcripts.message import TranscriptFormat, TranscriptMessage, without_injections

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


def _setup() -> base.Setup:
    folder = absolute(os.environ.get("CODEX_HOME") or "~/.codex")
    config, summary = folder / "config.toml", folder / "memories" / "memory_summary.md"
    return base.Setup(
        folder=folder,
        hooks_file=folder / "hooks.json",
        hook_timeout=3,  # the most that its SessionEnd allows
        hooks_off=(config, (("features", "hooks"), ("features", "codex_hooks")), False),
        mcp_file=config,
        mcp_key="mcp_servers",
        transcripts=folder / "sessions",
        own_memory=base.OwnMemory(config, ("features", "memories"), {summary: "user/codex-memory-summary.md"}),
    )


def _check_approval(read: base.ReadSetting, places: base.HookPlaces) -> base.Fault | None:
    """Look for Codex's trust in memd's hooks. The one for resources may be newer than the others' approval."""
    setup, names = _setup(), {"UserPromptSubmit": "user_prompt_submit", "PreToolUse": "pre_tool_use"}
    ours = {name: places[event][0] for event, name in names.items() if event in places}
    keys = (f"{setup.hooks_file}:{name}:{place[2]}:{place[4]}" for name, place in ours.items())
    trusted = all(read(setup.mcp_file, "hooks", "state", key, "trusted_hash") for key in keys)
    return None if trusted else ("not trusted yet, so Codex skips them", "type /hooks in Codex and approve them")


AGENT = base.Agent(
    name="codex",
    title="Codex",
    program="codex",
    transcript=TranscriptFormat(recognises, read_line),
    hook=base.HookDialect(base.USUAL_EVENTS, "PreToolUse", "Bash", limits={"max_bytes": 10_000}),
    mcp=base.McpDialect("codex", session_field="sessionId"),
    setup=_setup,
    advice="It skips memd's hooks until you trust them: start `codex`, type /hooks and approve them.",
    check_approval=_check_approval,
)
