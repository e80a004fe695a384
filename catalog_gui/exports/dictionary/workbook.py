"""The data dictionary: a workbook to hand around, whose notes can be edited and taken back."""

import io
import json

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from catalog_gui.exports.caveats import (
    caveats,
    copy_sentences,
    files_without_dataset,
    open_questions_by_dataset,
)
from catalog_gui.exports.dictionary import layout
from catalog_gui.exports.dictionary.sheets import (
    ACCENT,
    INK,
    MUTED,
    ROWS_IN_A_SHEET,
    Book,
    Estimate,
    Hyperlink,
    SheetColumn,
    SheetTable,
    write_text,
)
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.text import (
    field_properties,
    format_title,
    namespace,
    period_text,
    properties_text,
    scan_time,
    type_text,
)
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Status, total_files, total_size
from catalog_gui.model.finding import Finding
from catalog_gui.model.keys import Standing
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldPath
from catalog_gui.model.sequences import grouped
from catalog_gui.model.wording import counted, iso_time
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.study.keys.wording import rate_text

_NOTE_COLUMNS = (
    SheetColumn("Description", 48, "note"),
    SheetColumn("Owner", 18, "note"),
    SheetColumn("Tags", 20, "note"),
)
_DATASET_COLUMNS = (
    SheetColumn("Dataset", 30, "name"),
    SheetColumn("Path", 26, "muted"),
    *_NOTE_COLUMNS,
    SheetColumn("Status", 12, "note", tuple(status.value for status in Status)),
    SheetColumn("Format", 10),
    SheetColumn("Fields", 11, "count"),
    SheetColumn("Files", 11, "count"),
    SheetColumn("Rows", 19, "count"),
    SheetColumn("Size", 13, "size"),
    SheetColumn("Findings", 13, "count"),
    SheetColumn("Period", 32),
    SheetColumn("Last change", 14),
    SheetColumn("Primary key", 22),
    SheetColumn("Partition keys", 18),
    SheetColumn("Sheet", 14),
    SheetColumn("Properties", 24),
    SheetColumn("Copy", 40),
    SheetColumn("Caveats", 40, "muted"),
    SheetColumn("Why these files belong together", 110, "muted"),
)
_FIELD_COLUMNS = (
    SheetColumn("Dataset", 30, "muted"),
    SheetColumn("Field", 30, "name"),
    SheetColumn("Type", 14),
    SheetColumn("Native type", 15, "muted"),
    SheetColumn("Nullable", 11, "muted"),
    *_NOTE_COLUMNS,
    SheetColumn("Key", 30),
    SheetColumn("Properties", 30, "muted"),
)
_JOIN_COLUMNS = (
    SheetColumn("From dataset", 30, "name"),
    SheetColumn("From fields", 26),
    SheetColumn("To dataset", 30, "name"),
    SheetColumn("To fields", 26),
    SheetColumn("Match", 11, "count"),
    SheetColumn("Orphan rows", 19, "count"),
    SheetColumn("Source", 30, "muted"),
)
_FINDING_COLUMNS = (
    SheetColumn("Dataset", 30, "name"),
    SheetColumn("Kind", 22),
    SheetColumn("Field", 20),
    SheetColumn("Finding", 80, "prose"),
    SheetColumn("Files", 11, "count"),
    SheetColumn("First file", 70, "muted"),
)
_OTHER_FILE_COLUMNS = (
    SheetColumn("File", 70),
    SheetColumn("Kind", 14),
    SheetColumn("Reason", 60, "prose"),
    SheetColumn("Description", 50, "prose"),
    SheetColumn("Owner", 20),
)
_PIECES_OF_AN_EDIT = 16
_HOW_TO_EDIT = (
    "Write descriptions, owners and tags in the yellow cells of Datasets and Fields. Commas separate tags.",
    "Sort, filter, and add or move columns as you like. Keep the headers and the dataset and field names.",
    "Send the file back. The steward takes your notes in with Export > Import notes in Catalog Explorer.",
)


def render(request: Request) -> Rendering:
    catalog, file = request.catalog, io.BytesIO()
    book = Book(Workbook(file, {"in_memory": True, "use_zip64": True}))
    overview = book.workbook.add_worksheet("Overview")
    tables = _Tables(book, catalog)
    yield from each_dataset(catalog, tables.add)
    tables.finish()
    _write_overview(book, overview, catalog, tables.contents())
    yield Progress("Saving", unit="datasets")
    book.workbook.close()
    return Rendered(file.getvalue())


