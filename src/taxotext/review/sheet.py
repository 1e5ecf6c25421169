"""The columns that a reviewer works in."""

from pathlib import Path

import numpy as np

from taxotext.errors import InputError
from taxotext.io.streams import open_stream
from taxotext.io.tables.cells import Choice
from taxotext.io.tables.header import column_key
from taxotext.io.tables.reading import READERS, table_format
from taxotext.model.conventions import BEFORE_NAME, Spellings
from taxotext.model.model import Model
from taxotext.taxonomy.labels import NONE, SKIP, as_name, fold

CORRECTION, DECISION, OLD_LABEL = "correction", "decision", "old_label"
AFTER_MAP = "after_map"  # the stamp of the map that the file's taxonomy had been through
CONFIRMED = "ok"  # as a correction: the row's `labels` are right
# As corrections: no category fits, and the reviewer cannot tell.
RESERVED = {"none": NONE, "skip": SKIP}
ACCEPT, REVIEW, AUDIT = "accept", "review", "audit"  # the decisions
SUGGESTIONS = 3


def suggestion_columns(count: int) -> list[str]:
    return [f"suggestion_{rank}" for rank in range(1, count + 1)]


def correction_column(model: Model) -> Choice:
    """Return the reviewer's column, which offers every category that can be an answer."""
    taxonomy, named = model.taxonomy, Spellings(model.taxonomy, model.style, named=True)
    offered = taxonomy.is_leaf.copy()
    offered[model.answerable] = True
    order = np.array(list(taxonomy.preorder()))
    choices = [named[category] for category in order[offered[order]].tolist()]
    column = Choice(CORRECTION)
    column.choices = [CONFIRMED] * (taxonomy.find((CONFIRMED,)) is None) + [
        word if taxonomy.find((word,)) is None else path[0] for word, path in RESERVED.items()
    ]
    column.choices += choices
    column.hint = (
        f"Pick a category, or type its name, id or path. {CONFIRMED} confirms the "
        f"{'labels' if model.multilabel else 'first label'}. "
        "none: no category fits. skip: you cannot tell. A row left empty is not learned from."
    )
    return column


def first_reviewed_row(path: Path) -> int | None:
    """Return the first row in which a person has filled in a correction or changed a label."""
    try:
        stream = open_stream(path)
        if not (kind := table_format(stream)):
            return None
        table = READERS[kind](stream, [CORRECTION])
        table.column(CORRECTION)
    except InputError:  # it is no file for review
        return None
    for number, record in table.rows:
        cells = {column_key(name): fold(as_name(cell)) for name, cell in record.items()}
        # Beside a decision, the best label was written as the first suggestion too.
        best = cells.get("suggestion 1") if cells.get(DECISION) else None
        labels = cells.get("labels", "")
        retyped = best and labels and best.partition(BEFORE_NAME)[0] not in labels
        if cells.get(CORRECTION) or retyped:
            return number
    return None
