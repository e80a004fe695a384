"""What `check` says of a feed with no set-up."""

import json
import os
import shutil
import time
import zipfile
from datetime import datetime, timedelta
from functools import partial

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from catalog_gui.checks import comparing
from catalog_gui.checks.sketch import KeptSketches
from catalog_gui.model.wording import iso_time
from catalog_gui.workspace.user_data import cache_folder
from catalog_gui.workspace.workspace import Workspace
from tests.checks.feeds import HEADER, Till, day, path, rows, told, without_last_cells

FAULTS = {
    ("no-rows", None): [],
    ("few-rows", None): rows(0)[:3],
    ("many-rows", None): [line.replace("shop", f"shop{n}") for n in range(5) for line in rows(0)],
    ("cut-short", None): [*rows(0)[:-1], rows(0)[-1][:14]],
    ("sent-again", None): rows(19),
    ("repeated-rows", None): rows(0) * 2,
    ("emptied-column", "paid_by"): without_last_cells(rows(0)),
    ("zeroed-column", "takings"): rows(0, 0),
    ("rescaled-column", "takings"): rows(0, 1000),
    ("negative-column", "takings"): rows(0, -1),
    ("type-changed", "takings"): [line.replace(",1", ",EUR x1") for line in rows(0)],
    ("new-values", "paid_by"): [line.replace("card", "K").replace("cash", "B") for line in rows(0)],
}


@pytest.fixture
def files_read(monkeypatch):
    read, request = [], comparing.Occasion.request

    def noted(self, dataset, delivery, *more):
        read.extend(delivery.files)
        return request(self, dataset, delivery, *more)

    monkeypatch.setattr(comparing.Occasion, "request", noted)
    return read


@pytest.mark.parametrize(("kind", "field"), FAULTS)
def test_a_bad_delivery_is_named_and_no_cell_is_quoted(kind, field, till, record, check, catalog):
    record()
    till.spoil(0, FAULTS[kind, field])

    failures = check()

    assert told(failures) == [(kind, path(0), field)]
    assert f"till_{day(0)}.csv" in failures[0]["message"]
    stored = json.dumps(failures) + repr(Workspace.open_catalog(catalog).keeper.file.feeds())
    assert not any(cell in stored for cell in ("shop 1", "card", "cash"))


def test_a_failure_gives_its_figures_beside_those_before_it(till, record, check):
    record()
    till.spoil(0, rows(0)[:3])

    (failure,) = check()

    assert failure["message"] == f"till_{day(0)}.csv has 3 rows, where the last 14 had 40 to 44."
    figures = [(each["delivery"], each["value"]) for each in failure["comparison"]["figures"]]
    assert figures == [*((str(day(back)), 40 + back % 5) for back in range(14, 0, -1)), (str(day(0)), 3)]


def test_bad_days_in_a_row_do_not_excuse_each_other(write, record, check):
    till = Till(write)
    till.deliver(*range(26, 6, -1))
    record()
    spoilt = [[], rows(5)[:3], without_last_cells(rows(4)), rows(9), rows(2, -1000), rows(1) * 2]
    for back, lines in zip(range(6, 0, -1), spoilt, strict=True):
        till.spoil(back, lines)
    till.deliver(0)

    assert {each["file"] for each in check()} == set(map(path, range(1, 7)))


def test_a_failure_stays_until_its_file_is_replaced(till, record, check):
    record()
    till.spoil(0, rows(0)[:3])
    first = check()
    shutil.rmtree(cache_folder())
    till.deliver(-1)

    assert check() == first != []
    till.deliver(0)
    assert check() == []


def test_yes_accepts_the_whole_delivery_until_it_changes_and_undo_takes_that_back(
    till, record, check, run, catalog
):
    record()
    till.spoil(0, rows(0, -1000))
    failures = check()
    assert len(failures) == 2

    assert run("answer", catalog, failures[0]["id"], "yes")[0] == 0
    assert check() == []
    run("answer", catalog, failures[0]["id"], "undo")
    assert check() == failures
    run("answer", catalog, failures[0]["id"], "yes")
    till.spoil(0, [])
    assert told(check()) == [("no-rows", path(0), None)]


def test_a_lasting_change_is_one_failure_and_once_accepted_the_new_normal(write, record, check, run, catalog):
    till = Till(write)
    till.deliver(*range(26, 6, -1))
    record()
    for back in range(6, 0, -1):
        till.spoil(back, without_last_cells(rows(back)))

    (failure,) = check()
    assert (failure["file"], failure["later"]) == (path(6), list(map(path, range(5, 0, -1))))
    run("answer", catalog, failure["id"], "yes")
    till.spoil(0, without_last_cells(rows(0)))
    assert check() == []


