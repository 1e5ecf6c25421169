"""The tree of linear classifiers, one for each node: the scorer that every model has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext._kernels.threads import spans, thread_map
from taxotext.array_file import Stored
from taxotext.errors import InputError
from taxotext.features.batch import Batch
from taxotext.features.vectors import Vectors
from taxotext.learners import LEARNERS
from taxotext.learners.hidden_tree import with_hidden_tree
from taxotext.learners.tree_learner import Trained, balanced_shards, family_costs, train_families
from taxotext.linear.search import score_pairs, search
from taxotext.linear.weights import Weights
from taxotext.policies import siblings
from taxotext.policies.negatives import Negatives
from taxotext.scorers.base import Candidates, Scorer, Shape, TrainingSet
from taxotext.scorers.centroids import CentroidScorer
from taxotext.task import Task
from taxotext.taxonomy import Hierarchy
from taxotext.taxonomy.part import Part

if TYPE_CHECKING:
    from taxotext.training.recipes import Recipe

_SECOND_PARENTS_NEGATIVES = 10_000_000  # in a large DAG they would run to billions
_HARD_CUTOFF = 0.01  # low, since the nearest centroid is mostly the document's own leaf's


@dataclass(frozen=True)
class LinearScorer(Scorer):
    signals: ClassVar = (
        "path",  # the classifiers' log confidence, summed from the root
        "margin",  # the leaf's own
        "squared margin",
        "least margin",  # on the path
    )

    tree: Hierarchy  # the model's, and after its nodes any hidden ones
    weights: Weights
    negatives: np.ndarray | None = None  # how many each node was trained on; not stored
    n_hidden: int = 0

    @classmethod
    def fit(cls, data: TrainingSet) -> Self:
        return cls.fit_some(data, 0, 1)[0]

    @classmethod
    def fit_some(cls, data: TrainingSet, shard: int, count: int) -> tuple[Self, np.ndarray]:
        """Return the scorer with only the families of one shard of `count`, and their parents."""
        n_shown = data.task.tree.size
        data = replace(data, task=searched_task(data))
        task, negatives, vectors = data.task, choose_negatives(data), data.batch.vectors
        parents = task.tree.families
        if count > 1:
            lengths = np.diff(vectors.indptr)
            parents = shard_parents(data.recipe, task, lengths, negatives, count)[shard]
        options = {"parents": parents, "progress": data.progress}
        trained = fit_families(data.recipe, task, vectors, negatives, data.threads, **options)
        weights = Weights.assemble(task.tree, trained.families)
        counts = negatives.counts(task)[:n_shown]
        return cls(task.tree, weights, counts, task.tree.size - n_shown), parents

    @classmethod
    def joined(cls, parts: Sequence[tuple[Self, np.ndarray]]) -> Self | None:
        """Return the whole of what `fit_some` gave, or None unless it is one tree's families."""
        if not parts:
            return None
        first, dealt = parts[0][0], np.sort(np.concatenate([parents for _, parents in parts]))
        tree = first.tree
        alike = (np.array_equal(part.tree.parent, tree.parent) for part, _ in parts)
        if not (all(alike) and np.array_equal(dealt, tree.families)):
            return None
        families = {
            parent: part.weights.family(tree, parent)
            for part, parents in parts
            for parent in parents.tolist()
        }
        return replace(first, weights=Weights.assemble(tree, families))

    @property
    def trained(self) -> np.ndarray:
        """Whether each of the model's nodes had a training document."""
        return self.weights.trained[: self.tree.size - self.n_hidden]

    def propose(
        self, batch: Batch, count: int, part: Part | None = None, cutoff: float = 0.0
    ) -> CSR:
        """Return the leaves that a beam search ends at, best first, with their confidences."""
        if part and self.n_hidden:
            if id(self) not in part.memo:
                part.memo[id(self)] = Part.of(self.tree, np.pad(part.allowed, (0, self.n_hidden)))
            part = part.memo[id(self)]
        documents, nodes, scores = search(
            self.tree, self.weights, batch.vectors, count, part, cutoff
        )
        indptr = documents.searchsorted(np.arange(batch.size + 1))
        return CSR(indptr, nodes, np.exp(scores).astype(np.float32))

    def score(self, batch: Batch, candidates: Candidates) -> dict[str, np.ndarray]:
        if self.n_hidden:
            candidates = Candidates(*candidates[:3], *self.tree.paths_up(candidates.nodes))
        documents = np.repeat(candidates.documents, candidates.depths)
        margins, confidences = score_pairs(
            self.tree, self.weights, batch.vectors, documents, candidates.path_nodes
        )
        margins, leaves = margins.clip(-10, 10), candidates.path_indptr[:-1]
        return {
            "path": np.add.reduceat(confidences.clip(-50), leaves),
            "margin": margins[leaves],
            "squared margin": margins[leaves].clip(-2, 2) ** 2,
            "least margin": np.minimum.reduceat(margins, leaves),
        }

    def arrays(self) -> dict[str, np.ndarray]:
        edges = {"hidden.parent": self.tree.parent, "hidden.child": self.tree.child}
        return self.weights.arrays("weights") | (edges if self.n_hidden else {})

    @classmethod
    def read(cls, stored: Stored, shape: Shape) -> Self:
        tree = shown = shape.tree
        if "hidden.parent" in stored.arrays:
            parent, child = (stored.array(f"hidden.{end}", np.int32) for end in ("parent", "child"))
            tree = Hierarchy(parent, child, shown.size + len(child) - len(shown.child))
            if not np.array_equal(np.flatnonzero(tree.is_leaf), np.flatnonzero(shown.is_leaf)):
                raise InputError("Its hidden tree does not fit its tree.")
        return cls(tree, Weights.read(stored, "weights", tree), None, tree.size - shown.size)


