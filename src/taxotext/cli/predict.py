"""taxotext predict"""

import sys
from pathlib import Path

from taxotext.cli.console import counted, progress, say
from taxotext.io.source import Layout, detect_format, read_blocks
from taxotext.io.streams import open_stream
from taxotext.io.tables.cells import Column
from taxotext.io.tables.header import column_key, keys
from taxotext.io.tables.writing import open_writer, output_format
from taxotext.model.predictor import Predictor
from taxotext.review.answers import Answers


def run(
    predictor: Predictor,
    data: Path,
    layout: Layout,
    output: Path | None,
    top_k: int | None,
    min_confidence: float | None,
    threads: int,
    precision: float | None = None,
) -> None:
    live = output is None or str(output) == "-"
    source = data if data.is_dir() else open_stream(data, layout.encoding, live)
    given = detect_format(source, layout)
    kind = output_format(output, given if given in ("csv", "tsv") else "jsonl")
    answers = Answers(predictor, kind, top_k, min_confidence, precision)
    validation = predictor.model.validation
    expected = validation.coverage(precision) if validation and precision else None
    to_file = not live
    notes: tuple[str, ...] = ()
    with (
        open_writer(output, kind) as write,
        progress("Predicting", shown=to_file or not sys.stdout.isatty()) as advance,
    ):
        for block in read_blocks(source, layout, labelled=False, threads=threads):
            added = answers.cells(block.dataset.documents, threads)
            moved = _renamed(block.columns, answers.columns)
            for record, cells in zip(block.records, added, strict=True):
                for old, new in moved.items():
                    if old in record:
                        record[new] = record.pop(old)
                record.update(cells)
            columns = [*(moved.get(name, name) for name in block.columns), *answers.columns]
            write(columns, block.records)
            notes = block.dataset.notes
            advance(len(added))
    rows, unlabelled = answers.rows, answers.unlabelled
    for note in notes:
        say(note)
    if expected is not None:
        say(
            f"Accepted {answers.accepted:,} of {counted(rows, 'row')} "
            f"({answers.accepted / max(rows, 1):.0%}); {rows - answers.accepted:,} to review. At a "
            f"precision of {precision:g}, expect {expected:.0%} of texts like the training data's."
        )
    if to_file:
        say(
            f"Wrote {counted(rows, 'row')} to {output}"
            + (f"; {unlabelled:,} got no label." if unlabelled else ".")
        )


def _renamed(columns: list[str], added: list[str]) -> dict[str, str]:
    """New names for the input's columns that ours would overwrite."""
    moved: dict[str, str] = {}
    taken = keys(added)
    for name in columns:
        if column_key(name) in taken:
            new = f"input_{name}"
            while new in columns:
                new = f"input_{new}"
            moved[name] = Column(new, arrow_type=getattr(name, "arrow_type", None))
    return moved
