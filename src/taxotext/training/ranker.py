"""Fitting the ranker, on candidates for documents that the scorers were not trained on."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from taxotext.model.ranking import Ranker, Scored
from taxotext.recipes import Stage
from taxotext.scorers import scorer_class

# The L2 penalty towards the prior is 1, plus an extra part that halves at so many documents.
_EXTRA_L2_TO_PRIOR, _HALVING_DOCUMENTS = 30.0, 1000
_SCALE_VARIANCE = 0.05  # all the weights may grow or shrink together more freely than apart
# Fewer held-out documents show mostly what holding one out does to a tiny training set.
_LEAST_DOCUMENTS = 25
_FLOOR_QUANTILE = 0.1
_EXTRA_LABELS = 1.5  # how many labels after the first may be given for each true one
_MOST_STEPS = 50
_CUTOFFS = {"linear": 0.05, "centroids": 0.6}


def prior_ranker(stages: Sequence[Stage], multilabel: bool, ignored: Iterable[str] = ()) -> Ranker:
    """Return the last stage's ranker at its prior, near which it stays with few documents."""
    prior, proposers = stages[-1].prior, tuple(name for each in stages for name in each.proposers)
    assert prior
    ignored = {*ignored, *(name for each in stages for name in each.ignored_signals)}
    scorers = (scorer_class(name) for each in stages for name in each.scorers)
    every = (name for scorer in scorers for name in scorer.signals)
    signals = tuple(name for name in every if name not in ignored)
    own, shared = ([table.get(name, 0.0) for name in signals] for table in prior[:2])
    weights = np.append(own, np.append(shared, prior.constant) * (-1 if multilabel else 1))
    floors = {name: floor for name, floor in sorted(prior.floors.items()) if name in signals}
    cutoffs = {} if multilabel else _CUTOFFS
    return Ranker(proposers, signals, weights, multilabel, floors, cutoffs=cutoffs)


def prior_precision(prior: np.ndarray, evidence: float) -> np.ndarray:
    """Return the inverse covariance of the normal prior, given the documents' total weight."""
    extra = _EXTRA_L2_TO_PRIOR / (1 + (evidence / _HALVING_DOCUMENTS) ** 2)
    variances = np.full(len(prior), 1 / (1 + extra))
    variances[-1] = 1
    return np.linalg.inv(np.diag(variances) + _SCALE_VARIANCE * np.outer(prior, prior))


def fit_ranker(
    start: Ranker, scored: Scored, correct: np.ndarray, sample_weight: np.ndarray
) -> Ranker:
    """Return the ranker of greatest likelihood under a normal prior around `start`.

    `correct` has shape (n_candidates,), and `sample_weight` (n_documents,). The method is Newton's,
    and a signal that starts with a positive weight cannot get a negative one.
    """
    if sample_weight.sum() < _LEAST_DOCUMENTS:
        return start
    prior, multilabel = start.weights, start.multilabel
    precision = prior_precision(prior, sample_weight.sum())
    bounded = (prior > 0) & (np.arange(len(prior)) < len(start.signals))
    signals, documents, firsts = scored.signals, scored.row_ids(), scored.indptr[:-1]
    shared = np.column_stack([scored.maxima(), np.ones(len(firsts))])
    missed, weight = ~np.logical_or.reduceat(correct, firsts), sample_weight[documents]
    # A softmax has one right answer. The odd document with two gives each a half.
    shares = 1 if multilabel else np.add.reduceat(correct, firsts, dtype=int).clip(1)[documents]
    target = correct / shares

    def assess(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = replace(start, weights=weights, floors={}).confidences(scored)
        if multilabel:
            fit = weight @ _log(np.where(correct, chances, 1 - chances))
        else:
            fit = (weight * target)[correct] @ _log(chances[correct])
            fit += sample_weight[missed] @ _log(1 - np.add.reduceat(chances, firsts)[missed])
        return (weights - prior) @ precision @ (weights - prior) / 2 - fit, chances

    def moved(weights: np.ndarray, step: np.ndarray) -> np.ndarray:
        return np.where(bounded, np.maximum(weights - step, 0), weights - step)

    # A softmax ignores what all its slots share, so "none" can be the slot whose logit is 0.
    shared *= 1 if multilabel else -1
    weights, (loss, chances) = prior, assess(prior)
    for _ in range(_MOST_STEPS):
        # A candidate's row of the design is its signals, then its document's row of `shared`.
        errors, spread = weight * (chances - target), weight * chances * (1 - chances * multilabel)
        gradient = np.append(errors @ signals, np.add.reduceat(errors, firsts) @ shared)
        gradient += precision @ (weights - prior)
        own = sparse.csr_array((spread, np.arange(len(spread)), scored.indptr)) @ signals
        sums = np.hstack([own, np.add.reduceat(spread, firsts)[:, None] * shared])
        below = shared.T @ sums
        above = np.hstack([signals.T @ (signals * spread[:, None]), below[:, : own.shape[1]].T])
        hessian = np.vstack([above, below]) + precision
        if not multilabel:
            hessian -= sums.T @ (sums / sample_weight[:, None])
        step, free = np.zeros(len(prior)), ~(bounded & (weights == 0) & (gradient > 0))
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        if step @ gradient < 1e-2:
            break
        while (tried := assess(moved(weights, step)))[0] > loss and np.abs(step).max() > 1e-9:
            step /= 2
        weights, (loss, chances) = moved(weights, step), tried
    return replace(start, weights=weights)


def with_floors(ranker: Ranker, scored: Scored, correct: np.ndarray) -> Ranker:
    """Return `ranker` with the floors that the rightly answered documents give.

    The prior's floors count as three documents, and none goes above twice its prior.
    """
    right = correct[scored.best(ranker.confidences(scored))]
    maxima, floors = scored.maxima()[right], {}
    for name, prior in ranker.floors.items():
        seen = np.append(maxima[:, ranker.signals.index(name)], [prior] * 3)
        floors[name] = float(np.clip(np.quantile(seen, _FLOOR_QUANTILE), prior / 10, 2 * prior))
    return replace(ranker, floors=floors)


def with_least_extra(ranker: Ranker, scored: Scored, true_extras: int) -> Ranker:
    """Return `ranker` with a bar that keeps second labels about as rare as the true ones are."""
    confidences = ranker.confidences(scored)
    extras = np.sort(np.delete(confidences, scored.best(confidences)))[::-1]
    allowed = int(_EXTRA_LABELS * true_extras)
    bar = min(extras[allowed], 0.5) if allowed < len(extras) else 0.0
    return replace(ranker, least_extra=float(bar))


def _log(chances: np.ndarray) -> np.ndarray:
    return np.log(chances.clip(1e-300))


def size_weights(sizes_met: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return weights that make validation documents resemble the training set in leaf size.

    A leaf with no text of its own cannot be answered without its only example, so validation
    alone would favour large leaves.

    Each argument has a number for each document: the training documents of its smallest leaf.
    """
    bands, wanted = (np.log2(each.clip(1, 8)).astype(int) for each in (sizes_met, sizes))
    # The added counts keep the weights near 1 while documents are few.
    shares = [(np.bincount(each, minlength=4) + 10) / (len(each) + 40) for each in (wanted, bands)]
    weights = (shares[0] / shares[1])[bands]
    return weights * len(weights) / max(weights.sum(), 1e-9)
