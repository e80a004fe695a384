"""The pane beside a preview that shows the whole of the current cell."""

from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QHBoxLayout, QPlainTextEdit, QVBoxLayout, QWidget

from catalog_gui.gui.preview_table import PreviewTable
from catalog_gui.gui.widgets import ElidedLabel, button

LONGEST_VALUE = 20_000


class ValuePane(QWidget):
    def __init__(self, table: PreviewTable) -> None:
        super().__init__()
        self._table = table
        self._title = ElidedLabel()
        self.text = QPlainTextEdit()
        self.text.setReadOnly(True)
        self.text.setAccessibleName("Whole value")
        self.text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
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
            title = f"{cells.grid.headings[index.column()].name}, row {cells.grid.number(index.row()) + 1:,}"
            text = cells.readable(index.row(), index.column(), LONGEST_VALUE)
        self._title.setText(title)
        self.text.setPlainText(text)
