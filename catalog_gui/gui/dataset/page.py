"""One dataset: what it is, why, the steward's notes, its tabs and its findings."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QComboBox, QMenu, QTabWidget, QVBoxLayout, QWidget

from catalog_gui.exports.caveats import is_on_hidden_sheet
from catalog_gui.formats.known import FORMATS
from catalog_gui.gui import theme
from catalog_gui.gui.actions.dataset_menu import fill_dataset_menu
from catalog_gui.gui.actions.notes import NoteBox, set_on_datasets
from catalog_gui.gui.dataset.files import File, FilesPanel
from catalog_gui.gui.dataset.findings import BRIEF_ROWS, FindingList
from catalog_gui.gui.dataset.partitions import PartitionsPanel
from catalog_gui.gui.dataset.preview.warmup import warm_up
from catalog_gui.gui.dataset.schema import SchemaPanel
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
from catalog_gui.gui.widgets.parts import (
    ElidedLabel,
    IconLabel,
    Label,
    Page,
    button,
    menu_button,
    plain_tooltip,
    row_of,
)
from catalog_gui.model.dataset import Dataset, Member, Status
from catalog_gui.model.wording import counted, size_text

if TYPE_CHECKING:
    from catalog_gui.gui.dataset.preview.panel import PreviewPanel

TABS = ("Schema", "Preview", "Profile", "Files", "Partitions", "History", "Findings")
_PAUSE_BEFORE_WARMING_MS = 200  # So that the page is painted first.


class _Panel(Protocol):
    def show_dataset(self, dataset: Dataset | None) -> None: ...


class DatasetPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.dataset: Dataset | None = None
        self.schema = SchemaPanel(document)
        self.files = FilesPanel(document)
        self.partitions = PartitionsPanel(document)
        self.findings = FindingList(document, named=False, brief=True)
        self.all_findings = FindingList(document, named=False, brief=False)
        self._preview: PreviewPanel | None = None
        self._panels: list[_Panel] = [self.schema, self.files, self.partitions]
        # These bring the readers' libraries with them, so each is made when its tab is first opened.
        self._unmade: dict[str, Callable[[], object]] = {
            "Preview": self._make_preview,
            "Profile": self._make_profile,
            "History": self._make_history,
        }
        self._build_head()
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Views of the dataset")
        for name in TABS:
            holder = QWidget()
            QVBoxLayout(holder).setContentsMargins(0, 0, 0, 0)
            self.tabs.addTab(holder, name)
        made = {"Schema": self.schema, "Files": self.files, "Partitions": self.partitions}
        for name, panel in {**made, "Findings": self.all_findings}.items():
            self._put(name, panel)
        self.body.addWidget(self.tabs, 1)
        self.body.addWidget(self.findings)
        self.tabs.currentChanged.connect(self._on_tab)
        self.files.preview_wanted.connect(self.preview_file)
        self.partitions.files_wanted.connect(lambda name, members: self.show_files(members, name))
        self.findings.all_wanted.connect(lambda: self.show_tab("Findings"))

    def _build_head(self) -> None:
        self.icon = IconLabel("table", 26)
        self.title = ElidedLabel(scale=1.5)
        self.path = ElidedLabel(tone="muted")
        self.facts = Label(tone="muted", wrap=True)
        self.why = Label(wrap=True)
        self.why.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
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
            for panel in self._panels:
                panel.show_dataset(dataset)
        self._show_findings()

    def follow(self, heir: Dataset) -> None:
        """For when a scan or a correction has given the dataset in view a new id."""
        for box in (self.description, self.owner, self.tags):
            box.follow((heir.id, ()))
        self.schema.follow(heir)

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(TABS.index(name))

    def show_files(self, files: Sequence[File], caption: str) -> None:
        self.files.show_files(files, caption)
        self.show_tab("Files")

    def preview_file(self, member: Member) -> None:
        self.show_tab("Preview")
        if self._preview:
            self._preview.show_file(member)

    def _show_head(self, dataset: Dataset) -> None:
        self.icon.icon = theme.format_icon(dataset.format)
        self.icon.update()
        self.title.setText(dataset.name)
        self.path.setText("" if dataset.folder == dataset.name else self._document.catalog.path_of(dataset))
        self.facts.setText(_facts(dataset))
        self.why.setText(shortened(dataset.why))
        self.why.setToolTip(plain_tooltip(dataset.why))
        self.status.setCurrentText(dataset.status.capitalize())
        notes = notes_at(self._document, (dataset.id, ()))
        newest = max(notes, key=lambda note: note.time, default=None)
        edited = f"{note_name(newest).capitalize()} set by {signature(newest)}" if newest else ""
        self.signature.setText(joined([*(f"{name}: {text}" for name, text in dataset.properties), edited]))

    def _show_findings(self) -> None:
        dataset = self.dataset
        found = [(dataset, finding) for finding in dataset.findings] if dataset else []
        self.tabs.setTabVisible(TABS.index("Findings"), len(found) > BRIEF_ROWS)
        self.tabs.setTabText(TABS.index("Findings"), f"Findings ({len(found):,})")
        in_full = TABS[self.tabs.currentIndex()] == "Findings"
        (self.all_findings if in_full else self.findings).show_findings(found)
        self.findings.setVisible(bool(found) and not in_full)

    def _on_tab(self, index: int) -> None:
        if make := self._unmade.pop(TABS[index], None):
            make()
            self._panels[-1].show_dataset(self.dataset)
        self._show_findings()

    def _make_preview(self) -> None:
        from catalog_gui.gui.dataset.preview.panel import PreviewPanel

        self._panels.append(panel := PreviewPanel(self._document, self))
        self._preview = panel
        self._put("Preview", panel)

    def _make_profile(self) -> None:
        from catalog_gui.gui.dataset.profile.panel import ProfilePanel

        self._panels.append(panel := ProfilePanel(self._document, self))
        self._put("Profile", panel)

    def _make_history(self) -> None:
        from catalog_gui.gui.dataset.history import HistoryPanel

        self._panels.append(panel := HistoryPanel(self._document, self))
        self._put("History", panel)

    def _put(self, name: str, panel: QWidget) -> None:
        layout = self.tabs.widget(TABS.index(name)).layout()
        assert layout is not None
        layout.addWidget(panel)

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
