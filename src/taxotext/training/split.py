"""The one splitter, for validation, `--holdout` and the workflow.

Near-duplicates stay on one side, and each label is spread evenly. With `keep_labels`, every label
keeps a training document, which suits only a test set that was made that way.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.features.duplicates import near_duplicate_groups
from taxotext.taxonomy import Labels, Taxonomy


class Fold(NamedTuple):
    """The numbers of the documents to train on, and of those held out, each in order."""

    kept: np.ndarray
    held: np.ndarray


def groups_of(dataset: Dataset, threads: int = 1) -> np.ndarray:
    """Return a number for each document, shared by duplicates and near-duplicates."""
    distinct: dict[Labels, int] = {}
    classes = np.array([distinct.setdefault(row, len(distinct)) for row in dataset.labels], int)
    return near_duplicate_groups(dataset.documents, classes, threads)


def folds(
    labels: sparse.csr_array,
    groups: np.ndarray,
    count: int,
    seed: int = 0,
    keep_labels: bool = True,
) -> Iterator[Fold]:
    """Yield `count` folds. `labels` has shape (n_documents, n_labels), `groups` (n_documents,)."""
    places = _dealing_order(labels, groups, seed)
    return (_fold(labels, groups, places % count == fold, keep_labels) for fold in range(count))


def hold_out(dataset: Dataset, share: float, seed: int = 0, keep_labels: bool = True) -> Fold:
    """Return one fold that holds out about `share` of the documents."""
    if not 0 < share < 1:
        raise InputError(f"The held-out share is {share}. Give one between 0 and 1, such as 0.1.")
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give 0 or more.")
    labels, groups = _label_matrix(dataset), groups_of(dataset)
    places, parts = _dealing_order(labels, groups, seed), round(share * 10**6)
    fold = _fold(labels, groups, places * parts % 10**6 < parts, keep_labels)
    if not (len(fold.kept) and len(fold.held)):
        raise InputError(
            "No document can be held out, since near-duplicates stay together and some must be "
            "trained on. Give more documents, another share, or a test file."
        )
    return fold


def cross_validation(dataset: Dataset, count: int, seed: int = 0) -> list[Fold]:
    """Return `count` folds, which between them hold out every document once."""
    groups = groups_of(dataset)
    if (distinct := len(np.unique(groups))) < count:
        raise InputError(f"{distinct} distinct documents cannot fill {count} folds. Ask for fewer.")
    return list(folds(_label_matrix(dataset), groups, count, seed, keep_labels=False))


def _label_matrix(dataset: Dataset) -> sparse.csr_array:
    taxonomy = Taxonomy.from_paths(path for row in set(dataset.labels) for path in row)
    return taxonomy.encode(dataset.labels, by_name=False)


def _dealing_order(labels: sparse.csr_array, groups: np.ndarray, seed: int) -> np.ndarray:
    """Return the place of each document's group, when groups are sorted by label and shuffled
    within it. Taking every nth place then spreads each label evenly.
    """
    label = np.zeros(groups.max() + 1, np.int64)
    label[np.repeat(groups, np.diff(labels.indptr))] = labels.indices
    order = np.lexsort((np.random.default_rng(seed).random(len(label)), label))
    return np.argsort(order)[groups]


def _fold(labels: sparse.csr_array, groups: np.ndarray, held: np.ndarray, keep: bool) -> Fold:
    """Return the fold that holds out `held`: with `keep`, less the groups of labels it empties."""
    if keep:
        emptied = labels[held].sum(axis=0) == labels.sum(axis=0)
        held = held & ~np.isin(groups, groups[labels @ emptied])
    return Fold(np.flatnonzero(~held), np.flatnonzero(held))
