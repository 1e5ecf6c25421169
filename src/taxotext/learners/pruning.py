"""Dropping an SVM's small weights, which are most of them and decide little."""

import numpy as np

from taxotext.compute.kernels import kernel
from taxotext.compute.rows import Rows


def pruned(weights: np.ndarray, count: int, prune: float, largest_value: float) -> Rows:
    """The first `count` columns of dense `weights` (features by children), as sparse rows.

    `prune` is the least weight kept where values and weights are of order 1, as with unit vectors.
    It shrinks with larger values or smaller weights, so that no scale of input loses everything.
    """
    return Rows(*_pruned(weights, count, prune, 1 / max(1.0, largest_value)))


@kernel
def _pruned(
    weights: np.ndarray, count: int, prune: float, ceiling: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    width, lanes = weights.shape
    least = np.zeros(lanes, np.float32)
    for feature in range(width):
        for lane in range(lanes):
            least[lane] = max(least[lane], abs(weights[feature, lane]))
    starts, end = np.zeros(count + 1, np.int64), 0
    columns = np.empty(width * count + 1, np.int32)
    for lane in range(count):
        bar = np.float32(prune * min(least[lane], ceiling))
        for feature in range(width):
            columns[end] = feature
            end += abs(weights[feature, lane]) > bar
        starts[lane + 1] = end
    values = np.empty(end, np.float32)
    for lane in range(count):
        for entry in range(starts[lane], starts[lane + 1]):
            values[entry] = weights[columns[entry], lane]
    return starts, columns[:end].copy(), values
