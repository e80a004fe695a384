import io
import re
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path
from random import Random

import openpyxl
import pytest
from msgspec.structs import replace
from msoffcrypto.format.ooxml import OOXMLFile

from catalog_gui.formats.excel.sheet import NoWorkbook
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import EMPTY
from catalog_gui.model.schema import FieldType, Schema
from catalog_gui.model.settings import Classifier
from tests.formats.binary_files import damaged
from tests.formats.excel.workbook_files import (
    WRITERS,
    cells_of,
    excel_95_bytes,
    rewritten,
    rows_of,
    tables_of,
    types_of,
    xls_bytes,
    xlsx_bytes,
)

each_kind = pytest.mark.parametrize("kind", WRITERS)
HEADER = ["item", "units", "price"]
ROWS = [[f"thing {letter}", number, number + 0.25] for number, letter in enumerate("abcdefgh", 1)]
TYPES = {"item": "string", "units": "integer", "price": "float"}
SHEET = "xl/worksheets/sheet1.xml"
VALUES = {
    "string": lambda rng: rng.choice(["Köln", "a & b", "漢字", "x<y"]),
    "integer": lambda rng: rng.randint(-(10**12), 10**12),
    "float": lambda rng: rng.randint(-9999, 9999) + 0.125,
    "boolean": lambda rng: rng.random() < 0.5,
    "date": lambda rng: date(1950, 1, 1) + timedelta(rng.randint(0, 30_000)),
    "timestamp": lambda rng: datetime(2020, 1, 1, 0, 0, 1) + timedelta(minutes=rng.randint(0, 10**6)),
    "time": lambda rng: time(rng.randint(1, 23), rng.randint(0, 59)),
}


def only_table(data, classifier=None):
    (table,) = tables_of(data, classifier)
    return types_of(table), rows_of(data, table)


@each_kind
def test_random_tables_come_back_wherever_they_lie(kind):
    for seed in range(25):
        rng = Random(seed)
        types = {f"name {letter}": rng.choice(list(VALUES)) for letter in "abcdef"[: rng.randint(3, 6)]}
        rows = [[VALUES[kind](rng) for kind in types.values()] for _ in range(rng.randint(4, 30))]
        rows[rng.randrange(1, len(rows))][rng.randrange(len(types))] = None
        margin = [None] * rng.choice([0, 0, 1, 7])
        above = rng.choice([[], [[], [], []], [["Quarterly report"], []], [["Report"], ["Prepared in May"]]])
        below = rng.choice([[], [[], ["Source: our own figures"]]])
        data = WRITERS[kind]({"Data": above + [margin + row for row in (list(types), *rows)] + below})
        assert only_table(data) == (types, rows), seed


@each_kind
def test_a_damaged_workbook_is_read_or_refused_but_raises_nothing_else(kind):
    rng, data, refused = Random(0), WRITERS[kind]({"Data": [HEADER, *ROWS]}), 0
    for _ in range(150):
        broken = damaged(rng, data)
        try:
            for table in tables_of(broken):
                rows_of(broken, table)
        except (Unreadable, NoWorkbook):
            refused += 1
    assert refused > 30


@each_kind
@pytest.mark.parametrize(("is_far_down", "is_far_right"), [(True, True), (True, False), (False, True)])
def test_a_stray_far_cell_changes_nothing(kind, is_far_down, is_far_right):
    last_row, last_column = (65_535, 255) if kind == "xls" else (1_048_575, 16_383)
    rows = [[*row, date(2024, 1, 2), True] for row in ROWS * 10]
    cells = cells_of([[*HEADER, "day", "paid"], *rows])
    cells[last_row if is_far_down else 3, last_column if is_far_right else 1] = 7
    assert only_table(WRITERS[kind]({"Data": cells})) == (TYPES | {"day": "date", "paid": "boolean"}, rows)