def test_a_further_column_that_fails_during_a_lasting_change_is_told_apart(write, record, check):
    till = Till(write)
    till.deliver(*range(26, 6, -1))
    record()
    for back in range(6, 0, -1):
        till.spoil(back, without_last_cells(rows(back)))
    till.spoil(0, [line[10:] for line in without_last_cells(rows(0))])

    assert told(check()) == [("emptied-column", path(6), "paid_by"), ("emptied-column", path(0), "day")]


def test_a_daily_check_reads_only_the_new_delivery(write, record, check, files_read):
    till = Till(write)
    for back in range(60, 1, -1):
        till.spoil(
            back, [line.replace("shop", "shop" + "s" * back, n == 0) for n, line in enumerate(rows(back))]
        )
    record()
    assert (check(), files_read) == ([], [])
    till.deliver(1)
    check()
    assert files_read == list(map(path, range(15, 0, -1)))
    files_read.clear()
    till.deliver(0)

    assert (check(), check(), files_read) == ([], [], [path(0)])


def test_a_first_check_judges_all_since_the_first_scan_and_nothing_before(write, record, check):
    till = Till(write)
    till.deliver(*range(40, 20, -1))
    till.spoil(22, [])
    record()
    for back in range(20, -1, -1):
        file = till.spoil(back, rows(back)[: 2 if back == 18 else None])
        os.utime(file, (0, 0))  # As a copy that keeps times leaves them.
        if back % 7 == 0:
            record()

    assert told(check()) == [("few-rows", path(18), None)]


def test_an_old_day_that_is_overwritten_is_judged_but_a_copied_folder_is_not(till, lake, record, check):
    till.spoil(2, [])
    record()
    for file in (lake / "till").iterdir():
        os.utime(file, (time.time() + 5,) * 2)
    assert check() == []
    till.spoil(4, rows(4)[:2])

    assert told(check()) == [("few-rows", path(4), None)]


def test_a_young_feed_is_not_judged(write, record, check):
    till = Till(write)
    till.deliver(*range(6, 0, -1))
    record()
    till.spoil(0, rows(0)[:3])

    assert check() == []


def test_a_feed_that_is_empty_each_week_may_be_so_again(till, record, check):
    for back in (7, 14):
        till.spoil(back, [])
    record()
    till.spoil(0, [])

    assert check() == []


@pytest.mark.parametrize(
    ("header", "lines", "kind"),
    [
        ("day,shop,takings\n", [line.rsplit(",", 1)[0] + "\n" for line in rows(0)], "missing-column"),
        ("when,where,how_much,by\n", rows(0), "missing-column"),
        ("<!DOCTYPE html>\n<html><body>Bad gateway</body></html>\n", [], "unreadable"),
        ("", [], "no-rows"),
    ],
)
def test_a_delivery_that_is_unlike_its_feed_still_fails_in_it(header, lines, kind, till, record, check):
    record()
    till.spoil(0, lines, header)

    assert [(each["dataset"], each["kind"], each["file"]) for each in check()] == [("till", kind, path(0))]


def test_a_workbook_in_place_of_a_csv_file_fails_in_its_feed(till, lake, record, check):
    record()
    workbook, file = openpyxl.Workbook(), path(0).replace(".csv", ".xlsx")
    for line in (HEADER, *rows(0)):
        workbook.active.append(line.strip().split(","))
    workbook.save(lake / file)

    assert ("format-changed", file, None) in told(check())


def test_a_broken_archive_fails_in_the_feed_of_its_members(write, record, check):
    for back in range(9, 0, -1):
        with zipfile.ZipFile(write(f"drops/drop_{day(back)}.zip"), "w") as archive:
            archive.writestr("takings.csv", HEADER + "".join(rows(back)))
    record()
    with open(archive.filename, "rb") as newest:
        write(f"drops/drop_{day(0)}.zip", newest.read(300))

    assert told(check()) == [("unreadable", f"drops/drop_{day(0)}.zip", None)]


def test_a_stray_word_or_a_day_of_all_digits_changes_no_kind(till, record, check):
    record()
    lines = [line.replace("shop ", "") for line in rows(0)]
    till.spoil(0, [*lines, f"{day(0)},99,pending review,cash\n"])

    assert "type-changed" not in [each["kind"] for each in check()]


