"""A query's embedding."""

from memd.core.ranking.evidence import Array
from memd.core.ranking.query import EMBEDDED_TOKENS, Query
from memd.engine.request import Request


def query_vector(request: Request, query: Query) -> Array | None:
    """The query's vector, or None if the search has to go by words alone."""
    embedder = request.app.embedder.loaded
    if embedder is None or request.namespace.index.vectors is None or not embedder.can_read(query.gist):
        return None
    return embedder.embed(query.gist, EMBEDDED_TOKENS)