@pytest.mark.parametrize("kind", ["xlsx", "xlsb"])
def test_a_far_table_keeps_its_true_place(kind):
    cells = {
        (row + 500_000, column + 9000): cell for (row, column), cell in cells_of([HEADER, *ROWS]).items()
    }
    data = WRITERS[kind]({"Data": cells | {(0, 0): "Scroll down"}})
    (table,) = tables_of(data)
    assert (table.dialect.first_row, table.dialect.first_column, rows_of(data, table)) == (
        500_000,
        9000,
        ROWS,
    )


def test_cells_scattered_past_the_limit_are_refused():
    with pytest.raises(Unreadable, match="sheet size limit"):
        tables_of(WRITERS["xlsb"]({"Data": {(n, n): 1 for n in range(3000)}}))


def test_every_sheet_with_a_table_is_read_and_no_other():
    def finish(book):
        book.get_worksheet_by_name("Secret").hide()
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Sales!$B$2:$B$4"})
        book.add_chartsheet("Chart").set_chart(chart)

    sheets = {
        "Start": [["Exported from the shop"], ["Exported on Monday"]],
        "Form": [["Author:", "Ada"], ["Version:", 3]],
        "Sales": [HEADER, *ROWS],
        "Blank": [],
        "Secret": [HEADER, *ROWS[:2]],
        "Codes": [["code"], ["north"], ["south"]],
        "Template": [HEADER],
    }
    assert [(t.sheet, t.row_count, t.dialect.hidden) for t in tables_of(xlsx_bytes(sheets, finish))] == [
        ("Sales", 8, False),
        ("Secret", 2, True),
        ("Codes", 2, False),
        ("Template", 0, False),
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [HEADER, *ROWS, ["Total", 36, 38.0]],
        [HEADER, *ROWS[:4], [], [], *ROWS[4:]],
        [HEADER, *ROWS[:4], [], HEADER, *ROWS[4:]],
        [HEADER, *ROWS, [None, "words here"], ["and"], [None, None, "here"]],
        [HEADER, [*ROWS[0], None, "check this one"], *ROWS[1:]],
        [[row[0], None, *row[1:]] for row in (HEADER, *ROWS)],
        [HEADER, *([item, str(units), price] for item, units, price in ROWS[:3]), *ROWS[3:]],
    ],
    ids=["total", "gap", "header again", "scattered words", "remark", "spacer column", "numbers as text"],
)
def test_a_sheet_as_people_keep_it_reads_as_a_clean_one(rows):
    assert only_table(xlsx_bytes({"Data": rows})) == (TYPES, ROWS)


def test_tables_one_below_another_are_parted():
    staff = [["Ada", date(2020, 1, 2), True, 3], ["Bo", date(2021, 3, 4), False, 1]]
    rows = [["Stock"], HEADER, *ROWS, [], ["People"], [], ["name", "since", "driver", "grade"], *staff]
    data = xlsx_bytes({"Data": rows})
    assert [(table.sheet, rows_of(data, table)) for table in tables_of(data)] == [
        ("Data", ROWS),
        ("Data [table 2]", staff),
    ]


RATES = [["north", 1.5], ["south", 2.5], ["east", 3.5], ["west", 4.5]]


@pytest.mark.parametrize(("top", "left"), [(0, 4), (3, 6), (11, 0)], ids=["beside", "lower", "below"])
def test_a_small_table_near_another_is_its_own(top, left):
    small = {(row + top, n + left): cell for (row, n), cell in cells_of([["zone", "rate"], *RATES]).items()}
    data = xlsx_bytes({"Data": cells_of([HEADER, *ROWS]) | small})
    assert [rows_of(data, table) for table in tables_of(data)] == [ROWS, RATES]


def test_tables_with_one_header_side_by_side_are_parted():
    data = xlsx_bytes({"Data": [["Stock"], *([*row, None, *row] for row in (HEADER, *ROWS))]})
    assert [rows_of(data, table) for table in tables_of(data)] == [ROWS, ROWS]


