"""Ranking: gather the leaves that scorers propose, measure each, and weigh the signals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import CSR, offsets
from taxotext.features.batch import Batch
from taxotext.scorers.base import Candidates, Request, Scorer
from taxotext.taxonomy import Hierarchy
from taxotext.taxonomy.part import Part


class Scored(NamedTuple):
    """Candidates with their signals."""

    indptr: np.ndarray  # each document's first candidate; every document has one
    nodes: np.ndarray  # shape (n_candidates,)
    signals: np.ndarray  # shape (n_candidates, n_signals)

    def row_ids(self) -> np.ndarray:
        """Return each candidate's document."""
        return np.repeat(np.arange(len(self.indptr) - 1), np.diff(self.indptr))

    def maxima(self) -> np.ndarray:
        """Return each signal's maximum over a document's candidates, (n_documents, n_signals)."""
        return _maxima(self.indptr, self.signals)

    def where(self, kept: np.ndarray) -> Scored:
        """Return the candidates at which the mask `kept`, shape (n_candidates,), is true."""
        return Scored(offsets(kept)[self.indptr], self.nodes[kept], self.signals[kept])

    def best(self, confidences: np.ndarray) -> np.ndarray:
        """Return the index of each document's likeliest candidate, shape (n_documents,)."""
        top = np.maximum.reduceat(confidences, self.indptr[:-1])[self.row_ids()]
        ties = np.flatnonzero(confidences == top)
        return ties[ties.searchsorted(self.indptr[:-1])]


def _pairs(size: int, proposals: Sequence[CSR], fallback: int) -> np.ndarray:
    """Return the distinct pairs of a document and a leaf, each as one number, sorted."""
    keys = [each.row_ids().astype(np.int64) * size + each.indices for each in proposals]
    pairs = np.sort(np.concatenate([*keys, np.arange(proposals[0].size) * size + fallback]))
    return pairs[(np.diff(pairs, prepend=-1) > 0) & (pairs % size > 0)]


def gather(tree: Hierarchy, proposals: Sequence[CSR], fallback: int) -> Candidates:
    """Return the union of the `proposals`, and the leaf `fallback`, for each document."""
    documents, nodes = np.divmod(_pairs(tree.size, proposals, fallback), tree.size)
    nodes = nodes.astype(np.int32)
    indptr = offsets(np.bincount(documents, minlength=proposals[0].size))
    return Candidates(indptr, documents, nodes, *tree.paths_up(nodes))


def largest_leaf(tree: Hierarchy, counts: np.ndarray) -> int:
    """Return the leaf with the most training documents, which is a candidate for any document."""
    return int(np.argmax((counts + 1) * tree.is_leaf))


