"""Record ids and index keys, and the text that is indexed for each passage."""

from collections.abc import Sequence

from memd.core.kinds import KINDS, ExtractKind
from memd.core.model import Extract, Message, Record, digest
from memd.core.text.chunking import Span, passage_spans

# Raise this when terms, passages or the text below change: it retires every saved keyword index.
RECIPE = 3
NO_VECTOR = 0  # the digest of a passage that isn't to be embedded
_EMBEDDED_FIRST, _EMBEDDED_LAST = 120, 30  # passages of a message
_MESSAGE_PREFIX = KINDS["message"].id_prefix
FIRST_EXTRACT_KEY = 1 << 60


def message_id(*identity: str) -> str:
    return _MESSAGE_PREFIX + digest(*identity)[:15]


def message_key(record_id: str) -> int:
    return int(record_id.removeprefix(_MESSAGE_PREFIX), 16)


def message_id_of(key: int) -> str:
    return f"{_MESSAGE_PREFIX}{key:015x}"


def extract_id(kind: ExtractKind, *identity: str) -> str:
    return KINDS[kind].id_prefix + digest(*identity)[:15]


def index_key(record: Record) -> int:
    """The number that identifies a record in the index.

    Keys come from content, so a saved index can be brought up to date by comparing keys alone.

    Notes have negative keys, messages positive ones, and extracts the highest. An edit gives a new key.
    """
    if isinstance(record, Message):
        return message_key(record.id)
    if isinstance(record, Extract):
        return FIRST_EXTRACT_KEY + int(digest(record.id, record.title, record.text, repr(record.time))[:15], 16)
    facts = repr((record.kind, record.project, record.time, record.archived, record.expires_at, record.tags))
    return -1 - int(digest(record.id, record.title, record.text, record.about, facts)[:15], 16)


def indexed_passages(record: Record) -> list[tuple[Span, str]]:
    return [(span, indexed_text(record, span)) for span in passage_spans(record.text)]


def indexed_text(record: Record, span: Span) -> str:
    """The passage, with what a reader would need to know about it."""
    passage = record.text[span[0] : span[1]]
    if isinstance(record, Message):
        return passage
    if isinstance(record, Extract):
        return f"{record.title}\n{passage}" if record.title else passage
    titled = record.title.removesuffix("…") in " ".join(passage.split())
    lines = [record.about, "" if titled else record.title, passage, ", ".join(record.tags)]
    return "\n".join(line for line in lines if line)


def passage_digests(texts: Sequence[str]) -> list[int]:
    """What each passage of a record is embedded under. The middle of a huge paste is found by its words alone."""
    first, last = _EMBEDDED_FIRST, len(texts) - _EMBEDDED_LAST
    return [NO_VECTOR if first <= at < last else passage_digest(text) for at, text in enumerate(texts)]


def passage_digest(text: str) -> int:
    """What a passage's vector is filed under."""
    return int(digest(text), 16) >> 1


def is_message_id(record_id: str) -> bool:
    return (
        len(record_id) == 19 and record_id.startswith(_MESSAGE_PREFIX) and not record_id[4:].strip("0123456789abcdef")
    )
