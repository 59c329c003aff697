"""Claude Code: its transcripts, hooks, settings and memory folders.

The transcript format is the vendor's own and changes, so unknown line types are only counted.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from memd.agents import base
from memd.core.history import speakers
from memd.core.model import Outcome
from memd.core.text.sanitize import storable
from memd.sources import coerce
from memd.sources.documents import LARGEST_DOCUMENT, find_documents, is_memory_index
from memd.sources.files import read_at_most
from memd.sources.transcripts.formats import BadLine, TranscriptFormat, without_injections
from memd.sources.transcripts.json_lines import (
    moment_or_none,
    object_in,
    objects_in,
    parse_leniently,
    parse_quickly,
    text_of,
)
from memd.sources.transcripts.recorder import Call, Recorder, Row
from memd.sources.workspace import workspace_of

_SHELL_TOOLS, _EDITING_TOOLS = ("Bash", "PowerShell"), ("Edit", "MultiEdit", "Write", "NotebookEdit")
_BOOKKEEPING_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate", "AskUserQuestion", "ExitPlanMode")
_BOOKKEEPING_LINE = re.compile(
    r"attachment|system|progress|queue-operation|last-prompt|(?:permission-)?mode|tools-used|atis-latch|pr-link|tag"
    r"|(?:file-history|api-request|agent|cost|attribution|content|bridge)(?:-.*)?"
)
_EARLY_RESULT = "result"  # in place of a tool's name; a quick result is sometimes written before its call
_INTERRUPTED = "[Request interrupted by user"
_CONTINUED = re.compile(r"This session is being continued from a previous conversation[^\n]*\s*")
_AFTER_SUMMARY = re.compile(r"\n(?:If you need specific details from before|(?:Please c|C)ontinue the conversation)")
_REFUSED = re.compile(
    r"(?:Error: )?(?:The user doesn't want to |User rejected|Permission (?:to use|for this) .*?denied"
    r"|Hook \S+ denied|PreToolUse:\S+ hook error|Claude requested permissions|This command requires approval)",
    re.DOTALL,
)
_REASON = re.compile(r"the user said:\s*(.*?)(?:\n\nNote: The user's next message.*)?\Z", re.DOTALL)
_WANTS_TO_TALK = "The user wants to clarify these questions"  # the program's words, in the place of a reason
_ANSWERED_SO_FAR = re.compile(r'^- "(.*)"\n +Answer: (.*)(?:\n +User notes: (.*))?', re.MULTILINE)
_NOT_FINISHED = re.compile(r"<tool_use_error>|(?:Exit code \d+\s*)?\[Request interrupted by user|Interrupted by user")
_WAS_INTERRUPTED = re.compile(rb'"interrupted": ?true')
_ANSWER = re.compile(
    r'(?>"([^"].{0,2000}?)"=")(.*?)"(?=, "|\. You can now|\. Read the answers| user notes:| selected |\.?\s*\Z)',
    re.DOTALL,
)
_TASK_NUMBER = re.compile(r"Task #(\d+) created successfully: (.*)")
_PROGRAM_TEXT = re.compile(
    r"\s*(?:<(?:local-command-\w+|bash-std(?:out|err)|task-notification|user-prompt-submit-hook)>"
    r"|\[Request interrupted by user|Caveat: The messages below were generated)"
)
_FIRST_EDITOR_STATE = re.compile(r"\A\s*<(ide_\w+)>.*?</\1>", re.DOTALL)  # a prompt's id leaves out only this one
_COMMAND_PART = re.compile(r"<(command-name|command-args|bash-input)>(.*?)</\1>", re.DOTALL)
_BUILT_IN_COMMANDS = ("/compact", "/clear", "/model", "/resume", "/config", "/mcp", "/effort", "/export")
_LONGEST_SLUG = 200  # past this Claude Code adds a hash of its own
_MEMORY_SWITCH = "autoMemoryEnabled"
_FORCES_MEMORY = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"  # 0 wins over every setting
_NULL = msgspec.Raw(b"null")


class _Block(Struct):
    """A block of a message. What can be large is decoded only for the tools that matter."""

    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: msgspec.Raw = _NULL
    tool_use_id: str = ""
    content: msgspec.Raw = _NULL
    is_error: bool | None = None


class _Body(Struct):
    content: str | list[_Block | str] | None = None
    model: str | None = None


class _Line(Struct, rename="camel"):
    type: str = ""
    uuid: str = ""
    parent_uuid: str | None = None
    session_id: str | None = None
    timestamp: str | float | None = None
    cwd: str | None = None
    git_branch: str | None = None
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    origin: object = None
    forked_from: object = None
    plan_content: object = None
    message: _Body | str | None = None
    tool_use_result: msgspec.Raw = _NULL


_decode = msgspec.json.Decoder(_Line).decode
_repeated = lru_cache(64)(coerce.text)  # for what every line says again


def recognises(line: dict[str, object]) -> bool:
    return "type" in line and any(key in line for key in ("sessionId", "leafUuid", "messageId", "uuid"))


def read_line(data: bytes, out: Recorder) -> None:
    line = _parse(data)
    if line.type not in ("user", "assistant"):
        _read_other(line, data, out)
    elif not isinstance(line.message, _Body) or line.message.content is None:
        out.cursor.unknown += 1
    else:
        _begin(line, out)
        blocks = _blocks(line)
        if line.type == "assistant":
            if not (line.is_meta or line.is_api_error_message or line.message.model == "<synthetic>"):
                _read_agent(blocks, out)
        elif any(block.type == "tool_result" for block in blocks):
            _read_results(line, blocks, out)
        elif not (line.is_meta or line.is_sidechain):
            _read_prompt(line, [without_injections(block.text) for block in blocks if block.type == "text"], out)


def _parse(data: bytes) -> _Line:
    try:
        return _decode(data)
    except (msgspec.DecodeError, ValueError, RecursionError):
        fields = parse_leniently(data)
    try:
        return _decode(storable(json.dumps(fields, ensure_ascii=False)))
    except (msgspec.DecodeError, ValueError, RecursionError):
        if fields.get("type") in ("user", "assistant"):
            raise BadLine("a message in a shape that memd doesn't know") from None
        return _Line(coerce.text(fields.get("type")))


def _blocks(line: _Line) -> list[_Block]:
    content = line.message.content if isinstance(line.message, _Body) else None
    items = [content] if isinstance(content, str) else content or []
    return [_Block("text", item) if isinstance(item, str) else item for item in items]


def _decoded(raw: msgspec.Raw) -> Any:
    return parse_quickly(b'{"value": %b}' % raw)["value"]


def _begin(line: _Line, out: Recorder) -> None:
    """Tell the recorder whose line this is, and when and where it was written."""
    cursor, uuid, time = out.cursor, coerce.text(line.uuid), moment_or_none(line.timestamp)
    session, cwd = _repeated(line.session_id) or out.file_name, _repeated(line.cwd)
    # A fork repeats its parent's lines under the same uuids.
    out.switch_to(coerce.text(object_in(line.forked_from).get("sessionId")) or session if line.forked_from else session)
    out.row = Row((uuid or f"{session} {time}",), uuid, time, "claude-code", cwd, side=bool(line.is_sidechain))
    cursor.cwd = cursor.cwd or cwd
    out.set_branch(line.git_branch or "")
    cursor.marks["last"] = uuid[:40]
    if line.parent_uuid:
        cursor.marks["linked"] = "yes"
    if offset := cursor.marks.pop(f"title of {uuid}", None):
        out.set_title(coerce.text(parse_quickly(out.line_at(int(offset))).get("summary")))


def _read_other(line: _Line, data: bytes, out: Recorder) -> None:
    if line.type == "attachment" and b'"queued_command"' in data:
        queued = object_in(parse_quickly(data).get("attachment"))
        if queued.get("commandMode", "prompt") == "prompt" and not (queued.get("isMeta") or line.is_sidechain):
            _begin(line, out)
            text = without_injections(text_of(queued.get("prompt")))
            if not _read_automatic(text, text, queued.get("origin") or line.origin, out):
                out.follow_up(speakers.without_editor_state(text))
    elif line.type == "system" and b'"away_summary"' in data:
        _begin(line, out)
        out.add("recap", text_of(parse_quickly(data).get("content")).partition(" (disable recaps")[0], "assistant")
    elif line.type in ("ai-title", "custom-title"):
        fields = parse_quickly(data)
        out.switch_to(coerce.text(line.session_id) or out.cursor.session or out.file_name)
        title = coerce.text(fields.get("customTitle") or fields.get("aiTitle"))
        out.set_title(title, by_user=line.type == "custom-title")
    elif line.type == "summary":  # an older release's title, for the session of the line that it names
        fields = parse_quickly(data)
        if (leaf := coerce.text(fields.get("leafUuid"))[:40]) == out.cursor.marks.get("last"):
            out.set_title(coerce.text(fields.get("summary")))
        elif len(out.cursor.marks) < 20:
            out.cursor.marks[f"title of {leaf}"] = str(out.offset)
    elif line.type == "worktree-state":
        places = object_in(parse_quickly(data).get("worktreeSession"))
        if out.cursor.cwd in ("", tree := coerce.text(places.get("worktreePath"))) and not os.path.isdir(tree):
            out.cursor.cwd = coerce.text(places.get("originalCwd")) or out.cursor.cwd
    elif not _BOOKKEEPING_LINE.fullmatch(line.type):
        out.cursor.unknown += 1


def _read_prompt(line: _Line, texts: list[str], out: Recorder) -> None:
    if any(text.lstrip().startswith(_INTERRUPTED) for text in texts):
        _open_waiting_command(out)
        out.interrupt()
    if any(text.lstrip().startswith("<local-command-std") for text in texts):
        out.cursor.marks.pop("command", None)
    texts = [text for text in texts if not _PROGRAM_TEXT.match(text)]
    id_text = "\n\n".join(_FIRST_EDITOR_STATE.sub("", text) for text in texts)
    text = "\n\n".join(map(speakers.without_editor_state, texts))
    if (continued := _CONTINUED.match(text)) or line.is_compact_summary:
        summary = _AFTER_SUMMARY.split(text[continued.end() if continued else 0 :])[0]
        out.add("summary", summary or text, "assistant", id_text=id_text)
    elif text.lstrip().startswith(("<command-", "<bash-input>")):
        _read_command(line, dict(_COMMAND_PART.findall(text)), out)
    elif isinstance(line.plan_content, str):  # the agent's own prompt, after the plan was approved
        out.open_turn(line.plan_content, part="plan", role="assistant", id_text=id_text)
    elif not text.strip() and any(block.type in ("image", "document") for block in _blocks(line)):
        _open_turn(line, "", id_text, out)
    elif not _read_automatic(text, id_text, line.origin, out):
        _open_turn(line, text, id_text, out)


def _read_automatic(text: str, id_text: str, origin: object, out: Recorder) -> bool:
    """Record a prompt that no person typed, and return whether it was one."""
    if (words := speakers.from_another_agent(text)) is not None:
        out.from_agent(words, id_text)
    elif not text.strip() or speakers.is_automatic(text):
        out.disown(id_text)
    elif object_in(origin).get("kind", "human") != "human":
        out.from_agent(text, id_text)
    else:
        return False
    return True


def _open_turn(line: _Line, text: str, id_text: str, out: Recorder) -> None:
    """Open a turn. If an earlier prompt has the same parent, the person went back to before that one."""
    out.cursor.marks.pop("command", None)
    key = storable(line.parent_uuid or "start")[:40]
    out.open_turn(text, key, id_text=id_text, replaces="linked" in out.cursor.marks)


def _read_command(line: _Line, parts: dict[str, str], out: Recorder) -> None:
    name, arguments = parts.get("command-name", ""), parts.get("command-args", "").strip()
    if "bash-input" in parts:
        out.command(parts["bash-input"])
    elif name in _BUILT_IN_COMMANDS:
        out.cursor.marks.pop("command", None)
    elif arguments:
        _open_turn(line, text := f"{name} {arguments}", text, out)
    elif name:  # a request only if the agent answers it, which it doesn't for /exit or /cost
        out.cursor.marks["command"] = str(out.offset)


def _open_waiting_command(out: Recorder) -> None:
    if not out.row.side and (offset := out.cursor.marks.get("command")):
        row, command = out.row, _parse(out.line_at(int(offset)))
        name = dict(_COMMAND_PART.findall(text_of([block.text for block in _blocks(command)]))).get("command-name", "")
        _begin(command, out)
        _open_turn(command, name, name, out)
        out.row = row


def _read_agent(blocks: list[_Block], out: Recorder) -> None:
    _open_waiting_command(out)
    for block in blocks:
        if block.type == "text" and block.text != "(no content)":
            out.reply(without_injections(block.text))
        elif block.type == "tool_use":
            out.works(only_if_short=block.name in _BOOKKEEPING_TOOLS)
            early = out.cursor.calls.get(block.id)
            out.await_result(block.id, block.name, _read_call(block, out))
            if early and early.tool == _EARLY_RESULT:
                result = _parse(out.line_at(early.offset))
                _read_results(result, [one for one in _blocks(result) if one.tool_use_id == block.id], out)


def _read_call(block: _Block, out: Recorder) -> list[str]:
    if block.name not in (*_SHELL_TOOLS, *_EDITING_TOOLS, "WebFetch", "TodoWrite", "TaskUpdate"):
        return []
    given = object_in(_decoded(block.input))
    if block.name in _SHELL_TOOLS:
        return out.command(coerce.text(given.get("command")))
    if block.name in _EDITING_TOOLS:
        return out.edits([coerce.text(given.get("file_path") or given.get("notebook_path"))])
    if block.name == "TodoWrite":
        out.set_todos((todo.get("content"), todo.get("status")) for todo in objects_in(given.get("todos")))
    elif block.name == "TaskUpdate" and given.get("status") in ("completed", "deleted"):
        out.set_todo(coerce.text(given.get("taskId")), None)
    return out.fetches(coerce.text(given.get("url")))


def _read_results(line: _Line, blocks: list[_Block], out: Recorder) -> None:
    for block in blocks:
        call = out.cursor.calls.pop(block.tool_use_id, None) if block.type == "tool_result" else None
        if call is None and block.type == "tool_result":
            out.await_result(block.tool_use_id, _EARLY_RESULT)
        if call is None or not (block.is_error or call.ids or call.tool in _BOOKKEEPING_TOOLS):
            continue
        output = "" if call.tool in _EDITING_TOOLS and not block.is_error else text_of(_decoded(block.content))
        if block.is_error and _REFUSED.match(output):
            _read_refusal(call, output, out)
        elif call.ids:
            out.finish(call.ids, _outcome(call, block, output, line), output)
        elif not block.is_error:
            _read_decision(call, output, object_in(_decoded(line.tool_use_result)), out)
        if len(blocks) > 1 and (call.ids or call.tool == "ExitPlanMode") and not out.row.side:
            _read_comment(blocks, out)


def _read_refusal(call: Call, output: str, out: Recorder) -> None:
    reason = without_injections(found[1]) if (found := _REASON.search(output)) else ""
    if reason.startswith(_WANTS_TO_TALK):
        for question, *answer in _ANSWERED_SO_FAR.findall(reason):
            out.answer(question, text_of(answer))
    else:
        out.refuse(call, reason)


def _read_comment(blocks: list[_Block], out: Recorder) -> None:
    """Read what the person wrote on approving a plan or an action, which comes as a block beside its result."""
    texts = (without_injections(block.text) for block in blocks)
    typed = [text for text in texts if not (_PROGRAM_TEXT.match(text) or speakers.is_automatic(text))]
    out.add("answer", text_of(typed), "user")


def _outcome(call: Call, block: _Block, output: str, line: _Line) -> Outcome:
    if call.tool not in _SHELL_TOOLS:
        return "failed" if block.is_error else "passed"
    if _NOT_FINISHED.match(output) if block.is_error else _WAS_INTERRUPTED.search(line.tool_use_result):
        return "interrupted"
    return "failed" if block.is_error else "" if output.startswith("Command running in background") else "passed"


def _read_decision(call: Call, output: str, result: dict[str, Any], out: Recorder) -> None:
    """Read the result of a tool that asks the person, or that keeps the to-dos."""
    if call.tool == "TaskCreate" and (task := _TASK_NUMBER.match(output)):
        out.set_todo(task[1], task[2])
    elif call.tool == "AskUserQuestion":
        for question, answer in object_in(result.get("answers")).items() or _ANSWER.findall(output[:20_000]):
            notes = object_in(object_in(result.get("annotations")).get(question)).get("notes")
            out.answer(question, text_of([text_of(answer), notes]))
    elif call.tool == "ExitPlanMode":
        plan = coerce.text(result.get("plan")) or output.partition("## Approved Plan")[2].partition("\n")[2]
        for block in () if plan else _blocks(_parse(out.line_at(call.offset))):
            plan = plan or coerce.text(object_in(_decoded(block.input)).get("plan"))
        out.add("plan", plan, "assistant")


_SETTINGS = base.Place("CLAUDE_CONFIG_DIR", "~/.claude", "settings.json")
_STATE = base.Place("CLAUDE_CONFIG_DIR", "~", ".claude.json")


def _setup() -> base.Setup:
    settings, in_projects = _SETTINGS.path, (".claude/settings.json", ".claude/settings.local.json")
    folder = settings.parent
    return base.Setup(
        folder=folder,
        hooks=base.Hooks(
            settings,
            {"type": "command", "timeout": 5},
            off=(settings, (("disableAllHooks",),), True),
            plugin_key=("enabledPlugins", "memd@memd"),
        ),
        server=base.Server(_STATE.path, fields={"type": "stdio"}),
        transcripts=(folder / "projects",),
        own_memory=base.OwnMemory(settings, (_MEMORY_SWITCH,), {}, in_projects, _memory_folders),
    )


def slug_of(folder: str) -> str:
    return re.sub("[^A-Za-z0-9]", "-", folder)


def _memory_folders(also: list[str]) -> dict[Path, str | None]:
    """Each project's memory folder, whether or not it exists yet, with the folder that it is the memory of.

    A slug can't be decoded, so it is compared with the folders that transcripts and settings name, and `also`.
    """
    setup = _setup()
    roots = set(map(_filed_under, set(_folders_named(setup))))
    candidates = _by_slug([*roots, *also])
    found = {folder: candidates.get(folder.parent.name) for folder in sorted(setup.transcripts[0].glob("*/memory"))}
    return found | {
        setup.transcripts[0] / slug_of(root) / "memory": root for root in roots if len(root) <= _LONGEST_SLUG
    }


def _memory_files(projects: Path, known: list[str]) -> Iterator[base.MemoryFile]:
    """The memories of each project that can be identified. An index says nothing that its files don't."""
    if projects.name != "projects" or _memory_is_off(projects.parent / "settings.json"):
        return
    candidates = _by_slug(known)
    for memory in sorted(projects.glob("*/memory")):
        if not (found := list(find_documents(memory, []))):
            continue
        slug, began = memory.parent.name, map(_filed_under, _folders_of(memory.parent.glob("*.jsonl")))
        if folder := next((root for root in began if slug_of(root) == slug), candidates.get(slug)):
            yield from (base.MemoryFile(file, folder) for file in found if not is_memory_index(file))


