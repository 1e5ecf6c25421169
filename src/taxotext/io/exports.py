"""What labelling tools, shops and surveys export, as tables of texts and labels.

A tool is known by its columns. A column that the user names is always taken as named.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from taxotext.errors import InputError
from taxotext.io.tables.header import InputTable, Record, column_key, keys
from taxotext.taxonomy import LabelSyntax
from taxotext.taxonomy.labels import as_name, fold, split_labels
from taxotext.taxonomy.literals import read_literal

type Rows = Iterator[tuple[int, Record]]

LABELS = "\0labels"  # the column to which an adapter writes each row's paths
_WOOCOMMERCE, _JIRA = {"type", "sku", "name", "categories"}, {"summary", "issue key"}
_LABEL_STUDIO = {"annotation id", "annotator", "lead time", "id", "created at", "updated at"}
_OTHER_NAMES = {  # in HiAGM, Annif, spaCy and Prodigy
    "text": ("token", "doc_token"),
    "label": ("doc_label", "subjects", "subject_uris", "cats", "accept"),
}
TOKEN_COLUMNS = _OTHER_NAMES["text"]
_MARKS = {"1": True, "1.0": True, "true": True, "yes": True, "x": True}
_MARKS |= dict.fromkeys(["0", "0.0", "false", "no", ""], False)
_SAMPLE = 1000  # rows that show what a table is


def own_columns(header: Sequence[str], wanted: Sequence[str], role: str) -> list[str]:
    """Return `wanted`, or a tool's own columns if it is the default `role` and is not there."""
    present = keys(header)
    if list(wanted) != [role] or role in present:
        return list(wanted)
    found = [name for name in _OTHER_NAMES[role] if name in header][:1]
    if present >= _WOOCOMMERCE:
        found = ["name", "short description", "description"] if role == "text" else ["categories"]
    elif present >= _JIRA:
        found = ["summary", "description"] if role == "text" else ["labels"]
    elif present >= _LABEL_STUDIO and len(others := present - _LABEL_STUDIO - {"text"}) == 1:
        found = list(others) * (role == "label")
    return [name for name in found if column_key(name) in present] or [role]


def without_questions(table: InputTable) -> InputTable:
    """Return the table without the two rows that Qualtrics puts under its header."""
    top = list(islice(table.rows, 2))
    ends = [str(next(iter(record.values()), "")).startswith('{"ImportId"') for _, record in top]
    return replace(table, rows=chain(top[ends.index(True) + 1 if any(ends) else 0 :], table.rows))


def with_task_data(table: InputTable) -> InputTable:
    """Return Label Studio's tasks with the fields of their `data` as columns."""
    if "data" not in table.columns or "text" in keys(table.columns):
        return table
    sample, table = _sample(table, 1)
    if not (sample and isinstance(fields := sample[0].get("data"), dict)):
        return table
    texts = [name for name, value in fields.items() if isinstance(value, str)]
    source = {name: name for name in fields if name not in table.columns}
    source |= {"text": texts[0]} if len(texts) == 1 else {}

    def rows() -> Rows:
        for number, record in table.rows:
            data = own if isinstance(own := record.get("data"), dict) else {}
            yield number, record | {name: data.get(field) for name, field in source.items()}

    return replace(table, columns=[*table.columns, *source], rows=rows())


