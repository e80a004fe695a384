"""When a scheduled scan is due, and the line that has the system run it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from catalog_gui.model.errors import UserError
from catalog_gui.model.history import Frequency, Scan, Schedule
from catalog_gui.model.value import Value

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_STEPS = {
    Frequency.HOURLY: timedelta(hours=1),
    Frequency.DAILY: timedelta(days=1),
    Frequency.WEEKLY: timedelta(weeks=1),
}


class DueRun(Value, frozen=True):
    time: datetime
    date: str | None  # What an incremental run passes as `--date`.


def next_run(schedule: Schedule, now: datetime) -> datetime | None:
    """All times here are naive and local, so that 06:00 stays 06:00 when the clocks change."""
    step = _STEPS.get(schedule.frequency)
    return _last_time(schedule, now) + step if step else None


def due_run(schedule: Schedule, scans: Sequence[Scan], now: datetime) -> DueRun | None:
    """The run whose time has come, unless some scan of all roots has started since."""
    scans = [scan for scan in scans if scan.root is None]
    step = _STEPS.get(schedule.frequency)
    moments = [moment for moment in (schedule.since, *(scan.started for scan in scans[-1:])) if moment]
    if step is None or not moments:
        return None
    latest = max(datetime.fromisoformat(moment).astimezone().replace(tzinfo=None) for moment in moments)
    time = _last_time(schedule, now)
    if time <= latest:
        return None
    # After missed runs, one day's files would leave a hole.
    if not schedule.incremental or time - step > latest:
        return DueRun(time, None)
    hourly = schedule.frequency is Frequency.HOURLY
    covered = time - (timedelta(hours=1) if hourly else timedelta(days=1)) * schedule.lagging
    return DueRun(time, covered.isoformat()[: 13 if hourly else 10])


def cron_line(schedule: Schedule, catalog: Path) -> str:
    """With no schedule, only the command."""
    command = shlex.join(_command(schedule, catalog))
    if schedule.frequency is Frequency.ON_DEMAND:
        return command
    if "\n" in command:
        raise UserError("cron can't take a path with a line break; save the catalog under another name.")
    hour = "*" if schedule.frequency is Frequency.HOURLY else schedule.hour
    weekday = (schedule.weekday + 1) % 7 if schedule.frequency is Frequency.WEEKLY else "*"
    # cron takes a bare % for a line break. The empty quotes keep a backslash from escaping what follows.
    command = command.replace("\\", "\\''").replace("%", "\\%")
    return f"{schedule.minute} {hour} * * {weekday} {command} > /dev/null"


def task_scheduler_line(schedule: Schedule, catalog: Path) -> str:
    """For PowerShell, whose single quotes, unlike any quoting of cmd.exe, keep every path plain text."""
    program, *arguments = _command(schedule, catalog)
    if schedule.frequency is Frequency.ON_DEMAND:
        return " ".join(["&", *map(_powershell_text, (program, *arguments))])
    at = f"-At '{schedule.hour:02}:{schedule.minute:02}'"
    trigger = {
        Frequency.HOURLY: f"-Once -At '00:{schedule.minute:02}' -RepetitionInterval (New-TimeSpan -Hours 1)",
        Frequency.DAILY: f"-Daily {at}",
        Frequency.WEEKLY: f"-Weekly -DaysOfWeek {WEEKDAYS[schedule.weekday]} {at}",
    }[schedule.frequency]
    name = _powershell_text(f"Catalog Explorer {catalog.stem}")
    argument = subprocess.list2cmdline(arguments)
    action = f"-Execute {_powershell_text(program)} -Argument {_powershell_text(argument)}"
    return (
        f"Register-ScheduledTask -TaskName {name} -Action (New-ScheduledTaskAction {action}) "
        f"-Trigger (New-ScheduledTaskTrigger {trigger})"
    )


def _last_time(schedule: Schedule, now: datetime) -> datetime:
    time = now.replace(minute=schedule.minute, second=0, microsecond=0)
    if schedule.frequency is not Frequency.HOURLY:
        time = time.replace(hour=schedule.hour)
    if schedule.frequency is Frequency.WEEKLY:
        time -= timedelta(days=(time.weekday() - schedule.weekday) % 7)
    return time if time <= now else time - _STEPS[schedule.frequency]


def _command(schedule: Schedule, catalog: Path) -> list[str]:
    """With whole paths, since a scheduler has neither the user's PATH nor their folder."""
    program = [sys.executable]
    if not getattr(sys, "frozen", False):
        script = shutil.which("catalog-gui", path=os.path.dirname(sys.executable))
        program = [script] if script else [sys.executable, "-m", "catalog_gui"]
    elif schedule.frequency is Frequency.ON_DEMAND:  # It is typed, and the window's program has no console.
        program = [str(Path(sys.executable).with_stem("catalog-gui"))]
    command = [*program, "check" if schedule.checks else "scan", str(catalog)]
    if schedule.incremental and schedule.frequency is not Frequency.ON_DEMAND:
        words = (
            ("this-hour", "last-hour") if schedule.frequency is Frequency.HOURLY else ("today", "yesterday")
        )
        command += ["--date", words[schedule.lagging]]
    return command


def _powershell_text(text: str) -> str:
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", text) + "'"
