"""Parquet files."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from taxotext.io.streams import Stream, blaming
from taxotext.io.tables.cells import Column
from taxotext.io.tables.header import Cells, InputTable, from_grid, keys


def read_parquet(stream: Stream, wanted: Sequence[str]) -> InputTable:
    from pyarrow import parquet

    def grid() -> Iterator[tuple[int, Cells]]:
        with (
            blaming(stream.name),
            parquet.ParquetFile(stream.seekable(), buffer_size=1 << 20, pre_buffer=False) as file,
        ):
            schema = file.schema_arrow
            classes = [
                _class_names(schema, name) * bool(keys([name]) & keys(wanted))
                for name in schema.names
            ]
            yield 0, [Column(field.name, arrow_type=field.type) for field in schema]
            number = 1
            for batch in file.iter_batches(1024, use_threads=False):
                columns = (each.cast(python_type(each.type)).to_pylist() for each in batch.columns)
                named = (
                    _named(each, own) if own else each
                    for each, own in zip(columns, classes, strict=True)
                )
                yield from enumerate(zip(*named, strict=True), number)
                number += len(batch)

    return from_grid(stream, grid())


def _class_names(schema: Any, column: str) -> list[str]:
    """Return the names of a column's numbers, if Hugging Face stored it as a `ClassLabel`."""
    try:
        feature = json.loads(schema.metadata[b"huggingface"])["info"]["features"][column]
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        return list(feature["names"]) if feature["_type"] == "ClassLabel" else []
    except LookupError, TypeError, ValueError, AttributeError:
        return []


def _named(cells: list[Any], names: list[str]) -> list[Any]:
    """Return the cells with names for numbers. -1 is no label, and a list is several."""
    known = dict(enumerate(names)) | {-1: None}
    return [
        [[known.get(n, n)] for n in cell] if isinstance(cell, list) else known.get(cell, cell)
        for cell in cells
    ]


def python_type(kind: Any) -> Any:
    """Return the Arrow type `kind` with text or integers for nanoseconds, which datetime lacks."""
    import pyarrow as pa

    if "[ns" not in str(kind):
        return kind
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(python_type(field.type)) for field in kind])
    if pa.types.is_map(kind):
        return pa.map_(python_type(kind.key_type), python_type(kind.item_type))
    if kind.num_fields:
        return pa.list_(python_type(kind.value_type))
    return pa.string() if pa.types.is_timestamp(kind) else pa.int64()
