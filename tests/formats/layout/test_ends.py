"""Where a table starts and ends, in cases that a person would settle at a glance."""

from statistics import mean, median, stdev

import pytest

from tests.formats.layout.grids import names_of, topics_of
from tests.formats.text_files import table_of

TOWNS = ["Leeds", "York", "Bath", "Hull", "Derby", "Stoke", "Luton", "Wigan", "Ely", "Ripon"]
PEOPLE = [412, 187, 865, 240, 731, 158, 593, 326, 904, 279]
SHOPS = [31, 74, 18, 56, 89, 23, 47, 62, 15, 38]
TABLE = "Town,Side,People,Shops\n" + "".join(
    f"{town},{'north' if people % 2 else 'south'},{people},{shops}\n"
    for town, people, shops in zip(TOWNS, PEOPLE, SHOPS, strict=True)
)


def line(label, statistic):
    return f"{label},,{statistic(PEOPLE):.2f},{statistic(SHOPS):.2f}\n"


@pytest.mark.parametrize(
    "below",
    [
        line("", mean),
        line("", mean) + line("", stdev),
        line("Median", median),
        line("SD", stdev) + line("Mean", mean),
        line("Mean", mean) + line("SEM", stdev) + line("N", len),
        line("Average", mean) + line("STDEV", stdev) + "CV%,,60.2,54.7\n",
        line("Total", sum) + "%,,55.1,20.2\n",
        f"TOTAL,,{sum(PEOPLE) + 150},\n",
        "\nPeople,Number of residents\nShops,Number of outlets\n",
        "\nLegenda,,,\nP2010,Residents in that year,,\nS2010,Outlets in that year,,\n",
        "Source,Office of the census,,\n",
        "Notes,,,\nFigures are rounded,,,\n",
        "a Provisional\nb Revised figure\n",
        ",,p value,0.03\n",
        ",,#DIV/0!,0\n" * 4,
        "See footnotes at the end.,,,\n",
        "NA = not known,,,\n",
        "www.census.example,,,\n",
        ",,,0.21\n",
        ",,17.5,\n,,3,\n",
        "\u200b \u200b,,,\n",
        "\\1\\Provisional,,,\n",
        "Общий итог,,9000,12\n",
    ],
)
def test_statistics_and_notes_below_a_table_are_no_rows(tables, below):
    ((table, rows),) = tables(TABLE + below)
    assert (len(rows), topics_of(table)) == (len(TOWNS), [])


@pytest.mark.parametrize("last", ["SE,north,455,41\n", "N,south,10,10\n", ",,455,41\n", "Total,,9000,\n"])
def test_a_last_row_that_nothing_proves_to_be_a_statistic_stays(tables, last):
    ((_, rows),) = tables(TABLE + last)
    assert len(rows) == len(TOWNS) + 1


def test_a_source_below_one_series_is_no_row(tables):
    series = "".join(f"{town},{people}\n" for town, people in zip(TOWNS, PEOPLE, strict=True))
    ((table, rows),) = tables(f"Town,People\n{series}Fonte,Census office\n")
    assert (len(rows), topics_of(table)) == (len(TOWNS), [])


def test_the_notes_below_a_codebook_may_have_a_full_row(tables):
    fields = "".join(f"{town.lower()}_id,Number of the ward in {town},\n" for town in TOWNS)
    notes = "\nSources: the census,,\nAsk at the town hall,,\n\nChanges,,\nIn spring,Two wards were joined,\n"
    ((_, rows),) = tables(f"Field,Description,Remark\n{fields}{notes}")
    assert len(rows) == len(TOWNS)


def test_a_record_below_a_source_stays(tables):
    ((_, rows),) = tables(f"{TABLE},,,\nSource: the census,,,\nAs of spring,,,\nTruro,north,455,41\n")
    assert rows[-1][0] == "Truro"


def test_a_footnote_that_pandas_copied_into_each_column_is_no_row(tables):
    numbered = "".join(f"{at},{town},{PEOPLE[at]},{SHOPS[at]}\n" for at, town in enumerate(TOWNS))
    note = ",Shops are counted on the first day of spring" * 3
    ((table, rows),) = tables(f",Town,People,Shops\n{numbered}10{note}\n")
    assert (len(rows), topics_of(table)) == (len(TOWNS), [])


def test_series_of_readings_may_differ_in_length(tables):
    readings = "".join(f"{a / 7:.2f},{b / 9:.2f}\n" for a, b in zip(PEOPLE, SHOPS, strict=True))
    ((table, rows),) = tables(f"control,treated\n{readings},4.25\n,3.75\n,5.5\n")
    assert (len(rows), topics_of(table)) == (13, [])


@pytest.mark.parametrize("name", ["0", "Description"])
def test_one_name_beside_an_empty_corner_is_a_header(tables, name):
    fields = "".join(f"{town.lower()}_id,Number of the ward in {town}\n" for town in TOWNS)
    ((table, rows),) = tables(f",{name}\n{fields}")
    assert (names_of(table)[1], len(rows), topics_of(table)) == (name, len(TOWNS), [])


def test_a_codebook_keeps_its_first_entries_above_numbered_ones(tables):
    hours = "".join(f"{hour},Reading at that hour,kPa\n" for hour in range(24))
    ((table, rows),) = tables(f"Field,Explanation,Units\nSeason,Wet or dry,-\nDATE,Date,-\n{hours}")
    assert (names_of(table), len(rows)) == (["Field", "Explanation", "Units"], 26)


def test_lines_may_be_drawn_across_aligned_columns():
    years = "".join(f"{1950 + at}     {at / 7 - 1:5.2f}     {at / 9 - 1:5.2f}\n" for at in range(30))
    text = f"Level of the lake (m)\n{'-' * 32}\n\nYear Spring_level  Autumn(5)\n{'-' * 28}\n{years}"
    table = table_of(text.encode(), "lake.txt")
    assert (names_of(table), table.row_count) == (["Year", "Spring_level", "Autumn(5)"], 30)


def test_a_minus_sign_alone_is_a_missing_figure(tables):
    ((table, rows),) = tables(TABLE + "Truro,north,−,44\n")
    assert (len(rows), table.schema.fields[2].type.value, topics_of(table)) == (11, "integer", [])
