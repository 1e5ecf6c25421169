"""Which of a recipe's later stages are worth their time, judged on a sample before the work."""

import logging
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from taxotext.dataset import Dataset, Documents, take
from taxotext.recipes import ENCODER, Recipe, Stage
from taxotext.scorers import scorer_class
from taxotext.scorers.base import Prepare, Prepared, Progress, Unusable
from taxotext.task import Task
from taxotext.taxonomy import Labels
from taxotext.training.cascade import LEAST_GAIN, fit_cascade
from taxotext.training.data import TrainingData
from taxotext.training.preparation import assemble, fit_features
from taxotext.training.validation import validate, validation_folds

_SAMPLE, _SAMPLE_A_LEAF = 1200, 40  # documents
_READ_CHARACTERS = 600  # of a text, at most, count towards a stage's cost


def preparing_share(recipe: Recipe) -> float:
    """Return about what share of training's time goes to preparing, for the progress bar."""
    return 0.97 if recipe.fine_tunes else 0.8


def prepare_stages(
    documents: Documents,
    task: Task,
    groups: Callable[[int], np.ndarray],
    recipe: Recipe,
    threads: int,
    progress: Progress = lambda share: None,
) -> dict[str, Prepared | None]:
    """Return the stages after the first that validation should try, with what each prepared.

    `groups` is `TrainingData.groups`, which only fine-tuning calls.
    """
    usable: dict[str, Prepare | None] = {}
    known: dict[str, np.ndarray] = {}
    if recipe.fine_tunes:
        from taxotext.encoders.export import require_extra

        require_extra("Fine-tuning")
    for stage in recipe.stages[1:]:
        with suppress(Unusable):
            usable[stage.name] = scorer_class(stage.name).preparation(documents, task, recipe)
    optional = any(_is_on_trial(stage, recipe) for stage in recipe.stages if usable.get(stage.name))
    if optional and len(task.examples) > 2 * _SAMPLE and isinstance(documents, list):
        usable = _after_trial(usable, documents, task, recipe.with_defaults(), known, threads)
    # Encoding once takes a twenty-fifth of the time that tuning does.
    costly, share = sum(map(bool, usable.values())), 0.04 if recipe.fine_tunes else 1
    found = _prepared(
        usable, documents, task, known, threads, lambda it: progress(it * share / costly)
    )
    if not recipe.fine_tunes:
        return found
    if not found.get(ENCODER):
        logging.getLogger("taxotext").warning("Did not fine-tune, since the model has no encoder.")
        return found
    from taxotext.training.fine_tuning import fine_tuned

    # With default settings, as the trial has, since the workflow's cells share the result.
    plain, stages = recipe.with_defaults(), {name: it for name, it in found.items() if it}
    features = fit_features(documents, plain, threads)
    whole = assemble(plain, documents, task, features, groups(threads), stages, threads)
    return {**found, **fine_tuned(whole, stages, lambda it: progress(it * (1 - share)))}


def _is_on_trial(stage: Stage, recipe: Recipe) -> bool:
    """Return whether a sample may rule the stage out. It says nothing of a tuned encoder."""
    return recipe.is_optional(stage) and not (recipe.fine_tunes and stage.name == ENCODER)


def _prepared(
    usable: dict[str, Prepare | None],
    documents: Documents,
    task: Task,
    known: dict[str, np.ndarray],
    threads: int,
    progress: Progress = lambda share: None,
) -> dict[str, Prepared | None]:
    return {
        name: prepare(documents, task, known, threads, progress) if prepare else None
        for name, prepare in usable.items()
    }


def _after_trial(
    usable: dict[str, Prepare | None],
    texts: list[str],
    task: Task,
    recipe: Recipe,
    known: dict[str, np.ndarray],
    threads: int,
) -> dict[str, Prepare | None]:
    """Return the stages that gain enough on a sample. The more text, the more they must gain."""
    sample = TrainingData.of(_sample(texts, task))
    documents, small = sample.rows_for(recipe)
    features = fit_features(documents, recipe, threads)
    prepared = _prepared(usable, documents, small, known, threads)
    data = assemble(recipe, documents, small, features, sample.groups(threads), prepared, threads)
    characters = sum(min(len(texts[row]), _READ_CHARACTERS) for row in task.examples.tolist())
    least_gains = {
        stage.name: LEAST_GAIN * (1 + np.log2(max(characters / stage.cheap_characters, 1)))
        if _is_on_trial(stage, recipe)
        else -np.inf
        for stage in recipe.stages
    }
    results = (validate(data, fold) for fold in validation_folds(data))
    verdicts = fit_cascade(data, results, True, least_gains).verdicts
    # A stage with nothing to prepare is cheap enough for the whole validation to judge.
    dropped = [name for name, verdict in verdicts.items() if usable[name] and not verdict.kept]
    for name in dropped:
        logging.getLogger("taxotext").info(verdicts[name].describe(prepared[name], "On a sample"))
    return {name: prepare for name, prepare in usable.items() if name not in dropped}


def _sample(texts: list[str], task: Task) -> Dataset:
    """Return the examples of some neighbouring leaves, labelled with their titles.

    Random rows would leave each leaf too few examples, and random leaves would be too easy.
    """
    task = task.take(task.examples)
    random, nodes = np.random.default_rng(0), np.array(task.tree.preorder())
    leaves = nodes[task.tree.is_leaf[nodes] & (task.counts[nodes] > 0) & (task.category[nodes] > 0)]
    # Four stretches of the taxonomy, in case it is not alike throughout.
    stretches = np.array_split(leaves, 4)
    order = np.argsort(np.concatenate([np.arange(len(each)) for each in stretches]), kind="stable")
    most = max(_SAMPLE_A_LEAF, _SAMPLE // len(leaves))
    chosen: dict[int, Labels] = {}
    for leaf in leaves[order].tolist():
        path = tuple(map(task.taxonomy.title, task.taxonomy.lineage(task.category[leaf])))
        rows = random.permutation(task.positives.row(leaf))[:most]
        chosen |= dict.fromkeys(rows.tolist(), (path,))
        if len(chosen) >= _SAMPLE:
            break
    return Dataset(take(texts, np.array(list(chosen))), list(chosen.values()))
