"""Extract: all of a dataset's rows as one file."""

from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QDate
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QDateEdit,
    QHBoxLayout,
    QMessageBox,
    QRadioButton,
    QWidget,
)

from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.dialog import Dialog
from catalog_gui.gui.widgets.parts import Label, show_message
from catalog_gui.gui.widgets.prompts import choose_path
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.period import Grain
from catalog_gui.model.progress import Progress
from catalog_gui.model.wording import some_of

if TYPE_CHECKING:
    from catalog_gui.workspace.contents.rows import Extracted

_NAMES_SHOWN = 5
NAME_FILTERS = {".parquet": "Parquet (*.parquet)", ".csv": "CSV (*.csv)"}


def extract_rows(document: Document, dataset: Dataset, parent: QWidget) -> None:
    ExtractDialog(document, dataset, parent).open()


class ExtractDialog(Dialog):
    def __init__(self, document: Document, dataset: Dataset, parent: QWidget) -> None:
        super().__init__("Extract rows", parent)
        self._document, self._dataset, self._window = document, dataset, parent.window()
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
        self.unmask = QCheckBox("Include &masked columns")
        self.defuse = QCheckBox("&Keep a spreadsheet from running text such as =1+1")
        self.defuse.setToolTip("Such text gets an apostrophe. Phone numbers and negative figures don't.")
        self.defuse.setChecked(True)
        self.defuse.setEnabled(False)
        self.csv.toggled.connect(self.defuse.setEnabled)
        self.one_day.toggled.connect(self.day.setEnabled)
        for choices in ((self.parquet, self.csv), (self.everything, self.one_day)):
            group = QButtonGroup(self)
            for choice in choices:
                group.addButton(choice)
            choices[0].setChecked(True)

        self.body.addWidget(Label(f"Extract {dataset.name}", wrap=True, scale=1.2))
        about = (
            "One file with the merged columns, the partition values and each row's source file. "
            "The filter of the preview does not apply."
        )
        self.body.addWidget(Label(about, tone="muted", wrap=True))
        self.body.addSpacing(6)
        self.body.addWidget(Label("Format", tone="muted"))
        self.body.addWidget(self.parquet)
        self.body.addWidget(self.csv)
        self._offer_days()
        self.body.addSpacing(6)
        self.body.addWidget(Label("Values", tone="muted"))
        self.body.addWidget(self.defuse)
        self.body.addWidget(self.unmask)
        self._masked = Label(wrap=True)
        self.body.addWidget(self._masked)
        self.unmask.toggled.connect(self._name_masked)
        self.body.addSpacing(6)
        self.end_with("Save as…", self._choose_file)
        self._name_masked()

    def save_to(self, path: Path) -> None:
        document, dataset, window, date = self._document, self._dataset, self._window, self._date()
        workspace, unmask, verbatim = document.workspace, self.unmask.isChecked(), not self.defuse.isChecked()

        def write() -> "Generator[Progress, None, Extracted]":
            from catalog_gui.workspace.contents.rows import extract

            return (yield from extract(workspace, dataset, path, date, unmask=unmask, verbatim=verbatim))

        def tell(result: "Extracted") -> None:
            document.said.emit(result.summary(path))
            if remarks := result.account.remarks():
                text = "\n\n".join([result.summary(path), *(remark.sentence for remark in remarks)])
                details = "\n".join(result.account.unscanned)
                show_message(window, text, details=details, icon=QMessageBox.Icon.Information)

        document.run(write(), tell, label="Extracting")
        self.accept()

    def _name_masked(self) -> None:
        masked = masked_names(self._dataset.fields)
        names = [field.shown_name for field in self._dataset.fields if field.name in masked]
        what = some_of([*names, "any column that turns out to hold secrets"], _NAMES_SHOWN)
        included = self.unmask.isChecked()
        text = f"The file will hold {what}." if included else f"Left out: {what}."
        if is_nothing := bool(names) and len(names) == len(self._dataset.fields) and not included:
            text = "Every column is masked, so there is nothing to extract without them."
        self._masked.say(text, "warning" if included or is_nothing else "muted")
        self.primary.setEnabled(not is_nothing)

    def _offer_days(self) -> None:
        period = self._dataset.period
        if period is None or period.first.at(Grain.DAY) == period.last.at(Grain.DAY):
            return
        first, last = (QDate(end.year, end.month, end.day) for end in (period.first, period.last))
        if first.isValid() and last.isValid():
            self.day.setDateRange(first, last)
            self.day.setDate(last)
            row = QHBoxLayout()
            row.addWidget(self.one_day)
            row.addWidget(self.day)
            row.addStretch(1)
            self.body.addSpacing(6)
            self.body.addWidget(Label("Rows", tone="muted"))
            self.body.addWidget(self.everything)
            self.body.addLayout(row)

    def _date(self) -> str | None:
        return self.day.date().toString("yyyy-MM-dd") if self.one_day.isChecked() else None

    def _choose_file(self) -> None:
        suffix = ".csv" if self.csv.isChecked() else ".parquet"
        stem = "_".join(filter(None, (self._dataset.name, self._date())))
        choose_path(self, "Save the rows as", self.save_to, NAME_FILTERS[suffix], stem + suffix)