def test_figures_past_a_spacer_belong_to_the_table_though_they_end_early():
    rows = [[*row, None, row[1] * 7, 0.5] for row in ROWS[:4]] + ROWS[4:]
    types, _ = only_table(xlsx_bytes({"Data": [[*HEADER, None, "sold", "share"], *rows]}))
    assert list(types) == [*HEADER, "sold", "share"]


def test_a_name_merged_down_over_three_header_rows_is_kept():
    rows = [
        [None, "Sales"],
        [None, "Home", None, "Abroad"],
        [None, *["Q1", "Q2"] * 2],
        *[["a", 1, 2, 3, 4]] * 3,
    ]
    data = xlsx_bytes({"Data": rows}, lambda book: book.worksheets()[0].merge_range("A1:A3", "Region"))
    assert list(only_table(data)[0]) == [
        "Region",
        *(f"Sales {market} {quarter}" for market in ("Home", "Abroad") for quarter in ("Q1", "Q2")),
    ]


@pytest.mark.parametrize("kind", ["xlsx", "xls"])
def test_a_long_text_is_read_in_a_few_cells_and_refused_in_thousands(kind):
    def book(count):
        return WRITERS[kind]({"Data": [["id", "terms"], *([n, "x" * 30_000] for n in range(count))]})

    assert tables_of(book(300))[0].row_count == 300
    with pytest.raises(Unreadable, match="repeated text limit"):
        tables_of(book(3000))


def test_a_long_text_that_an_ods_repeats_is_refused():
    cell = f'<table:table-cell office:value-type="string"><text:p>{"x" * 30_000}</text:p></table:table-cell>'
    more = f'<table:table-row table:number-rows-repeated="3000">{cell}</table:table-row></table:table>'
    data = WRITERS["ods"]({"Data": [HEADER]})
    with pytest.raises(Unreadable, match="repeated text limit"):
        tables_of(rewritten(data, "content.xml", lambda xml: xml.replace(b"</table:table>", more.encode())))


@pytest.mark.parametrize("part", ["xl/sharedStrings.xml", SHEET])
def test_a_slip_in_a_zip_header_costs_no_table(part):
    data = xlsx_bytes({"Data": [HEADER, *ROWS]})
    saved_at = zipfile.ZipFile(io.BytesIO(data)).getinfo(part).header_offset + 10
    assert only_table(data[:saved_at] + b"\1\1" + data[saved_at + 2 :]) == (TYPES, ROWS)


def test_an_ods_with_a_password_says_so():
    entry = b"<manifest:encryption-data/></manifest:manifest>"
    data = rewritten(WRITERS["ods"]({"Data": [HEADER]}), "content.xml", lambda xml: xml[::-1])
    data = rewritten(data, "META-INF/manifest.xml", lambda xml: xml.replace(b"</manifest:manifest>", entry))
    with pytest.raises(Unreadable, match="password"):
        tables_of(data)


def test_repeated_values_in_an_ods_are_all_counted_up_to_the_limit():
    def repeated(rows, columns):
        value = 'office:value-type="float" office:value="1"'
        cell = f'<table:table-cell {value} table:number-columns-repeated="{columns}"/>'
        more = f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row></table:table>'
        data = WRITERS["ods"]({"Data": [["a", "b", "c"], [2, 3, 4]]})
        return rewritten(data, "content.xml", lambda xml: xml.replace(b"</table:table>", more.encode()))

    assert tables_of(repeated(500, 3))[0].row_count == 501
    with pytest.raises(Unreadable, match="sheet size limit"):
        tables_of(repeated(1_000_000, 90))


def test_merged_cells_name_groups_of_columns_and_fill_their_rows():
    def finish(book):
        sheet = book.worksheets()[0]
        for area, text in {"A1:A2": "Region", "B1:C1": "Sales", "D1:E1": "Costs", "A3:A4": "North"}.items():
            sheet.merge_range(area, text)

    rows = [[], [None, "Q1", "Q2", "Q1", "Q2"], [None, 1, 2, 3, 4], [None, 5, 6, 7, 8], ["South", 9, 8, 7, 6]]
    types, read = only_table(xlsx_bytes({"Data": rows}, finish))
    assert list(types) == ["Region", "Sales Q1", "Sales Q2", "Costs Q1", "Costs Q2"]
    assert [row[0] for row in read] == ["North", "North", "South"]


