"""The description of an agent, which each agent's file fills in. The rest of memd reads it instead of testing names."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memd.config import absolute
from memd.sources.transcripts.formats import TranscriptFormat

ReadSetting = Callable[..., Any]  # given a file and the steps of a key; None if it isn't set
HookPlaces = dict[str, list[list[str | int]]]  # by event, the keys of memd's handlers in the hooks file
Fault = tuple[str, str]  # what is wrong, and the fix

SESSION_EVENTS = {"SessionStart": "session_start", "SessionEnd": "session_end"}
TURN_EVENTS = {"UserPromptSubmit": "auto_recall", "Stop": "turn_end", "PostCompact": "session_compact"}
USUAL_EVENTS = SESSION_EVENTS | TURN_EVENTS  # Claude Code's, which others have adopted


class Place(NamedTuple):
    """A path below an agent's folder, which a variable can move."""

    variable: str
    folder: str  # without the variable
    name: str = ""

    @property
    def path(self) -> Path:
        return absolute(os.environ.get(self.variable) or self.folder) / self.name


class Borrowing(NamedTuple):
    """How to tell that an agent is running a hook that was set up for another."""

    lenders: tuple[str, ...] = ()  # whose hooks it runs too. The first that is set up answers, after its own
    variable: str = ""  # that it sets for its hooks
    field: str = ""  # that only its payloads have
    common_field: str = ""  # that others send too, so it counts only where nothing else tells


class HookDialect(NamedTuple):
    """An agent's hook events and payload fields. Plain data, because `make docs` copies it to the client."""

    events: dict[str, str]  # the daemon's method for each
    # The events after a command has failed, or after every one; each with the keys of the output in its payload.
    failure_events: dict[str, tuple[str, ...]]
    shell_tools: str = ""  # a pattern for the tools that run commands; empty if the hook must see every tool
    failure_signs: tuple[str, ...] = ()  # lower case; if given, output with none of these is of a command that passed
    success_signs: tuple[str, ...] = ()  # lower case
    fetch_event: str = ""  # of a tool's run; hooked while resources are on
    fetch_tools: str = ""  # a pattern for the tools that can fetch
    limits: Mapping[str, int] = {}  # past these, the model gets a file's path instead of the text
    fields: Mapping[str, str] = {}  # its names for payload fields, each with Claude Code's name
    context_tag: str = ""  # the element in which the agent puts hook text before a prompt
    answer: Literal["nested", "both", "cursor"] = "nested"  # where the text goes; "both" is at the top level too
    resume_keeps_briefing: bool = True
    holds_prompts_before: tuple[str, tuple[int, ...]] = ("", ())  # a field, and the first version to take prompt text
    file: Place = Place("", "")  # of its hooks, if an agent that borrows must know whether they are set up
    borrowing: Borrowing = Borrowing()


class McpDialect(NamedTuple):
    """How `memd-mcp` tells an agent, and finds its project and session. Plain data, like `HookDialect`."""

    client_name: str  # a pattern for the name in its `clientInfo`, in lower case
    project_variable: str = ""
    session_field: str = ""  # in a call's `_meta`
    session_variable: str = ""  # only a hint, since it can be stale
    in_project: bool = True  # or the folder that the server starts in means nothing
    briefing_in_instructions: bool = False  # for an agent that takes no text from a hook at the start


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


class Hooks(NamedTuple):
    """The settings file in which an agent lists commands to run, and the form of an entry."""

    file: Path
    fields: Mapping[str, object]  # of a handler, besides its command
    command_key: str = "command"
    grouped: bool = True  # handlers stand in groups that hold the matcher, and not directly under their event
    off: tuple[Path, tuple[tuple[str, ...], ...], bool] | None = None  # a setting, by each name; the value for off
    plugin_key: tuple[str, ...] = ()  # true there if memd's plugin for the agent is on


class Extension(NamedTuple):
    """A module that an agent loads in place of hooks, and which runs `memd-hook`."""

    file: Path
    source: str  # its name in `clients/extensions`


class Server(NamedTuple):
    """The settings file in which an agent lists MCP servers, and the form of an entry."""

    file: Path
    key: str = "mcpServers"
    fields: Mapping[str, object] = {}  # besides the command and its variables
    arguments_key: str = "args"  # empty if the command is a list
    variables_key: str = "env"


class Setup(NamedTuple):
    """Where an agent keeps its settings and transcripts, and what setup writes there."""

    folder: Path  # which shows that it is installed
    hooks: Hooks | None = None
    extension: Extension | None = None
    server: Server | None = None
    transcripts: tuple[Path, ...] = ()
    policy: tuple[Path, str, object] | None = None  # a file, key and value that allow the read-only tools
    own_memory: OwnMemory | None = None
    trailing_commas: tuple[Path, ...] = ()  # the JSON files in which it allows them

    @property
    def files(self) -> list[Path]:
        """The files that setup edits."""
        return [part[0] for part in (self.hooks, self.extension, self.server, self.policy) if part]


class Agent(NamedTuple):
    """Everything that memd knows about one coding agent."""

    name: str  # on the command line, and stored with messages and transcript positions
    title: str
    program: str
    setup: Callable[[], Setup]  # a function, since the environment moves the files
    advice: str = ""  # what setup leaves to the user
    transcript: TranscriptFormat | None = None
    hook: HookDialect | None = None
    mcp: McpDialect | None = None
    command_output: Callable[[str], str] = str  # what a command printed, given the tool's result
    # Given a watched folder of transcripts, which may be another agent's, and the known projects' folders.
    memory_files: Callable[[Path, list[str]], Iterable[MemoryFile]] | None = None
    # For `memd doctor`. The second is given the settings files that apply.
    check_approval: Callable[[ReadSetting, HookPlaces], Fault | None] | None = None
    check_memory: Callable[[ReadSetting, list[Path]], Fault | None] | None = None


def application_folder(name: str) -> Path:
    """The folder in which a desktop application keeps its settings."""
    if sys.platform == "darwin":
        return absolute("~/Library/Application Support") / name
    return Place("XDG_CONFIG_HOME", "~/.config", name).path
