"""The boxes of one classifier. An empty box leaves that choice to the built-in readers."""

import csv
import io
from collections.abc import Sequence
from typing import Generic, TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QSpinBox, QWidget

from catalog_gui.gui.widgets.parts import Label, button, row_of
from catalog_gui.model.schema import FieldType
from catalog_gui.model.settings import Classifier, StatedFormat

T = TypeVar("T")

_DETECT = "Detect"
_FORMATS: dict[StatedFormat | None, str] = {
    None: "Any",
    "csv": "Delimited text",
    "json": "JSON",
    "xml": "XML",
    "excel": "Workbook",
}
_DELIMITERS = {",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Pipe", " ": "Spaces", "\x01": "Ctrl-A"}
_QUOTES = {'"': 'Double (")', "'": "Single (')", "": "None"}
_ESCAPES = {"\\": "Backslash", "": "None"}
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "cp850", "cp932", "gb18030", "big5", "cp949")
_TYPES = ("string", "integer", "float", "decimal", "boolean", "date", "timestamp", "time")


class ChoiceBox(QComboBox, Generic[T]):
    def __init__(self, labels: dict[T, str]) -> None:
        super().__init__()
        self._values = list(labels)
        self.addItems(list(labels.values()))

    def value(self) -> T:
        return self._values[self.currentIndex()]

    def show_value(self, value: T) -> None:
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)


class OpenChoice(QComboBox):
    """The usual values by their names, or any other as it is typed."""

    def __init__(self, labels: dict[str, str]) -> None:
        super().__init__()
        self._labels: dict[str | None, str] = {None: _DETECT}
        self._labels.update(labels.items())
        self.addItems(list(self._labels.values()))
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)

    def value(self) -> str | None:
        typed = self.currentText() or _DETECT
        return next((value for value, label in self._labels.items() if label == typed), typed)

    def show_value(self, value: str | None) -> None:
        self.setCurrentText(self._labels.get(value, value or ""))


