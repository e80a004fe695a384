"""Takes notes back from an edited data dictionary.

Each cell is compared with what it held when it was exported, and with what the catalog holds now.
Only what changed in the workbook is taken, and what changed on both sides is a conflict.
The notes that it was exported with come in too, as their authors' edits, if the catalog has never had them.
"""

import io
import re
import zipfile
from collections.abc import Container, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, time
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from catalog_gui.exports.dictionary.layout import (
    BASELINE_SHEET,
    EDITS_SHEET,
    NOTE_KEYS,
    label_of,
    labelled_fields,
    note_texts,
)
from catalog_gui.exports.text import one_line, visible
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.errors import UserError
from catalog_gui.model.notes import (
    FOLDER_PREFIX,
    TAG_PREFIX,
    LoggedEdit,
    NoteEdit,
    file_subject,
    folder_subject,
    place_of,
)
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import Field, FieldPath, walk_fields
from catalog_gui.model.sequences import grouped
from catalog_gui.model.titles import found_path
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.store.notes.edits import checked
from catalog_gui.store.notes.records import EditRecord
from catalog_gui.store.records import converted

_HEADERS = ("dataset", "field", "id", "path", *NOTE_KEYS)
_ROWS_ABOVE_A_HEADER = 30
_ROWS_BETWEEN_REPORTS = 5000
_LARGEST_UNPACKED_SIZE = 2 * 10**9  # Well above a dictionary of two million fields.


class DictionaryRow(NamedTuple):
    sheet: str
    number: int  # From 1, as the spreadsheet shows it.
    dataset: str
    field: str  # Empty in a dataset's own row.
    cells: dict[str, str]  # By header, in lower case.
    columns: dict[str, int]


class Dictionary:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows: list[DictionaryRow] = []
        self.baseline: list[DictionaryRow] = []
        self.edits: list[LoggedEdit] = []
        try:
            self._content = path.read_bytes()
        except OSError as error:
            raise UserError(f"{path} can't be read: {error.strerror}.") from error

    def read(self) -> Generator[Progress, None, None]:
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            self._refuse_huge()
            book = CalamineWorkbook.from_filelike(io.BytesIO(self._content))
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.start is None:
                    continue
                if name.startswith(EDITS_SHEET):
                    self.edits += filter(None, map(_edit_in, sheet.iter_rows()))
                    continue
                rows = self.baseline if name.startswith(BASELINE_SHEET) else self.rows
                for row in self._rows_of(name, sheet.iter_rows(), sheet.start[1]):
                    rows.append(row)
                    if len(rows) % _ROWS_BETWEEN_REPORTS == 1:
                        yield Progress("Reading", len(self.rows), unit="rows")
        except (CalamineError, zipfile.BadZipFile) as error:
            raise UserError(
                f"{self.path.name} is no workbook, or is damaged or has a password; save it as a plain .xlsx."
            ) from error
        if not self.rows:
            raise UserError(
                f"{self.path.name} is no data dictionary: no sheet has rows under the headers Dataset and "
                "Description, Owner or Tags."
            )

    def failed_formulas(self, blanks: Sequence[tuple[DictionaryRow, str]]) -> set[tuple[str, int, str]]:
        """Of the cells that read as blank, those that hold an error or a formula with no result."""
        import openpyxl

        if not blanks or not self._is_xlsx():
            return set()
        wanted: dict[str, dict[int, list[tuple[str, int]]]] = {}
        for row, key in blanks:
            wanted.setdefault(row.sheet, {}).setdefault(row.number, []).append((key, row.columns[key]))
        book = openpyxl.load_workbook(io.BytesIO(self._content), read_only=True)
        return {
            (sheet, number, key)
            for sheet in wanted.keys() & set(book.sheetnames)
            for number, cells in enumerate(book[sheet].iter_rows(min_row=1, max_row=max(wanted[sheet])), 1)
            for key, column in wanted[sheet].get(number, ())
            if column < len(cells) and cells[column].data_type in ("e", "f")
        }

    def _parts(self) -> list[zipfile.ZipInfo]:
        file = io.BytesIO(self._content)
        return zipfile.ZipFile(file).infolist() if zipfile.is_zipfile(file) else []

    def _is_xlsx(self) -> bool:
        return any(part.filename == "xl/workbook.xml" for part in self._parts())

    def _refuse_huge(self) -> None:
        if sum(part.file_size for part in self._parts()) > _LARGEST_UNPACKED_SIZE:
            raise UserError(
                f"{self.path.name} unpacks to more than 2 GB, which is too much for a dictionary."
            )

    def _rows_of(
        self, sheet: str, grid: Iterator[Sequence[object]], first_column: int
    ) -> Iterator[DictionaryRow]:
        rows = enumerate(grid, 1)
        for number, values in rows:
            headers = [_text(value).lower() for value in values]
            if "dataset" in headers and not set(headers).isdisjoint(NOTE_KEYS):
                break
            if number > _ROWS_ABOVE_A_HEADER:
                return
        else:
            return
        if "finding" in headers:  # An Owner column that someone added there is a finding's.
            return
        self._check(sheet, headers)
        places = {header: headers.index(header) for header in _HEADERS if header in headers}
        columns = {header: first_column + place for header, place in places.items()}
        for number, values in rows:
            cells = {header: _text(values[place]) for header, place in places.items()}
            dataset, field = one_line(cells.pop("dataset")), one_line(cells.pop("field", ""))
            if "field" in places and not field and not sheet.startswith(BASELINE_SHEET):
                field = "(blank)"  # Its notes are not the dataset's.
            if dataset or any(cells.values()):
                yield DictionaryRow(sheet, number, dataset, field, cells, columns)

    def _check(self, sheet: str, headers: list[str]) -> None:
        where = f"The sheet {sheet} of {self.path.name}"
        for header in ("dataset", "field", *NOTE_KEYS):
            if headers.count(header) > 1:
                raise UserError(f"{where} has two columns named {header.title()}; rename the one to ignore.")
        if "field" not in headers and (
            sheet.startswith("Fields") or {"native type", "nullable"} & set(headers)
        ):
            raise UserError(f"{where} has lost its column named Field; put that header back.")


