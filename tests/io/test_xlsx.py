"""Cells by calamine with their number formats, against openpyxl's own."""

import re
import zipfile
from datetime import datetime, time, timedelta

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from taxotext.io.tables.cells import Formatted
from taxotext.io.tables.number_formats import NumberFormats
from taxotext.io.tables.workbook import _sheets

CELLS = st.one_of(
    st.tuples(st.text("a <&é日", min_size=1) | st.booleans(), st.just("General")),
    st.tuples(st.integers(-(10**17), 10**17), st.sampled_from(["General", "000"])),
    st.tuples(st.floats(-1e20, 1e20), st.sampled_from(["General", "0.00"])),
    st.tuples(st.just(datetime(2021, 3, 4, 5, 6)), st.just("yyyy-mm-dd hh:mm")),
    st.tuples(st.just(time(5, 6)), st.just("hh:mm")),
    st.tuples(st.just(timedelta(hours=30)), st.just("[h]:mm")),
)


def read(path):
    with path.open("rb") as file:
        [(_, cells)] = _sheets(file, b"PK", NumberFormats(path.name, file)).values()
        return cells(100)[0]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.dictionaries(st.tuples(st.integers(0, 9), st.integers(0, 30)), CELLS), st.booleans())
def test_cells_are_what_openpyxl_reads(tmp_path_factory, cells, option):
    path = tmp_path_factory.mktemp("xlsx") / "a.xlsx"
    # In constant memory, texts are written in their cells and not in a shared list.
    with xlsxwriter.Workbook(path, {"constant_memory": option, "date_1904": option}) as book:
        sheet = book.add_worksheet()
        for place, (value, shown) in sorted(cells.items()):
            sheet.write(*place, value, book.add_format({"num_format": shown}))
    found = {
        (row, column): (c.value, c.number_format) if isinstance(c, Formatted) else (c, "General")
        for row, filled in read(path).items()
        for column, c in filled.items()
    }
    theirs = (cell for row in openpyxl.load_workbook(path).active for cell in row)
    assert found == {
        (c.row, c.column): (c.value, c.number_format) for c in theirs if c.value is not None
    }


@pytest.mark.parametrize("inline", [False, True])
def test_formatted_and_escaped_texts_and_cells_with_no_address(tmp_path, inline):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx", {"constant_memory": inline}) as book:
        sheet = book.add_worksheet()
        sheet.write_rich_string(0, 0, "a ", book.add_format({"bold": True}), "b", "c")
        sheet.write_row(0, 1, ["d\x01", "_x000D_"])
        sheet.write_formula(1, 0, '="e"', value="e")
    with zipfile.ZipFile(tmp_path / "a.xlsx") as old, zipfile.ZipFile(tmp_path / "b", "w") as new:
        for name in old.namelist():
            xml = old.read(name).replace(b"</r></", b'</r><rPh sb="0" eb="1"><t>guide</t></rPh></')
            new.writestr(name, re.sub(rb' r="\w+"', b"", xml))
    assert read(tmp_path / "b") == {1: {1: "a bc", 2: "d\x01", 3: "_x000D_"}, 2: {1: "e"}}
