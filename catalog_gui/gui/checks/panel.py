"""The Checks tab: a dataset's failures with their figures, the steward's checks, and proposals for more."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QWidget

from catalog_gui.checks import own
from catalog_gui.checks.deliveries import COMPARED_WITH, manner_of
from catalog_gui.checks.sketch import sensitive_names
from catalog_gui.gui import theme
from catalog_gui.gui.actions.catalog import awaits_a_bad_day, deliver_to_sample
from catalog_gui.gui.checks.background import BackgroundChecks
from catalog_gui.gui.checks.chart import ComparisonChart
from catalog_gui.gui.checks.dialog import CheckDialog
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, ElidedLabel, Label, button, column_of, row_of
from catalog_gui.model.checks import UNCHECKED, FailedCheck, acceptance, of_one_delivery
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.settings import Check
from catalog_gui.model.wording import counted
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.workspace.contents.rows import studied_profile
from catalog_gui.workspace.workspace import Workspace

_FAILURES_IN_VIEW = 3
_JUDGED = {
    "dated": f"Each new period's files are compared with the {COMPARED_WITH} periods before.",
    "file by file": f"Each new file is compared with the {COMPARED_WITH} before it.",
    "in place": "When its files are replaced, they are compared with the earlier ones.",
}
_LOOKS: dict[str, tuple[str, theme.Tone]] = {
    "Fails": ("alert-circle", "error"),
    "In force": ("check-circle", "good"),
    "Proposed": ("plus-circle-outline", "muted"),
}


class _ListedCheck(NamedTuple):
    check: Check
    text: str
    state: str


def _listed(workspace: Workspace, dataset: Dataset) -> list[_ListedCheck]:
    catalog, hidden = workspace.catalog, sensitive_names(dataset)
    failures = [each for each in catalog.failures if each.dataset == dataset.id]

    def listed(check: Check) -> _ListedCheck:
        text = own.demand(check, with_values=hidden.isdisjoint(check.columns))
        return _ListedCheck(
            check, text, "Fails" if any(own.is_of(each, check) for each in failures) else "In force"
        )

    proposed = own.proposals(catalog, dataset, studied_profile(workspace, dataset))
    return [
        *map(listed, own.checks_of(catalog, dataset)),
        *(_ListedCheck(each, own.demand(each), "Proposed") for each in proposed),
    ]


_FAILURE_COLUMNS: list[ListColumn[FailedCheck]] = [
    ListColumn("Failure", lambda each: each.message, icon=lambda _: theme.icon(*_LOOKS["Fails"]), wraps=True)
]
_CHECK_COLUMNS: list[ListColumn[_ListedCheck]] = [
    ListColumn(
        "Each delivery must hold to this",
        lambda row: row.text,
        icon=lambda row: theme.icon(*_LOOKS[row.state]),
        tone=lambda row: "muted" if row.state == "Proposed" else "text",
    ),
    ListColumn("Status", lambda row: row.state, 12, tone=lambda row: _LOOKS[row.state][1]),
]


class ChecksPanel(QWidget):
    """It works only while it is in view."""

    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._dataset: Dataset | None = None
        found = document.findChild(BackgroundChecks)
        self._checks = found if isinstance(found, BackgroundChecks) else BackgroundChecks(document)
        self.verdict, self.how = Label(scale=1.05), ElidedLabel(tone="muted")
        self.failures = ItemView(PagedModel(_FAILURE_COLUMNS), "Failures")
        self.failures.setHeaderHidden(True)
        self.failures.selection_changed.connect(self._show_selection)
        self.chart = ComparisonChart()
        self.table = ItemView(PagedModel(_CHECK_COLUMNS), "Your checks")
        self.table.fill_menu = self._fill_menu
        self.table.selection_changed.connect(self._show_selection)
        self.table.chosen.connect(lambda row: self._edit(row.check))
        self.hint = ElidedLabel(tone="muted")
        self.accept_button = button("Accept delivery", self._accept, icon="check")
        self.accept_button.setToolTip("It is in order as it is, and later ones may be like it.")
        self.sample_button = button(
            "Deliver a bad day", partial(deliver_to_sample, document), icon="truck-outline"
        )
        self.check_button = button("Check now", self._checks.check_now, icon="refresh")
        self.add_button = button("Add", self._add, icon="plus")
        self.remove_button = button("Remove", self._remove, icon="close")
        self.new_button = button("New check…", partial(self._edit, None))
        top = row_of(
            self.verdict,
            self.how,
            self.sample_button,
            self.accept_button,
            self.check_button,
            stretch=self.how,
        )
        middle = row_of(
            Label("Your checks", scale=1.05),
            self.hint,
            self.add_button,
            self.remove_button,
            self.new_button,
            stretch=self.hint,
        )
        chart = row_of(self.chart)
        for row in (top, chart, middle):
            row.setContentsMargins(PAGE_MARGIN, 8, PAGE_MARGIN, 2)
        for view in (self.failures, self.table):
            view.setProperty("kind", "flush")
        column_of(top, self.failures, chart, middle, self.table, on=self, stretch=self.table)
        for signal in (document.changed, document.scanning_changed, self._checks.running_changed):
            signal.connect(self._refresh)

    def show_dataset(self, dataset: Dataset | None) -> None:
        if not (dataset and self._dataset and dataset.id == self._dataset.id):
            self.table.rows.set_items(())  # No click may fall on what was in view before.
            self._document.jobs.cancel("check dialog")
        self._dataset = dataset
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def _refresh(self) -> None:
        document = self._document
        dataset = self._dataset and document.dataset(self._dataset.id)
        if not self.isVisible() or not dataset:
            return
        self._dataset = dataset
        failures = [each for each in reversed(document.catalog.failures) if each.dataset == dataset.id]
        self.failures.show_items(failures, lambda each: each.id)
        self.failures.setVisible(bool(failures))
        if failures:
            rows = min(len(failures), _FAILURES_IN_VIEW + 0.5)
            self.failures.setFixedHeight(round(rows * self.failures.sizeHintForRow(0)) + 4)
            if not self.failures.selected_items():
                self.failures.reveal(self.failures.rows.index(0, 0))
        self._show_verdict(dataset, len(failures))
        self._show_selection()
        document.run(partial(_listed, document.workspace, dataset), self._show_checks, key=self, owner=self)

    def _show_verdict(self, dataset: Dataset, failures: int) -> None:
        is_busy, is_off = self._document.scanning or self._checks.is_running, dataset.status in UNCHECKED
        verdict = "Not checked" if is_off else "Checking…" if is_busy else "No failure"
        self.verdict.say(
            counted(failures, "failure") if failures else verdict, "error" if failures else "text"
        )
        how = _JUDGED[manner_of(dataset)]
        if is_off:
            how = f"This dataset is {dataset.status}."
        elif failures:
            how = "Replace the file, or accept it as it is."
        elif self._document.catalog.root_of(dataset).location.is_remote:
            how = "A bucket is checked when you ask, or by its schedule."
        self.how.setText(how)
        self.accept_button.setVisible(bool(failures))
        self.check_button.setEnabled(not is_busy)
        self.sample_button.setVisible(
            not failures and not is_busy and awaits_a_bad_day(self._document, dataset)
        )

    def _show_checks(self, rows: list[_ListedCheck]) -> None:
        self.table.show_items(rows, lambda row: row.check)
        is_studied = self._dataset is not None and self._dataset.studied is not None
        hint = (
            "Select the proposals that you want, and add them."
            if any(r.state == "Proposed" for r in rows)
            else ""
        )
        self.hint.setText(hint if is_studied else "More are proposed once the rows have been studied.")
        self._show_selection()

    def _show_selection(self) -> None:
        failures = self.failures.selected_items()
        self.chart.show_comparison(failures[0].comparison if failures else None)
        self.accept_button.setEnabled(bool(failures))
        self.add_button.setEnabled(bool(self._selected(proposed=True)))
        self.remove_button.setEnabled(bool(self._selected(proposed=False)))

    def _selected(self, *, proposed: bool) -> list[Check]:
        return [row.check for row in self.table.selected_items() if (row.state == "Proposed") == proposed]

    def _fill_menu(self, menu: QMenu) -> None:
        menu.addAction("Add", self._add).setEnabled(self.add_button.isEnabled())
        menu.addAction("Change…", partial(self._edit, self.table.selected_items()[0].check))
        menu.addAction("Remove", self._remove).setEnabled(self.remove_button.isEnabled())

    def _accept(self) -> None:
        among = self._document.catalog.failures
        failures = [each for one in self.failures.selected_items() for each in of_one_delivery(one, among)]
        self._document.edit_notes(acceptance(failures), "Accept delivery")

    def _add(self) -> None:
        checks = self._selected(proposed=True)
        self._change((), checks, f"Add {counted(len(checks), 'check')}")

    def _remove(self) -> None:
        checks = self._selected(proposed=False)
        self._change(checks, (), f"Remove {counted(len(checks), 'check')}")

    def _edit(self, old: Check | None) -> None:
        def save(new: Check) -> None:
            self._change([old] if old else (), [new], "Change check" if old else "Add check")

        if dataset := self._dataset:
            catalog = self._document.catalog
            self._document.run(
                lambda: own.join_checks(KeyBook(catalog), dataset),
                lambda joins: CheckDialog(dataset, old, joins, save, self).open(),
                key="check dialog",
                owner=self,
            )

    def _change(self, removed: Sequence[Check], added: Sequence[Check], label: str) -> None:
        assert self._dataset
        root = self._dataset.root
        settings = self._document.settings_of(root)
        checks = dict.fromkeys((*(each for each in settings.checks if each not in removed), *added))
        self._document.apply_settings(replace(settings, checks=tuple(checks)), label, root=root)
