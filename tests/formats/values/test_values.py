import random
from datetime import UTC, date, datetime, time
from decimal import Decimal

import pyarrow.parquet
import pytest

from catalog_gui.formats.treatment import Ledger, Treatment, recording
from catalog_gui.formats.values.conventions import FellowTables
from catalog_gui.formats.values.infer import column_type
from catalog_gui.formats.values.to_arrow import convert
from catalog_gui.model.schema import FieldType
from tests.formats.text_files import read, rows_of, table_of

DAY = date(2024, 1, 31)


@pytest.mark.parametrize(
    ("texts", "type", "values"),
    [
        (
            ["1", " -2 ", "+3", "0", "NA", "", "-", "#DIV/0!"],
            "integer",
            [1, -2, 3, 0, None, None, None, None],
        ),
        (["9223372036854775807"], "integer", [2**63 - 1]),
        (["1,234", "12", "1,23,456", "326,70,930"], "integer", [1234, 12, 123456, 32670930]),
        (["1.234.567", "1.000"], "integer", [1234567, 1000]),
        (["(5)", "7000-", "−2", "1"], "integer", [-5, -7000, -2, 1]),
        ([".5", "1.", "2e-3", "1E5", "-inf", "NaN"], "float", [0.5, 1, 0.002, 1e5, float("-inf"), None]),
        (["1.234,5", "0,25"], "float", [1234.5, 0.25]),
        (["1\u202f234,5", "2 000"], "float", [1234.5, 2000]),
        (["1'234.5"], "float", [1234.5]),
        (["2,500-", "28,752"], "string", ["2,500-", "28,752"]),
        (["2,500-", "752"], "integer", [-2500, 752]),
        (["Sí", "No"], "boolean", [True, False]),
        ([*"12345", "1.5", "Z", "NM"], "float", [1, 2, 3, 4, 5, 1.5, None, None]),
        ([*"123456", "S"], "string", [*"123456", "S"]),
        (["January 31,2024", "Jan 31, 2024"], "date", [DAY, DAY]),
        (["2024-01-31", "31/01/2024"], "date", [DAY, DAY]),
        (["2024-01-31T10:00:00", "1/31/24"], "timestamp", [datetime(2024, 1, 31, 10), datetime(2024, 1, 31)]),
        (["2024-01-31", "01/02/2024"], "date", ["2024-01-31", "01/02/2024"]),
        (["31JAN24"], "date", [DAY]),
        (["31/01/2024 1:05:00 p. m.", "31/01/2024 - 13:05"], "timestamp", [datetime(2024, 1, 31, 13, 5)] * 2),
        (["Wed Jan 31 13:05:00 2024"], "timestamp", [datetime(2024, 1, 31, 13, 5)]),
        (["Wed Jan 31 14:05:00 +0100 2024"], "timestamp", [datetime(2024, 1, 31, 13, 5, tzinfo=UTC)]),
        (
            ["2024/01/31 6:35:00 pm GMT+5:30", "2024/01/31 8:05:00 a.m. GMT-5"],
            "timestamp",
            [datetime(2024, 1, 31, 13, 5, tzinfo=UTC)] * 2,
        ),
        (["2024/01/31 1:05:00 PM CST"], "timestamp", ["2024/01/31 1:05:00 PM CST"]),
        (["TRUE", "false", "null"], "boolean", [True, False, None]),
        (["Y", "n"], "boolean", [True, False]),
        (["2024-01-31", "0000-00-00"], "date", [DAY, None]),
        (["31/01/2024", "1/2/2024"], "date", [DAY, date(2024, 2, 1)]),
        (["1/31/24", "1/2/99"], "date", [DAY, date(1999, 1, 2)]),
        (["1/31/2024", "01/02/99", "1/2/1950"], "date", [DAY, date(1999, 1, 2), date(1950, 1, 2)]),
        (["12", "no data", "ND", "нет данных"], "integer", [12, None, None, None]),
        (["SD", "ND", "No data"], "string", ["SD", "ND", "No data"]),
        (["01.02.2024"], "date", [date(2024, 2, 1)]),
        (["31-JAN-24"], "date", [DAY]),
        (["January 31, 2024"], "date", [DAY]),
        (["2024年1月31日"], "date", [DAY]),
        (["2024-01-31", "2024-01-31T10:00"], "timestamp", [datetime(2024, 1, 31), datetime(2024, 1, 31, 10)]),
        (["1/31/2024 12:05:00 AM"], "timestamp", [datetime(2024, 1, 31, 0, 5)]),
        (["2024-01-31 10:00:00.1234560"], "timestamp", [datetime(2024, 1, 31, 10, 0, 0, 123456)]),
        (["2024-01-31 10:00:00 -0330"], "timestamp", [datetime(2024, 1, 31, 13, 30, tzinfo=UTC)]),
        (["Wed, 31 Jan 2024 10:00:00 GMT"], "timestamp", [datetime(2024, 1, 31, 10, tzinfo=UTC)]),
        (["9:30", "11:15:20 pm"], "time", [time(9, 30), time(23, 15, 20)]),
        (
            ["768", "(D)", ":", "**", "..", "x", "12", "5"],
            "integer",
            [768, None, None, None, None, None, 12, 5],
        ),
        (["£3,148.30", "-£2.00", "(£1.50)", "£ 4"], "float", [3148.3, -2, -1.5, 4]),
        (["37,5 %", "-2 %"], "float", [37.5, -2]),
        (["12345678901234567.89", "0.25"], "decimal", [Decimal("12345678901234567.89"), Decimal("0.25")]),
        (["0.30000000000000004", "1.000000000000000056e-01"], "float", [0.30000000000000004, 0.1]),
        (['="007"', '=""', "8"], "string", ["007", None, "8"]),
        (["31. Januar 2024", "1. Mär 2024"], "date", [DAY, date(2024, 3, 1)]),
        (["31 janv. 2024", "1er août 2024"], "date", [DAY, date(2024, 8, 1)]),
        (["31 de enero de 2024"], "date", [DAY]),
        (["31st January 2024"], "date", [DAY]),
        (["01/01/2023", "01/01/2024"], "date", [date(2023, 1, 1), date(2024, 1, 1)]),
        (
            ["07/01/2023", "10/01/2023", "01/01/2024", "04/01/2024"],
            "date",
            [date(2023, 7, 1), date(2023, 10, 1), date(2024, 1, 1), date(2024, 4, 1)],
        ),
        (["2024-01-31T10:00Z", "2024-01-31T10:00"], "timestamp", ["2024-01-31T10:00Z", "2024-01-31T10:00"]),
        (["1e-400", "0.5"], "float", ["1e-400", "0.5"]),
        (["$ 5.00", " $ - "], "float", [5, None]),
        (["", "NULL"], "null", [None, None]),
    ],
)
def test_the_usual_spellings_are_typed_and_converted(texts, type, values):
    kind = column_type(texts)
    assert kind.type == type
    assert convert(texts, kind.type, kind.spelling).to_pylist() == values


