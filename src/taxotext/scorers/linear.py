"""The tree of linear classifiers, one for each node: the scorer that every model has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext.array_file import Stored
from taxotext.clock import process_seconds
from taxotext.errors import InputError
from taxotext.features.batch import Batch
from taxotext.learners import LEARNERS
from taxotext.learners.hidden_tree import with_hidden_tree
from taxotext.learners.tree_learner import balanced_shards, family_costs, train_families
from taxotext.linear.pairs import NONE_MET, score_paths
from taxotext.linear.search import search
from taxotext.linear.weights import Weights
from taxotext.policies.negatives import Negatives
from taxotext.scorers.base import Candidates, Proposal, Request, Scorer, Shape, TrainingSet
from taxotext.taxonomy import Hierarchy
from taxotext.taxonomy.part import Part
from taxotext.threads import spans, thread_map

_HARD_CUTOFF = 0.01  # low, since the nearest centroid is mostly the document's own leaf's
_MOST_HARD = 2_000_000  # in all, unless that leaves a document fewer than two


class Costs(NamedTuple):
    """What training took. The times are CPU seconds."""

    negatives: np.ndarray  # how many each node was trained on
    select_seconds: float
    seconds: np.ndarray  # by parent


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
    n_hidden: int = 0
    costs: Costs | None = None  # not stored

    @classmethod
    def fit(cls, data: TrainingSet) -> Self:
        return cls.fit_some(data, 0, 1)[0]

    @classmethod
    def fit_some(cls, data: TrainingSet, shard: int, count: int) -> tuple[Self, np.ndarray]:
        """Return the scorer with only the families of one shard of `count`, and their parents."""
        task, recipe, vectors, threads = data.task, data.recipe, data.batch.vectors, data.threads
        n_shown, learner = task.tree.size, LEARNERS[recipe.learner].load()
        if recipe.approximates:
            task = with_hidden_tree(task, vectors, len(data.groups), threads)
        began = process_seconds()
        negatives = data.negatives or recipe.select_negatives(task, vectors, threads)
        if recipe.hard_negatives:
            negatives = _with_hard_negatives(replace(data, task=task), negatives)
        select_seconds, parents = process_seconds() - began, task.tree.families
        if count > 1:
            costs = family_costs(task, np.diff(vectors.indptr), negatives, learner)
            parents = balanced_shards(costs, parents, count)[shard]
        arguments = recipe.learner_arguments
        families, seconds = train_families(
            task, vectors, negatives, learner, arguments, threads, parents, data.progress
        )
        weights = Weights.assemble(task.tree, families)
        spent = Costs(negatives.counts(task)[:n_shown], select_seconds, seconds)
        return cls(task.tree, weights, task.tree.size - n_shown, spent), parents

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
        assert first.costs
        seconds = np.sum([part.costs.seconds for part, _ in parts if part.costs], axis=0)
        costs = first.costs._replace(seconds=seconds)
        return replace(first, weights=Weights.assemble(tree, families), costs=costs)

    @property
    def trained(self) -> np.ndarray:
        """Whether each of the model's nodes had a training document."""
        return self.weights.trained[: self.tree.size - self.n_hidden]

    def propose(self, batch: Batch, request: Request) -> Proposal:
        """Return the leaves that a beam search ends at, with their confidences."""
        count, part, cutoff, wider, will_score = request
        if part and self.n_hidden:
            if id(self) not in part.memo:
                part.memo[id(self)] = Part.of(self.tree, np.pad(part.allowed, (0, self.n_hidden)))
            part = part.memo[id(self)]

        given = self.tree, self.weights, batch.vectors, count, part, cutoff, wider, will_score
        likely, more, batch.memo[id(self)] = search(*given)
        return Proposal(likely, more if wider else None)

    def score(self, batch: Batch, candidates: Candidates) -> dict[str, np.ndarray]:
        pairs, met = (candidates.documents, candidates.nodes), batch.memo.pop(id(self), NONE_MET)
        return self.named(score_paths(self.tree, self.weights, batch.vectors, *pairs, met))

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
        return cls(tree, Weights.read(stored, "weights", tree), tree.size - shown.size)


def _with_hard_negatives(data: TrainingSet, negatives: Negatives) -> Negatives:
    """Return `negatives` and, for each leaf, the outsiders that have it among their nearest
    centroids. Its classifier will meet such documents as a candidate.
    """
    task, centroids = data.task, data.scorers["centroids"]
    size, tree = task.n_documents, task.tree
    count = min(data.recipe.hard_negatives, max(_MOST_HARD // size, 2))
    request = Request(count, cutoff=_HARD_CUTOFF)

    def shortlist(span: tuple[int, int]) -> CSR:
        return centroids.propose(data.batch.span(*span), request).likely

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
