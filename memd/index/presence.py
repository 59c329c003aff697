"""Whether a scope holds a query's words at all."""

import numpy as np

from memd.config import Lanes
from memd.core.ranking.query import Query
from memd.index.bm25 import match_words
from memd.index.scope import Scope, allowed_records
from memd.index.search_index import SearchIndex


def holds_any_word(index: SearchIndex, query: Query, scope: Scope, lanes: Lanes) -> bool:
    """A word that is misspelt by a letter or two counts."""
    with index.lock:
        allowed = allowed_records(index.catalog, scope).take(index.catalog.record.values)
        if not allowed.any():
            return False
        words = match_words(index.keywords, query, allowed, np.zeros_like(allowed), (), lanes, {})
    return bool((words.credit > 0.5).any())
