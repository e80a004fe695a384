"""What the dialogs have in common."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QListWidgetItem, QVBoxLayout, QWidget

from catalog_gui.gui.widgets.parts import PAGE_MARGIN, button, row_of
from catalog_gui.model.schema import Field


class Dialog(QDialog):
    """Fill `body`, and `open` it. It is deleted when it closes."""

    def __init__(self, title: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.body = QVBoxLayout(self)
        self.body.setContentsMargins(*[PAGE_MARGIN] * 4)
        self.body.setSpacing(8)

    def end_with(self, title: str, act: Callable[[], object], *left: QWidget) -> None:
        """Adds Cancel and the `primary` button, in the order of the user's system."""
        self.primary = button(title, act, kind="primary")
        box = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel, self)
        box.button(QDialogButtonBox.StandardButton.Cancel).setAutoDefault(False)
        box.addButton(self.primary, QDialogButtonBox.ButtonRole.AcceptRole)
        box.rejected.connect(self.reject)
        self.body.addLayout(row_of(*left, None, box))
        self.primary.setDefault(True)


class ColumnTicks(QListWidget):
    """A dataset's columns, under the names that the steward gave them."""

    def __init__(self, fields: Sequence[Field], ticked: Collection[str]) -> None:
        super().__init__()
        self._fields = fields
        self.setSpacing(2)
        for field in fields:
            item = QListWidgetItem(field.shown_name, self)
            item.setCheckState(Qt.CheckState.Checked if field.name in ticked else Qt.CheckState.Unchecked)

    def ticked(self) -> tuple[str, ...]:
        states = (self.item(row).checkState() for row in range(self.count()))
        pairs = zip(self._fields, states, strict=True)
        return tuple(field.name for field, state in pairs if state == Qt.CheckState.Checked)
