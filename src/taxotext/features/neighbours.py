"""Dense vectors in which similar texts are near each other, and each one's nearest."""

import numpy as np
from scipy import sparse

from taxotext._kernels.dense import unit
from taxotext.features.batch import Batch

_HASHED_DIMENSIONS = 512


def dense_vectors(batch: Batch, embeddings: np.ndarray | None) -> np.ndarray:
    """Return unit rows: the centred `embeddings` or, with none, the terms in few columns."""
    if embeddings is not None:
        return unit(embeddings - embeddings.mean(axis=0))
    rows = batch.unit
    mixed = rows.indices.astype(np.uint64) * 0x9E3779B97F4A7C15 >> 40
    signed = rows.data * (1 - 2 * (mixed & 1).astype(np.float32))
    columns = (mixed >> 1) % _HASHED_DIMENSIONS
    shape = batch.size, _HASHED_DIMENSIONS
    return unit(sparse.coo_array((signed, (rows.row_ids(), columns)), shape).toarray())


def nearest_neighbours(vectors: np.ndarray, count: int) -> np.ndarray:
    """Return the numbers of each row's nearest others, in no order, shape (n_rows, count)."""
    found = []
    for first in range(0, len(vectors), 1024):
        distances = vectors[first : first + 1024] @ -vectors.T
        np.fill_diagonal(distances[:, first:], np.inf)
        found.append(np.argpartition(distances, count)[:, :count].copy())
    return np.concatenate(found)
