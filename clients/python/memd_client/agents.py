"""Each agent's hook payloads, translated into calls that know no agent."""

Call = tuple[str, dict[str, object]]

PROBE = "MemdProbe"  # the event with which `memd doctor` tests an installed hook
_LONGEST_TEXT = 100_000  # characters; the daemon reads less, and sending more only costs time
_SHARED_EVENTS = {"SessionStart": "session_start", "SessionEnd": "session_end"}
_CLAUDE_STYLE_EVENTS = {"UserPromptSubmit": "auto_recall", "Stop": "turn_end", "PostCompact": "session_compact"}

# Gemini's PreCompress fires before every request, so it is no sign that anything was lost.
EVENTS = {
    "claude-code": _SHARED_EVENTS | _CLAUDE_STYLE_EVENTS,
    "codex": _SHARED_EVENTS | _CLAUDE_STYLE_EVENTS,
    "gemini": _SHARED_EVENTS | {"BeforeAgent": "auto_recall", "AfterAgent": "turn_end"},
}
# Past these, the model gets a file's path instead of the text.
_CAPS: dict[str, dict[str, object]] = {"claude-code": {"max_chars": 10_000}, "codex": {"max_bytes": 10_000}}


def translate(agent: str, payload: dict[str, str], seconds_left: float) -> Call | None:
    event = payload["hook_event_name"]
    if event == PROBE:
        return "status", {}
    method = "session_compact" if event == "PreCompact" else EVENTS[agent].get(event)
    if method is None:
        return None
    params: dict[str, object] = {"session": payload["session_id"]}
    if method in ("auto_recall", "session_start"):
        params |= {"cwd": payload.get("cwd"), "timeout": max(0.0, seconds_left), **_CAPS.get(agent, {})}
    if method == "auto_recall":
        params["prompt"] = _abridged(_as_typed(payload["prompt"]))
    elif method == "session_start":
        params["agent"] = agent
        params["source"] = payload["source"] if payload.get("source") in ("resume", "compact") else "new"
    elif method == "turn_end":
        params["reply"] = _abridged(payload.get("last_assistant_message") or payload.get("prompt_response") or "")
    return method, params


def _as_typed(prompt: str) -> str:
    """A headless Gemini puts the briefing in front of the first prompt."""
    while prompt.startswith("<hook_context>") and "</hook_context>" in prompt:
        prompt = prompt.partition("</hook_context>")[2].lstrip()
    return prompt


def _abridged(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT // 2]}\n{text[-_LONGEST_TEXT // 2 :]}"
