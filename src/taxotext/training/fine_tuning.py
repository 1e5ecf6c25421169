"""Fine-tuning the encoder so that validation stays honest. docs/methods.md has the method.

A tuned encoder knows its examples too well. So each validation fold gets an encoder of its own,
which has not seen the fold's held-out examples. The last one then goes on to learn those too.
"""

import logging
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from taxotext._kernels.dense import unit
from taxotext.encoders.encoder import Encoder, Known
from taxotext.encoders.sources import weights_folder
from taxotext.features.embeddings import own_examples
from taxotext.recipes import ENCODER
from taxotext.scorers.base import Folds, Prepared, Progress, TrainingSet
from taxotext.scorers.encoder import embedded
from taxotext.training.cascade import LEAST_GAIN, gain, held_out, in_words
from taxotext.training.validation import LEAST_EXAMPLES, validation_folds

if TYPE_CHECKING:
    from taxotext.encoders.tuning import Examples

_LEAST_HELD, _MOST_HELD = 400, 2000  # examples, in all the folds
_PASSES = 300  # over the square root of the number of texts: 12 for 600, and 3 for 10,000
_ENCODING_COST = 0.15  # of a text, where a step of tuning on it costs 1: for the progress bar


def fine_tuned(
    data: TrainingSet, stages: Mapping[str, Prepared], progress: Progress
) -> Mapping[str, Prepared]:
    """Return what the encoder's `stages` prepare with the tuned one, or as they are if no better.

    `data` has those stages, with the untuned encoder.
    """
    log, task = logging.getLogger("taxotext"), data.task
    has_enough = len(np.unique(data.groups)) >= LEAST_EXAMPLES
    folds = validation_folds(data, _LEAST_HELD, _MOST_HELD) if has_enough else []
    if not folds:
        log.info(f"Did not fine-tune: validation needs {LEAST_EXAMPLES} distinct examples.")
        return stages
    from taxotext.encoders.tuning import Tuner, device, on_threads

    untuned = stages[ENCODER].shared.encoder
    folder = weights_folder(data.recipe.values[ENCODER], untuned)
    examples, vectors, sources = _examples(data, stages[ENCODER])
    random = np.random.default_rng(data.recipe.values["seed"])
    passes = _PASSES / math.sqrt(len(sources))
    is_held = [np.isin(sources, fold.held) for fold in folds]
    orders = [_order(np.flatnonzero(~held), passes, random) for held in is_held]
    # The held-out examples catch up, among as many others so that those are not forgotten.
    catch_up = _order(np.flatnonzero(is_held[-1]), passes, random)
    catch_up = random.permutation(np.append(catch_up, orders[-1][: len(catch_up)]))
    encoding = _ENCODING_COST * task.n_documents
    work = sum(map(len, [*orders, catch_up])) + encoding * len(stages) * (len(folds) + 1)

    def advance(amount: float) -> None:
        progress(amount / work)

    def encoded(encoder: Encoder, kept: Encoder | None = None) -> dict[str, Prepared]:
        """A fold needs only its vectors, so the `kept` encoder spares the memory of its own."""
        known: Known = {}
        given = data.batch.texts, task, known, data.threads, lambda share: advance(share * encoding)
        found = {name: embedded(encoder, it.shared.windows, *given) for name, it in stages.items()}
        return {
            name: it._replace(name=untuned.name, shared=it.shared._replace(encoder=kept or encoder))
            for name, it in found.items()
        }

    with on_threads(data.threads):
        by_fold: dict[str, Folds] = dict.fromkeys(stages, ())
        for fold, held, order in zip(folds, is_held, orders, strict=True):
            centroids = unit(examples.targets[~held].T @ vectors[~held])
            tuner = Tuner(untuned, folder, centroids)
            tuner.train(examples, order, random, advance)
            for name, its in encoded(tuner.encoder(), untuned).items():
                by_fold[name] += ((fold.held, its),)
        tuned = replace(data, folds=by_fold)
        own = validation_folds(tuned)
        new, old = held_out(tuned, own), held_out(data, [it._replace(stages={}) for it in own])
        basis = in_words(new, old)
        if gain(old.brier_score, new.brier_score) < LEAST_GAIN:
            log.info(f"Kept the untuned encoder, since fine-tuning showed no gain: {basis}.")
            return stages
        tuner.train(examples, catch_up, random, advance)
    log.info(f"Fine-tuned the encoder on the {device().type.upper()}: {basis}.")
    return {name: it._replace(folds=by_fold[name]) for name, it in encoded(tuner.encoder()).items()}


def _examples(data: TrainingSet, untuned: Prepared) -> tuple[Examples, np.ndarray, np.ndarray]:
    """Return what is tuned on: the labelled rows, and then the leaves' own texts.

    With them come their untuned embeddings, and each one's row of the training set or else -1.
    """
    from taxotext.encoders.tuning import Examples

    task, (encoder, windows, *_) = data.task, untuned.shared
    rows, leaves = task.examples, np.flatnonzero(task.tree.is_leaf & (task.counts > 0))
    own, own_vectors, places = own_examples(task.taxonomy, task.category[leaves], untuned.shared)
    texts = [windows.of(data.batch.texts[row])[0] for row in rows.tolist()] + own
    tokens = [np.array(encoder.tokens(text), np.int32) for text in texts]
    identity = sparse.eye_array(len(leaves), dtype=bool, format="csr")
    labels = sparse.vstack([task.labels[rows][:, leaves], identity[places]], format="csr")
    weights, counts = np.ones(len(texts)), np.diff(labels.indptr)
    if task.sample_weight is not None:
        weights[: len(rows)] = task.sample_weight[rows]
    targets = (sparse.diags_array(weights / counts.clip(1)) @ labels).astype(np.float32)
    used = np.flatnonzero((counts > 0) & np.array([len(ids) > 0 for ids in tokens]))
    return (
        Examples([tokens[at] for at in used], targets[used]),
        np.vstack([untuned.rows[rows], own_vectors])[used],
        np.append(rows, np.full(len(own), -1))[used],
    )


def _order(rows: np.ndarray, passes: float, random: np.random.Generator) -> np.ndarray:
    """Return the rows in the order of training: all of them, shuffled, pass after pass."""
    shuffled = [random.permutation(rows) for _ in range(math.ceil(passes))]
    return np.concatenate(shuffled)[: math.ceil(passes * len(rows))]
