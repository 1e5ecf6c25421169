"""Whether confidences can be trusted, and what a threshold on them buys."""

import numpy as np

from taxotext.evaluation.outcome import Outcome

THRESHOLDS = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_BINS = 10


def calibration_error(outcome: Outcome) -> float:
    """The expected calibration error of the predicted labels, in ten bins of equal width."""
    confidences = outcome.answers.values
    bins = np.minimum(confidences * _BINS, _BINS - 1).astype(int)
    gaps = np.bincount(bins, confidences - outcome.correct)
    return float(np.abs(gaps).sum() / max(len(confidences), 1))


def coverage(outcome: Outcome) -> list[dict[str, float]]:
    """For each threshold: the share of documents with a label that sure, and how many of those
    labels are right. A threshold that nothing reaches is left out.
    """
    rows, owners = [], outcome.answers.owners()
    for threshold in THRESHOLDS:
        if (sure := outcome.answers.values >= threshold).any():
            share = np.count_nonzero(np.bincount(owners[sure])) / outcome.size
            accuracy = float(outcome.correct[sure].mean())
            rows.append({"min_confidence": threshold, "coverage": share, "accuracy": accuracy})
    return rows
