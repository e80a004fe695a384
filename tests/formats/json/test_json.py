import gzip
import json
import random
from datetime import date
from decimal import Decimal

import pandas
import pytest

from catalog_gui.model.files import EMPTY
from catalog_gui.model.schema import walk_fields
from tests.formats.text_files import fields_of, read, refusal_of, rows_of, table_of, tables_of

RECORDS = [{"id": 1, "name": "Zoé"}, {"id": 2, "name": "Léa"}, {"id": 3, "name": None}]
FIELDS, ROWS = "id:integer name:string", [(1, "Zoé"), (2, "Léa"), (3, None)]
ARRAY = json.dumps(RECORDS, ensure_ascii=False)
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)
LAYOUTS = {
    "array": ARRAY,
    "lines": LINES,
    "lines with gaps": LINES.replace("\n", "\r\n\r\n"),
    "concatenated": LINES.replace("\n", ""),
    "pretty, one after another": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "a sequence": "\x1e" + LINES.replace("\n", "\n\x1e"),
    "appended arrays": "".join(json.dumps([record]) + "\n" for record in RECORDS),
    "wrapped": json.dumps({"count": 3, "links": [{"rel": "next"}], "page": {"the people": RECORDS}}),
    "after a page's details": json.dumps([{"page": 1}, RECORDS]),
    "arrays under a header": json.dumps([["id", "name"], *ROWS]),
    "arrays beside their names": json.dumps({"fields": [{"name": "id"}, {"name": "name"}], "rows": ROWS}),
    "a list for each column": json.dumps({"id": [1, 2, 3], "name": ["Zoé", "Léa", None]}),
    "edited by hand": "// people\n" + ARRAY.replace("}]", ",}, // the last\n]"),
    "fenced": f"```json\n{ARRAY}\n```\n",
    "NaN for nothing": ARRAY.replace("null", "NaN"),
    "mark": ARRAY.encode("utf-8-sig"),
    "utf-16": ARRAY.encode("utf-16"),
    "windows": ARRAY.encode("cp1252"),
    "gzip": gzip.compress(LINES.encode()),
    **{
        f"pandas {orient}": pandas.DataFrame(RECORDS).to_json(orient=orient)
        for orient in ("columns", "index", "split")
    },
    "pandas table": pandas.DataFrame(RECORDS).to_json(orient="table", index=False),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["people.json", "people"])
def test_every_layout_gives_the_same_table(layout, name):
    assert read(LAYOUTS[layout], name) == (FIELDS, ROWS)


def test_the_keys_of_records_are_kept_as_a_column():
    text = json.dumps({"1001": {"n": 1}, "1002": {"n": 2}})
    assert read(text, "a.json") == ("index:string n:integer", [("1001", 1), ("1002", 2)])


def test_the_labels_of_a_split_frame_are_kept():
    text = pandas.DataFrame({"n": [1, 2]}, index=["x", "y"]).to_json(orient="split")
    assert read(text, "a.json") == ("index:string n:integer", [("x", 1), ("y", 2)])


def test_nested_missing_and_mixed_values_are_described():
    records = [
        {"a": 1, "b": {"c": [{"d": True}]}, "e": 1, "f": 2**70, "g": "2024-01-31", "h": "12"},
        {"a": 2.5, "b": {"c": []}, "e": "x", "i": None},
    ]
    table = table_of(json.dumps(records), "a.json")
    assert [
        (".".join(path), f.type, f.native_type, f.nullable) for path, f in walk_fields(table.schema.fields)
    ] == [
        ("a", "float", "number", False),
        ("b", "struct", "object", False),
        ("b.c", "list", "array", False),
        ("b.c.element", "struct", "object", False),
        ("b.c.element.d", "boolean", "boolean", False),
        ("e", "string", "number|string", False),
        ("f", "string", "number", True),
        ("g", "date", "string", True),
        ("h", "string", "string", True),
        ("i", "null", "null", True),
    ]
    first = (1.0, '{"c":[{"d":true}]}', "1", str(2**70), date(2024, 1, 31), "12", None)
    assert read(json.dumps(records), "a.json")[1][0] == first


