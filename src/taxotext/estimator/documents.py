"""What a caller may pass as documents."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from taxotext.dataset import Documents, as_documents
from taxotext.errors import InputError
from taxotext.io.tables.header import InputTable
from taxotext.model.conventions import Columns
from taxotext.model.model import Model
from taxotext.taxonomy.labels import as_name, is_list


def read_documents(given: Any, as_text: bool = False) -> tuple[Documents, int | None]:
    """Texts or rows, and the width of a matrix.

    Several columns of text are joined. With `as_text`, a lone number or missing value is a text.
    """
    if type(given) is list and set(map(type, given)) == {str}:
        return given.copy(), None
    if sparse.issparse(given):
        return as_documents(given), given.shape[-1]
    if isinstance(given, (str, bytes, Mapping, set)) or given is None:
        raise InputError("Give a list of texts, or a matrix. For one text, write [text].")
    if hasattr(given, "__array__"):
        given = np.asarray(given)
    items = given if isinstance(given, np.ndarray) else list(given)
    if _has_text(items) or (as_text and not any(map(is_list, items))):
        return [_text(item) for item in items], None
    matrix = check_array(items, dtype=np.float32, ensure_min_samples=0, input_name="X")
    return as_documents(matrix), matrix.shape[1]


def trained_columns(given: Any, model: Model) -> Any:
    """Return a table's columns that the model was trained on, in order. Else `given` itself."""
    if not hasattr(given, "columns"):
        return given
    names, wanted = list(map(str, given.columns)), model.columns.text
    is_matrix = model.featurizer.analyzer is None
    if names == list(wanted) or (is_matrix and wanted == Columns.text):
        return given
    if model.types.unnamed and len(names) == 1:
        return given
    table, own = InputTable("X", names, iter(())), dict(zip(names, given.columns, strict=True))
    try:
        found = list(map(table.column, wanted))
    except InputError as error:
        cause = str(error).rpartition(". ")[0]  # without its remedy, which is for files
        raise InputError(
            f"{cause}. Name the columns as in training, or pass the texts alone, as a list."
        ) from None
    return given[[own[name] for name in found]]


def _has_text(items: Any) -> bool:
    if isinstance(items, np.ndarray) and items.dtype.kind != "O":
        return items.dtype.kind in "UST"
    return any(
        _has_text(item) if is_list(item) else isinstance(item, (str, bytes))
        for item in items
        if not isinstance(item, Mapping)
    )


def _text(item: object) -> str:
    if isinstance(item, str):
        return item
    if isinstance(item, bytes):
        return item.decode(errors="replace")
    if isinstance(item, Iterable):
        return "\n".join(map(_text, item.values() if isinstance(item, Mapping) else item))
    return as_name(item)
