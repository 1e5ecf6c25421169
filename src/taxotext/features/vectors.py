"""Documents as a model reads them."""

from typing import NamedTuple

import numpy as np

from taxotext.compute.rows import Rows

# The views of a document. Each family of a model records which one its weights multiply.
COUNTS, BINARY, WEIGHTED = range(3)


class Vectors(NamedTuple):
    """Sparse rows with two values for each entry. Features are numbered, commonest first."""

    starts: np.ndarray
    features: np.ndarray
    counts: np.ndarray
    weighted: np.ndarray  # ltc, or the counts themselves where there is no weighting
    width: int

    @property
    def size(self) -> int:
        return len(self.starts) - 1

    def rows(self, view: int) -> Rows:
        if view == BINARY:
            return Rows(self.starts, self.features, np.ones_like(self.counts))
        return Rows(self.starts, self.features, self.counts if view == COUNTS else self.weighted)

    def span(self, first: int, last: int) -> "Vectors":
        starts = self.starts[first : last + 1]
        at = slice(starts[0], starts[-1])
        return Vectors(
            starts - starts[0], self.features[at], self.counts[at], self.weighted[at], self.width
        )

    def take(self, documents: np.ndarray) -> "Vectors":
        weighted = self.rows(WEIGHTED).take(documents).values
        return Vectors(*self.rows(COUNTS).take(documents), weighted, self.width)
