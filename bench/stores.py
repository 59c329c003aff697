"""The large stores: the `code` suite, topped up with filler to a given number of passages, in one project."""

import shutil
from contextlib import contextmanager

from bench import filler, model
from bench.daemon import Daemon
from memd.index.cache import IndexCache

PROJECT = "bench"
SMALL, LARGE = 10_000, 100_000
_MOST_UNUSED = 0.01  # of the vectors; more would show in the memory figures
ingested_megabytes = {}  # by size, for the stores that this run has built


def folder_of(work, size):
    return work / "stores" / str(size)


@contextmanager
def filled(work, transcripts, size):
    """A settled daemon. The first run embeds everything, which takes minutes; parts of one run share the reading."""
    if size not in ingested_megabytes:
        _build(work, transcripts, size)
    daemon = Daemon(work / "stores" / "in-use" / str(size), cold=True)
    shutil.copytree(folder_of(work, size) / "memd", daemon.folder / "memd")
    with daemon:
        daemon.settle()
        yield daemon


def _build(work, transcripts, size):
    daemon = Daemon(folder_of(work, size))
    if not daemon.vectors.exists():
        daemon.vectors.mkdir(parents=True)
        for path in work.glob("stores/*/memd/cache/vectors/*.i8"):
            shutil.copy(path, daemon.vectors)
            break
    with daemon:
        fill(daemon, work, transcripts, size)
        ingested_megabytes[size], passages = daemon.resident_megabytes(), daemon.passages()
    if len(model.saved_vectors(daemon)) > (1 + _MOST_UNUSED) * passages:
        cache = IndexCache(daemon.cache)
        cache.drop_unused_vectors(cache.load_words().live_digests())
        _build(work, transcripts, size)


def fill(daemon, work, transcripts, size):
    daemon.ingest_up_to(size, transcripts, PROJECT)
    if rest := filler.session_files(work / "filler", size - daemon.passages()):
        daemon.ingest(rest, PROJECT)
    daemon.settle()
