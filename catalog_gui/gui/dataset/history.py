"""A dataset's History tab: its fields against the versions of its schema, and a sentence for each change."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QCheckBox, QSplitter, QVBoxLayout, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.scan_history import change_icon
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, ElidedLabel, row_of
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import FieldPath
from catalog_gui.model.wording import counted
from catalog_gui.workspace.history import local_time

if TYPE_CHECKING:
    from catalog_gui.store.history.versions import SchemaVersion
    from catalog_gui.workspace.history import DatasetHistory

_MOST_COLUMNS = 30


class _Event(NamedTuple):
    what: str
    when: str
    sentence: str
    icon: QIcon
    example: str = ""


class _Grid(NamedTuple):
    history: "DatasetHistory"
    paths: list[FieldPath]
    changed: list[FieldPath]


class HistoryPanel(QWidget):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._dataset: Dataset | None = None
        self._stale = False
        self._loaded: _Grid | None = None
        self.summary = ElidedLabel(tone="muted")
        self.changed_only = QCheckBox("Only fields that changed")
        self.changed_only.setChecked(True)
        self.changed_only.toggled.connect(self._show_fields)
        self.grid = _grid_view(())
        self.events = ItemView(PagedModel(_EVENT_COLUMNS), "Changes to this dataset")
        self._splitter = QSplitter(Qt.Orientation.Vertical)
        self._splitter.setChildrenCollapsible(False)
        self._splitter.addWidget(self.grid)
        self._splitter.addWidget(self.events)
        self._splitter.setSizes([300, 170])
        head = row_of(self.summary, self.changed_only, stretch=self.summary)
        head.setContentsMargins(PAGE_MARGIN, 8, PAGE_MARGIN, 2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(head)
        layout.addWidget(self._splitter, 1)

    def show_dataset(self, dataset: Dataset | None) -> None:
        if dataset is None or self._dataset is None or dataset.id != self._dataset.id:
            self._document.jobs.cancel(self)
            self._loaded = None
            self.summary.setText("")
            self.grid.rows.set_items(())
            self.events.rows.set_items(())
        self._dataset, self._stale = dataset, True
        if self.isVisible():
            self._load()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale:
            self._load()

    def _load(self) -> None:
        self._stale = False
        dataset = self._dataset
        if dataset is not None and self._document.is_open:
            workspace = self._document.workspace
            self._document.run(
                lambda: _grid_of(workspace.history_of(dataset)), self._take, key=self, owner=self
            )

    def _take(self, loaded: _Grid) -> None:
        if loaded == self._loaded:
            return
        self._loaded = loaded
        versions = loaded.history.versions
        grid = _grid_view(versions)  # A view's columns are fixed, and each dataset has its own.
        self._splitter.replaceWidget(0, grid).deleteLater()
        self.grid = grid
        self.changed_only.setVisible(bool(loaded.changed))
        self.summary.setText(_summary(loaded))
        self.events.rows.set_items(_events(loaded.history))
        self._show_fields()

    def _show_fields(self) -> None:
        if self._loaded:
            narrowed = self.changed_only.isChecked() and self._loaded.changed
            self.grid.rows.set_items(self._loaded.changed if narrowed else self._loaded.paths)


def _grid_of(history: "DatasetHistory") -> _Grid:
    versions = history.versions
    order = {
        path: place for place, path in enumerate(dict.fromkeys(p for each in versions for p in each.types))
    }
    # Each nested field below its parent, whichever version brought it.
    paths = sorted(order, key=lambda path: [order[path[: depth + 1]] for depth in range(len(path))])
    changed = [
        path
        for path in paths
        if any(each.types.get(path) != versions[0].types.get(path) for each in versions)
    ]
    return _Grid(history, paths, changed)


def _summary(loaded: _Grid) -> str:
    count = len(loaded.history.versions)
    if count == 1:
        return "The schema has not changed. When a file arrives with another one, it is shown here."
    hidden = f" The grid shows the last {_MOST_COLUMNS}." if count > _MOST_COLUMNS else ""
    return f"{count:,} versions, which differ in {counted(len(loaded.changed), 'field')}.{hidden}"


def _grid_view(versions: Sequence["SchemaVersion"]) -> ItemView[FieldPath]:
    columns: list[ListColumn[FieldPath]] = [ListColumn("Field", ".".join, width=24)]
    columns += [_version_column(versions, index) for index in range(len(versions))[-_MOST_COLUMNS:]]
    view = ItemView(PagedModel(columns), "Fields in each version of the schema")
    view.header().setStretchLastSection(True)
    return view


def _version_column(versions: Sequence["SchemaVersion"], index: int) -> ListColumn[FieldPath]:
    version, before = versions[index], versions[max(index - 1, 0)].types

    def mark(path: FieldPath) -> tuple[str, theme.Tone, str]:
        old, new = before.get(path), version.types.get(path)
        if old is new:
            return ("circle-small", "text", "unchanged") if new else ("minus", "line", "absent")
        if old and new:
            return "swap-horizontal", "warning", f"was {old}"
        return ("plus", "good", "added") if new else ("close", "error", "dropped")

    return ListColumn(
        f"Version {index + 1}\n{version.when}",
        lambda path: version.types.get(path) or ("dropped" if path in before else ""),
        width=max(14, len(version.when)),
        icon=lambda path: theme.icon(*mark(path)[:2]),
        tone=lambda path: mark(path)[1],
        tooltip=lambda path: f"{'.'.join(path)} in version {index + 1}: {mark(path)[2]}",
    )


def _events(history: "DatasetHistory") -> list[_Event]:
    versions = [
        _Event(
            f"Version {number}" + (f" · {counted(version.files, 'file')}" if version.files else ""),
            version.when,
            version.sentence,
            theme.icon("source-commit"),
            version.example,
        )
        for number, version in enumerate(history.versions, 1)
    ]
    scans = [
        _Event(f"Scan {scan.number}", local_time(scan.started), change.message, change_icon(change))
        for scan, change in history.changes
    ]
    return versions[::-1] + scans


_EVENT_COLUMNS: tuple[ListColumn[_Event], ...] = (
    ListColumn("Seen in", lambda event: event.what, width=24, icon=lambda event: event.icon),
    ListColumn("When", lambda event: event.when, width=24),
    ListColumn(
        "Change",
        lambda event: event.sentence,
        tooltip=lambda event: event.sentence + (f"\nFirst in {event.example}" if event.example else ""),
    ),
)
