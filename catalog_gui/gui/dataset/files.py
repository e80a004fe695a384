"""A table of files: a dataset's, a finding's, or those in no dataset with the reason for each."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMenu, QWidget

from catalog_gui.formats.known import FORMATS
from catalog_gui.gui import theme
from catalog_gui.gui.actions import corrections
from catalog_gui.gui.actions.files import add_path_actions, teach
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import file_count, holds_words, natural_key, rows_text, stamp_text
from catalog_gui.gui.theme import failure_icon
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.notes import add_file_note_actions
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import FilterBar, button, column_of
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member, Unassigned
from catalog_gui.model.files import FailureKind
from catalog_gui.model.wording import size_text

ListedFile = Member | Unassigned

_FILES_HANDLED_AT_ONCE = 2000
_WHY_COLUMN, _NOTE_COLUMNS = 1, (2, 3)


def files_at(catalog: Catalog, dataset: Dataset | None, paths: Sequence[str]) -> list[ListedFile]:
    """The files that a finding names. They may lie in its dataset, in another or in none."""
    wanted = set(paths)
    found: dict[str, ListedFile] = {file.path: file for file in catalog.unassigned if file.path in wanted}
    for holder in (*([dataset] if dataset else ()), *catalog.datasets):
        if len(found) < len(wanted):
            for member in holder.members:
                if member.entry.path in wanted:
                    found.setdefault(member.entry.path, member)
    return [found[path] for path in paths if path in found]


class FilesPanel(QWidget):
    preview_wanted = Signal(object)  # A member.

    def __init__(self, document: Document, parent: QWidget | None = None, *, reasons: bool = False) -> None:
        super().__init__(parent)
        self._document = document
        self._has_reasons = reasons
        self._dataset: Dataset | None = None
        self._files: Sequence[ListedFile] = ()
        self._caption = ""  # What the files are, when they are not all of the dataset's.
        columns: list[ListColumn[ListedFile]] = [
            ListColumn("File", self._short_path, icon=_icon, tooltip=_tooltip, order=self._order),
            ListColumn("Size", lambda file: size_text(_size(file)), 10, _size),
        ]
        if reasons:
            columns[1:1] = [
                ListColumn("Why", _remark),
                ListColumn("Description", partial(_note, "description")),
                ListColumn("Owner", partial(_note, "owner"), 14),
            ]
        else:
            columns += [
                ListColumn("Rows", self._rows_text, 10, _rows),
                ListColumn("Fields", lambda file: f"{_fields(file) or ''}", 7, _fields),
                ListColumn("Changed", lambda file: stamp_text(_stamp(file), "%Y-%m-%d %H:%M"), 17, _stamp),
            ]
        self.table = ItemView(PagedModel(columns), "Files", sortable=True)
        self.table.setProperty("kind", "flush")
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.table.empty_text = "No file to show. Clear the filter to see them all."
        self.table.fill_menu = self._fill_menu
        self.table.chosen.connect(self._preview)
        self.table.selection_changed.connect(self._update_buttons)
        self.filter = FilterBar("Filter files", self._refresh)
        self.all_button = button("Show all files", self.show_all, kind="link")
        self.split_button = button("Split off selected…", self._split, icon="call-split")
        self.filter.row.addWidget(self.all_button)
        self.filter.row.addWidget(self.split_button)
        column_of(self.filter, self.table, on=self)

    def show_dataset(self, dataset: Dataset | None) -> None:
        before, self._dataset = self._dataset, dataset
        if not (dataset and before and dataset.members is before.members):
            self.show_all()

    def show_all(self) -> None:
        self.show_files(self._dataset.members if self._dataset else ())

    def show_files(self, files: Sequence[ListedFile], caption: str = "") -> None:
        shown, self._files, self._caption = self._files, files, caption
        if len(files) <= _FILES_HANDLED_AT_ONCE:
            self._files = sorted(files, key=lambda file: (not _is_unreadable(file), self._order(file)))
        if not self._has_reasons or list(map(_path, shown)) != list(map(_path, self._files)):
            self.filter.reset()  # But not when a note on one of the files has been saved.
        if self._has_reasons:
            has_notes = any(
                isinstance(file, Unassigned) and (file.description or file.owner) for file in files
            )
            for column in _NOTE_COLUMNS:
                self.table.setColumnHidden(column, not has_notes)
            self.table.setColumnHidden(_WHY_COLUMN, not any(map(_remark, files)))
        self._refresh()

    def _refresh(self) -> None:
        files, words = self._files, self.filter.words

        def matching() -> Sequence[ListedFile]:
            return [file for file in files if holds_words(f"{_path(file)} {_remark(file)}", words)]

        self._document.jobs.cancel(self)
        if words and len(files) > _FILES_HANDLED_AT_ONCE:
            self._document.run(matching, self._show, key=self)
        else:
            self._show(matching() if words else files)

    def _show(self, files: Sequence[ListedFile]) -> None:
        self.table.rows.set_items(files)
        dataset = self._dataset
        noun = (
            FORMATS[dataset.format].table_word if dataset and dataset.sheet and not self._caption else "file"
        )
        self.filter.show_count(len(files), len(self._files), noun)
        if self._caption:
            self.filter.count.setText(f"{self.filter.count.text()}: {self._caption}")
        self._update_buttons()

    def _update_buttons(self) -> None:
        self.all_button.setVisible(bool(self._caption and self._dataset))
        self.split_button.setVisible(self._dataset is not None and len(self._dataset.members) > 1)
        self.split_button.setEnabled(self.table.selectionModel().hasSelection())

    def _order(self, file: ListedFile) -> str:
        """By folder, date and number; a very long list by path, which is quick."""
        if len(self._files) > _FILES_HANDLED_AT_ONCE:
            return _path(file)
        folder, _, name = _path(file).rpartition("/")
        return natural_key(f"{folder}/ {(isinstance(file, Member) and file.period) or ''} {name}")

    def _rows_text(self, file: ListedFile) -> str:
        """Once a study has counted the rows of all the files, no estimate stands beside that."""
        table, dataset = file.table if isinstance(file, Member) else None, self._dataset
        if table is None:
            return ""
        if dataset is None or dataset.row_count is None or table.row_count is not None:
            return rows_text(table.row_count, table.row_estimate)
        return rows_text(dataset.row_count, None) if dataset.members == (file,) else ""

    def _short_path(self, file: ListedFile) -> str:
        path = _path(file).removeprefix(f"{self._dataset.folder}/" if self._dataset else "/")
        if isinstance(file, Member) and file.table and file.table.sheet:
            return f"{path} › {file.table.sheet}"
        return f"{path}: {_remark(file)}" if self._dataset and _remark(file) else path

    def _selected_paths(self) -> list[str]:
        return list(dict.fromkeys(map(_path, self.table.selected_items())))

    def _roots_of(self, files: Sequence[ListedFile]) -> list[str]:
        """A member does not know its root, and a search finds those of several."""
        catalog, roots = self._document.catalog, {}
        if self._dataset is None and catalog.roots[1:] and any(isinstance(file, Member) for file in files):
            roots = {id(member): dataset.root for dataset in catalog.datasets for member in dataset.members}
        usual = self._dataset.root if self._dataset else catalog.roots[0].key
        return [file.root if isinstance(file, Unassigned) else roots.get(id(file), usual) for file in files]

    def _preview(self, file: ListedFile) -> None:
        if isinstance(file, Member) and file.table:
            self.preview_wanted.emit(file)

    def _split(self) -> None:
        if self._dataset:
            corrections.split(self._document, self._dataset, self._selected_paths(), self)

    def _fill_menu(self, menu: QMenu) -> None:
        files, dataset = self.table.selected_items(), self._dataset
        if len(files) == 1 and isinstance(files[0], Member) and files[0].table:
            menu.addAction("Preview &rows", lambda: self._preview(files[0]))
        if unread := [file for file in files if isinstance(file, Unassigned) and file.takes_notes]:
            add_file_note_actions(menu, self._document, unread, self)
            menu.addSeparator()
        fill_file_menu(
            menu,
            self._document,
            list(dict.fromkeys(zip(self._roots_of(files), map(_path, files), strict=True))),
            self,
            dataset=dataset if files and dataset and files[0] in dataset.members else None,
        )
        if dataset and file_count(dataset) > 1:
            menu.addAction("&Split off as a dataset…", self._split)


def fill_file_menu(
    menu: QMenu,
    document: Document,
    files: Sequence[tuple[str, str]],
    parent: QWidget,
    folder: str | None = None,
    dataset: Dataset | None = None,
) -> None:
    """Each file is its root's key and its path."""
    root, paths = files[0][0], [path for _, path in files]
    add_path_actions(menu, document, [(root, folder)] if folder else files)
    if any(other != root for other, _ in files):
        return
    menu.addSeparator()
    menu.addAction("Say &how to read it…", lambda: teach(document, root, paths[0], parent, dataset))
    menu.addAction("Make a patter&n from these files…", lambda: document.make_pattern(root, paths))
    if not corrections.offer_to_exclude_folder(menu, document, root, folder):
        corrections.offer_to_exclude_files(menu, document, root, paths)


