"""List resources, return a stored copy, and tell an agent of one that it is fetching again."""

from typing import Any

from memd.api import resources as api
from memd.core.errors import MemdError
from memd.core.github.mentions import MOST_PER_MESSAGE, fetched_by
from memd.core.github.references import Ref, in_urls, parse
from memd.core.prompt.quoting import titled
from memd.engine.app import App
from memd.engine.github.mentions import catch_up_mentions, enabled_host, own_repository, standing_mentions
from memd.engine.github.render import notice
from memd.state.namespace import Namespace
from memd.state.projects import Project
from memd.store import resources
from memd.store.resources import Attempt, Copy, Mentioned


def list_resources(memory: App, params: api.ListResources) -> api.ResourceList:
    if not memory.settings.resources.enabled:
        return api.ResourceList([], 0, enabled=False)
    host, space, shown = enabled_host(memory), memory.space(params.namespace), memory.projects.listing(params.project)
    catch_up_mentions(memory, space, host)
    copies, attempts = resources.copies(space.database), resources.attempts(space.database)
    by_age = sorted((copy for copy in copies if not copy.archived and shown(copy.project)), key=lambda it: it.checked)
    freshest = {copy.resource: copy for copy in by_age}
    standing = standing_mentions(memory, space, host, copies)
    listed = {key: seen for key, its in standing.items() if (seen := [one for one in its if shown(one.project)])}
    keys = sorted(listed, key=lambda key: (-max(mention.last for mention in listed[key]), key))[: params.limit]
    views = [api.Resource(**_fields(memory, key, listed[key], freshest.get(key), attempts.get(key))) for key in keys]
    return api.ResourceList(views, len(listed), enabled=True)


def get_resource(memory: App, params: api.GetResource) -> api.StoredResource:
    host, space = enabled_host(memory), memory.space(params.namespace)
    here = memory.projects.resolve(params.project, params.cwd, record=False)
    ref = parse(params.name, host, own_repository(here, host))
    catch_up_mentions(memory, space, host)
    copy = _visible_copy(memory, space, ref, here)
    key = copy.resource if copy else ref.key
    standing = standing_mentions(memory, space, host, resources.copies(space.database, key), key).get(key, [])
    mentions = [mention for mention in standing if memory.projects.may_see(mention.project, here)]
    attempt = resources.attempts(space.database).get(key)
    if copy and (record := space.record(copy.id)):
        return api.StoredResource(**_fields(memory, key, mentions, copy, attempt), text=record.text)
    if not mentions:
        raise MemdError("not_found", f"{ref.name} is not stored; no session mentions it, or it was forgotten")
    # GitHub's own words are among the cause, and this reaches agents.
    cause = f"the last fetch failed: {titled(attempt.fault, 300)}" if attempt and attempt.fault else ""
    raise MemdError("not_found", f"{ref.name} is noted, but not stored; {cause or '`memd resources sweep` fetches it'}")


def before_fetch(memory: App, params: api.BeforeFetch) -> api.FetchNotice:
    if not memory.settings.resources.enabled:
        return api.FetchNotice()
    host, here = enabled_host(memory), memory.projects.resolve(None, params.cwd, record=False)
    refs = fetched_by(params.command, host, own_repository(here, host))
    refs += [found.ref for found in in_urls(params.urls, host) if found.whole]
    copies = {ref: _visible_copy(memory, memory.own, ref, here) for ref in list(dict.fromkeys(refs))[:MOST_PER_MESSAGE]}
    return api.FetchNotice(notice({ref: copy for ref, copy in copies.items() if copy}))


def _visible_copy(memory: App, space: Namespace, ref: Ref, here: Project | None) -> Copy | None:
    copies = resources.copies(space.database, ref.key)
    visible = (copy for copy in copies if not copy.archived and memory.projects.may_see(copy.project, here))
    return max(visible, key=lambda copy: (copy.checked, memory.projects.belongs(copy.project, here)), default=None)


def _fields(
    memory: App, key: str, mentions: list[Mentioned], copy: Copy | None, attempt: Attempt | None
) -> dict[str, Any]:
    ref = Ref.from_key(key)
    fields = {
        "name": ref.name,
        "url": copy.url if copy else ref.url,
        "fault": attempt.fault if attempt else "",
        "projects": tuple(sorted({memory.projects.name(mention.project) for mention in mentions} - {""})),
        "mentions": sum(mention.times for mention in mentions),
    }
    stored = {"id": copy.id, "title": copy.title, "fetched": copy.fetched, "checked": copy.checked} if copy else {}
    return fields | stored
