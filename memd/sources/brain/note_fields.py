"""The building of a note from its file and its entry in Brain's index. Where they differ, the index decides."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple, cast, get_args

from memd.core.kinds import NoteKind
from memd.core.lifecycle.decay import first_usage
from memd.core.model import Context, Note, Origin, Usage
from memd.core.text.formatting import title_of
from memd.core.text.sanitize import clean
from memd.sources import coerce
from memd.sources.brain.memory_paths import project_of
from memd.sources.brain.note_files import ARCHIVE, NoteFile

OWN_SOURCE = "memd"
_NO = ("false", "no", "off", "n", "0")
_SHORT = 64  # characters
_clean_once = lru_cache(maxsize=256)(clean)


class Consent(NamedTuple):
    """What the user allowed in Brain's `config.json`."""

    quarantined: bool = False
    sensitive: bool = False
    low_trust_results: int = 1


def consent_in(config: object) -> Consent:
    chosen = coerce.mapping(config)
    return Consent(
        quarantined=coerce.text(chosen.get("quarantine_mode")).lower() in ("flag", "off"),
        sensitive=coerce.flag(chosen.get("sensitive_topics")),
        low_trust_results=int(coerce.number(chosen.get("recall_low_trust_max"), 1, high=200)),
    )


def withheld(file: NoteFile, entry: Mapping[str, object], consent: Consent) -> bool:
    """Whether Brain's trust rules hide it. A restricting flag counts in either copy."""
    copies = (file.fields, entry)
    levels = {coerce.text(_single(copy.get("sensitivity"))).lower() for copy in copies}
    vetted = coerce.flag((entry or file.fields).get("vetted"))
    return (
        "blocked" in levels
        or ("sensitive" in levels and not (consent.sensitive or vetted))
        or (any(coerce.flag(_single(copy.get("quarantined"))) for copy in copies) and not consent.quarantined)
    )


def note_from(note_id: str, file: NoteFile, entry: Mapping[str, object]) -> tuple[Note, list[str]]:
    """The note, and what was wrong with its fields."""
    fields = {**file.fields, **entry}
    made_in = {
        **fields,
        **coerce.mapping(file.fields.get("encoding_context")),
        **coerce.mapping(entry.get("encoding_context")),
    }
    faults = [file.fault] if file.fault else []

    def moment(key: str) -> float | None:
        try:
            return coerce.moment(_single(fields.get(key)))
        except ValueError as error:
            faults.append(f"{key} was ignored: {error}")
            return None

    def label(key: str, source: Mapping[str, object] = fields) -> str:
        value = _single(source.get(key))
        if value and isinstance(value, list | dict):
            faults.append(f"{key} was ignored: it must be a single value")
        return _cleaned(coerce.text(value))

    def number(key: str, default: float, low: float = 0.0, high: float = 1.0) -> float:
        found = coerce.number(fields.get(key), math.nan, low, high)
        if math.isnan(found) and fields.get(key, "") != "":
            faults.append(f"{key} was ignored: not a number")
        return default if math.isnan(found) else found

    def flag(key: str, source: Mapping[str, object] = fields) -> bool:
        value = _single(source.get(key))
        if value and not coerce.flag(value) and coerce.text(value).lower() not in _NO:
            faults.append(f"{key} was ignored: neither true nor false")
        return coerce.flag(value)

    def labels(key: str, source: Mapping[str, object] = fields) -> tuple[str, ...]:
        value = source.get(key)
        items = [_single(item) for item in value] if isinstance(value, list) else value
        if any(item and isinstance(item, list | dict) for item in (items if isinstance(items, list) else [items])):
            faults.append(f"some of {key} was ignored: it must be a list of words")
        return tuple(map(_cleaned, coerce.texts(items)))

    created = moment("created") or moment("date") or file.modified
    fresh = first_usage(label("type").lower(), created, label("cognitive_type").lower())
    kind, origin = label("kind").lower(), label("origin").lower()
    if origin not in get_args(Origin):
        origin = "agent-inferred" if file.brain_id else "user"
    # The title of memd's own note follows its file, or words edited out by hand would live on in the index's.
    title = label("title", file.fields if file.fields.get("source") == OWN_SOURCE else fields)
    filed_under = project_of(file.path.removeprefix(f"{ARCHIVE}/").rpartition("/")[0])
    note = Note(
        id=note_id,
        kind=cast(NoteKind, kind) if kind in get_args(NoteKind) else "note",
        path=file.path,
        title=title or title_of(file.body),
        text=file.body or title or label("description"),
        time=created,
        updated=moment("updated"),
        usage=Usage(
            number("strength", fresh.strength),
            number("decay_rate", fresh.decay_rate, low=0.01),
            moment("last_accessed") or (created if file.brain_id else file.modified),
            int(number("access_count", 0, high=1e9)),
        ),
        project=filed_under or label("project_key", made_in) or label("project", made_in),
        project_name="" if filed_under else label("project", made_in),
        tags=labels("tags"),
        context=Context(labels("topics", made_in), label("task_type", made_in).lower()),
        type=label("type").lower(),
        about=label("about"),
        origin=origin,
        salience=number("salience", 0.5),
        pinned=flag("pinned") or flag("pin", file.fields),
        pin_project=label("pin_scope").partition("project:")[2],
        pin_priority=int(number("pin_priority", 0, -1e6, 1e6)),
        stable=flag("stable"),
        archived=file.archived,
        expires_at=moment("expires_at"),
        valid_until=moment("valid_until"),
        valid_until_auto=coerce.flag(fields.get("valid_until_auto")),
        superseded_by=label("superseded_by"),
        supersedes=labels("supersedes"),
        related=labels("related"),
        summarises=labels("consolidated_from"),
        cites=labels("cites"),
        restricted=withheld(file, {**entry, "vetted": False}, Consent()),
        masked=file.masked,
    )
    return note, list(dict.fromkeys(faults))


def _cleaned(label: str) -> str:
    """`clean`, which would be most of the cost of a note if it ran again on the labels that all notes share."""
    return _clean_once(label) if len(label) <= _SHORT else clean(label)


def _single(value: object) -> object:
    """Unwrap a list of one value. Property editors make a list of one value, and to YAML `[[shop]]` is one too."""
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value
