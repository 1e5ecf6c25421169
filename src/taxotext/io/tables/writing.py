"""Writing records as they come, in the format that the file's name asks for."""

import base64
import csv
import io
import json
import math
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, partial
from numbers import Integral, Real
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryDirectory
from typing import IO, Any

from taxotext.errors import InputError
from taxotext.files import PathLike, atomic
from taxotext.io.streams import COMPRESSIONS, endings
from taxotext.io.tables.cells import Formatted, guarded
from taxotext.io.tables.looks import finish_sheet, fit_row, lay_out
from taxotext.io.tables.parquet import python_type
from taxotext.limits import EXCEL_CHARACTERS, EXCEL_COLUMNS, EXCEL_ROWS

Records = Sequence[Mapping[str, object]]
Write = Callable[[Sequence[str], Records], None]

_encode = json.JSONEncoder(ensure_ascii=False).encode
_DATE_FORMATS = {
    datetime: "yyyy-mm-dd hh:mm:ss",
    date: "yyyy-mm-dd",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}


def output_format(path: PathLike | None, default: str = "csv") -> str:
    """Return the format that `path` names, or `default` for standard output."""
    if path is None or str(path) == "-":
        kind, compression = default, ""
    else:
        extension, compression = endings(path)
        kind = extension.removeprefix(".").replace("ndjson", "jsonl")
    if kind not in _WRITERS or (compression and kind in ("xlsx", "parquet")):
        raise InputError(
            f"Cannot write {path or kind} in that format. Choose .csv, .tsv or .jsonl "
            "(each also with .gz, .bz2 or .xz), .parquet or .xlsx."
        )
    return kind


@contextmanager
def open_writer(path: PathLike | None, format: str = "csv") -> Iterator[Write]:
    """Yield `write(columns, records)`, to call for each block. `format` is for standard output.

    The file appears only if the block succeeds. Except in JSON Lines, the first call fixes the
    columns.
    """
    kind = output_format(path, format)
    with ExitStack() as stack:
        if path is None or str(path) == "-":
            sys.stdout.flush()
            file: IO[bytes] = sys.stdout.buffer
        else:
            try:
                file = stack.enter_context(stack.enter_context(atomic(path)).open("wb"))
            except OSError as error:
                raise InputError(f"{path} cannot be written: {error.strerror}.") from None
            if compression := endings(path)[1]:
                module = COMPRESSIONS[compression][1]
                # gzip would record the scratch file's name and the time.
                packed = (
                    module.GzipFile("", "wb", 6, file, 0)
                    if compression == ".gz"
                    else module.open(file, "wb")
                )
                file = stack.enter_context(packed)
        header: list[str] = []
        append: Callable[[Records], None] | None = None

        def write(columns: Sequence[str], records: Records) -> None:
            nonlocal append
            late = [column for column in columns if column not in header]
            if late and append and kind != "jsonl":
                raise InputError(
                    f"The column {late[0]!r} first appears after the header was written. "
                    "Give it in the first row too, or write JSON Lines."
                )
            header.extend(late)
            append = append or stack.enter_context(_WRITERS[kind](file, header))
            append(records)
            sys.stdout.flush()  # the reader of a pipe may be waiting for these rows

        yield write
        write([], [])
        file.flush()


def write_records(path: PathLike, records: Records, columns: Sequence[str] | None = None) -> None:
    with open_writer(path) as write:
        write(list(records[0] if columns is None else columns), records)


def _plain(value: Any) -> Any:
    """Return `value` as one of JSON's types, or a Decimal. What it holds is left as it is."""
    if isinstance(value, float):  # first, since the abstract types below are slow to check
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, (str, bool, list, tuple, Decimal, Mapping)):
        return value
    if isinstance(value, Formatted):
        return _plain(value.plain())
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return _plain(float(value))
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    try:
        return value.decode() if isinstance(value, bytes) else str(value)
    except UnicodeDecodeError:
        return base64.b64encode(value).decode()


def _json(value: object) -> str:
    """Return `value` as JSON, with every digit of a Decimal, which `json` cannot write."""
    plain = _plain(value)
    if isinstance(plain, (str, bool)) or plain is None:
        return _encode(plain)
    if isinstance(plain, (list, tuple)):
        return "[" + ", ".join(map(_json, plain)) + "]"
    if isinstance(plain, Mapping):
        pairs = (f"{_encode(str(key))}: {_json(item)}" for key, item in plain.items())
        return "{" + ", ".join(pairs) + "}"
    return f"{plain:f}" if isinstance(plain, Decimal) and -30 < plain.adjusted() < 0 else str(plain)


def _text(value: object) -> str:
    plain = _plain(value)
    return (plain or "") if plain is None or isinstance(plain, str) else _json(plain)


def _exact(value: Any) -> Any:
    """Return `value` with each Decimal as a float, or as text if a float would round it."""
    if isinstance(value, Formatted):
        value = value.plain()
    if isinstance(value, Decimal):
        return float(value) if Decimal(repr(float(value))) == value else _text(value)
    return [_exact(item) for item in value] if isinstance(value, list) else value


def _headings(columns: list[str]) -> Records:
    return [{column: getattr(column, "heading", column) for column in columns}]


class _Unrounded(float):
    """Keeps its 17 digits where XlsxWriter would format 16."""

    def __format__(self, spec: str) -> str:
        return repr(float(self)).upper().removesuffix(".0")


