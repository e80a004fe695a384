"""The Fields page: one row for each name, to describe and tag all its fields at once."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QCheckBox, QMenu, QWidget

from catalog_gui.detection.memory import free_gently
from catalog_gui.gui import theme
from catalog_gui.gui.document import Document
from catalog_gui.gui.fields.namesakes import Namesakes, describing, matching, namesakes_in, part_of, tagging
from catalog_gui.gui.jobs import CATALOG_QUEUE
from catalog_gui.gui.phrases import tags_from
from catalog_gui.gui.widgets.item_view import ItemView
from catalog_gui.gui.widgets.paged_model import ListColumn, PagedModel
from catalog_gui.gui.widgets.parts import ElidedLabel, FilterBar, PageFrame, button, row_of
from catalog_gui.gui.widgets.prompts import ask_text
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.sequences import Mapped
from catalog_gui.model.wording import counted, some_of


def _parts(group: Namesakes) -> Sequence[Namesakes]:
    """The rows below a name, made as they come into view: `id` may have 50,000."""
    return Mapped(part_of, group.uses if len(group.uses) > 1 else ())


class FieldsPage(PageFrame):
    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self._document = document
        self._gathered: tuple[Catalog | None, list[Namesakes]] = None, []
        self._outdated: list[list[Namesakes]] = []
        columns: list[ListColumn[Namesakes]] = [
            ListColumn("Field", lambda group: group.name, 20, icon=_icon, grows=True),
            ListColumn("Type", lambda group: group.types, 12, grows=True, tone=lambda _: "muted"),
            ListColumn(
                "In",
                partial(_where, document),
                14,
                grows=True,
                tooltip=partial(_places, document),
                order=lambda group: len(group.uses),
            ),
            ListColumn(
                "Description", lambda g: g.description, edit=lambda g, text: self._describe([g], text)
            ),
            ListColumn(
                "Described", _described, 9, lambda g: g.described / len(g.uses), tone=lambda _: "muted"
            ),
            ListColumn(
                "Tags", lambda g: ", ".join(g.tags), 12, tone=lambda _: "accent", edit=self._retag, grows=True
            ),
        ]
        self.table = ItemView(PagedModel(columns, _parts), "All fields", sortable=True)
        self.table.setProperty("kind", "flush")
        self.table.setRootIsDecorated(True)
        self.table.setIndentation(16)
        self.table.fill_menu = self._fill_menu
        self.table.chosen.connect(self._open)
        self.table.selection_changed.connect(self._enable_buttons)
        self.facts = ElidedLabel(tone="muted")
        self.filter = FilterBar("Filter fields", self._refresh)
        self.undescribed = QCheckBox("Only undescribed")
        self.undescribed.toggled.connect(self._refresh)
        self._buttons = (button("Describe…", self._ask_description), button("Add tags…", self._ask_tags))
        self.filter.row.insertWidget(1, self.undescribed)
        for each in self._buttons:
            self.filter.row.addWidget(each)
        self.head.addLayout(
            row_of(ElidedLabel("Fields", scale=1.5), self.facts, stretch=self.facts, spacing=12)
        )
        self.body.addWidget(self.filter)
        self.body.addWidget(self.table, 1)
        self._enable_buttons()
        document.changed.connect(self._refresh)
        document.opened.connect(lambda: self.table.rows.set_items(()))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        catalog, words, only_undescribed = (
            self._document.catalog,
            self.filter.words,
            self.undescribed.isChecked(),
        )

        def gather() -> tuple[Sequence[Namesakes], int, str]:
            known_for, groups = self._gathered
            if known_for is not catalog:
                self._outdated.append(groups)
                groups = namesakes_in(catalog.datasets)
                self._gathered = catalog, groups
            fields, described = sum(len(g.uses) for g in groups), sum(g.described for g in groups)
            facts = f"{described:,} of {counted(fields, 'field')} described"
            return matching(groups, words, only_undescribed), len(groups), facts

        self._document.run(
            gather, lambda found: self._show(*found), key=self, queue=CATALOG_QUEUE, owner=self
        )

    def _show(self, groups: Sequence[Namesakes], total: int, facts: str) -> None:
        self.table.empty_text = "No field matches the filter." if total else "No dataset has any fields."
        self.table.show_items(groups, lambda group: group.key)
        self.filter.show_count(len(groups), total, "name")
        self.facts.setText(facts)
        self._document.run(self._free_outdated, queue=CATALOG_QUEUE)
        self._enable_buttons()

    def _free_outdated(self) -> None:
        while self._outdated:
            free_gently([self._outdated.pop()])

    def _enable_buttons(self) -> None:
        for each in self._buttons:
            each.setEnabled(self.table.selectionModel().hasSelection())

    def _fill_menu(self, menu: QMenu) -> None:
        menu.addAction("&Describe…", self._ask_description)
        menu.addAction("Add &tags…", self._ask_tags)
        menu.addAction("&Remove tags…", lambda: self._ask_tags(remove=True))

    def _ask_description(self) -> None:
        groups = self.table.selected_items()
        prompt = f"Description of {_whom(groups)}:"
        ask_text(self, "Describe", prompt, groups[0].description, lambda text: self._describe(groups, text))

    def _ask_tags(self, *, remove: bool = False) -> None:
        groups = self.table.selected_items()
        title, verb = ("Remove tags", "take off") if remove else ("Add tags", "add to")

        def apply(text: str) -> None:
            added, removed = ((), tags_from(text)) if remove else (tags_from(text), ())
            self._save(lambda: (tagging(groups, added, removed), 0), title, "Changed the tags of")

        ask_text(self, title, f"Tags to {verb} {_whom(groups)}, with commas between them:", "", apply)

    def _describe(self, groups: Sequence[Namesakes], text: str) -> None:
        self._save(lambda: describing(groups, text), "Describe fields", "Described")

    def _retag(self, group: Namesakes, text: str) -> None:
        tags = tags_from(text)
        added, removed = [t for t in tags if t not in group.tags], [t for t in group.tags if t not in tags]
        self._save(lambda: (tagging([group], added, removed), 0), "Edit tags", "Changed the tags of")

    def _save(self, work: Callable[[], tuple[list[NoteEdit], int]], label: str, done: str) -> None:
        def save(edits: list[NoteEdit], kept: int) -> None:
            self._document.edit_notes(edits, label)
            others = f", and left {counted(kept, 'field')} with another description" if kept else ""
            self._document.said.emit(f"{done} {counted(len(edits), 'field')}{others}. Undo takes it back.")

        self._document.run(work, lambda made: save(*made))

    def _open(self, group: Namesakes) -> None:
        if len(group.uses) == 1:
            self._document.dataset_wanted.emit(group.uses[0].dataset.id)


def _icon(group: Namesakes) -> QIcon:
    return theme.type_icon(group.uses[0].field.type)


def _where(document: Document, group: Namesakes) -> str:
    return (
        document.catalog.name_of(group.uses[0].dataset)
        if len(group.uses) == 1
        else counted(len(group.uses), "dataset")
    )


def _places(document: Document, group: Namesakes) -> str:
    names = [document.catalog.name_and_place(use.dataset) for use in group.uses[:8]]
    return "\n".join([*names, *([f"and {len(group.uses) - 8:,} more"] if len(group.uses) > 8 else [])])


def _described(group: Namesakes) -> str:
    return f"{group.described:,} of {len(group.uses):,}" if group.described and len(group.uses) > 1 else ""


def _whom(groups: Sequence[Namesakes]) -> str:
    if len(groups) > 3:
        return f"all fields of {len(groups):,} names"
    fields = sum(len(group.uses) for group in groups)
    return f"{counted(fields, 'field')} named {some_of(list(dict.fromkeys(group.name for group in groups)))}"
