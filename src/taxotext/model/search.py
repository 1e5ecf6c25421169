"""One search of a batch. Its answers, further guesses and confidences all come from it."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from taxotext._kernels.csr import CSR, offsets
from taxotext.features.batch import Batch
from taxotext.features.lexicon import CEILING
from taxotext.linear.pairs import score_pairs
from taxotext.linear.search import accepted
from taxotext.model.model import Model
from taxotext.model.validation import LEAST_CONFIDENCE
from taxotext.scorers.base import Request
from taxotext.taxonomy import ROOT
from taxotext.taxonomy.part import Part

_LEAST_RANKING_BEAM = 10


class Scope(NamedTuple):
    """How a model is searched."""

    beam: int
    fallback: int  # the leaf that is a candidate for any document
    part: Part | None  # to which the answers are limited


class _Found(NamedTuple):
    leaves: CSR  # each document's candidates, best first, with their confidences
    wider: CSR | None  # the same for the wider beam, if more guesses may be asked for
    ceiling: np.ndarray  # the highest confidence that each document may get


class Search:
    """Everything here is in nodes of the model's tree. `k` is how many guesses may be asked for."""

    def __init__(self, model: Model, scope: Scope, batch: Batch, k: int = 0) -> None:
        self.model, self.scope, self.batch = model, scope, batch
        self.k = min(k, len(model.answerable))

    @cached_property
    def found(self) -> _Found:
        model, (beam, _, part) = self.model, self.scope
        if model.rankers:
            return self._with_repeats(self._from_stage(0, self.batch))
        if model.multilabel:  # its answers come from `_accepted`, so these are only guesses
            beam = max(beam, self.k, _LEAST_RANKING_BEAM)
        request = Request(beam, part, wider=self.k if self.k > beam else 0)
        leaves, wider = model.linear.propose(self.batch, request)
        wider = self._capped_by_prior(wider) if wider else None
        return _Found(self._capped_by_prior(leaves), wider, np.zeros(0))

    def _with_repeats(self, found: _Found) -> _Found:
        """Return what was found, with the labels that training gave to the very same texts."""
        model, (leaves, wider, ceiling) = self.model, found
        known = model.repeats and model.repeats.applied(leaves, self.batch.texts, model.tree.size)
        if not known:
            return found
        others, rows = known
        return _Found(_replaced(leaves, rows, self._allowed(others)), wider, ceiling.clip(rows))

    def _from_stage(self, stage: int, batch: Batch) -> _Found:
        """Return what one stage finds or, for the documents that its gate passes on, the next."""
        model, (beam, fallback, part) = self.model, self.scope
        ranker = model.rankers[stage]
        may_fall_short = self.k > beam or (self.k > 1 and ranker.cutoffs)
        width = max(self.k, beam) if may_fall_short else 0
        scored, every = ranker.score(model.scorers, model.tree, fallback, batch, beam, part, width)

        def usable(ranked: CSR) -> CSR:  # the later stages need no known word, only some text
            return self._allowed(self._capped_by_prior(ranked, batch.blank if stage else None))

        def is_doubtful(found: CSR) -> np.ndarray:
            return ranker.certainty(found.indptr, found.data) < ranker.gate

        legible = batch.prepared.get(CEILING)
        leaves, ceiling = ranker.ranked(scored, legible)
        leaves = usable(leaves)
        wider = usable(ranker.ranked(every, legible)[0]) if width else None
        if stage + 1 == len(model.rankers):
            return _Found(leaves, wider, ceiling)
        doubtful = is_doubtful(leaves)
        passed = doubtful | is_doubtful(wider) if wider else doubtful
        if not passed.any():
            return _Found(leaves, wider, ceiling)
        later = self._from_stage(stage + 1, batch.take(np.flatnonzero(passed)))
        if doubtful.all():
            return later
        # A document that only its further guesses passed on keeps its answer.
        renewed = doubtful[passed]
        ceiling[doubtful] = later.ceiling[renewed]
        leaves = _replaced(leaves, doubtful, later.leaves.take(np.flatnonzero(renewed)))
        wider = _replaced(wider, passed, later.wider) if wider and later.wider else None
        return _Found(leaves, wider, ceiling)

    def answers(self, enough: float | None = None) -> CSR:
        """Return the leaves that each document is given, with their confidences.

        With several labels, they include every leaf whose confidence is `enough`.
        """
        model = self.model
        if not model.multilabel:
            leaves = self.found.leaves
            return (
                leaves.head(1)
                if len(leaves.indices) > leaves.size or self.scope.beam > 1
                else leaves
            )
        if not model.rankers:
            return self._accepted()
        return model.rankers[-1].labels(self.found.leaves, model.counts, model.at_least_one, enough)

    def best(self, k: int) -> CSR:
        """Return each document's `k` likeliest leaves. The first is the same whatever `k` is."""
        leaves, wider, _ = self.found
        return (_followed(leaves, wider) if wider and k > 1 else leaves).head(k)

    def _accepted(self) -> CSR:
        """Return the leaves that the linear classifiers accept all the way down."""
        model, batch, linear = self.model, self.batch, self.model.linear
        documents, nodes, scores = accepted(linear.tree, linear.weights, batch.vectors)
        found = CSR.from_entries(batch.size, documents, nodes, np.exp(scores))
        found = self._allowed(found.where(linear.tree.is_leaf[found.indices])).ranked()
        if model.at_least_one and not (lengths := np.diff(found.indptr)).all():
            request = Request(self.scope.beam if linear.n_hidden else 1, self.scope.part)
            found = found.followed_by(linear.propose(batch, request).likely.head(lengths == 0))
        return self._capped_by_prior(found if model.tree.is_tree else found.distinct())

    def _allowed(self, found: CSR) -> CSR:
        part = self.scope.part
        return found.where(part.allowed[found.indices]) if part else found

    @cached_property
    def _wordless(self) -> np.ndarray:
        indptr = self.batch.vectors.indptr
        return indptr[1:] == indptr[:-1]

    def _capped_by_prior(self, found: CSR, unread: np.ndarray | None = None) -> CSR:
        """`unread` marks the documents that give no evidence: by default, with no known word."""
        unread = self._wordless if unread is None else unread
        if not np.count_nonzero(unread):
            return found
        return found._replace(data=self._capped(unread[found.row_ids()], *found[1:])).ranked()

    def _capped(self, unread: np.ndarray, nodes: np.ndarray, confidences: np.ndarray) -> np.ndarray:
        """Return `confidences`, each at most its node's prior where `unread` is true."""
        counts = self.model.counts
        priors = counts[nodes] / max(counts[ROOT], 1)
        if self.model.rankers:  # so that no precision accepts it, however common the category
            priors = np.minimum(priors, LEAST_CONFIDENCE - 0.01)
        return np.minimum(confidences, priors + ~unread, dtype=np.float32)

    def confidence_in(self, documents: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """Return the confidence in each pair of a document and a node below the root, (n_pairs,).

        No node's is above its parent's.
        """
        model = self.model
        if not len(nodes):
            return np.zeros(0, np.float32)
        if not model.rankers:
            tree = model.linear.tree
            indptr, steps = tree.paths_up(nodes)
            row_ids = np.repeat(documents, np.diff(indptr))
            logs = score_pairs(tree, model.weights, self.batch.vectors, row_ids, steps)[1]
            confidences = np.exp(np.add.reduceat(logs, indptr[:-1]))
            return self._capped(self._wordless[documents], nodes, confidences)
        leaves, _, ceiling = self.found
        above = model.tree.ancestors[leaves.indices].tocoo()
        pairs = np.append(leaves.row_ids()[above.row], documents).astype(np.int64) << 32
        distinct, places = np.unique(pairs | np.append(above.col, nodes), return_inverse=True)
        totals = np.zeros(len(distinct))
        # One label: the leaves exclude each other. Several: the likeliest is a lower bound.
        gather = np.maximum if model.multilabel else np.add
        gather.at(totals, places[: above.nnz], leaves.data[above.row].astype(np.float64))
        return totals[places[above.nnz :]].clip(0, ceiling[documents]).astype(np.float32)

    def backed_off(self, found: CSR, least: float) -> CSR:
        """Return each answer's deepest ancestor, or itself, whose confidence is `least` or more."""
        indptr, steps = self.model.tree.paths_up(found.indices)
        answer = np.repeat(np.arange(len(found.indices)), np.diff(indptr))
        documents = found.row_ids()[answer]
        confidences = np.maximum(self.confidence_in(documents, steps), found.data[answer])
        confidences[indptr[:-1]] = found.data
        if self.scope.part:  # an answer does not back off out of it
            confidences[~self.scope.part.allowed[steps]] = -1
        confident = confidences.astype(np.float64) >= least
        at = CSR(indptr, np.arange(len(steps)), confidences).where(confident).head(1).indices
        return CSR.from_entries(found.size, documents[at], steps[at], confidences[at]).ranked()


def _followed(leaves: CSR, wider: CSR) -> CSR:
    """Return each row's `leaves`, then the others of `wider`, none more confident than those."""
    ceiling = np.ones(leaves.size, np.float32)
    np.minimum.at(ceiling, leaves.row_ids(), leaves.data)
    wider = wider._replace(data=np.minimum(wider.data, ceiling[wider.row_ids()]))
    return leaves.followed_by(wider).distinct()


def _replaced(whole: CSR, rows: np.ndarray, others: CSR) -> CSR:
    """Return `whole` with the rows of `others` where the mask `rows` is true."""
    lengths = np.zeros(whole.size, np.int64)
    lengths[rows] = np.diff(others.indptr)
    return whole.where(~rows[whole.row_ids()]).followed_by(others._replace(indptr=offsets(lengths)))
