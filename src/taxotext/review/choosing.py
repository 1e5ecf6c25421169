"""Choosing the rows of a pool that are most worth labelling. docs/methods.md has the method."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from numbers import Integral

import numpy as np
from scipy import sparse

from taxotext._kernels.dense import unit
from taxotext.dataset import Documents
from taxotext.errors import InputError
from taxotext.features.batch import Batch
from taxotext.features.duplicates import text_keys
from taxotext.features.neighbours import dense_vectors
from taxotext.model.model import Model
from taxotext.model.predictor import Predictor
from taxotext.model.search import Search
from taxotext.recipes import ENCODER
from taxotext.scorers.base import Progress
from taxotext.scorers.encoder import EncoderScorer
from taxotext.threads import spans, thread_map

_SAMPLE, _SAMPLE_A_ROW = 20_000, 10  # texts that are looked at: in all, and for each that is wanted
_MOST_CLUSTERS, _STEPS = 1000, 10
_DOUBT_BONUS = 0.3  # of a text's weight, added to its cosine with the centre


def choose[Row](
    model: Model,
    blocks: Iterable[tuple[Documents, Sequence[Row]]],
    count: int,
    threads: int = 1,
    progress: Progress = lambda share: None,
) -> list[tuple[str, Row]]:
    """Return up to `count` texts with their rows, those that stand for the most doubt first.

    Each block has some texts, and a row for each.
    """
    if not (isinstance(count, Integral) and count >= 1):
        raise InputError(f"The number of rows is {count!r}. Give a whole number, 1 or more.")
    if not (model.rankers and model.featurizer.analyzer):
        raise InputError("Choosing rows needs a model of texts, from the learner auto. Train one.")
    if not (sample := unreviewed(model, blocks, max(_SAMPLE, _SAMPLE_A_ROW * count))):
        return []
    batch = Batch(model.featurizer, [text for text, _ in sample])
    return [sample[at] for at in most_useful(model, batch, count, threads, progress).tolist()]


def unreviewed[Row](
    model: Model, blocks: Iterable[tuple[Documents, Sequence[Row]]], most: int
) -> list[tuple[str, Row]]:
    """Return a sample of the texts that nobody has decided, with one of each set of duplicates."""
    found: dict[int, tuple[str, Row]] = {}
    highest = 2**64  # the sample is the texts with the lowest hashes, whatever their order
    for texts, rows in blocks:
        if not isinstance(texts, list):
            raise InputError("The pool has numbered features, and no texts. Give texts.")
        exact, loose = text_keys(texts).T
        keys = np.where(loose > 0, loose, exact)
        wanted = np.flatnonzero((keys > 0) & (keys < highest))
        if model.reviewed and len(wanted):
            known = model.featurizer.transform([texts[at] for at in wanted.tolist()]).known
            wanted = wanted[~model.reviewed.may_have(exact[wanted], (known == 1) | (known == 0))]
        for key, at in zip(keys[wanted].tolist(), wanted.tolist(), strict=True):
            found.setdefault(key, (texts[at], rows[at]))
        if len(found) > 2 * most:
            highest = sorted(found)[most]
            found = {key: row for key, row in found.items() if key < highest}
    return [found[key] for key in sorted(found)[:most]]


def most_useful(
    model: Model, batch: Batch, count: int, threads: int, progress: Progress = lambda share: None
) -> np.ndarray:
    """Return the numbers of up to `count` texts of the batch, one from each cluster of doubt."""
    # With no part of the taxonomy, so that a text that plainly belongs nowhere is not in doubt.
    scope = Predictor(model).scope._replace(part=None)
    batch = model.lexicon.prepare(batch) if model.lexicon else batch

    def doubts(asked: Model, whole: Batch) -> np.ndarray:
        def block(span: tuple[int, int]) -> np.ndarray:
            leaves = Search(asked, scope, whole.span(*span)).found.leaves
            if model.multilabel:
                return 1 - model.rankers[0].certainty(leaves.indptr, leaves.data)
            best, firsts = np.append(leaves.data, 0), leaves.indptr[:-1]
            return 1 - best[firsts] + best[firsts + 1] * (np.diff(leaves.indptr) > 1)

        return np.concatenate(
            list(thread_map(block, spans(whole.size, threads, 64, 4096), threads))
        )

    # As in predicting, only the texts that words alone are unsure of are encoded.
    unsure = doubts(replace(model, rankers=model.rankers[:1]), batch)
    least = min(2 * (1 - model.rankers[0].gate), 0.05)
    size = max(int(np.count_nonzero(unsure > least)), 2 * count)
    rows = np.sort(np.argsort(-unsure, kind="stable")[:size])
    batch, scorer = batch.take(rows), model.scorers.get(ENCODER)
    if isinstance(scorer, EncoderScorer):
        scorer.embeddings(batch, threads, progress)
    weights = doubts(model, batch) ** 2 + 1e-6
    return rows[_representatives(dense_vectors(batch, batch.prepared.get(ENCODER)), weights, count)]


def _representatives(vectors: np.ndarray, weights: np.ndarray, count: int) -> np.ndarray:
    """Return the best text of each cluster, the heaviest's first, and then the next best."""
    clusters, cosines = _k_means(vectors, weights, min(count, len(vectors), _MOST_CLUSTERS))
    order = np.lexsort((-cosines - _DOUBT_BONUS * weights, clusters))
    ranks = np.empty(len(order))
    ranks[order] = np.arange(len(order)) - clusters[order].searchsorted(clusters[order])
    return np.lexsort((-np.bincount(clusters, weights)[clusters], ranks))[:count]


def _k_means(vectors: np.ndarray, weights: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each unit row's cluster and its cosine with the centre, by weighted k-means++."""
    random, distances, seeds = np.random.default_rng(0), np.ones(len(vectors)), []
    for _ in range(count):
        odds = np.cumsum(weights * distances.clip(1e-9))
        seeds.append(odds.searchsorted(random.random() * odds[-1]))
        distances = np.minimum(distances, 1 - vectors @ vectors[seeds[-1]])
    centres, rows = vectors[seeds], np.arange(len(vectors))
    for _ in range(_STEPS):
        clusters = (cosines := vectors @ centres.T).argmax(axis=1)
        members = sparse.csr_array((weights, (clusters, rows)), (count, len(rows)), np.float32)
        centres = unit(members @ vectors)
    return clusters, cosines[rows, clusters]
