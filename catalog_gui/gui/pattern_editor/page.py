"""The page on which a steward makes patterns, and sees at each step what they make of the lake."""

from collections import Counter
from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QGridLayout,
    QLineEdit,
    QPlainTextEdit,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.gui.document import Document
from catalog_gui.gui.pattern_editor.apply import ApplyBar
from catalog_gui.gui.pattern_editor.expression import ExpressionEdit
from catalog_gui.gui.pattern_editor.library import PatternLibrary
from catalog_gui.gui.pattern_editor.marker import Marker
from catalog_gui.gui.pattern_editor.reference import QuickReference
from catalog_gui.gui.pattern_editor.results import MatchView, summary_of
from catalog_gui.gui.pattern_editor.sample_finder import SampleFinder
from catalog_gui.gui.pattern_editor.session import PatternSession
from catalog_gui.gui.pattern_editor.suggest import Suggester
from catalog_gui.gui.widgets.code import code_font, typed_text
from catalog_gui.gui.widgets.parts import ElidedLabel, Label, LabelTone, button, column_of, frame, row_of
from catalog_gui.model.errors import UserError
from catalog_gui.model.sequences import spread
from catalog_gui.model.settings import Pattern
from catalog_gui.model.wording import some_of
from catalog_gui.paths.tokens import skeleton
from catalog_gui.patterns.globs import expression_for_glob
from catalog_gui.patterns.java.translator import outline
from catalog_gui.patterns.library import additions, ready_to_apply, unused_name
from catalog_gui.patterns.marking.saying import name_for
from catalog_gui.patterns.match_reasons import Stop
from catalog_gui.patterns.suggest.expression import Suggestion
from catalog_gui.patterns.trial import Entity, Result

_SAMPLES_WEIGHED = 300
_CLICK_A_PART = "Click a part of this path, and say what it is"


