"""The markers that a merge leaves around the lines which two sides changed."""

import re

MARKER = re.compile(r"(<{7,}|\|{7,}|>{7,})(?: .*)?|={7,}")
OPENING = b"<<<<<<<"
_DEEPEST = 3  # a conflict that was committed can be merged again


def sides_of(text: str, depth: int = _DEEPEST) -> list[str]:
    """The whole text as each side had it, ours first. It is just the text if the markers don't pair up."""
    ours: list[str] = []
    theirs: list[str] = []
    targets, part, nested = [ours, theirs], "", 0
    for line in text.split("\n"):
        mark = line[0] if MARKER.fullmatch(line) else ""
        if part and (mark == "<" or nested):
            nested += {"<": 1, ">": -1}.get(mark, 0)
        elif (part, mark) in (("", "<"), ("<", "|"), ("<", "="), ("|", "="), ("=", ">")):
            targets = {"<": [ours], "|": [], "=": [theirs], ">": [ours, theirs]}[mark]
            part = "" if mark == ">" else mark
            continue
        for target in targets:
            target.append(line)
    if part or not depth or "\n".join(ours) == text:
        return [text]
    return list(dict.fromkeys(side for lines in (ours, theirs) for side in sides_of("\n".join(lines), depth - 1)))
