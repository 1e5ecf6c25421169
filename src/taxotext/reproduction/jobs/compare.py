"""The compare job: significance tests between a corpus's systems, over all their runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from taxotext.errors import InputError
from taxotext.evaluation.multi_bootstrap import Tally, mean_differences
from taxotext.reproduction import store
from taxotext.reproduction.sources import read_json, write_json


def compare(
    systems: Mapping[str, Sequence[str]],
    n_seeds: int,
    resamples: int,
    seed: int,
    output: Path,
) -> None:
    """`systems` has, for each run, a cell's folder."""
    for runs in zip(*systems.values(), strict=True):
        truths = {read_json(f"{cell}/metrics.json")["truth_checksum"]: cell for cell in runs}
        if len(truths) > 1:
            raise InputError(
                f"{' and '.join(truths.values())} are scored on different documents or "
                "categories, so they cannot be compared. Remove the corpus's `search`."
            )
    tallies = {
        name: [Tally.of(*store.read(f"{cell}/answers")) for cell in runs]
        for name, runs in systems.items()
    }
    tests = mean_differences(tallies, n_seeds, resamples, seed)
    write_json(output, {"resamples": resamples, "tests": tests})