def test_an_object_keyed_by_ids_is_a_map():
    text = json.dumps([{"scores": {f"user{n}": n}} for n in range(300)])
    assert fields_of(table_of(text, "a.json")) == "scores:map"


def test_a_feature_s_properties_are_its_columns():
    feature = {"type": "Feature", "properties": {"type": "well"}, "geometry": {"type": "Point"}}
    text = json.dumps({"type": "FeatureCollection", "features": [feature]})
    assert read(text, "a.geojson") == ("type:string geometry:struct", [("well", '{"type":"Point"}')])


def test_one_record_with_a_list_in_it_is_not_a_wrapper():
    order = json.dumps({"order_id": 7, "lines": [{"sku": "a"}, {"sku": "b"}]})
    assert table_of(order, "a.json").lone_object
    assert not table_of(order, "a.jsonl").lone_object
    assert fields_of(table_of(order, "a.json")) == "order_id:integer lines:list"


@pytest.mark.parametrize("form", ["[{}]", '{{"n": 1, "a": {{"b c": [{}]}}, "more": [1]}}', "lines"])
def test_a_large_file_is_sampled_at_both_ends_and_streams_whole(form):
    records = [{"id": n, "parts": [{"id": 1}, {"id": 2}], "x": float("nan")} for n in range(30_000)]
    records[15_000]["unseen"] = 5
    records[-1] |= {"id": 0.5, "late": True}
    texts = list(map(json.dumps, records))
    fields, rows = read("\n".join(texts) if form == "lines" else form.format(",".join(texts)), "a.json")
    is_read_through = "more" in form
    assert fields == f"id:float parts:list x:float {'unseen:integer ' * is_read_through}late:boolean"
    assert [row[0] for row in rows] == [*range(29_999), 0.5]
    assert rows[15_000][3 if is_read_through else 4] == 5


def test_the_sample_grows_to_hold_long_records():
    assert read(json.dumps([{"text": "x" * 300_000}] * 9), "a.json") == (
        "text:string",
        [("x" * 300_000,)] * 9,
    )


