"""Documents as a model reads them."""

from typing import NamedTuple

import numpy as np

from taxotext._kernels.csr import CSR

# The views of a document. Each family of a model records which one its weights multiply.
COUNTS, BINARY, WEIGHTED = range(3)


class Vectors(NamedTuple):
    """CSR rows, shape (size, width), with a count and a weight for each entry.

    Features are numbered by descending document frequency, words before word pairs.
    """

    indptr: np.ndarray
    features: np.ndarray
    counts: np.ndarray
    weighted: np.ndarray  # ltc, or the counts themselves where there is no weighting
    known: np.ndarray  # the share of each document's squared weight that is on known words
    width: int

    @property
    def size(self) -> int:
        return len(self.indptr) - 1

    def rows(self, view: int) -> CSR:
        """Return the matrix whose values are `view`: `COUNTS`, `BINARY` or `WEIGHTED`."""
        if view == BINARY:
            return CSR(self.indptr, self.features, np.ones_like(self.counts))
        return CSR(self.indptr, self.features, self.counts if view == COUNTS else self.weighted)

    def span(self, first: int, last: int) -> Vectors:
        indptr = self.indptr[first : last + 1]
        at = slice(indptr[0], indptr[-1])
        return Vectors(
            indptr - indptr[0],
            self.features[at],
            self.counts[at],
            self.weighted[at],
            self.known[first:last],
            self.width,
        )

    def take(self, documents: np.ndarray) -> Vectors:
        weighted = self.rows(WEIGHTED).take(documents).data
        return Vectors(
            *self.rows(COUNTS).take(documents), weighted, self.known[documents], self.width
        )

    def with_rows(self, documents: np.ndarray, others: Vectors) -> Vectors:
        """Return the vectors with `others` in place of the rising `documents`."""
        if len(documents) == self.size:
            return others
        indptr = np.append(self.indptr, self.indptr[-1] + others.indptr[1:])
        features, counts, weighted, known = map(np.append, self[1:-1], others[1:-1], strict=True)
        order = np.arange(self.size)
        order[documents] = self.size + np.arange(others.size)
        return Vectors(indptr, features, counts, weighted, known, self.width).take(order)
