"""taxotext evaluate"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from taxotext.cli.console import counted, say, show
from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.evaluation.advice import advise
from taxotext.evaluation.errors import disagreements
from taxotext.evaluation.result import EvaluationResult, run_test
from taxotext.evaluation.scores import by_category, scores
from taxotext.io.source import Layout, read_blocks
from taxotext.io.tables.writing import output_format, write_records
from taxotext.model.conventions import Spellings
from taxotext.model.model import Model
from taxotext.model.predictor import Predictor
from taxotext.progress import progress
from taxotext.review.revision import relabelled

SPLIT = ", or of a category that the map splits"
_EXCERPT = 500
_DISAGREEMENTS = ["place", "label", "predicted", "confidence", "text"]
_NAMES = ["label_name", "predicted_name"]


def run(
    model: Model,
    name: str,
    data: Path,
    layout: Layout,
    as_json: bool,
    report: Path | None,
    categories_file: Path | None,
    disagreements_file: Path | None,
    map_file: Path | None,
    threads: int,
) -> None:
    for path in filter(None, (categories_file, disagreements_file)):
        output_format(path)  # a wrong ending is refused before the work
    excerpts: list[tuple[str, str]] = []

    longest = _EXCERPT if disagreements_file else 100
    read, seen, predictor = 0, 0, Predictor(model)
    notes: dict[str, None] = {}

    def blocks() -> Iterator[Dataset]:
        nonlocal read, seen
        with progress("Predicting") as advance:
            for block in read_blocks(data, layout, threads=threads):
                test = relabelled(block.dataset, model, map_file)
                read, seen = read + len(test), seen + predictor.count_trained_on(test.documents)
                notes.update(dict.fromkeys(test.notes))
                if disagreements_file or report or not as_json:
                    texts = test.documents if isinstance(test.documents, list) else [""] * len(test)
                    excerpts.extend(
                        (test.where(row), text[:longest]) for row, text in enumerate(texts)
                    )
                yield test
                advance(len(test))

    result = run_test(predictor, blocks(), threads)
    for note in notes:
        say(note)
    if result.size < read:
        say(f"Left out {counted(read - result.size, 'row')} with no label{SPLIT * bool(map_file)}.")
    if seen:
        say(
            f"The model was trained on at least {seen / read:.0%} of these rows, which flatters it."
        )
    labels = result.truth.indices
    if len(unknown := np.unique(labels[labels >= model.taxonomy.size])):
        example = " > ".join(result.taxonomy.path(unknown[0]))
        if (labels >= model.taxonomy.size).all():
            known = Spellings(model.taxonomy, model.style)[int(model.answerable[0])]
            raise InputError(
                f"The model knows none of the labels of {data}. It has such as {known!r}, and the "
                f"file {example!r}. Name the right column with --label, or give a --map."
            )
        say(
            f"The model does not know {counted(len(unknown), 'label')}, such as {example!r}. "
            "They count as misses."
        )
    title = f"{name} on {counted(result.size, 'row')} of {data.name}"
    advice = advise(title, model, result, excerpts) if report or not as_json else None
    if advice and not as_json:
        show(advice.text())
        show("\n--json has every score, and --report PAGE.html every category.")
    else:
        show(json.dumps(scores(result), indent=2))
    if categories_file:
        write_records(categories_file, by_category(result, model.documents_under))
    if disagreements_file:
        columns = _DISAGREEMENTS + _NAMES * model.style.hides_names(model.taxonomy)
        write_records(disagreements_file, _disagreeing(model, result, excerpts), columns)
    if report and advice:
        from taxotext.evaluation.pages import write_evaluation_page

        write_evaluation_page(report, advice, model, result)


def _disagreeing(
    model: Model, result: EvaluationResult, excerpts: list[tuple[str, str]]
) -> list[dict[str, object]]:
    spelled = Spellings(result.taxonomy, model.style)
    row_ids = result.answers.row_ids()
    truth = result.truth
    rows: list[dict[str, object]] = []
    for entry in disagreements(result).tolist():
        document = row_ids[entry]
        labels = truth.indices[truth.indptr[document] : truth.indptr[document + 1]]
        cells = (
            excerpts[result.rows[document]][0],
            model.style.label_separator.join(spelled[label] for label in labels),
            spelled[result.answers.indices[entry]],
            round(float(result.answers.data[entry]), 4),
            excerpts[result.rows[document]][1],
            model.style.label_separator.join(map(result.taxonomy.title, labels)),
            result.taxonomy.title(result.answers.indices[entry]),
        )
        rows.append(dict(zip(_DISAGREEMENTS + _NAMES, cells, strict=True)))
    return rows
