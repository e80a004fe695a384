"""Many datasets at a glance: the whole catalog, a folder, or those selected."""

import time
from collections.abc import Sequence

from PySide6.QtWidgets import QProgressBar, QStackedWidget, QTabWidget, QVBoxLayout, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.inbox.findings import FindingList, Found, findings_of
from catalog_gui.gui.inbox.questions import QuestionsPanel, QuestionStrip
from catalog_gui.gui.joins.panel import JoinsPanel
from catalog_gui.gui.overview.cleanup import CleanupPanel
from catalog_gui.gui.overview.dataset_table import DatasetTable
from catalog_gui.gui.overview.orphans import OrphansPanel
from catalog_gui.gui.overview.register import RegisterPanel
from catalog_gui.gui.overview.treemap import Treemap
from catalog_gui.gui.phrases import file_count, joined, root_text
from catalog_gui.gui.widgets.notes import NoteBox
from catalog_gui.gui.widgets.parts import ElidedLabel, EmptyState, Label, PageFrame, button, row_of
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Status, total_size
from catalog_gui.model.notes import DISMISSED_PREFIX, FOLDER_PREFIX, NoteEdit
from catalog_gui.model.question import Question
from catalog_gui.model.settings import Answer
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, size_text
from catalog_gui.store.notes.edits import note_text
from catalog_gui.study.cleanup import Candidate, cleanup_list
from catalog_gui.study.personal_data.register import RegisterEntry, Unchecked, register_of, unchecked_in

TABS = ("Datasets", "Treemap", "Joins", "Questions", "Findings", "Personal data", "Clean-up", "Orphans")


class Summary(Value, frozen=True):
    title: str = ""
    folder: str | None = None  # "" for the whole catalog, and None for a selection.
    datasets: Sequence[Dataset] = ()
    facts: str = ""
    reviewed: int = 0
    questions: Sequence[Question] = ()
    answers: Sequence[Answer] = ()
    findings: Sequence[Found] = ()
    register: Sequence[RegisterEntry] = ()
    unchecked: Sequence[Unchecked] = ()
    cleanup: Sequence[Candidate] = ()
    restorations: Sequence[NoteEdit] = ()
    owner: str = ""


def summary_of(catalog: Catalog, datasets: Sequence[Dataset], folder: str | None) -> Summary:
    """Slow for a large catalog, so it is for a worker thread."""
    whole = folder == ""
    sheets = {path for dataset in datasets if dataset.sheet for path in dataset.files}
    files = len(sheets) + sum(file_count(dataset) for dataset in datasets if not dataset.sheet)
    facts = [
        counted(len(datasets), "dataset"),
        counted(files, "file"),
        size_text(total_size(datasets)),
        f"{counted(len(catalog.unassigned), 'file')} in no dataset" if whole and catalog.unassigned else "",
    ]
    ids = {dataset.id for dataset in datasets}
    dismissed = [
        n for n in catalog.notes if n.key.startswith(DISMISSED_PREFIX) and (whole or n.subject in ids)
    ]
    owners = (n.value for n in catalog.notes if n.subject == f"{FOLDER_PREFIX}{folder}" and n.key == "owner")
    return Summary(
        title=catalog.name if whole else folder or f"{counted(len(datasets), 'dataset')} selected",
        folder=folder,
        datasets=datasets,
        facts=joined(facts),
        reviewed=sum(dataset.status is not Status.NEW for dataset in datasets),
        questions=[each for each in catalog.questions if whole or not ids.isdisjoint(each.datasets)],
        answers=catalog.settings.answers if whole else (),
        findings=findings_of(datasets, catalog.findings if whole else ()),
        register=register_of(catalog, datasets),
        unchecked=unchecked_in(catalog, datasets, folder),
        cleanup=[each for each in cleanup_list(catalog, time.time_ns()) if each.dataset.id in ids],
        restorations=[NoteEdit(note.subject, (), note.key, None) for note in dismissed],
        owner=note_text(next(owners, "")),
    )


