"""The entities and files that an expression gives, with what each qualifier took from each path."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter
from PySide6.QtWidgets import QGraphicsOpacityEffect, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from catalog_gui.gui import theme
from catalog_gui.gui.item_view import ItemView
from catalog_gui.gui.paged_model import Column, Index, PagedModel
from catalog_gui.gui.pattern_expression import ROLE_COLORS, TINT, code_font
from catalog_gui.model.wording import counted
from catalog_gui.patterns.trial import Entity, Offer, Result

_MOST_FILES_UNFOLDED = 40
_GAP = 14
_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine


@dataclass(frozen=True)
class Leftovers:
    """Files that are in no entity."""

    name: str
    files: Sequence[int]
    icon: str
    were_tried: bool = False


Row = Entity | Leftovers | int  # A number is a file's place among the paths.


def summary_of(result: Result) -> str:
    parts = [f"{result.matched_count:,} matched", f"{len(result.unmatched):,} unmatched"]
    if result.explainer:
        parts.insert(0, counted(result.entity_count, "entity", "entities"))
    parts += [f"{len(files):,} taken by {taker}" for taker, files in result.offer.taken.items()]
    return " · ".join(parts if result.complete else [*parts, "still counting…"])


def _schemas(row: Row) -> str:
    return counted(row.schema_count, "schema") if isinstance(row, Entity) and row.schema_count else ""


def _is_mixed(row: Row) -> bool:
    return isinstance(row, Entity) and row.mixes_unlike_schemas


class MatchView(ItemView[Row]):
    def __init__(self) -> None:
        columns: list[Column[Row]] = [
            Column("Entity or file", self._text, tooltip=self._tooltip),
            Column(
                "Files",
                lambda row: "" if isinstance(row, int) else counted(len(row.files), "file"),
                width=14,
                number=lambda row: 0 if isinstance(row, int) else len(row.files),
                tone=lambda _: "muted",
            ),
            Column(
                "Schemas",
                _schemas,
                width=15,
                icon=lambda row: theme.icon("alert-outline", "warning") if _is_mixed(row) else None,
                tone=lambda row: "warning" if _is_mixed(row) else "muted",
                tooltip=lambda row: "These files have unlike columns." if _is_mixed(row) else "",
            ),
        ]
        super().__init__(
            PagedModel(columns, lambda row: () if isinstance(row, int) else row.files), "Matches"
        )
        self.result = Result(Offer())
        self.setObjectName("matchView")
        self.setRootIsDecorated(True)
        self.setHeaderHidden(True)
        self.setItemDelegateForColumn(0, _PathDelegate(self))
        self._dimming = QGraphicsOpacityEffect(self)
        self._dimming.setOpacity(0.45)
        self.setGraphicsEffect(self._dimming)
        self.set_dimmed(False)

    @property
    def dimmed(self) -> bool:
        return self._dimming.isEnabled()

    def set_dimmed(self, dimmed: bool) -> None:
        self._dimming.setEnabled(dimmed)

    def show_result(self, result: Result) -> None:
        self.result = result
        offer = result.offer
        leftovers = [
            Leftovers(f"Taken by {taker}", files, "lock-outline") for taker, files in offer.taken.items()
        ]
        leftovers.append(Leftovers("Housekeeping, which no pattern sees", offer.housekeeping, "broom"))
        leftovers.append(Leftovers("Unmatched", result.unmatched, "file-question-outline", were_tried=True))
        rows: list[Row] = [*result.entities, *(group for group in leftovers if group.files)]
        self.rows.set_items(rows)
        unfold = result.matched_count <= _MOST_FILES_UNFOLDED or len(rows) == 1
        for place in range(len(result.entities) if unfold else 0):
            self.expand(self.rows.index(place, 0))
        if result.unmatched and len(rows) <= self.rows.rowCount():
            self.expand(self.rows.index(len(rows) - 1, 0))
        self.set_dimmed(False)

    def show_unmatched(self) -> None:
        index = self.rows.index_at([len(self.rows.items) - 1])
        self.expand(index)
        self.scrollTo(index, self.ScrollHint.PositionAtTop)

    def path_at(self, place: int) -> str:
        """As the expression sees it."""
        return self.result.prefix + self.result.offer.files.paths[place]

    def selected_files(self) -> list[Sequence[int]]:
        return [[row] if isinstance(row, int) else row.files for row in self.selected_items()]

    def _text(self, row: Row) -> str:
        return self.path_at(row) if isinstance(row, int) else row.name

    def _tooltip(self, row: Row) -> str:
        return self.path_at(row) if isinstance(row, int) else f"{row.name}\n{self.path_at(row.files[0])}"


class _PathDelegate(QStyledItemDelegate):
    def __init__(self, view: MatchView) -> None:
        super().__init__(view)
        self._view = view
        self._code = code_font(0.95)
        self._metrics = QFontMetrics(self._code)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(200, self._view.fontMetrics().height() + 8)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view = self._view
        view.style().drawPrimitive(QStyle.PrimitiveElement.PE_PanelItemViewItem, option, painter, view)
        row = view.rows.item(index)
        area = view.visualRect(index).adjusted(3, 0, -3, 0)
        painter.save()
        painter.setClipRect(area.adjusted(-3, 0, 0, 0))
        if isinstance(row, int):
            self._paint_path(painter, area, row, view.rows.item(index.parent()), "text")
        else:
            area.setLeft(self._paint_title(painter, area, row) + _GAP)
            if isinstance(row, Entity) and not view.isExpanded(index):  # One file stands for the rest.
                self._paint_path(painter, area, row.files[0], row, "muted")
        painter.restore()

    def _paint_title(self, painter: QPainter, area: QRect, group: Entity | Leftovers) -> int:
        is_entity = isinstance(group, Entity)
        icon = theme.icon(group.icon) if isinstance(group, Leftovers) else theme.icon("table", "good")
        icon.paint(painter, QRect(area.left(), area.top(), 16, area.height()))
        font = self._view.font()
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(theme.color("text" if is_entity else "muted"))
        room = area.adjusted(22, 0, 0, 0)
        title = QFontMetrics(font).elidedText(group.name, Qt.TextElideMode.ElideMiddle, room.width())
        painter.drawText(room, _LINE, title)
        return room.left() + QFontMetrics(font).horizontalAdvance(title)

    def _paint_path(self, painter: QPainter, area: QRect, place: int, group: Row, tone: theme.Tone) -> None:
        path, explainer = self._view.path_at(place), self._view.result.explainer
        captures = explainer.captures(path) if explainer and isinstance(group, Entity) else []
        stop = (
            explainer.stop(path) if explainer and isinstance(group, Leftovers) and group.were_tried else None
        )
        focus = stop.position if stop else captures[-1].start if captures else len(path)
        first, last = self._fitting(path, focus, area.width())
        edges = {edge for capture in captures for edge in (capture.start, capture.end)} | {focus}
        painter.setFont(self._code)
        area = QRect(area)
        self._paint_text(painter, area, "…" if first else "", "muted")
        for start, end in pairwise(sorted({first, last, *(edge for edge in edges if first < edge < last)})):
            roles = [capture.role for capture in captures if capture.start <= start < capture.end]
            if stop and start == stop.position:
                self._paint_bar(painter, area)
            plain = "muted" if stop and start >= stop.position else tone
            self._paint_text(painter, area, path[start:end], ROLE_COLORS[roles[-1]] if roles else plain)
        if stop and stop.position == len(path):
            self._paint_bar(painter, area)
        self._paint_text(painter, area, "…" if last < len(path) else "", "muted")
        if stop:
            area.setLeft(area.left() + _GAP)
            if area.width() > 10 * self._metrics.averageCharWidth():
                reason = self._metrics.elidedText(stop.reason, Qt.TextElideMode.ElideRight, area.width())
                self._paint_text(painter, area, reason, "warning")

    def _fitting(self, path: str, focus: int, width: int) -> tuple[int, int]:
        """The stretch of a path that fits, around the place that matters."""
        if self._metrics.horizontalAdvance(path) <= width:
            return 0, len(path)
        room = max(int(width / self._metrics.horizontalAdvance("0" * 100) * 100) - 3, 0)
        first = max(min(focus - room // 2, len(path) - room), 0)
        return first, min(first + room, len(path))

    def _paint_text(self, painter: QPainter, area: QRect, text: str, tone: theme.Tone | int) -> None:
        """Moves the left of `area` past the text. A capture's colour also tints its ground."""
        width = self._metrics.horizontalAdvance(text)
        if isinstance(tone, int):
            painter.fillRect(area.left(), area.top() + 3, width, area.height() - 6, theme.color(tone, TINT))
        painter.setPen(theme.color(tone))
        painter.drawText(area, _LINE, text)
        area.setLeft(area.left() + width)

    def _paint_bar(self, painter: QPainter, area: QRect) -> None:
        painter.fillRect(area.left() + 1, area.top() + 3, 2, area.height() - 6, theme.color("error"))
        area.setLeft(area.left() + 4)
