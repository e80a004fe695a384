"""The header of an ItemView. It remembers which columns the user chose, and the widths given to them."""

from collections.abc import Collection
from functools import partial
from typing import Any

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent
from PySide6.QtWidgets import QHeaderView, QMenu

from catalog_gui.gui.widgets.paged_model import PagedModel
from catalog_gui.model.sequences import spread
from catalog_gui.workspace.user_data import data_folder

_PADDING = 18
_ICON_ROOM = 22
_ROWS_MEASURED, _CHILDREN_MEASURED, _LONGEST_MEASURED = 250, 20, 100
_USUAL_ROOM = 120  # In characters: a table in a small window, for which the widths are chosen.


def window_memory() -> QSettings:
    return QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)


class ColumnHeader(QHeaderView):
    def __init__(self, model: PagedModel[Any], view_name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._keys = [f"{view_name}/{column.title}" for column in model.columns]
        self._widths_at_press: list[int] = []
        self._optional = {n: (c.title, c.room) for n, c in enumerate(model.columns) if c.room is not None}
        self._chosen: dict[int, bool] = {}
        self._growing: dict[int, int] = {}  # The usual width of each, until the user drags it.
        self._needed: dict[int, int] = {}
        self._rows = model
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

    def fit_texts(self, indent: int) -> None:
        """A growing column leaves to the others what its texts don't need."""
        items, metrics = self._rows.items, self.fontMetrics()
        top = spread(items, _ROWS_MEASURED) if self._growing else ()
        rows = [*top, *(child for each in top for child in self._rows.children_of(each)[:_CHILDREN_MEASURED])]
        for place in self._growing:
            column = self._rows.columns[place]
            longest = max(map(column.text, rows), key=len, default="")[:_LONGEST_MEASURED]
            invitation = f"Add {column.title}…" if column.edit else column.title
            extra = _PADDING + 2 * self._character + _ICON_ROOM * bool(column.icon) + indent * (place == 0)
            needed = max(map(metrics.horizontalAdvance, (longest, invitation))) + extra
            # Of many rows only some were measured, which tells only whether the column is in use.
            self._needed[place] = (
                needed if len(top) == len(items) or not longest else self.maximumSectionSize()
            )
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
        for place, usual in self._growing.items():
            most = usual * max(self._room, _USUAL_ROOM) // _USUAL_ROOM
            self.resizeSection(place, min(most, self._needed.get(place, most)))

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
