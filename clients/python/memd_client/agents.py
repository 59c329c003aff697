"""Each agent's hook payloads, translated into calls that know no agent."""

from memd_client.dialects import DIALECTS

Call = tuple[str, dict[str, object]]

PROBE = "MemdProbe"  # the event with which `memd doctor` tests an installed hook
EVENTS = {agent: dialect["events"] for agent, dialect in DIALECTS.items()}
FETCH_EVENTS = {agent: (dialect["fetch_event"], dialect["fetch_tools"]) for agent, dialect in DIALECTS.items()}
FAILURE_EVENTS = {agent: dialect["failure_event"] for agent, dialect in DIALECTS.items()}
_LONGEST_TEXT = 100_000  # characters; the daemon reads less, and sending more only costs time


def translate(agent: str, payload: dict[str, str], seconds_left: float) -> list[Call]:
    """The calls that an event stands for. Only Gemini has one event for both a fetch and a failure."""
    event = payload["hook_event_name"]
    calls = (
        ("status", {}) if event == PROBE else _session_call(agent, payload, seconds_left),
        _before_fetch(payload["tool_input"], payload.get("cwd")) if event == FETCH_EVENTS[agent][0] else None,
        _command_failed(agent, payload, seconds_left) if event == FAILURE_EVENTS[agent] else None,
    )
    return [call for call in calls if call]


def _session_call(agent: str, payload: dict[str, str], seconds_left: float) -> Call | None:
    dialect, event = DIALECTS[agent], payload["hook_event_name"]
    method = "session_compact" if event == "PreCompact" else EVENTS[agent].get(event)
    # A subagent's events carry its parent's session, whose deliveries they must not use up or reset.
    if method is None or payload.get("agent_id"):
        return None
    params: dict[str, object] = {"session": payload["session_id"]}
    if method in ("auto_recall", "session_start"):
        params |= {"cwd": payload.get("cwd"), "timeout": max(0.0, seconds_left), **dialect["limits"]}
    if method == "auto_recall":
        params["prompt"] = _abridged(_as_typed(payload["prompt"], dialect["context_tag"]))
    elif method == "session_start":
        params["agent"] = agent
        params["source"] = payload["source"] if payload.get("source") in ("resume", "compact") else "new"
    elif method == "turn_end":
        params["reply"] = _abridged(payload.get(dialect["reply"]) or "")
    return method, params


def _before_fetch(arguments: object, cwd: str | None) -> Call | None:
    """The call for a tool that may fetch from GitHub. Most commands can't, and don't wait for the daemon."""
    if not isinstance(arguments, dict):
        return None
    command = str(arguments.get("command") or "")[:_LONGEST_TEXT]
    urls = str(arguments.get("url") or arguments.get("prompt") or "")[:_LONGEST_TEXT]
    if urls or "gh " in command or "curl " in command or "wget " in command:
        return "before_fetch", {"command": command, "urls": urls, "cwd": cwd}
    return None


def _command_failed(agent: str, payload: dict[str, str], seconds_left: float) -> Call | None:
    """The call for a command that failed. One that passed or was interrupted doesn't wait for the daemon."""
    dialect = DIALECTS[agent]
    command, output = _text_at(payload, ("tool_input", "command")), _text_at(payload, dialect["failure_output"])
    signs, lowered = dialect["failure_signs"], output.lower()
    if not (command and output) or payload.get("is_interrupt") or (signs and not any(s in lowered for s in signs)):
        return None
    # A subagent has a context of its own, so it must not use up what its parent is given.
    session = "/".join(filter(None, (payload["session_id"], payload.get("agent_id"))))
    params = {"session": session, "cwd": payload.get("cwd"), "timeout": max(0.0, seconds_left), **dialect["limits"]}
    return "command_failed", params | {"agent": agent, "command": command, "output": output}


def _text_at(value: object, keys: tuple[str, ...]) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return _abridged(value) if isinstance(value, str) else ""


def _as_typed(prompt: str, tag: str) -> str:
    """The prompt without the hook text that the agent put in front of it."""
    while tag and prompt.startswith(f"<{tag}>") and f"</{tag}>" in prompt:
        prompt = prompt.partition(f"</{tag}>")[2].lstrip()
    return prompt


def _abridged(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[: _LONGEST_TEXT // 2]}\n{text[-_LONGEST_TEXT // 2 :]}"
