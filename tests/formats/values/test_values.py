import random
from datetime import UTC, date, datetime, time

import pytest

from catalog_gui.formats.values.conventions import Series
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
        (["1,234", "12", "1,23,456"], "integer", [1234, 12, 123456]),
        (["1.234.567", "1.000"], "integer", [1234567, 1000]),
        (["(5)", "7-", "−2", "1"], "integer", [-5, -7, -2, 1]),
        ([".5", "1.", "2e-3", "1E5", "-inf", "NaN"], "float", [0.5, 1, 0.002, 1e5, float("-inf"), None]),
        (["1.234,5", "0,25"], "float", [1234.5, 0.25]),
        (["1\u202f234,5", "2 000"], "float", [1234.5, 2000]),
        (["1'234.5"], "float", [1234.5]),
        (["TRUE", "false", "null"], "boolean", [True, False, None]),
        (["Y", "n"], "boolean", [True, False]),
        (["2024-01-31", "0000-00-00"], "date", [DAY, None]),
        (["31/01/2024", "1/2/2024"], "date", [DAY, date(2024, 2, 1)]),
        (["1/31/24", "1/2/99"], "date", [DAY, date(1999, 1, 2)]),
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
    settled = Series([table_of(open_order), table_of(proof)]).settled(table_of(open_order))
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
