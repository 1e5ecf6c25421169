"""Files of predictions, ours and other tools', as labels and scores for each document."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from taxotext.errors import InputError
from taxotext.files import PathLike
from taxotext.io.streams import Stream, open_stream
from taxotext.io.tables.header import InputTable, column_key, keys, missing_column
from taxotext.io.tables.reading import READERS, table_format
from taxotext.taxonomy import LabelSyntax, Path, Taxonomy
from taxotext.taxonomy.guesses import known_path
from taxotext.taxonomy.labels import as_name

# Beside any other of these, `label` is the true one.
_LABELS = ("labels", "predictions", "prediction", "predicted", "predicted label", "pred", "label")
_SCORES = ("confidences", "confidence", "scores", "score", "probabilities", "probability")
_FASTTEXT = re.compile(r"__label__(\S+)(?:\s+(?!__label__)(\S+))?")
_SHAPE = re.compile(r"\s*\d+ \d+\s*")  # of a sparse matrix, above its rows
_SAMPLE = 200  # rows that decide how a file is written

Listed = tuple[list[Path], list[float]]  # the scores are one for each label, or none
Cells = tuple[int, str | None, str | None, object, object]  # row, id, text, labels and scores


class Row(NamedTuple):
    number: int
    id: str | None
    text: str | None
    labels: list[Path]
    scores: list[float]


def id_column(columns: Iterable[str]) -> str | None:
    return next((name for name in columns if column_key(name) == "id"), None)


def read_rows(
    path: PathLike,
    syntax: LabelSyntax,
    taxonomy: Taxonomy,
    column: str | None = None,
    text: str | None = None,
) -> Iterator[Row]:
    """Yield a row for each document. Of the ways to split one, that which `taxonomy` knows wins.

    `column` holds the labels, and `text` the texts if the file has it.
    """
    stream = open_stream(path)
    table = _table(stream, column)
    cells = _cells(table, column, text, syntax, taxonomy) if table else _lines(stream)
    sample = list(islice(cells, _SAMPLE))
    split = _best_split([cell for *_, cell, _ in sample], syntax, taxonomy)
    for number, id, document, cell, scores in chain(sample, cells):
        try:
            labels, own = split(cell) if isinstance(cell, str) else _whole(cell, syntax, taxonomy)
            if scores is not None and labels:
                own = _scores(scores, syntax)
            if own and len(own) != len(labels):
                raise InputError(
                    f"there are {len(labels)} labels and {len(own)} scores. Give one for each."
                )
        except InputError as error:
            raise InputError(f"{stream.name}, row {number}: {error}") from None
        yield Row(number, id, document, labels, own)


def _table(stream: Stream, column: str | None) -> InputTable | None:
    """Return the file as a table, or None if it is a line for each document with no header."""
    kind = table_format(stream)
    if kind not in (None, "csv", "tsv"):
        return READERS[str(kind)](stream, ())
    heading = keys(re.split('[,;\t"]', "".join(stream.preview()[:1])[:10_000]))
    wanted = [column] if column else [name for name in _LABELS if name in heading][:1]
    return READERS["csv"](stream, wanted) if wanted or "id" in heading else None


def _cells(
    table: InputTable, column: str | None, text: str | None, syntax: LabelSyntax, taxonomy: Taxonomy
) -> Iterator[Cells]:
    named, sample = (
        {column_key(name): name for name in table.columns},
        list(islice(table.rows, _SAMPLE)),
    )

    def has_categories(name: str) -> bool:
        with suppress(InputError):
            parsed = [syntax.parse(record.get(name)) for _, record in sample]
            return 2 * sum(any(map(taxonomy.find, row)) for row in parsed) > len(parsed)
        return False

    found = [named[key] for key in _LABELS[:-1] if key in named]
    if not found or (found == [named.get("labels")] and "confidences" not in named):
        # These names may be the truth's, so no other column may hold categories.
        found = found or [named[key] for key in named if key == "label"]
        others = [name for key, name in named.items() if key not in ("id", "label", "labels")]
        found += filter(has_categories, others) if found else []
    if column:
        found = [table.column(column)]
    if not found:
        raise missing_column(table.name, "labels", table.columns)
    if len(found) > 1:
        raise InputError(
            f"{table.name} has the columns {' and '.join(map(repr, found))}, and any could hold "
            "the predictions. Name one with --predicted, or remove the others."
        )
    scores = next((named[key] for key in _SCORES if key in named), None)
    keyed = id_column(table.columns), named.get(column_key(text or ""))
    for number, record in chain(sample, table.rows):
        id, document = (as_name(record.get(name)) if name else None for name in keyed)
        yield number, id, document, record.get(found[0]), record.get(scores) if scores else None


def _lines(stream: Stream) -> Iterator[Cells]:
    lines = enumerate(stream.whole_lines(), 1)
    first = list(islice(lines, _SAMPLE))
    if first and _SHAPE.fullmatch(first[0][1]) and any(":" in line for _, line in first):
        del first[0]
    return ((number, None, None, line.strip(), None) for number, line in chain(first, lines))


def _best_split(
    cells: list[object], syntax: LabelSyntax, taxonomy: Taxonomy
) -> Callable[[str], Listed]:
    texts = [cell for cell in cells if isinstance(cell, str)]
    if any(text.startswith("__label__") for text in texts):
        return partial(_fasttext, syntax=syntax)
    splits: list[Callable[[str], Listed]] = [partial(_whole, syntax=syntax, taxonomy=taxonomy)]
    splits += [
        partial(_items, separator=re.compile(separator), paired=paired, syntax=syntax)
        for paired in (False, True)
        for separator in (re.escape(syntax.label_separator), "\t", ",", ";", r"[\s,]+")
    ]

    def known(split: Callable[[str], Listed]) -> float:
        """Return the sum over rows of the share of their labels that are categories."""
        total = 0.0
        for text in texts:
            try:
                labels = split(text)[0]
            except InputError:
                continue
            total += sum(taxonomy.find(path) is not None for path in labels) / max(len(labels), 1)
        return total

    return max(splits, key=known)


def _whole(cell: object, syntax: LabelSyntax, taxonomy: Taxonomy) -> Listed:
    return list(known_path(syntax.parse(cell), taxonomy)), []


def _items(text: str, separator: re.Pattern[str], paired: bool, syntax: LabelSyntax) -> Listed:
    names, scores = [item for item in separator.split(text) if item.strip()], []
    if paired:
        pairs = [item.rpartition(":") for item in names]
        names, scores = [pair[0] for pair in pairs], [_score(pair[2]) for pair in pairs]
    return [path for name in names for path in syntax.parse(name)], scores


def _fasttext(text: str, syntax: LabelSyntax) -> Listed:
    found = _FASTTEXT.findall(text)
    labels = [path for name, _ in found for path in syntax.parse(name)]
    return labels, [_score(score) for _, score in found if score]


def _scores(cell: object, syntax: LabelSyntax) -> list[float]:
    if isinstance(cell, list):
        return [_score(str(item)) for item in cell]
    text = as_name(cell).strip("[]").replace(syntax.label_separator, " ")
    if re.fullmatch(r"0,\d+", text):  # a spreadsheet's decimal comma
        return [_score(text.replace(",", "."))]
    return list(map(_score, text.replace(",", " ").split()))


def _score(text: str) -> float:
    try:
        if math.isfinite(score := float(text)):
            return score
    except ValueError:
        pass
    raise InputError(f"the score {text[:40]!r} is not a number. Write it as 0.75.")
