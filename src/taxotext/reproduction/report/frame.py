"""The tidy frame of scores: a row for each corpus, system, seed, fold and metric."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from taxotext.files import atomic
from taxotext.reproduction.comparison import Run
from taxotext.reproduction.sources import read_json

RUN = ["corpus", "system", "seed", "fold"]
COLUMNS = [*RUN, "metric", "value"]


def _numbers(stored: Any, name: tuple[str, ...] = ()) -> Iterator[tuple[str, float]]:
    if isinstance(stored, Mapping | list):
        for key, value in stored.items() if isinstance(stored, Mapping) else enumerate(stored):
            yield from _numbers(value, (*name, str(key)))
    elif isinstance(stored, int | float):
        yield ".".join(name), float(stored)


def tidy(root: Path, files: Iterable[str]) -> pd.DataFrame:
    """Return every number in these `<corpus>/<system>/metrics.json` files below `root`.

    Below a run's folder, such as `seed-1-fold-2`, a file has that seed and fold, and otherwise 0.
    Nested keys are joined by dots.
    """
    rows = []
    for file in files:
        stored, (corpus, *cell, _) = read_json(root / file), Path(file).parts
        _, seed, fold, _ = Run.of(f"{corpus}/{cell[0]}")
        run = corpus, "/".join(cell if seed is None else cell[1:]), seed or 0, fold or 0
        rows += [(*run, *number) for number in _numbers(stored)]
    return pd.DataFrame(rows, columns=COLUMNS)


def means(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each corpus and system, with each metric's mean over seeds and folds."""
    return frame.pivot_table("value", ["corpus", "system"], "metric", sort=False)


def write_metrics(files: Iterable[str], path: Path) -> None:
    """`files` are named from the folder of `path`."""
    with atomic(path) as scratch:
        tidy(path.parent, files).to_csv(scratch, index=False)
