"""The file in which a reviewer shares out the rows of split categories."""

from itertools import count
from pathlib import Path

import numpy as np

from taxotext.errors import InputError
from taxotext.io.tables.writing import write_records
from taxotext.model.conventions import Spellings
from taxotext.model.model import Model
from taxotext.model.predictor import Predictor
from taxotext.review.revision import Revision
from taxotext.review.sheet import (
    AFTER_MAP,
    DECISION,
    OLD_LABEL,
    REVIEW,
    SUGGESTIONS,
    correction_column,
    suggestion_columns,
)

_GUESSES = 50  # among which a split's parts are ranked; the others keep the map's order


def write_split_rows(revision: Revision, model: Model, beside: Path, threads: int) -> Path:
    """Write the undecided rows to a new workbook, and return its path. No file is replaced."""
    rows, taxonomy, joint = revision.undecided, model.taxonomy, model.style.label_separator
    if not isinstance(rows.documents, list):
        raise InputError(f"{rows.where(0)} is in a split category and has no text. Relabel it.")
    guesses = Predictor(model).predict(rows.documents, _GUESSES, None, threads)
    spelled, named = (Spellings(taxonomy, model.style, named) for named in (False, True))
    columns, records = suggestion_columns(SUGGESTIONS), []
    for row, options in enumerate(revision.options):
        likeliest = guesses.indices[guesses.indptr[row] : guesses.indptr[row + 1]]
        rank = dict(zip(likeliest.tolist(), np.arange(len(likeliest)).tolist(), strict=True))
        nodes = [
            sorted(filter(None, map(taxonomy.find, paths)), key=lambda n: rank.get(n, _GUESSES))
            for paths in options
        ]
        suggested = [named[node] for each in nodes if len(each) > 1 for node in each]
        records.append(
            {
                "place": rows.where(row),
                model.columns.text[0]: rows.documents[row],
                OLD_LABEL: joint.join(map(model.style.syntax.write, rows.labels[row])),
                "labels": joint.join(spelled[each[0]] for each in nodes if each),
                DECISION: REVIEW,
            }
            | {AFTER_MAP: model.style.map_stamp}
            | dict(zip(columns, suggested, strict=False))
        )
    names = (f"{beside.stem}-split{f'-{n}' * (n > 1)}.xlsx" for n in count(1))
    path = next(path for path in map(beside.with_name, names) if not path.exists())
    header = ["place", *model.columns.text, OLD_LABEL, "labels", DECISION, correction_column(model)]
    write_records(path, records, [*header, *columns, AFTER_MAP])
    return path
