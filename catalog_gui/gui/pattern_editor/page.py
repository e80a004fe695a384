"""The page on which a steward writes patterns, and sees at each keystroke what they make of the lake."""

import re
from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.gui.document import Document
from catalog_gui.gui.pattern_editor.apply import ApplyBar
from catalog_gui.gui.pattern_editor.expression import ExpressionEdit, code_font, typed_text
from catalog_gui.gui.pattern_editor.library import PatternLibrary
from catalog_gui.gui.pattern_editor.reference import QuickReference
from catalog_gui.gui.pattern_editor.results import MatchView, summary_of
from catalog_gui.gui.pattern_editor.session import PatternSession
from catalog_gui.gui.pattern_editor.suggest import SuggestStrip
from catalog_gui.gui.widgets.parts import ElidedLabel, Label, LabelTone, button, column_of
from catalog_gui.model.errors import UserError
from catalog_gui.model.settings import Pattern
from catalog_gui.patterns.java.translator import outline
from catalog_gui.patterns.library import additions, ready_to_apply, unused_name
from catalog_gui.patterns.suggest.expression import Suggestion
from catalog_gui.patterns.trial import Result

_WILDCARD = re.compile(r"(?<!\\)[\w/ -]\*(\.|$)")


class PatternEditor(QWidget):
    """It works only while it is visible, and keeps its drafts while it is not."""

    closed = Signal()

    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._applied = document.settings.patterns
        self._had_lake = document.is_open
        self._left_out = ("", "")  # The last suggested expression, and what to say of its strays.
        self.library = PatternLibrary(document)
        self.name_edit = QLineEdit()
        self.expression_edit = ExpressionEdit()
        self.message = Label(tone="muted", wrap=True)
        self.paste_switch = QCheckBox("Try on &pasted paths")
        self.paste_switch.setChecked(not document.is_open)
        self.paste_edit = QPlainTextEdit()
        self.summary = ElidedLabel()
        self.summary.setObjectName("matchSummary")
        self.view = MatchView()
        self._session = PatternSession(document, self.view.painted, self)
        self._unmatched_link = button("Show unmatched", self.view.show_unmatched, kind="link")
        self.suggester = SuggestStrip(document, self.view)
        self.reference = QuickReference()
        self.apply_bar = ApplyBar(
            document, self.closed.emit, lambda: self.library.set_patterns(self._applied)
        )
        self._lay_out()
        self._connect()
        self.library.set_patterns(self._applied)

    def suggest_for(self, paths: Sequence[str]) -> None:
        """Starts a new pattern from these paths below the root."""
        self.paste_switch.setChecked(False)
        self.library.add(Pattern("", ""))
        self.suggester.suggest_for(paths)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.expression_edit.setFocus()
        self._ask()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._session.forget_files()
        self.apply_bar.stop()
        if (
            self._document.is_open
            and ready_to_apply(self.library.patterns) != self._document.settings.patterns
        ):
            self._document.said.emit(
                "Your changes to the patterns are not applied. They wait under Patterns."
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a narrow window the paths need the room more than the reference does."""
        super().resizeEvent(event)
        self.reference.setVisible(self.width() >= 130 * self.fontMetrics().horizontalAdvance("0"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.closed.emit()
        else:
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        self.name_edit.setAccessibleName("Name of the pattern")
        self.name_edit.setPlaceholderText("Name of the pattern")
        self.paste_edit.setPlaceholderText("Paste paths here: one a line, bucket first")
        self.paste_edit.setAccessibleName("Pasted paths")
        self.paste_edit.setFont(code_font(0.95))
        self.paste_edit.setTabChangesFocus(True)
        self.paste_edit.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.paste_edit.setFixedHeight(6 * self.paste_edit.fontMetrics().lineSpacing() + 14)
        self._unmatched_link.hide()
        top, counts = QHBoxLayout(), QHBoxLayout()
        top.addWidget(self.name_edit, 1)
        top.addSpacing(16)
        top.addWidget(self.paste_switch)
        counts.addWidget(self.summary, 1)
        counts.addWidget(self._unmatched_link)
        counts.addStrut(self._unmatched_link.sizeHint().height())
        middle = QFrame()
        middle.setProperty("kind", "page")
        column = QVBoxLayout(middle)
        column.setContentsMargins(16, 12, 16, 12)
        column.addLayout(top)
        for widget in (self.expression_edit, self.message, self.paste_edit):
            column.addWidget(widget)
        column.addLayout(counts)
        column.addWidget(self.view, 1)
        column.addWidget(self.suggester)
        splitter = QSplitter()
        for pane in (self.library, middle, self.reference):
            splitter.addWidget(pane)
        splitter.setCollapsible(1, False)
        splitter.setStretchFactor(1, 1)
        character = self.fontMetrics().horizontalAdvance("0")
        splitter.setSizes([29 * character, 40 * character, 38 * character])
        column_of(splitter, self.apply_bar, on=self, stretch=splitter)
        self.setFocusProxy(self.expression_edit)

    def _connect(self) -> None:
        self.library.changed.connect(self._show_current)
        self.name_edit.textChanged.connect(self._take_edit)
        self.expression_edit.textChanged.connect(self._take_edit)
        self.paste_switch.toggled.connect(self._ask)
        self.paste_edit.textChanged.connect(self._ask)
        self.reference.chosen.connect(self.expression_edit.insert_snippet)
        self._session.answered.connect(self._show_result)
        self._session.refused.connect(self._show_refusal)
        self.suggester.suggested.connect(self._take_suggestion)
        self.suggester.refused.connect(lambda error: self._say(str(error), "warning"))
        self._document.opened.connect(self._follow_opening)
        self._document.changed.connect(self._follow_catalog)

    def _follow_opening(self) -> None:
        """Patterns drafted with no folder open come along into the first one."""
        drafts = () if self._had_lake else ready_to_apply(self.library.patterns)
        self._had_lake, self._applied = self._document.is_open, self._document.settings.patterns
        self._session.forget_files()
        self.paste_switch.setChecked(not self._document.is_open)
        self.library.set_patterns([*self._applied, *additions(self._applied, drafts)])

    def _follow_catalog(self) -> None:
        """Undo changes the patterns too. Drafts that would be lost stay."""
        before, self._applied = self._applied, self._document.settings.patterns
        self._session.forget_files()
        if before != self._applied and ready_to_apply(self.library.patterns) in (before, self._applied):
            self.library.set_patterns(self._applied)
        else:
            self._ask()

    def _show_current(self) -> None:
        pattern = self.library.current
        self.suggester.cancel()
        with QSignalBlocker(self.name_edit), QSignalBlocker(self.expression_edit):
            self.name_edit.setText(pattern.name)
            if pattern.expression != self.expression_edit.expression:
                self.expression_edit.setPlainText(pattern.expression)
        self._ask()

    def _take_edit(self) -> None:
        current, edited = self.library.current, (self.name_edit.text(), self.expression_edit.expression)
        if edited != (current.name, current.expression):  # Colouring the text counts as a change too.
            self.suggester.cancel()
            self.library.edit_current(*edited)
            self._ask()

    def _take_suggestion(self, suggestion: Suggestion) -> None:
        strays = suggestion.strays
        named = ", ".join(strays[:3]) + (f" and {len(strays) - 3:,} more" if len(strays) > 3 else "")
        said = (
            f"Left out, as no other file is like {'them' if strays[1:] else 'it'}: {named}" if strays else ""
        )
        self._left_out = suggestion.expression, said
        if not self.name_edit.text() and suggestion.name:
            self.name_edit.setText(unused_name(suggestion.name, self.library.patterns))
        self.expression_edit.replace_expression(suggestion.expression)

    def _ask(self) -> None:
        pasting = self.paste_switch.isChecked() or not self._document.is_open
        self.paste_switch.setEnabled(self._document.is_open)
        self.paste_edit.setVisible(pasting)
        if not self.isVisible():
            return
        pattern = self.library.current
        self.apply_bar.set_patterns(ready_to_apply(self.library.patterns))
        if error := outline(pattern.expression)[1]:
            self._session.cancel()
            self._say(f"At character {error.position + 1}, {error.problem}.", "error")
            self._dim()
        else:
            self._session.ask(pattern, self.library.earlier, typed_text(self.paste_edit) if pasting else None)

    def _show_result(self, result: Result) -> None:
        self.view.show_result(result)
        self.summary.setText(summary_of(result))
        self.summary.set_tone("text")
        self._unmatched_link.setVisible(bool(result.unmatched and result.entities))
        self._say(*self._remark(result))
        if result.complete:
            self.apply_bar.look_ahead()

    def _remark(self, result: Result) -> tuple[str, LabelTone]:
        pattern = self.library.current
        mixed = [entity.name for entity in result.entities if entity.mixes_unlike_schemas]
        if not pattern.expression:
            return "Type an expression for the whole path, or select some files and press Suggest.", "muted"
        if mixed:
            who = f"“{mixed[0]}” mixes" if len(mixed) == 1 else f"{len(mixed):,} entities mix"
            return (
                f"{who} files with unlike columns; another {{logicalEntity:…}} may set them apart.",
                "warning",
            )
        if not pattern.enabled:
            return "This pattern is switched off, and takes no files until you tick it.", "warning"
        if result.entity_count > len(result.entities):
            return f"Only the first {len(result.entities):,} entities are listed.", "warning"
        if self._left_out[0] == pattern.expression and self._left_out[1]:
            return self._left_out[1], "muted"
        if not result.matched_count and _WILDCARD.search(pattern.expression):
            return (
                "Here * repeats the character before it. For any file name, write [^/]* instead.",
                "warning",
            )
        if result.unmatched:
            return "A red bar shows where an unmatched path stops matching.", "muted"
        return "Every file that reaches this pattern matches." if result.matched_count else "", "muted"

    def _show_refusal(self, error: UserError) -> None:
        self._say(str(error), "error")
        self._dim()
        if self.library.current.enabled:
            self.apply_bar.refuse("Mend the pattern, or switch it off, before you apply.")

    def _dim(self) -> None:
        self.view.set_dimmed(True)
        self.summary.set_tone("muted")

    def _say(self, text: str, tone: LabelTone) -> None:
        self.message.setText(text)
        self.message.set_tone(tone)