class _Tables:
    def __init__(self, book: Book, catalog: Catalog) -> None:
        self._catalog, self._labels = catalog, layout.labeller()
        self._copies = copy_sentences(catalog)
        self._asked = open_questions_by_dataset(catalog)
        self._datasets = SheetTable(book, "Datasets", _DATASET_COLUMNS)
        self._fields = SheetTable(book, "Fields", _FIELD_COLUMNS, frozen_columns=2)
        self._keys = KeyBook(catalog)
        self._joins = [join for join in self._keys.joins if join.standing.is_settled]
        self._join_tables = [SheetTable(book, "Joins", _JOIN_COLUMNS)] if self._joins else []
        self._links: dict[str, Hyperlink] = {}  # To each dataset's row.
        self._findings = SheetTable(book, "Findings", _FINDING_COLUMNS)
        self._others = SheetTable(book, "Not in a dataset", _OTHER_FILE_COLUMNS, frozen_columns=0)
        self._baseline = SheetTable(
            book, layout.BASELINE_SHEET, [SheetColumn(name, 20) for name in layout.BASELINE_HEADERS]
        )
        self._edits = SheetTable(book, layout.EDITS_SHEET, [SheetColumn("Edit", 20)] * _PIECES_OF_AN_EDIT)

    def add(self, dataset: Dataset) -> None:
        label = self._labels.take(layout.label_of(dataset.name))
        back = self._links[dataset.id] = Hyperlink(label, self._datasets.next_place())
        notes, estimate = layout.note_texts(dataset), dataset.row_estimate
        self._datasets.add(
            Hyperlink(label, self._fields.next_place()) if dataset.fields else label,
            self._catalog.path_of(dataset),
            *notes,
            format_title(dataset.format),
            len(dataset.fields),
            len(dataset.files),
            Estimate(estimate) if dataset.row_count is None and estimate is not None else dataset.row_count,
            dataset.size,
            len(dataset.findings) or None,
            period_text(dataset),
            iso_time(dataset.stamp)[:10],
            ", ".join(self._keys.settled_key(dataset.id)),
            ", ".join(dataset.partition_keys),
            dataset.sheet,
            properties_text(dict(dataset.properties)),
            self._copies.get(dataset.id),
            caveats(dataset),
            dataset.why,
        )
        self._baseline.add(
            label, None, f"id:{dataset.id}", layout.root_cell(self._catalog.root_of(dataset)), *notes
        )
        self._add_fields(dataset, back)
        for question in self._asked.get(dataset.id, ()):
            files = question.files
            self._findings.add(back, "open question", None, question.message, len(files) or None, *files[:1])
        for finding in dataset.findings:
            self._add_finding(back, finding)

    def finish(self) -> None:
        for table in self._join_tables:
            self._add_joins(table)
        for finding in self._catalog.findings:
            self._add_finding(None, finding)
        unread, documents = files_without_dataset(self._catalog)
        for file in unread:
            self._others.add(
                self._catalog.shown_path(file.root, file.path),
                file.kind.value,
                file.reason,
                file.description,
                file.owner,
            )
        for reason, count in documents:
            self._others.add(counted(count, "file"), "not data", reason)
        for pieces in layout.edit_rows(self._catalog):
            self._edits.add(*pieces)
        for table in (
            self._datasets,
            self._fields,
            *self._join_tables,
            self._findings,
            self._others,
            self._baseline,
            self._edits,
        ):
            table.finish()
        for sheet in self._datasets.sheets:  # On paper, as far as the size.
            sheet.print_area(0, 0, min(self._datasets.row_count, ROWS_IN_A_SHEET - 1), 10)
        for sheet in (*self._baseline.sheets, *self._edits.sheets):
            sheet.very_hidden()

    def contents(self) -> list[tuple[SheetTable, str]]:
        return [
            (self._datasets, "What each holds, who owns it, and why its files belong together"),
            (self._fields, "Every column, with its type and description"),
            *((table, "Which fields refer to another dataset, and how well") for table in self._join_tables),
            (self._findings, "What needs attention, such as an open question or a missing day"),
            (self._others, "Files that could not be read, and counts of those that hold no data"),
        ]

    def _add_fields(self, dataset: Dataset, back: Hyperlink) -> None:
        roles: dict[FieldPath, list[str]] = {
            (name,): ["primary key"] for name in self._keys.settled_key(dataset.id)
        }
        for link in (join.link for join in self._keys.settled_from(dataset.id)):
            for name, theirs in zip(link.fields, link.parent_fields, strict=True):
                roles.setdefault((name,), []).append(f"refers to {self._keys.side(link.parent, [theirs])}")
        for number, (label, path, field) in enumerate(layout.labelled_fields(dataset)):
            notes, properties = layout.note_texts(field), field_properties(field)
            properties.pop("owner", None)
            self._fields.add(
                back.text if number else back,
                label,
                type_text(field),
                field.native_type,
                "yes" if field.nullable else "no",
                *notes,
                "; ".join(roles.get(path, ())),
                properties_text(properties),
            )
            # Some programs turn the `_x0020_` in SharePoint's column names into a space when they save.
            if any(notes) or tuple(label.split(".")) != path or "_x" in label:
                self._baseline.add(back.text, label, None, json.dumps(path).replace("_x", r"\u005fx"), *notes)

    def _add_joins(self, table: SheetTable) -> None:
        for join in self._joins:
            link, match = join.link, join.match
            table.add(
                self._links[link.child],
                ", ".join(link.fields),
                self._links[link.parent],
                ", ".join(link.parent_fields),
                rate_text(match),
                (match.orphans if match.exact else Estimate(match.orphans)) if match else None,
                "Declared by the database"
                if join.standing is Standing.DECLARED
                else "Confirmed by the steward",
            )

    def _add_finding(self, dataset: Hyperlink | None, finding: Finding) -> None:
        kind, files = finding.kind.value.replace("-", " "), finding.files
        self._findings.add(dataset, kind, finding.field, finding.message, len(files) or None, *files[:1])


