"""The overview's datasets: filtered, and shown as a table, as a map of their sizes or by their joins."""

import time
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QButtonGroup, QComboBox, QMenu, QStackedWidget, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.actions.dataset_menu import fill_dataset_menu
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import (
    age_text,
    file_count,
    holds_words,
    kind_text,
    period_text,
    rows_text,
    stamp_text,
)
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.notes import set_typed
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import FilterBar, column_of, menu_button, row_of, toggle
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.schema import walk_fields
from catalog_gui.model.sequences import grouped
from catalog_gui.model.wording import size_text, some_of
from catalog_gui.study.personal_data.register import RISKS, RegisterEntry

if TYPE_CHECKING:
    from catalog_gui.gui.joins.panel import JoinsPanel
    from catalog_gui.gui.overview.treemap import Treemap

_FIELDS_FILTERED_AT_ONCE = 5000
_VIEWS = {
    "Table": "One row for each",
    "Sizes": "A map of the folders by size",
    "Joins": "What refers to what",
}


class DatasetTable(QWidget):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self._datasets: Sequence[Dataset] = ()
        self._title, self._view = "", "Table"
        self._sensitive: dict[str, list[RegisterEntry]] = {}  # By id, the highest risk first.
        self.table = ItemView(PagedModel(self._columns()), "All datasets", sortable=True)
        self.table.setProperty("kind", "flush")
        self.table.empty_text = "No dataset matches the filter."
        self.table.fill_menu = self._fill_menu
        self.table.chosen.connect(lambda dataset: document.dataset_wanted.emit(dataset.id))
        self.table.selection_changed.connect(self._update_button)
        self.filter = FilterBar("Filter datasets", self._refresh)
        self.status = QComboBox()
        self.status.setAccessibleName("Filter by status")
        self.status.addItems(["Any status", *(status.capitalize() for status in Status)])
        self.status.currentIndexChanged.connect(lambda _: self._refresh())
        self.edit_button = menu_button("", self._fill_menu)
        self.edit_button.setAccessibleName("Edit the selected datasets")
        self.columns_button = menu_button("Columns", self.table.columns.fill_chooser)
        self._switches = {title: toggle(title, "segment", hint) for title, hint in _VIEWS.items()}
        self._switches[self._view].setChecked(True)
        group = QButtonGroup(self)
        for switch in self._switches.values():
            group.addButton(switch)
        group.buttonClicked.connect(lambda switch: self.show_view(switch.text()))
        self.filter.row.insertWidget(1, self.status)
        self.filter.row.addWidget(self.edit_button)
        self.filter.row.addWidget(self.columns_button)
        self.filter.row.addLayout(row_of(*self._switches.values(), spacing=0))
        self._views = QStackedWidget(self)
        self._views.addWidget(self.table)
        column_of(self.filter, self._views, on=self)

    def _columns(self) -> list[ListColumn[Dataset]]:
        return [
            ListColumn(
                "Dataset",
                lambda d: d.name,
                26,
                grows=True,
                icon=theme.dataset_icon,
                tone=lambda d: "muted" if d.copy_of else None,
                tooltip=kind_text,
            ),
            ListColumn("Folder", self._folder, tone=_muted, room=90, keeps_end=True),
            ListColumn(
                "Description", lambda d: d.description or "", edit=partial(self._edit, "description"), room=70
            ),
            ListColumn("Rows", lambda d: rows_text(d.row_count, d.row_estimate), 8, _rows, room=0),
            ListColumn("Files", lambda d: f"{file_count(d):,}", 5, file_count, room=160),
            ListColumn("Size", lambda d: size_text(d.size), 8, lambda d: d.size, room=145),
            ListColumn("Fields", lambda d: f"{len(d.fields):,}", 6, lambda d: len(d.fields), room=260),
            ListColumn("Format", lambda d: theme.format_name(d.format), 7, room=240),
            ListColumn(
                "Period", partial(period_text, hours=False), 22, tone=_muted, tooltip=period_text, room=215
            ),
            ListColumn(
                "Age",
                lambda d: age_text(d.stamp, time.time_ns()),
                9,
                lambda d: -d.stamp,
                tone=_muted,
                tooltip=lambda d: f"Last changed on {stamp_text(d.stamp)}" if d.stamp else "",
                room=0,
            ),
            ListColumn(
                "Sensitive",
                lambda d: self._sensitive[d.id][0].risk.capitalize() if d.id in self._sensitive else "",
                9,
                icon=self._shield,
                order=lambda d: (
                    RISKS.index(self._sensitive[d.id][0].risk) if d.id in self._sensitive else len(RISKS)
                ),
                tooltip=lambda d: some_of([each.column for each in self._sensitive.get(d.id, ())], 8),
                room=0,
            ),
            ListColumn("Owner", lambda d: d.owner or "", 13, edit=partial(self._edit, "owner"), room=135),
            ListColumn("Tags", lambda d: ", ".join(d.tags), 14, edit=partial(self._edit, "tags"), room=280),
            ListColumn(
                "Status",
                lambda d: d.status.capitalize(),
                12,
                icon=lambda d: None if d.status is Status.NEW else theme.status_icon(d.status),
                tone=lambda d: "muted" if d.status is Status.NEW else None,
                edit=lambda dataset, text: self._edit("status", dataset, text.lower()),
                choices=[status.capitalize() for status in Status],
                room=170,
            ),
        ]

    @cached_property
    def treemap(self) -> "Treemap":
        from catalog_gui.gui.overview.treemap import Treemap

        self._views.addWidget(treemap := Treemap(self._document))
        return treemap

    @cached_property
    def joins(self) -> "JoinsPanel":
        from catalog_gui.gui.joins.panel import JoinsPanel

        self._views.addWidget(joins := JoinsPanel(self._document, self._views))
        return joins

    def show_datasets(
        self, datasets: Sequence[Dataset], register: Sequence[RegisterEntry], title: str
    ) -> None:
        self._datasets, self._title = datasets, title
        self._sensitive = grouped((e for e in register if e.decision != "rejected"), lambda e: e.dataset.id)
        self._refresh()

    def show_view(self, title: str) -> None:
        self._view = title
        self._switches[title].setChecked(True)
        self.columns_button.setVisible(title == "Table")
        self._refresh()

    def _refresh(self) -> None:
        datasets, words = self._datasets, self.filter.words
        status = self.status.currentText().lower() if self.status.currentIndex() else None

        def matching() -> Sequence[Dataset]:
            return [d for d in datasets if status in (None, d.status) and holds_words(_words_of(d), words)]

        self._document.jobs.cancel(self)
        if not words and not status:
            self._show(datasets)
        elif sum(len(d.fields) + 1 for d in datasets[:_FIELDS_FILTERED_AT_ONCE]) >= _FIELDS_FILTERED_AT_ONCE:
            self._document.run(matching, self._show, key=self)
        else:
            self._show(matching())

    def _show(self, datasets: Sequence[Dataset]) -> None:
        shown: QWidget
        if self._view == "Sizes":
            (shown := self.treemap).show_datasets(datasets)
        elif self._view == "Joins":
            (shown := self.joins).show_datasets(datasets, self._title)
        else:
            (shown := self.table).show_items(datasets, lambda dataset: dataset.id)
        self._views.setCurrentWidget(shown)
        self.filter.show_count(len(datasets), len(self._datasets), "dataset")
        self._update_button()

    def _folder(self, dataset: Dataset) -> str:
        """As in the tree, a dataset stands in for a folder of its own name."""
        return f"/{self._document.catalog.path_of(dataset)}".removesuffix(f"/{dataset.name}")[1:]

    def _shield(self, dataset: Dataset) -> QIcon | None:
        entries = self._sensitive.get(dataset.id)
        return theme.risk_icon(entries[0].risk) if entries else None

    def _update_button(self) -> None:
        count = len(self.table.selected_items())
        self.edit_button.setText(f"Edit {count:,} selected")
        self.edit_button.setVisible(count > 0 and self._view == "Table")

    def _edit(self, key: str, dataset: Dataset, text: str) -> None:
        set_typed(self._document, {(dataset.id, ()): dataset}, key, text)

    def _fill_menu(self, menu: QMenu) -> None:
        fill_dataset_menu(menu, self._document, self.table.selected_items(), self)


def _muted(_: Dataset) -> theme.Tone:
    return "muted"


def _rows(dataset: Dataset) -> int:
    return dataset.row_count or dataset.row_estimate or 0


def _words_of(dataset: Dataset) -> str:
    tags = (*dataset.tags, *(tag for _, field in walk_fields(dataset.fields) for tag in field.tags))
    notes = (dataset.owner or "", dataset.description or "", *tags)
    return " ".join((dataset.name, dataset.folder, dataset.format, *notes))
