"""Paired tests between systems that were run several times (MultiBERTs, Sellam et al. 2022)."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from taxotext.evaluation.bootstrap import difference_test, holm
from taxotext.evaluation.result import EvaluationResult
from taxotext.evaluation.scores import Counts

MEASURES = ("accuracy", "micro_f1", "macro_f1", "hierarchical_f1")
_BLOCK = 1 << 22  # weights drawn at once


class Tally(NamedTuple):
    """One run's counts for each document. Each of `MEASURES` is a mean F1 over some columns."""

    documents: np.ndarray  # each one's number, which is the same in every run that tests it
    counts: sparse.csr_array  # shape (3 * n_columns, n_documents): hits, predicted, true

    @classmethod
    def of(
        cls, result: EvaluationResult, documents: np.ndarray, leaves: np.ndarray | None = None
    ) -> Tally:
        """Scores are over `leaves`. With none, macro F1 is over the truth's categories."""

        def parts(truth: sparse.csr_array, given: sparse.csr_array) -> list[sparse.csr_array]:
            return [
                each.astype(np.float64).tocsr() for each in (truth.multiply(given), given, truth)
            ]

        own = parts(result.truth, result.predicted)
        above = parts(
            *(result.taxonomy.closure(x)[:, 1:] for x in (result.truth, result.predicted))
        )
        hits, given, true = pooled = [
            (each if leaves is None else each[:, leaves]).sum(axis=1) for each in own
        ]
        exact = [(hits == given) & (hits == true), *np.ones((2, result.size))]
        averaged = np.unique(result.truth.indices) if leaves is None else leaves
        blocks = []
        for at in range(3):
            blocks.append(sparse.csr_array([exact[at], pooled[at], above[at].sum(axis=1)]))
            blocks.append(own[at][:, averaged].T)
        return cls(documents, sparse.vstack(blocks, format="csr"))

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """Return `MEASURES`, shape (4, n_samples), for `weights` of documents by samples."""
        f1 = Counts(*np.split(self.counts @ weights[self.documents], 3)).f1()
        return np.array([f1[0], f1[1], f1[3:].mean(axis=0), f1[2]])


def mean_differences(
    systems: Mapping[str, Sequence[Tally]], n_seeds: int, resamples: int, seed: int
) -> list[dict[str, Any]]:
    """Return a test of the difference in means for each measure and each two systems.

    Each system has the same runs, in order of seed. A resample draws seeds and documents. A
    document has one weight in all runs, so testing it under more seeds adds no evidence. The
    correction is for the pairs of one measure.
    """
    tested = np.unique(np.concatenate([run.documents for runs in systems.values() for run in runs]))
    generator = np.random.default_rng(seed)

    def means(weights: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """Shape (n_systems, 4, n_samples)."""
        placed = np.zeros((tested[-1] + 1, len(weights)))
        placed[tested] = weights.T
        each = np.array([[run.scores(placed) for run in runs] for runs in systems.values()])
        by_seed = each.reshape(len(systems), n_seeds, -1, *each.shape[2:]).mean(axis=2)
        return np.einsum("asmr,rs->amr", by_seed, seeds) / n_seeds

    def draw(size: int, samples: int) -> np.ndarray:
        # The same distribution as a multinomial's, in a fraction of the time.
        picks = (generator.integers(size, size=size) for _ in range(samples))
        return np.array([np.bincount(each, minlength=size) for each in picks])

    observed = means(np.ones((1, len(tested))), np.ones((1, n_seeds)))
    widest = max(run.counts.shape[0] for runs in systems.values() for run in runs)
    step = _BLOCK // max(int(tested[-1]), widest) + 1
    sizes = (min(step, resamples - done) for done in range(0, resamples, step))
    drawn = (means(draw(len(tested), size), draw(n_seeds, size)) for size in sizes)
    samples = np.dstack([observed, *drawn])

    tests = []
    for at, measure in enumerate(MEASURES):
        rows: list[dict[str, Any]] = []
        for (one, first), (other, second) in combinations(enumerate(systems), 2):
            # Rounded, so that equal scores that were summed in another order still tie.
            test = difference_test((samples[one, at] - samples[other, at]).round(12))
            rows.append({"first": first, "second": second, "measure": measure} | test)
        corrected = holm([row["p"] for row in rows])
        tests += [row | {"corrected_p": p} for row, p in zip(rows, corrected, strict=True)]
    return tests
