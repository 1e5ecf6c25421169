"""Labelled documents, as every reader gives them and every front hands them to the library."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext.errors import InputError
from taxotext.sample_weight import read_weights
from taxotext.taxonomy import Labels

# Texts, or rows whose columns are the file's own feature ids.
Documents = list[str] | CSR


def as_documents(matrix: Any) -> Documents:
    """Return a caller's sparse or dense matrix, checked, with a document for each row."""
    return CSR.from_matrix(matrix)


def count(documents: Documents) -> int:
    return documents.size if isinstance(documents, CSR) else len(documents)


def take(documents: Documents, rows: np.ndarray) -> Documents:
    if isinstance(documents, CSR):
        return documents.take(rows)
    return [documents[row] for row in rows.tolist()]


def _by_position(row: int) -> str:
    return f"Document {row}"


@dataclass(frozen=True)
class Dataset:
    documents: Documents
    labels: Sequence[Labels]
    # Where a document came from, for messages: "train.csv, row 12".
    where: Callable[[int], str] = _by_position
    # The reader's remarks on what it did to the data, which `train` prints in its summary.
    notes: tuple[str, ...] = ()
    weights: np.ndarray | None = None  # shape (n_documents,); None means 1 for each

    def __len__(self) -> int:
        return len(self.labels)

    def weighted(self, weights: Any) -> Dataset:
        """Return the dataset with a caller's `weights`, checked. None changes nothing."""
        if weights is None:
            return self
        cells = np.asarray(weights, object)
        if cells.shape != (len(self),):
            raise InputError(
                f"sample_weight has the shape {cells.shape}. Give one number for each of the "
                f"{len(self):,} documents."
            )
        return replace(self, weights=read_weights(cells.tolist(), self.where))

    def without_weightless(self) -> Dataset:
        """Return the documents whose weight is not 0, with a note on any others."""
        if self.weights is None or self.weights.all():
            return self
        if not len(rows := np.flatnonzero(self.weights)):
            raise InputError("Every weight is zero. Give some rows a weight above 0.")
        note = f"Left out {len(self) - len(rows):,} of {len(self):,} rows, whose weight is 0."
        return replace(self.take(rows), notes=(*self.notes, note))

    def labelled(self) -> Dataset:
        rows = np.flatnonzero(np.fromiter(map(bool, self.labels), bool, len(self)))
        return self if len(rows) == len(self) else self.take(rows)

    def take(self, rows: np.ndarray) -> Dataset:
        labels, where = [self.labels[row] for row in rows.tolist()], self.where
        documents = take(self.documents, rows)
        weights = None if self.weights is None else self.weights[rows]
        return Dataset(documents, labels, lambda row: where(int(rows[row])), self.notes, weights)
