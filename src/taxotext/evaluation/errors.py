"""Where a model and the labels disagree."""

import numpy as np

from taxotext.evaluation.outcome import Outcome

SURE = 0.5  # a prediction that is likelier than all the others together


def confusions(outcome: Outcome, most: int) -> list[tuple[int, int, int]]:
    """The commonest (missed category, wrongly given category, documents)."""
    missed, given = outcome.truth > outcome.predicted, outcome.predicted > outcome.truth
    pairs = (missed.astype(np.int32).T @ given.astype(np.int32)).tocoo()
    order = np.lexsort((pairs.col, pairs.row, -pairs.data))[:most]
    return list(
        zip(*(part[order].tolist() for part in (pairs.row, pairs.col, pairs.data)), strict=True)
    )


def disagreements(outcome: Outcome) -> np.ndarray:
    """The entries of the answers that are sure and yet not among the labels, surest first."""
    entries = np.flatnonzero(~outcome.correct & (outcome.answers.values >= SURE))
    return entries[np.argsort(-outcome.answers.values[entries], kind="stable")]
