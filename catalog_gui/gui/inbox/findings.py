"""Findings, each with its remedies."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QPushButton, QScrollArea, QVBoxLayout, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.actions import corrections
from catalog_gui.gui.dialogs.note_conflicts import NoteConflictsDialog
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import shortened
from catalog_gui.gui.widgets.parts import (
    PAGE_MARGIN,
    ElidedLabel,
    IconLabel,
    Label,
    LabelTone,
    button,
    column_of,
    plain_title,
    row_of,
)
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.finding import Finding, FindingKind, Severity
from catalog_gui.store.notes.edits import dismissal
from catalog_gui.study.briefing import Found

BRIEF_ROWS = 3
_PAGE = 15
_WIDEST_NAME, _LINK_PADDING = 170, 16
_MARKS: dict[Severity, tuple[str, LabelTone]] = {
    Severity.ERROR: ("alert-circle-outline", "error"),
    Severity.WARNING: ("alert-outline", "warning"),
    Severity.INFO: ("information-outline", "muted"),
}
_TABS = {
    FindingKind.MISSING_PERIODS: ("Show calendar", "Partitions"),
    FindingKind.STOPPED_FEED: ("Show calendar", "Partitions"),
    FindingKind.SCHEMA_DRIFT: ("Show history", "History"),
    FindingKind.TYPE_CONFLICT: ("Show history", "History"),
    FindingKind.UNUSED_RULE: ("Show rules", "Rules"),
    FindingKind.ORPHANED_NOTES: ("Show notes", "Orphans"),
}


def severity_icon(severity: Severity) -> QIcon:
    return theme.icon(*_MARKS[severity])


def findings_on(dataset: Dataset | None) -> list[Found]:
    findings = sorted(dataset.findings, key=lambda finding: finding.urgency) if dataset else []
    return [(dataset, finding) for finding in findings]


class FindingList(QWidget):
    """The first few in one line each when `brief`; else all of them in full, a page at a time."""

    view_wanted = Signal(object, object, str)  # A dataset or None, its finding, and the view's name.
    all_wanted = Signal()

    def __init__(self, document: Document, *, named: bool, brief: bool) -> None:
        super().__init__()
        self._document, self._named, self._brief = document, named, brief
        self._found: Sequence[Found] = ()
        self._first = 0
        self._layout = QVBoxLayout(self)
        self._layout.setContentsMargins(0, 0, 0, 0)
        self._sheet: QWidget = QWidget()
        self._layout.addWidget(self._sheet)

    def show_findings(self, found: Sequence[Found]) -> None:
        same = [(d and (d.id, d.name), f) for d, f in found] == [
            (d and (d.id, d.name), f) for d, f in self._found
        ]
        self._found = found
        if not same:
            self._turn_to(self._first if self._first < len(found) else 0)

    def _turn_to(self, first: int) -> None:
        self._first = first
        sheet = QFrame()
        sheet.setProperty("kind", "strip" if self._brief else "page")
        rows = QVBoxLayout(sheet)
        rows.setContentsMargins(PAGE_MARGIN, 6, PAGE_MARGIN - 6, 6)
        rows.setSpacing(0 if self._brief else 7)
        total = len(self._found)
        count = (BRIEF_ROWS - (total > BRIEF_ROWS)) if self._brief else _PAGE
        page = self._found[first : first + count]
        name_of = self._document.catalog.name_of
        widths = (self.fontMetrics().horizontalAdvance(name_of(d)) + 1 for d, _ in page if d and self._named)
        name_width = min(max(widths, default=0), _WIDEST_NAME)
        for dataset, finding in page:
            self._add_row(rows, dataset, finding, name_width)
            if not self._brief:
                rows.addWidget(rule := QFrame())
                rule.setProperty("kind", "rule")
        if self._brief and total > count:
            rows.addLayout(
                row_of(button(f"See all {total:,} findings", self.all_wanted.emit, kind="link"), None)
            )
        elif total > count:
            earlier = button("Previous", partial(self._turn_to, first - count), kind="link")
            later = button("Next", partial(self._turn_to, first + count), kind="link")
            earlier.setEnabled(first > 0)
            later.setEnabled(first + count < total)
            place = Label(f"{first + 1:,} to {min(total, first + count):,} of {total:,}", tone="muted")
            rows.addLayout(row_of(None, earlier, place, later, None))
        self._sheet.hide()
        self._sheet.deleteLater()
        self._sheet = sheet
        if not self._brief:
            rows.addStretch(1)
            self._sheet = area = QScrollArea()
            area.setWidgetResizable(True)
            area.setFrameShape(QFrame.Shape.NoFrame)
            area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            area.setWidget(sheet)
        self._layout.addWidget(self._sheet)

    def _add_row(self, rows: QVBoxLayout, dataset: Dataset | None, finding: Finding, name_width: int) -> None:
        text, catalog = shortened(finding.message), self._document.catalog
        if finding.files and not dataset and len(catalog.roots) > 1:
            text = f"In {catalog.root_of(finding).name}: {text}"
        message = ElidedLabel(text) if self._brief else Label(text, wrap=True)
        icon, tone = _MARKS[finding.severity]
        parts: list[QWidget] = [IconLabel(icon, 16, tone)]
        if name_width:  # The same for all rows, so that the messages line up.
            parts.append(holder := QWidget())
            holder.setFixedWidth(name_width + _LINK_PADDING)
            if dataset:
                name = catalog.name_of(dataset)
                name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, name_width)
                opener = partial(self._document.dataset_wanted.emit, dataset.id)
                column_of(row_of(button(plain_title(name), opener, kind="link"), None, spacing=0), on=holder)
        remedies = list(self._remedies(dataset, finding))
        for remedy in remedies:
            remedy.setAccessibleDescription(text)
        rows.addLayout(row_of(*parts, message, *remedies, stretch=message, spacing=6))

    def _remedies(self, dataset: Dataset | None, finding: Finding) -> Iterator[QPushButton]:
        document = self._document
        if dataset and finding.related:
            yield button("Merge them", partial(self._merge, dataset.key, finding), kind="link")
        if finding.kind is FindingKind.CONFLICTING_NOTES:
            yield button("Choose…", lambda: NoteConflictsDialog(document, self.window()).open(), kind="link")
        if finding.kind in _TABS:
            title, view = _TABS[finding.kind]
            yield button(title, partial(self.view_wanted.emit, dataset, finding, view), kind="link")
        if finding.files:
            yield button("Show files", partial(self.view_wanted.emit, dataset, finding, "Files"), kind="link")
        edit = dismissal(dataset.id if dataset else None, finding)
        yield button("Dismiss", partial(document.edit_notes, [edit], "Dismiss finding"), kind="link")

    def _merge(self, key: str, finding: Finding) -> None:
        keys = {key, *finding.related}
        datasets = [dataset for dataset in self._document.catalog.datasets if dataset.key in keys]
        corrections.merge(self._document, datasets, self)


class DatasetFindings(FindingList):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(document, named=False, brief=False)

    def show_dataset(self, dataset: Dataset | None) -> None:
        self.show_findings(findings_on(dataset))
