"""Documents that are no plain list of records."""

import json

import pytest

from catalog_gui.model.settings import Classifier
from tests.formats.text_files import read, rows_of, table_of, tables_of

DAYS = [f"2024-01-{day:02}" for day in range(1, 31)]
TOWNS = [f"town_{letter}" for letter in "abcdefghijkl"]
READINGS = [{"day": day, "rain": 0.5} for day in DAYS]


def answered(text, yes):
    doubt = tables_of(text, "t.json")[0].doubts[0]
    choice = doubt.yes if yes else doubt.no
    tables = tables_of(text, "t.json", choice.laid_over(Classifier("mine", files="*.json")))
    assert not any(table.doubts for table in tables)
    return [len(rows_of(text, table)) for table in tables]


@pytest.mark.parametrize("copies", [1, 400])
def test_each_list_of_labelled_rows_is_a_table(copies):
    rows = [[day, 1.5] for day in DAYS] * copies
    text = json.dumps({"station": "Ely", "series": {"daily": rows, "monthly": rows[:2]}})
    found = [(table.sheet, len(rows_of(text, table))) for table in tables_of(text, "t.json")]
    assert found == [("daily", len(rows)), ("monthly", 2)]


def test_a_matrix_stays_a_field_of_its_thing():
    assert table_of(json.dumps({"model": "tree", "confusion": [[3, 1]] * 12}), "t.json").lone_object


def test_rows_under_people_s_names_give_no_table_that_is_named_for_them():
    rows = [[day, 1] for day in DAYS]
    tables = tables_of(json.dumps({"unit": "h", "hours": {"Ann Meier": rows, "John Smith": rows}}), "t.json")
    assert "Meier" not in repr(tables)


def test_short_lists_beside_one_of_days_are_columns_at_any_depth():
    text = json.dumps({"reply": {"daily": {"day": DAYS[:3], "rain": [1, 2, 3]}}})
    fields, rows = read(text, "t.json")
    assert (fields, len(rows)) == ("day:date rain:integer", 3)


def test_a_value_for_each_day_under_a_key_is_a_row():
    fields, rows = read(json.dumps({"base": "EUR", "rate": dict.fromkeys(DAYS, 1.5)}), "t.json")
    assert (fields, len(rows)) == ("index:date value:float", 30)


def test_like_objects_that_fill_a_document_are_its_records_though_their_keys_differ_a_little():
    towns = {town: {"area": 2, "wards": [{"n": 1}, {"n": 2}]} for town in TOWNS}
    towns["town_a"]["port"] = True
    fields, rows = read(json.dumps({"county": towns}), "t.json")
    assert (fields, len(rows)) == ("index:string area:integer wards:list port:boolean", 12)


@pytest.mark.parametrize(
    ("document", "is_data"),
    [
        ({"idPerson": 2, "degrees": [{"year": 1999}]}, True),
        ({"hourly": {"rain": [1] * 24}, "daily": {"rain": [1] * 7}}, True),
        ({"wild": ["fox"] * 400, "tame": ["cat"] * 300}, True),
        ({"$schema": "https://example.org/a", "pages": [{"n": 1}], "themes": [{"n": 1}]}, False),
        ({"width": 80, "paths": ["src", "tests"]}, False),
    ],
)
def test_a_lone_object_is_told_from_settings(document, is_data):
    table = table_of(json.dumps(document), "t.json")
    assert (table.lone_object, table.may_be_settings) == (True, not is_data)


@pytest.mark.parametrize(
    ("document", "if_yes", "if_no"),
    [
        ({"version": 2, "builds": [{"src": "a"}], "routes": [{"to": "b"}]}, [1], [1, 1]),
        ({"sites": READINGS[:3], "grid": [0.5] * 90}, [1], [3]),
        ({key: {"days": READINGS, key: 1} for key in ("a", "b", "c")}, [1], [30, 30, 30]),
        ({"id": 5, "readings": READINGS}, [30], [1]),
        ([READINGS, READINGS], [60], [2]),
        ([{"page": page, "results": READINGS} for page in (1, 2)], [60], [2]),
    ],
)
def test_an_open_shape_is_asked_about_and_read_as_answered(document, if_yes, if_no):
    text = json.dumps(document)
    assert (answered(text, True), answered(text, False)) == (if_yes, if_no)


@pytest.mark.parametrize(
    "document",
    [
        {"exported": "2024-01-31", "orders": READINGS[:1], "returns": READINGS[:1]},
        {"meta": {"codes": [1] * 90}, "days": READINGS[:3]},
        {"id": 5, **dict.fromkeys("abcdefghij", 1), "readings": READINGS},
        {"order_id": 5, "lines": READINGS[:9]},
        [{"id": n, "readings": READINGS} for n in (1, 2)],
    ],
)
def test_a_plain_shape_is_not_asked_about(document):
    assert not any(table.doubts for table in tables_of(json.dumps(document), "t.json"))
