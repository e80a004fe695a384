"""Like files whose paths differ in one place are one dataset, several, or a question."""

import random
import subprocess
import sys

import pytest
from msgspec.structs import replace

from catalog_gui.__main__ import main
from catalog_gui.detection.group import group
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dialect import DelimitedDialect
from catalog_gui.model.files import EMPTY, Table
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.model.settings import FamilyRule, Settings
from catalog_gui.workspace.answers import answered, taken_back
from tests.detection.lakes import (
    CLICKS,
    CODES,
    CUSTOMERS,
    ORDERS,
    READINGS,
    alike,
    days,
    files_by_name,
    grouping,
    inventory,
    lone_object,
    schema,
    table,
)

COUNTIES = ("beadle", "brookings", "codington", "deuel", "edmunds", "faulk", "haakon", "hamlin")
VOTES = "precinct office candidate party votes:integer"
CHANNELS = ("web", "shop", "phone")


def sizes(found):
    return sorted(len(dataset.files) for dataset in found.datasets)


def questions(found):
    return [question for question in found.questions if question.kind in ("merge", "split")]


def answer(files, yes, settings=None):
    """The settings after answering the first question."""
    settings = settings or Settings()
    found = grouping(files, settings)
    return answered(
        Catalog(roots=(Root(settings=settings),), datasets=found.datasets), questions(found)[0], yes
    )


def by_channel(table, columns, channels=CHANNELS):
    return alike(columns, *(f"{channel}/{table}_{day}.csv" for channel in channels for day in days(2)))


def test_a_series_for_each_county_is_one_dataset_and_says_why():
    files = alike(
        VOTES, *(f"counties/{year}_results_{name}.csv" for name in COUNTIES for year in (2020, 2024))
    )

    found = grouping(files)

    (results,) = found.datasets
    assert (results.name, results.partition_keys, questions(found)) == (
        "results (by county)",
        ("county",),
        [],
    )
    assert results.why.endswith("what differs reads as a name or a code.")


def test_measures_with_equal_columns_stay_apart():
    files = alike("day:date region value:integer", "x/cases.csv", "x/deaths.csv", "x/admissions.csv")

    assert sizes(grouping(files)) == [1, 1, 1]


def test_names_with_two_slots_merge_the_places_and_keep_the_measures():
    files = alike(
        READINGS, *(f"{name}_{what}.csv" for name in COUNTIES for what in ("arrivals", "departures"))
    )

    assert {name: len(paths) for name, paths in files_by_name(grouping(files)).items()} == {
        "arrivals": 8,
        "departures": 8,
    }


def test_streams_in_one_envelope_stay_apart():
    def stream(name):
        inside = schema(f"id {name}_kind {name}_size").fields
        return Table(
            "json",
            Schema(
                (
                    *schema("op at").fields,
                    Field("after", "after", FieldType.STRUCT, "object", children=inside),
                )
            ),
            3,
        )

    assert (
        sizes(
            grouping({f"erp/{name}/part-0.json": stream(name) for name in ("BKPF", "BSEG", "EKKO", "MARA")})
        )
        == [1] * 4
    )


@pytest.mark.parametrize("copy", ["backup/orders.csv", "old/orders.csv", "live/orders_bak.csv", "orders.csv"])
def test_a_backup_is_neither_merged_nor_offered(copy):
    found = grouping(alike(ORDERS, "live/orders.csv", copy))

    assert (sizes(found), questions(found)) == ([1, 1], [])
    assert not any(finding.related for dataset in found.datasets for finding in dataset.findings)


def test_equal_files_in_two_folders_are_not_offered_for_merging():
    files = inventory(alike(ORDERS, "anna/orders.csv", "boris/orders.csv"))
    copies = replace(files, readings=tuple(replace(each, digest="same") for each in files.readings))

    assert len(questions(group(files, Settings()))) == 1
    assert questions(group(copies, Settings())) == []


@pytest.mark.parametrize("whole", ["votes_all.csv", "votes.csv"])
def test_a_file_of_all_the_others_stays_out(whole):
    assert sizes(grouping(alike(VOTES, whole, *(f"votes_{name}.csv" for name in COUNTIES)))) == [1, 8]


def test_an_unrelated_file_elsewhere_changes_no_decision():
    files = alike(VOTES, *(f"votes/{name}.csv" for name in COUNTIES))

    assert sizes(grouping(files | {"maps/grid.csv": " ".join(COUNTIES)})) == [1, 8]


def test_an_empty_file_belongs_to_its_family():
    files = alike(VOTES, *(f"votes/{name}.csv" for name in COUNTIES)) | {"votes/ziebach.csv": EMPTY}

    assert files_by_name(grouping(files)) == {"votes": sorted(files)}


def test_one_object_a_file_is_data_and_no_settings():
    files = {f"artists/{name}.json": lone_object("id:integer name born:integer") for name in COUNTIES[:4]}

    assert files_by_name(grouping(files)) == {"artists": sorted(files)}


def test_a_feed_with_optional_keys_is_one_dataset():
    files = {f"feed/{day}.json": "id at kind" + " lat lon speed" * (day.day % 2) for day in days(4)}

    assert sizes(grouping(files | {"feed/2024-03-01 (2).json": "id at kind"})) == [5]


