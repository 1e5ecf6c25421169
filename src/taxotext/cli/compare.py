"""taxotext compare"""

import json
from collections import Counter
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from taxotext.cli.console import counted, say, show
from taxotext.cli.evaluate import SPLIT
from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.evaluation import changes
from taxotext.evaluation.result import run_test
from taxotext.evaluation.table import Entry, Number, Table, count
from taxotext.io.source import Layout, concatenate, read_blocks
from taxotext.io.tables.writing import output_format, write_records
from taxotext.model.model import Model
from taxotext.model.predictor import Predictor
from taxotext.progress import progress
from taxotext.review.revision import relabelled

_SHOWN_CATEGORIES = 15
_COLUMNS = ["place", "change", "label", "old", "new", "text"]
_MEASURES = {
    "accuracy": "Accuracy",
    "micro_f1": "Micro-F1",
    "macro_f1": "Macro-F1",
    "hierarchical_f1": "Hierarchical F1",
}


def run(
    opened: list[tuple[Model, Layout]],
    data: Path,
    output: Path | None,
    as_json: bool,
    map_file: Path | None,
    threads: int,
) -> None:
    """`opened` is the old model and the new. Labels are read as the new one's were.

    With a map, the old model is scored on the labels as they are, and the new on the mapped ones.
    """
    models, layout = [model for model, _ in opened], opened[1][1]
    if output:
        output_format(output)  # a wrong ending is refused before the work
    if str(data) == "-" and opened[0][1].text != layout.text:
        raise InputError("The models read different columns. Name a file, or give --text.")

    @cache
    def read(text: tuple[str, ...]) -> Dataset:
        blocks = read_blocks(data, replace(layout, text=text), threads=threads)
        return concatenate(block.dataset for block in blocks)

    with progress("Predicting"):
        tests = read(opened[0][1].text), relabelled(read(layout.text), models[1], map_file)
        results = [run_test(Predictor(m), [t], threads) for m, t in zip(models, tests, strict=True)]
    test, (old, new) = read(layout.text), changes.paired(models, results)
    for note in test.notes:
        say(note)
    if new.result.size < len(test):
        left_out = counted(len(test) - new.result.size, "row")
        say(f"Left out {left_out} with no label{SPLIT * bool(map_file)}.")
    for age, model, side in zip(("old", "new"), models, (old, new), strict=True):
        labels = side.result.truth.indices
        if len(unknown := np.unique(labels[labels >= model.taxonomy.size])):
            say(
                f"The {age} model does not know {counted(len(unknown), 'label')}, such as "
                f"{side.spelled[unknown[0]]!r}. They count as its misses."
            )
    rows = list(changes.changed_rows(old, new))
    outcomes = Counter(cells["change"] for _, cells in rows)
    found: dict[str, Any] = {
        "n_test": new.result.size,
        "scores": changes.differences(old, new),
        "rows": {name.replace(" ", "_"): outcomes[name] for name in changes.OUTCOMES},
        "categories": changes.changed_categories(old, new),
    }
    show(json.dumps(found, indent=2) if as_json else _text(found))
    if output:
        texts = test.documents if isinstance(test.documents, list) else [""] * len(test)
        records = [{"place": test.where(row), **cells, "text": texts[row]} for row, cells in rows]
        write_records(output, records, _COLUMNS)
        say(f"Wrote {counted(len(rows), 'changed row')} to {output}.")


def _text(found: dict[str, Any]) -> str:
    scores: list[list[Entry]] = [
        [
            _MEASURES[measure],
            Number(test["old"]),
            Number(test["new"]),
            Number(test["difference"], "+.3f"),
            f"{test['low']:+.3f} to {test['high']:+.3f}",
            _verdict(test),
        ]
        for measure, test in found["scores"].items()
    ]
    caption = f"Scores on {counted(found['n_test'], 'document')}"
    rows, categories = found["rows"], found["categories"]
    parts = [
        Table(caption, ["", "Old", "New", "Change", "95% interval", "New is"], scores).text(),
        f"{counted(sum(rows.values()), 'answer')} changed: {rows['fixed']:,} fixed, "
        f"{rows['broken']:,} broken, {rows['still_wrong']:,} still wrong.",
    ]
    shown: list[list[Entry]] = [
        [
            row["category"] + f" ({row['name']})" * (row["name"] not in row["category"]),
            count(row["documents"]),
            Number(row["old_f1"]),
            Number(row["new_f1"]),
            Number(row["new_errors"] - row["old_errors"], "+,.0f"),
        ]
        for row in categories[:_SHOWN_CATEGORIES]
    ]
    if shown:
        caption = f"Categories that changed most ({len(shown)} of {len(categories):,})"
        parts.append(Table(caption, ["", "Documents", "Old F1", "New F1", "Errors"], shown).text())
    return "\n\n".join(parts)


def _verdict(test: dict[str, float]) -> str:
    if test["low"] > 0 or test["high"] < 0:
        return "better" if test["low"] > 0 else "worse"
    return "not clearly different"
