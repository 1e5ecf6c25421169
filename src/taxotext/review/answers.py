"""The columns that `predict` adds to each row."""

import numpy as np

from taxotext.dataset import Documents
from taxotext.model.conventions import Spellings
from taxotext.model.predictions import Predictions
from taxotext.model.predictor import Predictor
from taxotext.review.sheet import (
    ACCEPT,
    AFTER_MAP,
    CORRECTION,
    DECISION,
    REVIEW,
    SUGGESTIONS,
    correction_column,
    suggestion_columns,
)


class Answers:
    """Gives the added cells for one request and one output format, and counts what it gave."""

    def __init__(
        self,
        predictor: Predictor,
        format: str,
        top_k: int | None = None,
        min_confidence: float | None = None,
        precision: float | None = None,
        for_review: bool = False,
    ) -> None:
        predictor.check(top_k, min_confidence)
        if precision is not None:  # one that the model cannot promise is refused before the work
            predictor.threshold(precision)
        model, self.predictor = predictor.model, predictor
        self.top_k, self.least, self.precision = top_k, min_confidence, precision
        self.lists = format in ("jsonl", "parquet")
        self.rows = self.unlabelled = self.accepted = 0
        self._labels = Spellings(model.taxonomy, model.style)
        self._named = Spellings(model.taxonomy, model.style, named=True)
        self.columns = ["labels", "confidences"]
        self.columns += ["names"] * model.style.hides_names(model.taxonomy)
        self.columns += [DECISION] * (precision is not None)
        self._suggested = 0
        if precision is not None or min_confidence or for_review or (top_k and format == "xlsx"):
            self._suggested = min(top_k or SUGGESTIONS, len(model.answerable))
            if self.lists:
                self.columns += [CORRECTION] * for_review + ["suggestions"]
            else:
                self.columns += [correction_column(model), *suggestion_columns(self._suggested)]
            # A decision and `ok` are about the labels, so those must be the answer alone.
            if model.multilabel and (precision is not None or for_review or not self.lists):
                self.top_k = None
        self._constant = {AFTER_MAP: model.style.map_stamp} if model.style.map_stamp else {}
        if self.lists or not self._suggested:
            self._constant = {}
        self.columns += self._constant

    def cells(self, documents: Documents, threads: int) -> list[dict[str, object]]:
        """Return the added cells of each document."""
        model, predictor = self.predictor.model, self.predictor
        # Beside a precision, a least confidence is one more condition for accepting.
        least = self.least if self.precision is None else None
        answers, best = predictor.with_guesses(
            documents, self._suggested, self.top_k, least, threads
        )
        found: list[dict[str, object]] = [
            {"labels": self._cell(labels), "confidences": self._cell(confidences), **self._constant}
            for labels, confidences in answers.labelled(self._labels)
        ]
        if "names" in self.columns:
            titles = {node: model.taxonomy.title(node) for node in set(answers.indices.tolist())}
            for cells, (names, _) in zip(found, answers.labelled(titles), strict=True):
                cells["names"] = self._cell(names)
        if self.precision is not None:
            accepted = predictor.accepted(answers, self.precision, self.least)
            self.accepted += int(accepted.sum())
            for cells, confident in zip(found, accepted.tolist(), strict=True):
                cells[DECISION] = ACCEPT if confident else REVIEW
        if self._suggested:
            self._suggest(found, best)
        self.rows += answers.size
        self.unlabelled += int(np.count_nonzero(np.diff(answers.indptr) == 0))
        return found

    def _suggest(self, found: list[dict[str, object]], best: Predictions) -> None:
        columns = suggestion_columns(self._suggested)
        guesses = best.labelled(self._labels if self.lists else self._named)
        for cells, (labels, _) in zip(found, guesses, strict=True):
            cells.update(
                [("suggestions", labels)] if self.lists else zip(columns, labels, strict=False)
            )

    def _cell(self, items: list[str] | list[float]) -> object:
        """Joined, as labels are typed. Where that would be ambiguous, a list: written as JSON."""
        separator, texts = self.predictor.model.style.label_separator, list(map(str, items))
        if not self.lists and len(items) == 1 and isinstance(items[0], float):
            return items[0]
        return items if self.lists or any(separator in t for t in texts) else separator.join(texts)
