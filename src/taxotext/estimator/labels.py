"""What a caller may pass as labels, and giving predictions back in the same form.

| `PythonTypes.shape` | A document's entry |
| plain | one label, or several joined in one string |
| lists | a list of labels or, if the style's `list_is` says so, the names along one path |
| paths | a list of labels, each already split into names |
| levels | a row of a two-dimensional array or table, a column for each level |
| dense, sparse | a row of 0s and 1s, a column for each label: see `indicators.py` |
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import column_or_1d

from taxotext.errors import InputError
from taxotext.estimator.indicators import Indicators, IndicatorWriter
from taxotext.model.conventions import LabelStyle, PythonTypes, Spellings
from taxotext.model.model import Model
from taxotext.model.predictions import Predictions
from taxotext.taxonomy import Labels
from taxotext.taxonomy.labels import URI, as_name, is_list

_KINDS: dict[str, Callable[[str], Any]] = {"int": int, "float": float, "bool": "True".__eq__}


class ReadLabels(NamedTuple):
    labels: list[Labels]
    style: LabelStyle  # with the way that paths were joined
    types: PythonTypes
    columns: tuple[str, ...]  # names for the columns of a table of levels


def read_labels(given: Any, style: LabelStyle) -> ReadLabels:
    """Return each document's labels, and the form that they were given in."""
    if given is None or isinstance(given, str):
        raise InputError(
            "The classifier requires y to be passed, but the target y is None or one string."
        )
    if hasattr(given, "__array__"):
        given = np.asarray(given)
        if given.ndim == 2 and given.shape[1] == 1:
            given = column_or_1d(given, warn=True)
    syntax, has_levels = style.syntax, getattr(given, "ndim", 1) == 2
    cells = given.tolist() if isinstance(given, np.ndarray) else list(given)

    parse = syntax.parse_levels if has_levels else syntax.parse
    parsed = {}
    labels = []
    shape = "plain"
    for row, cell in enumerate(cells):
        if type(cell) not in (str, int) and is_list(cell):
            cell = cell if isinstance(cell, Mapping) else list(cell)
            if _has_objects(cell):  # which have no hash, and are answered by their names
                labels.append(_parsed(parse, cell, row))
                shape = "lists" if shape == "plain" and isinstance(cell, list) else shape
                continue
            shape = "paths" if shape == "paths" or any(map(is_list, cell)) else "lists"
            cell = tuple(tuple(item) if is_list(item) else item for item in cell)
        if cell not in parsed:
            parsed[cell] = _parsed(parse, cell, row)
        labels.append(parsed[cell])

    values = list(parsed)
    for _ in range(2):
        values = list(chain.from_iterable(v if isinstance(v, tuple) else [v] for v in values))
    values = [value for value in values if as_name(value)]
    around = re.compile(f" ?{re.escape(syntax.level_separator)} ?")
    texts = (v for v in values if isinstance(v, str) and v[0] not in "[{" and not URI.match(v))
    joints = Counter(joint for text in texts for joint in around.findall(text))
    levels = tuple(f"level {at + 1}" for at in range(given.shape[1])) if has_levels else ("label",)
    return ReadLabels(
        labels,
        replace(style, joint=joints.most_common(1)[0][0] if joints else None),
        PythonTypes("levels" if has_levels else shape, _kind(values)),
        levels,
    )


def _has_objects(cell: Any, depth: int = 2) -> bool:
    if isinstance(cell, Mapping):
        return True
    return depth > 0 and is_list(cell) and any(_has_objects(item, depth - 1) for item in cell)


def _parsed(parse: Callable[[Any], Labels], cell: Any, row: int) -> Labels:
    try:
        return parse(cell)
    except InputError as error:
        raise InputError(f"Document {row}: {error}") from None


def read_columns(given: Indicators, style: LabelStyle, shape: str) -> ReadLabels:
    """As `read_labels`, for a 0/1 matrix. A row of 0s belongs to no category."""
    names = read_labels([[name] for name in given.names], style)
    labels = given.labels(style)
    style = replace(names.style, keep_unlabelled=style.keep_unlabelled or not all(labels))
    return ReadLabels(labels, style, replace(names.types, shape=shape), names.columns)


