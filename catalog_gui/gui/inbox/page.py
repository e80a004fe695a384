"""The inbox: all that waits for the steward's word, in the whole catalog or in a part of it."""

from collections.abc import Sequence, Set
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.inbox.findings import FindingList
from catalog_gui.gui.inbox.orphans import OrphansPanel
from catalog_gui.gui.inbox.questions import QuestionsPanel
from catalog_gui.gui.widgets.parts import ElidedLabel, EmptyState, PageFrame, button, column_of, row_of
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.notes import DISMISSED_PREFIX, NoteEdit
from catalog_gui.model.question import Question
from catalog_gui.model.settings import Answer
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.study.briefing import SEEN_PREFIX, Found, findings_of
from catalog_gui.workspace.answers import given_answers

_TABS = ("Questions", "Findings", "Orphaned notes")


class Waiting(Value, frozen=True):
    questions: Sequence[Question] = ()
    answers: Sequence[Answer] = ()
    findings: Sequence[Found] = ()
    restorations: Sequence[NoteEdit] = ()


def waiting_in(catalog: Catalog, ids: Set[str] | None) -> Waiting:
    """None stands for the whole catalog."""
    datasets = [dataset for dataset in catalog.datasets if ids is None or dataset.id in ids]
    dismissed = (
        note
        for note in catalog.notes
        if note.key.startswith(DISMISSED_PREFIX) and not note.key.startswith(SEEN_PREFIX)
    )
    return Waiting(
        [each for each in catalog.questions if ids is None or not ids.isdisjoint(each.datasets)],
        [answer for _, answer in given_answers(catalog).values()] if ids is None else (),
        findings_of(datasets, catalog.findings if ids is None else ()),
        [NoteEdit(n.subject, (), n.key, None) for n in dismissed if ids is None or n.subject in ids],
    )


class InboxPage(PageFrame):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self._ids: Set[str] | None = None
        self._is_arriving = True
        self.waiting = Waiting()
        self.title = ElidedLabel(scale=1.5)
        self.whole = button("Show all", self.narrow_to, kind="link")
        self.head.addLayout(row_of(self.title, self.whole, None))
        self.questions = QuestionsPanel(document)
        self.findings = FindingList(document, named=True, brief=False)
        self.orphans = OrphansPanel(document)
        self.restore_button = button("", self._restore, kind="link")
        asks = "Where the files leave something open, such as whether a row is a header, you are asked here."
        finds = "Gaps in a series, schemas that drift and files that can't be read would be listed here."
        self._no_findings = EmptyState("check-circle-outline", hint=finds)
        self._questions = _either(
            EmptyState("check-circle-outline", "No open questions", asks), self.questions
        )
        self._findings = _either(self._no_findings, self.findings)
        findings = column_of(self._findings, row_of(None, self.restore_button, None), on=QWidget())
        self.tabs = QTabWidget(self)
        self.tabs.tabBar().setAccessibleName("Parts of the inbox")
        for tab, title in zip((self._questions, findings, self.orphans), _TABS, strict=True):
            self.tabs.addTab(tab, title)
        self.body.addWidget(self.tabs, 1)
        self.narrow_to()
        document.changed.connect(self._refresh)

    def narrow_to(self, ids: Set[str] | None = None, name: str = "") -> None:
        self._ids, self._is_arriving = ids, True
        self.title.setText(f"Inbox of {name}" if ids is not None else "Inbox")
        self.whole.setVisible(ids is not None)
        self._refresh()

    def show_tab(self, name: str) -> None:
        self._is_arriving = False
        self.tabs.setCurrentIndex(_TABS.index(name))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            work = partial(waiting_in, self._document.catalog, self._ids)
            self._document.run(work, self._show, key=self, owner=self)

    def _show(self, waiting: Waiting) -> None:
        self.waiting, catalog = waiting, self._document.catalog
        if self._is_arriving:
            self.show_tab("Findings" if waiting.findings and not waiting.questions else "Questions")
        # First, since Qt forgets that the titles need new room when a tab is shown or hidden.
        self.tabs.setTabVisible(_TABS.index("Orphaned notes"), bool(catalog.orphans))
        for place, listed in enumerate((waiting.questions, waiting.findings, catalog.orphans)):
            self.tabs.setTabText(place, f"{_TABS[place]} ({len(listed):,})" if listed else _TABS[place])
        self._questions.setCurrentIndex(bool(waiting.questions or waiting.answers))
        self.questions.show_questions(waiting.questions, waiting.answers)
        self._findings.setCurrentIndex(bool(waiting.findings))
        self.findings.show_findings(waiting.findings)
        self._no_findings.title.setText(
            "Nothing needs attention" if catalog.scanned else "The scan has not finished"
        )
        self.restore_button.setVisible(bool(waiting.restorations))
        self.restore_button.setText(f"Bring back {counted(len(waiting.restorations), 'dismissed finding')}")
        self.orphans.refresh()

    def _restore(self) -> None:
        self._document.edit_notes(self.waiting.restorations, "Bring back findings")


def _either(empty: QWidget, full: QWidget) -> QStackedWidget:
    pages = QStackedWidget()
    pages.addWidget(empty)
    pages.addWidget(full)
    return pages
