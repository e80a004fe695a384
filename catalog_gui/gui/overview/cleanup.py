"""The copies and the long-unchanged datasets, with the space that they take."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from catalog_gui.exports.targets import CLEANUP
from catalog_gui.gui import theme
from catalog_gui.gui.actions.dataset_menu import fill_dataset_menu
from catalog_gui.gui.actions.export import export_list
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import none_found, stamp_text
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, ElidedLabel, button, column_of, row_of
from catalog_gui.model.wording import size_text
from catalog_gui.study.cleanup import Candidate, cleanup_summary


class CleanupPanel(QWidget):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        columns: list[ListColumn[Candidate]] = [
            ListColumn(
                "File or folder",
                lambda each: each.place,
                icon=lambda each: theme.icon("content-copy" if each.is_copy else "clock-outline"),
            ),
            ListColumn("Why", _why, tone=lambda each: "warning" if each.caution else None, wraps=True),
            ListColumn("Space", _space, 10, lambda each: each.size, tooltip=_space_explained),
            ListColumn(
                "Changed",
                lambda each: stamp_text(each.dataset.stamp),
                11,
                tone=lambda _: "muted",
                order=lambda each: each.dataset.stamp,
            ),
            ListColumn("Owner", lambda each: each.dataset.owner or "", 11, room=0),
        ]
        self.table = ItemView(PagedModel(columns), "Copies and long-unchanged datasets", sortable=True)
        self.table.setProperty("kind", "flush")
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.chosen.connect(lambda each: document.dataset_wanted.emit(each.dataset.id))
        self.table.fill_menu = lambda menu: fill_dataset_menu(
            menu, document, [each.dataset for each in self.table.selected_items()], self
        )
        self.summary = ElidedLabel()
        hint = ElidedLabel("Catalog Explorer deletes nothing.", tone="muted")
        export = button("Export…", lambda: export_list(document, self, CLEANUP))
        export.setToolTip("All copies and stale datasets of the catalog, as a CSV file.")
        bar = row_of(self.summary, hint, export, stretch=hint)
        bar.setContentsMargins(PAGE_MARGIN, 8, PAGE_MARGIN, 4)
        column_of(bar, self.table, on=self)

    def show_candidates(self, candidates: Sequence[Candidate], uncompared: int, *, copies: bool) -> None:
        self.summary.setText(cleanup_summary(candidates))
        self.table.empty_text = (
            none_found("copy", uncompared, "compared")
            if copies
            else "No dataset has lain unchanged for long."
        )
        self.table.columns.do_without(() if any(each.dataset.owner for each in candidates) else ("Owner",))
        self.table.show_items(candidates, lambda each: (each.dataset.id, each.is_copy))


def _space(candidate: Candidate) -> str:
    if candidate.size:
        return size_text(candidate.size)
    return "same file" if candidate.is_counted_elsewhere else ""


def _space_explained(candidate: Candidate) -> str:
    return "Its file is counted with another table in this list." if candidate.is_counted_elsewhere else ""


def _why(candidate: Candidate) -> str:
    return f"{candidate.caution}. {candidate.reason}" if candidate.caution else candidate.reason
