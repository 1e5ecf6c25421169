"""Fitting the rankers: words alone and, for the documents that those are unsure of, meaning too."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from taxotext._kernels.csr import CSR
from taxotext.model.ranking import Ranker
from taxotext.model.validation import PrecisionCurve, least_confidences
from taxotext.scorers.base import TrainingSet
from taxotext.training import stages
from taxotext.training.stages import Validation

# How sure words alone may have to be to answer by themselves. Lower ones would let through more
# of the texts from outside the taxonomy, which only meaning gives away.
_GATES = (0.95, 0.98, 0.995)
_LEAST_VALIDATION = 200  # held-out documents
_ALLOWED_LOSS = 0.001  # of accuracy, from not encoding the documents that words are sure of


class Validated(NamedTuple):
    """The rankers, each with its candidates for the held-out documents if there were any."""

    rankers: tuple[Ranker, ...]
    held: tuple[Validation, ...]

    def words_alone(self) -> Validated:
        return Validated(self.rankers[:1], self.held[:1])

    def is_telling(self) -> bool:
        """Return whether enough was held out to judge by. If not, meaning gets the doubt."""
        return bool(self.held) and len(self.held[0].documents) >= _LEAST_VALIDATION

    def right(self, stage: int) -> np.ndarray:
        """Return whether one ranker's best candidate is right, for each held-out document."""
        scored, correct, *_ = self.held[stage]
        return correct[scored.best(self.rankers[stage].confidences(scored))]

    def certainty(self, stage: int) -> np.ndarray:
        ranker, scored = self.rankers[stage], self.held[stage].scored
        return ranker.certainty(scored.indptr, ranker.confidences(scored))

    def brier_score(self, stage: int) -> float:
        """Return the mean over documents of the confidences' summed squared errors.

        A document whose candidates are all wrong also counts the 1 that its leaf should have had.
        """
        scored, correct, *_ = self.held[stage]
        errors = np.square(self.rankers[stage].confidences(scored) - correct).sum()
        missed = ~np.logical_or.reduceat(correct, scored.indptr[:-1])
        return float(errors + missed.sum()) / len(missed)


def fit_rankers(
    data: TrainingSet, results: Iterable[Sequence[Validation]], at_least_one: bool
) -> Validated:
    """Return the rankers fitted on `results`: what `stages.validate` gave for each fold."""
    held = tuple(map(Validation.pooled, zip(*results, strict=True)))
    rankers = stages.prior_rankers(data)
    with threadpool_limits(1, "blas"):  # or the weights' rounding would depend on the cores
        for stage, part in enumerate(held):
            rankers[stage] = stages.calibrate(data, rankers[stage], part, at_least_one)
    if len(rankers) > 1:
        rankers[0] = replace(rankers[0], sure=_gate(Validated(tuple(rankers), held)))
    return Validated(tuple(rankers), held)


def precision_curve(
    data: TrainingSet, validated: Validated, at_least_one: bool
) -> PrecisionCurve | None:
    """Return how the held-out documents fared, each with the ranker that would answer it."""
    if not validated.held:
        return None
    task, documents = data.task, validated.held[0].documents
    truth, last = task.labels[documents], validated.rankers[-1]
    confidences, right = np.zeros((2, len(documents)))
    waiting = np.ones(len(documents), bool)
    for stage, (ranker, (scored, *_)) in enumerate(zip(*validated, strict=True)):
        found = CSR.of(scored.indptr, scored.nodes, ranker.confidences(scored)).ranked()
        given = last.labels(found, task.example_counts, at_least_one)
        confidences[waiting] = least_confidences(given)[waiting]
        right[waiting] = ((given.indicator(task.tree.size) != truth).sum(axis=1) == 0)[waiting]
        waiting &= validated.certainty(stage) < ranker.sure
    return PrecisionCurve.of(confidences, right, stages.held_weights(data, validated.held[0]))


def _gate(validated: Validated) -> float:
    """Return the lowest certainty from which meaning would correct hardly any answer."""
    if not validated.is_telling():
        return _GATES[-1]
    gains, certainty = validated.right(1).astype(int) - validated.right(0), validated.certainty(0)
    cheap = (
        gate for gate in _GATES if gains[certainty >= gate].sum() <= _ALLOWED_LOSS * len(gains)
    )
    return next(cheap, 1.0)
