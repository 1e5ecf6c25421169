"""Fitting the scorers without a fold's documents, and scoring those as if they were new."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from taxotext._kernels.csr import offsets
from taxotext.features.batch import Batch
from taxotext.features.vectors import COUNTS
from taxotext.model.ranking import Ranker, Scored, largest_leaf
from taxotext.priors import TUNED_FLOORS
from taxotext.recipes import LINEAR, Recipe, Stage
from taxotext.scorers import scorer_class
from taxotext.scorers.base import Prepared, Scorer, TrainingSet
from taxotext.scorers.sizes import SizeScorer
from taxotext.task import Role, Task
from taxotext.taxonomy import ROOT
from taxotext.threads import spans, thread_map
from taxotext.training.ranker import (
    fit_ranker,
    prior_ranker,
    size_weights,
    with_floors,
    with_least_extra,
)
from taxotext.training.split import Fold, folds

_FOLDS, _VALIDATION_DOCUMENTS = 5, 8000
_LEAST_RANKED_BEAM = 10
LEAST_EXAMPLES = 100  # for validation to judge a pool or a tuning, and correct the confidences


class ValidationFold(NamedTuple):
    """A `Fold` of a whole training set, with what was worked out without its held-out examples."""

    kept: np.ndarray
    held: np.ndarray
    pseudo_labels: np.ndarray | None = None  # leaves for the texts of a pool
    stages: Mapping[str, Prepared] = {}


class Validation(NamedTuple):
    """The candidates of held-out documents, beside the truth."""

    scored: Scored
    correct: np.ndarray  # shape (n_candidates,)
    documents: np.ndarray  # their numbers in the training set, shape (n_documents,)
    sizes_met: np.ndarray  # the training documents of each one's smallest leaf, (n_documents,)

    @classmethod
    def pooled(cls, blocks: Sequence[Validation]) -> Validation:
        parts, *arrays = zip(*blocks, strict=True)
        scored = Scored(
            offsets(np.concatenate([np.diff(part.indptr) for part in parts])),
            np.concatenate([part.nodes for part in parts]),
            np.concatenate([part.signals for part in parts]),
        )
        return cls(scored, *map(np.concatenate, arrays))

    def with_columns(self, columns: list[int]) -> Validation:
        """Return the same candidates with only some of the signals."""
        if columns == list(range((scored := self.scored).signals.shape[1])):
            return self
        return self._replace(scored=scored._replace(signals=scored.signals.take(columns, axis=1)))

    def right(self, ranker: Ranker) -> np.ndarray:
        """Return whether the ranker's best candidate is right, for each document."""
        return self.correct[self.scored.best(ranker.confidences(self.scored))]

    def certainty(self, ranker: Ranker) -> np.ndarray:
        return ranker.certainty(self.scored.indptr, ranker.confidences(self.scored))

    def brier_score(self, ranker: Ranker) -> float:
        """Return the mean over documents of the confidences' summed squared errors.

        A document whose candidates are all wrong also counts the 1 that its leaf should have had.
        """
        errors = np.square(ranker.confidences(self.scored) - self.correct).sum()
        missed = ~np.logical_or.reduceat(self.correct, self.scored.indptr[:-1])
        return float(errors + missed.sum()) / len(missed)


def beam(task: Task, recipe: Recipe, hidden: bool = False) -> int:
    """Return the beam. A ranker's has room for nearly every document's labels, twice over.

    So has a `hidden` tree's, whose groups are harder to tell apart than real categories.
    """
    if recipe.values["beam"] or not (recipe.ranked or hidden):
        return recipe.values["beam"] or 1
    lengths = np.diff(task.labels.indptr)
    return max(_LEAST_RANKED_BEAM, 2 * int(np.quantile(lengths, 0.99)))


