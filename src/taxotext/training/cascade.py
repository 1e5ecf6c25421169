"""Fitting each stage's ranker and gate, and leaving out the stages that gain too little."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from taxotext.model.ranking import Ranker
from taxotext.model.validation import least_confidences
from taxotext.recipes import Stage
from taxotext.scorers.base import Prepared, TrainingSet
from taxotext.taxonomy import ROOT
from taxotext.training.validation import (
    Validation,
    ValidationFold,
    calibrate,
    held_weights,
    starting_ranker,
    validate,
)

LEAST_GAIN = 0.01  # the share of the Brier score that an optional stage must remove
# Lower gates would let through more of the texts from outside the taxonomy, which only
# embeddings give away.
_GATES = (0.95, 0.98, 0.995)
_LEAST_VALIDATION = 200  # held-out documents. With fewer, every stage is kept
_ALLOWED_LOSS = 0.001  # of accuracy, from not passing on the documents that a gate lets through


class Verdict(NamedTuple):
    """Whether a later stage is kept."""

    stage: Stage
    kept: bool
    accuracies: tuple[float, float] | None  # with it and without, if enough was held out

    def describe(self, prepared: Prepared | None, basis: str) -> str:
        stage = self.stage
        title = (stage.title or f"the stage {stage.name}").format(prepared and prepared.name)
        note = f"{'Added' if self.kept else 'Left out'} {title}."
        if not self.accuracies:
            return note
        share = "{:.1%} of the best guesses were right with it, {:.1%} without"
        return f"{note} {basis}, {share.format(*self.accuracies)}."


class _Fitted(NamedTuple):
    """A stage's ranker, and its candidates for the held-out documents if there were any."""

    stage: Stage
    ranker: Ranker
    held: Validation | None


class HeldOut(NamedTuple):
    """How the held-out documents fared. Each array has shape (n_documents,)."""

    documents: np.ndarray  # their numbers in the training set
    confidences: np.ndarray  # by which they would be accepted
    right: np.ndarray
    evidence: np.ndarray  # weights, by which near-duplicates count once
    brier_score: float


class Cascade(NamedTuple):
    stages: tuple[Stage, ...]  # those that are kept
    rankers: tuple[Ranker, ...]
    verdicts: dict[str, Verdict]  # by the name of each later stage, kept or not
    held: HeldOut | None


def fit_cascade(
    data: TrainingSet,
    results: Iterable[Sequence[Validation]],
    at_least_one: bool,
    least_gains: Mapping[str, float] | None = None,
) -> Cascade:
    """Return the rankers fitted on `results`: what `validate` gave for each fold."""
    pooled = list(map(Validation.pooled, zip(*results, strict=True)))
    kept: list[_Fitted] = []
    verdicts = {}
    for at, stage in enumerate(data.recipe.stages):
        ranker, held = starting_ranker(data, [*(each.stage for each in kept), stage]), None
        if pooled:
            measured = starting_ranker(data, data.recipe.stages[: at + 1]).signals
            held = pooled[at].with_columns([measured.index(name) for name in ranker.signals])
            with threadpool_limits(1, "blas"):  # or the weights' rounding would depend on the cores
                ranker = calibrate(data, ranker, held, at_least_one)
        fitted = _Fitted(stage, ranker, held)
        if kept:
            least = (least_gains or {}).get(stage.name, LEAST_GAIN)
            verdicts[stage.name], gate = _judged(kept[-1], fitted, data, least)
            if not verdicts[stage.name].kept:
                continue
            kept[-1] = kept[-1]._replace(ranker=replace(kept[-1].ranker, gate=gate))
        kept.append(fitted)
    stages, rankers, _ = zip(*kept, strict=True)
    return Cascade(stages, rankers, verdicts, _as_answered(data, kept, at_least_one))


def held_out(data: TrainingSet, folds: Iterable[ValidationFold]) -> HeldOut:
    """Return how the examples that `folds` hold out fare. There must be a fold."""
    held = fit_cascade(data, (validate(data, fold) for fold in folds), True).held
    assert held
    return held


def in_words(new: HeldOut, old: HeldOut) -> str:
    return f"validation had {new.right.mean():.1%} right with it, {old.right.mean():.1%} without"


def gain(old: float, new: float) -> float:
    """Return the share of the `old` Brier score that is gone from the `new` one."""
    # The constant keeps a problem that is already solved from showing a large gain.
    return 1 - (new + 0.02) / (old + 0.02)


def _judged(
    before: _Fitted, after: _Fitted, data: TrainingSet, least_gain: float
) -> tuple[Verdict, float]:
    """Return the verdict on a stage, and the lowest gate above which it corrects little."""
    if not before.held or not after.held or len(after.held.documents) < _LEAST_VALIDATION:
        return Verdict(after.stage, True, None), _GATES[-1]
    was_right, is_right = before.held.right(before.ranker), after.held.right(after.ranker)
    old, new = before.held.brier_score(before.ranker), after.held.brier_score(after.ranker)
    kept = not data.recipe.is_optional(after.stage) or gain(old, new) >= least_gain
    gains, certainty = is_right.astype(int) - was_right, before.held.certainty(before.ranker)
    cheap = (g for g in _GATES if gains[certainty >= g].sum() <= _ALLOWED_LOSS * len(gains))
    accuracies = float(is_right.mean()), float(was_right.mean())
    return Verdict(after.stage, kept, accuracies), next(cheap, 1.0)


def _as_answered(
    data: TrainingSet, stages: Sequence[_Fitted], at_least_one: bool
) -> HeldOut | None:
    """Return how the held-out documents fared, each with the stage that would answer it."""
    if not (first := stages[0].held):
        return None
    task, last = data.task, stages[-1].ranker
    truth, waiting = task.labels[first.documents], np.ones(len(first.documents), bool)
    confidences, right = np.zeros((2, len(waiting)))
    shares, is_category = task.example_counts / len(task.examples), task.category != ROOT
    for _, ranker, held in stages:
        assert held
        given = last.labels(ranker.ranked(held.scored)[0], task.example_counts, at_least_one)
        confidences[waiting] = least_confidences(given.where(is_category[given.indices]), shares)[
            waiting
        ]
        right[waiting] = ((given.indicator(task.tree.size) != truth).sum(axis=1) == 0)[waiting]
        waiting &= held.certainty(ranker) < ranker.gate
    assert held
    evidence = held_weights(data, first)
    return HeldOut(first.documents, confidences, right, evidence, held.brier_score(last))
