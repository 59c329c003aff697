"""List resources, return a stored copy, and tell an agent of one that it is fetching again."""

from dataclasses import replace
from typing import Any

from memd.api import methods
from memd.api import resources as api
from memd.core.errors import MemdError
from memd.core.github.mentions import MOST_PER_MESSAGE, fetched_by
from memd.core.github.references import Ref, in_urls, parse
from memd.core.prompt.quoting import titled
from memd.engine.github.mentions import catch_up_mentions, enabled_host, own_repository, standing_mentions
from memd.engine.github.render import notice
from memd.engine.handlers import Request, handles
from memd.store import resources
from memd.store.resources import Attempt, Copy, Mentioned


@handles(methods.RESOURCES)
def list_resources(request: Request, params: api.ListResources) -> api.ResourceList:
    if not request.settings.resources.enabled:
        return api.ResourceList([], 0, enabled=False)
    request, host = replace(request, viewer=request.viewer.only_here()), enabled_host(request)
    catch_up_mentions(request, host)
    copies, attempts = request.viewer.resource_copies(), resources.attempts(request.database)
    freshest = {copy.resource: copy for copy in sorted(copies, key=lambda copy: copy.checked) if not copy.archived}
    listed = standing_mentions(request, host, copies)
    keys = sorted(listed, key=lambda key: (-max(mention.last for mention in listed[key]), key))[: params.limit]
    views = [api.Resource(**_fields(request, key, listed[key], freshest.get(key), attempts.get(key))) for key in keys]
    return api.ResourceList(views, len(listed), enabled=True)


@handles(methods.RESOURCE)
def get_resource(request: Request, params: api.GetResource) -> api.StoredResource:
    host, here = enabled_host(request), request.viewer.here
    ref = parse(params.name, host, own_repository(here, host))
    catch_up_mentions(request, host)
    copy = _visible_copy(request, ref)
    key = copy.resource if copy else ref.key
    mentions = standing_mentions(request, host, request.viewer.resource_copies(key), key).get(key, [])
    attempt = resources.attempts(request.database).get(key)
    if copy and (record := request.viewer.find(copy.id)):
        return api.StoredResource(**_fields(request, key, mentions, copy, attempt), text=record.text)
    if not mentions:
        raise MemdError("not_found", f"{ref.name} is not stored; no session mentions it, or it was forgotten")
    # GitHub's own words are among the cause, and this reaches agents.
    cause = f"the last fetch failed: {titled(attempt.fault, 300)}" if attempt and attempt.fault else ""
    raise MemdError("not_found", f"{ref.name} is noted, but not stored; {cause or '`memd resources sweep` fetches it'}")


@handles(methods.BEFORE_FETCH)
def before_fetch(request: Request, params: api.BeforeFetch) -> api.FetchNotice:
    if request.paused or not request.settings.resources.enabled:
        return api.FetchNotice()
    host, here = enabled_host(request), request.viewer.here
    refs = fetched_by(params.command, host, own_repository(here, host))
    refs += [found.ref for found in in_urls(params.urls, host) if found.whole]
    copies = {ref: _visible_copy(request, ref) for ref in list(dict.fromkeys(refs))[:MOST_PER_MESSAGE]}
    return api.FetchNotice(notice({ref: copy for ref, copy in copies.items() if copy}))


def _visible_copy(request: Request, ref: Ref) -> Copy | None:
    copies = (copy for copy in request.viewer.resource_copies(ref.key) if not copy.archived)
    return max(copies, key=lambda copy: (copy.checked, request.viewer.is_here(copy.project)), default=None)


def _fields(
    request: Request, key: str, mentions: list[Mentioned], copy: Copy | None, attempt: Attempt | None
) -> dict[str, Any]:
    ref = Ref.from_key(key)
    fields = {
        "name": ref.name,
        "url": copy.url if copy else ref.url,
        "fault": attempt.fault if attempt else "",
        "projects": tuple(sorted({request.app.projects.name(mention.project) for mention in mentions} - {""})),
        "mentions": sum(mention.times for mention in mentions),
    }
    stored = {"id": copy.id, "title": copy.title, "fetched": copy.fetched, "checked": copy.checked} if copy else {}
    return fields | stored
