"""Each document's part in a score, so that a score can be worked out again for other answers."""

import re
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from taxotext.evaluation.lca import lca_f1
from taxotext.evaluation.result import EvaluationResult
from taxotext.evaluation.scores import Counts, ratio

_MEANS = {"accuracy", "lca_f1"}  # of a number for each document
_AVERAGES = re.compile(r"(?:(level_\d+|all_nodes)_)?(micro|macro)_(precision|recall|f1)")


class Answered(NamedTuple):
    """A system's answers on a test set, and what its scores are over."""

    result: EvaluationResult
    numbers: np.ndarray  # each document's, which is the same in every run that tests it
    leaves: np.ndarray | None = None  # the categories that are scored, or None for all
    # What makes a category the same one in another system's taxonomy. By default its path.
    key: Callable[[int], Hashable] | None = None


class Measure(NamedTuple):
    """A key of `scores`, taken apart."""

    part: str  # "labels", "all_nodes", "level_2", "accuracy" or "lca_f1"
    mean: str = "micro"
    name: str = "f1"

    @classmethod
    def of(cls, key: str) -> Measure | None:
        """Return the measure, or None if it is no average of counts, as a time is not."""
        if found := _AVERAGES.fullmatch(key.replace("hierarchical", "all_nodes_micro")):
            return cls(found[1] or "labels", found[2], found[3])
        return cls(key) if key in _MEANS else None

    def score(self, counts: Counts, averaged: np.ndarray | None, zero_division: int) -> np.ndarray:
        """Return the score of each sample. `counts` have shape (n_samples, n_categories).

        A macro average is over the mask `averaged` or, with None, over the categories that occur.
        """
        if self.mean == "micro":
            return getattr(counts.pooled(), self.name)(zero_division)
        if averaged is None:
            averaged = counts.true + counts.predicted > 0
        each = getattr(counts, self.name)(zero_division) * averaged
        return ratio(each.sum(axis=-1), averaged.sum(axis=-1), zero_division)


def tally(
    answered: Answered, part: str, columns: dict[Hashable, int]
) -> tuple[sparse.csr_array, ...]:
    """Return each document's hits, predictions and labels, each of shape (n_documents, n_columns).

    `columns` has each category's column by its key, and gets those that it lacks.
    """
    result, _, leaves, key = answered
    taxonomy, truth, given = result.taxonomy, result.truth, result.predicted
    if part in _MEANS:
        columns[part] = 0
        wrong = (truth != given)[:, slice(None) if leaves is None else leaves].sum(axis=1)
        each = lca_f1(result) if part == "lca_f1" else wrong == 0
        ones = sparse.csr_array(np.ones((result.size, 1)))
        return sparse.csr_array(each[:, None].astype(float)), ones, ones
    if part != "labels":
        truth, given = taxonomy.closure(truth), taxonomy.closure(given)
    nodes = np.union1d(truth.indices, given.indices)
    if part == "labels" and leaves is not None:
        nodes = leaves
    elif part.startswith("level_"):
        nodes = nodes[taxonomy.depth[nodes] == int(part.removeprefix("level_"))]
    nodes = nodes[nodes > 0]
    places = [columns.setdefault((key or taxonomy.path)(n), len(columns)) for n in nodes.tolist()]
    moved = sparse.csr_array((np.ones(len(nodes)), (nodes, places)), (taxonomy.size, len(columns)))
    return tuple(marks @ moved for marks in (truth.multiply(given).tocsr(), given, truth))
