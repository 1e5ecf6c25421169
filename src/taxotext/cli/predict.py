"""taxotext predict"""

import sys
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from taxotext.cli.console import counted, say
from taxotext.errors import InputError
from taxotext.io.source import Layout, detect_format, read_blocks
from taxotext.io.streams import open_stream
from taxotext.io.tables.cells import Column
from taxotext.io.tables.header import Record, column_key, keys
from taxotext.io.tables.writing import open_writer, output_format
from taxotext.model.predictor import Predictor
from taxotext.progress import progress
from taxotext.review.answers import Answers
from taxotext.review.sheet import ACCEPT, AUDIT, DECISION

_PLAINLY_FEWER = 0.75  # of the share of accepted rows that was expected


def run(
    predictor: Predictor,
    data: Path,
    layout: Layout,
    output: Path | None,
    top_k: int | None,
    min_confidence: float | None,
    threads: int,
    precision: float | None = None,
    audit: int | None = None,
) -> None:
    if audit and precision is None:
        raise InputError("--audit marks some of the accepted rows. Give --precision too.")
    live = output is None or str(output) == "-"
    source = data if data.is_dir() else open_stream(data, layout.encoding, live)
    given = detect_format(source, layout)
    kind = output_format(output, given if given in ("csv", "tsv") else "jsonl")
    answers = Answers(predictor, kind, top_k, min_confidence, precision)
    to_file = not live
    notes: tuple[str, ...] = ()
    waiting: list[tuple[list[str], list[Record]]] = []  # an audit is drawn from all the rows
    with (
        open_writer(output, kind) as write,
        progress("Predicting", shown=to_file or not sys.stdout.isatty()) as advance,
    ):
        for block in read_blocks(source, layout, labelled=False, threads=threads):
            added = answers.cells(block.dataset.documents, threads)
            columns = with_answers(block.columns, block.records, answers.columns, added)
            if audit:
                waiting.append((columns, block.records))
            else:
                write(columns, block.records)
            notes = block.dataset.notes
            advance(len(added))
        audited = _mark_for_audit((row for _, rows in waiting for row in rows), audit or 0)
        for columns, records in waiting:
            write(columns, records)
    for note in (*notes, *(_on_accepting(answers, precision) if precision else ())):
        say(note)
    if audit:
        say(f"Marked {audited:,} of the accepted rows {AUDIT}. Review those too.")
    if to_file:
        say(
            f"Wrote {counted(answers.rows, 'row')} to {output}"
            + (f"; {answers.unlabelled:,} got no label." if answers.unlabelled else ".")
        )


def _mark_for_audit(records: Iterable[Record], count: int) -> int:
    """Change the decision of a random `count` of the accepted rows, and return how many."""
    accepted = [record for record in records if record[DECISION] == ACCEPT]
    drawn = np.random.default_rng(0).permutation(len(accepted))[:count].tolist()
    for at in drawn:
        accepted[at][DECISION] = AUDIT
    return len(drawn)


def _on_accepting(answers: Answers, precision: float) -> list[str]:
    """Return the counts, and a warning if they show that the promise was made for other texts."""
    validation = answers.predictor.model.validation
    assert validation
    rows, expected = answers.rows, validation.coverage(precision)
    share = answers.accepted / max(rows, 1)
    notes = [
        f"Accepted {answers.accepted:,} of {counted(rows, 'row')} ({share:.0%}); "
        f"{rows - answers.accepted:,} to review. At a precision of {precision:g}, the model "
        f"expected to accept {expected:.0%}."
    ]
    by_chance = 3 * np.sqrt(expected * (1 - expected) * (1 / max(rows, 1) + 1 / validation.size))
    is_usual = not (answers.least or answers.predictor.is_limited)
    if rows >= 10 and is_usual and share < min(_PLAINLY_FEWER * expected, expected - by_chance):
        notes.append(
            "These texts are unlike those that the precision was promised for, so it may not "
            "hold. Check it with --audit, or train with some of them labelled."
        )
    return notes


def with_answers(
    columns: list[str], records: list[Record], ours: list[str], added: list[dict[str, object]]
) -> list[str]:
    """Add the cells to the `records`, and return all the columns.

    An input's column that one of `ours` would overwrite gets a new name.
    """
    moved: dict[str, str] = {}
    taken = keys(ours)
    for name in columns:
        if column_key(name) in taken:
            new = f"input_{name}"
            while new in columns:
                new = f"input_{new}"
            moved[name] = Column(new, arrow_type=getattr(name, "arrow_type", None))
    for record, cells in zip(records, added, strict=True):
        for old, new in moved.items():
            if old in record:
                record[new] = record.pop(old)
        record.update(cells)
    return [*(moved.get(name, name) for name in columns), *ours]
