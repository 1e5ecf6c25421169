import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import texts, trained
from real import corpus
from scipy.stats import binomtest, norm

from taxotext import HierarchicalClassifier, load
from taxotext.errors import InputError
from taxotext.evaluation.result import run_test
from taxotext.model.predictor import Predictor
from taxotext.model.validation import PrecisionCurve
from taxotext.recipes import Recipe


@given(st.integers(0, 99), st.integers(25, 300), st.sampled_from([0.7, 0.9, 0.95]))
def test_the_threshold_is_the_lowest_whose_wilson_bound_has_the_precision(seed, size, precision):
    random = np.random.default_rng(seed)
    confidences = random.integers(4, 17, size) / 16
    right = random.random(size) < confidences
    floor = max(0.4, 1 - 2 * (1 - precision))
    levels = {min(np.floor(1000 * each) / 1000, 0.999) for each in confidences if each >= floor}

    def supports(level):
        sure = right[confidences >= level]
        interval = binomtest(sure.sum(), len(sure)).proportion_ci(2 * norm.cdf(1.5) - 1, "wilson")
        return len(sure) >= 25 and interval.low >= precision

    curve = PrecisionCurve.of(confidences, right, np.ones(size))
    if expected := min(filter(supports, levels), default=None):
        assert curve.threshold(precision) == pytest.approx(expected)
        assert curve.coverage(precision) == pytest.approx((confidences >= expected).mean())
    else:
        with pytest.raises(InputError, match="cannot support"):
            curve.threshold(precision)


@pytest.mark.parametrize(("name", "precision"), [("banking77", 0.95), ("onet-soc", 0.8)])
def test_accepted_test_rows_have_the_precision_and_the_share_that_was_promised(name, precision):
    train, test, taxonomy = corpus(name)
    model = trained(train, Recipe.resolve(given={"encoder": "none"}), taxonomy, threads=2)
    predictor = Predictor(model)
    result, answers = run_test(predictor, [test], 2), predictor.predict(test.documents, threads=2)
    accepted = predictor.accepted(answers, precision)
    right = (result.truth != result.predicted).sum(axis=1) == 0
    assert right.mean() < precision - 0.03 < precision - 0.01 < right[accepted].mean()
    assert accepted.mean() == pytest.approx(model.validation.coverage(precision), abs=0.06)
    guesses = predictor.predict(test.documents, top_k=5, threads=2)
    assert (predictor.accepted(guesses, precision) == accepted).mean() > 0.99


def test_the_estimator_accepts_alike_after_saving_and_reviews_what_is_unfamiliar(tmp_path):
    HierarchicalClassifier().fit(*texts(200)).save(tmp_path / "m.taxo")
    labels, accepted = load(tmp_path / "m.taxo").decide([texts()[0][0], "xq zzkj"], precision=0.9)
    assert (len(labels), accepted.tolist()) == (2, [True, False])


@pytest.mark.parametrize(
    ("options", "size", "precision", "message"),
    [
        ({"learner": "svm"}, 60, 0.9, "has no validation"),
        ({}, 12, 0.9, "cannot support"),
        ({}, 60, 0.999, "Ask for 0.9"),
        ({}, 60, 95, "such as 0.95"),
    ],
)
def test_what_cannot_be_promised_is_refused(options, size, precision, message):
    with pytest.raises(InputError, match=message):
        HierarchicalClassifier(**options).fit(*texts(size)).decide(["a"], precision=precision)


def test_train_and_inspect_say_what_to_expect(taxotext, project, tmp_path):
    said = taxotext("train", project / "examples/tickets.csv", "-o", tmp_path / "m.taxo").err
    [line] = [line for line in said.splitlines() if line.startswith("Expect an accuracy")]
    assert line in taxotext("inspect", tmp_path / "m.taxo").out


def test_validation_on_hard_rows_still_accepts_a_pools_easy_ones():
    random = np.random.default_rng(0)
    hard, pool = random.uniform(0.1, 0.87, 2000), random.beta(3, 0.6, 2000)
    curve = PrecisionCurve.of(hard, random.random(2000) < hard - 0.08, np.ones(2000))
    assert not curve.supports(0.9)
    forecast = curve.for_rows(pool, np.ones(2000))
    assert forecast.coverage(0.9) == np.mean(pool >= forecast.threshold(0.9)) > 0.5
    assert 1 - np.mean(1.5 * (1 - pool[pool >= forecast.threshold(0.9)])) >= 0.9
