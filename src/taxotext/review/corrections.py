"""Reading reviewed files, and putting their rows in the place of earlier ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.files import PathLike
from taxotext.io.source import Layout, concatenate, read_blocks, read_dataset
from taxotext.io.tables.header import Record, column_key
from taxotext.review.audit import Audit
from taxotext.review.names import Finder, folded
from taxotext.review.sheet import AFTER_MAP, CONFIRMED, CORRECTION, DECISION
from taxotext.taxonomy import Labels
from taxotext.taxonomy.labels import SKIP, as_name, fold


@dataclass
class Reviewed:
    """The rows of one file that a person decided."""

    rows: Dataset
    skipped: int = 0  # rows that nobody reviewed
    map_stamps: set[str] = field(default_factory=set)  # of any map that it was made after
    problems: list[str] = field(default_factory=list)  # rows that cannot be read as they are
    audit: Audit = field(default_factory=Audit)


def read_reviewed(
    path: PathLike, layouts: Sequence[Layout], finder: Finder, multilabel: bool
) -> Reviewed:
    """Return the reviewed rows of a file from `predict`, or all rows of a table of labels.

    It is read in the first of `layouts` whose columns of text it has.
    """
    layout = next((each for each in layouts if _has_texts(path, each)), layouts[0])
    parts: list[Dataset] = []
    found, lengths, confirmed = Reviewed(Dataset([], [])), set(), None
    parse = partial(finder.parse, syntax=layout.syntax)
    for block in read_blocks(path, layout, labelled=False):
        if not isinstance(block.dataset.documents, list):
            raise InputError(f"{path} has no texts, by which corrections are matched. Give texts.")
        columns = {column_key(name): name for name in block.columns}
        if CORRECTION not in columns and not parts:
            labels = {column_key(name) for name in layout.label}
            if "confidences" in columns and not labels <= columns.keys() - {"labels"}:
                raise InputError(
                    f"{path} has predictions and no column {CORRECTION!r}, so nothing shows which "
                    f"rows were reviewed. Add it, with a category or {CONFIRMED} in those rows."
                )
            if labels <= columns.keys():
                whole = read_dataset(path, layout)
                stamps = _stamps(block.records, columns)
                return Reviewed(whole.labelled(), len(whole) - len(whole.labelled()), stamps)
        found.map_stamps |= _stamps(block.records, columns)
        decided: list[Labels] = []
        for row, record in enumerate(block.records):
            cells = {key: record.get(name) for key, name in columns.items()}
            try:
                decided.append(_decision(cells, parse, finder, multilabel))
                lengths.add(len(shown := parse(cells.get("labels"))))
                written = shown if multilabel else parse(cells.get("suggestion 1")) or shown[:1]
                ours, theirs = (
                    {finder.find(path) or folded(path) for path in each}
                    for each in (written, decided[-1])
                )
                found.audit.add(
                    fold(as_name(cells.get(DECISION))),
                    fold(block.dataset.documents[row]),
                    None if decided[-1] in ((), (SKIP,)) else ours == theirs,
                )
            except InputError as error:
                decided[row:] = [()]
                found.problems.append(f"{block.dataset.where(row)}: {error}")
            if not confirmed and _is_confirmed(cells, finder):
                confirmed = block.dataset.where(row)
        parts.append(replace(block.dataset, labels=decided, notes=()).labelled())
        found.skipped += len(decided) - len(parts[-1])
    if parts and CORRECTION not in columns:
        raise InputError(
            f"{path} has no column {CORRECTION!r} or {layout.label[0]!r}. Add one of them."
        )
    if (
        multilabel
        and confirmed
        and len(lengths) == 1 < min(lengths)
        and "suggestion 1" not in columns
    ):
        found.problems.append(
            f"{confirmed}: every row has {min(lengths)} labels, as --top-k writes them, so "
            f"{CONFIRMED} may confirm mere guesses. Type the right categories in its place."
        )
    return replace(found, rows=concatenate(parts))


def _has_texts(path: PathLike, layout: Layout) -> bool:
    try:
        return any(read_blocks(path, layout, labelled=False))
    except InputError:
        return False


def _stamps(records: list[Record], columns: dict[str, str]) -> set[str]:
    return {as_name(row.get(columns.get(column_key(AFTER_MAP), ""))) for row in records} - {""}


def _is_confirmed(cells: dict[str, object], finder: Finder) -> bool:
    return fold(as_name(cells.get(CORRECTION))) == CONFIRMED and finder.find((CONFIRMED,)) is None


def _decision(
    cells: dict[str, object], parse: Callable[[object], Labels], finder: Finder, multilabel: bool
) -> Labels:
    """Return the labels that the reviewer gave a row, or none if it was not reviewed."""
    shown, first, edited = parse(cells.get("labels")), parse(cells.get("suggestion 1")), False
    # The first suggestion was written as the best label or, after backing off, below it.
    if shown and first and (best := finder.find(first[0])):
        nodes, name = [finder.find(path) for path in shown], shown[0][-1]
        # A spreadsheet that opens a CSV file makes numbers and dates of some ids.
        if _same_number(name, finder.taxonomy.names[best]) or (
            nodes[0] is None and any(map(str.isdigit, name))
        ):
            shown = first + shown[1:]
        else:
            fitting = {best} if DECISION in cells else set(finder.taxonomy.lineage(best))
            edited = fitting.isdisjoint(nodes if multilabel else nodes[:1])
    is_confirmed = _is_confirmed(cells, finder)
    if not is_confirmed and (typed := parse(cells.get(CORRECTION))):
        return typed
    # A suggestion that repeats a later one is the cell that was typed over.
    later = (
        finder.find(path) for rank in (2, 3) for path in parse(cells.get(f"suggestion {rank}"))
    )
    if edited and (is_confirmed or best in later):
        raise InputError(
            f"labels has {shown[0][-1]!r} and suggestion_1 has {first[0][-1]!r}, so one was typed "
            f"over. Put the right category in the column {CORRECTION}."
        )
    if is_confirmed and not shown:
        raise InputError(f"{CONFIRMED} confirms the labels, and it has none. Give a category.")
    if is_confirmed:
        return shown if multilabel else shown[:1]  # the rest are the runners-up of --top-k
    return shown[:1] if edited and DECISION in cells and not multilabel else ()


def _same_number(one: str, other: str) -> bool:
    """Return whether a spreadsheet could have made one of the other, as it makes 1.1 of 1.10."""
    try:
        return float(one) == float(other)
    except ValueError:
        return False


def overridden(
    data: Dataset, corrections: Dataset, meaning: Callable[[Labels], object]
) -> tuple[Dataset, str]:
    """Return `data` with one row for each corrected text, its last, and a note with the counts.

    Texts match whatever their case and spacing. Labels agree if their `meaning` is equal.
    """
    if not isinstance(data.documents, list) or not isinstance(corrections.documents, list):
        raise InputError("Corrections are matched by text, and the data has none. Edit the data.")
    last: dict[str, int] = {}
    conflicts = []
    for row, text in enumerate(map(fold, corrections.documents)):
        if text in last and meaning(corrections.labels[last[text]]) != meaning(
            corrections.labels[row]
        ):
            conflicts.append(row)
        last[text] = row
    kept, contradicted = [], 0
    for row, text in enumerate(map(fold, data.documents)):
        if text not in last:
            kept.append(row)
        elif data.labels[row]:
            contradicted += meaning(data.labels[row]) != meaning(corrections.labels[last[text]])
    note = (
        f"Corrected texts: {len(last):,}. Earlier rows replaced: {len(data) - len(kept):,}. "
        f"Conflicts: {contradicted:,} with the data, {len(conflicts):,} between corrections"
    )
    if conflicts:
        note += f" (the later wins; the first: {corrections.where(conflicts[0])})"
    if data.weights is not None and len(data):  # a correction weighs as a typical row does
        corrections = replace(
            corrections, weights=np.full(len(corrections), np.median(data.weights))
        )
    parts = data.take(np.array(kept, int)), corrections.take(np.array(sorted(last.values()), int))
    return concatenate(parts), note + "."
