"""Cursor, the editor and its command line: transcripts, older chats, hooks and settings.

A transcript has no ids, no tool results and no folder. A chat can be in a transcript and in the editor's database, so
both readers name a message by its turn's number, and give it the same id.
"""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from memd.agents import base
from memd.core.history import speakers
from memd.core.model import Outcome
from memd.sources import coerce, files
from memd.sources.transcripts.databases import UNFINISHED, object_of, opened
from memd.sources.transcripts.formats import DatabaseFormat, TranscriptFormat, without_injections
from memd.sources.transcripts.json_lines import moment_or_none, object_in, objects_in, parse_quickly, text_of
from memd.sources.transcripts.recorder import Call, Cursor, Recorder, Row

_HOOKS_FILE = base.Place("", "~/.cursor", "hooks.json")
_PROJECTS = base.Place("", "~/.cursor", "projects")
_SHELL_TOOLS = ("Shell", "run_terminal_cmd", "run_terminal_command", "run_terminal_command_v2")
_EDITING_TOOLS = (
    *("Write", "StrReplace", "Edit", "MultiEdit", "Delete", "EditNotebook"),
    *("write", "search_replace", "edit_file", "edit_file_v2", "delete_file"),
)
_PATH_KEYS = ("path", "file_path", "target_file", "target_notebook", "relativeWorkspacePath")
_PATCHED = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", re.MULTILINE)
_TIMESTAMP = re.compile(r"<timestamp>([^<(]{1,60})(?:\((UTC[^)]{0,7})\))?\s*</timestamp>")
_OPENING_TAG = re.compile(r"\s*<(\w+)[ >]")
_SUMMARY = "[Previous conversation summary]:"
_PERSON, _AGENT = 1, 2  # the types of a chat's bubbles
_LARGEST_NOTE = 65_536  # bytes of a file that names a folder


def recognises(line: dict[str, object]) -> bool:
    return line.get("type") == "turn_ended" or ("role" in line and "message" in line and "type" not in line)


def project_folder(transcript: Path) -> str:
    """The folder of a transcript's project, of which the path has only a slug."""
    project = next((folder.parent for folder in transcript.parents if folder.name == "agent-transcripts"), None)
    if project is None or project.name.isdigit() or project.name == "empty-window":
        return ""
    if trusted := coerce.text(_note(project / ".workspace-trusted").get("workspacePath")):
        return trusted
    found = list(_matches("/", _slug(project.name)))
    if whole := [folder for folder, rest in found if not rest]:
        return whole[0]
    # The folder is gone. Its name is what is left of the slug, but a repository's neighbour is no part of that.
    outside = [(folder, rest) for folder, rest in found if not os.path.exists(f"{folder}/.git")]
    return os.path.join(*min(outside, key=lambda match: len(match[1]), default=("/", project.name)))


def _slug(name: str) -> str:
    return re.sub("[^A-Za-z0-9]+", "-", name).strip("-")


def _matches(folder: str, slug: str) -> Iterator[tuple[str, str]]:
    """The folders whose paths the slug starts with, each with the rest of it. Longer names come first."""
    yield folder, slug
    with suppress(OSError):
        for name in sorted(os.listdir(folder), key=lambda name: (-len(_slug(name)), len(name), name)) if slug else ():
            path, start = os.path.join(folder, name), _slug(name)
            if start and f"{slug}-".startswith(f"{start}-") and os.path.isdir(path):
                yield from _matches(path, slug[len(start) + 1 :])


