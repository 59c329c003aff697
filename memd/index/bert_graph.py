"""A builder of 8-bit ONNX graphs from BERT weights, for models that are published only as safetensors."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from safetensors import SafetensorError
from safetensors.numpy import load_file

from memd import disk

Array = NDArray[Any]

_INPUTS = ("input_ids", "token_type_ids", "attention_mask")
_FUSED_DOMAIN = "com.microsoft"
_FUSED = {"BiasGelu", "DynamicQuantizeMatMul", "QAttention", "SkipLayerNormalization"}
# Fixed, because a new `onnx` defaults to versions that an older onnxruntime refuses.
_IR_VERSION, _OPSET = 8, 17
# x86 without VNNI adds pairs of products in 16 bits, which overflows if weights use their whole byte.
_MATRIX_PEAK, _TABLE_PEAK = 64, 127


def build(weights: Path, config: Path, target: Path) -> None:
    """Write a graph from `input_ids`, `token_type_ids` and `attention_mask` (int64, batch x length).

    Its output is `logits` if the weights have a classifier head, otherwise `last_hidden_state`.
    Padding must be on the right. Raises ValueError if the files are not those of a BERT model.
    """
    settings = _read_settings(config)
    model = _bert(_Graph(_read_weights(weights), settings.get("layer_norm_eps", 1e-12)), settings)
    disk.write_atomically(target, model.SerializeToString())


def _read_settings(path: Path) -> dict[str, Any]:
    try:
        settings = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not JSON: {error}") from error
    if not isinstance(settings, dict):
        raise ValueError(f"{path} is not a JSON object")
    settings = {"hidden_act": "gelu", "position_embedding_type": "absolute", **settings}
    for key, wanted in (("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")):
        if settings.get(key) != wanted:
            raise ValueError(f"not a plain BERT model: {key} is {settings.get(key)!r}, not {wanted!r}")
    for key in "hidden_size", "num_attention_heads", "num_hidden_layers":
        if not isinstance(settings.get(key), int) or settings[key] < 1:
            raise ValueError(f"not a plain BERT model: {path} gives no positive {key}")
    return settings


def _read_weights(path: Path) -> dict[str, Array]:
    try:
        tensors = load_file(path)
    except (SafetensorError, TypeError) as error:  # TypeError: a number format that numpy lacks
        raise ValueError(f"{path} cannot be read as safetensors: {error}") from error
    # Checkpoints converted from TensorFlow keep its names for a layer norm's parameters.
    return {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): tensor
        for name, tensor in tensors.items()
    }


def _quantise(rows: Array, peak: int) -> tuple[Array, Array]:
    """Signed bytes, and the scale of each row."""
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-12) / peak
    return np.rint(rows / scales[:, None]).astype(np.int8), scales.astype(np.float32)


class _Graph:
    """Collects nodes and constants. Each building method returns the name of the value it made."""

    def __init__(self, weights: dict[str, Array], epsilon: float) -> None:
        self.weights = weights
        self.epsilon = float(epsilon)
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def weight(self, name: str) -> Array:
        if name not in self.weights:
            raise ValueError(f"not a plain BERT model: the weights lack {name}")
        return self.weights[name].astype(np.float32, copy=False)

    def pair(self, layer: str) -> tuple[Array, Array]:
        return self.weight(f"{layer}.weight"), self.weight(f"{layer}.bias")

    def op(self, kind: str, *inputs: str | Array, outputs: list[str] | None = None, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        outputs = outputs or [f"{kind}_{len(self.nodes)}"]
        domain = _FUSED_DOMAIN if kind in _FUSED else ""
        self.nodes.append(helper.make_node(kind, names, outputs, domain=domain, **attributes))
        return outputs[0]

    def dense(self, value: str, layer: str) -> str:
        """A dense layer's matrix product.

        Leaves out the layer's bias, which the fused operator that follows adds for free.
        """
        matrix, scales = _quantise(self.weight(f"{layer}.weight"), _MATRIX_PEAK)
        return self.op("DynamicQuantizeMatMul", value, matrix.T, scales)

    def add_and_norm(self, value: str, residual: str, block: str) -> str:
        projected, bias = self.dense(value, f"{block}.dense"), self.weight(f"{block}.dense.bias")
        norm = self.pair(f"{block}.LayerNorm")
        return self.op("SkipLayerNormalization", projected, residual, *norm, bias, epsilon=self.epsilon)

    def _constant(self, value: Array) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name


def _bert(graph: _Graph, settings: dict[str, Any]) -> ModelProto:
    hidden = _embeddings(graph)
    mask = graph.op("Cast", "attention_mask", to=TensorProto.INT32)
    for number in range(settings["num_hidden_layers"]):
        hidden = _layer(graph, hidden, mask, f"encoder.layer.{number}", settings["num_attention_heads"])

    shape: list[str | int]
    if "classifier.weight" in graph.weights:
        first = graph.op("Gather", hidden, np.array(0, np.int64), axis=1)
        pooled = graph.op("Tanh", graph.op("Gemm", first, *graph.pair("pooler.dense"), transB=1))
        output = graph.op("Gemm", pooled, *graph.pair("classifier"), transB=1, outputs=["logits"])
        shape = ["batch", len(graph.weight("classifier.bias"))]
    else:
        output = graph.op("Identity", hidden, outputs=["last_hidden_state"])
        shape = ["batch", "length", settings["hidden_size"]]

    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "length"]) for name in _INPUTS]
    outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)]
    return helper.make_model(
        helper.make_graph(graph.nodes, "bert", inputs, outputs, graph.constants),
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid("", _OPSET), helper.make_opsetid(_FUSED_DOMAIN, 1)],
    )


def _embeddings(graph: _Graph) -> str:
    # The word table is half of a small model, so it too is kept as bytes.
    table, scales = _quantise(graph.weight("embeddings.word_embeddings.weight"), _TABLE_PEAK)
    words = graph.op("Cast", graph.op("Gather", table, "input_ids"), to=TensorProto.FLOAT)
    words = graph.op("Mul", words, graph.op("Gather", scales[:, None], "input_ids"))
    types = graph.op("Gather", graph.weight("embeddings.token_type_embeddings.weight"), "token_type_ids")
    zero, length = np.array([0], np.int64), graph.op("Shape", "input_ids", start=1)
    places = graph.op("Slice", graph.weight("embeddings.position_embeddings.weight"), zero, length)
    total = graph.op("Add", graph.op("Add", words, types), places)
    return graph.op("LayerNormalization", total, *graph.pair("embeddings.LayerNorm"), epsilon=graph.epsilon)


def _layer(graph: _Graph, hidden: str, mask: str, layer: str, heads: int) -> str:
    parts = [graph.pair(f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
    matrix, scales = _quantise(np.concatenate([weight for weight, _ in parts]), _MATRIX_PEAK)
    bias = np.concatenate([bias for _, bias in parts])
    packed, scale, zero = (f"{layer}.{name}" for name in ("bytes", "scale", "zero"))
    graph.op("DynamicQuantizeLinear", hidden, outputs=[packed, scale, zero])
    attended = graph.op("QAttention", packed, matrix.T, bias, scale, scales, mask, zero, num_heads=heads)
    hidden = graph.add_and_norm(attended, hidden, f"{layer}.attention.output")

    inner = f"{layer}.intermediate.dense"
    widened = graph.op("BiasGelu", graph.dense(hidden, inner), graph.weight(f"{inner}.bias"))
    return graph.add_and_norm(widened, hidden, f"{layer}.output")
