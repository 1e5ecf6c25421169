"""How often a model's answers were right in validation, and what follows for the rows in hand."""

from numbers import Real
from typing import NamedTuple

import numpy as np

from taxotext._kernels.csr import CSR, check_finite
from taxotext.array_file import Stored
from taxotext.errors import InputError

_MARGIN = 1.5  # standard errors
LEAST_DOCUMENTS = 25
# However easy validation was, an answer this unsure is mostly to a text unlike any in it.
LEAST_CONFIDENCE = 0.4
_LEAST_ODDS_RATIO = 10.0  # of an accepted answer, to its category's share of the training rows
_LEAST_DOUBT_RATIO = 0.25  # validation says little about rows that are far surer than its own
_MUCH_SURER = 1.25  # times as many of the rows to come as of the held-out ones reach the floor
_USUAL_PRECISIONS = (0.9, 0.95)


def floor(precision: float) -> float:
    """Return the confidence that each accepted row needs: twice the doubt that their mean has."""
    return max(round(2 * precision - 1, 9), LEAST_CONFIDENCE)


class PrecisionCurve(NamedTuple):
    """Each array has shape (n_thresholds,), and sums over whatever was at least that confident."""

    thresholds: np.ndarray  # falling
    documents: np.ndarray  # held-out ones. Near-duplicates count as one
    right: np.ndarray  # those of them that got exactly their labels
    rows: np.ndarray  # the share of the rows to come: a pool's, or else like the training rows
    doubt: np.ndarray  # 1 less their confidence, as a share of all the rows

    @classmethod
    def of(cls, confidences: np.ndarray, right: np.ndarray, weights: np.ndarray) -> PrecisionCurve:
        """Return the curve of held-out documents. Each argument has shape (n_documents,)."""
        # Rounded down, so that the file holds a summary and no single document's result.
        levels, places = np.unique(-_rounded(confidences), return_inverse=True)
        sums = (np.bincount(places, each).cumsum() for each in (weights, weights * right))
        return cls._like_its_documents(-levels, *sums)

    @classmethod
    def _like_its_documents(
        cls, thresholds: np.ndarray, documents: np.ndarray, right: np.ndarray
    ) -> PrecisionCurve:
        doubt = np.cumsum(np.diff(documents, prepend=0) * _doubt(thresholds))
        return cls(thresholds, documents, right, documents / documents[-1], doubt / documents[-1])

    def for_rows(self, confidences: np.ndarray, weights: np.ndarray) -> PrecisionCurve:
        """Return the curve for rows to come whose confidences are like these."""
        levels = _rounded(confidences)
        thresholds = np.union1d(self.thresholds, levels)[::-1]
        places, size = (-thresholds).searchsorted(-levels), len(thresholds)
        rows, doubt = (
            np.bincount(places, each, size).cumsum() / weights.sum()
            for each in (weights, weights * _doubt(levels))
        )
        known = (-self.thresholds).searchsorted(-thresholds, "right")
        documents, right = (np.append(0, each)[known] for each in (self.documents, self.right))
        return PrecisionCurve(thresholds, documents, right, rows, doubt)

    @property
    def size(self) -> int:
        return round(self.documents[-1])

    @property
    def accuracy(self) -> float:
        """The share of the rows to come that can be expected to be right."""
        return float(self._for_rows(self.right / self.documents.clip(1e-9))[-1])

    def threshold(self, precision: float) -> float:
        """Return the least confidence at which accepted answers reach `precision`."""
        return max(float(self.thresholds[self._place(precision)]), floor(precision))

    def coverage(self, precision: float) -> float:
        """Return the share of the rows to come that can be expected to be accepted."""
        return float(self.rows[self._place(precision)])

    def supports(self, precision: float) -> bool:
        return bool(self._supporting(precision).any())

    def _for_rows(
        self, precisions: np.ndarray, places: np.ndarray | slice = np.s_[:]
    ) -> np.ndarray:
        """Return the rows' precision at each threshold, from held-out `precisions` at `places`.

        The share of errors is scaled by the rows' mean doubt over that of the held-out documents.
        """
        own = self._like_its_documents(*self[:3])
        with np.errstate(invalid="ignore"):
            ratio = np.nan_to_num(self.doubt / self.rows / (own.doubt / own.rows)[places], nan=1)
        return (1 - (1 - precisions[places]) * ratio.clip(_LEAST_DOUBT_RATIO)).clip(0)

    def _supporting(self, precision: float) -> np.ndarray:
        """Return whether each threshold has the precision, by Wilson's lower bound."""
        allowed, places = self.thresholds >= floor(precision), np.arange(len(self.thresholds))
        lowest = max(int(allowed.sum()) - 1, 0)
        # Rows from review are seldom confident, so higher thresholds would have too few of them.
        if self.rows[lowest] > _MUCH_SURER * self.documents[lowest] / self.documents[-1]:
            places[:] = lowest
        bounds = self._for_rows(wilson(self.right, self.documents, -_MARGIN), places)
        return allowed & (self.documents[places] >= LEAST_DOCUMENTS) & (bounds >= precision)

    def _place(self, precision: float) -> int:
        if not (isinstance(precision, Real) and 0 < precision < 1):
            raise InputError(f"The precision is {precision!r}. Give a number such as 0.95.")
        if not len(places := np.flatnonzero(self._supporting(precision))):
            lower = (hundredths / 100 for hundredths in range(int(100 * precision), 0, -1))
            most = next(filter(self.supports, lower), None)
            instead = f"Ask for {most:.2f} at most, or train" if most else "Train"
            raise InputError(
                f"The model's validation, on {self.size:,} documents, cannot support a precision "
                f"of {precision:g}. {instead} on more examples."
            )
        return int(places[-1])

    def describe(self) -> list[str]:
        """Return sentences on the accuracy and the coverage to expect."""
        if self.size < LEAST_DOCUMENTS:
            return [
                f"There are too few examples to say what accuracy to expect: {LEAST_DOCUMENTS} "
                "must be held out."
            ]
        low, high = (
            self._for_rows(wilson(self.right, self.documents, z))[-1] for z in (-1.96, 1.96)
        )
        lines = [
            f"Expect an accuracy of {low:.1%} to {high:.1%} on texts like these, going by "
            f"validation on {self.size:,} documents."
        ]
        for precision in _USUAL_PRECISIONS:
            if not self.supports(precision):
                return [*lines, f"The data cannot support predict --precision {precision}."]
            lines.append(
                f"At a precision of {precision}, expect {self.coverage(precision):.0%} "
                "of the rows to be accepted."
            )
        return lines

    def arrays(self) -> dict[str, np.ndarray]:
        return {"validation": np.concatenate(self[:3]), "forecast": np.concatenate(self[3:])}

    @classmethod
    def read(cls, stored: Stored) -> PrecisionCurve | None:
        if "validation" not in stored.arrays:
            return None
        values = stored.array("validation", np.float64)
        check_finite(values, "validation")
        held = values.reshape(3, -1)
        if not len(values) or held[1].min() < 0 or held[1, -1] <= 0:
            raise InputError("Its validation is malformed.")
        if "forecast" not in stored.arrays:  # as in format 2
            return cls._like_its_documents(*held)
        rows = stored.array("forecast", np.float64, length=2 * held.shape[1])
        check_finite(rows, "forecast")
        return cls(*held, *rows.reshape(2, -1))


