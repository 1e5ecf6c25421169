"""The jobs of Babbar et al. Each node's SVM and naive Bayes are trained once, and then mixed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from taxotext.evaluation.bootstrap import resampled_sums
from taxotext.evaluation.scores import ratio, scores
from taxotext.learners.adaptive import feature_ratio, uses_naive_bayes
from taxotext.learners.family import Family
from taxotext.linear.search import best_children
from taxotext.linear.weights import Weights
from taxotext.model.file import load_model
from taxotext.recipes import Recipe
from taxotext.reproduction import prepared, store
from taxotext.reproduction.jobs.evaluate import predict_test
from taxotext.reproduction.jobs.train import choices, costs_of
from taxotext.reproduction.sources import read_json, write_json
from taxotext.scorers.linear import Costs, LinearScorer
from taxotext.threads import thread_map
from taxotext.training.cache import Cache
from taxotext.training.fitting import fit, training_set
from taxotext.training.shards import Shard

_CHILDREN = {"2 to 5": 5, "6 to 15": 15, "16 to 50": 50, "over 50": np.inf}


class BaseModels:
    """The two models that use one learner everywhere, and each node's r."""

    def __init__(
        self,
        folder: Path,
        cache: Cache,
        recipe: Recipe,
        models: Sequence[str],
        records: Sequence[str],
        threads: int,
    ) -> None:
        self.folder, self.cache, self.recipe = folder, cache, recipe
        self.data = prepared.training_data(folder)
        self.svm, self.nb = map(load_model, models)
        self.records = [read_json(record) for record in records]
        whole, _ = training_set(self.data, recipe, cache, threads)
        task, vectors = whole.task, whole.batch.vectors
        negatives = recipe.select_negatives(task, vectors, threads)
        self.tree, self.negatives, self.choices = (
            task.tree,
            negatives.counts(task),
            choices(self.svm),
        )

        def ratio_at(parent: int) -> float:
            return feature_ratio(Family.gather(task, vectors, negatives, parent, 0, 0))

        self.ratios = np.zeros(self.tree.size)
        self.ratios[self.tree.families] = list(
            thread_map(ratio_at, self.tree.families.tolist(), threads)
        )

    def mixed(self, tau: Sequence[float] | str) -> Cache:
        """Return a cache with the adaptive model's families, each charged its measured time."""
        tree, families, bayes = self.tree, {}, np.zeros(self.tree.size, bool)
        for parent in tree.families.tolist():
            bayes[parent] = uses_naive_bayes(tree, parent, self.ratios[parent], tau)
            families[parent] = (self.nb if bayes[parent] else self.svm).weights.family(tree, parent)
        svm_seconds, nb_seconds = (record["seconds_by_parent"] for record in self.records)
        seconds = np.where(bayes, nb_seconds, svm_seconds)
        costs = Costs(self.negatives, self.records[0]["metrics"]["select_seconds"], seconds)
        linear = LinearScorer(tree, Weights.assemble(tree, families), costs=costs)
        return replace(self.cache, shards=(Shard({}, linear, tree.families),))


def analyse(
    base: BaseModels,
    taus: Sequence[float],
    answers: Mapping[str, Path],
    resamples: int,
    seed: int,
    output: Path,
) -> None:
    """Table 1, Figures 2 and 3, the sweep over tau, and the resampled accuracies for verdicts.

    `answers` is by cell. Level 1 is the root.
    """
    tree, sweep = base.tree, []
    for tau in sorted({0.0, *map(float, taus), np.inf}):
        model = fit(base.data, base.recipe, base.mixed([tau]))
        result, seconds = predict_test(model, base.folder)
        measured = {"accuracy": scores(result, full=False)["accuracy"], "n_test": result.size}
        sweep.append({"tau": f"{tau:g}"} | costs_of(model) | seconds | measured)
    inner, deepest = base.choices > 0, int(tree.depth.max())
    properties = {
        "training documents": len(base.data.roles),
        "features": len(base.svm.featurizer.idf),
        "target classes": len(base.svm.answerable),
        "nodes": base.svm.taxonomy.size,
        "depth, with the root": deepest + 1,
        "multi-class classifiers": int(inner.sum()),
        "classifiers at the deepest level": int(np.sum(inner & (tree.depth == deepest - 1))),
    }
    parts = {
        "ratios": _ratios_by_level(base),
        "levels": _accuracy_by_level(base, resamples, seed),
        "resampled": _resampled_accuracies(answers, resamples, seed),
    }
    write_json(output, {"properties": properties, "sweep": sweep} | parts)


