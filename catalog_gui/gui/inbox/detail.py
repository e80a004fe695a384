"""What is selected in the inbox: its message, what each key would do, and its evidence."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from catalog_gui.gui.actions import corrections
from catalog_gui.gui.dialogs.note_conflicts import NoteConflictsDialog
from catalog_gui.gui.document import Document
from catalog_gui.gui.inbox.evidence import EvidenceView
from catalog_gui.gui.inbox.item_list import kind_icon
from catalog_gui.gui.inbox.items import InboxItem, InboxPart
from catalog_gui.gui.phrases import joined, shortened
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, ElidedLabel, IconLabel, Label, button, row_of
from catalog_gui.model.checks import FailedCheck, of_one_delivery
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.finding import Finding, FindingKind
from catalog_gui.model.question import Question
from catalog_gui.model.wording import counted

_REPLY_CHARACTERS, _MOST_LINKS, _MOST_NAMED = 17, 4, 10
_LONGEST_HEADLINE = 140  # More lines than two are hard to read in bold.
_QUESTION_AND_REASON = re.compile(r"((?:“[^”]*”|[^“?])*\?) (.+)", re.S)  # A name may hold a question mark.
_VIEWS = {
    FindingKind.MISSING_PERIODS: ("Show calendar", "Partitions"),
    FindingKind.STOPPED_FEED: ("Show calendar", "Partitions"),
    FindingKind.SCHEMA_DRIFT: ("Show history", "History"),
    FindingKind.TYPE_CONFLICT: ("Show history", "History"),
    FindingKind.UNUSED_RULE: ("Show rules", "Rules"),
    FindingKind.ORPHANED_NOTES: ("Show notes", "Orphans"),
}


class Reply(Enum):
    """Each key is for one part only, so that one meant for the item before does nothing."""

    ACCEPT = "Accept", "A", InboxPart.FAILURES, "Accepted", "failed check"
    YES = "Yes", "Y", InboxPart.QUESTIONS, "Answered yes to", "question"
    NO = "No", "N", InboxPart.QUESTIONS, "Answered no to", "question"
    DISMISS = "Dismiss", "D", InboxPart.FINDINGS, "Dismissed", "finding"
    REOPEN = "Reopen", "R", InboxPart.SETTLED, "Reopened", "item"

    def __init__(self, title: str, key: str, part: InboxPart, done: str, noun: str) -> None:
        self.title, self.key, self.part, self.done, self.noun = title, key, part, done, noun


_DOES = {
    Reply.ACCEPT: "The delivery is in order as it is, and later ones may be like it.",
    Reply.DISMISS: "The finding is hidden from now on, also in exports.",
    Reply.REOPEN: "This is taken back, and the item returns to the inbox if it still applies.",
}


class _ReplyButton(QPushButton):
    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click would settle the next item unseen."""


