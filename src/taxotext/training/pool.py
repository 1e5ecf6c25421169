"""Sharing out a pool of unlabelled texts: some rows to forecast on, and some to learn from."""

import logging
from dataclasses import replace

import numpy as np
from scipy import sparse

from taxotext.dataset import Documents, take
from taxotext.errors import InputError
from taxotext.features.duplicates import text_keys
from taxotext.task import Role
from taxotext.training.data import TrainingData

_MOST_TEXTS, _MOST_FORECAST = 20_000, 2000  # more would cost time and add little
# With fewer texts for each leaf, or for each example, pseudo-labels do more harm than good.
LEAST_A_LEAF, _LEAST_AN_EXAMPLE = 20, 3


def with_pool(data: TrainingData, pool: Documents | None) -> TrainingData:
    """Return the data with a sample of the pool, whose order makes no difference."""
    if pool is None:
        return data
    if not (isinstance(pool, list) and isinstance(data.documents, list)):
        raise InputError("A pool needs texts, and these are numbered features. Leave it out.")
    keys, own = text_keys(pool)[:, 0], text_keys(data.documents)[:, 0]
    if not keys.any():
        raise InputError("The pool has no text. Check its text column.")
    labelled, copies = np.unique(own, return_counts=True)
    # A text that was labelled once is that very row, on which the model would flatter itself.
    rows = np.flatnonzero((keys > 0) & ~np.isin(keys, labelled[copies == 1]))
    rows = np.random.default_rng(0).permutation(rows[np.argsort(keys[rows], kind="stable")])
    distinct, firsts = np.unique(keys[rows], return_index=True)
    is_new = ~np.isin(distinct, labelled)
    n_texts, n_leaves = int(is_new.sum()), int(data.taxonomy.is_leaf.sum())
    needed = max(LEAST_A_LEAF * n_leaves, _LEAST_AN_EXAMPLE * len(own))
    if min(n_texts, _MOST_TEXTS) < needed:
        by_leaves = needed == LEAST_A_LEAF * n_leaves
        whose = f"{n_leaves:,} categories" if by_leaves else f"{len(own):,} examples"
        why = f"it has {n_texts:,} new texts, and {needed:,} are needed for {whose}"
        if needed > _MOST_TEXTS:
            why = "there are too many leaves or examples for that to help"
        logging.getLogger("taxotext").info(f"Did not learn from the pool, since {why}.")
        return replace(data, forecast=list(map(pool.__getitem__, rows[:_MOST_FORECAST].tolist())))
    aside = rows[: min(_MOST_FORECAST, len(rows) // 10)]
    # Sorted by their hashes, which is a random order. A text that is set aside may recur, though.
    learned = rows[firsts[is_new & (firsts >= len(aside))]][:_MOST_TEXTS]
    texts, forecast = take(pool, learned), take(pool, aside)
    assert isinstance(texts, list) and isinstance(forecast, list)
    nothing = sparse.csr_array((len(texts), data.taxonomy.size), dtype=bool)
    return replace(data.with_rows(texts, Role.UNLABELLED, nothing), forecast=forecast)
