"""The questions, the most consequential first, each beside its evidence and what an answer would do."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QGridLayout,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.gui import theme
from catalog_gui.gui.actions import answers
from catalog_gui.gui.document import Document
from catalog_gui.gui.inbox.evidence import EvidenceView
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import (
    PAGE_MARGIN,
    ElidedLabel,
    EmptyState,
    IconLabel,
    Label,
    button,
    row_of,
)
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.question import Question
from catalog_gui.model.settings import Answer

Item = Question | Answer
_ICON = "help-circle-outline"
_REPLY_WIDTH = 84


class QuestionStrip(QFrame):
    """The first question in one line, which leads to them all."""

    all_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "strip")
        self.message = ElidedLabel()
        self.opener = button("Answer…", self.all_wanted.emit, kind="link")
        row = row_of(
            IconLabel(_ICON, 16, "accent"), self.message, self.opener, stretch=self.message, spacing=6
        )
        row.setContentsMargins(PAGE_MARGIN, 6, PAGE_MARGIN - 6, 6)
        self.setLayout(row)
        self.hide()

    def show_questions(self, questions: Sequence[Question]) -> None:
        self.setVisible(bool(questions))
        if questions:
            self.message.setText(questions[0].message)
            self.opener.setText("Answer…" if len(questions) == 1 else f"Answer {len(questions):,} questions…")


class QuestionsPanel(QSplitter):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._place = 0  # In the list, so that an answer leads on to the next question.
        self._shown: Item | None = None
        column: ListColumn[Item] = ListColumn("Question", _asked, icon=_icon, tone=_tone, wraps=True)
        self.list = ItemView(PagedModel([column]), "Questions")
        self.list.setProperty("kind", "flush")
        self.list.setHeaderHidden(True)
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # The dataset is named last.
        self.list.cells.row_padding += 6
        self.list.selection_changed.connect(self._show_selected)
        self.message = Label(wrap=True, scale=1.1)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.evidence = EvidenceView(document)
        self.yes, self.no = (
            button("Yes", lambda: self._answer(True)),
            button("No", lambda: self._answer(False)),
        )
        self.yes_does, self.no_does = Label(tone="muted", wrap=True), Label(tone="muted", wrap=True)
        self.take_back = button("Take the answer back", self._take_back)
        self._given = EmptyState("check-circle-outline", action=self.take_back)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._question_page())
        self._pages.addWidget(self._given)
        self.addWidget(self.list)
        self.addWidget(self._pages)
        self.setChildrenCollapsible(False)
        self.setHandleWidth(1)
        self.setSizes([360, 640])
        self.setFocusProxy(self.list)
        document.jobs.advanced.connect(self._enable_replies)

    def _question_page(self) -> QWidget:
        replies = QGridLayout()
        replies.setHorizontalSpacing(12)
        replies.setColumnStretch(1, 1)
        for row, (reply, does) in enumerate(((self.yes, self.yes_does), (self.no, self.no_does))):
            reply.setFixedWidth(_REPLY_WIDTH)
            replies.addWidget(reply, row, 0)
            replies.addWidget(does, row, 1)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.setContentsMargins(PAGE_MARGIN, 12, PAGE_MARGIN, 8)
        layout.setSpacing(10)
        layout.addWidget(self.message)
        layout.addLayout(replies)
        layout.addWidget(self.evidence, 1)
        return page

    def show_questions(self, questions: Sequence[Question], given: Sequence[Answer] = ()) -> None:
        """The answered ones follow the open ones, the newest first."""
        items: list[Item] = [*questions, *reversed(given)]
        self.list.show_items(items, _key)
        self.list.setVisible(len(items) > 1)
        if items and not self.list.selectionModel().hasSelection():
            place = min(self._place, max(0, len(questions) - 1))
            self.list.reveal(self.list.rows.index_at([place]))
        self._show_selected()

    def _show_selected(self) -> None:
        if not (selected := self.list.selected_items()):
            return
        self._shown = item = selected[0]
        self._place = self.list.rows.items.index(item)
        self._pages.setCurrentIndex(isinstance(item, Answer))
        if isinstance(item, Answer):
            self._given.say(item.message, f"You answered {'yes' if item.yes else 'no'}.")
            return
        self.message.setText(item.message)
        for reply, label, does in (
            (self.yes, self.yes_does, item.yes_does),
            (self.no, self.no_does, item.no_does),
        ):
            label.setText(does)
            reply.setAccessibleDescription(does)
        self.evidence.show_question(item)

    def _enable_replies(self) -> None:
        """A second click must not answer the next question unseen, nor the same one twice."""
        for reply in (self.yes, self.no, self.take_back):
            reply.setEnabled(not self._document.is_changing)

    def _answer(self, yes: bool) -> None:
        if isinstance(self._shown, Question):
            answers.answer(self._document, self._shown, yes)

    def _take_back(self) -> None:
        if isinstance(self._shown, Answer):
            answers.take_back(self._document, self._shown)


class DatasetQuestions(QuestionsPanel):
    def show_dataset(self, dataset: Dataset | None) -> None:
        self.show_questions(self._document.catalog.questions_on(dataset) if dataset else ())


def _key(item: Item) -> tuple[bool, str]:
    return (True, item.question) if isinstance(item, Answer) else (False, item.id)


def _asked(item: Item) -> str:
    """Without what follows the question, for which the list has no room."""
    return item.message[: item.message.rfind("?") + 1] or item.message


def _icon(item: Item) -> QIcon:
    if isinstance(item, Answer):
        return theme.icon("check" if item.yes else "close")
    return theme.icon(_ICON, "accent")


def _tone(item: Item) -> theme.Tone | None:
    return "muted" if isinstance(item, Answer) else None
