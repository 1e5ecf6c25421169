"""Verdicts follow the scores and their intervals, and the papers' own tables bear them out."""

import numpy as np
import pytest

from taxotext.reproduction.report import published
from taxotext.reproduction.report.findings import CLAIMS
from taxotext.reproduction.report.verdicts import FAILS, HOLDS, INCONCLUSIVE, UNTESTED, judge

BY_TEXT = {claim.text: claim for claims in CLAIMS.values() for claim in claims}
NOISE = np.random.default_rng(0).normal(size=1000) / 100
SVM, ADAPTIVE = "tradeoff/liblinear", "tradeoff/liblinear-adaptive-30"
LAST_LEVEL = "tradeoff/liblinear-nb-last-level"


def _published(corpus):
    return {
        f"{learner}/{policy}": dict(zip(published.MEASURES, values, strict=True))
        for (dataset, learner, policy), values in published.cells().items()
        if dataset == corpus
    }


def _levels(leads, deviation=0):
    noise = np.random.default_rng(0).permutation
    return [
        {"level": level, "svm": lead / 100, "nb": 0, "noise": deviation * noise(NOISE)}
        for level, lead in enumerate(leads, 1)
    ]


def _agreeing():
    """The papers' scores, and made-up ones for what they give only in words or in figures."""
    scores = _published(published.REUTERS)
    scores |= {c.replace("nb", "nb-no-rejection"): dict(scores[c]) for c in scores if "nb" in c}
    for cell, each in scores.items():
        each |= {"select_seconds": 0.0, "train_seconds": 1.0 if "siblings" in cell else 2.0}
    for variant, (accuracy, train, test) in published.TRADEOFF.items():
        costs = {"train_seconds": train, "predict_seconds": test, "model_bytes": test}
        share = {"naive_bayes_share": variant != "liblinear"}
        scores[f"tradeoff/{variant}"] = {"accuracy": accuracy / 100} | costs | share
    scores["neighbours"] = [{"k": 2, "difference": 0, "low": -0.01, "high": 0.01}]
    ratios = [{"level": at, "mean_r": at, "nodes": 1, "children": "2 to 5"} for at in (1, 2)]
    return scores | {"ratios": ratios, "levels": _levels([20, 15, 9, 2, 3])}


def _verdict(text, *change):
    *path, key, value = change
    place = scores = _agreeing()
    for step in path:
        place = place[step]
    place[key] = value
    return judge(BY_TEXT[text], scores).word


@pytest.mark.parametrize("corpus", [published.REUTERS, published.RCV1])
def test_paper_1s_claims_hold_on_its_own_tables(corpus):
    words = {claim.text: judge(claim, _published(corpus)).word for claim in CLAIMS["policies"]}
    # It prints no times, and gives the effect of k only as a plot.
    assert {text: word for text, word in words.items() if word != HOLDS} == {
        "It is still best without naive Bayes' rejection step": UNTESTED,
        "Siblings is cheapest": UNTESTED,
        "k hardly matters": UNTESTED,
    }


# For each claim in turn, one change that breaks it.
BREAKS = [
    ("treesvm/siblings", "micro_precision", 1),
    ("treeboost/all", "macro_recall", 1),
    ("treesvm/best-local", "micro_f1", 1),
    ("treenb/siblings", "micro_f1", 0.73),
    ("treenb-no-rejection/siblings", "micro_f1", 0.73),
    ("treesvm/all", "macro_f1", 1),
    ("treesvm/siblings", "micro_f1", 0.82),
    ("treesvm/siblings", "select_seconds", 9),
    ("treesvm/all", "macro_f1", 1),
    ("treesvm/all", "micro_f1", 0.5),
    ("treeboost/all", "micro_f1", 0),
    ("neighbours", [{"k": 2, "difference": -0.03, "low": -0.04, "high": -0.02}]),
    ("ratios", 0, "mean_r", 9),
    ("ratios", 0, "children", "16 to 50"),
    ("levels", _levels([28, 1, 49, 1, 1, 6])),
    ("levels", 4, "nb", 0.04),
    (LAST_LEVEL, "accuracy", 0.36),
    (ADAPTIVE, "accuracy", 0.34),
    (LAST_LEVEL, "accuracy", 1),
    (ADAPTIVE, "predict_seconds", 23),
    ("tradeoff/nb", "train_seconds", 40),
    ("tradeoff/nb", "predict_seconds", 23),
    ("tradeoff/nb", "model_bytes", 21),
]


@pytest.mark.parametrize(("text", "change"), list(zip(BY_TEXT, BREAKS, strict=True)))
def test_a_verdict_follows_the_scores(text, change):
    assert judge(BY_TEXT[text], _agreeing()).word == HOLDS
    assert _verdict(text, *change) == FAILS
    assert judge(BY_TEXT[text], {}).word == UNTESTED


@pytest.mark.parametrize(
    ("lead", "word"), [(2.2, HOLDS), (1.7, INCONCLUSIVE), (-1.7, INCONCLUSIVE), (-2.2, FAILS)]
)
def test_a_lead_within_two_standard_errors_is_inconclusive(lead, word):
    text = "Adaptive selection beats naive Bayes at the last level"
    scores = _agreeing() | {"noise": {f"accuracy {LAST_LEVEL} {ADAPTIVE}": NOISE.tolist()}}
    scores[ADAPTIVE]["accuracy"] = 0.324 + lead / 100
    assert judge(BY_TEXT[text], scores).word == word


@pytest.mark.parametrize(
    "case",
    [
        ("Naive Bayes predicts faster", "tradeoff/nb", "predict_seconds", 19),
        ("k hardly matters", "neighbours", 0, "high", 0.02),
        ("The SVM's lead shrinks with depth", "levels", _levels([5, 3], deviation=3)),
    ],
)
def test_noise_decides_nothing(case):
    assert _verdict(*case) == INCONCLUSIVE


@pytest.mark.parametrize("text", [text for text in BY_TEXT if text.startswith("Adaptive")])
def test_adaptive_selection_with_no_naive_bayes_node_is_not_tested(text):
    assert _verdict(text, ADAPTIVE, "naive_bayes_share", 0) == UNTESTED


def test_a_lower_tau_stands_in_where_the_papers_hands_nothing_over():
    scores = _agreeing()
    scores[ADAPTIVE.replace("30", "10")] = dict(scores[ADAPTIVE])
    scores[ADAPTIVE]["naive_bayes_share"] = 0
    verdict = judge(BY_TEXT["Adaptive selection buys time for a point of accuracy"], scores)
    assert (verdict.word, verdict.evidence[:7]) == (HOLDS, "tau 10:")
