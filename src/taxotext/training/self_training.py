"""Self-training: giving the pool's texts pseudo-labels, in rounds. docs/methods.md has the method.

Each validation fold labels the pool for itself. Otherwise a held-out example would teach its
neighbours in the pool, and they would give its label back.
"""

import logging
from dataclasses import replace

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from taxotext._kernels.csr import CSR
from taxotext.features.neighbours import dense_vectors, nearest_neighbours
from taxotext.model.ranking import largest_leaf
from taxotext.recipes import ENCODER
from taxotext.scorers.base import Progress, TrainingSet
from taxotext.task import Role
from taxotext.threads import spans, thread_map
from taxotext.training.cascade import held_out, in_words
from taxotext.training.validation import (
    LEAST_EXAMPLES,
    ValidationFold,
    as_seen_by,
    beam,
    fit_scorers,
    held_part,
    starting_ranker,
    training_part,
    validation_folds,
)

_KEPT_SHARES = (0.4, 0.7, 0.9)  # of each leaf's texts, round by round
_NEIGHBOURS, _SMOOTHING, _SMOOTHING_STEPS, _BALANCING_STEPS = 10, 0.6, 3, 3
_ANCHOR = 0.5
_LEAST_AGREEMENT = 0.5  # of a text's neighbours, that get its label from the examples alone
_FEW_A_LEAF = 10  # examples. With more, a pool seldom helps, so the confidences must improve too


def pseudo_labels(data: TrainingSet, progress: Progress) -> np.ndarray | None:
    """Return the leaves of the pool's texts, or None if learning from them would not help.

    The shape is (n_folds + 1, n_texts): a row for each fold, and then the model's. 0 is no label.
    """
    log, task = logging.getLogger("taxotext"), data.task
    # The other stages change few answers, and each round would pay for them.
    stages = tuple(s for at, s in enumerate(data.recipe.stages) if not at or s.name == ENCODER)
    data = replace(data, recipe=replace(data.recipe, stages=stages))
    (pool, near), folds = neighbours_in_pool(data), validation_folds(data)
    whole = ValidationFold(np.arange(task.n_documents), pool[:0])
    best = _chances(data, whole, pool).argmax(axis=1)
    agreement = float(np.mean(best[near] == best[:, None]))
    if agreement < _LEAST_AGREEMENT:
        log.info(
            f"Did not learn from the pool, since only {agreement:.0%} of its similar texts "
            "get the same label."
        )
        return None
    by_fold = []
    for fold in folds:
        own = as_seen_by(data, fold)
        its_near = neighbours_in_pool(own)[1] if fold.stages else near
        by_fold.append(fold._replace(pseudo_labels=label_pool(own, fold, pool, its_near)))
        progress(1 / len(folds))
    basis = f"{agreement:.0%} of its similar texts get the same label"
    if len(task.examples) >= LEAST_EXAMPLES and folds:
        new, old = held_out(data, by_fold), held_out(data, folds)
        basis = in_words(new, old)
        has_few = len(task.examples) < _FEW_A_LEAF * np.count_nonzero(task.tree.is_leaf)
        if new.right.mean() < old.right.mean() or not (
            has_few or new.brier_score < old.brier_score
        ):
            log.info(f"Did not learn from the pool, since {basis}.")
            return None
    final = label_pool(data, whole, pool, near)
    log.info(f"Learned from {np.count_nonzero(final):,} texts of the pool, since {basis}.")
    return np.array([*(fold.pseudo_labels for fold in by_fold), final])


def neighbours_in_pool(data: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows of the pool's texts, and each one's nearest among them."""
    batch = data.batch.take(pool := np.flatnonzero(data.task.roles == Role.UNLABELLED))
    with threadpool_limits(1, "blas"):  # or the rounding would depend on the cores
        vectors = dense_vectors(batch, batch.prepared.get(ENCODER))
        return pool, nearest_neighbours(vectors, _NEIGHBOURS)


def label_pool(
    data: TrainingSet, fold: ValidationFold, pool: np.ndarray, near: np.ndarray
) -> np.ndarray:
    """Return the leaf of each text of the `pool`, or 0, from the examples that `fold` keeps."""
    starts = np.arange(0, near.size + 1, near.shape[1])
    weights = np.full(near.size, _SMOOTHING / near.shape[1], np.float32)
    neighbours = sparse.csr_array((weights, near.ravel(), starts), (len(pool), len(pool)))
    first = _chances(data, fold, pool)
    # Examples know better than pseudo-labels, so their own model keeps a say. Names alone do not.
    anchor = _ANCHOR * min(len(data.task.examples) / np.count_nonzero(data.task.tree.is_leaf), 1)
    for at, share in enumerate(_KEPT_SHARES):
        latest = _chances(data, fold, pool) if at else first
        smoothed = own = _balanced(anchor * first + (1 - anchor) * latest)
        for _ in range(_SMOOTHING_STEPS):
            smoothed = (1 - _SMOOTHING) * own + neighbours @ smoothed
        fold = fold._replace(pseudo_labels=_surest(smoothed, share))
    assert fold.pseudo_labels is not None
    return fold.pseudo_labels


def _chances(data: TrainingSet, fold: ValidationFold, pool: np.ndarray) -> np.ndarray:
    """Return the confidences of the fold's model, with the prior ranker, (n_texts, n_nodes)."""
    part, tree = training_part(data, fold), data.task.tree
    scorers, ranker = fit_scorers(part), starting_ranker(data, data.recipe.stages)
    width, fallback = beam(data.task, data.recipe), largest_leaf(tree, part.task.counts)

    def block(span: tuple[int, int]) -> CSR:
        batch = held_part(data, part, pool[slice(*span)])
        return ranker.ranked(ranker.score(scorers, tree, fallback, batch, width)[0])[0]

    blocks = thread_map(block, spans(len(pool), data.threads, 64, 4096), data.threads)
    return CSR.stack(list(blocks)).to_scipy(tree.size).toarray()


def _balanced(chances: np.ndarray) -> np.ndarray:
    """Return `chances` with less of the bias towards some leaves, which each round would deepen."""
    for _ in range(_BALANCING_STEPS):
        chances = chances / np.sqrt(chances.sum(axis=0) + 1e-3)
        chances /= chances.sum(axis=1, keepdims=True).clip(1e-30)
    return chances


def _surest(chances: np.ndarray, share: float) -> np.ndarray:
    """Return each text's best leaf if it is among that leaf's surest `share`, and otherwise 0."""
    leaves = chances.argmax(axis=1)
    order, sizes = np.lexsort((-chances.max(axis=1), leaves)), np.bincount(leaves)
    ranks = np.empty(len(leaves))
    ranks[order] = np.arange(len(leaves)) - (sizes.cumsum() - sizes)[leaves[order]]
    return leaves * (ranks < share * sizes[leaves])