def test_keys_that_come_and_go_are_no_columns(write, record, check):
    def deliver(back, keys, source):
        counts = dict.fromkeys(keys, 50 + back)
        write(f"counts/{day(back)}.json", json.dumps({"counts": counts, "source": source}))

    for back in range(10, 1, -1):
        deliver(back, ["red", "blue", "green"][: 2 + back % 2], {"lab": "A", "town": "Bern"})
    record()
    deliver(1, ["blue", "green"], {"lab": "A", "town": "Bern"})
    deliver(0, ["red", "blue"], {"lab": "A"})

    assert told(check()) == [("missing-column", f"counts/{day(0)}.json", "source.town")]


def test_a_nested_value_of_json_is_judged_as_a_column(write, record, check):
    def deliver(back, scale=1, town="Bern"):
        sales = ({"sale": {"total": (90 + back + n) * scale, "at": {"town": town}}} for n in range(20))
        write(f"sales/{day(back)}.jsonl", "\n".join(map(json.dumps, sales)))

    for back in range(9, 0, -1):
        deliver(back)
    record()
    deliver(0, 1000, None)

    assert [(kind, field) for kind, _, field in told(check())] == [
        ("emptied-column", "sale.at.town"),
        ("rescaled-column", "sale.total"),
    ]


def test_a_lone_row_is_judged_only_by_what_was_steady(write, record, check):
    def deliver(back, followers, length, colour):
        write(f"posts/{day(back)}.csv", f"followers,length,colour\n{followers},{length},{colour}\n")

    for back in range(9, 0, -1):
        deliver(back, 3**back, 100 + back, "grey")
    record()
    deliver(0, 10**10, 100_000, "teal")

    (failure,) = check()
    assert (failure["kind"], failure["field"], failure["other_fields"]) == ("rescaled-column", "length", [])


def test_a_new_column_breaks_nothing(till, record, check):
    record()
    till.spoil(0, [line[:-1] + ",1\n" for line in rows(0)], HEADER[:-1] + ",till\n")

    assert check() == []


def test_a_periods_files_are_judged_together(lake, record, check):
    def deliver(back, *counts):
        folder = lake / f"sales/dt={day(back)}"
        folder.mkdir(parents=True, exist_ok=True)
        for part, count in enumerate(counts):
            ids = pa.array([back * 1000 + part * 100 + n + 50_000 for n in range(count)], pa.int64())
            pq.write_table(pa.table({"id": ids}), folder / f"part-{part}.parquet")

    for back in range(12, 1, -1):
        deliver(back, 30, 30)
    record()
    deliver(1, 59, 1, 0)
    assert check() == []
    deliver(0, 5, 5)

    (failure,) = check()
    assert (failure["file"], failure["period"]) == (None, str(day(0)))
    assert failure["message"] == f"{day(0)} (2 files) has 10 rows, where the last 12 had 60."


@pytest.mark.parametrize(("count", "kind"), [(0, "no-rows"), (4, "few-rows")])
def test_a_quiet_day_of_the_week_excuses_no_other(count, kind, write, record, check):
    till = Till(write)
    for back in range(22, 1, -1):
        till.spoil(back, rows(back)[: count if back % 7 == 1 else None])
    record()
    for back in (1, 0):
        till.spoil(back, rows(back)[:count])

    assert told(check()) == [(kind, path(0), None)]


@pytest.mark.parametrize("pattern", ["till/day={}/region={}/part-0.csv", "till/till_{}_{}.csv"])
def test_one_bad_sender_among_several_is_named(pattern, write, record, check):
    def deliver(back, region, lines):
        write(pattern.format(day(back), region), HEADER + "".join(lines).replace("shop", region))

    for back in range(9, -1, -1):
        if back == 0:
            record()
        for region in ("north", "south", "west"):
            deliver(back, region, rows(back))
    assert check() == []

    for kind, field in [("few-rows", None), ("repeated-rows", None), ("rescaled-column", "takings")]:
        deliver(0, "west", FAULTS[kind, field])
        assert told(check()) == [(kind, pattern.format(day(0), "west"), field)]


def test_a_sender_is_missed_once_the_next_day_has_come(write, record, check):
    def deliver(back, regions=("north", "south", "west")):
        for region in regions:
            write(f"till/{day(back)}_{region}.csv", HEADER + "".join(rows(back)).replace("shop", region))

    for back in range(10, 1, -1):
        deliver(back)
    record()
    deliver(1, ["north", "south"])
    assert check() == []
    deliver(0)
    assert [(each["kind"], each["period"]) for each in check()] == [("missing-sender", str(day(1)))]
    deliver(1, ["west"])
    assert check() == []


