"""Every table by its name, and the one that sets `auto` beside the papers' methods."""

from taxotext.evaluation.table import Entry, Number, Table
from taxotext.reproduction.report import compared_tables, policies_tables, tradeoff_tables
from taxotext.reproduction.report.frame import means
from taxotext.reproduction.report.results import Results, listing

_SCORES = ["accuracy", "micro_f1", "standard_macro_f1", "hierarchical_f1"]
_ENCODING = {"encode_seconds": "encoder, training (s)", "encode_test_seconds": "encoder, test (s)"}


def _auto(results: Results, datasets: list[str]) -> Table:
    rows: list[list[Entry]] = []
    apart, scores = [], means(results.frame("auto"))
    for dataset in datasets:
        cells = scores.loc[dataset]
        cells = cells.assign(group=cells.index.str.split("/").str[0])
        same = cells["truth_checksum"] == cells.loc["auto", "truth_checksum"]
        apart += [f"{group} on {dataset}" for group in sorted(set(cells["group"][~same]))]
        others = cells[same].drop("auto").sort_values("micro_f1", ascending=False, kind="stable")
        shown = cells.loc[["auto", *others.drop_duplicates("group").index]]
        best = shown[_SCORES].max()
        for cell, metrics in shown.to_dict("index").items():
            encoded = metrics["encode_seconds"] > 0
            rows.append(
                [
                    dataset,
                    cell,
                    *(Number(metrics[key], bold=metrics[key] == best[key]) for key in _SCORES),
                    Number(metrics["calibration_error"]),
                    Number(metrics["select_seconds"] + metrics["train_seconds"], ".2f"),
                    Number(metrics["predict_seconds"], ".2f"),
                    *(Number(metrics[key], ".2f") if encoded else "" for key in _ENCODING),
                ]
            )
    beside = len(rows) > len(datasets)
    rivals = "beside the papers' methods " * beside
    return Table(
        f"The default learner, auto, {rivals}on {listing(datasets)}.",
        [
            "data set",
            "model",
            "accuracy",
            "micro F1",
            "macro F1",
            "hierarchical F1",
            "calibration error",
            "training (s)",
            "test (s)",
            *_ENCODING.values(),
        ],
        rows,
        "Each of paper 1's learners has the policy, and paper 2 the variant, with the best micro "
        "F1 on the test set, which favours them. "
        * beside
        + "Accuracy is exact match. Times are CPU seconds. "
        "The encoder's come on top of the others, and include deciding whether to use it."
        + f" Left out, for being scored on other labels than auto: {listing(apart)}." * bool(apart)
        + results.held_out(datasets),
    )


_MAKERS = {
    "paper1-table1": policies_tables.table1,
    "paper1-table2": policies_tables.table2,
    "paper1-table3": policies_tables.table3,
    "paper1-table4": policies_tables.table4,
    "paper1-rejection": policies_tables.rejection,
    "paper1-significance-by-level": policies_tables.significance_by_level,
    "paper1-efficiency": policies_tables.efficiency,
    "paper1-significance": policies_tables.significance,
    "paper2-table1": tradeoff_tables.table1,
    "paper2-table2": tradeoff_tables.table2,
    "auto": _auto,
    "comparison": compared_tables.means,
    "comparison-tests": compared_tables.tests,
}


def make_table(results: Results, name: str) -> Table:
    return _MAKERS[name](results, results.datasets(name))
