"""The large stores: the `code` suite, topped up with filler to a given number of passages, in one project."""

import shutil
from contextlib import contextmanager

from bench import filler, model
from bench.daemon import Daemon
from memd.index.cache import IndexCache

PROJECT = "bench"
SMALL, LARGE = 10_000, 100_000
_MOST_UNUSED = 0.01  # of the vectors; more would show in the memory figures


def folder_of(work, size):
    return work / "stores" / str(size)


@contextmanager
def filled(work, transcripts, size):
    """A settled daemon. The first run embeds everything, which takes minutes."""
    daemon = Daemon(folder_of(work, size))
    if not daemon.vectors.exists():
        daemon.vectors.mkdir(parents=True)
        for path in work.glob("stores/*/memd/cache/vectors/*.i8"):
            shutil.copy(path, daemon.vectors)
            break
    with daemon:
        fill(daemon, work, transcripts, size)
        if len(model.saved_vectors(daemon)) <= (1 + _MOST_UNUSED) * daemon.passages():
            yield daemon
            return
    cache = IndexCache(daemon.cache)
    cache.drop_unused_vectors(cache.load_words().live_digests())
    with Daemon(folder_of(work, size)) as daemon:
        fill(daemon, work, transcripts, size)
        yield daemon


def fill(daemon, work, transcripts, size):
    daemon.ingest_up_to(size, transcripts, PROJECT)
    if rest := filler.session_files(work / "filler", size - daemon.passages()):
        daemon.ingest(rest, PROJECT)
    daemon.settle()
