"""The tables of Fagni and Sebastiani (2010)."""

from collections.abc import Mapping, Sequence

import pandas as pd

from taxotext.evaluation.significance import LEVEL
from taxotext.evaluation.table import Entry, Number, Table, p_value
from taxotext.policies import POLICIES
from taxotext.reproduction.plan import TREENB, TREENB_NO_REJECTION
from taxotext.reproduction.report import published
from taxotext.reproduction.report.frame import means
from taxotext.reproduction.report.published import MEASURES, RCV1, REUTERS
from taxotext.reproduction.report.results import OUTLINE, REJECTION, TESTS, Results, listing

_HEADINGS = [f"{mean} {name}" for mean in ("micro", "macro") for name in ("P", "R", "F1")]
_BOLD = "Bold marks the best policy."
_ZERO = " As in the paper, a score whose denominator is 0 counts as 1."
_REFERENCE = " Columns marked paper are Fagni and Sebastiani's, and diff is this run less those."


def policy_name(written: str) -> str:
    name, _, k = (written, "", "") if written in POLICIES else written.rpartition("-")
    return POLICIES[name].summary + (f"({k})" if k else "")


def grid_scores(results: Results, name: str) -> pd.DataFrame:
    """Return a table's scores, with a row for each corpus, learner and policy."""
    scores = means(results.frame(name)).reset_index()
    scores[["learner", "policy"]] = scores.pop("system").str.split("/", expand=True)
    return scores


def _block(ours: pd.DataFrame, theirs: Mapping[str, Sequence[float]] | None) -> list[list[Entry]]:
    """Return a table row for each policy. With `theirs`, each measure takes three columns."""
    best, rows = ours[MEASURES].max().tolist(), []
    for policy, *values in ours[["policy", *MEASURES]].itertuples(index=False):
        row: list[Entry] = [policy_name(policy)]
        for at, value in enumerate(values):
            row.append(Number(value, bold=round(value, 3) == round(best[at], 3)))
            if theirs is not None and policy in theirs:
                reference = theirs[policy][at]
                row += [
                    Number(reference, reference=True),
                    Number(value - reference, "+z.3f", reference=True),
                ]
            elif theirs is not None:
                row += ["", ""]
        rows.append(row)
    return rows


def _columns(compared: bool) -> list[str]:
    endings = ("", " paper", " diff") if compared else ("",)
    return [heading + ending for heading in _HEADINGS for ending in endings]


def table1(results: Results, datasets: list[str]) -> Table:
    groups = results.read(REUTERS, OUTLINE)["top_levels"]
    rows: list[list[Entry]] = [
        [group, Number(len(members), "d"), ", ".join(members)] for group, members in groups.items()
    ]
    caption = "Table 1. The macro-categories of Reuters-21578, after Toutanova et al. (2001)."
    return Table(caption, ["macro-category", "leaves", "members"], rows)


def _grid(results: Results, name: str, caption: str) -> Table:
    datasets = results.datasets(name)
    compared, several, rows = bool({REUTERS, RCV1} & set(datasets)), len(datasets) > 1, []
    blocks = grid_scores(results, name).groupby(["corpus", "learner"], sort=False)
    for (dataset, learner), ours in blocks:
        theirs = {
            key[2]: values
            for key, values in published.cells().items()
            if key[:2] == (dataset, learner)
        }
        rows += [
            [*[dataset] * several, learner, *row]
            for row in _block(ours, theirs if compared else None)
        ]
    note = f"P is precision and R recall. {_BOLD}{_ZERO}{_REFERENCE * compared}"
    note += results.held_out(datasets)
    return Table(
        caption, [*["data set"] * several, "learner", "policy", *_columns(compared)], rows, note
    )


def table2(results: Results, datasets: list[str]) -> Table:
    return _grid(results, "paper1-table2", "Table 2. Results on Reuters-21578.")


def table3(results: Results, datasets: list[str]) -> Table:
    absent = (
        "" if RCV1 in datasets else " RCV1-v2, the paper's data set for this table, was not run."
    )
    return _grid(results, "paper1-table3", f"Table 3. Results on {listing(datasets)}.{absent}")


def table4(results: Results, datasets: list[str]) -> Table:
    scores = grid_scores(results, "paper1-table4")
    ours = scores.groupby("policy", sort=False)[MEASURES].mean().reset_index()
    compared = datasets == [REUTERS, RCV1] and sorted(results.learners) == [
        "treeboost",
        "treenb",
        "treesvm",
    ]
    return Table(
        f"Table 4. Means over {listing(datasets)}, and over {listing(results.learners)}.",
        ["policy", *_columns(compared)],
        _block(ours, published.AVERAGES if compared else None),
        _BOLD + _ZERO + _REFERENCE * compared,
    )