@pytest.mark.parametrize(
    "texts",
    [
        ["10115", "01067"],
        ["00.5"],
        ["+4930123456"],
        ["612 345 678", "699 000 111"],
        ["9223372036854775808"],
        ["12E345"],
        ["192.168.100.200"],
        ["1.2.10", "1.3.11"],
        ["(415)", "(212)"],
        ["F", "F"],
        ["NO"],
        ["13/01/2024", "01/13/2024"],
        ["1\n2"],
        ["١٢"],
        ["12%", "$5"],
        ["$5", "7"],
        ["12E3", "1234"],
        ["10-11-12", "13-01-05"],
        ["1", "X", "2", "21"],
        ["x", "1"],
        ["12", "withheld"],
        ["2024-01-31", "*"],
    ],
)
def test_what_a_number_or_a_date_would_spoil_stays_text(texts):
    assert column_type(texts).type == "string"


@pytest.mark.parametrize(
    ("texts", "values"),
    [(["1", "2.5"], [1.0, 2.5]), (["1", "007"], ["1", "007"]), (["1", "9" * 19], ["1", "9" * 19])],
)
def test_a_value_that_does_not_fit_widens_the_column(texts, values):
    assert convert(texts, FieldType.INTEGER).to_pylist() == values


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ('a,b\n"1,234",x\n', (1234, "x")),
        ("a;b\n1,234;x\n", ("1,234", "x")),
        ("a;b\n1,234;2.5\n", (1234, 2.5)),
        ("a;b\n1.250;x\n", ("1.250", "x")),
        ("a,b\n1.250,x\n", (1.25, "x")),
        ("a;b\n01/02/2024;2.5\n", ("01/02/2024", 2.5)),
        ("a;b\n01/02/2024;2,5\n", (date(2024, 2, 1), 2.5)),
        ("a\tb\n1.234\t2,5\n", (1234, 2.5)),
        ("a,b\n01/02/2024,01/31/2024\n", (date(2024, 1, 2), DAY)),
        ("a,b\n01/02/2024,31/01/2024\n", (date(2024, 2, 1), DAY)),
    ],
)
def test_other_columns_settle_what_one_leaves_open(text, row):
    assert read(text)[1] == [row]


