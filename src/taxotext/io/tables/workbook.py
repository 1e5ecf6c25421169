"""Excel and OpenDocument workbooks."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import IO, TYPE_CHECKING, Any
from zipfile import ZipFile

from taxotext.errors import InputError
from taxotext.io.streams import BLOCK_BYTES, Stream, blaming
from taxotext.io.tables.cells import Filled, Formatted, Merge, whole
from taxotext.io.tables.header import HEADER_WITHIN, Cells, InputTable, find_header, from_grid, keys
from taxotext.limits import EXCEL_ROWS, MAX_UNPACKED_RATIO
from taxotext.taxonomy.labels import fold

if TYPE_CHECKING:
    from taxotext.io.tables.number_formats import NumberFormats

# By name: whether the sheet is visible, and a function that reads its first so many rows.
Sheets = dict[str, tuple[bool, Callable[[int], tuple[Filled, list[Merge]]]]]


def read_excel(stream: Stream, wanted: Sequence[str]) -> InputTable:
    """Return the table on `stream.sheet`, or on the one visible sheet with the `wanted` columns."""
    source = stream.seekable()
    with (
        blaming(stream.name),
        open(source, "rb") if isinstance(source, str) else source as file,  # noqa: PTH123
        warnings.catch_warnings(action="ignore"),  # of styles and extensions, which are not read
    ):
        is_xlsx = stream.head.startswith(b"PK") and _is_xlsx(_checked(stream.name, ZipFile(file)))
        file.seek(0)
        formats = _formats(stream.name, file) if is_xlsx else None
        sheets = _sheets(file, stream.head, formats)
        name, header = _choose(stream, sheets, wanted)
        filled, merges = sheets[name][1](EXCEL_ROWS)
        for row, column in formats.uncalculated(name) if formats else ():
            if row > header and keys([filled[header].get(column)]) & keys(wanted):
                raise InputError(
                    f"{stream.name}, row {row} has a formula that was saved without its value. "
                    "Open the workbook in a spreadsheet, and save it again."
                )
    stream.notes.append(f"Read the sheet {name!r} of {stream.name}.")
    filled = {number: row for number, row in filled.items() if number >= header}
    # A label merged over several rows is stored only in the first, and belongs to all.
    for column, top, bottom in merges:
        if top > header and column in filled.get(top, ()):
            for number in filled.keys() & range(top + 1, min(bottom, EXCEL_ROWS) + 1):
                filled[number][column] = filled[top][column]
    return from_grid(stream, _grid(filled))


def _grid(filled: Filled) -> Iterator[tuple[int, Cells]]:
    columns = sorted(set().union(*filled.values()))
    for number, row in filled.items():
        yield number, [row.get(column, "") for column in columns]


def _choose(stream: Stream, sheets: Sheets, wanted: Sequence[str]) -> tuple[str, int]:
    """Return the name of the sheet to read, and the number of its header's row."""
    names = [name for name, (visible, _) in sheets.items() if visible]
    if stream.sheet is not None:
        names = [name for name in sheets if fold(name) == fold(stream.sheet)]
        if not names:
            raise InputError(
                f"{stream.name} has no sheet {stream.sheet!r}. "
                f"Give --sheet one of {', '.join(map(repr, sheets))}."
            )
    grids = [dict(_grid(sheets[name][1](HEADER_WITHIN)[0])) for name in names]
    starts = [list(grid.values()) for grid in grids]
    try:
        chosen, row = find_header(stream.name, starts, wanted)
    except InputError as error:
        if len(sheets) == 1:
            raise
        raise InputError(
            f"{error} Or give --sheet one of {', '.join(map(repr, sheets))}."
        ) from None
    alike = []
    for name, start in zip(names, starts, strict=True):
        with suppress(InputError):
            find_header(name, [start], wanted or list(keys(starts[chosen][row])))
            alike.append(name)
    if len(alike) > 1:
        raise InputError(
            f"{stream.name} has the same columns on the sheets {' and '.join(map(repr, alike))}. "
            "Choose one with --sheet."
        )
    return names[chosen], list(grids[chosen])[row]


def _checked(name: str, archive: ZipFile) -> ZipFile:
    packed, unpacked = (
        sum(getattr(m, size) for m in archive.infolist()) for size in ("compress_size", "file_size")
    )
    if unpacked > max(1e8, MAX_UNPACKED_RATIO * packed):
        raise InputError(
            f"{name} unpacks to {unpacked / 1e6:,.0f} MB, over {MAX_UNPACKED_RATIO} times its "
            "size, the limit. Save it as CSV."
        )
    return archive


def _is_xlsx(archive: ZipFile) -> bool:
    """Return whether this is the usual .xlsx. openpyxl finds no sheets in the "Strict" kind."""
    if "xl/workbook.xml" not in archive.namelist():
        return False
    with archive.open("xl/workbook.xml") as xml:
        return b"spreadsheetml/2006/main" in xml.read(BLOCK_BYTES)


def _formats(name: str, file: IO[bytes]) -> NumberFormats:
    from taxotext.io.tables.number_formats import NumberFormats  # openpyxl is slow to import

    return NumberFormats(name, file)


def _sheets(file: IO[bytes], head: bytes, formats: NumberFormats | None) -> Sheets:
    """Open a workbook of any kind. Only the usual .xlsx has its number formats read."""
    from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

    file.seek(0)
    book = CalamineWorkbook.from_filelike(file)
    merges = b"opendocument" not in head[:200]  # calamine cannot tell those of ODS
    sheet_named = cache(partial(book.get_sheet_by_name, load_merged_cells=merges))

    def value(cell: Any) -> object:
        return Formatted(cell.value, "") if type(cell) is CellError else whole(cell)

    def read(name: str, rows: int) -> tuple[Filled, list[Merge]]:
        if formats and formats.is_mostly_empty(name):
            return formats.applied(name, formats.values(name, rows)), []
        if not (sheet := sheet_named(name)).start:
            return {}, []
        filled: Filled = {}
        every: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
        for number, cells in enumerate(islice(every, rows), 1):
            placed = enumerate(cells, sheet.start[1] + 1)
            if row := {column: value(cell) for column, cell in placed if cell != ""}:
                filled[number] = row
        ranges = sheet.merged_cell_ranges if merges else []
        spans = [(left + 1, top + 1, bottom + 1) for (top, left), (bottom, _) in ranges]
        return formats.applied(name, filled) if formats else filled, spans

    return {
        each.name: (each.visible == SheetVisibleEnum.Visible, partial(read, each.name))
        for each in book.sheets_metadata
    }
