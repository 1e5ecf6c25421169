"""The jobs of Babbar et al. Each node's SVM and naive Bayes are trained once, and then mixed."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from taxotext.evaluation.scores import scores
from taxotext.learners.adaptive import feature_ratio, is_above
from taxotext.learners.family import Family
from taxotext.linear.pairs import best_children
from taxotext.linear.weights import Weights
from taxotext.model.file import load_model
from taxotext.recipes import Recipe
from taxotext.reproduction import prepared, store
from taxotext.reproduction.jobs.evaluate import predict_test
from taxotext.reproduction.jobs.job import recipe_of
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
        # Unpruned, they run to gigabytes, which the jobs that run side by side can share.
        self.svm, self.nb = (load_model(path, mapped=True) for path in models)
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

    @classmethod
    def of(cls, snakemake: Any) -> BaseModels:
        """Return those that a job has as its inputs."""
        files, recipe = snakemake.input, recipe_of(snakemake)
        cache, threads = store.read_cache(files.cache), snakemake.threads
        return cls(Path(files.data), cache, recipe, files.models, files.records, threads)

    def mixed(self, tau: Sequence[float] | str) -> Cache:
        """Return a cache with the adaptive model's families, each charged its measured time."""
        tree, families, bayes = self.tree, {}, np.zeros(self.tree.size, bool)
        for parent in tree.families.tolist():
            bayes[parent] = choice = is_above(tree, parent, self.ratios[parent], tau)
            family = (self.nb if choice else self.svm).weights.family(tree, parent)
            families[parent] = family._replace(scoring=family.scoring._replace(choice=int(choice)))
        svm_seconds, nb_seconds = (record["seconds_by_parent"] for record in self.records)
        seconds = np.where(bayes, nb_seconds, svm_seconds)
        costs = Costs(self.negatives, self.records[0]["metrics"]["select_seconds"], seconds)
        linear = LinearScorer(tree, Weights.assemble(tree, families), costs=costs)
        return replace(self.cache, shards=(Shard({}, linear, tree.families),))


def sweep_tau(base: BaseModels, taus: Sequence[float], output: Path) -> None:
    """Write the accuracy and the costs for each tau, from naive Bayes alone to the SVM alone."""
    sweep = []
    for tau in sorted({0.0, *map(float, taus), np.inf}):
        model = fit(base.data, base.recipe, base.mixed([tau]))
        result, seconds = predict_test(model, base.folder)
        measured = {"accuracy": scores(result, full=False)["accuracy"], "n_test": result.size}
        sweep.append({"tau": f"{tau:g}"} | costs_of(model, base.recipe) | seconds | measured)
    write_json(output, {"solver": base.recipe.values["below"], "sweep": sweep})


def analyse(base: BaseModels, output: Path, levels: Path) -> None:
    """Write Table 1 and Figure 2's numbers, and what Figure 3 is made from. Level 1 is the root."""
    tree = base.tree
    inner, deepest = base.choices > 0, int(tree.depth.max())
    properties = {
        "training documents": base.data.n_examples,
        "features": len(base.svm.featurizer.idf),
        "target classes": len(base.svm.answerable),
        "nodes": base.svm.taxonomy.size,
        "depth, with the root": deepest + 1,
        "multi-class classifiers": int(inner.sum()),
        "classifiers at the deepest level": int(np.sum(inner & (tree.depth == deepest - 1))),
    }
    write_json(output, {"properties": properties, "ratios": _ratios_by_level(base)})
    store.write(levels, tuple(np.unique(_right_by_level(base), return_counts=True, axis=0)))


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


def _right_by_level(base: BaseModels) -> np.ndarray:
    """Return 0s and 1s of shape (n_test_documents, 3, n_levels).

    They say whether a document's true parent has a choice to make, and whether the SVM and naive
    Bayes then choose rightly.
    """
    tree, truth, first = base.tree, prepared.key(base.folder).truth_for(False), 0
    node_of = np.zeros(truth.taxonomy.size, np.int32)  # the root, for a label it never saw
    answers = np.flatnonzero(tree.is_leaf & (base.svm.counts > 0))
    node_of[base.svm.category[answers]] = answers
    marks = np.zeros((len(truth.rows), 3, tree.depth.max() + 1), np.int8)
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
    return marks
