"""Fitting `auto`'s combiner on candidates that the models which proposed them did not train on."""

import numpy as np

from taxotext.model.reranker import SIGNALS, Candidates, Combiner

# Where the weights start, and what they stay near while validation documents are few.
_PRIOR = {"path": 1.0, "margin": 1.0, "log centroid": 1.0, "nearest document": 2.0, "name": 2.0}
_PULL = 1.0
_MOST_STEPS = 50


def fit_combiner(found: Candidates, correct: np.ndarray, multilabel: bool) -> Combiner:
    """Maximum likelihood by Newton's method, which makes the confidences calibrated."""
    own = np.array([_PRIOR.get(name, 0.0) for name in SIGNALS])
    # Before any evidence, the best candidate is about as likely to be right as wrong.
    prior = np.concatenate([own, -own if multilabel else own, [1.0 if multilabel else -1.0]])
    if not len(correct):
        return Combiner(prior, multilabel)
    signals, owners, firsts = found.signals, found.owners(), found.starts[:-1]
    shared = np.column_stack([found.maxima(), np.ones(len(firsts))])
    missed = ~np.logical_or.reduceat(correct, firsts)

    def assess(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = Combiner(weights, multilabel).confidences(found)
        if multilabel:
            likelihoods = np.where(correct, chances, 1 - chances)
        else:
            likelihoods = np.append(chances[correct], 1 - np.add.reduceat(chances, firsts)[missed])
        penalty = _PULL / 2 * np.sum((weights - prior) ** 2)
        return penalty - np.log(likelihoods.clip(1e-300)).sum(), chances

    # A softmax ignores what all its slots share, so "none" can be the slot whose logit is 0.
    design = np.hstack([signals, shared[owners] if multilabel else -shared[owners]])
    weights, (loss, chances) = prior, assess(prior)
    for _ in range(_MOST_STEPS):
        gradient = design.T @ (chances - correct) + _PULL * (weights - prior)
        spread = design * (chances * (1 - chances) if multilabel else chances)[:, None]
        hessian = spread.T @ design + _PULL * np.eye(len(prior))
        if not multilabel:
            means = np.add.reduceat(spread, firsts)
            hessian -= means.T @ means
        step = np.linalg.solve(hessian, gradient)
        if step @ gradient < 1e-2:
            break
        while (tried := assess(weights - step))[0] > loss and np.abs(step).max() > 1e-9:
            step /= 2
        weights, (loss, chances) = weights - step, tried
    return Combiner(weights, multilabel)