@contextmanager
def _delimited(separator: str, file: IO[bytes], columns: list[str]) -> Iterator[Any]:
    def append(records: Records) -> None:
        text = io.StringIO()
        rows = ([guarded(_text(record.get(column))) for column in columns] for record in records)
        csv.writer(text, delimiter=separator).writerows(rows)
        file.write(text.getvalue().encode(errors="replace"))

    append(_headings(columns))
    yield append


@contextmanager
def _json_lines(file: IO[bytes], columns: list[str]) -> Iterator[Any]:
    def append(records: Records) -> None:
        rows = ({key: row[key] for key in columns if key in row} for row in records)
        file.write("".join(_json(row) + "\n" for row in rows).encode(errors="replace"))

    yield append


@contextmanager
def _parquet(file: IO[bytes], columns: list[str]) -> Iterator[Any]:
    import pyarrow as pa
    from pyarrow import parquet

    writer: Any = None

    def array(column: str, records: Records) -> Any:
        """Return the column as an Arrow array of its input's or first block's type, or text."""
        values = [record.get(column) for record in records]
        if (given := getattr(column, "arrow_type", None)) is not None:
            return pa.array(values, python_type(given)).cast(given)
        kind = writer.schema.field(column).type if writer else None
        try:
            if kind != pa.string():
                # A workbook's empty cell is "", whatever the type of its column.
                typed = kind is not None or not all(isinstance(v, str | None) for v in values)
                found = pa.array([None if typed and v == "" else _exact(v) for v in values])
                # An empty first block says nothing about the type.
                unknown = {pa.null(): pa.string(), pa.list_(pa.null()): pa.list_(pa.string())}
                # Arrow would drop a struct's new keys, turn the text 007 into 7, or drop a time.
                retyped = kind is not None and found.type == pa.string()
                timed = pa.types.is_date(found.type) and datetime in map(type, map(_exact, values))
                if "struct" not in str(found.type) and not retyped and not timed:
                    return found.cast(kind or unknown.get(found.type, found.type))
        except pa.ArrowException, OverflowError:
            pass
        if kind not in (None, pa.string()):
            raise InputError(
                f"The column {column!r} begins as {kind} and then changes type, which Parquet "
                "cannot hold. Write JSON Lines or CSV."
            )
        return pa.array([None if value is None else _text(value) for value in values], pa.string())

    def append(records: Records) -> None:
        nonlocal writer
        table = pa.table({column: array(column, records) for column in columns})
        writer = writer or stack.enter_context(parquet.ParquetWriter(file, table.schema))
        if records:
            writer.write_table(table)

    with ExitStack() as stack:
        yield append


def _is_excel_date(value: object) -> bool:
    """Return whether Excel can hold `value` as a date: no zone, whole milliseconds, after 1900."""
    return (
        type(value) in _DATE_FORMATS
        and getattr(value, "tzinfo", None) is None
        and getattr(value, "microsecond", 0) % 1000 == 0
        and getattr(value, "year", 1901) > 1900
    )


@contextmanager
def _excel(file: IO[bytes], columns: list[str]) -> Iterator[Any]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    row = 0
    widths: list[int] = []

    def refuse(what: str, limit: int) -> InputError:
        return InputError(f"Excel holds at most {limit:,} {what}. Write CSV or Parquet instead.")

    def put(column: int, value: object) -> None:
        shown = None
        if isinstance(value, Formatted):
            value, shown = value.value, value.number_format
        plain = _plain(_exact(value))
        if isinstance(plain, bool):
            sheet.write_boolean(row, column, plain)
        elif isinstance(plain, float) or (isinstance(plain, int) and (shown or abs(plain) < 1e15)):
            sheet.write_number(row, column, _Unrounded(plain), style(shown))
        elif _is_excel_date(value):
            sheet.write_datetime(row, column, value, style(shown or _DATE_FORMATS[type(value)]))
        elif len((text := _text(value)).encode("utf-16-le", "replace")) > 2 * EXCEL_CHARACTERS:
            raise refuse(
                f"characters in a cell (an emoji is two), and row {row + 1} has more",
                EXCEL_CHARACTERS,
            )
        elif text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would copy this into the sheet as markup.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        elif text:
            whole = text.encode(errors="replace").decode()  # half of an emoji is no character
            sheet.write_string(row, column, whole, None if row else heading)

    def append(records: Records) -> None:
        nonlocal row
        if not row:  # the first block shows how wide the columns should be
            sample = [[_text(record.get(name)) for record in records[:200]] for name in columns]
            widths.extend(lay_out(book, sheet, columns, sample))
            records = [*_headings(columns), *records]
        if row + len(records) > EXCEL_ROWS:
            raise refuse("rows", EXCEL_ROWS)
        for record in records:
            fit_row(sheet, row, map(record.get, columns), widths)
            for place, column in enumerate(columns):
                put(place, record.get(column))
            row += 1

    if len(columns) > EXCEL_COLUMNS:
        raise refuse("columns", EXCEL_COLUMNS)
    with TemporaryDirectory() as scratch:
        packed = Path(scratch, "book.xlsx")
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        try:
            with Workbook(packed, options) as book:
                sheet = book.add_worksheet()
                style = cache(
                    lambda shown: book.add_format(
                        {"num_format": shown or "General", "valign": "top"}
                    )
                )
                heading = book.add_format({"bold": True, "bg_color": "#E7ECF2", "bottom": 1})
                yield append
                finish_sheet(book, sheet, columns, row)
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
        with packed.open("rb") as finished:
            copyfileobj(finished, file)


_WRITERS: dict[str, Callable[..., Any]] = {
    "csv": partial(_delimited, ","),
    "tsv": partial(_delimited, "\t"),
    "jsonl": _json_lines,
    "parquet": _parquet,
    "xlsx": _excel,
}
