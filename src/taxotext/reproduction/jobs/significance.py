"""The job that tests the differences between policies, and between values of k."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from taxotext.evaluation.bootstrap import holm, interval, paired_differences, resampled_scores
from taxotext.evaluation.scores import PAPER_1_ZERO_DIVISION
from taxotext.reproduction import store
from taxotext.reproduction.prepared import Answered
from taxotext.reproduction.sources import write_json

_STORED_RESAMPLES = 1000  # enough for a 95% interval, and the file stays small


def compare_policies(
    answers: Mapping[str, Path],
    sweep: Path,
    resamples: int,
    seed: int,
    output: Path,
) -> None:
    """Write the tests, the cells' resampled scores that verdicts rest on, and the effect of k.

    `answers` is by cell. The correction is for all the tests on this data set.
    """
    truth, cells, averaged = _on_shared_categories({c: store.read(p) for c, p in answers.items()})
    rows: list[dict[str, Any]] = []
    for learner in dict.fromkeys(cell.split("/")[0] for cell in cells):
        systems = {
            cell.split("/")[1]: cells[cell] for cell in cells if cell.startswith(f"{learner}/")
        }
        rows += [
            {"learner": learner} | row
            for row in paired_differences(
                truth, systems, resamples, seed, PAPER_1_ZERO_DIVISION, averaged
            )
        ]
    for row, corrected in zip(rows, holm([row["p"] for row in rows]), strict=True):
        row["corrected_p"] = corrected
    fewer = min(resamples, _STORED_RESAMPLES)
    scores = resampled_scores(truth, cells, fewer, seed, PAPER_1_ZERO_DIVISION, averaged)
    resampled = {
        cell: {measure: values.round(6).tolist() for measure, values in each.items()}
        for cell, each in scores.items()
    }
    parts = {"neighbours": _effect_of_k(store.read(sweep), fewer, seed), "resampled": resampled}
    write_json(output, {"resamples": resamples, "tests": rows} | parts)


def _on_shared_categories(
    answers: Mapping[str, Answered],
) -> tuple[sparse.csr_array, dict[str, sparse.csr_array], np.ndarray]:
    """Return the truth and each system's answers in the columns that are scored, and which of
    those the tables' macro averages are over.
    """
    first, _, leaves = next(iter(answers.values()))
    truth, systems = first.truth, {name: each.result.predicted for name, each in answers.items()}
    occurring = np.unique(np.concatenate([marks.indices for marks in (truth, *systems.values())]))
    kept = occurring if leaves is None else leaves
    averaged = np.isin(kept, truth.indices) | (leaves is not None)
    return truth[:, kept], {name: marks[:, kept] for name, marks in systems.items()}, averaged


def _effect_of_k(sweep: Mapping[str, Answered], resamples: int, seed: int) -> list[dict[str, Any]]:
    """Return each k's F1 less that of k = 1, with a 95% interval over the held-out documents."""
    truth, systems, averaged = _on_shared_categories(sweep)
    scores = resampled_scores(truth, systems, resamples, seed, PAPER_1_ZERO_DIVISION, averaged)
    rows = []
    for measure in ("micro_f1", "macro_f1"):
        for k in sweep:
            f1 = scores[k][measure]
            difference, low, high = interval(f1 - scores["1"][measure])
            rows.append(
                {"k": int(k), "measure": measure, "f1": float(f1[0])}
                | {"difference": difference, "low": low, "high": high}
            )
    return rows