def _kind(values: list[Any]) -> str:
    if not values:
        return "str"
    for kind, types in (("bool", (bool, np.bool_)), ("int", (Integral,))):
        if all(isinstance(value, types) for value in values):
            return kind
    if not all(isinstance(value, Real) for value in values):
        return "str"
    if not all(float(value).is_integer() for value in values):
        raise InputError("Unknown label type: continuous. Give codes such as 1.10 as strings.")
    return "float"


class LabelWriter:
    """From a model's categories to labels in the caller's form."""

    def __init__(self, model: Model) -> None:
        self.model, self.types = model, model.types
        self.spelled = Spellings(model.taxonomy, model.style)
        self.indicators = IndicatorWriter(model) if model.types.indicators else None

    def _typed(self, name: str) -> Any:
        try:
            return _KINDS.get(self.types.kind, str)(name)
        except ValueError:  # an inner category of a taxonomy whose leaves are numbers
            return name

    def label(self, category: int) -> Any:
        if self.types.shape == "paths":
            return tuple(map(self._typed, self.model.style.path(self.model.taxonomy, category)))
        return self._typed(self.spelled[category])

    @cached_property
    def _sorted(self) -> tuple[np.ndarray, np.ndarray]:
        answerable = self.model.answerable
        labels = [self.label(category) for category in answerable.tolist()]
        classes = _array(labels)
        order, places = np.argsort(classes, kind="stable"), np.zeros(self.model.taxonomy.size, int)
        places[answerable[order]] = np.arange(len(order))
        return classes[order], places

    @property
    def classes(self) -> np.ndarray:
        """The labels that can be predicted, sorted."""
        return self._sorted[0]

    @property
    def columns(self) -> np.ndarray:
        """The labels of `predict_proba`'s columns."""
        if self.indicators:
            return _array(list(map(self._typed, self.types.indicators)))
        return self.classes

    @property
    def places(self) -> np.ndarray:
        """Each answerable category's place among the classes."""
        return self._sorted[1]

    def lists(self, answers: Predictions) -> list[list[Any]]:
        labels = list(map(self.label, answers.indices.tolist()))
        return [labels[first:last] for first, last in pairwise(answers.indptr.tolist())]

    def as_given(self, answers: Predictions, backed_off: bool) -> Any:
        if self.indicators:
            return self.indicators.marks(answers)
        shape = self.types.shape
        if shape == "lists" and self.model.style.list_is == "path" and not self.model.multilabel:
            best, path = answers.head(1), self.model.taxonomy.path
            return [
                [self._typed(name) for node in best.indices[first:last] for name in path(node)]
                for first, last in pairwise(best.indptr.tolist())
            ]
        if shape in ("lists", "paths"):
            return self.lists(answers)
        if shape == "levels":
            return self._levels(Predictions(*answers.head(1)))
        if self.model.multilabel:
            joint = self.model.style.label_separator
            rows = self.lists(answers)
            return _objects(
                [row[0] if len(row) == 1 else joint.join(map(str, row)) for row in rows]
            )
        if not backed_off and len(answers.indices) == answers.size:
            return self.classes[self.places[answers.indices]]
        return _objects([row[0] if row else None for row in self.lists(answers)])

    def _levels(self, answers: Predictions) -> np.ndarray:
        table = np.full((answers.size, len(self.model.columns.label)), "", object)
        for row, category in zip(answers.row_ids(), answers.indices, strict=True):
            path = self.model.style.path(self.model.taxonomy, category)[-table.shape[1] :]
            table[row, : len(path)] = [self._typed(name) for name in path]
        return table


def _array(labels: list[Any]) -> np.ndarray:
    plain = all(isinstance(label, (int, float)) for label in labels)
    return np.array(labels) if plain else _objects(labels)


def _objects(items: list[Any]) -> np.ndarray:
    return np.fromiter(items, object, len(items))