def test_totals_that_are_formatted_as_a_table_under_another_are_no_table():
    def finish(book):
        sheet = book.worksheets()[0]
        sheet.add_table("A1:C9", {"data": ROWS, "columns": [{"header": h} for h in HEADER]})
        sums = {"data": [["Total rented", 9], ["Total", 36], ["Rate", 2]]}
        sheet.add_table("B10:C13", sums | {"columns": [{"header": "Total owned"}, {"header": "Column2"}]})

    assert [table.row_count for table in tables_of(xlsx_bytes({"Data": []}, finish))] == [len(ROWS)]


def test_an_overview_of_where_the_figures_come_from_is_no_table():
    about = [["Source", "Port office"], ["Survey period", 2021], ["Region", "Ayr"], ["Published by", "Us"]]
    data = xlsx_bytes({"Overview": about, "Data": [HEADER, *ROWS]})
    assert [table.sheet for table in tables_of(data)] == ["Data"]


def test_named_tables_are_read_as_the_workbook_bounds_them():
    def finish(book):
        sheet = book.worksheets()[0]
        sheet.add_table(
            "A3:C12", {"data": ROWS, "columns": [{"header": h} for h in HEADER], "total_row": True}
        )
        sheet.write_row("A12", ["All of it", 36, 38])
        years = [{"header": "2023"}, {"header": "2024"}]
        sheet.add_table("D3:E4", {"name": "Rates", "data": [[1, 2]], "columns": years})
        sheet.write_row("D5", [3, 4])  # Appended, as a program does, without growing the table.

    data = xlsx_bytes({"Data": [["Stock", "as of", "today", "by", "Ada"]]}, finish)
    assert [(table.sheet, types_of(table), rows_of(data, table)) for table in tables_of(data)] == [
        ("Data", TYPES, ROWS),
        ("Data [Rates]", {"2023": "integer", "2024": "integer"}, [[1, 2], [3, 4]]),
    ]


@pytest.mark.parametrize(("total", "count", "topics"), [(1020, 3, []), (1500, 4, ["total"])])
def test_a_total_within_a_named_table_is_left_out_or_asked_about(total, count, topics):
    def finish(book):
        data = [["Shell", 380], ["BP", 240], ["Exxon", 400], ["Total", total]]
        book.worksheets()[0].add_table("A1:B5", {"data": data, "columns": [{"header": h} for h in "ab"]})
        pages = {"data": [["Cover", "About us"], ["Data", "Sales"]], "columns": [{"header": h} for h in "xy"]}
        book.add_worksheet("Contents").add_table("A1:B3", pages)

    data = xlsx_bytes({"Data": []}, finish)
    (table,) = tables_of(data)
    assert (len(rows_of(data, table)), [doubt.topic for doubt in table.doubts]) == (count, topics)
    for doubt in table.doubts:
        (mended,) = tables_of(data, doubt.yes.laid_over(Classifier("mine")))
        assert (mended.row_count, mended.doubts) == (3, ())


@pytest.mark.parametrize("areas", [["A1:B9"], ["B1:B9"], ["A1:A9", "B1:C9"], ["C1:C9", "A1:A9"]])
def test_named_tables_that_cover_only_some_columns_give_the_whole_table(areas):
    def finish(book):
        for area in areas:
            names = HEADER["ABC".index(area[0]) : "ABC".index(area[3]) + 1]
            book.worksheets()[0].add_table(area, {"columns": [{"header": name} for name in names]})

    data = xlsx_bytes({"Data": [HEADER, *ROWS]}, finish)
    (table,) = tables_of(data)
    assert (types_of(table), rows_of(data, table)) == (TYPES, ROWS)


