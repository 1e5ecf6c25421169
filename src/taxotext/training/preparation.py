"""From a task's documents to what the scorers are fitted on."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext.dataset import Documents
from taxotext.errors import InputError
from taxotext.features.analyzer import Analyzer
from taxotext.features.batch import Batch
from taxotext.features.featurizer import Featurizer
from taxotext.features.vectors import Vectors
from taxotext.recipes import Recipe
from taxotext.scorers.base import Prepared, TrainingSet
from taxotext.task import Task

# Short texts share few whole words, so their beginnings are matched too. Long ones gain little.
_SHORT_CHARACTERS, _PREFIX = 500, 4


def fit_features(
    documents: Documents, recipe: Recipe, threads: int, kind: type[Analyzer] = Analyzer
) -> tuple[Featurizer, Vectors]:
    """Return the vocabulary that `documents` give, and their vectors."""
    analyzer = kind.for_language(recipe.language, recipe.values["digits"])
    if recipe.phrases and isinstance(documents, list):
        short = sum(map(len, documents)) < _SHORT_CHARACTERS * len(documents)
        analyzer = replace(analyzer, pairs=True, prefix=_PREFIX * short)
    return Featurizer.fit(documents, analyzer, recipe.weighting, threads)


def assemble(
    recipe: Recipe,
    documents: Documents,
    task: Task,
    features: tuple[Featurizer, Vectors],
    groups: np.ndarray,
    stages: Mapping[str, Prepared | None],
    threads: int,
) -> TrainingSet:
    """Return the training set. Of the recipe's later stages, it has those that `stages` names."""
    first, *later = recipe.stages
    recipe = replace(recipe, stages=(first, *(stage for stage in later if stage.name in stages)))
    prepared = {name: each for name, each in stages.items() if each}
    batch = Batch(*features, {name: each.rows for name, each in prepared.items()}, documents)
    if {batch.size, *map(len, batch.prepared.values())} != {task.n_documents}:
        raise InputError("The prepared files come from different runs. Delete them and run again.")
    shared = {name: each.shared for name, each in prepared.items()}
    names = _names(task, batch.featurizer)
    folds = {name: each.folds for name, each in prepared.items() if each.folds}
    return TrainingSet(
        recipe, task, batch, names, groups, shared=shared, folds=folds, threads=threads
    )


def _names(task: Task, featurizer: Featurizer) -> Batch:
    """Return each node's name as a document. Numbered features have no names: they are empty."""
    if featurizer.analyzer is None:
        return Batch(featurizer, CSR.of(np.zeros(task.tree.size + 1), [], []))
    return Batch(featurizer, [task.taxonomy.title(category) for category in task.category.tolist()])
