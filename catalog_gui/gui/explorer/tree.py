"""The explorer's tree: datasets in their folders, or the folders as they are."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QIcon, QMouseEvent, QResizeEvent

from catalog_gui.gui import theme
from catalog_gui.gui.explorer.branches import MOST_ROWS, Branch, BranchKind, rows_to
from catalog_gui.gui.explorer.marks import Attention, RowMarks, TreeMarks
from catalog_gui.gui.phrases import KIND_TITLES, kind_text
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.model.dataset import Dataset, Status

_ROWS_SHOWN_UNASKED = 200
_ROWS_IN_VIEW = 20  # So that no root pushes another out of sight.
_MARK_WIDTH = 22
_DETAIL, _MARKS = 1, (2, 3)  # Places of columns.
_NO_MARKS = RowMarks()
_ATTENTION_ICONS: dict[Attention, tuple[str, theme.Tone]] = {
    Attention.BROKEN: ("alert-circle", "error"),
    Attention.WARNING: ("alert-outline", "warning"),
    Attention.QUESTION: ("help-circle-outline", "accent"),
    Attention.NEW: ("plus", "good"),
    Attention.CHANGED: ("circle-medium", "accent"),
    Attention.CONFIRMED: ("check", "good"),
}


class DatasetTree(ItemView[Branch]):
    def __init__(self) -> None:
        columns: list[ListColumn[Branch]] = [
            ListColumn("Name", lambda branch: branch.text, icon=_icon, tone=_tone, tooltip=_tooltip),
            ListColumn("Files", self._detail, 7, lambda branch: branch.count, tone=lambda _: "muted"),
            ListColumn(
                "Personal data",
                lambda _: "",
                1,
                icon=self._shield,
                tooltip=lambda b: self._marks_of(b).sensitive,
            ),
            ListColumn(
                "Attention", lambda _: "", 1, icon=self._attention, tooltip=lambda b: self._marks_of(b).why
            ),
        ]
        super().__init__(PagedModel(columns, lambda branch: branch.children, page=MOST_ROWS + 1), "Datasets")
        self._marks: TreeMarks = {}
        self._open: set[tuple[BranchKind, str]] = set()
        self._collapsed: set[tuple[BranchKind, str]] = set()  # By the user, so that an update leaves them so.
        self._touched = False
        self._raw = False
        self.setObjectName("datasetTree")
        self.setProperty("kind", "flush")
        self.setHeaderHidden(True)
        self.setRootIsDecorated(True)
        self.setIndentation(16)
        self.header().setMinimumSectionSize(_MARK_WIDTH)
        for column in _MARKS:
            self.header().resizeSection(column, _MARK_WIDTH)
        self.collapsed.connect(lambda index: self._note_fold(index, False))
        self.expanded.connect(lambda index: self._note_fold(index, True))
        self.rows.modelReset.connect(self._open.clear)

    def show_branches(self, branches: Sequence[Branch], marks: TreeMarks, raw: bool) -> None:
        self._marks = marks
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
        has_roots = any(branch.stands_for for branch in self.rows.items[:1])
        room = (_ROWS_IN_VIEW if has_roots else _ROWS_SHOWN_UNASKED) - len(self.rows.items)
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
        is_series = branch.kind is BranchKind.DATASET and branch.count > 1
        return f"{branch.count:,}" if self._raw or is_series or branch.kind is BranchKind.LEFT_OUT else ""

    def _marks_of(self, branch: Branch) -> RowMarks:
        """An open folder has none, since its rows show theirs."""
        identity = branch.identity()
        return _NO_MARKS if identity in self._open else self._marks.get(identity, _NO_MARKS)

    def _shield(self, branch: Branch) -> QIcon | None:
        return theme.icon("shield-account-outline") if self._marks_of(branch).sensitive else None

    def _attention(self, branch: Branch) -> QIcon | None:
        attention = self._marks_of(branch).attention
        return None if attention is None else theme.icon(*_ATTENTION_ICONS[attention])

    def _note_fold(self, index: QModelIndex, is_open: bool) -> None:
        identity = self.rows.item(index).identity()
        (self._open if is_open else self._collapsed).add(identity)
        (self._collapsed if is_open else self._open).discard(identity)


def _icon(branch: Branch) -> QIcon:
    if root := branch.stands_for:
        return theme.icon(
            "cloud-outline" if root.location.is_remote else "harddisk", "error" if root.away else "accent"
        )
    if branch.dataset:
        return theme.dataset_icon(branch.dataset)
    if branch.left_out:
        return theme.failure_icon(branch.failure)
    if branch.kind is BranchKind.WORKBOOK:
        return _icon(branch.children[0])
    if branch.kind is BranchKind.RANGE:
        return theme.icon("dots-horizontal")
    return theme.icon("folder-zip-outline" if branch.key.endswith("!") else "folder-outline")


def _tone(branch: Branch) -> theme.Tone | None:
    dataset = branch.dataset
    is_aside = dataset and (dataset.copy_of or dataset.status in (Status.DEPRECATED, Status.IGNORED))
    return "muted" if is_aside or branch.left_out else None


def _tooltip(branch: Branch) -> str:
    if root := branch.stands_for:
        return f"{root.address}\n{root.away or ''}".strip()
    if branch.dataset:
        what = kind_text(branch.dataset)
        return f"{branch.text}\nIn {what}" if branch.member else f"{what}. {branch.dataset.why}"
    if branch.kind is BranchKind.FILE:
        return f"{branch.text}\nIn no dataset: {branch.left_out[0].reason}"
    return branch.text
