"""The window: the start screen, the explorer or the pattern editor, between a toolbar and a status bar."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QWidget

from catalog_gui.gui import errors
from catalog_gui.gui.actions.catalog import open_bucket, open_folder, open_sample
from catalog_gui.gui.actions.menus import Menus
from catalog_gui.gui.document import Document
from catalog_gui.gui.explorer.page import Explorer
from catalog_gui.gui.schedule_timer import ScheduleTimer
from catalog_gui.gui.start_page import StartPage
from catalog_gui.gui.theme.stylesheet import apply_theme
from catalog_gui.gui.widgets.column_header import window_memory
from catalog_gui.gui.widgets.parts import search_box
from catalog_gui.gui.widgets.status_bar import StatusBar

if TYPE_CHECKING:
    from catalog_gui.gui.pattern_editor.page import PatternEditor

_FIRST_SIZE = QSize(1360, 840)  # On a smaller screen, the window fills it.
_SECONDS_TO_STOP = 1.5


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self._memory = window_memory()
        self.theme = str(self._memory.value("theme", "System"))
        apply_theme(self.theme)
        self.document = document = Document(parent=self)
        self.start = StartPage(document)
        self.explorer = Explorer(document)
        self._pattern_editor: PatternEditor | None = None
        self.schedule_timer = ScheduleTimer(document)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.start)
        self.pages.addWidget(self.explorer)
        self.search = search_box("Search datasets and fields")
        self.search.setMinimumWidth(120)
        self.search.setMaximumWidth(280)
        self.status = StatusBar(document)
        self.menus = Menus(self)
        self.setCentralWidget(self.pages)
        self.setStatusBar(self.status)
        self.addToolBar(self.menus.toolbar)
        self.setAcceptDrops(True)

        self.search.textChanged.connect(self._search)
        self.search.returnPressed.connect(self.explorer.open_best_hit)
        self.start.folder_wanted.connect(lambda: open_folder(document, self))
        self.start.bucket_wanted.connect(lambda: open_bucket(document, self))
        self.start.sample_wanted.connect(lambda: open_sample(document))
        self.start.source_chosen.connect(self.open)
        self.explorer.rules_wanted.connect(lambda: self.edit_settings("Rules"))
        document.jobs.failed.connect(self.show_error)
        document.opened.connect(self._on_opened)
        document.changed.connect(self._name_window)
        document.scanning_changed.connect(self.menus.update)
        document.pattern_wanted.connect(self._suggest_pattern)
        document.dataset_wanted.connect(self._leave_patterns)
        QApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)
        self._restore_layout()
        self._name_window()
        self._on_opened()

    def open(self, source: str) -> None:
        self._save_typing()
        self.document.open(source)

    def close_catalog(self) -> None:
        self._save_typing()
        self.document.replace_workspace(None)

    def show_error(self, error: BaseException) -> None:
        errors.show_error(self, error)

    def go_home(self) -> None:
        self._leave_patterns()
        self.search.clear()
        self.explorer.show_home()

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
        return self._pattern_editor

    def edit_settings(self, tab: str = "Grouping") -> None:
        from catalog_gui.gui.dialogs.settings import SettingsDialog

        SettingsDialog(self.document, self, tab).open()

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
            results = self.explorer.search_page.table
            (results if results.isVisible() else self.explorer.tree).setFocus()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_source(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # A move would have the sender delete the folder.
            event.accept()
            self.start.show_ready_for_drop(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.start.show_ready_for_drop(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.start.show_ready_for_drop(False)
        if source := _dropped_source(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self.open(source)

    def closeEvent(self, event: QCloseEvent) -> None:
        self._save_typing()
        self._memory.setValue("geometry", self.saveGeometry())
        self._memory.setValue("splitter", self.explorer.saveState())
        self._memory.sync()
        self.hide()
        self.document.close(_SECONDS_TO_STOP)

    def _restore_layout(self) -> None:
        geometry, splitter = self._memory.value("geometry"), self._memory.value("splitter")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(_FIRST_SIZE.boundedTo(room * 0.9))
            if self.size() != _FIRST_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        if isinstance(splitter, QByteArray):
            self.explorer.restoreState(splitter)

    def _save_typing(self) -> None:
        """An editor saves when it loses the focus."""
        if editor := self.focusWidget():
            editor.clearFocus()

    def _on_opened(self) -> None:
        self.search.clear()
        self._turn_to(self.explorer if self.document.is_open else self.start)

    def _name_window(self) -> None:
        name = self.document.catalog.name
        self.setWindowTitle(
            f"{name.replace('[*]', '[*][*]')} – Catalog Explorer" if name else "Catalog Explorer"
        )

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
        self.menus.update()
        self.menus.toolbar.setVisible(self.document.is_open)
        if not self.search.hasFocus():
            page.setFocus()

    def _follow_system_theme(self) -> None:
        apply_theme(self.theme)


def _dropped_source(data: QMimeData) -> str:
    urls = data.urls()
    return urls[0].toLocalFile() if len(urls) == 1 else ""
