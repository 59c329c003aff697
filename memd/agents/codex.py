"""Codex: its rollouts, hooks and settings.

A rollout has each message twice; the events are the copy without hook text and instructions. Older releases kept no
event for a command or a patch, so those are read from the model's call once its output shows that none is coming.
"""

import os
import re
import shlex
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from memd.agents import base
from memd.config import absolute
from memd.core.history import speakers
from memd.core.history.errors import ERROR_WORDS
from memd.core.model import Outcome
from memd.sources import coerce, files
from memd.sources.documents import LARGEST_DOCUMENT
from memd.sources.transcripts.formats import TranscriptFormat, without_injections
from memd.sources.transcripts.json_lines import moment_or_none, object_in, objects_in, parse_quickly, text_of
from memd.sources.transcripts.recorder import Call, Recorder, Row
from memd.sources.workspace import remote_of

_ACTING_TOOLS = ("shell", "shell_command", "exec_command", "container.exec", "local_shell_call", "apply_patch")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_SILENT = ("token_count", "reasoning", "agent_reasoning", "message")  # about half of all lines
_BOOKKEEPING_LINES = ("turn_context", "world_state", "token_usage_record")
_BOOKKEEPING_EVENT = re.compile(
    r"(?:token|thread|agent|collab|mcp|context|exec|patch|web|image|view|item|sub|hook|entered|exited|undo)_\w+"
    r"|\w*error|warning|plan_update|Reasoning|\w+(?:Call|Compaction|View|Mode)"
)
_STATUSES: dict[str, Outcome] = {"completed": "passed", "failed": "failed", "declined": "refused"}
_EXIT_CODE = re.compile(r"(?:exited with code|^Exit code:) ?(-?\d+)", re.MULTILINE)
_RUNNING = re.compile(r"^Process running with session ID (\d+)", re.MULTILINE)
_WITHOUT_EXIT_CODE: dict[Outcome, re.Pattern[str]] = {
    "refused": re.compile(r"rejected by user|Rejected\("),
    "interrupted": re.compile(r"aborted by user|\Aaborted"),
    "failed": re.compile(r"\A[^\n]{0,40}\b(?:failed|error)\b"),
}
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_SUMMARY_PREFIX = re.compile(r"\AAnother language model started to solve this problem[^\n]*")
_REPLAY_PAUSE = 1.0  # seconds; a fork copies its parent's lines in one burst


def recognises(line: dict[str, object]) -> bool:
    return "type" in line and isinstance(line.get("payload"), dict)


def read_line(data: bytes, out: Recorder) -> None:
    line = parse_quickly(data)
    kind, payload = line.get("type"), object_in(line.get("payload"))
    if payload.get("type") in _SILENT and "replaying" not in out.cursor.marks:
        return
    time = moment_or_none(line.get("timestamp"))
    item = object_in(payload.get("item")) if payload.get("type") == "item_completed" else payload
    if kind == "session_meta":
        _read_header(payload, time, out)
        return
    out.switch_to(out.cursor.session or out.file_name)
    source_id = coerce.text(item.get("id"))
    identity = (source_id, coerce.text(payload.get("turn_id"))) if source_id else (out.cursor.session, str(time))
    out.row = Row(identity, source_id, time, "codex")
    if _is_replayed(payload, time, out.cursor.marks):
        if kind == "event_msg" and not source_id:  # a copy with an id is the very same message
            out.disown(_text(item))
    elif kind == "event_msg":
        _read_event(coerce.text(item.get("type")), item, out)
    elif kind == "response_item":
        _read_response(payload, out)
    elif kind == "compacted":
        out.add("summary", _SUMMARY_PREFIX.sub("", coerce.text(payload.get("message"))), "assistant")
    elif kind not in _BOOKKEEPING_LINES:
        out.cursor.unknown += 1


def _read_header(header: dict[str, Any], time: float | None, out: Recorder) -> None:
    cursor, session, git = out.cursor, coerce.text(header.get("id")), object_in(header.get("git"))
    if not cursor.session:
        out.switch_to(session)
        cursor.cwd, cursor.remote = coerce.text(header.get("cwd")), remote_of(coerce.text(git.get("repository_url")))
        if "subagent" in object_in(header.get("source")) or header.get("thread_source") == "subagent":
            cursor.marks["subagent"] = "yes"
    if session == cursor.session:
        out.set_branch(coerce.text(git.get("branch")))
        cursor.marks.setdefault("began", str(time or 0))
    elif time:  # the parent's header, with which its copied history begins; the copy may keep its old times
        cursor.marks |= {"replaying": str(max(time, float(cursor.marks.get("began", 0)))), "fork": cursor.session[:36]}


def _is_replayed(payload: dict[str, Any], time: float | None, marks: dict[str, str]) -> bool:
    if "replaying" not in marks:
        return False
    turn, fork = coerce.text(payload.get("turn_id")), marks["fork"]
    is_new = turn[14:15] == fork[14:15] == "7" and turn > fork  # such UUIDs begin with their time
    if is_new or time is None or time - float(marks["replaying"]) > _REPLAY_PAUSE:
        del marks["replaying"]
        return False
    marks["replaying"] = str(max(time, float(marks["replaying"])))
    return True


