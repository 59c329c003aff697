"""`pinned.json`, Brain's list of pinned notes. Its pin command decides by this list whether to pin or to unpin."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from memd.core.errors import MemdError
from memd.sources.brain.folder import BrainFolder
from memd.sources.brain.json_files import JsonFile, items


def record_pin(brain: BrainFolder, note_id: str, entry: Mapping[str, object]) -> None:
    """Make the list agree with a note's index entry."""
    pin = {
        "id": note_id,
        "scope": entry.get("pin_scope", "global"),
        "priority": entry.get("pin_priority", 0),
        "token_estimate": entry.get("token_estimate", 0),
    }
    wanted = [pin] if entry.get("pinned") else []

    def record(content: dict[str, Any]) -> None:
        listed = items(content, "pins")
        known = next((item for item in listed if item.get("id") == note_id), {})
        content["pins"] = [item for item in listed if item.get("id") != note_id] + [known | new for new in wanted]

    with suppress(MemdError):  # the pin itself is in the index, and status reports a damaged file
        JsonFile(brain.root / "pinned.json").update(record, {"version": 1, "pins": []} if wanted else None)
