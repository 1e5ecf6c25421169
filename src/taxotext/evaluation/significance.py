"""Paired randomisation tests of the differences between systems (Noreen 1989; Yeh 2000).

If two systems are equally good, either could have given either answer to a document. So each
sample swaps their answers on a random half of the documents, which shows how large a difference
chance alone makes. Every document stays in every sample, so no rare category drops out.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from taxotext._kernels.csr import CSR
from taxotext.evaluation.scores import Counts
from taxotext.evaluation.tallies import Answered, Measure, tally
from taxotext.features.duplicates import equal_rows

type Pair = tuple[str, str]

LEVEL = 0.05
_BLOCK = 1 << 21  # numbers worked on at once
_ROUNDING = 1e-12  # equal scores that were summed in another order still tie


class Difference(NamedTuple):
    value: float
    noise: np.ndarray  # the differences that chance alone gave, shape (n_samples,)

    def margin(self, level: float = LEVEL) -> float:
        """Return the half-width of the interval, which leaves 0 out just when p <= `level`."""
        if not len(self.noise):
            return 0.0
        beyond = int(level * (len(self.noise) + 1) + _ROUNDING)
        return float(np.sort(np.abs(self.noise))[-max(beyond, 1)])

    def test(self) -> dict[str, Any]:
        """Return the difference with its 95% interval, and a two-sided p.

        `at_floor` says that no sample was as large, so p is only a bound.
        """
        larger = int(np.sum(np.abs(self.noise) >= abs(self.value) - _ROUNDING))
        ends = np.clip(self.value + np.array([-1, 1]) * self.margin(), -1, 1).round(12).tolist()
        return {
            "difference": self.value,
            "low": ends[0],
            "high": ends[1],
            "p": (larger + 1) / (len(self.noise) + 1),
            "at_floor": not larger,
        }


def differences(
    systems: Mapping[str, Sequence[Answered]],
    pairs: Sequence[Pair],
    measures: Iterable[str],
    samples: int,
    seed: int,
    n_seeds: int = 1,
    zero_division: int = 0,
    over_occurring: bool = False,
) -> dict[tuple[str, Pair], Difference]:
    """Return the first system's mean score less the second's, by measure and pair.

    Each system has the same runs, in order of seed. A document is swapped in all the runs and pairs
    of a sample or in none, so testing it under more seeds adds no evidence, and samples can be
    averaged over pairs. Macro averages of labels are over `Answered.leaves`, or else the truth's
    categories, or with `over_occurring` also the predicted ones. `zero_division` is for labels.
    """
    parsed = {key: measure for key in measures if (measure := Measure.of(key))}
    runs = [dict(zip(systems, run, strict=True)) for run in zip(*systems.values(), strict=True)]
    kinds = _kinds([answered for run in runs for answered in run.values()])
    sizes, firsts = np.bincount(kinds), np.unique(kinds, return_index=True)[1]
    found: dict[tuple[str, Pair], list[np.ndarray]] = {(k, p): [] for k in parsed for p in pairs}
    for run in runs:
        # Documents that every system treats alike are worked on as one.
        some = {name: _only(answered, firsts) for name, answered in run.items()}
        for part in dict.fromkeys(measure.part for measure in parsed.values()):
            own = {key: measure for key, measure in parsed.items() if measure.part == part}
            options = zero_division * (part == "labels"), over_occurring
            blocks = list(_swapped(some, kinds, sizes, own, pairs, samples, seed, *options))
            for key in blocks[0]:
                found[key].append(np.concatenate([block[key] for block in blocks]))
    return {key: _over_seeds(np.array(each), n_seeds, seed) for key, each in found.items()}


def signs(sizes: np.ndarray, samples: int, seed: int, step: int) -> Iterator[np.ndarray]:
    """Yield kept less swapped documents for groups of these `sizes`, shape (<= step, n_groups).

    The first sample swaps none. The others are the same whatever `step` is.
    """
    coins, binomials = np.random.default_rng(seed).spawn(2)
    # Most groups are small, and counting a bit for each document is far quicker than a binomial.
    large, unused = np.flatnonzero(sizes > 64), np.maximum(64 - sizes, 0).astype(np.uint64)
    yield sizes[None].astype(float)
    for done in range(0, samples, step):
        count = min(step, samples - done)
        bits = coins.bit_generator.random_raw((count, len(sizes))) >> unused
        kept = np.bitwise_count(bits).astype(float)
        kept[:, large] = binomials.binomial(sizes[large], 0.5, (count, len(large)))
        yield 2 * kept - sizes


def _kinds(every: Sequence[Answered]) -> np.ndarray:
    """Return a group for each document's number: those that have the same labels and answers."""
    size, parts = max(each.numbers.max() for each in every) + 1, []
    for result, numbers, *_ in every:
        entries = np.ones(len(numbers), bool), (numbers, np.arange(len(numbers)))
        placed = sparse.csr_array(entries, (size, len(numbers)))
        tested = sparse.csr_array(np.ones((len(numbers), 1), bool))
        parts += [placed @ marks for marks in (tested, result.truth, result.predicted)]
    return equal_rows(CSR.from_scipy(sparse.hstack(parts, format="csr")))


