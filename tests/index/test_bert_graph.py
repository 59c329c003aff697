import json
import math

import numpy as np
import onnxruntime
import pytest
from safetensors.numpy import save_file

from memd.index.bert_graph import build

WIDTH, HEADS, LAYERS = 32, 4, 2
CONFIG = {
    "model_type": "bert",
    "hidden_size": WIDTH,
    "num_attention_heads": HEADS,
    "num_hidden_layers": LAYERS,
}


def random_weights():
    random = np.random.default_rng(0)
    weights = {}

    def layer(name, *shape):
        spread = shape[-1] ** -0.5
        weights[f"{name}.weight"] = random.normal(len(shape) == 1, spread, shape).astype(np.float32)
        weights[f"{name}.bias"] = random.normal(0, 0.3, shape[0]).astype(np.float32)

    for table, rows in ("word", 50), ("position", 16), ("token_type", 2):
        weights[f"embeddings.{table}_embeddings.weight"] = random.normal(size=(rows, WIDTH)).astype(np.float32)
    layer("embeddings.LayerNorm", WIDTH)
    for number in range(LAYERS):
        prefix = f"encoder.layer.{number}"
        for name in "self.query", "self.key", "self.value", "output.dense":
            layer(f"{prefix}.attention.{name}", WIDTH, WIDTH)
        layer(f"{prefix}.attention.output.LayerNorm", WIDTH)
        layer(f"{prefix}.intermediate.dense", 2 * WIDTH, WIDTH)
        layer(f"{prefix}.output.dense", WIDTH, 2 * WIDTH)
        layer(f"{prefix}.output.LayerNorm", WIDTH)
    layer("pooler.dense", WIDTH, WIDTH)
    return weights


def forward(weights, input_ids, token_type_ids, attention_mask, layers=LAYERS, heads=HEADS):
    """BERT in floats: the last hidden state and the pooled first token."""

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    batch, length = input_ids.shape
    x = weights["embeddings.word_embeddings.weight"][input_ids]
    x = x + weights["embeddings.token_type_embeddings.weight"][token_type_ids]
    x = norm(x + weights["embeddings.position_embeddings.weight"][:length], "embeddings")
    for number in range(layers):
        prefix = f"encoder.layer.{number}"
        query, key, value = (
            dense(x, f"{prefix}.attention.self.{part}").reshape(batch, length, heads, -1).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        shares = np.exp(query @ key.swapaxes(2, 3) / math.sqrt(key.shape[-1])) * attention_mask[:, None, None]
        attended = (shares / shares.sum(-1, keepdims=True) @ value).swapaxes(1, 2).reshape(x.shape)
        x = norm(x + dense(attended, f"{prefix}.attention.output.dense"), f"{prefix}.attention.output")
        wide = dense(x, f"{prefix}.intermediate.dense")
        wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = norm(x + dense(wide, f"{prefix}.output.dense"), f"{prefix}.output")
    return x, np.tanh(dense(x[:, 0], "pooler.dense"))


def padded_batch():
    random = np.random.default_rng(1)
    places, lengths = np.arange(12), np.array([[12], [7], [3], [9]])
    return {
        "input_ids": random.integers(0, 50, (4, 12)),
        "token_type_ids": (places >= lengths // 2).astype(np.int64),
        "attention_mask": (places < lengths).astype(np.int64),
    }


def model_files(folder, weights, **settings):
    save_file(weights, folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps(CONFIG | settings))
    return folder / "model.safetensors", folder / "config.json", folder / "graphs" / "model.onnx"


def run(files, output):
    build(*files)
    return onnxruntime.InferenceSession(files[2]).run([output], padded_batch())[0]


def test_an_embedding_model_gives_the_last_hidden_state(tmp_path):
    weights = random_weights()
    expected, _ = forward(weights, **padded_batch())
    actual = run(model_files(tmp_path, weights), "last_hidden_state")
    np.testing.assert_allclose(actual, expected, atol=0.15)
    assert np.abs(actual - expected).mean() < 0.025


def test_a_classifier_gives_logits(tmp_path):
    weights = random_weights()
    head = np.linspace(-0.3, 0.3, WIDTH, dtype=np.float32)[None]
    _, pooled = forward(weights, **padded_batch())
    stored = {f"bert.{name}": value for name, value in weights.items()}
    stored |= {"classifier.weight": head, "classifier.bias": np.float32([0.5])}
    actual = run(model_files(tmp_path, stored), "logits")
    assert actual.shape == (4, 1)
    np.testing.assert_allclose(actual, pooled @ head.T + 0.5, atol=0.04)


def test_half_floats_old_names_and_zero_rows_are_accepted(tmp_path):
    weights = random_weights()
    weights["embeddings.word_embeddings.weight"][:10] = 0
    stored = {
        name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): value.astype(np.float16)
        for name, value in weights.items()
    }
    actual = run(model_files(tmp_path, stored), "last_hidden_state")
    np.testing.assert_allclose(actual, forward(weights, **padded_batch())[0], atol=0.15)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model_type": "mpnet"}, "mpnet"),
        ({"hidden_act": "relu"}, "relu"),
        ({"position_embedding_type": "relative_key"}, "relative_key"),
        ({"num_attention_heads": None}, "num_attention_heads"),
        ({"num_hidden_layers": 3}, r"lack encoder\.layer\.2"),
    ],
)
def test_other_models_are_refused_with_the_cause(tmp_path, settings, cause):
    files = model_files(tmp_path, random_weights(), **settings)
    with pytest.raises(ValueError, match=cause):
        build(*files)
    assert not files[2].exists()


@pytest.mark.parametrize("damaged", [0, 1])
def test_a_damaged_file_is_named(tmp_path, damaged):
    files = model_files(tmp_path, random_weights())
    files[damaged].write_bytes(files[damaged].read_bytes()[:40])
    with pytest.raises(ValueError, match=files[damaged].name):
        build(*files)


def test_a_failed_write_leaves_the_old_graph_and_no_litter(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError("disk full")

    *sources, target = model_files(tmp_path, random_weights())
    target.parent.mkdir()
    target.write_bytes(b"old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(OSError, match="disk full"):
        build(*sources, target)
    assert [path.read_bytes() for path in target.parent.iterdir()] == [b"old"]
