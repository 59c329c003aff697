"""What the fork server loads for daemons: their modules, and the default embedding model."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as `serve` does, before numpy is imported

import anyio._backends._asyncio  # noqa: F401

import memd.daemon.main
import memd.daemon.start  # noqa: F401
from memd.config import Model
from memd.index import model_files
from memd.index.transformer import Embedder

_load = Embedder.__init__
_FILES = model_files.locate(Model().embedding)
_LOADED = _FILES and Embedder(_FILES, threads=1)  # a pool of threads would not survive the fork


def _reuse_or_load(self, files, threads):
    if files == _FILES:
        vars(self).update(vars(_LOADED))
    else:
        _load(self, files, threads)


Embedder.__init__ = _reuse_or_load
