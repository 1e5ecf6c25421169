"""The default on users' data: tiny, skewed, mislabelled, repeated, or beside the point."""

import csv
import json
import re

import numpy as np
import pytest
import tiny_encoder
from made_up import texts, trained
from real import PROJECT, published_taxonomy, table

from taxotext import HierarchicalClassifier, load
from taxotext.dataset import Dataset
from taxotext.evaluation.result import run_test
from taxotext.evaluation.scores import scores
from taxotext.model.predictor import Predictor
from taxotext.recipes import Recipe

with (PROJECT / "examples/tickets.csv").open(newline="") as file:
    TICKETS = {row["text"]: row["label"] for row in csv.DictReader(file)}

UNDERCONFIDENT = pytest.mark.xfail(reason="a known miss: 0.054, from confidences that are too low")


def result_of(train, test, learner="auto", taxonomy=None):
    return run_test(
        Predictor(trained(train, Recipe.resolve(learner), taxonomy, threads=2)), [test], 2
    )


def sample(name, seed, sizes):
    """`sizes[i]` training rows of each of as many classes, and up to 60 others of each to test."""
    data, random = table(name), np.random.default_rng(seed)
    classes = np.unique(list(map(str, data.labels)), return_inverse=True)[1]
    chosen = random.choice(np.flatnonzero(np.bincount(classes) > 70), len(sizes), replace=False)
    rows = [random.permutation(np.flatnonzero(classes == each)) for each in chosen]
    parts = [(own[:size], own[size : size + 60]) for own, size in zip(rows, sizes, strict=True)]
    return [data.take(np.concatenate(side)) for side in zip(*parts, strict=True)]


def test_six_rows_are_their_own_labels():
    words = ("crushed", "two-factor", "courier", "consent", "locked", "bent")
    reported = [next(text for text in TICKETS if word in text.lower()) for word in words]
    drawn = [np.random.default_rng(seed).choice(list(TICKETS), 6, False) for seed in range(20)]
    for rows in (reported, *drawn):
        labels = [TICKETS[row] for row in rows]
        assert list(HierarchicalClassifier().fit(rows, labels).predict(rows)) == labels


@pytest.mark.parametrize("name", ["banking77", "hwu64"])
@pytest.mark.parametrize(
    "sizes", [[1] * 6, [3] * 2, [2] * 12, [5] * 8, [50] * 4, [50, 20, 8, 3, 2, 1, 1]], ids=str
)
def test_few_or_skewed_rows_are_never_clearly_worse_than_the_svm_nor_sure_and_wrong(name, sizes):
    gains, sure = [], []
    for seed in range(8):
        train, test = sample(name, seed, sizes)
        result = result_of(train, test)
        gains.append(result.correct.mean() - result_of(train, test, "svm").correct.mean())
        sure += result.correct[result.answers.data >= 0.9].tolist()
    assert np.mean(gains) > -0.01
    assert min(gains) > -0.08
    assert np.mean(sure) > 0.85


@pytest.mark.parametrize("fault", ["wrong labels", "a template", "inner labels"])
def test_dirty_data_stays_accurate_and_honest(fault):
    train, test = sample("clinc150", 0, [20] * 40)
    some = np.random.default_rng(0).random(len(train)) < 0.1
    labels = {
        "wrong labels": train.labels[::-1],
        "inner labels": [(row[0][:1],) for row in train.labels],
    }.get(fault, train.labels)
    mixed = [(labels if dirty else train.labels)[at] for at, dirty in enumerate(some)]
    train = Dataset(train.documents, mixed)
    if fault == "a template":
        wrap = "Dear support team, I write about this: {}. Kind regards. Sent from my phone".format
        train, test = (Dataset([*map(wrap, each.documents)], each.labels) for each in (train, test))
    result = result_of(train, test)
    assert result.correct.mean() > result_of(train, test, "svm").correct.mean() - 0.01
    assert result.answers.data.mean() < result.correct.mean() + 0.03


@pytest.mark.parametrize("learner", ["auto", "svm"])
@pytest.mark.parametrize("odd", [1, 60])
def test_a_few_rows_with_two_labels_cost_under_a_point(learner, odd):
    data = table("naics2022")
    train, test = data.take(np.arange(0, 16000, 8)), data.take(np.arange(1, 16000, 4))
    labels = [row + train.labels[at - 999] * (at < odd) for at, row in enumerate(train.labels)]
    clean, dirty = (
        result_of(each, test, learner) for each in (train, Dataset(train.documents, labels))
    )
    assert np.diff(dirty.answers.indptr).all()
    assert scores(dirty)["micro_f1"] > scores(clean)["micro_f1"] - 0.01


def test_the_summary_names_the_row_with_two_labels(taxotext, tmp_path):
    rows = [f"{text},{label}" for text, label in zip(*texts(240), strict=True)]
    (tmp_path / "a.csv").write_text("\n".join(["text,label", *rows, "speakers,Audio|Video"]))
    printed = taxotext("train", tmp_path / "a.csv", "-o", tmp_path / "model").err
    assert re.search(r"1 row has several labels.*row 242", printed)


