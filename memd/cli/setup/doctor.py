"""The checks of `memd doctor`. Each uses the part that it checks, and names the fix for a failure."""

import json
import os
import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from memd import __version__, disk
from memd.agents import AGENTS
from memd.agents.base import Agent, OwnMemory
from memd.cli.setup import service
from memd.cli.setup.agent_settings import Plan, hook_events, is_installed, is_outdated, our_hooks
from memd.cli.setup.languages import SWITCH, language_advice
from memd.cli.setup.manifest import Manifest
from memd.config import current_settings
from memd.core.errors import MemdError
from memd.core.github.references import host_of
from memd.core.text.formatting import counted
from memd_client import Client, locations
from memd_client import MemdError as ClientError
from memd_client.agents import PROBE
from memd_client.launch import service_command

_TIMEOUT = 30  # seconds


class Finding(NamedTuple):
    """The result of one check."""

    check: str
    state: Literal["ok", "warning", "failed"]
    detail: str
    fix: str = ""


def run_checks() -> Iterator[Finding]:
    try:
        resources = current_settings().resources
        if resources.enabled:
            host_of(resources.api_url)
    except MemdError as error:
        yield Finding("settings", "failed", error.message, "correct that setting, or remove it")
        return
    yield _service()
    try:
        with Client(timeout=_TIMEOUT) as client:
            client.call("recall", query="doctor", limit=1, rerank=False)  # which loads the model
            report, folders = client.call("status"), [found["folder"] for found in client.call("projects")["folders"]]
            damage = client.call("check_store")["faults"]
    except ClientError as error:
        yield Finding("daemon", "failed", str(error), f"`memd serve` shows why; the log is {locations.log_file()}")
        return
    yield from _daemon(report, damage)
    for agent in AGENTS.values():
        try:
            yield from _agent(agent, report, folders, resources.enabled) if is_installed(agent) else ()
        except MemdError as error:
            yield Finding(agent.title, "failed", error.message, "mend that file, then run `memd setup`")


def _service() -> Finding:
    found = service.state()
    if not found.files and not service_command():
        return Finding("service", "ok", "none; clients start the daemon themselves")
    if not found.loaded:
        fix = "`memd service install`, or `memd service uninstall` to do without"
        return Finding("service", "failed", f"{found.manager} has not loaded it", fix)
    if not found.current:
        return Finding("service", "warning", "its files differ from this install's", "`memd service install`")
    return Finding("service", "ok", f"loaded by {found.manager}")


def _daemon(report: dict[str, Any], damage: list[str]) -> Iterator[Finding]:
    running = f"memd {report['version']}, pid {report['pid']}"
    if report["version"] == __version__:
        yield Finding("daemon", "ok", running)
    else:
        fix = "`memd stop`, and keep one install"
        yield Finding("daemon", "failed", f"{running}, but this install is {__version__}", fix)

    model, problems = report["model"], report["problems"]
    cause = next((problem["cause"] for problem in problems if problem["path"] == model["name"]), "")
    if model["state"] == "unavailable":
        fix = "get online and run `memd stop`, or `memd config set model.embedding FOLDER`"
        yield Finding("model", "failed", f"{model['name']}: {cause}", fix)
    elif model["state"] != "ready":
        fix = "`memd config unset model.embedding`" if model["state"] == "off" else "`memd settle` waits for it"
        yield Finding("model", "warning", f"{model['state']}, so recall works on words only", fix)
    else:
        yield Finding("model", "warning" if cause else "ok", cause or model["name"])
    if advice := language_advice([Path(report["brain_dir"], "sessions"), *map(Path, report["transcripts"])]):
        yield Finding("language", "warning", advice, SWITCH)

    counts = f"{counted(report['counts']['notes'], 'note')}, {counted(report['counts']['messages'], 'message')}"
    if damage:
        fix = "memd now restores it; `memd status` then says what may be missing"
        yield Finding("store", "failed", f"memd.db is damaged: {damage[0]}", fix)
    elif others := [problem for problem in problems if problem["path"] != model["name"]]:
        named = "; ".join(f"{problem['path']}: {problem['cause']}" for problem in others[:5])
        detail = f"{counted(len(others), 'problem')}, such as {named}"
        yield Finding("store", "warning", detail, "`memd status` lists them")
    else:
        yield Finding("store", "ok", counts)

    if report["watching"]:
        yield Finding("watcher", "ok", ", ".join([report["brain_dir"], *report["transcripts"]]))
    else:
        fix = "raise fs.inotify.max_user_watches"
        yield Finding("watcher", "failed", "folders can't be watched, so changes show late", fix)


def _agent(agent: Agent, report: dict[str, Any], folders: list[str], resources: bool) -> Iterator[Finding]:
    plan, setup, again = Plan(), agent.setup(), f"`memd setup {agent.name}`"
    hooks, server = plan[setup.hooks_file], plan[setup.mcp_file].get(setup.mcp_key, "memd")
    events = hook_events(agent, resources=resources)
    places = {event: our_hooks(hooks, event) for event in events}
    if not any(places.values()) and not server:
        was_set_up = str(setup.hooks_file) in Manifest.load().files
        yield Finding(agent.title, "failed" if was_set_up else "warning", "memd is not in its settings", again)
        return

    commands = {hooks.get(*place, "command") for found in places.values() for place in found}
    faults = [f"no hook on {event}" for event, found in places.items() if not found]
    faults += [
        f"the hook on {event} is for other tools"
        for event, group in events.items()
        if places[event] and is_outdated(hooks, places[event][0], group)
    ]
    faults += filter(None, (_hook_fault(command, report["pid"]) for command in commands))
    file, names, off = setup.hooks_off
    key = next((name for name in names if plan[file].get(*name) is not None), names[0])
    check, fetch_event = f"{agent.title} hooks", agent.hook.fetch_event
    if plan[file].get(*key) is off:
        yield Finding(check, "failed", f"{'.'.join(key)} turns hooks off", f"remove it from {file}")
    elif faults:
        yield Finding(check, "failed", "; ".join(faults), again)
    elif agent.check_approval and (unapproved := agent.check_approval(plan.setting, places)):
        yield Finding(check, "warning", *unapproved)
    elif fetch_event not in places and our_hooks(hooks, fetch_event):
        yield Finding(check, "warning", f"resources are off, so the hook on {fetch_event} is idle", again)
    else:
        yield Finding(check, "ok", "the installed command reaches the daemon")

    if fault := _server_fault(server):
        yield Finding(f"{agent.title} tools", "failed", fault, again)
    else:
        yield Finding(f"{agent.title} tools", "ok", "the installed server answers")
    if unread := [str(folder) for folder in setup.transcripts if str(folder) not in report["transcripts"]]:
        yield Finding(f"{agent.title} transcripts", "warning", f"{unread[0]} is not read", again)
    if setup.own_memory and str(setup.folder) in Manifest.load().backends:
        yield _own_memory(plan, agent, setup.own_memory, folders)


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


def _server_fault(server: Any) -> str:
    if not isinstance(server, dict) or not server.get("command"):
        return "no MCP server memd"
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_topic"}}
    try:
        answer = _output([server["command"], *server.get("args", ())], request, server.get("env", {}))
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
