"""Where a header starts and ends, and which of its words each name keeps."""

import csv
import io

import pytest
from odf import opendocument
from odf import table as odf_table
from odf.text import P

from tests.formats.excel.workbook_files import xlsx_bytes
from tests.formats.layout.grids import as_cell, as_workbook, names_of
from tests.formats.text_files import rows_of, tables_of

MILLS = "".join(f"Mill {chr(65 + at)},{40 + 3 * at},{7 + at % 3},{90 - at},{at % 5}.5\n" for at in range(8))
NAMES = "mill,men,women,flour,bran\n"


def _xlsx(rows, merged):
    def finish(book):
        for top, left, bottom, right in merged:
            book.worksheets()[0].merge_range(top, left, bottom, right, rows[top][left])

    return xlsx_bytes({"R & D": rows}, finish)


def _ods(rows, merged):
    file, book, sheet = io.BytesIO(), opendocument.OpenDocumentSpreadsheet(), odf_table.Table(name="R & D")
    # Empty rows and columns come first, each written once with a count.
    sheet.addElement(gap := odf_table.TableRow(numberrowsrepeated=3))
    gap.addElement(odf_table.TableCell())
    for number, row in enumerate(rows):
        sheet.addElement(line := odf_table.TableRow())
        line.addElement(odf_table.TableCell(numbercolumnsrepeated=2))
        for place, value in enumerate(row):
            cell = odf_table.TableCell()
            if value is not None:
                typed = (
                    {"valuetype": "string"}
                    if isinstance(value, str)
                    else {"valuetype": "float", "value": value}
                )
                cell = odf_table.TableCell(**typed)
                cell.addElement(P(text=str(value)))
            for top, left, bottom, right in merged:
                if (top, left) == (number, place):
                    cell.setAttribute("numberrowsspanned", bottom - top + 1)
                    cell.setAttribute("numbercolumnsspanned", right - left + 1)
                elif top <= number <= bottom and left <= place <= right:
                    cell = odf_table.CoveredTableCell()
            line.addElement(cell)
    book.spreadsheet.addElement(sheet)
    book.write(file)
    return file.getvalue()


@pytest.fixture(params=[_xlsx, _ods], ids=["xlsx", "ods"])
def with_merged(request):
    """The only table and its rows. Each merged area is its top, left, bottom and right, from 0."""

    def read(text, *merged):
        data = request.param([list(map(as_cell, row)) for row in csv.reader(io.StringIO(text))], merged)
        (table,) = tables_of(data, f"t.{request.param.__name__[1:]}")
        return table, rows_of(data, table)

    return read


@pytest.mark.parametrize(
    ("above", "names"),
    [
        (",Staff,,Output,\n", ["mill", "Staff men", "Staff women", "Output flour", "Output bran"]),
        (
            ",,,finely,\n,,,ground,coarse\n,young,,white,wheat\n",
            ["mill", "young men", "women", "finely ground white flour", "coarse wheat bran"],
        ),
        (",Clerk: Ada,,Round: second,\n", None),
        (",Column1,,Column3,\n", None),
        (",As they stood at the end of the year,,,\n", None),
    ],
    ids=["groups", "wrapped", "prompts", "made-up names", "a title"],
)
def test_a_row_above_a_full_set_of_names_joins_them_if_it_tells_them_apart(tables, above, names):
    ((table, rows),) = tables(above + NAMES + MILLS)
    assert (names_of(table), len(rows), table.doubts) == (names or NAMES.strip().split(","), 8, ())


def test_a_merged_group_names_just_the_columns_under_it(with_merged):
    table, _ = with_merged(",Staff,,,\n" + NAMES + MILLS, (0, 1, 0, 2))
    assert (names_of(table), table.doubts) == (["mill", "Staff men", "Staff women", "flour", "bran"], ())


def test_a_merged_group_names_a_column_that_has_no_name_of_its_own(with_merged):
    table, _ = with_merged(",Staff,,Output,\nmill,men,,flour,bran\n" + MILLS, (0, 1, 0, 2), (0, 3, 0, 4))
    assert names_of(table) == ["mill", "Staff men", "Staff", "Output flour", "Output bran"]


