"""Columns that touch are parted where the header or the values settle it."""

import pytest

from tests.formats.layout.grids import answered, topics_of
from tests.formats.text_files import fields_of, read, refusal_of, rows_of, table_of, tables_of

PLACES = ["Ely", "Rye", "Leeds", "Bath", "York", "Wolverhampton", "Hull", "Derby"] * 2


@pytest.mark.parametrize(
    ("header", "line", "fields"),
    [
        ("place        county    height", "{0:13}Kent{1:12}", "place:string county:string height:integer"),
        ("id   place            height", "7{1:04}{0:13}{1:10}", "id:integer place:string height:integer"),
        ("year  id    place", "1999017{1:03}  {0}", "year:integer id:integer place:string"),
    ],
)
def test_the_header_parts_columns_that_touch(header, line, fields):
    text = "\n".join([header, *(line.format(place, at) for at, place in enumerate(PLACES)), ""])
    found, rows = read(text, "places.txt")
    assert (found, len(rows), table_of(text, "places.txt").doubts) == (fields, len(PLACES), ())
    assert all(place in row for place, row in zip(PLACES, rows, strict=True))


def test_figures_that_fill_their_columns_need_no_header():
    rows = [(1990 + at, 1.5 * at, -999.9 if at % 5 == 2 else 2.5, 3.5) for at in range(20)]
    text = "".join(f"{year}{one:7.1f}{two:6.1f}{three:7.1f}\n" for year, one, two, three in rows)
    assert read(text, "rain.dat")[1] == rows


def test_a_name_of_two_words_does_not_part_its_values():
    text = "place name       height\n" + "".join(f"{place:14}{at:9}\n" for at, place in enumerate(PLACES))
    assert read(text, "places.txt")[0] == "place name:string height:integer"


def test_digits_under_two_words_are_asked_about():
    text = "year day   place\n" + "".join(f"19990{100 + at}   {place}\n" for at, place in enumerate(PLACES))
    table = table_of(text, "days.txt")
    assert (fields_of(table), topics_of(table)) == ("year day:integer place:string", ["touching"])
    for yes, first in ((True, (19990, 100, "Ely")), (False, (19990100, "Ely"))):
        (settled,) = tables_of(text, "days.txt", answered(table, yes))
        assert (rows_of(text, settled)[0], settled.doubts) == (first, ())


def test_stated_widths_part_records_without_any_space():
    text = "".join(f"{10000 + at}ANNE{place[:3].upper()}{at:03}\n" for at, place in enumerate(PLACES))
    assert refusal_of(text, "export.dat").kind == "unsupported"
    assert read(text, "export.dat", widths=(5, 4, 3, 3), header=False)[1][1] == (10001, "ANNE", "RYE", "001")


def test_a_space_that_lines_up_under_one_name_parts_no_values():
    rows = [(place, at) for at, place in enumerate(["New York", "San Jose", "Oslo", "St Paul"] * 3)]
    text = " station   height\n" + "".join(f"{place:>8}{at:9}\n" for place, at in rows)
    assert read(text, "stations.txt") == ("station:string height:integer", rows)


def test_a_rule_under_the_names_says_where_the_columns_are():
    line = "{:>6} {:12} {:>10} {:>5}\n".format
    rows = [(at, "MAP 1:50 000" if at % 2 else "GPS", at + 0.5, at) for at in range(20)]
    text = line("Site", "Source", "Height (m)", "Gauge") + line(*("-" * n for n in (6, 12, 10, 5)))
    text += "".join(line(*row) for row in rows)
    assert read(text, "sites.txt") == ("Site:integer Source:string Height (m):float Gauge:integer", rows)


def test_the_words_of_a_short_title_cut_no_figure():
    years = " " * 8 + "".join(f"{year:15}" for year in range(1990, 1998))
    rows = (
        f"{name:8}" + f"{0.37 * at:15.7E}" * 8 for at, name in enumerate(["ROAD", "AIR", "SHIPS", "RAIL"], 1)
    )
    table = table_of("\n".join(["Fumes v3.2 BY WAY NE [kt]", years, *rows, ""]), "t.txt")
    assert [field.name for field in table.schema.fields[1:]] == list(map(str, range(1990, 1998)))