class ClassifierForm(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._shown = Classifier("")  # It keeps the settings that have no box.
        self._types: dict[str, FieldType] = {}
        self.name = QLineEdit()
        self.files = _line("All files; or such as *.dat")
        self.format = ChoiceBox(_FORMATS)
        self.delimiter = OpenChoice(_DELIMITERS)
        self.quote = OpenChoice(_QUOTES)
        self.escape = OpenChoice(_ESCAPES)
        self.encoding = OpenChoice({name: name for name in _ENCODINGS})
        self.sheets = _line("All; or such as Sales, Stock")
        self.first_row = QSpinBox()
        self.first_row.setRange(0, 1_000_000)
        self.first_row.setSpecialValueText(_DETECT)
        self.header = ChoiceBox({None: _DETECT, True: "Column names", False: "Data"})
        self.columns = _line("The file's own; or such as id, place")
        self.records = _line("Detect; or such as $.data.teams[*]")
        self.row_tag = _line("Detect; or an element's name")
        self.day_first = ChoiceBox({None: _DETECT, True: "1 February", False: "2 January"})
        self.column = QComboBox()
        self.column.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.column_type: ChoiceBox[FieldType | None] = ChoiceBox(
            {None: _DETECT, **{FieldType(name): name for name in _TYPES}}
        )
        self.column_type.setAccessibleName("The column's type")
        self.types_summary = Label(tone="muted", wrap=True)
        self._found_format: str | None = None
        self._shows_all = False
        self.more = button("More settings", self.show_all, kind="link")
        self._lay_out()

    def classifier(self) -> Classifier:
        """Without what the boxes of other formats hold."""
        format = self.format.value()
        delimited, grid = format in (None, "csv"), format in (None, "csv", "excel")
        return replace(
            self._shown,
            name=self.name.text().strip(),
            format=format,
            files=self.files.text().strip() or None,
            delimiter=self.delimiter.value() if delimited else None,
            quote=self.quote.value() if delimited else None,
            escape=self.escape.value() if delimited else None,
            encoding=self.encoding.value(),
            header=self.header.value() if format != "xml" else None,
            columns=_split(self.columns.text()) if grid else (),
            skip_rows=self.first_row.value() - 1 if grid and self.first_row.value() else None,
            sheets=_split(self.sheets.text()) if format in (None, "excel") else (),
            types=dict(self._types),
            records=self.records.text().strip() or None if format in (None, "json") else None,
            row_tag=self.row_tag.text().strip() or None if format in (None, "xml") else None,
            day_first=self.day_first.value(),
        )

    def show_classifier(self, classifier: Classifier) -> None:
        self._shown = classifier
        with QSignalBlocker(self):
            self.name.setText(classifier.name)
            self.files.setText(classifier.files or "")
            self.format.show_value(classifier.format)
            self.delimiter.show_value(classifier.delimiter)
            self.quote.show_value(classifier.quote)
            self.escape.show_value(classifier.escape)
            self.encoding.show_value(classifier.encoding)
            self.header.show_value(classifier.header)
            self.columns.setText(_joined(classifier.columns))
            self.first_row.setValue(0 if classifier.skip_rows is None else classifier.skip_rows + 1)
            self.sheets.setText(_joined(classifier.sheets))
            self.records.setText(classifier.records or "")
            self.row_tag.setText(classifier.row_tag or "")
            self.day_first.show_value(classifier.day_first)
            self._types = dict(classifier.types)
            self.offer_columns(())
            self.show_boxes_for(None)

    def start_at(self, line: int) -> None:
        """`line` counts from 1, and names the columns unless the steward has said that it holds data."""
        if not self._form.isRowVisible(self.first_row):  # JSON and XML have no header.
            return
        self.first_row.setValue(line)
        if self.header.value() is None:
            self.header.show_value(True)

    def offer_columns(self, names: Sequence[str]) -> None:
        chosen = self.column.currentText()
        with QSignalBlocker(self.column):
            self.column.clear()
            self.column.addItems(list(dict.fromkeys([*names, *self._types])))
            self.column.setCurrentText(chosen)
        self._show_types()

    def show_boxes_for(self, found_format: str | None) -> None:
        """Those of the chosen format, or else of the one found in the file; and any that is filled in."""
        format = self.format.value() or found_format or "csv"
        now, self._found_format = self.classifier(), found_format
        rare = (self.name, self.format, self.quote, self.escape, self.encoding, self.day_first)
        every = (format,)
        for box, formats, value in (
            (self.name, every, None),
            (self.format, every, now.format),
            (self.day_first, every, now.day_first),
            (self.delimiter, ("csv",), now.delimiter),
            (self.quote, ("csv",), now.quote),
            (self.escape, ("csv",), now.escape),
            (self.encoding, ("csv", "json", "xml"), now.encoding),
            (self.sheets, ("excel",), now.sheets or None),
            (self.first_row, ("csv", "excel"), now.skip_rows),
            (self.header, ("csv", "excel"), now.header),
            (self.columns, ("csv", "excel"), now.columns or None),
            (self.records, ("json",), now.records),
            (self.row_tag, ("xml",), now.row_tag),
        ):
            applies = format in formats and (self._shows_all or box not in rare)
            self._form.setRowVisible(box, applies or value is not None or box.hasFocus())

    def show_all(self) -> None:
        self._shows_all = True
        self.show_boxes_for(self._found_format)
        self.more.hide()

    def _lay_out(self) -> None:
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(5)
        self._form.setHorizontalSpacing(12)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        boxes: dict[str, QLineEdit | QComboBox | QSpinBox] = {
            "&Name": self.name,
            "&Files": self.files,
            "F&ormat": self.format,
            "&Delimiter": self.delimiter,
            "&Quote": self.quote,
            "&Escape": self.escape,
            "En&coding": self.encoding,
            "S&heets": self.sheets,
            "Starts at &row": self.first_row,
            "That row ho&lds": self.header,
            "Column na&mes": self.columns,
            "&Records are at": self.records,
            "&Record element": self.row_tag,
            "01/02/2024 &is": self.day_first,
        }
        for label, box in boxes.items():
            self._form.addRow(label, box)
            changed = box.currentTextChanged if isinstance(box, QComboBox) else box.textChanged
            changed.connect(lambda _: self.edited.emit())
        self.column.setAccessibleName("The column whose type to set")
        self._form.addRow("Column type", row_of(self.column, self.column_type, stretch=self.column))
        self._form.addRow("", self.types_summary)
        self._form.addRow("", row_of(self.more, None))
        self.column.currentIndexChanged.connect(lambda _: self._show_types())
        self.column_type.currentIndexChanged.connect(lambda _: self._set_type())

    def _set_type(self) -> None:
        if type := self.column_type.value():
            self._types[self.column.currentText()] = type
        else:
            self._types.pop(self.column.currentText(), None)
        self._show_types()
        self.edited.emit()

    def _show_types(self) -> None:
        with QSignalBlocker(self.column_type):
            self.column_type.show_value(self._types.get(self.column.currentText()))
        self.column_type.setEnabled(self.column.count() > 0)
        self.types_summary.setText(", ".join(f"{name} is {type}" for name, type in self._types.items()))


def _line(hint: str) -> QLineEdit:
    line = QLineEdit()
    line.setPlaceholderText(hint)
    return line


def _split(text: str) -> tuple[str, ...]:
    """At commas. A name that holds one goes in quotes."""
    names = next(csv.reader([text.replace("\n", " ").replace("\r", " ")], skipinitialspace=True), [])
    return tuple(name.strip() for name in names if name.strip())


def _joined(names: Sequence[str]) -> str:
    def quoted(name: str) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator="").writerow([name])
        return text.getvalue()

    return ", ".join(map(quoted, names))
