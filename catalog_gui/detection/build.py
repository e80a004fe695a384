"""Turns a draft into a dataset."""

from collections import Counter
from os.path import commonprefix

from msgspec.structs import replace

from catalog_gui.detection.drafts import Basis, Draft, File, joined, schemas_of
from catalog_gui.detection.findings.cadence import period_of_series
from catalog_gui.detection.findings.facts import MixedFormats
from catalog_gui.detection.findings.files import file_findings, has_odd_rows, odd_rows
from catalog_gui.detection.findings.schemas import schema_findings
from catalog_gui.detection.reasons import STANDS_ALONE, why
from catalog_gui.detection.schemas.compare import merge_schemas
from catalog_gui.detection.slots import partitioned
from catalog_gui.formats.known import FORMATS
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.files import Table
from catalog_gui.model.finding import Finding
from catalog_gui.model.period import AFTER_ALL, Coverage, Grain, Period
from catalog_gui.model.schema import Field, Schema
from catalog_gui.model.settings import Settings
from catalog_gui.paths.dates import settle_day_order
from catalog_gui.paths.partitions import Folder

_SERIES = Basis.SERIES  # Looking it up in its class is slow, at a million datasets.
_MOST_UNDATED, _MOST_UNDATED_AMONG_YEARS = 0.9, 0.25  # Shares of a dated series' files.


def assemble(draft: Draft, settings: Settings) -> Dataset:
    if len(draft.files) == 1 and not (draft.empty or draft.damaged or draft.log):
        return _of_one_table(draft, settings)
    period = _settle_periods(draft)
    files = joined((draft.files, draft.empty)) if draft.empty else draft.files
    tables = [table for file in files if (table := file.member.table)]
    entries = [file.member.entry for file in files]
    if [file for file in files if file.among_sheets]:
        entries = list(dict.fromkeys(entries))
    schemas = list({table.schema: None for table in tables})
    format, fields, findings = _contents(draft, tables, schemas, settings.similarity_threshold)
    folders = list({file.folder.path: file.folder for file in files}.values())
    members, partition_keys = partitioned(draft, files, folders, fields)
    folder = draft.log.folder if draft.log else _home(folders)
    partly_read = [each for each in members if (table := each.table) and (table.sampled or table.assumed)]
    key = draft.identity.key
    dataset = Dataset(
        id=key,
        key=key,
        name=settings.prefix + draft.name,
        folder=folder,
        format=format,
        members=members,
        fields=fields,
        why=why(draft, schemas, len(entries), folder, folders, settings.similarity_threshold),
        sheet=tables[0].sheet if tables else None,
        partition_keys=draft.log.partition_keys if draft.log else partition_keys,
        size=sum([entry.size for entry in entries]),
        stamp=max([entry.stamp for entry in entries], default=0),
        period=period,
        findings=(*draft.findings, *findings, *file_findings(draft, period)),
        sampled=any(member.table and member.table.sampled for member in partly_read),
        unopened_files=len({each.entry.path for each in partly_read if each.table and each.table.assumed}),
        snapshots=draft.snapshots and bool(members),
        log=draft.log,
        description=draft.log.description if draft.log else None,
    )
    row_count, row_estimate = _rows(dataset.current_members)
    return replace(dataset, row_count=row_count, row_estimate=row_estimate)


def _of_one_table(draft: Draft, settings: Settings) -> Dataset:
    """An office drive has as many datasets as files, and these need no adding up."""
    period = _settle_periods(draft) if draft.files[0].member.period else None
    file = draft.files[0]
    member, table, key = file.member, file.table, draft.identity.key
    is_plain = draft.basis is _SERIES and not file.among_sheets
    return Dataset(
        id=key,
        key=key,
        name=settings.prefix + draft.name,
        folder=file.folder.home,
        format=table.format,
        members=(member,),
        fields=table.schema.fields,
        why=STANDS_ALONE
        if is_plain
        else why(draft, (), 1, file.folder.home, (), settings.similarity_threshold),
        sheet=table.sheet,
        partition_keys=tuple(dict(member.partition)) if member.partition else (),
        row_count=table.row_count,
        row_estimate=table.row_estimate if table.row_count is None else table.row_count,
        size=member.entry.size,
        stamp=member.entry.stamp,
        period=period,
        findings=(*draft.findings, *odd_rows(draft)) if has_odd_rows(table) else draft.findings,
        sampled=table.sampled,
        unopened_files=int(table.assumed),
        snapshots=draft.snapshots,
    )


