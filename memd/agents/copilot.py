"""GitHub Copilot CLI: its event logs, whose rows VS Code writes too, and its hooks and settings."""

import re
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import Any, BinaryIO

from memd.agents import base
from memd.core.model import Outcome
from memd.core.text.decoding import decode_text
from memd.sources import coerce, files
from memd.sources.brain.yaml_fields import read_fields
from memd.sources.transcripts.databases import opened
from memd.sources.transcripts.formats import TranscriptFormat, without_injections
from memd.sources.transcripts.json_lines import moment_or_none, object_in, objects_in, parse_quickly, text_of
from memd.sources.transcripts.recorder import Call, Recorder, Row

_HOOKS_FILE = base.Place("COPILOT_HOME", "~/.copilot", "hooks/memd.json")
_LAYOUT = 1
_LARGEST_DESCRIPTION = 100_000  # bytes
_STATUS = re.compile(r"^<[^<>\n]*(?:completed|exited) with exit code (-?\d+)>", re.MULTILINE)
_BOOKKEEPING = re.compile(
    r"(?:session|assistant|system|tool|subagent|hook|skill|permission|user_input|external_tool|model|command)\..*"
)
_SHELL_TOOLS = ("bash", "powershell", "run_in_terminal")
_EDITING_TOOLS = (
    *("create", "edit", "str_replace", "str_replace_editor", "create_file", "edit_notebook_file"),
    *("insert_edit_into_file", "replace_string_in_file", "multi_replace_string_in_file"),
)
_BOOKKEEPING_TOOLS = ("update_todo", "manage_todo_list", "sql", "report_intent", "task_complete")
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)
_OPEN_TODO = re.compile(r"^[ \t]*[-*] \[ \] (.+)$", re.MULTILINE)
_ANSWERED = re.compile(r"User (?:selected|responded): ")
_ID = re.compile(rb'"id": ?"([^"]{1,40})')
_LONGEST_LINE = 64_000_000  # bytes
_FEEDBACK = re.compile(r"feedback: (.*)", re.DOTALL | re.IGNORECASE)


def recognises(line: dict[str, object]) -> bool:
    return line.get("type") == "session.start" and "sessionId" in object_in(line.get("data"))


def read_line(agent: str, data: bytes, out: Recorder) -> None:
    line, cursor = parse_quickly(data), out.cursor
    kind, event, source_id = coerce.text(line.get("type")), object_in(line.get("data")), coerce.text(line.get("id"))
    time = moment_or_none(line.get("timestamp"))
    side = bool(line.get("agentId") or event.get("parentToolCallId")) or cursor.marks.get("delegated") in cursor.calls
    # A fork repeats its parent's rows under the same ids.
    out.row = Row(
        (source_id or cursor.session, str(time)), source_id, time, agent, cursor.marks.get("cwd", ""), side=side
    )
    if kind in ("session.start", "session.resume", "session.context_changed"):
        _read_context(kind, event, out)
    elif kind == "user.message":
        _read_prompt(event, bool(line.get("agentId")), out)
    elif kind == "assistant.message":
        cursor.idle = False
        out.reply(without_injections(text_of(event.get("content"))))
        for call in objects_in(event.get("toolRequests")):
            _read_call(call, out)
        if agent == "copilot" and cursor.reply:
            _read_title(out)
    elif kind == "tool.execution_start":
        _read_call(event, out)
    elif kind == "tool.execution_complete":
        _read_result(event, out)
    elif kind == "session.compaction_complete" and not side:
        out.add("summary", without_injections(coerce.text(event.get("summaryContent"))), "assistant")
    elif kind == "session.task_complete":
        out.reply("" if cursor.reply else coerce.text(event.get("summary")))
    elif kind == "session.shutdown":
        _read_title(out)
    elif kind == "abort" and not line.get("agentId"):
        out.interrupt()
    elif kind != "abort" and not _BOOKKEEPING.fullmatch(kind):
        cursor.unknown += 1


