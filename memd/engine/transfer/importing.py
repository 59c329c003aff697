"""Bring in an export, or another tool's memory. It adds, and never overwrites; a second time it adds nothing."""

from pathlib import Path

from memd.api import methods
from memd.api import upkeep as api
from memd.core.errors import MemdError
from memd.engine.handlers import Request, handles
from memd.engine.serializers import absolute_path
from memd.engine.transfer.from_cortexgraph import import_cortexgraph
from memd.engine.transfer.from_export import import_export
from memd.engine.transfer.from_others import import_other
from memd.sources import cortexgraph
from memd.sources.imports.formats import format_of


@handles(methods.IMPORT, check=lambda params: _file_at(params.path))
def import_memory(request: Request, params: api.Transfer) -> api.Imported:
    file = _file_at(params.path)
    with request.namespace.write() as writer:
        writer.require_sound_index()
    try:
        is_export = _is_export(file)
        if not is_export and (source := format_of(file)):
            return import_other(request, file, source, params.project)
        if params.project is not None:
            raise ValueError("`project` is only for mem0's, the MCP memory server's and instruction files")
        return (_import_export if is_export else import_cortexgraph)(request, file)
    except ValueError as error:
        raise MemdError("invalid_params", f"{file}: {error}") from None
    finally:
        request.namespace.flush()


def _import_export(request: Request, file: Path) -> api.Imported:
    try:
        with request.namespace.write() as writer:
            return import_export(request, writer, file)
    finally:
        if request.namespace.erased_texts:
            with request.namespace.write(scan=False) as writer:  # now that its notes are published
                writer.finish_purges()


def _is_export(file: Path) -> bool:
    with file.open("rb") as opened:
        return b'"memd-export"' in opened.read(200).replace(b"\0", b"")


def _file_at(given: str) -> Path:
    path = absolute_path(given)
    file = cortexgraph.find_store(path)
    if file is None or not file.is_file():
        raise MemdError("not_found", f"{path} is neither a file nor a folder with CortexGraph's memories.jsonl")
    if not file.stat().st_size:
        raise MemdError("invalid_params", f"{file} is empty")
    return file
