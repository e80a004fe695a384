import pytest

from catalog_gui.detection.group import group
from catalog_gui.model.files import EMPTY
from catalog_gui.model.period import Coverage, parse_period
from catalog_gui.model.settings import Pattern, Rule, Settings
from tests.detection.lakes import (
    CLICKS,
    CODES,
    CORRUPT,
    ORDERS,
    alike,
    days,
    grouping,
    inventory,
    table,
    uuids,
)


def said(files, **settings):
    datasets = grouping(files, **settings).datasets
    return [(finding.kind, finding.message, *finding.files) for each in datasets for finding in each.findings]


def feed(dates, name="orders", columns=ORDERS):
    return alike(columns, *(f"{name}_{each}.csv" for each in dates))


WEEKDAYS = [
    day for day in days(30, "2024-12-09") if day.weekday() < 5 and f"{day:%m%d}" not in ("1225", "0101")
]


def covering(first, last, cadence=None, missing=()):
    return Coverage(parse_period(first), parse_period(last), cadence, tuple(map(parse_period, missing)))


@pytest.mark.parametrize(
    ("dates", "period"),
    [
        (days(5), covering("2024-03-01", "2024-03-05", "daily")),
        (
            ["20240301", "20240302", "20240304", "20240305"],
            covering("2024-03-01", "2024-03-05", "daily", ("2024-03-03",)),
        ),
        (WEEKDAYS, covering("2024-12-09", "2025-01-07", "weekdays")),
        (WEEKDAYS[:1] + WEEKDAYS[2:], covering("2024-12-09", "2025-01-07", "weekdays", ("2024-12-10",))),
        ([day for day in days(20) if day.weekday() < 6], covering("2024-03-01", "2024-03-20", "daily")),
        (
            ["2024-03-04", "2024-03-12", "2024-03-18", "2024-04-01"],
            covering("2024-03-04", "2024-04-01", "weekly", ("2024-03-25",)),
        ),
        (["2024-01-31", "2024-02-29", "2024-03-31"], covering("2024-01-31", "2024-03-31", "monthly")),
        (["Nov 2023", "Dez 2023", "2024-02"], covering("2023-11", "2024-02", "monthly", ("2024-01",))),
        (["Q3 2023", "2023Q4", "2024-Q2"], covering("2023-Q3", "2024-Q2", "quarterly", ("2024-Q1",))),
        ([2020, 2021, 2022], covering("2020", "2022", "yearly")),
        (["20240301T22", "20240301T23", "20240302T00"], covering("2024-03-01T22", "2024-03-02T00", "hourly")),
        (
            [f"{day}T{hour:02}" for day in days(2) for hour in range(9, 17)],
            covering("2024-03-01T09", "2024-03-02T16", "hourly"),
        ),
        (["20240301_0105", "20240302_0259", "20240303_2310"], covering("2024-03-01", "2024-03-03", "daily")),
        (["12-31-2020", "01-01-2021", "01-02-2021"], covering("2020-12-31", "2021-01-02", "daily")),
        (["31-01-2021", "01-02-2021", "02-02-2021"], covering("2021-01-31", "2021-02-02", "daily")),
        (["2024-01-08", "2024-04-02", "2024-09-02"], covering("2024-01-08", "2024-09-02")),
        ([1001, 1450, 2001, 3020], None),
    ],
)
def test_a_series_knows_its_period_its_cadence_and_what_it_lacks(dates, period):
    (dataset,) = grouping(feed(dates)).datasets

    assert dataset.period == period
    assert [finding.kind for finding in dataset.findings] == ["missing-periods"] * bool(
        period and period.missing
    )


@pytest.mark.parametrize(
    "files",
    [
        alike(
            ORDERS,
            *(f"t/dt={day}/part-0000{n}-{uuids(1)[0]}.parquet" for day in days(3) for n in (0, 2, 3, 4)),
        ),
        alike(ORDERS, "t/dt=2024-03-01/000000_0", "t/dt=2024-03-01/000000_0_copy_1"),
        alike(ORDERS, *(f"P{day:%Y%m%d}.zip!/FileV00{n}.csv" for day in days(2) for n in (1, 2))),
        feed([f"{day}_{n}" for day in days(3) for n in (1, 2)]),
        feed([f"{day:%Y%m%d}T10{minute}" for day in days(1) for minute in ("00", "30")]),
        alike(ORDERS, *(f"store_{n}/sales_{day}.csv" for n in (1, 3) for day in days(3))),
        feed(days(2))
        | {
            "orders_2024-03-03.csv": EMPTY,
            "orders_2024-03-04.csv": table("order_id customer amount placed", rows=0),
        },
        {
            "a_1.csv": "id:integer cost:integer",
            "a_2.csv": "ID:integer Cost:float",
            "a_3.csv": "id:integer cost:null",
        },
        {f"a_{n}.json": "a b c d e" + " f" * (n % 2) for n in range(5)},
        alike(CODES, "countries.csv", "currencies.csv"),
        feed(days(9)) | feed(["2023-11", "2023-12", "2024-01", "2024-02"], "books", CLICKS),
        feed(days(9)) | feed(days(9, "2019-01-01"), "ancient", CLICKS),
    ],
)
def test_a_healthy_lake_has_no_findings(files):
    assert said(files) == []


