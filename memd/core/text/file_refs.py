"""The files that a text names."""

import re

_PATH = re.compile(r"(?<![\w/.:@~-])(?:\./|/)?(?:[\w.@-]{1,80}/){0,12}[\w.@-]{0,80}\.[A-Za-z]\w{0,9}(?![\w/(-]|\.\w)")
_MOST = 12


def cited_paths(text: str) -> list[str]:
    """Whatever is shaped like a path with an extension; only the disk can say which are files."""
    found = (path.removeprefix("./") for path in _PATH.findall(text[:8000]))
    return list(dict.fromkeys(path for path in found if ".." not in path))[:_MOST]