def test_one_answer_settles_all_like_families_in_one_rule_and_covers_later_files():
    files = by_channel("sales", ORDERS) | by_channel("visits", CLICKS)
    (question,) = questions(grouping(files))

    settings = answer(files, yes=True)

    assert (question.kind, len(question.datasets), settings.rules) == ("merge", 6, ())
    assert settings.families == (FamilyRule(("{}/sales", "{}/visits")),)
    assert sorted(files_by_name(grouping(files, settings)).values()) == sorted(map(list, question.if_yes))
    later = grouping(files | by_channel("sales", ORDERS, ["mail"]), settings)
    assert (sizes(later), questions(later)) == ([6, 8], [])
    assert "you said" in later.datasets[0].why


def test_a_no_changes_nothing_and_holds_when_the_evidence_grows():
    files = by_channel("sales", ORDERS)

    settings = answer(files, yes=False)

    assert (sizes(grouping(files, settings)), questions(grouping(files, settings))) == ([2] * 3, [])
    more = files | by_channel("sales", ORDERS, COUNTIES)
    assert (sizes(grouping(more)), sizes(grouping(more, settings))) == ([22], [2] * 11)


@pytest.mark.parametrize("sheets", [("Sheet1", "Sheet2"), ("Leeds", "Lyon", "Porto")])
def test_sheets_with_the_same_columns_are_asked_about_and_a_yes_keeps_their_names(sheets):
    files = {"orders.xlsx": dict.fromkeys(sheets, ORDERS) | {"Notes": CODES}}
    assert len(grouping(files).datasets) == len(sheets) + 1

    found = grouping(files, answer(files, yes=True))

    orders, notes = found.datasets
    assert (orders.name, notes.name, questions(found)) == ("orders", "orders (Notes)", [])
    assert [member.partition for member in orders.members] == [(("sheet", each),) for each in sheets]
    assert (orders.partition_keys, orders.row_count) == (("sheet",), 3 * len(sheets))


def test_sheets_that_are_kinds_of_record_are_not_asked_about():
    assert not questions(grouping({"log.xlsx": dict.fromkeys(("orders", "returns", "quotes"), ORDERS)}))


def test_files_numbered_from_zero_are_asked_about_if_they_are_as_long_as_each_other():
    parallel = alike(READINGS, "lines-p0.csv", "lines-p1.csv")
    parts = parallel | {"lines-p1.csv": table(READINGS, rows=2)}

    assert (sizes(grouping(parallel)), len(questions(grouping(parallel)))) == ([1, 1], 1)
    assert sizes(grouping(parts)) == [2]


def test_an_answer_can_be_taken_back():
    files = by_channel("sales", ORDERS)
    settings = answer(files, yes=True)

    assert taken_back(settings, settings.answers[0].question) == Settings()


def test_a_question_keeps_its_id_as_the_family_grows():
    few, more = (by_channel("sales", ORDERS, names) for names in (CHANNELS, (*CHANNELS, "mail")))

    assert questions(grouping(few))[0].id == questions(grouping(more))[0].id


def test_an_answer_leaves_another_family_in_the_folder_alone():
    files = alike(ORDERS, "x/web.csv", "x/shop.csv", "x/phone.csv")
    others = alike(CODES, "x/colours.csv", "x/sizes.csv")

    assert sizes(grouping(files | others, answer(files, yes=True))) == [1, 1, 3]


@pytest.mark.parametrize(("yes", "expected"), [(True, [1] * 8), (False, [8])])
def test_a_narrow_merge_is_offered_for_splitting(yes, expected):
    files = inventory(alike(VOTES, *(f"votes/{name}.csv" for name in COUNTIES)))

    def barely(facts):
        return 0.5

    found = group(files, Settings(), barely)
    (question,) = questions(found)
    after = group(files, answered(Catalog(datasets=found.datasets), question, yes), barely)

    assert (question.kind, len(question.if_yes)) == ("split", 8)
    assert (sizes(after), questions(after)) == (expected, [])


@pytest.mark.parametrize(
    "files",
    [
        {"pay_2020.csv": "name pay:integer dept", "pay_2021.csv": "nombre sueldo:integer area"},
        alike(READINGS, *(f"air/pm{size}_{year}.csv" for size in (10, 25) for year in (2023, 2024))),
        alike(READINGS, "yields/2y.csv", "yields/5y.csv"),
    ],
    ids=["renamed columns", "a number that names a measure", "a number with a unit"],
)
def test_what_paths_cannot_settle_is_left_apart_and_asked(files):
    found = grouping(files)

    assert (len(found.datasets), [question.kind for question in questions(found)]) == (2, ["merge"])
    assert sizes(grouping(files, answer(files, yes=True))) == [len(files)]


def test_files_with_no_header_need_more_than_one_width():
    def headerless(*kinds):
        fields = (Field(f"column_{n}", "", FieldType(kind), kind) for n, kind in enumerate(kinds))
        return Table("csv", Schema(tuple(fields), has_names=False), 3)

    people, prices = headerless("string", "string", "integer"), headerless("integer", "float", "string")

    assert sizes(grouping({"t1.csv": people, "t2.csv": prices, "t3.csv": people})) == [1, 2]


