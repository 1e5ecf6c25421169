"""What a table's columns and cells carry, so that they can be written back as they came."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

# Only the filled cells, by row and then column from 1, so that a stray one costs nothing.
Filled = dict[int, dict[int, object]]
Merge = tuple[int, int, int]  # column, top row, bottom row

# Digits and punctuation alone, as in +49 30 123456 or -3%, can call nothing and name no cell.
_FORMULA = re.compile(
    r"'*\s*(?:[=＝]|(?![-+][-\d\s.,%()/]*(?:(?<=\d)[eE][-+]?\d+)?\Z)[-+@＋－＠].)", re.DOTALL
)
# Colours, padding, escapes and optional digits, none of which adds a zero.
_DECORATION = re.compile(r"\[[^]]*\]|[_*].|\\ $|\\|#,?")
_DIGITS = re.compile(r"(0+(?:[- ]0+)*)(?:\.(0+))?")


def guarded(text: str) -> str:
    """Return `text`, after an apostrophe if a spreadsheet could run it as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    """Return the text that `guarded` was given."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text) else text


def whole(cell: object) -> object:
    """Return 7 for a stored 7.0, as a spreadsheet shows it."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e18 else cell


class Column(str):
    """A column's unique name, with its heading as typed and its Arrow type, if it has one."""

    heading: str
    arrow_type: Any

    def __new__(cls, name: str, heading: str | None = None, arrow_type: Any = None) -> Column:
        column = super().__new__(cls, name)
        column.heading, column.arrow_type = name if heading is None else heading, arrow_type
        return column


class Choice(Column):
    """A column for a person to fill in. In a workbook it has a drop-down of the `choices`."""

    choices: list[str]
    hint: str


@dataclass(frozen=True)
class Formatted:
    """A workbook's number or date with its number format, or an error such as #N/A with none."""

    value: Any
    number_format: str

    def plain(self) -> object:
        """Return the value with the zeros that its format adds, as in 007 or 1.10, unrounded."""
        digits = _DIGITS.fullmatch(_DECORATION.sub("", self.number_format.partition(";")[0]))
        if not digits or not isinstance(self.value, (int, float)) or not 0 <= self.value < 1e15:
            return self.value
        pattern, places = digits[1], len(digits[2] or "")
        whole, _, fraction = f"{Decimal(f'{self.value:.15g}'):f}".partition(".")
        if len(fraction) > places:
            return self.value
        fraction = f".{fraction:0<{places}}" if places else ""
        if pattern == "0":
            return Decimal(whole + fraction) if places else self.value
        whole = whole.zfill(pattern.count("0"))
        extra = len(whole) - pattern.count("0")
        return whole[:extra] + pattern.replace("0", "{}").format(*whole[extra:]) + fraction

    def __str__(self) -> str:
        return str(self.plain()) if self.number_format else ""  # an error is no label or text
