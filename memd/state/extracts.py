"""Keep extracts in the database and the index together. Callers hold `space.writing`."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from memd.core.index_keys import index_key
from memd.core.model import Extract
from memd.state.namespace import Namespace
from memd.store import erasure, extracts
from memd.store.database import Transaction


def replace_extracts(
    space: Namespace, sources: Sequence[str], drawn: Iterable[Extract], also: Callable[[Transaction], object]
) -> None:
    """Make `drawn` all that is held of `sources`. What was archived stays so, and what was purged stays out.

    `also` runs in the same transaction.
    """
    held = {extract.id: extract for extract in extracts.by_sources(space.database, sources)}
    wanted = {
        extract.id: replace(extract, archived=held[extract.id].archived) if extract.id in held else extract
        for extract in drawn
        if erasure.mark("record", extract.id) not in space.tombstones
    }
    changed = [extract for extract in wanted.values() if extract != held.get(extract.id)]
    if gone := [extract_id for extract_id in held if extract_id not in wanted]:
        space.flush()  # or a write that is still waiting would bring their usage back
    with space.database.write() as write:
        erasure.delete_records(write, gone)
        extracts.save(write, changed)
        also(write)
    space.use.drop(gone)
    space.index.remove([index_key(old) for old in held.values() if old != wanted.get(old.id)])
    space.index.add(changed)