def validation_folds(
    data: TrainingSet, enough: int = _VALIDATION_DOCUMENTS, each: int = _VALIDATION_DOCUMENTS
) -> list[ValidationFold]:
    """Return folds that hold out about `enough` examples in all, and not many over `each` each.

    If the stages were prepared from the labels, only the folds that they held out will do.
    """
    task, vectors = data.task, data.batch.vectors
    if not (len(task.examples) and data.recipe.ranked):
        return []
    given = next(iter(data.folds.values()), ())  # every such stage held out the same rows
    every = [held for held, _ in given] or [held for _, held in _dealt(data, enough, each)]
    whole = (
        ValidationFold(
            np.delete(np.arange(task.n_documents), held),
            held,
            stages={name: own[at][1] for name, own in data.folds.items()},
        )
        for at, held in enumerate(every)
    )
    has_words = (np.diff(vectors.indptr) > 0) & (task.roles < Role.UNLABELLED)
    has_labels = (np.diff(task.labels.indptr) > 0) & (task.roles < Role.UNLABELLED)
    usable = [
        fold
        for fold in whole
        if len(fold.held) and has_words[fold.kept].any() and has_labels[fold.kept].any()
    ]
    if data.pseudo_labels is None:
        return usable
    pairs = zip(usable, data.pseudo_labels, strict=True)
    return [fold._replace(pseudo_labels=leaves) for fold, leaves in pairs]


