"""Commands run and files edited, as the text of a message."""

import re

from memd.core.cleaning import clean
from memd.core.model import ACTION, EDITED
from memd.core.wording import shorten

Said = list[tuple[str, str]]  # role and text

_LONGEST_COMMAND = 300  # past this it is nearly always a pasted script
_OWN_COMMAND = re.compile(r"\s*(?:\S*/)?memd\s")


def ran(command: str) -> Said:
    if not command.strip() or _OWN_COMMAND.match(command):
        return []
    if len(command) > _LONGEST_COMMAND:
        # Cleaned first: half a credential would no longer be recognised.
        command = shorten(clean(command), _LONGEST_COMMAND)
    return [(ACTION, f"Ran: {command}")]


def edited(path: str) -> Said:
    return [(ACTION, EDITED + path)] if path else []
