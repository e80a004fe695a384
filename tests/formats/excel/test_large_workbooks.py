import io
from random import Random

import pytest
import xlsxwriter

from catalog_gui.formats.excel.workbook import workbook_rows
from catalog_gui.model.errors import Unreadable
from tests.formats.excel.workbook_files import rows_of, tables_of

ROWS = 9000


@pytest.fixture(autouse=True)
def large_from_a_megabyte(monkeypatch):
    monkeypatch.setattr("catalog_gui.formats.excel.opening._SMALLEST_SHEET_BYTES", 2**20)


def large_workbook(*, merged=False, stray=None, seed=0, **options):
    chance, file = Random(seed), io.BytesIO()
    rows = [[f"ref {chance.randrange(10**12)}", "north", n, chance.randrange(10**9) / 8] for n in range(ROWS)]
    with xlsxwriter.Workbook(file, options) as book:
        sheet = book.add_worksheet("Sales")
        sheet.write(0, 0, "Sales of the year")
        for number, row in enumerate([["reference", "region", "units", "price"], *rows], 2):
            sheet.write_row(
                number, 0, [None if merged and number == 4 and n == 1 else cell for n, cell in enumerate(row)]
            )
        if merged:
            sheet.merge_range("B4:B5", "north")
        if stray:
            sheet.write(stray, "x")
    return file.getvalue(), rows


@pytest.mark.parametrize("options", [{}, {"merged": True}, {"constant_memory": True}, {"stray": "XFD8000"}])
def test_the_first_rows_and_the_rest_join_without_a_gap(options):
    data, rows = large_workbook(**options)
    (table,) = tables_of(data)

    assert list(map(list, rows_of(data, table))) == rows


def test_the_first_rows_come_without_the_rest_being_loaded(monkeypatch):
    data, rows = large_workbook()
    (table,) = tables_of(data)
    monkeypatch.setattr("catalog_gui.formats.excel.cells._MAX_UNPACKED_BYTES", 2**20)
    batches = workbook_rows(io.BytesIO(data), table)

    assert next(batches)["reference"].to_pylist() == [row[0] for row in rows[:1000]]
    with pytest.raises(Unreadable, match="workbook size"):
        list(batches)


def test_a_workbook_too_large_to_scan_again_shows_that_it_was_swapped():
    (table,) = tables_of(large_workbook()[0])

    with pytest.raises(Unreadable, match="replaced since the scan"):
        rows_of(large_workbook(seed=1)[0], table)
