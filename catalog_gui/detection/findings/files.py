"""Findings on which files one dataset has: too few, too many, or unreadable."""

import re
from collections.abc import Iterator

from catalog_gui.detection.drafts import Draft, File, paths_of
from catalog_gui.detection.findings import facts
from catalog_gui.detection.findings.gaps import gap_findings
from catalog_gui.model.files import Table
from catalog_gui.model.finding import Finding
from catalog_gui.model.period import Coverage

_ONE_OF_MANY = re.compile(r"(?<!\d)(\d{1,6})[-_ ]of[-_ ](\d{1,6})(?!\d)")
_COUNTER = re.compile(
    r"(?:part|chunk|shard|page)[-_. ]?(?:[mr]-)?(\d{1,6})(?![\da-f])|0(?<!\d0)(000\d{1,8})(?!\w)"
)


def file_findings(draft: Draft, period: Coverage | None) -> Iterator[Finding]:
    if draft.damaged:
        yield facts.UnreadableMembers().finding(paths_of(draft.damaged))
    yield from odd_rows(draft)
    if draft.log is not None or len(draft.files) < 2:
        return
    if period and period.cadence:
        yield from gap_findings(draft, period.cadence, period.missing)
    yield from _missing_parts(draft)
    if not draft.snapshots:
        yield from _latest_beside_dated(draft.files)


def has_odd_rows(table: Table) -> bool:
    is_damaged = table.damaged_rows or table.ragged_rows or table.mended_rows or table.cut_short
    return bool(is_damaged or table.repeats_keys or table.partly_searched)


def odd_rows(draft: Draft) -> Iterator[Finding]:
    odd = [file for file in draft.files if (table := file.member.table) and has_odd_rows(table)]
    if not odd:
        return
    is_sampled = any(file.table.sampled for file in odd)
    if damaged := [file for file in odd if file.table.damaged_rows]:
        lines = sum(file.table.damaged_rows for file in damaged)
        yield facts.DamagedLines(lines).finding(paths_of(damaged), topic="lines")
    if cut := [file for file in odd if file.table.cut_short]:
        yield facts.CutShort().finding(paths_of(cut))
    if ragged := [file for file in odd if file.table.ragged_rows]:
        rows = sum(file.table.ragged_rows for file in ragged)
        yield facts.RaggedRows(rows, is_sampled).finding(paths_of(ragged))
    if repeating := [file for file in odd if file.table.repeats_keys]:
        yield facts.RepeatedKeys().finding(paths_of(repeating))
    if large := [file for file in odd if file.table.partly_searched]:
        yield facts.PartlySearched().finding(paths_of(large))
    if mended := [file for file in odd if file.table.mended_rows]:
        rows = sum(file.table.mended_rows for file in mended)
        yield facts.MendedRows(rows, is_sampled).finding(paths_of(mended))


def _missing_parts(draft: Draft) -> Iterator[Finding]:
    first = draft.files[0]
    name = first.member.entry.name
    counts_itself = _ONE_OF_MANY.search(name)
    # A job that writes partitions skips the numbers of the tasks that had no rows for one.
    if not counts_itself and (first.member.partition or not _COUNTER.search(name.lower())):
        return
    runs: dict[tuple[str, str, int], dict[int, str]] = {}
    for file in (*draft.files, *draft.empty, *draft.damaged):
        name = file.member.entry.name
        if found := _ONE_OF_MANY.search(name) if counts_itself else _COUNTER.search(name.lower()):
            total = int(found[2]) if counts_itself else 0
            number = int(found[1] or found[2])
            runs.setdefault((file.folder.path, name[: found.start()], total), {})[number] = (
                file.member.entry.path
            )
    absent: list[int] = []
    beside = []
    for (_, _, total), parts in runs.items():
        padded = "00" in next(iter(parts.values())).rpartition("/")[2]
        start = 0 if 0 in parts or (total and total not in parts and padded) else 1
        end = start + total if total else max(parts) + 1
        if end - start <= (10 * len(parts) if total else len(parts) * 4 / 3):
            lacking = [number for number in range(start, end) if number not in parts]
            absent += lacking
            beside += [parts.get(number - 1) or parts[min(parts)] for number in lacking[:1]]
    if absent:
        yield facts.SkippedParts(tuple(absent)).finding(beside)


def _latest_beside_dated(files: list[File]) -> Iterator[Finding]:
    """One that is a copy counts once. Any other may still overlap."""
    undated = [file for file in files if file.member.period is None]
    if 0 < len(undated) < len(files):
        latest = paths_of(
            file for file in undated if "latest" in file.path.lower() and not file.member.copy_of
        )
        if latest:
            yield facts.LatestBesideDated().finding(latest, topic="latest")