class Overview(PageFrame):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self.summary = Summary()
        self.title = ElidedLabel(scale=1.5)
        self.root = ElidedLabel(tone="muted")
        self.facts = ElidedLabel(tone="muted")
        self.reviewed = Label()
        self.review_bar = QProgressBar()
        self.review_bar.setTextVisible(False)
        self.review_bar.setAccessibleName("Datasets reviewed")
        self.review_bar.setFixedWidth(120)
        self.owner = NoteBox(document, "owner", "Owner of this folder", "Owner of this folder")
        self.owner.setToolTip("The owner of every dataset in this folder that has none of its own.")
        self.owner.setFixedWidth(190)
        self.head.addLayout(row_of(self.title, self.root, self.owner, stretch=self.root, spacing=12))
        self.head.addLayout(row_of(self.facts, self.reviewed, self.review_bar, stretch=self.facts))

        self.datasets = DatasetTable(document)
        self.treemap = Treemap()
        self.treemap.chosen.connect(lambda dataset: document.dataset_wanted.emit(dataset.id))
        self.joins = JoinsPanel(document)
        self.question = QuestionStrip()
        self.question.all_wanted.connect(lambda: self.show_tab("Questions"))
        self.questions = QuestionsPanel(document)
        self.findings = FindingList(document, named=True, brief=True)
        self.findings.all_wanted.connect(lambda: self.show_tab("Findings"))
        self.all_findings = FindingList(document, named=True, brief=False)
        self.register = RegisterPanel(document)
        self.cleanup = CleanupPanel(document)
        self.orphans = OrphansPanel(document)
        self.tabs = QTabWidget(self)
        self.tabs.tabBar().setAccessibleName("Views of the overview")
        self.tabs.addTab(self.datasets, "Datasets")
        self.tabs.addTab(self.treemap, "Treemap")
        self.tabs.addTab(self.joins, "Joins")
        self.tabs.addTab(self._questions_tab(), "Questions")
        self.tabs.addTab(self._findings_tab(), "Findings")
        self.tabs.addTab(self.register, "Personal data")
        self.tabs.addTab(self.cleanup, "Clean-up")
        self.tabs.addTab(self.orphans, "Orphaned notes")
        self.tabs.currentChanged.connect(lambda _: self._show_tab_content())
        self.body.addWidget(self.tabs, 1)
        self.body.addWidget(self.question)
        self.body.addWidget(self.findings)
        self.show_summary(self.summary)

    def _questions_tab(self) -> QWidget:
        hint = "Where the files leave something open, such as whether a row is a header, you are asked here."
        self._questions_pages = QStackedWidget()
        self._questions_pages.addWidget(EmptyState("check-circle-outline", "No open questions", hint))
        self._questions_pages.addWidget(self.questions)
        return self._questions_pages

    def _findings_tab(self) -> QWidget:
        hint = "Gaps in a series, schemas that drift and files that can't be read would be listed here."
        self._findings_pages = QStackedWidget()
        self._no_findings = EmptyState("check-circle-outline", hint=hint)
        self._findings_pages.addWidget(self._no_findings)
        self._findings_pages.addWidget(self.all_findings)
        self.restore_button = button("", self._restore, kind="link")
        tab = QWidget()
        layout = QVBoxLayout(tab)
        layout.setContentsMargins(0, 4, 0, 4)
        layout.addWidget(self._findings_pages, 1)
        layout.addLayout(row_of(None, self.restore_button, None))
        return tab

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(TABS.index(name))

    def show_summary(self, summary: Summary) -> None:
        is_elsewhere, self.summary = summary.title != self.summary.title, summary
        listed = {
            "Questions": len(summary.questions),
            "Findings": len(summary.findings),
            "Personal data": sum(each.decision != "rejected" for each in summary.register),
            "Clean-up": len(summary.cleanup),
        }
        if is_elsewhere and summary.folder != "" and not listed.get(TABS[self.tabs.currentIndex()], True):
            self.show_tab("Datasets")
        catalog, total = self._document.catalog, len(summary.datasets)
        self.title.setText(summary.title)
        self.root.setText(root_text(catalog.root) if summary.folder == "" else "")
        self.facts.setText(summary.facts)
        self.reviewed.setText(f"{summary.reviewed:,} of {total:,} reviewed")
        self.review_bar.setMaximum(max(1, total))
        self.review_bar.setValue(summary.reviewed)
        self.owner.setVisible(summary.folder is not None)
        place = None if summary.folder is None else (FOLDER_PREFIX + summary.folder, ())
        self.owner.show_note(place, summary.owner)
        # First, since Qt forgets that the titles need new room when a tab is shown or hidden.
        self.tabs.setTabVisible(TABS.index("Orphans"), bool(catalog.orphans))
        self.tabs.setTabVisible(TABS.index("Clean-up"), bool(summary.cleanup))
        for title, count in listed.items():
            self.tabs.setTabText(TABS.index(title), f"{title} ({count:,})" if count else title)
        self.tabs.setTabText(TABS.index("Orphans"), f"Orphaned notes ({len(catalog.orphans):,})")
        self.datasets.show_datasets(summary.datasets)
        self.treemap.show_datasets(summary.datasets)
        self.joins.show_datasets(summary.datasets, summary.title)
        self.orphans.refresh()
        self._show_tab_content()

    def _show_tab_content(self) -> None:
        summary, tab = self.summary, TABS[self.tabs.currentIndex()]
        (self.all_findings if tab == "Findings" else self.findings).show_findings(summary.findings)
        self.findings.setVisible(bool(summary.findings) and tab == "Datasets")
        self.question.show_questions(summary.questions if tab == "Datasets" else ())
        self._questions_pages.setCurrentIndex(bool(summary.questions or summary.answers))
        if tab == "Questions":
            self.questions.show_questions(summary.questions, summary.answers)
        if tab == "Personal data":
            self.register.show_register(summary.register, summary.unchecked)
        if tab == "Clean-up":
            self.cleanup.show_candidates(summary.cleanup, of_all=summary.folder == "")
        self._findings_pages.setCurrentIndex(bool(summary.findings))
        scanned = self._document.catalog.scanned
        self._no_findings.title.setText("Nothing needs attention" if scanned else "The scan has not finished")
        self.restore_button.setVisible(bool(summary.restorations))
        self.restore_button.setText(f"Bring back {counted(len(summary.restorations), 'dismissed finding')}")

    def _restore(self) -> None:
        self._document.edit_notes(self.summary.restorations, "Bring back findings")
