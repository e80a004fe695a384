import json
import random
from calendar import monthrange
from datetime import date, datetime, time

import pytest

from catalog_gui.formats.treatment import Ledger, Treatment, recording
from catalog_gui.formats.values.infer import column_type
from catalog_gui.model.schema import FieldType
from catalog_gui.model.settings import Classifier
from tests.formats.excel.workbook_files import xlsx_bytes
from tests.formats.text_files import rows_of, table_of, tables_of

NUMBERS = range(13, 29)
DAYS = [date(2023, 1, n) for n in NUMBERS]
TIMES = [time(9, n) for n in NUMBERS]


def csv_of(cells):
    return "id;value\n" + "".join(f"{n};{cell}\n" for n, cell in enumerate(cells))


def after_a_yes(data, name):
    """The column, and how many of its cells were reported as missing."""
    (table,) = tables_of(data, name)
    (doubt,) = table.doubts
    assert (doubt.field, table.schema.fields[1].type) == ("value", FieldType.STRING)
    (table,) = tables_of(data, name, doubt.yes.laid_over(Classifier("mine")))
    assert not table.doubts
    with recording(Ledger()) as ledger:
        values = [row[1] for row in rows_of(data, table)]
    return values, sum(count for (kind, *_), count in ledger.counts.items() if kind is Treatment.MISSING)


@pytest.mark.parametrize(
    ("written", "slip", "values"),
    [
        *(("2023-01-{}", slip, DAYS) for slip in ("2023-02-29", "2023-13-01", "2023-1-", "44943")),
        *(
            ("{}/01/2023", slip, DAYS)
            for slip in ("31/04/2023", "8/10-2023", "14/012023", "01/14/2023", "2023")
        ),
        ("Jan {}, 2023", "Feb 30, 2023", DAYS),
        ("{}-Jan-23", "29-Feb-23", DAYS),
        ("2023-01-13 09:{}", "2023-01-13 25:10", [datetime(2023, 1, 13, 9, n) for n in NUMBERS]),
        *(("9:{}", slip, TIMES) for slip in ("9:75", "9.30", "late")),
        *(
            ("{}.5", slip, [n + 0.5 for n in NUMBERS])
            for slip in ("1,5", "1.2.5", "1O.5", "2023-01-13 10:00")
        ),
        ("€{}", "€1..2", list(NUMBERS)),
        ("{}%", "17", list(NUMBERS)),
    ],
)
@pytest.mark.parametrize("place", [1, 8, 16])
def test_a_slip_is_asked_about_and_a_yes_gives_the_type_and_counts_it(written, slip, values, place):
    cells = [written.format(n) for n in NUMBERS]
    text = csv_of([*cells[:place], slip, *cells[place:]])
    assert after_a_yes(text, "t.csv") == ([*values[:place], None, *values[place:]], 1)


@pytest.mark.parametrize(("pair", "slip"), [(("true", "false"), "ture"), (("Yes", "No"), "Yse")])
def test_a_slip_among_truth_values_is_asked_about(pair, slip):
    assert after_a_yes(csv_of([*pair, slip, *pair * 5]), "t.csv") == (
        [True, False, None, *[True, False] * 5],
        1,
    )


@pytest.mark.parametrize(
    ("values", "slip"),
    [
        (DAYS, "30/02/2023"),
        (DAYS, 7),
        (list(NUMBERS), "$72"),
        (TIMES, "9h"),
        ([n + 0.5 for n in NUMBERS], DAYS[0]),
        ([True, False] * 8, "?!"),
    ],
)
def test_a_slip_among_a_sheet_s_cells_is_asked_about(values, slip):
    data = xlsx_bytes({"Jobs": [["id", "value"], *enumerate([*values[:5], slip, *values[5:]])]})
    assert after_a_yes(data, "t.xlsx") == ([*values[:5], None, *values[5:]], 1)


@pytest.mark.parametrize(
    ("values", "slip"), [(DAYS, "2023-04-31"), (list(NUMBERS), "n/a"), (list(NUMBERS), "lost")]
)
def test_a_slip_in_json_is_asked_about(values, slip):
    text = json.dumps([{"id": 1, "value": value} for value in [*values, slip]], default=str)
    assert after_a_yes(text, "t.json") == ([*values, None], 1)


@pytest.mark.parametrize(
    "cells",
    [
        ["Yes", "No"] * 20 + ["Maybe"],
        [*TIMES, *TIMES, "25:10:00", "31:00:00"],
        [*DAYS, *DAYS, "13 to 15 January 2023", "2022"],
        [*range(300), "9a", "9b"],
        [0, 1] * 50 + ["+", "+"],
        [0, 15, 30, 40] * 20 + ["AD", "AD"],
        [*range(90), *["0.9*"] * 5, "late"],
    ],
    ids=["third answer", "durations", "periods", "codes", "signs", "score", "footnotes"],
)
def test_nothing_is_asked_where_the_other_cells_are_values_too(cells):
    table = table_of(csv_of(cells))
    assert (table.schema.fields[1].type, table.doubts) == (FieldType.STRING, ())


def test_a_word_at_the_top_of_dates_with_named_months_is_asked_about():
    assert after_a_yes(csv_of(["open", *(f"Jan {n}, 2023" for n in NUMBERS)]), "t.csv") == ([None, *DAYS], 1)


def test_one_qualified_figure_among_hundreds_is_asked_about():
    assert after_a_yes(csv_of([*range(200), "12(3)"]), "t.csv") == ([*range(200), None], 1)


def test_nothing_is_asked_about_words_among_numbers_that_name_things():
    text = csv_of([*range(40), "Final"])
    assert table_of(text).doubts
    assert not table_of(text.replace("value", "Round Number")).doubts