def with_labels(
    table: InputTable, wanted: Sequence[str], syntax: LabelSyntax
) -> tuple[InputTable, list[str]]:
    """Return the table and its columns of labels: `LABELS`, if they need more than parsing."""
    present = keys(table.columns)
    if {"data", "annotations"} <= present:
        return _annotated(table, wanted[0], syntax), [LABELS]
    # Jira has a column for each of an issue's labels or components, all with one heading.
    if len(repeated := table.headed(wanted[0])) > 1 and wanted[0].lower().endswith("s"):
        return _adding(table, lambda row: _choices([row[c] for c in repeated], syntax)), [LABELS]
    columns, (sample, table) = list(map(table.column, wanted)), _sample(table, _SAMPLE)

    def marks(record: Record) -> list[bool | None]:
        return [_MARKS.get(fold(as_name(record.get(column)))) for column in columns]

    def marked(record: Record) -> object:
        if None in (found := marks(record)):
            raise InputError(f"{columns[found.index(None)]!r} is neither 0 nor 1. Correct it.")
        return [_path(name, syntax) for name, mark in zip(columns, found, strict=True) if mark]

    if len(columns) > 1 and sample and not any(None in marks(record) for record in sample):
        return _adding(table, marked), [LABELS]
    first = columns[0]
    if sample and all(record.get("answer") in ("accept", "reject", "ignore") for record in sample):
        accepted = (row for row in table.rows if row[1].get("answer") == "accept")  # in Prodigy
        table = replace(table, rows=accepted)
        if "accept" in present:
            return _adding(table, lambda row: _choices(row.get("accept"), syntax)), [LABELS]
    if present >= _WOOCOMMERCE and column_key(first) in ("categories", "tags"):
        listed = _adding(
            table, lambda row: _choices(split_labels(as_name(row[first]), ","), syntax)
        )
        return listed, [LABELS]
    if present >= _LABEL_STUDIO and len(columns) == 1:
        return _adding(table, lambda row: _choices(_literal(row.get(first)), syntax)), [LABELS]
    return table, columns


def _sample(table: InputTable, size: int) -> tuple[list[Record], InputTable]:
    """Return the first records, and the table that still has them."""
    top = list(islice(table.rows, size))
    return [record for _, record in top], replace(table, rows=chain(top, table.rows))


def _adding(table: InputTable, labels: Callable[[Record], object]) -> InputTable:
    def rows() -> Rows:
        for number, record in table.rows:
            try:
                yield number, record | {LABELS: labels(record)}
            except InputError as error:
                raise InputError(f"{table.name}, row {number}: {error}") from None

    return replace(table, columns=[*table.columns, LABELS], rows=rows())


def _path(name: object, syntax: LabelSyntax) -> list[str]:
    return re.split(rf"\s*{re.escape(syntax.level_separator)}\s*", as_name(name))


def _literal(cell: object) -> object:
    return read_literal(cell) or cell if isinstance(cell, str) and cell[:1] in "[{" else cell


def _choices(value: Any, syntax: LabelSyntax) -> list[Any]:
    """Return the paths in a name, a list of names, or Label Studio's `choices` or `taxonomy`."""
    if isinstance(value, dict):
        items = [item for key in ("choices", "taxonomy") for item in _objects(value, key, object)]
        return [item if isinstance(item, list) else _path(item, syntax) for item in items]
    if isinstance(value, list):
        return [
            path for item in value if not isinstance(item, list) for path in _choices(item, syntax)
        ]
    return [_path(value, syntax)] * bool(as_name(value))


def _objects(record: Any, key: str, kind: type = dict) -> list[Any]:
    items = record.get(key)
    return [item for item in items if isinstance(item, kind)] if isinstance(items, list) else []


def _annotated(table: InputTable, control: str, syntax: LabelSyntax) -> InputTable:
    """Return a row for each annotation that was not cancelled, or for those marked as the truth."""

    def results(annotation: Any) -> Iterator[tuple[str, list[Any]]]:
        for result in _objects(annotation, "result"):
            if isinstance(value := result.get("value"), dict) and (
                paths := _choices(value, syntax)
            ):
                yield as_name(result.get("from_name")), paths

    tasks = list(table.rows)
    done = (each for _, task in tasks for each in _objects(task, "annotations"))
    controls = sorted({name for each in done for name, _ in results(each)})
    if control not in controls and (control != "label" or len(controls) != 1):
        raise InputError(
            f"{table.name} has choices for {' and '.join(map(repr, controls)) or 'nothing'}. "
            "Name one with --label."
        )
    wanted = control if control in controls else controls[0]

    def rows() -> Rows:
        for number, task in tasks:
            kept = [each for each in _objects(task, "annotations") if not each.get("was_cancelled")]
            for each in [each for each in kept if each.get("ground_truth")] or kept:
                paths = [path for name, own in results(each) if name == wanted for path in own]
                yield number, task | {LABELS: paths}

    return replace(table, columns=[*table.columns, LABELS], rows=rows())
