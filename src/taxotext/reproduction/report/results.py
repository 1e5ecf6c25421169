"""The stored scores of a run, and which of them each table and figure is made from."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from taxotext.reproduction import plan
from taxotext.reproduction.report.published import RCV1, REUTERS
from taxotext.reproduction.sources import read_json

if TYPE_CHECKING:
    import pandas as pd


class Exhibit(NamedTuple):
    """A table or a figure. It is made for the data sets that list `study`."""

    study: str
    cells: str | None = None  # the study whose cells it reads
    file: str | None = None  # what else it reads, below a data set's folder
    among: Callable[[list[str]], list[str]] = list


def _reuters(datasets: list[str]) -> list[str]:
    return [dataset for dataset in datasets if dataset == REUTERS]


def _others(datasets: list[str]) -> list[str]:
    return [dataset for dataset in datasets if dataset != REUTERS]


def _papers_own(datasets: list[str]) -> list[str]:
    return [dataset for dataset in (REUTERS, RCV1) if dataset in datasets]


OUTLINE = "prepared/all-labels.json"
TESTS, COMPARED = "policies/significance.json", "compare/significance.json"
ANALYSIS, LEADS = "tradeoff/analysis.json", "tradeoff/significance.json"
SWEEP = "tradeoff/sweep-{solver}.json"
REJECTION = "paper1-rejection"
TABLES = {
    "paper1-table1": Exhibit("policies", file=OUTLINE, among=_reuters),
    "paper1-table2": Exhibit("policies", "policies", among=_reuters),
    "paper1-table3": Exhibit("policies", "policies", among=_others),
    "paper1-table4": Exhibit("policies", "policies", among=_papers_own),
    REJECTION: Exhibit("policies", "rejection"),
    "paper1-efficiency": Exhibit("policies", "policies"),
    "paper1-significance": Exhibit("policies", file=TESTS),
    "paper1-significance-by-level": Exhibit("policies", file=TESTS),
    "paper2-table1": Exhibit("tradeoff", file=ANALYSIS),
    "paper2-table2": Exhibit("tradeoff", "tradeoff"),
    "auto": Exhibit("auto", "auto"),
    "comparison": Exhibit("compare", "compare", COMPARED),
    "comparison-tests": Exhibit("compare", file=COMPARED),
}
COMPARISON = "against-published"
FIGURES = {
    COMPARISON: Exhibit("policies", "policies", among=_papers_own),
    "paper1-figure2": Exhibit("policies", file=TESTS, among=_reuters),
    "paper1-figure3": Exhibit("policies", file=TESTS, among=_others),
    "paper2-figure2": Exhibit("tradeoff", file=ANALYSIS),
    "paper2-figure3": Exhibit("tradeoff", file=LEADS),
    "paper2-tau": Exhibit("tradeoff", file=SWEEP),
}
EXHIBITS = TABLES | FIGURES


@dataclass(frozen=True)
class Results:
    config: plan.Config
    available: list[str]
    root: Path = Path("results")

    def having(self, study: str) -> list[str]:
        return [each for each in self.available if study in plan.studies_of(self.config, each)]

    def datasets(self, name: str) -> list[str]:
        exhibit = EXHIBITS[name]
        if name == REJECTION and plan.TREENB not in self.learners:
            return []
        return exhibit.among(self.having(exhibit.study))

    def possible(self, exhibits: dict[str, Exhibit]) -> list[str]:
        return [name for name in exhibits if self.datasets(name)]

    def cells(self, dataset: str, study: str) -> list[str]:
        """Return the names of a study's cells; for `auto`, those of all the studies."""
        if study == "compare":
            return plan.run_cells(self.config, dataset)
        studies = plan.studies_of(self.config, dataset) if study == "auto" else [study]
        return [cell for each in studies for cell in plan.cells_of(self.config, each)]

    def files(self, name: str) -> list[str]:
        """Return what an exhibit reads below a data set's folder, besides the cells' scores."""
        if (file := EXHIBITS[name].file) == SWEEP:
            return [SWEEP.format(solver=solver) for solver in plan.solvers_of(self.config)]
        return [file] if file else []

    def needs(self, name: str) -> list[str]:
        """Return all the files that an exhibit reads, from `root`."""
        study, files = EXHIBITS[name].cells, []
        for dataset in self.datasets(name):
            cells = self.cells(dataset, study) if study else []
            below = [*(f"{cell}/metrics.json" for cell in cells), *self.files(name)]
            files += [f"{dataset}/{file}" for file in below]
        return files

    def settings(self, name: str) -> dict[str, Any]:
        """Return the part of the config that an exhibit reads, so that no other part reruns it."""
        config, exhibit, datasets = self.config, EXHIBITS[name], self.datasets(name)
        part = {"corpora": {dataset: config["corpora"][dataset] for dataset in datasets}}
        studies = {exhibit.study}
        if exhibit.cells == "auto":
            studies = {study for each in datasets for study in plan.studies_of(config, each)}
        if "compare" in studies:
            part |= {key: config[key] for key in ("compare", "learners")}
        if "policies" in studies:
            part["policies"] = {key: config["policies"][key] for key in ("learners", "policies")}
        if "tradeoff" in studies and exhibit.cells:
            part["tradeoff"] = {"variants": config["tradeoff"]["variants"]}
        elif exhibit.file == SWEEP:
            part["tradeoff"] = {"variants": plan.solvers_of(config)}
        return part

    def stale(self) -> list[Path]:
        """Return the files of the tables and figures that no data set of this run has."""
        folders = {"tables": TABLES, "figures": FIGURES}
        return [
            path
            for folder, exhibits in folders.items()
            for path in (self.root / folder).glob("*")
            if path.stem in exhibits and not self.datasets(path.stem)
        ]

    def metrics_files(self, *names: str) -> list[str]:
        """Return the `metrics.json` files behind these tables, or else behind all of them."""
        files = (file for name in names or self.possible(TABLES) for file in self.needs(name))
        return [file for file in dict.fromkeys(files) if file.endswith("/metrics.json")]

    def frame(self, *names: str) -> pd.DataFrame:
        """Return the rows of `results/metrics.csv` that these tables need, or else all of them.

        They are read from the cells, so that one table does not wait for the others' training.
        """
        from taxotext.reproduction.report.frame import tidy  # the Snakefile needs no pandas

        return tidy(self.root, self.metrics_files(*names))

    def read(self, dataset: str, file: str) -> Any:
        return read_json(self.root / dataset / file)

    def metrics(self, dataset: str, *cell: str) -> dict[str, Any]:
        return self.read(dataset, "/".join([*cell, "metrics.json"]))

    @property
    def learners(self) -> list[str]:
        return self.config["policies"]["learners"]

    def held_out(self, datasets: list[str]) -> str:
        """Return a sentence naming the data sets that are tested on a held-out split."""
        corpora = {name: plan.corpus_of(self.config, name) for name in datasets}
        split = [
            f"{corpus.get('holdout', 0.1):.0%} of {name}"
            for name, corpus in corpora.items()
            if corpus["format"] != "reuters21578" and not corpus.get("test")
        ]
        return f" The test set is a seeded {listing(split)}." if split else ""


def listing(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
