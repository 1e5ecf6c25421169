"""taxotext choose"""

from collections.abc import Iterator
from pathlib import Path

from taxotext.cli.console import counted, say
from taxotext.cli.predict import with_answers
from taxotext.dataset import Documents
from taxotext.io.source import Layout, read_blocks
from taxotext.io.tables.header import Record
from taxotext.io.tables.writing import open_writer, output_format
from taxotext.model.model import Model
from taxotext.model.predictor import Predictor
from taxotext.progress import progress
from taxotext.review.answers import Answers
from taxotext.review.choosing import choose
from taxotext.review.sheet import SUGGESTIONS


def run(model: Model, pool: Path, layout: Layout, count: int, output: Path, threads: int) -> None:
    kind, columns, sizes = output_format(output, "csv"), dict[str, None](), []

    def blocks() -> Iterator[tuple[Documents, list[Record]]]:
        with progress("Reading") as advance:
            for block in read_blocks(pool, layout, labelled=False, threads=threads):
                columns.update(dict.fromkeys(block.columns))
                sizes.append(len(block.records))
                yield block.dataset.documents, block.records
                advance(sizes[-1])

    with progress("Choosing", total=1) as advance:
        chosen = choose(model, blocks(), count, threads, advance)
    answers = Answers(Predictor(model), kind, SUGGESTIONS, for_review=True)
    records = [record for _, record in chosen]
    added = answers.cells([text for text, _ in chosen], threads)
    with open_writer(output, kind) as write:
        write(with_answers(list(columns), records, answers.columns, added), records)
    say(f"Chose {len(chosen):,} of {counted(sum(sizes), 'row')}, and wrote them to {output}.")
    if len(chosen) < count:
        say("The others are blank, duplicates, or were reviewed before.")
    if chosen:
        say(
            f"Fill in the column correction. Then train again with --corrections {output}, "
            "and keep giving your data and each earlier round's --corrections."
        )
