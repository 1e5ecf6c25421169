"""The jobs that test the differences behind each paper's claims."""

from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

from taxotext.evaluation.scores import PAPER_1_ZERO_DIVISION, comparable_scores
from taxotext.evaluation.significance import Difference, Pair, corrected, differences, signs
from taxotext.evaluation.tallies import Answered
from taxotext.reproduction import store
from taxotext.reproduction.report.published import MEASURES
from taxotext.reproduction.sources import write_json

_STORED_SAMPLES = 1000  # enough for a 95% interval, and the file stays small
_F1S = ("micro_f1", "macro_f1")


def compare_policies(
    answers: Mapping[str, Path],
    learners: list[str],
    sweep: Path,
    resamples: int,
    seed: int,
    output: Path,
) -> None:
    """Write the tests between the policies of each of `learners`, the noise that verdicts rest
    on, and the effect of k. `answers` is by cell. Each list of tests is corrected as a whole.
    """
    cells: dict[str, list[Answered]] = {cell: [store.read(path)] for cell, path in answers.items()}
    names = {cell: cell.split("/") for cell in cells}
    # Two cells are compared if they share the learner or the policy.
    pairs = [(a, b) for a, b in combinations(cells, 2) if set(names[a]) & set(names[b])]
    tested = [(a, b) for a, b in pairs if names[a][0] == names[b][0] and names[a][0] in learners]
    depth = int(next(iter(cells.values()))[0].result.taxonomy.depth.max())
    levels = [f"level_{level}_{f1}" for level in range(1, depth + 1) for f1 in _F1S]

    def tests(*measures: str) -> list[dict[str, Any]]:
        found = differences(cells, tested, measures, resamples, seed, 1, PAPER_1_ZERO_DIVISION)
        return corrected(
            [
                {"learner": names[a][0], "first": names[a][1], "second": names[b][1]}
                | {"measure": measure}
                | difference.test()
                for (measure, (a, b)), difference in found.items()
            ]
        )

    fewer = min(resamples, _STORED_SAMPLES)
    parts = {
        "tests": tests(*_F1S),
        "hierarchical": tests("lca_f1", *levels),
        "neighbours": _effect_of_k(store.read(sweep), fewer, seed),
        "noise": _noise(differences(cells, pairs, MEASURES, fewer, seed, 1, PAPER_1_ZERO_DIVISION)),
    }
    write_json(output, {"resamples": resamples} | parts)


def compare_variants(
    answers: Mapping[str, Path], levels: Path, resamples: int, seed: int, output: Path
) -> None:
    """Write the noise in the differences of accuracy between paper 2's cells, and at each level."""
    cells = {cell: [store.read(path)] for cell, path in answers.items()}
    found = differences(cells, list(combinations(cells, 2)), ["accuracy"], resamples, seed)
    # Whether each kind of document has a choice to make at each level, and who gets it right.
    kinds, sizes = store.read(levels)
    (documents, svm, nb), gains = kinds.T.swapaxes(0, 1) @ sizes, kinds[:, 1] - kinds[:, 2]
    _, noise = (drawn @ gains for drawn in signs(sizes, resamples, seed, resamples))
    rows = [
        {"level": level, "documents": count, "svm": svm[level] / count, "nb": nb[level] / count}
        | {"noise": (noise[:, level] / count).round(6).tolist()}
        for level, count in enumerate(documents.tolist())
        if count
    ]
    write_json(output, {"levels": rows, "noise": _noise(found)})


def _noise(found: Mapping[tuple[str, Pair], Difference]) -> dict[str, list[float]]:
    return {
        " ".join([measure, *pair]): difference.noise.round(6).tolist()
        for (measure, pair), difference in found.items()
    }


def _effect_of_k(sweep: Mapping[str, Answered], samples: int, seed: int) -> list[dict[str, Any]]:
    """Return each k's F1, and its difference from that of k = 1 with a 95% interval."""
    runs, pairs = {k: [answered] for k, answered in sweep.items()}, [(k, "1") for k in sweep]
    found = differences(runs, pairs, _F1S, samples, seed, 1, PAPER_1_ZERO_DIVISION)
    first = comparable_scores(sweep["1"].result, sweep["1"].leaves, PAPER_1_ZERO_DIVISION, False)
    return [
        {"k": int(k), "measure": measure, "f1": first[measure] + difference.value}
        | difference.test()
        for (measure, (k, _)), difference in found.items()
    ]
