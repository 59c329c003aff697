"""The method table. Dispatch, validation, `describe` and the protocol reference all come from it."""

from typing import Any, NamedTuple

import msgspec

from memd.api import conversation, daemon, records
from memd.api.base import Nothing, Params, Result


class Method(NamedTuple):
    name: str
    params: type[Params]
    result: type[Result]
    summary: str
    read_only: bool = False
    urgent: bool = False  # someone waits for it: background work steps aside, and slow calls can't delay it


_METHODS = (
    Method("remember", records.Remember, records.Remembered, "Keep a note. The reply means that it is on disk."),
    Method(
        "recall",
        records.Recall,
        records.Recalled,
        "The best matches for a query, even weak ones, each with its relevance. Reinforces nothing.",
        read_only=True,
        urgent=True,
    ),
    Method("get", records.Get, records.WholeRecord, "One record, whole.", read_only=True, urgent=True),
    Method("list", records.List, records.Listed, "Notes, or other kinds of record, newest first.", read_only=True),
    Method("forget", records.Forget, records.Forgotten, "Archive a record, or erase it for good."),
    Method(
        "ingest",
        records.Ingest,
        records.Ingested,
        "Read transcripts and session files. What was read before adds nothing.",
    ),
    Method(
        "auto_recall",
        conversation.AutoRecall,
        conversation.AutoRecalled,
        "What to add to a prompt, if anything is relevant enough.",
        urgent=True,
    ),
    Method("status", daemon.Status, daemon.Report, "Counts, state and problems.", read_only=True, urgent=True),
    Method(
        "settle",
        Nothing,
        daemon.Settled,
        "Return once everything now on disk is indexed and, if the model can be had, embedded.",
    ),
    Method("describe", Nothing, daemon.Description, "Every method, with its JSON Schemas.", read_only=True),
    Method("stop", Nothing, daemon.Stopping, "Answer, then shut down cleanly.", urgent=True),
)
METHODS = {method.name: method for method in _METHODS}


def schema(struct: type[Params | Result]) -> dict[str, Any]:
    """A JSON Schema with the struct itself at the top, as tool lists want it."""
    whole = msgspec.json.schema(struct)
    definitions = whole["$defs"]
    top = definitions.pop(whole["$ref"].rpartition("/")[2])
    return {**top, "$defs": definitions} if definitions else dict(top)