@pytest.mark.parametrize(("title", "left"), [(",Spring count,,,", 1), ("Spring count,,,,", 0)])
def test_what_is_merged_over_all_the_figures_is_a_title(with_merged, title, left):
    table, _ = with_merged(f"{title}\n{NAMES}{MILLS}", (0, left, 0, 4))
    assert names_of(table) == NAMES.strip().split(",")


def test_names_that_are_merged_down_say_where_a_header_of_words_ends(with_merged):
    shifts = "".join(f"Hand {chr(65 + at)},Saw {at},{at} h,{9 - at} h,{at + 2} h\n" for at in range(8))
    merged = (0, 0, 1, 0), (0, 1, 1, 1), (0, 2, 0, 4)
    table, rows = with_merged("Who,With,Worked,,\n,,Mo,Tu,We\n" + shifts, *merged)
    assert names_of(table) == ["Who", "With", "Worked Mo", "Worked Tu", "Worked We"]
    assert (len(rows), table.doubts) == (8, ())


def test_a_row_beside_names_that_are_merged_down_is_no_record(with_merged):
    merged = [(0, place, 1, place) for place in (1, 2, 3)]
    table, rows = with_merged("Kinds,men,women,flour,bran\nMills,,,,sifted\n" + MILLS, *merged)
    assert (names_of(table)[::4], len(rows), table.doubts) == (["Kinds Mills", "bran sifted"], 8, ())


def test_a_cell_that_is_merged_down_among_the_records_counts_in_each(with_merged):
    table, rows = with_merged(NAMES + MILLS.replace("Mill B", ""), (1, 0, 2, 0))
    assert (table.row_count, [row[0] for row in rows[:3]]) == (8, ["Mill A", "Mill A", "Mill C"])


def test_a_row_that_says_which_columns_have_codes_or_labels_is_no_record(tables):
    text = (
        "Axis,Position\nLabel,Label\nHow often,Yearly\nWeighed in,Sacks\nMill,Upper\nMill,Lower\nMill,New\n"
    )
    ((table, rows),) = tables(text)
    assert (names_of(table), len(rows), table.doubts) == (["Axis Label", "Position Label"], 5, ())


def test_a_term_that_is_its_own_description_is_a_record(tables):
    text = "Variable,Description\nCounty,County\nmen,Men at work\nflour,Sacks filled\nbran,Sacks left over\n"
    ((table, rows),) = tables(text)
    assert (len(rows), table.doubts) == (4, ())


def test_the_first_words_in_a_list_of_properties_are_values(tables):
    text = "setting,value\nproject,Delta\nproduct_id,Maps\n" + "".join(
        f"gap{at},{at * 3}\n" for at in range(12)
    )
    ((table, rows),) = tables(text)
    assert (names_of(table), len(rows)) == (["setting", "value"], 14)


def test_a_line_of_a_title_with_a_comma_in_it_is_no_header():
    days = "".join(f"2024-03-{day:02},{day % 4}.5\n" for day in range(1, 12))
    (table,) = tables_of(f"Upper Weir\nLevel, at noon\nMetres\nDate,Level\n{days}".encode(), "t.csv")
    assert (names_of(table), table.row_count, table.doubts) == (["Date", "Level"], 11, ())


def test_the_columns_numbers_above_their_names_are_left_out(tables):
    ((table, rows),) = tables("1,2\nupstream,downstream\n3.25,4.5\n")
    assert (names_of(table), len(rows), table.doubts) == (["upstream", "downstream"], 1, ())


def test_the_name_of_the_periods_may_stand_above_the_other_names(tables):
    days = "".join(f"2024-03-{day:02},{day % 4},{day * 2}\n" for day in range(1, 9))
    ((table, _),) = tables("Sacks filled,,\nDate,,\n,flour,bran\n" + days)
    assert names_of(table) == ["Date", "flour", "bran"]


