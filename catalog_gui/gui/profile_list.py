"""The list of a profile's columns, each with its main figures and a small chart."""

from PySide6.QtCore import QRectF, QSize
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import (
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from catalog_gui.content.figures import ColumnProfile
from catalog_gui.content.tags import MASK
from catalog_gui.gui import theme
from catalog_gui.gui.item_view import ItemView
from catalog_gui.gui.paged_model import Column, Index, PagedModel
from catalog_gui.gui.profile_charts import paint_columns, paint_shares, share_text
from catalog_gui.gui.sensitive_switch import RevealSwitch

_SHAPE = 3  # The place of the column with the small charts.


class ColumnList(ItemView[ColumnProfile]):
    def __init__(self, reveal: RevealSwitch) -> None:
        super().__init__(PagedModel(_list_columns(reveal)), "Columns", sortable=True)
        self.setSelectionMode(ItemView.SelectionMode.SingleSelection)
        self.setItemDelegateForColumn(_SHAPE, _Shapes(self, reveal))


def _list_columns(reveal: RevealSwitch) -> list[Column[ColumnProfile]]:
    def nulls(column: ColumnProfile) -> str:
        return share_text(column.figures.nulls, column.figures.nulls + column.figures.values)

    def span(column: ColumnProfile) -> str:
        if column.name in reveal.masked:
            return MASK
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
        Column(
            "Column",
            lambda column: column.name,
            21,
            icon=icon,
            tone=lambda column: "warning" if column.outgrew_scan else None,
        ),
        Column(
            "Nulls",
            nulls,
            7,
            number=lambda column: column.figures.nulls,
            tone=lambda column: None if column.figures.nulls else "muted",
        ),
        Column(
            "Distinct",
            lambda column: f"{column.figures.distinct:,}",
            11,
            number=lambda column: column.figures.distinct,
        ),
        Column("    Spread", lambda column: "", 17),
        Column("Range", span, tone=lambda column: "muted"),
    ]


def can_tag(column: ColumnProfile, reveal: RevealSwitch) -> bool:
    return (
        column.suspicion is not None and column.scanned_type is not None and column.name not in reveal.tagged
    )


class _Shapes(QStyledItemDelegate):
    """A histogram for numbers and dates; for the rest, the shares of the commonest values."""

    def __init__(self, view: ColumnList, reveal: RevealSwitch) -> None:
        super().__init__(view)
        self._view, self._columns, self._reveal = view, view.rows, reveal

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, self._view.fontMetrics().height() + 14)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        column = self._columns.item(index)
        figures, area = column.figures, QRectF(self._view.visualRect(index)).adjusted(18, 5, -14, -6)
        if column.name in self._reveal.masked or not figures.commonest:
            return
        if len(figures.histogram) > 1:
            paint_columns(painter, area, [each.rows for each in figures.histogram])
        else:
            track = QRectF(area.left(), area.center().y() - 3, area.width(), 8)
            paint_shares(painter, track, [count for _, count in figures.commonest], figures.values)
