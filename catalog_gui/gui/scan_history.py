"""The catalog's scans, and what changed between any two."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QCheckBox, QSplitter, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, ElidedLabel, Label, PageFrame, column_of, row_of
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.history import Change, ChangeKind, Outcome, Scan, by_event
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.study.briefing import folder_move
from catalog_gui.workspace.history import duration_text, local_time, outcome_text

_KINDS: dict[ChangeKind, tuple[str, str]] = {
    ChangeKind.DATASET_ADDED: ("New dataset", "table-plus"),
    ChangeKind.DATASET_REMOVED: ("Dataset removed", "table-remove"),
    ChangeKind.DATASET_MERGED: ("Merged", "merge"),
    ChangeKind.DATASET_EXCLUDED: ("Left out", "filter-outline"),
    ChangeKind.DATASET_RENAMED: ("Renamed or moved", "rename-box"),
    ChangeKind.FORMAT_CHANGED: ("Format changed", "swap-horizontal"),
    ChangeKind.FIELD_ADDED: ("New field", "table-column-plus-after"),
    ChangeKind.FIELD_REMOVED: ("Field removed", "table-column-remove"),
    ChangeKind.FIELD_MISSING: ("Field missing", "table-column-remove"),
    ChangeKind.TYPE_CHANGED: ("Type changed", "swap-horizontal"),
    ChangeKind.FILES_CHANGED: ("Files changed", "file-multiple-outline"),
}
_OUTCOMES: dict[Outcome, tuple[str, theme.Tone]] = {
    Outcome.COMPLETE: ("check-circle-outline", "good"),
    Outcome.CANCELLED: ("cancel", "muted"),
    Outcome.FAILED: ("alert-circle-outline", "error"),
}


class _ChangeLine(Value, frozen=True):
    """A folder's rename, with its datasets below it; a dataset's change, with its files; or a file."""

    name: str
    what: str
    detail: str
    change: Change | None = None
    below: Sequence["_ChangeLine"] = ()
    is_folder: bool = False

    @property
    def is_breaking(self) -> bool:
        return self.change is not None and self.change.breaking


def _lines_of(catalog: Catalog, changes: Sequence[Change]) -> list[_ChangeLine]:
    def line(change: Change) -> _ChangeLine:
        files = [
            _ChangeLine(path.rpartition("/")[2], verb.capitalize(), catalog.shown_path(change.root, path))
            for verb, path in change.files
        ]
        return _ChangeLine(change.dataset, _KINDS[change.kind][0], change.message, change, files)

    def folder(event: Sequence[Change]) -> _ChangeLine:
        name, detail = folder_move(catalog, event)
        what = _KINDS[ChangeKind.DATASET_RENAMED][0]
        return _ChangeLine(name, what, detail, None, [*map(line, event)], is_folder=True)

    return [folder(event) if event[1:] else line(event[0]) for event in by_event(changes)]


def change_icon(change: Change) -> QIcon:
    return theme.icon(_KINDS[change.kind][1], "error" if change.breaking else "muted")


def _line_icon(line: _ChangeLine) -> QIcon:
    if line.change:
        return change_icon(line.change)
    return theme.icon("folder-move-outline" if line.is_folder else "file-outline")


class ScanHistoryPage(PageFrame):
    def __init__(self, document: Document, parent: QWidget | None) -> None:
        super().__init__(parent)
        self._document = document
        self._found: Sequence[_ChangeLine] = ()
        self.scans = ItemView(PagedModel(_SCAN_COLUMNS), "Scans")
        self.scans.empty_text = "No scan has ended yet."
        self.changes = ItemView(
            PagedModel(_CHANGE_COLUMNS, lambda line: line.below), "Changes", sortable=True
        )
        self.changes.setRootIsDecorated(True)
        self.changes.setExpandsOnDoubleClick(False)
        self.heading = Label(scale=1.1)
        self.count = ElidedLabel(tone="muted")
        self.breaking_only = QCheckBox("Only &breaking changes")
        self._lay_out()
        self.scans.selection_changed.connect(self._compare)
        self.changes.chosen.connect(self._go_to)
        self.breaking_only.toggled.connect(self._show_changes)
        document.opened.connect(partial(self.scans.rows.set_items, ()))
        document.changed.connect(self._show_scans)

    def _lay_out(self) -> None:
        self.head.addWidget(Label("Scan history", scale=1.5))
        self.head.addWidget(
            ElidedLabel("Select a scan to see what it found changed, or two to compare them.", tone="muted")
        )
        bar = row_of(self.heading, self.count, self.breaking_only, stretch=self.count, spacing=12)
        bar.setContentsMargins(PAGE_MARGIN, 10, PAGE_MARGIN, 2)
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.setChildrenCollapsible(False)
        splitter.setHandleWidth(1)
        splitter.addWidget(self.scans)
        splitter.addWidget(column_of(bar, self.changes, on=QWidget(), stretch=self.changes))
        splitter.setSizes([130, 430])
        for view in (self.scans, self.changes):
            view.setProperty("kind", "flush")
        self.body.addWidget(splitter, 1)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_scans()

    def _show_scans(self) -> None:
        scans = self._document.workspace.scans[::-1] if self._document.is_open else ()
        before = self.scans.rows.items
        if not self.isVisible() or (scans and scans == before):
            return
        follows_newest = list(self.scans.selected_items()) == list(before[:1])
        self.scans.show_items(scans, lambda scan: scan.number)
        if follows_newest or not self.scans.selected_items():
            complete = [row for row, scan in enumerate(scans) if scan.outcome is Outcome.COMPLETE]
            if complete:
                self.scans.reveal(self.scans.rows.index_at(complete[:1]))
            self._compare()

    def _compare(self) -> None:
        self._document.jobs.cancel(self)
        chosen = sorted(
            scan.number for scan in self.scans.selected_items() if scan.outcome is Outcome.COMPLETE
        )
        if not chosen:
            unfinished = "A scan that did not end changes nothing in the catalog."
            self._take("Changes", [], unfinished if self.scans.selected_items() else "No scan is selected.")
            return
        complete = [scan.number for scan in self.scans.rows.items if scan.outcome is Outcome.COMPLETE]
        last = chosen[-1]
        first = (
            chosen[0] if len(chosen) > 1 else max((number for number in complete if number < last), default=0)
        )
        if not first:
            self._take("Changes", [], "This is the first scan. After a rescan, what changed is listed here.")
            return
        workspace, catalog = self._document.workspace, self._document.catalog
        self._document.run(
            lambda: _lines_of(catalog, workspace.changes_between(first, last)),
            lambda changes: self._take(f"From scan {first} to scan {last}", changes, "Nothing changed."),
            key=self,
            owner=self,
        )

    def _take(self, heading: str, changes: Sequence[_ChangeLine], if_none: str) -> None:
        self._found = changes
        breaking = sum(line.is_breaking for line in changes)
        self.heading.setText(heading)
        self.count.setText(
            f"{counted(len(changes), 'change')}, {breaking or 'none'} breaking" if changes else ""
        )
        self.changes.empty_text = "None of the changes is breaking." if changes else if_none
        self._show_changes()

    def _show_changes(self) -> None:
        narrowed = self.breaking_only.isChecked()
        self.changes.rows.set_items(
            [line for line in self._found if line.is_breaking] if narrowed else self._found
        )

    def _go_to(self, line: _ChangeLine) -> None:
        if line.change and self._document.dataset(line.change.id):
            self._document.dataset_wanted.emit(line.change.id)
        else:
            self.changes.expand(self.changes.currentIndex().siblingAtColumn(0))


def _count_column(title: str, attribute: str) -> ListColumn[Scan]:
    return ListColumn(
        title,
        lambda scan: f"{getattr(scan, attribute):,}" if scan.outcome is Outcome.COMPLETE else "",
        width=9,
        number=lambda scan: getattr(scan, attribute),
        tone=lambda scan: "error" if attribute == "breaking" and scan.breaking else None,
    )


_SCAN_COLUMNS: tuple[ListColumn[Scan], ...] = (
    ListColumn("Scan", lambda scan: str(scan.number), width=6),
    ListColumn("Started", lambda scan: local_time(scan.started), width=16),
    ListColumn("Took", lambda scan: duration_text(scan.seconds), width=10, number=lambda scan: scan.seconds),
    *(_count_column(title, title.lower()) for title in ("Files", "Datasets", "Changes", "Breaking")),
    ListColumn("Outcome", outcome_text, icon=lambda scan: theme.icon(*_OUTCOMES[scan.outcome])),
)
_CHANGE_COLUMNS: tuple[ListColumn[_ChangeLine], ...] = (
    ListColumn("Dataset or folder", lambda line: line.name, width=26, icon=_line_icon, grows=True),
    ListColumn(
        "Change",
        lambda line: f"{line.what}, breaking" if line.is_breaking else line.what,
        width=22,
        tone=lambda line: "error" if line.is_breaking else None,
    ),
    ListColumn("Detail", lambda line: line.detail),
)
