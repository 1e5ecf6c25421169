"""What verdicts and figures rest on: resampled scores, the time of a prediction, and the axes."""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import precision_recall_fscore_support

from taxotext.evaluation.bootstrap import resampled_scores
from taxotext.reproduction import plan
from taxotext.reproduction.jobs import evaluate
from taxotext.reproduction.report import figures


def test_resampled_scores_start_at_scikit_learns_and_spread_as_a_proportion_does():
    random = np.random.default_rng(0)
    truth = np.eye(4, dtype=bool)[random.integers(4, size=500)]
    given = truth ^ (random.random(truth.shape) < 0.2)
    scores = resampled_scores(sparse.csr_array(truth), {"a": sparse.csr_array(given)}, 2000, 0)["a"]
    for mean in ("micro", "macro"):
        expected = precision_recall_fscore_support(truth, given, average=mean)[:3]
        found = [scores[f"{mean}_{name}"][0] for name in ("precision", "recall", "f1")]
        assert found == pytest.approx(expected)
    recall, *resamples = scores["micro_recall"]
    assert np.std(resamples) == pytest.approx(np.sqrt(recall * (1 - recall) / 500), rel=0.1)


@pytest.mark.parametrize(("runs", "charged"), [([5, 1], 1), ([5, 0.06, 0.05], 0.05)])
def test_a_block_is_charged_its_quickest_warm_run(monkeypatch, runs, charged):
    left, clock = list(runs), []
    monkeypatch.setattr(evaluate, "process_seconds", lambda: sum(clock))
    _, first, quickest = evaluate.timed(lambda: clock.append(left.pop(0)))
    assert (first, quickest, len(left)) == pytest.approx((5, charged, 0))


def test_table_2_has_the_papers_svm_and_ours_apart():
    config = {"tradeoff": {"svm": {"C": 1}}}
    given = {
        name: plan.variant_of(config, name)[1]
        for name in ("svm", "adaptive-30", "nb-last-level", "liblinear", "svm-pruned")
    }
    assert [name for name, each in given.items() if each["prune"]] == ["svm-pruned"]
    assert given["liblinear"]["solver"] == "primal"


@pytest.mark.parametrize("name", [name for name in figures.FIGURES if name.startswith("paper")])
@pytest.mark.parametrize("seconds", [0.0123, 0.17, 123456])
def test_no_tick_labels_collide(monkeypatch, name, seconds):
    ends = {"f1": 0.5, "difference": 0.001, "low": -0.0004, "high": 0.002}
    levels = range(1, 15)
    stored = {
        "neighbours": [
            {"k": k, "measure": f"{mean}_f1"} | ends
            for mean in ("micro", "macro")
            for k in range(1, 21)
        ],
        "ratios": [{"level": at, "mean_r": at, "children": "2 to 5"} for at in levels],
        "levels": [{"level": at, "leads": [0.1, 0, 0.2]} for at in levels],
        "sweep": [
            {"tau": at, "naive_bayes_share": at, "accuracy": at / 9, "train_seconds": at * seconds}
            for at in (1, 2)
        ],
    }
    drawn = []
    monkeypatch.setattr(figures, "save", lambda figure, _: drawn.append(figure))
    figures.draw(SimpleNamespace(datasets=lambda _: "ab", read=lambda *_: stored), name, [])
    drawn[0].draw_without_rendering()
    for axes in drawn[0].axes:
        for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
            boxes = [label.get_window_extent().padded(1) for label in labels]
            assert len(boxes) > 1
            assert not any(one.overlaps(other) for one, other in pairwise(boxes))
