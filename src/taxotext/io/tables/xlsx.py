"""The cells of an .xlsx file, with their number formats.

calamine gives no formats and fills the space up to a stray cell, and openpyxl builds an object
for each cell and text. So openpyxl reads only the list of sheets and the styles.
"""

import re
from collections.abc import Callable
from datetime import datetime, time
from functools import cache
from typing import IO, Any
from xml.etree.ElementTree import Element, iterparse

from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from taxotext.io.tables.cells import Filled, Formatted, Merge, whole

_ROW, _VALUE, _INLINE, _SHARED, _TEXT, _RUN, _MERGE = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("row", "v", "is", "si", "t", "r", "mergeCell")
)
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_")  # of a control character, or of "_"


class Book(ExcelReader):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, read_only=True, data_only=True, keep_links=False)
        self.read()

    def read_strings(self) -> None:
        if (part := self.package.find(SHARED_STRINGS)) is not None:
            with self.archive.open(part.PartName[1:]) as xml:
                for _, element in iterparse(xml):
                    if element.tag == _SHARED:
                        self.shared_strings.append(_text(element))
                        element.clear()

    def cells(self, sheet: Any, rows: int) -> tuple[Filled, list[Merge]]:
        """Return the sheet's first so many `rows`, and if that is all of them, its merged cells."""
        filled: Filled = {}
        merges, number, value = [], 0, self._converter(sheet)
        with sheet._get_source() as xml:
            for _, element in iterparse(xml):
                if element.tag == _ROW:
                    if (number := int(float(element.get("r", number + 1)))) > rows:
                        break
                    row, column = {}, 0
                    for cell in element:
                        letters = cell.get("r", "").rstrip("0123456789")
                        column = column_index_from_string(letters) if letters else column + 1
                        if len(cell) and (found := value(cell)) != "":
                            row[column] = found
                    if row:
                        filled[number] = row
                    element.clear()
                elif element.tag == _MERGE:
                    left, top, _, bottom = range_boundaries(element.attrib["ref"])
                    if left and top:
                        merges.append((left, top, bottom))
        return filled, merges

    def _converter(self, sheet: Any) -> Callable[[Element], object]:
        """Return a function from a cell's element to its value, which is "" if it has none."""

        @cache
        def style(number: str) -> tuple[str, bool, bool]:
            shown = ReadOnlyCell(sheet, 1, 1, None, style_id=int(number or 0)).number_format
            return shown, is_date_format(shown), is_timedelta_format(shown)

        def convert(cell: Element) -> object:
            if (kind := cell.get("t", "n")) == "inlineStr":
                return "" if (inline := cell.find(_INLINE)) is None else _text(inline)
            if not (text := cell.findtext(_VALUE)):
                return ""
            if kind == "s":
                return self.shared_strings[int(text)]
            if kind == "b":
                return bool(int(text))
            if kind not in ("n", "d"):
                return Formatted(text, "") if kind == "e" else _unescaped(text)
            shown, is_date, is_duration = style(cell.get("s", ""))
            if kind == "d":
                return _dated(from_ISO8601(text), shown)
            number = int(text) if text.lstrip("-").isdecimal() else float(text)
            if is_date:
                try:
                    return _dated(from_excel(number, self.wb.epoch, is_duration), shown)
                except OverflowError, ValueError:
                    return Formatted("#VALUE!", "")
            is_plain = shown == "General" and abs(number) < 1e15
            return whole(number) if is_plain else Formatted(whole(number), shown)

        return convert


def _dated(value: object, shown: str) -> Formatted:
    if isinstance(value, datetime) and value.time() == time() and "h" not in shown.lower():
        value = value.date()
    return Formatted(value, shown)


def _text(element: Element) -> str:
    """Return a plain text, or a formatted one's runs joined, without any phonetic guide."""
    text = element.findtext(_TEXT, "")
    if not text or len(element) > 1:
        text += "".join(run.findtext(_TEXT, "") for run in element.findall(_RUN))
    return _unescaped(text)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text
