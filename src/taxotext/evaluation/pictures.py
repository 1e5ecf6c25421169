"""What the pictures of `evaluate --report` show. `templates/pictures.html` draws them."""

from typing import NamedTuple

import numpy as np

from taxotext.evaluation.result import EvaluationResult
from taxotext.evaluation.scores import Counts, with_ancestors
from taxotext.taxonomy import ROOT

MOST_LEVELS = 6
_LEAST_SHARE = 1 / 160  # of the height, so that each box has room for its name
_POINTS = 200
_SHADES = [(214, 96, 40), (247, 240, 214), (66, 146, 198)]  # for F1 of 0, 0.5 and 1


class Box(NamedTuple):
    """A category, or several small ones together. `top` and `height` are shares of the picture."""

    level: int
    top: float
    height: float
    name: str
    documents: int
    f1: float


def shade(f1: float) -> str:
    channels = (np.interp(f1, [0, 0.5, 1], channel) for channel in zip(*_SHADES, strict=True))
    return "#" + "".join(f"{round(float(channel)):02x}" for channel in channels)


def coverage_curve(result: EvaluationResult) -> list[tuple[float, float]]:
    """Return (coverage, accuracy) for falling thresholds, as `confidence.coverage` has them."""
    answers = result.answers
    if not len(answers.data):
        return []
    rising = np.argsort(answers.data, kind="stable")
    confidences, right = answers.data[rising], result.correct[rising][::-1].cumsum()[::-1]
    best = np.sort(answers.ranked().head(1).data)
    thresholds = np.unique(
        np.quantile(confidences, np.linspace(0, 0.99, _POINTS), method="nearest")
    )
    firsts = confidences.searchsorted(thresholds[::-1])
    covered = (len(best) - best.searchsorted(thresholds[::-1])) / result.size
    return list(
        zip(covered.tolist(), (right[firsts] / (len(right) - firsts)).tolist(), strict=True)
    )


def boxes(result: EvaluationResult) -> list[Box]:
    """Return an icicle plot of the top levels: children share out their primary parent's height."""
    counts, taxonomy = with_ancestors(result), result.taxonomy
    drawn: list[Box] = []

    def draw(parent: int, level: int, top: float, height: float) -> None:
        family = taxonomy.family(parent)
        family = family[counts.true[family] > 0]
        family = family[np.argsort(-counts.true[family], kind="stable")]
        whole = max(counts.true[family].sum(), counts.true[parent], 1)
        heights = counts.true[family] * height / whole
        large = int(np.count_nonzero(heights >= _LEAST_SHARE))
        large += large + 1 == len(family)  # one alone keeps its name
        for node, own in zip(family[:large].tolist(), heights.tolist(), strict=False):
            drawn.append(_box(level, top, own, taxonomy.title(node), counts.only(np.array([node]))))
            if level + 1 < MOST_LEVELS and own >= _LEAST_SHARE:
                draw(node, level + 1, top, own)
            top += own
        if len(rest := family[large:]):
            name = f"{len(rest):,} smaller categories"
            drawn.append(_box(level, top, float(heights[large:].sum()), name, counts.only(rest)))

    draw(ROOT, 0, 0.0, 1.0)
    return drawn


def _box(level: int, top: float, height: float, name: str, counts: Counts) -> Box:
    return Box(level, top, height, name, int(counts.true.sum()), float(counts.pooled().f1()))
