"""What the config's `compare` asks for: its systems, and the runs that they share.

A run is a corpus under one seed and fold. The rules see it as a data set of its own, such as
`tickets/seed-1`, so the same jobs prepare, train and score it.
"""

import re
from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

from taxotext.errors import InputError

Config = Mapping[str, Any]

RUN_PATTERN = r"/seed-\d+(?:-fold-\d+)?(?:/validation)?"
# These decide which prepared files a recipe reads, which is settled before any job runs.
_NOT_IN_A_GRID = {"learner", "policy", "encoder", "fine_tune", "seed"}
ON_THE_CORPUS = {"language", "digits", "weighting", "search", "stop_leaves"}


class Run(NamedTuple):
    corpus: str
    seed: int | None = None  # None for the corpus as it is declared
    fold: int | None = None  # from 1
    validation: bool = False  # tested on a part of its training set

    @classmethod
    def of(cls, dataset: str) -> Run:
        found = re.fullmatch(r"(.*)/seed-(\d+)(?:-fold-(\d+))?(/validation)?", dataset)
        if not found:
            return cls(dataset)
        return cls(found[1], int(found[2]), int(found[3]) if found[3] else None, bool(found[4]))

    def __str__(self) -> str:
        fold = f"-fold-{self.fold}" if self.fold else ""
        return f"{self.corpus}/seed-{self.seed}{fold}{'/validation' * self.validation}"


class Entry(NamedTuple):
    """One of `compare.recipes`."""

    name: str
    learner: str
    policy: str
    given: dict[str, Any]
    grid: list[dict[str, Any]]  # every combination of the grid's values, or none

    @property
    def cell(self) -> str:
        return f"compare/{folder_of(self.name)}"

    @property
    def candidates(self) -> list[str]:
        """The cells that try the grid's points."""
        return [f"{self.cell}.{number}" for number in range(1, len(self.grid) + 1)]


def folder_of(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name).strip("-").lower()


def entries(config: Config) -> list[Entry]:
    found = []
    for written in config["compare"]["recipes"]:
        given: dict[str, Any] = {"learner": written} if isinstance(written, str) else dict(written)
        learner, policy = given.pop("learner"), given.pop("policy", None)
        name = given.pop("name", f"{learner} {policy}" if policy else learner)
        axes = given.pop("grid", {})
        if fixed := (_NOT_IN_A_GRID & set(axes)):
            raise InputError(f"The grid of {name} varies {min(fixed)}. List a recipe for each.")
        if misplaced := ON_THE_CORPUS & {*given, *axes}:
            raise InputError(f"The recipe {name} sets {min(misplaced)}. Set it on the corpus.")
        grid = [dict(zip(axes, point, strict=True)) for point in product(*axes.values()) if axes]
        given = {"learner": learner} | dict(config["learners"].get(learner, {})) | given
        found.append(Entry(name, given.pop("learner"), policy or "siblings", given, grid))
    return found


def entry_of(config: Config, cell: str) -> Entry | None:
    """Return the recipe of a cell, if it is compared. A candidate has its point, and no grid."""
    for entry in entries(config):
        if cell == entry.cell:
            return entry
        if cell in entry.candidates:
            point = entry.grid[entry.candidates.index(cell)]
            return entry._replace(given=entry.given | point, grid=[])
    return None


def has_own_test(corpus: Config) -> bool:
    return corpus["format"] == "reuters21578" or bool(corpus.get("test"))


def runs_of(config: Config, dataset: str) -> list[Run]:
    count = config["corpora"][dataset].get("folds")
    folds = range(1, count + 1) if count else [None]
    return [Run(dataset, seed, fold) for seed in config["compare"]["seeds"] for fold in folds]


def run_settings(config: Config, run: Run) -> dict[str, Any]:
    """Return what a run adds to its corpus's entry, for `open_corpus`."""
    if run.seed is None:
        return {}
    settings: dict[str, Any] = {"seed": run.seed, "shuffle": run.seed > 0}
    if run.fold:
        settings["fold"] = [run.fold, config["corpora"][run.corpus]["folds"]]
    return settings | ({"validation": config["compare"]["validation"]} if run.validation else {})


def outside_files(config: Config, dataset: str) -> dict[str, dict[Run, str]]:
    """Return each outside system's file for each run. One file may serve all of them."""
    corpus, runs = config["corpora"][dataset], runs_of(config, dataset)
    found = {}
    for name, written in corpus.get("outside", {}).items():
        seeds = config["compare"]["seeds"]
        patterns = [written] * len(seeds) if isinstance(written, str) else written
        if len(patterns) != len(seeds):
            raise InputError(
                f"{name} has {len(patterns)} files on {dataset}, for {len(seeds)} seeds. "
                "List one for each of `compare.seeds`."
            )
        found[name] = {
            run: patterns[seeds.index(run.seed)]
            .replace("{seed}", str(run.seed))
            .replace("{fold}", str(run.fold))
            for run in runs
        }
        if not has_own_test(corpus) and len(set(found[name].values())) < len(runs):
            raise InputError(
                f"Each run on {dataset} has its own test documents, so {name} needs a file for "
                "each. Put {seed} in the file's name and, with `folds`, {fold}."
            )
    return found


def systems_of(config: Config, dataset: str) -> dict[str, str]:
    """Return the cell of each system by its name: the recipes, then the outside systems."""
    outside = config["corpora"][dataset].get("outside", {})
    ours = {entry.name: entry.cell for entry in entries(config)}
    return ours | {name: f"outside/{folder_of(name)}" for name in outside}


def cells_of(config: Config, dataset: str) -> dict[str, list[str]]:
    """Return each system's folder below `results` for each of `runs_of`.

    An outside system with one file is scored once, in the first run's folder.
    """
    runs, cells = runs_of(config, dataset), {}
    outside = outside_files(config, dataset)
    for name, cell in systems_of(config, dataset).items():
        once = name in outside and len(set(outside[name].values())) == 1
        cells[name] = [f"{runs[0] if once else run}/{cell}" for run in runs]
    return cells


def check(config: Config, dataset: str) -> None:
    corpus = config["corpora"][dataset]
    if corpus.get("folds") and has_own_test(corpus):
        raise InputError(
            f"{dataset} has both `folds` and a test set. Remove `folds`, or list all its files "
            "under `train`."
        )
    names = [*(entry.name for entry in entries(config)), *corpus.get("outside", {})]
    folders = list(map(folder_of, names))
    for name, folder in zip(names, folders, strict=True):
        if not folder or folders.count(folder) > 1:
            raise InputError(
                f"The name {name!r} does not tell a compared system from the others. Give each a "
                "`name` with its own letters or digits."
            )
    outside_files(config, dataset)