def _contents(
    draft: Draft, tables: list[Table], schemas: list[Schema], threshold: float
) -> tuple[str, tuple[Field, ...], list[Finding]]:
    """The format and the fields, with the findings on them."""
    if draft.log and draft.log.schema:
        return draft.log.format, draft.log.schema.fields, []
    format, fields = tables[0].format, schemas[0].fields
    formats: Counter[str] = Counter()
    if [table for table in tables if table.format != format]:
        formats.update([table.format for table in tables])
        format = max(formats, key=formats.__getitem__)
    findings: list[Finding] = []
    if len(schemas) > 1:
        typed = {
            table.schema
            for table in tables
            if table.row_count != 0 or not FORMATS[table.format].typed_by_values
        }
        untyped = frozenset(schemas) - typed
        # Dates may be spelt so that the order of the paths is not the order of arrival.
        in_time = schemas_of(sorted(draft.files, key=lambda file: file.member.period or AFTER_ALL))
        speaking = [schema for schema in in_time if schema not in draft.silent] or in_time
        fields = merge_schemas(speaking, untyped)
        findings += schema_findings(draft, fields, untyped, threshold)
    if draft.newest_schema_only:
        newest = max(draft.files, key=lambda file: (file.member.entry.stamp, file.path)).table
        format, fields = newest.format, newest.schema.fields
    if formats:
        others = tuple(file.path for file in draft.files if file.table.format != format)
        findings.append(MixedFormats(tuple(formats.items())).finding(others))
    return format, fields, findings


def _settle_periods(draft: Draft) -> Coverage | None:
    """Judges the files' dates as a whole, corrects them, and returns their range."""
    everything = (*draft.files, *draft.empty, *draft.damaged)
    distinct = {file.member.period: None for file in everything}
    periods = [period for period in distinct if period]
    if not periods:
        return None
    corrections: dict[Period, Period | None] = {}
    undated = len([file for file in everything if not file.member.period]) if None in distinct else 0
    only_years = all(period.grain is Grain.YEAR for period in periods)
    if undated > (len(everything) * (_MOST_UNDATED_AMONG_YEARS if only_years else _MOST_UNDATED)):
        corrections = dict.fromkeys(periods)  # A store or a ticker whose number only looks like a date.
    elif any(period.day_order for period in periods):
        corrections.update(settle_day_order(periods))

    def corrected(file: File) -> File:
        period = file.member.period
        if period is None or period not in corrections:
            return file
        return replace(file, member=replace(file.member, period=corrections[period]))

    if corrections:
        draft.files = list(map(corrected, draft.files))
        draft.empty, draft.damaged = tuple(map(corrected, draft.empty)), tuple(map(corrected, draft.damaged))
    if corrections or draft.damaged:
        periods = [period for file in (*draft.files, *draft.empty) if (period := file.member.period)]
    damaged = {period for file in draft.damaged if (period := file.member.period)}
    return period_of_series(periods, damaged) if periods else None


def _home(folders: list[Folder]) -> str:
    homes = {folder.home for folder in folders}
    return homes.pop() if len(homes) == 1 else "/".join(commonprefix([home.split("/") for home in homes]))


def _rows(members: tuple[Member, ...]) -> tuple[int | None, int | None]:
    """The exact number of rows, if every file's is known, and an estimate."""
    counts = [member.table.row_count for member in members if member.table]
    if None not in counts:
        total = sum(filter(None, counts))
        return total, total
    rows = known_size = unknown_size = 0
    for member in members:
        if member.table:
            count = member.table.row_estimate if member.table.row_count is None else member.table.row_count
            if count is None:
                unknown_size += member.entry.size
            else:
                rows, known_size = rows + count, known_size + member.entry.size
    return None, round(rows * (1 + unknown_size / known_size)) if known_size else None
