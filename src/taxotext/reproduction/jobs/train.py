"""The train job: `fit` with the cache that other jobs filled, and a record of what it cost."""

from importlib import import_module
from pathlib import Path

import numpy as np

from taxotext.clock import process_seconds
from taxotext.linear.weights import Scoring
from taxotext.model.file import save_model
from taxotext.model.model import Model
from taxotext.recipes import Recipe
from taxotext.reproduction.plan import modules_of
from taxotext.reproduction.sources import write_json
from taxotext.training.cache import Cache
from taxotext.training.data import TrainingData
from taxotext.training.fitting import fit


def train(
    data: TrainingData, recipe: Recipe, cache: Cache, output: Path, record: Path, threads: int
) -> None:
    for module in modules_of(recipe):  # before the clock starts
        import_module(module)
    began = process_seconds()
    model = fit(data, recipe, cache, threads)
    seconds = process_seconds() - began + cache.seconds.get("shards", 0)
    save_model(model, output)
    metrics = costs_of(model, recipe)
    metrics["select_seconds"] += cache.seconds.get("negatives", 0)
    if recipe.ranked:  # its final classifiers are only a part of the work
        metrics |= {"train_seconds": seconds, "select_seconds": 0, "encoder": bool(model.encoder)}
        metrics["encode_seconds"] = cache.seconds.get("stages", 0)
    assert model.linear.costs
    by_parent = model.linear.costs.seconds.round(7).tolist()
    write_json(record, {"metrics": metrics, "seconds_by_parent": by_parent})


def choices(model: Model) -> np.ndarray:
    """Return how many children with training documents each node of the linear scorer has."""
    tree, trained = model.linear.tree, model.weights.trained
    return np.bincount(tree.parent, trained[tree.child], tree.size)


def costs_of(model: Model, recipe: Recipe) -> dict[str, float]:
    """Return what the linear classifiers of a model that has just been trained cost."""
    assert model.linear.costs
    negatives, select_seconds, seconds = model.linear.costs
    # An only child's learner decides nothing.
    scoring = Scoring(*model.weights.scoring[choices(model) > 1].T)
    own, *mixed = recipe.learners
    bayes = np.array(mixed or [own])[scoring.choice] == "nb"
    return {
        "select_seconds": select_seconds,
        "train_seconds": float(seconds.sum()),
        "mean_negatives": float(negatives[1:][model.linear.trained[1:]].mean()),
        "naive_bayes_share": float(bayes.sum() / max(len(bayes), 1)),
    }
