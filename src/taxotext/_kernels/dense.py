"""Products of dense float32 rows. Unlike BLAS's, a row's result is the same in any batch."""

from typing import NamedTuple

import numpy as np

from taxotext._kernels.compilation import inline, kernel
from taxotext._kernels.simd import LANES, load, splat, store

_PANEL = 2 * LANES
_ROWS_AT_ONCE = 64


class Panels(NamedTuple):
    """A matrix of shape (n_columns, d), laid out to be multiplied with rows of length d."""

    data: np.ndarray  # shape (n_panels, d, 16)
    n_columns: int

    @classmethod
    def of(cls, matrix: np.ndarray) -> Panels:
        padded = np.pad(np.asarray(matrix, np.float32), ((0, -len(matrix) % _PANEL), (0, 0)))
        panels = padded.reshape(-1, _PANEL, matrix.shape[1]).transpose(0, 2, 1)
        return cls(np.ascontiguousarray(panels), len(matrix))

    def multiply(self, rows: np.ndarray) -> np.ndarray:
        """Return `rows @ matrix.T`, shape (n_rows, n_columns)."""
        return np.ascontiguousarray(_multiply(rows, self.data)[:, : self.n_columns])

    def largest(self, rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the columns of each row's largest products, best first, shape (n_rows, count),
        and the logarithm of the sum of all its products' exponentials, shape (n_rows,).
        """
        return _largest(rows, self.data, self.n_columns, min(count, self.n_columns))


def unit(rows: np.ndarray) -> np.ndarray:
    """Return `rows` scaled to length 1 along the last axis, as float32. Zeros stay zeros."""
    lengths = np.sqrt(np.square(rows).sum(axis=-1, keepdims=True))
    return (rows / np.maximum(lengths, 1e-12)).astype(np.float32, copy=False)


@inline
def dot(left: np.ndarray, right: np.ndarray, spare: np.ndarray) -> np.float32:
    """Return the dot product of two flat arrays. `spare` is room for 8 float32 values."""
    low, high, at = splat(0), splat(0), 0
    while at + _PANEL <= len(left):
        low = low + load(left, at) * load(right, at)
        high = high + load(left, at + LANES) * load(right, at + LANES)
        at += _PANEL
    store(spare, 0, low + high)
    total = np.float32(0)
    for lane in range(LANES):
        total += spare[lane]
    for rest in range(at, len(left)):
        total += left[rest] * right[rest]
    return total


@kernel
def paired_dots(
    left: np.ndarray, left_rows: np.ndarray, right: np.ndarray, right_rows: np.ndarray
) -> np.ndarray:
    """Return the dot product of each pair of rows, shape (n_pairs,)."""
    dots, spare = np.empty(len(left_rows), np.float32), np.empty(LANES, np.float32)
    for pair in range(len(dots)):
        dots[pair] = dot(left[left_rows[pair]], right[right_rows[pair]], spare)
    return dots


@kernel
def _multiply(rows: np.ndarray, panels: np.ndarray) -> np.ndarray:
    """Four rows by one panel at a time, which fills the registers. The last row may repeat."""
    size, depth = rows.shape
    width = len(panels) * _PANEL
    products = np.empty((size, width), np.float32)
    for first in range(0, size, _ROWS_AT_ONCE):
        for panel in range(len(panels)):
            columns = panels[panel]
            for a in range(first, min(first + _ROWS_AT_ONCE, size), 4):
                b, c, d = min(a + 1, size - 1), min(a + 2, size - 1), min(a + 3, size - 1)
                row_a, row_b, row_c, row_d = rows[a], rows[b], rows[c], rows[d]
                a0 = a1 = b0 = b1 = c0 = c1 = d0 = d1 = splat(0)
                for k in range(depth):
                    low, high = load(columns, k * _PANEL), load(columns, k * _PANEL + LANES)
                    a0, a1 = a0 + splat(row_a[k]) * low, a1 + splat(row_a[k]) * high
                    b0, b1 = b0 + splat(row_b[k]) * low, b1 + splat(row_b[k]) * high
                    c0, c1 = c0 + splat(row_c[k]) * low, c1 + splat(row_c[k]) * high
                    d0, d1 = d0 + splat(row_d[k]) * low, d1 + splat(row_d[k]) * high
                for row, low, high in ((a, a0, a1), (b, b0, b1), (c, c0, c1), (d, d0, d1)):
                    store(products, row * width + panel * _PANEL, low)
                    store(products, row * width + panel * _PANEL + LANES, high)
    return products


@kernel
def _largest(rows: np.ndarray, panels: np.ndarray, width: int, count: int) -> tuple:
    columns, totals = np.zeros((len(rows), count), np.int32), np.empty(len(rows), np.float32)
    best = np.empty(count, np.float32)
    for first in range(0, len(rows), _ROWS_AT_ONCE):
        products = _multiply(rows[first : first + _ROWS_AT_ONCE], panels)
        for offset in range(len(products)):
            own, kept, total = products[offset], columns[first + offset], 0.0
            best[:] = -np.inf
            for column in range(width):
                if own[column] > best[count - 1]:
                    at = count - 1
                    while at and best[at - 1] < own[column]:
                        best[at], kept[at] = best[at - 1], kept[at - 1]
                        at -= 1
                    best[at], kept[at] = own[column], column
            for column in range(width):
                if own[column] > best[0] - 12:
                    total += np.exp(own[column] - best[0])
            totals[first + offset] = best[0] + np.log(total)
    return columns, totals
