"""One file of plain arrays and JSON: safetensors, written atomically."""

import json
import mmap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import safetensors.numpy
import xxhash
from safetensors import SafetensorError, safe_open

from taxotext.errors import InputError
from taxotext.files import PathLike, atomic

_METADATA = "facts"  # the array that holds the JSON, by the name that stored files have
_DTYPES = {
    "I8": "i1",
    "U8": "u1",
    "U16": "<u2",
    "U32": "<u4",
    "I32": "<i4",
    "I64": "<i8",
    "U64": "<u8",
}
_DTYPES |= {"F32": "<f4", "F64": "<f8", "BOOL": "?"}


class Stored:
    """The content of an array file: its JSON metadata, and its arrays by name."""

    def __init__(self, version: int, metadata: Any, arrays: dict[str, np.ndarray]) -> None:
        self.version, self.metadata, self.arrays = version, metadata, arrays

    def array(self, name: str, *dtypes: type, length: int | None = None) -> np.ndarray:
        """Return the 1-D array `name`, which must have one of `dtypes` and, if given, `length`."""
        array = self.arrays[name]
        if array.dtype not in dtypes or (length is not None and len(array) != length):
            raise InputError(f"The array {name} has the wrong type or length.")
        return array


def _checksum(arrays: Mapping[str, np.ndarray]) -> str:
    digest = xxhash.xxh3_64()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {len(array)}".encode())
        digest.update(array.view(np.uint8).data)
    return digest.hexdigest()


def write_arrays(
    path: PathLike, kind: str, version: int, arrays: Mapping[str, np.ndarray], metadata: Any = None
) -> None:
    flat = {name: np.ascontiguousarray(array).reshape(-1) for name, array in arrays.items()}
    flat[_METADATA] = np.frombuffer(json.dumps(metadata, sort_keys=True).encode(), np.uint8)
    # One key, because several would be written in any order, and equal models would differ.
    stamp = json.dumps({"kind": kind, "version": version, "checksum": _checksum(flat)})
    with atomic(path) as scratch:
        scratch.touch()
        mode = scratch.stat().st_mode  # safetensors would leave the file private to its owner
        try:
            safetensors.numpy.save_file(flat, scratch, metadata={"taxotext": stamp})
        except SafetensorError as error:
            raise OSError(f"{path} could not be written: {error}") from None
        scratch.chmod(mode)


@contextmanager
def read_arrays(path: PathLike, kind: str, version: int, mapped: bool = False) -> Iterator[Stored]:
    """Open a file of `kind` and yield its content. Errors in the block are reported as damage.

    `mapped` copies nothing, so the process crashes if the file is overwritten while its arrays
    are alive.
    """
    newer = False
    with Path(path).open("rb") as file:
        try:
            # safetensors checks the header against the file, but would copy the arrays.
            with safe_open(f"/dev/fd/{file.fileno()}" if _HAS_FD else path, "numpy") as checked:
                stamp = json.loads(checked.metadata()["taxotext"])
            newer = stamp["kind"] == kind and stamp["version"] > version
            if stamp["kind"] != kind or newer:
                raise InputError(f"It is a {stamp['kind']} file of format {stamp['version']}.")
            arrays = _arrays(_mapped(file) if mapped else np.fromfile(file, np.uint8).data)
            if _checksum(arrays) != stamp["checksum"]:
                raise InputError("Its checksum does not match.")
            yield Stored(stamp["version"], json.loads(arrays[_METADATA].tobytes()), arrays)
        except (SafetensorError, ValueError, LookupError, TypeError, AttributeError) as error:
            detail = f" {error}" if isinstance(error, InputError) else ""
            if newer:
                message = f"{path} comes from a newer taxotext.{detail} Upgrade taxotext."
            else:
                message = (
                    f"{path} is damaged, or is not a taxotext {kind} file.{detail} "
                    "Copy it or make it again."
                )
            raise InputError(message) from None


# Through its descriptor, the file is the same one even if another process replaces it meanwhile.
_HAS_FD = Path("/dev/fd").is_dir()


def _mapped(file: BinaryIO) -> memoryview:
    # Copy-on-write: Numba would compile every kernel a second time for read-only arrays.
    return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))


def _arrays(memory: memoryview) -> dict[str, np.ndarray]:
    """Return views of the arrays in a file's bytes."""
    body = 8 + int.from_bytes(memory[:8], "little")
    header = json.loads(bytes(memory[8:body]))
    del header["__metadata__"]
    arrays = {}
    for name, entry in header.items():
        (length,), (first, _) = entry["shape"], entry["data_offsets"]
        arrays[name] = np.frombuffer(memory, _DTYPES[entry["dtype"]], length, body + first)
    return arrays
