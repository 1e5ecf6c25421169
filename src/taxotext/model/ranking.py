"""Ranking: gather the leaves that scorers propose, measure each, and weigh the signals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import CSR, offsets
from taxotext.features.batch import Batch
from taxotext.scorers.base import Candidates, Request, Scorer
from taxotext.taxonomy import ROOT, Hierarchy
from taxotext.taxonomy.hierarchy import paths_up
from taxotext.taxonomy.part import Part

_NO_CEILING = np.zeros(0)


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


def gather(tree: Hierarchy, proposals: Sequence[CSR], fallback: int) -> Candidates:
    """Return the union of the `proposals`, and the leaf `fallback`, for each document."""
    indptrs = np.array([each.indptr for each in proposals])
    leaves = np.concatenate([each.indices for each in proposals])
    return Candidates(*_gather(indptrs, leaves, fallback, tree.primary_parent))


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
            scorers[name].propose(
                batch, Request(beam, each, self.cutoffs.get(name, 0.0), wider, True)
            )
            for name in self.proposers
            for each in ([None, part] if part else [None])
        ]
        likely = [each.likely for each in proposals]
        more = [each.wider for each in proposals if each.wider]
        candidates = gather(tree, likely + more, fallback)
        columns: dict[str, np.ndarray] = {}
        for scorer in scorers.values():
            if not self._wanted.isdisjoint(scorer.signals):
                columns |= scorer.score(batch, candidates)
        signals = np.array([columns[name] for name in self.signals], np.float64).T.copy()
        every = Scored(candidates.indptr, candidates.nodes, signals)
        if not more:
            return every, every
        pairs, usual = (
            each.documents * tree.size + each.nodes
            for each in (candidates, gather(tree, likely, fallback))
        )
        kept = np.zeros(len(signals), bool)
        kept[pairs.searchsorted(usual)] = True
        return every.where(kept), every

    @cached_property
    def _wanted(self) -> frozenset[str]:
        return frozenset(self.signals)

    @cached_property
    def _floors(self) -> np.ndarray:
        """The floor of each signal, or 0 for none."""
        return np.array([self.floors.get(name, 0.0) for name in self.signals])

    def ranked(self, scored: Scored, ceiling: np.ndarray | None = None) -> tuple[CSR, np.ndarray]:
        """Return each document's candidates with their confidences, best first.

        With them comes the highest confidence that each document may get. That is under 1 where
        validation met hardly anything so unlike the training documents, and never above `ceiling`.
        """
        chances, highest = self._capped(scored, _NO_CEILING if ceiling is None else ceiling)
        return CSR(scored.indptr, scored.nodes, chances.astype(np.float32)).ranked(), highest

    def confidences(self, scored: Scored) -> np.ndarray:
        """Return the probability that each candidate is right, shape (n_candidates,)."""
        return self._capped(scored, _NO_CEILING)[0]

    def _capped(self, scored: Scored, ceiling: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        given = self.weights, self.multilabel, self._floors, ceiling
        return _capped_chances(scored.indptr, scored.signals, *given)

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


def threshold(counts: np.ndarray) -> np.ndarray:
    """Return the confidence that one label of several needs, given its training documents.

    F1 favours a lower threshold for rare labels.
    """
    return 0.15 + 0.3 * counts / (counts + 50)


@kernel
def _gather(
    indptrs: np.ndarray, leaves: np.ndarray, fallback: int, primary_parent: np.ndarray
) -> tuple:
    """`indptrs` has a row for each proposal, and `leaves` their leaves one after the other."""
    size, end = indptrs.shape[1] - 1, 0
    indptr, nodes = np.zeros(size + 1, np.int64), np.empty(len(leaves) + size, np.int32)
    documents, seen = np.empty(len(nodes), np.int64), np.zeros(len(primary_parent), np.bool_)
    for document in range(size):
        first, before, end = end, 0, end + 1
        nodes[first], seen[fallback], seen[ROOT] = fallback, True, True
        for bounds in indptrs:
            for leaf in leaves[before + bounds[document] : before + bounds[document + 1]]:
                if not seen[leaf]:
                    seen[leaf], at, end = True, end, end + 1
                    while at > first and nodes[at - 1] > leaf:
                        nodes[at], at = nodes[at - 1], at - 1
                    nodes[at] = leaf
            before += bounds[-1]
        for at in range(first, end):
            documents[at], seen[nodes[at]] = document, False
        indptr[document + 1] = end
    return indptr, documents[:end], nodes[:end], *paths_up(primary_parent, nodes[:end])


@kernel
def _capped_chances(
    indptr: np.ndarray,
    signals: np.ndarray,
    weights: np.ndarray,
    multilabel: bool,
    floors: np.ndarray,
    ceiling: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    maxima = _maxima(indptr, signals)
    chances, highest = _chances(indptr, signals, maxima, weights, multilabel), np.ones(len(maxima))
    for row in range(len(maxima)):
        for column, floor in enumerate(floors):
            if floor:
                highest[row] *= min(max(maxima[row, column] / floor, 1e-2), 1)
        if len(ceiling):
            highest[row] = min(highest[row], ceiling[row])
        entries, best = range(indptr[row], indptr[row + 1]), 1e-300
        for entry in entries:
            best = max(best, chances[entry])
        for entry in entries:
            chances[entry] *= min(highest[row] / best, 1)
    return chances, highest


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
