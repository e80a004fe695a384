"""A user's steps in the real window."""

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QInputDialog, QMenu, QPushButton


def indexes(model, parent=None):
    parent = parent or QModelIndex()
    for row in range(model.rowCount(parent)):
        yield (index := model.index(row, 0, parent))
        yield from indexes(model, index)


def texts(view, column=0):
    return [index.siblingAtColumn(column).data() for index in indexes(view.model())]


def row(view, text):
    return next(index for index in indexes(view.model()) if index.data() == text)


def click(view, text, *more):
    """Clicks a row, and then others with Ctrl held."""
    for name in (text, *more):
        index = row(view, name)
        view.scrollTo(index)
        keys = Qt.KeyboardModifier.NoModifier if name is text else Qt.KeyboardModifier.ControlModifier
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, keys, view.visualRect(index).center())


def choose(view, *titles):
    """Opens the right-click menu of what is selected, and follows the titles through it."""
    point = view.visualRect(view.currentIndex()).center()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, view.mapToGlobal(point))
    QApplication.sendEvent(view.viewport(), event)
    menu = next(menu for menu in view.findChildren(QMenu) if menu.isVisible())
    trigger(menu, *titles)
    menu.close()


def trigger(menu, title, *deeper):
    action = next(a for a in menu.actions() if a.text().replace("&", "").startswith(title))
    assert action.isEnabled()
    if not deeper:
        action.trigger()
        return
    submenu = next(
        sub for sub in QApplication.allWidgets() if isinstance(sub, QMenu) and sub.menuAction() == action
    )
    submenu.aboutToShow.emit()
    trigger(submenu, *deeper)


def press(parent, text):
    QApplication.processEvents()
    buttons = [b for b in parent.findChildren(QPushButton) if b.isVisible()]
    button = next(b for b in buttons if b.text().replace("&", "").startswith(text))
    assert button.isEnabled()
    button.click()


def dialog_of(window, kind=QDialog):
    (dialog,) = [dialog for dialog in window.findChildren(kind) if dialog.isVisible()]
    return dialog


def answer(window, text):
    dialog = dialog_of(window, QInputDialog)
    dialog.setTextValue(text)
    dialog.accept()


def pick_file(window, path):
    dialog = dialog_of(window, QFileDialog)
    dialog.fileSelected.emit(str(path))
    dialog.close()


def type_into(editor, text):
    editor.setFocus()
    editor.selectAll()
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)


def edit_cell(view, text, column, value):
    index = row(view, text).siblingAtColumn(column)
    view.edit(index)
    type_into(view.indexWidget(index), value)
    QApplication.processEvents()


def names(window):
    return sorted(dataset.name for dataset in window.document.catalog.datasets)


def named(window, name):
    return next(dataset for dataset in window.document.catalog.datasets if dataset.name == name)


def write_shop(write):
    """Orders that drift and miss a day, nested events, a lone table, and two files of no dataset."""
    for day in (1, 2, 3, 5, 6, 7, 8):
        more = (",discount", ",0.1") if day > 5 else ("", "")
        text = f"id,customer_id,total,city{more[0]}\n{day},7,9.5,Bern{more[1]}\n"
        write(f"sales/orders/orders_2025-01-{day:02}.csv", text)
    write("sales/customers.csv", "customer_id,name\n7,Ada\n8,Bo\n")
    write("web/events.jsonl", '{"at": "2025-01-01", "device": {"os": "linux", "width": 800}}\n' * 30)
    write("web/_SUCCESS")
    write("web/broken.parquet", b"PAR1" + bytes(range(40)))
