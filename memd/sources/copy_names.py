"""The names that editors and sync tools give to their own copies of a file."""

import re

_SCRATCH = re.compile(
    r"(?:[~#]|\.tmp(?:\.\w+)?|\.sw[a-p]|\.bak|\.orig|___jb_(?:tmp|old|bak)___"
    r"|\.\w+\.(?:save(?:\.\d+)?|rej|crswap|part|crdownload)|/Thumbs\.db|/desktop\.ini)$"
)
_CONFLICT_MARK = re.compile(
    r"""\.sync-conflict-[^./]*                                   # Syncthing
    | \ ?\([^()/]*(?:conflicted\ copy|case\ clash\ from|SFConflict)[^()/]*\)    # Dropbox, Nextcloud, Seafile
    | \ ?\([^()/]*[ck]onfli[ck]?t[^()/]*\d{4}-\d\d-\d\d[^()/]*\)                # the same in other languages
    | \ ?[(\[](?:case\ |selective\ sync\ )?conflict(?:ed)?(?:\ ?\d[^)\]/]*)?[)\]]
    | \ ?conflicted\ copy
    | _conflict-\d{8}-\d{6}                                      # ownCloud
    | _(?:BACKUP|BASE|LOCAL|REMOTE)_\d+(?=\.|$)                  # git mergetool
    | \.(?:BACKUP|BASE|LOCAL|REMOTE)\.\d+(?:\.\w+$)?
    | (?-i:-(?:DESKTOP-[A-Z0-9]{7}|LAPTOP-[A-Z0-9]{8}))(?:-\d+)?(?=\.\w+$)      # OneDrive, with Windows' own names
    """,
    re.IGNORECASE | re.VERBOSE,
)
_HINT = re.compile(r"onfli|clash|backup|base|local|remote|top-")  # spares most names the pattern above
_NUMBERED = re.compile(r"(?: \d{1,2}| ?\(\d{1,2}\)|(?: -)? [Cc]opy(?: \(?\d+\)?)?| \(copy(?: \d+)?\))$")
_COMPUTER_NAME = re.compile(r"-(?=[A-Z])")


def is_scratch(path: str) -> bool:
    """Whether it is an editor's backup, swap or half-saved file. Hidden ones are left out earlier."""
    return bool(_SCRATCH.search(path))


def conflicts_with(path: str) -> str | None:
    """The path that this is a conflict copy of, if its name or a folder's leaves no doubt."""
    if _HINT.search(path.lower()) and (original := _CONFLICT_MARK.sub("", path)) != path:
        return original
    return None


def possible_originals(path: str) -> list[str]:
    """The paths that this may be a copy of, by a name that leaves doubt.

    iCloud and Google Drive add a number, and OneDrive any computer's name. So do people, to notes of their own.
    """
    folder, slash, name = path.rpartition("/")
    if " " not in name and "(" not in name and name.islower():
        return []
    stem, dot, ending = name.rpartition(".") if "." in name else (name, "", "")
    marks = [*_NUMBERED.finditer(stem), *_COMPUTER_NAME.finditer(stem)]
    return [f"{folder}{slash}{stem[: mark.start()]}{dot}{ending}" for mark in marks]


def originals(path: str) -> list[str]:
    """The paths that this may be a copy of, surely or not."""
    return [certain] if (certain := conflicts_with(path)) else possible_originals(path)


def unread_conflict(original: str) -> str:
    return f"not read: a conflict copy of {original}, perhaps with words of its own; merge it or rename it"


def unread_twin(original: str) -> str:
    return f"not read: a copy of {original} that adds nothing to it; delete it"
