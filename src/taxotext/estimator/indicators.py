"""Labels as a matrix of 0s and 1s with a column for each, which is scikit-learn's form."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from taxotext.errors import InputError
from taxotext.model.conventions import LabelStyle, PythonTypes
from taxotext.model.model import Model
from taxotext.model.predictions import Predictions
from taxotext.taxonomy import Labels
from taxotext.taxonomy.labels import as_name, fold, is_list


class Indicators(NamedTuple):
    marks: sparse.csr_array  # boolean, shape (n_documents, n_columns)
    names: list[Any]  # a table's headings, or the columns' numbers

    def labels(self, style: LabelStyle) -> list[Labels]:
        """Return each document's labels: the names of its marked columns."""
        columns, marked = _parsed(self.names, style), self.marks.indices.tolist()
        return [
            tuple(columns[column][0] for column in marked[first:last])
            for first, last in pairwise(self.marks.indptr.tolist())
        ]


def read_indicators(given: Any, names: Sequence[Any] | None = None) -> Indicators | None:
    """Return `given` if it is a matrix of 0s and 1s. `names` are for one without headings."""
    if sparse.issparse(given):
        if given.ndim != 2 or not np.isin(given.tocsr().data, (0, 1)).all():
            raise InputError("A sparse y must be a matrix of 0s and 1s, a column for each label.")
        marks = sparse.csr_array(given != 0)
    elif _is_zeros_and_ones(given):
        marks = sparse.csr_array(np.asarray(given).astype(bool))
    else:
        return None
    width = marks.shape[1]
    names = list(getattr(given, "columns", range(width) if names is None else names))
    if len(names) != width:
        raise InputError(
            f"y has {width:,} columns, and the model has {len(names):,} labels. "
            "Give a column for each of classes_."
        )
    return Indicators(marks, names)


def _is_zeros_and_ones(given: Any) -> bool:
    if hasattr(given, "__array__"):
        given = np.asarray(given)
        if given.ndim != 2:
            return False
        if given.dtype.kind in "biuf":
            return given.shape[1] > 1 and bool(np.isin(given, (0, 1)).all())
    elif not isinstance(given, (list, tuple)):
        return False
    if not all(is_list(row) and isinstance(row, (Sequence, np.ndarray)) for row in given):
        return False
    widths = set(map(len, given))
    cells = (isinstance(cell, (Real, np.bool_)) and cell in (0, 1) for row in given for cell in row)
    return len(widths) == 1 and min(widths) > 1 and all(cells)


def _parsed(names: Sequence[Any], style: LabelStyle) -> list[Labels]:
    """Return the one label that each column stands for."""
    columns, seen = [style.syntax.parse([as_name(name)]) for name in names], set()
    for name, labels in zip(names, columns, strict=True):
        key = tuple(fold(level) for path in labels for level in path)
        if not key or key in seen:
            raise InputError(
                f"The column {name!r} of y has no name of its own. Name each after its label."
            )
        seen.add(key)
    return columns


def _categories(model: Model, names: Sequence[Any]) -> sparse.csr_array:
    """Return each column's category, if the model has it, shape (n_columns, n_categories)."""
    columns, by_name = _parsed(names, model.style), model.style.given_taxonomy
    extended = model.taxonomy.extended((labels[0] for labels in columns), by_name)
    return extended.encode(columns, by_name=by_name)[:, : model.taxonomy.size]


def with_indicators(model: Model, given: Indicators) -> PythonTypes:
    """Return the model's types, with what it takes to answer in the columns of `given`."""
    categories = _categories(model, given.names)
    implied = model.taxonomy.closure(given.marks @ categories) @ categories.T
    return replace(
        model.types,
        indicators=tuple(map(as_name, given.names)),
        marks_ancestors=not (implied > given.marks).nnz,
    )


class IndicatorWriter:
    """From a model's categories to the columns that it was trained on."""

    def __init__(self, model: Model) -> None:
        self.model = model
        columns = _categories(model, model.types.indicators).T
        # The columns that each category marks, shape (n_categories, n_columns).
        self.marked = sparse.csr_array(
            model.taxonomy.ancestors @ columns if model.types.marks_ancestors else columns
        )

    def marks(self, answers: Predictions) -> np.ndarray | sparse.csr_array:
        """Return 0s and 1s, shape (n_documents, n_columns)."""
        marks = (answers.indicator(self.model.taxonomy.size) @ self.marked > 0).astype(int)
        return marks if self.model.types.shape == "sparse" else marks.toarray()

    def chances(self, table: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Return each column's confidence, from a `table` that has each category at its place."""
        answerable = self.model.answerable
        pairs = self.marked[answerable].tocoo()
        found = np.zeros((len(table), pairs.shape[1]))
        gather = np.maximum if self.model.multilabel else np.add  # as `Search.confidence_in` does
        for place, column in zip(places[answerable[pairs.row]], pairs.col, strict=True):
            found[:, column] = gather(found[:, column], table[:, place])
        return found
