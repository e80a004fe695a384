"""The entities and files that an expression gives, with what each qualifier took from each path."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QGraphicsOpacityEffect

from catalog_gui.gui import theme
from catalog_gui.gui.pattern_editor.expression import ROLE_COLORS, TINT
from catalog_gui.gui.widgets.code import code_font
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import PAGE, Index, ListColumn, PagedModel
from catalog_gui.model.wording import counted
from catalog_gui.patterns.java.qualifiers import Role
from catalog_gui.patterns.match_reasons import Capture, Stop
from catalog_gui.patterns.trial import Entity, Offer, Result

GAP = 12
ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_FEWEST_CHARACTERS = 12


class PathPainter:
    def __init__(self) -> None:
        self._font = code_font(0.95)
        self._metrics = QFontMetrics(self._font)
        self._character_width = self._metrics.horizontalAdvance("0" * 100) / 100

    def paint(
        self,
        painter: QPainter,
        area: QRect,
        path: str,
        tone: theme.Tone,
        captures: Sequence[Capture],
        stop: Stop | None,
    ) -> None:
        """A path too long for the area keeps the stretch around its bar, or its entity's name."""
        room = self._room(area)
        if room < _FEWEST_CHARACTERS:
            return
        names = [capture.start for capture in captures if capture.role is Role.ENTITY]
        focus = stop.position if stop else names[0] if names else len(path)
        first = max(min(focus - room // 4, len(path) - room), 0)
        last = min(first + room, len(path))
        edges = {focus, *(edge for capture in captures for edge in (capture.start, capture.end))}
        area = QRect(area)
        painter.save()
        painter.setFont(self._font)
        self._text(painter, area, "…" if first else "", "muted")
        for start, end in pairwise(sorted({first, last, *(edge for edge in edges if first < edge < last)})):
            roles = [capture.role for capture in captures if capture.start <= start < capture.end]
            if stop and start == stop.position:
                self._bar(painter, area)
            plain = "muted" if stop and start >= stop.position else tone
            self._text(painter, area, path[start:end], ROLE_COLORS[roles[-1]] if roles else plain)
        if stop and stop.position == len(path):
            self._bar(painter, area)
        self._text(painter, area, "…" if last < len(path) else "", "muted")
        area.adjust(GAP, 0, 0, 0)
        if stop and self._room(area) >= _FEWEST_CHARACTERS:
            reason = self._metrics.elidedText(stop.reason, Qt.TextElideMode.ElideRight, area.width())
            self._text(painter, area, reason, "warning")
        painter.restore()

    def _room(self, area: QRect) -> int:
        """In characters, less the ellipses."""
        return int(area.width() / self._character_width) - 2

    def _text(self, painter: QPainter, area: QRect, text: str, tone: theme.Tone | int) -> None:
        """Moves the left of `area` past the text. A capture's colour also tints its ground."""
        if not text or area.isEmpty():
            return
        width = min(self._metrics.horizontalAdvance(text), area.width())
        if isinstance(tone, int):
            painter.fillRect(area.left(), area.top() + 3, width, area.height() - 6, theme.color(tone, TINT))
        painter.setPen(theme.color(tone))
        painter.drawText(area, ONE_LINE, text)
        area.adjust(width, 0, 0, 0)

    def _bar(self, painter: QPainter, area: QRect) -> None:
        painter.fillRect(area.left() + 1, area.top() + 3, 2, area.height() - 6, theme.color("error"))
        area.adjust(4, 0, 0, 0)


_MOST_FILES_UNFOLDED = 40
_UNMATCHED = "file-question-outline"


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
        parts.insert(0, counted(result.entity_count, "dataset"))
    parts += [f"{len(files):,} taken by {taker}" for taker, files in result.offer.taken.items()]
    return " · ".join(parts if result.complete else [*parts, "still counting…"])


def _schemas(row: Row) -> str:
    return counted(row.schema_count, "schema") if isinstance(row, Entity) and row.schema_count else ""


def _is_mixed(row: Row) -> bool:
    return isinstance(row, Entity) and row.mixes_unlike_schemas


class MatchView(ItemView[Row]):
    def __init__(self) -> None:
        columns: list[ListColumn[Row]] = [
            ListColumn("Dataset or file", self._text, tooltip=self._tooltip, paint=self._paint_name),
            ListColumn(
                "Files",
                lambda row: "" if isinstance(row, int) else counted(len(row.files), "file"),
                width=12,
                number=lambda row: 0 if isinstance(row, int) else len(row.files),
                tone=lambda _: "muted",
            ),
            ListColumn(
                "Schemas",
                _schemas,
                width=12,
                number=lambda row: row.schema_count if isinstance(row, Entity) else 0,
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
        self.empty_text = "Datasets appear here, once there are paths to try."
        self._title_font = self.font()
        self._title_font.setWeight(QFont.Weight.DemiBold)
        self._widest_title = 0
        self.painted = threading.Event()  # Clear while a paint is due or under way.
        self._paths = PathPainter()
        self.verticalScrollBar().valueChanged.connect(self._page_in)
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
        self.painted.clear()
        self.result = result
        offer = result.offer
        leftovers = [
            Leftovers(f"Taken by {taker}", files, "lock-outline") for taker, files in offer.taken.items()
        ]
        leftovers.append(Leftovers("Housekeeping, which no pattern sees", offer.housekeeping, "broom"))
        if result.explainer is None:
            unmatched = [Leftovers("Files to choose from", result.unmatched, "file-multiple-outline")]
        else:
            unmatched = [
                Leftovers(
                    "Unmatched",
                    result.near if result.far else result.near or result.unmatched,
                    _UNMATCHED,
                    True,
                ),
                Leftovers("Unmatched, and nowhere near", result.far, _UNMATCHED, True),
            ]
        rows: list[Row] = [*result.entities, *(group for group in (*unmatched, *leftovers) if group.files)]
        longest = max((entity.name for entity in result.entities[:PAGE]), key=len, default="")
        self._widest_title = QFontMetrics(self._title_font).horizontalAdvance(longest) + GAP
        self.rows.set_items(rows)
        unfold = result.matched_count <= _MOST_FILES_UNFOLDED or len(rows) == 1
        for place in range(len(result.entities) if unfold else 0):
            self.expand(self.rows.index(place, 0))
        if (result.near or result.explainer is None) and len(result.entities) < self.rows.rowCount():
            self.expand(self.rows.index(len(result.entities), 0))
        self.set_dimmed(False)

    def show_unmatched(self) -> None:
        index = self.rows.index_at([len(self.result.entities)])
        self.expand(index)
        self.scrollTo(index, self.ScrollHint.PositionAtTop)

    def path_at(self, place: int) -> str:
        """As the expression sees it."""
        return self.result.prefix + self.result.offer.files.paths[place]

    def selected_files(self) -> list[Sequence[int]]:
        return [[row] if isinstance(row, int) else row.files for row in self.selected_items()]

    def paintEvent(self, event: QPaintEvent) -> None:
        self.painted.clear()
        super().paintEvent(event)
        self.painted.set()

    def _paint_name(self, painter: QPainter, area: QRect, index: Index) -> None:
        row = self.rows.item(index)
        if isinstance(row, int):
            self._paint_file(painter, area, row, self.rows.item(index.parent()), "text")
            return
        icon = theme.icon(row.icon) if isinstance(row, Leftovers) else theme.icon("table", "good")
        icon.paint(painter, QRect(area.left(), area.top(), 16, area.height()))
        area.adjust(22, 0, 0, 0)
        painter.save()
        painter.setFont(self._title_font)
        painter.setPen(theme.color("text" if isinstance(row, Entity) else "muted"))
        title = painter.fontMetrics().elidedText(row.name, Qt.TextElideMode.ElideMiddle, area.width())
        painter.drawText(area, ONE_LINE, title)
        painter.restore()
        area.adjust(self._widest_title + GAP, 0, 0, 0)
        if isinstance(row, Entity) and not self.isExpanded(index):  # One file stands for the rest.
            self._paint_file(painter, area, row.files[0], row, "muted")

    def _paint_file(self, painter: QPainter, area: QRect, place: int, group: Row, tone: theme.Tone) -> None:
        path, explainer = self.path_at(place), self.result.explainer
        captures = explainer.captures(path) if explainer and isinstance(group, Entity) else []
        stop = (
            explainer.stop(path) if explainer and isinstance(group, Leftovers) and group.were_tried else None
        )
        self._paths.paint(painter, area, path, tone, captures, stop)

    def _page_in(self) -> None:
        """Qt asks for more rows only at the very end, which misses an entity in the middle."""
        for height in (0, self.viewport().height() - 1):
            index = self.indexAt(QPoint(0, height))
            group = index.parent()
            if group.isValid() and self.rows.rowCount(group) - index.row() < PAGE // 3:
                self.rows.fetchMore(group)

    def _text(self, row: Row) -> str:
        return self.path_at(row) if isinstance(row, int) else row.name

    def _tooltip(self, row: Row) -> str:
        return self.path_at(row) if isinstance(row, int) else f"{row.name}\n{self.path_at(row.files[0])}"
