"""taxotext score"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from taxotext.cli.console import counted, say, show
from taxotext.errors import InputError
from taxotext.evaluation.outside import Texts, read_predictions, text_hash
from taxotext.evaluation.report import result_tables
from taxotext.evaluation.result import Truth
from taxotext.evaluation.scores import scores
from taxotext.io.prediction_file import id_column
from taxotext.io.source import Layout, read_blocks
from taxotext.io.tables.header import column_key
from taxotext.io.taxonomy_file import read_file
from taxotext.model.conventions import LabelStyle
from taxotext.taxonomy import ROOT, Labels, Taxonomy
from taxotext.taxonomy.guesses import settle_lists
from taxotext.taxonomy.labels import as_name


def run(
    data: Path,
    predictions: Path,
    layout: Layout,
    taxonomy_file: Path | None,
    train: Path | None,
    threshold: float | None,
    keep_unlabelled: bool,
    as_json: bool,
    predicted: str | None,
    text: str,
) -> None:
    if data.resolve() == predictions.resolve():
        raise InputError(f"{data} is both the data and the predictions. Name two files.")
    given = read_file(taxonomy_file, layout.syntax, layout.encoding)[0] if taxonomy_file else None
    labels, ids, texts = _read_labels(data, layout, given, text)
    learned = _read_labels(train, layout, given, text)[0] if train else []
    style = replace(LabelStyle.of(layout.syntax, keep_unlabelled), given_taxonomy=bool(given))
    taxonomy = given or Taxonomy.from_paths(path for row in labels + learned for path in row)
    truth = Truth.of(taxonomy, labels, style, multilabel=True)
    if added := truth.taxonomy.size - taxonomy.size:
        example = " > ".join(truth.taxonomy.path(taxonomy.size))
        say(f"The taxonomy lacks {counted(added, 'label')} of {data}, such as {example!r}.")
    trained_on = None
    if train:
        known = Truth.of(truth.taxonomy, learned, style, multilabel=True)
        trained_on = np.asarray(known.taxonomy.closure(known.labels).sum(axis=0))
        trained_on = trained_on[: truth.taxonomy.size]
        trained_on[ROOT] = len(known.rows)
    result = read_predictions(
        predictions, truth, len(labels), ids, layout.syntax, threshold, trained_on, predicted, texts
    )
    if result.size < len(labels):
        say(f"Left out {counted(len(labels) - result.size, 'row')} with no label.")
    for note in result.notes:
        say(note)
    if as_json:
        show(json.dumps(scores(result), indent=2))
    else:
        show("\n\n".join(table.text() for table in result_tables(result, style)))


def _read_labels(
    path: Path, layout: Layout, taxonomy: Taxonomy | None, text: str
) -> tuple[list[Labels], list[str] | None, Texts | None]:
    """Return each row's labels, and its id and its `text` if the file has those columns."""
    labels: list[Labels] = []
    ids: list[str] = []
    hashes: list[int] = []
    for block in read_blocks(path, layout):
        labels += block.dataset.labels
        if column := id_column(block.columns):
            ids += (as_name(record.get(column)) for record in block.records)
        for column in [name for name in block.columns if column_key(name) == column_key(text)][:1]:
            hashes += (text_hash(as_name(record.get(column))) for record in block.records)
    settled = settle_lists(labels, layout.syntax, taxonomy, f"{path}, document {{}}".format)
    texts = Texts(text, hashes) if len(hashes) == len(labels) else None
    return list(settled.labels), ids if len(ids) == len(labels) else None, texts
