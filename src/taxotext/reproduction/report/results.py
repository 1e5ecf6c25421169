"""The stored scores of a run, and which of them each table and figure is made from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from taxotext.reproduction import plan
from taxotext.reproduction.report.published import RCV1, REUTERS
from taxotext.reproduction.sources import read_json

if TYPE_CHECKING:
    import pandas as pd


class Exhibit(NamedTuple):
    """A table or a figure. It is made for the data sets that list `study`."""

    study: str
    cells: bool = False  # whether it reads the study's cells
    file: str | None = None  # what else it reads, below results/<dataset>
    among: Callable[[list[str]], list[str]] = list


def _reuters(datasets: list[str]) -> list[str]:
    return [dataset for dataset in datasets if dataset == REUTERS]


def _others(datasets: list[str]) -> list[str]:
    return [dataset for dataset in datasets if dataset != REUTERS]


def _papers_own(datasets: list[str]) -> list[str]:
    return [dataset for dataset in (REUTERS, RCV1) if dataset in datasets]


OUTLINE = "prepared/all-labels.json"
TESTS, ANALYSIS = "policies/significance.json", "tradeoff/analysis.json"
COMPARED = "compare/significance.json"
TABLES = {
    "paper1-table1": Exhibit("policies", file=OUTLINE, among=_reuters),
    "paper1-table2": Exhibit("policies", cells=True, among=_reuters),
    "paper1-table3": Exhibit("policies", cells=True, among=_others),
    "paper1-table4": Exhibit("policies", cells=True, among=_papers_own),
    "paper1-efficiency": Exhibit("policies", cells=True),
    "paper1-significance": Exhibit("policies", file=TESTS),
    "paper2-table1": Exhibit("tradeoff", file=ANALYSIS),
    "paper2-table2": Exhibit("tradeoff", cells=True),
    "auto": Exhibit("auto", cells=True),
    "comparison": Exhibit("compare", cells=True, file=COMPARED),
    "comparison-tests": Exhibit("compare", file=COMPARED),
}
COMPARISON = "against-published"
FIGURES = {
    COMPARISON: Exhibit("policies", cells=True, among=_papers_own),
    "paper1-figure2": Exhibit("policies", file=TESTS, among=_reuters),
    "paper1-figure3": Exhibit("policies", file=TESTS, among=_others),
    "paper2-figure2": Exhibit("tradeoff", file=ANALYSIS),
    "paper2-figure3": Exhibit("tradeoff", file=ANALYSIS),
    "paper2-tau": Exhibit("tradeoff", file=ANALYSIS),
}


@dataclass(frozen=True)
class Results:
    config: plan.Config
    available: list[str]

    def having(self, study: str) -> list[str]:
        return [each for each in self.available if study in plan.studies_of(self.config, each)]

    def datasets(self, name: str) -> list[str]:
        exhibit = (TABLES | FIGURES)[name]
        return exhibit.among(self.having(exhibit.study))

    def possible(self, exhibits: dict[str, Exhibit]) -> list[str]:
        return [name for name in exhibits if self.datasets(name)]

    def cells(self, dataset: str, study: str) -> list[str]:
        """Return the names of a study's cells; for `auto`, those of all the studies."""
        if study == "compare":
            return plan.run_cells(self.config, dataset)
        studies = plan.studies_of(self.config, dataset) if study == "auto" else [study]
        return [cell for each in studies for cell in plan.cells_of(self.config, each)]

    def needs(self, name: str) -> list[str]:
        exhibit, files = (TABLES | FIGURES)[name], []
        for dataset in self.datasets(name):
            cells = self.cells(dataset, exhibit.study) if exhibit.cells else []
            below = [*(f"{cell}/metrics.json" for cell in cells), *filter(None, [exhibit.file])]
            files += [f"results/{dataset}/{file}" for file in below]
        return files

    def metrics_files(self, *names: str) -> list[str]:
        """Return the `metrics.json` files behind these tables, or else behind all of them."""
        files = (file for name in names or self.possible(TABLES) for file in self.needs(name))
        return [file for file in dict.fromkeys(files) if file.endswith("/metrics.json")]

    def frame(self, *names: str) -> pd.DataFrame:
        """Return the rows of `results/metrics.csv` that these tables need, or else all of them.

        They are read from the cells, so that one table does not wait for the others' training.
        """
        from taxotext.reproduction.report.frame import tidy  # the Snakefile needs no pandas

        return tidy(self.metrics_files(*names))

    def read(self, dataset: str, file: str) -> Any:
        return read_json(f"results/{dataset}/{file}")

    def metrics(self, dataset: str, *cell: str) -> dict[str, float]:
        return self.read(dataset, "/".join([*cell, "metrics.json"]))

    @property
    def learners(self) -> list[str]:
        return self.config["policies"]["learners"]

    @property
    def policies(self) -> list[str]:
        return self.config["policies"]["policies"]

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
