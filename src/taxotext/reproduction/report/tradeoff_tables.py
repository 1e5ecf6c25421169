"""The tables of Babbar et al. (2012)."""

from taxotext.evaluation.table import Entry, Number, Table, count
from taxotext.reproduction.plan import solver_of
from taxotext.reproduction.report import published
from taxotext.reproduction.report.frame import means
from taxotext.reproduction.report.published import DMOZ
from taxotext.reproduction.report.results import ANALYSIS, Results, listing

SOLVER_NAMES = {"liblinear": "LIBLINEAR", "svm": "taxotext"}


def _on(datasets: list[str]) -> str:
    absent = "" if DMOZ in datasets else " DMOZ-2011, the paper's data set, was not run."
    return f"{listing(datasets)}.{absent}"


def table1(results: Results, datasets: list[str]) -> Table:
    each = [results.read(name, ANALYSIS)["properties"] for name in datasets]
    compared = DMOZ in datasets
    rows: list[list[Entry]] = [
        [
            name,
            *(count(ours[name]) for ours in each),
            *[Number(theirs, ",d", reference=True)] * compared,
        ]
        for name, theirs in published.PROPERTIES.items()
    ]
    columns = ["property", *datasets, *[f"{DMOZ} paper"] * compared]
    return Table(
        f"Table 1. The training data of {_on(datasets)}",
        columns,
        rows,
        results.held_out(datasets).strip(),
    )


def table2(results: Results, datasets: list[str]) -> Table:
    compared, rows = DMOZ in datasets, []
    scores = means(results.frame("paper2-table2"))
    for dataset in datasets:
        variants = results.config["tradeoff"]["variants"]
        cells = {variant: scores.loc[dataset, f"tradeoff/{variant}"] for variant in variants}
        best = max(cell["accuracy"] for cell in cells.values())
        for variant, cell in cells.items():
            row: list[Entry] = [
                dataset,
                variant,
                "" if variant == "nb" else SOLVER_NAMES[solver_of(variant)],
                Number(100 * cell["accuracy"], ".1f", bold=bool(cell["accuracy"] == best)),
                Number(cell["train_seconds"]),
                Number(1e6 * cell["predict_seconds"] / cell["n_test"], ",.1f"),
                Number(cell["model_bytes"] / 1e6, ",.2f"),
                Number(100 * cell["naive_bayes_share"], ".0f"),
            ]
            theirs = published.TRADEOFF.get(variant) if dataset == DMOZ else None
            references: list[Entry] = [Number(value, "g", reference=True) for value in theirs or ()]
            rows.append(row + (references or [""] * 3 * compared))
    columns = [
        "data set",
        "variant",
        "SVM by",
        "accuracy (%)",
        "training (s)",
        "test (microseconds a document)",
    ]
    columns += ["model (MB)", "naive Bayes nodes (%)"]
    columns += [
        "paper accuracy (%)",
        "paper training (hours)",
        "paper test (s a document)",
    ] * compared
    return Table(
        f"Table 2. Accuracy against cost on {_on(datasets)}",
        columns,
        rows,
        "The rows with LIBLINEAR's primal solver, and nb, are the paper's. Every weight is kept, "
        "except in svm-pruned. Times are CPU seconds, without compile "
        "time, and the test time is the quickest warm run. A mixed variant is charged the measured "
        "training time of its own nodes. Bold marks the best accuracy."
        + results.held_out(datasets),
    )
