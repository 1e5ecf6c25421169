"""What a policy returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from taxotext._kernels.csr import CSR
from taxotext.task import Task


@dataclass(frozen=True)
class Negatives:
    """A node's negatives are its family's pool less its own positives, and then its extras.

    Sharing a pool keeps All and Siblings as small as the labels, whatever the taxonomy's size.
    """

    pools: CSR  # sorted documents
    pool: np.ndarray  # for each parent, its family's row of `pools`
    extras: CSR  # for each node, documents that are neither in that pool nor its positives

    @classmethod
    def of(cls, task: Task, pools: Any = None, extras: Any = None) -> Negatives:
        """Build from boolean sparse matrices, either of which may be left out.

        `pools` has shape (1, n_documents) if all families share it, or else (n_nodes, n_documents)
        with a row for each parent. A pool must hold the positives of its family, or be empty.
        `extras` has shape (n_nodes, n_documents).
        """
        size = task.tree.size
        nothing = sparse.csr_array((size, task.n_documents), dtype=bool)
        pools, extras = (nothing if part is None else part.tocsr() for part in (pools, extras))
        pool = np.arange(size, dtype=np.int32) % pools.shape[0]
        return cls(CSR.from_scipy(pools.sorted_indices()), pool, CSR.from_scipy(extras))

    def documents(self, task: Task, node: int) -> np.ndarray:
        """Return the indices of `node`'s negative documents, ascending."""
        pool = self.pools.row(self.pool[task.tree.primary_parent[node]])
        return np.union1d(np.setdiff1d(pool, task.positives.row(node)), self.extras.row(node))

    def counts(self, task: Task) -> np.ndarray:
        """Return the number of negatives of each node, shape (n_nodes,)."""
        pooled = np.diff(self.pools.indptr)[self.pool[task.tree.primary_parent]]
        counts = np.maximum(pooled - np.diff(task.positives.indptr), 0)
        return counts + np.diff(self.extras.indptr)
