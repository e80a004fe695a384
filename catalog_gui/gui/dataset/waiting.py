"""A strip below a dataset's tabs with the first of its questions and findings, which leads to them all."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QVBoxLayout

from catalog_gui.gui.inbox.item_list import severity_icon
from catalog_gui.gui.phrases import shortened
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, ElidedLabel, IconLabel, button, row_of
from catalog_gui.model.finding import Finding, Severity
from catalog_gui.model.question import Question

_LINES = 2


class WaitingStrip(QFrame):
    all_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "strip")
        self.lines = [(IconLabel("check"), ElidedLabel()) for _ in range(_LINES)]
        self.opener = button("Review…", self.all_wanted.emit, kind="link")
        lines = QVBoxLayout()
        lines.setSpacing(4)
        for mark, message in self.lines:
            lines.addLayout(row_of(mark, message, stretch=message, spacing=6))
        self.setLayout(row := row_of(self.opener))
        row.insertLayout(0, lines, 1)
        row.setContentsMargins(PAGE_MARGIN, 6, PAGE_MARGIN - 6, 6)
        self.hide()

    def show_waiting(self, questions: Sequence[Question], findings: Sequence[Finding]) -> None:
        waiting: list[tuple[Severity | None, str]] = [(None, each.message) for each in questions]
        waiting += [(each.severity, each.message) for each in sorted(findings, key=lambda each: each.urgency)]
        waiting.sort(key=lambda each: each[0] is not Severity.ERROR)
        for at, (mark, message) in enumerate(self.lines):
            if at < len(waiting):
                mark.icon = severity_icon(waiting[at][0])
                message.setText(shortened(waiting[at][1]))
            for part in (mark, message):
                part.setVisible(at < len(waiting))
        verb = "Answer" if questions and not findings else "Review"
        self.opener.setText(f"{verb} all {len(waiting):,}…" if len(waiting) > 1 else f"{verb}…")
        self.setVisible(bool(waiting))
        self.update()