def test_drift_names_the_field_and_the_first_file_after_the_change():
    files = feed(["Nov 2023", "Dec 2023"], columns=f"{ORDERS} a fax") | feed(
        ["Jan 2024", "Feb 2024"], columns=f"{ORDERS} a vat"
    )

    assert said(files) == [
        ("schema-drift", "“fax” is gone from 2024-01 on.", "orders_Jan 2024.csv"),
        ("schema-drift", "“vat” appears from 2024-01 on.", "orders_Jan 2024.csv"),
    ]


def test_drift_within_a_period_or_among_parts_is_told_without_ids():
    names = [f"part-0000{n}-{id}.csv" for n, id in enumerate(uuids(3))]
    folders = ("dt=2024-03-01/", "dt=2024-03-02/", "dt=2024-03-02/")
    columns = (ORDERS, ORDERS, f"{ORDERS} vat")

    dated = said({folder + name: each for folder, name, each in zip(folders, names, columns, strict=True)})
    undated = said(dict(zip(names, columns, strict=True)))

    assert [finding[1] for finding in dated + undated] == [
        "“vat” appears from partway through 2024-03-02.",
        "“vat” appears from part-00002-….csv on.",
    ]


def test_files_with_no_order_have_no_turning_point():
    files = {"costs_eu-west-1.csv": ORDERS, "costs_us-east-1.csv": f"{ORDERS} vat"}

    assert [finding[1] for finding in said(files)] == ["“vat” is in only 1 of 2 files."]


@pytest.mark.parametrize("others", [{}, {"in_2.jsonl": ORDERS}])
def test_damaged_lines_are_reported(others):
    assert said({"in_1.jsonl": table(ORDERS, "json", damaged_rows=1)} | others) == [
        ("unreadable-members", "Some lines are cut or not JSON in 1 file: in_1.jsonl.", "in_1.jsonl")
    ]


def test_months_without_a_year_are_not_versions_of_one_file():
    assert said(feed(["Jan", "Feb"])) == []


def test_many_changed_columns_make_one_finding():
    files = feed(days(2), columns="a b c") | feed(days(1, "2024-03-03"), columns="a b c d e f g h")

    message = "The columns change: “d”, “e”, “f” and 2 more appear from 2024-03-03 on."
    assert said(files) == [("schema-drift", message, "orders_2024-03-03.csv")]


def test_a_type_conflict_names_the_odd_files():
    files = {"a_1.csv": "zip:integer", "a_2.csv": "zip", "a_3.csv": "zip:integer"}

    assert said(files) == [("type-conflict", "“zip” is integer in 2 files and string in 1 file.", "a_2.csv")]


def test_an_unreadable_file_is_named_and_its_day_is_not_also_missing():
    files = feed(days(4)) | {"orders_2024-03-02.csv": CORRUPT}

    message = "1 file that would belong here can't be read: orders_2024-03-02.csv."
    assert said(files) == [("unreadable-members", message, "orders_2024-03-02.csv")]


@pytest.mark.parametrize(
    ("names", "absent"),
    [
        ([f"a-0000{n}-of-00003.csv" for n in (0, 1)], "2"),
        ([f"part-0000{n}.csv" for n in (0, 1, 3)], "2"),
        (["a 2 of 3.csv", "a 3 of 3.csv"], "1"),
    ],
)
def test_a_gap_in_numbered_parts_is_named(names, absent):
    ((kind, message, _),) = said(alike(ORDERS, *names))

    assert (kind, message.partition(",")[0]) == ("missing-parts", f"The numbering skips 1 part ({absent})")


