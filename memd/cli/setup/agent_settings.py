"""The edits that put memd into an agent's settings, and those that take it out."""

import re
import shlex
import shutil
from pathlib import Path
from typing import Any

from memd.agents import AGENTS
from memd.agents.base import Agent
from memd.cli.setup.jsonc import Step
from memd.cli.setup.programs import PATH_VARIABLES, pinned_environment, program
from memd.cli.setup.settings_file import SettingsFile
from memd.config import absolute
from memd_client import locations

_OUR_COMMAND = re.compile(rf"""(?:^|[\s/'"])memd-hook['"]?\s+(?:{"|".join(AGENTS)})\b""")
_TRANSCRIPTS = ("sources", "transcripts")
_MEMORY_TOOL = "MEMD_MCP_MEMORY_TOOL"


class Plan(dict[Path, SettingsFile]):
    """The files that are being edited, each read when it is first asked for."""

    def __missing__(self, path: Path) -> SettingsFile:
        document = self[path] = SettingsFile(path)
        return document

    @property
    def config(self) -> SettingsFile:
        return self[Path(locations.config_file())]

    def setting(self, file: Path, *key: Step) -> Any:
        return self[file].get(*key)

    def changed(self) -> list[SettingsFile]:
        return [document for document in self.values() if document.changes]


def is_installed(agent: Agent) -> bool:
    return agent.setup().folder.is_dir() or shutil.which(agent.program) is not None


def add_entries(plan: Plan, agent: Agent, *, memory_tool: bool, resources: bool) -> None:
    setup = agent.setup()
    hooks, environment = plan[setup.hooks_file], pinned_environment()
    words = ["env", *(f"{name}={value}" for name, value in environment.items())] if environment else []
    # Without the last part, a missing program would block every prompt in Gemini.
    command = f"{shlex.join([*words, str(program('memd-hook')), agent.name])} 2>/dev/null || true"
    handler = {"type": "command", "command": command, "timeout": setup.hook_timeout}
    events = hook_events(agent, resources=resources)
    change = f"hooks on {', '.join(events)}"
    for event, group in events.items():
        # In place, since Codex files its trust in a hook under the hook's position.
        if ours := our_hooks(hooks, event):
            hooks.put([*ours[0], "command"], command, change)
            if is_outdated(hooks, ours[0], group):
                hooks.put([*ours[0][:-2], "matcher"], group["matcher"], change)
        else:
            hooks.put(
                ["hooks", event, len(hooks.container(list, "hooks", event))], {**group, "hooks": [handler]}, change
            )
    if agent.hook.fetch_event not in events:
        _remove_hooks(hooks, agent.hook.fetch_event, "remove the hook for resources, which are off")

    servers, entry = plan[setup.mcp_file], [setup.mcp_key, "memd"]
    present = servers.container(dict, *entry, "env")
    users_own = {name: value for name, value in present.items() if name not in (*PATH_VARIABLES, _MEMORY_TOOL)}
    environment = users_own | environment | ({_MEMORY_TOOL: "true"} if memory_tool else {})
    wanted = dict(setup.mcp_fields) | servers.container(dict, *entry)
    wanted |= {"command": str(program("memd-mcp")), "args": [], "env": environment}
    servers.put(entry, {key: value for key, value in wanted.items() if value != {}}, "the MCP server memd")

    if setup.policy:
        file, key, rules = setup.policy
        plan[file].put([key], rules, "let the tools that only read run without asking")

    watched = _watched(plan)
    if unread := [str(folder) for folder in setup.transcripts if folder not in map(absolute, watched)]:
        plan.config.put(_TRANSCRIPTS, [*watched, *unread], "the transcript folders to read")


def remove_entries(plan: Plan, agent: Agent) -> None:
    setup = agent.setup()
    hooks = plan[setup.hooks_file]
    for event in hooks.get("hooks") if isinstance(hooks.get("hooks"), dict) else ():
        _remove_hooks(hooks, event, "remove memd's hooks")
    plan[setup.mcp_file].put([setup.mcp_key, "memd"], None, "remove the MCP server memd")
    if setup.policy:
        plan[setup.policy[0]].put([setup.policy[1]], None, "remove the rule for memd's tools")


def stop_reading(plan: Plan, agent: Agent) -> None:
    rest = [folder for folder in _watched(plan) if absolute(folder) not in agent.setup().transcripts]
    if rest != _watched(plan):
        plan.config.put(_TRANSCRIPTS, rest or None, "stop reading transcripts")


def hook_events(agent: Agent, *, resources: bool) -> dict[str, dict[str, str]]:
    """Each event that memd needs, with what narrows it."""
    hook = agent.hook
    # Where one event serves both, the tools that can fetch include the shell.
    tools = {hook.failure_event: hook.shell_tools} | ({hook.fetch_event: hook.fetch_tools} if resources else {})
    return {name: {} for name in hook.events} | {name: {"matcher": f"^({its})$"} for name, its in tools.items()}


def is_outdated(hooks: SettingsFile, place: list[Step], group: dict[str, str]) -> bool:
    """Whether a handler's group matches other tools than it should. One that has the user's hooks too is theirs."""
    return bool(group) and len(hooks.get(*place[:-1])) == 1 and hooks.get(*place[:-2], "matcher") != group["matcher"]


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