def _may_approximate(recipe: Recipe) -> bool:
    return recipe.tree == "clustered" and recipe.policy == "siblings"


def searched_task(data: TrainingSet) -> Task:
    """Return the task whose nodes get classifiers: with a hidden tree, if the recipe has one."""
    if not _may_approximate(data.recipe):
        return data.task
    return with_hidden_tree(data.task, data.batch.vectors, len(data.groups), data.threads)


def shard_parents(
    recipe: Recipe, task: Task, lengths: np.ndarray, negatives: Negatives, count: int
) -> list[np.ndarray]:
    """Return the parents that each of `count` shards trains. `lengths` is terms by document."""
    costs = family_costs(task, lengths, negatives, LEARNERS[recipe.learner].load())
    return balanced_shards(costs, task.tree.families, count)


def fit_families(
    recipe: Recipe,
    task: Task,
    vectors: Vectors,
    negatives: Negatives,
    threads: int,
    **options: Any,
) -> Trained:
    """Return the weights that the recipe's learner gives. `options` go to `train_families`."""
    learner, arguments = LEARNERS[recipe.learner].load(), recipe.learner_arguments
    return train_families(task, vectors, negatives, learner, arguments, threads, **options)


def choose_negatives(data: TrainingSet) -> Negatives:
    """Return the policy's negatives and, if the recipe asks, each leaf's hard negatives.

    Those are the outsiders that have the leaf among their nearest centroids, which its classifier
    will meet as a candidate.
    """
    task, wanted = data.task, data.recipe.hard_negatives
    select = data.recipe.select_negatives
    if _may_approximate(data.recipe):
        select = partial(siblings.select, budget=_SECOND_PARENTS_NEGATIVES)
    negatives = select(task, data.batch.vectors, data.threads)
    if not wanted:
        return negatives
    centroids, size, tree = data.scorers["centroids"], task.n_documents, task.tree
    assert isinstance(centroids, CentroidScorer)

    def shortlist(span: tuple[int, int]) -> CSR:
        return centroids.propose(data.batch.span(*span), wanted, cutoff=_HARD_CUTOFF)

    blocks = spans(size, data.threads, 256, 8192)
    listed = CSR.stack(list(thread_map(shortlist, blocks, data.threads)))
    pairs = listed.to_scipy(tree.size).T.tocoo()
    if pairs.nnz:  # a pool holds its family's positives or is empty, so this leaves the outsiders
        pooled = negatives.pools.to_scipy(size)[
            negatives.pool[tree.primary_parent[pairs.row]], pairs.col
        ]
        pairs.data[task.membership[pairs.row, pairs.col] | (pooled > 0)] = 0
    extras = (pairs.tocsr() + negatives.extras.to_scipy(size)).astype(bool)
    return replace(negatives, extras=CSR.from_scipy(extras))
