"""The Joins tab, of one dataset or of many."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QSplitter, QStackedWidget, QWidget

from catalog_gui.exports.diagram.content import Diagram, diagram_of
from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.joins.diagram import ZOOM_STEP, DiagramView
from catalog_gui.gui.joins.dialogs import JoinDialog, KeyDialog
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import (
    PAGE_MARGIN,
    ElidedLabel,
    EmptyState,
    IconLabel,
    button,
    column_of,
    menu_button,
    row_of,
)
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.keys import Join, Standing
from catalog_gui.model.wording import counted
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.study.keys.wording import key_text, match_text, orphans_text, rate_text
from catalog_gui.workspace.contents.query_texts import join_query

_LOOKS: dict[Standing, tuple[str, theme.Tone]] = {
    Standing.CONFIRMED: ("check-circle", "good"),
    Standing.DECLARED: ("database-check-outline", "good"),
    Standing.LIKELY: ("circle-outline", "accent"),
    Standing.POSSIBLE: ("help-circle-outline", "muted"),
    Standing.REJECTED: ("close-circle-outline", "muted"),
}
_VERBS = {Standing.CONFIRMED: "Confirm", Standing.REJECTED: "Reject", None: "Take back"}
_ROWS_IN_VIEW = 5  # Of one dataset. Many get twice as many.


class _ListedJoin(NamedTuple):
    join: Join
    child: str
    parent: str


class _Shown(NamedTuple):
    book: KeyBook
    rows: list[_ListedJoin]
    diagram: Diagram


def _gathered(catalog: Catalog, ids: Sequence[str], title: str, focus: str | None) -> _Shown:
    book = KeyBook(catalog)
    joins = book.joins_of(*ids)

    def side(dataset: str, fields: tuple[str, ...]) -> str:
        return ", ".join(fields) if dataset == focus else book.side(dataset, fields)

    def comes_later(join: Join) -> bool:
        """A dataset's own joins come first, and in a folder those that the diagram shows."""
        return join.link.child != focus if focus else not join.standing.is_believed

    rows = [
        _ListedJoin(join, side(link.child, link.fields), side(link.parent, link.parent_fields))
        for join in sorted(joins, key=comes_later)
        for link in (join.link,)
    ]
    return _Shown(book, rows, diagram_of(book, joins, title, focus))


def _count_text(rows: Sequence[_ListedJoin]) -> str:
    counts = Counter(row.join.standing for row in rows)
    kinds = ", ".join(f"{counts[each]:,} {each}" for each in Standing if counts[each])
    return kinds and f"{counted(len(rows), 'join')}: {kinds}"


def _tone(row: _ListedJoin) -> theme.Tone:
    return "text" if row.join.standing.is_believed else "muted"


def _tone_of_figures(row: _ListedJoin) -> theme.Tone:
    return (
        "warning"
        if row.join.standing.is_believed and row.join.match and row.join.match.orphans
        else _tone(row)
    )


def _explained(row: _ListedJoin) -> str:
    match = row.join.match
    return f"{match_text(match)} among {match.rows:,}" if match else "The next study measures it."


_COLUMNS: list[ListColumn[_ListedJoin]] = [
    ListColumn("From", lambda row: row.child, tone=_tone),
    ListColumn("Refers to", lambda row: row.parent, tone=_tone),
    ListColumn(
        "Match",
        lambda row: rate_text(row.join.match) or "–",
        9,
        number=lambda row: row.join.match.rate if row.join.match else -1,
        tone=_tone_of_figures,
        tooltip=_explained,
    ),
    ListColumn(
        "Orphan rows",
        lambda row: orphans_text(row.join.match) or "–",
        12,
        number=lambda row: row.join.match.orphans if row.join.match else -1,
        tone=_tone_of_figures,
        tooltip=_explained,
    ),
    ListColumn(
        "Status",
        lambda row: row.join.standing.capitalize(),
        13,
        icon=lambda row: theme.icon(*_LOOKS[row.join.standing]),
        tone=_tone,
        tooltip=lambda row: f"{row.join.why or 'It was added by hand'}.",
    ),
]


