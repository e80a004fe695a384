"""The README beside a dataset. It is a stranger's text, so it is shown as it is written and loads nothing."""

from PySide6.QtWidgets import QFrame, QPlainTextEdit, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.code import code_font
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, ElidedLabel, column_of
from catalog_gui.model.dataset import Dataset
from catalog_gui.study.descriptions.documents import readme_text


class ReadmePanel(QWidget):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._path: str | None = None
        self.place = ElidedLabel(tone="muted")
        self.place.setContentsMargins(PAGE_MARGIN, 8, PAGE_MARGIN, 0)
        self.text = QPlainTextEdit()
        self.text.setReadOnly(True)
        self.text.setAccessibleName("README")
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.setStyleSheet("QPlainTextEdit { border: none; padding: 0 }")
        self.text.setFont(code_font())
        self.text.document().setDocumentMargin(PAGE_MARGIN)
        column_of(self.place, self.text, on=self)

    def show_dataset(self, dataset: Dataset | None) -> None:
        path = dataset.readme if dataset else None
        if path != self._path:
            self.text.clear()
        self._path = path
        self.place.setText(path or "")
        self._document.jobs.cancel(self)
        if dataset and path:
            root = self._document.workspace.at(dataset.root)
            self._document.run(lambda: readme_text(root, path), self._show, key=self, owner=self)

    def _show(self, text: str) -> None:
        if text != self.text.toPlainText():  # Or the reader would lose their place.
            self.text.setPlainText(text)
