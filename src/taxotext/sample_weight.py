"""Row weights: reading them, and taking their scale away."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from taxotext.errors import InputError

_LEAST, _MOST = 1e-12, 1e12  # so that sums and squares fit in float32


def read_weights(cells: Sequence[Any], where: Callable[[int], str]) -> np.ndarray:
    """Return the cells as numbers, shape (n_documents,). A bad one is refused with its place."""
    weights = np.empty(len(cells))
    for row, cell in enumerate(cells):
        try:
            weights[row] = weight = float(cell)
        except TypeError, ValueError, OverflowError:
            weight = np.nan
        if not (weight == 0 or _LEAST <= weight <= _MOST):
            shown = "missing" if cell is None or str(cell) == "" else repr(str(cell)[:40])
            raise InputError(
                f"{where(row)}: the weight is {shown}. Give a number such as 1 or 2.5, from "
                f"{_LEAST:g} to {_MOST:g}, or 0 to leave the row out."
            )
    return weights


def relative(weights: np.ndarray | None) -> np.ndarray | None:
    """Return the weights divided by their median, or None if they are all alike.

    With the mean, a few heavy rows would leave all the others too light to learn from.
    """
    if weights is None or not len(weights) or weights.min() == weights.max():
        return None
    return weights / np.median(weights)