def _path(file: ListedFile) -> str:
    return file.entry.path if isinstance(file, Member) else file.path


def _size(file: ListedFile) -> int:
    return file.entry.size if isinstance(file, Member) else file.size


def _stamp(file: ListedFile) -> int:
    return file.entry.stamp if isinstance(file, Member) else 0


def _fields(file: ListedFile) -> int:
    return len(file.table.schema.fields) if isinstance(file, Member) and file.table else 0


def _rows(file: ListedFile) -> int:
    table = file.table if isinstance(file, Member) else None
    return (table.row_count or table.row_estimate or 0) if table else 0


def _is_unreadable(file: ListedFile) -> bool:
    return isinstance(file, Unassigned) and file.kind is FailureKind.UNREADABLE


def _remark(file: ListedFile) -> str:
    if isinstance(file, Unassigned):
        return file.reason
    if file.copy_of:
        return f"{file.copy_of.rpartition('/')[2]} counts in its place"
    return "empty" if file.table is None else "not opened" if file.table.assumed else ""


def _note(key: str, file: ListedFile) -> str:
    return getattr(file, key, None) or ""


def _tooltip(file: ListedFile) -> str:
    return f"{_path(file)}\n{_remark(file)}".strip()


def _icon(file: ListedFile) -> QIcon:
    if isinstance(file, Unassigned):
        return failure_icon(file.kind)
    return theme.format_icon(file.table.format) if file.table else theme.icon("file-outline")
