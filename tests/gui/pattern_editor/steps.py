from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView

from catalog_gui.gui.pattern_editor.page import PatternEditor

LEFT = Qt.MouseButton.LeftButton


def editor_in(window):
    window.findChild(QAction, "editPatterns").trigger()
    return window.findChild(PatternEditor)


def listed(window):
    model = window.findChild(QAbstractItemView, "matchView").model()
    groups = [model.index(row, 0) for row in range(model.rowCount())]
    return {
        group.data(): [model.index(n, 0, group).data() for n in range(model.rowCount(group))]
        for group in groups
    }


def point_at(editor, text):
    strip = editor.marker.strip
    start = strip.path.index(text)
    return strip.boxes_of((start, start + len(text)))[0].center().toPoint()


def mark(qtbot, editor, text, meaning):
    qtbot.mouseClick(editor.marker.strip, LEFT, pos=point_at(editor, text))
    qtbot.mouseClick(editor.marker.buttons[meaning], LEFT)


def marks(editor):
    strip = editor.marker.strip
    return {strip.path[each.start : each.end]: each.key or each.meaning for each in strip.marks}
