"""The description of an agent, which each agent's file fills in. The rest of memd reads it instead of testing names."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from memd.sources.transcripts.formats import TranscriptFormat

ReadSetting = Callable[..., Any]  # given a file and the steps of a key; None if it isn't set
HookPlaces = dict[str, list[list[str | int]]]  # by event, the keys of memd's handlers in the hooks file
Fault = tuple[str, str]  # what is wrong, and the fix

SESSION_EVENTS = {"SessionStart": "session_start", "SessionEnd": "session_end"}
TURN_EVENTS = {"UserPromptSubmit": "auto_recall", "Stop": "turn_end", "PostCompact": "session_compact"}
USUAL_EVENTS = SESSION_EVENTS | TURN_EVENTS  # Claude Code's, which others have adopted


class HookDialect(NamedTuple):
    """An agent's hook events and payload fields. Plain data, because `make docs` copies it to the client."""

    events: dict[str, str]  # the daemon's method for each
    fetch_event: str  # of a tool's run; hooked while resources are on
    fetch_tools: str  # a pattern for the tools that can fetch
    failure_event: str  # after a command has failed, or after every one if the agent has no such event
    shell_tools: str  # a pattern for the tools that run commands
    failure_output: tuple[str, ...]  # the keys of the command's output in that event's payload
    failure_signs: tuple[str, ...]  # lower case; if given, output that holds none of these is of a command that passed
    limits: dict[str, int]  # past these, the model gets a file's path instead of the text
    reply: str = "last_assistant_message"  # the field with the agent's answer, at the end of a turn
    context_tag: str = ""  # the element in which the agent puts hook text before a prompt


class McpDialect(NamedTuple):
    """How `memd-mcp` tells an agent, and finds its project and session. Plain data, like `HookDialect`."""

    client_name: str  # a word of its `clientInfo`, in lower case
    project_variable: str = ""
    session_field: str = ""  # in a call's `_meta`
    session_variable: str = ""  # only a hint, since it can be stale


class OwnMemory(NamedTuple):
    """An agent's built-in memory, which `memd setup --memory-backend` imports and turns off."""

    settings_file: Path
    key: tuple[str, ...]  # false turns it off
    files: dict[Path, str]  # single files to import, each with its path in memd
    project_settings: tuple[str, ...] = ()  # a project's files that can turn it back on
    # Given the known projects: its memory folders, each with its project's folder. Only these are copied back.
    folders: Callable[[list[str]], dict[Path, str | None]] | None = None


class MemoryFile(NamedTuple):
    """A file of an agent's built-in memory, which memd reads for the other agents."""

    path: Path
    folder: str | None  # of its project; None if the agent loads it in every project


class Setup(NamedTuple):
    """Where an agent keeps its settings and transcripts, and what setup writes there."""

    folder: Path
    hooks_file: Path
    hook_timeout: int  # in the agent's own unit
    hooks_off: tuple[Path, tuple[tuple[str, ...], ...], bool]  # a setting, by each name; the value for off
    mcp_file: Path
    mcp_key: str
    transcripts: tuple[Path, ...]
    mcp_fields: tuple[tuple[str, str], ...] = ()  # of the server's entry, besides the usual ones
    policy: tuple[Path, str, object] | None = None  # a file, key and value that allow the read-only tools
    own_memory: OwnMemory | None = None


class Agent(NamedTuple):
    """Everything that memd knows about one coding agent."""

    name: str  # on the command line, and stored with messages and transcript positions
    title: str
    program: str
    transcript: TranscriptFormat
    hook: HookDialect
    mcp: McpDialect
    setup: Callable[[], Setup]  # a function, since the environment moves the files
    advice: str  # what setup leaves to the user
    command_output: Callable[[str], str] = str  # what a command printed, given the tool's result
    # Given a watched folder of transcripts, which may be another agent's, and the known projects' folders.
    memory_files: Callable[[Path, list[str]], Iterable[MemoryFile]] = lambda *_: ()
    # For `memd doctor`. The second is given the settings files that apply.
    check_approval: Callable[[ReadSetting, HookPlaces], Fault | None] | None = None
    check_memory: Callable[[ReadSetting, list[Path]], Fault | None] | None = None
