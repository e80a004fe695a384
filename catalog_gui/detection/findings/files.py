"""Findings on which files one dataset has: too few, too many, or unreadable."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator

from catalog_gui.detection.drafts import Draft, File, paths_of
from catalog_gui.detection.findings import facts
from catalog_gui.detection.findings.gaps import gap_findings
from catalog_gui.model.files import Table
from catalog_gui.model.finding import Finding
from catalog_gui.model.period import Coverage, Period
from catalog_gui.model.sequences import grouped
from catalog_gui.paths import vocabulary
from catalog_gui.paths.partitions import period_of
from catalog_gui.paths.tokens import Kind, Name, file_name, folded, folder_name, pieces

_ONE_OF_MANY = re.compile(r"(?<!\d)(\d{1,6})[-_ ]of[-_ ](\d{1,6})(?!\d)")
_COUNTER = re.compile(
    r"(?:part|chunk|shard|page)[-_. ]?(?:[mr]-)?(\d{1,6})(?![\da-f])|(?<!\d)(0000\d{1,8})(?!\w)", re.I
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
        yield from _repeats(draft.files)


def has_odd_rows(table: Table) -> bool:
    return bool(table.damaged_rows or table.ragged_rows or table.mended_rows)


def odd_rows(draft: Draft) -> Iterator[Finding]:
    odd = [file for file in draft.files if (table := file.member.table) and has_odd_rows(table)]
    is_sampled = any(file.table.sampled for file in odd)
    if damaged := [file for file in odd if file.table.damaged_rows]:
        lines = sum(file.table.damaged_rows for file in damaged)
        yield facts.DamagedLines(lines).finding(paths_of(damaged), topic="lines")
    if cut := [file for file in odd if file.table.cut_short]:
        yield facts.CutShort().finding(paths_of(cut))
    if ragged := [file for file in odd if file.table.ragged_rows > file.table.cut_short]:
        rows = sum(file.table.ragged_rows - file.table.cut_short for file in ragged)
        yield facts.RaggedRows(rows, is_sampled).finding(paths_of(ragged))
    if mended := [file for file in odd if file.table.mended_rows]:
        rows = sum(file.table.mended_rows for file in mended)
        yield facts.MendedRows(rows, is_sampled).finding(paths_of(mended))


def _missing_parts(draft: Draft) -> Iterator[Finding]:
    first = draft.files[0]
    counts_itself = _ONE_OF_MANY.search(first.member.entry.name)
    # A job that writes partitions skips the numbers of the tasks that had no rows for one.
    if not counts_itself and (first.member.partition or not _COUNTER.search(first.member.entry.name)):
        return
    runs: dict[tuple[str, str, int], dict[int, str]] = {}
    for file in (*draft.files, *draft.empty, *draft.damaged):
        name = file.member.entry.name
        if found := (_ONE_OF_MANY if counts_itself else _COUNTER).search(name):
            total = int(found[2]) if counts_itself else 0
            number = int(found[1] or found[2])
            runs.setdefault((file.folder.path, name[: found.start()], total), {})[number] = file.path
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


def _repeats(files: list[File]) -> Iterator[Finding]:
    counts = Counter([file.member.period for file in files])
    marked = {file.member.period for file in files if file.name.marked or file.folder.marked}
    # Where a period usually has one file, any second one is worth a look.
    usually_one = 2 * len(counts) >= len(files)
    doubted = {period for period in (counts if usually_one else marked) if counts[period] > 1}
    doubted_files = [file for file in files if file.member.period in doubted] if doubted else []
    # A name with an id is no copy of another, and one among unlike names has nothing to be a copy of.
    uses = Counter([file.name.words for file in doubted_files if not file.name.has_id])
    doubted_files = [
        file
        for file in doubted_files
        if not file.name.has_id and (uses[file.name.words] > 1 or file.member.period)
    ]
    twins = [alike for alike in grouped(doubted_files, _content).values() if len(alike) > 1]
    if twins:
        paths = paths_of(file for alike in twins for file in alike)
        periods = tuple(map(str, sorted({period for alike in twins if (period := alike[0].member.period)})))
        yield facts.RepeatedPeriods(periods).finding(paths, topic=periods[-1] if periods else "")
    if None in marked and len(counts) > 1:
        latest = paths_of(
            file for file in files if file.member.period is None and "latest" in file.path.lower()
        )
        if latest:
            yield facts.LatestBesideDated().finding(latest, topic="latest")


def _content(file: File) -> Hashable:
    """Equal for files that differ only in marks, in how they spell their date, or in having been archived."""
    *folders, text = file.path.split("/")
    period = file.member.period
    folders = [each for each in folders if folder_name(each).words not in vocabulary.RESTING_FOLDERS]
    rest = [_unmarked(each, folder_name(each), period, is_folder=True) for each in folders]
    sheet = file.table.sheet if file.among_sheets else None
    return period, sheet, _unmarked(text, file_name(text), period), *filter(None, rest)


def _unmarked(text: str, name: Name, period: Period | None, is_folder: bool = False) -> str:
    if "=" in text:
        return text
    # The numbers of the date go once each, so that a counter beside them stays.
    figures = re.findall(r"\d+", str(period or ""))
    of_date = (
        ["".join(figures), *figures] if period_of(text, name) or (is_folder and text.isdecimal()) else []
    )
    kept = ""
    after_mark = False
    for piece in pieces(text, is_folder):
        word = folded(text[piece.start : piece.end])
        if piece.kind is Kind.NUMBER:
            # Hive's `000000_0_copy_1` is a new file, and `V001` is a counter.
            is_version = after_mark and len(word) <= 2 and (is_folder or name.words or period_of(text, name))
            if word.zfill(2) in of_date and not is_version:
                of_date.remove(word.zfill(2))
                of_date = [] if len(word) > 4 else of_date
            elif not is_version:
                kept += f"{word} "
        elif piece.kind is Kind.MONTH:
            kept += "" if period and period.month else word  # Without a year, a month makes no period.
        elif piece.kind is Kind.ID or (piece.kind is Kind.WORD and word not in vocabulary.DOUBTFUL_MARKS):
            kept += word
        after_mark = piece.kind is Kind.MARK
    return kept
