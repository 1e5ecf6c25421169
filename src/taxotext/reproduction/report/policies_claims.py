"""The claims of Fagni and Sebastiani (2010), each as a test of one data set's scores."""

from collections.abc import Sequence
from functools import partial
from itertools import product

from taxotext.reproduction.plan import TREENB, TREENB_NO_REJECTION
from taxotext.reproduction.report.policies_tables import policy_name
from taxotext.reproduction.report.verdicts import (
    TIE,
    TIMED,
    Claim,
    Finding,
    Margin,
    NothingToTestError,
    Scores,
    lead,
    saving,
    weakest,
)

_STRONG = ("treeboost", "treesvm")
_LEARNERS, _POLICIES = (*_STRONG, TREENB), ("all", "siblings", "best-global", "best-local")
_SMALL = 0.015  # the difference that the paper calls very small
_CLOSE = 0.02  # its own table for Reuters has Siblings 0.017 behind


def _won_by(allowed: Sequence[str], measures: Sequence[str], scores: Scores) -> Finding:
    # Several winners are a claim that the others never win, which a tie leaves true.
    leads, tie = {}, TIE * (len(allowed) > 1)
    for learner, mean, measure in product(_STRONG, ("micro", "macro"), measures):
        key = f"{mean}_{measure.lower()}"
        _, best = max((scores[f"{learner}/{each}"][key], f"{learner}/{each}") for each in allowed)
        for rival in (each for each in _POLICIES if each not in allowed):
            name = f"lead over {policy_name(rival)} in {learner} {mean} {measure}"
            leads[name] = lead(scores, key, [(best, f"{learner}/{rival}")], tie)
    return weakest(leads)


def _policy_leads(
    policy: str, key: str, scores: Scores, learners: Sequence[str] = _LEARNERS, allowed: float = 0
) -> Finding:
    name = f"lead plus {allowed}" if allowed else "lead"
    return weakest(
        {
            f"{name} over {policy_name(rival)}": lead(
                scores, key, [(f"{each}/{policy}", f"{each}/{rival}") for each in learners], allowed
            )
            for rival in _POLICIES
            if rival != policy
        }
    )


def _siblings_cheapest(scores: Scores) -> Finding:
    def cost(policy: str) -> float:
        cells = [scores[f"{learner}/{policy}"] for learner in _LEARNERS]
        return sum(cell["select_seconds"] + cell["train_seconds"] for cell in cells) / len(cells)

    costs = {policy: cost(policy) for policy in _POLICIES}
    ours, rival = costs.pop("siblings"), min(costs, key=costs.__getitem__)
    return [saving(ours, costs[rival])], f"{ours:.2f} s; {policy_name(rival)} {costs[rival]:.2f} s"


def _beats(winners: Sequence[str], loser: str, means: Sequence[str], scores: Scores) -> Finding:
    return weakest(
        {
            f"{winner}'s {mean} lead": lead(
                scores,
                f"{mean}_f1",
                [(f"{winner}/{each}", f"{loser}/{each}") for each in _POLICIES],
            )
            for winner, mean in product(winners, means)
        }
    )


def _k_hardly_matters(scores: Scores) -> Finding:
    rows = [row for row in scores["neighbours"] if row["k"] > 1]
    if not rows:
        raise NothingToTestError("only k = 1 was run")
    low, high = min(row["low"] for row in rows), max(row["high"] for row in rows)
    largest = max((row["difference"] for row in rows), key=abs)
    least = max(max(row["low"], -row["high"], 0) for row in rows)
    return (
        [Margin("k", _SMALL - abs(largest), _SMALL - max(high, -low), _SMALL - least)],
        f"largest change {largest:+z.3f}; intervals span [{low:+z.3f}, {high:+z.3f}]",
    )


_EACH = "With boosting and with the SVM, as the paper says, micro and macro."
_MEAN, _OVER_POLICIES = "Mean of the three learners.", "Mean over the four policies."
CLAIMS = [
    Claim("All wins on precision", _EACH, partial(_won_by, ["all"], ["precision"])),
    Claim("Siblings wins on recall", _EACH, partial(_won_by, ["siblings"], ["recall"])),
    Claim(
        "The distance policies never win",
        f"{_EACH} Precision, recall and F1.",
        partial(_won_by, ["all", "siblings"], ["precision", "recall", "F1"]),
    ),
    Claim("All is best on micro F1", _MEAN, partial(_policy_leads, "all", "micro_f1")),
    Claim(
        "It is still best without naive Bayes' rejection step",
        f"Not the paper's claim: the one above, with {TREENB_NO_REJECTION} for {TREENB}.",
        partial(_policy_leads, "all", "micro_f1", learners=(*_STRONG, TREENB_NO_REJECTION)),
        is_the_papers=False,
    ),
    Claim("Siblings is best on macro F1", _MEAN, partial(_policy_leads, "siblings", "macro_f1")),
    Claim(
        "Siblings is close on micro F1",
        f"{_MEAN} Within {_CLOSE} of the best.",
        partial(_policy_leads, "siblings", "micro_f1", allowed=_CLOSE),
    ),
    Claim("Siblings is cheapest", f"{_MEAN} Selection plus training. {TIMED}", _siblings_cheapest),
    Claim(
        "Boosting beats the SVM on macro F1",
        _OVER_POLICIES,
        partial(_beats, ["treeboost"], "treesvm", ["macro"]),
    ),
    Claim(
        "The SVM beats boosting on micro F1",
        _OVER_POLICIES,
        partial(_beats, ["treesvm"], "treeboost", ["micro"]),
    ),
    Claim(
        "Both beat naive Bayes",
        f"{_OVER_POLICIES} Micro and macro F1.",
        partial(_beats, _STRONG, TREENB, ["micro", "macro"]),
    ),
    Claim(
        "k hardly matters", f"Micro and macro F1 stay within {_SMALL} of k = 1.", _k_hardly_matters
    ),
]