class PatternEditor(QWidget):
    """It works only while it is visible, and keeps its drafts while it is not."""

    closed = Signal()

    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._root = document.root_in_view
        self._applied = document.settings_of(self._root).patterns
        self._drafts_elsewhere: dict[str, list[Pattern]] = {}  # By root.
        self._is_picked = False  # The steward chose the sample, so it stays even if it does not match.
        self._given_name = ""  # The last that a click or a suggestion gave the pattern.
        self._had_lake = document.is_open
        self._left_out = ("", "")  # The last suggested expression, and what to say of its strays.
        self.library = PatternLibrary(document)
        self.name_edit = QLineEdit()
        self.expression_edit = ExpressionEdit()
        self.heading = ElidedLabel(_CLICK_A_PART, scale=1.15)
        self.glob_button = button("&Use it (Enter)", self._take_glob)
        self.message = Label(tone="muted", wrap=True)
        self.paste_switch = QCheckBox("Try on &pasted paths")
        self.paste_switch.setChecked(not document.is_open)
        self.paste_edit = QPlainTextEdit()
        self.summary = ElidedLabel()
        self.summary.setObjectName("matchSummary")
        self.view = MatchView()
        self.marker = Marker(document, self.expression_edit, self.view.painted)
        self._session = PatternSession(document, self.view.painted, self)
        self._unmatched_link = button("Show unmatched", self.view.show_unmatched, kind="link")
        self.finder = SampleFinder(document, self.view)
        self.suggester = Suggester(document, self.view, lambda: self._root)
        self.reference = QuickReference()
        self.reference_link = button("Reference", self._toggle_reference, kind="link")
        self.apply_bar = ApplyBar(
            document, self.closed.emit, lambda: self.library.set_patterns(self._applied)
        )
        self._lay_out()
        self._connect()
        self.library.show_roots(document.catalog.roots, self._root)
        self.library.set_patterns(self._applied)

    def suggest_for(self, paths: Sequence[str]) -> None:
        """Starts a new pattern from these paths in the root in view. The first is the sample."""
        self.paste_switch.setChecked(False)
        self._turn_to_root(self._document.root_in_view)
        self.library.add(Pattern("", ""))
        self._pick(paths[0] if paths else "")
        self.suggester.suggest_for(paths)

    def start_on(self, path: str) -> None:
        """Takes a path in the root in view for the sample, unless a pattern is under way."""
        if not self.library.current.expression and self._root == self._document.root_in_view:
            self._pick(path)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self._has_drafts:
            self._turn_to_root(self._document.root_in_view)
        self._ask()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._session.forget_files()
        self.apply_bar.stop()
        if self._document.is_open and (self._has_drafts or self._drafts_elsewhere):
            self._document.said.emit(
                "Your changes to the patterns are not applied. They wait under Patterns."
            )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.closed.emit()
        else:
            super().keyPressEvent(event)

    @property
    def _has_drafts(self) -> bool:
        return ready_to_apply(self.library.patterns) != self._document.settings_of(self._root).patterns

    def _lay_out(self) -> None:
        self.name_edit.setAccessibleName("Name of the pattern")
        self.name_edit.setPlaceholderText("Also names the dataset, unless a part of the path does")
        self.paste_edit.setPlaceholderText("Paste paths here: one a line, bucket first")
        self.paste_edit.setAccessibleName("Pasted paths")
        self.paste_edit.setFont(code_font(0.95))
        self.paste_edit.setTabChangesFocus(True)
        self.paste_edit.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.paste_edit.setFixedHeight(6 * self.paste_edit.fontMetrics().lineSpacing() + 14)
        self.reference_link.setToolTip("Show or hide the pieces that expressions are made of")
        for part in (self._unmatched_link, self.glob_button, self.reference):
            part.hide()
        counts = row_of(self.summary, self._unmatched_link, self.paste_switch, stretch=self.summary)
        counts.addStrut(self._unmatched_link.sizeHint().height())
        form = QGridLayout()
        form.addWidget(Label("Name", tone="muted"), 0, 0)
        form.addLayout(
            row_of(self.name_edit, self.suggester, self.reference_link, stretch=self.name_edit), 0, 1
        )
        form.addWidget(Label("Expression", tone="muted"), 1, 0)
        form.addWidget(self.expression_edit, 1, 1)
        form.addLayout(row_of(self.message, self.glob_button, stretch=self.message), 2, 1)
        middle = frame("page")
        column = QVBoxLayout(middle)
        column.setContentsMargins(16, 12, 16, 0)
        column.addWidget(self.paste_edit)
        column.addLayout(row_of(self.heading, self.finder, stretch=self.heading))
        column.addWidget(self.marker)
        column.addSpacing(4)
        column.addLayout(form)
        column.addWidget(frame("rule"))
        column.addLayout(counts)
        column.addLayout(row_of(self.view, self.reference, stretch=self.view), 1)
        splitter = QSplitter()
        for pane in (self.library, middle):
            splitter.addWidget(pane)
        splitter.setCollapsible(1, False)
        splitter.setStretchFactor(1, 1)
        character = self.fontMetrics().horizontalAdvance("0")
        splitter.setSizes([29 * character, 80 * character])
        column_of(splitter, self.apply_bar, on=self, stretch=splitter)

    def _connect(self) -> None:
        self.library.changed.connect(self._show_current)
        self.name_edit.textChanged.connect(self._take_edit)
        self.expression_edit.textChanged.connect(self._take_edit)
        self.paste_switch.toggled.connect(self._forget_sample)
        self.paste_switch.toggled.connect(self._ask)
        self.paste_edit.textChanged.connect(self._ask)
        self.library.root_box.activated.connect(
            lambda: self._turn_to_root(self.library.root_box.currentData())
        )
        self.marker.written.connect(self._take_marks)
        self.finder.chosen.connect(self._pick)
        self.finder.chosen.connect(lambda: self.marker.setFocus())
        self.view.selection_changed.connect(self._pick_selected)
        self.view.chosen.connect(lambda: self.marker.setFocus())
        self.expression_edit.entered.connect(self._take_glob)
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
        self._had_lake, self._drafts_elsewhere = self._document.is_open, {}
        self._root = self._document.workspace.catalog.roots[0].key if self._had_lake else ""
        self._applied = self._document.settings_of(self._root).patterns
        self._forget_sample()
        self._session.forget_files()
        self.paste_switch.setChecked(not self._document.is_open)
        self.library.set_patterns([*self._applied, *additions(self._applied, drafts)])

    def _follow_catalog(self) -> None:
        """Undo or a colleague changes the patterns too. Drafts that would be lost stay."""
        roots = self._document.catalog.roots
        keys = [root.key for root in roots]
        if self._root not in keys:
            self._turn_to_root(keys[0])
        self._drafts_elsewhere = {key: each for key, each in self._drafts_elsewhere.items() if key in keys}
        self.library.show_roots(roots, self._root)
        before, self._applied = self._applied, self._document.settings_of(self._root).patterns
        self._session.forget_files()
        if before != self._applied and ready_to_apply(self.library.patterns) in (before, self._applied):
            self.library.set_patterns(self._applied)
        elif before != self._applied:
            known = {each.name for each in (*before, *self.library.patterns)}
            if new := [each for each in self._applied if each.name not in known]:
                self.library.set_patterns([*self.library.patterns, *new])
        else:
            self._ask()

    def _turn_to_root(self, root: str) -> None:
        self._document.root_in_view = root
        if root == self._root:
            return
        if self._has_drafts:
            self._drafts_elsewhere[self._root] = self.library.patterns
        self._root, self._applied = root, self._document.settings_of(root).patterns
        self._forget_sample()
        self.library.show_roots(self._document.catalog.roots, root)
        self.library.set_patterns(self._drafts_elsewhere.pop(root, self._applied), 0)

    def _toggle_reference(self) -> None:
        self.reference.setVisible(self.reference.isHidden())

    def _show_current(self) -> None:
        pattern = self.library.current
        self.suggester.cancel()
        with QSignalBlocker(self.name_edit), QSignalBlocker(self.expression_edit):
            self.name_edit.setText(pattern.name)
            if pattern.expression != self.expression_edit.expression:
                self.expression_edit.setPlainText(pattern.expression)
                self._is_picked = False
        self._ask()

    def _take_edit(self) -> None:
        current, edited = self.library.current, (self.name_edit.text(), self.expression_edit.expression)
        if edited != (current.name, current.expression):  # Colouring the text counts as a change too.
            self.suggester.cancel()
            self.library.edit_current(*edited)
            self._ask()

    def _take_suggestion(self, suggestion: Suggestion) -> None:
        strays = suggestion.strays
        them = "them" if strays[1:] else "it"
        said = f"Left out, as no other file is like {them}: {some_of(strays)}" if strays else ""
        self._left_out = suggestion.expression, said
        self._write(suggestion.expression, suggestion.name)
        self._is_picked = False

    def _take_marks(self, expression: str) -> None:
        self._write(expression, name_for(expression, self.marker.strip.path))

    def _take_glob(self) -> None:
        glob = self.expression_edit.expression
        if expression := expression_for_glob(glob):
            self._is_picked = False
            self._write(expression, name_for("", glob.replace("*", " ").replace("?", " ")))

    def _write(self, expression: str, name: str) -> None:
        self.expression_edit.replace_all(expression)  # First, or the old one's marks would be drawn.
        self._give_name(name)

    def _give_name(self, name: str) -> None:
        """A name that the steward typed stays."""
        if self.name_edit.text() in ("", self._given_name):
            others = [each for each in self.library.patterns if each != self.library.current]
            self._given_name = name and unused_name(name, others)
            self.name_edit.setText(self._given_name)

    def _keep_name_in_use(self, result: Result) -> None:
        """A pattern for just the files of one dataset should not rename it."""
        catalog, root, paths = self._document.catalog, self._root, result.offer.files.paths

        def name_in_use() -> str:
            wanted = {paths[place] for place in result.entities[0].files}
            alike = (
                d for d in catalog.within(root).datasets if len(d.members) == len(wanted) and not d.sheet
            )
            same = next((each for each in alike if wanted.issuperset(each.files)), None)
            return same.name.removeprefix(catalog.root_at(root).settings.prefix) if same else given

        if result.entity_count == 1 and (given := self._given_name) and not self.paste_switch.isChecked():
            self._document.run(name_in_use, self._give_name, key=self, owner=self)

    def _forget_sample(self) -> None:
        self._is_picked = False
        self.marker.follow("", "")

    def _pick(self, path: str) -> None:
        self._is_picked = True
        self.marker.follow(path, self.view.result.prefix)
        if not self.view.dimmed:
            self._say(*self._remark(self.view.result))

    def _pick_selected(self) -> None:
        if self.view.selectionModel().hasSelection() and self.view.currentIndex().isValid():
            row = self.view.rows.item(self.view.currentIndex())
            if isinstance(row, int | Entity):
                self._pick(self.view.result.offer.files.paths[row if isinstance(row, int) else row.files[0]])

    def _follow_with_sample(self, result: Result) -> None:
        """One that the steward did not pick gives way to one that matches."""
        files, sample = result.offer.files, self.marker.sample
        if (is_pasted := self.paste_edit.isVisible()) and sample not in files.paths:
            sample, self._is_picked = "", False
        if result.entities and not self._is_picked and (not sample or _stop(result, sample)):
            sample = files.paths[result.entities[0].files[0]]
        elif not self._is_picked and result.explainer is None:  # An earlier pattern may have taken it.
            sample = ""
        sample = sample or _typical_path(result)
        self.marker.follow(sample, result.prefix)
        for part in (self.marker, self.finder):
            part.setVisible(bool(sample))
        lacking = "Paste a few paths above" if is_pasted else "No file is left for this pattern"
        self.heading.setText(_CLICK_A_PART if sample else lacking)

    def _ask(self) -> None:
        self._document.jobs.cancel(self)
        pasting = self.paste_switch.isChecked() or not self._document.is_open
        self.paste_switch.setEnabled(self._document.is_open)
        self.paste_edit.setVisible(pasting)
        self.setFocusProxy(self.paste_edit if pasting else self.marker.strip)
        if not self.isVisible():
            return
        pattern = self.library.current
        self.glob_button.setVisible(expression_for_glob(pattern.expression) is not None)
        self.apply_bar.set_patterns(self._root, ready_to_apply(self.library.patterns))
        if error := outline(pattern.expression)[1]:
            self._session.cancel()
            self._say(f"At character {error.position + 1}, {error.problem}.", "error")
            self._dim()
        else:
            pasted = typed_text(self.paste_edit) if pasting else None
            self._session.ask(self._root, pattern, self.library.earlier, pasted)

    def _show_result(self, result: Result) -> None:
        is_first_glimpse = self.view.result.complete and not result.complete
        self.view.show_result(result)
        if not is_first_glimpse:  # Nothing may hold that up.
            self._follow_with_sample(result)
        self.summary.say(summary_of(result), "text")
        self._unmatched_link.setVisible(bool(result.unmatched and result.entities))
        self._say(*self._remark(result))
        if result.complete:
            self.apply_bar.look_ahead()
            self._keep_name_in_use(result)

    def _remark(self, result: Result) -> tuple[str, LabelTone]:
        pattern = self.library.current
        mixed = [entity.name for entity in result.entities if entity.mixes_unlike_schemas]
        if not pattern.expression:
            return "", "muted"
        if self.marker.sample and result.complete and (stop := _stop(result, self.marker.sample)):
            return f"The path above does not match: {stop.reason}. Marking it starts afresh.", "warning"
        if result.complete and self.marker.sample and not result.matched_count:
            return (
                "The path above matches, but a table, a rule or an earlier pattern takes it first.",
                "warning",
            )
        if mixed:
            who = f"“{mixed[0]}” mixes" if len(mixed) == 1 else f"{len(mixed):,} datasets mix"
            return f"{who} files with unlike columns. Let another part name the dataset.", "warning"
        if not pattern.enabled:
            return "This pattern is switched off, and takes no files until you tick it.", "warning"
        if result.entity_count > len(result.entities):
            return f"Only the first {len(result.entities):,} datasets are listed.", "warning"
        if self._left_out[0] == pattern.expression and self._left_out[1]:
            return self._left_out[1], "muted"
        if result.unmatched:
            return "A red bar shows where an unmatched path stops matching." if result.near else "", "muted"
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
        if expression := expression_for_glob(self.library.current.expression):
            text, tone = f"This looks like a wildcard. As an expression it is {expression}", "accent"
        self.message.say(text, tone)


def _stop(result: Result, path: str) -> Stop | None:
    return result.explainer.miss(result.prefix + path) if result.explainer else None


def _typical_path(result: Result) -> str:
    """A data file of the commonest kind."""
    files = result.offer.files
    places = spread(result.near or result.offer.free, _SAMPLES_WEIGHED)
    with_data = [place for place in places if files.schema_of[place] >= 0]
    paths = [files.paths[place] for place in with_data or places]
    kinds = Counter(map(skeleton, paths))
    return max(paths, key=lambda path: kinds[skeleton(path)], default="")
