"""What agents' tools, and `memd setup`, call."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from memd.api.base import LONGEST_TEXT, Cwd, Label, Params, PathText, Result, Session, means

Line = Annotated[int, Meta(ge=-1, le=1 << 40)]
FileText = Annotated[str, Meta(max_length=LONGEST_TEXT)]


class CallTool(Params, frozen=True, kw_only=True):
    """The parameters of `call_tool`."""

    name: Label
    arguments: dict[str, Any] = field(default_factory=dict)
    cwd: Cwd = None
    agent: Label | None = None
    session: Annotated[Session | None, means("If the agent says; otherwise it is inferred")] = None
    likely_session: Annotated[Session | None, means("Decides between sessions that are equally likely")] = None
    caller: Annotated[Label | None, means("Tells one tool server from another")] = None


class Text(Result):
    """The result of `memory` and `call_tool`."""

    text: str


class MemoryCommand(Params, frozen=True, kw_only=True):
    """The parameters of `memory`."""

    command: Literal["view", "create", "str_replace", "insert", "delete", "rename"]
    path: Annotated[PathText | None, means("Under /memories; for every command but rename")] = None
    view_range: Annotated[tuple[Line, ...] | None, means("view: the first and last line, from 1; -1 is the end")] = None
    file_text: Annotated[FileText | None, means("create: the whole text")] = None
    overwrite: Annotated[bool, means("create: replace a file that exists")] = True
    old_str: Annotated[str | None, means("str_replace: text that stands in the file exactly once")] = None
    new_str: Annotated[FileText, means("str_replace: what takes its place")] = ""
    insert_line: Annotated[Line | None, means("insert: after this line; 0 is the top")] = None
    insert_text: Annotated[FileText | None, means("insert: the new lines")] = None
    old_path: Annotated[PathText | None, means("rename: the file or folder")] = None
    new_path: Annotated[PathText | None, means("rename: where it goes")] = None
    cwd: Cwd = None
    caller: Annotated[Label | None, means("Its edits fail if a file has changed since it last saw it")] = None


class MemoryFile(Result):
    """One file of the memory tool."""

    path: str
    text: str
    modified: float


class MemoryFiles(Result):
    """The result of `memory_files`."""

    files: list[MemoryFile]


class Projects(Params, frozen=True, kw_only=True):
    """The parameters of `projects`."""

    folders: Annotated[tuple[PathText, ...], means("Absolute folders to identify, besides those already known")] = ()


class ProjectFolder(Result):
    """A folder, and the project that it is."""

    folder: str
    key: str
    name: str
    isolated: bool
    excluded: bool


class ProjectFolders(Result):
    """The result of `projects`."""

    folders: list[ProjectFolder]