def test_a_named_table_drawn_below_the_header_takes_its_names_and_columns():
    def finish(book):
        book.worksheets()[0].add_table("B2:C9", {"header_row": False})

    data = xlsx_bytes({"Data": [HEADER, *ROWS]}, finish)
    (table,) = tables_of(data)
    assert (types_of(table), rows_of(data, table)) == (TYPES, ROWS)


def test_odd_last_rows_within_a_named_table_are_asked_about():
    def finish(book):
        data = [*([year, year % 7] for year in range(2000, 2012)), ["Change since 2000", 3]]
        book.worksheets()[0].add_table("A1:B14", {"data": data, "columns": [{"header": h} for h in "ab"]})

    data = xlsx_bytes({"Data": []}, finish)
    (table,) = tables_of(data)
    assert (table.row_count, table.doubts[0].topic) == (13, "end")
    assert tables_of(data, table.doubts[0].yes.laid_over(Classifier("mine")))[0].row_count == 12


def test_a_smaller_plain_table_beside_a_named_one_is_not_lost():
    def finish(book):
        sheet = book.worksheets()[0]
        sheet.add_table("A1:C9", {"data": ROWS, "columns": [{"header": h} for h in HEADER]})
        for number, row in enumerate(
            [["Port", "Fee"], *([port, 7] for port in ("Hull", "Cork", "Oslo", "Riga"))]
        ):
            sheet.write_row(number, 5, row)

    named, plain = tables_of(xlsx_bytes({"Data": []}, finish))
    assert (named.sheet, plain.sheet, plain.row_count) == ("Data", "Data [table 2]", 4)


def test_a_plain_table_below_a_named_one_is_not_lost():
    def finish(book):
        book.worksheets()[0].add_table("A1:C9", {"columns": [{"header": name} for name in HEADER]})

    ports = [["Port", "Fee"], *([port, 7] for port in ("Hull", "Cork", "Oslo", "Riga"))]
    data = xlsx_bytes({"Data": [HEADER, *ROWS, [], *ports]}, finish)
    assert [rows_of(data, table) for table in tables_of(data)] == [ROWS, ports[1:]]


def test_names_that_repeat_in_a_named_table_take_their_groups_from_above():
    def finish(book):
        names = ["School", "Total", "Heads", "Total ", "Heads "]
        data = [[f"School {at}", at, 1, 2 * at, 3] for at in range(9)]
        book.worksheets()[0].add_table(
            "A2:E11", {"data": data, "columns": [{"header": name} for name in names]}
        )

    (table,) = tables_of(xlsx_bytes({"Data": [[None, "Posts", None, "Teachers"]]}, finish))
    assert list(types_of(table)) == [
        "School",
        "Posts Total",
        "Posts Heads",
        "Teachers Total",
        "Teachers Heads",
    ]


def test_a_small_named_table_does_not_hide_the_plain_one_beside_it():
    def finish(book):
        book.worksheets()[0].add_table("F1:F3", {"name": "Sizes", "data": [["S"], ["L"]]})

    tables = tables_of(xlsx_bytes({"Data": [HEADER, *ROWS]}, finish))
    assert [(table.sheet, table.row_count) for table in tables] == [("Data", 8), ("Data [Sizes]", 2)]


def test_a_note_on_a_header_is_its_description_without_the_author():
    def finish(book):
        book.worksheets()[0].write_comment("C3", "Ada:\nNet, in euros", {"author": "Ada"})
        book.worksheets()[0].write_comment("B4", "About one value")

    (table,) = tables_of(xlsx_bytes({"Data": [["Prices"], [], HEADER, *ROWS]}, finish))
    assert [field.description for field in table.schema.fields] == [None, None, "Net, in euros"]


def test_a_note_in_the_old_format_is_a_description_too():
    (table,) = tables_of(xls_bytes({"Data": [HEADER, *ROWS]}, note=(0, 1, "Ada:\nIn boxes")))
    assert [field.description for field in table.schema.fields] == [None, "In boxes", None]


