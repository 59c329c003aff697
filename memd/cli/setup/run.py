"""`memd setup` and `memd uninstall`: plan, show, ask, and only then change anything."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path

import click

from memd.agents import AGENTS
from memd.agents.base import Agent
from memd.cli import output
from memd.cli.output import say
from memd.cli.setup import memory_migration, service
from memd.cli.setup.agent_settings import (
    Plan,
    add_entries,
    file_in_projects,
    histories_of,
    is_installed,
    remove_entries,
    stop_reading,
)
from memd.cli.setup.first_run import show_what_was_found
from memd.cli.setup.languages import offer_multilingual_model
from memd.cli.setup.manifest import Manifest
from memd.config import current_settings
from memd.core.errors import MemdError
from memd.core.text.formatting import counted
from memd_client import Client, locations
from memd_client import MemdError as ClientError
from memd_client.client import stop_daemon


def set_up(names: Sequence[str], memory_backend: str | None, *, dry_run: bool, yes: bool) -> bool:
    """Add memd to the agents' settings. False if an agent had to be left out."""
    agents = [AGENTS[name] for name in names] or list(filter(is_installed, AGENTS.values()))
    if not agents:
        raise MemdError("not_found", f"no agent was found; name one to set it up anyway: {', '.join(AGENTS)}")
    if memory_backend and (len(names) != 1 or agents[0].setup().own_memory is None):
        choices = " or ".join(name for name, agent in AGENTS.items() if agent.setup().own_memory)
        raise MemdError("invalid_params", f"--memory-backend needs one agent: {choices}")
    manifest, plan = Manifest.load(), Plan()
    resources = current_settings().resources.enabled
    trial = partial(add_entries, memory_tool=False, resources=resources)
    usable = [agent for agent in agents if _can_edit(agent, trial)]
    into_memd = memory_backend == "memd"
    switching = [agent for agent in usable if memory_backend and into_memd != _in_memd(manifest, agent)]
    for agent in usable:
        in_memd = into_memd if memory_backend else _in_memd(manifest, agent)
        add_entries(plan, agent, memory_tool=in_memd, resources=resources)
        if memory_backend:
            _set_own_memory(plan, manifest, agent, off=in_memd)
        if name := file_in_projects(agent):
            say(f"{agent.title}: memd reads {name} here and in every project that it knows, past and future.")
        elif folders := " and ".join(map(str, agent.setup().transcripts)):
            say(f"{agent.title}: memd reads its transcripts in {folders}, past and future.")
        if agent.memory_files and current_settings().sources.agent_memory and not in_memd:
            say(f"{agent.title}: memd reads its own memory too, for the other agents, and never changes it.")
    for agent in switching:
        say(f"{agent.title}: its memory is {'imported into memd' if into_memd else 'handed back'}.")
    histories = [folder for agent in usable for folder in histories_of(agent)]
    offer_multilingual_model(plan, histories, ask=not (dry_run or yes))
    if not plan.changed() and not switching:
        say("Nothing to change.")
    elif _confirmed(plan, dry_run=dry_run, yes=yes):
        for agent in switching:
            _move_memory(agent, into_memd=into_memd)
        for document in plan.changed():
            if backup := manifest.write(document):
                say(f"Backed up {backup}", dim=True)
        _finish(manifest, handed_back=switching if memory_backend == "native" else ())
        if plan.config.changes:
            stop_daemon(locations.socket_path())
        show_what_was_found()
        say("\nDone. `memd doctor` checks it all.")
        for agent in filter(attrgetter("advice"), usable):
            say(f"{agent.title}: {agent.advice}", bold=agent.check_approval is not None)
    return len(usable) == len(agents)