def test_the_order_of_day_and_month_is_never_guessed():
    open_order, proof = "day,n\n01/02/2024,1\n", "day,n\n25/02/2024,1\n"
    assert read(open_order) == ("day:date n:integer", [("01/02/2024", 1)])
    assert read(open_order, day_first=False)[1] == [(date(2024, 1, 2), 1)]
    settled = FellowTables([table_of(open_order), table_of(proof)]).settled(table_of(open_order))
    assert rows_of(open_order, settled) == [(date(2024, 2, 1), 1)]


def test_spaces_around_values_never_change_a_column_s_type():
    chance = random.Random(3)
    kinds = [
        [
            "7",
            "-0",
            "007",
            "+7",
            "123456789012345678",
            "9223372036854775808",
            "1234567890123456.5",
            "1.",
            "2.5",
        ],
        ["2024-01-31", "2024-13-01", "2024-01-31 10:00:00", "2024-01-31T23:59:59.5", "2024-01-31T10:00:00Z"],
        ["true", "False", "yes", "NA", "None", "\\N", "Oslo", "inf", "Mon 3 Jan 2024", "1\n2"],
    ]
    for _ in range(3000):
        words = chance.sample(chance.choice([*kinds, [word for kind in kinds for word in kind]]), 2)
        texts = chance.choices([*words, ""], k=chance.randint(1, 4))

        assert column_type(texts) == column_type([f" {text}" for text in texts]), texts


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-01-31 10.39.15", datetime(2024, 1, 31, 10, 39, 15)),
        ("31-JAN-24 10.39.15.000000 PM", datetime(2024, 1, 31, 22, 39, 15)),
        ("20240131T103915", datetime(2024, 1, 31, 10, 39, 15)),
        ("31. 1. 2024", date(2024, 1, 31)),
        ("2024. 1. 31.", date(2024, 1, 31)),
    ],
)
def test_dates_with_points_or_no_marks_are_read(text, moment):
    assert read(f"id,seen\n1,{text}\n")[1] == [(1, moment)]


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("Posting Date", "20240131", DAY),
        ("Buchungstag", "31012024", DAY),
        ("invoice", "20240131", 20240131),
        ("Datum", "31.01.24", DAY),
        ("part", "31.01.24", "31.01.24"),
        ("date_of_birth", "31/01/55", date(1955, 1, 31)),
        ("born", "31/01/24", "31/01/24"),
        ("matures", "31/01/55", "31/01/55"),
        ("version", "1.10", "1.10"),
        ("parent ids", '"101,102"', "101,102"),
        ("lap", "4:35", "4:35"),
    ],
)
def test_a_column_s_name_decides_between_two_readings(name, text, value):
    assert read(f"id,{name}\n1,{text}\n2,{text}\n")[1][0] == (1, value)


def test_a_sign_on_every_value_is_the_unit():
    fields = table_of("shop,price,share\nA,$5.50,37.0%\nB,$6,2%\n").schema.fields
    assert [field.properties for field in fields] == [(), (("unit", '"$"'),), (("unit", '"%"'),)]


