"""Find the mentions in stored messages. It runs when someone asks about resources, so it costs nothing until then."""

from functools import cache, partial

from memd.core.errors import MemdError
from memd.core.github.mentions import mentioned
from memd.core.github.references import host_of
from memd.core.index_keys import extract_id
from memd.engine.app import App
from memd.state.namespace import Namespace
from memd.state.projects import Project
from memd.store import choices, erasure, resources
from memd.store.resources import Copy, Mentioned

_MESSAGES_AT_ONCE = 5000


def enabled_host(memory: App) -> str:
    if not memory.settings.resources.enabled:
        raise MemdError("forbidden", "resources are off; `memd config set resources.enabled true` turns them on")
    return host_of(memory.settings.resources.api_url)


def catch_up_mentions(memory: App, space: Namespace, host: str) -> None:
    cursor = resources.PROGRESS_ON + host
    repository_of = cache(lambda label: own_repository(memory.projects.named(label), host))
    read_after = partial(resources.messages_after, space.database, limit=_MESSAGES_AT_ONCE)
    while said := read_after(choices.load(space.database, cursor) or 0):
        memory.check_running()
        found = []
        for message in said:
            memory.foreground.step_aside()
            refs = mentioned(message.text, host, repository_of(message.project), by_user=message.role == "user")
            found += [(ref.key, message.id) for ref in refs]
        with space.database.write() as write:
            resources.add_mentions(write, found)
            choices.save(write, cursor, said[-1].seq)


def own_repository(project: Project | None, host: str) -> str:
    """`owner/name`, if the project's origin is on `host`. Its key is that address with `_` for each slash."""
    start, end = f"{host}_", f"_{project.name}" if project else ""
    if project is None or not (project.label.startswith(start) and project.label.endswith(end)):
        return ""
    return f"{project.label[len(start) : -len(end)]}/{project.name}"


def copy_id(resource: str, project: str) -> str:
    return extract_id("resource", resource, project)


def standing_mentions(
    memory: App, space: Namespace, host: str, copies: list[Copy], resource: str | None = None
) -> dict[str, list[Mentioned]]:
    """By resource: those of projects that are recorded, and whose copy wasn't forgotten or purged."""
    forgotten = {copy.id for copy in copies if copy.archived}
    standing: dict[str, list[Mentioned]] = {}
    for mention in resources.mentioned(space.database, resource):
        its_copy = copy_id(mention.resource, mention.project)
        unwanted = its_copy in forgotten or erasure.mark("record", its_copy) in space.tombstones
        if mention.resource.startswith(f"{host}/") and not (unwanted or memory.projects.excluded(mention.project)):
            standing.setdefault(mention.resource, []).append(mention)
    return standing
