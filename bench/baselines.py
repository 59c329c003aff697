"""The baselines: plain FTS5, and exact vector search."""

import re
import sqlite3

import numpy as np

from bench import model
from memd.core.model import digest
from memd.core.text.chunking import passage_spans


def passages_of(record):
    return [record["text"][start:end] for start, end in passage_spans(record["text"])]


class PlainFts:
    """The keyword baseline: SQLite's FTS5."""

    def __init__(self, records):
        self._records = records
        self._database = sqlite3.connect(":memory:")
        self._database.execute("CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='porter unicode61')")
        rows = enumerate(record["text"] for record in records)
        self._database.executemany("INSERT INTO texts(rowid, text) VALUES (?, ?)", rows)

    def search(self, query, limit):
        wanted = " OR ".join(f'"{word}"' for word in dict.fromkeys(re.findall(r"\w+", query.lower()))) or '""'
        rows = self._database.execute(
            "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY bm25(texts) LIMIT ?", (wanted, limit)
        )
        return [self._records[row] for (row,) in rows]


class ExactVectors:
    """The vector baseline. A record counts as its nearest passage, since the model reads only a text's start."""

    def __init__(self, records, saved):
        self._records = records
        passages = [passages_of(record) for record in records]
        self._starts = np.cumsum([0, *map(len, passages[:-1])])
        self._matrix = np.array([_vector(text, saved) for texts in passages for text in texts])

    def search(self, query, limit):
        cosines = np.maximum.reduceat(self._matrix @ model.embedder().embed(query), self._starts)
        return [self._records[at] for at in np.argsort(-cosines)[:limit]]


def _vector(text, saved):
    """A text's vector. The daemon's own where it has one: embedding everything again would add minutes to each run."""
    slots = saved.slots_of([int(digest(text), 16) >> 1])
    return saved.unit(slots)[0] if slots[0] >= 0 else model.embedder().embed(text)
