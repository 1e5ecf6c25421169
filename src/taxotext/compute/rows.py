"""Sparse rows in the one form that kernels take, and the check that makes them safe to take."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from taxotext.compute.kernels import kernel
from taxotext.errors import InputError
from taxotext.limits import MAX_FEATURE_ID


class Rows(NamedTuple):
    """A CSR matrix without SciPy's cost for each call. A row's entries may be in any order."""

    starts: np.ndarray  # int64, one more than there are rows
    columns: np.ndarray  # int32
    values: np.ndarray  # float32

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def row(self, row: int) -> np.ndarray:
        """The columns of one row."""
        return self.columns[self.starts[row] : self.starts[row + 1]]

    def marks(self, width: int) -> sparse.csr_array:
        """A matrix of its own that is true at each entry."""
        marks = self._replace(values=np.ones(len(self.columns), bool)).to_scipy(width)
        return marks.sorted_indices()

    def transposed(self, width: int) -> "Rows":
        return Rows.from_scipy(self.to_scipy(width).T)

    def span(self, first: int, last: int) -> "Rows":
        """Rows `first` to `last`, sharing this one's entries."""
        begin, end = self.starts[first], self.starts[last]
        starts = self.starts[first : last + 1] - begin
        return Rows(starts, self.columns[begin:end], self.values[begin:end])

    def take(self, rows: np.ndarray) -> "Rows":
        return Rows.from_scipy(self.to_scipy(2**31 - 1)[rows])

    def head(self, counts: np.ndarray | int) -> "Rows":
        """The first `counts` entries of each row, or as many as it has."""
        lengths = np.minimum(self.starts[1:] - self.starts[:-1], counts)
        starts = offsets(lengths)
        if starts[-1] == self.starts[-1]:
            return self
        entries = np.arange(starts[-1]) + np.repeat(self.starts[:-1] - starts[:-1], lengths)
        return Rows(starts, self.columns[entries], self.values[entries])

    def where(self, kept: np.ndarray) -> "Rows":
        """The entries at which `kept` is true."""
        return Rows(offsets(kept)[self.starts], self.columns[kept], self.values[kept])

    def ranked(self) -> "Rows":
        """Each row's entries by falling value, and then by rising column."""
        order = np.lexsort((self.columns, -self.values, self.owners()))
        return Rows(self.starts, self.columns[order], self.values[order])

    def distinct(self) -> "Rows":
        """Each row's columns once, where they first appear."""
        pairs = self.owners().astype(np.int64) << 32 | self.columns
        kept = np.zeros(len(pairs), bool)
        kept[np.unique(pairs, return_index=True)[1]] = True
        return self.where(kept)

    def owners(self) -> np.ndarray:
        """The row of each entry."""
        return np.repeat(np.arange(self.size, dtype=np.int32), np.diff(self.starts))

    def to_scipy(self, width: int) -> sparse.csr_array:
        """The same entries, not a copy: SciPy must not sort the result in place."""
        starts = self.starts.astype(np.int32) if self.starts[-1] < 2**31 else self.starts
        return sparse.csr_array((self.values, self.columns, starts), shape=(self.size, width))

    @classmethod
    def of(cls, starts: Any, columns: Any, values: Any) -> "Rows":
        return cls(
            np.ascontiguousarray(starts, np.int64),
            np.ascontiguousarray(columns, np.int32),
            np.ascontiguousarray(values, np.float32),
        )

    @classmethod
    def from_entries(cls, size: int, rows: np.ndarray, columns: Any, values: Any) -> "Rows":
        """From entries in any order of rows. Each row keeps the order of its own."""
        order = np.argsort(rows, kind="stable")
        return cls.of(offsets(np.bincount(rows, minlength=size)), columns[order], values[order])

    @classmethod
    def from_scipy(cls, matrix: Any) -> "Rows":
        """For matrices that the library made. A caller's matrix goes through `from_matrix`."""
        matrix = matrix.tocsr()
        return cls.of(matrix.indptr, matrix.indices, matrix.data)

    @classmethod
    def from_matrix(cls, matrix: Any) -> "Rows":
        """A caller's sparse or dense matrix, checked, with repeated entries summed."""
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
        if (rows.size, len(rows.values)) != (size, len(rows.columns)):
            raise InputError("The matrix is malformed: its arrays do not fit its shape.")
        if not (rows.columns.flags.writeable and rows.values.flags.writeable):
            rows = cls(*map(np.copy, rows))  # or every kernel would be compiled a second time
        if not _is_canonical(*rows, width):
            check_ragged(rows.starts, rows.columns, width, "The matrix")
            summed = rows.to_scipy(width).copy()
            summed.sum_duplicates()
            rows = cls.from_scipy(summed)
            check_finite(rows.values, "The matrix")
        return rows

    @classmethod
    def stack(cls, blocks: Sequence["Rows"]) -> "Rows":
        if len(blocks) == 1:
            return blocks[0]
        blocks = [cls.of([0], [], []), *blocks]
        return cls(
            offsets(np.concatenate([np.diff(block.starts) for block in blocks])),
            np.concatenate([block.columns for block in blocks]),
            np.concatenate([block.values for block in blocks]),
        )


def offsets(lengths: Any) -> np.ndarray:
    """Where each of consecutive runs starts, and where the last ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(np.asarray(lengths, np.int64), out=starts[1:])
    return starts


def check_starts(starts: np.ndarray, total: int, what: str) -> None:
    if not len(starts) or starts[0] or starts[-1] != total or (starts[1:] < starts[:-1]).any():
        raise InputError(f"{what} is malformed: its rows overlap or overrun its entries.")


def check_range(indices: np.ndarray, bound: int, what: str) -> None:
    if len(indices) and (indices.min() < 0 or indices.max() >= bound):
        raise InputError(f"{what} is malformed: an index is outside 0 to {bound - 1}.")


def check_ragged(starts: np.ndarray, columns: np.ndarray, width: int, what: str) -> None:
    """Kernels do not check bounds, so rows from a file or a caller pass here first."""
    check_starts(starts, len(columns), what)
    check_range(columns, width, what)


def check_finite(values: np.ndarray, what: str) -> None:
    # Beyond 1e15 a sum of squares overflows float32.
    if len(values) and not (values.min() > -1e15 and values.max() < 1e15):
        raise InputError(f"{what} holds NaN, infinity or a value past 1e15. Remove or replace it.")


def _check_for_conversion(matrix: Any) -> None:
    """SciPy's conversions do not check bounds either."""
    if matrix.format == "csc":
        check_ragged(matrix.indptr, matrix.indices, matrix.shape[0], "The matrix")
    elif matrix.format == "coo":
        for indices, bound in zip(matrix.coords, matrix.shape, strict=True):
            check_range(indices, bound, "The matrix")


@kernel
def _is_canonical(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, width: int) -> bool:
    """Whether all the checks would pass and each row's columns rise, found in one pass."""
    if starts[0] != 0 or starts[-1] != len(columns):
        return False
    for row in range(len(starts) - 1):
        begin, end, faults = starts[row], starts[row + 1], 0
        if not begin <= end <= len(columns):
            return False
        for entry in range(np.uint64(begin + 1), np.uint64(end)):
            faults += columns[entry] <= columns[entry - np.uint64(1)]
        for entry in range(np.uint64(begin), np.uint64(end)):
            faults += not abs(values[entry]) < np.float32(1e15)
        if faults or (begin < end and (columns[begin] < 0 or columns[end - 1] >= width)):
            return False
    return True
