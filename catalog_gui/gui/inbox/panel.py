"""The inbox at work: a key settles the selected item and moves on, while the saving follows behind."""

from collections.abc import Callable, Sequence, Set
from datetime import date
from functools import partial
from itertools import groupby
from operator import attrgetter

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QSplitter, QStackedWidget, QWidget

from catalog_gui.gui.actions import answers
from catalog_gui.gui.document import Document
from catalog_gui.gui.inbox.detail import ItemDetail, Reply
from catalog_gui.gui.inbox.item_list import InboxList
from catalog_gui.gui.inbox.items import InboxItem, InboxPart, ItemKind, inbox_items, opposite
from catalog_gui.gui.widgets.parts import (
    PAGE_MARGIN,
    ElidedLabel,
    EmptyState,
    button,
    column_of,
    frame,
    row_of,
)
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.question import Question
from catalog_gui.model.wording import counted

_KEYS = "↑ ↓ move     ← → fold     Shift or a heading selects several     Enter shows more"
_WHAT_COMES = "Failed checks, questions that the files leave open, and findings such as gaps are listed here."


class InboxPanel(QWidget):
    listed = Signal()  # `kinds` has changed.

    def __init__(self, document: Document, parent: QWidget, *, is_a_tab: bool = False) -> None:
        super().__init__(parent)
        self._document, self._is_a_tab = document, is_a_tab
        self._ids: Set[str] | None = None
        self._part: InboxPart | None = None
        self._words: Sequence[str] = ()
        self._items: list[InboxItem] | None = None  # None until they are gathered.
        self.kinds: dict[ItemKind, list[InboxItem]] = {}  # All of them, whatever the filter.
        # What the catalog does not show yet: the decisions made, and the items that Undo brought back.
        self._decided: set[str] = set()
        self._returned: dict[str, InboxItem] = {}
        self._edits = 0
        self._is_gathering = False
        self._steps: dict[int, str] = {}  # What was done here, by its place in Undo.
        self.list, self.detail = InboxList(), ItemDetail(document, is_a_tab=is_a_tab)
        self.view_wanted = self.detail.view_wanted
        self.empty = EmptyState("check-circle-outline")
        self.empty.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.last_step = ElidedLabel(_KEYS, tone="muted")
        self.undo_button = button("Undo  (U)", self._undo, kind="link")
        self._lay_out()
        self._check = QTimer(self)
        self._check.setSingleShot(True)
        self._check.timeout.connect(self._catch_up)
        self.list.picked.connect(lambda: self.detail.show_items(self.list.picked_items()))
        self.list.chosen.connect(lambda _: self.detail.follow_link())
        self.detail.replied.connect(self._reply)
        for reply in Reply:
            self.on_key(reply.key, partial(self._reply, reply))
        self.on_key("Del", partial(self._reply, Reply.DISMISS))
        self.on_key("U", self._undo)
        self.on_key("J", partial(self.list.step, True), repeats=True)
        self.on_key("K", partial(self.list.step, False), repeats=True)
        document.opened.connect(self._forget)
        document.changed.connect(self._gather)
        document.jobs.advanced.connect(self._check.start)
        document.undo_stack.indexChanged.connect(self._show_last_step)
        self._show_last_step(0)

    def _lay_out(self) -> None:
        both = QSplitter()
        both.addWidget(self.list)
        both.addWidget(self.detail)
        both.setChildrenCollapsible(False)
        both.setHandleWidth(1)
        both.setSizes([370, 590])
        both.setFocusProxy(self.list)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(both)
        self.setFocusProxy(self.empty)
        foot = frame("strip")
        foot.setLayout(row := row_of(self.last_step, self.undo_button, None))
        row.setContentsMargins(PAGE_MARGIN, 3, PAGE_MARGIN, 3)
        self.last_step.setMinimumHeight(self.undo_button.sizeHint().height())
        column_of(frame("rule"), self._pages, foot, on=self, stretch=self._pages)

    def on_key(self, key: str, act: Callable[[], object], *, repeats: bool = False) -> None:
        shortcut = QShortcut(QKeySequence(key), self)
        shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        shortcut.setAutoRepeat(repeats)
        shortcut.activated.connect(act)

    def narrow_to(self, ids: Set[str] | None) -> None:
        """None stands for the whole catalog."""
        if ids != self._ids:
            self._ids, self._items = ids, None
            self._returned.clear()
            self.list.start_over()
            self._arrange()
        self._gather()

    def filter_by(self, part: InboxPart | None, words: Sequence[str]) -> None:
        """None stands for all that is open."""
        if (part, words) != (self._part, self._words):
            self._part, self._words = part, words
            self.list.start_over()
            self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._gather()

    def _forget(self) -> None:
        self._ids = self._items = None
        for each in (self._decided, self._returned, self._steps):
            each.clear()
        self.list.start_over()
        self._arrange()

    def _gather(self) -> None:
        if not self.isVisible():
            return
        document, edits = self._document, self._edits
        is_final = not document.is_changing

        def take(items: list[InboxItem]) -> None:
            if is_final and edits == self._edits:
                self._decided, self._returned = set(), {}
            self._items = items
            self._arrange()

        def end() -> None:
            self._is_gathering = False

        self._is_gathering = True
        work = partial(inbox_items, document.catalog, self._ids, date.today(), all_findings=self._is_a_tab)
        document.run(work, take, key=self, owner=self, on_end=end)

    def _catch_up(self) -> None:
        """A decision that was refused or cancelled changes no catalog, and its item has to come back."""
        if (self._decided or self._returned) and not (self._is_gathering or self._document.is_changing):
            self._gather()

    def _arrange(self, wanted: InboxItem | None = None) -> None:
        items, decided = self._items or [], self._decided
        if self._returned and (absent := self._returned.keys() - {item.id for item in items}):
            items = sorted([*items, *(self._returned[id] for id in absent)], key=attrgetter("order"))
        if decided:
            items = [item for item in items if item.decision not in decided]
        self.kinds = {}
        for kind, alike in groupby(items, attrgetter("kind")):
            self.kinds.setdefault(kind, []).extend(alike)
        self._show(wanted)
        self.listed.emit()

    def _show(self, wanted: InboxItem | None = None) -> None:
        shown = {}
        for kind, items in self.kinds.items():
            if kind.part is self._part or (self._part is None and kind.part is not InboxPart.SETTLED):
                for word in self._words:
                    items = [item for item in items if word in item.searched]
                if items:
                    shown[kind] = items
        if self._items is None:
            self.empty.say("")
        elif self._words:
            self.empty.say("Nothing matches the filter")
        elif self._document.catalog.scanned is None:
            self.empty.say("The scan has not finished", _WHAT_COMES)
        else:
            self.empty.say("Nothing is left here" if self._part else "Nothing needs attention", _WHAT_COMES)
        if self._pages.currentIndex() != bool(shown):
            had_focus = self.isAncestorOf(QApplication.focusWidget())
            self._pages.setCurrentIndex(bool(shown))
            self.setFocusProxy(self.list if shown else self.empty)
            if had_focus:
                self.setFocus()
        self.list.show_kinds(shown, wanted)

    def _reply(self, reply: Reply) -> None:
        document = self._document
        picked = [item for item in self.list.picked_items() if item.kind.part is reply.part]
        if not picked:
            return
        decisions = {item.decision for item in picked}
        items = [
            item
            for kind in {each.kind for each in picked}
            for item in self.kinds[kind]
            if item.decision in decisions
        ]
        what = counted(len(items), reply.noun)
        done = f"{reply.done} {what}" + (
            f" of {picked[0].name}." if len(picked) == 1 and picked[0].dataset else "."
        )
        place = document.undo_stack.index() + 1

        def do() -> None:
            self._steps[place] = done
            self._decided |= decisions
            if self._returned:
                self._returned = {
                    id: each for id, each in self._returned.items() if each.decision not in decisions
                }
            self._follow(decisions, None)

        def undo() -> None:
            self._steps.pop(place, None)
            self._decided -= decisions
            self._returned.update({item.id: item for item in items if self._covers(item)})
            self._follow(decisions, picked[0])

        with document.one_step(f"{reply.title}: {what}", do, undo):
            document.edit_notes([edit for item in items for edit in item.edits], reply.title)
            if reply.part is InboxPart.QUESTIONS:
                questions = [item.about for item in items if isinstance(item.about, Question)]
                answers.answer(document, questions, reply is Reply.YES)
            elif reply is Reply.REOPEN:
                answers.take_back(document, [(i.root, opposite(i.decision)) for i in items if not i.edits])

    def _covers(self, item: InboxItem) -> bool:
        return self._ids is None or item.dataset in self._ids

    def _follow(self, decisions: Set[str], wanted: InboxItem | None) -> None:
        self._edits += 1
        if len(self._decided) > len(decisions):  # Or an item that is reopened in haste would stay hidden.
            self._decided.difference_update(map(opposite, decisions))
        self._arrange(wanted)

    def _undo(self) -> None:
        if self._document.undo_stack.index() in self._steps:
            self._document.undo_stack.undo()

    def _show_last_step(self, place: int) -> None:
        done = self._steps.get(place)
        self.last_step.setText(done or _KEYS)
        self.undo_button.setVisible(bool(done))


class DatasetInbox(InboxPanel):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(document, parent, is_a_tab=True)

    def show_dataset(self, dataset: Dataset | None) -> None:
        self.narrow_to({dataset.id} if dataset else frozenset())