@pytest.mark.parametrize("months", [("01", "02", "03"), ("Январь", "Февраль", "Март"), ("1月", "2月", "3月")])
def test_sheets_named_for_months_are_a_series_in_any_spelling(months):
    (dataset,) = grouping(
        {f"power_{year}.xlsx": dict.fromkeys(months, READINGS) for year in (2023, 2024)}
    ).datasets

    assert (dataset.name, len(dataset.members), dataset.period.span()) == ("power", 6, "2023-01 to 2024-03")


@pytest.mark.parametrize("seed", range(40))
def test_a_yes_does_what_it_promised_a_no_does_nothing_and_no_file_is_lost(seed):
    chance = random.Random(seed)
    words = (*CHANNELS, *COUNTIES[:3], "DE", "FR", "costs", "north")
    files = {}
    for layout in chance.sample(["a/{}.csv", "b/{}/log.csv", "c/x_{}_2024.csv", "d/{0}/{0}.csv"], 2):
        columns = chance.choice([ORDERS, CUSTOMERS, CODES])
        files |= alike(columns, *map(layout.format, chance.sample(words, chance.randint(2, 5))))

    def parts(found):
        return {tuple(dataset.files) for dataset in found.datasets}

    found = grouping(files)
    assert sorted(path for part in parts(found) for path in part) == sorted(files)
    for question in questions(found):
        before = Catalog(datasets=found.datasets)
        assert parts(grouping(files, answered(before, question, False))) == parts(found)
        assert parts(grouping(files, answered(before, question, True))) >= set(question.if_yes)


def test_the_word_list_is_loaded_only_for_a_family_with_words():
    program = (
        "import sys; from tests.detection.lakes import *;"
        "grouping(alike(ORDERS, 'gdp_DE.csv', 'gdp_FR.csv') | alike(CODES, 'a_1.csv', 'a_2.csv'));"
        "print('simplemma' in sys.modules)"
    )

    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
        == "False\n"
    )


def test_an_xml_feed_is_read_by_one_record(lake, scan):
    reading = "<value><at>1</at><kwh>2.5</kwh><state>ok</state></value>"
    for day, count in zip(days(3), (4, 1, 3), strict=True):
        (lake / f"meter_{day}.xml").write_text(
            f"<log><sent><by>x</by></sent><values>{reading * count}</values></log>"
        )

    (dataset,) = scan()["datasets"]

    assert [field["name"] for field in dataset["fields"]] == ["at", "kwh", "state"]
    assert (len(dataset["files"]), dataset["row_count"] in (None, 8)) == (3, True)


def test_a_document_in_which_nothing_repeats_gives_the_tables_of_its_neighbours(lake, scan, tmp_path):
    race, split = (
        "<race><id>1</id><km>42</km></race>",
        "<split><at>9</at><secs>70</secs><rank>3</rank></split>",
    )
    for bib, count in enumerate((3, 1, 3)):
        (lake / f"runner_{bib}.xml").write_text(
            f"<d><races>{race * count}</races><splits>{split * count}</splits></d>"
        )

    found = {dataset["name"]: len(dataset["files"]) for dataset in scan()["datasets"]}

    assert found == {"runner (races)": 3, "runner (splits)": 3}
    assert main(["extract", str(lake), "runner (splits)", str(tmp_path / "out.csv")]) == 0
    assert (tmp_path / "out.csv").read_text(encoding="utf-8").count("9,70,3") == 7


def test_a_current_file_goes_with_the_years_before_it():
    assert sizes(grouping(alike(ORDERS, "ranks_2023.csv", "ranks_2024.csv", "ranks_current.csv"))) == [3]


def test_lists_of_addresses_are_no_code_lists():
    columns = "service name street town postcode phone"

    assert sizes(grouping(alike(columns, *(f"libraries_{county}.csv" for county in COUNTIES)))) == [8]


def test_provinces_are_names_whatever_the_language_of_the_columns():
    provinces = ("alicante", "burgos", "cuenca", "huelva", "teruel")

    assert sizes(
        grouping(alike("fecha:date parados:integer afiliados:integer", *map("{}.csv".format, provinces)))
    ) == [5]


def test_a_wide_series_keeps_a_year_in_which_most_columns_are_new():
    shared = " ".join(f"kept{number}:integer" for number in range(10))
    files = {
        f"votes_{year}.csv": shared + "".join(f" party{year}_{number}" for number in range(15))
        for year in (2019, 2024)
    }

    assert sizes(grouping(files)) == [2]


def test_a_part_without_a_header_shows_that_its_fellows_have_none():
    first_rows = (3, "AC 4200:integer 9000:integer", "FI 3100:integer 7000:integer")
    files = {
        f"jobs/part-m-0000{number}": table(row, dialect=DelimitedDialect(header_rows=int(number > 0)))
        for number, row in enumerate(first_rows)
    }

    (dataset,) = grouping(files).datasets

    assert (dataset.fields[0].name, dataset.row_count) == ("column_1", 11)