def test_numbered_files_are_deliveries_too(write, record, check):
    for number in range(1, 12):
        write(f"batches/batch_{number:03}.csv", HEADER + "".join(rows(number)))
    record()
    write("batches/batch_012.csv", HEADER + "".join(rows(0)[:2]))

    assert told(check()) == [("few-rows", "batches/batch_012.csv", None)]


# Files that are replaced in place


@pytest.fixture
def replace(write):
    stamps = iter(range(int(time.time()) - 1000, 2**31, 2))

    def replace(lines, header=HEADER):
        os.utime(write("stock.csv", header + "".join(lines)), (next(stamps),) * 2)

    return replace


@pytest.mark.parametrize(
    ("header", "lines", "kind"),
    [
        (HEADER, [], "no-rows"),
        (HEADER, rows(0)[:3], "few-rows"),
        ("day,shop,takings\n", [line.rsplit(",", 1)[0] + "\n" for line in rows(0)], "missing-column"),
        ("", [], "unreadable"),
    ],
)
def test_a_file_that_is_replaced_by_a_broken_one_fails_at_once(
    header, lines, kind, replace, write, record, check
):
    write("other.csv", "a,b\n1,2\n")
    replace(rows(1))
    record()
    replace(lines, header)
    record()
    replace(lines, header)

    assert [(each["kind"], each["file"]) for each in check()] == [(kind, "stock.csv")]
    replace(rows(0))
    assert check() == []


def test_a_file_that_is_replaced_is_compared_with_its_earlier_versions(replace, record, check, run, catalog):
    replace(rows(9))
    record()
    for back in range(8, 0, -1):
        replace(rows(back))
        assert check() == []
    replace(rows(0, 1000))

    (failure,) = check()
    assert (failure["kind"], failure["field"]) == ("rescaled-column", "takings")
    run("answer", catalog, failure["id"], "yes")
    replace(rows(-1, 1000))
    assert check() == []


# What is gone, and what has not come


def test_vanished_files_fail_until_they_are_back(till, lake, record, check):
    record()
    for back in range(3, 13):
        (lake / path(back)).unlink()

    (failure,) = check()
    assert (failure["kind"], failure["file"], failure["message"]) == (
        "vanished",
        None,
        "10 of its 20 files are gone.",
    )
    till.deliver(0)
    assert check() == [failure]
    till.deliver(*range(3, 13))
    assert check() == []


def test_more_files_that_vanish_after_some_were_accepted_fail_anew(till, lake, record, check, run, catalog):
    record()
    for back in range(3, 7):
        (lake / path(back)).unlink()
    run("answer", catalog, check()[0]["id"], "yes")
    assert check() == []
    for back in range(7, 12):
        (lake / path(back)).unlink()

    assert [each["message"] for each in check()] == ["5 of its 16 files are gone."]


def test_a_feed_that_is_wholly_gone_fails_and_a_deleted_table_does_not(till, lake, write, record, check):
    write("kept.csv", "a,b\n1,2\n")
    scratch = write("scratch.csv", "c,d\n1,2\n")
    record()
    shutil.rmtree(lake / "till")
    scratch.unlink()

    assert [(each["dataset"], each["kind"]) for each in check()] == [("till", "vanished")]
    assert len(check()) == 1


def test_files_that_retention_drops_or_a_filter_leaves_out_have_not_vanished(write, lake, record, check):
    till = Till(write)
    till.deliver(*range(30, 10, -1))
    record()
    till.deliver(*range(10, 0, -1))
    for back in range(30, 20, -1):
        (lake / path(back)).unlink()
    assert check() == []

    assert check(*(f"--exclude={path(back)}" for back in range(5, 12))) == []


@pytest.mark.parametrize(("silent_days", "kinds"), [(2, []), (3, ["late"]), (20, ["late"]), (400, [])])
def test_a_live_feed_is_late_by_the_clock_and_an_archive_never(silent_days, kinds, write, record, check):
    till = Till(write)
    till.deliver(*range(silent_days, silent_days + 20))
    record()

    assert [each["kind"] for each in check()] == kinds
    till.deliver(*range(1, min(silent_days, 21)) if kinds else ())
    assert check() == []


def test_a_feed_that_always_comes_days_later_is_not_late(write, record, check):
    till = Till(write)
    for back in range(5, 25):
        came = datetime.combine(day(back - 5), datetime.min.time()).timestamp()
        os.utime(till.spoil(back, rows(back)), (came, came))
    record()

    assert check() == []


def test_a_feed_owes_nothing_on_the_weekdays_that_it_rests(write, record, check):
    Till(write).deliver(*(back for back in range(1, 30) if back % 7 not in (1, 2)))
    record()

    assert check() == []


