"""pi, whose extensions and transcripts Oh-My-Pi shares.

A transcript is a tree: each row names its parent, and one that doesn't follow the last row begins a new branch.
"""

import os
import re
from functools import partial
from pathlib import PurePath
from typing import Any

from memd.agents import base
from memd.core.model import Outcome
from memd.sources import coerce
from memd.sources.transcripts.formats import TranscriptFormat, without_injections
from memd.sources.transcripts.json_lines import moment_or_none, object_in, objects_in, parse_quickly, text_of
from memd.sources.transcripts.recorder import Cursor, Recorder, Row

_LAYOUT = 3
_MOST_BRANCHES = 200  # that are followed in one file, since each is a search through it
_STATUS = re.compile(r"(?:^Wall time: [^\n]*\s*)?^Command exited with code \d+\s*\Z", re.MULTILINE)
_BOOKKEEPING = re.compile(
    r"custom(?:_message)?|\w+_change|(?:model_)?usage|label|context_edit|ttsr_injection|\w+_pin|reset_boundary"
)
_UNSPOKEN_ROLES = ("system", "developer", "custom", "hookMessage", "fileMention", "pythonExecution")
_SKILL = re.compile(r'\A<skill name="([^"]*)".*?</skill>\s*', re.DOTALL)
_ATTACHED_FILES = re.compile(r'\A(?:<file name=".*?</file>\s*)+', re.DOTALL)
_REFUSED = re.compile(r'Tool call denied by user|Tool execution was blocked|Tool "[^"]*" is blocked by')
_ABORTED = re.compile(r"(?:Command|Operation) (?:aborted|cancelled)\W*\Z")

HOOK = base.HookDialect(events=base.USUAL_EVENTS, failure_events={"PostToolUseFailure": ("error",)})


def recognises(line: dict[str, object]) -> bool:
    return line.get("type") == "session" and "id" in line and "cwd" in line


def _begin(path: PurePath, cursor: Cursor) -> None:
    if re.search(r"/\.omp/|/omp/sessions/", str(path)):  # its older releases wrote just what pi does
        cursor.marks["agent"] = "omp"


def read_line(agent: str, data: bytes, out: Recorder) -> None:
    line = parse_quickly(data)
    kind, source_id, time = (
        coerce.text(line.get("type")),
        coerce.text(line.get("id")),
        moment_or_none(line.get("timestamp")),
    )
    marks = out.cursor.marks
    # A fork repeats its parent's rows with their ids and times.
    out.row = Row((source_id or out.cursor.session, str(time)), source_id, time, marks.get("agent", agent))
    if kind == "session":
        _read_header(line, out)
        return
    if "forked" in marks and (time is None or time >= float(marks["forked"])):
        del marks["forked"]
        out.switch_to(marks.pop("session"))
    if "parentId" in line:
        _follow_branch(coerce.text(line["parentId"])[:40], out)
        marks["last"] = source_id[:40]
    if kind == "message":
        _read_message(object_in(line.get("message")), out)
    elif kind in ("compaction", "branch_summary"):
        out.add("summary", without_injections(coerce.text(line.get("summary"))), "assistant")
    elif kind == "session_info":
        out.set_title(coerce.text(line.get("name")), by_user=True)
    elif kind == "title_change":
        out.set_title(coerce.text(line.get("title")), by_user=line.get("source") == "user")
    elif kind == "session_init":
        marks["subagent"] = "yes"
    elif kind != "title" and not _BOOKKEEPING.fullmatch(kind):
        out.cursor.unknown += 1


def _read_header(header: dict[str, Any], out: Recorder) -> None:
    cursor, parent = out.cursor, PurePath(coerce.text(header.get("parentSession"))).stem
    cursor.cwd, cursor.idle = coerce.text(header.get("cwd")), True
    out.check_layout(header.get("version"), _LAYOUT)
    out.switch_to(coerce.text(header.get("id")))
    # Oh-My-Pi keeps the title on a line before the header.
    titled = parse_quickly(out.line_at(0)) if out.offset and b'"title"' in out.line_at(0) else header
    out.set_title(coerce.text(titled.get("title")), by_user="user" in (titled.get("source"), titled.get("titleSource")))
    if parent == out.path.parent.name or os.path.exists(f"{out.path.parent}.jsonl"):
        cursor.marks["subagent"] = "yes"
    elif parent and out.row.time:
        cursor.marks |= {"forked": str(out.row.time), "session": cursor.session}
        out.switch_to(parent.rpartition("_")[2])


def _follow_branch(parent: str, out: Recorder) -> None:
    """Take back the turns that began after a row's parent. A turn's key is the offset of its request."""
    marks = out.cursor.marks
    if parent == marks.get("last", parent) or (branches := int(marks.get("branches", 0))) >= _MOST_BRANCHES:
        return
    marks["branches"], end = str(branches + 1), out.offset
    marks.pop("working", None)
    is_parent = re.compile(rb'"id": ?"%b"' % re.escape(parent.encode())).search
    starts = [0, *(int(key) for key, _ in out.cursor.turns)]
    for later, start in enumerate(reversed(starts)):
        offset = start
        while parent and offset < end and (data := out.line_at(offset)):
            if is_parent(data):
                out.rewind(later)
                return
            offset += len(data)
        end = start
    if not parent:
        out.rewind(len(out.cursor.turns))