class ItemDetail(QWidget):
    replied = Signal(object)
    view_wanted = Signal(object, object, str)  # A dataset or None, a finding or None, and the view's name.

    def __init__(self, document: Document, *, is_a_tab: bool) -> None:
        super().__init__()
        self._document, self._is_a_tab = document, is_a_tab
        self._remedies: list[tuple[str, Callable[[], object]]] = []
        self.mark, self.place = IconLabel("check"), ElidedLabel(tone="muted")
        self.message = Label(wrap=True, scale=1.1)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.reason = Label(wrap=True)
        self.names = Label(tone="muted", wrap=True)
        self.evidence = EvidenceView(document, is_a_tab=is_a_tab)
        self.buttons: dict[Reply, QPushButton] = {}
        self.does = {reply: Label(wrap=True) for reply in Reply}
        self._links = [
            button("Show", partial(self.follow_link, at), kind="link") for at in range(_MOST_LINKS)
        ]
        layout = QVBoxLayout(self)
        layout.setContentsMargins(PAGE_MARGIN, 10, PAGE_MARGIN, 8)
        layout.setSpacing(8)
        layout.addLayout(row_of(self.mark, self.place, stretch=self.place, spacing=6))
        layout.addWidget(self.message)
        layout.addWidget(self.reason)
        for reply in Reply:
            each = self.buttons[reply] = _ReplyButton(f"{reply.title}  ({reply.key})")
            each.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            each.setFixedWidth(_REPLY_CHARACTERS * self.fontMetrics().averageCharWidth())
            each.clicked.connect(lambda _=False, reply=reply: self.replied.emit(reply))
            layout.addLayout(row_of(each, self.does[reply], stretch=self.does[reply], spacing=12))
        layout.addWidget(self.names)
        layout.addWidget(self.evidence, 1)
        layout.addStretch()
        layout.addLayout(row_of(*self._links, None, spacing=0))

    def show_items(self, items: Sequence[InboxItem]) -> None:
        alone = items[0] if len(items) == 1 else None
        kinds = Counter(item.kind for item in items)
        for reply in Reply:
            count = sum(number for kind, number in kinds.items() if kind.part is reply.part)
            does = self._does(reply, alone) if alone else f"For {counted(count, reply.noun)}."
            self.buttons[reply].setAccessibleDescription(does)
            self.does[reply].setText(does)
            for part in (self.buttons[reply], self.does[reply]):
                part.setVisible(count > 0)
        dataset = self._document.dataset(alone.dataset) if alone and alone.dataset else None
        where = self._document.catalog.shown_path(dataset.root, dataset.place) if dataset else ""
        self.place.setText(joined([items[0].kind.title if len(kinds) == 1 else "", where]) or "Several kinds")
        self.mark.setVisible(len(kinds) == 1)
        self.place.setVisible(bool(items))
        if items:
            self.mark.icon = kind_icon(items[0].kind)
            self.mark.update()
        several = f"{counted(len(items), 'item')} selected" if items else ""
        message = alone.message if alone else several
        parts = alone and isinstance(alone.about, Question) and _QUESTION_AND_REASON.fullmatch(message)
        self.message.setText(shortened(parts[1] if parts else message))
        self.reason.setText(shortened(parts[2]) if parts else "")
        self.reason.setVisible(bool(parts))
        (font := self.message.font()).setBold(len(self.message.text()) <= _LONGEST_HEADLINE)
        self.message.setFont(font)
        named = list(dict.fromkeys(item.name for item in items))
        more = [f"and {len(named) - _MOST_NAMED:,} more"] if len(named) > _MOST_NAMED else []
        self.names.setText("\n".join([*map(shortened, named[:_MOST_NAMED]), *more]))
        self.names.setVisible(not (alone and alone.about))
        self.evidence.show_item(alone)
        self._remedies = list(self._remedies_of(alone, dataset)) if alone else []
        for at, link in enumerate(self._links):
            link.setVisible(at < len(self._remedies))
            link.setText(self._remedies[at][0] if at < len(self._remedies) else "Show")

    def follow_link(self, place: int = 0) -> None:
        if place < len(self._remedies):
            self._remedies[place][1]()

    def _does(self, reply: Reply, item: InboxItem) -> str:
        about = item.about
        if isinstance(about, Question):
            return about.yes_does if reply is Reply.YES else about.no_does
        if isinstance(about, FailedCheck) and reply is Reply.ACCEPT:
            does = _DOES[reply] if about.file else "This is in order as it is, and no longer fails the check."
            others = len(of_one_delivery(about, self._document.catalog.failures)) - 1
            return f"{does} That also settles its {counted(others, 'other failure')}." if others > 0 else does
        return _DOES.get(reply, "")

    def _remedies_of(
        self, item: InboxItem, dataset: Dataset | None
    ) -> Iterator[tuple[str, Callable[[], object]]]:
        finding = item.about if isinstance(item.about, Finding) else None
        show = partial(self.view_wanted.emit, dataset, finding)
        if finding and finding.kind in _VIEWS:
            title, view = _VIEWS[finding.kind]
            yield title, partial(show, view)
        if finding and finding.kind is FindingKind.CONFLICTING_NOTES:
            yield "Choose…", lambda: NoteConflictsDialog(self._document, self.window()).open()
        if dataset and isinstance(item.about, FailedCheck):
            yield "Show checks", partial(show, "Checks")
        if finding and finding.files:
            yield "Show files", partial(show, "Files")
        if dataset and not self._is_a_tab:
            yield "Open the dataset", partial(show, "Schema")
        if dataset and finding and finding.related:
            yield "Merge them…", partial(self._merge, dataset, finding)

    def _merge(self, dataset: Dataset, finding: Finding) -> None:
        keys = {dataset.key, *finding.related}
        datasets = [each for each in self._document.catalog.within(dataset.root).datasets if each.key in keys]
        corrections.merge(self._document, datasets, self)
