"""One dataset: what it is, why, the steward's notes, its tabs and its findings."""

from collections.abc import Sequence
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QMenu, QTabWidget, QWidget

from catalog_gui.exports.caveats import is_on_hidden_sheet
from catalog_gui.formats.known import FORMATS
from catalog_gui.gui import theme
from catalog_gui.gui.actions.dataset_menu import fill_dataset_menu
from catalog_gui.gui.dataset.files import FilesPanel, ListedFile
from catalog_gui.gui.dataset.partitions import PartitionsPanel
from catalog_gui.gui.dataset.schema import SchemaPanel
from catalog_gui.gui.dataset.study_line import StudyLine
from catalog_gui.gui.dataset.tabs import TABS, DatasetPanel
from catalog_gui.gui.dialogs.notes import NotesDialog, note_name, notes_at
from catalog_gui.gui.document import Document
from catalog_gui.gui.inbox.findings import DatasetFindings, FindingList, findings_on
from catalog_gui.gui.inbox.questions import QuestionStrip
from catalog_gui.gui.phrases import (
    file_count,
    joined,
    period_text,
    rows_text,
    shortened,
    signature,
    stamp_text,
)
from catalog_gui.gui.warmup import warm_up
from catalog_gui.gui.widgets.notes import NoteBox, set_on_datasets
from catalog_gui.gui.widgets.parts import (
    ElidedLabel,
    IconLabel,
    Label,
    PageFrame,
    button,
    column_of,
    menu_button,
    plain_tooltip,
    row_of,
)
from catalog_gui.model.dataset import Dataset, Member, Status
from catalog_gui.model.wording import counted, size_text

_Panel = TypeVar("_Panel")
_TITLES = [tab.title for tab in TABS]
_PAUSE_BEFORE_WARMING_MS = 200  # So that the page is painted first.


