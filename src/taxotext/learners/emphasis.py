"""Term weights for each category: bi-normal separation (Forman 2008).

A term is scaled by the square root of |F(true positive rate) - F(false positive rate)|, where F
is the normal distribution's inverse. The SVM folds the scale into the weights that it returns.
"""

import numpy as np
from scipy.special import ndtri

from taxotext.compute.kernels import kernel
from taxotext.compute.lanes import LANES, if_greater, load, splat, store
from taxotext.compute.rows import Rows

_LEAST_RATE, _STEPS = 0.0005, 8000
_INVERSE = ndtri(np.linspace(0, 1, _STEPS + 1).clip(_LEAST_RATE, 1 - _LEAST_RATE)).astype("f4")


def bi_normal_separation(rows: Rows, roles: np.ndarray, width: int) -> np.ndarray:
    """Squared scales, features by lanes, that give the mean document of both classes length 1."""
    return _separation(rows, roles, width, _INVERSE)


@kernel
def _separation(rows: Rows, roles: np.ndarray, width: int, inverse: np.ndarray) -> np.ndarray:
    starts, columns, values = rows
    zero, one, role = splat(0), splat(1), np.empty(LANES, np.float32)
    # A document's share of its class, in the table's steps.
    shares = np.zeros(2 * LANES, np.float32)
    for row in range(len(roles)):
        for lane in range(LANES):
            shares[lane] += roles[row, lane] > 0
            shares[LANES + lane] += roles[row, lane] < 0
    for lane in range(2 * LANES):
        shares[lane] = _STEPS / max(shares[lane], 1)

    # For each feature: its rate in the positives and the negatives, and its mean square in both.
    sums = np.zeros(width * 3 * LANES, np.float32)
    for row in range(len(roles)):
        if roles[row].view(np.int64)[0] == 0:
            continue
        for lane in range(LANES):
            role[lane] = roles[row, lane]
        positive = if_greater(load(role, 0), zero, load(shares, 0), zero)
        negative = if_greater(zero, load(role, 0), load(shares, LANES), zero)
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            at, square = np.int64(columns[entry]) * (3 * LANES), splat(values[entry] ** 2)
            store(sums, at, load(sums, at) + positive)
            store(sums, at + LANES, load(sums, at + LANES) + negative)
            store(sums, at + 2 * LANES, load(sums, at + 2 * LANES) + (positive + negative) * square)

    scales, total, top, half = np.empty(width * LANES, np.float32), zero, splat(_STEPS), splat(0.5)
    for feature in range(width):
        at = feature * 3 * LANES
        for side in (at, at + LANES):
            rate = load(sums, side)
            store(sums, side, if_greater(rate, top, top, rate) + half)
        for lane in range(LANES):
            true, false = sums[np.uint64(at + lane)], sums[np.uint64(at + LANES + lane)]
            gap = inverse[np.uint32(true)] - inverse[np.uint32(false)]
            scales[np.uint64(feature * LANES + lane)] = abs(gap)
        total = total + load(scales, feature * LANES) * load(sums, at + 2 * LANES)
    store(role, 0, if_greater(total, zero, total, one))
    for lane in range(LANES):
        role[lane] = 2 * _STEPS / role[lane]
    for at in range(0, width * LANES, LANES):
        store(scales, at, load(scales, at) * load(role, 0))
    return scales