def _rounded(confidences: np.ndarray) -> np.ndarray:
    return np.floor(np.minimum(confidences, 0.9995) * np.float64(1000)) / 1000


def _doubt(levels: np.ndarray) -> np.ndarray:
    return (0.9995 - levels).clip(0.0005)


def wilson(right: np.ndarray, total: np.ndarray, z: float) -> np.ndarray:
    """Return Wilson's bound on the share `right / total`, `z` standard errors above it."""
    spread = z * np.sqrt((right * (total - right) / total.clip(1e-9)).clip(0) + z**2 / 4)
    return (right + z**2 / 2 + spread) / (total + z**2)


def least_confidences(answers: CSR, shares: np.ndarray) -> np.ndarray:
    """Return the confidence by which each row is accepted: its least sure label's, or 0 with none.

    A label that owes it mostly to its share of the training rows, in `shares`, gets too little.
    """
    least, sure, share = np.ones(answers.size), answers.data, shares[answers.indices].clip(max=0.99)
    earned = sure * (1 - share) >= _LEAST_ODDS_RATIO * share * (1 - sure)
    np.minimum.at(
        least, answers.row_ids(), np.where(earned, sure, sure * (LEAST_CONFIDENCE - 0.01))
    )
    return least * (np.diff(answers.indptr) > 0)