def rejection_means(results: Results) -> pd.DataFrame:
    """Return the learners' mean micro F1 by corpus and policy, in a column for each `treenb`."""
    scores = grid_scores(results, REJECTION).set_index(["corpus", "policy"])
    pair = TREENB, TREENB_NO_REJECTION
    columns = {
        used: scores["micro_f1"][scores["learner"] != other]
        .groupby(level=[0, 1], sort=False)
        .mean()
        for used, other in (pair, pair[::-1])
    }
    return pd.DataFrame(columns)


def rejection(results: Results, datasets: list[str]) -> Table:
    rows: list[list[Entry]] = []
    for dataset, each in rejection_means(results).groupby("corpus", sort=False):
        for (_, policy), *values in each.itertuples():
            pairs = zip(values, each.max(), strict=True)
            rows.append([dataset, policy_name(policy), *(Number(v, bold=v == b) for v, b in pairs)])
    return Table(
        f"Mean micro F1 of {listing(results.learners)}, with and without the rejection step.",
        ["data set", "policy", f"with {TREENB}", f"with {TREENB_NO_REJECTION}"],
        rows,
        f"{_BOLD} The step is inferred from the published scores: the paper does not mention it.",
    )


def efficiency(results: Results, datasets: list[str]) -> Table:
    compared, rows = bool({REUTERS, RCV1} & set(datasets)), []
    scores = grid_scores(results, "paper1-efficiency")
    for (dataset, policy), cells in scores.groupby(["corpus", "policy"], sort=False):
        first, reference = cells.iloc[0], published.NEGATIVES.get((dataset, policy))
        row: list[Entry] = [dataset, policy_name(policy), Number(first["mean_negatives"], ",.1f")]
        if compared:
            row.append(Number(reference, ",.1f", reference=True) if reference else "")
        rows.append([*row, *map(Number, [first["select_seconds"], *cells["train_seconds"]])])
    return Table(
        f"What each policy costs on {listing(datasets)}.",
        [
            "data set",
            "policy",
            "mean negatives",
            *["paper"] * compared,
            "selection (s)",
            *(f"{name} (s)" for name in results.learners),
        ],
        rows,
        "Times are CPU seconds, without compile time. Negatives are chosen once for all learners.",
    )


def _pair(test: Mapping[str, str]) -> str:
    return f"{policy_name(test['first'])} - {policy_name(test['second'])}"


def _method(resamples: int) -> str:
    return (
        f"Paired randomisation test over the test documents, with {resamples:,} samples. p is "
        "two-sided, with Holm's correction for this table's tests on a data set. < marks a p that "
        f"the number of samples limits, and bold one below {LEVEL}."
    )


def significance(results: Results, datasets: list[str]) -> Table:
    rows: dict[tuple[str, ...], list[Entry]] = {}
    for dataset in datasets:
        for test in (stored := results.read(dataset, TESTS))["tests"]:
            numbers = (Number(test[key], "+z.3f") for key in ("difference", "low", "high"))
            row = rows.setdefault((dataset, test["learner"], _pair(test)), [])
            row += [*numbers, p_value(test, LEVEL)]
    columns = [
        f"{mean} {part}" for mean in ("micro", "macro") for part in ("F1", "low", "high", "p")
    ]
    return Table(
        f"Differences between policies on {listing(datasets)}.",
        ["data set", "learner", "difference", *columns],
        [[*key, *cells] for key, cells in rows.items()],
        f"{_method(stored['resamples'])} Low and high bound an uncorrected 95% interval.{_ZERO}",
    )


def significance_by_level(results: Results, datasets: list[str]) -> Table:
    rows: dict[tuple[str, ...], dict[str, list[Entry]]] = {}
    for dataset in datasets:
        for test in (stored := results.read(dataset, TESTS))["hierarchical"]:
            name = test["measure"].replace("lca", "LCA").replace("_f1", "").replace("_", " ")
            row = rows.setdefault((dataset, test["learner"], _pair(test)), {})
            row[name] = [Number(test["difference"], "+z.3f"), p_value(test, LEVEL)]
    names = list(dict.fromkeys(name for row in rows.values() for name in row))
    return Table(
        f"Differences between policies in LCA-F1 and by level, on {listing(datasets)}.",
        ["data set", "learner", "difference", *(f"{a} {b}" for a in names for b in ("F1", "p"))],
        [
            [*key, *(c for name in names for c in row.get(name, ["", ""]))]
            for key, row in rows.items()
        ],
        _method(stored["resamples"]),
    )
