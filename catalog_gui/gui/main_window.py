"""The window: its pages between a toolbar and a status bar, and what the desktop does to it."""

from PySide6.QtCore import QByteArray, QMimeData, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDragLeaveEvent, QDropEvent

from catalog_gui.gui import errors
from catalog_gui.gui.actions.merging import tell
from catalog_gui.gui.background_study import BackgroundStudy
from catalog_gui.gui.checks.background import Alarm, BackgroundChecks
from catalog_gui.gui.menus import Menus
from catalog_gui.gui.navigation import Navigator
from catalog_gui.gui.schedule_timer import ScheduleTimer
from catalog_gui.gui.widgets.status_bar import StatusBar

_FIRST_SIZE = QSize(1360, 840)  # On a smaller screen, the window fills it.
_SECONDS_TO_STOP = 1.5


class MainWindow(Navigator):
    def __init__(self) -> None:
        super().__init__()
        document = self.document
        self.schedule_timer = ScheduleTimer(document)
        self.study = BackgroundStudy(document, self._open_dataset)
        self.checks = BackgroundChecks(document)
        self.alarm = Alarm(document, self)
        self.status = StatusBar(document, self.study)
        self.menus = Menus(self, self.study)
        self.setStatusBar(self.status)
        self.addToolBar(self.menus.toolbar)
        self.setAcceptDrops(True)
        document.jobs.failed.connect(self.show_error)
        document.noticed.connect(lambda notice: tell(document, self, notice))
        document.changed.connect(self._name_window)
        document.scanning_changed.connect(self.menus.update)
        self.turned.connect(self._dress_bars)
        self._restore_layout()
        self._name_window()
        self._on_opened()

    def show_error(self, error: BaseException) -> None:
        errors.show_error(self, error)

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
        if not self.may_leave():
            event.ignore()
            return
        self._memory.setValue("geometry", self.saveGeometry())
        self._memory.setValue("splitter", self.explorer.saveState())
        self._memory.sync()
        self.hide()
        self.document.close(_SECONDS_TO_STOP)

    def _open_dataset(self) -> str | None:
        dataset = self.explorer.shown
        return dataset.id if dataset else None

    def _restore_layout(self) -> None:
        geometry, splitter = self._memory.value("geometry"), self._memory.value("splitter")
        if not (isinstance(geometry, QByteArray) and self.restoreGeometry(geometry)):
            room = self.screen().availableSize()
            self.resize(_FIRST_SIZE.boundedTo(room * 0.9))
            if self.size() != _FIRST_SIZE:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        if isinstance(splitter, QByteArray):
            self.explorer.restoreState(splitter)

    def _dress_bars(self) -> None:
        self.menus.update()
        self.menus.toolbar.setVisible(self.document.is_open)

    def _name_window(self) -> None:
        name = self.document.catalog.title
        self.setWindowTitle(
            f"{name.replace('[*]', '[*][*]')} – Catalog Explorer" if name else "Catalog Explorer"
        )


def _dropped_source(data: QMimeData) -> str:
    urls = data.urls()
    return urls[0].toLocalFile() if len(urls) == 1 else ""
