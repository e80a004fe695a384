"""Whether a first row of words, or of a program's numbers, is a header."""

import pandas
import pytest

from tests.formats.layout.grids import answered, names_of, topics_of
from tests.formats.text_files import table_of

LANDS = "AD Andorra,AL Albania,AT Austria,BE Belgium,CY Cyprus,EE Estonia,FI Finland,IE Ireland,MT Malta"
CODES = LANDS.replace(",", "\n").replace(" ", ",") + "\n"
CODEBOOK = (
    "home_id,Household unique identifier\nperson_id,Number of the person\n"
    "weight,Survey weight\nvisit_date,Day of the visit\nhot_water,Has hot water\n"
)


@pytest.mark.parametrize("text", [CODES, CODEBOOK], ids=range(2))
def test_a_first_row_that_may_be_a_record_stays_one_and_is_asked_about(text):
    table = table_of(text)
    assert (table.row_count, topics_of(table)) == (text.count("\n"), ["header"])


@pytest.mark.parametrize(("header", "text"), [("ID,Name", CODES), ("field_name,description", CODEBOOK)])
def test_names_above_such_a_list_are_its_header(header, text):
    table = table_of(f"{header}\n{text}")
    assert (names_of(table), table.doubts) == (header.split(","), ())


@pytest.mark.parametrize("values", [[["oak", 1.5]], [["oak"]], [["2024-01-31", 7]]])
def test_pandas_numbers_head_columns_of_words_or_dates(values):
    table = table_of(pandas.DataFrame(values * 9).to_csv(index=False))
    assert (names_of(table), table.row_count, table.doubts) == (["0", "1"][: len(values[0])], 9, ())


@pytest.mark.parametrize("values", [[[0.53]], [[40, 7, 93, 12]]])
def test_over_figures_they_are_asked_about(values):
    table = table_of(pandas.DataFrame(values * 9).to_csv(index=False))
    assert (table.row_count, topics_of(table)) == (10, ["header"])


def test_a_zero_above_whole_numbers_is_a_value():
    table = table_of("".join(f"{n * n}\n" for n in range(12)))
    assert (table.row_count, table.doubts) == (12, ())


def test_first_rows_of_fractions_are_records_where_later_ones_have_fractions_too(tables):
    short = "".join(f"Horse {letter},{at + 1}/7,{at + 2}/9,{at + 3}/11\n" for at, letter in enumerate("ABC"))
    long = "".join(f"Horse {letter},{at + 6},{at + 8},{at + 9}\n" for at, letter in enumerate("DEFGHIJKL"))
    ((table, rows),) = tables(f"horse,north,south,west\n{short}Horse Y,13/2,5,6\n{long}Horse Z,40,50,60\n")
    assert (names_of(table), len(rows)) == (["horse", "north", "south", "west"], 14)
    assert not any(field.description for field in table.schema.fields)


def test_figures_that_could_only_be_years_of_the_next_century_are_no_header(tables):
    ((table, rows),) = tables(
        "Hull,2184,2189,2189\nCork,1363,1373,1387\nVigo,7420,7448,7464\nBrest,481,480,490\n"
    )
    assert (len(rows), names_of(table)[0]) == (4, "column_1")


def test_a_header_that_ends_with_a_sentence_over_nothing_is_asked_about(tables):
    first = "Level,low-high,As the harbour master judged it on the day of the call\n"
    text = first + "Call Date,When the ship came in,\nCargo,What it carried,\nFlag,Where it is registered,\n"
    ((table, rows),) = tables(text)
    assert (len(rows), topics_of(table)) == (3, ["header-rows"])
    assert len(tables(text, answered(table, yes=False))[0][1]) == 4


def test_a_code_that_differs_from_those_below_only_in_its_digits_is_a_record(tables):
    ((table, rows),) = tables("".join(f"CREW_POSITION_{number:03}\n" for number in range(7, 30)))
    assert (names_of(table), len(rows)) == (["column_1"], 23)


def test_a_first_record_that_rises_evenly_stays_one(tables):
    rows = "".join(
        f"Tank {at}," + ",".join(f"{at * step % 7}.5" for step in range(7)) + "\n" for at in range(1, 4)
    )
    ((table, found),) = tables(",2011,2012,2013,2014,2015,2016,2017\n" + rows)
    assert (names_of(table)[1:3], len(found)) == (["2011", "2012"], 3)


def test_rising_decimals_above_rows_that_do_not_rise_are_asked_about(tables):
    rows = "".join(
        ",".join(f"{10 + at * step * step * 37 % 23}.5" for step in range(1, 9)) + "\n" for at in range(1, 9)
    )
    text = "0.0,2.58,5.3,7.25,11.6,13.8,16.0,20.4\n" + rows
    ((table, found),) = tables(text)
    assert (len(found), topics_of(table)) == (9, ["header"])
    assert names_of(tables(text, answered(table, yes=True))[0][0])[1] == "2.58"


def _figures(at, count):
    return ",".join(str(100 + at * step * step * 37 % 83) for step in range(1, count + 1))


@pytest.mark.parametrize("scale", ["9,8,7,6,5,4", "0.5,1.5,2.5,3.5,4.5,5.5"])
def test_an_even_scale_names_the_columns_also_if_it_falls_or_has_decimals(tables, scale):
    rows = "".join(f"Tank {letter},{_figures(at, 6)}\n" for at, letter in enumerate("ABCDE", 1))
    ((table, found),) = tables(f"sunk to,{scale}\n{rows}")
    assert (names_of(table)[1:], len(found)) == (scale.split(","), 5)


def test_date_above_dates_is_a_header_whoever_the_other_columns_are_named_after(tables):
    days = "".join(f"2024-03-{day:02},,\n" for day in range(1, 10))
    ((table, rows),) = tables(f"Date,Port Ellen,George Town\n{days}")
    assert (names_of(table), len(rows)) == (["Date", "Port Ellen", "George Town"], 9)


def test_plain_words_above_a_programmers_words_are_names(tables):
    ((table, rows),) = tables("was,becomes\nold_mill,mill_north\nnew_mill,mill_south\nthe_weir,weir_east\n")
    assert (names_of(table), len(rows), table.doubts) == (["was", "becomes"], 3, ())


def test_the_first_entry_of_a_codebook_in_plain_words_stays_a_row(tables):
    entries = (
        "Hull length,Length of the hull in metres\nCrew,Size of the crew\nLaunched,When it was launched\n"
    )
    ((table, rows),) = tables(f"Owner,Owner name\n{entries}")
    assert (len(rows), topics_of(table)) == (4, ["header"])
    ((table, rows),) = tables(f"Variable name,Variable label\n{entries}")
    assert (len(rows), table.doubts) == (3, ())


def test_a_first_row_with_a_figure_over_figures_is_no_header_for_its_rare_words(tables):
    rows = "".join(f"pump-{letter},{40 + at},none,none,none\n" for at, letter in enumerate("bcdefghijk"))
    ((table, found),) = tables(f"pump-a,57,leaks,rusty,loud\n{rows}")
    assert (len(found), names_of(table)[0]) == (11, "column_1")


def test_a_code_that_is_also_a_usual_name_stays_in_its_list_beside_figures(tables):
    ((_, rows),) = tables("".join(f"{line},{at * at + 7}\n" for at, line in enumerate(CODES.split())))
    assert len(rows) == 9
