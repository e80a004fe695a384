"""A dataset's fields, nested, with their notes edited in place."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtGui import QGuiApplication, QIcon
from PySide6.QtWidgets import QMenu, QWidget

from catalog_gui.gui import theme
from catalog_gui.gui.dataset.glimpses import Glimpse, glimpses_of
from catalog_gui.gui.dialogs.notes import NotesDialog, notes_at
from catalog_gui.gui.document import Document
from catalog_gui.gui.phrases import holds_words, signature
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.notes import set_note, set_typed
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import PAGE_MARGIN, FilterBar, Label, column_of, row_of
from catalog_gui.gui.widgets.prompts import ask_text
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.schema import Field, FieldPath, FieldType, walk_fields
from catalog_gui.model.sequences import Mapped
from catalog_gui.model.titles import renaming
from catalog_gui.model.wording import counted, quoted, some_of
from catalog_gui.store.notes.edits import for_every_field_named
from catalog_gui.study.keys.book import KeyBook

FieldRow = tuple[FieldPath, Field]

_FIELDS_WORTH_A_FILTER = 16
_FIELDS_SHOWN_UNASKED = 40
_PAGE = 100
_DESCRIPTION = 4  # Its place among the columns.
_UNTYPED_FORMATS = ("csv", "excel")
_NO_GLIMPSE = Glimpse()


def _children(row: FieldRow) -> list[FieldRow]:
    return [((*row[0], child.name), child) for child in row[1].children]


def _name(row: FieldRow) -> str:
    return row[1].name


class SchemaPanel(QWidget):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._dataset: Dataset | None = None
        self._retyped: set[FieldPath] = set()  # Fields whose type is the steward's.
        self._glimpses: dict[str, Glimpse] = {}
        self._key: Sequence[str] = ()
        self._parents: dict[FieldPath, str] = {}  # The name of the dataset that a field refers to.
        columns: list[ListColumn[FieldRow]] = [
            ListColumn(
                "Name", lambda row: row[1].shown_name, 32, icon=self._icon, tooltip=self._facts, grows=True
            ),
            ListColumn(
                "Type",
                lambda row: row[1].type.value,
                10,
                icon=lambda row: theme.icon("pencil", "accent") if row[0] in self._retyped else None,
                edit=partial(self._edit, "type"),
                choices=[type_.value for type_ in FieldType],
                tooltip=lambda row: self._signed(row, "type", row[1].type),
            ),
            ListColumn(
                "Values",
                lambda row: self._glimpse(row).examples,
                18,
                grows=True,
                icon=lambda row: theme.icon("eye-off-outline") if self._glimpse(row).is_hidden else None,
                tone=lambda _: "muted",
                room=70,
            ),
            ListColumn(
                "Empty",
                lambda row: self._glimpse(row).empty_text,
                5,
                lambda row: self._glimpse(row).empty or 0,
                tone=lambda row: None if self._glimpse(row).empty else "muted",
                room=70,
            ),
            ListColumn(
                "Description",
                lambda row: row[1].description or "",
                edit=partial(self._edit, "description"),
                icon=lambda row: theme.icon("book-open-outline") if row[1].description_source else None,
                tooltip=lambda row: self._signed(row, "description", row[1].description or ""),
            ),
            ListColumn(
                "Tags",
                lambda row: ", ".join(row[1].tags),
                11,
                grows=True,
                tone=lambda _: "accent",
                edit=partial(self._edit, "tags"),
                tooltip=lambda row: self._signed(row, "tags", ", ".join(row[1].tags)),
            ),
            ListColumn("Refers to", lambda row: self._parents.get(row[0], ""), 12, grows=True, room=90),
            ListColumn("Native type", lambda row: _native(row[1]), 13, tone=lambda _: "muted", room=150),
            ListColumn(
                "Nullable",
                lambda row: "yes" if row[1].nullable else "no",
                8,
                tone=lambda _: "muted",
                room=170,
            ),
        ]
        self.table = ItemView(PagedModel(columns, _children, page=_PAGE), "Fields")
        self.table.setObjectName("fieldTable")
        self.table.setIndentation(16)
        self.table.setProperty("kind", "flush")
        self.table.fill_menu = self._fill_menu
        self.table.chosen.connect(lambda _: self._edit_description())
        self.filter = FilterBar("Filter fields", self._refresh)
        self.source = Label(tone="muted", wrap=True)
        (foot := row_of(self.source)).setContentsMargins(PAGE_MARGIN, 6, PAGE_MARGIN, 8)
        self.table.selection_changed.connect(self._name_source)
        column_of(self.filter, self.table, foot, on=self, stretch=self.table)

    def show_dataset(self, dataset: Dataset | None) -> None:
        before = self._dataset
        is_another = dataset is None or before is None or dataset.id != before.id
        if is_another:
            self.table.finish_editing()
        self._dataset = dataset
        notes = self._document.catalog.notes_on(dataset.id) if dataset else ()
        self._retyped = {note.field for note in notes if note.key == "type"}
        if is_another:
            self._glimpses = {}
            self.filter.reset()
            self.table.rows.set_items(())
        self._document.jobs.cancel(self)
        if dataset:
            work = partial(glimpses_of, self._document.workspace, dataset)
            self._document.run(work, self._show_glimpses, key=self, owner=self)
        if not (dataset and before and dataset.fields is before.fields) or is_another:
            self._refresh()

    def show_keys(self, keys: KeyBook) -> None:
        dataset = self._dataset
        if dataset is None or dataset.id not in keys.datasets:
            self._key, self._parents = (), {}
        else:
            self._key = keys.believed_key(dataset.id)
            self._parents = {
                (name,): keys.datasets[join.link.parent].name
                for join in keys.joins_of(dataset.id)
                if join.link.child == dataset.id and join.standing.is_believed
                for name in join.link.fields
            }
        self.table.fit_texts()
        self.table.viewport().update()
        self._choose_columns()

    def follow(self, heir: Dataset) -> None:
        """The dataset goes on under a new id, and so does an open cell."""
        self._dataset = heir
        self._refresh()

    def show_field(self, path: FieldPath) -> None:
        """Selects a field. One that lies far down is reached through the filter."""
        self.filter.box.clear()
        if not (found := self.table.find_paths([path], _name)):
            self.filter.box.setText(path[0])
            found = self.table.find_paths([path], _name)
        if found:
            self.table.reveal(found[0])

    def _is_key(self, row: FieldRow) -> bool:
        return len(row[0]) == 1 and row[0][0] in self._key

    def _icon(self, row: FieldRow) -> QIcon:
        return theme.icon("key-variant", "warning") if self._is_key(row) else theme.type_icon(row[1].type)

    def _facts(self, row: FieldRow) -> str:
        key = "The primary key" if len(self._key) == 1 else "Part of the primary key"
        return "\n".join([*_facts(row), *([key] if self._is_key(row) else [])])

    def _glimpse(self, row: FieldRow) -> Glimpse:
        return self._glimpses.get(row[0][0], _NO_GLIMPSE) if len(row[0]) == 1 else _NO_GLIMPSE

    def _show_glimpses(self, glimpses: dict[str, Glimpse]) -> None:
        self._glimpses = glimpses
        self.table.fit_texts()
        self.table.viewport().update()

    def _choose_columns(self) -> None:
        """Only a format that declares its types has anything to add to ours."""
        dataset = self._dataset
        needless = [] if self._parents else ["Refers to"]
        needless += [] if dataset and dataset.studied else ["Values", "Empty"]
        needless += ["Native type", "Nullable"] if dataset and dataset.format in _UNTYPED_FORMATS else []
        self.table.columns.do_without(needless)

    def _refresh(self) -> None:
        fields = self._dataset.fields if self._dataset else ()
        words = self.filter.words
        shown = [field for field in fields if _matches(field, words)] if words else fields
        rows: Sequence[FieldRow] = Mapped(lambda field: ((field.name,), field), shown)
        self.filter.setVisible(len(fields) >= _FIELDS_WORTH_A_FILTER)
        self.filter.show_count(len(rows), len(fields), "field")
        self.table.empty_text = "No field matches the filter." if fields else "These files hold no columns."
        self.table.setRootIsDecorated(len(fields) > _PAGE or any(field.children for field in fields))
        if self.table.show_items(rows, _name):
            self._expand_what_fits(rows)
        self._name_source()

    def _name_source(self) -> None:
        """Of the selected field's description, which is given in full, or else of all."""
        top = self._dataset.fields if self._dataset else ()
        fields = walk_fields(tuple([field for field in top if field.description_source or field.children]))
        sources = [field.description_source for _, field in fields if field.description_source]
        selected = self.table.selected_items()
        if len(selected) == 1 and (field := selected[0][1]).description_source:
            self.source.setText(f"From {field.description_source}: {field.description}")
        else:
            documents = some_of(list(dict.fromkeys(sources)))
            self.source.setText(f"{counted(len(sources), 'description')} taken from {documents}.")
        self.source.setVisible(bool(sources))

    def _expand_what_fits(self, rows: Sequence[FieldRow]) -> None:
        room = _FIELDS_SHOWN_UNASKED - len(rows)
        for place, (_, field) in enumerate(rows[:_FIELDS_SHOWN_UNASKED]):
            if 0 < len(field.children) <= room:
                room -= len(field.children)
                self.table.expand(self.table.rows.index(place, 0))

    def _edit(self, key: str, row: FieldRow, text: str) -> None:
        if self._dataset:
            set_typed(self._document, {(self._dataset.id, row[0]): row[1]}, key, text)

    def _edit_description(self) -> None:
        self.table.edit(self.table.currentIndex().siblingAtColumn(_DESCRIPTION))

    def _signed(self, row: FieldRow, key: str, text: str) -> str:
        notes = notes_at(self._document, (self._dataset.id, row[0])) if self._dataset else []
        by = next((signature(note) for note in notes if note.key == key), "Double-click to edit.")
        if key == "description" and row[1].description_source:
            by = f"From {row[1].description_source}. Double-click to write your own."
        return f"{text}\n{by}".strip()

    def _fill_menu(self, menu: QMenu) -> None:
        rows, dataset = self.table.selected_items(), self._dataset
        if dataset is None:
            return
        places = [(dataset.id, path) for path, _ in rows]
        path, field = rows[0]
        put = partial(set_note, self._document, places)
        if len(rows) == 1:
            menu.addAction("Edit &description", self._edit_description)
            spread = menu.addAction(
                "Copy description to &every field of this name", lambda: self._spread(field)
            )
            spread.setEnabled(bool(field.description))
            menu.addAction("&Rename…", lambda: self._ask_name(dataset, path, field)).setEnabled(
                len(path) == 1
            )
        prompt = "Tags, with commas between them:"
        tags = ", ".join(field.tags)
        retag = partial(set_typed, self._document, {(dataset.id, at): each for at, each in rows}, "tags")
        menu.addAction("Set &tags…", lambda: ask_text(self, "Set tags", prompt, tags, retag))
        types = menu.addMenu("Set t&ype")
        types.addAction("As the files have it", partial(put, "type", ""))
        types.addSeparator()
        for type_ in FieldType:
            types.addAction(theme.type_icon(type_), type_.value, partial(put, "type", type_))
        if len(rows) == 1:
            title = ".".join((dataset.name, *path))
            menu.addAction(
                "Notes and &properties…", lambda: NotesDialog(self._document, places[0], title, self).open()
            )
        menu.addSeparator()
        names = "\n".join(".".join((*path[:-1], field.shown_name)) for path, field in rows)
        menu.addAction("&Copy name", lambda: QGuiApplication.clipboard().setText(names))

    def _ask_name(self, dataset: Dataset, path: FieldPath, field: Field) -> None:
        def rename(title: str) -> None:
            self._document.run(lambda: [renaming(dataset, path, title)], save)

        def save(edits: list[NoteEdit]) -> None:
            self._document.edit_notes(edits, "Rename field")

        prompt = f"Name of {quoted(field.name)} in the catalog, its exports and its rows. No file is changed."
        ask_text(self, "Rename", prompt, field.shown_name, rename)

    def _spread(self, field: Field) -> None:
        def save(edits: list[NoteEdit]) -> None:
            self._document.edit_notes(edits, "Copy description")
            self._document.said.emit(f"Described {counted(len(edits), 'field')} named {field.name}.")

        catalog = self._document.catalog
        self._document.run(lambda: for_every_field_named(catalog, field.name, field.description or ""), save)


def _matches(field: Field, words: Sequence[str]) -> bool:
    own = holds_words(
        f"{field.name} {field.title or ''} {field.description or ''} {' '.join(field.tags)}", words
    )
    return own or (bool(field.children) and any(_matches(child, words) for child in field.children))


def _native(field: Field) -> str:
    if field.precision is not None and "(" not in field.native_type:
        return f"{field.native_type} ({field.precision}, {field.scale or 0})"
    return field.native_type if field.length is None else f"{field.native_type} ({field.length})"


def _facts(row: FieldRow) -> list[str]:
    path, field = row
    lines = [".".join((*path[:-1], field.shown_name)), f"Native type: {_native(field)}"]
    if field.physical_name != field.shown_name:
        lines.append(f"In the file: “{field.physical_name}”")
    if field.default is not None:
        lines.append(f"Default: {field.default}")
    if field.aliases:
        lines.append(f"Also known as: {', '.join(field.aliases)}")
    return [*lines, *(f"{name}: {value}" for name, value in field.properties)]
