"""CSV and TSV, with any common separator."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from taxotext import limits
from taxotext.errors import InputError
from taxotext.io.streams import Stream, joined
from taxotext.io.tables.cells import unguarded
from taxotext.io.tables.header import (
    HEADER_WITHIN,
    Cells,
    InputTable,
    find_header,
    first_rows,
    from_grid,
)

# The first is in no ordinary text. It wins for a table of one column, whose cells stay whole.
SEPARATORS = "\x1f,\t;|"
# Stands for a CR inside a line, where csv would end the row. No decoded text has a surrogate.
_CR = "\ud80d"


def readings(lines: Sequence[str]) -> list[list[Cells]]:
    """Return the first rows split into cells, once for each of `SEPARATORS`."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_DOCUMENT_CHARACTERS))
    start = [line if len(line) < 1 << 16 else line[: 1 << 16] + "\n" for line in lines]
    return [
        first_rows(csv.reader(start, delimiter=separator, skipinitialspace=True))
        for separator in SEPARATORS
    ]


def is_prose(rows: Sequence[Cells], line: str, separator: str) -> bool:
    """Return whether the first `line` is a sentence, such as "Text, call or email me"."""
    return f"{separator} " in line and (
        any(len(str(cell).split()) > 3 for cell in rows[0])
        or 2 * sum(len(cells) != len(rows[0]) for cells in rows if cells) >= sum(map(bool, rows))
    )


def read_delimited(stream: Stream, wanted: Sequence[str]) -> InputTable:
    lines, start, size = stream.lines(), [], 0
    for line in islice(lines, stream.lookahead(HEADER_WITHIN)):
        start.append(line)
        if (size := size + len(line)) > 1 << 20:
            break
    reading, row = find_header(stream.name, readings(start), wanted)
    separator = SEPARATORS[reading]
    titles = csv.reader(start, delimiter=separator, skipinitialspace=True)
    list(islice(titles, row))
    below = start[titles.line_num :]
    padded, rest = f"{separator} " in below[0], chain(below, lines)
    whole = joined(stream.name, rest, _CR) if below[0][-1] == "\n" else rest
    grid = split_rows(stream.name, whole, separator, row + 1, padded)
    return from_grid(stream, grid, quoted=True)


def split_rows(
    name: str, lines: Iterable[str], separator: str, number: int = 1, padded: bool = False
) -> Iterator[tuple[int, Cells]]:
    """Yield (row number, cells) from `number` on. Broken quoting, which hides rows, is an error."""
    held: list[str] = []  # the lines of the current row

    def remembered() -> Iterator[str]:
        for line in lines:
            if len(line) > limits.MAX_COLUMNS and not held:
                _check_width(f"{name}, row {number}", line, separator)
            held.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=separator, strict=True, skipinitialspace=padded)
    width, quotes_well = 0, False
    while True:
        held.clear()
        try:
            rows = [next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise InputError(
                    f"{name}, row {number} has a cell of more than {csv.field_size_limit():,} "
                    "characters, the limit. Close its quote, or split the document."
                ) from None
            one_line = len(held) == 1 and "expected after" in str(error)
            if separator != "\t" or not (one_line or _are_rows(held, separator, width)):
                raise _unclosed(name, number) from None
            rows = []
        if rows and len(held) > 1 and not quotes_well:
            # Two stray quotes make one valid cell of all the rows between them.
            text = "".join(held)
            if text.count('"') != 2 or not _are_rows(held, separator, width):
                quotes_well = True
            elif separator == "\t":
                rows = []
            elif len(held) > 2 or re.search(r'\d"', held[-1]):
                raise _unclosed(name, number, " If these lines are one cell, save as .xlsx.")
        # Many programs write TSV with no quoting, so a text may just begin with a quotation.
        for cells in rows or [line.rstrip("\r\n").split("\t") for line in held if line.strip()]:
            if len(held) > 1 or "'" in held[0] or _CR in held[0]:
                cells = [unguarded(cell.replace(_CR, "\r")) for cell in cells]
            yield number, cells
            number, width = number + 1, width or len(cells)


def _check_width(place: str, line: str, separator: str) -> None:
    if re.sub(r'"[^"]*"?', "", line).count(separator) >= limits.MAX_COLUMNS:
        raise InputError(
            f"{place} has more than {limits.MAX_COLUMNS:,} cells, the limit. Put double quotes "
            "around a cell that holds the separator."
        )


def _are_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Return whether each line, were quotes ignored, would be a row of `width` cells."""
    between = "\t" if separator == "\t" else re.escape(separator) + "(?! )"  # not as in prose
    return width > 1 and all(
        len(re.findall(between, line)) == width - 1 for line in lines if line.strip("\r\n")
    )


def _unclosed(name: str, number: int, more: str = "") -> InputError:
    return InputError(
        f"{name}, row {number} has a quote that is not closed where its cell ends. "
        f'Close it, and write a quote inside a quoted cell as "".{more}'
    )
