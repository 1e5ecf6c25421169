"""The training problem: the graph that classifiers sit on, and each node's positives."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from taxotext._kernels.csr import CSR
from taxotext.errors import InputError
from taxotext.taxonomy import ROOT, Hierarchy, Taxonomy

# With fewer rows of several labels than this, they are more likely slips than the rule.
LEAST_MULTILABEL_SHARE = 0.01


@dataclass(frozen=True)
class Task:
    """`tree` is the taxonomy plus a *stop leaf* under each inner category that has documents of
    its own (Fagni and Sebastiani, footnote 3), so that every answer is a leaf of it. For the flat
    baseline it is a root with all the answers as its children.
    """

    taxonomy: Taxonomy
    tree: Hierarchy
    category: np.ndarray  # the category that each node of the tree stands for
    labels: sparse.csr_array  # documents by nodes: the most specific ones
    multilabel: bool
    # How many of the last documents are categories' own texts, and not examples.
    n_texts: int = 0
    sample_weight: np.ndarray | None = None  # positive, shape (n_documents,); None means all 1

    @classmethod
    def build(
        cls,
        taxonomy: Taxonomy,
        labels: sparse.csr_array,
        stop_leaves: bool = True,
        flat: bool = False,
        search: str = "from-data",
    ) -> Task:
        """Return the task for `labels`, a boolean matrix of shape (n_documents, taxonomy.size)."""
        used = np.unique(labels.indices)
        if labels.shape[0] and not len(used):
            raise InputError("No training document has a label. Check the label column.")
        if flat:
            category = np.append(ROOT, used)
            tree = Hierarchy(np.zeros_like(used), np.arange(1, len(category)), len(category))
        else:
            inner = used[~taxonomy.is_leaf[used] & stop_leaves]
            category = np.append(np.arange(taxonomy.size), inner)
            stops = np.arange(taxonomy.size, len(category))
            parent, child = np.append(taxonomy.parent, inner), np.append(taxonomy.child, stops)
            tree = Hierarchy(parent, child, len(category))
        node = np.zeros(taxonomy.size, np.int32)
        np.maximum.at(node, category, np.arange(tree.size, dtype=np.int32))  # stop leaves come last
        shape = (labels.shape[0], tree.size)
        moved = sparse.csr_array((labels.data, node[labels.indices], labels.indptr), shape=shape)
        lengths = np.diff(labels.indptr)
        multilabel = bool(
            (lengths == 0).any()
            or np.sum(lengths > 1) >= max(LEAST_MULTILABEL_SHARE * len(lengths), 1)
        )
        multilabel = {"threshold": True, "best": False}.get(search, multilabel)
        return cls(taxonomy, tree, category.astype(np.int32), moved, multilabel)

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

    @property
    def n_examples(self) -> int:
        return self.n_documents - self.n_texts

    @cached_property
    def counts(self) -> np.ndarray:
        """How many positives each node has, shape (n_nodes,)."""
        return np.diff(self.positives.indptr).astype(np.int32)

    @cached_property
    def example_counts(self) -> np.ndarray:
        """`counts` without the categories' own texts."""
        texts = self.membership[:, self.n_examples :].sum(axis=1) if self.n_texts else 0
        return (self.counts - texts).astype(np.int32)

    def with_texts(self, leaves: np.ndarray) -> Task:
        """Return the task with one more document for each of the taxonomy's `leaves`."""
        own = sparse.eye_array(self.tree.size, dtype=bool, format="csr")[leaves]
        labels = sparse.vstack([self.labels, own], format="csr")
        weights = self.sample_weight
        weights = None if weights is None else np.append(weights, np.ones(len(leaves)))
        return replace(
            self, labels=labels, n_texts=self.n_texts + len(leaves), sample_weight=weights
        )

    def take(self, documents: np.ndarray) -> Task:
        """Return the task of the rising `documents`."""
        n_texts = int(np.count_nonzero(documents >= self.n_examples))
        weights = None if self.sample_weight is None else self.sample_weight[documents]
        return replace(self, labels=self.labels[documents], n_texts=n_texts, sample_weight=weights)
