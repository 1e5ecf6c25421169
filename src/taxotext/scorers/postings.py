"""An inverted index that keeps only each term's heaviest entries, for cosines at bounded cost.

A posting is 32 bits: 7 of magnitude (on a square-root scale), a sign, and a 24-bit column. So
postings sort by weight, and a query costs the same however many columns there are.
"""

from typing import NamedTuple

import numpy as np

from taxotext._kernels.compilation import inline, kernel
from taxotext._kernels.csr import CSR, check_starts, offsets
from taxotext._kernels.simd import LANES, any_greater, load, prefetch, splat
from taxotext.array_file import Stored

MAX_COLUMNS = 1 << 24
_COLUMN = MAX_COLUMNS - 1
_WEIGHTS = (np.repeat(np.arange(128) / 127, 2) ** 2 * np.tile([1, -1], 128)).astype(np.float32)
_ANY = np.zeros(0, bool)  # as `allowed`


class Postings(NamedTuple):
    indptr: np.ndarray  # int32, by term
    entries: np.ndarray  # uint32

    @classmethod
    def build(cls, rows: CSR, columns: np.ndarray, width: int, keep: int) -> Postings:
        """Index the unit-length `rows` that `columns` lists, with `keep` postings a term at most.

        A row's number becomes its column in the index.
        """
        columns = columns.astype(np.int32)
        frequency = _frequencies(rows, columns, width)
        indptr = offsets(np.minimum(frequency, keep)).astype(np.int32)
        return cls(indptr, _heaviest(rows, columns, frequency, indptr))

    def nearest(
        self,
        rows: CSR,
        size: int,
        count: int,
        cutoff: float = 0.0,
        allowed: np.ndarray | None = None,
    ) -> CSR:
        """Return each row's `count` highest positive cosines, best first, shape (rows.size, size).

        With a `cutoff`, they have that share of the highest. They then also skip a row's lighter
        terms, which are the common ones with the longest lists. `allowed`, boolean of shape
        (size,), limits the columns.
        """
        allowed = _ANY if allowed is None else allowed
        return CSR(*_nearest(self[:], rows[:], size, count, float(cutoff), allowed))

    def cosines(self, rows: CSR, size: int, indptr: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the cosine of each row `i` to `columns[indptr[i]:indptr[i + 1]]`.

        The result has the shape of `columns`.
        """
        return cosines(self[:], rows[:], size, indptr, columns)

    def best_cosines(
        self, rows: CSR, size: int, indptr: np.ndarray, asked: np.ndarray, groups: CSR
    ) -> np.ndarray:
        """Return the highest cosine, or 0, of each row to the members of groups of columns.

        Row `i` is compared with the rows `asked[indptr[i]:indptr[i + 1]]` of `groups`. The result
        has the shape of `asked`.
        """
        return _best_of(self[:], rows[:], size, indptr, asked, *groups[:2])

    def weights(self, terms: np.ndarray, column: int) -> np.ndarray:
        """Return the weight of each of `terms` in `column`, or 0 where it was not kept."""
        lists = (self.entries[self.indptr[term] : self.indptr[term + 1]] for term in terms)
        return np.array([_WEIGHTS[held[held & _COLUMN == column] >> 24].sum() for held in lists])

    def arrays(self, prefix: str) -> dict[str, np.ndarray]:
        return {f"{prefix}.starts": self.indptr, f"{prefix}.entries": self.entries}

    @classmethod
    def read(cls, stored: Stored, prefix: str, width: int) -> Postings:
        """Load what `arrays` saved. Columns need no check: queries mask them to their table."""
        indptr = stored.array(f"{prefix}.starts", np.int32, length=width + 1)
        entries = stored.array(f"{prefix}.entries", np.uint32)
        check_starts(indptr, len(entries), prefix)
        return cls(indptr, entries)


@kernel
def log_cosines(cosines: np.ndarray) -> np.ndarray:
    """Return log(cosine + 0.02), which spreads out the many small cosines of sparse vectors."""
    logs = np.empty(len(cosines))
    for at, cosine in enumerate(cosines):
        logs[at] = np.log(max(cosine, 0.0) + 0.02)
    return logs


@inline
def _totals(size: int) -> np.ndarray:
    length = LANES
    while length < size:
        length *= 2
    return np.zeros(length, np.float32)


@kernel
def _frequencies(rows: CSR, columns: np.ndarray, width: int) -> np.ndarray:
    frequency = np.zeros(width, np.int32)
    for column in columns:
        for term in rows.indices[rows.indptr[column] : rows.indptr[column + 1]]:
            frequency[np.uint32(term)] += 1
    return frequency


@kernel
def _heaviest(
    rows: CSR, columns: np.ndarray, frequency: np.ndarray, indptr: np.ndarray
) -> np.ndarray:
    """A term with room for all its entries is filled in order. Any other is a min-heap."""
    entries = np.zeros(indptr[-1], np.uint32)
    for column in columns:
        for entry in range(np.uint64(rows.indptr[column]), np.uint64(rows.indptr[column + 1])):
            term, value = np.uint32(rows.indices[entry]), rows.data[entry]
            level = np.int64(np.sqrt(min(abs(value), np.float32(1))) * 127 + 0.5)
            posting = level << 25 | np.int64(value < 0) << 24 | column
            first, size = np.int64(indptr[term]), np.int64(indptr[term + 1] - indptr[term])
            if frequency[term] <= size:
                frequency[term] -= 1
                entries[np.uint64(first + frequency[term])] = posting
            elif posting > entries[np.uint64(first)]:
                at = 0
                while 2 * at + 1 < size:
                    child = 2 * at + 1
                    other = child + (child + 1 < size)
                    child += entries[np.uint64(first + other)] < entries[np.uint64(first + child)]
                    if entries[np.uint64(first + child)] >= posting:
                        break
                    entries[np.uint64(first + at)] = entries[np.uint64(first + child)]
                    at = child
                entries[np.uint64(first + at)] = posting
    return entries


@kernel
def _heavier(rows: CSR) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    indptr, end = np.zeros(len(rows.indptr), np.int64), 0
    indices, data = np.empty(len(rows.indices), np.int32), np.empty(len(rows.indices), np.float32)
    for row in range(len(indptr) - 1):
        threshold = 0.8 / np.sqrt(rows.indptr[row + 1] - rows.indptr[row] + 20)
        for entry in range(rows.indptr[row], rows.indptr[row + 1]):
            indices[end], data[end] = rows.indices[entry], rows.data[entry]
            end += abs(data[end]) > threshold
        indptr[row + 1] = end
    return indptr, indices[:end], data[:end]


@inline
def _add(index: Postings, rows: CSR, row: int, totals: np.ndarray) -> int:
    """Add one row's similarities to `totals`, and count the postings read."""
    indptr, entries, mask, read = index.indptr, index.entries, np.uint32(len(totals) - 1), 0
    last = rows.indptr[row + 1] - 1
    for entry in range(rows.indptr[row], last + 1):
        prefetch(indptr, rows.indices[min(entry + 8, last)])
        prefetch(entries, indptr[rows.indices[min(entry + 4, last)]])
        term, value = rows.indices[entry], rows.data[entry]
        read += indptr[term + 1] - indptr[term]
        for at in range(np.uint64(indptr[term]), np.uint64(indptr[term + 1])):
            totals[np.uint32(entries[at] & mask)] += value * _WEIGHTS[np.uint32(entries[at] >> 24)]
    return read


@kernel
def _touched(index: Postings, rows: CSR, row: int, read: int, mask: int) -> np.ndarray:
    """The columns that `_add` changed, some of them more than once."""
    touched, end = np.empty(read, np.uint32), 0
    for term in rows.indices[rows.indptr[row] : rows.indptr[row + 1]]:
        for at in range(np.uint64(index.indptr[term]), np.uint64(index.indptr[term + 1])):
            touched[end] = index.entries[at] & mask
            end += 1
    return touched


@kernel
def _nearest(
    postings: tuple, fields: tuple, size: int, count: int, cutoff: float, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    index, rows, totals = Postings(*postings), CSR(*fields), _totals(size)
    if cutoff:
        rows = CSR(*_heavier(rows))
    indptr, end = np.zeros(len(rows.indptr), np.int64), 0
    indices = np.empty(len(indptr) * count, np.int32)
    data = np.empty(len(indptr) * count, np.float32)
    none = np.empty(0, np.uint32)
    for row in range(len(indptr) - 1):
        read, first, least = _add(index, rows, row, totals), end, np.float32(0)
        # Reading all the totals, eight at a time, is mostly quicker than finding the changed ones.
        scanned = 16 * read > size
        changed = none if scanned else _touched(index, rows, row, read, len(totals) - 1)
        for step in range(-(-size // LANES) if scanned else read):
            if scanned and not any_greater(load(totals, step * LANES), splat(least)):
                continue
            begin = step * LANES if scanned else np.int64(changed[step])
            for column in range(begin, begin + (LANES if scanned else 1)):
                total, totals[column] = totals[column], 0
                if total > least and column < size and (len(allowed) == 0 or allowed[column]):
                    end += end - first < count
                    at = end - 1
                    while at > first and data[at - 1] < total:
                        indices[at], data[at] = indices[at - 1], data[at - 1]
                        at -= 1
                    indices[at], data[at] = column, total
                    # Just under the cutoff, which is applied exactly below.
                    least = max(least, np.float32(0.999 * cutoff) * data[first])
                    if end - first == count:
                        least = max(least, data[end - 1])
        if scanned:
            totals[:] = 0
        while end > first and data[end - 1] < np.float32(cutoff) * data[first]:
            end -= 1
        indptr[row + 1] = end
    return indptr, indices[:end], data[:end]


@kernel
def cosines(
    postings: tuple, fields: tuple, size: int, indptr: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """`Postings.cosines`, for other kernels."""
    return _best_of(postings, fields, size, indptr, columns, indptr[:0], columns[:0])


@kernel
def _best_of(
    postings: tuple,
    fields: tuple,
    size: int,
    indptr: np.ndarray,
    asked: np.ndarray,
    group_indptr: np.ndarray,
    members: np.ndarray,
) -> np.ndarray:
    index, rows, totals = Postings(*postings), CSR(*fields), _totals(size)
    found = np.zeros(len(asked), np.float32)
    for row in range(len(indptr) - 1):
        read = _add(index, rows, row, totals)
        for at in range(indptr[row], indptr[row + 1]):
            if len(group_indptr) == 0:
                found[at] = totals[asked[at]]
                continue
            for member in members[group_indptr[asked[at]] : group_indptr[asked[at] + 1]]:
                found[at] = max(found[at], totals[member])
        if 16 * read > len(totals):
            totals[:] = 0
        else:
            for column in _touched(index, rows, row, read, len(totals) - 1):
                totals[column] = 0
    return found
