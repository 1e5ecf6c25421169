"""LSHTC and svmlight files: `label[, label...] feature:value ...` on each line."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from taxotext._kernels.compilation import inline, kernel
from taxotext._kernels.csr import CSR
from taxotext.dataset import Dataset
from taxotext.errors import InputError
from taxotext.io.streams import BATCH_ROWS, Stream
from taxotext.limits import MAX_FEATURE_ID
from taxotext.taxonomy import Labels, LabelSyntax
from taxotext.threads import thread_map

_LINE = re.compile(
    r"\s*([^\s:,]+(\s*,\s*[^\s:,]+)*,?\s+)?(qid:\S+\s+)?(\d+:[-+.\deE]+(\s+|$))+(#|$)"
)
# Counts of documents, features and labels; or column names above numeric labels.
_HEADER = re.compile(rb"\A\s*?(\d+([ \t]+\d+){1,2}[ \t]*(?=\n)|[A-Za-z][A-Za-z_, \t]*(?=\n+[\d ]))")
_BATCH_ENTRIES = 1 << 21

_BAD_PAIR, _BAD_FEATURE, _BAD_VALUE = 1, 2, 3
_FAULTS = {
    _BAD_PAIR: "is not feature:value. Write each line like `4, 9 3:1 7:0.5`",
    _BAD_FEATURE: f"has a feature id above {MAX_FEATURE_ID:,}, the limit. Renumber the features",
    _BAD_VALUE: "has a value past 1e15. Scale it down",
}


class ParsedLines(NamedTuple):
    rows: CSR
    labels: list[Labels]
    lines: np.ndarray


def without_row_numbers(dataset: Dataset, drop: bool | None = None) -> Dataset:
    """Return `dataset` without feature 0, and with a note, if that numbers the rows as in LSHTC1.

    `drop` overrides the detection. Test files need no such step, since a model ignores the
    features that it was not trained on.
    """
    rows = dataset.documents
    if not isinstance(rows, CSR) or not (_has_row_numbers(rows) if drop is None else drop):
        return dataset
    notes = (*dataset.notes, "Left out feature 0, which numbers the rows.")
    return replace(dataset, documents=rows.where(rows.indices != 0), notes=notes)


def _has_row_numbers(rows: CSR) -> bool:
    if rows.size < 20 or 0 not in rows.row(rows.size - 1):
        return False
    numbers = rows.data[rows.indices == 0]
    # No count of a word is different in every document, though a measurement may be.
    return bool(
        len(np.unique(numbers)) >= 0.99 * rows.size
        and not (numbers % 1).any()
        and np.mean(rows.data > 5) <= 0.6
    )


def looks_like_lshtc(lines: list[str]) -> bool:
    """Return whether most of a file's first lines are LSHTC vectors."""
    starts = [line if len(line) < 400 else line[:400].rpartition(" ")[0] for line in lines[:50]]
    # Numbers alone say nothing either way: they may be the labels of an empty document.
    content = [line for line in starts if line.strip("0123456789, \t\r\n") and line[0] != "#"]
    vectors = [line for line in content if _LINE.match(line)]
    headed = bool(_HEADER.match("\n".join(line.rstrip() for line in starts[:2]).encode()))
    return bool(vectors) and 2 * len(vectors) > len(content) - headed


def has_weights(head: bytes) -> bool:
    """Return whether this begins an extreme-classification file whose values are not counts."""
    is_headed = re.match(rb"\s*\d+ +\d+ +\d+ *\r?\n", head)
    return bool(is_headed and re.search(rb"\d:-?\d*\.\d*[1-9]", head))


def read_lshtc(stream: Stream, syntax: LabelSyntax, threads: int = 1) -> Iterator[ParsedLines]:
    """Yield the file's vectors in bounded blocks. Repeated features are summed, zeros dropped."""

    @cache  # which also keeps one copy of a label for all its rows
    def paths_of(name: str) -> Labels:
        return tuple(syntax.parse([name]))

    @lru_cache(maxsize=1 << 16)
    def labels_of(field: bytes) -> Labels:
        names = field.decode().split(",")
        if any(len(name.split()) > 1 for name in names):
            raise InputError(f"{field.decode()[:60]!r} is not a label. Put commas between labels.")
        return tuple(chain.from_iterable(map(paths_of, map(str.strip, names))))

    def parse(piece: tuple[int, bytes]) -> ParsedLines:
        first_line, data = piece
        array = np.frombuffer(data, np.uint8)
        *arrays, fields, fault, at = _parse(array, MAX_FEATURE_ID)
        if fault:
            line = first_line + data.count(b"\n", 0, at)
            word = data[at : at + 60].split()[0].decode(errors="replace")
            raise InputError(f"{stream.name}, line {line}: {word!r} {_FAULTS[fault]}.")
        labels: list[Labels] = []
        lines = fields[:, 2] + first_line
        try:
            for begin, end, _ in fields.tolist():
                labels.append(labels_of(data[begin:end]))
        except InputError as error:
            raise InputError(f"{stream.name}, line {lines[len(labels)]}: {error}") from None
        return ParsedLines(CSR(*arrays), labels, lines)

    return _regrouped(thread_map(parse, _pieces(stream), threads, ahead=2 * threads))


def _pieces(stream: Stream) -> Iterator[tuple[int, bytes]]:
    """Yield (first line's number, bytes) for blocks of lines, which end in LF for the parser."""
    line = 1
    for text in stream.pieces():
        data = text.encode(errors="replace")
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if not data.endswith(b"\n"):
            data += b"\n"
        if line == 1:
            data = _HEADER.sub(lambda header: b"\n" * header[0].count(b"\n"), data, count=1)
        yield line, data
        line += int(np.count_nonzero(np.frombuffer(data, np.uint8) == _NEWLINE))


