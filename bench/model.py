"""The daemon's default embedding model, in this process, and the vectors that a daemon left."""

from functools import cache

from memd.config import Model
from memd.index import model_files
from memd.index.transformer import Embedder
from memd.index.vector_file import VectorFile
from memd.index.vectors import Vectors

THREADS = Model().threads


def files():
    if not model_files.locate(Model().embedding):
        model_files.fetch(Model().embedding)
    return model_files.locate(Model().embedding)


@cache
def embedder():
    return Embedder(files(), THREADS)


def saved_vectors(daemon):
    """The vectors that a daemon left, without the graph."""
    vectors = Vectors(embedder().identity, embedder().dimension)
    for path in daemon.vectors.glob(f"{vectors.model}-*.i8"):
        for digests, codes in VectorFile(path, vectors.dimension).read():
            vectors.add(digests, codes)
    return vectors
