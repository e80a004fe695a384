import json
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from catalog_gui.model.history import Frequency, Outcome, Scan, Schedule
from catalog_gui.workspace.schedule import cron_line, due_run, next_run, task_scheduler_line

WEDNESDAY = datetime(2025, 1, 8, 9, 30)


def at(text):
    return datetime.fromisoformat(text).astimezone().isoformat()


def scans_since(text):
    return [Scan(started=at(text), seconds=1, outcome=Outcome.COMPLETE)]


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        (Schedule(), None),
        (Schedule(frequency=Frequency.HOURLY, minute=15), datetime(2025, 1, 8, 10, 15)),
        (Schedule(frequency=Frequency.DAILY, hour=22), datetime(2025, 1, 8, 22)),
        (Schedule(frequency=Frequency.WEEKLY, weekday=2, hour=6), datetime(2025, 1, 15, 6)),
        (Schedule(frequency=Frequency.WEEKLY, weekday=4, hour=6), datetime(2025, 1, 10, 6)),
    ],
)
def test_the_next_run_is_the_first_time_still_ahead(schedule, expected):
    assert next_run(schedule, WEDNESDAY) == expected


def test_a_run_is_due_once_and_never_for_a_time_before_it_was_set():
    daily = Schedule(frequency=Frequency.DAILY, since=at("2025-01-01T00:00"))
    assert due_run(daily, scans_since("2025-01-07T06:00:05"), WEDNESDAY).date is None
    assert due_run(daily, scans_since("2025-01-08T06:00:05"), WEDNESDAY) is None
    just_set = Schedule(frequency=Frequency.DAILY, since=at("2025-01-08T09:00"))
    assert due_run(just_set, scans_since("2025-01-01T00:00"), WEDNESDAY) is None


@pytest.mark.parametrize(
    ("frequency", "lagging", "last_scan", "date"),
    [
        (Frequency.DAILY, False, "2025-01-07T06:00:05", "2025-01-08"),
        (Frequency.DAILY, True, "2025-01-07T06:00:05", "2025-01-07"),
        (Frequency.HOURLY, False, "2025-01-08T08:00:05", "2025-01-08T09"),
        (Frequency.DAILY, False, "2025-01-05T06:00:05", None),
    ],
)
def test_an_incremental_run_passes_its_date_unless_runs_were_missed(frequency, lagging, last_scan, date):
    schedule = Schedule(frequency=frequency, incremental=True, lagging=lagging)
    assert due_run(schedule, scans_since(last_scan), WEDNESDAY).date == date


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no cron")
def test_the_cron_line_scans_a_catalog_of_any_name(run, write, lake, tmp_path):
    write("staff.csv", "id,name\n1,Ada\n")
    catalog = tmp_path / "it's 100% $HOME; `a` \\%.catalog"
    run("scan", lake, "--catalog", catalog)
    line = cron_line(Schedule(frequency=Frequency.HOURLY, minute=5, incremental=True), catalog)
    *times, command = line.split(" ", 5)
    assert times == ["5", "*", "*", "*", "*"]
    assert not re.search(r"(?<!\\)%", command)

    subprocess.run(["sh", "-c", command.replace("\\%", "%")], check=True)

    assert re.fullmatch(
        r"[\d-]{10}T\d\d", json.loads(run("history", catalog, "--json")[1])["scans"][1]["date"]
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no cron")
def test_the_cron_line_of_a_schedule_that_checks_exits_3_and_says_why(run, write, lake, tmp_path):
    write("staff.csv", "id,name\n1,Ada\n")
    run("scan", lake, "--catalog", tmp_path / "lake.catalog")
    write("staff.csv", "id,name\n")
    line = cron_line(Schedule(frequency=Frequency.DAILY, checks=True), tmp_path / "lake.catalog")

    done = subprocess.run(["sh", "-c", line.split(" ", 5)[5]], capture_output=True, text=True, check=False)

    assert (done.returncode, done.stderr.partition(".")[0]) == (3, "1 check failed, in staff")


def test_sunday_is_day_0_for_cron_and_a_quote_is_doubled_for_powershell():
    weekly = Schedule(frequency=Frequency.WEEKLY, weekday=6, hour=7, minute=5)
    assert cron_line(weekly, Path("a.catalog")).startswith("5 7 * * 0 ")
    line = task_scheduler_line(weekly, Path("Ada's R&D.catalog"))
    assert "scan \"Ada''s R&D.catalog\"')" in line
    assert line.endswith("-Weekly -DaysOfWeek Sunday -At '07:05')")


def test_the_bundle_schedules_its_quiet_program_and_offers_the_other_for_typing(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", "bundle/Catalog Explorer.exe")
    assert "Catalog Explorer.exe'" in task_scheduler_line(
        Schedule(frequency=Frequency.DAILY), Path("a.catalog")
    )
    assert "catalog-gui.exe'" in task_scheduler_line(Schedule(), Path("a.catalog"))
