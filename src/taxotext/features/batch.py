"""Documents, with their features computed when a scorer first asks for them."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext._kernels.sums import unit_rows
from taxotext.dataset import Documents, count, take
from taxotext.features.featurizer import Featurizer
from taxotext.features.vectors import WEIGHTED, Vectors


class Batch:
    """Texts or rows. Whoever has their `Vectors` gives those, with the `texts` beside them."""

    def __init__(
        self,
        featurizer: Featurizer,
        documents: Documents | Vectors,
        prepared: Mapping[str, np.ndarray] | None = None,
        texts: Documents | None = None,
    ) -> None:
        self.featurizer, self.documents = featurizer, documents
        given = texts if isinstance(texts, list) else documents
        self.texts = given if isinstance(given, list) else []
        self.size = documents.size if isinstance(documents, Vectors) else count(documents)
        self.prepared = dict(prepared or {})  # by a scorer's name, a row for each document
        self.encoded: dict[str, np.ndarray] = {}  # embeddings by text, for a later stage
        self.memo: dict[object, Any] = {}  # for what else is worked out more than once

    @cached_property
    def vectors(self) -> Vectors:
        """The sparse features, shape (n_documents, n_features)."""
        given = self.documents
        return given if isinstance(given, Vectors) else self.featurizer.transform(given)

    @cached_property
    def unit(self) -> CSR:
        """The weighted vectors scaled to length 1, for cosines."""
        rows = self.vectors.rows(WEIGHTED)
        return rows if self.featurizer.weighting else unit_rows(rows)  # ltc has length 1

    @cached_property
    def blank(self) -> np.ndarray:
        """Whether each document is a text with no letter or digit."""
        blank = [not any(map(str.isalnum, text)) for text in self.texts]
        return np.array(blank, bool) if blank else np.zeros(self.size, bool)

    def rows(self, scorer: str, compute: Callable[[list[str]], np.ndarray]) -> np.ndarray:
        """Return a scorer's own row for each text, from `compute` unless it is known."""
        if scorer not in self.prepared:
            self.prepared[scorer] = compute(self.texts)
        return self.prepared[scorer]

    def with_features(
        self, rows: np.ndarray, featurizer: Featurizer, documents: Documents | Vectors
    ) -> Batch:
        """Return the batch of `rows`, whose features another featurizer gives from `documents`."""
        prepared = {scorer: whole[rows] for scorer, whole in self.prepared.items()}
        return Batch(featurizer, documents, prepared, self.texts and take(self.texts, rows))

    def span(self, first: int, last: int) -> Batch:
        """Return documents `first` to `last`, as a batch that caches its own features."""
        whole = self.documents
        part = whole[first:last] if isinstance(whole, list) else whole.span(first, last)
        prepared = {scorer: rows[first:last] for scorer, rows in self.prepared.items()}
        return Batch(self.featurizer, part, prepared, self.texts[first:last])

    def take(self, rows: np.ndarray) -> Batch:
        """Return the rising `rows`. The same rows give the same batch, with what it has cached."""
        if len(rows) == self.size:
            return self
        if (key := rows.tobytes()) not in self.memo:
            whole = self.documents
            part = whole.take(rows) if isinstance(whole, Vectors) else take(whole, rows)
            self.memo[key] = self.with_features(rows, self.featurizer, part)
            self.memo[key].encoded = self.encoded
        return self.memo[key]
