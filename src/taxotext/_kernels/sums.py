"""Sums over groups of sparse rows: term totals, centroids and similarities."""

from itertools import pairwise

import numpy as np

from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import CSR
from taxotext.threads import thread_map

_BLOCK_ENTRIES = 1 << 19


def sum_rows(groups: CSR, rows: CSR, width: int) -> CSR:
    """Return the sparse product `groups @ rows`, shape (groups.size, width), indices unsorted."""
    return CSR(*_sum_rows(groups, rows, width))


def centroid_rows(groups: CSR, rows: CSR, width: int, least: float, threads: int = 1) -> CSR:
    """Return `sum_rows` at unit length, less the entries under `least`, which are most of them."""

    def block(span: tuple[int, int]) -> CSR:
        return CSR(*_heavy(sum_rows(groups.span(*span), rows, width), least))

    # Blocks of about equal work, since the sums are many times the size of what is kept.
    work = groups.indptr * (len(rows.indices) / max(rows.size, 1))
    cuts = np.flatnonzero(np.diff(work // _BLOCK_ENTRIES)) + 1
    blocks = list(pairwise(np.union1d(cuts, [0, groups.size]).tolist()))
    return CSR.stack(list(thread_map(block, blocks, threads)))


def unit_rows(rows: CSR) -> CSR:
    """Return `rows` with each scaled to unit L2 norm, and not copied if all have it already.

    A row of zeros stays zero.
    """
    return CSR(rows.indptr, rows.indices, _unit_values(rows.indptr, rows.data))


@kernel
def products(rows: CSR, index: CSR, width: int) -> np.ndarray:
    """Return `rows @ index` as dense float64, shape (rows.size, width)."""
    indptr, indices, data = index
    result = np.zeros((len(rows.indptr) - 1, width))
    for row in range(len(result)):
        totals = result[row]
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            feature, value = rows.indices[entry], np.float64(rows.data[entry])
            for at in range(np.uint64(indptr[feature]), np.uint64(indptr[feature + 1])):
                totals[np.uint32(indices[at])] += value * data[at]
    return result


@kernel
def _sum_rows(groups: CSR, rows: CSR, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    row_indptr, row_indices, row_data = rows
    room = 0
    for group in range(len(groups.indptr) - 1):
        entries = 0
        for row in groups.indices[groups.indptr[group] : groups.indptr[group + 1]]:
            entries += row_indptr[row + 1] - row_indptr[row]
        room += min(entries, width)
    indptr = np.zeros(len(groups.indptr), np.int64)
    indices, data = np.empty(room + 1, np.int32), np.empty(room, np.float32)
    totals, seen = np.zeros(width), np.zeros(width, np.uint8)
    end = 0
    for group in range(len(groups.indptr) - 1):
        for member in range(groups.indptr[group], groups.indptr[group + 1]):
            row, times = groups.indices[member], np.float64(groups.data[member])
            for entry in range(np.uint64(row_indptr[row]), np.uint64(row_indptr[row + 1])):
                column = np.uint32(row_indices[entry])
                indices[end] = column  # kept only if new, without a branch to mispredict
                end += 1 - seen[column]
                seen[column] = 1
                totals[column] += times * row_data[entry]
        for place in range(indptr[group], end):
            data[place] = totals[indices[place]]
            totals[indices[place]], seen[indices[place]] = 0, 0
        indptr[group + 1] = end
    return indptr, indices[:end], data[:end]


@kernel
def _unit_values(indptr: np.ndarray, data: np.ndarray) -> np.ndarray:
    scaled, is_copy = data, False
    for row in range(len(indptr) - 1):
        squares = 0.0
        for entry in range(indptr[row], indptr[row + 1]):
            squares += np.float64(data[entry]) ** 2
        if squares > 0 and abs(squares - 1) > 1e-6:  # which rounding to float32 stays under
            if not is_copy:
                scaled, is_copy = data.copy(), True
            scale = 1 / np.sqrt(squares)
            for entry in range(indptr[row], indptr[row + 1]):
                scaled[entry] = data[entry] * scale
    return scaled


@kernel
def _heavy(sums: CSR, least: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Scale each row to unit length and drop its small entries, overwriting `sums`."""
    indptr, indices, data = sums
    kept, end = np.zeros(len(indptr), np.int64), 0
    for row in range(len(indptr) - 1):
        entries, squares = range(np.uint64(indptr[row]), np.uint64(indptr[row + 1])), 1e-30
        top = np.float32(0)
        for entry in entries:
            squares, top = squares + np.float64(data[entry]) ** 2, max(top, abs(data[entry]))
        scale = np.float32(1 / np.sqrt(squares))
        bar = least * min(1.0, float(top * scale) / 0.15)  # long documents spread weight thinly
        for entry in entries:
            indices[end], data[end] = indices[entry], data[entry] * scale
            end += abs(data[end]) > bar
        kept[row + 1] = end
    return kept, indices[:end].copy(), data[:end].copy()
