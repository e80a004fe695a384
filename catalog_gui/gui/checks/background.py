"""Runs the checks after each rescan, and tells the desktop of a new failure."""

import shutil
from collections.abc import Generator, Sequence

from PySide6.QtCore import QObject, QProcess, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QApplication, QSystemTrayIcon, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.model.checks import FailedCheck
from catalog_gui.model.history import Frequency
from catalog_gui.model.progress import Progress
from catalog_gui.model.wording import counted, some_of


class BackgroundChecks(QObject):
    """A bucket's rows are read only when the steward asks, or the schedule does."""

    running_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._reset()
        document.opened.connect(self._reset)
        document.scanning_changed.connect(self._on_scanning)
        document.changed.connect(self._keep_up)

    def check_now(self) -> None:
        self._is_asked_for = True
        self._document.scan()

    def _reset(self) -> None:
        self._document.jobs.cancel(self)
        self.is_running = self._is_asked_for = False
        self._done_for = self._inputs() if self._document.is_open else None

    def _inputs(self) -> tuple[int, object, object]:
        workspace = self._document.workspace
        catalog = workspace.catalog
        own = [root.settings.checks for root in catalog.roots]
        return len(workspace.keeper.ledger.complete_scans), own, catalog.accepted

    def _on_scanning(self) -> None:
        if self._document.scanning and self.is_running:
            self._document.jobs.cancel(self)
            self.is_running, self._done_for = False, None
        self._keep_up()

    def _keep_up(self) -> None:
        document = self._document
        if self.is_running or document.scanning or document.is_closing or not document.catalog.scanned:
            return
        before, inputs = self._done_for, self._inputs()
        if inputs == before:
            return
        self._done_for = inputs
        has_own = any(root.settings.checks for root in document.catalog.roots)
        if inputs[0] > 1 or has_own or document.catalog.failures:  # A first scan has nothing new.
            schedule = document.workspace.schedule
            by_the_steward = self._is_asked_for or (before is not None and before[1:] != inputs[1:])
            self._run(
                buckets=by_the_steward or (schedule.checks and schedule.frequency is not Frequency.ON_DEMAND)
            )

    def _run(self, *, buckets: bool) -> None:
        document, workspace, was_asked = self._document, self._document.workspace, self._is_asked_for

        def work() -> Generator[Progress, None, object]:
            from catalog_gui.workspace.contents.checking import check_deliveries

            return (yield from check_deliveries(workspace, buckets=buckets))

        def done(_: object) -> None:
            if was_asked and not workspace.catalog.failures:
                document.said.emit("No check fails.")

        def end() -> None:
            self.is_running = False
            document.publish()
            self._keep_up()
            self.running_changed.emit()

        self.is_running, self._is_asked_for = True, False
        document.run(
            work(),
            done,
            label="Checking",
            key=self,
            queue="checks",
            on_refusal=lambda error: document.said.emit(f"The checks have stopped. {error}"),
            on_end=end,
        )
        self.running_changed.emit()


class Alarm(QObject):
    """Each failure is told once, whichever program found it. Those of a catalog that is opened are not."""

    raised = Signal(str, str)  # A title and a text.

    def __init__(self, document: Document, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._window = document, window
        self._tray: QSystemTrayIcon | None = None
        self._told: set[str] = set()
        self._newest = ""  # The id of the dataset that a click leads to.
        document.opened.connect(self._reset)
        document.changed.connect(self._look)

    def _reset(self) -> None:
        document = self._document
        self._told = (
            {each.id for each in document.workspace.keeper.ledger.failures} if document.is_open else set()
        )

    def _look(self) -> None:
        failures = self._document.catalog.failures
        if new := [each for each in failures if each.id not in self._told]:
            self._told.update(each.id for failure in new for each in failure.deliveries)
            self._tell(new)
        elif self._tray and not failures:
            self._tray.hide()

    def _tell(self, new: Sequence[FailedCheck]) -> None:
        names = some_of(list(dict.fromkeys(each.name for each in new)))
        title = f"{counted(len(new), 'check')} failed in {names}"
        # Linux desktops take a notification for markup.
        title, text = (each.replace("<", "‹").replace(">", "›") for each in (title, new[-1].message))
        self._newest = new[-1].dataset
        self._document.said.emit(f"{title}.")
        self.raised.emit(title, text)
        QApplication.alert(self._window)
        if QSystemTrayIcon.isSystemTrayAvailable():
            if self._tray is None:
                self._tray = QSystemTrayIcon(theme.icon("alert-circle", "error"), self)
                self._tray.messageClicked.connect(self._show)
                self._tray.activated.connect(self._show)
            self._tray.setToolTip(title)
            self._tray.show()
            self._tray.showMessage(title, text, QSystemTrayIcon.MessageIcon.Warning)
        elif QGuiApplication.platformName() != "offscreen" and (program := shutil.which("notify-send")):
            QProcess.startDetached(
                program, ["--app-name=Catalog Explorer", "--", title, text]
            )  # GNOME has no tray.

    def _show(self) -> None:
        self._window.raise_()
        self._window.activateWindow()
        if self._document.dataset(self._newest):
            self._document.dataset_wanted.emit(self._newest)
