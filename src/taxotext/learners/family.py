"""What a learner is given, and what it gives back."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from taxotext._kernels.bits import column_bits, set_bits
from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import CSR
from taxotext._kernels.simd import popcount
from taxotext.features.vectors import BINARY, COUNTS, Vectors
from taxotext.linear.weights import Scoring
from taxotext.policies.negatives import Negatives
from taxotext.task import Task


class Fitted(NamedTuple):
    """A child's score is `weights . document + bias + length_weight * the document's length`."""

    scoring: Scoring
    weights: CSR  # children by the family's features
    bias: np.ndarray
    length_weight: np.ndarray | None = None
    # Whether the weights may be stored in 8 bits: true once pruning has cost more than that would.
    rounded: bool = False
    converged: bool = True


@dataclass(frozen=True)
class Family:
    """Some or all of one parent's children, with every document that any of that parent's needs.

    Documents and features are renumbered to keep the learner's arrays in the cache. A family that
    needs much of the training set reads it in place instead, and has rows that it does not use.
    """

    task: Task
    vectors: Vectors
    parent: int
    children: np.ndarray
    documents: np.ndarray  # those it needs, as the training set numbers them
    in_place: bool
    pool: np.ndarray  # negatives of each child that they are not positives of
    positives: CSR  # for each child
    extras: CSR  # for each child, its other negatives

    @classmethod
    def gather(
        cls, task: Task, vectors: Vectors, negatives: Negatives, parent: int, first: int, last: int
    ) -> Family:
        """Return the training problem of the children `first:last` of `parent`'s family."""
        children = task.tree.family(parent)
        pool = negatives.pools.row(negatives.pool[parent])
        documents, in_place, pool, positives, extras = _members(
            children, first, last, pool, task.positives, negatives.extras, task.n_documents
        )
        lists = CSR(*positives), CSR(*extras)
        return cls(task, vectors, parent, children[first:last], documents, in_place, pool, *lists)

    @cached_property
    def _renumbered(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return _renumber(self.vectors, self.documents, not self.in_place)

    @property
    def features(self) -> np.ndarray:
        """The training set's feature index for each of the family's columns, shape (width,)."""
        return np.arange(self.width, dtype=np.int32) if self.in_place else self._renumbered[0]

    @property
    def width(self) -> int:
        return self.vectors.width if self.in_place else self.n_features

    @property
    def n_features(self) -> int:
        """How many distinct features the family's documents have."""
        return len(self._renumbered[0])

    @property
    def n_rows(self) -> int:
        return self.vectors.size if self.in_place else len(self.documents)

    @property
    def sample_weight(self) -> np.ndarray | None:
        """How many copies each row stands for, shape (n_rows,), or None if each is one."""
        weights = self.task.sample_weight
        return weights if weights is None or self.in_place else weights[self.documents]

    def rows(self, view: int) -> CSR:
        """Return the documents, shape (n_rows, width), as `COUNTS`, `BINARY` or `WEIGHTED`."""
        if self.in_place:
            return self.vectors.rows(view)
        _, indptr, indices = self._renumbered
        if view == BINARY:
            return CSR(indptr, indices, np.ones(len(indices), np.float32))
        data = self.vectors.counts if view == COUNTS else self.vectors.weighted
        return CSR(indptr, indices, _gather(self.vectors.indptr, data, self.documents, indptr))

    def roles(self, first: int, count: int = 1) -> np.ndarray:
        """Return the targets of `count` children from `first` on: int8, shape (n_rows, count).

        A positive is 1, a negative -1 and an unused row 0. A child that lacks positives or
        negatives has nothing to learn, and is all 0.
        """
        return _roles(self.pool, self.positives, self.extras, self.n_rows, first, count)

    @property
    def is_multiclass(self) -> bool:
        """Whether each document belongs to one child, and is a negative of all the others."""
        task = self.task
        own = len(self.pool) == len(self.documents) == len(task.positives.row(self.parent))
        return own and not task.multilabel and task.tree.is_tree


@kernel
def _listed(
    lists: CSR, nodes: np.ndarray, row_of: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The rows `nodes` of `lists`, with their documents renumbered by `row_of`."""
    indptr = np.zeros(len(nodes) + 1, np.int64)
    for place, node in enumerate(nodes):
        indptr[place + 1] = indptr[place] + lists.indptr[node + 1] - lists.indptr[node]
    rows = np.empty(indptr[-1], np.int32)
    for place, node in enumerate(nodes):
        for at in range(indptr[place + 1] - indptr[place]):
            rows[indptr[place] + at] = row_of[lists.indices[lists.indptr[node] + at]]
    return indptr, rows, np.ones(len(rows), np.float32)


@kernel
def _members(
    children: np.ndarray,
    first: int,
    last: int,
    pool: np.ndarray,
    positives: CSR,
    extras: CSR,
    n_documents: int,
) -> tuple[np.ndarray, bool, np.ndarray, tuple, tuple]:
    bits = np.zeros(n_documents // 64 + 1, np.uint64)
    for document in pool:
        bits[document >> 6] |= np.uint64(1) << np.uint64(document & 63)
    for lists in (positives, extras):
        for child in children:
            for document in lists.indices[lists.indptr[child] : lists.indptr[child + 1]]:
                bits[document >> 6] |= np.uint64(1) << np.uint64(document & 63)
    documents = set_bits(bits)[0]
    in_place = 3 * len(documents) > n_documents
    row_of, pooled = np.empty(n_documents, np.int32), np.empty(len(pool), np.int32)
    for row, document in enumerate(documents):
        row_of[document] = document if in_place else row
    for at, document in enumerate(pool):
        pooled[at] = row_of[document]
    some = children[first:last]
    return (
        documents,
        in_place,
        pooled,
        _listed(positives, some, row_of),
        _listed(extras, some, row_of),
    )


@kernel
def _renumber(
    vectors: Vectors, documents: np.ndarray, copy: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the features that `documents` have, and their rows' `indptr` and `indices` over those.

    `indices` is empty unless `copy` is true.
    """
    source_indptr, features, one = vectors.indptr, vectors.features, np.uint64(1)
    bits = column_bits(source_indptr, features, documents, vectors.width)
    indptr = np.zeros(len(documents) + 1, np.int64)
    for row, document in enumerate(documents):
        indptr[row + 1] = indptr[row] + source_indptr[document + 1] - source_indptr[document]
    present, before = set_bits(bits)
    indices, at = np.empty(indptr[-1] if copy else 0, np.int32), np.uint64(0)
    for document in documents[: len(documents) if copy else 0]:
        for entry in range(
            np.uint64(source_indptr[document]), np.uint64(source_indptr[document + 1])
        ):
            feature = np.uint64(features[entry])
            word, lower = feature >> np.uint64(6), (one << (feature & np.uint64(63))) - one
            indices[at] = before[word] + popcount(bits[word] & lower)
            at += one
    return present, indptr, indices


@kernel
def _gather(
    source_indptr: np.ndarray, data: np.ndarray, documents: np.ndarray, indptr: np.ndarray
) -> np.ndarray:
    gathered = np.empty(indptr[-1], np.float32)
    for row, document in enumerate(documents):
        to, origin = np.uint64(indptr[row]), np.uint64(source_indptr[document])
        for at in range(np.uint64(indptr[row + 1] - indptr[row])):
            gathered[to + at] = data[origin + at]
    return gathered


@kernel
def _roles(
    pool: np.ndarray, positives: CSR, extras: CSR, n_rows: int, first: int, count: int
) -> np.ndarray:
    roles = np.zeros((n_rows, count), np.int8)
    for lane in range(min(count, len(positives.indptr) - 1 - first)):
        child = first + lane
        own = positives.indices[positives.indptr[child] : positives.indptr[child + 1]]
        others = extras.indices[extras.indptr[child] : extras.indptr[child + 1]]
        if len(own) and (len(others) or len(pool) > len(own)):
            for rows, role in ((pool, -1), (others, -1), (own, 1)):
                for row in rows:
                    roles[row, lane] = role
    return roles