class JoinsPanel(QWidget):
    """It works only while it is in view."""

    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._datasets: Sequence[Dataset] = ()
        self._title = ""
        self._focus: Dataset | None = None
        self._book = KeyBook(Catalog())
        self.table = ItemView(PagedModel(_COLUMNS), "Joins", sortable=True)
        self.table.setProperty("kind", "flush")
        self.table.fill_menu = self._fill_menu
        self.table.selection_changed.connect(self._enable_buttons)
        self.table.chosen.connect(self._open_other_end)
        self.diagram = DiagramView(document)
        self.caption = ElidedLabel(tone="muted")
        self._drawing = column_of(self._diagram_bar(), self.diagram, on=QWidget(), stretch=self.diagram)
        self._split = QSplitter(Qt.Orientation.Vertical)
        self._split.addWidget(self.table)
        self._split.addWidget(self._drawing)
        self._split.setStretchFactor(1, 1)
        self.empty = EmptyState("relation-many-to-one")
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._split)
        column_of(self._top_bar(), self._pages, on=self, stretch=self._pages)
        document.changed.connect(self._refresh)

    def _top_bar(self) -> QWidget:
        self.key, self.count = ElidedLabel(), ElidedLabel(tone="muted")
        self._key_icon = IconLabel("key-variant")
        self.key_button = menu_button("Change", self._fill_key_menu)
        self._judging = {
            standing: button(_VERBS[standing], partial(self._judge, standing), icon=icon)
            for standing, icon in ((Standing.CONFIRMED, "check"), (Standing.REJECTED, "close"))
        }
        adding = button("Add join…", self._add, icon="plus")
        self.query_button = button("Open as query", self._open_as_query, kind="link")
        parts = (
            self._key_icon,
            self.key,
            self.key_button,
            self.count,
            None,
            self.query_button,
            *self._judging.values(),
            adding,
        )
        bar = QWidget()
        bar.setLayout(row := row_of(*parts))
        row.setContentsMargins(PAGE_MARGIN, 8, PAGE_MARGIN, 2)
        return bar

    def _diagram_bar(self) -> QWidget:
        zooms = []
        for name, icon, factor in (
            ("Zoom out", "magnify-minus-outline", 1 / ZOOM_STEP),
            ("Zoom in", "magnify-plus-outline", ZOOM_STEP),
            ("Show all", "fit-to-screen-outline", 0.0),
        ):
            zooms.append(zoom := button("", partial(self.diagram.zoom, factor), icon=icon, kind="link"))
            zoom.setAccessibleName(name)
            zoom.setToolTip(name)
        self.save_button = menu_button("Save diagram", self.diagram.fill_save_menu)
        bar = QWidget()
        bar.setLayout(row := row_of(self.caption, *zooms, self.save_button, stretch=self.caption, spacing=4))
        row.setContentsMargins(PAGE_MARGIN, 4, PAGE_MARGIN, 0)
        return bar

    def show_dataset(self, dataset: Dataset | None) -> None:
        self._turn_to([dataset] if dataset else [], dataset.name if dataset else "", dataset)

    def show_datasets(self, datasets: Sequence[Dataset], title: str) -> None:
        self._turn_to(datasets, title, None)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _turn_to(self, datasets: Sequence[Dataset], title: str, focus: Dataset | None) -> None:
        if title != self._title:  # No verdict may fall on what was in view before.
            self.table.rows.set_items(())
            self.key_button.setEnabled(False)
        self._datasets, self._title, self._focus = datasets, title, focus
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            ids, focus = [each.id for each in self._datasets], self._focus.id if self._focus else None
            work = partial(_gathered, self._document.catalog, ids, self._title, focus)
            self._document.run(work, self._show, key=self, owner=self)

    def _show(self, shown: _Shown) -> None:
        self._book, is_new = shown.book, not self.table.rows.items
        self.table.show_items(shown.rows, lambda row: row.join.link.identity)
        self._pages.setCurrentIndex(bool(shown.rows))
        self._drawing.setVisible(bool(shown.diagram.boxes))
        self.caption.setText(shown.diagram.caption)
        self.diagram.show_diagram(shown.diagram)
        if is_new and shown.rows:
            rows = min(len(shown.rows), _ROWS_IN_VIEW * (1 if self._focus else 2)) + 0.3
            height = self.table.header().sizeHint().height() + round(rows * self.table.sizeHintForRow(0))
            self._split.setSizes([height, max(height, self._split.height() - height)])
        if any(each.studied for each in self._datasets):
            self.empty.say("No join was found", "If you know of one, add it, and it will be measured.")
        else:
            self.empty.say("Not studied yet", "A study of the rows finds the keys, and what joins to what.")
        self._show_key()
        self._enable_buttons()

    def _show_key(self) -> None:
        has_focus = self._focus is not None and self._focus.id in self._book.datasets
        key = self._book.key(self._focus.id) if self._focus and has_focus else None
        self.key.say(
            f"Key: {key_text(key)}" if key else "No primary key is known",
            "text" if key and key.standing.is_believed else "muted",
        )
        self.count.setText("" if has_focus else _count_text(self.table.rows.items))
        self.key_button.setEnabled(has_focus)
        for widget in (self._key_icon, self.key, self.key_button):
            widget.setVisible(has_focus)

    def _selected(self, standing: Standing | None) -> list[Join]:
        """Those that this verdict would change. With none selected, Confirm takes all that are likely."""
        joins = [row.join for row in self.table.selected_items()]
        if not joins and standing is Standing.CONFIRMED:
            return [row.join for row in self.table.rows.items if row.join.standing is Standing.LIKELY]
        if standing is None:
            return [join for join in joins if join.standing in _VERBS]
        return [join for join in joins if join.standing is not standing]

    def _enable_buttons(self) -> None:
        self.query_button.setVisible(bool(self.table.rows.items))
        self.query_button.setEnabled(len(self.table.selected_items()) == 1)
        for standing, judging in self._judging.items():
            judging.setVisible(bool(self.table.rows.items))
            judging.setEnabled(bool(self._selected(standing)))
        likely = 0 if self.table.selected_items() else len(self._selected(Standing.CONFIRMED))
        self._judging[Standing.CONFIRMED].setText(f"Confirm {likely:,} likely" if likely else "Confirm")

    def _judge(self, standing: Standing | None) -> None:
        joins = self._selected(standing)
        edits = [edit for join in joins for edit in self._book.judge_join(join.link, standing)]
        self._document.edit_notes(edits, f"{_VERBS[standing]} {counted(len(joins), 'join')}")

    def _open_as_query(self) -> None:
        work = partial(join_query, self._document.catalog, self.table.selected_items()[0].join.link)
        self._document.run(work, self._document.query_wanted.emit)

    def _fill_menu(self, menu: QMenu) -> None:
        menu.addAction("Open as query", self._open_as_query).setEnabled(self.query_button.isEnabled())
        menu.addSeparator()
        for standing, verb in _VERBS.items():
            title = verb if standing else "Take back my answer"
            menu.addAction(title, partial(self._judge, standing)).setEnabled(bool(self._selected(standing)))

    def _fill_key_menu(self, menu: QMenu) -> None:
        document, book, dataset = self._document, self._book, self._focus
        assert dataset
        if key := book.key(dataset.id):
            for standing, verb in _VERBS.items():
                edits = book.judge_key(dataset.id, key.fields, standing)
                title = verb if standing else "Take back my answer"
                judging = menu.addAction(title, partial(document.edit_notes, edits, f"{verb} key"))
                judging.setEnabled(bool(edits) and key.standing is not standing)
            menu.addSeparator()
        menu.addAction("Choose the columns…", lambda: KeyDialog(document, book, dataset, self).open())

    def _add(self) -> None:
        if start := next(filter(None, (self._book.datasets.get(each.id) for each in self._datasets)), None):
            JoinDialog(self._document, self._book, start, self).open()

    def _open_other_end(self, row: _ListedJoin) -> None:
        link = row.join.link
        self._document.dataset_wanted.emit(
            link.parent if self._focus and link.child == self._focus.id else link.child
        )
