"""The claims of Babbar et al. (2012), each as a test of one data set's scores."""

import re
from functools import partial
from itertools import product
from statistics import fmean
from typing import Any

import numpy as np

from taxotext.evaluation.significance import Difference
from taxotext.reproduction.report.verdicts import (
    TIE,
    TIMED,
    Claim,
    Finding,
    Margin,
    NothingToTestError,
    Scores,
    exact,
    lead,
    margins,
    saving,
    weakest,
)

_NB, _TAU, _POINTS = "tradeoff/nb", 30, "+z.1f"


def _prefix(scores: Scores) -> str:
    """Claims are about the rows with the paper's solver, or ours if those were not run."""
    papers = "tradeoff/liblinear-"
    return papers if any(cell.startswith(papers) for cell in scores) else "tradeoff/"


def _svm(scores: Scores) -> str:
    return "tradeoff/liblinear" if "liblinear" in _prefix(scores) else "tradeoff/svm"


def _mixed(scores: Scores, pattern: str) -> list[str]:
    """Return the cells of such variants that have a naive Bayes node."""
    cells = [cell for cell in scores if re.fullmatch(_prefix(scores) + pattern, cell)]
    return [cell for cell in cells if scores[cell]["naive_bayes_share"]]


def _adaptive(scores: Scores) -> tuple[str, str]:
    """Return the cell, and its tau: the greatest up to the paper's that hands a node over."""
    cells = {float(cell.rpartition("-")[2]): cell for cell in _mixed(scores, r"adaptive-[\d.]+")}
    if (tau := max((tau for tau in cells if tau <= _TAU), default=None)) is None:
        raise NothingToTestError(f"no variant with tau up to {_TAU} has a naive Bayes node")
    return cells[tau], f"tau {tau:g}"


def _points(scores: Scores, first: str, second: str, allowed: float = 0) -> Difference:
    value, noise = lead(scores, "accuracy", [(first, second)], allowed)
    return Difference(100 * value, 100 * noise)


def level_leads(levels: list[dict[str, Any]]) -> dict[int, Difference]:
    """Return the SVM's lead over naive Bayes at each level, in points."""
    return {
        row["level"]: Difference(100 * (row["svm"] - row["nb"]), 100 * np.array(row["noise"]))
        for row in levels
    }


def _upper_less_lower(by_level: dict[int, Difference]) -> list[Margin]:
    """Compare each level in the upper half with each in the lower. A middle one is in neither."""
    levels, half = [by_level[level] for level in sorted(by_level)], len(by_level) // 2
    if not half:
        raise NothingToTestError("there are fewer than two levels")
    pairs = enumerate(product(levels[:half], levels[-half:]))
    return margins(
        {str(at): Difference(a.value - b.value, a.noise - b.noise) for at, (a, b) in pairs}
    )


def _r_grows(scores: Scores) -> Finding:
    rows, means = scores["ratios"], {}
    for level in sorted({row["level"] for row in rows}):
        pairs = [(row["mean_r"], row["nodes"]) for row in rows if row["level"] == level]
        means[level] = fmean(*zip(*pairs, strict=True))
    found = _upper_less_lower({level: exact(-mean) for level, mean in means.items()})
    return found, "by level " + ", ".join(f"{mean:.1f}" for mean in means.values())


def _small_families(scores: Scores) -> Finding:
    rows = scores["ratios"]
    if not (total := sum(row["nodes"] for row in rows)):
        raise NothingToTestError("no node has two children")
    share = sum(row["nodes"] for row in rows if row["children"] in ("2 to 5", "6 to 15")) / total
    return margins({"share": exact(share - 0.95 + TIE)}), f"{share:.1%} of {total:,}"


def _lead_shrinks(scores: Scores) -> Finding:
    leads = level_leads(scores["levels"])
    shown = ", ".join(f"{each.value:{_POINTS}}" for each in leads.values())
    return _upper_less_lower(leads), f"by level {shown}"


def _bayes_never_wins(scores: Scores) -> Finding:
    if not (leads := level_leads(scores["levels"])):
        raise NothingToTestError("no node has two children")
    named = {f"level {at}": it._replace(value=it.value + TIE) for at, it in leads.items()}
    return weakest(named, _POINTS)


def _svm_is_best(scores: Scores) -> Finding:
    rivals = [_NB, *_mixed(scores, "(adaptive-.*|nb-last-level)")]
    leads = {
        f"points over {cell.partition('/')[2]}": _points(scores, _svm(scores), cell, TIE)
        for cell in rivals
    }
    return weakest(leads, _POINTS)


def _buys_time(scores: Scores) -> Finding:
    (cell, tau), svm = _adaptive(scores), _svm(scores)
    _, shown = weakest({"points": _points(scores, cell, svm)}, _POINTS)
    accuracy = margins({"points": _points(scores, cell, svm, 0.01)})
    time = saving(scores[cell]["train_seconds"], scores[svm]["train_seconds"])
    return [*accuracy, time], f"{tau}: {shown}; training x{1 - time.value:.2f}"


def _beats_last_level(scores: Scores) -> Finding:
    cell, tau = _adaptive(scores)
    points = _points(scores, cell, _prefix(scores) + "nb-last-level")
    return weakest({f"{tau}: points": points}, _POINTS)


def _faster(key: str, cell: str | None, scores: Scores) -> Finding:
    """`cell` is by default the adaptive one."""
    time = saving(scores[cell or _adaptive(scores)[0]][key], scores[_svm(scores)][key])
    return [time], f"x{1 - time.value:.2f} the SVM's time"


def _bayes_is_smaller(scores: Scores) -> Finding:
    bayes, svm = (scores[cell]["model_bytes"] / 1e6 for cell in (_NB, _svm(scores)))
    return margins({"size": exact(svm - bayes)}), f"{bayes:,.2f} MB against {svm:,.2f}"


_HALVES = "at each level of the lower half than at each of the upper."
_WITH = f"With tau {_TAU}, or the next lower one if that hands no node to naive Bayes."
CLAIMS = [
    Claim("r grows with depth", f"Its mean is larger {_HALVES}", _r_grows),
    Claim(
        "Nearly all families are small",
        "At least 95% have 2 to 15 children. The paper has almost 97%.",
        _small_families,
    ),
    Claim("The SVM's lead shrinks with depth", f"It is smaller {_HALVES}", _lead_shrinks),
    Claim(
        "Naive Bayes never beats the SVM", "At any level, given the true parent.", _bayes_never_wins
    ),
    Claim("The SVM everywhere is the most accurate", "Of the rows of Table 2.", _svm_is_best),
    Claim(
        "Adaptive selection buys time for a point of accuracy",
        f"{_WITH} Less training time, and at most a point lost. {TIMED}",
        _buys_time,
    ),
    Claim("Adaptive selection beats naive Bayes at the last level", _WITH, _beats_last_level),
    Claim(
        "Adaptive selection predicts faster",
        f"{_WITH} {TIMED}",
        partial(_faster, "predict_seconds", None),
    ),
    Claim("Naive Bayes trains faster", TIMED, partial(_faster, "train_seconds", _NB)),
    Claim("Naive Bayes predicts faster", TIMED, partial(_faster, "predict_seconds", _NB)),
    Claim("Naive Bayes models are smaller", "In bytes of the file.", _bayes_is_smaller),
]