def _text(item: dict[str, Any]) -> str:
    return without_injections(
        text_of(item["content"] if isinstance(item.get("content"), list) else item.get("message"))
    )


def _has_picture(item: dict[str, Any]) -> bool:
    kinds = (coerce.text(block.get("type")) for block in objects_in(item.get("content")))
    return bool(item.get("images") or item.get("local_images")) or any(kind.endswith("image") for kind in kinds)


def _read_event(kind: str, item: dict[str, Any], out: Recorder) -> None:
    marks = out.cursor.marks
    if kind in ("UserMessage", "user_message"):
        _read_prompt(_text(item), _has_picture(item), out)
    elif kind in ("AgentMessage", "agent_message"):
        reply = out.reply(text := _text(item), final=item.get("phase") != "commentary")
        if "<proposed_plan>" in text:
            marks["plan"] = reply
    elif kind == "Plan":
        marks["plan"] = out.add("reply", coerce.text(item.get("text")), "assistant")
    elif kind in ("CommandExecution", "exec_command_end", "FileChange", "patch_apply_end"):
        _read_action(item, out)
    elif kind in ("WebSearch", "web_search_end"):
        out.works()
        out.fetches(coerce.text(coerce.mapping(item.get("action")).get("url")))
    elif kind in ("task_started", "turn_started"):
        marks["task"] = "started"
    elif kind in ("task_complete", "turn_complete", "turn_aborted"):
        marks.pop("task", None)
        out.cursor.calls = {key: _recorded(call, out) for key, call in out.cursor.calls.items()}
        if kind == "turn_aborted":
            calls = out.cursor.calls.copy()
            out.interrupt()
            out.cursor.calls = calls  # their events may still come, and are no new commands
    elif kind == "thread_rolled_back":
        out.rewind(int(coerce.number(item.get("num_turns"), 1, high=1e6)))
    elif kind == "thread_name_updated":
        out.set_title(coerce.text(item.get("thread_name")))
    elif not _BOOKKEEPING_EVENT.fullmatch(kind):
        out.cursor.unknown += 1


def _read_prompt(text: str, has_picture: bool, out: Recorder) -> None:
    marks, typed, others = out.cursor.marks, speakers.without_editor_state(text), speakers.from_another_agent(text)
    if "subagent" in marks or others is not None:
        out.from_agent(others or text, text)
    elif not (typed.strip() or has_picture) or speakers.is_automatic(typed):
        out.disown(text)
    elif marks.get("task") == "running" and not out.cursor.reply:  # after a final reply, it is the next request
        out.follow_up(typed, text)
    else:
        if "plan" in marks and typed.lstrip().startswith("Implement the plan"):
            out.approve(marks.pop("plan"))
        out.open_turn(typed, "turn", id_text=text)
        if "task" in marks:
            marks["task"] = "running"


def _read_action(item: dict[str, Any], out: Recorder) -> None:
    """Read the event that ends a command or a patch."""
    call = out.cursor.calls.pop(coerce.text(item.get("call_id") or item.get("id")), None)
    if call is None:  # with a call, that has marked the narration; a server may end long after the reply
        out.works()
    if call and call.ids and not out.gives_way(call.ids, _command(item.get("command"))):
        ids = call.ids
    elif isinstance(changes := item.get("changes"), dict):
        ids = out.edits(map(coerce.text, changes))
        out.approve(out.cursor.marks.pop("plan", ""))  # work on a plan is its approval
    else:
        ids = out.command(_command(item.get("command")))
    outcome = _STATUSES.get(coerce.text(item.get("status")), "")
    if outcome != "refused" and ("success" in item or item.get("exit_code") is not None):
        outcome = "passed" if item.get("success", item.get("exit_code") == 0) else "failed"
    out.finish(ids, outcome, text_of(item.get("aggregated_output") or [item.get("stdout"), item.get("stderr")]))


def _read_response(item: dict[str, Any], out: Recorder) -> None:
    kind, call_id = coerce.text(item.get("type")), coerce.text(item.get("call_id"))
    if kind in _CALLS:
        tool = coerce.text(item.get("name")) or kind
        out.works(only_if_short=tool in ("update_plan", "request_user_input"))
        if tool == "update_plan":
            out.set_todos((step.get("step"), step.get("status")) for step in objects_in(_arguments(item).get("plan")))
        elif tool in (*_ACTING_TOOLS, "write_stdin", "request_user_input"):
            out.await_result(call_id, tool)
    elif kind.endswith("_output") and (call := out.cursor.calls.pop(call_id, None)):
        output = text_of(object_in(item.get("output")).get("content") or item.get("output"))
        if call.tool == "request_user_input":
            _read_answers(call, output, out)
        else:
            _read_output(call_id, call, output, out)


