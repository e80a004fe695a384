"""Picking files by the date in their paths."""

import re
from functools import lru_cache

from catalog_gui.model.period import parse_period
from catalog_gui.paths.partitions import file_period, folder_at, period_of
from catalog_gui.paths.tokens import file_name


def holds_date(path: str, wanted: str) -> bool:
    """Whether the path spells that day (`2025-01-02`) or hour (`2025-01-02T13`) in any usual way."""
    if _in_figures(wanted).search(path):
        return True
    above, _, text = path.rpartition("/")
    folder, name = folder_at(above), file_name(text)
    periods = (folder.period, period_of(text, name), file_period(folder, text, name))
    readings = (reading for period in periods if period for reading in period.readings() if reading)
    return any(map(parse_period(wanted).holds, readings))


@lru_cache(maxsize=16)
def _in_figures(wanted: str) -> re.Pattern[str]:
    """Spellings that are too loose to date a file by, but plain once the date is known."""
    date, _, hour = wanted.partition("T")
    year, month, day = date.split("-")
    days = f"(?:{year[:2]})?{year[2:]}(?P<gap>[-_./]?){month}(?P=gap){day}"
    ending = rf"[-_T /]?{hour}(?:\d\d){{0,2}}" if hour else ""
    return re.compile(rf"(?<!\d){days}{ending}(?!\d)")
