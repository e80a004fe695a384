"""What the Preview and Profile tabs and the SQL page have in common."""

from collections.abc import Sequence
from operator import attrgetter

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame, QHBoxLayout, QMessageBox, QPlainTextEdit, QVBoxLayout, QWidget

from catalog_gui.content.account import Account, Remark
from catalog_gui.content.preview.clipboard import copied
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.code import code_font
from catalog_gui.gui.widgets.parts import ElidedLabel, button, frame, plain_tooltip, show_message
from catalog_gui.gui.widgets.row_table import PreviewTable
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.wording import counted

LONGEST_VALUE = 20_000
_MOST_CELLS_COPIED = 500_000


def rows_stamp(document: Document, dataset: Dataset) -> object:
    """Stays equal while a dataset's rows do, whatever happens to its notes. Cheap for any number of files."""
    files = (len(dataset.members), dataset.size, dataset.stamp, dataset.members[:1], dataset.members[-1:])
    scanned_fields = sum(map(bool, map(attrgetter("native_type"), dataset.fields)))  # A note may add one.
    settings = document.catalog.root_of(dataset).settings
    return dataset.id, files, dataset.snapshots, scanned_fields, settings.classifiers, settings.answers


def strip_below(*parts: QWidget, account: "AccountLine") -> QFrame:
    """Which rows are covered, on the left, and what was done to them."""
    strip = frame("strip")
    strip.setMinimumHeight(strip.fontMetrics().height() + 14)
    layout = QHBoxLayout(strip)
    layout.setContentsMargins(12, 0, 12, 0)
    for part in parts:
        layout.addWidget(part)
    layout.addStretch(1)
    layout.addWidget(account)
    return strip


class AccountLine(QWidget):
    """Says in a few words what was done to the rows, and all of it on a click."""

    def __init__(self) -> None:
        super().__init__()
        self._label = ElidedLabel()
        self._sentences = ""
        self.details = button("Details", self._tell_all, kind="link")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._label)
        layout.addWidget(self.details)
        self.hide()

    def text(self) -> str:
        return self._label.text()

    def show_account(self, account: Account) -> None:
        self.show_remarks(account.remarks())

    def show_remarks(self, remarks: Sequence[Remark]) -> None:
        self._sentences = "\n\n".join(remark.sentence for remark in remarks)
        self._label.setText(" · ".join(dict.fromkeys(remark.brief for remark in remarks)))
        self._label.setToolTip(plain_tooltip(self._sentences))
        self._label.set_tone("warning" if any(remark.warns for remark in remarks) else "muted")
        self.setVisible(bool(remarks))

    def _tell_all(self) -> None:
        show_message(self.window(), self._sentences, icon=QMessageBox.Icon.Information)


class ValuePane(QWidget):
    def __init__(self, table: PreviewTable) -> None:
        super().__init__()
        self._table = table
        self._title = ElidedLabel()
        self.text = QPlainTextEdit()
        self.text.setReadOnly(True)
        self.text.setAccessibleName("Whole value")
        self.text.setFont(code_font())
        heading = QHBoxLayout()
        heading.addWidget(self._title, 1)
        heading.addWidget(button("Close", self.hide, kind="link"))
        layout = QVBoxLayout(self)
        layout.setContentsMargins(10, 2, 12, 8)
        layout.addLayout(heading)
        layout.addWidget(self.text)
        self.hide()
        table.activated.connect(self.open)
        table.selectionModel().currentChanged.connect(self.refresh)
        table.cells.modelReset.connect(self.refresh)

    def open(self) -> None:
        self.show()
        self.refresh()
        self._table.scrollTo(self._table.currentIndex())

    def refresh(self) -> None:
        index, cells = self._table.currentIndex(), self._table.cells
        title = text = ""
        if index.isValid() and not self.isHidden():
            name = cells.grid.headings[index.column()].shown_name
            title = f"{name}, row {cells.grid.number(index.row()) + 1:,}"
            text = cells.readable(index.row(), index.column(), LONGEST_VALUE)
        self._title.setText(title)
        self.text.setPlainText(text)


def copy_cells(document: Document, table: PreviewTable) -> None:
    """The selection, or else all rows shown, as a table for a spreadsheet or a mail."""
    cells = table.cells
    rows, columns = table.selected_block()
    if not rows:
        rows, columns = list(range(len(cells.grid))), list(range(len(cells.grid.headings)))
        columns.sort(key=table.titles.visualIndex)
    if len(rows) * len(columns) > _MOST_CELLS_COPIED:
        document.said.emit(f"A copy takes up to {_MOST_CELLS_COPIED:,} cells; select fewer, or save a file.")
        return

    def put(texts: tuple[str, str]) -> None:
        content = QMimeData()
        content.setText(texts[0])
        content.setHtml(texts[1])
        QGuiApplication.clipboard().setMimeData(content)
        document.said.emit(f"Copied {counted(len(rows), 'row')} of {counted(len(columns), 'column')}.")

    document.run(copied(cells.grid, rows, columns, cells.masked), put, label="Copying", key="copy rows")
