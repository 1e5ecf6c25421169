"""A taxonomy from a file: SKOS, JSON, YAML, a table with a header, or lines with none.

A reading must account for the whole file. Where none is proven, the error asks which is meant.
"""

import csv
import io
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from taxotext.errors import InputError
from taxotext.files import PathLike
from taxotext.io.streams import Stream, endings, open_stream
from taxotext.io.tables.delimited import readings
from taxotext.io.tables.header import HEADER_WITHIN, Cells, InputTable
from taxotext.io.tables.reading import READERS, table_format
from taxotext.io.taxonomy_file.building import OPTIONS, Reading, question
from taxotext.io.taxonomy_file.headings import Columns, header_among
from taxotext.io.taxonomy_file.layouts import from_table
from taxotext.io.taxonomy_file.lines import FirstRowInDoubt, from_cells, from_lines, numbered_lines
from taxotext.io.taxonomy_file.nested import read_nested
from taxotext.io.taxonomy_file.skos import from_skos, rdf_format
from taxotext.io.taxonomy_file.table import as_table
from taxotext.taxonomy import LabelSyntax, Taxonomy

__all__ = ["Columns", "Reading", "read_file", "read_taxonomy"]

_SINGLE_QUOTES = re.compile(r"'[^']*'(?:([,;\t|]) ?'[^']*')+\s*")
_SHEET_MARKS = ("parent", "parent id", "code", "id", "level 1", "path", "category")


def read_taxonomy(
    path: PathLike | Stream, syntax: LabelSyntax, encoding: str | None = None
) -> Taxonomy:
    """Return the taxonomy in a file whose layout needs no option."""
    return read_file(path, syntax, encoding).taxonomy


def read_file(
    path: PathLike | Stream,
    syntax: LabelSyntax,
    encoding: str | None = None,
    columns: Columns | None = None,
    language: str | None = None,
) -> Reading:
    """Return the taxonomy and how it was read. `language` chooses among SKOS labels."""
    source = path if isinstance(path, Stream) else open_stream(path, encoding)
    name, columns, content = source.name, columns or Columns(), b"".join(source.blocks())

    def stream() -> Stream:
        return Stream(name, lambda: io.BytesIO(content), source.encoding)

    kind = table_format(source) or "csv"
    if kind not in ("xlsx", "parquet") and (rdf := rdf_format(source)):
        text = (line.rstrip("\r\n") for line in stream().lines())
        return from_skos(name, content if rdf == "xml" else "\n".join(text) + "\n", language)
    if (is_yaml := endings(name)[0] in (".yaml", ".yml")) or kind == "jsonl":
        return from_table(read_nested(stream(), is_yaml, columns), columns, syntax)
    if kind in ("csv", "tsv") and (
        quoted := _SINGLE_QUOTES.fullmatch("".join(source.preview()[:1]))
    ):
        rows = csv.reader(
            stream().lines(), delimiter=quoted[1], quotechar="'", skipinitialspace=True
        )
        return _from_grid(name, [row for row in enumerate(rows, 1) if any(row[1])], syntax, columns)
    if columns.named or kind == "parquet":
        return from_table(READERS[kind](stream(), columns.named), columns, syntax)
    if kind == "xlsx":
        return _from_workbook(lambda wanted: READERS[kind](stream(), wanted), syntax, columns)
    if found := header_among(readings(source.preview())):
        return from_table(READERS[kind](stream(), found[1]), columns, syntax)
    return _unheaded(from_lines, name, numbered_lines(stream().lines()), syntax, columns)


def _unheaded[Row](
    read: Callable[[str, list[tuple[int, Row]], LabelSyntax, Columns], Reading],
    name: str,
    rows: list[tuple[int, Row]],
    syntax: LabelSyntax,
    given: Columns,
) -> Reading:
    """Return the reading of rows that have no known header, unless their first could be one."""

    def attempt(header: bool | None) -> Reading:
        return read(name, rows[bool(header) :], syntax, replace(given, header=header))

    try:
        return attempt(given.header)
    except FirstRowInDoubt:
        doubt = f"{name}, row {rows[0][0]} is {str(rows[0][1])[:200]!r}, which could be a header."
        options = {"header": partial(attempt, True), "no-header": partial(attempt, False)}
        raise question(doubt, options) from None


def _from_grid(
    name: str, rows: list[tuple[int, Cells]], syntax: LabelSyntax, given: Columns
) -> Reading:
    found = header_among([[cells for _, cells in rows[:HEADER_WITHIN]]])
    if not (found or given.named):
        return _unheaded(from_cells, name, rows, syntax, given)
    (_, header), *below = rows[found[0] if found else 0 :]
    return from_table(as_table(name, header, below), given, syntax)


def _from_workbook(
    sheet: Callable[[list[str]], InputTable], syntax: LabelSyntax, given: Columns
) -> Reading:
    first = sheet([])
    rows: list[tuple[int, Cells]] = [(number, list(row.values())) for number, row in first.rows]
    top = [Columns.heading(column) for column in first.columns]
    rows.insert(0, (rows[0][0] - 1 if rows else 1, top))
    if not header_among([[cells for _, cells in rows[:HEADER_WITHIN]]]):
        for mark in _SHEET_MARKS:  # the first sheet may hold only notes
            table = None
            with suppress(InputError):
                table = sheet([mark])
            if table and header_among([[table.columns]]):
                return from_table(table, given, syntax)
        if rows[0][0] > 1:  # the rows above it may be titles, or categories
            raise InputError(f"{first.name} has no header that is known, but {top[:6]}. {OPTIONS}")
    return _from_grid(first.name, rows, syntax, given)