def _write_overview(
    book: Book, sheet: Worksheet, catalog: Catalog, contents: list[tuple[SheetTable, str]]
) -> None:
    style, styles = book.workbook.add_format, book.styles
    heading, muted = (
        style({"bold": True, "font_size": 13, "font_color": ACCENT}),
        style({"font_color": MUTED}),
    )
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    for column, width in enumerate((3, 22, 14, 14, 14, 60)):
        sheet.set_column(column, column, width)
    sheet.set_row(1, 34)
    write_text(
        sheet,
        1,
        1,
        f"Data dictionary of {namespace(catalog)}",
        style({"bold": True, "font_size": 22, "font_color": INK}),
    )
    write_text(sheet, 2, 1, f"{catalog.addresses}, scanned on {scan_time(catalog)}", muted)
    reviewed = sum(dataset.status is not Status.NEW for dataset in catalog.datasets)
    write_text(sheet, 3, 1, f"{reviewed:,} of {counted(len(catalog.datasets), 'dataset')} reviewed", muted)

    write_text(sheet, 5, 1, "Contents", heading)
    indented = style({"font_color": MUTED, "indent": 1})
    for row, (table, purpose) in enumerate(contents, 6):
        name = table.sheets[0].name
        sheet.write_url(
            row, 1, f"internal:'{name}'!A1", style({"font_color": "#1D5FBF", "underline": 1}), name
        )
        sheet.write_number(row, 2, table.row_count, style({"num_format": "#,##0"}))
        write_text(sheet, row, 3, purpose, indented)

    write_text(sheet, 11, 1, "How to add what you know", heading)
    for row, step in enumerate(_HOW_TO_EDIT, 12):
        write_text(sheet, row, 1, step, None)

    write_text(sheet, 16, 1, "By format", heading)
    sheet.write_string(17, 1, "Format", book.header)
    sheet.write_row(17, 2, ("Datasets", "Files", "Size"), book.figure_header)
    by_format = grouped(catalog.datasets, lambda dataset: dataset.format)
    for row, alike in enumerate(sorted(by_format.values(), key=len, reverse=True), 18):
        write_text(sheet, row, 1, format_title(alike[0].format), styles["text"])
        sheet.write_row(row, 2, (len(alike), total_files(alike)), styles["count"])
        sheet.write_number(row, 4, total_size(alike), styles["size"])
