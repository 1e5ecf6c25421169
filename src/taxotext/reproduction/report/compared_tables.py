"""The tables of `compare`: each system's mean and deviation, and the tests between them."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from taxotext.errors import InputError
from taxotext.evaluation.significance import LEVEL
from taxotext.evaluation.table import Entry, Number, Table, p_value
from taxotext.reproduction import comparison
from taxotext.reproduction.report.results import COMPARED, Results, listing


@dataclass(frozen=True)
class Mean(Number):
    deviation: float = math.nan  # a single run has none
    worse: bool = False  # significantly, than the best

    def __str__(self) -> str:
        spread = "" if math.isnan(self.deviation) else f" ± {self.deviation:{self.style}}"
        return f"{'†' * self.worse}{self.value:{self.style}}{spread}"


class MeansTable(Table):
    def write(self, path: Path) -> None:
        """As a table of data, each mean's deviation and mark have columns of their own."""
        if path.suffix in (".md", ".tex"):
            return super().write(path)
        means = [
            any(isinstance(row[at], Mean) for row in self.rows) for at in range(len(self.columns))
        ]

        def spread(cell: Entry) -> list[Entry]:
            if not isinstance(cell, Mean):
                return ["", "", ""]
            return [
                cell,
                "" if math.isnan(cell.deviation) else Number(cell.deviation),
                "yes" * cell.worse,
            ]

        columns = [
            f"{column}{ending}"
            for column, mean in zip(self.columns, means, strict=True)
            for ending in (("", " deviation", " worse") if mean else ("",))
        ]
        rows = [
            [
                part
                for cell, mean in zip(row, means, strict=True)
                for part in (spread(cell) if mean else [cell])
            ]
            for row in self.rows
        ]
        return Table(self.caption, columns, rows).write(path)


def _heading(metric: str) -> str:
    return metric.replace("_", " ").replace("f1", "F1")


def _rows(results: Results, dataset: str) -> list[list[Entry]]:
    metrics, frame = results.config["compare"]["metrics"], results.frame("comparison")
    frame = frame[frame["corpus"] == dataset]
    if unknown := set(metrics) - set(frame["metric"]):
        raise InputError(
            f"No system on {dataset} has the score {min(unknown)!r}. Choose `compare.metrics` "
            f"from {', '.join(frame['metric'].unique())}."
        )
    systems = comparison.systems_of(results.config, dataset)
    runs = frame.pivot_table("value", ["system", "seed", "fold"], "metric")[metrics]
    grouped = runs.groupby("system")
    means, deviations = (
        each.loc[list(systems.values())] for each in (grouped.mean(), grouped.std())
    )
    best = {
        key: means[key].idxmin()
        if key.endswith(("_error", "_seconds", "_bytes"))
        else means[key].idxmax()
        for key in metrics
    }
    differing = {
        (test["measure"], frozenset((systems[test["first"]], systems[test["second"]])))
        for test in results.read(dataset, COMPARED)["tests"]
        if test["corrected_p"] < LEVEL
    }

    def mean(cell: str, key: str) -> Entry:
        if math.isnan(value := float(means.loc[cell, key])):
            return ""
        found = Mean(value, deviation=float(deviations.loc[cell, key]))
        bold = math.isclose(value, means.loc[best[key], key])
        return replace(found, bold=bold, worse=(key, frozenset((cell, best[key]))) in differing)

    return [
        [
            dataset,
            name,
            Number(int(grouped.size()[cell]), "d"),
            *(mean(cell, key) for key in metrics),
        ]
        for name, cell in systems.items()
    ]


def _choices(results: Results, datasets: list[str]) -> str:
    """Return a sentence on the points that were chosen from grids, if there are any."""
    config, said = results.config, []
    for dataset in datasets:
        for entry in (entry for entry in comparison.entries(config) if entry.grid):
            chosen = Counter(
                " ".join(f"{key}={value}" for key, value in choice["chosen"].items())
                for run in comparison.runs_of(config, dataset)
                for choice in [results.read(str(run), f"{entry.cell}/choice.json")]
            )
            counts = [f"{point} ({count} of {chosen.total()})" for point, count in chosen.items()]
            said.append(f"{entry.name} on {dataset}, {listing(counts)}")
    share, measure = config["compare"]["validation"], _heading(config["compare"]["choose_by"])
    opening = f" Chosen by {measure} on {share:.0%} of each run's training set"
    return f"{opening}: {'; '.join(said)}." if said else ""


def _runs(results: Results, dataset: str) -> str:
    corpus = results.config["corpora"][dataset]
    if comparison.has_own_test(corpus):
        return f"On {dataset}, our seeds reorder the training set, and the test set is fixed."
    split = (
        f"{corpus['folds']} folds"
        if "folds" in corpus
        else f"a test set of {corpus.get('holdout', 0.1):.0%}"
    )
    return f"On {dataset}, each seed draws {split}."


def means(results: Results, datasets: list[str]) -> Table:
    columns = ["data set", "system", "runs", *map(_heading, results.config["compare"]["metrics"])]
    rows = [row for dataset in datasets for row in _rows(results, dataset)]
    first = int(len(datasets) == 1)  # the caption names it
    return MeansTable(
        f"Systems compared on {listing(datasets)}: mean ± standard deviation over runs.",
        columns[first:],
        [row[first:] for row in rows],
        f"Bold is best. † is worse than the best, at p < {LEVEL} by a paired randomisation test "
        "with Holm's correction. Accuracy, precision, recall and every F1 but those by size are "
        "tested. "
        + " ".join(_runs(results, dataset) for dataset in datasets)
        + _choices(results, datasets),
    )


def tests(results: Results, datasets: list[str]) -> Table:
    rows: list[list[Entry]] = [
        [
            dataset,
            _heading(test["measure"]),
            test["first"],
            test["second"],
            *(Number(test[key], "+.3f") for key in ("difference", "low", "high")),
            p_value(test, LEVEL),
        ]
        for dataset in datasets
        for test in results.read(dataset, COMPARED)["tests"]
    ]
    resamples = results.config["compare"]["bootstrap"]["resamples"]
    return Table(
        f"Differences between the compared systems on {listing(datasets)}.",
        ["data set", "measure", "first", "second", "difference", "95% from", "95% to", "p"],
        rows,
        f"The first's mean less the second's, by a paired randomisation test with {resamples:,} "
        "samples. p is two-sided, with Holm's correction for the pairs of one data set and "
        f"measure. < marks a p that the number of samples limits, and bold one below {LEVEL}. The "
        "intervals are not corrected.",
    )