def test_usual_names_head_a_table_that_has_more_columns_of_workings(tables):
    lines = "".join(f"Shop {at},card,{at}.5,{at},{at + 1},{at + 2},{at + 3},{at + 4}\n" for at in range(8))
    ((table, rows),) = tables("Customer,Payment type,Amount,,,,,\n\n" + lines)
    assert (names_of(table)[:3], len(rows)) == (["Customer", "Payment type", "Amount"], 8)


def test_on_a_sheet_a_full_row_that_starts_with_a_hash_is_no_comment():
    text = "# of mill,men,women,flour,bran\nNorth,,,,\n" + MILLS
    (table,) = tables_of(as_workbook(text), "t.xlsx")
    assert names_of(table)[:2] == ["# of mill", "men"]


def test_three_rows_of_words_over_a_first_column_of_figures_bring_no_question(tables):
    figures = "".join(f"{20 + 5 * at},{at}.5,{9 - at}.25\n" for at in range(8))
    ((table, rows),) = tables("Study,Ash2001,Elm2004\nWarmth,Rye_growth,Oat_growth\nwa,ryg,oag\n" + figures)
    assert (len(rows), table.doubts) == (8, ())


def test_an_empty_column_where_a_merged_name_starts_is_left_out(with_merged):
    body = "".join(f",{line}\n" for line in MILLS.splitlines())
    text = "Place,,Staff,,Output,\n,,men,women,flour,bran\n" + body
    table, _ = with_merged(text, (0, 0, 0, 1), (0, 2, 0, 3), (0, 4, 0, 5))
    assert names_of(table)[:2] == ["Place", "Staff men"]


def test_a_note_that_runs_from_the_first_column_into_a_merged_cell_names_nothing(with_merged):
    text = "Sacks,,,,,,\nsee,the log,,,,,too\n" + (NAMES + MILLS).replace("\n", ",oats,rye\n", 1)
    table, _ = with_merged(text.replace(".5\n", ".5,3,4\n"), (1, 1, 1, 4))
    assert names_of(table)[:3] == ["mill", "men", "women"]


def test_cells_may_be_merged_below_the_rows_where_a_header_is_looked_for(with_merged):
    text = "Mills\n\nAs counted\n\n" + NAMES + "".join(f"Mill {at},{at % 9},,3,4\n" for at in range(420))
    table, _ = with_merged(text, *((at, 1, at, 2) for at in range(5, 425)))
    assert (names_of(table)[0], table.row_count) == ("mill", 420)


def test_a_detail_that_stands_apart_is_not_asked_about_though_names_repeat(tables):
    ((table, rows),) = tables("Weighed in,,Sacks,,\n\nmill,count,flag,count,flag\n" + MILLS)
    assert (names_of(table)[:2], len(rows), table.doubts) == (["mill", "count"], 8, ())


def test_the_captions_of_a_table_that_is_printed_in_two_parts_are_no_groups(tables):
    ((table, _),) = tables(",Table 4: Staff,,Table 4: Staff (continued),\nmill,men,women,men,women\n" + MILLS)
    assert names_of(table)[:3] == ["mill", "men", "women"]


def test_one_unit_under_every_name_describes_each(tables):
    years = "".join(f"{1990 + at},Not Available,{at}.5,{9 - at}.25\n" for at in range(9))
    ((table, rows),) = tables("year,coal,wind,tide\n" + ",(Million tonnes)" * 3 + "\n" + years)
    assert (len(rows), [field.description for field in table.schema.fields[1:]]) == (
        9,
        ["(Million tonnes)"] * 3,
    )


def test_a_unit_that_is_merged_over_the_last_years_is_no_group():
    rows = [[None] * 6 + ["at the end of the year", None], [None, *range(2011, 2018)]]
    rows += [
        [month, *(100.5 + at * step % 7 for step in range(7))]
        for at, month in enumerate(["Hull", "Cork", "Vigo"], 1)
    ]
    (table,) = tables_of(_xlsx(rows, [(0, 6, 0, 7)]), "t.xlsx")
    assert names_of(table)[-2:] == ["2016", "2017"]


