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
