"""The checks of `memd doctor`. Each uses the part that it checks, and names the fix for a failure."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memd import __version__
from memd.agents import AGENTS
from memd.cli.setup import service
from memd.cli.setup.agent_checks import check_agent
from memd.cli.setup.agent_settings import is_installed
from memd.cli.setup.finding import Finding
from memd.cli.setup.languages import SWITCH, language_advice
from memd.config import current_settings
from memd.core.errors import MemdError
from memd.core.github.references import host_of
from memd.core.text.formatting import counted
from memd_client import Client, locations
from memd_client import MemdError as ClientError
from memd_client.launch import service_command

_TIMEOUT = 30  # seconds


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
            yield from check_agent(agent, report, folders, resources.enabled) if is_installed(agent) else ()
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
