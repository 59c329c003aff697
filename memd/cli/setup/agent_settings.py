"""The edits that put memd into an agent's settings, and those that take it out."""

import re
import shlex
from pathlib import Path

from memd.cli.setup.agents import Agent
from memd.cli.setup.jsonc import Step
from memd.cli.setup.programs import PLACES, pinned_environment, program
from memd.cli.setup.settings_file import SettingsFile
from memd.config import absolute
from memd_client import locations
from memd_client.agents import EVENTS, FETCH_EVENTS

_OUR_COMMAND = re.compile(r"""(?:^|[\s/'"])memd-hook['"]?\s+(?:claude-code|codex|gemini)\b""")
_TRANSCRIPTS = ("sources", "transcripts")
_MEMORY_TOOL = "MEMD_MCP_MEMORY_TOOL"
_READING_RULE = {
    "mcpName": "memd",
    "toolName": "*",
    "toolAnnotations": {"readOnlyHint": True},
    "decision": "allow",
    "priority": 100,
}


class Plan(dict[Path, SettingsFile]):
    """The files that are being edited, each read when it is first asked for."""

    def __missing__(self, path: Path) -> SettingsFile:
        document = self[path] = SettingsFile(path)
        return document

    @property
    def config(self) -> SettingsFile:
        return self[Path(locations.config_file())]

    def changed(self) -> list[SettingsFile]:
        return [document for document in self.values() if document.changes]


def wire(plan: Plan, agent: Agent, *, memory_tool: bool, resources: bool) -> None:
    hooks, environment = plan[agent.hooks_file], pinned_environment()
    words = ["env", *(f"{name}={value}" for name, value in environment.items())] if environment else []
    # Without the last part, a missing program would block every prompt in Gemini.
    command = f"{shlex.join([*words, str(program('memd-hook')), agent.name])} 2>/dev/null || true"
    handler = {"type": "command", "command": command, "timeout": agent.hook_timeout}
    events = hook_events(agent, resources=resources)
    change = f"hooks on {', '.join(events)}"
    for event, group in events.items():
        # In place, since Codex files its trust in a hook under the hook's position.
        if ours := our_hooks(hooks, event):
            hooks.put([*ours[0], "command"], command, change)
        else:
            hooks.put(
                ["hooks", event, len(hooks.container(list, "hooks", event))], {**group, "hooks": [handler]}, change
            )
    if not resources:
        _remove_hooks(hooks, FETCH_EVENTS[agent.name][0], "remove the hook for resources, which are off")

    servers, entry = plan[agent.mcp_file], [agent.mcp_key, "memd"]
    present = servers.container(dict, *entry, "env")
    users_own = {name: value for name, value in present.items() if name not in (*PLACES, _MEMORY_TOOL)}
    environment = users_own | environment | ({_MEMORY_TOOL: "true"} if memory_tool else {})
    server = {"type": "stdio"} if agent.name == "claude-code" else {}
    wanted = {
        **server,
        **servers.container(dict, *entry),
        "command": str(program("memd-mcp")),
        "args": [],
        "env": environment,
    }
    servers.put(entry, {key: value for key, value in wanted.items() if value != {}}, "the MCP server memd")

    if agent.policy_file:
        plan[agent.policy_file].put(["rule"], [_READING_RULE], "let the tools that only read run without asking")

    watched = _watched(plan)
    if agent.transcripts not in map(absolute, watched):
        plan.config.put(_TRANSCRIPTS, [*watched, str(agent.transcripts)], "the transcript folders to read")


def unwire(plan: Plan, agent: Agent) -> None:
    hooks = plan[agent.hooks_file]
    for event in hooks.get("hooks") if isinstance(hooks.get("hooks"), dict) else ():
        _remove_hooks(hooks, event, "remove memd's hooks")
    plan[agent.mcp_file].put([agent.mcp_key, "memd"], None, "remove the MCP server memd")
    if agent.policy_file:
        plan[agent.policy_file].put(["rule"], None, "remove the rule for memd's tools")


def stop_reading(plan: Plan, agent: Agent) -> None:
    rest = [folder for folder in _watched(plan) if absolute(folder) != agent.transcripts]
    if rest != _watched(plan):
        plan.config.put(_TRANSCRIPTS, rest or None, "stop reading transcripts")


def hook_events(agent: Agent, *, resources: bool) -> dict[str, dict[str, str]]:
    """Each event that memd needs, with what narrows it."""
    event, tools = FETCH_EVENTS[agent.name]
    return {name: {} for name in EVENTS[agent.name]} | ({event: {"matcher": f"^({tools})$"}} if resources else {})


def our_hooks(hooks: SettingsFile, event: str) -> list[list[Step]]:
    """The place of each of memd's handlers for an event."""
    groups = hooks.get("hooks", event)
    return [
        ["hooks", event, group_number, "hooks", number]
        for group_number, group in enumerate(groups if isinstance(groups, list) else ())
        if isinstance(group, dict) and isinstance(group.get("hooks"), list)
        for number, handler in enumerate(group["hooks"])
        if isinstance(handler, dict) and _OUR_COMMAND.search(str(handler.get("command")))
    ]


def _remove_hooks(hooks: SettingsFile, event: str, change: str) -> None:
    for place in reversed(our_hooks(hooks, event)):
        alone = len(hooks.get(*place[:-1])) == 1
        hooks.put(place[:-2] if alone else place, None, change)


def _watched(plan: Plan) -> list[str]:
    if isinstance(folders := plan.config.get(*_TRANSCRIPTS), str):
        return [folder.strip() for folder in folders.split(",") if folder.strip()]
    return list(map(str, plan.config.container(list, *_TRANSCRIPTS)))
