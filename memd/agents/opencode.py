"""OpenCode: its database, plugin and settings.

A message's parts are updated in place while it runs, so a part is read once it has ended. The database also holds
credentials, in tables that are never queried.
"""

import os
import re
import sqlite3
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from memd.agents import base
from memd.core.history import speakers
from memd.core.model import Outcome
from memd.sources import coerce, files
from memd.sources.transcripts.databases import UNFINISHED, object_of
from memd.sources.transcripts.formats import DatabaseFormat, TranscriptFormat, without_injections
from memd.sources.transcripts.json_lines import moment_or_none, object_in, objects_in, text_of
from memd.sources.transcripts.recorder import Call, Cursor, Recorder, Row

_Part = tuple[str, dict[str, Any]]  # with its id
_LARGEST_SETTINGS = 1_000_000  # bytes
_UNTITLED = re.compile(r"(?:New|Child) session - \d{4}-")
_FORK = re.compile(r"\(fork #\d+\)$")
_QUOTED_ARGUMENT = re.compile(r'"(?=.* )((?:\\"|[^"])*+)"', re.DOTALL)  # as `opencode run` stores one with a space
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
_REFUSED = re.compile(r"(?:Error: )?The user (?:rejected permission|has specified a rule|dismissed this)")
_CHANGED = """
    SELECT id FROM session WHERE time_updated >= ?
        OR id IN (SELECT session_id FROM message WHERE rowid > ?)
        OR id IN (SELECT session_id FROM message WHERE id IN (SELECT message_id FROM part WHERE rowid > ?))
    ORDER BY time_updated
"""
_NEWEST = (
    "SELECT (SELECT max(time_updated) FROM session), (SELECT max(rowid) FROM message), (SELECT max(rowid) FROM part)"
)
_MESSAGES = """
    SELECT id, time_created, data FROM message WHERE session_id = ? AND (time_created, id) > (?, ?)
    ORDER BY time_created, id
"""


class _History:
    def __init__(self, connection: sqlite3.Connection, _: Path) -> None:
        self._query = connection.execute

    def changed_since(self, seen: tuple[int, ...]) -> tuple[list[str], tuple[int, ...]]:
        newest = tuple(value if isinstance(value, int) else 0 for value in self._query(_NEWEST).fetchone())
        return [coerce.text(session) for (session,) in self._query(_CHANGED, seen or (0, 0, 0))], newest

    def read(self, out: Recorder) -> Cursor:
        cursor, marks = out.cursor, out.cursor.marks
        if not (found := self._query("SELECT * FROM session WHERE id = ?", [cursor.session]).fetchone()):
            return cursor
        session, out.row = dict(found), Row(agent="opencode")
        cursor.cwd, title = cursor.cwd or coerce.text(session.get("directory")), coerce.text(session.get("title"))
        if not session.keys() >= {"directory", "parent_id"}:  # without them, nothing could be kept apart
            raise OSError("a layout that memd doesn't know (its sessions name no directory or parent)")
        if not _UNTITLED.match(title):
            out.set_title(title)
        if session["parent_id"]:
            marks["subagent"] = "yes"
        while cursor.turns and not self._query("SELECT 1 FROM message WHERE id = ?", cursor.turns[-1][:1]).fetchone():
            out.rewind(1)  # the next prompt after an undo deletes what was undone
        start = session.get("time_created", 0) if _FORK.search(title) else 0  # a fork repeats its parent's messages
        resume_from = self._read_messages(start, out)
        if undone := coerce.text(object_in(session.get("revert")).get("messageID")):
            out.rewind_to(undone)
        if not cursor.messages and self._has_newer_rows(cursor.session):
            out.fault = "its messages are in a layout that memd doesn't know"
        return resume_from

    def _has_newer_rows(self, session: str) -> bool:
        newer = "SELECT 1 FROM session_message WHERE session_id = ? AND type = 'user'"
        has_table = self._query("SELECT 1 FROM sqlite_master WHERE name = 'session_message'").fetchone()
        return bool(has_table and self._query(newer, [session]).fetchone())

    def _read_messages(self, start: int, out: Recorder) -> Cursor:
        marks, resume_from = out.cursor.marks, None
        rows = self._query(_MESSAGES, (out.cursor.session, marks.get("time", start), marks.get("id", ""))).fetchall()
        messages = [object_of(row["data"], out) for row in rows]
        last_answer = max((at for at, one in enumerate(messages) if one.get("role") == "assistant"), default=-1)
        for at, (row, message) in enumerate(zip(rows, messages, strict=True)):
            stored = self._query("SELECT id, data FROM part WHERE message_id = ? ORDER BY id", [row["id"]]).fetchall()
            parts = [(coerce.text(key), object_of(data, out)) for key, data in stored]
            ended = at < last_answer or bool(object_in(message.get("time")).get("completed") or message.get("error"))
            if not resume_from and at >= last_answer and (not ended or any(_is_running(part) for _, part in parts)):
                resume_from = deepcopy(out.cursor)
                resume_from.marks[UNFINISHED] = "yes"
            key, time = coerce.text(row["id"]), moment_or_none(row["time_created"])
            out.row = Row((out.cursor.session, key), key, time, "opencode")
            if message.get("role") == "user":
                _read_prompt(parts, out)
            elif message.get("role") == "assistant":
                _read_answer(message, [part for part in parts if ended or not _is_running(part[1])], out)
            else:
                out.fault = out.fault or "a message is of a shape that memd doesn't know"
            marks["time"], marks["id"] = str(row["time_created"]), key
        return resume_from or out.cursor


