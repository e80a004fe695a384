"""The button that shows the values of masked columns."""

from PySide6.QtWidgets import QPushButton

from catalog_gui.gui import theme
from catalog_gui.model.wording import counted


class RevealSwitch(QPushButton):
    """Absent where nothing is tagged. Showing one dataset's values never shows the next one's."""

    def __init__(self) -> None:
        super().__init__()
        self.tagged: frozenset[str] = frozenset()
        self._subject: str | None = None
        self.setCheckable(True)
        self.setAutoDefault(False)
        self.toggled.connect(self._dress)
        self.hide()

    @property
    def masked(self) -> frozenset[str]:
        return frozenset() if self.isChecked() else self.tagged

    def follow(self, subject: str, tagged: frozenset[str]) -> None:
        """`subject` tells one dataset or file from the next."""
        if subject != self._subject or not tagged <= self.tagged:
            self.blockSignals(True)
            self.setChecked(False)
            self.blockSignals(False)
        self._subject, self.tagged = subject, tagged
        self.setVisible(bool(tagged))
        self._dress()

    def _dress(self) -> None:
        columns = counted(len(self.tagged), "sensitive column")
        self.setText(f"Hide {columns}" if self.isChecked() else f"Show {columns}")
        self.setIcon(
            theme.icon("lock-open-variant-outline" if self.isChecked() else "lock-outline", "warning")
        )