def test_several_rows_of_details_above_an_empty_row_are_no_groups(tables):
    details = "Breakdown,,Lines,,fields\nLayout,,Lines,,Zone and kind\n,,Columns,,Period\n,,,,\n"
    body = "".join(f"Zone {at},rural,{at + 40},{at * 7 % 9},{90 - at}\n" for at in range(8))
    ((table, rows),) = tables(details + "zone,kind,2014,2015,2016\n" + body)
    assert (names_of(table), len(rows)) == (["zone", "kind", "2014", "2015", "2016"], 8)


def test_labels_under_codes_are_header_though_a_last_column_has_neither(tables):
    rows = "".join(f"X{at}US,{letter} County,{900 + at * at},{at * 3}\n" for at, letter in enumerate("ABCDE"))
    ((table, found),) = tables(f"GEO_ID,NAME,B01_001E,\nid,Area Name,Estimate!!Total,\n{rows}")
    assert (len(found), table.doubts) == (5, ())


def test_a_row_of_digits_under_the_names_of_series_is_no_record(tables):
    rows = "".join(f"2020-{at:02}-01,{at}.5,{40 + at},7.25,{90 - at},3.5,{at}1\n" for at in range(1, 9))
    ((table, found),) = tables(f"when,oil,gas,tin,tea,rye,wax\nTransform:,5,5,2,1,5,6\n{rows}")
    assert (names_of(table)[:2], len(found)) == (["when", "oil"], 8)


def test_details_of_a_series_stand_above_its_date_and_value(tables):
    details = "TIN\nlin,Tonnes\nm,Monthly\n2020-01-01,2020-01-01 to 2020-08-01\nTin mined\nOffice of Mines\n"
    ((table, rows),) = tables(
        details + "date,value\n" + "".join(f"2020-0{at}-01,{at}.5\n" for at in range(1, 9))
    )
    assert (names_of(table), len(rows)) == (["date", "value"], 8)


def test_a_title_merged_over_a_list_of_pairs_is_no_record():
    rows = [["Cost of a mill", None], ["Cost of the stones", 40], ["Wheel", 7], ["Roof", 12], ["Sluice", 3]]
    (table,) = tables_of(_xlsx(rows, [(0, 0, 0, 1)]), "t.xlsx")
    assert table.row_count == 4


def test_names_merged_down_open_the_header_above_fuller_rows():
    rows = [
        ["Mill", None, None, "Hands", None],
        [None, "Mehl", "Kleie", "Leute", None],
        [None, "Flour", "Bran", "men", "women"],
        *([f"Mill {letter}", 90 - at, at + 0.5, 40 + at, 7] for at, letter in enumerate("ABCDEF")),
    ]
    (table,) = tables_of(_xlsx(rows, [(0, 0, 2, 0), (0, 3, 0, 4), (1, 3, 1, 4)]), "t.xlsx")
    assert (names_of(table)[::4], table.row_count) == (["Mill", "Hands Leute women"], 6)


def test_some_of_the_same_names_under_a_new_caption_head_a_new_table(tables):
    fewer = "".join(f"Mill {letter},{at + 2},{at + 11}\n" for at, letter in enumerate("WXYZ"))
    found = tables(f"Water mills\n{NAMES}{MILLS}\nWindmills\nmill,men,flour\n{fewer}")
    assert [(len(table.schema.fields), len(rows)) for table, rows in found] == [(5, 8), (3, 4)]


def test_two_names_that_repeat_across_a_row_head_a_table_under_its_caption(tables):
    rows = "".join(
        ",".join(f"{2000 + at + 5 * part},{at * part + 7}" for part in range(3)) + "\n" for at in range(5)
    )
    names = "year,sacks,year,sacks,year,sacks\n"
    found = tables(f"Flour ground\n{names}{rows}\nBran sold\n{names}{rows}")
    assert [len(rows) for _, rows in found] == [5, 5]


def test_some_of_the_same_names_over_other_columns_head_a_new_table(tables):
    means = "".join(f"{at + 2}.5,{at + 11}.25,{at}.5\n" for at in range(4))
    found = tables(f"{NAMES}{MILLS}\nwomen,flour,bran\n{means}")
    assert [(len(table.schema.fields), len(rows)) for table, rows in found] == [(5, 8), (3, 4)]
