"""Edits the classifiers, and shows at each keystroke what one makes of a file."""

from collections.abc import Generator
from pathlib import PurePosixPath

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import (
    QHBoxLayout,
    QListWidget,
    QScrollArea,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from catalog_gui.content.preview.trial import ClassifierTrial
from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.formats.classifiers import speaks_of
from catalog_gui.gui.dialogs.classifier.form import ClassifierForm
from catalog_gui.gui.dialogs.classifier.preview import ClassifierPreview
from catalog_gui.gui.document import Document
from catalog_gui.gui.warmup import get_ready
from catalog_gui.gui.widgets.dialog import Dialog
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, EmptyState, Label, button, row_of
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.files import FileEntry
from catalog_gui.model.progress import Progress
from catalog_gui.model.settings import Classifier, Settings
from catalog_gui.sources.filters import literal_glob
from catalog_gui.workspace.contents.classifier_trial import openable_files, series_glob, try_classifier
from catalog_gui.workspace.settings import check_setting

_PAUSE_MILLISECONDS = 120


def edit_classifiers(
    document: Document, parent: QWidget | None, path: str | None = None, root: str = ""
) -> "ClassifierDialog":
    """With a path, it opens on the classifier that names that file, or on a new one for files like it."""
    dialog = ClassifierDialog(document, parent, path or "", root)
    dialog.open()
    return dialog


class ClassifierDialog(Dialog):
    def __init__(self, document: Document, parent: QWidget | None, path: str, root: str) -> None:
        catalog = document.catalog
        whose = f" of {catalog.root_at(root).name}" if catalog.roots[1:] else ""
        super().__init__(f"Classifiers{whose}", parent)
        self._document, self._root = document, root
        self._begun_on = document.settings_of(root)
        self._classifiers = list(self._begun_on.classifiers)
        self._files: dict[str, FileEntry] | None = None
        self._pause = QTimer(self)
        self._pause.setSingleShot(True)
        self._pause.setInterval(_PAUSE_MILLISECONDS)
        self.names = QListWidget()
        self.names.setAccessibleName("Classifiers, in the order in which they are tried")
        self.form = ClassifierForm()
        self.preview = ClassifierPreview(path)
        self.add = button("&Add", self._add, icon="plus")
        self.remove = button("Remo&ve", self._remove)
        self.up = button("Move &up", self._move_up)
        self._lay_out()
        self.names.currentRowChanged.connect(lambda _: self._show_current())
        self.form.edited.connect(self._take_edit)
        self.preview.path.textChanged.connect(lambda _: self._pause.start())
        self.preview.path.textEdited.connect(self._suggest)
        self.preview.table.clicked.connect(lambda index: self.form.column.setCurrentIndex(index.column()))
        self.preview.table.titles.sectionClicked.connect(self.form.column.setCurrentIndex)
        self.preview.line_clicked.connect(self.form.start_at)
        self._pause.timeout.connect(self._try)
        naming = [
            row for row, one in enumerate(self._classifiers) if one.files and speaks_of(one, FileEntry(path))
        ]
        if not path:
            self.form.show_all()
        if path and not naming:
            self._add()
            self._order.setVisible(len(self._classifiers) > 1)
        else:
            self._list(naming[0] if path else 0)
        document.scanning_changed.connect(self._load_files)
        self._load_files()

    def accept(self) -> None:
        for row, classifier in enumerate(self._classifiers):
            try:
                check_setting("classifiers", Settings(classifiers=(classifier,)))
            except UserError as error:
                self.names.setCurrentRow(row)
                self.preview.show_problem(str(error))
                return
        edited = replace(self._begun_on, classifiers=tuple(self._classifiers))
        settings = self._document.with_changes(self._begun_on, edited, self._root)
        self._document.apply_settings(settings, "Change classifiers", self._root)
        super().accept()

    def done(self, result: int) -> None:
        self._pause.stop()
        super().done(result)

    def _lay_out(self) -> None:
        self.names.setFixedHeight(3 * self.names.fontMetrics().lineSpacing() + 12)
        side = QVBoxLayout()
        self._order = QWidget()
        order = QVBoxLayout(self._order)
        order.setContentsMargins(0, 0, 0, 0)
        order.addWidget(self.names)
        order.addLayout(row_of(self.add, self.remove, self.up, None))
        side.addWidget(self._order)
        side.setSpacing(8)
        scrolling = QScrollArea()
        scrolling.setWidget(self.form)
        scrolling.setWidgetResizable(True)
        scrolling.setFrameShape(QScrollArea.Shape.NoFrame)
        scrolling.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        side.addWidget(scrolling, 1)
        for part in (self._order, scrolling):
            part.setFixedWidth(54 * self.fontMetrics().averageCharWidth())
        editor = QWidget()
        columns = QHBoxLayout(editor)
        columns.setContentsMargins(0, 0, 0, 0)
        columns.setSpacing(PAGE_MARGIN + 8)
        columns.addWidget(self.preview, 1)
        columns.addLayout(side)
        self.pages = QStackedWidget()
        hint = "Add one to say that the header is row 4, that a sheet doesn't count or that a column is text."
        first = button("Add a classifier", self._add, kind="primary")
        self.pages.addWidget(EmptyState("file-cog-outline", "No classifiers", hint, first))
        self.pages.addWidget(editor)
        note = Label(
            "A file goes to the first classifier that fits it. Saving reads the files again.", tone="muted"
        )
        self.body.addWidget(self.pages, 1)
        self.end_with("Save", self.accept, note)
        self.resize(1060, 680)

    def _list(self, row: int) -> None:
        with QSignalBlocker(self.names):
            self.names.clear()
            self.names.addItems([classifier.name for classifier in self._classifiers])
            self.names.setCurrentRow(min(row, len(self._classifiers) - 1))
        self._show_current()

    def _show_current(self) -> None:
        row = self.names.currentRow()
        self.pages.setCurrentIndex(int(row >= 0))
        self.up.setEnabled(row > 0)
        if row >= 0:
            self.form.show_classifier(self._classifiers[row])
            self.preview.show_nothing()
            self._try()

    def _add(self) -> None:
        path = self.preview.path.text()
        name = PurePosixPath(path).stem or "New classifier"
        self._classifiers.append(Classifier(name, files=literal_glob(path) if path else None))
        self._list(len(self._classifiers))
        self.form.files.setFocus()
        catalog = self._document.catalog

        def widen(glob: str) -> None:
            if self.form.files.text() == literal_glob(path):
                self.form.files.setText(glob)

        if path:
            self._document.run(lambda: series_glob(catalog.within(self._root), path), widen, owner=self)

    def _remove(self) -> None:
        row = self.names.currentRow()
        del self._classifiers[row]
        self._list(row)

    def _move_up(self) -> None:
        row = self.names.currentRow()
        self._classifiers.insert(row - 1, self._classifiers.pop(row))
        self._list(row - 1)

    def _take_edit(self) -> None:
        classifier = self._classifiers[self.names.currentRow()] = self.form.classifier()
        self.names.currentItem().setText(classifier.name)
        if classifier.format:
            self.form.show_boxes_for(None)
        self._pause.start()

    def _load_files(self) -> None:
        if self._document.is_open:
            root = self._document.workspace.at(self._root)
            self._document.run(
                lambda: openable_files(root.inventory), self._take_files, key=(self, "files"), owner=self
            )

    def _take_files(self, files: dict[str, FileEntry]) -> None:
        self._files, self.preview.paths = files, list(files)
        self._try()

    def _suggest(self, typed: str) -> None:
        find = self.preview.matching_paths
        self._document.run(lambda: find(typed), self.preview.suggest, key=(self, "paths"), owner=self)

    def _try(self) -> None:
        self._pause.stop()
        files, source, path = (
            self._files,
            self._document.workspace.at(self._root).source,
            self.preview.path.text(),
        )
        classifiers = tuple(self._classifiers[: self.names.currentRow() + 1])
        datasets = self._document.catalog.within(self._root).datasets

        def attempt(
            files: dict[str, FileEntry],
        ) -> Generator[Progress, None, tuple[ClassifierTrial, list[Dataset]]]:
            get_ready()
            trial = yield from try_classifier(source, files, classifiers, path)
            return trial, [d for d in datasets if masked_names(d.fields) and trial.path in d.files]

        if files is not None and classifiers:
            self._document.run(
                attempt(files),
                lambda outcome: self._show_trial(*outcome),
                key=(self, "trial"),
                queue="classifier",
                owner=self,
                on_refusal=lambda error: self.preview.show_problem(str(error)),
            )

    def _show_trial(self, trial: ClassifierTrial, tagged: list[Dataset]) -> None:
        self.preview.show_trial(trial, tagged)
        self.form.offer_columns([heading.name for heading in trial.grid.headings])
        self.form.show_boxes_for(trial.tables[0].format if trial.tables else None)
