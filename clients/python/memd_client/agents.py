"""Each agent's hook payloads, translated into calls that know no agent, and the answers translated back."""

from _json import encode_basestring_ascii

from memd_client.dialects import HOOKS

Call = tuple[str, dict[str, object]]
Payload = dict[str, object]

PROBE = "MemdProbe"  # the event with which `memd doctor` tests an installed hook
_LONGEST_TEXT = 100_000  # characters; the daemon reads less, and sending more only costs time


def with_usual_fields(agent: str, payload: Payload) -> Payload:
    """The payload under Claude Code's names for its fields."""
    usual = payload | {name: payload[own] for own, name in HOOKS[agent]["fields"].items() if payload.get(own)}
    folders = usual.get("cwd")
    return usual | {"cwd": folders[0]} if isinstance(folders, list) and folders else usual


def translate(agent: str, payload: Payload, seconds_left: float) -> list[Call]:
    """The calls that an event stands for. The end of a tool's run can stand for several."""
    dialect, event = HOOKS[agent], payload["hook_event_name"]
    asking = {"cwd": payload.get("cwd"), "timeout": max(0.0, seconds_left), **dialect["limits"]}
    calls = (
        _session_call(agent, payload, asking),
        _before_fetch(payload["tool_input"], payload.get("cwd")) if event == dialect["fetch_event"] else None,
        _command_failed(agent, payload, asking) if event in dialect["failure_events"] else None,
    )
    return [call for call in calls if call]


def answer(agent: str, event: str, text: str) -> str:
    """The line of JSON that gives the agent this text; empty if it needs none."""
    form, context = HOOKS[agent]["answer"], encode_basestring_ascii(text)
    if form == "cursor":
        members = ['"continue": true'] * (event == "beforeSubmitPrompt") + [f'"additional_context": {context}'] * bool(
            text
        )
    elif text:
        flat, name = f'"additionalContext": {context}', encode_basestring_ascii(event)
        members = [f'"hookSpecificOutput": {{"hookEventName": {name}, {flat}}}', *[flat] * (form == "both")]
    else:
        members = []
    return f"{{{', '.join(members)}}}\n" if members else ""


def _session_call(agent: str, payload: Payload, asking: Payload) -> Call | None:
    dialect, event = HOOKS[agent], payload["hook_event_name"]
    method = "session_compact" if event == "PreCompact" else dialect["events"].get(event)
    # A subagent's events carry its parent's session, whose deliveries they must not use up or reset.
    if method is None or payload.get("agent_id"):
        return None
    if method == "turn_end" and payload.get("reason") == "shutdown":  # Grok Build ends the last turn again as it exits
        return None
    field, version = dialect["holds_prompts_before"]
    if field and _version_in(payload.get(field)) < version:
        method = "hold_prompt" if method == "auto_recall" else method
    elif field and method == "recall_held":
        return None
    params: Payload = {"session": payload["session_id"]}
    if method in ("auto_recall", "session_start", "recall_held"):
        params |= asking
    if method in ("session_start", "recall_held"):
        params["agent"] = agent
    if method in ("auto_recall", "hold_prompt"):
        params["prompt"] = _abridged(_as_typed(payload["prompt"], dialect["context_tag"]))
        if not params["prompt"]:  # Qwen Code sends the event again after each tool
            return None
    elif method == "session_start":
        known = ("compact", "resume") if dialect["resume_keeps_briefing"] else ("compact",)
        params["source"] = payload["source"] if payload.get("source") in known else "new"
    elif method == "turn_end":
        params["reply"] = _text_at(payload, ("last_assistant_message",))
    return method, params


def _version_in(given: object) -> tuple[int, ...]:
    return tuple(int(part) for part in str(given).partition("-")[0].split(".") if part.isdecimal())


def _before_fetch(arguments: object, cwd: object) -> Call | None:
    """The call for a tool that may fetch from GitHub. Most commands can't, and don't wait for the daemon."""
    if not isinstance(arguments, dict):
        return None
    command = str(arguments.get("command") or "")[:_LONGEST_TEXT]
    urls = str(arguments.get("url") or arguments.get("prompt") or "")[:_LONGEST_TEXT]
    if urls or "gh " in command or "curl " in command or "wget " in command:
        return "before_fetch", {"command": command, "urls": urls, "cwd": cwd}
    return None


def _command_failed(agent: str, payload: Payload, asking: Payload) -> Call | None:
    """The call for a command that failed. One that passed or was interrupted doesn't wait for the daemon."""
    dialect = HOOKS[agent]
    command = _text_at(payload, ("tool_input", "command"))
    output = _text_at(payload, dialect["failure_events"][payload["hook_event_name"]])
    lowered, signs = output.lower(), dialect["failure_signs"]
    passed = (signs and not any(s in lowered for s in signs)) or any(s in lowered for s in dialect["success_signs"])
    if not (command and output) or payload.get("is_interrupt") or passed:
        return None
    # A subagent has a context of its own, so it must not use up what its parent is given.
    session = "/".join(str(part) for part in (payload["session_id"], payload.get("agent_id")) if part)
    return "command_failed", {"session": session, **asking, "agent": agent, "command": command, "output": output}


def _text_at(value: object, keys: tuple[str, ...]) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return _abridged(value) if isinstance(value, str) else ""


def _as_typed(given: object, tag: str) -> str:
    """The prompt without the hook text that the agent put in front of it."""
    prompt = given if isinstance(given, str) else ""
    while tag and prompt.startswith(f"<{tag}>") and f"</{tag}>" in prompt:
        prompt = prompt.partition(f"</{tag}>")[2].lstrip()
    return prompt


def _abridged(text: str) -> str:
    """A long text without its middle. The middle's private tags stay, since they say what else to leave out."""
    if len(text) <= _LONGEST_TEXT:
        return text
    half = _LONGEST_TEXT // 2
    pieces = text[half - 8 : 8 - half].lower().split("<")[1:]  # a cut may fall inside a tag
    tags = [piece for piece in pieces if piece.startswith(("private>", "private ", "/private"))]
    kept = "".join("\n</private>" if tag[0] == "/" else "\n<private>" for tag in tags[-100:])
    return f"{text[:half]}{kept}\n{text[-half:]}"
