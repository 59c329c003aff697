"""Qwen Code: its chats, hooks and settings. A chat has Claude Code's rows around Gemini CLI's messages."""

import re
from typing import Any

from memd.agents import base, gemini
from memd.core.model import Outcome
from memd.core.text.sanitize import without_element
from memd.sources import coerce
from memd.sources.transcripts.formats import TranscriptFormat, without_injections
from memd.sources.transcripts.json_lines import moment_or_none, object_in, objects_in, parse_quickly, text_of
from memd.sources.transcripts.recorder import Recorder, Row

_SETTINGS = base.Place("QWEN_HOME", "~/.qwen", "settings.json")
_OUTPUT = re.compile(r"\nOutput: (.*)\nError: (.*?)\nExit Code: ", re.DOTALL)
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d+)", re.MULTILINE)
_AFTER_SUMMARY = "Resume the prior task using the summary above."
_NOT_ALLOWED = "User did not allow tool call"


def recognises(line: dict[str, object]) -> bool:
    is_own = "provenance" in line or "systemPayload" in line or "parts" in object_in(line.get("message"))
    return is_own and "uuid" in line and "sessionId" in line


def read_line(data: bytes, out: Recorder) -> None:
    line, cursor = parse_quickly(data), out.cursor
    kind, uuid, cwd = line.get("type"), coerce.text(line.get("uuid")), coerce.text(line.get("cwd"))
    if kind not in ("user", "assistant", "tool_result", "system"):
        cursor.unknown += 1
        return
    cursor.idle, cursor.cwd = cursor.idle or not cursor.session, cursor.cwd or cwd
    # A fork repeats its parent's rows under the same uuids.
    out.switch_to(coerce.text(object_in(line.get("forkedFrom")).get("sessionId") or line.get("sessionId")))
    out.row = Row((uuid,), uuid, moment_or_none(line.get("timestamp")), "qwen", cwd, side=bool(line.get("isSidechain")))
    out.set_branch(coerce.text(line.get("gitBranch")))
    parts, key = object_in(line.get("message")).get("parts"), coerce.text(line.get("parentUuid"))[:40] or "start"
    if kind == "system":
        _read_event(line.get("subtype"), object_in(line.get("systemPayload")), key, out)
    elif not isinstance(parts, list):
        cursor.idle, cursor.unknown = False, cursor.unknown + 1
    elif kind == "assistant":
        out.reply(_spoken(parts))
        for part in objects_in(parts):
            if call := object_in(part.get("functionCall")):
                _read_call(call, out)
    elif kind == "tool_result":
        for part in objects_in(parts):
            _read_result(object_in(part.get("functionResponse")), object_in(line.get("toolCallResult")), out)
    elif not out.row.side:
        cursor.idle = False
        _read_prompt(line, parts, key, out)


def _spoken(parts: object) -> str:
    return without_injections(without_element(gemini.content_text(parts), "qwen:user-prompt-submit-context"))


def _read_prompt(line: dict[str, Any], parts: list[object], key: str, out: Recorder) -> None:
    text, subtype = _spoken(parts), line.get("subtype")
    if line.get("provenance", "real_user") != "real_user" or subtype in ("notification", "cron"):
        out.disown(text)
    else:
        typed = without_injections(coerce.text(object_in(line.get("systemPayload")).get("displayText")))
        out.prompt(typed or text, key, during_turn=subtype == "mid_turn_user_message")


def _read_event(subtype: object, event: dict[str, Any], parent: str, out: Recorder) -> None:
    if subtype == "custom_title":
        out.set_title(coerce.text(event.get("customTitle")), by_user=event.get("titleSource") != "auto")
    elif subtype == "rewind":  # it has the same parent as the first prompt that is taken back
        out.rewind_to(parent)
    elif subtype == "chat_compression" and not out.row.side:
        for message in objects_in(event.get("compressedHistory"))[:3]:
            text = _spoken(message.get("parts"))
            if "</state_snapshot>" in text or _AFTER_SUMMARY in text:
                summary = text.partition(_AFTER_SUMMARY)[0].split("<state_snapshot>")[-1]
                out.add("summary", summary.partition("</state_snapshot>")[0], "assistant")


def _read_call(call: dict[str, Any], out: Recorder) -> None:
    tool, given, ids = coerce.text(call.get("name")), object_in(call.get("args")), []
    if tool == "tool_call":  # by which a deferred tool is reached
        tool, given = coerce.text(given.get("name")), object_in(given.get("arguments"))
    out.works(only_if_short=tool in ("todo_write", "ask_user_question", "exit_plan_mode"))
    if tool == "run_shell_command":
        ids = out.command(coerce.text(given.get("command")))
    elif tool in ("write_file", "edit", "replace", "notebook_edit"):
        ids = out.edits([coerce.text(given.get("file_path") or given.get("notebook_path"))])
    elif tool == "web_fetch":
        ids = out.fetches(coerce.text(given.get("url")))
    elif tool == "todo_write":
        out.set_todos((todo.get("content"), todo.get("status")) for todo in objects_in(given.get("todos")))
    out.await_result(coerce.text(call.get("id")), tool, ids)


def _read_result(answer: dict[str, Any], result: dict[str, Any], out: Recorder) -> None:
    if not (call := out.cursor.calls.pop(coerce.text(answer.get("id")), None)):
        return
    response, shown = object_in(answer.get("response")), object_in(result.get("resultDisplay"))
    output = text_of([response.get("output"), response.get("error")])
    if _NOT_ALLOWED in output[:200] or result.get("errorType") == "execution_denied":
        out.refuse(call)
    elif call.ids:
        out.finish(call.ids, _outcome(result.get("status"), response, output), _printed(output))
    elif call.tool == "exit_plan_mode" and output.startswith("User approved"):
        out.add("plan", coerce.text(shown.get("plan")), "assistant")
    elif call.tool == "ask_user_question":
        for asked in objects_in(shown.get("answers")):
            out.answer(coerce.text(asked.get("question")), text_of(asked.get("answer")))


def _outcome(status: object, response: dict[str, Any], output: str) -> Outcome:
    if status == "cancelled" or output.startswith(("[Operation Cancelled]", "Command was cancelled")):
        return "interrupted"
    if status == "error" or "error" in response or _EXIT_CODE.findall(output)[-1:] not in ([], ["0"]):
        return "failed"
    return "" if output.startswith("Background ") else "passed"


def _printed(result: str) -> str:
    """What a command printed, without the fields that the tool puts around it."""
    found = _OUTPUT.search(result)
    return "\n".join(part for part in found.groups() if part not in ("(none)", "(empty)")) if found else result


def _setup() -> base.Setup:
    settings = _SETTINGS.path
    return base.Setup(
        folder=settings.parent,
        hooks=base.Hooks(settings, {"type": "command", "timeout": 5000}, off=(settings, (("disableAllHooks",),), True)),
        server=base.Server(settings),
        transcripts=(settings.parent / "projects",),
    )


AGENT = base.Agent(
    name="qwen",
    title="Qwen Code",
    program="qwen",
    transcript=TranscriptFormat(recognises, read_line),
    setup=_setup,
    hook=base.HookDialect(
        events=base.USUAL_EVENTS,
        failure_events={"PostToolUseFailure": ("error",)},
        shell_tools="run_shell_command",
        fields={"submitted_prompt": "prompt"},
        resume_keeps_briefing=False,
        file=_SETTINGS,
        borrowing=base.Borrowing(("claude-code",), variable="QWEN_PROJECT_DIR"),
    ),
    mcp=base.McpDialect("qwen", session_variable="QWEN_CODE_SESSION_ID"),
    command_output=_printed,
)
