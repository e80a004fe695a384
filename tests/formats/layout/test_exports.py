"""Layouts that well-known programs and publishers write."""

import pytest

from tests.formats.excel.workbook_files import xlsx_bytes
from tests.formats.layout.grids import names_of
from tests.formats.layout.test_ends import PEOPLE, SHOPS, TABLE, TOWNS
from tests.formats.text_files import rows_of, table_of, tables_of

RECORDS = list(zip(TOWNS, PEOPLE, SHOPS, strict=True))
FIGURES = "".join(f"{town},{people},{shops}\n" for town, people, shops in RECORDS)
REMARK = "Say here in a few plain words what this field is to hold"


def test_the_numbers_of_models_head_a_table_of_regressions(tables):
    rows = "Age,0.12**,0.31*\n,(2.10),(1.75)\nPay,0.55,0.42\n,(0.91),(0.66)\nN,120,118\n"
    ((table, found),) = tables(",(1),(2)\n,All firms,Small firms\n" + rows)
    assert (names_of(table)[1:], len(found)) == (["(1) All firms", "(2) Small firms"], 5)


def test_the_name_of_an_axis_below_the_periods_is_no_record(tables):
    ((_, rows),) = tables("time,2020-Q1,2020-Q2\ngeo (Labels),,\n" + FIGURES)
    assert len(rows) == len(TOWNS)


@pytest.mark.parametrize(("last", "count"), [("Cat,Gato", 4), ("German,Alemán", 5)])
def test_languages_name_the_columns_of_a_glossary_but_not_of_a_list_of_languages(tables, last, count):
    ((_, rows),) = tables(f"English,Spanish\nHorse,Caballo\nDog,Perro\nBird,Ave\n{last}\n")
    assert len(rows) == count


def test_the_total_of_a_form_that_is_not_filled_in_is_left_out(tables):
    ((_, rows),) = tables("Name,Amount,Count\n" + "".join(f"{town},0,0\n" for town in TOWNS) + "Total,0,0\n")
    assert len(rows) == len(TOWNS)


def test_a_group_does_not_reach_the_keys_of_the_table_beside_it(tables):
    rows = "".join(
        f"{town},{people},{shops},,{town}ton,{shops},{people}\n" for town, people, shops in RECORDS
    )
    found = tables(",People,Shops,,,People,Shops\nTown,all ages,open now,,Town,all ages,open now\n" + rows)
    assert not [name for table, _ in found for name in names_of(table) if name.endswith(" Town")]


@pytest.mark.parametrize(
    ("first", "again"),
    [
        ("Town,Side,People,Shops", "\ufeffTown,Side,People,Shops"),
        ('"Town",Side,People,Shops', '\ufeff"Town",Side,People,Shops'),
        ("Town,Side,People,Shops,,", "Town,Side,People,Shops"),
    ],
)
def test_the_header_of_a_file_that_was_joined_on_is_no_record(first, again):
    records = TABLE.partition("\n")[2]
    content = f"{first}\n{records}{again}\n{records}".encode()
    table = table_of(content)
    assert table.row_count == len(rows_of(content, table)) == 2 * len(TOWNS)


def test_a_caption_that_is_merged_over_all_columns_is_no_part_of_their_names():
    def merge(book):
        sheet = book.worksheets()[0]
        sheet.merge_range(1, 0, 1, 2, "LARGE TOWNS")

    content = xlsx_bytes({"Data": [["Town", 2019, 2020], [], ["Northern ones"], *RECORDS]}, merge)
    assert names_of(table_of(content, "t.xlsx")) == ["Town", "2019", "2020"]


@pytest.mark.parametrize("line", [[["_", "|", "_", "|", "_"]], []])
def test_typed_lines_are_neither_names_nor_values(line):
    header = [
        [None, "|", "Census"],
        ["Town", "|", "_", "_", "_"],
        [None, "|", "All", "|"],
        [None, "|", "people", "|", "Shops"],
    ]
    rows = [[town, "|", people, "|", shops] for town, people, shops in RECORDS]
    content = xlsx_bytes({"Data": [*header, *line, *rows[:5], [None, "|", None, "|"], *rows[5:], *line]})
    table = table_of(content, "t.xlsx")
    assert names_of(table) == ["Town", "Census All people", "Census Shops"]
    assert table.row_count == len(rows_of(content, table)) == len(TOWNS)


COVER = [
    ["Model input", None, None, None, REMARK],
    *([term, f"{term} text", None, None, REMARK] for term in ("Made by", "Made for", "Made in", "Made of")),
    ["Made as", "Whole", "Part", "Rest", REMARK],
]
SUMMARY = [
    ["Numbers Sheet Name", "Numbers Table Name", "Excel Worksheet Name"],
    *(row for town in TOWNS for row in ([town], [None, "Table 1", town])),
]


@pytest.mark.parametrize(
    ("name", "rows", "count"),
    [("Cover", COVER, 1), ("Export Summary", SUMMARY, 1), ("Cover", [["Plot", "Moss", "Fern"], *RECORDS], 2)],
)
def test_a_first_sheet_that_only_introduces_the_others_is_no_table(name, rows, count):
    content = xlsx_bytes({name: rows, "Data": [["Town", "People", "Shops"], *RECORDS]})
    assert len(tables_of(content, "t.xlsx")) == count