def test_files_in_different_currencies_keep_their_signs(write, scan, run, lake, tmp_path):
    write("prices_1.csv", "shop,price\nA,$5\n")
    write("prices_2.csv", "shop,price\nB,€6\n")
    run("extract", lake, "prices", tmp_path / "out.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet")["price"].to_pylist() == ["$5", "€6"]
    assert scan()["datasets"][0]["fields"][1]["properties"] == {}


def test_each_mark_that_is_read_as_missing_is_counted():
    with recording(Ledger()) as ledger:
        read("area,farms\nA,768\nB,(D)\nC,(D)\nD,:\nE,\n")
    counts = {mark: count for (kind, _, mark), count in ledger.counts.items() if kind is Treatment.MISSING}
    assert counts == {"(D)": 2, ":": 1}


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("7", "1.250"),
        ("7", "65-"),
        ("7", "12E3"),
        ("0.5", "12345678901234567.89"),
        ("31/01/24", "31/01/55"),
        ("$5", "6"),
    ],
)
def test_a_value_beyond_the_sample_is_held_to_the_same_rules(usual, odd):
    rows = f"some text to fill the row,{usual}\n" * 4000
    assert read(f"note,value\n{rows}odd,{odd}\n{rows}")[1][4000] == ("odd", odd)


@pytest.mark.parametrize(
    ("column", "yes", "no"),
    [
        (["01/02/2025", "03/04/2025"], "2025-02-01", "2025-01-02"),
        (["1.250", "7"], "1250", "1.25"),
        (["31/01/55", "14/07/68"], "1955-01-31", "31/01/55"),
        (["24/01/05", "24/01/06", "24/01/07"], "2024-01-05", "2005-01-24"),
        (["12E3", "1234"], "12000", "12E3"),
        (["65-", "5"], "-65", "65-"),
        (["31.01.24", "13.01.24"], "2024-01-31", "31.01.24"),
        (["withheld", *"123456789"], "", "withheld"),
        (["lost", "lost", "1", "2", "3"], "", "lost"),
        (["ongoing", "13/01/2024", "14/01/2024", "15/01/2024"], "", "ongoing"),
    ],
    ids=[
        "day",
        "thousands",
        "century",
        "year first",
        "exponent",
        "dash",
        "part number",
        "remark",
        "few",
        "date",
    ],
)
@pytest.mark.parametrize("answer", ["yes", "no"])
def test_an_open_reading_stays_as_written_until_its_question_is_answered(
    write, scan, run, tmp_path, column, yes, no, answer
):
    def first_value():
        assert run("extract", catalog, "items", tmp_path / "out.csv")[0] == 0
        return (tmp_path / "out.csv").read_text().splitlines()[1].split(",")[1].strip('"')

    catalog = tmp_path / "lake.catalog"
    write("items.csv", "id;value\n" + "".join(f"{n};{text}\n" for n, text in enumerate(column)))
    (question,) = scan("--catalog", catalog)["questions"]
    assert first_value() == column[0]

    assert run("answer", catalog, question["id"], answer)[0] == 0

    assert first_value() == (yes if answer == "yes" else no)
    assert scan(source=catalog)["questions"] == []


def test_the_hashes_of_a_narrow_column_are_missing():
    text = "id,page\n1,7\n2,####\n3,9\n"
    table = table_of(text)
    assert (rows_of(text, table), table.doubts) == ([(1, 7), (2, None), (3, 9)], ())


def test_nothing_is_asked_that_another_file_of_the_series_settles(write, scan):
    write("sales_1.csv", "id;day;amount\n1;01/02/2025;1.250\n")
    write("sales_2.csv", "id;day;amount\n2;25/02/2025;1.250,5\n")
    assert scan()["questions"] == []


@pytest.mark.parametrize("mark", ["n.p.", "np", "mq", ". .", "#ДЕЛ/0!", "#N/B", "-nan", "－"])
def test_the_marks_of_other_offices_are_missing_figures(mark):
    text = f"site,level\na,\u20131.5\nb,{mark}\nc,2.25\n"
    assert read(text) == ("site:string level:float", [("a", -1.5), ("b", None), ("c", 2.25)])
