"""What to expect of a model on the rows to come."""

import numpy as np

from taxotext.model.model import Model
from taxotext.model.predictor import Predictor
from taxotext.model.repeats import Outcomes
from taxotext.model.validation import PrecisionCurve
from taxotext.training.cascade import HeldOut

LEAST_ROWS = 50  # of a pool, for a forecast


def precision_curve(
    held: HeldOut, repeats: Outcomes | None, stands_for: np.ndarray
) -> PrecisionCurve:
    """Return the curve for rows like the examples, each of which `stands_for` so many.

    An example whose text other examples have too shows how a repeat fares, and also how that
    text did when it was new.
    """
    documents, confidences, right, evidence, _ = held
    weights = stands_for[documents]
    if repeats is not None and (again := repeats.is_repeat[documents]).any():
        repeated = documents[again]
        confidences = np.append(confidences, repeats.confidences[repeated])
        right = np.append(right, repeats.right[repeated])
        evidence = np.append(evidence, 1 / np.sqrt(repeats.copies[repeated]))
        weights = np.append(weights * ~again, weights[again])
    return PrecisionCurve.of(confidences, right, evidence).for_rows(confidences, weights)


def on_pool(model: Model, texts: list[str], threads: int) -> tuple[PrecisionCurve | None, str]:
    """Return the model's curve for rows like `texts`, which it has not seen, and a note."""
    predictor = Predictor(model)
    answers = predictor.predict(texts, threads=threads)
    note = f"Made the forecast on {len(texts):,} rows of the pool."
    if not model.validation:
        mean = answers.head(1).data.sum() / len(texts)
        return None, f"{note} It guesses that {mean:.0%} are right, which only labels can check."
    return model.validation.for_rows(predictor.certainty(answers), np.ones(len(texts))), note
