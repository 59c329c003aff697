"""Gemini CLI: its chats, hooks and settings.

A chat is a change log that repeats a message whenever it changes; older releases wrote one JSON document. Removals are
passed over: they change what the model sees, not what was said.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from memd.agents import base
from memd.config import absolute
from memd.core.history import speakers
from memd.core.model import Outcome
from memd.core.text.decoding import decode_text
from memd.core.text.sanitize import without_element
from memd.sources import coerce, files
from memd.sources.documents import is_memory_index
from memd.sources.transcripts.formats import TranscriptFormat, without_injections
from memd.sources.transcripts.json_lines import moment_or_none, object_in, objects_in, parse_quickly, text_of
from memd.sources.transcripts.recorder import Call, Recorder, Row
from memd.sources.workspace import folder_with_hash

_NOTICES = ("info", "error", "warning")
_LONGEST_PATH = 16_384  # bytes
_ATTACHED_FILES = "--- Content from referenced files ---"
_EXIT_CODE = re.compile(r"^Exit Code: (-?\d+)", re.MULTILINE)
_FIELDS = re.compile(
    r"^(?:(?:Command|Directory|Signal|Background PIDs|Process Group PGID): .*|\w+: \(none\)|Output: "
    r"|</?untrusted_context\b.*)",
    re.M,
)
_FEEDBACK = re.compile(r"feedback: (.*?)(?:\n\n(?:The plan is stored|Revise the plan).*)?\Z", re.DOTALL | re.IGNORECASE)
# The program writes these itself, in the person's name and in the model's.
_NOT_TYPED = ("System: Please continue.", "I ran the following shell command:\n```")
_NOT_REPLIED = ("Got it. Thanks for the context!", "Got it. Thanks for the additional context!")


def recognises(line: dict[str, object]) -> bool:
    return "sessionId" in line and "projectHash" in line


def project_folder(chat: Path) -> str:
    """The folder of a chat's project, from a file beside `chats/`, since the chat names none."""
    for folder in chat.parents[1:3]:
        try:
            return coerce.text(decode_text(files.read_at_most(folder / ".project_root", _LONGEST_PATH)))
        except OSError:
            continue
    with suppress(OSError, ValueError, IndexError):  # older releases named the folder by a hash of the project's
        known = parse_quickly(files.read_at_most(chat.parents[3] / "projects.json", files.LARGEST_CONVERTED))
        return folder_with_hash(chat.parents[1].name, map(coerce.text, object_in(known.get("projects"))))
    return ""


def lines_of_document(chat: dict[str, Any]) -> list[object]:
    return [{key: value for key, value in chat.items() if key != "messages"}, *objects_in(chat.get("messages"))]


def read_line(data: bytes, out: Recorder) -> None:
    line = parse_quickly(data)
    if recognises(line):
        out.switch_to(out.cursor.session or coerce.text(line["sessionId"]))
        out.cursor.cwd_hash = coerce.text(line["projectHash"])[:64]
        if line.get("kind") == "subagent":
            out.cursor.marks["subagent"] = "yes"
    if recognises(line) or "$set" in line:
        fields = object_in(line.get("$set", line))
        for message in objects_in(fields.get("messages")):
            _read_message(message, out)
        out.set_title(coerce.text(fields.get("summary")))
    elif "$rewindTo" in line:
        out.rewind_to(coerce.text(line["$rewindTo"]))
    elif "$patch" not in line:
        _read_message(line, out)


def _read_message(message: dict[str, Any], out: Recorder) -> None:
    kind, source_id, content = message.get("type"), coerce.text(message.get("id")), content_text(message.get("content"))
    out.row = Row((out.cursor.session, source_id), source_id, moment_or_none(message.get("timestamp")), "gemini")
    if "</state_snapshot>" in content:
        out.add("summary", content.partition("<state_snapshot>")[2].partition("</state_snapshot>")[0], "assistant")
    text = _spoken(content)
    if kind == "gemini" and text.strip() in _NOT_REPLIED:
        out.disown(text)
    elif kind == "gemini":
        calls = objects_in(message.get("toolCalls"))
        out.reply(text, final=not calls)
        for call in calls:
            out.works()
            _read_call(call, out)
    elif kind == "user" and "subagent" in out.cursor.marks:
        out.from_agent(text, text)
    elif kind == "user" and (text.lstrip().startswith(_NOT_TYPED) or speakers.is_automatic(text)):
        out.disown(text)
    elif kind == "user":
        # What was typed is given apart if the program expanded it, as it does a custom command.
        if text.strip():
            out.open_turn(_spoken(content_text(message.get("displayContent"))).strip() or text, source_id, id_text=text)
    elif kind not in _NOTICES:
        out.cursor.unknown += 1
    elif text.startswith("Request cancelled"):
        out.interrupt()


def content_text(content: object) -> str:
    parts = content if isinstance(content, list) else [content]
    text = text_of([part for part in parts if not (isinstance(part, dict) and part.get("thought"))])
    return text.partition(_ATTACHED_FILES)[0]


def _spoken(content: str) -> str:
    for wrapper in ("hook_context", "session_context", "state_snapshot"):
        content = without_element(content, wrapper)
    return without_injections(content)


