"""A softmax over the leaves on whitened dense vectors, trained against each document's rivals."""

import numpy as np
from scipy import sparse

from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import CSR
from taxotext._kernels.dense import Panels, dot, unit
from taxotext._kernels.simd import LANES
from taxotext.threads import spans, thread_map

START = 15.0  # the weights start at this many times the centroids
_RIVALS = 24
_EPOCHS, _RATE = 6, 4.0
_SHRINK = 0.15
_MOST_MEETINGS = 4  # of the mean document in an epoch, however heavy the weights


def whitening(
    vectors: np.ndarray, labels: sparse.csr_array, sample_weight: np.ndarray
) -> np.ndarray:
    """Return the inverse square root of the within-class covariance, shape (d, d).

    `labels` has shape (n_documents, n_classes), and the first of a document's is its class. The
    covariance is shrunk towards a multiple of the identity, the more the fewer the documents.
    """
    depth, labelled = vectors.shape[1], np.flatnonzero(np.diff(labels.indptr))
    classes = labels.indices[labels.indptr[labelled]]
    members = sparse.csr_array((sample_weight[labelled], (classes, labelled)), labels.shape[::-1])
    sizes = members.sum(axis=1)
    means, scatter = members @ vectors / sizes.clip(1e-30)[:, None], np.zeros((depth, depth))
    for first in range(0, len(labelled), 8192):
        residuals = vectors[labelled[first : first + 8192]] - means[classes[first : first + 8192]]
        residuals *= np.sqrt(sample_weight[labelled[first : first + 8192], None])
        scatter += residuals.T @ residuals
    shrinkage = _SHRINK + (1 - _SHRINK) * depth / (depth + len(labelled) - np.count_nonzero(sizes))
    scatter *= (1 - shrinkage) * depth / max(np.trace(scatter), 1e-6)
    variances, axes = np.linalg.eigh(scatter + shrinkage * np.eye(depth))
    return (axes / np.sqrt(variances) @ axes.T).astype(np.float32)


def fit_softmax(
    vectors: np.ndarray,
    labels: sparse.csr_array,
    centroids: np.ndarray,
    sample_weight: np.ndarray,
    threads: int,
) -> np.ndarray:
    """Return the weights, shape (n_classes, d), for unit `vectors` and `centroids`.

    A document's loss is over its own classes and the nearest others, so that an epoch costs the
    same however many classes there are. Stopping early keeps the weights near their start.
    A document is met as often as its weight says, since longer steps would overshoot.
    """
    weights, cuts = START * unit(centroids), spans(len(vectors), threads, 256, 4096)
    panels = Panels.of(weights)
    rivals = thread_map(lambda cut: panels.largest(vectors[slice(*cut)], _RIVALS)[0], cuts, threads)
    nearest, own, random = np.vstack(list(rivals)), CSR.from_scipy(labels), np.random.default_rng(0)
    times = sample_weight * min(1, _MOST_MEETINGS / sample_weight.mean())
    rounding = np.random.default_rng(1)
    for epoch in range(_EPOCHS):
        rate = _RATE * (1 - epoch / _EPOCHS)
        met = np.repeat(np.arange(len(times)), (times + rounding.random(len(times))).astype(int))
        _descend(weights, vectors, own, nearest, random.permutation(met), rate)
    return weights


@kernel
def _descend(
    weights: np.ndarray,
    vectors: np.ndarray,
    labels: CSR,
    rivals: np.ndarray,
    order: np.ndarray,
    rate: float,
) -> None:
    """One epoch of stochastic gradient descent on the cross-entropy, in place."""
    classes, odds = np.empty(len(weights), np.int32), np.empty(len(weights))
    spare = np.empty(LANES, np.float32)
    for row in order:
        own, vector = labels.indices[labels.indptr[row] : labels.indptr[row + 1]], vectors[row]
        count = 0
        for each in own:
            classes[count], count = each, count + 1
        for rival in rivals[row, : rivals.shape[1] if count else 0]:
            for each in own:
                if each == rival:
                    break
            else:
                classes[count], count = rival, count + 1
        total = 0.0
        for at in range(count):
            odds[at] = np.exp(np.float64(dot(weights[classes[at]], vector, spare)))
            total += odds[at]
        for at in range(count):
            step = np.float32(rate * ((at < len(own)) / len(own) - odds[at] / total))
            if abs(step) > 1e-3 * rate:
                changed = weights[classes[at]]
                for k in range(len(vector)):
                    changed[k] += step * vector[k]
