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


class ModelFiles(NamedTuple):
    """Where a model's folder and ONNX graph are."""

    folder: Path
    graph: Path

    @property
    def tokenizer(self) -> Path:
        return self.folder / "tokenizer.json"


def is_folder(name: str) -> bool:
    return name.startswith(("/", "~", "."))


def locate(name: str) -> ModelFiles | None:
    """Find a model's files without touching the network."""
    folder = _folder(name)
    if folder and (folder / "tokenizer.json").exists():
        for graph in (*(folder / graph for graph in _GRAPHS), _built_graph(folder)):
            if graph.exists():
                return ModelFiles(folder, graph)
    return None


def fetch(name: str) -> None:
    if not is_folder(name):
        _download(name)
    folder = _folder(name)
    if folder and not locate(name) and (folder / _WEIGHTS).exists():
        from memd.index.bert_graph import build

        _built_graph(folder).parent.mkdir(parents=True, exist_ok=True)
        build(folder / _WEIGHTS, folder / "config.json", _built_graph(folder))
    if not locate(name):
        raise FileNotFoundError(f"it needs tokenizer.json, and model.onnx or a BERT {_WEIGHTS}")


def _download(name: str) -> None:
    from huggingface_hub import hf_hub_download, list_repo_files

    offered = list_repo_files(name)
    model = [file for file in (*_GRAPHS, _WEIGHTS) if file in offered][:1]
    for file in ("config.json", POOLING, *model, "tokenizer.json"):
        if file in offered:
            hf_hub_download(name, file)


def _folder(name: str) -> Path | None:
    if is_folder(name):
        return Path(name).expanduser()
    repository = Path(constants.HF_HUB_CACHE, f"models--{name.replace('/', '--')}")
    try:
        return repository / "snapshots" / (repository / "refs" / "main").read_text().strip()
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