def _only(answered: Answered, numbers: np.ndarray) -> Answered:
    rows = np.flatnonzero(np.isin(answered.numbers, numbers))
    return answered._replace(result=answered.result.take(rows), numbers=answered.numbers[rows])


def _swapped(
    run: Mapping[str, Answered],
    kinds: np.ndarray,
    sizes: np.ndarray,
    measures: Mapping[str, Measure],
    pairs: Sequence[Pair],
    samples: int,
    seed: int,
    zero_division: int,
    over_occurring: bool,
) -> Iterator[dict[tuple[str, Pair], np.ndarray]]:
    """Yield blocks of one run's differences, for `measures` that share one part."""
    part, first = next(iter(measures.values())).part, next(iter(run.values()))
    columns: dict[Hashable, int] = {}
    tallies = {name: tally(answered, part, columns) for name, answered in run.items()}
    is_pooled = all(measure.mean == "micro" for measure in measures.values())
    stacked = {}
    for name, each in tallies.items():
        for counts in each:
            counts.resize((counts.shape[0], len(columns)))
        blocks = [sparse.csr_array(c.sum(axis=1)[:, None]) if is_pooled else c for c in each]
        stacked[name] = sparse.hstack(blocks).T.tocsr()
    groups = {name: kinds[answered.numbers] for name, answered in run.items()}
    totals = {name: stacked[name] @ sizes[groups[name]] for name in run}
    averaged = None
    if part == "labels" and first.leaves is not None:
        averaged = np.ones(len(columns), bool)
    elif not (over_occurring or part.startswith("level_")):
        averaged = np.split(totals[next(iter(run))], 3)[2] > 0

    step = _BLOCK // max(len(sizes), *map(len, totals.values())) + 1
    for drawn in signs(sizes, samples, seed, step):
        signed = {name: (stacked[name] @ drawn[:, groups[name]].T).T for name in run}
        block = {}
        for one, other in pairs:
            both, apart = totals[one] + totals[other], signed[one] - signed[other]
            sides = [Counts(*np.split((both + sign * apart) / 2, 3, axis=1)) for sign in (1, -1)]
            for key, measure in measures.items():
                ours, theirs = (measure.score(side, averaged, zero_division) for side in sides)
                block[key, (one, other)] = ours - theirs
        yield block


def _over_seeds(by_run: np.ndarray, n_seeds: int, seed: int) -> Difference:
    """Return the mean of the runs' differences, shape (n_runs, 1 + n_samples).

    Where the seeds differ by more than swapping explains, the rest is noise too, with Student's t.
    """
    by_seed = by_run.reshape(n_seeds, -1, by_run.shape[1]).mean(axis=1)
    value, noise = float(by_seed[:, 0].mean()), by_seed[:, 1:].mean(axis=0)
    if n_seeds > 1:
        variances = by_seed.var(axis=0, ddof=1)
        error = np.sqrt(max(variances[0] - variances[1:].mean(), 0) / n_seeds)
        noise += error * np.random.default_rng([seed, 1]).standard_t(n_seeds - 1, len(noise))
    return Difference(value, noise)


def corrected(tests: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the tests with `corrected_p`: Holm's (1979) correction for making all of them."""
    order = np.argsort(p_values := [test["p"] for test in tests], kind="stable")
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    found = np.minimum(np.maximum.accumulate(scaled), 1)[np.argsort(order)].tolist()
    return [test | {"corrected_p": p} for test, p in zip(tests, found, strict=True)]
