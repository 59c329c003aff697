"""Grok Build: its logs of session updates, and its hooks and settings."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from memd.agents import base
from memd.core.model import Outcome
from memd.sources import coerce, files
from memd.sources.transcripts.formats import TranscriptFormat, without_injections
from memd.sources.transcripts.json_lines import moment_or_none, object_in, objects_in, parse_quickly, text_of
from memd.sources.transcripts.recorder import Call, Recorder, Row

_HOOKS_FILE = base.Place("GROK_HOME", "~/.grok", "hooks/memd.json")
_LARGEST_SUMMARY = 1_000_000  # bytes
_STATUS = re.compile(r"\Aexit: [^\n]*\n?")
_CHUNKS = ("user_message_chunk", "agent_message_chunk")
_BOOKKEEPING = re.compile(r"agent_thought_chunk|\w+_update")
_REFUSED = ("User rejected the execution", "User cancelled the execution")
_ANSWER = re.compile(r'"([^"\n]{1,2000})"="(.{0,2000}?)"(?=, "|\. You can now| user notes:| selected )', re.DOTALL)
_UUID_LENGTH = 36
_LARGEST_CHECKPOINT = 20_000_000  # bytes
_COMPACTED = re.compile(
    r"This session is being continued[^\n]*\s+(?:Summary:)?(.*?)(?:\nFull verbatim rollouts|\Z)", re.DOTALL
)


def recognises(line: dict[str, object]) -> bool:
    return "sessionUpdate" in _update(line)


def project_folder(log: Path) -> str:
    named = unquote(log.parent.parent.name)
    return coerce.text(object_in(_summary(log).get("info")).get("cwd")) or (named if named.startswith("/") else "")


def _is_side_file(path: Path) -> bool:
    """Whether this is another file in a folder of sessions, which is named by its project's encoded path."""
    return path.name != "updates.jsonl" and ("/sessions/%2F" in str(path) or "/.grok/sessions/" in str(path))


