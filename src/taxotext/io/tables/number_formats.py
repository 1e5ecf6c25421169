"""What calamine does not give of an .xlsx file, from openpyxl: above all its number formats."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time
from typing import IO, Any

from openpyxl import load_workbook
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.utils.datetime import from_excel
from openpyxl.xml.constants import ARC_STYLE
from openpyxl.xml.functions import fromstring

from taxotext.errors import InputError
from taxotext.io.tables.cells import Filled, Formatted, whole

_PLAIN_FORMATS = {0, 49}  # General and Text, by their numbers in the standard
# These follow the reader's region, so the file has no pattern for them.
_DATES = dict.fromkeys([*range(27, 32), 36, *range(50, 55), 57, 58], "yyyy-mm-dd")
_DATES[14] = "m/d/yy"  # which XlsxWriter turns back into format 14
_UNCALCULATED = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>)?</c>'
)


class NumberFormats(ExcelReader):
    def __init__(self, name: str, file: IO[bytes]) -> None:
        super().__init__(file, read_only=True, data_only=True, keep_links=False)
        self.file = file
        try:
            self.read()
        except ValueError, TypeError, IndexError:
            raise InputError(
                f"{name} has styles that cannot be read, and they say how its numbers are shown. "
                "Open it and save it again, or save it as CSV."
            ) from None
        styles = self.archive.read(ARC_STYLE) if ARC_STYLE in self.valid_files else "<styleSheet/>"
        used = {style.numFmtId for style in Stylesheet.from_tree(fromstring(styles)).cellXfs.xf}
        self._has_formats = bool(used - _PLAIN_FORMATS)
        self._areas = {s.title: (s.max_row or 0) * (s.max_column or 0) for s in self.wb.worksheets}
        self._bytes = sum(member.file_size for member in self.archive.infolist())

    def read_strings(self) -> None:
        # They take most of the time, and are not needed.
        self.shared_strings: dict[int, str] = defaultdict(str)

    def applied(self, sheet: str, filled: Filled) -> Filled:
        """Return `filled` with its numbers and dates as `Formatted`, where that says more."""
        cells = (value for row in filled.values() for value in row.values())
        if all(type(value) is str for value in cells):
            return filled
        shown = _filled(self.wb[sheet], max(filled)) if self._has_formats else ()
        formats = {
            (c.row, c.column): (c.style_array.numFmtId, c.number_format)
            for c in shown
            if c.data_type in "nd"
        }
        for number, row in filled.items():
            for column, value in row.items():
                if not isinstance(value, (str, bool, Formatted)):
                    kind, pattern = formats.get((number, column), (0, "General"))
                    if kind in _DATES and isinstance(value, (int, float)) and 0 < value < 2e6:
                        value = from_excel(value, self.wb.epoch)
                    row[column] = _formatted(value, _DATES.get(kind, pattern))
        return filled

    def uncalculated(self, sheet: str) -> list[tuple[int, int]]:
        """Return the row and column of each formula that was saved without its value."""
        part = next(link.target for each, link in self.parser.find_sheets() if each.name == sheet)
        xml = self.archive.read(part)
        found = _UNCALCULATED.findall(xml) if b"<f" in xml else []
        return [coordinate_to_tuple(place.decode()) for place in found]

    def is_mostly_empty(self, sheet: str) -> bool:
        """Return whether a stray cell is so far off that calamine would fill gigabytes up to it."""
        return self._areas.get(sheet, 0) > max(self._bytes, 1 << 22)

    def values(self, sheet: str, rows: int) -> Filled:
        """Return the first so many rows of a sheet that `is_mostly_empty`."""
        filled: Filled = defaultdict(dict)
        for cell in _filled(load_workbook(self.file, read_only=True, data_only=True)[sheet], rows):
            is_error = cell.data_type == "e"
            filled[cell.row][cell.column] = (
                Formatted(cell.value, "") if is_error else whole(cell.value)
            )
        return dict(filled)


def _filled(sheet: Any, rows: int) -> Iterator[Any]:
    sheet.reset_dimensions()  # or each row is padded to the widest
    every = (cell for row in sheet.iter_rows(max_row=rows) for cell in row)
    return (cell for cell in every if cell.value is not None)


def _formatted(value: Any, shown: str) -> object:
    if type(value) is date and "h" in shown.lower():  # calamine drops a time of midnight
        value = datetime.combine(value, time())
    is_plain = shown == "General" and isinstance(value, (int, float)) and abs(value) < 1e15
    return value if is_plain else Formatted(value, shown)