def _dealt(data: TrainingSet, enough: int, each: int) -> Iterator[Fold]:
    """Yield the folds of the examples alone.

    Holding a leaf's only example out shows how often a new text belongs to a leaf without any.
    """
    task, size = data.task, len(data.task.examples)
    count = max(_FOLDS, size // each)
    wanted = math.ceil(enough * count / size - 0.2)  # to lack a fifth of a fold is near enough
    every = folds(task.labels[:size], data.groups, count, keep_labels=_is_by_quota(task))
    return islice(every, max(wanted, 1))


def as_seen_by(data: TrainingSet, fold: ValidationFold) -> TrainingSet:
    """Return the training set with what was prepared for that fold alone, if anything."""
    if not fold.stages:
        return data
    batch, own = data.batch, fold.stages.items()
    rows = {name: each.rows for name, each in own}
    batch = Batch(batch.featurizer, batch.vectors, rows, batch.texts)
    return replace(data, batch=batch, shared={name: each.shared for name, each in own})


def _is_by_quota(task: Task) -> bool:
    """Return whether the leaves' sizes vary far less than sampling would make them.

    Someone then picked so many examples of each, and a leaf's size says nothing about new texts.
    """
    counts = np.bincount(task.labels[task.examples].indices, minlength=task.tree.size)
    sizes = counts[task.tree.is_leaf & (task.category != ROOT)]
    return bool(sizes.var() <= 0.1 * sizes.mean())


def starting_ranker(data: TrainingSet, stages: Sequence[Stage]) -> Ranker:
    """Return the ranker of the last of `stages`, before fitting."""
    ignored = SizeScorer.signals if _is_by_quota(data.task) else ()
    ranker = prior_ranker(stages, data.task.multilabel, ignored)
    if stages[-1].name in data.folds:
        return replace(ranker, floors=dict(sorted({**ranker.floors, **TUNED_FLOORS}.items())))
    return ranker


def training_part(data: TrainingSet, fold: ValidationFold) -> TrainingSet:
    """Return the documents that `fold` keeps, with features fitted on them alone.

    So held-out documents have unknown words, as new ones will.
    """
    task = data.task
    if fold.pseudo_labels is not None:
        task = task.with_pseudo_labels(fold.pseudo_labels)
    kept = fold.kept[task.roles[fold.kept] != Role.UNLABELLED]
    counts = data.batch.vectors.rows(COUNTS).take(kept)
    featurizer, vectors = data.batch.featurizer.refit(counts, data.threads)
    names = Batch(featurizer, data.names.vectors.rows(COUNTS))
    batch = data.batch.with_features(kept, featurizer, vectors)
    return replace(data, task=task.take(kept), batch=batch, names=names, negatives=None)


def held_part(data: TrainingSet, part: TrainingSet, rows: np.ndarray) -> Batch:
    """Return some `rows` of `data`, with the features of its `training_part`."""
    counts = data.batch.vectors.rows(COUNTS).take(rows)
    return data.batch.with_features(rows, part.batch.featurizer, counts)


def fit_scorers(data: TrainingSet) -> dict[str, Scorer]:
    """Return the recipe's scorers by name. The linear one comes last, as it may use the others."""
    others = [name for stage in data.recipe.stages for name in stage.scorers if name != LINEAR]
    # A batch of their own, so that the features which only they need are freed after them.
    fit = partial(_fit, replace(data, batch=data.batch.span(0, data.batch.size)))
    # Dense products round differently with BLAS's threads. A limit set in a worker has no effect.
    with threadpool_limits(1, "blas") if data.batch.prepared else nullcontext():
        fitted = dict(zip(others, thread_map(fit, others, data.threads), strict=True))
    del fit
    linear = data.scorers.get(LINEAR) or _fit(replace(data, scorers=fitted), LINEAR)
    return {LINEAR: linear} | fitted


def _fit(data: TrainingSet, name: str) -> Scorer:
    return scorer_class(name).fit(data)


def validate(data: TrainingSet, fold: ValidationFold) -> list[Validation]:
    """Fit the scorers without the fold's held-out documents, and score those for each stage."""
    data = as_seen_by(data, fold)
    part, task = training_part(data, fold), data.task
    scorers, stages = fit_scorers(part), data.recipe.stages
    rankers = [starting_ranker(data, stages[: at + 1]) for at in range(len(stages))]
    width = beam(task, data.recipe)
    fallback = largest_leaf(task.tree, part.task.counts)

    def block(span: tuple[int, int]) -> list[Validation]:
        held = fold.held[slice(*span)]
        batch = held_part(data, part, held)
        sizes = _smallest(task.labels[held], part.task.counts)
        return [
            Validation(scored, task.labels[held[scored.row_ids()], scored.nodes], held, sizes)
            for scored in (
                each.score(scorers, task.tree, fallback, batch, width)[0] for each in rankers
            )
        ]

    blocks = thread_map(block, spans(len(fold.held), data.threads, 64, 4096), data.threads)
    return [Validation.pooled(each) for each in zip(*blocks, strict=True)]


def calibrate(data: TrainingSet, start: Ranker, held: Validation, at_least_one: bool) -> Ranker:
    """Return the ranker fitted on the folds' held-out documents."""
    task, (scored, correct, documents, _) = data.task, held
    weight = held_weights(data, held)
    ranker = with_floors(fit_ranker(start, scored, correct, weight), scored, correct)
    if task.multilabel and at_least_one:
        ranker = with_least_extra(ranker, scored, task.labels[documents].nnz - len(documents))
    return ranker


def held_weights(data: TrainingSet, held: Validation) -> np.ndarray:
    """Return each held-out document's `evidence`, corrected for what folds cannot hold out."""
    weight, task = evidence(data, held), data.task
    if data.recipe.size_weights and not (answerable := held.sizes_met > 0).all():
        sizes = _smallest(task.labels[task.examples], task.counts)
        weight[answerable] *= size_weights(held.sizes_met[answerable], sizes)
    return weight


def evidence(data: TrainingSet, held: Validation) -> np.ndarray:
    """Return a weight for each held-out document, so that near-duplicates count once.

    With row weights, the total is the effective sample size (Kish 1965), which is never larger.
    """
    groups = data.groups[held.documents]
    weight = 1 / np.bincount(data.groups)[groups]
    if data.task.sample_weight is None:
        return weight
    weight *= data.task.sample_weight[held.documents]
    return weight * weight.sum() / np.square(np.bincount(groups, weight)).sum()


def _smallest(labels: sparse.csr_array, sizes: np.ndarray) -> np.ndarray:
    """Return the size of each document's smallest leaf."""
    smallest = np.full(labels.shape[0], sizes.max())
    np.minimum.at(smallest, labels.tocoo().row, sizes[labels.indices])
    return smallest
