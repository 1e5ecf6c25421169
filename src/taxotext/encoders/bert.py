"""Writing a BERT's weights as an ONNX graph in int8, with no PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np

from taxotext.encoders.settings import MAX_TOKENS

# Without VNNI, x86 adds two products in 16 bits, which weights of 8 bits would overflow.
_LARGEST_WEIGHT, _LARGEST_EMBEDDING = 63, 127


def quantised(matrix: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Return `matrix` in int8, and the scale of each of its rows."""
    scales = np.maximum(matrix.max(axis=1), -matrix.min(axis=1)).clip(1e-12) / np.float32(largest)
    scaled = matrix / scales[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), scales


def bert_graph(tensor: Callable[[str], np.ndarray], layers: int, heads: int) -> bytes:
    """Return the graph from one text's `input_ids` to its tokens' vectors, (1, tokens, d).

    `tensor` gives the weights by the names that transformers' `BertModel` has for them.
    """
    from onnx import TensorProto, helper, numpy_helper

    nodes: list[Any] = []
    constants: list[Any] = []

    def node(kind: str, *inputs: str | np.ndarray, outputs: int = 1, **attributes: Any) -> Any:
        """Add a node, and return the name of its output, or a list of them if there are several."""
        names = []
        for given in inputs:
            if not isinstance(given, str):
                constants.append(numpy_helper.from_array(given, f"c{len(constants)}"))
            names.append(given if isinstance(given, str) else constants[-1].name)
        made = [f"n{len(nodes)}.{at}" for at in range(outputs)]
        nodes.append(helper.make_node(kind, names, made, **attributes))
        return made if outputs > 1 else made[0]

    def dense(states: str, *names: str) -> str:
        """ONNX Runtime fuses these nodes into one. Several layers are stacked side by side."""
        weights, bias = (
            np.concatenate([tensor(f"{name}.{part}") for name in names])
            for part in ("weight", "bias")
        )
        rounded, scales = quantised(weights, _LARGEST_WEIGHT)
        values, scale, zero = node("DynamicQuantizeLinear", states, outputs=3)
        sums = node("MatMulInteger", values, rounded.T.copy(), zero, np.zeros(len(bias), np.int8))
        scaled = node("Mul", node("Cast", sums, to=TensorProto.FLOAT), node("Mul", scale, scales))
        return node("Add", scaled, bias)

    def normalised(first: str, second: str, name: str) -> str:
        learned = tensor(f"{name}.LayerNorm.weight"), tensor(f"{name}.LayerNorm.bias")
        return node("LayerNormalization", node("Add", first, second), *learned, epsilon=1e-12)

    table, scales = quantised(tensor("embeddings.word_embeddings.weight"), _LARGEST_EMBEDDING)
    rows = node("Cast", node("Gather", table, "input_ids"), to=TensorProto.FLOAT)
    words = node("Mul", rows, node("Gather", scales[:, None], "input_ids"))
    places = tensor("embeddings.position_embeddings.weight")[:MAX_TOKENS]
    places = places + tensor("embeddings.token_type_embeddings.weight")[0]
    used = node("Slice", places, np.zeros(1, np.int64), node("Shape", "input_ids", start=1))
    states = normalised(words, used, "embeddings")
    for layer in (f"encoder.layer.{at}" for at in range(layers)):
        stacked = dense(states, *(f"{layer}.attention.self.{x}" for x in ("query", "key", "value")))
        parts = node("Split", stacked, outputs=3, axis=-1, num_outputs=3)
        attended = node("Attention", *parts, q_num_heads=heads, kv_num_heads=heads)
        attended = dense(attended, f"{layer}.attention.output.dense")
        states = normalised(attended, states, f"{layer}.attention.output")
        hidden = node("Gelu", dense(states, f"{layer}.intermediate.dense"))
        states = normalised(dense(hidden, f"{layer}.output.dense"), states, f"{layer}.output")
    ids = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
    found = helper.make_tensor_value_info(states, TensorProto.FLOAT, [1, "tokens", table.shape[1]])
    graph = helper.make_graph(nodes, "bert", [ids], [found], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 23)], ir_version=11)
    return model.SerializeToString()
