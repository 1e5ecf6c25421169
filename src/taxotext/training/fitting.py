"""The one way to train, behind the workflow, the command line and Python."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import cast

import numpy as np

from taxotext.dataset import take
from taxotext.features.duplicates import text_keys
from taxotext.features.lexicon import Lexicon
from taxotext.model.model import Model
from taxotext.model.repeats import Repeats
from taxotext.model.reviewed import ReviewedTexts
from taxotext.recipes import BY_VALIDATION, ENCODER, LINEAR, Recipe
from taxotext.scorers.base import Prepared, Progress, TrainingSet
from taxotext.scorers.linear import LinearScorer
from taxotext.task import Role
from taxotext.training.cache import NO_CACHE, Cache
from taxotext.training.cascade import Cascade, HeldOut, fit_cascade
from taxotext.training.data import TrainingData
from taxotext.training.forecast import LEAST_ROWS, on_pool, precision_curve
from taxotext.training.preparation import assemble, fit_features
from taxotext.training.self_training import pseudo_labels
from taxotext.training.shards import gather
from taxotext.training.stages import prepare_stages, preparing_share
from taxotext.training.validation import (
    LEAST_EXAMPLES,
    Validation,
    beam,
    fit_scorers,
    validate,
    validation_folds,
)

_MANY_REPEATS = 0.1  # the share of rows from which the summary speaks of them


def fit(
    data: TrainingData,
    recipe: Recipe,
    cache: Cache = NO_CACHE,
    threads: int = 1,
    progress: Progress = lambda share: None,
) -> Model:
    """Return the trained model. What it chooses on the way goes to the logger `taxotext`."""
    whole, prepared = training_set(data, recipe, cache, threads, progress)
    task, folds = whole.task, [] if cache.shards else validation_folds(whole)
    has_prepared = any(prepared.values()) or data.n_examples < len(data.roles)
    share = (1 - preparing_share(recipe) * has_prepared) / (len(folds) + 1)
    whole = replace(whole, progress=lambda done: progress(done * share))
    results: Iterable[list[Validation]] = (validate(whole, fold) for fold in folds)
    if cache.shards:
        results, linear = gather(whole, cache.shards)
        whole = replace(whole, scorers={LINEAR: linear})
    # Asked for by name, the threshold search of the linear classifiers alone is paper 1's.
    at_least_one = not data.style.keep_unlabelled and (
        recipe.ranked or recipe.values["search"] == "from-data"
    )
    cascade = Cascade(recipe.stages, (), {}, None)
    if recipe.ranked:
        cascade = fit_cascade(whole, results, at_least_one)
    for name, verdict in cascade.verdicts.items():
        logging.getLogger("taxotext").info(verdict.describe(prepared[name], "In validation"))
    scorers = fit_scorers(replace(whole, recipe=replace(recipe, stages=cascade.stages)))
    model = Model(
        task.taxonomy,
        task.tree,
        task.category,
        task.example_counts,
        task.multilabel,
        whole.batch.featurizer,
        scorers,
        cascade.rankers,
        beam(task, recipe, cast(LinearScorer, scorers[LINEAR]).n_hidden > 0),
        recipe.as_json() | _encoder_named(recipe, prepared),
        data.style,
        data.columns,
        at_least_one=at_least_one and task.multilabel,
    )
    return _completed(model, data, whole, cascade.held)


def _completed(model: Model, data: TrainingData, whole: TrainingSet, held: HeldOut | None) -> Model:
    """Return the model with what it keeps of the texts themselves, and with its forecast."""
    task, recipe, size, outcomes = whole.task, whole.recipe, len(whole.task.examples), None
    weights = None if task.sample_weight is None else task.sample_weight[:size]
    if recipe.ranked and whole.batch.texts:
        texts = whole.batch.texts[:size]
        vocabulary = model.encoder.vocabulary() if model.encoder else None
        repeats, least = None, 1 if recipe.values.get("keep_examples") else 2
        if size:
            repeats, outcomes = Repeats.fit(texts, task.labels[:size], weights, least)
        model = replace(
            model,
            lexicon=Lexicon.fit(whole.batch, size, vocabulary, recipe.values["spelling"]),
            repeats=repeats,
            reviewed=ReviewedTexts.of(*(text_keys(each)[:, 0] for each in (texts, data.skipped))),
        )
    if held:
        stands_for = np.ones(size) if data.stands_for is None else data.stands_for
        stands_for = stands_for if weights is None else stands_for * weights
        model = replace(model, validation=precision_curve(held, outcomes, stands_for))
        if outcomes and (share := outcomes.is_repeat.mean()) >= _MANY_REPEATS:
            logging.getLogger("taxotext").info(
                f"{share:.0%} of the rows repeat others, and as many new rows are expected to. "
                f"Of unseen texts, {np.average(held.right, None, held.evidence):.1%} were right."
            )
    if recipe.ranked and len(data.forecast) >= LEAST_ROWS:
        curve, note = on_pool(model, data.forecast, whole.threads)
        logging.getLogger("taxotext").info(note)
        model = replace(model, validation=curve)
    return model


def training_set(
    data: TrainingData,
    recipe: Recipe,
    cache: Cache = NO_CACHE,
    threads: int = 1,
    progress: Progress = lambda share: None,
) -> tuple[TrainingSet, Mapping[str, Prepared | None]]:
    """Return what the scorers are fitted on, and what the later stages prepared for it."""
    documents, task = data.rows_for(recipe)
    stages, groups = cache.stages, cache.groups
    features = cache.features or fit_features(documents, recipe, threads)
    has_pool = Role.UNLABELLED in task.roles

    def advance(done: float) -> None:
        progress(done * preparing_share(recipe) / (1 + has_pool))

    if stages is None:
        stages = prepare_stages(documents, task, data.groups, recipe, threads, advance)
    if groups is None:
        groups = data.groups(threads) if recipe.ranked else np.arange(len(task.examples))
    whole = assemble(recipe, documents, task, features, groups, stages, threads)
    if has_pool:
        whole = _self_trained(whole, pseudo_labels(whole, advance), stages)
    return replace(whole, where=data.where, negatives=cache.negatives), stages


def _self_trained(
    data: TrainingSet, leaves: np.ndarray | None, stages: Mapping[str, Prepared | None]
) -> TrainingSet:
    """Return the training set with those of the pool's texts that get a pseudo-label, if any."""
    task, recipe = data.task, data.recipe
    if leaves is not None:
        task = task.with_pseudo_labels(leaves[-1])
        recipe = recipe if len(task.examples) >= LEAST_EXAMPLES else recipe.self_trained()
    rows = np.flatnonzero(task.roles != Role.UNLABELLED)
    documents = take(data.batch.texts, rows)
    stages = {name: it and it.take(rows) for name, it in stages.items()}
    features = fit_features(documents, recipe, data.threads)
    data = assemble(recipe, documents, task.take(rows), features, data.groups, stages, data.threads)
    return data if leaves is None else replace(data, pseudo_labels=leaves[:-1, leaves[-1] > 0])


def _encoder_named(recipe: Recipe, prepared: Mapping[str, Prepared | None]) -> dict[str, str]:
    """Return the setting that records a chosen encoder by its name, since a path is private."""
    used = prepared.get(ENCODER)
    return {ENCODER: used.name} if used and recipe.values[ENCODER].lower() != BY_VALIDATION else {}