def _read_message(message: dict[str, Any], out: Recorder) -> None:
    role, content, marks = message.get("role"), message.get("content"), out.cursor.marks
    text = without_injections(text_of(content))
    if role in _UNSPOKEN_ROLES:
        return
    out.cursor.idle = False
    if role == "user":
        _read_prompt(message, text, out)
    elif role == "assistant":
        marks.pop("working", None)
        out.reply(text)
        for block in objects_in(content):
            if block.get("type") == "toolCall":
                _read_call(block, out)
        if message.get("stopReason") == "aborted":
            out.interrupt()
    elif role == "toolResult":
        marks["working"] = str(out.row.time or 0)
        _read_result(message, text, out)
    elif role == "bashExecution":
        if not message.get("excludeFromContext"):
            outcome: Outcome = (
                "interrupted" if message.get("cancelled") else "failed" if message.get("exitCode") else "passed"
            )
            out.finish(out.command(coerce.text(message.get("command"))), outcome, coerce.text(message.get("output")))
    else:
        out.cursor.unknown += 1


def _read_prompt(message: dict[str, Any], text: str, out: Recorder) -> None:
    # A message has the time at which it was typed, and its row the time at which it was delivered.
    typed, worked_until = moment_or_none(message.get("timestamp")), float(out.cursor.marks.get("working", 0))
    if message.get("synthetic"):
        out.disown(text)
    elif message.get("attribution") == "agent":
        out.from_agent(text, text)
    else:
        text = _ATTACHED_FILES.sub("", _SKILL.sub(r"/skill:\1 ", text))
        out.prompt(text, str(out.offset), during_turn=bool(message.get("steering") or (typed and typed < worked_until)))


def _read_call(call: dict[str, Any], out: Recorder) -> None:
    tool, given, ids = coerce.text(call.get("name")), object_in(call.get("arguments")), []
    out.works(only_if_short=tool in ("todo", "todo_write", "ask"))
    if tool == "bash":
        ids = out.command(coerce.text(given.get("command")))
    elif tool in ("write", "edit"):
        ids = _edits([given], out)
    elif tool in ("read", "fetch"):
        ids = out.fetches(coerce.text(given.get("url") or given.get("path")))
    out.await_result(coerce.text(call.get("id")), tool, ids)


def _edits(changes: list[dict[str, Any]], out: Recorder) -> list[str]:
    """Record changes to files. Oh-My-Pi also writes to addresses, as it does to call an MCP tool."""
    paths = (coerce.text(change.get("path")) for change in changes)
    return out.edits(os.path.join(out.cursor.cwd, path) for path in paths if path and "://" not in path)


def _read_result(message: dict[str, Any], output: str, out: Recorder) -> None:
    if not (call := out.cursor.calls.pop(coerce.text(message.get("toolCallId")), None)):
        return
    details, failed = object_in(message.get("details")), bool(message.get("isError"))
    if failed and _REFUSED.match(output):
        out.refuse(call)
    elif call.ids:
        out.finish(call.ids, _outcome(failed, details, output), printed(output))
    elif failed:
        return
    elif call.tool == "edit":  # a patch, whose files the result names
        changes = objects_in(details.get("perFileResults")) or [details]
        out.finish(_edits([change for change in changes if not change.get("isError")], out), "passed")
    elif call.tool in ("todo", "todo_write") and "phases" in details:
        tasks = (task for phase in objects_in(details["phases"]) for task in objects_in(phase.get("tasks")))
        out.set_todos((task.get("content"), task.get("status")) for task in tasks if task.get("status") != "abandoned")
    elif call.tool == "ask":
        for asked in objects_in(details.get("results")) or [details]:
            answer = text_of([text_of(asked.get("selectedOptions")), asked.get("customInput"), asked.get("note")])
            out.answer(coerce.text(asked.get("question")), "" if asked.get("timedOut") else answer)


def _outcome(failed: bool, details: dict[str, Any], output: str) -> Outcome:
    if failed:
        return "interrupted" if _ABORTED.search(output[-100:]) else "failed"
    return "" if object_in(details.get("async")).get("state") == "running" else "passed"


def printed(result: str) -> str:
    return _STATUS.sub("", result).rstrip()


def _setup() -> base.Setup:
    folder = base.Place("PI_CODING_AGENT_DIR", "~/.pi/agent").path
    return base.Setup(
        folder=folder,
        extension=base.Extension(folder / "extensions" / "memd.js", "pi.js"),
        server=base.Server(folder / "mcp.json", fields={"exposure": "direct"}),  # or only scripts can call the tools
        transcripts=(folder / "sessions",),
    )


AGENT = base.Agent(
    name="pi",
    title="pi",
    program="pi",
    transcript=TranscriptFormat(recognises, partial(read_line, "pi"), begin=_begin),
    setup=_setup,
    hook=HOOK,
    mcp=base.McpDialect("^pi$"),
    command_output=printed,
)