def uninstall(names: Sequence[str], *, dry_run: bool, yes: bool) -> bool:
    """Remove memd from the agents' settings. False if an agent had to be left out."""
    manifest, plan = Manifest.load(), Plan()
    agents = [AGENTS[name] for name in names or AGENTS]
    usable = [agent for agent in agents if _can_edit(agent, remove_entries)]
    handing_back = [agent for agent in usable if _in_memd(manifest, agent)]
    for agent in usable:
        remove_entries(plan, agent)
        _set_own_memory(plan, manifest, agent, off=False)
    try:
        for agent in usable:
            stop_reading(plan, agent)
    except MemdError as error:  # memd's own broken settings must not keep it in the agents'
        output.warn(error.message)
    if not names:
        _name_files_elsewhere(manifest, agents)
    service_files = [] if names else service.state().files
    for file in service_files:
        say(f"{file}\n  remove the service")
    if not plan.changed() and not service_files and not handing_back:
        say("memd is in no agent's settings.")
    elif _confirmed(plan, dry_run=dry_run, yes=yes):
        for agent in handing_back:
            try:
                _move_memory(agent, into_memd=False)
            except (ClientError, OSError) as error:
                output.warn(f"{agent.title}'s own memory is back on, but memd's notes were not copied to it: {error}")
        for document in plan.changed():
            # Other agents may still be named in memd's own settings, so those aren't rolled back whole.
            save = manifest.write if document.path == Path(locations.config_file()) else manifest.undo
            if backup := save(document):
                say(f"Backed up {backup}", dim=True)
        _finish(manifest, handed_back=handing_back)
        if service_files:
            service.uninstall()
        stop_daemon(locations.socket_path())
        say(f"\nDone. Your notes stay in the Brain folder, and the rest in {locations.data_dir()}.")
    return len(usable) == len(agents)


def _can_edit(agent: Agent, edit: Callable[[Plan, Agent], None]) -> bool:
    """Try an edit on a copy, so that one bad file leaves all of that agent's files alone."""
    try:
        edit(Plan(), agent)
    except MemdError as error:
        output.warn(f"{agent.title} is left out. {error.message}")
        return False
    return True


def _name_files_elsewhere(manifest: Manifest, agents: Sequence[Agent]) -> None:
    """Warn of edited files that this run can't reach. Setup may have run with a variable that this shell lacks."""
    here = {str(file) for agent in agents for file in agent.setup().files}
    for file in sorted(manifest.files.keys() - here - {locations.config_file()}):
        if Path(file).exists():
            output.warn(f"Setup also edited {file}; to undo that, uninstall with the variables that setup ran with.")


def _in_memd(manifest: Manifest, agent: Agent) -> bool:
    return str(agent.setup().folder) in manifest.backends


def _finish(manifest: Manifest, *, handed_back: Sequence[Agent]) -> None:
    """Save the manifest.

    A replaced setting is dropped only once it is back in its file, so a failed run can be repeated.
    """
    for agent in handed_back:
        del manifest.backends[str(agent.setup().folder)]
    manifest.save()


def _set_own_memory(plan: Plan, manifest: Manifest, agent: Agent, *, off: bool) -> None:
    if (memory := agent.setup().own_memory) is None:
        return
    document, key = plan[memory.settings_file], memory.key
    if off:
        manifest.backends.setdefault(str(agent.setup().folder), {"before": document.get(*key)})
        document.put(key, False, "turn its own memory off")
    elif saved := manifest.backends.get(str(agent.setup().folder)):
        document.put(key, saved["before"], "put its own memory setting back")


def _move_memory(agent: Agent, *, into_memd: bool) -> None:
    memory = agent.setup().own_memory
    assert memory is not None
    with Client() as client:
        client.call("status")
        if into_memd:
            say(f"Imported {counted(memory_migration.import_memory(memory, client), 'memory file')}.")
        elif memory.folders:
            written, unplaced = memory_migration.copy_back(memory, client)
            say(f"Wrote {counted(written, 'memory file')} for {agent.title}. They stay in memd too.")
            for path in unplaced:
                output.warn(f"{path} has no folder in {agent.title}, and is only in memd.")


def _confirmed(plan: Plan, *, dry_run: bool, yes: bool) -> bool:
    for document in plan.changed():
        say(f"\n{document.path}{' (new)' if document.original is None else ''}", bold=True)
        for change in document.changes:
            say(change, indent=2)
    if dry_run:
        say("\nThis was a dry run: nothing was changed.")
        return False
    return yes or click.confirm("\nGo ahead? Each file is backed up first", abort=True)