def test_a_slip_is_counted_in_a_profile_and_never_stored(write, scan, run, tmp_path):
    catalog = tmp_path / "lake.catalog"
    write("jobs.csv", csv_of([*DAYS[:5], "2023-77-41", *DAYS[5:]]))
    (question,) = scan("--catalog", catalog)["questions"]
    run("answer", catalog, question["id"], "yes")

    profile = run("profile", catalog, "jobs", "--json")[1]

    field = json.loads(profile)["fields"][1]
    assert (field["type"], field["nulls"]) == ("date", 1)
    assert "1 value in value" in "".join(run("extract", catalog, "jobs", tmp_path / "out.csv")[1:])
    assert b"77-41" not in catalog.read_bytes() + profile.encode()


@pytest.mark.parametrize(("usual", "other"), [("12", "1,234"), ("13/01/2023", "14 Jan 2023")])
def test_a_yes_loses_no_value_in_a_spelling_that_the_question_was_not_about(usual, other):
    stated = Classifier("mine", words_as_missing={"value": True})
    beyond_the_sample = csv_of(["lost", *[usual] * 20_000, other, *[usual] * 20_000])
    another_file = csv_of(["1.5", "1,5"] * 9 if usual.isdigit() else [usual, other] * 9)

    for text, kept in ((beyond_the_sample, other), (another_file, "1,5" if usual.isdigit() else other)):
        (table,) = tables_of(text, "t.csv", stated)
        assert kept in [row[1] for row in rows_of(text, table)]


@pytest.mark.parametrize("form", ["{y}-{m:02}-{d}", "{d}.{m}.{y}", "{m}/{d}/{y} 10:00", "{d} {name} {y}"])
def test_only_days_of_the_calendar_are_dates(form):
    chance = random.Random(1)
    for _ in range(400):
        y, m, d = (
            chance.choice([1900, 2000, 2023, 2024]),
            chance.choice([2, *range(1, 13)]),
            chance.randint(28, 31),
        )
        kind = column_type([form.format(y=y, m=m, d=d, name=f"{date(y, m, 1):%b}")])
        assert (kind.type is not FieldType.STRING) == (d <= monthrange(y, m)[1])


@pytest.mark.parametrize(
    "code", ["007", "KG", "12a", "INV-0017", "76-84", "2013 (b)", ">10", "1 - never", "0.5**"]
)
def test_nothing_is_asked_about_a_code_or_a_qualified_figure_among_numbers(code):
    assert table_of("id,value\n" + "".join(f"0,{n}\n" for n in [*range(20), code])).doubts == ()


@pytest.mark.parametrize(("corner", "asked"), [("", []), ("age", ["age"])])
def test_words_among_the_labels_of_rows_are_not_asked_about(corner, asked):
    text = f"{corner},boys,girls\n" + "".join(f"{n},3,4\n" for n in [*range(9), "infants", *range(9, 20)])
    assert [doubt.field for doubt in table_of(text).doubts] == asked


def test_words_among_a_sheet_s_dates_are_asked_about_and_an_answer_leaves_the_dates():
    days = [date(2024, 1, day) for day in range(1, 5)]
    data = xlsx_bytes({"Jobs": [["job", "done"], *enumerate([*days, "ongoing"])]})
    (table,) = tables_of(data, "t.xlsx")
    assert [doubt.field for doubt in table.doubts] == ["done"]

    (mended,) = tables_of(data, "t.xlsx", table.doubts[0].yes.laid_over(Classifier("answer")))

    assert [row[1] for row in rows_of(data, mended)] == [*days, None]
    assert not mended.doubts


def test_a_rare_code_among_figures_is_asked_about_and_a_footnote_s_letter_is_missing():
    text = "id,tons,cost\n0,NSS,a/\n" + "".join(f"{n},{n}.5,{n}\n" for n in range(1, 40))
    table = table_of(text)
    assert [doubt.field for doubt in table.doubts] == ["tons"]
    assert rows_of(text, table)[0] == (0, "NSS", None)


def test_a_slip_among_figures_is_asked_about_and_an_answer_leaves_the_figures():
    text = "id;iron\n0;0,,5\n" + "".join(f"{n};{n},5\n" for n in range(1, 20))
    (doubt,) = table_of(text).doubts
    (table,) = tables_of(text, "file.csv", doubt.yes.laid_over(Classifier("mine")))
    assert rows_of(text, table)[:2] == [(0, None), (1, 1.5)]


def test_many_columns_with_remarks_share_one_question():
    text = (
        "id,a,b,c\n"
        + "".join(f"{n},{n},{n},{n}\n" for n in range(9))
        + "9,withheld,1,2\n10,1,none yet,lost\n"
    )
    (doubt,) = table_of(text).doubts
    (table,) = tables_of(text, "file.csv", doubt.yes.laid_over(Classifier("mine")))
    assert rows_of(text, table)[-2:] == [(9, None, 1, 2), (10, 1, None, None)]


@pytest.mark.parametrize(("unit", "last"), [(500, None), (1, "D")])
def test_a_statistician_s_letter_is_missing_only_among_a_sheet_s_amounts(unit, last):
    data = xlsx_bytes({"Firms": [["id", "value"], *enumerate([*(n * unit for n in range(9)), "D", "D"])]})
    (table,) = tables_of(data, "t.xlsx")
    assert (rows_of(data, table)[-1][1], table.doubts) == (last, ())


@pytest.mark.parametrize(("written", "type"), [("{}.5", "float"), ("{}000", "string")])
def test_under_the_name_of_a_code_a_letter_is_missing_only_among_fractions(written, type):
    text = csv_of([*map(written.format, NUMBERS), "W"]).replace("value", "Plant ID")
    table = table_of(text)
    assert (table.schema.fields[1].type, table.doubts) == (type, ())
