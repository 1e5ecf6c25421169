"""The training problem: the graph that classifiers sit on, and each node's positives."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from scipy import sparse

from taxotext._kernels.csr import CSR
from taxotext.errors import InputError
from taxotext.taxonomy import ROOT, Hierarchy, Taxonomy

# With fewer rows of several labels than this, they are more likely slips than the rule.
LEAST_MULTILABEL_SHARE = 0.01


class Role(IntEnum):
    """What a row of the training data is."""

    LABELLED = 0  # an example. Only these are counted, and only these are ever held out
    CATEGORY_TEXT = 1  # a leaf's name, the names above it and its description
    UNLABELLED = 2  # a text of the pool
    PSEUDO_LABELLED = 3  # such a text, with a label that a model gave it


@dataclass(frozen=True)
class Task:
    """`tree` is the taxonomy plus a *stop leaf* under each inner category that has documents of
    its own (Fagni and Sebastiani, footnote 3), so that every answer is a leaf of it. For the flat
    baseline it is a root with all the answers as its children. Texts that belong nowhere have the
    root as their label, and so a stop leaf under it.
    """

    taxonomy: Taxonomy
    tree: Hierarchy
    category: np.ndarray  # the category that each node of the tree stands for
    labels: sparse.csr_array  # documents by nodes: the most specific ones
    multilabel: bool
    roles: np.ndarray  # each document's `Role`
    sample_weight: np.ndarray | None = None  # positive, shape (n_documents,); None means all 1
    to_come: Sequence[str] = ()  # some rows of a pool, which show its language

    @classmethod
    def build(
        cls,
        taxonomy: Taxonomy,
        labels: sparse.csr_array,
        stop_leaves: bool = True,
        flat: bool = False,
        search: str = "from-data",
        roles: np.ndarray | None = None,
    ) -> Task:
        """Return the task for `labels`, a boolean matrix of shape (n_documents, taxonomy.size)."""
        used = np.unique(labels.indices)
        if labels.shape[0] and not len(used):
            raise InputError("No training document has a label. Check the label column.")
        if flat:
            category = np.append(ROOT, used)
            tree = Hierarchy(np.zeros_like(used), np.arange(1, len(category)), len(category))
        else:
            inner = used[~taxonomy.is_leaf[used] & (stop_leaves | (used == ROOT))]
            category = np.append(np.arange(taxonomy.size), inner)
            stops = np.arange(taxonomy.size, len(category))
            parent, child = np.append(taxonomy.parent, inner), np.append(taxonomy.child, stops)
            tree = Hierarchy(parent, child, len(category))
        node = np.zeros(taxonomy.size, np.int32)
        np.maximum.at(node, category, np.arange(tree.size, dtype=np.int32))  # stop leaves come last
        shape = (labels.shape[0], tree.size)
        moved = sparse.csr_array((labels.data, node[labels.indices], labels.indptr), shape=shape)
        roles = np.full(labels.shape[0], Role.LABELLED, np.int8) if roles is None else roles
        lengths = np.diff(labels.indptr)[roles == Role.LABELLED]
        multilabel = bool(
            (lengths == 0).any()
            or np.sum(lengths > 1) >= max(LEAST_MULTILABEL_SHARE * len(lengths), 1)
        )
        multilabel = {"threshold": True, "best": False}.get(search, multilabel)
        return cls(taxonomy, tree, category.astype(np.int32), moved, multilabel, roles)

    @property
    def n_documents(self) -> int:
        return self.labels.shape[0]

    @cached_property
    def membership(self) -> sparse.csr_array:
        """Boolean, shape (n_nodes, n_documents): true if a document is at or below a node.

        The root has every document, even one without a label.
        """
        below = self.tree.closure(self.labels).T.tocsr()[1:]
        root = sparse.csr_array(np.ones((1, self.n_documents), bool))
        return sparse.vstack([root, below], format="csr")

    @cached_property
    def positives(self) -> CSR:
        """`membership` as CSR: a row of ascending document indices for each node."""
        return CSR.from_scipy(self.membership)

    @property
    def weighted_positives(self) -> CSR:
        """`positives`, with each document's weight as its value."""
        return self.positives.weighted(self.sample_weight)

    @cached_property
    def examples(self) -> np.ndarray:
        """The numbers of the labelled rows."""
        return np.flatnonzero(self.roles == Role.LABELLED)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many positives each node has, shape (n_nodes,)."""
        return np.diff(self.positives.indptr).astype(np.int32)

    @cached_property
    def example_counts(self) -> np.ndarray:
        """`counts` of the labelled rows alone."""
        if len(self.examples) == self.n_documents:
            return self.counts
        return (self.membership @ (self.roles == Role.LABELLED).astype(np.int32)).astype(np.int32)

    def with_pseudo_labels(self, leaves: np.ndarray) -> Task:
        """Return the task with a leaf for each text of the pool, or with none where that is 0."""
        in_pool = self.roles >= Role.UNLABELLED
        rows = np.flatnonzero(in_pool)[leaves > 0]
        given = (np.ones(len(rows), bool), (rows, leaves[leaves > 0]))
        labels = self.labels.multiply(~in_pool[:, None]) + sparse.csr_array(
            given, self.labels.shape
        )
        roles = np.where(in_pool, np.int8(Role.UNLABELLED), self.roles)
        roles[rows] = Role.PSEUDO_LABELLED
        return replace(self, labels=CSR.from_scipy(labels).indicator(self.tree.size), roles=roles)

    def take(self, documents: np.ndarray) -> Task:
        """Return the task of some `documents`."""
        labels, roles = self.labels[documents], self.roles[documents]
        weights = None if self.sample_weight is None else self.sample_weight[documents]
        return replace(self, labels=labels, roles=roles, sample_weight=weights)
