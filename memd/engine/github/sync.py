"""The daemon's half of a sweep: say what is to be fetched, and keep what comes back."""

from collections.abc import Callable
from functools import partial

from memd.api import methods
from memd.api import resources as api
from memd.core.errors import MemdError
from memd.core.github.references import Ref, parse, present_place
from memd.core.model import Extract
from memd.core.text.formatting import shorten
from memd.core.text.sanitize import clean
from memd.engine.github.mentions import catch_up_mentions, copy_id, enabled_host, own_repository, standing_mentions
from memd.engine.handlers import Request, handles
from memd.state.writer import Writer
from memd.store import resources
from memd.store.database import Transaction
from memd.store.resources import Attempt, Copy

_LONGEST_LINE = 300  # of a title or a fault


@handles(methods.RESOURCES_TO_FETCH)
def resources_to_fetch(request: Request, params: api.ResourcesToFetch) -> api.FetchList:
    host = enabled_host(request)
    own = own_repository(request.app.projects.resolve(None, params.cwd, record=False), host)
    named = [parse(name, host, own) for name in params.names]
    catch_up_mentions(request, host)
    copies, attempts = request.viewer.resource_copies(), resources.attempts(request.database)
    standing, etags = standing_mentions(request, host, copies), {copy.id: copy.etag for copy in copies}
    if unknown := [ref.name for ref in named if ref.key not in standing]:
        raise MemdError("not_found", f"no recorded session mentions {unknown[0]}, or it was forgotten")

    def turn(key: str) -> tuple[int, float]:
        return attempts.get(key, Attempt(0, "")).number, -max(mention.last for mention in standing[key])

    def etag(key: str) -> str:
        """The ETag to send; empty unless every project has the same copy already."""
        held = {etags.get(copy_id(key, mention.project), "") for mention in standing[key]}
        return held.pop() if len(held) == 1 else ""

    keys = sorted({ref.key for ref in named} or standing, key=turn)
    return api.FetchList(host, [api.Wanted(Ref.from_key(key).name, etag(key)) for key in keys])


@handles(methods.STORE_RESOURCE)
def store_resource(request: Request, params: api.StoreResource) -> api.ResourceKept:
    host = enabled_host(request)
    ref, now = parse(params.name, host), request.now
    text, title = clean(params.text)[: api.LONGEST_COPY], shorten(clean(params.title), _LONGEST_LINE)
    if params.outcome == "fetched" and not text:
        raise MemdError("invalid_params", "`text` is empty")
    fault = shorten(clean(params.fault) or "no cause was given", _LONGEST_LINE) if params.outcome == "failed" else ""
    present, url = present_place(ref, params.url)
    with request.namespace.write(scan=False) as writer:
        held = [copy for copy in request.viewer.resource_copies(ref.key) if copy.resource == ref.key]
        mentions = standing_mentions(request, host, held, ref.key).get(ref.key, [])
        if not mentions:  # forgotten while it was being fetched
            return api.ResourceKept([])
        projects = {copy_id(ref.key, mention.project): mention.project for mention in mentions}

        def record(write: Transaction) -> None:
            resources.save_attempt(write, ref.key, fault)
            if params.outcome == "fetched":
                resources.save_copies(write, list(projects), ref.key, present.key, params.etag, now)
            elif params.outcome == "unchanged":
                resources.mark_checked(write, list(projects), now)

        if params.outcome == "fetched":
            copy = partial(Extract, kind="resource", source=url, title=title, text=text, time=now)
            new = [copy(id=its_id, project=project) for its_id, project in projects.items()]
            _replace(request, writer, ref.key, held, new, record)
            return api.ResourceKept(list(projects))
        with writer.transaction() as write:
            record(write)
    return api.ResourceKept([copy.id for copy in held if copy.id in projects])


def _replace(
    request: Request,
    writer: Writer,
    key: str,
    held: list[Copy],
    new: list[Extract],
    also: Callable[[Transaction], object],
) -> None:
    """Store new copies. The others of these addresses stay: archived ones, and those of a moved item's other name."""
    sources = list({new[0].source, *(copy.url for copy in held)})
    mentioning = resources.projects_mentioning(request.database, key)  # `ingest` can move a session to another project
    going = {*(extract.id for extract in new), *(copy.id for copy in held if copy.project not in mentioning)}
    others = [extract for extract in request.viewer.extracts_of(sources) if extract.id not in going]
    writer.replace_extracts(sources, [*others, *new], also)
