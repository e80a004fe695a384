"""The strip below the matches, which writes an expression from the selection or from a marked name."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.pattern_editor.expression import code_font
from catalog_gui.gui.pattern_editor.results import MatchView
from catalog_gui.gui.widgets.parts import button
from catalog_gui.model.inventory import Inventory
from catalog_gui.patterns.suggest.expression import Mark, Suggestion, suggest
from catalog_gui.patterns.trial import Result


class SuggestStrip(QWidget):
    suggested = Signal(object)  # A Suggestion.
    refused = Signal(object)  # A UserError.

    def __init__(self, document: Document, view: MatchView) -> None:
        super().__init__()
        self._document, self._view = document, view
        self._examples: Sequence[str] = ()  # What the last suggestion came from.
        self.path_edit = QLineEdit()
        self.path_edit.setReadOnly(True)
        self.path_edit.setPlaceholderText("Pick a file, then mark a part of it here")
        self.path_edit.setAccessibleName("Path to mark")
        self.path_edit.setFont(code_font(0.95))
        self._mark: Mark | None = None
        self.mark_button = button("Use as &name", self._suggest_for_mark, icon="marker")
        self.mark_button.setToolTip("Write an expression in which the marked part names the entity")
        self.mark_button.setEnabled(False)
        self.suggest_button = button("&Suggest", self._suggest_for_selection, icon="auto-fix")
        self.suggest_button.setToolTip(
            "Write an expression for the selected files, or for all that are listed"
        )
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (self.path_edit, self.mark_button, self.suggest_button):
            layout.addWidget(widget)
        view.selectionModel().selectionChanged.connect(self._follow_selection)
        view.rows.modelReset.connect(self._follow_selection)
        self.path_edit.selectionChanged.connect(self._follow_mark)

    def suggest_for(self, paths: Sequence[str]) -> None:
        self._start(lambda: paths)

    def cancel(self) -> None:
        self._document.jobs.cancel(self)

    def _follow_selection(self) -> None:
        selected = self._view.selected_files()
        self.suggest_button.setText("&Suggest from selection" if selected else "&Suggest")
        if selected:
            self.path_edit.setText(self._view.result.offer.files.paths[selected[0][0]])

    def _follow_mark(self) -> None:
        edit = self.path_edit
        if not edit.hasSelectedText() and self.mark_button.hasFocus():
            return  # On its way to the button, the focus takes the selection along.
        # Qt counts in UTF-16.
        start = len(edit.text().encode("utf-16-le")[: 2 * max(edit.selectionStart(), 0)].decode("utf-16-le"))
        self._mark = (
            Mark(edit.text(), start, start + len(edit.selectedText())) if edit.hasSelectedText() else None
        )
        self.mark_button.setEnabled(self._mark is not None)

    def _suggest_for_selection(self) -> None:
        result, selected = self._view.result, self._view.selected_files()
        self._start(lambda: _examples(result, selected))

    def _suggest_for_mark(self) -> None:
        mark, last, result, selected = (
            self._mark,
            self._examples,
            self._view.result,
            self._view.selected_files(),
        )
        if mark:
            self._start(
                lambda: last if mark.path in last else [mark.path, *_examples(result, selected)], mark
            )

    def _start(self, examples: Callable[[], Sequence[str]], mark: Mark | None = None) -> None:
        workspace = self._document.workspace if self._document.is_open else None

        def work() -> tuple[Sequence[str], Suggestion]:
            inventory = workspace.inventory if workspace else Inventory()
            root_name = (inventory.bucket_path or inventory.root_name).partition("/")[0]
            paths = examples()
            return paths, suggest(paths, mark=mark, root_name=root_name)

        def finish(outcome: tuple[Sequence[str], Suggestion]) -> None:
            self._examples = outcome[0]
            self.suggested.emit(outcome[1])

        self._document.run(
            work, finish, label="Suggesting", key=self, owner=self, on_refusal=self.refused.emit
        )


def _examples(result: Result, selected: Sequence[Sequence[int]]) -> list[str]:
    """The selected files. One alone stands for its folder, and none for all."""
    paths = result.offer.files.paths
    chosen = [paths[place] for places in selected or [result.offer.free] for place in places]
    if len(chosen) != 1:
        return chosen
    folder = chosen[0].rpartition("/")[0]
    return chosen + [paths[place] for place in result.offer.free if paths[place].rpartition("/")[0] == folder]
