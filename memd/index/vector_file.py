"""One model's vectors on disk, filed by the hash of their text.

The file is only appended to. Each row has its own checksum, so damage costs only the rows it hits.
"""

from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

import numpy as np

from memd import disk
from memd.index import checksums
from memd.index.arrays import Array

_ROWS_AT_ONCE = 4096


class VectorFile:
    """An append-only file of digests and their quantised vectors."""

    def __init__(self, path: Path, dimension: int) -> None:
        self.path = path
        self._row = np.dtype([("check", "<u4"), ("digest", "<i8"), ("codes", "i1", dimension)])

    def read(self) -> Iterator[tuple[Array, Array]]:
        """Digests and their codes, a batch at a time."""
        try:
            with self.path.open("rb") as file:
                while len(rows := np.fromfile(file, self._row, _ROWS_AT_ONCE)):
                    sound = rows[rows["check"] == self._checks(rows)]
                    yield sound["digest"], sound["codes"]
        except OSError:
            return

    def append(self, digests: Array, codes: Array) -> None:
        checksums.prepare_path(self.path)
        with self.path.open("ab") as file:
            file.truncate(file.tell() - file.tell() % self._row.itemsize)  # a row torn by a crash
            file.write(self._encoded(digests, codes))

    def replace(self, digests: Array, codes: Array) -> None:
        checksums.prepare_path(self.path)
        disk.write_atomically(self.path, self._encoded(digests, codes))

    def keep_only(self, wanted: Array) -> None:
        wanted = np.append(np.sort(wanted), -1)  # bisection can land past the end
        with disk.replacing(self.path) as draft, draft.open("wb") as file:
            for digests, codes in self.read():
                kept = wanted[wanted[:-1].searchsorted(digests)] == digests
                file.write(self._encoded(digests[kept], codes[kept]))

    def _encoded(self, digests: Array, codes: Array) -> bytes:
        rows = np.zeros(len(digests), self._row)
        rows["digest"], rows["codes"] = digests, codes
        rows["check"] = self._checks(rows)
        return rows.tobytes()

    def _checks(self, rows: Array) -> Array:
        data, size = rows.tobytes(), self._row.itemsize
        return np.array([crc32(data[at + 4 : at + size]) for at in range(0, len(data), size)], np.uint32)