@pytest.mark.parametrize("text", ["[]", '{"count": 0, "results": []}', " \n"])
def test_no_records_make_an_empty_file(text):
    assert refusal_of(text, "a.json") == EMPTY


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (ARRAY[:-9], "cut short"),
        (LINES.replace('"id": 2', "secret"), "not valid JSON at line 2"),
        ('{"a":' * 150 + "1" + "}" * 150, "nesting limit"),
        ("[" * 200_000, "nesting limit"),
        ('[{"a": "' + "x" * 11_000_000 + '"}]', "sample size limit"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_with_the_cause(text, reason):
    failure = refusal_of(text, "a.json")
    assert failure.kind == "unreadable"
    assert reason in failure.reason


@pytest.mark.parametrize("count", [9, 30_000])
@pytest.mark.parametrize("bad", ['{"id": 7, "na', "2024-01-31 writer restarted", '{"id": oops}'])
@pytest.mark.parametrize("place", [3, None])
def test_a_bad_line_among_many_is_counted_and_costs_no_record(count, bad, place):
    lines = [json.dumps({"id": n}) for n in range(count)]
    lines.insert(place or count, bad)
    text = "\n".join(lines)
    fields, rows = read(text, "a.jsonl")
    assert (fields, table_of(text, "a.jsonl").damaged_rows) == ("id:integer", 1)
    assert rows.pop(place or count) == (None, bad)
    assert [row[0] for row in rows] == list(range(count))


@pytest.mark.parametrize("after", [[[0, 1]] * 30_000, "x" * 12_000_000], ids=["small", "large"])
def test_records_before_something_long_are_kept(after):
    text = json.dumps({"sales": [{"id": n} for n in range(9000)], "arcs": after})
    assert fields_of(table_of(text, "a.json")) == "id:integer"


@pytest.mark.parametrize("keys", [[f"user{n}" for n in range(12)], ["ada@example.org"] * 2])
def test_keys_that_are_data_stay_out_of_the_schema(keys):
    table = table_of(json.dumps([{"by": {key: 1}} for key in keys]), "a.json")
    assert [field.name for _, field in walk_fields(table.schema.fields)] == ["by", "key", "value"]


def test_many_named_objects_are_records_and_not_fields():
    register = {f"host-{n}": {"cores": n} | ({"gpu": True} if n % 2 else {}) for n in range(60)}
    assert fields_of(table_of(json.dumps(register), "a.json")) == "index:string cores:integer gpu:boolean"
    assert fields_of(table_of(json.dumps([{"hosts": register}] * 2), "a.json")) == "hosts:map"


@pytest.mark.parametrize("count", [2, 30_000])
@pytest.mark.parametrize("pack", [str.encode, lambda text: gzip.compress(text.encode())])
def test_each_list_of_records_is_a_table(count, pack):
    document = {
        "exported": "2024-01-31",
        "links": [{"rel": "self"}],
        "orders": [{"id": n} for n in range(count)],
        "stock": {"sites": [{"town": "Bern"}]},
        "returns": [{"id": -n} for n in range(count + 1)],
    }
    data = pack(json.dumps(document))
    tables = tables_of(data, "shop.json")
    assert [(table.sheet, table.row_count, rows_of(data, table)[-1]) for table in tables] == [
        ("orders", count, (count - 1,)),
        ("sites", 1, ("Bern",)),
        ("returns", count + 1, (-count,)),
    ]


def test_the_links_of_a_network_are_a_table():
    text = json.dumps({"nodes": RECORDS, "links": [{"source": 1, "target": 2}]})
    assert [table.sheet for table in tables_of(text, "a.json")] == ["nodes", "links"]


def test_a_list_keeps_its_name_while_its_neighbour_is_empty():
    assert table_of(json.dumps({"orders": RECORDS, "returns": []}), "a.json").sheet == "orders"


@pytest.mark.parametrize("facts", [{"id": 7}, {"name": "Ada", "age": 36}])
def test_one_record_with_several_lists_stays_one_record(facts):
    text = json.dumps(facts | {"phones": [{"kind": "home"}], "homes": [{"town": "Bern"}, {"town": "Chur"}]})
    assert table_of(text, "a.json").row_count == 1


def test_a_long_list_of_values_under_a_description_is_data():
    text = json.dumps({"description": "Primes", "primes": list(range(30))})
    assert read(text, "a.json") == ("value:integer", [(n,) for n in range(30)])


def test_a_register_larger_than_any_sample_is_counted_and_streams():
    text = json.dumps({"users": {f"u{n:06}": {"age": n} for n in range(20_000)}})
    fields, rows = read(text, "a.json")
    assert (fields, len(rows), rows[-1]) == ("index:string age:integer", 20_000, ("u019999", 19_999))


@pytest.mark.parametrize(
    "document",
    [
        {"class": "dataset", "value": [1, 2], "dimension": {"year": {"category": {"index": ["a", "b"]}}}},
        {"gdp": {"value": [1] * 90_000, "dimension": {"id": ["year"], "year": {"category": {}}}}},
        {"header": {}, "dataSets": [{"series": {"0:0": {"observations": {"0": [1.5]}}}}], "structure": {}},
    ],
)
def test_a_statistical_cube_is_unsupported(document):
    failure = refusal_of(json.dumps(document), "a.json")
    assert (failure.kind, "cube" in failure.reason) == ("unsupported", True)


@pytest.mark.parametrize("count", [1, 20_000])
@pytest.mark.parametrize("form", ["[{}]", "lines"])
def test_a_long_decimal_keeps_its_digits(form, count):
    texts = ['{"sum": 12345678901234567.89, "parts": [0.12345678901234567891]}'] * 2 + [
        '{"sum": 0.25}'
    ] * count
    fields, rows = read("\n".join(texts) if form == "lines" else form.format(",".join(texts)), "a.json")
    assert fields == "sum:decimal parts:list"
    assert rows[0] == (Decimal("12345678901234567.89"), "[0.12345678901234567891]")


def test_regular_lines_are_read_as_any_others_are():
    chance = random.Random(5)
    values = [
        1,
        -7,
        20240131,
        2**53 + 1,
        2**70,
        0.5,
        1e300,
        True,
        None,
        "",
        "a",
        "2024-01-31",
        "1/2/2024",
        [1],
    ]
    for _ in range(500):
        pools = {key: chance.sample(values, chance.choice([1, 1, 2])) for key in ("a", "date", 'say "b"')}
        keys = chance.sample(sorted(pools), chance.randint(1, 3))
        lines = [json.dumps({key: chance.choice(pools[key]) for key in keys}) for _ in range(3)]

        # A first line that is empty leads past the shortcut.
        assert table_of("\n".join(lines), "a.jsonl") == table_of("\n".join(["", *lines]), "a.jsonl"), lines


def test_a_chart_is_not_data():
    chart = {"data": [{"x": [1, 2], "y": [3, 4], "type": "bar"}], "layout": {"title": "Sales"}}
    assert "a chart" in refusal_of(json.dumps(chart), "t.json").reason


def test_settings_with_many_short_lists_are_one_object_and_no_tables():
    settings = {name: [{"field": name, "label": name.title()}] for name in ("scale", "filters")}
    settings |= {"levels": [{"depth": 1}, {"depth": 2}], "colours": [{"hue": "red"}]}
    assert table_of(json.dumps(settings), "t.json").lone_object


def test_the_details_of_a_publication_are_one_object_and_no_tables():
    facts = {"title": "Beds", "description": "Daily", "publisher": "The institute", "version": "3"}
    lists = {name: [{"name": name}] for name in ("creators", "rights", "languages")}
    subjects = {"subjects": [{"subject": f"topic {number}"} for number in range(22)]}
    assert table_of(json.dumps(facts | lists | subjects), "t.json").lone_object


def test_a_table_schema_is_not_data():
    schema = {"fields": [{"name": "day", "type": "date"}, {"name": "beds", "type": "integer"}]}
    assert "a schema" in refusal_of(json.dumps(schema), "t.json").reason


def test_a_topology_gives_its_described_shapes_and_not_its_bare_outline():
    shapes = [{"type": "Polygon", "arcs": [[n]], "properties": {"name": f"Land {n}"}} for n in range(4)]
    objects = {"lands": {"geometries": shapes}, "coast": {"geometries": [{"type": "Polygon", "arcs": [[9]]}]}}
    text = json.dumps({"type": "Topology", "objects": objects, "arcs": [[[0, 1], [2, 3]]]})
    assert [table.row_count for table in tables_of(text, "a.json")] == [4]


def test_a_field_with_a_value_only_in_the_middle_of_a_document_has_its_type():
    records = [{"id": n, "team": {"name": "red"} if n == 5000 else None} for n in range(10_000)]
    assert table_of(json.dumps(records), "staff.json").schema.fields[1].type.value == "struct"


@pytest.mark.parametrize("count", [3, 9000])
@pytest.mark.parametrize(("start", "gap", "end"), [("[", ",", "]"), ("", "\n", "\n"), ('{"a": [', ",", "]}")])
def test_a_repeated_key_loses_no_value(count, start, gap, end):
    text = start + gap.join(['{"id": 7, "votes": 1, "id": 7, "votes": 2}'] * count) + end
    table = table_of(text, "t.json")
    assert (table.repeats_keys, rows_of(text, table)) == (True, [(7, "[1,2]")] * count)


def test_a_repeated_key_is_reported_by_a_scan_and_by_a_profile(write, scan, run, lake):
    write("early.json", '[{"id": 1, "votes": 1, "votes": 2}]')
    write("late.jsonl", '{"n": 1}\n{"n": 2, "n": 3}\n')
    early, _ = scan()["datasets"]
    assert [finding["kind"] for finding in early["findings"]] == ["repeated-keys"]
    assert "repeats a key" in "".join(run("profile", lake, "late")[1:])


def test_a_document_that_is_read_through_shows_the_fields_and_types_of_its_middle():
    records = [{"id": 1, "size": 2}] * 9000
    document = {"shops": [*records, {"id": 1, "size": 2.5, "closed": True}, *records], "staff": RECORDS}
    shops, _ = tables_of(json.dumps(document), "t.json")
    assert (fields_of(shops), shops.row_count) == ("id:integer size:float closed:boolean", 18001)


def test_dates_that_the_sample_missed_are_dates_in_the_rows():
    lines = '{"id": 1, "left": null}\n' * 9000
    text = lines + '{"id": 2, "left": "2024-01-31"}\n' + lines
    assert read(text, "t.jsonl")[1][9000] == (2, date(2024, 1, 31))


def test_hundreds_of_keys_with_like_values_are_rows():
    names = {f"{'-'.join(str(n))} town".translate(dict(enumerate("bcdfghjklm", 48))): n for n in range(300)}
    fields, rows = read(json.dumps(names), "t.json")
    assert (fields, len(rows)) == ("index:string value:integer", 300)


def test_what_a_service_includes_after_its_data_is_found():
    records = [{"type": "a", "id": 1, "attributes": {"n": 1}}] * 4000
    tables = tables_of(json.dumps({"data": records, "included": records}), "t.json")
    assert [(table.sheet, table.row_count) for table in tables] == [("data", 4000), ("included", 4000)]


def test_a_thing_with_many_facts_is_one_record_though_a_list_in_it_is_long():
    place = {"place_id": 7, **dict.fromkeys("abcdefghijk", 1), "streets": RECORDS * 70}
    assert table_of(json.dumps(place), "t.json").lone_object


@pytest.mark.parametrize("count", [12, 30_000])
@pytest.mark.parametrize("is_nested", [False, True])
def test_lists_of_one_length_beside_details_are_columns(count, is_nested):
    series = {"hour": list(range(count)), "range": [[n, n + 0.5] for n in range(count)]}
    document = {"place": "Ely", "units": {"hour": "h"}} | ({"hourly": series} if is_nested else series)
    fields, rows = read(json.dumps(document), "t.json")
    assert (fields, len(rows), rows[3]) == ("hour:integer range:list", count, (3, "[3,3.5]"))


def test_a_few_wide_records_of_figures_under_some_facts_are_a_table():
    counts = [dict.fromkeys("abcdefghij", n) for n in range(6)]
    document = {"county": "Kent", "land": "England", "system": {"kind": "paper"}, "elections": counts}
    assert table_of(json.dumps(document), "t.json").row_count == 6


def test_a_scan_sets_a_lone_object_aside_unless_it_is_full_of_figures(write, scan):
    write("trial.json", json.dumps({"id": 7, "loss": [0.5] * 80, "scores": {"test": [0.9] * 3}}))
    write("options.json", json.dumps({"depth": 3, "sizes": [16, 32]}))
    assert [(dataset["name"], dataset["row_count"]) for dataset in scan()["datasets"]] == [("trial", 1)]


@pytest.mark.parametrize("count", [12, 20_000])
def test_a_value_for_each_day_is_a_row(count):
    days = {date.fromordinal(700_000 + n): n for n in range(count)}
    text = json.dumps({day.isoformat(): n for day, n in days.items()})
    assert read(text, "t.json") == ("index:date value:integer", list(days.items()))


@pytest.mark.parametrize("count", [12, 20_000])
def test_the_only_list_of_an_object_is_its_rows_though_they_are_arrays(count):
    rows = [(n, n + 0.5) for n in range(count)]
    assert read(json.dumps({"prices": rows}), "t.json") == ("column_1:integer column_2:float", rows)


def test_a_short_list_under_each_of_many_keys_is_a_row_for_each_key():
    places = {f"PLACE {chr(65 + at % 26)}{chr(65 + at // 26)}": [50 + at / 8, at / 4] for at in range(60)}
    (table,) = tables_of(json.dumps(places).encode(), "t.json")
    assert (table.row_count, [field.name for field in table.schema.fields]) == (60, ["index", "value"])
