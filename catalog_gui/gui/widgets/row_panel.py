"""What the Preview and Profile tabs have in common."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QMessageBox, QWidget

from catalog_gui.content.account import Account
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import ElidedLabel, button, plain_tooltip, show_message
from catalog_gui.model.dataset import Dataset


def rows_stamp(document: Document, dataset: Dataset) -> object:
    """Stays equal while a dataset's rows do, whatever happens to its notes. Cheap for any number of files."""
    files = (len(dataset.members), dataset.size, dataset.stamp, dataset.members[:1], dataset.members[-1:])
    scanned_fields = sum(bool(field.native_type) for field in dataset.fields)  # A note may add a column.
    settings = document.catalog.settings
    return dataset.id, files, dataset.snapshots, scanned_fields, settings.classifiers, settings.answers


def strip_below(*parts: QWidget, account: "AccountLine") -> QFrame:
    """Which rows are covered, on the left, and what was done to them."""
    strip = QFrame()
    strip.setProperty("kind", "strip")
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
        remarks = account.remarks()
        self._sentences = "\n\n".join(remark.sentence for remark in remarks)
        self._label.setText(" · ".join(dict.fromkeys(remark.brief for remark in remarks)))
        self._label.setToolTip(plain_tooltip(self._sentences))
        self._label.set_tone("warning" if any(remark.warns for remark in remarks) else "muted")
        self.setVisible(bool(remarks))

    def _tell_all(self) -> None:
        show_message(self.window(), self._sentences, icon=QMessageBox.Icon.Information)
