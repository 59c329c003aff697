"""Arrays that grow at the end, and the names that they refer to by number."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]


class GrowingArray:
    """A numpy array that can be appended to, in amortised constant time."""

    def __init__(self, dtype: DTypeLike, width: int | None = None) -> None:
        self._buffer: Array = np.zeros((0, width) if width else 0, dtype)
        self.values: Array = self._buffer  # a view of the part in use

    def __len__(self) -> int:
        return len(self.values)

    def extend(self, more: ArrayLike) -> None:
        more = np.asarray(more, self._buffer.dtype)
        size, end = len(self.values), len(self.values) + len(more)
        if end > len(self._buffer):
            larger = np.empty((end + end // 4 + 16, *self._buffer.shape[1:]), self._buffer.dtype)
            larger[:size] = self.values
            self._buffer = larger
        self._buffer[size:end] = more
        self.values = self._buffer[:end]


class Names(dict[str, int]):
    """A numbering of names. Looking a name up numbers it; `get` doesn't."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.by_number = list(names)
        super().__init__(zip(self.by_number, range(len(self.by_number)), strict=True))

    def __missing__(self, name: str) -> int:
        self.by_number.append(name)
        number = self[name] = len(self.by_number) - 1
        return number


def best(scores: Array, count: int) -> Array:
    """The positions of the `count` highest scores, in no order. NaN is the lowest."""
    if count >= len(scores):
        return np.arange(len(scores))
    return np.argpartition(np.fmax(scores, -np.inf), -count)[-count:] if count else np.arange(0)


class Numbering:
    """A numbering of 64-bit keys, in a fifth of the memory that a dict would take."""

    def __init__(self, keys: ArrayLike = ()) -> None:
        self.keys = GrowingArray(np.int64)  # by number
        self._sorted, self._numbers = np.zeros(0, np.int64), np.zeros(0, np.int32)
        self.add(keys)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: ArrayLike) -> Array:
        """Each key's number, or -1."""
        keys = np.asarray(keys, np.int64)
        if not len(self):
            return np.full(len(keys), -1, np.int32)
        places = self._sorted.searchsorted(keys).clip(max=len(self) - 1)
        return np.where(self._sorted[places] == keys, self._numbers[places], np.int32(-1))

    def add(self, keys: ArrayLike) -> Array:
        """Number the new keys in their order, and return their positions in `keys`."""
        keys = np.asarray(keys, np.int64)
        distinct, first = np.unique(keys, return_index=True)
        is_new = self.find(distinct) < 0
        distinct, positions = distinct[is_new], np.sort(first[is_new])
        if len(distinct):
            places, numbers = self._sorted.searchsorted(distinct), len(self) + positions.searchsorted(first[is_new])
            self._sorted = np.insert(self._sorted, places, distinct)
            self._numbers = np.insert(self._numbers, places, numbers)
            self.keys.extend(keys[positions])
        return positions
