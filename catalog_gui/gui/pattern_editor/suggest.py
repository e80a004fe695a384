"""The button that writes an expression for the selected files."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.pattern_editor.results import MatchView
from catalog_gui.gui.widgets.parts import button, column_of
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.inventory import Inventory
from catalog_gui.patterns.java.qualifiers import KEY
from catalog_gui.patterns.marking.marks import Meaning, read_marks, shown_marks
from catalog_gui.patterns.marking.saying import say
from catalog_gui.patterns.suggest.expression import Suggestion, suggest
from catalog_gui.patterns.trial import Result


class Suggester(QWidget):
    suggested = Signal(object)  # A Suggestion.
    refused = Signal(object)  # A UserError.

    def __init__(self, document: Document, view: MatchView, root: Callable[[], str]) -> None:
        super().__init__()
        self._document, self._view, self._root = document, view, root
        self.button = button("&Suggest", self._suggest_for_selection, kind="link")
        self.button.setToolTip("Write an expression for the selected files, or for all that are listed")
        column_of(self.button, on=self)
        view.selectionModel().selectionChanged.connect(self._follow_selection)
        view.rows.modelReset.connect(self._follow_selection)

    def suggest_for(self, paths: Sequence[str]) -> None:
        self._start(lambda: paths)

    def cancel(self) -> None:
        self._document.jobs.cancel(self)

    def _follow_selection(self) -> None:
        has_selection = self._view.selectionModel().hasSelection()
        self.button.setText("&Suggest from selection" if has_selection else "&Suggest")

    def _suggest_for_selection(self) -> None:
        result, selected = self._view.result, self._view.selected_files()
        self._start(lambda: _examples(result, selected))

    def _start(self, examples: Callable[[], Sequence[str]]) -> None:
        catalog, root = self._document.catalog, self._root()
        opened = self._document.workspace.at(root) if self._document.is_open else None

        def work() -> Suggestion:
            inventory, paths = opened.inventory if opened else Inventory(), examples()
            found = suggest(paths, root_name=(inventory.bucket_path or inventory.root_name).partition("/")[0])
            return replace(
                found, expression=_with_partitions(found.expression, catalog.within(root), paths[0])
            )

        self._document.run(
            work, self.suggested.emit, label="Suggesting", key=self, owner=self, on_refusal=self.refused.emit
        )


def _with_partitions(expression: str, catalog: Catalog, path: str) -> str:
    """What is a column of the file's dataset today should stay one."""
    near = (each for each in catalog.datasets if each.partition_keys and path.startswith(each.folder))
    member = next((member for each in near for member in each.members if member.entry.path == path), None)
    keys = {value: key for key, value in (member.partition if member else ()) if KEY.fullmatch(key)}
    for mark in shown_marks(read_marks(expression, path) or ()):
        is_open = mark.meaning in (Meaning.VARIES, Meaning.NAME)
        if is_open and (key := keys.pop(path[mark.start : mark.end], None)):
            expression = say(expression, path, mark.span, Meaning.PARTITION, key)
    return expression


def _examples(result: Result, selected: Sequence[Sequence[int]]) -> list[str]:
    """The selected files. One alone stands for its folder, and none for all."""
    paths = result.offer.files.paths
    chosen = [paths[place] for places in selected or [result.offer.free] for place in places]
    if len(chosen) != 1:
        return chosen
    folder = chosen[0].rpartition("/")[0]
    return chosen + [paths[place] for place in result.offer.free if paths[place].rpartition("/")[0] == folder]