def _memory_is_off(settings: Path) -> bool:
    with suppress(OSError, ValueError):
        return parse_leniently(read_at_most(settings, LARGEST_DOCUMENT)).get(_MEMORY_SWITCH) is False
    return False


def _filed_under(folder: str) -> str:
    """Memory is filed under the repository's root, whichever folder the session began in."""
    in_repository = any((path / ".git").exists() for path in (Path(folder), *Path(folder).parents))
    return workspace_of(folder).root if in_repository else folder


def _by_slug(folders: Iterable[str]) -> dict[str, str]:
    """These folders and their parents."""
    return {slug_of(str(path)): str(path) for folder in folders for path in (Path(folder), *Path(folder).parents)}


def _folders_named(setup: base.Setup) -> Iterator[str]:
    with suppress(OSError, ValueError, AttributeError, TypeError):
        yield from (
            folder for folder in json.loads(_STATE.path.read_bytes()).get("projects", {}) if folder.startswith("/")
        )
    yield from _folders_of(setup.transcripts[0].glob("*/*.jsonl"))


def _folders_of(transcripts: Iterable[Path]) -> Iterator[str]:
    """The folder in which each session began."""
    for transcript in transcripts:
        with suppress(OSError), transcript.open("rb") as lines:
            for line in islice(lines, 50):
                with suppress(ValueError, AttributeError):
                    if (folder := json.loads(line).get("cwd")).startswith("/"):
                        yield folder
                        break


