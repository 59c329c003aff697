"""A model's files: found in a folder or the Hugging Face cache, and fetched when they aren't there.

Fetching runs as `python -m memd.index.model_files NAME`, in a process of its own: the daemon can
stop it at any moment, and doesn't keep an HTTP stack and the `onnx` package in memory for good.
"""

import os
import platform
import sys
from pathlib import Path
from typing import NamedTuple

from huggingface_hub import constants

from memd.core.model import digest

# Sentence Transformers publishes an 8-bit graph for each kind of processor.
_FOR_THIS_CPU = "model_qint8_arm64" if platform.machine() in ("arm64", "aarch64") else "model_quint8_avx2"
_GRAPHS = [f"{folder}{name}.onnx" for name in ("model_quantized", _FOR_THIS_CPU, "model") for folder in ("onnx/", "")]
_WEIGHTS = "model.safetensors"
POOLING = "1_Pooling/config.json"
# The revisions that memd's weights and thresholds were fitted on. Any other model is taken from its main branch.
_REVISIONS = {
    "xenova/all-minilm-l6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    "sentence-transformers/all-minilm-l6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-minilm-l12-v2": "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "cross-encoder/ms-marco-minilm-l6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
}


class ModelFiles(NamedTuple):
    """Where a model's folder and ONNX graph are."""

    folder: Path
    graph: Path
    other_revision: bool = False  # than the one that is pinned

    @property
    def tokenizer(self) -> Path:
        return self.folder / "tokenizer.json"


def is_folder(name: str) -> bool:
    return name.startswith(("/", "~", "."))


def locate(name: str) -> ModelFiles | None:
    """Find a model's files without touching the network. While the pinned revision is missing, a cached one serves."""
    if files := _files_in(_folder(name)):
        return files
    cached = _files_in(_snapshot(name, None)) if name.lower() in _REVISIONS else None
    return cached and cached._replace(other_revision=True)


def _files_in(folder: Path | None) -> ModelFiles | None:
    if folder and (folder / "tokenizer.json").exists():
        for graph in (*(folder / graph for graph in _GRAPHS), _built_graph(folder)):
            if graph.exists():
                return ModelFiles(folder, graph)
    return None


def fetch(name: str) -> None:
    if not is_folder(name):
        _download(name)
    folder = _folder(name)
    if folder and not _files_in(folder) and (folder / _WEIGHTS).exists():
        from memd.index.bert_graph import build

        _built_graph(folder).parent.mkdir(parents=True, exist_ok=True)
        build(folder / _WEIGHTS, folder / "config.json", _built_graph(folder))
    if not _files_in(folder):
        raise FileNotFoundError(f"it needs tokenizer.json, and model.onnx or a BERT {_WEIGHTS}")


def _download(name: str) -> None:
    from huggingface_hub import hf_hub_download, list_repo_files

    revision = _REVISIONS.get(name.lower())
    offered = list_repo_files(name, revision=revision)
    model = [file for file in (*_GRAPHS, _WEIGHTS) if file in offered][:1]
    for file in ("config.json", POOLING, *model, "tokenizer.json"):
        if file in offered:
            hf_hub_download(name, file, revision=revision)


def _folder(name: str) -> Path | None:
    return Path(name).expanduser() if is_folder(name) else _snapshot(name, _REVISIONS.get(name.lower()))


def _snapshot(name: str, revision: str | None) -> Path | None:
    """A revision's folder in the cache; without one, that of the main branch as it was last fetched."""
    repository = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    try:
        return repository / "snapshots" / (revision or (repository / "refs" / "main").read_text().strip())
    except OSError:
        return None


def _built_graph(folder: Path) -> Path:
    weights = folder / _WEIGHTS
    version = weights.stat().st_mtime_ns if weights.exists() else 0
    return Path(constants.HF_ASSETS_CACHE, "memd", f"{digest(os.path.realpath(weights), str(version))}.onnx")


if __name__ == "__main__":
    try:
        fetch(sys.argv[1])
    except Exception as error:
        print(" ".join(f"{type(error).__name__}: {error}".split())[:300])
        sys.exit(1)
