"""What a classifier makes of one file."""

from collections.abc import Sequence

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCompleter, QLabel, QLineEdit, QPlainTextEdit, QTabWidget, QVBoxLayout, QWidget

from catalog_gui.content.preview.grid import Grid
from catalog_gui.content.preview.trial import ClassifierTrial
from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.formats.values.spellings import UNSETTLED
from catalog_gui.gui import theme
from catalog_gui.gui.widgets.code import code_font
from catalog_gui.gui.widgets.parts import Label, row_of
from catalog_gui.gui.widgets.row_table import PreviewTable
from catalog_gui.gui.widgets.sensitive_switch import RevealSwitch
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.wording import counted

_MOST_SUGGESTIONS = 50
_MOST_SHEETS_NAMED = 8
_TEXT_TAB = 1
_HIDDEN_TEXT = "Hidden, since this file has sensitive columns."


class _FirstLines(QPlainTextEdit):
    clicked = Signal(int)  # The line, from 1.

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        is_click = event.button() == Qt.MouseButton.LeftButton and not self.textCursor().hasSelection()
        if is_click and self.toPlainText() not in ("", _HIDDEN_TEXT):
            self.clicked.emit(self.textCursor().blockNumber() + 1)


class ClassifierPreview(QWidget):
    def __init__(self, path: str) -> None:
        super().__init__()
        self.paths: list[str] = []  # Those that the box suggests.
        self._had_no_table = False
        self.path = QLineEdit(path)
        self.path.setPlaceholderText("Type a part of a file's path")
        self.path.setClearButtonEnabled(True)
        self._suggestions = QStringListModel(self)
        completer = QCompleter(self._suggestions, self)
        completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.path.setCompleter(completer)
        caption = QLabel("&Try it on")
        caption.setBuddy(self.path)
        self.verdict = Label(wrap=True)
        self.verdict.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.verdict.setMinimumHeight(2 * self.verdict.fontMetrics().lineSpacing())
        self._lines: Sequence[str] = ()
        self._harmless: set[str] = set()
        self._broken_rows: frozenset[int] = frozenset()
        self.reveal = RevealSwitch()
        self.reveal.toggled.connect(self._apply_mask)
        self.table = PreviewTable()
        self.text = _FirstLines()
        self.line_clicked = self.text.clicked
        self.text.setReadOnly(True)
        self.text.setTabChangesFocus(True)
        self.text.setAccessibleName("The file's first lines")
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setFont(code_font())
        self.tabs = QTabWidget()
        self.tabs.tabBar().setAccessibleName("Views of the file")
        self.tabs.addTab(self.table, "As read")
        self.tabs.addTab(self.text, "As written")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row_of(caption, self.path, self.reveal, stretch=self.path))
        layout.addWidget(self.verdict)
        layout.addWidget(self.tabs, 1)
        layout.addWidget(hint := Label("Click the line that names the columns.", tone="muted"))
        hint.hide()
        self.tabs.currentChanged.connect(lambda tab: hint.setVisible(tab == _TEXT_TAB))

    def matching_paths(self, typed: str) -> list[str]:
        """Safe off the UI thread."""
        wanted = typed.casefold()
        return [path for path in self.paths if wanted in path.casefold()][:_MOST_SUGGESTIONS]

    def suggest(self, paths: list[str]) -> None:
        self._suggestions.setStringList(paths)
        if self.path.hasFocus():
            self.path.completer().complete()

    def show_trial(self, trial: ClassifierTrial, tagged: Sequence[Dataset]) -> None:
        """`tagged` are the file's datasets that have sensitive columns."""
        fields = [field for dataset in tagged for field in dataset.fields]
        masked = masked_names(fields) | trial.secrets
        self.reveal.follow(trial.path, masked)
        self._harmless = {column.name for column in fields or trial.grid.headings} - masked
        self._lines, self._broken_rows = trial.lines, trial.broken_rows
        self.path.setPlaceholderText(trial.path)
        self.table.cells.show_grid(trial.grid)
        self._apply_mask()
        self.table.fit_columns()
        self.tabs.setTabEnabled(_TEXT_TAB, bool(trial.lines))
        self.tabs.setEnabled(True)
        if not trial.tables and trial.lines:
            self.tabs.setCurrentIndex(_TEXT_TAB)
        elif self._had_no_table:
            self.tabs.setCurrentIndex(0)
        self._had_no_table = not trial.tables
        doubtful = trial.misfit or trial.failure or _has_open_dates(trial)
        self.verdict.say(_verdict(trial), "warning" if doubtful else "good")

    def show_problem(self, message: str) -> None:
        """The last good result stays, dimmed."""
        self.tabs.setEnabled(False)
        self.verdict.say(message, "error")

    def show_nothing(self) -> None:
        self.table.cells.show_grid(Grid())
        self._lines = ()
        self.text.clear()
        self.verdict.say("Reading…", "muted")

    def _apply_mask(self) -> None:
        """A classifier can rename or shift a tagged column, so only the known harmless ones are shown."""
        cells, hiding = self.table.cells, bool(self.reveal.masked)
        cells.masked = frozenset(
            h.name for h in cells.grid.headings if hiding and h.name not in self._harmless
        )
        cells.masked_rows = self._broken_rows if hiding else frozenset()
        self.table.viewport().update()
        self.table.titles.viewport().update()
        numbered = (f"{n:>3}  {line}" for n, line in enumerate(self._lines, 1))
        self.text.setPlainText(_HIDDEN_TEXT if hiding else "\n".join(numbered))


def _has_open_dates(trial: ClassifierTrial) -> bool:
    return any(UNSETTLED in one for table in trial.tables if table.dialect for one in table.dialect.spellings)


def _verdict(trial: ClassifierTrial) -> str:
    if trial.misfit:
        instead = (
            "Without it, the file gives no table." if trial.failure else "Below is how it is read instead."
        )
        return f"It doesn't fit this file: {trial.misfit}. {instead}"
    if trial.failure:
        return f"It fits this file, but the rows can't be read: {trial.failure}."
    table = trial.tables[0]
    size = counted(len(table.schema.fields), "column")
    if table.row_count is not None:
        size += f" and {counted(table.row_count, 'row')}"
    sentences = [f"It fits: {theme.format_name(table.format)} with {size}."]
    if len(trial.tables) > 1:
        others = ", ".join(str(other.sheet) for other in trial.tables[1:_MOST_SHEETS_NAMED])
        sentences.append(
            f"Shown is {table.sheet}; it also reads {others}{'…' * (len(trial.tables) > _MOST_SHEETS_NAMED)}."
        )
    if _has_open_dates(trial):
        sentences.append("No date tells whether the day or the month comes first, so say what 01/02/2024 is.")
    return " ".join([*sentences, f"It will be tried on {counted(trial.named_files, 'file')}."])