class DatasetPage(PageFrame):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self.dataset: Dataset | None = None
        self._panels: dict[str, DatasetPanel] = {}
        self._build_head()
        self.tabs = QTabWidget(self)
        self.tabs.tabBar().setAccessibleName("Views of the dataset")
        for tab in TABS:
            self.tabs.addTab(column_of(on=QWidget()), tab.title)
        self.schema = self._panel("Schema", SchemaPanel)
        self.files = self._panel("Files", FilesPanel)
        self.partitions = self._panel("Partitions", PartitionsPanel)
        self.all_findings = self._panel("Findings", DatasetFindings)
        self.question = QuestionStrip()
        self.findings = FindingList(document, named=False, brief=True)
        self.body.addWidget(self.tabs, 1)
        self.body.addWidget(self.question)
        self.body.addWidget(self.findings)
        self.tabs.currentChanged.connect(self._on_tab)
        self.files.preview_wanted.connect(self.preview_file)
        self.partitions.files_wanted.connect(lambda name, members: self.show_files(members, name))
        self.question.all_wanted.connect(lambda: self.show_tab("Questions"))
        self.findings.all_wanted.connect(lambda: self.show_tab("Findings"))

    def _build_head(self) -> None:
        self.icon = IconLabel("table", 26)
        self.title = ElidedLabel(scale=1.5)
        self.path = ElidedLabel(tone="muted")
        self.facts = Label(tone="muted", wrap=True)
        self.why = Label(wrap=True)
        self.why.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.study_line = StudyLine(self._document)
        self.status = QComboBox()
        self.status.setAccessibleName("Status")
        self.status.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for status in Status:
            self.status.addItem(theme.status_icon(status), status.capitalize())
        self.status.textActivated.connect(self._set_status)
        self.description = NoteBox(
            self._document, "description", "Description", "Describe this dataset", lines=3
        )
        self.owner = NoteBox(self._document, "owner", "Owner", "Owner")
        self.tags = NoteBox(self._document, "tags", "Tags", "Tags, with commas")
        self.owner.setFixedWidth(160)
        self.tags.setFixedWidth(180)
        self.signature = ElidedLabel(tone="muted", scale=0.92)
        actions = menu_button("Actions", self._fill_menu)
        self.properties_button = properties = button("Properties…", self._edit_properties)

        self.head.addLayout(row_of(self.icon, self.title, self.path, self.status, actions, stretch=self.path))
        self.head.addWidget(self.facts)
        self.head.addWidget(self.why)
        self.head.addWidget(self.study_line)
        self.head.addSpacing(4)
        notes = row_of(self.description, self.owner, self.tags, properties, stretch=self.description)
        for widget in (self.description, self.owner, self.tags, properties):
            notes.setAlignment(widget, Qt.AlignmentFlag.AlignTop)
        self.head.addLayout(notes)
        self.head.addWidget(self.signature)

    def show_dataset(self, dataset: Dataset | None) -> None:
        before, self.dataset = self.dataset, dataset
        place = (dataset.id, ()) if dataset else None
        self.description.show_note(place, dataset.description if dataset else "")
        self.owner.show_note(place, dataset.owner if dataset else "")
        self.tags.show_note(place, ", ".join(dataset.tags) if dataset else "")
        if dataset:
            self._show_head(dataset)
            QTimer.singleShot(_PAUSE_BEFORE_WARMING_MS, self, self._warm_up)
        if dataset is not before:
            for panel in self._panels.values():
                panel.show_dataset(dataset)
        self._show_counts()
        self._show_strips()

    def follow(self, heir: Dataset) -> None:
        """For when a scan or a correction has given the dataset in view a new id."""
        for box in (self.description, self.owner, self.tags):
            box.follow((heir.id, ()))
        self.schema.follow(heir)

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(_TITLES.index(name))

    def show_files(self, files: Sequence[ListedFile], caption: str) -> None:
        self.files.show_files(files, caption)
        self.show_tab("Files")

    def preview_file(self, member: Member) -> None:
        from catalog_gui.gui.dataset.preview.panel import PreviewPanel

        self.show_tab("Preview")
        self._panel("Preview", PreviewPanel).show_file(member)

    def _show_head(self, dataset: Dataset) -> None:
        self.icon.icon = theme.format_icon(dataset.format)
        self.icon.update()
        self.title.setText(dataset.name)
        self.path.setText("" if dataset.folder == dataset.name else self._document.catalog.path_of(dataset))
        self.facts.setText(_facts(dataset))
        self.why.setText(shortened(dataset.why))
        self.why.setToolTip(plain_tooltip(dataset.why))
        self.study_line.show_dataset(dataset)
        self.status.setCurrentText(dataset.status.capitalize())
        notes = notes_at(self._document, (dataset.id, ()))
        newest = max(notes, key=lambda note: note.time, default=None)
        edited = f"{note_name(newest).capitalize()} set by {signature(newest)}" if newest else ""
        self.signature.setText(joined([*(f"{name}: {text}" for name, text in dataset.properties), edited]))

    def _show_counts(self) -> None:
        catalog, dataset = self._document.catalog, self.dataset
        for index, tab in enumerate(TABS):
            if tab.count:
                count = tab.count(catalog, dataset) if dataset else 0
                if count < tab.fewest and index == self.tabs.currentIndex():
                    self.tabs.setCurrentIndex(0)
                self.tabs.setTabVisible(index, count >= tab.fewest)
                self.tabs.setTabText(index, f"{tab.title} ({count:,})" if tab.shows_count else tab.title)

    def _show_strips(self) -> None:
        """Below every tab but the one that has them in full."""
        dataset, title = self.dataset, TABS[self.tabs.currentIndex()].title
        questions = self._document.catalog.questions_on(dataset) if dataset else []
        self.question.show_questions(() if title == "Questions" else questions)
        found = findings_on(dataset)
        self.findings.show_findings(found)
        self.findings.setVisible(bool(found) and title not in ("Findings", "Questions"))

    def _on_tab(self, index: int) -> None:
        self.panel(TABS[index].title)
        self._show_strips()

    def panel(self, title: str) -> DatasetPanel:
        """Made on first use."""
        if title not in self._panels:
            index = _TITLES.index(title)
            panel = self._panels[title] = TABS[index].make(self._document, self)
            layout = self.tabs.widget(index).layout()
            assert layout is not None
            assert isinstance(panel, QWidget)
            layout.addWidget(panel)
            panel.show()
            if self.dataset:
                panel.show_dataset(self.dataset)
        return self._panels[title]

    def _panel(self, title: str, kind: type[_Panel]) -> _Panel:
        panel = self.panel(title)
        assert isinstance(panel, kind)
        return panel

    def _warm_up(self) -> None:
        if self.isVisible():
            warm_up(self._document)

    def _set_status(self, text: str) -> None:
        if self.dataset and text.lower() != self.dataset.status:
            set_on_datasets(self._document, [self.dataset], "status", text.lower())

    def _edit_properties(self) -> None:
        if self.dataset:
            NotesDialog(self._document, (self.dataset.id, ()), self.dataset.name, self).open()

    def _fill_menu(self, menu: QMenu) -> None:
        fill_dataset_menu(menu, self._document, [self.dataset] if self.dataset else [], self)


def _facts(dataset: Dataset) -> str:
    rows = rows_text(dataset.row_count, dataset.row_estimate)
    cadence = dataset.period.cadence if dataset.period else None
    return joined(
        [
            theme.format_name(dataset.format)
            + (f", {FORMATS[dataset.format].table_word} {dataset.sheet}" if dataset.sheet else ""),
            "hidden sheet" if is_on_hidden_sheet(dataset) else "",
            counted(file_count(dataset), "file"),
            size_text(dataset.size),
            rows and f"{rows} row{'' if rows == '1' else 's'}{' in the newest snapshot' * dataset.snapshots}",
            counted(len(dataset.fields), "field") + (" from a sample" if dataset.sampled else ""),
            period_text(dataset) + (f", {cadence}" if cadence else ""),
            f"changed {stamp_text(dataset.stamp)}" if dataset.stamp else "",
            f"{counted(dataset.unopened_files, 'file')} not opened" if dataset.unopened_files else "",
        ]
    )
