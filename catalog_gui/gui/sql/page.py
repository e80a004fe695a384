"""The SQL page: a query above, and its result below."""

from collections.abc import Generator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QMenu, QSplitter, QStackedWidget, QVBoxLayout, QWidget

from catalog_gui.content.preview.grid import Found, Grid, GridQuery
from catalog_gui.gui.actions.extract import NAME_FILTERS
from catalog_gui.gui.document import Document
from catalog_gui.gui.jobs import Job
from catalog_gui.gui.sql.editor import SqlEdit
from catalog_gui.gui.warmup import get_ready, warm_up
from catalog_gui.gui.widgets.parts import (
    PAGE_MARGIN,
    ElidedLabel,
    EmptyState,
    LabelTone,
    PageFrame,
    button,
    column_of,
    menu_button,
    plain_title,
    row_of,
)
from catalog_gui.gui.widgets.prompts import ask_text, choose_path
from catalog_gui.gui.widgets.row_panel import AccountLine, ValuePane, copy_cells, strip_below
from catalog_gui.gui.widgets.row_table import PreviewTable
from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress
from catalog_gui.model.wording import counted, quoted
from catalog_gui.workspace.contents.query_texts import saved_queries, saving

if TYPE_CHECKING:
    from catalog_gui.workspace.contents.queries import QueryResult

_EXAMPLE = "SELECT country, count(*) FROM orders GROUP BY country"
_INVITATION = "Every dataset is a table, by its name. Ctrl+Space lists names, and Ctrl+Enter runs the query."


