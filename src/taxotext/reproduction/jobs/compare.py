"""The compare job: significance tests between a corpus's systems, over all their runs."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

from taxotext.errors import InputError
from taxotext.evaluation.significance import corrected, differences
from taxotext.reproduction import store
from taxotext.reproduction.sources import read_json, write_json


def compare(
    systems: Mapping[str, Sequence[Path]],
    measures: Sequence[str],
    n_seeds: int,
    resamples: int,
    seed: int,
    output: Path,
) -> None:
    """`systems` has, for each run, a cell's folder. The correction is for each measure's pairs."""
    for runs in zip(*systems.values(), strict=True):
        truths = {read_json(cell / "metrics.json")["truth_checksum"]: str(cell) for cell in runs}
        if len(truths) > 1:
            raise InputError(
                f"{' and '.join(truths.values())} are scored on different documents or "
                "categories, so they cannot be compared. Remove the corpus's `search`."
            )
    answers = {name: [store.read(c / "answers") for c in runs] for name, runs in systems.items()}
    found = differences(answers, list(combinations(systems, 2)), measures, resamples, seed, n_seeds)
    tests = []
    for measure in measures:
        tests += corrected(
            [
                {"first": first, "second": second, "measure": measure} | difference.test()
                for (own, (first, second)), difference in found.items()
                if own == measure
            ]
        )
    write_json(output, {"resamples": resamples, "tests": tests})
