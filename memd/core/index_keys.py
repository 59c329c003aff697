"""Record ids and index keys, and the text that is indexed for each passage."""

from collections.abc import Sequence

from memd.core.kinds import KINDS, ExtractKind
from memd.core.model import Extract, Message, Note, Record, digest
from memd.core.text.chunking import Span, passage_spans
from memd.core.text.terms import terms

# Raise this when terms, passages or the text below change: it retires every saved keyword index.
RECIPE = 5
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
    labels = (record.names, record.tags, record.on_request)
    if isinstance(record, Extract):
        more = [repr(labels)] if any(labels) else []  # the keys of stored extracts stay as they are
        return FIRST_EXTRACT_KEY + int(digest(record.id, record.title, record.text, repr(record.time), *more)[:15], 16)
    facts = repr((record.kind, record.project, record.time, record.archived, record.expires_at, labels))
    return -1 - int(digest(record.id, record.title, record.text, record.about, facts)[:15], 16)


def indexed_passages(record: Record) -> list[tuple[Span, str]]:
    return [(span, indexed_text(record, span)) for span in passage_spans(record.text)]


def indexed_text(record: Record, span: Span) -> str:
    """The passage, with what a reader would need to know about it."""
    passage = record.text[span[0] : span[1]]
    if isinstance(record, Message):
        return passage
    if isinstance(record, Extract):
        heads = [record.title]
    else:
        titled = record.title.removesuffix("…") in " ".join(passage.split())
        heads = [record.about, "" if titled else record.title]
    lines = [", ".join(further_names(record, record.title)), *heads, passage, ", ".join(record.tags)]
    return "\n".join(line for line in lines if line)


def further_names(record: Note | Extract, said: str) -> list[str]:
    """The file name and aliases that have a word which `said` lacks."""
    known = set(terms(said)) if record.names else set()
    return [name for name in record.names if not known.issuperset(terms(name))]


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
