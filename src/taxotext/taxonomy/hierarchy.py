"""A rooted tree or DAG over the numbers 0 to size - 1."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import check_range, offsets
from taxotext.errors import InputError
from taxotext.limits import MAX_CATEGORIES, MAX_DEPTH

ROOT = 0


class Hierarchy:
    """Built from edges `parent[i] -> child[i]`. Node 0 is the root.

    A node's *primary parent* is its first parent. A parent's *family* is the children whose primary
    parent it is: in a tree, all of its children.
    """

    def __init__(self, parent: ArrayLike, child: ArrayLike, size: int) -> None:
        if size - 1 > MAX_CATEGORIES:
            raise InputError(
                f"The taxonomy has more than {MAX_CATEGORIES:,} categories, the limit."
            )
        self.size = size
        self.parent, self.child = np.asarray(parent, np.int32), np.asarray(child, np.int32)
        check_range(self.parent, size, "The taxonomy")
        check_range(self.child, size, "The taxonomy")
        nodes, first_edge = np.unique(self.child, return_index=True)
        if len(self.parent) != len(self.child) or not np.array_equal(nodes, np.arange(1, size)):
            raise InputError("The taxonomy is malformed: a category does not hang from the root.")
        self.depth = self._longest_paths()

        self.primary_parent = np.zeros(size, np.int32)
        self.primary_parent[1:] = self.parent[first_edge]
        self.family_starts = offsets(np.bincount(self.primary_parent[1:], minlength=size))
        self.family_nodes = (np.argsort(self.primary_parent[1:], kind="stable") + 1).astype(
            np.int32
        )
        self.column = np.zeros(size, np.int32)  # a node's place in its family
        firsts = self.family_starts[self.primary_parent[self.family_nodes]]
        self.column[self.family_nodes] = np.arange(size - 1) - firsts

        # Children are grouped by primary parent, so that a search scores each family once.
        order = np.lexsort((self.child, self.primary_parent[self.child], self.parent))
        self.child_starts = offsets(np.bincount(self.parent, minlength=size))
        self.child_nodes = self.child[order]
        self.is_leaf = np.diff(self.child_starts) == 0

    def _longest_paths(self) -> np.ndarray:
        depth = np.zeros(self.size, np.int32)
        # A model's own hierarchy may be a level deeper than its taxonomy: see `task.py`.
        for level in range(MAX_DEPTH + 2):
            below = self.child[depth[self.parent] == level]
            if not len(below):
                return depth
            depth[below] = level + 1
        raise InputError(f"The taxonomy has a cycle, or more than {MAX_DEPTH} levels, the limit.")

    @property
    def is_tree(self) -> bool:
        return len(self.child) == self.size - 1

    @cached_property
    def families(self) -> np.ndarray:
        """The nodes that are the primary parent of some node, ascending."""
        return np.flatnonzero(np.diff(self.family_starts))

    def children(self, node: int) -> np.ndarray:
        return self.child_nodes[self.child_starts[node] : self.child_starts[node + 1]]

    def family(self, node: int) -> np.ndarray:
        return self.family_nodes[self.family_starts[node] : self.family_starts[node + 1]]

    def lineage(self, node: int) -> list[int]:
        """Return the path down to `node` through primary parents, without the root."""
        nodes = []
        while node != ROOT:
            nodes.append(int(node))
            node = self.primary_parent[node]
        return nodes[::-1]

    def preorder(self) -> list[int]:
        """Return every node but the root, depth first through primary parents."""
        order, waiting = [], [ROOT]
        while waiting:
            order.append(waiting.pop())
            waiting += self.family(order[-1])[::-1].tolist()
        return order[1:]

    def paths_up(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return `(indptr, indices)`: a CSR row for each of `nodes`, its lineage in reverse."""
        return paths_up(self.primary_parent, nodes.astype(np.int32))

    @cached_property
    def parents(self) -> sparse.csr_array:
        """Boolean, shape (n_nodes, n_nodes): true at [child, parent]."""
        data = np.ones(len(self.child), bool)
        return sparse.csr_array((data, (self.child, self.parent)), shape=(self.size, self.size))

    @cached_property
    def ancestors(self) -> sparse.csr_array:
        """Boolean, shape (n_nodes, n_nodes): true at [node, ancestor] and at [node, node]."""
        reach = self.parents + sparse.eye_array(self.size, dtype=bool, format="csr")
        for _ in range(int(self.depth.max()).bit_length()):
            reach = reach @ reach
        reach.sort_indices()
        return reach

    def closure(self, labels: sparse.csr_array) -> sparse.csr_array:
        """Return `labels`, shape (n_documents, n_nodes), with each label's ancestors added."""
        return labels @ self.ancestors

    def most_specific(self, labels: sparse.csr_array) -> sparse.csr_array:
        """Return `labels`, shape (n_documents, n_nodes), less the ancestors of other labels."""
        specific = labels > self.closure(labels @ self.parents)
        specific.sort_indices()
        return specific


@kernel
def paths_up(primary_parent: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`Hierarchy.paths_up`, for other kernels."""
    indptr, end = np.zeros(len(nodes) + 1, np.int64), 0
    for at, node in enumerate(nodes):
        while node != ROOT:
            node, end = primary_parent[node], end + 1
        indptr[at + 1] = end
    steps = np.empty(end, np.int32)
    for at, node in enumerate(nodes):
        for step in range(indptr[at], indptr[at + 1]):
            steps[step], node = node, primary_parent[node]
    return indptr, steps
