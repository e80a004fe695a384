"""The overview's table of datasets: sortable, filterable, and edited many at once."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QMenu, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.actions.dataset_menu import fill_dataset_menu
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import file_count, holds_words, period_text, stamp_text
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.notes import set_on_datasets
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import FilterBar, column_of, menu_button
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.schema import walk_fields
from catalog_gui.model.wording import size_text

_FIELDS_FILTERED_AT_ONCE = 5000
# The width of the table, in characters, below which a column gives way to the names.
_ROOM_NEEDED = {"Folder": 95, "Period": 120, "Changed": 140, "Description": 190}


class DatasetTable(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._datasets: Sequence[Dataset] = ()
        columns: list[ListColumn[Dataset]] = [
            ListColumn(
                "Dataset",
                lambda dataset: dataset.name,
                icon=lambda dataset: theme.format_icon(dataset.format),
                tooltip=lambda d: "\n".join(
                    filter(None, (d.name, document.catalog.path_of(d), d.description))
                ),
            ),
            ListColumn("Folder", self._folder, 18, tone=lambda _: "muted"),
            ListColumn("Description", lambda d: d.description or "", edit=partial(self._edit, "description")),
            ListColumn("Format", lambda dataset: theme.format_name(dataset.format), 7),
            ListColumn("Files", lambda dataset: f"{file_count(dataset):,}", 6, file_count),
            ListColumn("Size", lambda dataset: size_text(dataset.size), 8, lambda dataset: dataset.size),
            ListColumn(
                "Period",
                lambda d: period_text(d, hours=False),
                22,
                tone=lambda _: "muted",
                tooltip=period_text,
            ),
            ListColumn(
                "Changed", lambda d: stamp_text(d.stamp), 10, tone=lambda _: "muted", order=lambda d: d.stamp
            ),
            ListColumn("Owner", lambda dataset: dataset.owner or "", 13, edit=partial(self._edit, "owner")),
            ListColumn(
                "Status",
                lambda dataset: dataset.status.capitalize(),
                13,
                icon=lambda dataset: theme.status_icon(dataset.status),
                edit=lambda dataset, text: self._edit("status", dataset, text.lower()),
                choices=[status.capitalize() for status in Status],
            ),
        ]
        self.table = ItemView(PagedModel(columns), "All datasets", sortable=True)
        self.table.setProperty("kind", "flush")
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.fill_menu = self._fill_menu
        self.table.chosen.connect(lambda dataset: document.dataset_wanted.emit(dataset.id))
        self.table.selection_changed.connect(self._update_button)
        self.filter = FilterBar("Filter datasets", self._refresh)
        self.status = QComboBox()
        self.status.setAccessibleName("Filter by status")
        self.status.addItems(["Any status", *(status.capitalize() for status in Status)])
        self.status.currentIndexChanged.connect(lambda _: self._refresh())
        self.edit_button = menu_button("", self._fill_menu)
        self.filter.row.insertWidget(1, self.status)
        self.filter.row.addWidget(self.edit_button)
        column_of(self.filter, self.table, on=self)

    def show_datasets(self, datasets: Sequence[Dataset]) -> None:
        self._datasets = datasets
        self._refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        characters = self.width() // self.fontMetrics().horizontalAdvance("0")
        for place, column in enumerate(self.table.rows.columns):
            self.table.setColumnHidden(place, characters < _ROOM_NEEDED.get(column.title, 0))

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
        self.table.empty_text = "No dataset matches the filter."
        self.table.show_items(datasets, lambda dataset: dataset.id)
        self.filter.show_count(len(datasets), len(self._datasets), "dataset")
        self._update_button()

    def _folder(self, dataset: Dataset) -> str:
        """As in the tree, a dataset stands in for a folder of its own name."""
        return f"/{self._document.catalog.path_of(dataset)}".removesuffix(f"/{dataset.name}")[1:]

    def _update_button(self) -> None:
        count = len(self.table.selected_items())
        self.edit_button.setText(f"Edit {count:,} selected" if count else "Select rows to edit them")
        self.edit_button.setEnabled(count > 0)

    def _edit(self, key: str, dataset: Dataset, text: str) -> None:
        set_on_datasets(self._document, [dataset], key, text)

    def _fill_menu(self, menu: QMenu) -> None:
        fill_dataset_menu(menu, self._document, self.table.selected_items(), self)


def _words_of(dataset: Dataset) -> str:
    tags = (*dataset.tags, *(tag for _, field in walk_fields(dataset.fields) for tag in field.tags))
    return " ".join((dataset.name, dataset.folder, dataset.format, dataset.owner or "", *tags))
