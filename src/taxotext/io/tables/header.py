"""A table, and finding its header and columns however they were typed."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice, repeat, zip_longest

from taxotext.errors import InputError
from taxotext.io.streams import Stream
from taxotext.io.tables.cells import Column
from taxotext.taxonomy.labels import as_name, fold

Record = dict[str, object]
Cells = Sequence[object]

HEADER_WITHIN = 100  # rows


@dataclass
class InputTable:
    name: str
    columns: list[str]  # grows while JSON Lines are read, since any row may bring a new key
    rows: Iterator[tuple[int, Record]]  # numbered as a spreadsheet or an editor shows them
    notes: Iterable[str] = ()  # the sheet and the encoding; grows while rows are read

    def headed(self, wanted: str) -> list[str]:
        """Return the columns with the heading `wanted`, whatever its case if none is exact."""
        headings = {name: getattr(name, "heading", name).strip() or name for name in self.columns}
        exact = [name for name, heading in headings.items() if wanted in (heading, name)]
        return exact or [n for n, h in headings.items() if column_key(h) == column_key(wanted)]

    def column(self, wanted: str) -> str:
        """Return the table's own spelling of the column `wanted`."""
        found = self.headed(wanted)
        if len(found) > 1:
            raise InputError(
                f"{self.name} has several columns named {wanted!r}. Rename all but one."
            )
        if not found:
            raise missing_column(self.name, wanted, self.columns)
        return found[0]


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    return fold(name.replace("_", " ").replace("-", " "))


def keys(cells: Iterable[object]) -> set[str]:
    """Return the normalised column names that `cells` would give as a header."""
    return {column_key(name[:200]) for name in map(as_name, cells) if name}


def missing_column(table: str, wanted: str, columns: Cells) -> InputError:
    shown = ", ".join(repr(name[:60]) for name in map(as_name, columns[:50]) if name)
    option = f" with --{wanted}" * (wanted in ("text", "label"))
    remedy = f"Name the column to use{option}, or add a header row"
    if wanted == "label" and {"correction", "confidences"} <= keys(columns):
        remedy = "It is a file for review, which `train` reads from a --corrections of its own"
    return InputError(
        f"{table} has no column {wanted!r}. Its columns are: {shown or 'none'}. {remedy}."
    )


def find_header(
    name: str, readings: Sequence[Sequence[Cells]], wanted: Sequence[str]
) -> tuple[int, int]:
    """Return the indices (reading, row) of the header that has the `wanted` columns.

    The readings are a workbook's sheets, or one text split at each possible separator. With
    nothing wanted, the header is the first row over half as full as the fullest.
    """
    needed, candidates = keys(wanted), []
    for reading, rows in enumerate(readings):
        widest, named = 1, [keys(cells) for cells in rows]
        fullest = max(map(len, named), default=0)
        for row, names in enumerate(named):
            if not needed:
                if 2 * len(names) > fullest:
                    alike = sum(len(cells) == len(rows[row]) > 1 for cells in rows)
                    candidates.append((0, -alike, row, -len(names), reading))
                    break
            # One matching cell under rows as wide as its own may be data, and those no titles.
            elif names and (
                len(needed) > 1
                or widest == 1
                or len(names) > widest
                or (needed <= names and _heads_texts(rows, row, needed))
            ):
                lacking = len(needed - names)
                narrow = lacking > 0 and len(names) < 2
                candidates.append((lacking, narrow, row, -len(names), reading))
            widest = max(widest, len(names))
    if not candidates:
        raise InputError(f"{name} is empty. Get or save the file again.")
    lacking, _, row, _, reading = min(candidates)
    if lacking:
        header = readings[reading][row]
        absent = next(column for column in wanted if not keys([column]) <= keys(header))
        raise missing_column(name, absent, header)
    return reading, row


def _heads_texts(rows: Sequence[Cells], row: int, needed: set[str]) -> bool:
    """Return whether the `needed` cell of `row` is above the wordiest column, and not in it."""
    below = list(zip_longest(*rows[row:]))
    own = next(cells for cells in below if keys(cells[:1]) == needed)
    spaces = {id(cells): sum(as_name(cell).count(" ") for cell in cells[1:]) for cells in below}
    wordiest = spaces[id(own)] == max(spaces.values()) and (spaces[id(own)] > 0 or row == 1)
    return wordiest and not needed <= keys(own[1:])


def from_grid(
    stream: Stream, grid: Iterator[tuple[int, Cells]], quoted: bool = False
) -> InputTable:
    """Return the table whose header is the first of the numbered rows in `grid`.

    With `quoted`, a lone empty cell was written as "": in a table of one column, an empty text.
    """
    name, header = stream.name, next(grid)[1]
    columns: dict[str, None] = {}
    for place, cell in enumerate(header, 1):
        column = as_name(cell) or f"column {place}"
        while column in columns:
            column += f" ({place})"
        columns[Column(column, str(cell), getattr(cell, "arrow_type", None))] = None

    def rows() -> Iterator[tuple[int, Record]]:
        # Where every line ends in a separator, one cell too many is blank, and still too many.
        width, open_ended = len(columns), is_blank(header[-1:])
        names = list(map(str, columns))
        for number, cells in grid:
            if len(cells) > width and not is_blank(cells if open_ended else cells[width:]):
                raise InputError(
                    f"{name}, row {number} has {len(cells)} cells, and the header has {width}. "
                    "Put double quotes around a cell that holds the separator."
                )
            if not is_blank(cells) or (quoted and width == 1 and cells == [""]):
                filled = chain(cells, repeat("")) if len(cells) < width else cells
                yield number, dict(zip(names, filled, strict=False))

    return InputTable(name, list(columns), rows(), stream.notes)


def is_blank(cells: Iterable[object]) -> bool:
    for cell in cells:
        if cell is not None and (not isinstance(cell, str) or (cell and not cell.isspace())):
            return False
    return True


def first_rows(rows: Iterable[Cells]) -> list[Cells]:
    return list(islice(rows, HEADER_WITHIN))
