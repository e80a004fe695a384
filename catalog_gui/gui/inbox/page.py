"""The inbox of the whole catalog or of a part of it, with its filters."""

from collections.abc import Set
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QButtonGroup, QSizePolicy, QStackedWidget, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.inbox.items import InboxPart
from catalog_gui.gui.inbox.orphans import OrphansPanel
from catalog_gui.gui.inbox.panel import InboxPanel
from catalog_gui.gui.widgets.parts import ElidedLabel, PageFrame, button, row_of, search_box, toggle

OPEN, ORPHANED = "All open", "Orphaned notes"


class InboxPage(PageFrame):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self._part = OPEN
        self.title = ElidedLabel(scale=1.5)
        self.whole = button("Show all", self.narrow_to, kind="link")
        self.filter = search_box("Filter the inbox")
        self.filter.setFixedWidth(230)
        self.parts = {title: toggle(title, "segment", "") for title in (OPEN, *InboxPart, ORPHANED)}
        switch = QButtonGroup(self)
        for title, each in self.parts.items():
            switch.addButton(each)
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            each.clicked.connect(partial(self.show_part, title))
        (bar := QWidget()).setLayout(row := row_of(*self.parts.values(), None, spacing=2))
        row.setContentsMargins(0, 0, 0, 0)
        bar.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # It never widens the window.
        self.head.addLayout(row_of(self.title, self.whole, None, self.filter))
        self.head.addWidget(bar)
        self._pages = QStackedWidget(self)
        self.panel, self.orphans = InboxPanel(document, self._pages), OrphansPanel(document)
        self._pages.addWidget(self.panel)
        self._pages.addWidget(self.orphans)
        self.body.addWidget(self._pages, 1)
        self.setFocusProxy(self.panel)
        self.filter.textChanged.connect(self._apply_filters)
        self.panel.on_key("/", self.filter.setFocus)
        self.panel.listed.connect(self._count)
        document.changed.connect(self._refresh_orphans)
        self.narrow_to()

    def narrow_to(self, ids: Set[str] | None = None, name: str = "") -> None:
        self.title.setText(f"Inbox of {name}" if ids is not None else "Inbox")
        self.whole.setVisible(ids is not None)
        self.filter.clear()
        self.panel.narrow_to(ids)
        self.show_part(OPEN)

    def show_part(self, title: str, _checked: bool = False) -> None:
        self._part = title
        self.parts[title].setChecked(True)
        self._pages.setCurrentIndex(title == ORPHANED)
        self.filter.setEnabled(title != ORPHANED)
        self._apply_filters()
        self._refresh_orphans()
        self._count()
        if self.isVisible():
            self._pages.currentWidget().setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, is_typing = event.key(), self.filter.hasFocus()
        if key == Qt.Key.Key_Escape and (is_typing or self.filter.text()):
            self.filter.clear()
            self.panel.setFocus()
        elif is_typing and key in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.panel.setFocus()
        else:
            super().keyPressEvent(event)

    def _apply_filters(self) -> None:
        part = next((each for each in InboxPart if each == self._part), None)
        self.panel.filter_by(part, self.filter.text().casefold().split())

    def _refresh_orphans(self) -> None:
        if self._part == ORPHANED:
            self.orphans.refresh()
            self._count()

    def _count(self) -> None:
        counts: dict[str, int] = dict.fromkeys(self.parts, 0)
        for kind, items in self.panel.kinds.items():
            counts[kind.part] += len(items)
        counts[OPEN] = sum(counts.values()) - counts[InboxPart.SETTLED]
        counts[ORPHANED] = len(self._document.catalog.orphans)
        for title, each in self.parts.items():
            each.setText(f"{title}  {counts[title]:,}" if counts[title] else title)
            each.setVisible(bool(counts[title]) or title in (OPEN, self._part))
