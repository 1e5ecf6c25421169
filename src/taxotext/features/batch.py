"""Documents, with their features computed when a scorer first asks for them."""

from typing import TYPE_CHECKING, Any

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext._kernels.sums import unit_rows
from taxotext.dataset import Documents, count, take
from taxotext.features.featurizer import Featurizer
from taxotext.features.vectors import WEIGHTED, Vectors

if TYPE_CHECKING:
    from taxotext.encoders.encoder import Encoder


class Batch:
    """Texts or rows. A job that has stored their `Vectors` and `embeddings` gives those instead."""

    def __init__(
        self,
        featurizer: Featurizer,
        documents: Documents | Vectors,
        embeddings: np.ndarray | None = None,
    ) -> None:
        self.featurizer, self.documents, self._embeddings = featurizer, documents, embeddings
        self._vectors = documents if isinstance(documents, Vectors) else None
        self._unit: CSR | None = None
        self.memo: dict[object, Any] = {}  # for what else is worked out more than once

    @property
    def size(self) -> int:
        return self.documents.size if isinstance(self.documents, Vectors) else count(self.documents)

    @property
    def vectors(self) -> Vectors:
        """The sparse features, shape (n_documents, n_features)."""
        if self._vectors is None:
            assert not isinstance(self.documents, Vectors)
            self._vectors = self.featurizer.transform(self.documents)
        return self._vectors

    @property
    def unit(self) -> CSR:
        """The weighted vectors scaled to length 1, for cosines."""
        if self._unit is None:
            rows = self.vectors.rows(WEIGHTED)
            self._unit = rows if self.featurizer.weighting else unit_rows(rows)  # ltc has length 1
        return self._unit

    def embeddings(self, encoder: Encoder) -> np.ndarray:
        """Return the dense features, as unit rows, shape (n_documents, d)."""
        if self._embeddings is None:
            assert isinstance(self.documents, list)
            self._embeddings = encoder.encode(self.documents)
        return self._embeddings

    def span(self, first: int, last: int) -> Batch:
        """Return documents `first` to `last`, as a batch that caches its own features."""
        whole, dense = self.documents, self._embeddings
        part = whole[first:last] if isinstance(whole, list) else whole.span(first, last)
        return Batch(self.featurizer, part, None if dense is None else dense[first:last])

    def take(self, rows: np.ndarray) -> Batch:
        """Return the rising `rows`. The same rows give the same batch, with what it has cached."""
        if len(rows) == self.size:
            return self
        if (key := rows.tobytes()) not in self.memo:
            whole, dense = self.documents, self._embeddings
            part = whole.take(rows) if isinstance(whole, Vectors) else take(whole, rows)
            self.memo[key] = Batch(self.featurizer, part, None if dense is None else dense[rows])
        return self.memo[key]