def test_formulas_give_their_cached_values_and_errors_are_empty():
    def finish(book):
        for row, value in enumerate([2.5, "#DIV/0!", 7.5], 1):
            book.worksheets()[0].write_formula(row, 3, "=B2*C2", value=value)

    types, rows = only_table(xlsx_bytes({"Data": [[*HEADER, "sum"], *ROWS[:3]]}, finish))
    assert (types["sum"], [row[3] for row in rows]) == ("float", [2.5, None, 7.5])


def test_one_value_far_down_decides_a_type_and_none_is_lost():
    rows = [[n, n, f"0{n}", n] for n in range(1, 2001)]
    rows[1500] = [1.5, "broken", "07", "n/a"]
    types, read = only_table(xlsx_bytes({"Data": [["a", "b", "zip", "d"], *rows]}))
    assert list(types.values()) == ["float", "string", "string", "integer"]
    assert (read[0], read[1500]) == ([1.0, "1", "01", 1], [1.5, "broken", "07", None])


@pytest.mark.parametrize("far_cell", [{}, {(65_535, 255): "x"}], ids=["calamine", "xlrd"])
def test_durations_and_dates_among_timestamps(far_cell):
    rows = [[timedelta(hours=30), date(2024, 1, 2)], [timedelta(hours=2), datetime(2024, 1, 3, 4, 5)]]
    types, read = only_table(xls_bytes({"Data": cells_of([["took", "at"], *rows]) | far_cell}))
    assert types == {"took": "duration", "at": "timestamp"}
    assert read == [[timedelta(hours=30), datetime(2024, 1, 2)], rows[1]]


def test_the_1904_date_system_gives_the_same_dates():
    data = xlsx_bytes({"Data": [["id", "day"], [1, date(2024, 1, 2)]]}, date_1904=True)
    assert only_table(data)[1] == [[1, date(2024, 1, 2)]]


@pytest.mark.parametrize(
    "change",
    [
        lambda xml: re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1"', xml),
        lambda xml: re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="A1:XFD1048576"', xml),
        lambda xml: re.sub(rb'<dimension ref="[^"]*"', b'<dimension ref="1:39"', xml),
        lambda xml: re.sub(rb' r="[A-Z]*[0-9]+"', b"", xml),
        lambda xml: xml.replace(
            b"</sheetData>", b'<row r="999999"><c r="ZZ999999" s="0"/></row></sheetData>'
        ),
    ],
    ids=["too small", "too large", "only rows", "no references", "far formatting"],
)
def test_what_a_sheet_says_of_its_size_does_not_matter(change):
    assert only_table(rewritten(xlsx_bytes({"Data": [HEADER, *ROWS]}), SHEET, change)) == (TYPES, ROWS)


def test_a_classifier_picks_sheets_rows_and_names():
    data = xlsx_bytes({"First": [HEADER, *ROWS], "Second": [["a", "b", "c"], [1, 2, 3], HEADER, *ROWS]})
    assert only_table(data, Classifier("c", sheets=("second",), skip_rows=2)) == (TYPES, ROWS)
    types, rows = only_table(data, Classifier("c", sheets=("First",), header=False, columns=("x", "y")))
    assert (list(types), rows[0]) == (["x", "y", "column_3"], HEADER)
    with pytest.raises(Unreadable, match="no sheet named Third"):
        tables_of(data, Classifier("c", sheets=("Third",)))


def test_the_manuals_classifier_works_in_a_scan(scan, write, tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "settings.md").read_text(encoding="utf-8")
    settings = tmp_path / "settings.toml"
    settings.write_text(manual[manual.index("[[classifier]]") :].partition("```")[0])
    ships = [["a", "b", "c"], [1, 2, 3], [4, 5, 6], HEADER, *ROWS]
    write("yearbook_2024.xlsx", xlsx_bytes({"Workings": [HEADER, *ROWS[:2]], "Ships": ships}))
    (dataset,) = scan("--settings", settings)["datasets"]
    assert (dataset["sheet"], dataset["row_count"]) == ("Ships", 8)
    assert {field["name"]: field["type"] for field in dataset["fields"]} == TYPES


