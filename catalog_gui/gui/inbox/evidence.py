"""What a steward needs to see to answer a question: the rows in doubt, or the files."""

from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QVBoxLayout, QWidget

from catalog_gui.gui.dialogs.header import choose_header, has_grid
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import rows_text, shortened, stamp_text
from catalog_gui.gui.widgets.file_top import FileTopView
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import ElidedLabel, Label, button
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.question import Question
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, size_text

_DATASET, _CHANGED = 1, 4  # Places of columns.
_COLUMNS_NAMED = 8


class _Exhibit(Value, frozen=True):
    """One file, with its path cut down to what differs from the others'."""

    name: str
    path: str
    dataset: str = ""
    member: Member | None = None


class _Case(Value, frozen=True):
    folder: str
    exhibits: Sequence[_Exhibit]
    doubted: tuple[Dataset, Member, Doubt] | None
    columns: str = ""
    is_sample: bool = False


def _case_of(catalog: Catalog, question: Question) -> _Case:
    from catalog_gui.detection.questions.reading import HowToRead
    from catalog_gui.workspace.answers import details_of

    datasets = catalog.datasets_of(question)
    held = {
        member.entry.path: (dataset, member) for dataset in datasets for member in reversed(dataset.members)
    }
    paths = question.files or tuple(held)
    details = details_of(question)
    if isinstance(details, HowToRead) and paths[0] in held:
        return _Case("", (), (*held[paths[0]], details.doubt))
    # The question may settle other sets of datasets too, whose columns are others.
    shown = list({held[path][0].id: held[path][0] for path in paths if path in held}.values())
    folder = "".join(commonprefix(paths).rpartition("/")[:2])
    exhibits = [
        _Exhibit(path.removeprefix(folder), path, held[path][0].name, held[path][1])
        if path in held
        else _Exhibit(path.removeprefix(folder), path)
        for path in paths
    ]
    return _Case(
        folder, exhibits, None, _columns_compared(shown), len(datasets) > 1 and len(held) > len(paths)
    )


def _columns_compared(datasets: Sequence[Dataset]) -> str:
    if len(datasets) < 2:
        return ""
    holders = Counter(field.name for dataset in datasets for field in dataset.fields)
    shared = [name for name, count in holders.items() if count == len(datasets)]
    others = [name for name, count in holders.items() if count < len(datasets)]
    lines = (("Columns in all of them", shared), ("Only in some", others))
    return "\n".join(f"{title}: {_first_of(names)}" for title, names in lines if names)


def _first_of(names: Sequence[str]) -> str:
    more = f" and {len(names) - _COLUMNS_NAMED:,} more" if len(names) > _COLUMNS_NAMED else ""
    return shortened(", ".join(names[:_COLUMNS_NAMED])) + more


class EvidenceView(QStackedWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._question: Question | None = None
        self._stale = False
        self._doubted: tuple[Dataset, Member, Doubt] | None = None
        columns: list[ListColumn[_Exhibit]] = [
            ListColumn("File", lambda each: each.name, tooltip=lambda each: each.path),
            ListColumn("Now in", lambda each: each.dataset, 14),
            ListColumn("Rows", _rows, 8, lambda _: 0),
            ListColumn(
                "Size", lambda each: size_text(each.member.entry.size) if each.member else "", 9, lambda _: 0
            ),
            ListColumn(
                "Changed", lambda each: stamp_text(each.member.entry.stamp) if each.member else "", 12
            ),
        ]
        self.files = ItemView(PagedModel(columns), "Files in question")
        self.files.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.caption = ElidedLabel(tone="muted")
        self.columns = Label(wrap=True)
        self.top = FileTopView(document)
        self.header_button = button("Choose the header…", self._choose_header, kind="link")
        self.top.bar.addWidget(self.header_button)
        listing = QVBoxLayout(page := QWidget())
        listing.setContentsMargins(0, 0, 0, 0)
        for part in (self.columns, self.caption, self.files):
            listing.addWidget(part)
        self.addWidget(page)
        self.addWidget(self.top)

    def show_question(self, question: Question) -> None:
        """No file is read until the evidence is in view."""
        self._question, self._stale = question, True
        if self.isVisible():
            self._gather()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._gather()

    def _gather(self) -> None:
        catalog, question, self._stale = self._document.catalog, self._question, False
        if question:
            self._document.run(lambda: _case_of(catalog, question), self._show, key=self, owner=self)

    def _show(self, case: _Case) -> None:
        self._doubted = case.doubted
        self.setCurrentIndex(case.doubted is not None)
        if case.doubted:
            dataset, member, doubt = case.doubted
            self.top.show_file(dataset, member, doubt)
            self.header_button.setVisible(has_grid(member))
        else:
            files = counted(len(case.exhibits), "file")
            files = f"For example, {files}" if case.is_sample else files
            self.caption.setText(f"{files} in {case.folder}" if case.folder else files)
            self.columns.setText(case.columns)
            self.columns.setVisible(bool(case.columns))
            self.files.rows.set_items(case.exhibits)
            # The paths need the room, so only one of the two shows.
            in_several = len({each.dataset for each in case.exhibits}) > 1
            self.files.setColumnHidden(_DATASET, not in_several)
            self.files.setColumnHidden(_CHANGED, in_several)

    def _choose_header(self) -> None:
        if self._doubted:
            dataset, member, _ = self._doubted
            choose_header(self._document, dataset, member, self)


def _rows(exhibit: _Exhibit) -> str:
    table = exhibit.member and exhibit.member.table
    return rows_text(table.row_count, table.row_estimate) if table else ""
