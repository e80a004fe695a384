"""The box that finds another sample path by a few of its letters."""

from collections.abc import Generator, Sequence

from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtWidgets import QCompleter, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.pattern_editor.results import MatchView
from catalog_gui.gui.widgets.parts import column_of, search_box
from catalog_gui.model.progress import Progress
from catalog_gui.paths.tokens import skeleton
from catalog_gui.patterns.trial import Offer, batches

_MOST_FOUND = 40
_POPUP_CHARACTERS = 80


class SampleFinder(QWidget):
    chosen = Signal(str)

    def __init__(self, document: Document, view: MatchView) -> None:
        super().__init__()
        self._document, self._view = document, view
        self.box = search_box("Find another path")
        self._found = QStringListModel(self)
        self.completer = QCompleter(self._found, self)
        self.completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.completer.setMaxVisibleItems(12)
        self.completer.setWidget(self.box)
        self.completer.activated.connect(self._choose)
        self.box.textEdited.connect(self._search)
        self.setFixedWidth(24 * self.fontMetrics().horizontalAdvance("0"))
        column_of(self.box, on=self)

    def _search(self, text: str) -> None:
        work = _paths_with(text.casefold().split(), self._view.result.offer)
        self._document.run(work, self._offer, key=self, owner=self)

    def _offer(self, paths: Sequence[str]) -> None:
        self._found.setStringList(paths)
        area = self.box.rect()
        area.setLeft(area.right() - _POPUP_CHARACTERS * self.fontMetrics().horizontalAdvance("0"))
        self.completer.complete(area)
        popup = self.completer.popup()
        popup.setCurrentIndex(popup.model().index(0, 0))

    def _choose(self, path: str) -> None:
        self._document.jobs.cancel(self)
        self.box.clear()
        self.chosen.emit(path)


def _paths_with(words: Sequence[str], offer: Offer) -> Generator[Progress, None, list[str]]:
    """One stands for all that differ from it only in their digits."""
    found: dict[str, str] = {}
    for batch in batches(offer.free if words else ()):
        for place in batch:
            path = offer.files.paths[place]
            if all(map(path.casefold().__contains__, words)):
                found.setdefault(skeleton(path), path)
        if len(found) >= _MOST_FOUND:
            break
        yield Progress("Searching")
    return list(found.values())[:_MOST_FOUND]
