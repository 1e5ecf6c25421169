"""What a test set says about a model, in plain words, and where its errors are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from taxotext.evaluation.confidence import calibration_error
from taxotext.evaluation.errors import confusions
from taxotext.evaluation.result import EvaluationResult
from taxotext.evaluation.scores import Counts, occurring, with_ancestors
from taxotext.evaluation.table import Entry, Number, Table, count
from taxotext.model.conventions import Spellings
from taxotext.model.model import Model
from taxotext.model.predictions import Predictions
from taxotext.model.predictor import Predictor

_PRECISIONS = (0.8, 0.9, 0.95, 0.99)
_SHOWN, _EXAMPLE_CHARACTERS = 5, 70

type Excerpts = Sequence[tuple[str, str]]  # each test row's place, and the start of its text


class Advice(NamedTuple):
    title: str
    figures: list[tuple[str, str]]  # each with what it means
    tables: list[Table]

    def text(self) -> str:
        lines = [self.title, *(f"  {figure:>6}  {meaning}" for figure, meaning in self.figures)]
        return "\n\n".join(["\n".join(lines), *(table.text() for table in self.tables)])


def advise(title: str, model: Model, result: EvaluationResult, excerpts: Excerpts) -> Advice:
    right = (result.truth != result.predicted).sum(axis=1) == 0
    tables = [_accepting(model, result, right), *_errors(model, result, excerpts)]
    return Advice(title, _figures(model, result, right), [each for each in tables if each.rows])


def _figures(model: Model, result: EvaluationResult, right: np.ndarray) -> list[tuple[str, str]]:
    pooled = (counts := Counts.of(result.truth, result.predicted)).pooled()
    shares = {"of the rows get exactly the right answer": right.mean()}
    if model.multilabel:
        shares["of the labels that it gives are right"] = pooled.precision()
        shares["of the true labels are found"] = pooled.recall()
    else:
        assert result.guesses
        among = result.guesses.head(3).indicator(result.taxonomy.size).multiply(result.truth)
        shares["have it among the three best guesses"] = np.mean(among.sum(axis=1) > 0)
        found = counts.only(np.flatnonzero(counts.true)).recall().mean()
        shares["of a category's rows are found, on average over the categories"] = found
    if model.rankers:
        shares["is the average gap between confidence and accuracy"] = calibration_error(result)
    return [(f"{share:.1%}", meaning) for meaning, share in shares.items()]


def _accepting(model: Model, result: EvaluationResult, right: np.ndarray) -> Table:
    rows: list[list[Entry]] = []
    for precision in filter(model.validation.supports, _PRECISIONS) if model.validation else ():
        accepted = Predictor(model).accepted(Predictions(*result.answers), precision)
        reached: Entry = Number(right[accepted].mean(), ".1%") if accepted.any() else ""
        rows.append([Number(precision, "g"), Number(accepted.mean(), ".0%"), reached])
    columns = ["precision asked", "rows accepted", "of those, right"]
    return Table("What predict would accept without review", columns, rows)


def _errors(model: Model, result: EvaluationResult, excerpts: Excerpts) -> list[Table]:
    """Return the tables of the costliest categories and the commonest confusions."""
    named, sizes = Spellings(result.taxonomy, model.style, named=True), result.sizes
    missed, given = (
        (result.truth > result.predicted).T.tocsr(),
        (result.predicted > result.truth).T.tocsr(),
    )

    def example(documents: np.ndarray) -> str:
        place, text = excerpts[result.rows[documents.min()]]
        short = " ".join(text.split())
        short = short if len(short) <= _EXAMPLE_CHARACTERS else f"{short[:_EXAMPLE_CHARACTERS]}..."
        return f"{short} ({place.rpartition(', ')[2]})" if short else place

    n_missed, n_given = np.diff(missed.indptr), np.diff(given.indptr)
    worst = np.argsort(-n_missed - n_given, kind="stable")[:_SHOWN]
    costly: list[list[Entry]] = [
        [
            named[node],
            *map(count, (n_missed[node], n_given[node], 0 if sizes is None else sizes[node])),
            example((missed if n_missed[node] else given)[[node]].indices),
        ]
        for node in worst[(n_missed + n_given)[worst] > 0].tolist()
    ]
    confused: list[list[Entry]] = [
        [
            count(rows),
            named[true],
            named[wrong],
            example(np.intersect1d(missed[[true]].indices, given[[wrong]].indices)),
        ]
        for true, wrong, rows in confusions(result, _SHOWN)
    ]
    return [
        Table(
            "The categories that cost the most errors",
            ["category", "missed", "wrongly given", "examples", "such as"],
            costly,
            "Label more rows of these, or give them clearer descriptions.",
        ),
        Table(
            "The pairs most confused",
            ["rows", "true", "predicted", "such as"],
            confused,
            "Check these rows' labels. If people confuse a pair too, merge it with --map.",
        ),
    ]


def categories_table(model: Model, result: EvaluationResult) -> Table:
    """Return a row for each category that the test set or the answers have, most errors first."""
    counts, taxonomy, sizes = with_ancestors(result), result.taxonomy, result.sizes
    errors, nodes = counts.true + counts.predicted - 2 * counts.hits, occurring(counts)[1:]
    has_codes, shares = (
        model.style.hides_names(taxonomy),
        (counts.precision(), counts.recall(), counts.f1()),
    )
    rows: list[list[Entry]] = [
        [
            taxonomy.title(node),
            *[taxonomy.names[node]] * has_codes,
            " > ".join(taxonomy.titled_path(node)[:-1]),
            *map(count, (0 if sizes is None else sizes[node], counts.true[node], errors[node])),
            *(Number(each[node], ".2f") for each in shares),
        ]
        for node in nodes[np.argsort(-errors[nodes], kind="stable")].tolist()
    ]
    return Table(
        "Every category that was true or predicted",
        [
            "name",
            *["code"] * has_codes,
            "under",
            "examples",
            "test rows",
            "errors",
            "precision",
            "recall",
            "F1",
        ],
        rows,
        "Each counts the rows below it too. Precision is the share of its answers that are right, "
        "recall the share of its rows that are found, and F1 a mean of the two. A heading sorts.",
    )