def test_where_every_row_has_a_label_so_has_every_answer_and_a_least_confidence_moves_the_bar():
    train, test = table("onet-soc").take(np.arange(0, 34000, 4)), table("onet-soc", "test")
    model = Predictor(trained(train, Recipe.resolve(), threads=2))
    usual, strict, lax = (model.predict(test.documents, None, p) for p in (None, 0.9, 0.05))
    assert np.diff(usual.indptr).all()
    assert not np.diff(strict.indptr).all()
    assert len(lax.indices) > 1.5 * len(usual.indices)


def test_near_duplicates_flatter_neither_the_holdout_nor_the_confidence(taxotext, tmp_path):
    data = table("banking77")
    order = np.random.default_rng(0).permutation(len(data))
    train, new = data.take(np.tile(order[:400], 5)), data.take(order[400:2400])
    for name, part in (("train.csv", train), ("new.csv", new)):
        with (tmp_path / name).open("w", newline="") as file:
            rows = enumerate(zip(part.documents, part.labels, strict=True), 31337)
            lines = [(f"Ticket {7 * at}: {text}", label[0][0]) for at, (text, label) in rows]
            csv.writer(file).writerows([("text", "label"), *lines])
    model = tmp_path / "model"
    printed, said = taxotext("train", tmp_path / "train.csv", "-o", model, "--holdout", 0.3)
    held_out = float(re.search(r"accuracy +([\d.]+)", printed)[1])
    scored = json.loads(taxotext("evaluate", model, tmp_path / "new.csv", "--json").out)
    assert held_out == pytest.approx(scored["accuracy"], abs=0.09)
    assert scored["calibration_error"] < 0.06
    assert "100% of the rows repeat others" in said


@pytest.mark.parametrize(
    ("name", "part"),
    [("naics2022", "train-1000")]
    + [(name, f"train-{size}") for name in ("clinc150", "hwu64") for size in (5, 10)]
    + [("banking77", "train-10"), pytest.param("banking77", "train-5", marks=UNDERCONFIDENT)],
)
def test_few_examples_are_calibrated(name, part):
    result = result_of(table(name, part), table(name, "test"), taxonomy=published_taxonomy(name))
    assert scores(result)["calibration_error"] <= 0.05


def test_it_is_unsure_of_texts_from_elsewhere():
    model = HierarchicalClassifier().fit(list(TICKETS), list(TICKETS.values()))
    assert model.predict_top_k(["xq zzkj vvb qqq wwz data"], 1)[0][0][1] < 0.5
    backed_off = model.predict(table("uscode", "test").documents[::4], min_confidence=0.8)
    assert np.mean([label is not None for label in backed_off]) < 0.02


def test_a_model_holds_no_index_of_documents_and_no_lone_long_number(tmp_path):
    documents, labels = texts()
    documents[0] += " 7654321 k98765"
    documents[3:6] = [f"{text} 13579" for text in documents[3:6]]
    HierarchicalClassifier().fit(documents, labels).save(tmp_path / "model")
    assert b"examples.entries" not in (tmp_path / "model").read_bytes()
    featurizer = load(tmp_path / "model").model_.featurizer

    def stored(word):
        return featurizer.by_key(featurizer.analyzer.count([word]).keys)[0] > 0

    assert list(map(stored, ["7654321", "k98765", "13579"])) == [False, False, True]


def test_kept_examples_let_explain_point_to_rows(taxotext, tmp_path):
    data, model = PROJECT / "examples/tickets.csv", tmp_path / "model"
    taxotext("train", data, "-o", model, "--keep-examples")
    printed = taxotext("explain", model, list(TICKETS)[4]).out
    assert "tickets.csv, row 6  " in printed.partition("most similar")[2].splitlines()[1]


@pytest.mark.parametrize("joint", [" ", "-", ".", " \u2013 ", "\u00a0", ""])
def test_no_part_of_a_number_that_one_document_has_is_stored(joint):
    documents, labels = texts(30)
    cards = np.random.default_rng(0).choice(np.arange(1000, 9999), (30, 4), replace=False)
    typed = [
        f"{text} card {joint.join(map(str, card))}"
        for text, card in zip(documents, cards, strict=True)
    ]
    featurizer = (
        HierarchicalClassifier().fit([*typed, "model 2024"], [*labels, labels[0]]).model_.featurizer
    )
    assert not len(featurizer.transform([f"{group}" for group in cards.ravel()]).rows(1).indices)
    assert len(featurizer.transform(["2024"]).rows(1).indices)


def test_a_missing_text_is_never_accepted(tmp_path):
    documents, labels = texts(600)
    rows = [at for at, label in enumerate(labels) if label == labels[0] or at < 12]
    model = HierarchicalClassifier(encoder=tiny_encoder.write(tmp_path / "tiny"))
    model.fit([documents[at] for at in rows], [labels[at] for at in rows])
    missing = [None, float("nan"), "", " "]
    clear = "guitar melody concert album singer"
    assert model.decide([clear, *missing, "🙂"], 0.8).accepted.tolist() == [True] + [False] * 5
