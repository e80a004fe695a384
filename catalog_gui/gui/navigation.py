"""The window's pages, and the ways from one to another. The menus drive these."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QWidget

from catalog_gui.gui.actions import roots
from catalog_gui.gui.actions.catalog import open_bucket, open_folder, open_sample
from catalog_gui.gui.actions.merging import may_abandon
from catalog_gui.gui.document import Document
from catalog_gui.gui.explorer.page import Explorer
from catalog_gui.gui.explorer.places import OVERVIEW
from catalog_gui.gui.start_page import StartPage
from catalog_gui.gui.theme.stylesheet import apply_theme
from catalog_gui.gui.widgets.column_header import window_memory
from catalog_gui.gui.widgets.parts import search_box
from catalog_gui.study.briefing import Topic

if TYPE_CHECKING:
    from catalog_gui.gui.pattern_editor.page import PatternEditor


class Navigator(QMainWindow):
    turned = Signal()  # To another page.

    def __init__(self) -> None:
        super().__init__()
        self._memory = window_memory()
        self.theme = str(self._memory.value("theme", "System"))
        apply_theme(self.theme)
        self.document = document = Document(parent=self)
        # Large parts are made in their place, since each move to another parent styles all of a part again.
        self.pages = QStackedWidget()
        self.setCentralWidget(self.pages)
        self.start = StartPage(document)
        self.pages.addWidget(self.start)
        self.explorer = Explorer(document, self.pages)
        self._pattern_editor: PatternEditor | None = None
        self.pages.addWidget(self.explorer)
        self.search = search_box("Search datasets and fields")
        self.search.setMinimumWidth(120)
        self.search.setMaximumWidth(280)

        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self.explorer.open_best_hit)
        self.start.folder_wanted.connect(lambda: open_folder(document, self))
        self.start.bucket_wanted.connect(lambda: open_bucket(document, self))
        self.start.sample_wanted.connect(lambda: open_sample(document))
        self.start.source_chosen.connect(self.open)
        self.explorer.rules_wanted.connect(lambda: self.edit_settings("Rules"))
        document.may_leave = self.may_leave
        document.opened.connect(self._on_opened)
        document.pattern_wanted.connect(self._suggest_pattern)
        document.dataset_wanted.connect(self._leave_patterns)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    def open(self, source: str) -> None:
        self.document.open(source)

    def close_catalog(self) -> None:
        if self.may_leave():
            self.document.replace_workspace(None)

    def may_leave(self) -> bool:
        if editor := self.focusWidget():
            editor.clearFocus()  # An editor then saves what is typed in it.
        return may_abandon(self.document, self)

    def go_home(self) -> None:
        self._leave_patterns()
        self.search.clear()
        self.explorer.show_home()

    def show_place(self, title: str) -> None:
        if title == OVERVIEW:
            self.go_home()
        self._leave_patterns()
        self.explorer.show_place(title)

    def show_topic(self, topic: Topic) -> None:
        self.go_home()
        self.explorer.overview.show_topic(topic)

    def show_tab(self, name: str) -> None:
        self._leave_patterns()
        self.explorer.dataset_page.show_tab(name)
        self.explorer.dataset_page.tabs.setFocus()

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def show_patterns(self) -> "PatternEditor":
        if self._pattern_editor is None:
            from catalog_gui.gui.pattern_editor.page import PatternEditor

            self._pattern_editor = PatternEditor(self.document, self)
            self._pattern_editor.closed.connect(self._leave_patterns)
            self.pages.addWidget(self._pattern_editor)
        self._turn_to(self._pattern_editor)
        if dataset := self.explorer.shown:
            self._pattern_editor.start_on(dataset.members[0].entry.path)
        return self._pattern_editor

    def edit_settings(self, tab: str = "") -> None:
        roots.edit_settings(self.document, self.document.root_in_view, self, tab)

    def set_theme(self, name: str) -> None:
        self.theme = name
        self._memory.setValue("theme", name)
        apply_theme(name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        exploring = self.pages.currentWidget() is self.explorer
        if exploring and event.key() == Qt.Key.Key_Escape:
            if self.search.hasFocus() or self.explorer.sidebar.home_button.isChecked():
                self.search.clear()
                self.explorer.tree.setFocus()
            self.explorer.show_home()
        elif exploring and event.key() == Qt.Key.Key_Down and self.search.hasFocus():
            self.explorer.focus_results()
        else:
            super().keyPressEvent(event)

    def _on_opened(self) -> None:
        self.search.clear()
        self._turn_to(self.explorer if self.document.is_open else self.start)

    def _search(self, words: str) -> None:
        self._leave_patterns()
        self.explorer.search(words)

    def _suggest_pattern(self, paths: Sequence[str]) -> None:
        self.show_patterns().suggest_for(paths)

    def _leave_patterns(self) -> None:
        if self.pages.currentWidget() is self._pattern_editor:
            self._turn_to(self.explorer if self.document.is_open else self.start)

    def _turn_to(self, page: QWidget) -> None:
        self.pages.setCurrentWidget(page)
        self.turned.emit()
        if not self.search.hasFocus():
            page.setFocus()

    def _follow_system_theme(self) -> None:
        apply_theme(self.theme)
