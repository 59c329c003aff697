"""Bring in an export, or CortexGraph's store. It adds, and never overwrites; a second time it adds nothing."""

from pathlib import Path

from memd.api import upkeep as api
from memd.core.errors import MemdError
from memd.engine.app import App
from memd.engine.serializers import absolute_path
from memd.engine.transfer.from_cortexgraph import import_cortexgraph
from memd.engine.transfer.from_export import import_export
from memd.sources import cortexgraph
from memd.sources.brain import writer
from memd.state.reconcile import reconcile_notes


def import_memory(memory: App, params: api.Transfer) -> api.Imported:
    path = absolute_path(params.path)
    file = cortexgraph.find_store(path)
    if file is None or not file.is_file():
        raise MemdError("not_found", f"{path} is neither a file nor a folder with CortexGraph's memories.jsonl")
    if not file.stat().st_size:
        raise MemdError("invalid_params", f"{file} is empty")
    space, now = memory.space(params.namespace, create=True), memory.clock()
    with space.writing:
        reconcile_notes(space, now)
        writer.refuse_damaged_index(space.brain)
        try:
            return import_export(memory, space, file) if _is_export(file) else import_cortexgraph(space, file, now)
        except ValueError as error:
            raise MemdError("invalid_params", f"{file}: {error}") from None
        finally:
            reconcile_notes(space, now)
            space.flush()


def _is_export(file: Path) -> bool:
    with file.open("rb") as opened:
        return b'"memd-export"' in opened.read(200).replace(b"\0", b"")
