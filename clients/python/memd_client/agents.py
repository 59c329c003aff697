"""Each agent's hook payloads, translated into calls that know no agent."""

Call = tuple[str, dict[str, object]]

_LONGEST_TEXT = 100_000  # characters; the daemon reads less, and sending more only costs time
_CLAUDE_CODE_CAP = 10_000  # past this the model gets a file's path instead


def claude_code(payload: dict[str, str], seconds_left: float) -> Call | None:
    session: dict[str, object] = {"session": payload["session_id"]}
    answered = session | {"cwd": payload.get("cwd"), "max_chars": _CLAUDE_CODE_CAP, "timeout": max(0.0, seconds_left)}
    match payload["hook_event_name"]:
        case "UserPromptSubmit":
            return "auto_recall", answered | {"prompt": _abridged(payload["prompt"])}
        case "SessionStart":
            source = payload.get("source") if payload.get("source") in ("resume", "compact") else "new"
            return "session_start", answered | {"agent": "claude-code", "source": source}
        case "Stop":
            return "turn_end", session | {"reply": _abridged(payload.get("last_assistant_message") or "")}
        case "PreCompact" | "PostCompact":
            return "session_compact", session
        case "SessionEnd":
            return "session_end", session
    return None


def _abridged(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT // 2]}\n{text[-_LONGEST_TEXT // 2 :]}"


AGENTS = {"claude-code": claude_code}
