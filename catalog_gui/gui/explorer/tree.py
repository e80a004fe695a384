"""The explorer's tree: datasets in their folders, or the folders as they are."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QIcon, QMouseEvent, QResizeEvent

from catalog_gui.content.sensitive.tags import tagged_names
from catalog_gui.gui import theme
from catalog_gui.gui.explorer.branches import MOST_ROWS, Branch, BranchKind, rows_to
from catalog_gui.gui.inbox.findings import needing_attention, severity_icon
from catalog_gui.gui.phrases import KIND_TITLES
from catalog_gui.gui.theme import failure_icon
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.model.dataset import Dataset, Status
from catalog_gui.model.history import Change, ChangeKind

_ROWS_SHOWN_UNASKED = 200
_MARK_WIDTH = 22
_MARKS, _DETAIL = (1, 2, 3), 4  # Places of columns.


class DatasetTree(ItemView[Branch]):
    def __init__(self) -> None:
        columns: list[ListColumn[Branch]] = [
            ListColumn("Name", lambda branch: branch.text, icon=_icon, tone=_tone, tooltip=_tooltip),
            ListColumn("Personal data", lambda _: "", 1, icon=_personal_icon, tooltip=_personal_text),
            ListColumn("Change", lambda _: "", 1, icon=self._change_icon, tooltip=self._change_text),
            ListColumn("Findings", lambda _: "", 1, icon=_finding_icon, tooltip=_finding_text),
            ListColumn("Files", self._detail, 7, lambda branch: branch.count, tone=lambda _: "muted"),
        ]
        super().__init__(PagedModel(columns, lambda branch: branch.children, page=MOST_ROWS + 1), "Datasets")
        self._changes: dict[str, list[Change]] = {}
        self._collapsed: set[tuple[BranchKind, str]] = set()  # By the user, so that an update leaves them so.
        self._touched = False
        self._raw = False
        self.setObjectName("datasetTree")
        self.setProperty("kind", "flush")
        self.setHeaderHidden(True)
        self.setRootIsDecorated(True)
        self.setIndentation(16)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.header().setMinimumSectionSize(_MARK_WIDTH)
        for column in _MARKS:
            self.header().resizeSection(column, _MARK_WIDTH)
        self.collapsed.connect(lambda index: self._collapsed.add(self.rows.item(index).identity()))
        self.expanded.connect(lambda index: self._collapsed.discard(self.rows.item(index).identity()))

    def show_branches(self, branches: Sequence[Branch], changes: dict[str, list[Change]], raw: bool) -> None:
        self._changes = changes
        if raw != self._raw:
            self._raw = raw
            self.rows.set_items(())
            for column in _MARKS:
                self.setColumnHidden(column, raw)
            self._fit_detail()
        in_use = self._touched or self.selectionModel().hasSelection() or self.verticalScrollBar().value()
        if not in_use and not self.rows.renew_items(branches, Branch.identity):
            self.rows.set_items(())  # What was opened when the scan had found little may now be too much.
        if self.show_items(branches, Branch.identity):
            self._expand_what_fits()

    def select_dataset(self, dataset: Dataset) -> bool:
        rows = rows_to(self.rows.items, dataset)
        if rows:
            self.reveal(self.rows.index_at(rows))
        return bool(rows)

    def scroll_to_dataset(self, dataset: Dataset) -> None:
        if rows := rows_to(self.rows.items, dataset):
            self._touched = True
            self.scrollTo(self.rows.index_at(rows), self.ScrollHint.PositionAtCenter)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._touched = True
        super().mousePressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_detail()

    def _fit_detail(self) -> None:
        widest = max((branch.count for branch in self.rows.items), default=0)
        counts = self.fontMetrics().horizontalAdvance(f"{max(widest, 100):,}") + 14
        self.header().resizeSection(_DETAIL, self.width() // 3 if self._raw else counts)

    def _expand_what_fits(self) -> None:
        """Level by level. Raw folders stay shut, unless they are few, as after a search."""
        self._fit_detail()
        room = _ROWS_SHOWN_UNASKED - len(self.rows.items)
        if self._raw and sum(branch.count for branch in self.rows.items) > _ROWS_SHOWN_UNASKED // 10:
            return
        level = [QModelIndex()]
        while level:
            below = [
                (parent, row, len(branch.children))
                for parent in level
                for row, branch in enumerate(self.rows.items_under(parent))
                if branch.children and branch.identity() not in self._collapsed
            ]
            room -= sum(size for _, _, size in below)
            if room < 0 and len(below) > 1:  # To open only some of a level would look like chance.
                break
            level = [self.rows.index(row, 0, parent) for parent, row, _ in below]
            for index in level:
                self.expand(index)

    def _detail(self, branch: Branch) -> str:
        if branch.kind is BranchKind.FILE:
            return branch.dataset.name if branch.dataset else KIND_TITLES[branch.left_out[0].kind].lower()
        return (
            f"{branch.count:,}"
            if self._raw or branch.kind in (BranchKind.DATASET, BranchKind.LEFT_OUT)
            else ""
        )

    def _change_icon(self, branch: Branch) -> QIcon | None:
        if branch.kind is not BranchKind.DATASET or branch.dataset is None:
            return None
        if changes := self._changes.get(branch.key):
            if changes[0].kind is ChangeKind.DATASET_ADDED:
                return theme.icon("plus-circle", "good")
            return theme.icon("pencil-circle", "error" if any(c.breaking for c in changes) else "accent")
        return theme.icon("check", "good") if branch.dataset.status is Status.CONFIRMED else None

    def _change_text(self, branch: Branch) -> str:
        if changes := self._changes.get(branch.key):
            return "\n".join(["Since the scan before:", *(change.message for change in changes[:10])])
        return "Confirmed" if self._change_icon(branch) else ""


def _icon(branch: Branch) -> QIcon:
    if branch.dataset:
        return theme.format_icon(branch.dataset.format)
    if branch.left_out:
        return failure_icon(branch.failure)
    if branch.kind is BranchKind.RANGE:
        return theme.icon("dots-horizontal")
    return theme.icon("folder-zip-outline" if branch.key.endswith("!") else "folder-outline")


def _tone(branch: Branch) -> theme.Tone | None:
    retired = branch.dataset is not None and branch.dataset.status in (Status.DEPRECATED, Status.IGNORED)
    return "muted" if retired or branch.left_out else None


def _tooltip(branch: Branch) -> str:
    if branch.dataset:
        what = f"{theme.format_name(branch.dataset.format)} dataset {branch.dataset.name}"
        return f"{branch.text}\nIn the {what}" if branch.member else f"{what}\n{branch.dataset.why}"
    if branch.kind is BranchKind.FILE:
        return f"{branch.text}\nIn no dataset: {branch.left_out[0].reason}"
    return branch.text


def _finding_icon(branch: Branch) -> QIcon | None:
    findings = needing_attention(branch.dataset) if branch.dataset else ()
    return severity_icon(min(findings, key=lambda finding: finding.urgency).severity) if findings else None


def _finding_text(branch: Branch) -> str:
    return "\n".join(finding.message for finding in branch.dataset.findings[:10]) if branch.dataset else ""


def _personal_icon(branch: Branch) -> QIcon | None:
    return theme.icon("shield-account-outline") if _personal_text(branch) else None


def _personal_text(branch: Branch) -> str:
    names = tagged_names(branch.dataset.fields) if branch.dataset else []
    return f"Tagged as sensitive: {', '.join(sorted(names)[:20])}" if names else ""
