"""Adding one of the steward's checks, or changing it."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace
from PySide6.QtCore import QTime
from PySide6.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QTimeEdit,
    QWidget,
)

from catalog_gui.checks.own import QUOTING_VALUES, demand
from catalog_gui.checks.sketch import sensitive_names
from catalog_gui.content.profile.figures import figure_text
from catalog_gui.gui.widgets.dialog import ColumnTicks, Dialog
from catalog_gui.gui.widgets.parts import Label
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.settings import Check, CheckKind
from catalog_gui.workspace.settings import MOST_DAYS_DUE, lacking_in

# Each with its name, and what to say while the form does not make one.
_KINDS: dict[CheckKind, tuple[str, str]] = {
    "not-null": ("Never empty", "Tick a column."),
    "unique": ("Unique", "Tick a column, or several that are unique together."),
    "range": (
        "Within a range",
        "Tick a column, and give one end or both, as numbers or as dates like 2025-01-31.",
    ),
    "allowed-values": ("One of some values", "Tick a column, and list its values."),
    "join": ("Matches another dataset", "Confirm a join on the Joins tab first."),
    "least-rows": ("At least so many rows", ""),
    "due-by": ("Due by a time", ""),
}


class CheckDialog(Dialog):
    def __init__(
        self,
        dataset: Dataset,
        check: Check | None,
        joins: list[Check],
        save: Callable[[Check], object],
        parent: QWidget,
    ) -> None:
        super().__init__(f"Check of {dataset.name}", parent)
        self._dataset, self._save = dataset, save
        start = check or Check(dataset.name, "not-null")
        self._joins = list(dict.fromkeys((start, *joins))) if start.kind == "join" else joins
        self.kind, self.join = QComboBox(), QComboBox()
        self.kind.addItems([name for name, _ in _KINDS.values()])
        self.kind.setCurrentIndex(list(_KINDS).index(start.kind))
        self.join.addItems(list(map(demand, self._joins)))
        self.columns = ColumnTicks(dataset.fields, start.columns)
        self.low, self.high = QLineEdit(figure_text(start.min)), QLineEdit(figure_text(start.max))
        self.allowed = QPlainTextEdit()
        self.allowed.setPlainText(
            "\n".join(each if isinstance(each, str) else figure_text(each) for each in start.allowed)
        )
        self.allowed.setPlaceholderText("One on each line")
        self.allowed.setTabChangesFocus(True)
        self.rows, self.days = (
            _spin_box(1, 2**31 - 1, start.rows or 1),
            _spin_box(0, MOST_DAYS_DUE, start.days),
        )
        self.time = QTimeEdit(QTime.fromString((start.time or "09:00")[:5], "HH:mm"))
        self.time.setDisplayFormat("HH:mm")
        self.problem = Label(tone="error", wrap=True)
        self._lay_out()
        self.kind.currentIndexChanged.connect(self._show_kind)
        self._show_kind()

    def _lay_out(self) -> None:
        self._form = QFormLayout()
        self._form.addRow("&Check", self.kind)
        days = "Days &after its period" if self._dataset.period else "Days it may &skip"
        self._parts: list[tuple[str, QWidget, tuple[CheckKind, ...]]] = [
            ("C&olumns", self.columns, ("not-null", "unique", "range", "allowed-values")),
            ("&From", self.low, ("range",)),
            ("&To", self.high, ("range",)),
            ("&Values", self.allowed, ("allowed-values",)),
            ("&Join", self.join, ("join",)),
            ("&Rows", self.rows, ("least-rows",)),
            ("T&ime", self.time, ("due-by",)),
            (days, self.days, ("due-by",)),
        ]
        for label, widget, _ in self._parts:
            self._form.addRow(label, widget)
        self.body.addLayout(self._form)
        self.body.addWidget(self.problem)
        self.body.addStretch()
        self.end_with("Save", self.accept)
        self.setMinimumWidth(420)

    def _show_kind(self) -> None:
        for _, widget, kinds in self._parts:
            self._form.setRowVisible(widget, self._kind in kinds)
        self.problem.setText(_KINDS["join"][1] if self._kind == "join" and not self._joins else "")
        self.adjustSize()

    @property
    def _kind(self) -> CheckKind:
        return list(_KINDS)[self.kind.currentIndex()]

    def _check(self) -> Check:
        check = Check(self._dataset.name, self._kind, id=self._dataset.id)
        columns = self.columns.ticked()
        match self._kind:
            case "join":
                return self._joins[self.join.currentIndex()] if self._joins else check
            case "least-rows":
                return replace(check, rows=self.rows.value())
            case "due-by":
                return replace(check, time=self.time.time().toString("HH:mm"), days=self.days.value())
            case "range":
                return replace(check, columns=columns, min=_end(self.low.text()), max=_end(self.high.text()))
            case "allowed-values":
                values = dict.fromkeys(filter(None, map(str.strip, self.allowed.toPlainText().splitlines())))
                return replace(check, columns=columns, allowed=tuple(values))
        return replace(check, columns=columns)

    def accept(self) -> None:
        check = self._check()
        hidden = sorted(sensitive_names(self._dataset).intersection(check.columns))
        if lacking_in(check):
            self.problem.setText(_KINDS[check.kind][1])
        elif hidden and check.kind in QUOTING_VALUES:
            self.problem.setText(
                f"{hidden[0]} is sensitive, and its values would be handed on with the catalog."
            )
        else:
            self._save(check)
            super().accept()


def _spin_box(least: int, most: int, value: int) -> QSpinBox:
    box = QSpinBox()
    box.setRange(least, most)
    box.setValue(min(value, most))
    return box


def _end(text: str) -> int | float | str | None:
    with suppress(ValueError):
        number = float(text)
        return int(number) if number.is_integer() and abs(number) < 2**53 else number
    return text.strip() or None
