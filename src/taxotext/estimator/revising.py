"""`--corrections` and `--map`, for data in Python."""

import os
import re
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any, NamedTuple

from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.estimator.taxonomy import Taxonomy
from taxotext.files import PathLike
from taxotext.io.source import Layout
from taxotext.model.file import load_model
from taxotext.review import revision
from taxotext.taxonomy.labels import is_list


class Revised(NamedTuple):
    texts: list[str]
    labels: list[Any]  # one for each text or, if any has several labels, a list for each
    taxonomy: Taxonomy | None  # to give to the classifier
    to_review: list[tuple[str, list[str]]]  # each text of a split category, with its options
    notes: list[str]


def revise(
    texts: Iterable[str],
    labels: Iterable[Any],
    *,
    corrections: PathLike | Sequence[PathLike] = (),
    map: PathLike | None = None,
    taxonomy: Taxonomy | PathLike | None = None,
    like: PathLike | None = None,
) -> Revised:
    """Return the training data after the reviewed files, oldest first, and the map of categories.

    `like` is a model file, which gives the files' columns and separators, and the old taxonomy.
    """
    old = load_model(like) if like else None
    layout = Layout(old.columns.text, old.columns.label, old.style.syntax) if old else Layout()
    syntax = layout.syntax
    documents, given = list(texts), list(labels)
    data = Dataset(documents, [syntax.parse(label) for label in given])
    if len(documents) != len(data):
        raise InputError("The texts and the labels differ in number. Give a label for each text.")
    found = revision.revise(
        data,
        layout,
        Taxonomy.read(taxonomy) if isinstance(taxonomy, str | os.PathLike) else taxonomy,
        [corrections] if isinstance(corrections, str | os.PathLike) else corrections,
        map,
        old,
    )
    # Whole numbers stay numbers, if that is what they all were.
    paths = {path for row in found.dataset.labels for path in row}
    numbers = {
        p[0]: int(p[0]) for p in paths if len(p) == 1 and re.fullmatch(r"0|-?[1-9]\d*", p[0])
    }
    if len(numbers) < len(paths) or not all(isinstance(v, Integral) for v in _values(given)):
        numbers = {}
    written = [
        [numbers.get(text := syntax.write(path), text) for path in row]
        for row in found.dataset.labels
    ]
    several = any(len(row) > 1 for row in written)
    options = [
        [syntax.write(p) for each in row if len(each) > 1 for p in each] for row in found.options
    ]
    return Revised(
        [str(text) for text in found.dataset.documents],
        written if several else [next(iter(row), "") for row in written],
        Taxonomy.copy_of(found.taxonomy) if found.taxonomy else None,
        [(str(text), row) for text, row in zip(found.undecided.documents, options, strict=True)],
        found.notes,
    )


def _values(labels: list[Any]) -> list[Any]:
    return [value for label in labels for value in (label if is_list(label) else [label])]