def _is_running(part: dict[str, Any]) -> bool:
    if part.get("type") == "tool":
        return object_in(part.get("state")).get("status") in ("pending", "running")
    return part.get("type") == "text" and "start" in (time := object_in(part.get("time"))) and not time.get("end")


def _said(part: dict[str, Any]) -> str:
    spoken = part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))
    return without_injections(coerce.text(part.get("text"))) if spoken else ""


def _read_prompt(parts: list[_Part], out: Recorder) -> None:
    text, marks = text_of([_said(part) for _, part in parts]), out.cursor.marks
    if quoted := _QUOTED_ARGUMENT.fullmatch(text):
        text = quoted[1].replace('\\"', '"')
    text = text or text_of([f"/{part['command']}" for _, part in parts if part.get("command")])  # run by a subagent
    if speakers.is_automatic(text) or not (text or any(part.get("type") == "file" for _, part in parts)):
        return
    out.prompt(text, out.row.source_id, during_turn=(out.row.time or 0) < float(marks.get("busy until", 0)))


def _read_answer(message: dict[str, Any], parts: list[_Part], out: Recorder) -> None:
    row, goes_on = out.row, message.get("finish") == "tool-calls"
    for key, part in parts:
        out.row = row._replace(identity=(out.cursor.session, key))
        if part.get("type") == "tool":
            out.works(only_if_short=part.get("tool") in ("todowrite", "question"))
            _read_call(coerce.text(part.get("tool")), object_in(part.get("state")), out)
        elif message.get("summary") is True:
            out.add("summary", _said(part), "assistant")
        else:
            out.reply(_said(part))
    if object_in(message.get("error")).get("name") == "MessageAbortedError":
        out.interrupt()
    ended = moment_or_none(object_in(message.get("time")).get("completed"))
    out.cursor.marks["busy until"] = str(ended if goes_on and ended else 0)


def _read_call(tool: str, state: dict[str, Any], out: Recorder) -> None:
    given, details, error = object_in(state.get("input")), object_in(state.get("metadata")), text_of(state.get("error"))
    ids: list[str] = []
    if tool in ("bash", "shell"):
        ids = out.command(coerce.text(given.get("command")))
    elif tool in ("edit", "write", "multiedit"):
        ids = out.edits([coerce.text(given.get("filePath"))])
    elif tool in ("apply_patch", "patch"):
        ids = out.edits(map(str.strip, _PATCHED.findall(coerce.text(given.get("patchText")))))
    elif tool == "webfetch":
        ids = out.fetches(coerce.text(given.get("url")))
    if _REFUSED.match(error):
        out.refuse(Call(tool, 0, ids), without_injections(error.partition("following feedback:")[2]))
    elif ids:
        output = without_injections(error or text_of(state.get("output")))
        out.finish(ids, _outcome(state.get("status"), details.get("exit", 0), output), output)
    elif tool == "todowrite" and state.get("status") == "completed":
        out.set_todos((todo.get("content"), todo.get("status")) for todo in objects_in(given.get("todos")))
    elif tool == "question" and isinstance(answers := details.get("answers"), list):
        for question, answer in zip(objects_in(given.get("questions")), answers, strict=False):
            out.answer(coerce.text(question.get("question")), text_of(answer))


def _outcome(status: object, exit_code: object, output: str) -> Outcome:
    if status not in ("completed", "error"):
        return ""
    if output.startswith("Tool execution aborted") or (not exit_code and "User aborted the command" in output[-200:]):
        return "interrupted"
    return "passed" if status == "completed" and exit_code == 0 else "failed"


def _names_memd(settings: Path) -> bool:
    with suppress(OSError):
        return b'"memd"' in files.read_at_most(settings, _LARGEST_SETTINGS)
    return False


def _setup() -> base.Setup:
    folder = base.Place("XDG_CONFIG_HOME", "~/.config", "opencode").path
    both = (folder / "opencode.json", folder / "opencode.jsonc")
    settings = max(both, key=lambda file: (_names_memd(file), os.path.exists(file)))  # it reads both
    return base.Setup(
        folder=folder,
        extension=base.Extension(folder / "plugins" / "memd.js", "opencode.js"),
        server=base.Server(settings, "mcp", {"type": "local"}, arguments_key="", variables_key="environment"),
        transcripts=(base.Place("XDG_DATA_HOME", "~/.local/share", "opencode/opencode.db").path,),
        trailing_commas=both,
    )


AGENT = base.Agent(
    name="opencode",
    title="OpenCode",
    program="opencode",
    setup=_setup,
    transcript=TranscriptFormat(
        history_file="opencode*.db", database=DatabaseFormat(("session", "message", "part"), _History)
    ),
    # The briefing is part of the system prompt, which is not saved with a session.
    hook=base.HookDialect(
        events={"SessionStart": "session_start"} | base.TURN_EVENTS,
        failure_events={"PostToolUseFailure": ("error",)},
    ),
    mcp=base.McpDialect("opencode"),
)
