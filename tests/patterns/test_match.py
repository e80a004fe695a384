import pytest

from catalog_gui.model.settings import Pattern
from catalog_gui.patterns.java.engine import TooSlow
from catalog_gui.patterns.library import QUICK_REFERENCE, STARTERS
from catalog_gui.patterns.matching import Matcher
from tests.patterns.examples import (
    ENDLESS_EXPRESSION,
    ENDLESS_PATH,
    SENSOR_EXPRESSION,
    SENSOR_PATHS,
    SENSORS,
    STRAY,
)


def test_entities_are_named_by_the_bucket_and_the_captures(match):
    assert match(SENSOR_EXPRESSION, SENSOR_PATHS) == {"entities": SENSORS, "unmatched": [STRAY]}


@pytest.mark.parametrize(
    ("expression", "path", "entity"),
    [
        ("{bucketName:lake}/.*", "lake/a", "pattern"),
        ("{logicalEntity:[a-z]{2}}{logicalEntity:.}", "abc", "ab_c"),
        ("{bucketName:b}/(?:{logicalEntity:x}|{logicalEntity:y})", "b/y", "b_y"),
        ("{bucketName:b}/(?:{logicalEntity:x}|y)", "b/y", "pattern"),
        (r"{logicalEntity:[}]\}\Q}\E}", "}}}", "}}}"),
        (r"(?i)^{bucketName:LAKE}/{logicalEntity:\w+}/\2", "lake/a/a", "lake_a"),
        ("{bucketName:.*}/{logicalEntity:.*}", "a/b/c", "a_b/c"),
        ("{bucketName:lake}.*", "lakehouse/a", None),
    ],
)
def test_qualifiers_give_this_entity(match, expression, path, entity):
    assert list(match(expression, [path])["entities"]) == ([entity] if entity else [])


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("{bucketName:a}/{bucketName:b}", "only once"),
        ("data/{bucketName:b}", "must come first"),
        ("{logicalEntty:a}", "written {logicalEntity:…}"),
        ("{logicalEntity:[a-z]{3}", "never closed"),
        ("{table:a}", "the qualifiers are"),
    ],
)
def test_a_bad_expression_is_a_wrong_call_with_one_sentence(piped, expression, words):
    status, output, errors = piped(["a"], "match", "--json", expression)

    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert words in errors


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_list_of_paths_reads_the_same_however_it_was_saved(match, encoding, line_end):
    content = f"lake/Ärzte Übersicht_1.csv{line_end * 2}lake/Größen_2.csv".encode(encoding)

    found = match(r"lake/{logicalEntity:.+}_\d\.csv", content)

    assert (list(found["entities"]), found["unmatched"]) == (["Ärzte Übersicht", "Größen"], [])


def test_the_report_shows_where_an_unmatched_path_stops(piped):
    paths = ["lake/a_1.json", "lake/a_1.csv", "lake/a-1.json", "lake/a_1.json.bak"]

    _, output, _ = piped(paths, "match", r"{bucketName:lake}/{logicalEntity:[a-z]+}_.*\.json")

    assert output.splitlines() == [
        "lake_a (1 file)",
        "  lake/a_1.json",
        "Unmatched (3 files); | marks where matching stops",
        "  lake/a_1.|csv  expected “json”",
        "  lake/a|-1.json  expected “_”",
        "  lake/a_1.json|.bak  the expression ends here",
        "1 entity, 1 matched, 3 unmatched",
    ]


def test_an_endless_expression_is_stopped_in_match_and_in_a_scan(piped, run, write, lake):
    write(ENDLESS_PATH, "id,name\n1,a\n")

    for status, output, errors in (
        piped([ENDLESS_PATH], "match", ENDLESS_EXPRESSION),
        run("scan", lake, "--json", "--pattern", f"slow={ENDLESS_EXPRESSION}"),
    ):
        assert (status, output) == (2, "")
        assert f"takes too long on “{ENDLESS_PATH}”" in errors


def test_an_expression_that_is_slow_on_every_path_is_stopped_too():
    matcher, path = Matcher(Pattern("slow", "(a|aa)+b")), "a" * 24 + "cb.csv"
    assert matcher.match(path) is None

    with pytest.raises(TooSlow, match="The pattern “slow”"):
        any(matcher.match(path) for _ in range(100_000))


@pytest.mark.parametrize(
    ("root_name", "bucket_path", "path"),
    [
        ("meter", None, "in/zrh.csv"),
        ("drive", None, "meter/in/zrh.csv"),
        ("in", "meter/in", "zrh.csv"),
        ("meter", "other/meter", "meter/in/zrh.csv"),
    ],
)
def test_the_bucket_is_the_root_or_else_a_top_folder(root_name, bucket_path, path):
    pattern = Pattern("p", r"{bucketName:meter}/in/{logicalEntity:\w+}\.csv")

    assert Matcher(pattern, root_name, bucket_path).match(path).entity == "meter_zrh"


def test_partitions_are_split_decoded_and_numbered():
    matcher = Matcher(Pattern("p", "(?:{partitionKey:[^/]+}/)+[^/]+"))

    found = matcher.match("2024/city=New%20York/kind=__HIVE_DEFAULT_PARTITION__/07/a.csv")

    assert found.partition == (
        ("partition_0", "2024"),
        ("city", "New York"),
        ("kind", None),
        ("partition_1", "07"),
    )


def test_each_starter_finds_the_entity_in_the_layout_that_it_is_named_for(match):
    paths = [
        "in/orders/a.csv",
        "orders/2024/a.csv",
        "in/orders_2024-01-05.csv.gz",
        "in/20240105_orders.csv",
        "in/orders_17.csv",
        "in/orders/year=2024/month=01/part-0.parquet",
        "in/orders/2024/01/05/a.json",
        "in/orders_v2 FINAL (1).xlsx",
    ]
    for starter, path in zip(STARTERS, paths, strict=True):
        assert match(starter.expression, [path])["entities"] == {"orders": [path]}


def test_each_piece_of_the_quick_reference_matches_its_example():
    for snippets in QUICK_REFERENCE.values():
        for snippet in snippets:
            assert Matcher(Pattern("p", snippet.text)).match(snippet.example), snippet.title
