"""Find the mentions in stored messages. It runs when someone asks about resources, so it costs nothing until then."""

from functools import cache

from memd.core.errors import MemdError
from memd.core.github.mentions import mentioned
from memd.core.github.references import host_of
from memd.core.index_keys import extract_id
from memd.engine.request import Request
from memd.state.projects import Project
from memd.store import choices, resources
from memd.store.resources import Copy, Mentioned

_MESSAGES_AT_ONCE = 500


def enabled_host(request: Request) -> str:
    if not request.settings.resources.enabled:
        raise MemdError("forbidden", "resources are off; `memd config set resources.enabled true` turns them on")
    return host_of(request.settings.resources.api_url)


def catch_up_mentions(request: Request, host: str) -> None:
    cursor, everything = resources.PROGRESS_ON + host, Request.unrestricted(request.app, request.namespace).viewer
    repository_of = cache(lambda label: own_repository(request.app.projects.named(label), host))
    while said := everything.messages_after(choices.load(request.database, cursor) or 0, _MESSAGES_AT_ONCE):
        request.app.check_running()
        found = []
        for message in said:
            request.app.foreground.step_aside()
            refs = mentioned(message.text, host, repository_of(message.project), by_user=message.role == "user")
            found += [(ref.key, message.id) for ref in refs]
        with request.namespace.write(scan=False) as writer, writer.transaction() as write:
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
    request: Request, host: str, copies: list[Copy], resource: str | None = None
) -> dict[str, list[Mentioned]]:
    """By resource, the mentions in visible, recorded projects whose copy wasn't forgotten or purged."""
    forgotten = {copy.id for copy in copies if copy.archived}
    standing: dict[str, list[Mentioned]] = {}
    for mention in request.viewer.resource_mentions(resource):
        its_copy = copy_id(mention.resource, mention.project)
        unwanted = its_copy in forgotten or request.namespace.was_erased(its_copy)
        unwanted |= request.app.projects.excluded(mention.project)
        if mention.resource.startswith(f"{host}/") and not unwanted:
            standing.setdefault(mention.resource, []).append(mention)
    return standing
