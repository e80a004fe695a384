"""The catalog's scans, and what changed between any two."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QSplitter, QVBoxLayout, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, ElidedLabel, Label, row_of
from catalog_gui.model.history import Change, ChangeKind, Outcome, Scan
from catalog_gui.model.wording import counted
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


def show_history(document: Document, parent: QWidget | None) -> "HistoryDialog":
    dialog = HistoryDialog(document, parent)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()
    return dialog


def change_icon(change: Change) -> QIcon:
    return theme.icon(_KINDS[change.kind][1], "error" if change.breaking else "muted")


class HistoryDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("History")
        self._document = document
        self._found: list[Change] = []
        self.scans = ItemView(PagedModel(_SCAN_COLUMNS), "Scans")
        self.scans.empty_text = "No scan has ended yet."
        self.changes = ItemView(PagedModel(_CHANGE_COLUMNS), "Changes", sortable=True)
        self.heading = Label(scale=1.1)
        self.count = ElidedLabel(tone="muted")
        self.breaking_only = QCheckBox("Only &breaking changes")
        self._lay_out()
        self.scans.selection_changed.connect(self._compare)
        self.changes.chosen.connect(self._go_to)
        self.breaking_only.toggled.connect(self._show_changes)
        document.changed.connect(self._show_scans)
        self._show_scans()

    def _lay_out(self) -> None:
        hint = ElidedLabel(
            "Select a scan to see what it found changed, or two to compare them.", tone="muted"
        )
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.setChildrenCollapsible(False)
        for head, view in (
            (row_of(Label("Scans", scale=1.1), hint, stretch=hint, spacing=12), self.scans),
            (
                row_of(self.heading, self.count, self.breaking_only, stretch=self.count, spacing=12),
                self.changes,
            ),
        ):
            part = QWidget()
            column = QVBoxLayout(part)
            column.setContentsMargins(0, 8, 0, 8)
            column.addLayout(head)
            column.addWidget(view)
            splitter.addWidget(part)
        splitter.setSizes([240, 340])
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(PAGE_MARGIN, 8, PAGE_MARGIN, PAGE_MARGIN)
        layout.addWidget(splitter, 1)
        layout.addWidget(buttons)
        self.resize(960, 620)

    def _show_scans(self) -> None:
        scans = self._document.workspace.scans[::-1] if self._document.is_open else ()
        self.scans.show_items(scans, lambda scan: scan.number)
        if not self.scans.selected_items():
            complete = [row for row, scan in enumerate(scans) if scan.outcome is Outcome.COMPLETE]
            if complete:
                self.scans.reveal(self.scans.rows.index_at(complete[:1]))
            else:
                self._compare()

    def _compare(self) -> None:
        self._document.jobs.cancel(self)
        chosen = sorted(
            scan.number for scan in self.scans.selected_items() if scan.outcome is Outcome.COMPLETE
        )
        if not chosen:
            self._take("Changes", [], "A scan that did not end changes nothing in the catalog.")
            return
        complete = [scan.number for scan in self.scans.rows.items if scan.outcome is Outcome.COMPLETE]
        last = chosen[-1]
        first = (
            chosen[0] if len(chosen) > 1 else max((number for number in complete if number < last), default=0)
        )
        if not first:
            self._take("Changes", [], "This is the first scan. After a rescan, what changed is listed here.")
            return
        workspace = self._document.workspace
        self._document.run(
            lambda: workspace.changes_between(first, last),
            lambda changes: self._take(f"From scan {first} to scan {last}", changes, "Nothing changed."),
            key=self,
            owner=self,
        )

    def _take(self, heading: str, changes: list[Change], if_none: str) -> None:
        self._found = changes
        breaking = sum(change.breaking for change in changes)
        self.heading.setText(heading)
        self.count.setText(
            f"{counted(len(changes), 'change')}, {breaking or 'none'} breaking" if changes else ""
        )
        self.changes.empty_text = "None of the changes is breaking." if changes else if_none
        self._show_changes()

    def _show_changes(self) -> None:
        narrowed = self.breaking_only.isChecked()
        self.changes.rows.set_items([change for change in self._found if change.breaking or not narrowed])

    def _go_to(self, change: Change) -> None:
        if self._document.dataset(change.id):
            self._document.dataset_wanted.emit(change.id)
            self.accept()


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
_CHANGE_COLUMNS: tuple[ListColumn[Change], ...] = (
    ListColumn("Dataset", lambda change: change.dataset, width=24),
    ListColumn("Change", lambda change: _KINDS[change.kind][0], width=20, icon=change_icon),
    ListColumn(
        "Breaking",
        lambda change: "Breaking" if change.breaking else "",
        width=10,
        tone=lambda change: "error",
    ),
    ListColumn("Detail", lambda change: change.message),
)
