"""Which sheets of several workbooks are the same table."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from catalog_gui.detection.drafts import File, joined
from catalog_gui.detection.schemas.compare import loose_name, similar
from catalog_gui.model.files import Table
from catalog_gui.model.period import Period
from catalog_gui.model.sequences import grouped
from catalog_gui.model.word_lists.months import DOUBTFUL_MONTHS, FURTHER_MONTHS
from catalog_gui.paths.dates import period_in, within
from catalog_gui.paths.partitions import period_of
from catalog_gui.paths.tokens import folded, folder_name

PERIOD_SHEETS = "period:"
LIKE_SHEETS = "sheets:"  # The key of sheets with one set of columns that were merged.
_WEEK_OR_DAY = re.compile(r"(?:week|wk|kw|w|day)[-_ ]?\d\d?|\d\d?[-.]\d\d?\.?", re.IGNORECASE)
_MONTHS = FURTHER_MONTHS | {f"{number}{sign}": number for number in range(1, 13) for sign in "月월"}
_NUMBERED_MONTHS = {f"{number:02}": number for number in range(1, 13)}


def _are_numbered_months(sheets: Collection[str]) -> bool:
    """`01` to `12`. Sheets that go on to `13` are weeks or tables."""
    return "01" in sheets and "02" in sheets and "13" not in sheets


def sheet_periods(tables: Sequence[Table], of_workbook: Period | None) -> list[Period | None]:
    sheets = [table.sheet or "" for table in tables]
    own = [period_of(sheet, folder_name(sheet)) for sheet in sheets]
    if any(folder_name(sheet).has_month for sheet in sheets):
        own = [
            period or period_in(sheet, True) if sheet.isalpha() else period
            for sheet, period in zip(sheets, own, strict=True)
        ]
    months = _MONTHS | _NUMBERED_MONTHS if _are_numbered_months(sheets) else _MONTHS
    for at, sheet in enumerate(sheets):
        if month := months.get(folded(sheet.strip())):
            own[at] = Period.of_month(0, month)
    return [within(of_workbook, period) for period in own]


@lru_cache(maxsize=4096)
def sheet_key(sheet: str) -> str:
    """Equal for one sheet in several workbooks, and for the sheets that are named for periods."""
    if _WEEK_OR_DAY.fullmatch(sheet.strip()) or folded(sheet.strip()) in _MONTHS:
        return PERIOD_SHEETS
    name = folder_name(sheet)
    return PERIOD_SHEETS + name.words if period_of(sheet, name) else loose_name(sheet)


def by_sheet(files: list[File]) -> dict[str | None, list[File]]:
    """The files by sheet, or all under None where no workbook has more than one table."""
    if not [file for file in files if file.among_sheets]:
        return {None: files}
    groups = grouped(files, lambda file: sheet_key(file.table.sheet or ""))
    months = set(_NUMBERED_MONTHS) if _are_numbered_months(groups) else set()
    months |= DOUBTFUL_MONTHS if PERIOD_SHEETS in groups else set()
    if also := [groups.pop(key) for key in sorted(months & groups.keys())]:
        groups[PERIOD_SHEETS] = joined([groups.get(PERIOD_SHEETS, ()), *also])
    named = {key: group for key, group in groups.items() if any(file.among_sheets for file in group)}
    # A workbook with one table may call it anything. It goes with the one sheet that it resembles.
    result: dict[str | None, list[list[File]]] = {key: [group] for key, group in named.items()}
    for key, group in groups.items():
        if key not in named:
            schema = group[0].table.schema
            alike = [other for other, sheets in named.items() if similar(schema, sheets[0].table.schema)]
            result.setdefault(alike[0] if len(alike) == 1 else None, []).append(group)
    return {key: joined(parts) for key, parts in result.items()}
