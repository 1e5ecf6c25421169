"""Multinomial naive Bayes with Laplace smoothing.

log P(term | class) is log(1 + count) - log(total + vocabulary). The first part is 0 for a term
that the class lacks, so weights stay sparse. The second is paid once for each word of a document.
"""

from typing import NamedTuple

import numpy as np

from taxotext._kernels.csr import CSR
from taxotext._kernels.sums import sum_rows
from taxotext.errors import InputError
from taxotext.features.vectors import BINARY, COUNTS
from taxotext.learners.family import Family, Fitted
from taxotext.linear.weights import (
    ALL_FEATURES,
    LOGISTIC,
    NO_LENGTH,
    OWN_FEATURES,
    SOFTMAX,
    UNSEEN_FEATURES,
    Scoring,
)

TAKES_WEIGHTS = True
_REJECTION = -1e6  # for each term outside a child's vocabulary: more than any others add up to


class _Variant(NamedTuple):
    learns_from: int
    scores: int
    vocabulary: (
        str  # that it smooths over: the "family"'s, the "whole" training set's, the "child"'s
    )
    prior: bool
    rejects: bool = False  # a document that has a term outside the child's vocabulary


_VARIANTS = {
    "textbook": _Variant(COUNTS, COUNTS, "family", prior=True),
    # What Fagni and Sebastiani's text says, and what reproduces their table: see docs/methods.md.
    "as-described": _Variant(BINARY, BINARY, "whole", prior=True),
    "as-published": _Variant(COUNTS, BINARY, "child", prior=False, rejects=True),
    "no-rejection": _Variant(COUNTS, BINARY, "child", prior=False),
}


def fit(family: Family, variant: str = "textbook") -> Fitted:
    """Return each child's log-probability or log-odds as linear weights."""
    rules = _VARIANTS[variant]
    rows = family.rows(rules.learns_from)
    if rows.data.min(initial=0) < 0:
        raise InputError("Naive Bayes needs counts, and a value is negative. Use another learner.")
    vocabulary = max(family.n_features if rules.vocabulary == "family" else family.vectors.width, 1)
    if variant == "textbook" and family.is_multiclass:
        return _among_children(family, rows, vocabulary)
    return _against_negatives(family, rows, vocabulary, rules)


def _among_children(family: Family, rows: CSR, vocabulary: int) -> Fitted:
    """One multi-class model (Babbar et al., section 2). A score is log P(child, document)."""
    members = family.positives.weighted(family.sample_weight)
    counts = sum_rows(members, rows, family.width)
    totals = np.bincount(counts.row_ids(), counts.data, counts.size)
    sizes = np.bincount(members.row_ids(), members.data, members.size)
    given = family.task.sample_weight
    whole = len(family.documents) if given is None else given[family.documents].sum()
    prior = np.log(np.where(sizes > 0, sizes, 1) / (whole or 1))
    weights = counts._replace(data=np.log1p(counts.data))
    scoring = Scoring(COUNTS, SOFTMAX, OWN_FEATURES)
    return Fitted(scoring, weights, prior, -np.log(totals + vocabulary))


def _against_negatives(family: Family, rows: CSR, vocabulary: int, rules: _Variant) -> Fitted:
    """A two-class model for each child. A score is the log-odds."""
    parts, (bias, length_weight) = [], np.zeros((2, len(family.children)))
    sample_weight = family.sample_weight
    for child in range(len(family.children)):
        roles = family.roles(child)[:, 0]
        own, others = np.flatnonzero(roles > 0), np.flatnonzero(roles < 0)
        members = np.append(own, others)
        classes = CSR.of([0, len(own), len(members)], members, np.ones(len(members)))
        classes = classes.weighted(sample_weight)
        positive, negative = sum_rows(classes, rows, family.width).to_scipy(family.width).toarray()
        seen = np.flatnonzero(positive + negative)
        odds = np.log1p(positive[seen]) - np.log1p(negative[seen])
        totals = positive.sum(dtype=np.float64), negative.sum(dtype=np.float64)
        size = max(len(seen), 1) if rules.vocabulary == "child" else vocabulary
        length_weight[child] = np.log((totals[1] + size) / (totals[0] + size))
        if rules.vocabulary == "child":  # only its own terms pay for the length
            odds += length_weight[child]
            length_weight[child] = _REJECTION * (rules.rejects and len(members) > 0)
        parts.append(CSR.of([0, len(seen)], seen, odds))
        if rules.prior and len(members):
            sizes = np.bincount(classes.row_ids(), classes.data)
            bias[child] = np.log(sizes[0] / sizes[1])
    length = {"family": OWN_FEATURES, "whole": ALL_FEATURES}.get(rules.vocabulary, NO_LENGTH)
    scoring = Scoring(rules.scores, LOGISTIC, UNSEEN_FEATURES if rules.rejects else length)
    return Fitted(scoring, CSR.stack(parts), bias, length_weight)
