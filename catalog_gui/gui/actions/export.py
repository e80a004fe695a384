"""The Export menu: every target, for the whole catalog or the selection. Also the import of notes."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QMenu, QWidget

from catalog_gui.exports.targets import TARGETS, Target
from catalog_gui.exports.text import one_line
from catalog_gui.gui.dialogs.export_reports import ExportReport, ImportReport
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import plain_title
from catalog_gui.gui.widgets.prompts import choose_path
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.wording import counted

if TYPE_CHECKING:
    from catalog_gui.workspace.dictionary_import import ImportPlan
    from catalog_gui.workspace.exporting import Exported

_FIRST_OF_A_GROUP = ("xlsx", "json", "datapackage", "duckdb")
_WIDEST_NAME = 240


def fill_export_menu(menu: QMenu, document: Document, selected: Callable[[], Sequence[Dataset]]) -> None:
    _ExportActions(menu, document, selected)


def export_list(document: Document, parent: QWidget, target: Target) -> None:
    """Asks for a CSV file, and writes one of the overview's lists to it."""

    def export(path: Path) -> None:
        from catalog_gui.workspace.exporting import export_catalog

        document.run(
            export_catalog(document.catalog, document.workspace.catalog_file, path, target),
            lambda _: document.said.emit(f"Exported the {target.title.lower()} to {path.name}."),
            label="Exporting",
            queue="export",
        )

    name = target.file_name.format(document.catalog.name)
    choose_path(parent.window(), f"Export: {target.title}", export, "CSV files (*.csv)", name)


def choose_dictionary_to_import(document: Document, window: QWidget) -> None:
    def read(path: Path) -> None:
        from catalog_gui.workspace.dictionary_import import plan_import

        work = plan_import(document.catalog, document.workspace.log.by_id, path)
        document.run(work, apply, label="Importing notes", key="import notes")

    def apply(plan: "ImportPlan") -> None:
        document.edit_notes(plan.edits, "Import notes")
        document.said.emit(plan.summary)
        if plan.conflicts or plan.skipped:
            ImportReport(plan, document, window).open()

    choose_path(window, "Import notes", read, "Workbooks (*.xlsx *.xlsm *.xls *.ods)")


class _ExportActions(QObject):
    def __init__(self, menu: QMenu, document: Document, selected: Callable[[], Sequence[Dataset]]) -> None:
        super().__init__(menu)
        self._menu, self._document, self._selected = menu, document, selected
        self._add_targets(menu, "export", lambda: ())
        menu.addSeparator()
        self._selection_menu = menu.addMenu("")
        self._add_targets(self._selection_menu, "exportSelection", selected)
        menu.addSeparator()
        menu.addAction("Details for portals and DataHub…", self._edit_details).setObjectName("exportDetails")
        menu.aboutToShow.connect(self._update)
        document.changed.connect(self._enable)
        self._enable()

    def _add_targets(self, menu: QMenu, prefix: str, selected: Callable[[], Sequence[Dataset]]) -> None:
        for target in TARGETS:
            if target.name in _FIRST_OF_A_GROUP:
                menu.addSeparator()
            action = menu.addAction(f"{target.title}…")
            action.setObjectName(f"{prefix}_{target.name}")
            action.triggered.connect(lambda _=False, target=target: self._choose_output(target, selected()))

    def _enable(self) -> None:
        """A first scan that has not ended would pass a part of the catalog off as the whole."""
        ready = bool(self._document.catalog.datasets) and not self._document.provisional
        for action in self._menu.actions():
            action.setEnabled(ready)

    def _update(self) -> None:
        self._enable()
        selection = self._selected()
        if len(selection) == 1:
            metrics = self._menu.fontMetrics()
            name = metrics.elidedText(one_line(selection[0].name), Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)
            title = f"Only “{name}”"
        else:
            title = (
                f"Only the {counted(len(selection), 'selected dataset')}"
                if selection
                else "Only the selection"
            )
        self._selection_menu.setTitle(plain_title(title))
        if not selection:
            self._selection_menu.menuAction().setEnabled(False)

    def _window(self) -> QWidget | None:
        widget = self._menu.parentWidget()
        while isinstance(widget, QMenu):
            widget = widget.parentWidget()
        return widget.window() if widget else None

    def _edit_details(self) -> None:
        from catalog_gui.gui.dialogs.export_details import ExportDetailsDialog

        ExportDetailsDialog(self._document, self._window()).open()

    def _choose_output(self, target: Target, selection: Sequence[Dataset]) -> None:
        name = selection[0].name if len(selection) == 1 else self._document.catalog.name
        suffix = Path(target.file_name).suffix
        kinds, export = f"{suffix[1:].upper()} files (*{suffix})", partial(self._export, target, selection)
        choose_path(self._window(), f"Export: {target.title}", export, kinds, target.file_name.format(name))

    def _export(self, target: Target, selection: Sequence[Dataset], path: Path) -> None:
        from catalog_gui.workspace.exporting import export_catalog

        document = self._document
        work = export_catalog(document.catalog, document.workspace.catalog_file, path, target, selection)
        document.run(work, self._report_export, label="Exporting", queue="export")

    def _report_export(self, exported: "Exported") -> None:
        self._document.said.emit(exported.summary)
        if exported.left_out or exported.advice:
            ExportReport(exported, self._window()).open()
