"""A linear SVM for each child, by dual coordinate descent (Hsieh et al. 2008), eight at once.

Siblings train on the same documents. With weights laid out as features by eight children, one
pass over a document's terms serves all eight. As in LIBLINEAR, the bias is the weight of a
feature that is always 1.
"""

from collections.abc import Callable

import numpy as np

from taxotext.compute.kernels import inline, kernel
from taxotext.compute.lanes import LANES, any_greater, if_greater, load, prefetch, splat, store
from taxotext.compute.rows import Rows
from taxotext.features.vectors import WEIGHTED
from taxotext.learners.family import Family, Fitted
from taxotext.learners.pruning import pruned
from taxotext.model.weights import HINGE, Scoring

BATCH = LANES
SCORING = Scoring(WEIGHTED, HINGE)
TOLERANCE = 0.1  # on the projected gradient: LIBLINEAR's rule and its default
MAX_PASSES = 1000
_NONE = np.zeros(0, np.float32)
# A document's state is three sets of lanes, side by side so that they are fetched together.
_ROLE, _ALPHA, _STEP, _STATE = 0, LANES, 2 * LANES, 3 * LANES


def fit(
    family: Family,
    C: float,
    loss: str,
    prune: float,
    emphasis: Callable[[Rows, np.ndarray, int], np.ndarray] | None = None,
    tolerance: float = TOLERANCE,
) -> Fitted:
    """`emphasis(rows, roles, width)` may give the square of a scale for each feature and lane."""
    rows, width = family.rows(WEIGHTED), family.width
    upper, ridge = (C, 0.0) if loss == "hinge" else (np.inf, 0.5 / C)
    parts, biases, converged = [], [], True
    for first in range(0, len(family.children), LANES):
        count, roles = min(LANES, len(family.children) - first), family.roles(first, LANES)
        scales = emphasis(rows, roles, width) if emphasis else _NONE
        weights, largest, done = _solve(
            rows, roles, width, scales, upper, ridge, tolerance, MAX_PASSES
        )
        parts.append(pruned(weights[:width], count, prune, largest))
        biases.append(weights[width, :count].copy())
        converged &= done
    return Fitted(SCORING, Rows.stack(parts), np.concatenate(biases), None, prune > 0, converged)


@inline
def _dot(weights: np.ndarray, columns: np.ndarray, values: np.ndarray, begin: int, end: int):  # type: ignore[no-untyped-def]
    # Four sums, so that an addition need not wait for the one before.
    a = b = c = d = splat(0)
    at, stop, one = np.uint64(begin), np.uint64(end), np.uint64(1)
    while at + np.uint64(4) <= stop:
        a = a + splat(values[at]) * load(weights, columns[at] * LANES)
        at += one
        b = b + splat(values[at]) * load(weights, columns[at] * LANES)
        at += one
        c = c + splat(values[at]) * load(weights, columns[at] * LANES)
        at += one
        d = d + splat(values[at]) * load(weights, columns[at] * LANES)
        at += one
    while at < stop:
        a = a + splat(values[at]) * load(weights, columns[at] * LANES)
        at += one
    return (a + b) + (c + d)


@kernel
def _start(
    rows: Rows, roles: np.ndarray, scales: np.ndarray, ridge: float
) -> tuple[np.ndarray, np.ndarray, float]:
    """Each document's state, the documents that take part, and the largest value they hold."""
    starts, columns, values = rows
    state, order = np.empty(len(roles) * _STATE, np.float32), np.empty(len(roles), np.int32)
    squares, count, largest = np.empty(LANES, np.float32), 0, np.float32(0)
    for row in range(len(roles)):
        if roles[row].view(np.int64)[0] == 0:
            continue
        order[count] = row
        count += 1
        total = top = splat(0)
        for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            square = splat(values[entry] * values[entry])
            top = if_greater(square, top, square, top)
            total = total + (
                square * load(scales, columns[entry] * LANES) if len(scales) else square
            )
        store(squares, 0, top)
        largest = max(largest, squares[0])
        store(squares, 0, total)
        for lane in range(LANES):
            role, at = roles[row, lane], row * _STATE + lane
            state[at + _ROLE], state[at + _ALPHA] = role, 0
            state[at + _STEP] = np.float32(role != 0) / (squares[lane] + np.float32(1 + ridge))
    return state, order[:count], np.sqrt(largest)


