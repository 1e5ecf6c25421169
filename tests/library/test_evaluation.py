import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import metrics

from taxotext._kernels.csr import CSR
from taxotext.evaluation.confidence import calibration_error, coverage
from taxotext.evaluation.errors import confusions, disagreements
from taxotext.evaluation.pictures import boxes, coverage_curve
from taxotext.evaluation.result import EvaluationResult, Truth
from taxotext.evaluation.scores import by_category, by_level, scores
from taxotext.model.conventions import LabelStyle
from taxotext.taxonomy import LabelSyntax, Taxonomy

TAXONOMY = Taxonomy.from_paths(["a > x", "a > y", "b > z"])


def result(*rows):
    """From (true label, predicted label, confidence)."""
    truth, given, confidences = zip(*rows, strict=True)
    nodes = [TAXONOMY.find(LabelSyntax().parse(label)[0]) for label in given]
    labels = [LabelSyntax().parse(label) for label in truth]
    answers = CSR.of(range(len(rows) + 1), nodes, confidences)
    return EvaluationResult.of(Truth.of(TAXONOMY, labels, LabelStyle(), False), answers)


FOUR = result(
    ("a > x", "a > x", 0.95),
    ("a > x", "a > y", 0.85),
    ("b > z", "a > y", 0.25),
    ("b > z", "b > z", 0.25),
)


@given(st.integers(0, 999), st.sampled_from([0, 1]))
def test_flat_scores_are_scikit_learns(seed, zero_division):
    flat = Taxonomy.from_paths("abcdef")
    truth, predicted = np.random.default_rng(seed).random((2, 12, 7)) < [
        0,
        0,
        0.05,
        0.1,
        0.3,
        0.5,
        0.9,
    ]
    ours = scores(
        EvaluationResult(flat, sparse.csr_array(truth), CSR.from_matrix(predicted), np.arange(12)),
        np.arange(1, 7),
        zero_division,
    )
    for mean in ("micro", "macro"):
        expected = metrics.precision_recall_fscore_support(
            truth[:, 1:], predicted[:, 1:], average=mean, zero_division=zero_division
        )
        assert [ours[f"{mean}_{name}"] for name in ("precision", "recall", "f1")] == pytest.approx(
            expected[:3]
        )
    assert ours["accuracy"] == pytest.approx(metrics.accuracy_score(truth, predicted))


def test_hierarchical_scores_count_ancestors():
    assert scores(FOUR)["hierarchical_f1"] == pytest.approx(5 / 8)
    assert [row["micro_f1"] for row in by_level(FOUR)] == pytest.approx([3 / 4, 2 / 4])
    first = by_category(FOUR, np.arange(6))[0]
    assert (first["category"], first["true_positives"], first["false_positives"]) == ("a", 2, 1)


def test_a_label_that_only_the_test_set_has_is_a_miss_in_the_macro_average():
    found = scores(result(("a > x", "a > x", 1), ("a > new", "a > x", 1)))
    assert (found["accuracy"], found["macro_f1"]) == pytest.approx((0.5, (2 / 3 + 0) / 2))


def test_confidence_measures():
    assert calibration_error(FOUR) == pytest.approx((0.05 + 0.85 + 0.5) / 4)
    rows = {row["min_confidence"]: (row["coverage"], row["accuracy"]) for row in coverage(FOUR)}
    assert (rows[0], rows[0.5], rows[0.9]) == ((1, 0.5), (0.5, 0.5), (0.25, 1))
    assert 0.99 not in rows


def test_confusions_and_disagreements():
    names = [
        (TAXONOMY.names[true], TAXONOMY.names[given], count)
        for true, given, count in confusions(FOUR, 5)
    ]
    assert names == [("x", "y", 1), ("z", "y", 1)]
    assert disagreements(FOUR).tolist() == [1]


def test_the_coverage_curve_keeps_tied_confidences_together():
    assert coverage_curve(FOUR) == [(0.25, 1), (0.5, 0.5), (1, 0.5)]


def test_the_picture_of_a_taxonomy_joins_small_categories():
    assert [(box.name, box.top, box.height, box.f1) for box in boxes(FOUR)][:2] == [
        ("a", 0, 0.5, 0.8),
        ("x", 0, 0.5, 2 / 3),
    ]
    drawn = boxes(result(*((f"a > {n}", "a > x", 1) for n in range(1000))))
    assert [box.name for box in drawn] == ["a", "1,000 smaller categories"]
