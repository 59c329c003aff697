"""Each agent's hook payloads, translated into calls that know no agent."""

Call = tuple[str, dict[str, object]]

_LONGEST_PROMPT = 200_000  # characters; recall reads less, and sending more only costs time


def claude_code(payload: dict[str, str], seconds_left: float) -> Call | None:
    if payload["hook_event_name"] != "UserPromptSubmit":
        return None
    return "auto_recall", {
        "session": payload["session_id"],
        "cwd": payload.get("cwd"),
        "prompt": payload["prompt"][:_LONGEST_PROMPT],
        "max_chars": 10_000,
        "timeout": max(0.0, seconds_left),
    }


AGENTS = {"claude-code": claude_code}
