"""Storing what was read from transcripts: new messages, amendments to known ones, rewinds and session details."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from memd.core.facts.statements import may_state_facts
from memd.core.index_keys import index_key
from memd.core.model import Message, SessionDetails
from memd.state import erase
from memd.store import erasure, extracts, messages, session_details, text_rows, transcripts, turns
from memd.store.database import AMONG, Transaction, as_json

if TYPE_CHECKING:
    from memd.state.namespace import Namespace


@dataclass
class Recording:
    """What is stored in one transaction, so that a file's position never runs ahead of its messages."""

    messages: dict[str, Message] = field(default_factory=dict)
    rewound: list[tuple[str, str]] = field(default_factory=list)  # session and turn
    details: dict[str, SessionDetails] = field(default_factory=dict)
    positions: dict[Path, tuple[str, str]] = field(default_factory=dict)
    project: str = ""  # to which known messages move
    amends: bool = True  # whether known messages may change


def store(namespace: Namespace, recording: Recording, now: float) -> tuple[list[Message], int]:
    """Store a recording, except what was purged. Returns the messages that were new, and how many moved."""
    read = recording.messages.values()
    touched = {one.session for one in read if namespace.was_erased(one.id)} if namespace.tombstones else set()
    marks = erasure.later_than(namespace.tombstones, {erasure.mark("summaries", session): now for session in touched})
    marks |= erasure.wrong_times(namespace.tombstones, {one.project for one in read}, now)
    tombstones = namespace.tombstones | marks if marks else namespace.tombstones
    kept = {message.id: message for message in read if not erasure.forbids(tombstones, message)}
    details = {key: its for key, its in recording.details.items() if erasure.mark("summaries", key) not in tombstones}
    if erased := namespace.erased_texts:
        kept = {key: erased.without_in(one, *text_rows.MESSAGE_FIELDS) for key, one in kept.items()}
        details = {key: erased.without_in(its, "title", "todos") for key, its in details.items()}
    with namespace.database.write() as write:
        erasure.add_tombstones(write, marks)
        known = {one.id: one for one in messages.where(write, f"id {AMONG}", as_json(list(kept)))}
        new = [message for message in kept.values() if message.id not in known]
        forgotten = turns.forgotten(write, new) if recording.amends else set()
        added = messages.insert(
            write, (replace(one, archived=True) if one.id in forgotten else one for one in new), now
        )
        amended = [messages.amended(old, kept[old.id]) for old in known.values() if recording.amends]
        changed = _amend(write, [one for one in amended if one != known[one.id]], recording)
        moved = messages.set_project(write, list(known), recording.project) if recording.project else 0
        session_details.drop(write, touched)  # an earlier batch may have stored them
        session_details.save(write, details)
        for path, (override, position) in recording.positions.items():
            transcripts.save(write, path, override, position)
    namespace.tombstones = tombstones
    added = [changed.pop(message.id, message) for message in added]
    reworded = [one for one in changed.values() if one.id in known and one.text != known[one.id].text]
    namespace.index.remove(list(map(index_key, reworded)))
    namespace.index.add([*reworded, *added])
    if changed or moved:
        _drop_untrue_facts(namespace, changed)
        namespace.indexer.restate([*changed, *(known if moved else ())])
    # Last, since another reader, such as `settle`, takes all before a position for searchable.
    namespace.positions.update(recording.positions)
    return added, moved


def _amend(write: Transaction, amended: list[Message], recording: Recording) -> dict[str, Message]:
    """Write amendments, place what lacks a turn, and mark what was rewound. Returns all that changed."""
    messages.update(write, amended)
    messages.update(write, placed := turns.placed(write, {one.session for one in recording.messages.values()}))
    taken_back = (messages.where(write, "session = ? AND turn = ? AND NOT rewound", *at) for at in recording.rewound)
    messages.update(write, rewound := [replace(one, rewound=True) for turn in taken_back for one in turn])
    return {message.id: message for message in (*amended, *placed, *rewound)}


def _drop_untrue_facts(namespace: Namespace, changed: dict[str, Message]) -> None:
    """Delete the facts of messages that have turned out to be rewound, or not the person's words."""
    facts = extracts.by_sources(namespace.database, list(changed))
    sources = ((fact, changed[fact.source]) for fact in facts)
    if untrue := [fact.id for fact, said in sources if not (may_state_facts(said) and fact.text[:40] in said.text)]:
        erase.delete_rows(namespace, untrue)
