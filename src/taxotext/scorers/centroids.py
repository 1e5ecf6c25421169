"""The centroid index: cosines between a document and the mean of each category's documents."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import CSR
from taxotext._kernels.sums import centroid_rows
from taxotext.array_file import Stored
from taxotext.features.batch import Batch
from taxotext.scorers.base import (
    Candidates,
    Proposal,
    Request,
    Scorer,
    Shape,
    TrainingSet,
)
from taxotext.scorers.postings import Postings, cosines, log_cosines

# How many centroids a term keeps in each index.
_LEAVES, _INNER = 100, 25
_LEAST_VALUE = 0.014  # of a unit centroid's entries


@dataclass(frozen=True)
class CentroidScorer(Scorer):
    signals: ClassVar = (
        "centroid",  # of the whole document, its unknown words included
        "log centroid",
        "log path centroids",  # their mean along the path, which smooths a small leaf's
    )

    n_nodes: int
    leaves: Postings
    inner: Postings

    @classmethod
    def fit(cls, data: TrainingSet) -> Self:
        task, rows, width = data.task, data.batch.unit, data.batch.vectors.width
        is_leaf, below_root = task.tree.is_leaf, np.arange(task.tree.size) > 0

        def index(nodes: np.ndarray, keep: int) -> Postings:
            members = task.weighted_positives.head(nodes * task.n_documents)
            centroids = centroid_rows(members, rows, width, _LEAST_VALUE, data.threads)
            return Postings.build(centroids, np.flatnonzero(nodes), width, keep)

        return cls(task.tree.size, index(is_leaf, _LEAVES), index(~is_leaf & below_root, _INNER))

    def propose(self, batch: Batch, request: Request) -> Proposal:
        return nearest_leaves(self.leaves, batch.unit, self.n_nodes, request)

    def score(self, batch: Batch, candidates: Candidates) -> dict[str, np.ndarray]:
        given = self.leaves[:], self.inner[:], batch.unit[:], batch.vectors.known
        return self.named(_signals(*given, self.n_nodes, candidates[:]))

    def arrays(self) -> dict[str, np.ndarray]:
        return self.leaves.arrays("leaves") | self.inner.arrays("inner")

    @classmethod
    def read(cls, stored: Stored, shape: Shape) -> Self:
        indexes = (Postings.read(stored, name, shape.n_features) for name in ("leaves", "inner"))
        return cls(shape.tree.size, *indexes)


def nearest_leaves(centroids: Postings, rows: CSR, n_nodes: int, request: Request) -> Proposal:
    """Return the leaves with the nearest centroids. A cutoff skips the rows' lighter terms."""
    count, part, cutoff, wider, _ = request
    allowed = part.allowed if part else None
    likely = centroids.nearest(rows, n_nodes, count, cutoff, allowed)
    return Proposal(likely, centroids.nearest(rows, n_nodes, wider, 0, allowed) if wider else None)


@kernel
def _signals(
    leaves: tuple, inner: tuple, rows: tuple, known: np.ndarray, n_nodes: int, candidates: tuple
) -> tuple:
    indptr, documents, nodes, path_indptr, path_nodes = candidates
    first_steps = np.empty_like(indptr)
    for document, first in enumerate(indptr):
        first_steps[document] = path_indptr[first]
    own = cosines(leaves, rows, n_nodes, indptr, nodes)
    above = cosines(inner, rows, n_nodes, first_steps, path_nodes)
    whole, along = np.empty_like(own), own.copy()
    for at in range(len(nodes)):
        whole[at] = own[at] * np.sqrt(known[documents[at]])
        for step in range(path_indptr[at], path_indptr[at + 1]):
            along[at] += above[step]
        along[at] /= path_indptr[at + 1] - path_indptr[at]
    return whole, log_cosines(own), log_cosines(along)
