"""How often a model's answers were right in validation, by their confidence."""

from numbers import Real
from typing import NamedTuple

import numpy as np

from taxotext._kernels.csr import CSR, check_finite
from taxotext.array_file import Stored
from taxotext.errors import InputError

_MARGIN = 1.0  # standard errors
_LEAST_DOCUMENTS = 25
# However easy validation was, an answer this unsure is mostly to a text unlike any in it.
LEAST_CONFIDENCE = 0.4
_USUAL_PRECISIONS = (0.9, 0.95)


class PrecisionCurve(NamedTuple):
    """Each array has shape (n_thresholds,). Near-duplicates count as one document."""

    thresholds: np.ndarray  # falling
    documents: np.ndarray  # how many held-out documents were at least that sure
    right: np.ndarray  # and how many of those got exactly their labels

    @classmethod
    def of(cls, confidences: np.ndarray, right: np.ndarray, weights: np.ndarray) -> PrecisionCurve:
        """Return the curve of held-out documents. Each argument has shape (n_documents,)."""
        # Rounded down, so that the file holds a summary and no single document's result.
        levels, places = np.unique(-np.floor(confidences * 1000.0) / 1000, return_inverse=True)
        return cls(-levels, *(np.bincount(places, w).cumsum() for w in (weights, weights * right)))

    @property
    def size(self) -> int:
        return round(self.documents[-1])

    @property
    def accuracy(self) -> float:
        return float(self.right[-1] / self.documents[-1])

    def threshold(self, precision: float) -> float:
        """Return the least confidence at which accepted answers reach `precision`."""
        return float(self.thresholds[self._place(precision)])

    def coverage(self, precision: float) -> float:
        """Return the share of documents that can be expected to be accepted at `precision`."""
        return float(self.documents[self._place(precision)] / self.documents[-1])

    def _supported(self) -> np.ndarray:
        """Return the precision at each threshold less its margin: Wilson's lower bound."""
        judged = (self.documents >= _LEAST_DOCUMENTS) & (self.thresholds >= LEAST_CONFIDENCE)
        return self._wilson(-_MARGIN) * judged

    def _wilson(self, z: float) -> np.ndarray:
        n = self.documents
        spread = z * np.sqrt((self.right * (n - self.right) / n).clip(0) + z**2 / 4)
        return (self.right + z**2 / 2 + spread) / (n + z**2)

    def _place(self, precision: float) -> int:
        if not (isinstance(precision, Real) and 0 < precision < 1):
            raise InputError(f"The precision is {precision!r}. Give a number such as 0.95.")
        supported = self._supported()
        if (most := supported.max()) < precision:
            instead = f"Ask for {np.floor(most * 100) / 100:.2f} at most, or train" if most else ""
            raise InputError(
                f"The model's validation, on {self.size:,} documents, cannot support a precision "
                f"of {precision:g}. {instead or 'Train'} on more examples."
            )
        return int(np.flatnonzero(supported >= precision)[-1])

    def describe(self) -> list[str]:
        """Return sentences on the accuracy and the coverage to expect."""
        if self.size < _LEAST_DOCUMENTS:
            return ["There are too few examples to say what accuracy to expect."]
        low, high = (self._wilson(z)[-1] for z in (-1.96, 1.96))
        lines = [
            f"Expect an accuracy of {low:.1%} to {high:.1%} on texts like these: validation on "
            f"{self.size:,} documents gave {self.accuracy:.1%}."
        ]
        for precision in _USUAL_PRECISIONS:
            if self._supported().max() < precision:
                return [*lines, f"The data cannot support a precision of {precision}."]
            lines.append(
                f"At a precision of {precision}, expect {self.coverage(precision):.0%} "
                "of the rows to be accepted."
            )
        return lines

    def arrays(self) -> dict[str, np.ndarray]:
        return {"validation": np.concatenate(self)}

    @classmethod
    def read(cls, stored: Stored) -> PrecisionCurve | None:
        if "validation" not in stored.arrays:
            return None
        values = stored.array("validation", np.float64)
        check_finite(values, "validation")
        if not len(values) or len(values) % 3 or values.reshape(3, -1)[1].min() <= 0:
            raise InputError("Its validation is malformed.")
        return cls(*values.reshape(3, -1))


def least_confidences(answers: CSR) -> np.ndarray:
    """Return the confidence of each row's least sure label, or 0 with none, shape (n_rows,)."""
    least = np.ones(answers.size)
    np.minimum.at(least, answers.row_ids(), answers.data)
    return least * (np.diff(answers.indptr) > 0)
