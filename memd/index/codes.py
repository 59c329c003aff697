"""The quantised vectors of a store: in memory while it is small, and otherwise read from its vector file."""

import numpy as np

from memd.index.arrays import Array, GrowingArray
from memd.index.vector_file import RowReader


class Codes:
    """Each slot's vector, at a byte a dimension."""

    def __init__(self, dimension: int, reader: RowReader | None = None) -> None:
        self.reader = reader
        self._held = GrowingArray(np.int8, dimension)
        self._places = GrowingArray(np.int32)  # its row in `_held`, or the complement of its row in the file

    @property
    def held(self) -> int:
        return len(self._held)

    def extend(self, codes: Array, rows: Array | None = None) -> None:
        """Add vectors. Those whose `rows` in the reader's file are given are not held."""
        self._places.extend(np.arange(self.held, self.held + len(codes)) if rows is None else ~rows)
        if rows is None:
            self._held.extend(codes)

    def take(self, slots: Array) -> Array:
        places = self._places.values[slots]
        if self.reader is None:
            return self._held.values.take(places, axis=0)
        codes, in_file = np.empty((len(slots), self._held.values.shape[1]), np.int8), places < 0
        codes[in_file], codes[~in_file] = self.reader.read(~places[in_file]), self._held.values[places[~in_file]]
        return codes

    def only(self, slots: Array) -> "Codes":
        """A copy with just these, which reads the same file."""
        copy, places = Codes(self._held.values.shape[1], self.reader), self._places.values[slots]
        copy._hold(self._held.values, places)
        return copy

    def in_file(self, reader: RowReader, slots: Array, rows: Array) -> "Codes":
        """A copy that reads these slots from these rows of a file, and holds only the others."""
        copy, places = Codes(self._held.values.shape[1], reader), np.zeros(len(self._places), np.int32)
        places[slots] = ~rows
        others = np.flatnonzero(places >= 0)
        places[others] = np.arange(len(others))
        copy._hold(self.take(others), places)
        return copy

    def _hold(self, codes: Array, places: Array) -> None:
        held = places >= 0
        self._held.extend(codes[places[held]])
        places[held] = np.arange(self.held)
        self._places.extend(places)
