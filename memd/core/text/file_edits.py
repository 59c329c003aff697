"""The memory tool's operations on a file's text. Lines count from 1."""

from memd.core.errors import MemdError

_AROUND = 2  # lines shown on each side of an edit


def numbered(text: str, wanted: tuple[int, ...] | None = None) -> str:
    lines = _lines(text)
    if wanted is not None and len(wanted) != 2:
        raise MemdError("invalid_params", "`view_range` is [first, last]")
    first, last = wanted or (1, -1)
    if wanted and not (1 <= first <= len(lines) and (last == -1 or last >= first)):
        raise MemdError("invalid_params", f"`view_range` must lie within lines 1 to {len(lines)}")
    shown = lines[first - 1 : None if last == -1 else last]
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(shown, first))


def replaced(text: str, old: str, new: str) -> tuple[str, tuple[int, int]]:
    """The new text, and the lines around the change."""
    if not old:
        raise MemdError("invalid_params", "`old_str` is empty")
    places: list[int] = []
    at = text.find(old)
    while at >= 0 and len(places) < 20:
        places.append(at)
        at = text.find(old, at + 1)
    lines = [text.count("\n", 0, place) + 1 for place in places]
    if not places:
        raise MemdError("not_found", "`old_str` does not stand in the file; view it again")
    if len(places) > 1:
        raise MemdError("conflict", f"`old_str` stands more than once, on lines {', '.join(map(str, lines))}")
    return text.replace(old, new), (max(1, lines[0] - _AROUND), lines[0] + new.count("\n") + _AROUND)


def inserted(text: str, after: int, new: str) -> str:
    lines = _lines(text)
    if not 0 <= after <= len(lines):
        raise MemdError("invalid_params", f"`insert_line` must be from 0 to {len(lines)}")
    return "\n".join([*lines[:after], new.removesuffix("\n"), *lines[after:]]) + "\n"


def size_label(size: int) -> str:
    return f"{size}B" if size < 1024 else f"{size / 1024:.1f}K" if size < 1024**2 else f"{size / 1024**2:.1f}M"


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")
