"""The stages that fit a recipe's scorers and its ranker, as plain functions of a fold."""

import math
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from taxotext._kernels.csr import offsets
from taxotext._kernels.threads import spans, thread_map
from taxotext.features.batch import Batch
from taxotext.features.vectors import COUNTS
from taxotext.model.model import largest_leaf
from taxotext.model.ranking import Ranker, Scored
from taxotext.scorers import LINEAR, scorer_class
from taxotext.scorers.base import Scorer, TrainingSet
from taxotext.scorers.sizes import SizeScorer
from taxotext.task import Task
from taxotext.training.ranker import (
    fit_ranker,
    prior_ranker,
    size_weights,
    with_floors,
    with_least_extra,
)
from taxotext.training.recipes import Recipe
from taxotext.training.split import Fold, folds

_FOLDS, _VALIDATION_DOCUMENTS = 5, 8000
_LEAST_RANKED_BEAM = 10
_SHARPENING = 0.25  # the best on samples of 2 to 20 examples a class from training files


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


def beam(task: Task, recipe: Recipe, hidden: bool = False) -> int:
    """Return the beam. A ranker's has room for nearly every document's labels, twice over.

    So has a `hidden` tree's, whose groups are harder to tell apart than real categories.
    """
    if recipe.values["beam"] or not (recipe.ranked or hidden):
        return recipe.values["beam"] or 1
    return max(_LEAST_RANKED_BEAM, 2 * int(np.quantile(np.diff(task.labels.indptr), 0.99)))


def validation_folds(data: TrainingSet) -> list[Fold]:
    """Return as many folds as hold out enough documents to fit the ranker on."""
    task, vectors = data.task, data.batch.vectors
    size, texts = task.n_examples, np.arange(task.n_examples, task.n_documents)
    if not size:
        return []
    count = max(_FOLDS, size // _VALIDATION_DOCUMENTS)
    wanted = math.ceil(_VALIDATION_DOCUMENTS * count / size - 0.2)
    every = folds(task.labels[:size], data.groups, count, keep_labels=_keeps_labels(data))
    whole = (Fold(np.append(kept, texts), held) for kept, held in islice(every, wanted))
    return [
        fold
        for fold in whole
        if len(fold.held)
        and np.diff(vectors.indptr)[fold.kept].any()
        and task.labels[fold.kept].nnz
    ]


def _is_balanced(task: Task) -> bool:
    """Whether the leaves' sizes vary far less than sampling would make them: so many of each."""
    sizes = task.example_counts[task.tree.is_leaf]
    return bool(sizes.var() <= 0.1 * sizes.mean())


def _keeps_labels(data: TrainingSet) -> bool:
    """Whether every leaf must keep an example in each fold.

    Holding a leaf's only example out shows how often new texts belong to a category without any,
    but only if the examples are a sample of use. Balanced ones are not, and numbered features
    come from benchmarks, whose test sets have no such category.
    """
    return data.batch.featurizer.analyzer is None or _is_balanced(data.task)


def _recipes(data: TrainingSet) -> list[Recipe]:
    """Return the recipe of each ranker: words alone and, with embeddings, then with meaning."""
    return [data.recipe, data.recipe.with_encoder()] if data.embeddings else [data.recipe]


def prior_rankers(data: TrainingSet) -> list[Ranker]:
    """Return the rankers before fitting. Where sizes are equal, a fold's would only mislead."""
    ignored = SizeScorer.signals if _is_balanced(data.task) else ()
    return [prior_ranker(recipe, data.task.multilabel, ignored) for recipe in _recipes(data)]


def training_part(data: TrainingSet, fold: Fold) -> TrainingSet:
    """Return the documents that `fold` keeps, with features fitted on them alone.

    So held-out documents have unknown words, as new ones will.
    """
    counts = data.batch.vectors.rows(COUNTS).take(fold.kept)
    featurizer, vectors = data.batch.featurizer.refit(counts, data.threads)
    names = Batch(featurizer, data.names.vectors.rows(COUNTS))
    batch = Batch(featurizer, vectors)
    task, embeddings = data.task.take(fold.kept), data.embeddings
    if embeddings:
        embeddings = embeddings._replace(examples=embeddings.examples[fold.kept[: task.n_examples]])
    return replace(data, task=task, batch=batch, names=names, embeddings=embeddings)


def fit_scorers(data: TrainingSet) -> dict[str, Scorer]:
    """Return the recipe's scorers by name. The linear one comes last, as it may use the others."""
    others = [name for name in _recipes(data)[-1].scorers if name != LINEAR]
    # A batch of their own, so that the features which only they need are freed after them.
    fit = partial(_fit, replace(data, batch=data.batch.span(0, data.batch.size)))
    # The whitening's rounding depends on BLAS's threads. A limit set in a worker has no effect.
    with threadpool_limits(1, "blas") if data.embeddings else nullcontext():
        fitted = dict(zip(others, thread_map(fit, others, data.threads), strict=True))
    del fit
    linear = data.scorers.get(LINEAR) or _fit(replace(data, scorers=fitted), LINEAR)
    return {LINEAR: linear} | fitted


def _fit(data: TrainingSet, name: str) -> Scorer:
    return scorer_class(name).fit(data)


def validate(data: TrainingSet, fold: Fold) -> list[Validation]:
    """Fit the scorers without the fold's held-out documents, and score those for each ranker."""
    part, task = training_part(data, fold), data.task
    scorers, rankers = fit_scorers(part), prior_rankers(data)
    width = beam(task, data.recipe)
    counts, fallback = data.batch.vectors.rows(COUNTS), largest_leaf(task.tree, part.task.counts)

    def block(span: tuple[int, int]) -> list[Validation]:
        held = fold.held[slice(*span)]
        dense = data.embeddings.examples[held] if data.embeddings else None
        batch = Batch(part.batch.featurizer, counts.take(held), dense)
        sizes = _smallest(task.labels[held], part.task.counts)
        return [
            Validation(scored, task.labels[held[scored.row_ids()], scored.nodes], held, sizes)
            for scored in (
                each.score(scorers, task.tree, fallback, batch, width) for each in rankers
            )
        ]

    blocks = thread_map(block, spans(len(fold.held), data.threads, 64, 4096), data.threads)
    return [Validation.pooled(each) for each in zip(*blocks, strict=True)]


def calibrate(data: TrainingSet, start: Ranker, held: Validation, at_least_one: bool) -> Ranker:
    """Return the ranker fitted on the folds' held-out documents."""
    task, (scored, correct, documents, sizes) = data.task, held
    weight = held_weights(data, held)
    with threadpool_limits(1, "blas"):  # on such thin matrices, its threads mostly wait
        ranker = with_floors(fit_ranker(start, scored, correct, weight), scored, correct)
    if _is_balanced(task):  # every held-out document met a smaller leaf than new ones will
        growth = task.counts[task.tree.is_leaf].mean() / sizes.mean()
        ranker = replace(ranker, weights=ranker.weights * max(growth, 1) ** _SHARPENING)
    if task.multilabel and at_least_one:
        ranker = with_least_extra(ranker, scored, task.labels[documents].nnz - len(documents))
    return ranker


def held_weights(data: TrainingSet, held: Validation) -> np.ndarray:
    """Return each held-out document's `evidence`, corrected for what folds cannot hold out."""
    weight, task = evidence(data, held), data.task
    if data.recipe.size_weights and _keeps_labels(data):
        weight *= size_weights(held.sizes_met, _smallest(task.labels, task.counts))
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