def _edit_in(cells: Sequence[object]) -> LoggedEdit | None:
    """None for the header, and for a row that no export wrote."""
    with suppress(ValueError, UserError):
        edit = converted(msgspec.json.decode("".join(map(str, cells)), type=EditRecord), LoggedEdit)
        datetime.fromisoformat(edit.time)
        key = "tags" if edit.key.startswith(TAG_PREFIX) else edit.key
        if checked(NoteEdit(edit.subject, edit.field, key, edit.value)).value:
            return edit
    return None


def _text(value: object) -> str:
    """What a cell shows. A spreadsheet may have turned what was typed into a number or a date."""
    if isinstance(value, str):
        return visible(value).strip() if value else ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


_TAG_SEPARATORS = re.compile("[,;\n]")


class ImportConflict(Value, frozen=True):
    subject: str  # `orders` or `orders.discount`
    in_catalog: str
    in_workbook: str
    edit: NoteEdit  # Takes the workbook's side.


class Skipped(Value, frozen=True):
    subject: str
    cell: str  # Such as `Fields, row 12`.
    reason: str


class ImportPlan(Value, frozen=True):
    edits: tuple[LoggedEdit | NoteEdit, ...]
    conflicts: tuple[ImportConflict, ...]
    skipped: tuple[Skipped, ...]

    def settling(self, taken: set[ImportConflict]) -> "ImportPlan":
        """With these conflicts settled in the workbook's favour."""
        edits = (*self.edits, *(conflict.edit for conflict in self.conflicts if conflict in taken))
        return ImportPlan(edits, tuple(each for each in self.conflicts if each not in taken), self.skipped)

    @property
    def summary(self) -> str:
        parts = [f"Imported {counted(len(self.edits), 'note')}" if self.edits else "No new notes"]
        if self.conflicts:
            parts.append(f"{counted(len(self.conflicts), 'conflict')} left as in the catalog")
        if self.skipped:
            parts.append(f"{counted(len(self.skipped), 'edit')} skipped")
        return "; ".join(parts) + "."


class _EditedCell(NamedTuple):
    """A cell that differs from what was exported."""

    row: DictionaryRow
    key: str
    before: str
    after: str

    @property
    def subject(self) -> str:
        return f"{self.row.dataset}.{self.row.field}" if self.row.field else self.row.dataset

    def skipped(self, reason: str) -> Skipped:
        return Skipped(self.subject, f"{self.row.sheet}, row {self.row.number}", reason)


