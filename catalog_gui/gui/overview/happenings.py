"""What broke since the steward last looked, and what else the last scan found changed."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import time_text
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, button, column_of, row_of
from catalog_gui.model.wording import counted
from catalog_gui.study.briefing import Happening, settling


class HappeningsPanel(QWidget):
    tab_wanted = Signal(str, str)  # A dataset's id, and the tab that tells more.

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self._broken: Sequence[Happening] = ()
        self._changed: Sequence[Happening] = ()
        columns: list[ListColumn[Happening]] = [
            ListColumn("Dataset", lambda each: each.name, 20, icon=_icon, grows=True),
            ListColumn(
                "Folder", self._folder, 20, tone=lambda _: "muted", room=110, keeps_end=True, grows=True
            ),
            ListColumn("What happened", lambda each: each.message),
            ListColumn(
                "Found", lambda each: each.time and time_text(each.time), 17, tone=lambda _: "muted", room=150
            ),
        ]
        self.table = ItemView(PagedModel(columns), "What broke or changed", sortable=True)
        self.table.setProperty("kind", "flush")
        self.table.chosen.connect(self._open)
        self.table.selection_changed.connect(self._name_button)
        self.others = QCheckBox()
        self.others.toggled.connect(self._refresh)
        self.settle_button = button("", self._settle, icon="check")
        self.settle_button.setToolTip(
            "Takes it off this list. An accepted delivery no longer fails its check."
        )
        bar = row_of(self.others, None, self.settle_button)
        bar.setContentsMargins(PAGE_MARGIN, 8, PAGE_MARGIN, 2)
        column_of(bar, self.table, on=self)

    def show_happenings(self, broken: Sequence[Happening], changed: Sequence[Happening]) -> None:
        self._broken, self._changed = broken, changed
        self.others.setText(f"Also show {counted(len(changed), 'other change')} of the last scan")
        self.others.setVisible(bool(broken and changed))
        self._refresh()

    def _refresh(self) -> None:
        others = self._changed if self.others.isChecked() or not self._broken else ()
        self.table.empty_text = "What a rescan finds changed or broken is listed here."
        self.table.show_items([*self._broken, *others], lambda each: each)
        self._name_button()

    def _to_settle(self) -> list[Happening]:
        """Those selected, or else all. To accept a delivery ends its alarm, so that takes a selection."""
        if selected := self.table.selected_items():
            return [each for each in selected if each.is_broken]
        return [] if any(each.failure for each in self._broken) else list(self._broken)

    def _name_button(self) -> None:
        chosen = self._to_settle()
        accepts = any(each.failure for each in chosen or self._broken)
        seen = f"Mark {counted(len(chosen), 'change')} as seen" if chosen else "Mark as seen"
        self.settle_button.setText("Accept as it is" if accepts else seen)
        self.settle_button.setEnabled(bool(chosen))
        self.settle_button.setVisible(bool(self._broken))

    def _settle(self) -> None:
        self._document.edit_notes(settling(self._document.catalog, self._to_settle()), "Settle what broke")

    def _folder(self, happening: Happening) -> str:
        catalog, change = self._document.catalog, happening.change
        if dataset := self._document.dataset(happening.dataset):
            return catalog.path_of(dataset)
        if change and change.files and not change.moved:  # It is gone, but its files were there.
            return catalog.shown_path(change.root, change.files[0][1].rpartition("/")[0])
        return ""

    def _open(self, happening: Happening) -> None:
        change = happening.change
        tab = "History" if change and change.field else "Checks" if happening.failure else "Schema"
        self.tab_wanted.emit(happening.dataset, tab)


def _icon(happening: Happening) -> QIcon:
    return (
        theme.icon("alert-circle", "error") if happening.is_broken else theme.icon("circle-medium", "accent")
    )