def _summary(log: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        return parse_quickly(files.read_at_most(log.with_name("summary.json"), _LARGEST_SUMMARY))
    return {}


def _update(line: dict[str, object]) -> dict[str, Any]:
    return object_in(object_in(line.get("params")).get("update"))


def read_line(data: bytes, out: Recorder) -> None:
    line, marks = parse_quickly(data), out.cursor.marks
    update = _update(line)
    kind, meta = coerce.text(update.get("sessionUpdate")), object_in(update.get("_meta"))
    chunk = f"{kind[:20]} {meta.get('promptIndex')!s:.20}"
    if marks.get("chunk") == chunk and not meta.get("interjection"):
        marks["last chunk"] = str(out.offset)
        return
    _join_chunks(out)
    _begin(line, out)
    if kind in _CHUNKS:
        marks |= {"chunk": chunk, "first chunk": str(out.offset)}
        _read_message([update], out)
    elif kind == "tool_call":
        _read_call(update, out)
    elif kind == "tool_call_update":
        _read_result(update, out)
    elif kind == "plan":
        out.set_todos((todo.get("content"), todo.get("status")) for todo in objects_in(update.get("entries")))
    elif kind == "rewind_marker":
        out.rewind_to(str(update.get("target_prompt_index")))
    elif kind == "compaction_checkpoint":
        _read_checkpoint(Path(coerce.text(update.get("checkpoint_file"))).name, out)
    elif kind == "turn_completed":
        if update.get("stop_reason") == "cancelled":
            out.interrupt()
        if out.cursor.session == out.path.parent.name:
            out.set_title(coerce.text(_summary(out.path).get("generated_title")))
    elif not (_BOOKKEEPING.fullmatch(kind) or line.get("method") == "_x.ai/session/update"):  # its own notices
        out.cursor.unknown += 1


def _begin(line: dict[str, Any], out: Recorder) -> None:
    """Tell the recorder whose line this is. A row that a fork has copied names the parent in its event's id."""
    params, cursor = object_in(line.get("params")), out.cursor
    meta, own = object_in(params.get("_meta")), coerce.text(params.get("sessionId")) or cursor.session
    event, time = (
        coerce.text(meta.get("eventId")),
        moment_or_none(meta.get("agentTimestampMs") or line.get("timestamp")),
    )
    origin = event.rpartition("-")[0]
    if (session := origin if len(origin) == _UUID_LENGTH else own) != cursor.session:
        cursor.idle = not cursor.session
        out.switch_to(session)
        if session == own and coerce.text(_summary(out.path).get("session_kind")).startswith("subagent"):
            cursor.marks["subagent"] = "yes"
    out.row = Row((event or session, str(time)), event, time, "grok")


def _join_chunks(out: Recorder) -> None:
    """Complete a message that came in several chunks. Its first was recorded at once, since most have no other."""
    first, last, _ = (out.cursor.marks.pop(mark, "") for mark in ("first chunk", "last chunk", "chunk"))
    if not last:
        return
    offset, lines = int(first), []
    while offset <= int(last) and (data := out.line_at(offset)):
        offset += len(data)
        with suppress(ValueError):  # it was reported when it was read
            lines.append(parse_quickly(data))
    if lines:
        _begin(lines[0], out)
        _read_message(list(map(_update, lines)), out)


def _read_message(chunks: list[dict[str, Any]], out: Recorder) -> None:
    contents, meta = [object_in(chunk.get("content")) for chunk in chunks], object_in(chunks[0].get("_meta"))
    texts = [text if isinstance(text := content.get("text"), str) else "" for content in contents]
    text = without_injections("".join(texts))
    if meta.get("hostTurn"):  # a command such as /compact, which the program answers itself
        return
    out.cursor.idle = False
    if chunks[0].get("sessionUpdate") == "agent_message_chunk":
        out.reply(text, id_text=texts[0])
    elif meta.get("hideFromScrollback"):
        out.disown(text)
    elif meta.get("interjection"):  # its text is framed for the model
        typed = without_injections(coerce.text(object_in(contents[0].get("_meta")).get("displayText")))
        out.prompt(typed or text, during_turn=True, id_text=texts[0])
    elif text.strip() or contents[0].get("type") == "image":
        out.prompt(text, str(meta.get("promptIndex", ""))[:20], id_text=texts[0])


def _read_checkpoint(name: str, out: Recorder) -> None:
    """Record a compaction's summary, which is one of the messages that the model goes on from."""
    with suppress(OSError, ValueError):
        saved = files.read_at_most(out.path.parent / "compaction_checkpoints" / name, _LARGEST_CHECKPOINT)
        for message in objects_in(parse_quickly(saved).get("compacted_history")):
            if found := _COMPACTED.match(text_of(message.get("content"))):
                out.add("summary", without_injections(found[1]), "assistant")


def _read_call(update: dict[str, Any], out: Recorder) -> None:
    tool = coerce.text(object_in(object_in(update.get("_meta")).get("x.ai/tool")).get("name") or update.get("title"))
    given, ids = object_in(update.get("rawInput")), []
    out.works(only_if_short=tool in ("todo_write", "ask_user_question", "exit_plan_mode"))
    if tool == "run_terminal_command":
        ids = out.command(coerce.text(given.get("command")))
    elif tool in ("write", "search_replace"):
        ids = out.edits([coerce.text(given.get("file_path"))])
    elif tool == "web_fetch":
        ids = out.fetches(coerce.text(given.get("url")))
    out.await_result(coerce.text(update.get("toolCallId")), tool, ids)


def _read_result(update: dict[str, Any], out: Recorder) -> None:
    if update.get("status") not in ("completed", "failed"):
        return
    if not (call := out.cursor.calls.pop(coerce.text(update.get("toolCallId")), None)):
        return
    result = object_in(update.get("rawOutput"))
    shown = text_of([block.get("content") for block in objects_in(update.get("content"))])
    if update["status"] == "failed" and shown.startswith(_REFUSED):
        out.refuse(call)
    elif call.ids:
        printed = _printed(coerce.text(result.get("output_for_prompt")) or shown)
        out.finish(call.ids, _outcome(call, update["status"], result), printed)
    elif call.tool == "ask_user_question":
        for question, answer in _ANSWER.findall(text_of([shown, *_strings(result, "message")])[:20_000]):
            out.answer(question, answer)
    elif call.tool == "exit_plan_mode" and "has been approved" in text_of([shown, *_strings(result, "message")]):
        out.add("plan", text_of(_strings(result, "plan_content")), "assistant")


def _strings(result: dict[str, Any], key: str) -> list[str]:
    """A field of a tool's result, which may lie under the name of the result's variant."""
    return [coerce.text(fields.get(key)) for fields in (result, *objects_in(list(result.values())))]


def _outcome(call: Call, status: str, result: dict[str, Any]) -> Outcome:
    if status == "failed":
        return "failed"
    if call.tool == "run_terminal_command":
        return "" if (code := result.get("exit_code")) is None else "failed" if code else "passed"
    return "failed" if result.get("type") == "SearchReplace" and "EditsApplied" not in result else "passed"


def _printed(result: str) -> str:
    return _STATUS.sub("", result)


def _setup() -> base.Setup:
    folder = _HOOKS_FILE.path.parents[1]
    return base.Setup(
        folder=folder,
        hooks=base.Hooks(_HOOKS_FILE.path, {"type": "command", "timeout": 5}),
        server=base.Server(folder / "config.toml", "mcp_servers"),
        transcripts=(folder / "sessions",),
    )


AGENT = base.Agent(
    name="grok",
    title="Grok Build",
    program="grok",
    transcript=TranscriptFormat(recognises, read_line, project_folder, is_side_file=_is_side_file),
    setup=_setup,
    advice="It discards what a prompt's hook adds, so recalled records reach it with the turn's first tool result.",
    hook=base.HookDialect(
        events={
            "UserPromptSubmit": "hold_prompt",
            "PostToolUse": "recall_held",
            "Stop": "turn_end",
            "PostCompact": "session_compact",
            "SessionEnd": "session_end",
        },
        failure_events={"PostToolUse": ("tool_response", "output_for_prompt")},
        success_signs=("exit: 0\n",),
        limits={"max_chars": 10_000},
        fields={"lastAssistantMessage": "last_assistant_message", "subagentType": "agent_id"},
        file=_HOOKS_FILE,
        borrowing=base.Borrowing(("claude-code", "cursor"), variable="GROK_HOOK_EVENT", field="workspaceRoot"),
    ),
    mcp=base.McpDialect("grok", session_variable="GROK_SESSION_ID", briefing_in_instructions=True),
    command_output=_printed,
)
