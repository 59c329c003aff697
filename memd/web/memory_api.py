"""The public routes. `user_id` is a namespace, and an entry is a note in it."""

from msgspec import Struct
from starlette.endpoints import HTTPEndpoint
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from memd.api.base import LONGEST_TEXT
from memd.web.calls import Answer, ask
from memd.web.errors import HttpError
from memd.web.params import flag, json_body, segment, whole_number

_LEAST_RELEVANCE = 0.1
_USUAL_HITS, _MOST_HITS = 5, 20
_CANDIDATES = 2 * _MOST_HITS  # recall orders by score, and this route by relevance
_PAGE = 10_000  # the most that `list` gives at once


class NewEntry(Struct, forbid_unknown_fields=True):
    """The body of a request to store an entry."""

    content: str
    expires_in: str | float | None = None


class Entries(HTTPEndpoint):
    """The endpoint that stores and lists a user's entries."""

    async def post(self, request: Request) -> JSONResponse:
        namespace, entry = _namespace(request), await json_body(request, NewEntry)
        if not entry.content.strip():
            raise HttpError("invalid_params", "`content` is empty")
        if len(entry.content) > LONGEST_TEXT:
            raise HttpError("too_large", f"`content` is over {LONGEST_TEXT:,} characters")
        kept = await ask("remember", text=entry.content, expires_in=entry.expires_in, namespace=namespace)
        return JSONResponse({"id": kept["id"], "status": "stored", "redacted": kept.get("redacted", False)})

    async def get(self, request: Request) -> JSONResponse:
        namespace = _namespace(request)
        limit, offset = whole_number(request, "limit", least=1), whole_number(request, "offset", least=0) or 0
        records: list[Answer] = []
        while True:
            wanted = min(_PAGE, limit - len(records)) if limit else _PAGE
            page = await ask("list", namespace=namespace, limit=wanted, offset=offset + len(records))
            records += page["records"]
            if len(page["records"]) < wanted or len(records) == limit:
                break
        # By id, since a write between two pages repeats a record.
        entries = {record["id"]: _entry(record) for record in await _whole(records, namespace)}
        return JSONResponse(list(entries.values()), headers={"X-Total-Count": str(page["total"])})


async def relevant(request: Request) -> JSONResponse:
    namespace, query = _namespace(request), request.query_params.get("query", "")
    limit = min(whole_number(request, "limit", least=1) or _USUAL_HITS, _MOST_HITS)
    if not query.strip():
        raise HttpError("invalid_params", "`query` is missing or empty")
    found = await ask("recall", query=query, limit=_CANDIDATES, namespace=namespace)
    # A resource or a team note is someone else's text, and this answer can't mark it as such.
    own = (hit for hit in found["hits"] if hit["kind"] not in ("resource", "team_note"))
    hits = [hit for hit in own if hit["relevance"] >= _LEAST_RELEVANCE and not hit.get("outdated")]
    best = await _whole(sorted(hits, key=lambda hit: -hit["relevance"])[:limit], namespace)
    return JSONResponse(
        [{"id": hit["id"], "content": hit["text"], "relevance_score": hit["relevance"]} for hit in best]
    )


async def delete(request: Request) -> JSONResponse:
    namespace, entry_id, purge = _namespace(request), segment(request, "id"), flag(request, "purge")
    if not purge:  # an expired entry is not found; one that a summary stands for is archived, yet can be deleted
        await ask("get", id=entry_id, archived=True, namespace=namespace)
    if not (await ask("forget", id=entry_id, purge=purge, namespace=namespace))["count"]:
        raise HttpError("not_found", f"{entry_id} is deleted already")
    return JSONResponse({"id": entry_id, "status": "deleted"})


async def summarize(request: Request) -> JSONResponse:
    done = await ask("summarize", namespace=_namespace(request))
    return JSONResponse({name: done.get(name) for name in ("status", "entries_removed", "summary_id")})


def _namespace(request: Request) -> str:
    return segment(request, "user_id")


def _entry(record: Answer) -> Answer:
    return {
        "id": record["id"],
        "content": record["text"],
        "created_at": record["time"],
        "expires_at": record.get("expires_at"),
    }


async def _whole(records: list[Answer], namespace: str) -> list[Answer]:
    """The records with their whole texts, since the daemon lists one passage. One that has gone is left out."""
    found = []
    for record in records:
        try:
            whole = await ask("get", id=record["id"], namespace=namespace) if record.get("partial") else record
        except HttpError as refusal:
            if refusal.code != "not_found":
                raise
        else:
            found.append(record | {"text": whole["text"]})
    return found


ROUTES = [
    Route("/api/memory/{user_id}", Entries),
    Route("/api/memory/{user_id}/relevant", relevant),
    Route("/api/memory/{user_id}/summarize", summarize, methods=["POST"]),
    Route("/api/memory/{user_id}/{id}", delete, methods=["DELETE"]),
]
