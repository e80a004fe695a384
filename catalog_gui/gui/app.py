"""Starts the window."""

import gc
import os
import signal
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from catalog_gui.gui.startup import why_no_window
from catalog_gui.model.errors import UserError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

# How long a busy worker thread may keep the interpreter from the UI thread. A repaint needs it many times.
_SWITCH_SECONDS = 0.0001
_SECONDS_TO_OPEN = 0.5
# A full collection stops every thread for as long as a large catalog takes to walk, so it should be rare.
_COLLECTOR_THRESHOLDS = (2000, 10, 500)


def run_window(source: str | None, overrides: Mapping[str, object]) -> int:
    app = start_application()

    from catalog_gui.gui.errors import catching_errors
    from catalog_gui.gui.main_window import MainWindow

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would make a dialog of Ctrl+C.
    window = MainWindow()
    with catching_errors(window.show_error):
        if source is not None:
            # Workers then start during the first paint, and no start screen flashes by.
            window.document.open(source, overrides).ended.wait(_SECONDS_TO_OPEN)
        window.show()
        status = app.exec()
        if window.isVisible():
            window.close()
    if not window.document.jobs.stop(0):
        # A thread is stuck in a call that can't be cancelled. Notes are saved, and the rest is atomic.
        os._exit(status)
    return status


def start_application() -> "QApplication":
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise UserError(why_no_window(str(error))) from error

    from catalog_gui.gui.theme.stylesheet import app_icon

    complaints: list[str] = []

    def listen(kind: QtMsgType, _context: object, message: str) -> None:
        complaints.append(message)
        if kind == QtMsgType.QtFatalMsg:  # Qt aborts as soon as this returns.
            print(why_no_window(complaints[0]), file=sys.stderr, flush=True)
            os._exit(1)

    app = QApplication.instance()
    if not isinstance(app, QApplication):
        qInstallMessageHandler(listen)
        app = QApplication(["catalog-gui"])
        qInstallMessageHandler(None)
        # Some builds of Qt don't abort, and fall back on a window that nobody can see.
        if app.platformName() == "offscreen" and not os.environ.get("QT_QPA_PLATFORM"):
            raise UserError(why_no_window(complaints[0] if complaints else "the display does not answer"))
    app.setApplicationName("Catalog Explorer")
    app.setDesktopFileName("catalog-gui")
    app.setWindowIcon(app_icon())
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.set_threshold(*_COLLECTOR_THRESHOLDS)
    return app