def _regrouped(parts: Iterable[ParsedLines]) -> Iterator[ParsedLines]:
    """Yield `parts` merged or split into batches of at most `BATCH_ROWS` rows."""

    def joined() -> Iterator[ParsedLines]:
        rows = CSR.stack([part.rows for part in held])
        labels = [label for part in held for label in part.labels]
        lines = np.concatenate([part.lines for part in held])
        for first in range(0, rows.size, BATCH_ROWS):
            last = min(first + BATCH_ROWS, rows.size)
            yield ParsedLines(rows.span(first, last), labels[first:last], lines[first:last])

    held: list[ParsedLines] = []
    for part in parts:
        size = sum(each.rows.size for each in held) + part.rows.size
        if held and (
            size > BATCH_ROWS or sum(len(each.rows.data) for each in held) > _BATCH_ENTRIES
        ):
            yield from joined()
            held = []
        held.append(part)
    if held:
        yield from joined()


_TAB, _NEWLINE, _SPACE, _HASH, _PLUS, _MINUS, _POINT, _ZERO, _COLON = b"\t\n #+-.0:"
_E, _Q, _I, _D = b"eqid"


@inline
def _is_gap(byte: int) -> bool:
    return byte in (_SPACE, _TAB)


@inline
def _ends_line(byte: int) -> bool:
    return byte in (_NEWLINE, _HASH)


@inline
def _digits(data: np.ndarray, at: int, value: float) -> tuple[int, float]:
    """Return where the digits at `at` end, and `value` with them appended (floats cannot wrap)."""
    while _ZERO <= data[at] <= _ZERO + 9:
        value = value * 10 + (data[at] - _ZERO)
        at += 1
    return at, value


@inline
def _sign(data: np.ndarray, at: int) -> tuple[int, float]:
    return at + (data[at] == _MINUS or data[at] == _PLUS), -1.0 if data[at] == _MINUS else 1.0


@kernel
def _number(data: np.ndarray, at: int) -> tuple[int, float]:
    """Return where the decimal number at `at` ends (-1 if there is none), and its value."""
    begin, sign = _sign(data, at)
    at, value = _digits(data, begin, 0.0)
    digits, power = at - begin, 0.0
    if data[at] == _POINT:
        begin = at + 1
        at, value = _digits(data, begin, value)
        digits += at - begin
        power -= at - begin
    if digits and data[at] | 32 == _E:
        begin, direction = _sign(data, at + 1)
        at, exponent = _digits(data, begin, 0.0)
        digits = at - begin
        power += direction * exponent
    if power and value:
        value *= 10.0**power
    return at if digits else -1, sign * value


@kernel
def _sum_repeats(indices: np.ndarray, values: np.ndarray, begin: int, end: int) -> int:
    """Merge a row's repeated features in place, through a hash table, and return its new end."""
    size = 16
    while size < 4 * (end - begin):
        size *= 2
    places, kept = np.full(size, -1, np.int32), begin
    for entry in range(begin, end):
        slot = (indices[entry] * 2654435761 >> 20) & (size - 1)
        while places[slot] >= 0 and indices[places[slot]] != indices[entry]:
            slot = (slot + 1) & (size - 1)
        if places[slot] >= 0:
            values[places[slot]] += values[entry]
        else:
            places[slot], indices[kept], values[kept] = kept, indices[entry], values[entry]
            kept += 1
    return kept


@kernel
def _parse(data: np.ndarray, max_feature: int) -> tuple:
    """Parse LSHTC lines, and return (indptr, indices, values, fields, fault, offset).

    `fields`, shape (n_rows, 3), holds the start and end of each row's labels, and its line.
    `fault` is 0 or the first error's key in `_FAULTS`, and `offset` is that error's byte.
    """
    lines = pairs = 0
    for at in range(len(data)):
        lines += data[at] == _NEWLINE
        pairs += data[at] == _COLON
    indptr, fields = np.zeros(lines + 1, np.int64), np.empty((lines, 3), np.int64)
    indices, values = np.empty(pairs, np.int32), np.empty(pairs, np.float32)
    at = row = entry = fault = word = 0
    for line in range(lines):
        # The labels reach up to the word that has the first colon.
        begin = word = at
        blank = True
        while data[at] != _COLON and not _ends_line(data[at]):
            if _is_gap(data[at]):
                word = at + 1
            else:
                blank = False
            at += 1
        if data[at] == _COLON:
            at, blank = word, False
        fields[row, 0], fields[row, 1], fields[row, 2] = begin, at, line
        if data[at] == _Q and data[at + 1] == _I and data[at + 2] == _D and data[at + 3] == _COLON:
            at, _ = _digits(data, at + 4, 0.0)
        ascending, previous = True, -1.0
        while True:
            while _is_gap(data[at]):
                at += 1
            if _ends_line(data[at]):
                break
            word = at
            at, feature = _digits(data, at, 0.0)
            if at == word or data[at] != _COLON:
                fault = _BAD_PAIR
                break
            at, value = _number(data, at + 1)
            if at < 0 or not (_is_gap(data[at]) or _ends_line(data[at])):
                fault = _BAD_PAIR
            elif feature > max_feature:
                fault = _BAD_FEATURE
            elif not abs(value) < 1e15:
                fault = _BAD_VALUE
            if fault:
                break
            if value:
                indices[entry], values[entry] = int(feature), value
                ascending &= feature > previous
                previous = feature
                entry += 1
        if fault:
            break
        if not ascending:
            entry = _sum_repeats(indices, values, indptr[row], entry)
        if not blank:
            row += 1
            indptr[row] = entry
        while data[at] != _NEWLINE:
            at += 1
        at += 1
    return indptr[: row + 1], indices[:entry], values[:entry], fields[:row], fault, word
