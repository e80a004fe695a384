"""The register of personal data: what was found, by risk, for the steward to accept or reject."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QMenu, QStackedWidget, QWidget

from catalog_gui.exports.targets import REGISTER
from catalog_gui.gui import theme
from catalog_gui.gui.actions.export import export_list
from catalog_gui.gui.dialogs.personal_data_rules import PersonalDataRulesDialog
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import holds_words, none_found
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, FilterBar, Label, button, column_of, frame, row_of
from catalog_gui.model.wording import counted
from catalog_gui.study.personal_data.register import (
    RISKS,
    Decision,
    RegisterEntry,
    Unchecked,
    decided,
    register_summary,
)

_NOT_CHECKED = "Not checked"
_FILTERED_AT_ONCE = 2000
_VIEWS: dict[str, tuple[Decision, ...]] = {
    "All found": ("proposed", "accepted"),
    "To review": ("proposed",),
    "Accepted": ("accepted",),
    "Rejected": ("rejected",),
    _NOT_CHECKED: (),
}
_STATUS = {"proposed": "To review", "accepted": "Masked", "rejected": "Rejected"}
_HINT = "Accepting a column tags it, and masks it in previews, profiles and extracts. No value is stored."


class RegisterPanel(QWidget):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self._entries: Sequence[RegisterEntry] = ()
        self._unchecked: Sequence[Unchecked] = ()
        columns: list[ListColumn[RegisterEntry]] = [
            ListColumn(
                "Risk",
                lambda each: each.risk.capitalize(),
                10,
                icon=lambda each: theme.risk_icon(each.risk),
                order=lambda each: RISKS.index(each.risk),
            ),
            ListColumn(
                "Dataset",
                lambda each: document.catalog.name_of(each.dataset),
                22,
                grows=True,
                tooltip=lambda each: document.catalog.shown_path(each.dataset.root, each.dataset.place),
            ),
            ListColumn("Column", lambda each: each.column, 22, grows=True, keeps_end=True),
            ListColumn("Seems to hold", lambda each: each.kind, 16),
            ListColumn("Why", lambda each: each.reason, tone=lambda _: "muted", wraps=True),
            ListColumn(
                "Folder",
                lambda each: document.catalog.path_of(each.dataset),
                22,
                tone=lambda _: "muted",
                keeps_end=True,
                room=160,
            ),
            ListColumn("Owner", lambda each: each.dataset.owner or "", 13, room=190),
            ListColumn("Rows", lambda each: f"{_rows(each):,}" if _rows(each) else "", 8, _rows, room=135),
            ListColumn(
                "Status",
                lambda each: _STATUS[each.decision],
                9,
                tone=lambda each: None if each.decision == "proposed" else "muted",
            ),
        ]
        self.table = ItemView(PagedModel(columns), "Personal data", sortable=True)
        self.table.cells.row_padding = 4
        self.table.fill_menu = self._fill_menu
        self.table.selection_changed.connect(self._explain)
        gaps: list[ListColumn[Unchecked]] = [
            ListColumn("File or folder", lambda each: each.place, 44),
            ListColumn("Why it was not checked", lambda each: each.reason),
        ]
        self.unchecked = ItemView(PagedModel(gaps), "Not checked for personal data", sortable=True)
        self.unchecked.selection_changed.connect(self._explain)
        self._pages = QStackedWidget()
        for view in (self.table, self.unchecked):
            view.setProperty("kind", "flush")
            view.chosen.connect(self._open)
            self._pages.addWidget(view)

        self.filter = FilterBar("Filter by name, kind or risk", self._refresh)
        self.view = QComboBox()
        self.view.setAccessibleName("What to show")
        self.view.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.view.addItems(list(_VIEWS))
        self.view.currentIndexChanged.connect(lambda _: self._refresh())
        self.filter.row.insertWidget(0, self.view)
        self.gaps = button(
            "", lambda: self.view.setCurrentIndex(list(_VIEWS).index(_NOT_CHECKED)), kind="link"
        )
        self.filter.row.insertWidget(2, self.gaps)
        self.rules = button("Your rules…", lambda: PersonalDataRulesDialog(document, self).open())
        self.filter.row.addWidget(self.rules)
        self.filter.row.addWidget(button("Export…", lambda: export_list(document, self, REGISTER)))
        self.reason = Label(wrap=True)
        self.reason.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.reason.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.reject = button("Reject", partial(self._decide, "rejected"))
        self.accept = button("Accept", partial(self._decide, "accepted"), kind="primary")
        foot = frame("strip")
        foot.setLayout(row := row_of(self.reason, self.reject, self.accept, stretch=self.reason))
        row.setContentsMargins(PAGE_MARGIN, 6, PAGE_MARGIN, 8)
        column_of(self.filter, self._pages, foot, on=self, stretch=self._pages)

    def show_register(
        self, entries: Sequence[RegisterEntry], unchecked: Sequence[Unchecked], unstudied: int
    ) -> None:
        self._entries, self._unchecked = entries, unchecked
        self.table.empty_text = (
            "No column to show here." if entries else none_found("personal data", unstudied)
        )
        self.table.columns.do_without(() if any(each.dataset.owner for each in entries) else ("Owner",))
        for place, (title, decisions) in enumerate(_VIEWS.items()):
            count = sum(each.decision in decisions for each in entries) if decisions else len(unchecked)
            self.view.setItemText(place, f"{title} ({count:,})")
        self._refresh()

    def _refresh(self) -> None:
        decisions, words = list(_VIEWS.values())[self.view.currentIndex()], self.filter.words
        entries, unchecked = self._entries, () if decisions else self._unchecked

        def matching() -> tuple[list[RegisterEntry], list[Unchecked]]:
            return (
                [
                    each
                    for each in entries
                    if each.decision in decisions and holds_words(_words_of(each), words)
                ],
                [each for each in unchecked if holds_words(f"{each.place} {each.reason}", words)],
            )

        self._document.jobs.cancel(self)
        if len(entries) + len(unchecked) > _FILTERED_AT_ONCE:
            self._document.run(matching, lambda found: self._show(*found), key=self, owner=self)
        else:
            self._show(*matching())

    def _show(self, entries: Sequence[RegisterEntry], gaps: Sequence[Unchecked]) -> None:
        is_register = self.view.currentIndex() != list(_VIEWS).index(_NOT_CHECKED)
        self.table.show_items(entries, lambda each: (each.dataset.id, each.field))
        self.unchecked.empty_text = (
            "Nothing matches the filter." if self._unchecked else "Everything was checked."
        )
        self.unchecked.show_items(gaps, lambda each: (each.place, each.dataset and each.dataset.id))
        self._pages.setCurrentWidget(self.table if is_register else self.unchecked)
        self.gaps.setText(f"{len(self._unchecked):,} not checked")
        self.gaps.setVisible(is_register and bool(self._unchecked))
        self._explain()

    def _targets(self, decision: Decision) -> list[RegisterEntry]:
        """Those selected. With none selected, Accept takes all in view that are to be reviewed."""
        if selected := self.table.selected_items():
            return [each for each in selected if each.decision != decision]
        return [
            each for each in self.table.rows.items if each.decision == "proposed" and decision == "accepted"
        ]

    def _explain(self) -> None:
        is_register = self._pages.currentWidget() is self.table
        selected, gaps = self.table.selected_items(), self.unchecked.selected_items()
        if not is_register:
            text = f"{gaps[0].place}\n{gaps[0].reason}" if gaps else "These may hold personal data, too."
        elif len(selected) == 1:
            entry = selected[0]
            where = f"{entry.column} in {self._document.catalog.name_and_place(entry.dataset)}"
            text = f"{where}\n{entry.reason}. The risk is {entry.risk}: {entry.why_risk}."
        else:
            text = f"{register_summary(self._entries)}\n{_HINT}" if self._entries else ""
        self.reason.setText(text)
        accepted, rejected = len(self._targets("accepted")), len(self._targets("rejected"))
        self.accept.setText(f"Accept {'' if selected else 'all '}{accepted:,}" if accepted > 1 else "Accept")
        self.reject.setText(f"Reject {rejected:,}" if rejected > 1 else "Reject")
        for each, count in ((self.accept, accepted), (self.reject, rejected)):
            each.setEnabled(count > 0)
            each.setVisible(is_register)

    def _open(self, item: RegisterEntry | Unchecked) -> None:
        if item.dataset:
            self._document.dataset_wanted.emit(item.dataset.id)

    def _fill_menu(self, menu: QMenu) -> None:
        choices: dict[str, Decision] = {
            "&Accept": "accepted",
            "&Reject": "rejected",
            "Review a&gain": "proposed",
        }
        for title, decision in choices.items():
            menu.addAction(title, partial(self._decide, decision)).setEnabled(bool(self._targets(decision)))

    def _decide(self, decision: Decision) -> None:
        edits = decided(self._targets(decision), decision)
        self._document.edit_notes(edits, "Review personal data")
        done = {"accepted": "Tagged and masked", "rejected": "Rejected", "proposed": "Reopened"}[decision]
        self._document.said.emit(f"{done} {counted(len(edits), 'column')}. Undo takes it back.")


def _words_of(entry: RegisterEntry) -> str:
    return f"{entry.risk} {entry.dataset.name} {entry.dataset.place} {entry.column} {entry.kind}"


def _rows(entry: RegisterEntry) -> int:
    return entry.dataset.row_count or entry.dataset.row_estimate or 0
