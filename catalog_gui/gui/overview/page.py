"""The briefing on many datasets: the whole catalog, a folder, or those selected."""

from collections.abc import Set
from functools import cached_property, partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QStackedWidget, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.overview.cards import Card, NextSteps
from catalog_gui.gui.overview.dataset_table import DatasetTable
from catalog_gui.gui.widgets.notes import NoteBox
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, ElidedLabel, Label, PageFrame, row_of
from catalog_gui.model.notes import folder_subject
from catalog_gui.model.value import Value
from catalog_gui.store.notes.edits import note_text
from catalog_gui.study.briefing import Briefing, NextStep, Topic, headlines_of, next_steps

if TYPE_CHECKING:
    from catalog_gui.gui.overview.cleanup import CleanupPanel
    from catalog_gui.gui.overview.happenings import HappeningsPanel
    from catalog_gui.gui.overview.register import RegisterPanel

_List = TypeVar("_List", bound=QWidget)


class Scope(Value, frozen=True):
    """What the overview is about."""

    title: str = ""
    folder: str | None = None  # "" for all of a root or of the catalog, and None for a selection.
    subtitle: str = ""
    root: str | None = None  # The key of the folder's root. None for the whole catalog.


class Overview(PageFrame):
    inbox_wanted = Signal(object, str)  # The ids of the datasets, or None for all; and what they are called.
    tab_wanted = Signal(str, str)  # A dataset's id, and one of its tabs.
    description_wanted = Signal(str)  # A dataset's id.

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self.scope, self.briefing, self.topic = Scope(), Briefing(), Topic.DATASETS
        self.title = ElidedLabel(scale=1.5)
        self.facts = ElidedLabel(tone="muted")
        self.owner = NoteBox(document, "owner", "Owner of this folder", "Owner of this folder")
        self.owner.setToolTip("The owner of every dataset in this folder that has none of its own.")
        self.owner.setFixedWidth(190)
        self.cards = {topic: Card(topic) for topic in Topic}
        for topic, card in self.cards.items():
            card.clicked.connect(partial(self._on_card, topic))
        self.steps = NextSteps()
        self.steps.chosen.connect(self._take_step)
        self.reviewed = Label(tone="muted")
        self.reviewed.setToolTip("A dataset is reviewed once it is confirmed, deprecated or ignored.")
        self.review_bar = QProgressBar()
        self.review_bar.setTextVisible(False)
        self.review_bar.setAccessibleName("Datasets reviewed")
        self.review_bar.setFixedWidth(60)
        self.head.setSpacing(8)
        self.head.setContentsMargins(PAGE_MARGIN, 12, PAGE_MARGIN, 0)
        self.head.addLayout(row_of(self.title, self.facts, self.owner, stretch=self.facts, spacing=12))
        self.head.addLayout(row_of(*self.cards.values()))
        self.head.addLayout(row_of(self.steps, self.reviewed, self.review_bar, stretch=self.steps))
        self._lists = QStackedWidget(self)
        self.body.addWidget(self._lists, 1)
        self.datasets = self._added(DatasetTable(document, self._lists))
        self.show_briefing(self.scope, self.briefing)

    @cached_property
    def happenings(self) -> "HappeningsPanel":
        from catalog_gui.gui.overview.happenings import HappeningsPanel

        panel = self._added(HappeningsPanel(self._document, self._lists))
        panel.tab_wanted.connect(self.tab_wanted)
        return panel

    @cached_property
    def register(self) -> "RegisterPanel":
        from catalog_gui.gui.overview.register import RegisterPanel

        return self._added(RegisterPanel(self._document, self._lists))

    @cached_property
    def cleanup(self) -> "CleanupPanel":
        from catalog_gui.gui.overview.cleanup import CleanupPanel

        return self._added(CleanupPanel(self._document, self._lists))

    def show_briefing(self, scope: Scope, briefing: Briefing) -> None:
        is_elsewhere, self.scope, self.briefing = scope.title != self.scope.title, scope, briefing
        for headline in headlines_of(briefing):
            self.cards[headline.topic].show_headline(headline)
        if is_elsewhere and scope.root is not None and not self.cards[self.topic].headline.count:
            self.topic = Topic.DATASETS
        catalog, total = self._document.catalog, len(briefing.datasets)
        self.steps.show_steps(list(next_steps(briefing)))
        self.title.setText(scope.title)
        self.facts.setText(scope.subtitle)
        self.reviewed.setText(f"{briefing.reviewed:,} of {total:,} reviewed")
        self.review_bar.setMaximum(max(1, total))
        self.review_bar.setValue(briefing.reviewed)
        root = catalog.roots[0].key if len(catalog.roots) == 1 else scope.root
        subject = None if root is None or scope.folder is None else folder_subject(root, scope.folder)
        owner = next((n.value for n in catalog.notes_on(subject or "") if n.key == "owner"), "")
        self.owner.setVisible(subject is not None)
        self.owner.show_note(None if subject is None else (subject, ()), note_text(owner))
        self.show_topic(self.topic)

    def show_topic(self, topic: Topic) -> None:
        briefing, is_whole = self.briefing, self.scope.root is None
        shown: QWidget
        if topic is Topic.INBOX:
            ids: Set[str] | None = None if is_whole else {dataset.id for dataset in briefing.datasets}
            self.inbox_wanted.emit(ids, self.scope.title)
            return
        if topic is Topic.DATASETS:
            (shown := self.datasets).show_datasets(briefing.datasets, briefing.register, self.scope.title)
        elif topic is Topic.BROKEN:
            (shown := self.happenings).show_happenings(briefing.broken, briefing.news)
        elif topic is Topic.PERSONAL_DATA:
            (shown := self.register).show_register(briefing.register, briefing.unchecked, briefing.unstudied)
        else:
            candidates = briefing.copies if topic is Topic.COPIES else briefing.stale
            (shown := self.cleanup).show_candidates(
                candidates, briefing.uncompared, copies=topic is Topic.COPIES
            )
        self.topic = topic
        self._lists.setCurrentWidget(shown)
        for each, card in self.cards.items():
            card.setChecked(each is topic)

    def _added(self, panel: _List) -> _List:
        self._lists.addWidget(panel)
        return panel

    def _on_card(self, topic: Topic, _checked: bool = False) -> None:
        self.show_topic(topic)

    def _take_step(self, step: NextStep) -> None:
        if step.dataset:
            self.description_wanted.emit(step.dataset.id)
        else:
            self.show_topic(step.topic)