@kernel
def _solve(
    rows: Rows,
    roles: np.ndarray,
    width: int,
    scales: np.ndarray,
    upper: float,
    ridge: float,
    tolerance: float,
    max_passes: int,
) -> tuple[np.ndarray, float, bool]:
    """Algorithm 3 of Hsieh et al. The last row of the weights is the bias."""
    starts, columns, values = rows
    state, order, largest = _start(rows, roles, scales, ridge)
    weights = np.zeros((width + 1) * LANES, np.float32)
    zero, one, top, far = splat(0), splat(1), splat(upper), splat(np.inf)
    bias, too_high, too_low = zero, far, zero - far
    active, random, converged = len(order), np.uint64(1), False
    for _ in range(max_passes):
        for place in range(active - 1):
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = place + np.int64(
                (random >> np.uint64(32)) * np.uint64(active - place) >> np.uint64(32)
            )
            order[place], order[other] = order[other], order[place]
        highest = lowest = zero
        kept = 0
        for place in range(active):
            if place + 4 < active:  # the order is random, so the hardware cannot look ahead
                prefetch(starts, order[place + 4])
                soon = order[place + 2]
                prefetch(state, soon * _STATE)
                prefetch(state, soon * _STATE + _STEP)
                for entry in range(starts[soon], min(starts[soon + 1], starts[soon] + 256), 16):
                    prefetch(columns, entry)
                    prefetch(values, entry)
            row = order[place]
            at, begin, end = row * _STATE, starts[row], starts[row + 1]
            role, alpha = load(state, at + _ROLE), load(state, at + _ALPHA)
            margin = role * (_dot(weights, columns, values, begin, end) + bias)
            gradient = margin - one + splat(ridge) * alpha

            # A document is set aside once every lane holds it firmly at a bound.
            free = if_greater(alpha, zero, one, if_greater(gradient, too_high, zero, one))
            free = free * if_greater(top, alpha, one, if_greater(too_low, gradient, zero, one))
            if not any_greater(free * role * role, zero):
                continue
            order[place], order[kept] = order[kept], row
            kept += 1

            projected = (
                role
                * role
                * if_greater(
                    gradient,
                    zero,
                    if_greater(alpha, zero, gradient, zero),
                    if_greater(top, alpha, gradient, zero),
                )
            )
            highest = if_greater(projected, highest, projected, highest)
            lowest = if_greater(lowest, projected, projected, lowest)
            moved = alpha - gradient * load(state, at + _STEP)
            moved = if_greater(moved, top, top, if_greater(moved, zero, moved, zero))
            change = (moved - alpha) * role
            if not any_greater(change * change, splat(1e-20)):
                continue
            store(state, at + _ALPHA, moved)
            bias = bias + change
            if len(scales):
                for entry in range(np.uint64(begin), np.uint64(end)):
                    to = columns[entry] * LANES
                    step = change * splat(values[entry]) * load(scales, to)
                    store(weights, to, load(weights, to) + step)
            else:
                for entry in range(np.uint64(begin), np.uint64(end)):
                    to = columns[entry] * LANES
                    store(weights, to, load(weights, to) + change * splat(values[entry]))

        if any_greater(highest - lowest, splat(tolerance)):
            active = kept
            too_high = if_greater(highest, zero, highest, far)
            too_low = if_greater(zero, lowest, lowest, zero - far)
        elif active == len(order):
            converged = True
            break
        else:  # converged on the active documents: check on all of them
            active, too_high, too_low = len(order), far, zero - far
    store(weights, width * LANES, bias)
    return weights.reshape(width + 1, LANES), largest, converged