def test_a_column_declared_as_text_is_read_as_text():
    data = xlsx_bytes({"Data": [HEADER, *ROWS]})
    (table,) = tables_of(data)
    as_text = Schema(tuple(replace(field, type=FieldType.STRING) for field in table.schema.fields))
    assert rows_of(data, replace(table, schema=as_text))[0] == ["thing a", "1", "1.25"]


@pytest.mark.parametrize("code_page", [65001, 367])
def test_an_old_workbook_that_states_the_wrong_code_page_keeps_its_letters(code_page):
    (table,) = tables_of(excel_95_bytes([["Año", "id"], [1, 2], [3, 4]], code_page))
    assert list(types_of(table)) == ["Año", "id"]


@pytest.mark.parametrize("code_page", [None, 1251, 1252])
def test_an_old_workbook_in_another_script_keeps_its_letters(code_page):
    rows = [["Наименование", "Количество"], ["Молоко сгущённое", 2], ["Хлеб пшеничный", 4], ["Чай", 7]]
    data = excel_95_bytes(rows, code_page, "cp1251")
    (table,) = tables_of(data)
    assert ([list(types_of(table)), *rows_of(data, table)], table.doubts) == (rows, ())


def test_an_old_workbook_whose_few_letters_leave_its_encoding_open_is_a_question():
    rows = [["town", "people"], ["Aydın", 2], ["Bursa", 4]]
    data = excel_95_bytes(rows, None, "cp1254")
    (doubt,) = tables_of(data)[0].doubts
    (table,) = tables_of(data, doubt.no.laid_over(Classifier("answer", files="*.xls")))
    assert (rows_of(data, table), table.doubts) == (rows[1:], ())


def test_a_password_is_named():
    locked = io.BytesIO()
    OOXMLFile(io.BytesIO(xlsx_bytes({"Data": [HEADER, *ROWS]}))).encrypt("secret", locked)
    with pytest.raises(Unreadable, match="password"):
        tables_of(locked.getvalue())


@each_kind
def test_a_workbook_cut_short_says_so(kind):
    data = WRITERS[kind]({"Data": [HEADER, *ROWS]})
    with pytest.raises(Unreadable, match="cut short"):
        tables_of(data[: len(data) // 2])


def test_a_workbook_with_no_cells_is_an_empty_file():
    with pytest.raises(Unreadable) as refusal:
        tables_of(xlsx_bytes({"Data": []}))
    assert refusal.value.failure == EMPTY


def test_other_zips_and_other_ole_files_are_no_workbooks():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as package:
        package.writestr("inner.xlsx", xlsx_bytes({"Data": [HEADER]}))
    document = xls_bytes({"Data": [HEADER]}).replace(
        "Workbook".encode("utf-16-le"), "Document".encode("utf-16-le")
    )
    for data in (archive.getvalue(), archive.getvalue()[:-30], document):
        with pytest.raises(NoWorkbook):
            tables_of(data)


def test_a_workbook_that_was_written_behind_its_old_self_is_read():
    old = {"Ships": [["Port", "Calls"], ["Ely", 5], ["Rye", 7]]}
    file = io.BytesIO(xlsx_bytes(old))
    file.seek(0, io.SEEK_END)
    book = openpyxl.load_workbook(io.BytesIO(file.getvalue()))
    book["Ships"].append(["Hull", 9])
    book.save(file)
    (table,) = tables_of(file.getvalue())
    assert rows_of(file.getvalue(), table) == [["Ely", 5], ["Rye", 7], ["Hull", 9]]


def test_a_row_with_only_a_space_of_no_width_is_empty():
    data = WRITERS["xlsx"]({"Trees": [["tree", "height"], ["ash", 12], ["elm", 9], ["\u200b"]]})
    assert [table.row_count for table in tables_of(data)] == [2]
