"""Checking that an ONNX graph from a stranger can only compute."""

import hashlib
from functools import cache
from typing import Any

from taxotext.errors import InputError

# The SHA-256 of the English encoder's. A test checks that graph, so a start need not import onnx.
DEFAULT_GRAPH = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
_STANDARD_DOMAINS = ("", "ai.onnx")
_HOLD_NO_TENSORS = ("ValueInfoProto", "TypeProto")  # and are many


def check_graph(graph: bytes) -> None:
    """Raise an InputError if the graph names another file or an operator outside the standard.

    The walk follows ONNX's schema, so it reaches subgraphs, functions, attributes and sparse
    tensors without having to list them.
    """
    if hashlib.sha256(graph).hexdigest() == DEFAULT_GRAPH:
        return
    import onnx

    waiting: list[Any] = [onnx.ModelProto.FromString(graph)]
    while waiting:
        part = waiting.pop()
        kind = part.DESCRIPTOR.name
        if kind == "TensorProto":
            if part.data_location != part.DEFAULT or part.external_data:
                raise InputError("it keeps weights in another file")
            continue
        if kind == "NodeProto" and part.domain not in _STANDARD_DOMAINS:
            raise InputError(f"it uses the custom operator {part.domain + '.' + part.op_type!r}")
        for field, value in part.ListFields():
            if _may_hold_tensors(field):
                waiting.extend([value] if hasattr(value, "ListFields") else value)


@cache
def _may_hold_tensors(field: Any) -> bool:
    return field.message_type is not None and field.message_type.name not in _HOLD_NO_TENSORS
