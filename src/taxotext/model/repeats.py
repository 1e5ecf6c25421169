"""Texts that training had several times, and the labels that they had there."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from taxotext._kernels.compilation import kernel
from taxotext._kernels.csr import CSR, check_finite, check_ragged
from taxotext.array_file import Stored
from taxotext.errors import InputError
from taxotext.features.duplicates import equal_rows, text_keys

# Texts that differ only in their numbers count as one if this share of them has one label.
_LEAST_AGREEMENT = 0.8
# How often two rows with one text are thought to disagree, before so many texts have shown it.
_PRIOR_DISAGREEMENT, _PRIOR_TEXTS = 0.02, 20


class Outcomes(NamedTuple):
    """How each example would fare as a repeat, were it left out. Each has shape (n_examples,)."""

    is_repeat: np.ndarray
    confidences: np.ndarray
    right: np.ndarray
    copies: np.ndarray  # rows with its text


class Repeats(NamedTuple):
    """Each label's confidence is the mean of the ranker's and of its share among the copies."""

    keys: np.ndarray  # sorted, from `text_keys`
    shares: CSR  # for each key, the leaves' parts of the confidence
    doubts: np.ndarray  # for each key, the ranker's part

    @classmethod
    def fit(
        cls, texts: list[str], labels: sparse.csr_array, weights: np.ndarray | None, least: int
    ) -> tuple[Repeats | None, Outcomes]:
        """Return the table of the texts that `least` examples have, if any, and how it fares."""
        (exact, loose), size = text_keys(texts).T, len(texts)
        weights = np.ones(size) if weights is None else weights
        kinds = equal_rows(CSR.from_scipy(labels.sorted_indices()))
        varies = _sums(loose) > _sums(exact)
        agreed = loose[varies & (_sums(loose, kinds) >= _LEAST_AGREEMENT * _sums(loose))]
        is_loose = np.isin(loose, agreed) & (loose > 0)
        keys = np.where(is_loose, ~loose, exact)
        copies, agreeing = _sums(keys), _sums(keys, kinds)
        several = (copies > 1) & (keys > 0)
        disagreeing = np.sum(((copies - agreeing) / (copies - 1).clip(1) / copies)[several])
        n_texts = np.sum(1 / copies[several])
        rate = (disagreeing + _PRIOR_DISAGREEMENT * _PRIOR_TEXTS) / (n_texts + _PRIOR_TEXTS)
        ranker_rows = rate / (1 - rate)  # how many rows the ranker's opinion is worth

        owners = np.unique(keys, return_inverse=True)[1]
        most = np.zeros(size)
        np.maximum.at(most, owners, agreeing)
        # It is right if its label is the commonest even without it, by a clear margin.
        right = (agreeing == most[owners]) & (2 * (agreeing - 1) > copies - 1)
        confidences = (most[owners] - (agreeing == most[owners])) / (copies - 1 + ranker_rows)
        outcomes = Outcomes((copies > least) & (keys > 0), confidences, right, copies)

        rows = np.flatnonzero((_sums(exact) >= least) & (exact > 0))
        rows, keys = (
            np.append(rows, np.flatnonzero(is_loose)),
            np.append(exact[rows], keys[is_loose]),
        )
        if not len(rows):
            return None, outcomes
        keys, owners = np.unique(keys, return_inverse=True)
        totals = np.bincount(owners, weights[rows]) + ranker_rows
        parts = sparse.csr_array(
            (weights[rows] / totals[owners], (owners, rows)), (len(keys), size)
        )
        shares = CSR.from_scipy(parts @ labels).ranked()
        return cls(keys, shares, (ranker_rows / totals).astype(np.float32)), outcomes

    def applied(self, found: CSR, texts: list[str], n_nodes: int) -> tuple[CSR, np.ndarray] | None:
        """Return the new candidates of the repeats among `texts`, and which those are, if any.

        A text that has other numbers than its copies counts only if the ranker agrees with them.
        """
        places, n_known = _places(self.keys, text_keys(texts))
        if not n_known:
            return None
        is_exact, is_loose = places >= 0
        starts = self.shares.indptr[places[1]]
        best = np.append(self.shares.indices, -1)[starts]
        is_repeat = is_exact | (is_loose & (best == found.indices[found.indptr[:-1]]))
        rows = np.flatnonzero(is_repeat)
        places = np.where(is_exact, *places)[rows]
        own = found.take(rows).to_scipy(n_nodes) * self.doubts[places, None]
        return CSR.from_scipy(own + self.shares.take(places).to_scipy(n_nodes)).ranked(), is_repeat

    def arrays(self) -> dict[str, np.ndarray]:
        names = "keys", "starts", "leaves", "shares", "doubts"
        values = self.keys, *self.shares, self.doubts
        return {f"repeats.{name}": value for name, value in zip(names, values, strict=True)}

    @classmethod
    def read(cls, stored: Stored, is_leaf: np.ndarray) -> Repeats | None:
        if "repeats.keys" not in stored.arrays:
            return None
        keys, leaves = (
            stored.array("repeats.keys", np.uint64),
            stored.array("repeats.leaves", np.int32),
        )
        indptr = stored.array("repeats.starts", np.int64, length=len(keys) + 1)
        shares = stored.array("repeats.shares", np.float32, length=len(leaves))
        doubts = stored.array("repeats.doubts", np.float32, length=len(keys))
        check_ragged(indptr, leaves, len(is_leaf), "repeats")
        check_finite(np.append(shares, doubts), "repeats")
        if not (len(keys) and is_leaf[leaves].all()):
            raise InputError("Its repeated texts are malformed.")
        return cls(keys, CSR(indptr, leaves, shares), doubts)


def _sums(keys: np.ndarray, kinds: np.ndarray | None = None) -> np.ndarray:
    """Return for each row how many have its key, and its kind too if `kinds` is given."""
    keys = keys if kinds is None else keys + kinds.astype(np.uint64)
    _, owners, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[owners]


@kernel
def _places(known: np.ndarray, keys: np.ndarray) -> tuple[np.ndarray, int]:
    """Return where each text's exact and loose key is in `known`, or -1, and how many are."""
    places, count = np.empty((2, len(keys)), np.int64), 0
    for text in range(len(keys)):
        for kind, key in enumerate((keys[text, 0], ~keys[text, 1])):
            at = min(np.searchsorted(known, key), len(known) - 1)
            places[kind, text], count = (at, count + 1) if known[at] == key else (-1, count)
    return places, count
