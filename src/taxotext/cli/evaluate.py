"""taxotext evaluate"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from taxotext.cli.console import counted, progress, say, show
from taxotext.corpora.source import Layout, read_blocks
from taxotext.corpora.tables.writing import output_format, write_records
from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.evaluation.confidence import calibration_error
from taxotext.evaluation.errors import disagreements
from taxotext.evaluation.outcome import Outcome, run_test
from taxotext.evaluation.scores import by_category, scores
from taxotext.model.conventions import Spellings
from taxotext.model.model import Model
from taxotext.report.evaluation import evaluation_tables

_EXCERPT = 500
_DISAGREEMENTS = ["place", "label", "predicted", "confidence", "text"]


def run(
    model: Model,
    data: Path,
    layout: Layout,
    as_json: bool,
    report: Path | None,
    categories_file: Path | None,
    disagreements_file: Path | None,
    threads: int,
) -> None:
    for path in filter(None, (categories_file, disagreements_file)):
        output_format(path)  # a wrong ending is refused before the work
    excerpts: list[tuple[str, str]] = []

    def blocks() -> Iterator[Dataset]:
        read = scored = 0
        with progress("Predicting") as advance:
            for block in read_blocks(data, layout, threads=threads):
                test = (
                    block.dataset if model.conventions.keep_unlabelled else block.dataset.labelled()
                )
                read, scored = read + len(block.dataset), scored + len(test)
                if disagreements_file:
                    texts = test.documents if isinstance(test.documents, list) else [""] * len(test)
                    excerpts.extend(
                        (test.where(row), text[:_EXCERPT]) for row, text in enumerate(texts)
                    )
                yield test
                advance(len(test))
        if not scored:
            raise InputError(f"{data} has no labelled document. Use predict for such a file.")
        if scored < read:
            say(f"Left out {counted(read - scored, 'row')} with no label.")

    outcome = run_test(model, blocks(), threads)
    labels = outcome.truth.indices
    if len(unknown := np.unique(labels[labels >= model.taxonomy.size])):
        example = " > ".join(outcome.taxonomy.path(unknown[0]))
        say(
            f"The model does not know {counted(len(unknown), 'label')}, such as {example!r}. "
            "They count as misses."
        )
    tables = evaluation_tables(model, outcome) if report or not as_json else []
    if as_json:
        extra = {"calibration_error": calibration_error(outcome), "n_test": outcome.size}
        show(json.dumps(scores(outcome) | extra, indent=2))
    else:
        show("\n\n".join(table.text() for table in tables))
    if categories_file:
        write_records(categories_file, by_category(outcome, model.documents_under))
    if disagreements_file:
        write_records(disagreements_file, _disagreeing(model, outcome, excerpts), _DISAGREEMENTS)
    if report:
        from taxotext.report.pages import write_evaluation_page

        write_evaluation_page(report, data.name, model, outcome, tables)


def _disagreeing(
    model: Model, outcome: Outcome, excerpts: list[tuple[str, str]]
) -> list[dict[str, object]]:
    spelled = Spellings(outcome.taxonomy, model.conventions)
    owners = outcome.answers.owners()
    truth = outcome.truth
    rows: list[dict[str, object]] = []
    for entry in disagreements(outcome).tolist():
        document = owners[entry]
        labels = truth.indices[truth.indptr[document] : truth.indptr[document + 1]]
        cells = (
            excerpts[document][0],
            model.conventions.label_separator.join(spelled[label] for label in labels),
            spelled[outcome.answers.columns[entry]],
            round(float(outcome.answers.values[entry]), 4),
            excerpts[document][1],
        )
        rows.append(dict(zip(_DISAGREEMENTS, cells, strict=True)))
    return rows
