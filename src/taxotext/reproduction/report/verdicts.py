"""How a paper's claim is judged: by margins, each with an interval, that must all be positive."""

from collections.abc import Callable, Iterable
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from taxotext.evaluation.significance import LEVEL, Difference, Pair

HOLDS, FAILS, INCONCLUSIVE, UNTESTED = "holds", "does not hold", "inconclusive", "not tested"
TIE = 1e-9  # added to a margin that a tie satisfies
_TIMING_NOISE = 0.1  # times have no samples, so a smaller share than this decides nothing
TIMED = f"A time within {_TIMING_NOISE:.0%} is inconclusive."

# Metrics by cell, and the parts of the study's other files by their names. Without the part
# "noise", as for a published table, scores are taken as exact.
type Scores = dict[str, Any]


class Margin(NamedTuple):
    """By how much one condition of a claim is met, with the ends of its interval."""

    name: str
    value: float
    low: float
    high: float


type Finding = tuple[list[Margin], str]


class Claim(NamedTuple):
    text: str
    rule: str
    test: Callable[[Scores], Finding]  # raises KeyError if a cell that it needs was not run
    is_the_papers: bool = True  # if not, it is shown and not counted


class Verdict(NamedTuple):
    word: str
    evidence: str


class NothingToTestError(Exception):
    """The cells were run, but are not what the claim is about."""


def exact(value: float) -> Difference:
    return Difference(value, np.empty(0))


def lead(scores: Scores, key: str, pairs: Iterable[Pair], allowed: float = 0) -> Difference:
    """Return the mean over `pairs` of the first cell's score less the second's, plus `allowed`."""
    pairs, noise = list(pairs), scores.get("noise")
    value = fmean(scores[a][key] - scores[b][key] for a, b in pairs) + allowed
    if noise is None:
        return exact(value)
    each = [noise.get(f"{key} {a} {b}") or np.negative(noise[f"{key} {b} {a}"]) for a, b in pairs]
    return Difference(value, np.mean(each, axis=0))


def margins(leads: dict[str, Difference]) -> list[Margin]:
    """Any one margin can refute a claim, so the upper ends take Bonferroni's correction. Holding
    takes all of them, so the lower ends need none (Berger 1982).
    """
    return [
        Margin(name, it.value, it.value - it.margin(), it.value + it.margin(LEVEL / len(leads)))
        for name, it in leads.items()
    ]


def weakest(leads: dict[str, Difference], form: str = "+z.3f") -> Finding:
    """Return the margins, with the one that does most against the claim as evidence."""
    found = margins(leads)
    worst = min(found, key=lambda each: (each.high >= 0, each.low > 0, each.value))
    met = f"{sum(each.low > 0 for each in found)} of {len(found)} differences hold; " * (
        len(found) > 1
    )
    ends = f"[{worst.low:{form}}, {worst.high:{form}}]"
    return found, f"{met}{worst.name} {worst.value:{form}} {ends}"


def saving(ours: float, theirs: float) -> Margin:
    saved = 1 - ours / max(theirs, 1e-9)
    return Margin("time saved", saved, saved - _TIMING_NOISE, saved + _TIMING_NOISE)


def judge(claim: Claim, scores: Scores) -> Verdict:
    """A claim holds if each margin's interval lies above 0, and does not if one lies below."""
    try:
        found, evidence = claim.test(scores)
    except KeyError:
        return Verdict(UNTESTED, "")
    except NothingToTestError as reason:
        return Verdict(UNTESTED, str(reason))
    if any(margin.high < 0 for margin in found):
        return Verdict(FAILS, evidence)
    return Verdict(HOLDS if all(margin.low > 0 for margin in found) else INCONCLUSIVE, evidence)
