"""Single steps against their usual tools, in alternating turns."""

import json
import sys
import tempfile
from statistics import median

import numpy as np
import synthetic
from measure import PROJECT, TAXOTEXT, THREADS, build_task, corpus, cost, seconds, spread, trained
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction.text import TfidfVectorizer

from taxotext.evaluation.table import Table
from taxotext.features.vectors import BINARY
from taxotext.io.source import Layout, read_dataset
from taxotext.learners import boost
from taxotext.learners.tree_learner import train_families
from taxotext.model.file import save_model
from taxotext.recipes import Recipe
from taxotext.training import preparation

IMPORTS = "import numpy, scipy.sparse, numba, pyarrow"


def _side_by_side(ours, theirs, rounds):
    ours()  # loads the kernels
    return [(seconds(ours), seconds(theirs)) for _ in range(rounds)]


def _text(texts):
    stemmed = Recipe.resolve("svm", language="porter")
    return _side_by_side(
        lambda: preparation.fit_features(texts, stemmed, THREADS),
        lambda: TfidfVectorizer(sublinear_tf=True, stop_words="english").fit_transform(texts),
        5,
    )


def _lshtc(folder):
    path = synthetic.full_size("dmoz-sized", folder) / "test.txt"
    return _side_by_side(
        lambda: read_dataset(path, Layout(), threads=THREADS), lambda: load_svmlight_file(path), 5
    )


def _cold(model, line):
    (data := model.with_suffix(".txt")).write_text(line)
    return _side_by_side(
        lambda: cost(TAXOTEXT, "predict", model, data),
        lambda: cost(sys.executable, "-c", IMPORTS),
        9,
    )


def _first_run(folder):
    """Train on the example with an empty cache of kernels, and with a full one."""
    command = TAXOTEXT, "train", PROJECT / "examples/tickets.csv", "-o", folder / "tickets.taxo"

    def cold():
        with tempfile.TemporaryDirectory() as empty:
            cost("env", f"NUMBA_CACHE_DIR={empty}", *command)

    cost(sys.executable, "-m", "taxotext.warm_up")
    return _side_by_side(cold, lambda: cost(*command), 3)


def _plain_boost(present, signs, rounds):
    """MP-Boost as the paper writes it: two sparse products a round."""
    by_term = present.T.tocsr()
    weights, smoothing = np.full(len(signs), 1 / len(signs)), 1 / len(signs)
    for _ in range(rounds):
        sides = weights * (signs > 0), weights * (signs < 0)
        p1, n1 = (by_term @ side for side in sides)
        p0, n0 = np.abs(sides[0].sum() - p1), np.abs(sides[1].sum() - n1)
        term = np.argmin(np.sqrt(p1 * n1) + np.sqrt(p0 * n0))
        outputs = np.full(len(signs), np.log((p0[term] + smoothing) / (n0[term] + smoothing)) / 2)
        holders = by_term.indices[by_term.indptr[term] : by_term.indptr[term + 1]]
        outputs[holders] = np.log((p1[term] + smoothing) / (n1[term] + smoothing)) / 2
        weights = weights * np.exp(-signs * outputs)
        weights /= weights.sum()


def _boosting():
    reuters, recipe = corpus("reuters21578"), Recipe.resolve("boost", "siblings", "porter")
    task = build_task(reuters.train, reuters.taxonomy)
    vectors = preparation.fit_features(reuters.train.documents, recipe, THREADS)[1]
    negatives = recipe.select_negatives(task, vectors, THREADS)
    present = vectors.rows(BINARY).to_scipy(vectors.width).astype(float)

    def plain():
        for node in range(1, task.tree.size):
            own, others = task.positives.row(node), negatives.documents(task, node)
            rows = present[np.append(own, others)]
            signs = np.repeat([1, -1], [len(own), len(others)])
            _plain_boost(rows[:, np.unique(rows.indices)], signs, recipe.values["rounds"])

    given = task, vectors, negatives, boost, recipe.learner_arguments, THREADS
    return _side_by_side(lambda: train_families(*given), plain, 2)


def steps(folder, peers):
    train = corpus("uscode").train
    for learner, settings in (("svm", {}), ("auto", {"encoder": "none"})):
        model = trained(train, Recipe.resolve(learner, given=settings), threads=THREADS)
        save_model(model, folder / f"uscode-{learner}.taxo")
    large = synthetic.full_size("dmoz-sized", folder)
    options = "--taxonomy", large / "hierarchy.txt", "--learner", "svm"
    cost(TAXOTEXT, "train", large / "train.txt", "-o", folder / "dmoz-svm.taxo", *options)
    with (large / "test.txt").open() as file:
        lines = dict.fromkeys(["uscode-svm", "uscode-auto"], " ".join(train.documents[0].split()))
        lines["dmoz-svm"] = file.readline()

    races = {
        ("text to ltc vectors, uscode", "TfidfVectorizer"): _text(train.documents),
        ("read an LSHTC file of 49 MB", "load_svmlight_file"): _lshtc(folder),
        ("boosting under Siblings, Reuters", "plain SciPy"): _boosting(),
        ("the first train, on the example", "the same after the warm-up"): _first_run(folder),
    }
    for name, line in lines.items():
        size = (model := folder / f"{name}.taxo").stat().st_size / 1e6
        races[f"cold predict, {name}, {size:.0f} MB", "the imports alone"] = _cold(model, line)
    ratios = {key: [theirs / ours for ours, theirs in turns] for key, turns in races.items()}
    (folder / "steps.json").write_text(json.dumps({key[0]: each for key, each in ratios.items()}))
    rows = [
        [
            *key,
            *(f"{median(side):.2f}" for side in zip(*turns, strict=True)),
            spread(ratios[key], ".2f"),
        ]
        for key, turns in races.items()
    ]
    return [Table("Single steps", ["step", "against", "ours (s)", "theirs (s)", "ratio"], rows)]
