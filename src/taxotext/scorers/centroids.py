"""The centroid index: cosines between a document and the mean of each category's documents."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np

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
    log_cosine,
)
from taxotext.scorers.postings import Postings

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
        indptr, _, nodes, path_indptr, path_nodes = candidates
        own = self.leaves.cosines(batch.unit, self.n_nodes, indptr, nodes)
        above = self.inner.cosines(batch.unit, self.n_nodes, path_indptr[indptr], path_nodes)
        along = (np.add.reduceat(above, path_indptr[:-1]) + own) / candidates.depths
        whole = own * np.sqrt(batch.vectors.known)[candidates.documents]
        return {
            "centroid": whole,
            "log centroid": log_cosine(own),
            "log path centroids": log_cosine(along),
        }

    def arrays(self) -> dict[str, np.ndarray]:
        return self.leaves.arrays("leaves") | self.inner.arrays("inner")

    @classmethod
    def read(cls, stored: Stored, shape: Shape) -> Self:
        indexes = (Postings.read(stored, name, shape.n_features) for name in ("leaves", "inner"))
        return cls(shape.tree.size, *indexes)


def nearest_leaves(centroids: Postings, rows: CSR, n_nodes: int, request: Request) -> Proposal:
    """Return the leaves with the nearest centroids. A cutoff skips the rows' lighter terms."""
    count, part, cutoff, wider = request
    nearest = partial(centroids.nearest, rows, n_nodes, allowed=part.allowed if part else None)
    found = nearest(count, rough=cutoff > 0)
    likely = found.where(found.data >= cutoff * found.data[found.indptr[found.row_ids()]])
    return Proposal(likely, nearest(wider) if wider else None)
