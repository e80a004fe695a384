"""The button that shows the values of tagged columns, in Preview and Profile."""

from PySide6.QtWidgets import QPushButton

from catalog_gui.content.tags import masked_names
from catalog_gui.gui import theme
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.wording import counted


class RevealSwitch(QPushButton):
    """Absent where nothing is tagged. Showing one dataset's values never shows the next one's."""

    def __init__(self) -> None:
        super().__init__()
        self.tagged: frozenset[str] = frozenset()
        self._dataset_id: str | None = None
        self.setCheckable(True)
        self.setAutoDefault(False)
        self.toggled.connect(self._dress)
        self.hide()

    @property
    def masked(self) -> frozenset[str]:
        return frozenset() if self.isChecked() else self.tagged

    def follow(self, dataset: Dataset) -> None:
        tagged = masked_names(dataset.fields)
        if dataset.id != self._dataset_id or not tagged <= self.tagged:
            self.blockSignals(True)
            self.setChecked(False)
            self.blockSignals(False)
        self._dataset_id, self.tagged = dataset.id, tagged
        self.setVisible(bool(tagged))
        self._dress()

    def _dress(self) -> None:
        columns = counted(len(self.tagged), "sensitive column")
        self.setText(f"Hide {columns}" if self.isChecked() else f"Show {columns}")
        self.setIcon(
            theme.icon("lock-open-variant-outline" if self.isChecked() else "lock-outline", "warning")
        )
