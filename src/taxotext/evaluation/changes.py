"""What changes from one model to another on the same test set. Their taxonomies may differ."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext.evaluation import significance
from taxotext.evaluation.result import EvaluationResult
from taxotext.evaluation.scores import Counts, occurring, scores
from taxotext.evaluation.tallies import Answered
from taxotext.model.conventions import Spellings
from taxotext.model.model import Model
from taxotext.taxonomy.labels import fold

_SAMPLES = 2000
_MEASURES = ("accuracy", "micro_f1", "macro_f1", "hierarchical_f1")
OUTCOMES = ("still wrong", "fixed", "broken")  # of a row whose answer changed


class Side:
    """One model's result on the rows that both were scored on."""

    def __init__(self, model: Model, result: EvaluationResult, by_id: bool) -> None:
        self.result, self.spelled = result, Spellings(result.taxonomy, model.style)
        self.counts = Counts.of(result.truth, result.predicted)
        self.right = (result.truth != result.predicted).sum(axis=1) == 0
        self.by_id = by_id
        self.keys = {node: self.key(node) for node in occurring(self.counts).tolist()}

    def key(self, node: int) -> tuple[str, ...]:
        """Return what makes a category the same one in both taxonomies: its id, or its path."""
        return tuple(map(fold, self.result.taxonomy.path(node)[-1 if self.by_id else 0 :]))

    def answer(self, document: int) -> set[tuple[str, ...]]:
        return {self.keys[node] for node in self.result.answers.row(document).tolist()}

    def written(self, labels: CSR, document: int) -> str:
        names = map(self.spelled.__getitem__, labels.row(document).tolist())
        return self.spelled.style.label_separator.join(names)


def paired(models: list[Model], results: list[EvaluationResult]) -> list[Side]:
    """Return each model's side of the comparison."""
    rows = np.intersect1d(results[0].rows, results[1].rows)
    by_id = all(each.style.given_taxonomy and each.style.bare_names for each in models)
    return [
        Side(model, result.take(result.rows.searchsorted(rows)), by_id)
        for model, result in zip(models, results, strict=True)
    ]


def differences(old: Side, new: Side) -> dict[str, dict[str, float]]:
    """Return both scores by measure, and new less old with its paired 95% interval and p."""
    documents, sides = np.arange(old.result.size), {"new": new, "old": old}
    runs = {age: [Answered(side.result, documents, key=side.key)] for age, side in sides.items()}
    found = significance.differences(
        runs, [("new", "old")], _MEASURES, _SAMPLES, seed=0, over_occurring=True
    )
    before, after = (scores(side.result, full=False) for side in (old, new))
    return {
        measure: {"old": before[measure], "new": after[measure]} | difference.test()
        for (measure, _), difference in found.items()
    }


def changed_categories(old: Side, new: Side) -> list[dict[str, Any]]:
    """Return the categories whose counts changed, the largest change in errors first.

    An error is a false positive or a false negative.
    """
    rows: dict[tuple[str, ...], dict[str, Any]] = {}
    blank = {"old_f1": 0.0, "new_f1": 0.0, "old_errors": 0, "new_errors": 0}
    for age, side in (("old", old), ("new", new)):
        (hits, predicted, true), f1 = side.counts, side.counts.f1()
        for node, key in side.keys.items():
            row = rows.setdefault(key, {"category": "", "name": "", "documents": 0} | blank)
            row["category"], row["name"] = side.spelled[node], side.result.taxonomy.title(node)
            row["documents"] = max(row["documents"], int(true[node]))
            row[f"{age}_f1"] = float(f1[node])
            row[f"{age}_errors"] = int(predicted[node] + true[node] - 2 * hits[node])
    changed = (
        row
        for row in rows.values()
        if (row["old_f1"], row["old_errors"]) != (row["new_f1"], row["new_errors"])
    )
    return sorted(changed, key=lambda row: -abs(row["new_errors"] - row["old_errors"]))


def changed_rows(old: Side, new: Side) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the place in the test set of each row whose answer changed, with what changed."""
    truth = CSR.from_scipy(new.result.truth)
    for document, row in enumerate(new.result.rows.tolist()):
        is_renamed = old.right[document] and new.right[document]
        if old.answer(document) != new.answer(document) and not is_renamed:
            outcome = OUTCOMES[int(new.right[document]) - int(old.right[document])]
            cells = {"change": outcome, "label": new.written(truth, document)}
            cells["old"] = old.written(old.result.answers, document)
            cells["new"] = new.written(new.result.answers, document)
            yield row, cells
