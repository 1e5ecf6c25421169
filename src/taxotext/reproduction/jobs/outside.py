"""The jobs for outside systems: give them a run's documents, and score their predictions."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from taxotext.datasets.catalog import open_corpus
from taxotext.errors import InputError
from taxotext.evaluation.outside import Texts, read_predictions, text_hash
from taxotext.evaluation.scores import comparable_scores
from taxotext.io.tables.writing import write_records
from taxotext.reproduction import prepared
from taxotext.reproduction.jobs.evaluate import truth_checksum, write_answers
from taxotext.reproduction.sources import files_of, write_json


def export_split(spec: Mapping[str, Any], status: Path, train: Path, test: Path) -> None:
    """Write a run's texts and labels. Each test document has the id that predictions may name."""
    corpus = open_corpus(spec, files_of(status))
    if not isinstance(corpus.train.documents, list):
        raise InputError("Only texts can be exported. Split the vectors into `train` and `test`.")
    write = corpus.layout.syntax.write
    for path, blocks, ids in (
        (train, [corpus.train], None),
        (test, corpus.test_blocks(), corpus.test_ids()),
    ):
        records = [
            {"text": text, "label": list(map(write, labels))}
            for block in blocks
            for text, labels in zip(block.documents, block.labels, strict=True)
        ]
        if ids:
            records = [{"id": id} | record for id, record in zip(ids, records, strict=True)]
        write_records(path, records)


def score_outside(
    predictions: Path,
    spec: Mapping[str, Any],
    status: Path,
    folder: Path,
    scored: str,
    outputs: Mapping[str, Path],
) -> None:
    """Write the scores and answers of a file, on the truth and categories of a run's own cells."""
    corpus, key = open_corpus(spec, files_of(status)), prepared.key(folder)
    syntax = replace(corpus.layout.syntax, list_is=None)  # the corpus's guess is for its own files
    truth, size = key.truth_for(key.multilabel), len(key.numbers)
    texts = None
    if isinstance(corpus.train.documents, list):
        documents = (text for block in corpus.test_blocks() for text in block.documents)
        texts = Texts(corpus.layout.text[0], [text_hash(str(text)) for text in documents])
    result = read_predictions(
        predictions, truth, size, corpus.test_ids(), syntax, trained_on=key.trained_on, texts=texts
    )
    for note in result.notes:
        logging.getLogger("taxotext").warning(note)
    leaves = key.leaves if scored == "leaves" else None
    metrics = comparable_scores(result, leaves)
    metrics |= {"standard_macro_f1": metrics["macro_f1"]}
    write_json(outputs["metrics"], metrics | {"truth_checksum": truth_checksum(result, leaves)})
    write_answers(outputs["answers"], result, key, leaves)
