"""The checks that `memd doctor` makes of one agent. They run the commands that its settings name."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memd import disk
from memd.agents.base import Agent, Extension, HookDialect, Hooks, OwnMemory, Server
from memd.cli.setup import extensions
from memd.cli.setup.agent_settings import Plan, file_in_projects, is_set_up
from memd.cli.setup.finding import Finding
from memd.cli.setup.hook_entries import HookEntries, hook_events
from memd.cli.setup.manifest import Manifest
from memd_client.agents import PROBE

_TIMEOUT = 30  # seconds
_ANSWERS = "the installed command reaches the daemon"


def check_agent(agent: Agent, report: dict[str, Any], folders: list[str], resources: bool) -> Iterator[Finding]:
    plan, setup, again = Plan(), agent.setup(), _again(agent)
    if setup.files and not is_set_up(agent):
        yield _not_set_up(plan, agent)
        return
    if setup.hooks and agent.hook:
        yield _hooks(plan, agent, agent.hook, setup.hooks, report["pid"], resources)
    if setup.extension:
        yield _extension(plan, agent, setup.extension, report["pid"])
    if setup.server and (
        fault := _server_fault(plan.setting(setup.server.file, setup.server.key, "memd"), setup.server)
    ):
        yield Finding(f"{agent.title} tools", "failed", fault, again)
    elif setup.server:
        yield Finding(f"{agent.title} tools", "ok", "the installed server answers")
    if unread := [str(folder) for folder in setup.transcripts if str(folder) not in report["transcripts"]]:
        detail = f"{file_in_projects(agent) or unread[0]} is not read"
        yield Finding(f"{agent.title} transcripts", "warning", detail, again)
    elif name := file_in_projects(agent):
        yield Finding(f"{agent.title} transcripts", "ok", f"{name} is read where setup ran and in known projects")
    if setup.own_memory and str(setup.folder) in Manifest.load().backends:
        yield _own_memory(plan, agent, setup.own_memory, folders)


def _again(agent: Agent) -> str:
    return f"`memd setup {agent.name}`"


def _not_set_up(plan: Plan, agent: Agent) -> Finding:
    setup = agent.setup()
    if setup.hooks and setup.hooks.plugin_key and plan.setting(setup.hooks.file, *setup.hooks.plugin_key) is True:
        return Finding(agent.title, "ok", "memd's plugin is on")
    was_set_up = str(setup.files[0]) in Manifest.load().files
    return Finding(agent.title, "failed" if was_set_up else "warning", "memd is not in its settings", _again(agent))


def _hooks(plan: Plan, agent: Agent, hook: HookDialect, form: Hooks, pid: int, resources: bool) -> Finding:
    entries, events = HookEntries(plan[form.file], form), hook_events(hook, resources=resources)
    places, check = {event: entries.places(event) for event in events}, f"{agent.title} hooks"
    if form.off:
        file, names, off = form.off
        key = next((name for name in names if plan.setting(file, *name) is not None), names[0])
        if plan.setting(file, *key) is off:
            return Finding(check, "failed", f"{'.'.join(key)} turns hooks off", f"remove it from {file}")
    commands = {entries.command_at(place) for found in places.values() for place in found}
    faults = [f"no hook on {event}" for event, found in places.items() if not found]
    faults += [
        f"the hook on {event} is for other tools"
        for event, narrowing in events.items()
        if places[event] and entries.is_outdated(places[event][0], narrowing)
    ]
    faults += filter(None, (_hook_fault(command, pid) for command in commands))
    if faults:
        return Finding(check, "failed", "; ".join(faults), _again(agent))
    if agent.check_approval and (unapproved := agent.check_approval(plan.setting, places)):
        return Finding(check, "warning", *unapproved)
    if hook.fetch_event not in places and entries.places(hook.fetch_event):
        return Finding(check, "warning", f"resources are off, so the hook on {hook.fetch_event} is idle", _again(agent))
    return Finding(check, "ok", _ANSWERS)


def _extension(plan: Plan, agent: Agent, extension: Extension, pid: int) -> Finding:
    document, check = plan[extension.file], f"{agent.title} hooks"
    words = extensions.installed_command(document)
    if fault := _hook_fault(shlex.join(words), pid) if words else f"{extension.file} is not memd's extension":
        return Finding(check, "failed", fault, _again(agent))
    if document.text != extensions.module_text(extension, words):
        return Finding(check, "warning", f"{extension.file} differs from this install's", _again(agent))
    return Finding(check, "ok", _ANSWERS)


def _hook_fault(command: str, pid: int) -> str:
    """Why an installed hook command fails, if it does. It hides its failures, so only an answer shows that it works."""
    try:
        path = next(word for word in shlex.split(command) if word.endswith("memd-hook"))
        answer = _output(["/bin/sh", "-c", command], {"hook_event_name": PROBE}, {"MEMD_HOOK_DEADLINE_MS": "20000"})
    except (OSError, ValueError, StopIteration, subprocess.TimeoutExpired) as error:
        return f"`{command}` could not run: {disk.cause(error)}"
    if answer.strip() == str(pid):
        return ""
    if os.path.isabs(path) and not os.access(path, os.X_OK):
        return f"{path} is missing"
    return f"{path} reaches another daemon" if answer.strip().isdigit() else f"{path} does not answer"


def _server_fault(server: Any, form: Server) -> str:
    if not isinstance(server, dict) or not server.get("command"):
        return "no MCP server memd"
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_topic"}}
    try:
        words = [server["command"], *server.get(form.arguments_key, ())] if form.arguments_key else server["command"]
        answer = _output(words, request, server.get(form.variables_key, {}))
        result = json.loads(answer)["result"]
        return str(result["content"][0]["text"]) if result["isError"] else ""
    except OSError as error:
        return f"{server['command']}: {disk.cause(error)}"
    except (ValueError, LookupError, TypeError, subprocess.TimeoutExpired):
        return f"{server['command']} does not answer"


def _output(command: list[str], request: object, environment: dict[str, str]) -> str:
    """What the command prints when it is given the request as a line of JSON."""
    line = json.dumps(request).encode() + b"\n"
    done = subprocess.run(command, input=line, env=os.environ | environment, capture_output=True, timeout=_TIMEOUT)
    return done.stdout.decode(errors="replace")


def _own_memory(plan: Plan, agent: Agent, memory: OwnMemory, folders: list[str]) -> Finding:
    check, file, key = f"{agent.title} memory", memory.settings_file, memory.key
    files = [Path(root, name) for root in dict.fromkeys([os.getcwd(), *folders]) for name in memory.project_settings]
    turned_on = [] if plan.setting(file, *key) is False else [str(file)]
    turned_on += [str(found) for found in files if found != file and plan.setting(found, *key) is True]
    if agent.check_memory and (fault := agent.check_memory(plan.setting, [file, *files])):
        return Finding(check, "failed", *fault)
    if turned_on:
        detail = f"its own memory is on beside memd's, by {', '.join(turned_on)}"
        return Finding(check, "failed", detail, f"set {'.'.join(key)} to false there")
    return Finding(check, "ok", "memd holds it")