class SqlPage(PageFrame):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._name = ""  # Of the saved query that is open.
        self._result: QueryResult | None = None
        self._job: Job | None = None
        self._order = GridQuery()

        self.editor = SqlEdit(document)
        self.editor.setPlaceholderText(_EXAMPLE)
        self.caption = ElidedLabel(tone="muted")
        self.saved = menu_button("Saved queries", self._fill_saved)
        self.save_button = button("Save query…", self._ask_name, icon="content-save-outline")
        self.run_button = button("Run", self.run, icon="play", kind="primary")
        self.run_button.setToolTip("Ctrl+Enter")
        self.cancel = button("Cancel", self._cancel, icon="stop")
        self.unmask = QCheckBox("Unmask sensitive columns")
        self.copy_button = button("Copy", self._copy, icon="content-copy")
        self.result_button = menu_button("Save result", self._fill_formats)
        self.table = PreviewTable()
        self.value = ValuePane(self.table)
        self.coverage = ElidedLabel(tone="muted")
        self.warning = AccountLine()
        self.empty = EmptyState("database-search-outline")
        self.empty.hint.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._lay_out()

        self.editor.run_wanted.connect(self.run)
        self.editor.textChanged.connect(self._dress)
        self.unmask.clicked.connect(self._on_unmask)
        self.table.copy_wanted.connect(self._copy)
        self.table.titles.sectionClicked.connect(self._cycle_sort)
        document.changed.connect(self._follow_catalog)
        document.opened.connect(self._forget)
        self.setFocusProxy(self.editor)
        self._say("Ask a question", _INVITATION)

    def open_query(self, sql: str, name: str = "") -> None:
        """It may be somebody else's, so it waits for Run, with the masks on."""
        self._name = name
        self.unmask.setChecked(False)
        self.editor.replace_all(sql)
        self.editor.setFocus()
        self._stop()
        self._say("Ready to run", "Click Run, or press Ctrl+Enter.")

    def run(self) -> None:
        workspace, sql, unmask = self._document.workspace, self.editor.sql, self.unmask.isChecked()
        if not sql.strip():
            return

        def work() -> "Generator[Progress, None, tuple[QueryResult, Found]]":
            get_ready()
            from catalog_gui.workspace.contents import queries, rows

            result = yield from queries.run_query(workspace, sql, unmask=unmask)
            return result, (yield from rows.arrange(result.held, GridQuery()))

        def take(answer: "tuple[QueryResult, Found]") -> None:
            self._result, self._order = answer[0], GridQuery()
            self._show(answer[1])
            self.table.fit_columns()
            self._follow_catalog()

        def end() -> None:
            if job.cancelled:
                self._say("Cancelled", "Nothing was changed.")
            self._job = None
            self._dress()

        def refuse(error: UserError) -> None:
            self._say("That did not work", str(error), "error")

        def fail(error: Exception) -> None:
            self._say("That did not work")
            self._document.jobs.failed.emit(error)

        job = self._job = self._document.run(
            work(), take, label="Querying", key=self, owner=self, on_refusal=refuse, on_error=fail, on_end=end
        )
        self._say("Running…", "A dataset is read once, so the next query on it is quicker.")

    def save_as(self, name: str) -> None:
        if name := name.strip():
            is_taken = name != self._name and name in saved_queries(self._document.catalog)
            self._document.edit_notes([saving(name, self.editor.sql)], "Save query")
            self._document.said.emit(
                f"Replaced the query {quoted(name)}. Undo takes it back."
                if is_taken
                else "Saved in the catalog."
            )
            self._name = name

    def save_result(self, path: Path) -> None:
        from catalog_gui.workspace.contents.queries import save_result

        def tell(sentences: Sequence[str]) -> None:
            self._document.said.emit(" ".join(sentences))

        if self._result:
            self._document.run(
                save_result(self._document.workspace, self._result, path), tell, label="Saving"
            )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._dress()
        warm_up(self._document)

    def _lay_out(self) -> None:
        title = ElidedLabel("SQL", scale=1.5)
        self.head.addLayout(row_of(title, self.caption, self.saved, self.save_button, stretch=self.caption))
        asking = QWidget()
        above = QVBoxLayout(asking)
        above.setContentsMargins(PAGE_MARGIN, 2, PAGE_MARGIN, 10)
        above.setSpacing(8)
        above.addWidget(self.editor, 1)
        above.addLayout(
            row_of(self.run_button, self.cancel, self.unmask, None, self.copy_button, self.result_button)
        )
        beside = QSplitter()
        beside.setChildrenCollapsible(False)
        beside.addWidget(self.table)
        beside.addWidget(self.value)
        beside.setSizes([2000, 1000])
        strip = strip_below(self.coverage, account=self.warning)
        self._rows_page = column_of(beside, strip, on=QFrame(), stretch=beside)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._rows_page)
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.setChildrenCollapsible(False)
        splitter.addWidget(asking)
        splitter.addWidget(self._pages)
        splitter.setSizes([3000, 7000])
        self.body.addWidget(splitter, 1)

    def _dress(self) -> None:
        sql, saved = self.editor.sql.strip(), saved_queries(self._document.catalog).get(self._name)
        self.caption.setText(
            "" if saved is None else self._name if saved == sql else f"{self._name} (edited)"
        )
        self.save_button.setEnabled(bool(sql))
        self.cancel.setVisible(self._job is not None)
        for each in (self.copy_button, self.result_button):
            each.setEnabled(self._result is not None)

    def _say(self, title: str, hint: str = "", tone: LabelTone = "muted") -> None:
        """In place of a result."""
        self._result = None
        self._document.jobs.cancel(self.table)
        self.value.hide()
        self.table.cells.show_grid(Grid())
        self.empty.say(title, hint)
        self.empty.hint.set_tone(tone)
        self._pages.setCurrentWidget(self.empty)
        self._dress()

    def _show(self, found: Found) -> None:
        assert self._result
        order, rows = self._order, counted(found.matches, "row")
        self.table.titles.sorted = (order.sort, order.descending) if order.sort else None
        self.table.show_keeping_widths(found.grid)
        is_cut = len(found.grid) < found.matches
        self.coverage.setText(f"{rows}; the first {len(found.grid):,} are shown" if is_cut else rows)
        self.warning.show_remarks(self._result.remarks())
        self._pages.setCurrentWidget(self._rows_page)

    def _cycle_sort(self, column: int) -> None:
        from catalog_gui.workspace.contents.rows import arrange

        if self._result:
            self._order = self._order.after_click_on(self.table.cells.grid.headings[column].name)
            self._document.run(
                arrange(self._result.held, self._order), self._show, key=self.table, owner=self
            )

    def _on_unmask(self) -> None:
        if self._job or (self._result and self._result.has_masks):
            self._stop()
            self._say("Ready to run", "Run the query again for that to take effect.")

    def _follow_catalog(self) -> None:
        if self._result and self._result.may_leak(self._document.catalog):
            self._say("A column was masked since", "Run the query again.")
        if self.isVisible():
            self._dress()

    def _forget(self) -> None:
        self.open_query("")
        self.editor.clear()
        self._say("Ask a question", _INVITATION)

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()

    def _stop(self) -> None:
        self._document.jobs.cancel(self)
        self._job = None

    def _copy(self) -> None:
        copy_cells(self._document, self.table)

    def _ask_name(self) -> None:
        prompt = "Its name. The text goes into the catalog, with any value that it quotes."
        ask_text(self, "Save query", prompt, self._name, self.save_as)

    def _fill_saved(self, menu: QMenu) -> None:
        queries = saved_queries(self._document.catalog)
        for name, sql in queries.items():
            menu.addAction(plain_title(name), partial(self.open_query, sql, name))
        if not queries:
            menu.addAction("None yet").setEnabled(False)
        if self._name in queries:
            menu.addSeparator()
            delete = partial(self._document.edit_notes, [saving(self._name, None)], "Delete query")
            menu.addAction(plain_title(f"Delete {quoted(self._name)}"), delete)

    def _fill_formats(self, menu: QMenu) -> None:
        for suffix, kind in NAME_FILTERS.items():
            name = f"{self._name or 'result'}{suffix}"
            choose = partial(choose_path, self, "Save the result as", self.save_result, kind, name)
            menu.addAction(f"As {kind.partition(' ')[0]}…", choose)