def plan_import(catalog: Catalog, held: Container[str], path: Path) -> Generator[Progress, None, ImportPlan]:
    """Changes nothing: give the plan's edits to the workspace. `held` has the ids of the catalog's edits."""
    dictionary = Dictionary(path)
    yield from dictionary.read()
    baseline = {(row.dataset, row.field): row.cells for row in dictionary.baseline}
    changes = list(_changes(dictionary.rows, baseline))
    failed = dictionary.failed_formulas([(change.row, change.key) for change in changes if not change.after])
    versions: dict[tuple[str, str, str], set[str]] = {}
    for change in changes:
        versions.setdefault((change.row.dataset, change.row.field, change.key), set()).add(change.after)

    subjects = _Subjects(catalog, baseline, dictionary.rows)
    taken = list(subjects.of_edits(edit for edit in dictionary.edits if edit.id not in held))
    own_notes = {(note.subject, note.field, note.key): note for note in catalog.notes}
    # Where the colleague had seen all that is here, the catalog is about to hold what they exported.
    overtaken = {
        (edit.subject, edit.field, edit.key)
        for edit in taken
        if not (mine := own_notes.get((edit.subject, edit.field, edit.key)))
        or mine.edits[0].id in edit.replaces
    }
    their_tags = grouped((e for e in taken if e.key.startswith(TAG_PREFIX)), lambda e: (e.subject, e.field))
    edits: dict[LoggedEdit | NoteEdit, None] = dict.fromkeys(taken)
    conflicts, skipped = [], []
    for change in changes:
        row, key = change.row, change.key
        found = subjects.find(row)
        if found is None:
            skipped.append(change.skipped(f"the catalog has no such {'field' if row.field else 'dataset'}"))
            continue
        dataset, field_path, subject = found
        now = note_texts(subject)[NOTE_KEYS.index(key)]
        if (dataset.id, field_path, key) in overtaken:
            now = change.before
        elif key == "tags":
            now = ", ".join(
                filter(None, (now, *(e.value for e in their_tags.get((dataset.id, field_path), ()))))
            )
        if _same(key, now, change.after):
            continue
        edit = NoteEdit(dataset.id, field_path, key, _value(key, change.after, subject))
        if (row.sheet, row.number, key) in failed:
            skipped.append(change.skipped(f"the {key} is a formula with no result"))
        elif len(versions[row.dataset, row.field, key]) > 1:
            skipped.append(change.skipped(f"another row gives it another {key}"))
        elif key == "status" and edit.value not in (None, *Status):
            skipped.append(change.skipped(f"a status is one of {', '.join(Status)}"))
        elif (
            not change.after
            and (slot := (dataset.id, field_path, key)) not in own_notes
            and slot not in overtaken
            and not (key == "tags" and slot[:2] in their_tags)
        ):
            skipped.append(
                change.skipped(f"the {key} comes from the files or the folder, and can only be replaced")
            )
        elif not _same(key, now, change.before):
            conflicts.append(ImportConflict(change.subject, now, change.after, edit))
        else:
            edits[edit] = None
    return ImportPlan(tuple(edits), tuple(conflicts), tuple(skipped))


_Baseline = dict[tuple[str, str], dict[str, str]]


def _changes(rows: list[DictionaryRow], baseline: _Baseline) -> Iterator[_EditedCell]:
    for row in rows:
        exported = baseline.get((row.dataset, row.field), {})
        for key in NOTE_KEYS:
            if key in row.cells and not (key == "status" and row.field):
                before, after = exported.get(key, ""), row.cells[key]
                if not _same(key, before, after):
                    yield _EditedCell(row, key, before, after)


def _same(key: str, one: str, other: str) -> bool:
    if one == other:
        return True
    if key == "tags":
        return set(_split(one)) == set(_split(other))
    return key == "status" and (one.lower() or Status.NEW) == (other.lower() or Status.NEW)


def _split(tags: str) -> list[str]:
    return list(filter(None, map(str.strip, _TAG_SEPARATORS.split(tags))))


def _value(key: str, text: str, subject: Dataset | Field) -> str | tuple[str, ...] | None:
    if key != "tags":
        return (text.lower() if key == "status" else text) or None
    # A tag that holds a comma stays whole for as long as the cell still shows it.
    whole = [tag for tag in subject.tags if _split(visible(tag)) != [tag] and visible(tag) in text]
    for tag in whole:
        text = text.replace(visible(tag), "", 1)
    return (*whole, *_split(text)) or None


