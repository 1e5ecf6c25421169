"""Precision, recall and F1 (Fagni and Sebastiani, section "Effectiveness measures")."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from taxotext.evaluation.confidence import calibration_error
from taxotext.evaluation.lca import lca_f1
from taxotext.evaluation.ranking import ranking_scores
from taxotext.evaluation.result import EvaluationResult

PAPER_1_ZERO_DIVISION = 1  # everything else uses 0, as scikit-learn does
_SIZES = {"0": 0, "1_9": 1, "10_99": 10, "100_999": 100, "1000_up": 1000}  # and each one's least


def ratio(part: np.ndarray, whole: np.ndarray, zero_division: int) -> np.ndarray:
    """Return `part / whole`, and `zero_division` where `whole` is 0."""
    return np.where(whole > 0, part / np.maximum(whole, 1), float(zero_division))


class Counts(NamedTuple):
    """The counts behind precision and recall, each of shape (..., n_categories)."""

    hits: np.ndarray  # true positives
    predicted: np.ndarray
    true: np.ndarray

    @classmethod
    def of(cls, truth: sparse.csr_array, predicted: sparse.csr_array) -> Counts:
        each = (truth.multiply(predicted), predicted, truth)
        return cls(*(np.asarray(marks.sum(axis=0)) for marks in each))

    def only(self, categories: np.ndarray | slice) -> Counts:
        return Counts(*(counts[..., categories] for counts in self))

    def pooled(self) -> Counts:
        return Counts(*(counts.sum(axis=-1) for counts in self))

    def precision(self, zero_division: int = 0) -> np.ndarray:
        return ratio(self.hits, self.predicted, zero_division)

    def recall(self, zero_division: int = 0) -> np.ndarray:
        return ratio(self.hits, self.true, zero_division)

    def f1(self, zero_division: int = 0) -> np.ndarray:
        return ratio(2 * self.hits, self.predicted + self.true, zero_division)

    def averages(self, zero_division: int = 0) -> dict[str, float]:
        means = {"micro": self.pooled(), "macro": self if len(self.hits) else self.pooled()}
        return {
            f"{mean}_{name}": float(getattr(counts, name)(zero_division).mean())
            for mean, counts in means.items()
            for name in ("precision", "recall", "f1")
        }


def occurring(counts: Counts) -> np.ndarray:
    """The categories that were true or predicted at least once."""
    return np.flatnonzero(counts.true + counts.predicted)


def with_ancestors(result: EvaluationResult) -> Counts:
    """Counts in which a document also belongs to everything above its labels."""
    return Counts(*result.counts_with_ancestors)


def scores(
    result: EvaluationResult,
    scored: np.ndarray | None = None,
    zero_division: int = 0,
    full: bool = True,
) -> dict[str, float]:
    """Return the scores that every front reports, over the categories `scored` or those that occur.

    `hierarchical_f1` is the micro-F1 with ancestors (Kiritchenko et al. 2006), the root left out.
    `accuracy` is the share of documents whose labels are exactly right. `full` adds the
    scores that `scored` and `zero_division` do not bear on: docs/methods.md defines them.
    """
    counts = Counts.of(result.truth, result.predicted)
    scored = occurring(counts) if scored is None else scored
    wrong = (result.truth != result.predicted)[:, scored].sum(axis=1)
    found = counts.only(scored).averages(zero_division) | {
        "hierarchical_f1": float(with_ancestors(result).only(np.s_[1:]).pooled().f1(zero_division)),
        "accuracy": float(np.mean(wrong == 0)),
    }
    if result.has_confidences:
        found["calibration_error"] = calibration_error(result)
    found["n_test"] = result.size
    return found | _further_scores(result) if full else found


def comparable_scores(
    result: EvaluationResult, leaves: np.ndarray | None, zero_division: int = 0, full: bool = True
) -> dict[str, float]:
    """Return scores whose macro averages are over `leaves`, or else the test set's own categories.

    Neither set depends on the model's answers, so the rows of a table share it.
    """
    if leaves is not None:
        return scores(result, leaves, zero_division, full)
    over_true = scores(result, np.unique(result.truth.indices), zero_division, full=False)
    return scores(result, None, zero_division, full) | {
        key: over_true[key] for key in over_true if key.startswith("macro_")
    }


def _further_scores(result: EvaluationResult) -> dict[str, float]:
    counts = with_ancestors(result).only(np.s_[1:])
    found = ranking_scores(result) | {
        "all_nodes_micro_f1": float(counts.pooled().f1()),
        "all_nodes_macro_f1": counts.only(np.flatnonzero(counts.true)).averages()["macro_f1"],
        "lca_f1": float(lca_f1(result).mean()),
    }
    groups = {f"level_{row['level']}": row for row in by_level(result)}
    groups |= {f"size_{name}": row for name, row in by_size(result).items()}
    return found | {
        f"{group}_{key}": row[key]
        for group, row in groups.items()
        for key in ("micro_f1", "macro_f1")
    }


def by_size(result: EvaluationResult) -> dict[str, dict[str, float]]:
    """Return the scores of the categories that occur, grouped by their training documents."""
    if result.sizes is None:
        return {}
    counts = Counts.of(result.truth, result.predicted)
    present = occurring(counts)
    groups = np.digitize(result.sizes[present], list(_SIZES.values())) - 1
    return {
        name: {"categories": len(members)} | counts.only(members).averages()
        for group, name in enumerate(_SIZES)
        if len(members := present[groups == group])
    }


def by_level(result: EvaluationResult) -> list[dict[str, float]]:
    """The scores of each level's categories. Level 1 is the root's children."""
    counts = with_ancestors(result)
    present = occurring(counts)
    depths = result.taxonomy.depth[present]
    return [
        {"level": level, "categories": int(np.sum(depths == level))}
        | counts.only(present[depths == level]).averages()
        for level in np.unique(depths[depths > 0]).tolist()
    ]


def by_category(
    result: EvaluationResult, trained_on: np.ndarray, zero_division: int = 0
) -> list[dict[str, object]]:
    """A row for each category, parents first. Each counts the documents below it too."""
    counts, taxonomy = with_ancestors(result), result.taxonomy
    columns = {
        "level": np.append(0, np.diff(taxonomy.paths_up(np.arange(1, taxonomy.size))[0])),
        "training_documents": np.pad(trained_on, (0, taxonomy.size - len(trained_on))),
        "true_positives": counts.hits,
        "false_positives": counts.predicted - counts.hits,
        "false_negatives": counts.true - counts.hits,
    } | {
        name: getattr(counts, name)(zero_division).round(4)
        for name in ("precision", "recall", "f1")
    }
    lists = {name: column.tolist() for name, column in columns.items()}
    return [
        {"category": " > ".join(taxonomy.path(node)), "name": taxonomy.title(node)}
        | {name: column[node] for name, column in lists.items()}
        for node in taxonomy.preorder()
    ]