def _resampled(marks: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """Return the sums of `marks` over its first axis, the documents, with the samples last."""
    cells = sparse.csr_array(marks.reshape(len(marks), -1))
    return np.vstack(list(resampled_sums(cells, resamples, seed))).T.reshape(*marks.shape[1:], -1)


def _resampled_accuracies(
    answers: Mapping[str, Path], resamples: int, seed: int
) -> dict[str, dict[str, list[float]]]:
    results = (store.read(path).result for path in answers.values())
    right = np.column_stack([(each.predicted != each.truth).sum(axis=1) == 0 for each in results])
    accuracies = (_resampled(right, resamples, seed) / len(right)).round(6).tolist()
    return {cell: {"accuracy": each} for cell, each in zip(answers, accuracies, strict=True)}


def _ratios_by_level(base: BaseModels) -> list[dict[str, Any]]:
    rows, levels = [], base.tree.depth + 1
    band = np.searchsorted(list(_CHILDREN.values()), base.choices)
    for at, name in enumerate(_CHILDREN):
        among = (band == at) & (base.choices > 1)
        for level in np.unique(levels[among]).tolist():
            ratios = base.ratios[among & (levels == level)]
            rows.append(
                {"children": name, "level": level, "nodes": len(ratios), "mean_r": ratios.mean()}
            )
    return rows


def _accuracy_by_level(base: BaseModels, resamples: int, seed: int) -> list[dict[str, Any]]:
    """Each learner's accuracy given the true parent, where that parent has a choice to make.

    `leads` is the SVM's less naive Bayes's, on the test set and then on each resample.
    """
    tree, truth, first = base.tree, prepared.key(base.folder).truth_for(False), 0
    node_of = np.zeros(truth.taxonomy.size, np.int32)  # the root, for a label it never saw
    answers = np.flatnonzero(tree.is_leaf & (base.svm.counts > 0))
    node_of[base.svm.category[answers]] = answers
    # For each document and level: whether there is a choice, and whether each learner is right.
    marks = np.zeros((len(truth.rows), 3, tree.depth.max() + 1), bool)
    for vectors in map(base.svm.featurizer.transform, prepared.test_blocks(base.folder)):
        rows = np.flatnonzero((truth.rows >= first) & (truth.rows < first + vectors.size))
        indptr, steps = tree.paths_up(node_of[truth.labels.indices[rows]])
        choosing = base.choices[tree.primary_parent[steps]] > 1
        owners, steps = np.repeat(rows, np.diff(indptr))[choosing], steps[choosing]
        parents = tree.primary_parent[steps]
        marks[owners, 0, tree.depth[parents] + 1] = True
        for at, model in enumerate((base.svm, base.nb), 1):
            best = best_children(tree, model.weights, vectors, truth.rows[owners] - first, parents)
            marks[owners, at, tree.depth[parents] + 1] = best == steps
        first += vectors.size
    totals = _resampled(marks, resamples, seed).swapaxes(0, 1)
    return [
        {"level": level, "documents": int(count[0])}
        | {"svm": svm[0] / count[0], "nb": nb[0] / count[0]}
        | {"leads": ratio(svm - nb, count, 0).round(6).tolist()}
        for level, (count, svm, nb) in enumerate(totals)
        if count[0]
    ]
