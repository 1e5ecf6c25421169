"""The default with the real encoder, on real data."""

import csv

import numpy as np
import pytest
from made_up import trained
from real import PROJECT, corpus, table
from threadpoolctl import threadpool_limits

from taxotext import HierarchicalClassifier
from taxotext.evaluation.result import run_test
from taxotext.model.predictor import Predictor
from taxotext.recipes import Recipe

pytestmark = pytest.mark.usefixtures("pretrained")

with (PROJECT / "examples/tickets.csv").open(newline="") as file:
    TICKETS = {row["text"]: row["label"] for row in csv.DictReader(file)}


@pytest.mark.parametrize(
    ("name", "rows", "floor"), [("banking77-5", 385, 0.8), ("naics2022", 0, 0.5)]
)
def test_accuracy_floors(name, rows, floor):
    train, test, taxonomy = corpus(name)
    model = trained(train.take(np.arange(rows)), Recipe.resolve(), taxonomy, threads=2)
    assert run_test(Predictor(model), [test], 2).correct.mean() >= floor


def test_six_rows_are_their_own_labels():
    words = ("crushed", "two-factor", "courier", "consent", "locked", "bent")
    reported = [next(text for text in TICKETS if word in text.lower()) for word in words]
    drawn = [np.random.default_rng(seed).choice(list(TICKETS), 6, False) for seed in range(2)]
    for rows in (reported, *drawn):
        labels = [TICKETS[row] for row in rows]
        model = HierarchicalClassifier().fit(rows, labels)
        assert model.model_.encoder
        assert list(model.predict(rows)) == labels


def test_it_is_unsure_of_texts_from_elsewhere():
    model = HierarchicalClassifier().fit(list(TICKETS), list(TICKETS.values()))
    assert model.model_.encoder
    backed_off = model.predict(table("uscode", "test").documents[::8], min_confidence=0.8)
    # Words alone are sure of the second, from its "how do I".
    for text in ("xq zzkj vvb qqq wwz data", "how do I cook pasta with this pan"):
        assert model.predict_top_k([text], 1)[0][0][1] < 0.5
    assert np.mean([label is not None for label in backed_off]) < 0.02


def test_the_model_does_not_depend_on_the_threads_of_blas(tmp_path):
    for threads in (1, 2):
        with threadpool_limits(threads, "blas"):
            model = HierarchicalClassifier().fit(list(TICKETS), list(TICKETS.values()))
        model.save(tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
