"""The list of a profile's columns, each with its main figures and a small chart."""

from collections.abc import Callable

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QIcon, QPainter

from catalog_gui.content.profile.figures import ColumnProfile
from catalog_gui.content.sensitive.tags import MASK
from catalog_gui.gui import theme
from catalog_gui.gui.dataset.profile.charts import paint_columns, paint_shares
from catalog_gui.gui.phrases import share_text
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import Index, ListColumn, PagedModel
from catalog_gui.gui.widgets.sensitive_switch import RevealSwitch


class ColumnList(ItemView[ColumnProfile]):
    def __init__(self, reveal: RevealSwitch) -> None:
        super().__init__(PagedModel(_list_columns(reveal, self._paint_shape)), "Columns", sortable=True)
        self._reveal = reveal
        self.setSelectionMode(ItemView.SelectionMode.SingleSelection)
        self.cells.row_padding = 14

    def _paint_shape(self, painter: QPainter, cell: QRect, index: Index) -> None:
        """A histogram for numbers and dates; for the rest, the shares of the commonest values."""
        column = self.rows.item(index)
        figures, area = column.figures, QRectF(cell).adjusted(11, 5, -7, -6)
        if column.name in self._reveal.masked or not figures.commonest:
            return
        if len(figures.histogram) > 1:
            paint_columns(painter, area, [each.rows for each in figures.histogram])
        else:
            track = QRectF(area.left(), area.center().y() - 3, area.width(), 8)
            paint_shares(painter, track, [count for _, count in figures.commonest], figures.values)


def _list_columns(
    reveal: RevealSwitch, paint_shape: Callable[[QPainter, QRect, Index], None]
) -> list[ListColumn[ColumnProfile]]:
    def nulls(column: ColumnProfile) -> str:
        return share_text(column.figures.nulls, column.figures.nulls + column.figures.values)

    def span(column: ColumnProfile) -> str:
        if column.name in reveal.masked:
            return MASK
        if column.values_dropped:
            return "not kept"
        return " – ".join(dict.fromkeys(column.short_range))

    def icon(column: ColumnProfile) -> QIcon:
        if column.name in reveal.masked:
            return theme.icon("lock-outline", "warning")
        return (
            theme.icon("shield-alert-outline", "warning")
            if can_tag(column, reveal)
            else theme.type_icon(column.type)
        )

    return [
        ListColumn(
            "Column",
            lambda column: column.shown_name,
            21,
            grows=True,
            icon=icon,
            tone=lambda column: "warning" if column.outgrew_scan else None,
        ),
        ListColumn(
            "Empty",
            nulls,
            6,
            number=lambda column: column.figures.nulls,
            tone=lambda column: None if column.figures.nulls else "muted",
        ),
        ListColumn(
            "Distinct",
            lambda column: f"{column.figures.distinct:,}",
            9,
            number=lambda column: column.figures.distinct,
        ),
        ListColumn("    Spread", lambda column: "", 13, paint=paint_shape),
        ListColumn("Range", span, tone=lambda column: "muted"),
    ]


def can_tag(column: ColumnProfile, reveal: RevealSwitch) -> bool:
    return column.suspicion is not None and column.name not in reveal.tagged
