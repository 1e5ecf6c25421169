"""Scores of each document's best labels in order, as extreme classification reports them."""

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext.evaluation.result import CUTOFFS, EvaluationResult
from taxotext.taxonomy import ROOT

_A, _B = 0.55, 1.5  # Jain et al.'s values for a corpus with no estimates of its own


def inverse_propensities(trained_on: np.ndarray, n_documents: int) -> np.ndarray:
    """Return the weight of each label, from its training documents (Jain et al. 2016)."""
    scale = max(np.log(n_documents) - 1, 0) * (_B + 1) ** _A
    return 1 + scale * (trained_on + _B) ** -_A


def ranking_scores(result: EvaluationResult) -> dict[str, float]:
    """Return P@k and nDCG@k and, if the training counts are known, normalised PSP@k."""
    most, truth = max(CUTOFFS), result.truth
    guesses = (result.guesses or result.answers).head(most)
    rows = guesses.row_ids()
    right = truth[rows, guesses.indices] if len(rows) else np.zeros(0, bool)
    hits, ranks = guesses.where(right), (np.arange(len(rows)) - guesses.indptr[rows])[right]
    discounts = 1 / np.log2(np.arange(most) + 2)
    n_true = np.diff(truth.indptr)[hits.row_ids()]

    found = {f"precision_at_{k}": np.sum(ranks < k) / (k * result.size) for k in result.cutoffs}
    for k in result.cutoffs:
        gains = discounts[ranks] / discounts.cumsum()[np.minimum(n_true, k) - 1]
        found[f"ndcg_at_{k}"] = gains[ranks < k].sum() / result.size
    if (sizes := result.sizes) is not None:
        weights = inverse_propensities(sizes, sizes[ROOT])
        best = CSR.of(truth.indptr, truth.indices, weights[truth.indices]).ranked()
        for k in result.cutoffs:
            possible = weights[best.head(k).indices].sum()
            found[f"psp_at_{k}"] = weights[hits.indices[ranks < k]].sum() / max(possible, 1)
    return {name: float(value) for name, value in found.items()}
