"""The Profile tab: statistics of each column, as a study kept them or made anew."""

from collections.abc import Generator

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QProgressBar,
    QSplitter,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.content.profile.figures import ColumnProfile, Profile
from catalog_gui.content.sensitive.tags import Proposal, acceptance
from catalog_gui.gui.dataset.profile.column_list import ColumnList, can_tag
from catalog_gui.gui.dataset.profile.details import ColumnDetails
from catalog_gui.gui.document import Document
from catalog_gui.gui.jobs import Job
from catalog_gui.gui.widgets.parts import ElidedLabel, EmptyState, button, column_of, frame
from catalog_gui.gui.widgets.row_panel import AccountLine, rows_stamp, strip_below
from catalog_gui.gui.widgets.sensitive_switch import RevealSwitch
from catalog_gui.gui.widgets.status_bar import show_progress
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.progress import Progress
from catalog_gui.model.wording import size_text, some_of

SAMPLE_ROWS = 100_000
_SAMPLE_CELLS = 5_000_000
_PROFILES_KEPT = 20
_SMALL_SIZE = 1_000_000  # A sample of less would save no time.


class ProfilePanel(QWidget):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._dataset: Dataset | None = None
        self._shown: Profile | None = None
        # By dataset id. Those made here have the values of masked columns too, so they stay in memory.
        self._profiles: dict[str, tuple[object, Profile]] = {}
        self._sought: object = None  # What a kept profile was last looked for.
        self._is_looking = False
        self._unasked: Job | None = None  # It ends when another dataset is opened.
        self._jobs: dict[str, Job] = {}
        self._problems: dict[str, str] = {}

        self.reveal = RevealSwitch()
        self.view = ColumnList(self.reveal)
        self.columns = self.view.rows
        self.details = ColumnDetails(self._tag_selected)
        self.coverage = ElidedLabel()
        self.warning = AccountLine()
        self.exact = button("Profile all rows", lambda: self._start(exact=True), kind="primary")
        self.sample = button("Profile a sample", lambda: self._start(exact=False))
        self.make_exact = button("Get exact figures", lambda: self._start(exact=True), kind="primary")
        self.cancel = button("Cancel", self._cancel)
        self.empty = EmptyState("chart-box-outline")
        self._bar = QProgressBar()
        self._bar.setFixedWidth(280)
        self._lay_out()

        self.reveal.toggled.connect(self._on_reveal)
        self.view.selectionModel().currentChanged.connect(self._show_details)
        self.details.filter_wanted.connect(self._show_rows)
        document.opened.connect(self._forget)
        self._refresh()

    def show_dataset(self, dataset: Dataset | None) -> None:
        if self._unasked and (dataset and dataset.id) != (self._dataset and self._dataset.id):
            self._unasked.cancel()
            self._unasked = self._sought = None
        self._dataset = dataset
        if self.isVisible():
            self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _lay_out(self) -> None:
        choices = QHBoxLayout()
        choices.addStretch(1)
        for choice in (self.exact, self.sample, self.cancel):
            choices.addWidget(choice)
        choices.addStretch(1)
        invitation = self.empty.layout()
        assert isinstance(invitation, QVBoxLayout)
        invitation.insertSpacing(invitation.count() - 1, 8)
        invitation.insertWidget(invitation.count() - 1, self._bar, alignment=Qt.AlignmentFlag.AlignHCenter)
        choices.setContentsMargins(0, 6, 0, 0)
        invitation.insertLayout(invitation.count() - 1, choices)
        tools = QHBoxLayout()
        tools.setContentsMargins(12, 8, 12, 8)
        tools.setSpacing(8)
        tools.addStrut(self.cancel.sizeHint().height())
        tools.addWidget(self.coverage)
        tools.addStretch(1)
        tools.addWidget(self.reveal)
        tools.addWidget(self.make_exact)
        splitter = QSplitter()
        splitter.setChildrenCollapsible(False)
        splitter.addWidget(self.view)
        splitter.addWidget(self.details)
        splitter.setSizes([7000, 3000])
        rule = frame("strip")
        rule.setFixedHeight(1)
        self._strip = strip_below(account=self.warning)
        self._figures_page = column_of(tools, rule, splitter, self._strip, on=QWidget(), stretch=splitter)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._figures_page)
        column_of(self._pages, on=self)

    def _forget(self) -> None:
        for held in (self._profiles, self._jobs, self._problems):
            held.clear()
        self._sought = None
        self.show_dataset(None)

    def _refresh(self) -> None:
        dataset = self._dataset
        stamp, profile = self._profiles.get(dataset.id, (None, None)) if dataset else (None, None)
        if (
            dataset is None
            or profile is None
            or dataset.id in self._jobs
            or stamp != rows_stamp(self._document, dataset)
            or profile.may_leak(dataset.fields)
        ):
            if dataset and dataset.id not in self._jobs and not self._document.provisional:
                self._open_unasked(dataset)
            self._invite(dataset)
            return
        self._sought = None
        self._profiles[dataset.id] = stamp, (profile := profile.titled(dataset.fields))
        self.reveal.follow(dataset.id, profile.masked_names(dataset.fields))
        self._pages.setCurrentWidget(self._figures_page)
        if profile is not self._shown:
            self._shown = profile
            self.columns.set_items(profile.columns)
            self.view.setCurrentIndex(self.columns.index(0, 0))
        self.coverage.setText(profile.coverage)
        is_partial = profile.sampled or bool(profile.account.unread)
        lacks_values = any(each.name not in self.reveal.masked for each in profile.dropped)
        self.make_exact.setText("Get exact figures" if is_partial else "Read all values")
        self.make_exact.setVisible(is_partial or lacks_values)
        self.warning.show_account(profile.account)
        self._strip.setVisible(bool(self.warning.text()))
        self.view.viewport().update()
        self._show_details()

    def _on_reveal(self, is_revealed: bool) -> None:
        if is_revealed and self._shown and self._shown.dropped:
            self._start(exact=not self._shown.sampled)
        self._refresh()

    def _open_unasked(self, dataset: Dataset) -> None:
        """The profile that a study kept, or else one that is cheap to make."""
        workspace, stamp = self._document.workspace, rows_stamp(self._document, dataset)
        if self._sought == (sought := (stamp, dataset.studied, dataset.fields)):
            return

        def look() -> tuple[Profile | None, bool, bool]:
            from catalog_gui.workspace.contents import rows

            kept = rows.studied_profile(workspace, dataset) if dataset.studied else None
            return kept, *rows.cheap_profiles(workspace, dataset)

        def take(found: tuple[Profile | None, bool, bool]) -> None:
            kept, is_small, can_sample = found
            if dataset.id in self._jobs:
                return
            # With broken rows, a study keeps the values of no column.
            lacks_values = kept and any(not (each.masked or each.suspicion) for each in kept.dropped)
            if kept and not kept.may_leak(dataset.fields) and not (lacks_values and is_small):
                self._keep(dataset, stamp, kept)
            elif (is_small or can_sample) and self._dataset and self._dataset.id == dataset.id:
                self._unasked = self._start(exact=is_small, label=None)

        def end() -> None:
            self._is_looking = False
            self.show_dataset(self._dataset)

        self._sought, self._is_looking = sought, True
        self._document.run(look, take, key=self, owner=self, on_end=end)

    def _keep(self, dataset: Dataset, stamp: object, profile: Profile) -> None:
        self._profiles.pop(dataset.id, None)
        self._profiles[dataset.id] = stamp, profile
        if len(self._profiles) > _PROFILES_KEPT:
            del self._profiles[next(iter(self._profiles))]

    def _invite(self, dataset: Dataset | None) -> None:
        self._pages.setCurrentWidget(self.empty)
        job = self._jobs.get(dataset.id) if dataset else None
        offers = dataset is not None and job is None and not self._is_looking
        self.exact.setVisible(offers)
        self.sample.setVisible(offers and dataset is not None and dataset.size > _SMALL_SIZE)
        self.cancel.setVisible(job is not None)
        self._bar.setVisible(job is not None)
        if dataset is None:
            self.empty.say("No dataset is selected", "Choose one to see figures for its columns.")
        elif job:
            self.empty.say("Reading the rows", show_progress(self._bar, job.progress or Progress("Starting")))
        elif self._is_looking:
            self.empty.say("Reading the rows")
        elif dataset.id in self._problems:
            self.empty.say("The rows can't be profiled", self._problems[dataset.id])
        else:
            hint = "Empty cells, distinct values, range and commonest values."
            self.empty.say(
                "See what the columns hold",
                f"{hint} All rows are {size_text(dataset.size)} to read."
                if dataset.size > _SMALL_SIZE
                else hint,
            )

    def _start(self, *, exact: bool, label: str | None = "Profiling") -> Job | None:
        document, dataset = self._document, self._dataset
        if dataset is None:
            return None
        workspace, stamp = document.workspace, rows_stamp(document, dataset)
        sample = None if exact else min(SAMPLE_ROWS, _SAMPLE_CELLS // max(1, len(dataset.fields)))

        def work() -> Generator[Progress, None, tuple[Profile, list[NoteEdit]]]:
            from catalog_gui.workspace.contents import rows

            profile = yield from rows.profile(workspace, dataset, sample)
            return profile, rows.type_corrections(workspace, dataset, profile)

        def take(result: tuple[Profile, list[NoteEdit]]) -> None:
            profile, corrections = result
            self._keep(dataset, stamp, profile)
            if corrections:
                document.edit_notes(corrections, "Correct types")
                types = some_of([f"{'.'.join(edit.field)} is {edit.value}" for edit in corrections])
                document.said.emit(f"Corrected from all rows of {dataset.name}: {types}")

        def fail(error: Exception) -> None:
            if isinstance(error, UserError) and dataset.id not in self._profiles:
                self._problems[dataset.id] = str(error)
            else:
                document.jobs.failed.emit(error)

        def end() -> None:
            self._jobs.pop(dataset.id, None)
            self.show_dataset(self._dataset)

        self._problems.pop(dataset.id, None)
        self._jobs[dataset.id] = document.run(
            work(),
            take,
            label=label,
            owner=self,
            on_progress=lambda _: self.show_dataset(self._dataset),
            on_error=fail,
            on_end=end,
        )
        self._refresh()
        if label:
            self.cancel.setFocus()
        return self._jobs[dataset.id]

    def _show_rows(self, condition: str) -> None:
        """All rows are searched only if the figures, too, cover them all."""
        self._document.filter_wanted.emit(condition, self._shown is not None and not self._shown.sampled)

    def _cancel(self) -> None:
        if self._dataset and (job := self._jobs.get(self._dataset.id)):
            job.cancel()

    def _selected(self) -> ColumnProfile | None:
        index = self.view.currentIndex()
        return self.columns.item(index) if index.isValid() else None

    def _show_details(self) -> None:
        column = self._selected()
        self.details.setVisible(column is not None)
        if column and self._shown:
            masked = column.name in self.reveal.masked
            self.details.show_column(
                column, self._shown.rows, masked=masked, can_tag=can_tag(column, self.reveal)
            )

    def _tag_selected(self) -> None:
        column, dataset = self._selected(), self._dataset
        if column and column.suspicion and dataset:
            proposal = Proposal(dataset.id, dataset.name, (column.name,), column.suspicion, column.type)
            self._document.edit_notes(acceptance(self._document.catalog, [proposal]), "Tag as sensitive")
