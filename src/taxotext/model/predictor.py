"""Answering with a model."""

from collections.abc import Iterable
from functools import cached_property
from numbers import Integral, Real
from typing import Any

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext.dataset import Documents
from taxotext.errors import InputError
from taxotext.features.batch import Batch
from taxotext.features.duplicates import text_keys
from taxotext.features.vectors import Vectors
from taxotext.model.model import Model
from taxotext.model.predictions import Predictions
from taxotext.model.ranking import largest_leaf
from taxotext.model.search import Scope, Search
from taxotext.model.validation import least_confidences
from taxotext.taxonomy import ROOT
from taxotext.taxonomy.part import Part, at_or_below, listed
from taxotext.threads import spans, thread_map

_MOST_DOCUMENTS, _MOST_SCORES = 1 << 15, 1 << 24  # in one batch


class Predictor:
    """Answers at or below `only`, and never at or below `exclude`.

    Each is a label or a list of them. Confidences are not shared out again among what is left.
    `beam` takes the place of the model's own.
    """

    def __init__(
        self, model: Model, only: Any = None, exclude: Any = None, beam: int | None = None
    ) -> None:
        part, counts = (
            _part(model, listed(only), listed(exclude)),
            model.counts + model.linear.trained,
        )
        fallback = largest_leaf(model.tree, counts * part.allowed if part else counts)
        self.model, self.scope = model, Scope(beam or model.beam, fallback, part)
        self.is_limited = bool(listed(only) or listed(exclude))

    def predict(
        self,
        documents: Documents | Vectors,
        top_k: int | None = None,
        min_confidence: float | None = None,
        threads: int = 1,
    ) -> Predictions:
        """Return the model's decision for each document or, with `top_k`, its best guesses.

        With `min_confidence`, each gives way to its deepest ancestor that has it, if any.
        """
        return self.with_guesses(documents, 0, top_k, min_confidence, threads)[0]

    def with_guesses(
        self,
        documents: Documents | Vectors,
        count: int,
        top_k: int | None = None,
        min_confidence: float | None = None,
        threads: int = 1,
    ) -> tuple[Predictions, Predictions]:
        """Return what `predict` does, and each document's `count` best leaves, from one search."""
        self.check(top_k, min_confidence)
        k = max(count, top_k or 0)

        def answer(batch: Batch) -> tuple[Predictions, Predictions]:
            search = self.search(batch, k)
            answers = self.answers(search, top_k, min_confidence)
            return answers, self._as_categories(search.best(count)) if count else answers

        batches = self.batches(documents, k, threads)
        parts = list(thread_map(answer, batches, threads, ahead=2 * threads))
        if len(parts) == 1:
            return parts[0]
        answers = Predictions.joined(part[0] for part in parts)
        return answers, Predictions.joined(part[1] for part in parts) if count else answers

    def batches(self, documents: Documents | Vectors, k: int, threads: int) -> Iterable[Batch]:
        """Return the documents in batches that are small enough to search for `k` guesses."""
        whole = Batch(self.model.featurizer, documents)
        if whole.size <= 1:
            return [whole] * whole.size
        breadth = max(self._widest, 64 * min(max(self.scope.beam, k), self.model.tree.size))
        cuts = spans(whole.size, threads, 64, min(_MOST_DOCUMENTS, _MOST_SCORES // breadth + 1))
        # One by one, so that each batch's features are let go once it is answered.
        return [whole] if len(cuts) == 1 else (whole.span(*cut) for cut in cuts)

    def search(self, batch: Batch, k: int = 0) -> Search:
        """Return the search of the batch, after its misspellings are repaired."""
        lexicon = self.model.lexicon
        return Search(self.model, self.scope, lexicon.prepare(batch) if lexicon else batch, k)

    def answers(
        self, search: Search, top_k: int | None = None, min_confidence: float | None = None
    ) -> Predictions:
        """Return what `predict` does, for a batch that has been searched."""
        found = search.answers(min_confidence) if top_k is None else search.best(top_k)
        if min_confidence:
            found = search.backed_off(found, min_confidence)
        answers = self._as_categories(found)
        nested = self.model.multilabel and top_k is None and self._has_inner_answers
        return self._most_specific(answers) if min_confidence or nested else answers

    def check(self, top_k: object = None, min_confidence: object = None) -> None:
        """Raise `InputError` unless the model can answer such a request."""
        if top_k is not None and not (isinstance(top_k, Integral) and int(top_k) >= 1):
            raise InputError(f"The number of guesses is {top_k!r}. Give a whole number, 1 or more.")
        if min_confidence is not None and not (
            isinstance(min_confidence, Real) and 0 <= float(min_confidence) <= 1
        ):
            raise InputError(
                f"The least confidence is {min_confidence!r}. Give a number from 0 to 1."
            )
        if min_confidence and not self.model.rankers:
            raise InputError(
                "This model's confidences are not calibrated, so a least confidence would not say "
                "how often it is right. Train with the learner auto, or set no least confidence."
            )

    def threshold(self, precision: float) -> float:
        """Return the least confidence from which the share `precision` of answers is right."""
        if not self.model.validation:
            raise InputError(
                "This model has no validation, so it cannot promise a precision. Train it again, "
                "with the learner auto and some examples of most categories."
            )
        return self.model.validation.threshold(precision)

    def accepted(
        self, predictions: Predictions, precision: float, least: float | None = None
    ) -> np.ndarray:
        """Return whether each document's answer can go without review, shape (n_documents,).

        Of the accepted ones, the share `precision` can be expected to be exactly right. They
        also have a confidence of `least`.
        """
        threshold = max(self.threshold(precision), least or 0)
        return self.certainty(predictions) >= threshold

    def certainty(self, predictions: Predictions) -> np.ndarray:
        """Return the confidence by which each document's answer is accepted, (n_documents,)."""
        model, counts = self.model, self.model.documents_under
        # Further guesses, as from `top_k`, are no part of the answer.
        answers = model.rankers[-1].labels(predictions, counts, model.at_least_one)
        return least_confidences(answers, counts / max(counts[ROOT], 1))

    def count_trained_on(self, documents: Documents) -> int:
        """Return how many of `documents` the model is sure that it was trained on.

        It knows the texts that it had twice, and with kept examples all.
        """
        repeats = self.model.repeats
        if not (repeats and isinstance(documents, list)):
            return 0
        return int(np.isin(text_keys(documents)[:, 0], repeats.keys).sum())

    def _as_categories(self, found: CSR) -> Predictions:
        return Predictions(found.indptr, self.model.category[found.indices], found.data)

    @cached_property
    def _widest(self) -> int:
        return int(np.diff(self.model.linear.tree.family_starts).max())

    @cached_property
    def _has_inner_answers(self) -> bool:
        return not self.model.taxonomy.is_leaf[self.model.answerable].all()

    def _most_specific(self, answers: Predictions) -> Predictions:
        found, taxonomy = answers.distinct(), self.model.taxonomy
        if len(found.indices):
            specific = taxonomy.most_specific(found.indicator(taxonomy.size))
            found = found.where(specific[found.row_ids(), found.indices])
        return Predictions(*found)


def _part(model: Model, only: list[Any], exclude: list[Any]) -> Part | None:
    # The leaf of the texts that belong nowhere is a rival of the others, and never an answer.
    if not only and not exclude and model.category[1:].all():
        return None
    wanted = ~at_or_below(model.taxonomy, model.style.syntax, exclude, "exclude")
    if only:
        wanted &= at_or_below(model.taxonomy, model.style.syntax, only, "only")
    wanted[ROOT] = False
    allowed = wanted[model.category] & (model.linear.trained | ~model.tree.is_leaf)
    if not allowed[model.tree.is_leaf].any():
        raise InputError(
            "No category that the model can predict is left. Allow more with only, or exclude less."
        )
    return Part.of(model.tree, allowed)
