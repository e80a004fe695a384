"""All the figures of the column that is selected in a profile."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QVBoxLayout

from catalog_gui.content.preview.filters import EXACTLY, condition_text
from catalog_gui.content.profile.figures import ColumnProfile, figure_text
from catalog_gui.gui.dataset.profile.charts import Histogram, RankedBars
from catalog_gui.gui.phrases import share_text
from catalog_gui.gui.widgets.parts import ElidedLabel, Label, button, frame
from catalog_gui.model.types import NUMBERS

_MOST_FACTS = 8


def _rounded(mean: float) -> str:
    return f"{mean:.2f}" if 100 <= abs(mean) < 1e15 else f"{mean:.5g}"


class ColumnDetails(QScrollArea):
    filter_wanted = Signal(str)

    def __init__(self, on_tag: Callable[[], object]) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAccessibleName("Figures of the selected column")
        self.setMinimumWidth(250)
        self.name = ElidedLabel(scale=1.15)
        self.kind = Label(tone="muted", wrap=True)
        self.notice = Label(tone="warning", wrap=True)
        self.tag = button("Tag as sensitive", on_tag, icon="tag-outline")
        self.histogram = Histogram()
        self.commonest = RankedBars()
        self._column: ColumnProfile | None = None
        self.histogram.picked.connect(self._pick_bin)
        self.commonest.picked.connect(self._pick_value)
        self._commonest_title = Label("Commonest values", tone="muted")
        self._facts = [(Label(tone="muted"), ElidedLabel()) for _ in range(_MOST_FACTS)]
        facts = QGridLayout()
        facts.setVerticalSpacing(3)
        facts.setHorizontalSpacing(14)
        facts.setColumnStretch(1, 1)
        for row, (title, value) in enumerate(self._facts):
            value.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            facts.addWidget(title, row, 0)
            facts.addWidget(value, row, 1)
        page = frame("page")
        layout = QVBoxLayout(page)
        layout.setContentsMargins(14, 8, 14, 10)
        layout.setSpacing(4)
        for label in (self.name, self.kind, self.notice):
            layout.addWidget(label)
        layout.addWidget(self.tag, alignment=Qt.AlignmentFlag.AlignLeft)
        layout.addSpacing(2)
        layout.addWidget(self.histogram)
        layout.addSpacing(4)
        layout.addLayout(facts)
        layout.addSpacing(6)
        layout.addWidget(self._commonest_title)
        layout.addWidget(self.commonest)
        layout.addStretch(1)
        self.setWidget(page)

    def show_column(self, column: ColumnProfile, rows: int, *, masked: bool, can_tag: bool) -> None:
        figures = column.figures.without_values() if masked else column.figures
        self._column = column
        self.name.setText(column.shown_name)
        self.kind.setText(column.type_text)
        notice = "It is sensitive, so its values are hidden." if masked else ""
        if column.values_dropped and not masked:
            notice = "It may hold sensitive values, so none was kept."
        if can_tag and column.suspicion:
            notice = f"{column.suspicion.kind.label}? {column.suspicion.evidence}."
        self.notice.setText(notice)
        self.notice.setVisible(bool(notice))
        self.tag.setVisible(can_tag)

        def of_rows(count: int) -> str:
            return f"{count:,}  ({share_text(count, rows)})" if count else "none"

        facts = [
            ("Empty", of_rows(figures.nulls)),
            ("Empty text", figures.blanks and of_rows(figures.blanks)),
            ("Not numbers", figures.other and of_rows(figures.other)),
            ("NaN", figures.not_numbers and of_rows(figures.not_numbers)),
            (
                "Distinct",
                f"{figures.distinct:,}"
                + ("  (all differ)" if figures.distinct == rows - figures.nulls > 1 else ""),
            ),
            ("Lowest", figure_text(figures.min)),
            ("Highest", figure_text(figures.max)),
            ("Mean", figures.mean is not None and _rounded(figures.mean)),
        ]
        for labels, (title, text) in zip(self._facts, facts, strict=True):
            for label, words in zip(labels, (title, text or ""), strict=True):
                label.setText(words)
                label.setVisible(bool(text))
        bins = [(each.start, each.rows) for each in figures.histogram]
        self.histogram.show_bars(bins, *(column.short_range if bins else ("", "")))
        commonest = [(figure_text(value), count) for value, count in figures.commonest]
        repeated = (
            commonest if figures.distinct <= len(commonest) else [bar for bar in commonest if bar[1] > 1]
        )
        self.commonest.show_bars(repeated, rows)
        self._commonest_title.setVisible(bool(repeated))

    def _pick_value(self, place: int) -> None:
        if column := self._column:
            value = column.figures.commonest[place][0]
            text = value if isinstance(value, str) else figure_text(value)
            self.filter_wanted.emit(
                condition_text(column.shown_name, "=" if column.type in NUMBERS else EXACTLY, text)
            )

    def _pick_bin(self, place: int) -> None:
        """The outer edges are left open, since they are rounded."""
        if column := self._column:
            bins = column.figures.histogram
            edges = ((">=", place), ("<", place + 1))
            tests = (
                condition_text(column.shown_name, sign, bins[at].start)
                for sign, at in edges
                if 0 < at < len(bins)
            )
            self.filter_wanted.emit(" and ".join(tests))
