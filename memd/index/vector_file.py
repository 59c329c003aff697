"""One model's vectors on disk, filed by the hash of their text.

The file is only appended to. Each row has its own checksum, so damage costs only the rows it hits.
"""

import os
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from zlib import crc32

import numpy as np

from memd import disk
from memd.index import checksums
from memd.index.arrays import Array, Numbering

_ROWS_AT_ONCE = 4096
_WIDEST_GAP = 12  # rows; reading past them costs less than another call


class RowReader:
    """Reads rows of a vector file by their numbers, also after the file was replaced or deleted.

    It doesn't map the file: a few hundred scattered rows would make all of it resident, and a file that was cut short
    would kill the process.
    """

    def __init__(self, path: Path, row: np.dtype[np.void]) -> None:
        self._row, self._descriptor = row, os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self._expected = self._state()

    def __len__(self) -> int:
        return os.fstat(self._descriptor).st_size // self._row.itemsize

    @property
    def is_overwritten(self) -> bool:
        """Whether another program has written to the file, so that a row may no longer be what it was."""
        return self._state() != self._expected

    @contextmanager
    def allowing_append(self) -> Iterator[None]:
        """Take what is written meanwhile for memd's own."""
        was_overwritten = self.is_overwritten
        try:
            yield
        finally:
            if not was_overwritten:
                self._expected = self._state()

    def read(self, rows: Array) -> Array:
        """Their codes; zeros for any that is gone."""
        order, size = np.argsort(rows), self._row.itemsize
        ordered = rows[order].astype(np.int64)
        opens = np.diff(ordered, prepend=-2 * _WIDEST_GAP) > _WIDEST_GAP
        firsts = ordered[opens]
        counts = ordered[np.roll(opens, -1)] + 1 - firsts
        spans = zip((counts * size).tolist(), (firsts * size).tolist(), strict=True)
        data = b"".join([os.pread(self._descriptor, length, at).ljust(length, b"\0") for length, at in spans])
        places = np.empty_like(ordered)
        places[order] = ordered + (np.cumsum(counts) - counts - firsts)[np.cumsum(opens) - 1]
        codes: Array = np.frombuffer(data, self._row)["codes"][places]
        return codes

    def sound_rows(self) -> Iterator[tuple[Array, Array, Array]]:
        """The digests, codes and numbers of the rows that are not damaged, a batch at a time."""
        size = self._row.itemsize
        for first in range(0, len(self), _ROWS_AT_ONCE):
            data = os.pread(self._descriptor, _ROWS_AT_ONCE * size, first * size)
            rows = np.frombuffer(data, self._row, len(data) // size)
            sound = np.flatnonzero(rows["check"] == _checks(rows))
            yield rows["digest"][sound], rows["codes"][sound], first + sound

    def _state(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns


class VectorFile:
    """An append-only file of digests and their quantised vectors."""

    def __init__(self, path: Path, dimension: int) -> None:
        self.path = path
        self._row = np.dtype([("check", "<u4"), ("digest", "<i8"), ("codes", "i1", dimension)])

    def reader(self) -> RowReader:
        return RowReader(self.path, self._row)

    def read(self) -> Iterator[tuple[Array, Array]]:
        """Digests and their codes, a batch at a time."""
        with suppress(OSError):
            yield from ((digests, codes) for digests, codes, _ in self.reader().sound_rows())

    def append(self, digests: Array, codes: Array) -> None:
        checksums.prepare_path(self.path)
        with self.path.open("ab") as file:
            file.truncate(file.tell() - file.tell() % self._row.itemsize)  # a row torn by a crash
            file.write(self._encoded(digests, codes))

    def replace(self, batches: Iterable[tuple[Array, Array]]) -> None:
        checksums.prepare_path(self.path)
        with disk.replacing(self.path) as draft, draft.open("wb") as file:
            file.writelines(self._encoded(*batch) for batch in batches)

    def keep_only(self, wanted: Array) -> None:
        known = Numbering(wanted)
        batches = ((digests, codes, known.find(digests) >= 0) for digests, codes in self.read())
        self.replace((digests[kept], codes[kept]) for digests, codes, kept in batches)

    def _encoded(self, digests: Array, codes: Array) -> bytes:
        rows = np.zeros(len(digests), self._row)
        rows["digest"], rows["codes"] = digests, codes
        rows["check"] = _checks(rows)
        return rows.tobytes()


def _checks(rows: Array) -> Array:
    data, size = rows.tobytes(), rows.dtype.itemsize
    return np.array([crc32(data[at + 4 : at + size]) for at in range(0, len(data), size)], np.uint32)
