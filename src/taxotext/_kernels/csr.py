"""Sparse rows in the one form that kernels take, and the check that makes them safe to take."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from taxotext._kernels.compilation import kernel
from taxotext.errors import InputError
from taxotext.limits import MAX_FEATURE_ID

_SHORT_ROW = 256  # entries, up to which sorting by insertion is the faster


class CSR(NamedTuple):
    """A CSR matrix without SciPy's cost for each call. A row's entries may be in any order."""

    indptr: np.ndarray  # int64, one more than there are rows
    indices: np.ndarray  # int32
    data: np.ndarray  # float32

    @property
    def size(self) -> int:
        return len(self.indptr) - 1

    def row(self, row: int) -> np.ndarray:
        """Return the column indices of one row."""
        return self.indices[self.indptr[row] : self.indptr[row + 1]]

    def indicator(self, width: int) -> sparse.csr_array:
        """Return a boolean copy, shape (size, width), true at each entry, with sorted indices."""
        matrix = self._replace(data=np.ones(len(self.indices), bool)).to_scipy(width)
        return matrix.sorted_indices()

    def transposed(self, width: int) -> CSR:
        return CSR.from_scipy(self.to_scipy(width).T)

    def span(self, first: int, last: int) -> CSR:
        """Return rows `first:last`, sharing this matrix's `indices` and `data`."""
        begin, end = self.indptr[first], self.indptr[last]
        indptr = self.indptr[first : last + 1] - begin
        return CSR(indptr, self.indices[begin:end], self.data[begin:end])

    def take(self, rows: np.ndarray) -> CSR:
        return CSR.from_scipy(self.to_scipy(2**31 - 1)[rows])

    def head(self, counts: np.ndarray | int) -> CSR:
        """Return the first `counts` entries of each row, or as many as it has."""
        indptr, entries = _firsts(self.indptr, np.array(counts, np.int64, ndmin=1))
        return CSR(indptr, self.indices[entries], self.data[entries])

    def followed_by(self, other: CSR) -> CSR:
        """Return each row's entries, and then those of the same row of `other`."""
        parts = [(each.row_ids(), each.indices, each.data) for each in (self, other)]
        return CSR.from_entries(self.size, *map(np.concatenate, zip(*parts, strict=True)))

    def where(self, kept: np.ndarray) -> CSR:
        """Return the entries at which the mask `kept`, shape (nnz,), is true."""
        return CSR(offsets(kept)[self.indptr], self.indices[kept], self.data[kept])

    def weighted(self, by_column: np.ndarray | None) -> CSR:
        """Return each entry times its column's weight. None changes nothing."""
        if by_column is None:
            return self
        return self._replace(data=(self.data * by_column[self.indices]).astype(np.float32))

    def ranked(self) -> CSR:
        """Return a copy with each row sorted by descending value, then by ascending column."""
        if len(self.indices) > _SHORT_ROW and np.diff(self.indptr).max() > _SHORT_ROW:
            order = np.lexsort((self.indices, -self.data, self.row_ids()))
            return CSR(self.indptr, self.indices[order], self.data[order])
        indices, data = self.indices.copy(), self.data.copy()
        _sort_rows(self.indptr, indices, data)
        return CSR(self.indptr, indices, data)

    def distinct(self) -> CSR:
        """Return a copy that keeps only the first entry for each column of a row."""
        pairs = self.row_ids().astype(np.int64) << 32 | self.indices
        kept = np.zeros(len(pairs), bool)
        kept[np.unique(pairs, return_index=True)[1]] = True
        return self.where(kept)

    def row_ids(self) -> np.ndarray:
        """Return the row of each entry, shape (nnz,)."""
        return np.arange(self.size, dtype=np.int32).repeat(self.indptr[1:] - self.indptr[:-1])

    def to_scipy(self, width: int) -> sparse.csr_array:
        """Return a SciPy view, shape (size, width). It shares memory: do not sort it in place."""
        indptr = self.indptr.astype(np.int32) if self.indptr[-1] < 2**31 else self.indptr
        return sparse.csr_array((self.data, self.indices, indptr), shape=(self.size, width))

    @classmethod
    def of(cls, indptr: Any, indices: Any, data: Any) -> CSR:
        return cls(
            np.ascontiguousarray(indptr, np.int64),
            np.ascontiguousarray(indices, np.int32),
            np.ascontiguousarray(data, np.float32),
        )

    @classmethod
    def from_entries(cls, size: int, rows: np.ndarray, indices: Any, data: Any) -> CSR:
        """Build `size` rows from COO triples. Entries keep their order within a row."""
        order = np.argsort(rows, kind="stable")
        return cls.of(offsets(np.bincount(rows, minlength=size)), indices[order], data[order])

    @classmethod
    def from_scipy(cls, matrix: Any) -> CSR:
        """Convert a matrix that the library made, unchecked. A caller's needs `from_matrix`."""
        matrix = matrix.tocsr()
        return cls.of(matrix.indptr, matrix.indices, matrix.data)

    @classmethod
    def from_matrix(cls, matrix: Any) -> CSR:
        """Check and convert a caller's sparse or dense matrix, summing duplicate entries."""
        if not sparse.issparse(matrix):
            matrix = sparse.csr_array(np.asarray(matrix, np.float32))
        elif matrix.format != "csr":
            _check_for_conversion(matrix)
            matrix = matrix.tocsr()
        if matrix.ndim != 2 or matrix.shape[1] > MAX_FEATURE_ID + 1:
            raise InputError(
                f"A matrix needs two dimensions, and {MAX_FEATURE_ID:,} columns at most."
            )
        rows, (size, width) = cls.from_scipy(matrix), matrix.shape
        if (rows.size, len(rows.data)) != (size, len(rows.indices)):
            raise InputError("The matrix is malformed: its arrays do not fit its shape.")
        if not (rows.indices.flags.writeable and rows.data.flags.writeable):
            rows = cls(*map(np.copy, rows))  # or every kernel would be compiled a second time
        if not _is_canonical(*rows, width):
            check_ragged(rows.indptr, rows.indices, width, "The matrix")
            summed = rows.to_scipy(width).copy()
            summed.sum_duplicates()
            rows = cls.from_scipy(summed)
            check_finite(rows.data, "The matrix")
        return rows

    @classmethod
    def stack(cls, blocks: Sequence[CSR]) -> CSR:
        if len(blocks) == 1:
            return blocks[0]
        blocks = [cls.of([0], [], []), *blocks]
        return cls(
            offsets(np.concatenate([np.diff(block.indptr) for block in blocks])),
            np.concatenate([block.indices for block in blocks]),
            np.concatenate([block.data for block in blocks]),
        )


