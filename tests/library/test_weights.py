"""Row weights."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from taxotext import HierarchicalClassifier, InputError
from taxotext._kernels.csr import CSR
from taxotext.dataset import Dataset
from taxotext.features.batch import Batch
from taxotext.features.vectors import WEIGHTED
from taxotext.learners import svm
from taxotext.learners.family import Family
from taxotext.recipes import Recipe
from taxotext.scorers.base import Request
from taxotext.scorers.centroids import CentroidScorer
from taxotext.scorers.softmax import whitening
from taxotext.training import validation
from taxotext.training.data import TrainingData
from taxotext.training.fitting import training_set

RANDOM = np.random.default_rng(0)
CLASSES = np.arange(160) % 8
X = RANDOM.poisson(RANDOM.gamma(2, 0.3, (8, 20))[CLASSES]).astype(float)
Y = np.array([f"t{each // 2} > c{each}" for each in CLASSES])
COPIES = RANDOM.choice([0, 1, 1, 2, 6], len(Y))


def prepared(learner, weights):
    dataset = Dataset(CSR.from_matrix(X), [((f"c{each % 3}",),) for each in CLASSES])
    dataset = dataset.weighted(weights)
    recipe = Recipe.resolve(learner, "siblings", None, {"weighting": "none"})
    return training_set(TrainingData.of(dataset), recipe)[0]


def repeated():
    """`COPIES + 1` copies of each row, with the features numbered as for the rows themselves."""
    data, rows = prepared("svm", None), np.repeat(np.arange(len(Y)), COPIES + 1)
    batch = Batch(data.batch.featurizer, data.batch.vectors.take(rows))
    return replace(data, task=data.task.take(rows), batch=batch)


def solved(data, **parameters):
    negatives = data.recipe.select_negatives(data.task, data.batch.vectors, 1)
    family = Family.gather(data.task, data.batch.vectors, negatives, 0, 0, 3)
    fitted = svm.fit(family, C=0.01, prune=0, tolerance=1e-5, **parameters)
    return np.column_stack([fitted.weights.to_scipy(family.width).toarray(), fitted.bias])


@pytest.mark.parametrize("loss", ["hinge", "squared-hinge"])
def test_the_svm_is_scikit_learns(loss):
    data = prepared("svm", COPIES + 0.25)
    rows = data.batch.vectors.rows(WEIGHTED).to_scipy(data.batch.vectors.width).toarray()
    for child, found in enumerate(solved(data, loss=loss)):
        oracle = LinearSVC(C=0.01, loss=loss.replace("-", "_"), tol=1e-8, max_iter=10**5)
        oracle.fit(rows, child == CLASSES % 3, COPIES + 0.25)
        assert found == pytest.approx(np.append(oracle.coef_, oracle.intercept_), abs=5e-3)


def test_term_weights_count_copies():
    copied = repeated()
    first, second = (
        solved(data, loss="squared-hinge", term_weights=True)
        for data in (prepared("svm", COPIES + 1), copied)
    )
    assert first == pytest.approx(second, abs=5e-3)


@pytest.mark.parametrize(
    "settings",
    [
        {"learner": "nb"},
        {"learner": "nb", "variant": "as-described"},
        {"learner": "boost", "rounds": 4},
        {"learner": LogisticRegression(tol=1e-8, max_iter=1000)},
    ],
    ids=str,
)
def test_a_weight_is_that_many_copies(settings):
    def chances(*given):
        return HierarchicalClassifier(weighting=None, **settings).fit(*given).predict_proba(X)

    copied = chances(np.repeat(X, COPIES, axis=0), np.repeat(Y, COPIES))
    assert chances(X, Y, COPIES) == pytest.approx(copied, abs=1e-3)
    assert chances(X, Y, COPIES > 0) != pytest.approx(copied, abs=0.05)


def test_centroids_and_whitening_count_copies():
    weighted, copied = prepared("svm", COPIES + 1), repeated()
    first, second = (
        CentroidScorer.fit(data).propose(weighted.batch, Request(3)).likely
        for data in (weighted, copied)
    )
    assert first.data == pytest.approx(second.data, abs=1e-3)
    vectors, labels, ones = X.astype("f4"), weighted.task.labels, np.ones(len(Y), "f4")
    noisy = np.where(np.arange(len(Y))[:, None] < 10, vectors * np.arange(20), vectors)
    light = np.where(np.arange(len(Y)) < 10, 1e-6, 1).astype("f4")
    assert whitening(noisy, labels, light) == pytest.approx(
        whitening(vectors[10:], labels[10:], ones[10:]), abs=0.02
    )


@pytest.mark.parametrize("scale", [0.001, 1000])
def test_the_scale_does_not_matter_to_auto(scale):
    def chances(weights):
        return HierarchicalClassifier().fit(X, Y, weights).predict_proba(X)

    assert (chances(np.full(len(Y), scale)) == chances(None)).all()
    assert chances(COPIES * scale) == pytest.approx(chances(COPIES), abs=1e-4)


def test_validation_counts_as_its_effective_size():
    weights = 1000 * (COPIES + 1.0)
    data = replace(prepared("auto", weights), groups=np.arange(len(Y)))
    evidence = validation.evidence(data, validation.Validation(None, None, np.arange(len(Y)), None))
    assert evidence == pytest.approx(weights * weights.sum() / (weights @ weights))
    assert evidence.sum() < len(Y)


@pytest.mark.parametrize("heavy", ["Pets", "Food"])
def test_the_encoders_scorer_sides_with_the_heavier_row(pretrained, heavy):
    texts, labels = (
        ["rabbit", "rabbit", "dog", "cat", "bread", "rice"],
        ["Pets", "Food", "Pets", "Pets", "Food", "Food"],
    )
    weights = [1e6 if row < 2 and label == heavy else 1 for row, label in enumerate(labels)]
    model = HierarchicalClassifier().fit(texts, labels, weights)
    assert model.predict(["bunny"]).tolist() == [heavy]


@pytest.mark.parametrize(
    ("learner", "weights", "message"),
    [
        ("liblinear", COPIES, "cannot use row weights"),
        ("svm", COPIES[1:], "one number for each of the 160"),
        ("svm", COPIES * 0, "Every weight is zero"),
        *(
            ("svm", [1, 1, bad, *COPIES[3:]], "Document 2: the weight is")
            for bad in (-1, np.nan, np.inf, None, "x")
        ),
    ],
)
def test_refusals(learner, weights, message):
    with pytest.raises(InputError, match=message):
        HierarchicalClassifier(learner=learner).fit(X, Y, weights)


def test_the_command_line(taxotext, tmp_path):
    data, model = tmp_path / "data.csv", tmp_path / "m.taxo"
    rows = "text,label,Count\nred,A,1\nred,A,1\nred,B,7.5\nblue,A,1\nred,C,0\ngreen,,\n"
    data.write_text(rows)
    assert (
        "Left out 1 of 6 rows, whose weight is 0"
        in taxotext("train", data, "-o", model, "--weight", "count").err
    )
    (tmp_path / "new.csv").write_text("text\nred\n")
    assert "red,B," in taxotext("predict", model, tmp_path / "new.csv").out
    assert "cost" in taxotext("train", data, "-o", model, "--weight", "cost", expect=2).err
    data.write_text(rows + "red,A,\n")
    printed = taxotext("train", data, "-o", model, "--weight", "count", expect=2)
    assert "row 8: the weight is missing" in printed.err
