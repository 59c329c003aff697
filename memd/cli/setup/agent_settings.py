"""The edits that put memd into an agent's settings, and those that take it out."""

import shutil
from pathlib import Path
from typing import Any

from memd.agents import AGENTS
from memd.agents.base import Agent, Server
from memd.cli.setup import extensions
from memd.cli.setup.hook_entries import HookEntries, hook_command, hook_events
from memd.cli.setup.jsonc import Step
from memd.cli.setup.programs import PATH_VARIABLES, command, pinned_environment
from memd.cli.setup.settings_file import SettingsFile
from memd.config import absolute
from memd_client import locations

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
    folder = agent.setup().folder
    return (folder.is_dir() and not _holds_only_others_hooks(folder, agent)) or shutil.which(agent.program) is not None


def _holds_only_others_hooks(folder: Path, agent: Agent) -> bool:
    """Whether an agent's folder is there only for another's hooks, as Copilot CLI's is for VS Code's."""
    others = [hooks.file for other in AGENTS.values() if other is not agent and (hooks := other.setup().hooks)]
    return any(list(folder.iterdir()) == [file.parent] for file in others if file.parent.parent == folder) and not any(
        file.exists() for file in agent.setup().files
    )


def is_set_up(agent: Agent) -> bool:
    """Whether any of its files has an entry of memd's."""
    remove_entries(trial := Plan(), agent)
    return bool(trial.changed())


def add_entries(plan: Plan, agent: Agent, *, memory_tool: bool, resources: bool) -> None:
    setup = agent.setup()
    if setup.hooks and agent.hook:
        hooks, events = HookEntries(plan[setup.hooks.file], setup.hooks), hook_events(agent.hook, resources=resources)
        hooks.add(hook_command(agent), events)
        if agent.hook.fetch_event and agent.hook.fetch_event not in events:
            hooks.remove("remove the hook for resources, which are off", agent.hook.fetch_event)
    if setup.extension:
        # pi and Oh-My-Pi can share a folder. One module then serves both, and tells the hook which is running it.
        first = next(other for other in AGENTS.values() if other.setup().extension == setup.extension)
        extensions.add(plan[setup.extension.file], setup.extension, hook_command(first))
    if setup.server:
        _add_server(plan[setup.server.file], setup.server, memory_tool=memory_tool)
    if setup.policy:
        file, key, rules = setup.policy
        plan[file].put([key], rules, "let the tools that only read run without asking")

    watched = _watched(plan)
    if unread := [str(folder) for folder in histories_of(agent) if folder not in map(absolute, watched)]:
        plan.config.put(_TRANSCRIPTS, [*watched, *unread], "the transcript folders to read")


def remove_entries(plan: Plan, agent: Agent) -> None:
    setup = agent.setup()
    if setup.hooks:
        HookEntries(plan[setup.hooks.file], setup.hooks).remove("remove memd's hooks")
    if setup.extension:
        extensions.remove(plan[setup.extension.file])
    if setup.server:
        plan[setup.server.file].put([setup.server.key, "memd"], None, "remove the MCP server memd")
    if setup.policy:
        plan[setup.policy[0]].put([setup.policy[1]], None, "remove the rule for memd's tools")


def file_in_projects(agent: Agent) -> str:
    """The name of its history, if it keeps one in each project's root."""
    return agent.transcript.history_file if agent.transcript and agent.transcript.in_projects else ""


def histories_of(agent: Agent) -> list[Path]:
    """What setup has memd read. This project's history is named, since memd may not know the project yet."""
    places = list(agent.setup().transcripts)
    if name := file_in_projects(agent):
        here = Path.cwd()
        root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
        places.append((here if (here / name).exists() else root) / name)
    return places


def stop_reading(plan: Plan, agent: Agent) -> None:
    places, name = agent.setup().transcripts, file_in_projects(agent)
    rest = [one for one in _watched(plan) if absolute(one) not in places and not (name and Path(one).name == name)]
    if rest != _watched(plan):
        plan.config.put(_TRANSCRIPTS, rest or None, "stop reading transcripts")


def _add_server(document: SettingsFile, form: Server, *, memory_tool: bool) -> None:
    entry = [form.key, "memd"]
    present = document.container(dict, *entry, form.variables_key)
    users_own = {name: value for name, value in present.items() if name not in (*PATH_VARIABLES, _MEMORY_TOOL)}
    environment = users_own | pinned_environment() | ({_MEMORY_TOOL: "true"} if memory_tool else {})
    words, wanted = command("memd-mcp"), dict(form.fields) | document.container(dict, *entry)
    wanted |= {"command": words[0], form.arguments_key: words[1:]} if form.arguments_key else {"command": words}
    wanted[form.variables_key] = environment
    document.put(entry, {key: value for key, value in wanted.items() if value != {}}, "the MCP server memd")


def _watched(plan: Plan) -> list[str]:
    if isinstance(folders := plan.config.get(*_TRANSCRIPTS), str):
        return [folder.strip() for folder in folders.split(",") if folder.strip()]
    return list(map(str, plan.config.container(list, *_TRANSCRIPTS)))
