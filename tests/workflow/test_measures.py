"""What verdicts and figures rest on: the time of a prediction, and the axes."""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest

from taxotext.reproduction import plan
from taxotext.reproduction.jobs import evaluate
from taxotext.reproduction.report import figures
from taxotext.reproduction.report.results import FIGURES


@pytest.mark.parametrize(("runs", "charged"), [([5, 1], 1), ([5, 0.06, 0.05], 0.05)])
def test_a_block_is_charged_its_quickest_warm_run(monkeypatch, runs, charged):
    left, clock = list(runs), []
    monkeypatch.setattr(evaluate, "process_seconds", lambda: sum(clock))
    _, first, quickest = evaluate.timed(lambda: clock.append(left.pop(0)))
    assert (first, quickest, len(left)) == pytest.approx((5, charged, 0))


def test_table_2_has_the_papers_svm_and_ours_apart():
    config, mixed = {"tradeoff": {"svm": {"C": 1}}}, "liblinear-adaptive-30"
    given = {
        name: plan.variant_of(config, name)[1]
        for name in ("svm", "adaptive-30", "nb-last-level", "liblinear", "svm-pruned", mixed)
    }
    assert [name for name, each in given.items() if each["prune"]] == ["svm-pruned"]
    assert given["liblinear"]["solver"] == given[mixed]["solver"] == "primal"
    assert (given[mixed]["below"], given["adaptive-30"]["below"]) == ("liblinear", "svm")


@pytest.mark.parametrize("name", [name for name in FIGURES if name.startswith("paper")])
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
        "levels": [{"level": at, "svm": 0.2, "nb": 0.1, "noise": [0.1, -0.1]} for at in levels],
        "solver": "svm",
        "sweep": [
            {"tau": tau, "accuracy": at / 90, "train_seconds": at * seconds}
            for at, tau in enumerate(map(str, [0, 1, 2, 5, 10, 20, 30, 45, 60, 90, np.inf]))
        ],
    }
    drawn = []
    monkeypatch.setattr(figures, "save", lambda figure, _: drawn.append(figure))
    results = SimpleNamespace(datasets=lambda _: "ab", files=lambda _: "f", read=lambda *_: stored)
    figures.draw(results, name, [])
    drawn[0].draw_without_rendering()
    for axes in drawn[0].axes:
        for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
            boxes = [label.get_window_extent().padded(1) for label in labels]
            assert len(boxes) > 1
            assert not any(one.overlaps(other) for one, other in pairwise(boxes))