def _read_context(kind: str, event: dict[str, Any], out: Recorder) -> None:
    cursor, context = out.cursor, object_in(event.get("context", event))
    if kind == "session.start":
        out.switch_to(coerce.text(event.get("sessionId")))
        out.check_layout(event.get("version"), _LAYOUT)
        cursor.idle = True
    if cwd := coerce.text(context.get("cwd")):
        cursor.marks["cwd"] = cwd
    cursor.cwd = cursor.cwd or cwd or coerce.text(_description(out).get("cwd"))
    out.set_branch(coerce.text(context.get("branch")))


def _description(out: Recorder) -> dict[str, object]:
    """The file beside the log that has the session's name, and in older releases alone has its folder."""
    with suppress(OSError):
        text = files.read_at_most(out.path.with_name("workspace.yaml"), _LARGEST_DESCRIPTION)
        return read_fields(decode_text(text))[0]
    return {}


def _read_title(out: Recorder) -> None:
    fields = _description(out) if out.cursor.messages else {}
    out.set_title(
        coerce.text(fields.get("name") or fields.get("summary")), by_user=fields.get("user_named") in (True, "true")
    )


def _read_prompt(event: dict[str, Any], to_subagent: bool, out: Recorder) -> None:
    text, source = without_injections(text_of(event.get("content"))), coerce.text(event.get("source"))
    out.cursor.idle = False
    if to_subagent:
        return
    for call_id, call in out.cursor.calls.items():  # VS Code doesn't mark a subagent's rows
        if call.tool == "runSubagent" and _arguments_of(call_id, call, out).get("prompt") == text:
            out.cursor.marks["delegated"] = call_id
            return
    out.cursor.marks.pop("delegated", None)
    if source.startswith("agent"):
        out.from_agent(text, text)
    elif source not in ("", "user") or event.get("isAutopilotContinuation"):
        out.disown(text)
    elif text.strip() or event.get("attachments"):
        out.prompt(text, out.row.source_id[:40], during_turn=event.get("delivery") == "steering")


def _read_call(call: dict[str, Any], out: Recorder) -> None:
    """Read a call, which is given when the model asks for it and again when it starts."""
    call_id, tool = coerce.text(call.get("toolCallId")), coerce.text(call.get("name") or call.get("toolName"))
    if call_id in out.cursor.calls:
        return
    given, ids = object_in(call.get("arguments")), []
    if tool != "task_complete":
        out.works(only_if_short=tool in _BOOKKEEPING_TOOLS)
    if tool in _SHELL_TOOLS:
        ids = out.command(coerce.text(given.get("command")))
    elif tool in _EDITING_TOOLS and given.get("command") != "view":
        changes = objects_in(given.get("replacements")) or [given]
        ids = out.edits(dict.fromkeys(coerce.text(one.get("path") or one.get("filePath")) for one in changes))
    elif tool == "apply_patch":
        ids = out.edits(_PATCHED.findall(text_of(given.get("input") or given.get("patch") or call.get("arguments"))))
    elif tool in ("web_fetch", "fetch_webpage"):
        ids = out.fetches(text_of(given.get("url") or given.get("urls")))
    elif tool == "update_todo":
        out.set_todos((todo, "") for todo in _OPEN_TODO.findall(coerce.text(given.get("todos"))))
    elif tool == "manage_todo_list" and "todoList" in given:
        out.set_todos((todo.get("title"), todo.get("status")) for todo in objects_in(given["todoList"]))
    out.await_result(call_id, tool, ids)


def _arguments_of(call_id: str, call: Call, out: Recorder) -> dict[str, Any]:
    event = object_in(parse_quickly(out.line_at(call.offset)).get("data"))
    calls = objects_in(event.get("toolRequests")) or [event]
    return next((object_in(one.get("arguments")) for one in calls if one.get("toolCallId") == call_id), {})


