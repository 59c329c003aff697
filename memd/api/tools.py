"""The tools that agents get over MCP: some methods, with the parameters that a model needs.

`python -m memd.api.tools` prints the list that `memd-mcp` serves.
"""

import json
from typing import Any, NamedTuple

from memd.api.table import METHODS, schema


class Tool(NamedTuple):
    """An MCP tool: the parameters of its method that a model gets, and its description."""

    fields: tuple[str, ...]
    description: str
    destructive: bool = False


TOOLS = {
    "recall": Tool(
        ("query", "limit", "kind", "tags", "only_project", "archived", "since", "until"),
        "Search the user's notes and earlier sessions with any coding agent, by words and by meaning. Use it when "
        "an earlier decision, fix or preference may matter. A hit with a relevance under 0.7 is doubtful.",
    ),
    "fact_search": Tool(
        ("query", "limit"),
        "Like recall, but only what the user stated or kept (notes and their own messages), and only what likely fits.",
    ),
    "get": Tool(("id",), "Read one note or message whole, by its id, with the notes linked to it."),
    "sessions": Tool(
        ("since", "until", "only_project", "limit", "id"),
        "List earlier sessions with what was asked and done, newest first. With id, read that one.",
    ),
    "blame": Tool(("path", "line"), "Why a file or line is as it is: the turns that changed it, and their commits."),
    "remember": Tool(
        ("text", "project", "tags", "title", "kind", "about", "supersedes", "expires_in"),
        "Keep a decision, preference or lesson for later sessions, as one statement that makes sense alone. "
        'Give project "." for what holds only in this project; without it the note holds everywhere. '
        "Name in supersedes any note that it corrects.",
    ),
    "forget": Tool(("id",), "Archive a record that is wrong or unwanted. The user can restore it.", destructive=True),
    "mark_outdated": Tool(
        ("id", "undo"), "Mark an earlier turn as wrong or no longer true, so that it isn't given again."
    ),
    "resolve": Tool(("id", "both"), "Save the user's answer on which of two contested notes is right."),
    "observe_memory_usage": Tool(
        ("memory_ids", "context_tags"), "Report records that helped, so that they don't fade."
    ),
    "get_rules": Tool(("names",), "Read the user's rules for this project, or those with the given titles."),
    "get_persona": Tool(("name",), "Read the user's traits and how they want you to write, or a colleague's traits."),
    "get_topic": Tool(("name",), "Read a topic and its notes by title, or list the topics."),
    "configure_auto_recall": Tool(
        ("enabled", "mode", "relevance_threshold", "max_results", "min_interval"),
        "Show or, when the user asks, change how memories are added to prompts.",
    ),
    "resource": Tool(
        ("name",),
        "Read the stored copy of a GitHub issue, pull request or repository that a session has mentioned, with its "
        "comments and the time it was fetched. It uses no network, so it may be out of date.",
    ),
    "memory": Tool(
        (
            *("command", "path", "view_range", "file_text", "old_str", "new_str"),
            *("insert_line", "insert_text", "old_path", "new_path"),
        ),
        "Your memory files, kept across sessions and shared with the user's other agents. /memories holds what is "
        "true everywhere, and /memories/projects/<key> one project's; viewing /memories names this project's folder. "
        "A file is not empty, and at most 100 KB.",
        destructive=True,
    ),
}
# Parameters that a model gives as text, since it knows the date but not the epoch.
TIMES = {"since": "A date, an age such as 7d, or `yesterday`", "until": "The same; exclusive"}
# In place of the method's own, which speaks of parameters that the tool lacks.
_REQUIRED = {"forget": {"id": {"type": "string", "description": "A record's id"}}}
_ALWAYS_LOADED = ("recall", "remember", "memory")  # Claude Code shows a model only the names of the others


def tool_list() -> str:
    return json.dumps([_described(name, tool) for name, tool in TOOLS.items()], indent=2) + "\n"


def input_schema(name: str) -> dict[str, Any]:
    whole, fields, required = schema(METHODS[name].params), TOOLS[name].fields, _REQUIRED.get(name, {})
    times = {field: {"type": "string", "description": TIMES[field]} for field in fields if field in TIMES}
    return {
        "type": "object",
        "properties": {field: _plain(whole["properties"][field]) for field in fields} | times | required,
        "required": [field for field in fields if field in whole["required"] or field in required],
    }


def _described(name: str, tool: Tool) -> dict[str, Any]:
    return {
        "name": name,
        "description": tool.description,
        "inputSchema": input_schema(name),
        "annotations": {
            "readOnlyHint": METHODS[name].read_only,
            "destructiveHint": tool.destructive,
            "openWorldHint": False,
        },
        **({"_meta": {"anthropic/alwaysLoad": True}} if name in _ALWAYS_LOADED else {}),
    }


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    """One type and no limits: some model APIs refuse unions, and the daemon checks the rest."""
    options = [option for option in field.get("anyOf", ()) if option.get("type") != "null"]
    field = {**(options[0] if options else {}), **field}
    plain: dict[str, Any] = {key: field[key] for key in ("type", "enum", "description") if key in field}
    return {"type": "string", **plain, **({"items": _plain(field["items"])} if "items" in field else {})}


if __name__ == "__main__":
    print(tool_list(), end="")
