"""JSON Lines, or one JSON array of objects."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import accumulate, chain, islice

from taxotext.errors import InputError
from taxotext.io.streams import BATCH_ROWS, Stream
from taxotext.io.tables.header import InputTable, Record, column_key, is_blank, keys
from taxotext.limits import MAX_NESTING

# Decimals keep their digits, so the label 1.10 is not 1.1.
_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)
_SURROGATE = re.compile(r"(?i)(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..")


def read_json_lines(stream: Stream, wanted: Sequence[str]) -> InputTable:
    columns: list[str] = []
    known: set[str] = set()
    spelling: dict[str, str] = {}
    needed = keys(wanted)

    def rows() -> Iterator[tuple[int, Record]]:
        for number, record in _values(stream.name, stream.lines()):
            if not isinstance(record, dict):
                raise InputError(
                    f"{stream.name}, row {number} is not a JSON object. "
                    'Write each row like {"text": "...", "label": "..."}.'
                )
            if not record.keys() <= known:
                for key in [key for key in record if key not in known]:
                    # A row that says "Text" where earlier ones said "text" means that column.
                    first = spelling.setdefault(column_key(key), key)
                    if first not in record and column_key(key) in needed:
                        record[first] = record.pop(key)
                    else:
                        known.add(key)
                        columns.append(key)
            if not is_blank(record.values()):
                yield number, record

    # The first rows may leave out a column, such as the label of an unlabelled row.
    rest, ahead = rows(), []
    for row in islice(rest, BATCH_ROWS):
        ahead.append(row)
        if needed <= spelling.keys():
            break
    return InputTable(stream.name, columns, chain(ahead, rest), stream.notes)


def read_json(stream: Stream) -> object:
    """Return the file's one value or, for JSON Lines, a list of them."""
    lines = list(stream.lines())
    with suppress(InputError):
        return _decode(stream.name, 1, "".join(lines))
    return [value for _, value in _values(stream.name, iter(lines))]


def _values(name: str, lines: Iterator[str]) -> Iterator[tuple[int, object]]:
    started = False
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        if not started and line.lstrip().startswith("["):
            yield from enumerate(_decode(name, number, line + "".join(lines)), 1)
            return
        started = True
        yield number, _decode(name, number, line.rstrip("\r\n"))


def _decode(name: str, number: int, text: str) -> list[object]:
    if "\\ud" in text or "\\uD" in text:  # half of an emoji, as cut-off posts have, is not text
        text = _SURROGATE.sub(lambda match: match[1] or "\ufffd", text)
    try:
        if text.count("[") + text.count("{") > MAX_NESTING and _is_too_deep(text):
            raise RecursionError
        return _DECODER.decode(text)
    except (ValueError, ArithmeticError, RecursionError) as error:
        number += getattr(error, "lineno", 1) - 1
        raise InputError(
            f"{name}, row {number} is not valid JSON ({getattr(error, 'msg', 'past the limits')}). "
            "Give one whole object on each line."
        ) from None


def _is_too_deep(text: str) -> bool:
    brackets = re.sub(r'"(?:[^"\\]|\\.)*+"?|[^][{}"]+', "", text)
    return max(accumulate(1 if each in "[{" else -1 for each in brackets), default=0) > MAX_NESTING
