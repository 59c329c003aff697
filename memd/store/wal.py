"""A check that tells a damaged write-ahead log from one that a crash cut short.

SQLite takes the first bad frame for the end of the log, and drops the commits after it without a word.
The layout is that of https://www.sqlite.org/fileformat2.html#the_write_ahead_log.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_HEADER_WORDS, _FRAME_HEADER_WORDS = 8, 6
_LITTLE_ENDIAN, _BIG_ENDIAN = 0x377F0682, 0x377F0683  # the order in which checksums read words
_FRAMES_AT_ONCE = 2048

Words = NDArray[np.uint32]


def hides_commits(path: Path) -> bool:
    """Whether damage in the log hides commits after it.

    Damage to the very last commit looks like a crash during it, and is not told.
    """
    if not path.exists() or path.stat().st_size <= 4 * _HEADER_WORDS:
        return False
    with path.open("rb") as file:
        header = np.fromfile(file, ">u4", _HEADER_WORDS).astype(np.uint32)
        swapped = bool(header[0] == _LITTLE_ENDIAN)
        summed = _checksums(header[np.newaxis, :6], np.zeros((1, 2), np.uint32), swapped)
        if header[0] not in (_LITTLE_ENDIAN, _BIG_ENDIAN) or (summed != header[6:]).any():
            return True
        width, previous = _FRAME_HEADER_WORDS + int(header[2]) // 4, header[np.newaxis, 6:]
        sound: list[bool] = []
        commits: list[bool] = []
        while count := len(words := np.fromfile(file, ">u4", width * _FRAMES_AT_ONCE)) // width:
            frames = words[: count * width].astype(np.uint32).reshape(count, width)
            stated, current = frames[:, 4:6], (frames[:, 2:4] == header[4:6]).all(axis=1)
            # Each frame starts from the checksum that the one before states, so one bad frame spoils no others.
            summed = _checksums(np.hstack([frames[:, :2], frames[:, 6:]]), np.vstack([previous, stated[:-1]]), swapped)
            sound += (current & (summed == stated).all(axis=1)).tolist()
            commits += (current & (frames[:, 1] != 0)).tolist()
            previous = stated[-1:]
    end = [*sound, False].index(False)
    dropped = [sound[at] for at in range(end, len(sound)) if commits[at]]
    return any(dropped[1:])


def _checksums(rows: Words, seeds: Words, swapped: bool) -> Words:
    columns = np.ascontiguousarray((rows.byteswap() if swapped else rows).T)
    first, second = seeds[:, 0].copy(), seeds[:, 1].copy()
    for even, odd in zip(columns[::2], columns[1::2], strict=True):
        first += even + second
        second += odd + first
    return np.stack([first, second], axis=1)
