import huggingface_hub
import pytest

from memd.index import model_files

COMMON = ["config.json", "tokenizer.json", "model.safetensors", "onnx/model.onnx"]
EIGHT_BIT = ["onnx/model_qint8_arm64.onnx", "onnx/model_qint8_avx512.onnx", "onnx/model_quint8_avx2.onnx"]


@pytest.mark.parametrize(
    ("offered", "wanted"), [(EIGHT_BIT, "int8"), (["onnx/model_quantized.onnx"], "quantized"), ([], "model.onnx")]
)
def test_an_eight_bit_graph_is_fetched_where_there_is_one(tmp_path, monkeypatch, offered, wanted):
    def download(_, name):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda _: COMMON + offered)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(model_files, "_folder", lambda _: tmp_path)
    model_files.fetch("some/reranker")

    [graph] = tmp_path.rglob("*.onnx")
    assert wanted in graph.name and model_files.locate("some/reranker").graph == graph