def _check_memory(read: base.ReadSetting, files: list[Path]) -> base.Fault | None:
    given = {"this shell": os.getenv(_FORCES_MEMORY)} | {str(file): read(file, "env", _FORCES_MEMORY) for file in files}
    if forced := [place for place, value in given.items() if str(value).lower() in ("0", "false")]:
        return f"its own memory is on beside memd's, by {_FORCES_MEMORY} in {', '.join(forced)}", "remove that variable"
    return None


AGENT = base.Agent(
    name="claude-code",
    title="Claude Code",
    program="claude",
    transcript=TranscriptFormat(recognises, read_line),
    hook=base.HookDialect(
        events=base.USUAL_EVENTS,
        fetch_event="PreToolUse",
        fetch_tools="Bash|WebFetch",
        failure_events={"PostToolUseFailure": ("error",)},
        shell_tools="|".join(_SHELL_TOOLS),
        limits={"max_chars": 10_000},
        file=_SETTINGS,
        borrowing=base.Borrowing(variable="CLAUDECODE"),
    ),
    mcp=base.McpDialect(
        "claude(?!-ai|.desktop)", project_variable="CLAUDE_PROJECT_DIR", session_variable="CLAUDE_CODE_SESSION_ID"
    ),
    setup=_setup,
    advice="Hooks run only in trusted folders. With `claude -p`, tools need `--allowedTools mcp__memd`.",
    memory_files=_memory_files,
    check_memory=_check_memory,
)
