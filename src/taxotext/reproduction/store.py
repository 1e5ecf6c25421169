"""The files that jobs hand to each other: arrays, in any nesting of the library's own classes.

Unlike a pickle, such a file can name no other class, and its arrays are mapped and not copied.
Each has a checksum, and Snakemake makes it again when the code changes.
"""

from collections.abc import Iterable
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

import numpy as np
from scipy import sparse

from taxotext.array_file import Stored, read_arrays, write_arrays
from taxotext.files import PathLike
from taxotext.training.cache import Cache

_PLAIN = (str, int, float, bool, type(None))
_CONTAINERS = {"list": list, "tuple": tuple, "dict": dict}


def write(path: PathLike, value: Any) -> None:
    arrays: dict[int, np.ndarray] = {}  # by identity, so that a shared one is written once
    description = _described(value, arrays)
    write_arrays(
        path, "workflow", 1, {str(at): a for at, a in enumerate(arrays.values())}, description
    )


def _described(value: Any, arrays: dict[int, np.ndarray]) -> Any:
    """Return `value` as JSON, and add its arrays to `arrays`."""
    kind = type(value)
    if kind in _PLAIN or (kind is list and all(type(item) in _PLAIN for item in value)):
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        arrays[id(value)] = value
        return {"array": list(arrays).index(id(value)), "shape": value.shape}
    name = f"{kind.__module__}:{kind.__name__}"
    if kind is sparse.csr_array:
        name, value = "csr", [(value.data, value.indices, value.indptr), value.shape]
    elif kind in _CONTAINERS.values():
        name, value = kind.__name__, value.items() if kind is dict else value
    elif kind.__reduce__ is not object.__reduce__:
        value = value.__reduce__()[1]
    elif not isinstance(value, tuple):
        return {"kind": name, "attributes": _described(_attributes(value), arrays)}
    return {"kind": name, "items": [_described(item, arrays) for item in value]}


def _attributes(value: object) -> dict[str, Any]:
    return {
        name: attribute
        for name, attribute in vars(value).items()
        if not isinstance(getattr(type(value), name, None), cached_property)
    }


def read(path: PathLike) -> Any:
    with read_arrays(path, "workflow", 1, mapped=True) as stored:
        return _built(stored.metadata, stored)


def _built(node: Any, stored: Stored) -> Any:
    # As a closure, it would be a cycle that keeps each file in memory until garbage is collected.
    if not isinstance(node, dict):
        return node
    if "array" in node:
        return stored.arrays[str(node["array"])].reshape(node["shape"])
    name, items = node["kind"], (_built(item, stored) for item in node.get("items", ()))
    if name in _CONTAINERS:
        return _CONTAINERS[name](items)
    if name == "csr":
        return sparse.csr_array(*items)
    kind = resolve_name(name) if name.startswith("taxotext.") else None
    if not (isinstance(kind, type) and kind.__module__.startswith("taxotext.")):
        raise TypeError(name)
    if "items" in node:
        return kind(*items)
    value: object = object.__new__(kind)
    vars(value).update(_built(node["attributes"], stored))
    return value


def read_cache(paths: Iterable[PathLike]) -> Cache:
    return Cache.merged(map(read, paths))
