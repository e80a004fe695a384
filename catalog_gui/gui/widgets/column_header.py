"""The header of an ItemView. It remembers which columns the user chose, and the widths given to them."""

from collections.abc import Collection, Iterable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QHeaderView, QMenu

from catalog_gui.gui.widgets.paged_model import PagedModel
from catalog_gui.workspace.user_data import data_folder

T = TypeVar("T")

_PADDING = 18
_FITTED_CHARACTERS = 14, 30
_USUAL_ROOM = (
    120  # In characters: a table's width in a small window, for which the columns' widths are chosen.
)


def window_memory() -> QSettings:
    return QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)


class ColumnHeader(QHeaderView):
    def __init__(self, model: PagedModel[T], view_name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._keys = [f"{view_name}/{column.title}" for column in model.columns]
        self._widths_at_press: list[int] = []
        self._optional = {n: (c.title, c.room) for n, c in enumerate(model.columns) if c.room is not None}
        self._chosen: dict[int, bool] = {}
        self._growing: dict[int, int] = {}  # The least width of each, until the user drags it.
        self._needless: Collection[str] = ()
        self._room = 0
        # So it has a selection of its own. With the view's, each paint would ask after every cell.
        self.setModel(model)
        memory, self._character = window_memory(), self.fontMetrics().horizontalAdvance("0")
        for place, column in enumerate(model.columns):
            chosen = str(memory.value(self._keys[place], ""))
            if column.grows and not chosen:
                self._growing[place] = column.width * self._character + _PADDING
            if column.width:
                self.resizeSection(
                    place, int(chosen) if chosen.isdecimal() else column.width * self._character + _PADDING
                )
            else:
                self.setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
            if place in self._optional and (shown := memory.value(f"{self._keys[place]} shown")):
                self._chosen[place] = shown == "yes"

    def fit(self, width: int) -> None:
        """Shows the optional columns for which a table of this width has room, and widens those that grow."""
        self._room = width // self._character
        self._grow()
        self._show_chosen()

    def make_room(self, place: int, texts: Iterable[str], extra: int) -> None:
        """Fits a column that grows to its longest text, and `extra` pixels beside it."""
        if place in self._growing:
            longest = self.fontMetrics().horizontalAdvance(max(texts, key=len, default=""))
            fewest, most = (count * self._character for count in _FITTED_CHARACTERS)
            self._growing[place] = min(max(longest + self._character, fewest), most) + extra + _PADDING
            self._grow()

    def do_without(self, titles: Collection[str]) -> None:
        """These optional columns have nothing to say at present, so only the user's choice shows them."""
        self._needless = titles
        self._show_chosen()

    def fill_chooser(self, menu: QMenu) -> None:
        for place, (title, _) in self._optional.items():
            action = menu.addAction(title, partial(self._choose, place, self.isSectionHidden(place)))
            action.setCheckable(True)
            action.setChecked(not self.isSectionHidden(place))
        menu.addSeparator()
        menu.addAction("As many as fit", self._forget_choices).setEnabled(bool(self._chosen))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._optional:
            menu = QMenu(self)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            self.fill_chooser(menu)
            menu.popup(event.globalPos())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._widths_at_press = [self.sectionSize(place) for place in range(self.count())]
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        for place, before in enumerate(self._widths_at_press):
            if self.sectionSize(place) != before:
                self._growing.pop(place, None)
                window_memory().setValue(self._keys[place], self.sectionSize(place))

    def _grow(self) -> None:
        for place, least in self._growing.items():
            self.resizeSection(place, least * max(self._room, _USUAL_ROOM) // _USUAL_ROOM)

    def _choose(self, place: int, shown: bool) -> None:
        self._chosen[place] = shown
        window_memory().setValue(f"{self._keys[place]} shown", "yes" if shown else "no")
        self._show_chosen()

    def _forget_choices(self) -> None:
        for place in self._chosen:
            window_memory().remove(f"{self._keys[place]} shown")
        self._chosen.clear()
        self._show_chosen()

    def _show_chosen(self) -> None:
        for place, (title, room) in self._optional.items():
            fits = self._room >= room and title not in self._needless
            self.setSectionHidden(place, not self._chosen.get(place, fits))