def _read_answers(call: Call, output: str, out: Recorder) -> None:
    answers = object_in(object_in(output).get("answers"))
    for question in objects_in(_arguments(_call_item(call, out)).get("questions")):
        chosen = object_in(answers.get(coerce.text(question.get("id")))).get("answers")
        out.answer(coerce.text(question.get("question")), text_of(chosen).replace("user_note: ", ""))


def _read_output(call_id: str, call: Call, output: str, out: Recorder) -> None:
    calls, (head, _, body) = out.cursor.calls, output.partition("\nOutput:\n")
    if running := _RUNNING.search(head):
        if call.tool != "write_stdin":  # its end is still to come, as an event or to a later poll
            calls[call_id] = Call(f"process {running[1]}", call.offset, call.ids)
        return
    if call.tool == "write_stdin":
        process = f"process {_arguments(_call_item(call, out)).get('session_id')}"
        if not (started := next((key for key, known in calls.items() if known.tool == process), None)):
            return
        call = calls.pop(started)
    outcome: Outcome = next((name for name, sign in _WITHOUT_EXIT_CODE.items() if sign.search(head[:2000])), "passed")
    wrapped = object_in(output)
    if (code := object_in(wrapped.get("metadata")).get("exit_code")) is None and (found := _EXIT_CODE.search(head)):
        code = found[1]
    if code is not None:
        outcome = "passed" if code in (0, "0") else "failed"
    out.finish(_recorded(call, out).ids, outcome, body or coerce.text(wrapped.get("output")) or output)


def _recorded(call: Call, out: Recorder) -> Call:
    """A call with its actions recorded, for want of an event that does that."""
    if call.ids or call.tool in ("write_stdin", "request_user_input"):
        return call
    item, row = _call_item(call, out), out.row
    given = _arguments(item)
    text = coerce.text(item.get("input") or given.get("input")) or _command(given.get("command") or given.get("cmd"))
    out.row = row._replace(identity=(out.cursor.session, coerce.text(item.get("call_id"))))
    is_patch = call.tool == "apply_patch" or text.startswith("apply_patch")
    ids = out.edits(_PATCHED.findall(text)) if is_patch else out.command(text)
    out.row = row
    return Call(call.tool, call.offset, ids)


def _call_item(call: Call, out: Recorder) -> dict[str, Any]:
    return object_in(parse_quickly(out.line_at(call.offset)).get("payload"))


def _arguments(item: dict[str, Any]) -> dict[str, Any]:
    return object_in(item.get("arguments") or item.get("action"))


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
        hooks=base.Hooks(
            folder / "hooks.json",
            {"type": "command", "timeout": 3},  # the most that its SessionEnd allows
            off=(config, (("features", "hooks"), ("features", "codex_hooks")), False),
        ),
        server=base.Server(config, "mcp_servers"),
        transcripts=(folder / "sessions", folder / "archived_sessions"),
        own_memory=base.OwnMemory(config, ("features", "memories"), {summary: "user/codex-memory-summary.md"}),
    )


def _memory_files(sessions: Path, _: list[str]) -> list[base.MemoryFile]:
    """Its consolidated memory. The other files there are drafts, and summaries of sessions that memd has."""
    if sessions.name != "sessions" or not (memories := sessions.parent / "memories").is_dir():
        return []
    with suppress(OSError, ValueError):
        config = tomllib.loads(files.read_at_most(sessions.parent / "config.toml", LARGEST_DOCUMENT).decode())
        if object_in(config.get("features")).get("memories") is False:
            return []
    return [base.MemoryFile(memories / name, None) for name in ("memory_summary.md", "MEMORY.md")]


def _check_approval(read: base.ReadSetting, places: base.HookPlaces) -> base.Fault | None:
    """Look for Codex's trust in memd's hooks. Those on tools may be newer than the others' approval."""
    folder = _setup().folder
    names = {"UserPromptSubmit": "user_prompt_submit", "PreToolUse": "pre_tool_use", "PostToolUse": "post_tool_use"}
    ours = {name: places[event][0] for event, name in names.items() if event in places}
    keys = (f"{folder / 'hooks.json'}:{name}:{place[2]}:{place[4]}" for name, place in ours.items())
    trusted = all(read(folder / "config.toml", "hooks", "state", key, "trusted_hash") for key in keys)
    return None if trusted else ("not trusted yet, so Codex skips them", "type /hooks in Codex and approve them")


AGENT = base.Agent(
    name="codex",
    title="Codex",
    program="codex",
    transcript=TranscriptFormat(recognises, read_line),
    hook=base.HookDialect(
        events=base.USUAL_EVENTS,
        fetch_event="PreToolUse",
        fetch_tools="Bash",
        failure_events={"PostToolUse": ("tool_response",)},
        shell_tools="Bash",
        failure_signs=ERROR_WORDS,  # the payload has no exit status
        limits={"max_bytes": 10_000},
    ),
    mcp=base.McpDialect("codex", session_field="sessionId"),
    setup=_setup,
    advice="It skips memd's hooks until you trust them: start `codex`, type /hooks and approve them.",
    memory_files=_memory_files,
    check_approval=_check_approval,
)
