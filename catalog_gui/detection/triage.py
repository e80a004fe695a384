"""The first look at every file: data, empty, damaged, or in no dataset."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from catalog_gui.detection.drafts import File
from catalog_gui.detection.schemas.compare import column_keys
from catalog_gui.detection.sheets import sheet_periods
from catalog_gui.model.dataset import Member, Unassigned
from catalog_gui.model.files import SET_ASIDE_KINDS, Failure, FailureCode, FailureKind, Reading, Table
from catalog_gui.paths import vocabulary
from catalog_gui.paths.housekeeping import MANIFEST, folder_reason
from catalog_gui.paths.partitions import ROOT, file_period, folder_at
from catalog_gui.paths.random_ids import IdPlace
from catalog_gui.paths.tokens import Name, file_name

_NAMES_OF_A_FEED = 16  # So many alike in a row are worth a look for a random id.
_NO_TABLE = Failure(FailureKind.NOT_DATA, "it holds no table")


@dataclass
class Sorted:
    data: list[File] = field(default_factory=list)
    empty: list[File] = field(default_factory=list)
    damaged: list[File] = field(default_factory=list)  # Also in `unassigned`.
    # Files that hold a table and are in no dataset, unless the steward's rules claim them.
    set_aside: list[tuple[File, Failure]] = field(default_factory=list)
    unassigned: list[Unassigned] = field(default_factory=list)
    other_folders: set[str] = field(default_factory=set)  # Those with a file that is no data.
    hudi_tables: set[str] = field(default_factory=set)
    has_sheets: bool = False  # Some file has several tables.


def sort_files(readings: Iterable[Reading]) -> Sorted:
    found = Sorted()
    folder_path, folder, folder_aside = "", ROOT, None
    keep = found.data.append
    name, text, repeats = Name(""), "", 0
    ids: IdPlace | None = None
    for reading in readings:
        entry, tables = reading.entry, reading.tables
        name_before, text_before = name, text
        above, _, text = entry.path.rpartition("/")
        if above != folder_path:
            if ids and folder_at(above).shape != folder.shape:
                ids = None
            folder_path, folder, folder_aside = above, folder_at(above), folder_reason(above)
            if folder_aside and "/.hoodie" in f"/{above}":
                found.hudi_tables.add(f"/{above}".partition("/.hoodie")[0][1:])
        name = ids.name_of(text) if ids else file_name(text)
        repeats = repeats + 1 if name is name_before else 0
        if repeats == _NAMES_OF_A_FEED and name.has_id and not ids:
            ids = IdPlace.shown_by(text, text_before)
        aside = folder_aside or name.housekeeping
        if aside is None and "manifest" in name.words and tables and _lists_files(tables[0]):
            aside = MANIFEST
        if aside and not tables:
            failure = reading.failure
            if failure is None or failure.kind not in SET_ASIDE_KINDS:
                failure = Failure(FailureKind.HOUSEKEEPING, aside)
            found.unassigned.append(Unassigned(entry.path, failure.kind, failure.reason, entry.size))
            continue
        period = file_period(folder, text, name) if name.date_spans or folder.date_key else folder.period
        if not tables:
            _sort_failure(found, File(Member(entry, None, folder.partition, period), folder, name), reading)
        elif len(tables) == 1 and not aside:
            keep(File(Member(entry, tables[0], folder.partition, period), folder, name))
        else:
            found.has_sheets = found.has_sheets or len(tables) > 1
            for table, own_period in zip(tables, sheet_periods(tables, period), strict=True):
                member = Member(entry, table, folder.partition, own_period)
                file = File(member, folder, name, len(tables) > 1)
                if aside:
                    found.set_aside.append((file, Failure(FailureKind.HOUSEKEEPING, aside)))
                else:
                    keep(file)
    return found


def _sort_failure(found: Sorted, file: File, reading: Reading) -> None:
    failure = reading.failure or _NO_TABLE
    if failure.kind not in SET_ASIDE_KINDS:
        found.other_folders.add(file.folder.path)
    if failure.code is FailureCode.EMPTY:
        found.empty.append(file)
        return
    found.unassigned.append(file.unassigned(failure.kind, failure.reason))
    if failure.kind is FailureKind.UNREADABLE:
        found.damaged.append(file)


def _lists_files(table: Table) -> bool:
    """Whether a file that is called a manifest lists data files, and not a ship's cargo."""
    if table.format == "csv":
        return len(table.schema.fields) == 1
    columns = column_keys(table.schema)
    describes_files = bool(columns & vocabulary.MANIFEST_COLUMNS) or columns <= vocabulary.COLUMN_LIST
    return table.format == "json" and (table.lone_object or describes_files)