@pytest.mark.parametrize(
    "twin",
    [
        "orders_2024-01 FINAL.csv",
        "Orders Jan 2024.csv",
        "orders_202401_v2.csv",
        "archive/orders_2024-01.csv.gz",
        "orders_2024-01 (1).csv",
    ],
)
def test_two_differing_files_for_one_period_are_a_question(twin):
    (question,) = grouping(feed(["2024-01", "2024-02"]) | {twin: ORDERS}).questions

    assert (question.kind, set(question.files)) == ("version", {twin, "orders_2024-01.csv"})


def test_a_latest_file_beside_dated_ones_is_named():
    message = "orders_latest.csv may repeat the rows of the newest dated file."
    assert said(feed([*days(2), "latest"])) == [("repeated-period", message, "orders_latest.csv")]


def test_a_feed_has_stopped_when_the_others_go_on():
    message = "The files stop at 2024-03-05, while other datasets go on to 2024-03-20."
    assert said(feed(days(5)) | feed(days(20), "clicks", CLICKS)) == [
        ("stopped-feed", message, "orders_2024-03-05.csv")
    ]


def test_a_forecast_does_not_make_the_other_feeds_look_stopped():
    assert said(feed(days(5, "2096-09-28")) | feed(days(5, "2097-01-01"), "forecast", CLICKS)) == []


def test_one_finding_names_all_with_the_same_columns():
    first, *others = grouping(feed(days(2)) | feed(days(2), "quotes") | feed(days(2), "returns")).datasets

    (finding,) = first.findings
    assert (finding.kind, finding.files) == ("same-schema", tuple(other.files[0] for other in others))
    assert not any(other.findings for other in others)


def test_a_series_in_two_formats_is_named_on_the_smaller_part():
    ((kind, _, *files),) = said(feed(days(2)) | {"orders_2024-03-03.parquet": ORDERS})

    assert (kind, files) == ("mixed-formats", ["orders_2024-03-03.parquet"])


def test_files_that_a_pattern_forces_together_are_told_apart():
    files = {"a.csv": ORDERS, "b.csv": ORDERS, "c.json": CLICKS}

    found = said(files, patterns=(Pattern("all", ".*"),))

    assert [(kind, *paths) for kind, _, *paths in found] == [
        ("unlike-schemas", "c.json"),
        ("mixed-formats", "c.json"),
    ]


def test_a_folder_that_could_not_be_listed_is_a_finding_of_the_catalog():
    (finding,) = group(inventory({}, unlisted=("hr",)), Settings()).findings

    assert (finding.kind, finding.files) == ("unlisted-folder", ("hr",))


STORES = ("Bath", "Leeds", "Ripon", "York")


def stores(path, lacks):
    return alike(ORDERS, *(path.format(at, day) for at in STORES for day in days(21) if not lacks(at, day)))


@pytest.mark.parametrize(
    ("path", "label"),
    [("t/dt={1}/store={0}/part-0.csv", "store=York"), ("t/{}/2024/{}.csv", "York"), ("t/{}_{}.csv", "York")],
)
def test_a_day_that_one_store_lacks_is_a_finding(path, label):
    files = stores(path, lambda store, day: store == "York" and day.day == 5)

    assert said(files, rules=(Rule("sales", (".*",)),)) == [
        (
            "missing-periods",
            f"Some days lack a file that the others have: “{label}” has none for 2024-03-05.",
            *(path.format("York", day) for day in ("2024-03-04", "2024-03-06")),
        )
    ]


@pytest.mark.parametrize(
    "lacks",
    [
        lambda store, day: store == "York" and day.weekday() == 6,
        lambda store, day: store == "York" and not 5 < day.day < 20,
        lambda store, day: (day.day + STORES.index(store)) % 5 == 0,
    ],
    ids=["closed on Sundays", "open for a while", "a file only when there are rows"],
)
def test_a_store_that_promised_no_file_lacks_none(lacks):
    assert said(stores("t/dt={1}/store={0}/part-0.csv", lacks)) == []


def test_a_column_that_a_header_leaves_unnamed_is_told_as_such_with_a_file_that_has_it(write, scan):
    for day in range(1, 8):
        odd = day in (3, 4)
        rows = "".join(f"{hour}:00,{'7,' * odd}{day}{hour},{hour}\n" for hour in range(10, 20))
        write(f"parks/2025-01-0{day}.csv", f"time,{',' * odd}north,south\n{rows}")

    (dataset,) = scan()["datasets"]

    assert [(each["message"], each["files"]) for each in dataset["findings"]] == [
        ("“column_2” is in only 2 of 7 files, with no name in the header.", ["parks/2025-01-03.csv"])
    ]
