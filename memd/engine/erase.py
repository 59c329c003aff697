"""Remove every trace of some records from the files that memd holds."""

from collections.abc import Sequence

from memd.engine.space import Space
from memd.store import erasure


def erase_records(space: Space, ids: Sequence[str]) -> None:
    """The caller holds `space.writing`, and has taken the records out of the index."""
    space.flush()  # or a write that is still waiting would bring a row back
    # Caches go first: after a crash, what they hold could no longer be told from live text.
    space.holds_erased_text = True
    space.cache.discard_words()
    with space.cache.vector_lock:
        space.cache.drop_unused_vectors(space.index.live_digests())
    with space.database.write() as write:
        erasure.delete_records(write, ids)
    for record_id in ids:
        space.ledger.pop(record_id, None)
    space.database.scrub()
