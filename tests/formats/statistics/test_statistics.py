import json
from datetime import date, datetime, time
from random import Random

import pandas as pd
import pyreadstat
import pytest

from catalog_gui.formats.treatment import Ledger, Treatment, recording
from catalog_gui.model.errors import Unreadable
from tests.formats.samples import columns_of, read_file, types_of

WRITERS = {
    "t.sav": pyreadstat.write_sav,
    "t.zsav": lambda frame, path, **options: pyreadstat.write_sav(frame, path, compress=True, **options),
    "t.dta": pyreadstat.write_dta,
    "old.dta": lambda frame, path, **options: pyreadstat.write_dta(frame, path, version=12, **options),
    "t.xpt": pyreadstat.write_xport,
}


def written(lake, name, columns, **options):
    WRITERS[name](pd.DataFrame(columns), lake / name, **options)
    return lake / name


@pytest.mark.parametrize("name", ["t.sav", "t.dta"])
def test_labels_describe_the_field_and_the_values_stay_codes(scan, lake, name):
    labels = {"sex": {1: "Männlich", 2: "Weiblich"}}
    path = written(lake, name, {"sex": [1, 2]}, column_labels=["Geschlecht"], variable_value_labels=labels)

    (field,) = scan()["datasets"][0]["fields"]

    assert field["description"] == "Geschlecht"
    assert field["properties"]["value_labels"] == {"1": "Männlich", "2": "Weiblich"}
    assert columns_of(read_file(path)[0][1]) == {"sex": [1, 2]}


@pytest.mark.parametrize("name", WRITERS)
def test_dates_and_times_are_typed_and_keep_their_fractions(lake, name):
    columns = {
        "day": [date(1955, 3, 1), None],
        "at": [datetime(2024, 3, 1, 13, 5, 9, 250000), None],
        "clock": [time(7, 30), None],
    }

    ((table, batches),) = read_file(written(lake, name, columns))

    assert list(types_of(table).values()) == ["date", "timestamp", "time"]
    assert columns_of(batches) == columns


@pytest.mark.parametrize("name", WRITERS)
def test_every_row_comes_once_across_reads(lake, name):
    rng = Random(5)
    columns = {
        "n": list(range(9_000)),
        "word": [rng.choice(["Köln", "a b", "Zürich", None]) for _ in range(9_000)],
    }

    ((table, batches),) = read_file(written(lake, name, columns))

    assert (table.row_count, columns_of(batches)) == (9_000, columns)


def test_a_code_that_means_missing_is_no_value_and_is_reported(lake):
    spss = written(lake, "t.sav", {"age": [34, 99, 98]}, missing_ranges={"age": [{"lo": 98, "hi": 99}]})
    stata = written(lake, "t.dta", {"age": [34, "a"]}, missing_user_values={"age": ["a"]})

    with recording(Ledger()) as ledger:
        ((table, batches),), ((_, lettered),) = read_file(spss), read_file(stata)

    assert (columns_of(batches), columns_of(lettered)) == ({"age": [34, None, None]}, {"age": [34, None]})
    assert json.loads(dict(table.schema.fields[0].properties)["missing_values"]) == ["98 to 99"]
    assert set(ledger.counts) == {(Treatment.MISSING, "age", mark) for mark in ("98", "99", ".a")}


@pytest.mark.parametrize("name", ["old.dta", "t.xpt"])
@pytest.mark.parametrize(
    ("text", "encoding"), [("Müller aus Genève", "cp1252"), ("Москва и Санкт-Петербург", "cp1251")]
)
def test_a_file_that_states_no_encoding_is_not_garbled(lake, name, text, encoding):
    path = written(lake, name, {"town": ["?" * len(text)]})
    path.write_bytes(path.read_bytes().replace(b"?" * len(text), text.encode(encoding)))

    assert columns_of(read_file(path)[0][1]) == {"town": [text]}


def test_each_member_of_a_transport_file_is_a_table(lake):
    first = written(lake, "t.xpt", {"a": [1, 2]}, table_name="ONE", file_format_version=5).read_bytes()
    path = written(lake, "t.xpt", {"b": ["x"]}, table_name="TWO", file_format_version=5)
    path.write_bytes(first + path.read_bytes()[240:])

    found = {table.sheet: columns_of(batches) for table, batches in read_file(path)}

    assert found == {"ONE": {"a": [1, 2]}, "TWO": {"b": ["x"]}}


@pytest.mark.parametrize("name", ["t.sav", "t.zsav", "t.dta", "t.xpt"])
def test_a_file_that_is_cut_short_says_so(lake, name):
    path = written(lake, name, {"n": [n / 7 for n in range(500)]})
    path.write_bytes(path.read_bytes()[:-900])

    with pytest.raises(Unreadable, match="cut short"):
        read_file(path)


def test_a_saved_game_is_not_taken_for_damaged_data(scan, write):
    write("slot1.sav", bytes(range(256)) * 4)

    assert scan()["unassigned"][0]["kind"] == "not-data"
