"""A trained model, and the answers that it gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from taxotext._kernels.csr import CSR, offsets
from taxotext._kernels.threads import spans, thread_map
from taxotext.dataset import Documents
from taxotext.errors import InputError
from taxotext.features.batch import Batch
from taxotext.features.featurizer import Featurizer
from taxotext.features.vectors import Vectors
from taxotext.linear.search import accepted, score_pairs
from taxotext.linear.weights import Weights
from taxotext.model.conventions import Columns, LabelStyle, PythonTypes
from taxotext.model.predictions import Predictions
from taxotext.model.ranking import Ranker
from taxotext.model.validation import PrecisionCurve, least_confidences
from taxotext.scorers import ENCODER, LINEAR
from taxotext.scorers.base import Scorer
from taxotext.scorers.linear import LinearScorer
from taxotext.taxonomy import ROOT, Hierarchy, Taxonomy
from taxotext.taxonomy.part import Part, at_or_below, listed

if TYPE_CHECKING:
    from taxotext.encoders.encoder import Encoder

_MOST_DOCUMENTS, _MOST_SCORES = 1 << 15, 1 << 24  # in one block
_LEAST_RANKING_BEAM = 10


@dataclass(frozen=True)
class Model:
    taxonomy: Taxonomy
    tree: Hierarchy  # what the scorers sit on: see `Task`
    category: np.ndarray  # by node of the tree
    counts: np.ndarray  # training documents, by node of the tree
    multilabel: bool
    featurizer: Featurizer
    scorers: Mapping[str, Scorer]
    # Each takes the documents that the one before is unsure of. With none, `linear` decides alone.
    rankers: tuple[Ranker, ...]
    beam: int
    settings: dict[str, Any]  # a record of how it was trained
    style: LabelStyle
    columns: Columns = field(default_factory=Columns)
    part: Part | None = field(default=None, kw_only=True)  # see `restricted`; not stored
    types: PythonTypes = field(default_factory=PythonTypes)
    at_least_one: bool = False  # with several labels: every document gets its best one
    validation: PrecisionCurve | None = None
    notes: tuple[str, ...] = ()  # on what training chose; not stored

    @property
    def linear(self) -> LinearScorer:
        return cast(LinearScorer, self.scorers[LINEAR])

    @property
    def encoder(self) -> Encoder | None:
        return getattr(self.scorers.get(ENCODER), "encoder", None)

    @property
    def weights(self) -> Weights:
        return self.linear.weights

    @cached_property
    def answerable(self) -> np.ndarray:
        """The categories that can be predicted."""
        return np.unique(self.category[self.tree.is_leaf & self.linear.trained])

    @cached_property
    def documents_under(self) -> np.ndarray:
        """Training documents, by category. Over a flat model's leaves they are summed."""
        size = self.taxonomy.size
        if np.array_equal(self.category[:size], np.arange(size)):
            return self.counts[:size]
        summed = self.counts[1:] @ self.taxonomy.ancestors[self.category[1:]]
        return np.minimum(summed, self.counts[ROOT])

    @cached_property
    def _widest(self) -> int:
        return int(np.diff(self.linear.tree.family_starts).max())

    @cached_property
    def _largest_leaf(self) -> int:
        counts = self.counts + self.linear.trained
        return largest_leaf(self.tree, counts * self.part.allowed if self.part else counts)

    def restricted(self, only: Any = None, exclude: Any = None) -> Model:
        """Return a model that answers at or below `only`, and never at or below `exclude`.

        Each is a label or a list of them. Confidences are not shared out again among what is left.
        """
        only, exclude, syntax = listed(only), listed(exclude), self.style.syntax
        if not only and not exclude:
            return self
        wanted = ~at_or_below(self.taxonomy, syntax, exclude, "exclude")
        if only:
            wanted &= at_or_below(self.taxonomy, syntax, only, "only")
        allowed = wanted[self.category] & (self.linear.trained | ~self.tree.is_leaf)
        if self.part:
            allowed &= self.part.allowed
        if not allowed[self.tree.is_leaf].any():
            raise InputError(
                "No category that the model can predict is left. Allow more with only, or "
                "exclude less."
            )
        return replace(self, part=Part.of(self.tree, allowed))

    def _allowed(self, found: CSR) -> CSR:
        return found.where(self.part.allowed[found.indices]) if self.part else found

    def predict(
        self,
        documents: Documents | Vectors | Batch,
        top_k: int | None = None,
        min_confidence: float | None = None,
        threads: int = 1,
    ) -> Predictions:
        """Return the model's decision for each document or, with `top_k`, its best guesses.

        With `min_confidence`, each gives way to its deepest ancestor that is that sure, if any.
        """
        check_request(top_k, min_confidence)
        if min_confidence and not self.rankers:
            raise InputError(
                "This model's confidences are not calibrated, so a least confidence would not say "
                "how often it is right. Train with the learner auto, or set no least confidence."
            )

        def answer(batch: Batch) -> CSR:
            found = self.decide(batch, min_confidence) if top_k is None else self.best(batch, top_k)
            if min_confidence:
                found = self._back_off(batch, found, min_confidence)
            found = CSR(found.indptr, self.category[found.indices], found.data)
            nested = self.multilabel and top_k is None and self._has_inner_answers
            return self._most_specific(found) if min_confidence or nested else found

        whole = documents if isinstance(documents, Batch) else Batch(self.featurizer, documents)
        if whole.size <= 1:
            return Predictions(*(answer(whole) if whole.size else CSR.of([0], [], [])))
        breadth = max(self._widest, 64 * min(max(self.beam, top_k or 0), self.tree.size))
        cuts = spans(whole.size, threads, 64, min(_MOST_DOCUMENTS, _MOST_SCORES // breadth + 1))
        if len(cuts) == 1:  # so that a caller's batch keeps its features for the next call
            return Predictions(*answer(whole))
        blocks = thread_map(lambda cut: answer(whole.span(*cut)), cuts, threads)
        return Predictions(*CSR.stack(list(blocks)))

    def decide(self, batch: Batch, min_confidence: float | None = None) -> CSR:
        """Return the leaves of the tree that each document is given, with their confidences.

        With several labels, they include every leaf that has `min_confidence`.
        """
        if not self.multilabel:
            found = self._leaves(batch, self.beam)
            return found.head(1) if len(found.indices) > batch.size or self.beam > 1 else found
        if not self.rankers:
            return self._accepted(batch)
        found = self._leaves(batch, self.beam)
        return self.rankers[-1].labels(found, self.counts, self.at_least_one, min_confidence)

    def accepted(
        self, predictions: CSR, precision: float, least: float | None = None
    ) -> np.ndarray:
        """Return whether each document's answer can go without review, shape (n_documents,).

        Of the accepted ones, the share `precision` can be expected to be exactly right. They
        also have a confidence of `least`.
        """
        if not self.validation:
            raise InputError(
                "This model has no validation, so it cannot promise a precision. Train it again, "
                "with the learner auto and some examples of most categories."
            )
        # Further guesses, as from `top_k`, are no part of the answer.
        answers = self.rankers[-1].labels(predictions, self.documents_under, self.at_least_one)
        return least_confidences(answers) >= max(self.validation.threshold(precision), least or 0)

    def _accepted(self, batch: Batch) -> CSR:
        """Return the leaves that the linear classifiers accept all the way down."""
        tree = self.linear.tree
        documents, nodes, scores = accepted(tree, self.weights, batch.vectors)
        found = CSR.from_entries(batch.size, documents, nodes, np.exp(scores))
        found = self._allowed(found.where(tree.is_leaf[found.indices])).ranked()
        if self.at_least_one and not (lengths := np.diff(found.indptr)).all():
            best = self.linear.propose(batch, self.beam if self.linear.n_hidden else 1, self.part)
            found = found.followed_by(best.head(lengths == 0))
        return self._cap_by_prior(batch, found if self.tree.is_tree else found.distinct())

    def _leaves(self, batch: Batch, beam: int) -> CSR:
        """Return each document's candidate leaves, best first, with their confidences."""
        if not self.rankers:
            return self._cap_by_prior(batch, self.linear.propose(batch, beam, self.part))
        return self._ranked(batch, beam)[0]

    def _ranked(self, batch: Batch, beam: int, stage: int = 0) -> tuple[CSR, np.ndarray]:
        """Return the leaves that the rankers from `stage` on give, and each document's ceiling."""
        ranker = self.rankers[stage]
        scored = ranker.score(self.scorers, self.tree, self._largest_leaf, batch, beam, self.part)
        found = self._allowed(
            CSR.of(scored.indptr, scored.nodes, ranker.confidences(scored))
        ).ranked()
        ceiling = ranker.familiarity(scored.maxima())
        if stage == 0:  # the later ones need no known word
            found = self._cap_by_prior(batch, found)
        if stage + 1 < len(self.rankers):
            unsure = ranker.certainty(found.indptr, found.data) < ranker.sure
            if len(rows := np.flatnonzero(unsure)):
                again, ceiling[rows] = self._ranked(batch.take(rows), beam, stage + 1)
                lengths = np.zeros(batch.size, np.int64)
                lengths[rows] = np.diff(again.indptr)
                kept = found.where(~unsure[found.row_ids()])
                found = kept.followed_by(again._replace(indptr=offsets(lengths)))
        return found, ceiling

    def _cap_by_prior(self, batch: Batch, found: CSR) -> CSR:
        indptr = batch.vectors.indptr
        if not np.count_nonzero(indptr[1:] == indptr[:-1]):
            return found
        capped = self._capped(batch, found.row_ids(), found.indices, found.data)
        return found._replace(data=capped).ranked()

    def _capped(
        self, batch: Batch, documents: np.ndarray, nodes: np.ndarray, confidences: np.ndarray
    ) -> np.ndarray:
        """Return `confidences`, each at most its node's prior if the document has no known word."""
        prior = self.counts[nodes] / max(self.counts[ROOT], 1)
        ceiling = prior + np.diff(batch.vectors.indptr)[documents]
        return np.minimum(confidences, ceiling, dtype=np.float32)

    def best(self, batch: Batch, k: int) -> CSR:
        """Return each document's `k` likeliest leaves of the tree, with their confidences."""
        k = min(k, len(self.answerable))
        if self.multilabel:
            return self._leaves(batch, max(k, self.beam, _LEAST_RANKING_BEAM)).head(k)
        first = self._leaves(batch, self.beam)
        if k <= self.beam and (not self.rankers or np.diff(first.indptr).min() >= k):
            return first.head(k)
        # A wider search may find a better leaf. It goes after the narrow one's, so that the first
        # guess is the same whatever k is.
        wider = self._without_cutoffs._leaves(batch, max(k, self.beam))
        ceiling = np.ones(batch.size, np.float32)
        np.minimum.at(ceiling, first.row_ids(), first.data)
        wider = wider._replace(data=np.minimum(wider.data, ceiling[wider.row_ids()]))
        return first.followed_by(wider).distinct().head(k)

    @cached_property
    def _without_cutoffs(self) -> Model:
        return replace(self, rankers=tuple(replace(each, cutoffs={}) for each in self.rankers))

    def confidence_in(self, batch: Batch, documents: np.ndarray, nodes: np.ndarray) -> np.ndarray:
        """Return the confidence in each pair of a document and a node below the root, (n_pairs,).

        No node's is above its parent's.
        """
        if not len(nodes):
            return np.zeros(0, np.float32)
        if not self.rankers:
            tree = self.linear.tree
            indptr, steps = tree.paths_up(nodes)
            row_ids = np.repeat(documents, np.diff(indptr))
            logs = score_pairs(tree, self.weights, batch.vectors, row_ids, steps)[1]
            return self._capped(batch, documents, nodes, np.exp(np.add.reduceat(logs, indptr[:-1])))
        found, ceiling = self._ranked(batch, self.beam)
        above = self.tree.ancestors[found.indices].tocoo()
        pairs = np.append(found.row_ids()[above.row], documents).astype(np.int64) << 32
        distinct, places = np.unique(pairs | np.append(above.col, nodes), return_inverse=True)
        totals = np.zeros(len(distinct))
        # One label: the leaves exclude each other. Several: the likeliest is a lower bound.
        gather = np.maximum if self.multilabel else np.add
        gather.at(totals, places[: above.nnz], found.data[above.row].astype(np.float64))
        return totals[places[above.nnz :]].clip(0, ceiling[documents]).astype(np.float32)

    def _back_off(self, batch: Batch, found: CSR, least: float) -> CSR:
        """Return each answer's deepest ancestor, or itself, whose confidence is `least` or more."""
        indptr, steps = self.tree.paths_up(found.indices)
        answer = np.repeat(np.arange(len(found.indices)), np.diff(indptr))
        documents = found.row_ids()[answer]
        sure = np.maximum(self.confidence_in(batch, documents, steps), found.data[answer])
        sure[indptr[:-1]] = found.data
        if self.part:  # an answer does not back off out of it
            sure[~self.part.allowed[steps]] = -1
        deepest = CSR(indptr, np.arange(len(steps)), sure).where(sure.astype(np.float64) >= least)
        at = deepest.head(1).indices
        return CSR.from_entries(batch.size, documents[at], steps[at], sure[at]).ranked()

    @cached_property
    def _has_inner_answers(self) -> bool:
        return not self.taxonomy.is_leaf[self.answerable].all()

    def _most_specific(self, found: CSR) -> CSR:
        found = found.distinct()
        if not len(found.indices):
            return found
        specific = self.taxonomy.most_specific(found.indicator(self.taxonomy.size))
        return found.where(specific[found.row_ids(), found.indices])


def largest_leaf(tree: Hierarchy, counts: np.ndarray) -> int:
    """Return the leaf with the most training documents, which is a candidate for any document."""
    return int(np.argmax((counts + 1) * tree.is_leaf))


def check_request(top_k: object, min_confidence: object) -> None:
    if top_k is not None and not (isinstance(top_k, Integral) and int(top_k) >= 1):
        raise InputError(f"The number of guesses is {top_k!r}. Give a whole number, 1 or more.")
    if min_confidence is not None and not (
        isinstance(min_confidence, Real) and 0 <= float(min_confidence) <= 1
    ):
        raise InputError(f"The least confidence is {min_confidence!r}. Give a number from 0 to 1.")