@dataclass(frozen=True)
class Ranker:
    """A linear model of the signals, and of their maxima over the document's candidates.

    Single-label: a softmax over the candidates and a slot for "none of them", which the maxima
    score. Multi-label: a logistic function of both parts, for each candidate.
    """

    proposers: tuple[str, ...]  # names of scorers
    signals: tuple[str, ...]
    weights: np.ndarray  # for the signals, their maxima and a constant, shape (2 n_signals + 1,)
    multilabel: bool
    # For some signals, a value that nearly all rightly answered validation documents reached.
    floors: Mapping[str, float] = field(default_factory=dict)
    least_extra: float = 0.0  # the confidence that any label after a document's first needs
    gate: float = 1.0  # a document whose `certainty` is lower goes on to the next ranker, if any
    # For some proposers, the share of its best leaf's value that another needs to be a candidate.
    cutoffs: Mapping[str, float] = field(default_factory=dict)

    def score(
        self,
        scorers: Mapping[str, Scorer],
        tree: Hierarchy,
        fallback: int,
        batch: Batch,
        beam: int,
        part: Part | None = None,
        wider: int = 0,
    ) -> tuple[Scored, Scored]:
        """Return each document's candidates with their signals, and the same with `wider` more.

        The best leaves of `part` are added to the usual ones. Those stay as their rivals, so that a
        document that belongs outside it is not confident of anything inside.
        """
        proposals = [
            scorers[name].propose(batch, Request(beam, each, self.cutoffs.get(name, 0.0), wider))
            for name in self.proposers
            for each in ([None, part] if part else [None])
        ]
        likely = [each.likely for each in proposals]
        more = [each.wider for each in proposals if each.wider]
        candidates = gather(tree, likely + more, fallback)
        columns: dict[str, np.ndarray] = {}
        for scorer in scorers.values():
            if not set(self.signals).isdisjoint(scorer.signals):
                columns |= scorer.score(batch, candidates)
        signals = np.stack([columns[name] for name in self.signals], axis=1, dtype=np.float64)
        every = Scored(candidates.indptr, candidates.nodes, signals)
        if not more:
            return every, every
        pairs, kept = candidates.documents * tree.size + every.nodes, np.zeros(len(signals), bool)
        kept[pairs.searchsorted(_pairs(tree.size, likely, fallback))] = True
        return every.where(kept), every

    def ranked(self, scored: Scored, ceiling: np.ndarray | None = None) -> CSR:
        """Return each document's candidates with their confidences, best first."""
        return CSR.of(scored.indptr, scored.nodes, self.confidences(scored, ceiling)).ranked()

    def confidences(self, scored: Scored, ceiling: np.ndarray | None = None) -> np.ndarray:
        """Return the probability that each candidate is right, shape (n_candidates,)."""
        maxima = scored.maxima()
        chances = _chances(scored.indptr, scored.signals, maxima, self.weights, self.multilabel)
        if not self.floors and ceiling is None:
            return chances
        best = np.maximum.reduceat(chances, scored.indptr[:-1]).clip(1e-300)
        return chances * np.minimum(self.familiarity(maxima, ceiling) / best, 1)[scored.row_ids()]

    def labels(
        self, ranked: CSR, counts: np.ndarray, at_least_one: bool, enough: float | None = None
    ) -> CSR:
        """Return the candidates that are given as labels. `counts` is training documents by node.

        With several labels, they include any whose confidence is `enough`.
        """
        if not self.multilabel:
            return ranked.head(1)
        bar = np.maximum(threshold(counts[ranked.indices]), self.least_extra)
        given = (ranked.data > bar) | (ranked.data >= (enough or np.inf))
        given[ranked.indptr[:-1][np.diff(ranked.indptr) > 0]] |= at_least_one
        return ranked.where(given)

    def certainty(self, indptr: np.ndarray, confidences: np.ndarray) -> np.ndarray:
        """Return the confidence in each document's whole answer, shape (n_documents,)."""
        best = np.maximum.reduceat(confidences, indptr[:-1])
        if not self.multilabel:
            return best
        decided = np.maximum(confidences, 1 - confidences)
        return np.minimum(best, np.minimum.reduceat(decided, indptr[:-1]))

    def familiarity(self, maxima: np.ndarray, ceiling: np.ndarray | None = None) -> np.ndarray:
        """Return the highest confidence that each document may get, shape (n_documents,).

        It is under 1 where validation met hardly anything so unlike the training documents,
        and never above `ceiling`.
        """
        columns = [self.signals.index(name) for name in self.floors]
        own = (maxima[:, columns] / list(self.floors.values())).clip(1e-2, 1).prod(axis=1)
        return own if ceiling is None else np.minimum(own, ceiling)


def threshold(counts: np.ndarray) -> np.ndarray:
    """Return the confidence that one label of several needs, given its training documents.

    F1 favours a lower threshold for rare labels.
    """
    return 0.15 + 0.3 * counts / (counts + 50)


@kernel
def _maxima(indptr: np.ndarray, signals: np.ndarray) -> np.ndarray:
    maxima = np.empty((len(indptr) - 1, signals.shape[1]))
    for row in range(len(maxima)):
        for column in range(signals.shape[1]):
            top = -np.inf
            for entry in range(indptr[row], indptr[row + 1]):
                top = max(top, signals[entry, column])
            maxima[row, column] = top
    return maxima


@kernel
def _chances(
    indptr: np.ndarray,
    signals: np.ndarray,
    maxima: np.ndarray,
    weights: np.ndarray,
    multilabel: bool,
) -> np.ndarray:
    """Not by matrix products, whose rounding would depend on the number of rows."""
    chances, size = np.empty(len(signals)), signals.shape[1]
    for row in range(len(maxima)):
        shared = weights[-1]
        for column in range(size):
            shared += maxima[row, column] * weights[size + column]
        entries, top = range(indptr[row], indptr[row + 1]), shared
        for entry in entries:
            own = 0.0
            for column in range(size):
                own += signals[entry, column] * weights[column]
            chances[entry], top = own, max(top, own)
        total = np.exp(shared - top)
        for entry in entries:
            own = chances[entry]
            chances[entry] = np.exp(-own - shared if multilabel else own - top)
            total += chances[entry]
        for entry in entries:
            chances[entry] = 1 / (1 + chances[entry]) if multilabel else chances[entry] / total
    return chances
