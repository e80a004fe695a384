"""A click on a row of a file makes it the header, for that file's whole series."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QCheckBox, QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.dialog import Dialog
from catalog_gui.gui.widgets.file_top import FileTopView
from catalog_gui.gui.widgets.parts import Label, button
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.dialect import GridDialect
from catalog_gui.model.settings import Settings
from catalog_gui.model.wording import quoted, some_of

_HOW = "Click the row that names the columns. If the header has several rows, Shift-click the last one."


def has_grid(member: Member) -> bool:
    return member.table is not None and isinstance(member.table.dialect, GridDialect)


def choose_header(document: Document, dataset: Dataset, member: Member, parent: QWidget) -> None:
    HeaderDialog(document, dataset, member, parent).open()


class HeaderDialog(Dialog):
    def __init__(self, document: Document, dataset: Dataset, member: Member, parent: QWidget) -> None:
        super().__init__(f"How to read {dataset.name}", parent)
        self._document, self._dataset, self._member = document, dataset, member
        self._said_no_header = False
        self.top = FileTopView(document)
        self.top.table.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.no_header = QCheckBox("There is &no header")
        self.more = button("Separator, types and &more…", self._open_form, kind="link")
        self.outcome = Label(wrap=True)
        reasons = member.table.reasons if member.table else ()
        guess = Label(f"The clues were: {some_of(reasons)}.", tone="muted", wrap=True)
        for part in (Label(_HOW, wrap=True), self.top, guess, self.outcome):
            self.body.addWidget(part, int(part is self.top))
        self.end_with("Save", self._save, self.no_header, self.more)
        self.primary.setEnabled(False)
        guess.setVisible(bool(reasons))
        self.resize(860, 560)

        self.top.shown.connect(self._on_shown)
        self.top.table.cellPressed.connect(self._pick)
        self.top.table.currentCellChanged.connect(self._on_key)
        self.top.table.verticalHeader().sectionClicked.connect(self._pick)
        self.no_header.clicked.connect(self._switch)
        self.top.show_file(dataset, member)

    def _on_shown(self) -> None:
        self.no_header.setChecked(not self.top.header)
        self.primary.setEnabled(True)
        self._describe()

    def _on_key(self, row: int, column: int, earlier_row: int) -> None:
        """The arrow keys move the header too. Gaining the focus does not."""
        if (
            earlier_row not in (-1, row)
            and row >= 0
            and QGuiApplication.mouseButtons() == Qt.MouseButton.NoButton
        ):
            self._pick(row)

    def _pick(self, row: int) -> None:
        number, start = self.top.rows[row].number, self.top.header.start
        if not self._said_no_header:  # It was only the program's guess.
            self.no_header.setChecked(False)
        extends = QGuiApplication.keyboardModifiers() & Qt.KeyboardModifier.ShiftModifier
        self._choose(*sorted((start if extends else number, number)))

    def _switch(self, no_header: bool) -> None:
        self._said_no_header = no_header
        self._choose(self.top.header.start, self.top.header.start)

    def _choose(self, first: int, last: int) -> None:
        self.top.show_header(range(first, first if self.no_header.isChecked() else last + 1))
        self._describe()

    def _describe(self) -> None:
        header = self.top.header
        first = header.start + 1
        if not header:
            what = f"The data starts at row {first}, and the columns are numbered."
        elif len(header) == 1:
            what = f"Row {first} names the columns."
        else:
            what = f"Rows {first} to {header.stop} name the columns."
        scope = f"This holds for all like files of {quoted(self._dataset.name)}, later ones too."
        self.outcome.setText(f"{what} {scope}")

    def _open_form(self) -> None:
        from catalog_gui.gui.dialogs.classifier.dialog import edit_classifiers

        self.reject()
        edit_classifiers(self._document, self.parentWidget(), self._member.entry.path, self._dataset.root)

    def _save(self) -> None:
        catalog, dataset, member, header = (
            self._document.catalog,
            self._dataset,
            self._member,
            self.top.header,
        )

        def settings() -> Settings:
            from catalog_gui.workspace.contents.file_top import with_header

            return with_header(catalog.within(dataset.root), dataset, member, header)

        self._document.correct(
            settings, "Choose the header", f"Set the header of {dataset.name}", dataset.root
        )
        self.accept()
