import huggingface_hub
import pytest

from memd.config import Model
from memd.index import model_files

COMMON = ["config.json", "tokenizer.json", "model.safetensors", "onnx/model.onnx"]
EIGHT_BIT = ["onnx/model_qint8_arm64.onnx", "onnx/model_qint8_avx512.onnx", "onnx/model_quint8_avx2.onnx"]


@pytest.mark.parametrize(
    ("offered", "wanted"), [(EIGHT_BIT, "int8"), (["onnx/model_quantized.onnx"], "quantized"), ([], "model.onnx")]
)
def test_an_eight_bit_graph_is_fetched_where_there_is_one(tmp_path, monkeypatch, offered, wanted):
    def download(_, name, revision):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda _, revision: COMMON + offered)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(model_files, "_folder", lambda _: tmp_path)
    model_files.fetch("some/reranker")

    [graph] = tmp_path.rglob("*.onnx")
    assert wanted in graph.name and model_files.locate("some/reranker").graph == graph


@pytest.mark.parametrize("name", [Model().embedding, Model().reranker])
def test_a_default_model_is_fetched_at_its_pinned_revision_whatever_main_is(tmp_path, monkeypatch, name):
    repository = tmp_path / f"models--{name.replace('/', '--')}"

    def download(_, file, revision):
        (repository / "snapshots" / revision / file).parent.mkdir(parents=True, exist_ok=True)
        (repository / "snapshots" / revision / file).touch()

    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda _, revision: COMMON)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    for file in COMMON:
        download(name, file, "newer")
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("newer")
    assert model_files.locate(name).other_revision

    model_files.fetch(name)
    files = model_files.locate(name)
    assert len(files.folder.name) == 40 and not files.other_revision
