"""The job behind Figures 2 and 3 of Fagni and Sebastiani: BestLocal(k) by cross-validation."""

from pathlib import Path

import numpy as np

from taxotext.dataset import take
from taxotext.evaluation.result import EvaluationResult
from taxotext.evaluation.scores import PAPER_1_ZERO_DIVISION, Counts
from taxotext.evaluation.tallies import Answered
from taxotext.model.predictions import Predictions
from taxotext.model.predictor import Predictor
from taxotext.policies.best_local import select_each
from taxotext.recipes import Recipe
from taxotext.reproduction import prepared, store
from taxotext.reproduction.sources import write_json
from taxotext.training import split
from taxotext.training.cache import Cache
from taxotext.training.fitting import fit
from taxotext.training.preparation import fit_features


def sweep_k(
    folder: Path,
    recipe: Recipe,
    scored: str,
    max_k: int,
    folds: int,
    seed: int,
    output: Path,
    answers: Path,
    threads: int,
) -> None:
    """Counts are pooled over the folds, so that a fold with no test document of a rare category
    does not score it as perfect. `answers` gets the held-out answers for each k.
    """
    data, ks = prepared.training_data(folder).examples(), list(range(1, max_k + 1))
    given: dict[int, list[Predictions]] = {k: [] for k in ks}
    order = []
    for kept, held in split.folds(data.labels, data.groups(threads), folds, seed):
        part = data.take(kept)
        documents, task = part.rows_for(recipe)
        featurizer, vectors = features = fit_features(documents, recipe, threads)
        unseen = featurizer.transform(take(data.documents, held), threads)
        chosen = select_each(task, vectors, threads, ks, recipe.values["beta"])
        for k, negatives in zip(ks, chosen, strict=True):
            model = fit(part, recipe, Cache(features, negatives=negatives), threads)
            given[k].append(Predictor(model).predict(unseen, threads=threads))
        order.append(held)
    rows, leaves = (
        np.concatenate(order),
        prepared.key(folder).leaves if scored == "leaves" else None,
    )
    truth = data.labels[rows]
    results = {
        k: EvaluationResult(data.taxonomy, truth, Predictions.joined(given[k]), rows) for k in ks
    }
    store.write(answers, {str(k): Answered(results[k], rows, leaves) for k in ks})
    averaged = np.unique(truth.indices) if leaves is None else leaves
    counts = {k: Counts.of(truth, results[k].predicted).only(averaged) for k in ks}
    table = [{"k": k} | counts[k].averages(PAPER_1_ZERO_DIVISION) for k in ks]
    write_json(output, {"folds": folds, "scores": table})
