"""Choosing a primary key, and adding a join."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QCompleter,
    QGridLayout,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.dialog import ColumnTicks, Dialog
from catalog_gui.gui.widgets.parts import Label, button, row_of
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.keys import Link, Standing
from catalog_gui.model.notes import NoteEdit
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.study.keys.names import column_names, dataset_stem, fit

_WIDTH_OF_A_CHOICE = 24


class _JudgingDialog(Dialog):
    """Stays open, and says why, while what was chosen can't be saved."""

    def __init__(
        self, document: Document, title: str, edits: Callable[[], list[NoteEdit]], parent: QWidget
    ) -> None:
        super().__init__(title, parent)
        self._document, self._edits = document, edits
        self.problem = Label(tone="error", wrap=True)
        self.choices = QVBoxLayout()
        self.body.addLayout(self.choices)
        self.body.addWidget(self.problem)
        self.end_with(title, self._save)

    def _save(self) -> None:
        try:
            self._document.edit_notes(self._edits(), self.windowTitle())
        except UserError as error:
            self.problem.setText(str(error))
        else:
            self.accept()


class KeyDialog(_JudgingDialog):
    def __init__(self, document: Document, book: KeyBook, dataset: Dataset, parent: QWidget) -> None:
        super().__init__(
            document,
            "Set key",
            lambda: book.judge_key(dataset.id, self.fields.ticked(), Standing.CONFIRMED),
            parent,
        )
        self.fields = ColumnTicks(dataset.fields, book.believed_key(dataset.id))
        self.fields.setAccessibleName("Columns of the key")
        self.choices.addWidget(Label(f"Tick the columns that identify a row of {dataset.name}.", wrap=True))
        self.choices.addWidget(self.fields)
        self.resize(400, 380)


class JoinDialog(_JudgingDialog):
    """Choosing the parent fills in its key, and the child's columns that are named most like it."""

    def __init__(self, document: Document, book: KeyBook, start: Dataset, parent: QWidget) -> None:
        super().__init__(
            document, "Add join", lambda: book.judge_join(self._link(), Standing.CONFIRMED), parent
        )
        self._book = book
        self._datasets = sorted(book.datasets.values(), key=lambda each: each.folder != start.folder)
        self.pairs: list[tuple[QComboBox, QComboBox]] = []
        names = [dataset.name for dataset in self._datasets]
        self.child, self.target = _choice("Dataset that refers", names), _choice("Dataset referred to", names)
        self.child.setCurrentIndex([each.id for each in self._datasets].index(start.id))
        self.target.setCurrentIndex(int(self.child.currentIndex() == 0 and len(names) > 1))
        self._grid = QGridLayout()
        self._grid.addWidget(Label("Each row of"), 0, 0)
        self._grid.addWidget(Label("refers to a row of"), 0, 2)
        self._grid.addWidget(self.child, 1, 0)
        self._grid.addWidget(self.target, 1, 2)
        self._grid.addWidget(Label("by the column", tone="muted"), 2, 0)
        self.choices.addLayout(self._grid)
        self.choices.addLayout(row_of(button("Add another column", self._add_pair, kind="link"), None))
        self.choices.addStretch()
        for box in (self.child, self.target):
            box.currentIndexChanged.connect(lambda _: self._suggest())
        self._suggest()

    def _ends(self) -> tuple[Dataset, Dataset]:
        return self._datasets[self.child.currentIndex()], self._datasets[self.target.currentIndex()]

    def _suggest(self) -> None:
        while self._grid.count() > 5:  # All below the datasets and their captions.
            self._grid.takeAt(5).widget().deleteLater()
        self.pairs = []
        child, parent = self._ends()
        own, theirs = (column_names([field.name for field in each.fields]) for each in (child, parent))
        for field in self._book.believed_key(parent.id) or list(theirs)[:1]:
            stem = theirs[field].stem or dataset_stem(parent.name)
            fits = {name: fit(words.stem, stem) + words.is_key / 10 for name, words in own.items()}
            for box, name in zip(
                self._add_pair(), (max(fits, key=fits.__getitem__, default=""), field), strict=True
            ):
                box.setCurrentIndex(box.findText(name))

    def _add_pair(self) -> tuple[QComboBox, QComboBox]:
        own, theirs = (
            _choice(f"Column of {each.name}", ["", *(field.name for field in each.fields)])
            for each in self._ends()
        )
        for column, widget in enumerate((own, Label("=", tone="muted"), theirs)):
            self._grid.addWidget(widget, 3 + len(self.pairs), column)
        self.pairs.append((own, theirs))
        return own, theirs

    def _link(self) -> Link:
        child, parent = self._ends()
        own, theirs = (
            tuple(filter(None, (pair[side].currentText() for pair in self.pairs))) for side in (0, 1)
        )
        return Link(child.id, own, parent.id, theirs)


def _choice(name: str, items: Sequence[str]) -> QComboBox:
    """Typing narrows it, since there may be thousands."""
    box = QComboBox()
    box.setAccessibleName(name)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(_WIDTH_OF_A_CHOICE)
    box.addItems(items)
    box.setEditable(True)
    box.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
    completer, line = box.completer(), box.lineEdit()
    assert completer
    assert line
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
    line.editingFinished.connect(lambda: box.setEditText(box.itemText(box.currentIndex())))
    return box