def _read_call(call: dict[str, Any], out: Recorder) -> None:
    tool, status, given = coerce.text(call.get("name")), call.get("status"), coerce.mapping(call.get("args"))
    if status not in ("success", "error", "cancelled"):
        return  # it comes again once it has ended
    responses = (object_in(part.get("functionResponse")).get("response") for part in objects_in(call.get("result")))
    response = object_in(next(responses, None))
    output, ids = without_element(text_of([response.get("output"), response.get("error")]), "hook_context"), []
    if tool == "run_shell_command":
        ids = out.command(coerce.text(given.get("command")))
    elif tool == "web_fetch":
        ids = out.fetches(coerce.text(given.get("url") or given.get("prompt")))
    elif tool in ("write_file", "replace"):
        ids = out.edits([path := coerce.text(given.get("file_path"))])
        if tool == "write_file" and "/plans/" in path:
            out.cursor.marks["plan"] = str(out.offset)
    if status == "cancelled" and "cancelled the operation" not in output:
        out.refuse(Call(tool, 0, ids))
    elif ids:
        out.finish(ids, _outcome(status, output), _printed(output))
    elif status == "success":
        _read_decision(tool, given, output, out)


def _printed(result: str) -> str:
    """What a command printed, without the fields that the tool puts around it."""
    return _FIELDS.sub("", result)


def _outcome(status: object, output: str) -> Outcome:
    if status == "cancelled" or output.startswith("Command was cancelled by user"):
        return "interrupted"
    codes = _EXIT_CODE.findall(output)
    return "failed" if status == "error" or (codes and codes[-1] != "0") else "passed"


def _read_decision(tool: str, given: dict[str, object], output: str, out: Recorder) -> None:
    """Read the result of a tool that asks the person, or that keeps the to-dos."""
    if tool == "write_todos":
        out.set_todos((todo.get("description"), todo.get("status")) for todo in objects_in(given.get("todos")))
    elif tool == "ask_user":
        answers = object_in(object_in(output).get("answers"))
        for number, question in enumerate(objects_in(given.get("questions"))):
            out.answer(coerce.text(question.get("question")), text_of(answers.get(str(number))))
    elif tool == "exit_plan_mode" and (feedback := _FEEDBACK.search(output)):
        out.add("refusal", feedback[1], "user")
    elif tool == "exit_plan_mode" and output.startswith("Plan approved") and (offset := out.cursor.marks.get("plan")):
        for call in objects_in(parse_quickly(out.line_at(int(offset))).get("toolCalls")):
            if call.get("name") == "write_file":
                out.add("plan", coerce.text(object_in(call.get("args")).get("content")), "assistant")


def _setup() -> base.Setup:
    folder = absolute(os.environ.get("GEMINI_CLI_HOME") or "~") / ".gemini"
    settings = folder / "settings.json"
    # Without this rule, a headless run is offered none of the tools.
    reading_tools = {"mcpName": "memd", "toolName": "*", "toolAnnotations": {"readOnlyHint": True}}
    return base.Setup(
        folder=folder,
        hooks=base.Hooks(
            settings, {"type": "command", "timeout": 5000}, off=(settings, (("hooksConfig", "enabled"),), False)
        ),
        server=base.Server(settings),
        transcripts=(folder / "tmp",),
        policy=(folder / "policies" / "memd.toml", "rule", [reading_tools | {"decision": "allow", "priority": 100}]),
    )


def _memory_files(tmp: Path, _: list[str]) -> Iterator[base.MemoryFile]:
    if (tmp.parent.name, tmp.name) != (".gemini", "tmp"):
        return
    if not (shared := tmp.parent / "GEMINI.md").is_symlink():  # a link is to instructions that other agents load too
        yield base.MemoryFile(shared, None)
    for file in sorted(tmp.glob("*/memory/*.md")):
        if (folder := project_folder(file)) and not is_memory_index(file):
            yield base.MemoryFile(file, folder)


# PreCompress fires before every request, so it is no sign that anything was lost.
_EVENTS = base.SESSION_EVENTS | {"BeforeAgent": "auto_recall", "AfterAgent": "turn_end"}

AGENT = base.Agent(
    name="gemini",
    title="Gemini CLI",
    program="gemini",
    transcript=TranscriptFormat(recognises, read_line, project_folder, "session-*.json", lines_of_document),
    # What BeforeTool adds never reaches the model. A headless run puts the briefing in front of the first prompt.
    hook=base.HookDialect(
        events=_EVENTS,
        fetch_event="AfterTool",
        fetch_tools="run_shell_command|web_fetch",
        failure_events={"AfterTool": ("tool_response", "llmContent")},
        shell_tools="run_shell_command",
        failure_signs=("\nexit code: ",),  # given only if it isn't 0
        fields={"prompt_response": "last_assistant_message"},
        context_tag="hook_context",
    ),
    mcp=base.McpDialect("gemini"),
    setup=_setup,
    advice="Hooks and tools run only in trusted folders.",
    command_output=_printed,
    memory_files=_memory_files,
)
