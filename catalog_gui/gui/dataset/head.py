"""The head of a dataset's page: what it is, why, and the steward's notes on it."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QMenu, QVBoxLayout, QWidget

from catalog_gui.exports.caveats import is_on_hidden_sheet
from catalog_gui.formats.known import FORMATS
from catalog_gui.gui import theme
from catalog_gui.gui.actions.dataset_menu import fill_dataset_menu
from catalog_gui.gui.dataset.study_line import StudyLine
from catalog_gui.gui.dialogs.notes import NotesDialog, note_name, notes_at
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import (
    file_count,
    joined,
    period_text,
    rows_text,
    shortened,
    signature,
    stamp_text,
)
from catalog_gui.gui.widgets.notes import NoteBox, set_on_datasets
from catalog_gui.gui.widgets.parts import (
    ElidedLabel,
    IconLabel,
    Label,
    TitleLabel,
    button,
    menu_button,
    plain_tooltip,
    row_of,
)
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.dialect import DelimitedDialect
from catalog_gui.model.wording import counted, size_text, some_of
from catalog_gui.study.briefing import Briefing

_DESCRIPTION_LINES = 7
_NOTE_WIDTH = 210


class DatasetHead(QWidget):
    readme_wanted = Signal()

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self._dataset: Dataset | None = None
        self.icon = IconLabel("table", 26)
        self.title = TitleLabel(scale=1.5)
        self.path = ElidedLabel(tone="muted")
        self.facts = Label(tone="muted", wrap=True)
        self.why = Label(wrap=True)
        self.why.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.broken = ElidedLabel(tone="error")
        self.shield, self.sensitive = IconLabel("check"), Label()
        self.study_line = StudyLine(document)
        self.status = QComboBox()
        self.status.setAccessibleName("Status")
        self.status.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for status in Status:
            self.status.addItem(theme.status_icon(status), status.capitalize())
        self.status.textActivated.connect(self._set_status)
        hint = "Describe this dataset: what is one row, where does it come from, and who uses it?"
        self.description = NoteBox(document, "description", "Description", hint, lines=_DESCRIPTION_LINES)
        self.owner = NoteBox(document, "owner", "Owner", "Owner")
        self.tags = NoteBox(document, "tags", "Tags", "Tags, with commas")
        self.signature = ElidedLabel(tone="muted", scale=0.92)
        self.readme_button = button("README", self.readme_wanted.emit, icon="book-open-outline", kind="link")
        self.properties_button = button("Properties…", self._edit_properties, kind="link")
        self._lay_out()

    def _lay_out(self) -> None:
        notes = QGridLayout()
        notes.setSpacing(6)
        notes.addWidget(self.description, 0, 0, 2, 1)
        for row, box in enumerate((self.owner, self.tags)):
            box.setFixedWidth(_NOTE_WIDTH)
            notes.addWidget(box, row, 1, Qt.AlignmentFlag.AlignTop)
        notes.setRowStretch(1, 1)
        self.description.setMinimumHeight(2 * self.owner.sizeHint().height() + notes.spacing())
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(3)
        actions = menu_button("Actions", self._fill_menu)
        controls = (self.shield, self.sensitive, self.status, actions)
        column.addLayout(row_of(self.icon, self.title, *controls, stretch=self.title))
        links = (self.readme_button, self.properties_button)
        column.addLayout(row_of(self.path, *links, stretch=self.path, spacing=0))
        for line in (self.facts, self.why, self.broken, self.study_line):
            column.addWidget(line)
        column.addSpacing(3)
        column.addLayout(notes)
        column.addWidget(self.signature)

    def show_dataset(self, dataset: Dataset | None, briefing: Briefing) -> None:
        self._dataset = dataset
        place = (dataset.id, ()) if dataset else None
        self.description.show_note(place, dataset.description if dataset else "")
        self.owner.show_note(place, dataset.owner if dataset else "")
        self.tags.show_note(place, ", ".join(dataset.tags) if dataset else "")
        if dataset is None:
            return
        self.icon.icon = theme.format_icon(dataset.format)
        self.icon.update()
        self.title.setText(dataset.name)
        catalog = self._document.catalog
        shown = catalog.shown_path(dataset.root, dataset.place)
        self.path.setText(catalog.path_of(dataset) if dataset.place == dataset.folder else shown)
        self.facts.setText(_facts(dataset))
        self.why.setText(shortened(dataset.why))
        self.why.setToolTip(plain_tooltip(dataset.why))
        broken = [each.message for each in briefing.broken if each.dataset == dataset.id]
        more = f" And {len(broken) - 1:,} more." if len(broken) > 1 else ""
        self.broken.setText(f"Broken: {broken[0]}{more}" if broken else "")
        self.broken.setVisible(bool(broken))
        self._show_sensitive(dataset, briefing)
        self.study_line.show_dataset(dataset, broken[0] if broken else "")
        self.status.setCurrentText(dataset.status.capitalize())
        self.readme_button.setVisible(dataset.readme is not None)
        newest = max(notes_at(self._document, (dataset.id, ())), key=lambda note: note.time, default=None)
        edited = f"{note_name(newest).capitalize()} set by {signature(newest)}" if newest else ""
        self.signature.setText(joined([*(f"{name}: {text}" for name, text in dataset.properties), edited]))
        self.signature.setVisible(bool(self.signature.text()))

    def follow(self, heir: Dataset) -> None:
        for box in (self.description, self.owner, self.tags):
            box.follow((heir.id, ()))

    def _show_sensitive(self, dataset: Dataset, briefing: Briefing) -> None:
        entries = [e for e in briefing.register if e.dataset.id == dataset.id and e.decision != "rejected"]
        for part in (self.shield, self.sensitive):
            part.setVisible(bool(entries))
        if entries:  # The highest risk is first.
            self.shield.icon = theme.risk_icon(entries[0].risk)
            self.shield.update()
            self.sensitive.setText(counted(len(entries), "sensitive column"))
            self.sensitive.setToolTip(plain_tooltip(some_of([each.column for each in entries], 8)))

    def _set_status(self, text: str) -> None:
        if self._dataset and text.lower() != self._dataset.status:
            set_on_datasets(self._document, [self._dataset], "status", text.lower())

    def _edit_properties(self) -> None:
        if self._dataset:
            NotesDialog(self._document, (self._dataset.id, ()), self._dataset.name, self).open()

    def _fill_menu(self, menu: QMenu) -> None:
        fill_dataset_menu(menu, self._document, [self._dataset] if self._dataset else [], self)


def _format_name(dataset: Dataset) -> str:
    table = dataset.members[-1].table if dataset.members else None
    if table and isinstance(table.dialect, DelimitedDialect) and table.dialect.starts:
        return "Fixed-width text"
    return theme.format_name(dataset.format)


def _facts(dataset: Dataset) -> str:
    rows = rows_text(dataset.row_count, dataset.row_estimate)
    cadence = dataset.period.cadence if dataset.period else None
    return joined(
        [
            _format_name(dataset)
            + (f", {FORMATS[dataset.format].table_word} {dataset.sheet}" if dataset.sheet else ""),
            "hidden sheet" if is_on_hidden_sheet(dataset) else "",
            counted(file_count(dataset), "file") if len(dataset.members) > 1 else "",
            size_text(dataset.size),
            rows and f"{rows} row{'' if rows == '1' else 's'}{' in the newest snapshot' * dataset.snapshots}",
            counted(len(dataset.fields), "field") + (" from a sample" if dataset.sampled else ""),
            period_text(dataset) + (f", {cadence}" if cadence else ""),
            f"changed {stamp_text(dataset.stamp)}" if dataset.stamp else "",
            f"{counted(dataset.unopened_files, 'file')} not opened" if dataset.unopened_files else "",
        ]
    )