@pytest.mark.parametrize("status", ["deprecated", "ignored"])
def test_a_dataset_that_no_one_relies_on_raises_nothing(status, till, record, check, run, catalog):
    record()
    till.spoil(0, [])
    assert check()

    run("annotate", catalog, "till", "--status", status)
    assert check() == []


def test_tagging_a_column_clears_what_the_cache_has_of_its_values(till, record, check, run, catalog):
    def kept():
        workspace = Workspace.open_catalog(catalog)
        sketches = KeptSketches(workspace.cache).of(workspace.dataset_named("till")).values()
        return {path[0] for each in sketches for path, c in each.columns.items() if c.texts or c.magnitude}

    record()
    till.deliver(0)
    check()
    assert kept() == {"shop", "takings", "paid_by"}

    for field in ("takings", "paid_by"):
        run("annotate", catalog, "till", "--field", field, "--tag", "pii")
    assert kept() == {"shop"}
    till.deliver(-1)
    assert (check(), kept()) == ([], {"shop"})


def test_an_excluded_folder_leaves_no_name_among_the_failures(write, record, check, catalog):
    for back in range(20, -1, -1):
        write(f"hr/dismissals_{day(back)}.csv", HEADER + "".join(rows(back) if back else []))
        if back == 1:
            write("other.csv", "a,b\n1,2\n")
            record()
    assert check()
    record("--exclude", "hr/")

    keeper = Workspace.open_catalog(catalog).keeper
    assert "dismissals" not in repr((keeper.ledger.failures, keeper.file.feeds()))
    assert check() == []


def test_a_later_root_starts_from_its_own_first_scan_and_fails_while_it_is_away(
    till, lake, record, check, run, catalog
):
    record()
    till.spoil(2, [])
    depot = shutil.copytree(lake, lake.with_name("depot"))
    till.deliver(2)
    run("add-root", catalog, depot)
    assert check() == []
    (depot / path(0)).write_text(HEADER)
    assert [(each["root"], each["kind"]) for each in check()] == [("depot", "no-rows")]

    depot.rename(lake.with_name("unplugged"))
    assert [each["kind"] for each in check()] == ["no-rows", "root-away"]


def test_a_months_file_that_is_still_being_written_is_not_short(write, record, check):
    month = day(0).replace(day=1)
    for back in range(12):
        end = datetime.combine(month, datetime.min.time()).timestamp()
        month = (month - timedelta(days=1)).replace(day=1)
        os.utime(write(f"log/log_{month:%Y-%m}.csv", HEADER + "".join(rows(back))), (end, end))
    record()
    write(f"log/log_{day(0):%Y-%m}.csv", HEADER + "".join(rows(20)[:2]))

    assert check() == []


def test_a_file_that_was_replaced_every_day_is_late_when_that_stops(write, record, check, monkeypatch):
    def deliver(number):
        os.utime(write("stock.csv", HEADER + "".join(rows(number))), (start + number * 86400,) * 2)

    start = time.time()
    deliver(0)
    record()
    for number in range(1, 9):
        monkeypatch.setattr(
            "catalog_gui.workspace.scan.now", partial(iso_time, int(start + number * 86400) * 10**9)
        )
        deliver(number)
        assert check() == []
    monkeypatch.setattr("catalog_gui.workspace.scan.now", partial(iso_time, int(start + 11 * 86400) * 10**9))

    assert [each["kind"] for each in check()] == ["late"]


def test_the_sample_lake_can_be_given_a_bad_day(lake, record, check, run):
    assert run("sample", lake, "--bad-day")[0] == 1
    run("sample", lake)
    record()
    assert check() == []

    run("sample", lake, "--bad-day")
    assert [(each["dataset"], each["kind"]) for each in check()] == [
        ("orders", "few-rows"),
        ("returns", "rescaled-column"),
    ]


@pytest.mark.parametrize("checked_before", [False, True])
def test_old_files_that_a_correction_brings_in_are_no_deliveries_but_one_with_an_old_time_is(
    write, record, check, checked_before
):
    till, long_ago = Till(write), (time.time() - 86_400,) * 2
    for back in range(20, 1, -1):
        os.utime(till.spoil(back, rows(back)), long_ago)
    os.utime(write(f"till/other_{day(1)}.csv", "day,clerk\n" + f"{day(1)},a\n" * 40), long_ago)
    record()
    if checked_before:
        os.utime(till.spoil(2, rows(2)[1:]), long_ago)
        check()
    record("--pattern", r"till=till/.*\.csv")
    os.utime(till.spoil(0, rows(0)[:3]), long_ago)

    assert told(check()) == [("few-rows", path(0), None)]
