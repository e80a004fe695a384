"""One dataset: its head, the tabs that apply to it, and its questions and findings."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QMenu, QScrollArea, QTabWidget, QWidget

from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.gui.dataset.files import FilesPanel, ListedFile
from catalog_gui.gui.dataset.head import DatasetHead
from catalog_gui.gui.dataset.schema import SchemaPanel
from catalog_gui.gui.dataset.tabs import TABS, DatasetPanel, InView
from catalog_gui.gui.dataset.waiting import WaitingStrip
from catalog_gui.gui.document import Document
from catalog_gui.gui.warmup import warm_up
from catalog_gui.gui.widgets.parts import PageFrame, column_of, made_widget, menu_button
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.study.briefing import Briefing, needing_attention
from catalog_gui.study.keys.book import KeyBook

if TYPE_CHECKING:
    from catalog_gui.gui.dataset.partitions import PartitionsPanel
    from catalog_gui.gui.dataset.preview.panel import PreviewPanel
    from catalog_gui.gui.inbox.panel import DatasetInbox

_TITLES = [tab.title for tab in TABS]
_PAUSE_BEFORE_WARMING_MS = 200  # So that the page is painted first.


def _scrolling(panel: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidgetResizable(True)
    area.setWidget(panel)
    panel.setBackgroundRole(QPalette.ColorRole.Base)
    return area


class DatasetPage(PageFrame):
    finding_wanted = Signal(object, object, str)  # As `ItemDetail.view_wanted`.

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self.dataset: Dataset | None = None
        # The explorer hands on these two, which are slow to gather.
        self.keys = KeyBook(Catalog())
        self.briefing = Briefing()
        self._panels: dict[str, DatasetPanel] = {}
        self._under_more: list[str] = []
        self.about = DatasetHead(document, self)
        self.description, self.owner, self.tags = self.about.description, self.about.owner, self.about.tags
        self.head.addWidget(self.about)
        self.tabs = QTabWidget(self)
        self.tabs.tabBar().setAccessibleName("Views of the dataset")
        for tab in TABS:
            self.tabs.addTab(column_of(on=QWidget()), tab.title)
        self.more = menu_button("More", self._fill_more)
        self.more.setProperty("kind", "quiet-menu")
        self.tabs.setCornerWidget(self.more, Qt.Corner.TopRightCorner)
        self.schema = cast(SchemaPanel, self.panel("Schema"))
        self.waiting = WaitingStrip()
        self.body.addWidget(self.tabs, 1)
        self.body.addWidget(self.waiting)
        self.tabs.currentChanged.connect(self._on_tab)
        self.about.readme_wanted.connect(lambda: self.show_tab("README"))
        document.filter_wanted.connect(self._preview_filtered)
        self.waiting.all_wanted.connect(self._show_inbox)

    @property
    def files(self) -> FilesPanel:
        return cast(FilesPanel, self.panel("Files"))

    @property
    def partitions(self) -> "PartitionsPanel":
        return cast("PartitionsPanel", self.panel("Partitions"))

    def show_dataset(self, dataset: Dataset | None) -> None:
        before, self.dataset = self.dataset, dataset
        self.about.show_dataset(dataset, self.briefing)
        if dataset is not before:
            for panel in self._panels.values():
                panel.show_dataset(dataset)
        if dataset:
            QTimer.singleShot(_PAUSE_BEFORE_WARMING_MS, self, self._warm_up)
            self.schema.show_keys(self.keys)
            self._show_tabs(keep_current=before is not None and before.id == dataset.id)
        self._show_strip()

    def follow(self, heir: Dataset) -> None:
        """For when a scan or a correction has given the dataset in view a new id."""
        self.about.follow(heir)
        self.schema.follow(heir)

    def show_tab(self, name: str) -> None:
        """Also one from under More, which then has a tab until the steward leaves it."""
        index = _TITLES.index(name)
        if self.tabs.isTabVisible(index) or name in self._under_more:
            self.tabs.setTabVisible(index, True)
            self.tabs.setCurrentIndex(index)

    def show_files(self, files: Sequence[ListedFile], caption: str) -> None:
        self.files.show_files(files, caption)
        self.show_tab("Files")

    def preview_file(self, member: Member) -> None:
        self.show_tab("Preview")
        cast("PreviewPanel", self.panel("Preview")).show_file(member)

    def _preview_filtered(self, text: str, of_all_rows: bool) -> None:
        self.show_tab("Preview")
        cast("PreviewPanel", self.panel("Preview")).show_filtered(text, of_all_rows=of_all_rows)

    def panel(self, title: str) -> DatasetPanel:
        """Made on first use."""
        if title not in self._panels:
            index = _TITLES.index(title)
            widget = made_widget(TABS[index].panel, self._document, self)
            panel = self._panels[title] = cast(DatasetPanel, widget)
            layout = self.tabs.widget(index).layout()
            assert layout is not None
            layout.addWidget(outer := _scrolling(widget) if TABS[index].scrolls else widget)
            outer.show()
            if isinstance(panel, FilesPanel):
                panel.preview_wanted.connect(self.preview_file)
            elif title == "Inbox":
                cast("DatasetInbox", panel).view_wanted.connect(self.finding_wanted)
            elif title == "Partitions":
                self.partitions.files_wanted.connect(lambda name, members: self.show_files(members, name))
            if self.dataset:
                panel.show_dataset(self.dataset)
        return self._panels[title]

    def _show_tabs(self, *, keep_current: bool) -> None:
        if self.dataset is None:
            return
        view, current = InView(self.dataset, self._document.catalog, self.keys), self.tabs.currentIndex()
        filled = [tab for tab in TABS if tab.has_content(view)]
        shown = [tab for tab in filled if tab.is_worth_a_tab and tab.is_worth_a_tab(view)]
        self._under_more = [tab.title for tab in filled if tab not in shown]
        if keep_current and TABS[current] in filled:
            shown.append(TABS[current])
        if TABS[current] not in shown:
            self.tabs.setCurrentIndex(0)
        for index, tab in enumerate(TABS):
            if self.tabs.isTabVisible(index) != (tab in shown):
                self.tabs.setTabVisible(index, tab in shown)
        self.more.setVisible(bool(self._under_more))

    def _fill_more(self, menu: QMenu) -> None:
        for title in self._under_more:
            menu.addAction(title, partial(self.show_tab, title))

    def _show_inbox(self) -> None:
        self.show_tab("Inbox")
        cast("DatasetInbox", self.panel("Inbox")).setFocus()

    def _show_strip(self) -> None:
        """Below every tab but the one that has them in full."""
        if (dataset := self.dataset) and TABS[self.tabs.currentIndex()].title != "Inbox":
            self.waiting.show_waiting(
                self._document.catalog.questions_on(dataset), needing_attention(dataset)
            )
        else:
            self.waiting.hide()

    def _on_tab(self, index: int) -> None:
        self.panel(TABS[index].title)
        self._show_tabs(keep_current=True)
        self._show_strip()

    def _warm_up(self) -> None:
        if self.dataset:  # A wide table's are kept, so that Preview need not wait for them.
            self._document.run(partial(masked_names, self.dataset.fields))
        if self.isVisible():
            warm_up(self._document, lambda: self.panel("Preview"))  # It reads nothing until it is in view.
