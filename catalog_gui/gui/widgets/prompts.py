"""Asking for a path or a line of text, without waiting for the answer."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLabel, QWidget

from catalog_gui.gui.widgets.column_header import window_memory
from catalog_gui.gui.widgets.parts import plain_title

_UNFIT_FOR_A_NAME = re.compile(r'[\\/:*?"<>|\x00-\x1f]')
_LONGEST_NAME = 120


def choose_path(
    parent: QWidget | None,
    title: str,
    on_choice: Callable[[Path], object],
    kinds: str = "",
    save_as: str = "",
) -> None:
    """Asks for a folder; with `kinds`, for a file; with `save_as` too, for a new file of about that name."""
    # Two memories, so that an export is not offered a place among the files that were scanned.
    key, places = "file folder" if kinds else "root folder", QStandardPaths.StandardLocation
    first = QStandardPaths.writableLocation(places.DocumentsLocation if kinds else places.HomeLocation)

    def take(path: str) -> None:
        window_memory().setValue(key, str(Path(path).parent))
        on_choice(Path(path))

    dialog = QFileDialog(parent, title, str(window_memory().value(key, first)), kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if save_as:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(Path(save_as).suffix)
        dialog.selectFile(_UNFIT_FOR_A_NAME.sub("_", save_as)[-_LONGEST_NAME:])
    elif kinds:
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    else:
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.fileSelected.connect(take)
    dialog.open()


def ask_text(parent: QWidget, title: str, prompt: str, text: str, on_answer: Callable[[str], object]) -> None:
    dialog = QInputDialog(parent)
    dialog.setWindowTitle(title)
    dialog.setOkButtonText(title)
    dialog.setTextValue(text)
    dialog.setLabelText(plain_title(prompt))
    labels: Iterable[QLabel] = dialog.findChildren(QLabel)
    for label in labels:
        label.setTextFormat(Qt.TextFormat.PlainText)
        label.setWordWrap(True)
    dialog.resize(420, 0)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.textValueSelected.connect(lambda answer: on_answer(answer))
    dialog.open()
