"""Runs the catalog's schedule while the window is open, and shows what other programs save to the catalog."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtCore import QObject, QTimer

from catalog_gui.gui.document import Document
from catalog_gui.model.errors import UserError

_MILLISECONDS_BETWEEN_LOOKS = 10_000


class ScheduleTimer(QObject):
    def __init__(self, document: Document, clock: Callable[[], datetime] = datetime.now) -> None:
        super().__init__(document)
        self._document = document
        self._clock = clock
        self._looking = False
        self._tried: datetime | None = None  # So that a run that can't even be recorded is not repeated.
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.look)
        document.opened.connect(self._restart)
        self._restart()

    def look(self) -> None:
        document = self._document
        if self._looking or not document.is_open or document.scanning:
            return
        self._looking = True
        document.run(
            document.workspace.refresh, self._act, owner=self, on_error=self._tell, on_end=self._rest
        )

    def _restart(self) -> None:
        self._tried = None
        if self._document.is_open:
            self._timer.start(_MILLISECONDS_BETWEEN_LOOKS)
        else:
            self._timer.stop()

    def _act(self, changed: bool) -> None:
        from catalog_gui.workspace.schedule import due_run

        document = self._document
        if changed:
            document.publish()
        run = due_run(document.workspace.schedule, document.workspace.scans, self._clock())
        if run and run.time != self._tried and not document.scanning:
            self._tried = run.time
            document.scan(date=run.date)

    def _tell(self, error: Exception) -> None:
        """A share that is away for a while must not open a box every few seconds."""
        if isinstance(error, UserError):
            self._document.said.emit(str(error))
        else:
            self._timer.stop()
            self._document.jobs.failed.emit(error)

    def _rest(self) -> None:
        self._looking = False