def _read_result(event: dict[str, Any], out: Recorder) -> None:
    if not (call := out.cursor.calls.pop(call_id := coerce.text(event.get("toolCallId")), None)):
        return
    error = object_in(event.get("error"))
    output = text_of([object_in(event.get("result")).get("content"), error.get("message")])
    feedback = _FEEDBACK.search(without_injections(output))
    if error.get("code") in ("rejected", "denied"):
        out.refuse(call, feedback[1] if feedback else "")
    elif call.ids:
        out.finish(call.ids, _outcome(call, event, output), _printed(output))
    elif call.tool == "sql" and "todos" in coerce.text(_arguments_of(call_id, call, out).get("query")).lower():
        _read_todos(out)
    elif call.tool == "ask_user" and (answered := _ANSWERED.match(output)):
        given = _arguments_of(call_id, call, out)
        out.answer(coerce.text(given.get("question") or given.get("message")), output[answered.end() :])
    elif call.tool == "exit_plan_mode" and output.startswith("Plan approved"):
        out.add("plan", coerce.text(_arguments_of(call_id, call, out).get("summary")), "assistant")
    elif call.tool == "exit_plan_mode" and feedback:
        out.add("refusal", feedback[1], "user")


def _read_todos(out: Recorder) -> None:
    """Take the open to-dos from the database in which the model keeps them."""
    with suppress(OSError), opened(out.path.with_name("session.db")) as database:
        rows = database.execute("SELECT title FROM todos WHERE status IS NOT 'done' ORDER BY rowid LIMIT 100")
        out.set_todos([(title, "") for (title,) in rows])


def _read_cut(log: BinaryIO, out: Recorder) -> None:
    """Take back the turns whose requests are gone from the log. A rewind deletes its events."""
    log.seek(0)
    lines = files.lines_of(log, _LONGEST_LINE)
    if out.cursor.session.encode() in (next(lines, None) or b""):
        left = {found for line in lines if line and b'"user.message"' in line for found in _ID.findall(line)}
        out.rewind(len(list(takewhile(lambda turn: turn[0].encode() not in left, reversed(out.cursor.turns)))))


def _outcome(call: Call, event: dict[str, Any], output: str) -> Outcome:
    if event.get("success") is False:
        return "failed"
    if call.tool not in _SHELL_TOOLS:
        return "passed"
    codes = [object_in(event.get("shellExecution")).get("exitCode"), *reversed(_STATUS.findall(output))]
    code = next((str(code) for code in codes if code is not None), "")  # none if it still runs, or in VS Code
    return "passed" if code == "0" else "failed" if code else ""


def _printed(result: str) -> str:
    """What a command printed, without its status line and what hooks add after that."""
    statuses = list(_STATUS.finditer(result))
    return result[: statuses[-1].start()].removesuffix("\n") if statuses else result


def _setup() -> base.Setup:
    folder = _HOOKS_FILE.path.parents[1]
    return base.Setup(
        folder=folder,
        hooks=base.Hooks(
            _HOOKS_FILE.path,
            {"type": "command", "timeoutSec": 5},
            command_key="bash",
            grouped=False,
            off=(folder / "settings.json", (("disableAllHooks",),), True),
        ),
        server=base.Server(folder / "mcp-config.json", fields={"type": "local", "tools": ["*"]}),
        transcripts=(folder / "session-state",),
    )


AGENT = base.Agent(
    name="copilot",
    title="Copilot CLI",
    program="copilot",
    transcript=TranscriptFormat(
        recognises,
        partial(read_line, "copilot"),
        layouts={"session-state": ("*/events.jsonl", "*.jsonl")},
        read_cut=_read_cut,
    ),
    setup=_setup,
    # With Claude Code's event names it sends Claude Code's fields, and names the event.
    hook=base.HookDialect(
        events=base.SESSION_EVENTS
        | {"UserPromptSubmit": "auto_recall", "Stop": "turn_end", "PreCompact": "session_compact"},
        failure_events={"PostToolUse": ("tool_result", "text_result_for_llm")},
        shell_tools="bash|Bash",
        failure_signs=("completed with exit code",),
        success_signs=("completed with exit code 0>",),
        limits={"max_bytes": 10_000},
        fields={"agentId": "agent_id"},
        answer="both",
        resume_keeps_briefing=False,
        file=_HOOKS_FILE,
        borrowing=base.Borrowing(("vscode", "claude-code"), variable="COPILOT_CLI"),
    ),
    mcp=base.McpDialect("copilot", session_variable="COPILOT_AGENT_SESSION_ID"),
    command_output=_printed,
)
