"""Commands run, files edited and GitHub pages fetched, as the text of a message."""

import re

from memd.core.model import ACTION, EDITED
from memd.core.text.formatting import shorten
from memd.core.text.sanitize import clean

Said = list[tuple[str, str]]  # role and text

_LONGEST_COMMAND = 300  # past this it is nearly always a pasted script
_OWN_COMMAND = re.compile(r"\s*(?:\S*/)?memd\s")
# The second form is an item on a company's own server, whose name is not known here.
_GITHUB_PAGE = re.compile(
    r"https?://(?:(?:\w+\.)?github\.com/[\w./-]{1,250}|[\w.-]{1,100}/[\w./-]{1,150}/(?:issues|pulls?)/\d{1,9})"
)


def ran(command: str) -> Said:
    if not command.strip() or _OWN_COMMAND.match(command):
        return []
    if len(command) > _LONGEST_COMMAND:
        # Cleaned first: half a credential would no longer be recognised.
        command = shorten(clean(command), _LONGEST_COMMAND)
    return [(ACTION, f"Ran: {command}")]


def fetched(urls: str) -> Said:
    """The GitHub pages among the URLs that a web-fetch tool was given."""
    return [(ACTION, f"Fetched: {url.rstrip('.')}") for url in dict.fromkeys(_GITHUB_PAGE.findall(urls))]


def edited(path: str) -> Said:
    return [(ACTION, EDITED + path)] if path else []
