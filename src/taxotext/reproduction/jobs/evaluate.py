"""The evaluate job: a cell's predictions, its scores, and its counts for each category."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from taxotext.clock import process_seconds
from taxotext.evaluation.result import CUTOFFS, EvaluationResult
from taxotext.evaluation.scores import Counts, by_category, comparable_scores
from taxotext.evaluation.tallies import Answered
from taxotext.features.batch import Batch
from taxotext.io.tables.writing import open_writer, write_records
from taxotext.linear.search import accepted
from taxotext.model.conventions import Spellings
from taxotext.model.file import load_model
from taxotext.model.model import Model
from taxotext.model.predictions import Predictions
from taxotext.model.predictor import Predictor
from taxotext.reproduction import prepared, store
from taxotext.reproduction.sources import read_json, write_json
from taxotext.taxonomy import ROOT

_ROWS_AT_ONCE = 1 << 14
_TIMED_SECONDS = 0.1  # a block that takes less is predicted again


def timed[Result](work: Callable[[], Result]) -> tuple[Result, float, float]:
    """Return the result of `work`, and the CPU seconds of its first run and of its quickest."""
    runs: list[float] = []
    while sum(runs[1:]) < _TIMED_SECONDS:
        began, result = process_seconds(), work()
        runs.append(process_seconds() - began)
    return result, runs[0], min(runs)


def predict_test(
    model: Model, folder: Path, k: int = 0
) -> tuple[EvaluationResult, dict[str, float]]:
    """Return the result with `k` guesses, and the CPU seconds from the test vectors to labels.

    A block is charged its quickest run after the first, which loads the kernels and the model's
    pages, and encodes the texts that need it. The guesses are no part of the timing.
    """
    answers, guesses = [], []
    seconds = {"predict_seconds": 0.0, "encode_test_seconds": 0.0}

    def answer(predictor: Predictor, batches: list[Batch]) -> list[Predictions]:
        return [predictor.answers(predictor.search(batch)) for batch in batches]

    for documents in prepared.test_blocks(folder):
        predictor = Predictor(model)
        batches = list(predictor.batches(documents, k, 1))
        for batch in batches:
            _ = batch.vectors  # which it then keeps
        given, first, quickest = timed(partial(answer, predictor, batches))
        answers += given
        guesses += [predictor.answers(predictor.search(batch, k), k) for batch in batches if k]
        seconds["predict_seconds"] += quickest
        seconds["encode_test_seconds"] += (first - quickest) * bool(model.encoder)
    truth = prepared.key(folder).truth_for(model.multilabel)
    joined = Predictions.joined(answers), Predictions.joined(guesses) if k else None
    return EvaluationResult.of(truth, *joined, model.documents_under), seconds


def truth_checksum(result: EvaluationResult, leaves: np.ndarray | None) -> int:
    """Return a number that is equal for cells scored on the same labels and categories."""
    scored = np.unique(result.truth.indices) if leaves is None else leaves
    codes = np.zeros(result.taxonomy.size, np.int64)  # by path, since node numbers vary by task
    for node in np.union1d(result.truth.indices, scored).tolist():
        codes[node] = zlib.crc32(repr(tuple(result.taxonomy.path(node))).encode())
    parts = result.rows, result.truth.astype(np.int64) @ codes, np.sort(codes[scored])
    return zlib.crc32(np.concatenate(parts).tobytes())


def write_answers(
    path: Path, result: EvaluationResult, key: prepared.Key, leaves: np.ndarray | None
) -> None:
    answered = replace(result, guesses=None), key.numbers[result.rows], leaves
    store.write(path, Answered(*answered))


def evaluate(
    folder: Path,
    model_file: Path,
    record: Path,
    scored: str,
    outputs: Mapping[str, Path],
    zero_division: int = 0,
) -> None:
    model, key = load_model(model_file), prepared.key(folder)
    result, seconds = predict_test(model, folder, max(CUTOFFS))
    categories = key.leaves if scored == "leaves" else None
    metrics: dict[str, Any] = comparable_scores(result, categories, zero_division)
    metrics["standard_macro_f1"] = comparable_scores(result, categories, 0, False)["macro_f1"]

    def add(prefix: str, more: dict[str, float]) -> None:
        metrics.update({f"{prefix}_{key}": more[key] for key in ("micro_f1", "macro_f1")})

    if len(labelled := np.flatnonzero(np.diff(result.truth.indptr))) < result.size:
        add("labelled", comparable_scores(result.take(labelled), categories, zero_division, False))
    if categories is not None and not result.taxonomy.is_leaf[result.truth.indices].all():
        add("topics", _over_all_topics(model, folder, result).averages(zero_division))
    metrics |= {"n_train": int(key.trained_on[ROOT])}
    metrics |= {"truth_checksum": truth_checksum(result, categories)}
    metrics |= read_json(record)["metrics"]
    metrics |= seconds | {"model_bytes": model_file.stat().st_size}
    if encoder := model.encoder:
        metrics |= {"encoder_name": encoder.name, "encoder_sha256": encoder.checksum()}

    spelled, ids = Spellings(model.taxonomy, model.style), prepared.test_ids(folder)
    columns = ["id", "row", "labels", "confidences"]
    with open_writer(outputs["predictions"]) as write:
        for first in range(0, result.size, _ROWS_AT_ONCE):
            last = min(first + _ROWS_AT_ONCE, result.size)
            rows = zip(
                result.rows[first:last].tolist(),
                Predictions(*result.answers.span(first, last)).labelled(spelled),
                strict=True,
            )
            cells = ((ids[row], row + 1, *answer) for row, answer in rows)
            write(columns, [dict(zip(columns, each, strict=True)) for each in cells])
    write_records(outputs["categories"], by_category(result, model.documents_under, zero_division))
    write_answers(outputs["answers"], result, key, categories)
    write_json(outputs["metrics"], metrics)


def _over_all_topics(model: Model, folder: Path, result: EvaluationResult) -> Counts:
    """Inner categories too, as later work scores RCV1-v2. One that accepts a document has it."""
    taxonomy, predicted = result.taxonomy, result.taxonomy.closure(result.predicted)
    if model.multilabel and not model.rankers:
        blocks = []
        for vectors in map(model.featurizer.transform, prepared.test_blocks(folder)):
            documents, nodes, _ = accepted(model.linear.tree, model.weights, vectors)
            shown = nodes < model.tree.size  # and not hidden
            marks = np.ones(shown.sum(), bool), (documents[shown], model.category[nodes[shown]])
            blocks.append(sparse.csr_array(marks, shape=(vectors.size, taxonomy.size)))
        predicted = sparse.vstack(blocks, format="csr")[result.rows]
    topics = np.flatnonzero(model.documents_under)[1:]
    return Counts.of(taxonomy.closure(result.truth), predicted).only(topics)
