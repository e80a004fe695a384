"""The world's fault gets a sentence. Ours gets a log as well, and neither closes the window."""

import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import TracebackType

from PySide6.QtWidgets import QMessageBox, QWidget

from catalog_gui.gui.widgets.parts import show_message
from catalog_gui.model.errors import UserError
from catalog_gui.workspace.error_log import log_unexpected


@contextmanager
def catching_errors(report: Callable[[BaseException], None]) -> Iterator[None]:
    """Qt hands an exception that leaves a slot to `sys.excepthook`."""

    def hook(_kind: type[BaseException], error: BaseException, _trace: TracebackType | None) -> None:
        report(error)

    before, sys.excepthook = sys.excepthook, hook
    try:
        yield
    finally:
        sys.excepthook = before


def show_error(window: QWidget, error: BaseException) -> None:
    if isinstance(error, UserError):
        text, details = str(error), ""
    else:
        details = "".join(traceback.format_exception(error))
        text = log_unexpected(error)
    # A fault in a repaint comes back with each repaint, so one box stands for all its repeats.
    boxes = [child for child in window.children() if isinstance(child, QMessageBox)]
    if not any(box.isVisible() and box.text() == text for box in boxes):
        show_message(window, text, details=details)
