"""A model's predictions on a test set, beside the truth."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from taxotext._kernels.csr import CSR
from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.model.conventions import LabelStyle
from taxotext.model.predictor import Predictor
from taxotext.taxonomy import ROOT, Labels, Taxonomy
from taxotext.taxonomy.guesses import known_path
from taxotext.taxonomy.labels import NONE, SKIP

CUTOFFS = (1, 3, 5)  # the k of the scores of rankings
_CLOSED_AT_ONCE = 1 << 15


class Truth(NamedTuple):
    """The labels of the test documents that are scored."""

    taxonomy: Taxonomy  # a label that the model's lacks is added to it, and so counts as a miss
    labels: sparse.csr_array  # shape (n_scored, n_categories)
    rows: np.ndarray  # shape (n_scored,)

    @classmethod
    def of(
        cls, taxonomy: Taxonomy, labels: Sequence[Labels], style: LabelStyle, multilabel: bool
    ) -> Truth:
        """A document with no label is left out, unless the model can answer "no category".

        So is one that was marked `none` or `skip`.
        """
        everyone = style.keep_unlabelled and multilabel
        undecided = {(NONE,), (SKIP,)} | (set() if everyone else {()})
        rows = np.flatnonzero([row not in undecided for row in labels])
        if not len(rows):
            raise InputError("No test document has a label. Check the labels, or use predict.")
        by_name = style.given_taxonomy
        kept = [known_path(labels[row], taxonomy) for row in rows.tolist()]
        extended = taxonomy.extended((path for row in set(kept) for path in row), by_name)
        return cls(extended, extended.encode(kept, by_name=by_name), rows)


@dataclass(frozen=True)
class EvaluationResult:
    taxonomy: Taxonomy  # the model's, and after them any categories that only the test set has
    truth: sparse.csr_array  # the most specific labels, shape (n_documents, n_categories)
    answers: CSR  # the predictions
    rows: np.ndarray  # each document's place in the test set, of which some may not be scored
    guesses: CSR | None = None  # the best labels whether given or not, where they are known
    # Training documents in or below each category, where known. The root's is all of them.
    trained_on: np.ndarray | None = None
    has_confidences: bool = True
    cutoffs: tuple[int, ...] = CUTOFFS  # fewer, for a system that gave shorter lists
    notes: tuple[str, ...] = ()  # on how a file of predictions was read

    @classmethod
    def of(
        cls,
        truth: Truth,
        predictions: CSR,
        guesses: CSR | None = None,
        trained_on: np.ndarray | None = None,
    ) -> EvaluationResult:
        """Return the result of `predictions`, which has a row for every test document."""
        if len(truth.rows) != predictions.size:
            predictions, guesses = (
                predictions.take(truth.rows),
                guesses and guesses.take(truth.rows),
            )
        return cls(truth.taxonomy, truth.labels, predictions, truth.rows, guesses, trained_on)

    @cached_property
    def counts_with_ancestors(self) -> np.ndarray:
        """Right, predicted and true documents in or below each category, (3, n_categories)."""
        counts = np.zeros((3, self.taxonomy.size), np.int64)
        for first in range(0, self.size, _CLOSED_AT_ONCE):  # a DAG has many ancestors to a label
            rows = np.s_[first : first + _CLOSED_AT_ONCE]
            true, given = (self.taxonomy.closure(m[rows]) for m in (self.truth, self.predicted))
            for total, marks in zip(counts, (true.multiply(given), given, true), strict=True):
                total += np.bincount(marks.indices, minlength=len(total))
        return counts

    @property
    def sizes(self) -> np.ndarray | None:
        """`trained_on` for every category, shape (n_categories,), or None with no training data."""
        if self.trained_on is None or not self.trained_on[ROOT]:
            return None
        return np.pad(self.trained_on, (0, self.taxonomy.size - len(self.trained_on)))

    @cached_property
    def predicted(self) -> sparse.csr_array:
        return self.answers.indicator(self.taxonomy.size)

    @cached_property
    def correct(self) -> np.ndarray:
        """Whether each predicted label is right, shape (n_entries,)."""
        if not len(self.answers.indices):
            return np.zeros(0, bool)
        return self.truth[self.answers.row_ids(), self.answers.indices]

    @property
    def size(self) -> int:
        return self.answers.size

    def take(self, documents: np.ndarray) -> EvaluationResult:
        return replace(
            self,
            truth=self.truth[documents],
            answers=self.answers.take(documents),
            rows=self.rows[documents],
            guesses=self.guesses and self.guesses.take(documents),
        )


def run_test(predictor: Predictor, blocks: Iterable[Dataset], threads: int) -> EvaluationResult:
    """Return the model's result on the blocks, of which only labels are kept in memory."""
    model, parts = predictor.model, []
    labels: list[Labels] = []
    for block in blocks:
        labels += block.labels
        parts.append(predictor.with_guesses(block.documents, max(CUTOFFS), threads=threads))
    truth = Truth.of(model.taxonomy, labels, model.style, model.multilabel)
    answers, guesses = map(CSR.stack, zip(*parts, strict=True))
    return EvaluationResult.of(truth, answers, guesses, model.documents_under)