def _namesake(named: Iterable[Dataset], rows: Iterable[DictionaryRow]) -> Dataset | None:
    """In a catalog of a colleague's own, a dataset has another id, but the same name and fields."""
    fields = {row.field for row in rows}
    alike = [each for each in named if fields == {name for name, _, _ in labelled_fields(each)}]
    return alike[0] if len(alike) == 1 else None


def _exported_root(cells: Mapping[str, str]) -> tuple[str, str]:
    """Its key and its name."""
    try:
        return msgspec.json.decode(cells["path"], type=tuple[str, str])
    except (KeyError, msgspec.DecodeError):
        return "", ""


class _Subjects:
    """Finds what a row's names stand for, even if the catalog has renamed the dataset since."""

    def __init__(self, catalog: Catalog, baseline: _Baseline, rows: list[DictionaryRow]) -> None:
        self._baseline = baseline
        self._labels: dict[str, str] = {}  # By the ids in the catalog that was exported.
        columns = grouped((row for row in rows if row.field), lambda row: row.dataset)
        self._fields: dict[str, dict[FieldPath, Field]] = {}
        self._datasets: dict[str, Dataset | None] = {}
        self._roots: dict[str, str] = {}  # The keys here by those there.
        by_id = {f"id:{dataset.id}": dataset for dataset in catalog.datasets}
        by_label = grouped(catalog.datasets, lambda dataset: label_of(dataset.name))
        keys = {root.name: root.key for root in catalog.roots}
        # A root that has no namesake here can only be one of those that have none there.
        named = {_exported_root(cells)[1] for (_, field), cells in baseline.items() if not field}
        free = {root.key for root in catalog.roots if root.name not in named}
        for (label, field), cells in baseline.items():
            if not field:
                # Two catalogs' first roots give equal paths equal ids, though they may be two drives.
                key, name = _exported_root(cells)
                found, roots = by_id.get(cells.get("id", "")), {keys[name]} if name in keys else free
                if found is None or found.root not in roots or (name and not key and len(roots) > 1):
                    labels = {label, label.removeprefix(f"{name}/")}
                    namesakes = (d for each in labels for d in by_label.get(each, ()) if d.root in roots)
                    found = _namesake(namesakes, columns.get(label, ()))
                if found:
                    self._roots[key] = found.root
                self._datasets[label] = found
                self._labels[cells.get("id", "").removeprefix("id:")] = label
        if not baseline:  # The sheets were copied to a new workbook, so only a name that is unique will do.
            for dataset in catalog.datasets:
                label = label_of(catalog.name_of(dataset))
                self._datasets[label] = None if label in self._datasets else dataset

    def of_edits(self, edits: Iterable[LoggedEdit]) -> Iterator[LoggedEdit]:
        """Those whose subjects are here, each on this catalog's id for it."""
        for edit in edits:
            if place := place_of(edit.subject):
                subject = folder_subject if edit.subject.startswith(FOLDER_PREFIX) else file_subject
                yield replace(edit, subject=subject(self._roots.get(place[0], place[0]), place[1]))
            elif dataset := self._datasets.get(self._labels.get(edit.subject, "")):
                yield replace(edit, subject=dataset.id)

    def find(self, row: DictionaryRow) -> tuple[Dataset, FieldPath, Dataset | Field] | None:
        dataset = self._datasets.get(row.dataset)
        if dataset is None:
            return None
        if not row.field:
            return dataset, (), dataset
        if dataset.id not in self._fields:
            self._fields[dataset.id] = dict(walk_fields(dataset.fields))
        fields = self._fields[dataset.id]
        path = self._exported_path(row) or tuple(row.field.split("."))
        if path not in fields:
            paths = (found_path(dataset, each) for each in (path, (row.field,)))
            path = next((each for each in paths if each in fields), path)
        return (dataset, path, fields[path]) if path in fields else None

    def _exported_path(self, row: DictionaryRow) -> FieldPath | None:
        try:
            return msgspec.json.decode(self._baseline[row.dataset, row.field]["path"], type=FieldPath)
        except (KeyError, msgspec.DecodeError):
            return None
