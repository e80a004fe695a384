"""Sweeps the catalog for personal data, and lets the steward accept what it proposes as tags."""

from collections.abc import Generator
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QDialog, QHBoxLayout, QProgressBar, QStackedWidget, QVBoxLayout, QWidget

from catalog_gui.content.account import Account
from catalog_gui.content.sensitive.tags import Proposal, acceptance
from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import Index, ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import EmptyState, Label, button
from catalog_gui.gui.widgets.row_panel import AccountLine
from catalog_gui.gui.widgets.status_bar import show_progress
from catalog_gui.model.progress import Progress
from catalog_gui.model.wording import counted

if TYPE_CHECKING:
    from catalog_gui.study.personal_data import Sweep

_ABOUT = (
    "Judged by column names and a sample of the values; none is stored. "
    "Preview and Profile hide tagged columns until you ask."
)
_CHECK = int(Qt.ItemDataRole.CheckStateRole)


def sweep_for_sensitive_columns(document: Document, parent: QWidget) -> None:
    SensitiveDialog(document, parent).open()


class _Proposals(PagedModel[Proposal]):
    """Each has a tick, which starts set."""

    def __init__(self) -> None:
        super().__init__(
            [
                ListColumn("Dataset", lambda item: item.dataset, 24, icon=self._tick),
                ListColumn("Column", lambda item: ".".join(item.field), 22),
                ListColumn(
                    "Seems to hold",
                    lambda item: item.suspicion.kind.label,
                    19,
                    icon=lambda _: theme.icon("shield-account-outline", "warning"),
                ),
                ListColumn("Why", lambda item: item.suspicion.evidence, tone=lambda _: "muted"),
            ]
        )
        self.declined: set[Proposal] = set()

    def _tick(self, proposal: Proposal) -> QIcon:
        ticked = proposal not in self.declined
        return theme.icon("checkbox-marked", "accent") if ticked else theme.icon("checkbox-blank-outline")

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == 0 else flags

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == _CHECK and index.column() == 0:
            return Qt.CheckState.Unchecked if self.item(index) in self.declined else Qt.CheckState.Checked
        return super().data(index, role)

    def setData(self, index: Index, value: object, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if role != _CHECK or index.column() != 0:
            return False
        ticked = Qt.CheckState(value) == Qt.CheckState.Checked
        (self.declined.discard if ticked else self.declined.add)(self.item(index))
        self.dataChanged.emit(index, index)
        return True


class SensitiveDialog(QDialog):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self.setWindowTitle("Find personal data")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(940, 520)
        self.proposals = _Proposals()
        self.view = ItemView(self.proposals, "Proposed tags", sortable=True)
        self.title = Label("Looking for personal data…", scale=1.2)
        self.warning = AccountLine()
        self.warning.hide()
        self.tag = button("Tag", self._accept_ticked, kind="primary")
        self._all_or_none = button("", self._tick_all_or_none, kind="link")
        self._close = button("Cancel", self.reject)
        self._bar = QProgressBar()
        self._bar.setMaximum(0)
        self._empty = EmptyState("shield-search", "Reading a sample of each dataset")
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty)
        self._pages.addWidget(self.view)

        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 18, 20, 16)
        layout.addWidget(self.title)
        layout.addWidget(Label(_ABOUT, tone="muted", wrap=True))
        layout.addSpacing(4)
        for widget in (self._bar, self._pages, self.warning):
            layout.addWidget(widget)
        buttons = QHBoxLayout()
        buttons.addWidget(self._all_or_none)
        buttons.addStretch(1)
        buttons.addWidget(self._close)
        buttons.addWidget(self.tag)
        layout.addSpacing(4)
        layout.addLayout(buttons)

        self.proposals.dataChanged.connect(self._count)
        self._count()
        workspace, catalog = document.workspace, document.catalog

        def look() -> "Generator[Progress, None, Sweep]":
            from catalog_gui.study.personal_data import sweep

            return (yield from sweep(workspace, catalog))

        job = document.run(look(), self._show, owner=self, on_progress=self._advance, on_end=self._bar.hide)
        self.finished.connect(lambda: job.cancel())

    def _advance(self, progress: Progress) -> None:
        self._empty.hint.setText(show_progress(self._bar, progress))

    def _show(self, result: "Sweep") -> None:
        self.proposals.set_items(result.proposals)
        self.warning.show_account(Account(unread=result.unread))
        if result.proposals:
            datasets = counted(len({proposal.dataset_id for proposal in result.proposals}), "dataset")
            self.title.setText(
                f"Personal data is likely in {counted(len(result.proposals), 'column')} of {datasets}"
            )
            self._pages.setCurrentWidget(self.view)
            self.view.setFocus()
        else:
            self.title.setText("Nothing to tag")
            tagged = (
                f", beyond the {counted(result.already_tagged, 'column')} tagged before"
                if result.already_tagged
                else ""
            )
            self._empty.say(
                f"No personal data was found{tagged}",
                f"Checked: a sample of {counted(result.datasets, 'dataset')}.",
            )
            self._close.setText("Close")
        self._count()

    def _count(self) -> None:
        total = len(self.proposals.items)
        ticked = total - len(self.proposals.declined)
        self.tag.setText(f"Tag {counted(ticked, 'column')}")
        self.tag.setEnabled(ticked > 0)
        self._all_or_none.setText("Tick none" if ticked == total else "Tick all")
        for widget in (self.tag, self._all_or_none):
            widget.setVisible(total > 0)

    def _tick_all_or_none(self) -> None:
        self.proposals.declined = set() if self.proposals.declined else set(self.proposals.items)
        self.view.viewport().update()
        self._count()

    def _accept_ticked(self) -> None:
        ticked = [proposal for proposal in self.proposals.items if proposal not in self.proposals.declined]
        edits = acceptance(self._document.catalog, ticked)
        self._document.edit_notes(edits, "Tag personal data")
        self._document.said.emit(f"Tagged {counted(sum(edit.key == 'tags' for edit in edits), 'column')}.")
        self.accept()
