"""Extract: all of a dataset's rows as one file."""

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QDate, Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QDateEdit,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QMessageBox,
    QRadioButton,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.gui.actions.catalog import choose_path
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import Label, show_message
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.progress import Progress
from catalog_gui.model.wording import counted

if TYPE_CHECKING:
    from catalog_gui.content.extract import Extracted

_NAME_FILTERS = {".parquet": "Parquet (*.parquet)", ".csv": "CSV (*.csv)"}


def extract_rows(document: Document, dataset: Dataset, parent: QWidget) -> None:
    ExtractDialog(document, dataset, parent).open()


class ExtractDialog(QDialog):
    def __init__(self, document: Document, dataset: Dataset, parent: QWidget) -> None:
        super().__init__(parent)
        self._document, self._dataset, self._window = document, dataset, parent.window()
        self.setWindowTitle("Extract rows")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(540)
        self.parquet = QRadioButton("&Parquet, which keeps the types")
        self.csv = QRadioButton("&CSV, which any program opens")
        self.everything = QRadioButton("The &newest snapshot" if dataset.snapshots else "&All rows")
        self.one_day = QRadioButton("Those of one &day")
        self.day = QDateEdit()
        self.day.setCalendarPopup(True)
        self.day.setDisplayFormat("yyyy-MM-dd")
        self.day.setEnabled(False)
        self.day.setAccessibleName("Day")
        self.one_day.toggled.connect(self.day.setEnabled)
        for choices in ((self.parquet, self.csv), (self.everything, self.one_day)):
            group = QButtonGroup(self)
            for choice in choices:
                group.addButton(choice)
            choices[0].setChecked(True)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.addWidget(Label(f"Extract {dataset.name}", wrap=True, scale=1.2))
        about = (
            "One file with the merged columns, the partition values and each row's source file. "
            "The filter of the preview does not apply."
        )
        layout.addWidget(Label(about, tone="muted", wrap=True))
        layout.addSpacing(6)
        layout.addWidget(Label("Format", tone="muted"))
        layout.addWidget(self.parquet)
        layout.addWidget(self.csv)
        self._offer_days(layout)
        if masked := masked_names(dataset.fields):
            layout.addSpacing(6)
            warning = f"The file will hold the values of {counted(len(masked), 'sensitive column')}."
            layout.addWidget(Label(warning, tone="warning", wrap=True))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.addButton("Save as…", QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        buttons.accepted.connect(self._choose_file)
        buttons.rejected.connect(self.reject)
        layout.addSpacing(10)
        layout.addWidget(buttons)

    def save_to(self, path: Path) -> None:
        document, dataset, window, date = self._document, self._dataset, self._window, self._date()
        workspace = document.workspace

        def write() -> "Generator[Progress, None, Extracted]":
            from catalog_gui.workspace.rows import extract

            return (yield from extract(workspace, dataset, path, date))

        def tell(result: "Extracted") -> None:
            document.said.emit(result.summary(path))
            if remarks := result.remarks():
                text = "\n\n".join([result.summary(path), *remarks])
                show_message(
                    window, text, details="\n".join(result.left_out), icon=QMessageBox.Icon.Information
                )

        document.run(write(), tell, label="Extracting")
        self.accept()

    def _offer_days(self, layout: QVBoxLayout) -> None:
        period = self._dataset.period
        if period is None or period.first[:10] == period.last[:10]:
            return
        first, last = (QDate.fromString(text[:10], "yyyy-MM-dd") for text in (period.first, period.last))
        if first.isValid() and last.isValid():
            self.day.setDateRange(first, last)
            self.day.setDate(last)
            row = QHBoxLayout()
            row.addWidget(self.one_day)
            row.addWidget(self.day)
            row.addStretch(1)
            layout.addSpacing(6)
            layout.addWidget(Label("Rows", tone="muted"))
            layout.addWidget(self.everything)
            layout.addLayout(row)

    def _date(self) -> str | None:
        return self.day.date().toString("yyyy-MM-dd") if self.one_day.isChecked() else None

    def _choose_file(self) -> None:
        suffix = ".csv" if self.csv.isChecked() else ".parquet"
        stem = "_".join(filter(None, (self._dataset.name, self._date())))
        choose_path(self, "Save the rows as", self.save_to, _NAME_FILTERS[suffix], stem + suffix)