def offsets(lengths: Any) -> np.ndarray:
    """Return 0 and the cumulative sums of `lengths`, shape (n + 1,): a CSR `indptr`."""
    indptr = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(np.asarray(lengths, np.int64), out=indptr[1:])
    return indptr


def check_starts(indptr: np.ndarray, total: int, what: str) -> None:
    if not len(indptr) or indptr[0] or indptr[-1] != total or (indptr[1:] < indptr[:-1]).any():
        raise InputError(f"{what} is malformed: its rows overlap or overrun its entries.")


def check_range(indices: np.ndarray, bound: int, what: str) -> None:
    if len(indices) and (indices.min() < 0 or indices.max() >= bound):
        raise InputError(f"{what} is malformed: an index is outside 0 to {bound - 1}.")


def check_ragged(indptr: np.ndarray, indices: np.ndarray, width: int, what: str) -> None:
    """Raise `InputError` unless the arrays are valid CSR rows. Kernels do not check bounds."""
    check_starts(indptr, len(indices), what)
    check_range(indices, width, what)


def check_finite(data: np.ndarray, what: str) -> None:
    # Beyond 1e15 a sum of squares overflows float32.
    if len(data) and not (data.min() > -1e15 and data.max() < 1e15):
        raise InputError(f"{what} holds NaN, infinity or a value past 1e15. Remove or replace it.")


def _check_for_conversion(matrix: Any) -> None:
    """SciPy's conversions do not check bounds either."""
    if matrix.format == "csc":
        check_ragged(matrix.indptr, matrix.indices, matrix.shape[0], "The matrix")
    elif matrix.format == "coo":
        for indices, bound in zip(matrix.coords, matrix.shape, strict=True):
            check_range(indices, bound, "The matrix")


@kernel
def _is_canonical(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray, width: int) -> bool:
    """Whether all the checks would pass and each row's columns rise, found in one pass."""
    if indptr[0] != 0 or indptr[-1] != len(indices):
        return False
    for row in range(len(indptr) - 1):
        begin, end, faults = indptr[row], indptr[row + 1], 0
        if not begin <= end <= len(indices):
            return False
        for entry in range(np.uint64(begin + 1), np.uint64(end)):
            faults += indices[entry] <= indices[entry - np.uint64(1)]
        for entry in range(np.uint64(begin), np.uint64(end)):
            faults += not abs(data[entry]) < np.float32(1e15)
        if faults or (begin < end and (indices[begin] < 0 or indices[end - 1] >= width)):
            return False
    return True


@kernel
def _firsts(indptr: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the `indptr` and the places of each row's first entries. One count may serve all."""
    kept = np.zeros(len(indptr), np.int64)
    for row in range(len(indptr) - 1):
        count = counts[min(row, len(counts) - 1)]
        kept[row + 1] = kept[row] + min(indptr[row + 1] - indptr[row], count)
    entries = np.empty(kept[-1], np.int64)
    for row in range(len(indptr) - 1):
        for at in range(kept[row + 1] - kept[row]):
            entries[kept[row] + at] = indptr[row] + at
    return kept, entries


@kernel
def _sort_rows(indptr: np.ndarray, indices: np.ndarray, data: np.ndarray) -> None:
    for row in range(len(indptr) - 1):
        for entry in range(indptr[row] + 1, indptr[row + 1]):
            column, value, at = indices[entry], data[entry], entry
            while at > indptr[row] and (
                data[at - 1] < value or (data[at - 1] == value and indices[at - 1] > column)
            ):
                indices[at], data[at] = indices[at - 1], data[at - 1]
                at -= 1
            indices[at], data[at] = column, value
