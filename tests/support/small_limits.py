"""Imported by the tests' daemons, so that a store of 500 passages does what only a large one would."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `serve` does, before numpy is imported

from memd.index import search_index, vectors
from memd.state import indexer

search_index.GRAPH_FROM = vectors.HELD_UP_TO = indexer.HELD_UP_TO = 500
indexer._HELD_WHEN_IDLE = 50
