"""The costly work of training, dealt out so that separate jobs can do it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from taxotext.errors import InputError
from taxotext.scorers.base import TrainingSet
from taxotext.scorers.centroids import CentroidScorer
from taxotext.scorers.linear import LinearScorer
from taxotext.training.validation import Validation, validate, validation_folds


class Shard(NamedTuple):
    """Some of the validation folds, and some families of the final linear classifiers."""

    folds: dict[int, list[Validation]]  # by the fold's number, a result for each stage
    linear: LinearScorer | None
    parents: np.ndarray  # of the families that `linear` has


def fit_shard(data: TrainingSet, shard: int, count: int) -> Shard:
    """Return the work of number `shard` of `count`, from 0.

    The folds are dealt in turn. Each trains every family once, so the final families go only to
    the shards that got the fewest folds.
    """
    folds = validation_folds(data)
    done = {at: validate(data, folds[at]) for at in range(shard, len(folds), count)}
    busier = len(folds) % count
    if shard < busier:
        return Shard(done, None, np.zeros(0, np.int64))
    if data.recipe.hard_negatives:
        data = replace(data, scorers={"centroids": CentroidScorer.fit(data)})
    return Shard(done, *LinearScorer.fit_some(data, shard - busier, count - busier))


def gather(
    data: TrainingSet, shards: Sequence[Shard]
) -> tuple[list[list[Validation]], LinearScorer]:
    """Return the shards' results for each fold and stage, and their linear classifiers as one."""
    numbers = sorted(at for shard in shards for at in shard.folds)
    linear = LinearScorer.joined([(each.linear, each.parents) for each in shards if each.linear])
    if not linear or numbers != list(range(len(validation_folds(data)))):
        raise InputError("The shards lack or repeat a fold or a family. Delete them and run again.")
    folds = {at: results for shard in shards for at, results in shard.folds.items()}
    return [folds[at] for at in numbers], linear
