"""The top of a file as a grid: its header in bold, what lies above it faint, and what is in doubt tinted."""

from collections.abc import Generator
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractItemView, QTableWidget, QTableWidgetItem, QWidget

from catalog_gui.content.sensitive.tags import MASK, masked_names
from catalog_gui.formats.values.spellings import UNSETTLED
from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import ElidedLabel, column_of, row_of
from catalog_gui.gui.widgets.sensitive_switch import RevealSwitch
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.files import Table
from catalog_gui.model.progress import Progress

if TYPE_CHECKING:
    from catalog_gui.content.preview.top import FileTop, RowsInDoubt, WrittenRow

_WIDEST_COLUMN, _CELL_PADDING = 200, 18
_SURELY_FITS = 16  # Characters.


class FileTopView(QWidget):
    shown = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.rows: tuple[WrittenRow, ...] = ()
        self.header = range(0)
        self._doubted_rows: tuple[int, ...] = ()
        self._doubted_columns: list[int] = []
        self.caption = ElidedLabel(tone="muted")
        self.reveal = RevealSwitch()
        self.reveal.follow("", frozenset())
        self.reveal.toggled.connect(lambda _: self.show_header(self.header))
        self.bar = row_of(self.caption, self.reveal, stretch=self.caption)
        self.bar.setContentsMargins(0, 0, 0, 4)
        self.table = QTableWidget()
        self.table.setAccessibleName("The top of the file")
        self.table.setProperty("kind", "sheet")
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.setTabKeyNavigation(False)
        self.table.setWordWrap(False)
        self.table.horizontalHeader().hide()
        self.table.horizontalHeader().setMaximumSectionSize(_WIDEST_COLUMN)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        column_of(self.bar, self.table, on=self, stretch=self.table)

    def show_file(self, dataset: Dataset, member: Member, about: "RowsInDoubt | None" = None) -> None:
        table, entry, workspace = member.table, member.entry, self._document.workspace
        assert table is not None
        place = f"{entry.path} › {table.sheet}" if table.sheet else entry.path
        doubt = about if isinstance(about, Doubt) else None
        self._doubted_rows = doubt.rows if doubt else ()

        def read() -> Generator[Progress, None, "FileTop"]:
            from catalog_gui.workspace.contents.file_top import file_top

            return (yield from file_top(workspace.at(dataset.root).source, dataset, member, about))

        def show(top: "FileTop") -> None:
            self._doubted_columns = [top.places[at] for at in _fields_in_doubt(table, doubt)] if doubt else []
            if doubt and doubt.is_about_sides and (gaps := _empty_columns(top)):
                self._doubted_rows, self._doubted_columns = (), gaps
            self.rows = top.rows
            if top.is_a_choice:
                self.caption.setText(f"{'Rows with other values' if doubt else 'As written'} in {entry.name}")
            else:
                self.caption.setText(
                    f"The rows lie further down in {place}" if about and not doubt else place
                )
            columns = {str(at) for row in top.rows for at in row.masked}
            self.reveal.follow(
                place, (masked_names(dataset.fields) or frozenset(columns)) if columns else frozenset()
            )
            self._lay_out(top.header, min(top.places, default=0))

        self.rows = ()
        self.table.setRowCount(0)
        self.caption.setText(f"Reading {place}…")
        self._document.run(
            read(), show, key=self, owner=self, on_refusal=lambda error: self.caption.setText(str(error))
        )

    def _lay_out(self, header: range, first_column: int) -> None:
        self.table.setRowCount(len(self.rows))
        self.table.setColumnCount(max((len(row.cells) for row in self.rows), default=0))
        self.table.setVerticalHeaderLabels([f"{row.number + 1:,}" for row in self.rows])
        self.show_header(header)
        filled = {place for row in self.rows for place, cell in enumerate(row.cells) if cell}
        start = min({first_column, *filled})
        for place in range(self.table.columnCount()):
            # The cells of a table to its left are not shown, and their room would push it out of sight.
            self.table.setColumnHidden(place, place < start)
            self.table.resizeColumnToContents(place)
            self.table.setColumnWidth(place, self.table.columnWidth(place) + _CELL_PADDING)
        first = next((at for at, row in enumerate(self.rows) if row.number in self._doubted_rows), 0)
        places = self._doubted_columns or [row.uneven.start for row in self.rows if row.uneven][:1]
        doubted = self.table.model().index(first, min(places, default=start))
        self.table.scrollTo(doubted, QAbstractItemView.ScrollHint.PositionAtCenter)
        self.shown.emit()

    def show_header(self, header: range) -> None:
        self.header = header
        bold = self.table.font()
        bold.setBold(True)
        for at, row in enumerate(self.rows):
            for place in range(self.table.columnCount()):
                text = row.cells[place] if place < len(row.cells) else ""
                item = QTableWidgetItem(MASK if place in row.masked and self.reveal.masked else text)
                if len(item.text()) > _SURELY_FITS:
                    item.setToolTip(f"<p>{escape(item.text())}</p>")
                if row.number in header:
                    item.setFont(bold)
                    item.setBackground(theme.color("selection"))
                elif row.number < header.start:
                    item.setForeground(theme.color("muted"))
                if row.number in self._doubted_rows or place in self._doubted_columns or place in row.uneven:
                    item.setBackground(theme.color("warning", 0.18))
                self.table.setItem(at, place, item)


def _empty_columns(top: "FileTop") -> list[int]:
    """Between the table's first column and its last."""
    below = (row for row in top.rows if row.number >= top.header.stop)
    filled = {place for row in below for place, cell in enumerate(row.cells) if cell.strip()}
    return [place for place in range(min(filled, default=0), max(filled, default=0)) if place not in filled]


def _fields_in_doubt(table: Table, doubt: Doubt) -> list[int]:
    """A doubt about the whole file, as on day and month, concerns each column that it leaves open."""
    names = doubt.fields_with_words
    if names or doubt.field or doubt.rows:
        return [at for at, field in enumerate(table.schema.fields) if field.name in (doubt.field, *names)]
    spellings = table.dialect.spellings if table.dialect else ()
    return [at for at, spelling in enumerate(spellings) if UNSETTLED in spelling]