def _note(file: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return parse_quickly(files.read_at_most(file, _LARGEST_NOTE))
    return {}


def begin(transcript: Path, cursor: Cursor) -> None:
    if transcript.parent.name == "subagents":
        cursor.marks["subagent"] = "yes"


def read_line(data: bytes, out: Recorder) -> None:
    line = parse_quickly(data)
    out.switch_to(out.file_name)
    content = object_in(line.get("message")).get("content")
    if line.get("type") == "turn_ended":
        if line.get("status") == "aborted":
            out.interrupt()
    elif content is None or line.get("role") not in ("user", "assistant"):
        out.cursor.unknown += 1
    elif line["role"] == "user":
        _read_prompt(text_of(content), "", out)
    else:
        for block in objects_in(content) or [{"type": "text", "text": text_of(content)}]:
            if block.get("type") == "text":
                _read_reply(coerce.text(block.get("text")), out)
            elif block.get("type") == "tool_use":
                _read_call(coerce.text(block.get("name")), block.get("input"), out)


def _count(name: str, out: Recorder) -> str:
    out.cursor.marks[name] = str(int(out.cursor.marks.get(name, 0)) + 1)
    return out.cursor.marks[name]


def _next_row(out: Recorder, *identity: str) -> None:
    """Begin a message. Many share a time, so each is put a little after the last."""
    marks = out.cursor.marks
    time = float(marks["time"]) + int(_count("rows", out)) / 1000 if "time" in marks else None
    out.row = Row((out.cursor.session, marks.get("turn", ""), *identity), time=time, agent="cursor")


def _set_time(time: float | None, out: Recorder) -> None:
    if time and str(time) != out.cursor.marks.get("time"):
        out.cursor.marks |= {"time": str(time), "rows": "0"}


def _read_prompt(given: str, key: str, out: Recorder) -> None:
    given = without_injections(given)
    if stamp := _TIMESTAMP.search(given):
        with suppress(ValueError):
            _set_time(coerce.moment(f"{stamp[1]}{stamp[2] or ''}"), out)
    before, tag, query = given.partition("<user_query>")
    text = (query.rpartition("</user_query>")[0] or query if tag else _TIMESTAMP.sub("", given)).strip()
    if _SUMMARY in before[:200]:
        _next_row(out)
        out.add("summary", before.partition(_SUMMARY)[2], "assistant")
        text = text if tag else ""
    # In a transcript, markup with no query in it is what Cursor attached.
    if not text or speakers.is_automatic(text) or (not (tag or key) and _OPENING_TAG.match(text) and text[-1] == ">"):
        return
    _count("turn", out)
    out.cursor.marks["commands"] = "0"
    _next_row(out)
    out.prompt(text, key)


def _read_reply(text: str, out: Recorder) -> None:
    _next_row(out, "reply")
    out.reply(without_injections(text).removesuffix("[REDACTED]").strip())  # which stands for the model's thinking


def _read_call(tool: str, arguments: object, out: Recorder) -> list[str]:
    given = object_in(arguments)
    out.works(only_if_short=tool in ("TodoWrite", "todo_write"))
    _next_row(out, _count("commands", out) if tool in _SHELL_TOOLS else "")
    if tool in _SHELL_TOOLS:
        return out.command(coerce.text(given.get("command")))
    if tool in _EDITING_TOOLS:
        return out.edits([coerce.text(next(filter(None, map(given.get, _PATH_KEYS)), ""))])
    if tool in ("ApplyPatch", "apply_patch"):
        return out.edits(map(str.strip, _PATCHED.findall(text_of([*given.values()] if given else arguments))))
    if tool == "TodoWrite":
        if not given.get("merge"):
            out.set_todos(())
        for number, todo in enumerate(objects_in(given.get("todos"))):
            key, is_done = coerce.text(todo.get("id", number)), todo.get("status") in ("completed", "cancelled")
            out.set_todo(key, None if is_done else coerce.text(todo.get("content")))
    return out.fetches(coerce.text(given.get("url"))) if tool in ("WebFetch", "web_fetch") else []


class _Chats:
    """The editor's chats. It replaces a row to change it, so what changed has the highest row ids."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._query, self._path = connection.execute, path

    def changed_since(self, seen: tuple[int, ...]) -> tuple[list[str], tuple[int, ...]]:
        newest = self._query("SELECT max(rowid) FROM cursorDiskKV").fetchone()[0] or 0
        start = seen[0] if seen and seen[0] <= newest else 0
        rows = self._query("SELECT key FROM cursorDiskKV WHERE rowid >= ? ORDER BY rowid", [start])
        keys = (coerce.text(key).split(":") for (key,) in rows)
        return [key[1] for key in keys if key[0] in ("composerData", "bubbleId") and key[1:]], (newest,)

    def _value(self, key: str, out: Recorder) -> dict[str, Any]:
        row = self._query("SELECT value FROM cursorDiskKV WHERE key = ?", [key]).fetchone()
        return object_of(row and row[0], out)

    def read(self, out: Recorder) -> Cursor:
        cursor, out.row = out.cursor, Row(agent="cursor")
        if not (chat := self._value(f"composerData:{cursor.session}", out)):
            return cursor
        if "conversation" not in chat and "fullConversationHeadersOnly" not in chat and chat.get("name"):
            out.fault = "the chat is in a layout that memd doesn't know"
        if not (headers := objects_in(chat.get("fullConversationHeadersOnly") or chat.get("conversation"))):
            return cursor
        transcript = next(_PROJECTS.path.glob(f"*/agent-transcripts/{_slug(cursor.session)}*"), None)
        if transcript and (transcript.is_dir() or transcript.suffix == ".jsonl"):  # that is read instead
            cursor.cwd = cursor.cwd or project_folder(transcript)
            out.set_title(coerce.text(chat.get("name")))
            return cursor
        if "time" not in cursor.marks:
            named = object_in(object_in(chat.get("workspaceIdentifier")).get("uri"))
            cursor.cwd = coerce.text(named.get("fsPath") or named.get("path")) or self._folders.get(cursor.session, "")
            _set_time(moment_or_none(chat.get("createdAt")), out)
        if chat.get("subagentInfo"):
            cursor.marks["subagent"] = "yes"
        resume_from = self._read_bubbles(chat, headers, out)
        out.set_title(coerce.text(chat.get("name")))
        out.set_todos((todo.get("content"), todo.get("status")) for todo in objects_in(chat.get("todos")))
        summary = object_in(object_in(chat.get("latestConversationSummary")).get("summary")).get("summary")
        out.row = out.row._replace(identity=(cursor.session,))
        out.add("summary", coerce.text(summary), "assistant")
        return resume_from

    def _read_bubbles(self, chat: dict[str, Any], headers: list[dict[str, Any]], out: Recorder) -> Cursor:
        """Read from the last turn that was begun, since any of its bubbles can have changed."""
        keys = [coerce.text(header.get("bubbleId")) or str(at) for at, header in enumerate(headers)]
        marks, resume_from = out.cursor.marks, out.cursor
        known = {marks.get("from turn", ""), *(turn for _, turn in out.cursor.turns)}
        if marks.get("from", keys[0]) not in keys:  # the person went back, and what followed was dropped
            marks |= {"from": keys[0], "turn": "0"}
            out.cursor.turns = []
        start = keys.index(marks.get("from", keys[0]))
        last_turn = max((at for at, header in enumerate(headers) if header.get("type") == _PERSON), default=start)
        writing = chat.get("generatingBubbleIds") or (keys[-1:] if chat.get("status") == "generating" else [])
        for at in range(start, len(keys)):
            bubble = headers[at] | self._value(f"bubbleId:{out.cursor.session}:{keys[at]}", out)
            if at == last_turn:
                resume_from = deepcopy(out.cursor)
            if not (isinstance(writing, list) and keys[at] in writing and bubble.get("type") == _AGENT):
                _read_bubble(bubble, keys[at], out)
            if at == last_turn:
                resume_from.marks |= {"from": keys[at], "from turn": out.cursor.turn}
        standing = {"", out.cursor.turn, *(turn for _, turn in out.cursor.turns)}
        if len(out.cursor.turns) == int(marks.get("turn", 0)):  # or the oldest are only no longer listed
            out.rewound += [(out.cursor.session, turn) for turn in known - standing]
        if writing:
            resume_from.marks[UNFINISHED] = "yes"
        return resume_from

    @cached_property
    def _folders(self) -> dict[str, str]:
        """Each chat's folder, from the lists that the editor keeps for its workspaces."""
        found: dict[str, str] = {}
        for note in self._path.parent.parent.glob("workspaceStorage/*/workspace.json"):
            folder, database = _path_of(_note(note).get("folder")), note.with_name("state.vscdb")
            if folder and database.exists():
                try:
                    with opened(database) as workspace:
                        rows = workspace.execute("SELECT value FROM ItemTable WHERE key = 'composer.composerData'")
                        lists = [object_in(os.fsdecode(value or "")) for (value,) in rows]
                except OSError as error:
                    if "locked" in str(error):  # without their folder, an excluded project's chats would be kept
                        raise OSError(f"{database}: {error}") from None
                    continue
                chats = (chat for one in lists for chat in objects_in(one.get("allComposers")))
                found |= {coerce.text(chat.get("composerId")): folder for chat in chats}
        return found


def _path_of(uri: object) -> str:
    with suppress(ValueError):
        return unquote(urlsplit(coerce.text(uri)).path)
    return ""


def _read_bubble(bubble: dict[str, Any], key: str, out: Recorder) -> None:
    _set_time(moment_or_none(bubble.get("createdAt")), out)
    if not out.cursor.cwd and isinstance(uris := bubble.get("workspaceUris"), list) and uris:
        out.cursor.cwd = _path_of(uris[0])
    if bubble.get("type") == _PERSON:
        _read_prompt(coerce.text(bubble.get("text")), key, out)
        return
    if bubble.get("type") != _AGENT:
        out.fault = out.fault or "a message is of a shape that memd doesn't know"
        return
    _read_reply(coerce.text(bubble.get("text")), out)
    call = object_in(bubble.get("toolFormerData"))
    if tool := coerce.text(call.get("name")):
        ids = _read_call(tool, object_in(call.get("params")) | object_in(call.get("rawArgs")), out)
        result = object_in(call.get("result"))
        if call.get("userDecision") == "rejected" or result.get("rejected"):
            out.refuse(Call(tool, 0, ids))
        else:
            output = without_injections(text_of([result.get("output"), call.get("error")]))
            out.finish(ids, _outcome(call.get("status"), result), output)


def _outcome(status: object, result: dict[str, Any]) -> Outcome:
    if status == "cancelled":
        return "interrupted"
    if status == "error" or result.get("exitCodeV2") or result.get("exitCode"):
        return "failed"
    return "passed" if status == "completed" else ""


def _printed(result: str) -> str:
    """What a command printed. The tool's result is JSON text, unless the tool itself failed."""
    fields = object_in(result)
    return "\n".join(filter(None, (coerce.text(fields.get(key)) for key in ("output", "stdout", "stderr")))) or result


def _setup() -> base.Setup:
    folder = _HOOKS_FILE.path.parent
    return base.Setup(
        folder=folder,
        hooks=base.Hooks(_HOOKS_FILE.path, {"timeout": 5}, grouped=False),
        server=base.Server(folder / "mcp.json"),
        transcripts=(_PROJECTS.path, base.application_folder("Cursor") / "User" / "globalStorage" / "state.vscdb"),
    )


AGENT = base.Agent(
    name="cursor",
    title="Cursor",
    program="cursor",
    setup=_setup,
    transcript=TranscriptFormat(
        recognises,
        read_line,
        project_folder,
        begin=begin,
        is_side_file=lambda path: "/.cursor/projects/" in str(path) and "agent-transcripts" not in path.parts,
        history_file="globalStorage/state.vscdb",
        database=DatabaseFormat(("cursorDiskKV",), _Chats),
    ),
    hook=base.HookDialect(
        events={
            "sessionStart": "session_start",
            "beforeSubmitPrompt": "auto_recall",
            "postToolUse": "recall_held",
            "afterAgentResponse": "turn_end",
            "preCompact": "session_compact",
            "sessionEnd": "session_end",
        },
        failure_events={"postToolUse": ("tool_output",), "postToolUseFailure": ("error_message",)},
        success_signs=('"exitcode":0', '"exitcode": 0'),
        limits={"max_chars": 10_000},
        fields={"conversation_id": "session_id", "workspace_roots": "cwd", "text": "last_assistant_message"},
        answer="cursor",
        holds_prompts_before=("cursor_version", (3, 20, 17)),
        file=_HOOKS_FILE,
        borrowing=base.Borrowing(("claude-code",), field="cursor_version"),
    ),
    mcp=base.McpDialect("cursor", project_variable="WORKSPACE_FOLDER_PATHS"),
    command_output=_printed,
)
