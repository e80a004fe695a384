"""What a study has to say at the head of a dataset's page."""

from PySide6.QtWidgets import QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import ElidedLabel, IconLabel, button, row_of
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.wording import counted, some_of


class StudyLine(QWidget):
    """Absent for most datasets."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._dataset: Dataset | None = None
        self._related: Dataset | None = None
        self.text = ElidedLabel()
        self._icon = IconLabel("content-copy")
        self._show = button("Show the original", self._show_related, kind="link")
        self._read = button("Read all rows", self._read_whole, kind="link")
        row = row_of(self._icon, self.text, self._show, self._read, None, spacing=6)
        row.setContentsMargins(0, 0, 0, 0)
        self.setLayout(row)

    def show_dataset(self, dataset: Dataset, said_above: str) -> None:
        self._dataset, self._related = dataset, None
        studied, sentences, catalog = dataset.studied, [], self._document.catalog
        if dataset.copy_of and (original := self._document.dataset(dataset.copy_of.dataset)):
            self._related = original
            sentences.append(f"{dataset.copy_of.relation} {catalog.name_and_place(original)}.")
            self._show.setText("Show the original")
        elif copies := [d for d in catalog.datasets if d.copy_of and d.copy_of.dataset == dataset.id]:
            self._related = copies[0]
            places = some_of([catalog.shown_path(each.root, each.place) or each.name for each in copies], 2)
            sentences.append(f"The original of {counted(len(copies), 'copy', 'copies')}: {places}.")
            self._show.setText("Show the copy" if len(copies) == 1 else "Show the first")
        if studied and studied.sampled:
            sentences.append(f"It is over 1 GB, so a sample of {counted(studied.rows, 'row')} was studied.")
        if studied and studied.problem and not dataset.withheld:  # A finding says why it is withheld.
            is_said = bool(said_above) and studied.problem.endswith(said_above)
            sentences.append("Not all rows were studied." + ("" if is_said else f" {studied.problem}"))
        self.text.say(" ".join(sentences), "warning" if studied and studied.problem else "text")
        for widget in (self._icon, self._show):
            widget.setVisible(self._related is not None)
        self._read.setVisible(bool(studied and studied.sampled))
        self.setVisible(bool(sentences))

    def _show_related(self) -> None:
        if self._related:
            self._document.dataset_wanted.emit(self._related.id)

    def _read_whole(self) -> None:
        if self._dataset:
            self._document.all_rows_wanted.emit(self._dataset.id)
