"""`python -m taxotext.warm_up` compiles the kernels now, so that no later run has to.

A kernel is compiled for the types that it is called with, so this runs a small job of each kind.
"""

import logging
import tempfile
import time
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext.dataset import Dataset
from taxotext.evaluation.result import run_test
from taxotext.evaluation.scores import scores
from taxotext.features.windows import Windows
from taxotext.io.source import Layout, read_dataset
from taxotext.learners.hidden_tree import balanced_clusters
from taxotext.model.explanation import explain
from taxotext.model.file import load_model, save_model
from taxotext.model.predictor import Predictor
from taxotext.policies import POLICIES
from taxotext.recipes import RECIPES, Recipe
from taxotext.training.data import TrainingData
from taxotext.training.fitting import fit

_WIDE = 300  # children: past 256, a family is scored in other ways


def _datasets(folder: Path, leaves: int, parents: int) -> Iterator[Dataset]:
    """Yield text and numbered features, each with one label a document and with several."""
    random = np.random.default_rng(0)
    for numbered, several in product((False, True), repeat=2):
        rows = []
        for row in range(max(3 * leaves, 60)):
            own = [row % leaves, (row + 1) % leaves][: 1 + (several and row % 5 < 2)]
            words = sorted({*own, *random.integers(leaves, 2 * leaves + 40, 6).tolist()})
            text = " ".join(f"word{word}" for word in words)
            labels = "|".join(f"Group {leaf % parents} > Topic {leaf}" for leaf in own)
            features = " ".join(f"{word + 1}:1" for word in words)
            rows.append(f"{','.join(map(str, own))} {features}" if numbered else f"{text},{labels}")
        path = folder / ("data.txt" if numbered else "data.csv")
        path.write_text("\n".join(rows if numbered else ["text,label", *rows]))
        yield read_dataset(path, Layout())


def _use(dataset: Dataset, recipe: Recipe, folder: Path) -> None:
    trained = fit(TrainingData.of(dataset), recipe, threads=2)
    save_model(trained, folder / "model.taxo")
    for predictor in map(Predictor, (trained, load_model(folder / "model.taxo"))):
        scores(run_test(predictor, [dataset], 2))
        one = dataset.take(np.arange(1)).documents
        predictor.predict(one)
        if isinstance(one, list):  # a slip, which is repaired
            predictor.predict(["topix", "", *one])
        predictor.predict(one, top_k=3)
        explain(predictor, one)


def _run(learner: str, policy: str, settings: dict[str, Any], leaves: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        for dataset in _datasets(Path(name), leaves, 1 if leaves == _WIDE else 3):
            _use(dataset, Recipe.resolve(learner, policy, given=settings), Path(name))


def warm_up() -> None:
    """Compile whatever is not cached."""
    jobs: list[tuple[str, str, dict[str, Any], int]] = [
        ("auto", "siblings", {"keep_examples": True, "parts": "always"}, 9),
        ("auto", "siblings", {"encoder": "none"}, 9),
        *((learner, "siblings", {}, 9) for learner in RECIPES if learner != "auto"),
        ("nb", "siblings", {"variant": "as-published"}, 9),
        *(("svm", policy, {}, 9) for policy in POLICIES),
        ("auto", "siblings", {"encoder": "none"}, _WIDE),
        ("svm", "siblings", {}, _WIDE),
    ]
    for job in jobs:
        _run(*job)
    Windows.fit(["a text"])
    rows = CSR.from_matrix(np.eye(2))  # as the estimator checks a matrix
    balanced_clusters(rows, 1, 1)  # only far larger data gets a hidden tree


if __name__ == "__main__":
    logging.getLogger("taxotext").setLevel(logging.ERROR)
    began = time.perf_counter()
    print("Compiling the kernels, which takes about a minute.", flush=True)
    warm_up()
    print(f"The kernels are ready, after {time.perf_counter() - began:.0f} s.")
