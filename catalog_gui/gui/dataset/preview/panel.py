"""The Preview tab: the rows of a dataset, or of one of its files."""

from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from catalog_gui.content.preview.filters import EXACTLY, NotUnderstood, condition_text, parse_filter
from catalog_gui.content.preview.grid import Grid
from catalog_gui.gui import theme
from catalog_gui.gui.actions.extract import extract_rows
from catalog_gui.gui.dataset.preview.session import PreviewSession
from catalog_gui.gui.document import Document
from catalog_gui.gui.widgets.parts import (
    ElidedLabel,
    EmptyState,
    Label,
    button,
    column_of,
    plain_title,
    plain_tooltip,
)
from catalog_gui.gui.widgets.row_panel import (
    LONGEST_VALUE,
    AccountLine,
    ValuePane,
    copy_cells,
    rows_stamp,
    strip_below,
)
from catalog_gui.gui.widgets.row_table import PreviewTable
from catalog_gui.gui.widgets.sensitive_switch import RevealSwitch
from catalog_gui.model.dataset import Dataset, Member

_TYPING_PAUSE = 200  # Milliseconds.
_ROWS_AHEAD = 60
_LONGEST_FILTER = 2**20  # Qt would cut a long value that was clicked.
_FILTER_HELP = """Any text finds rows that hold it. For one column:
amount > 100   (also <, <=, >=, =, !=)
city: ern   (holds that text)
city == Bern   (letter for letter)
note = null   (has no value)
country = Germany and (freight > 100 or city: ber)"""


class PreviewPanel(QWidget):
    def __init__(self, document: Document, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._document = document
        self._dataset: Dataset | None = None
        self._member: Member | None = None
        self._session: PreviewSession | None = None
        self._was_plain = True  # The rows shown are neither sorted nor filtered.
        self._wants_all_rows = False  # The filter came from figures on all of them.
        self._subject: object = None  # All that the session's rows depend on.

        self.filter = QLineEdit()
        self.filter.setPlaceholderText("Filter, such as  city = Bern and amount > 100")
        self.filter.setClearButtonEnabled(True)
        self.filter.setAccessibleName("Filter rows")
        self.filter.setToolTip(plain_tooltip(_FILTER_HELP))
        self.filter.addAction(theme.icon("filter-outline"), QLineEdit.ActionPosition.LeadingPosition)
        self.filter.setMaximumWidth(460)
        self.filter.setMaxLength(_LONGEST_FILTER)
        self.hint = Label(wrap=True)
        self.hint.setContentsMargins(12, 0, 12, 8)
        self.hint.hide()
        self.reveal = RevealSwitch()
        self.all_files = button("", lambda: self.show_file(None), icon="close")
        self.table = PreviewTable()
        self.value = ValuePane(self.table)
        self.coverage = ElidedLabel(tone="muted")
        self.warning = AccountLine()
        self.cover_all = button("", self._cover_all, kind="link")
        self.all_files.hide()
        self.cover_all.hide()
        self.retry = button("Try again", self._start_again, icon="refresh")
        self.empty = EmptyState("table-eye", action=self.retry)
        self._typing = QTimer(self)
        self._typing.setSingleShot(True)
        self._lay_out()

        self._typing.timeout.connect(self._apply_filter)
        self.filter.textChanged.connect(lambda: self._typing.start(_TYPING_PAUSE))
        self.filter.returnPressed.connect(self._apply_filter)
        self.reveal.toggled.connect(self._apply_mask)
        self.table.titles.sectionClicked.connect(self._cycle_sort)
        self.table.verticalScrollBar().valueChanged.connect(self._load_ahead)
        self.table.copy_wanted.connect(self.copy)
        self.table.customContextMenuRequested.connect(self._open_menu)
        document.opened.connect(self._forget)
        self._refresh()

    def show_dataset(self, dataset: Dataset | None) -> None:
        if dataset is None or self._dataset is None or dataset.id != self._dataset.id:
            self._member = None
        self._dataset = dataset
        self._follow()

    def show_file(self, member: Member | None) -> None:
        """One member of the dataset that is shown, or all of them again."""
        self._member = member
        self._follow()

    def show_filtered(self, text: str, *, of_all_rows: bool) -> None:
        self.show_file(None)
        self.filter.setText(text)
        self._wants_all_rows = of_all_rows
        self._apply_filter()

    def copy(self) -> None:
        copy_cells(self._document, self.table)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._follow()

    def _lay_out(self) -> None:
        tools = QHBoxLayout()
        tools.setContentsMargins(12, 8, 12, 8)
        tools.addWidget(self.filter, 3)
        tools.addWidget(self.all_files)
        tools.addStretch(1)
        tools.addWidget(self.reveal)
        tools.addWidget(button("Copy", self.copy, icon="content-copy"))
        tools.addWidget(button("Extract…", self._extract, icon="tray-arrow-down"))
        splitter = QSplitter()
        splitter.setChildrenCollapsible(False)
        splitter.addWidget(self.table)
        splitter.addWidget(self.value)
        splitter.setSizes([2000, 1000])
        strip = strip_below(self.coverage, self.cover_all, account=self.warning)
        tools.setSpacing(6)
        self._rows_page = column_of(tools, self.hint, splitter, strip, on=QWidget(), stretch=splitter)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.empty)
        self._pages.addWidget(self._rows_page)
        column_of(self._pages, on=self)

    def _forget(self) -> None:
        self.show_dataset(None)

    def _start_again(self) -> None:
        self._subject = None
        self._follow()

    def _follow(self) -> None:
        """Starts again only if the rows may differ: a new note keeps the place, the sort and the filter."""
        dataset = self._dataset
        if dataset is not None and not self.isVisible():
            return
        subject = dataset and (
            rows_stamp(self._document, dataset),
            self._member,
            [(field.type, field.title) for field in dataset.fields],
        )
        if subject != self._subject:
            self._subject = subject
            if self._session:
                self._session.close()
            self._session = PreviewSession(self._document, dataset, self._member, self) if dataset else None
            self.filter.clear()
            self.hint.hide()
            self._wants_all_rows = False
            self._typing.stop()
            self.value.hide()
            self.table.cells.show_grid(Grid())
            if self._session:
                self._session.changed.connect(self._apply_mask)
        self._apply_mask()
        if self._session and self._session.loaded is None:
            self._session.load_more()

    def _refresh(self) -> None:
        session = self._session
        grid = session.grid if session else None
        if session is None or session.loaded is None or grid is None or session.problem:
            self._say(session)
            return
        if not len(session.loaded.grid) and session.member is None:
            self._say(session)
            return
        self._pages.setCurrentWidget(self._rows_page)
        self._show_grid(grid, appended=session.answer is None)
        self._was_plain = session.answer is None
        query = session.query
        self.table.titles.sorted = (query.sort, query.descending) if query.sort and query.sorts else None
        self.table.titles.viewport().update()
        self.coverage.setText(session.coverage())
        self.cover_all.setText("Search all rows" if query.filter else "Sort all rows")
        self.cover_all.setVisible(session.can_cover_all)
        self.all_files.setVisible(session.member is not None and len(session.dataset.members) > 1)
        if session.member:
            name = self.fontMetrics().elidedText(session.member.entry.name, Qt.TextElideMode.ElideMiddle, 200)
            self.all_files.setText(plain_title(name))
            self.all_files.setToolTip(
                plain_tooltip(f"Only {session.member.entry.path}\nClick to see all files again.")
            )
        self.warning.show_account(session.account)
        self._load_ahead()

    def _say(self, session: PreviewSession | None) -> None:
        self._pages.setCurrentWidget(self.empty)
        self.retry.setVisible(bool(session and (session.problem or session.account.unread)))
        if session is None:
            self.empty.say("No dataset is selected", "Choose one to see its rows.")
        elif session.problem or session.account.unread:
            self.empty.say("The rows can't be read", session.problem or session.account.unread[0].sentence)
        elif session.loaded:
            self.empty.say("No rows", "The files are empty, or hold only a header.")
        else:
            self.empty.say("Reading the first rows…")

    def _show_grid(self, grid: Grid, *, appended: bool) -> None:
        cells, down = self.table.cells, self.table.verticalScrollBar()
        before = cells.grid
        if grid is before:
            return
        continues = appended and before.is_start_of(grid)
        if continues and grid.headings == before.headings:
            cells.extend(grid)
            self.table.widen_numbers(len(before))
            return
        top = down.value()
        self.table.show_keeping_widths(grid)
        self.table.lead_with(self._dataset.partition_keys if self._dataset else ())
        down.setValue(top if appended and self._was_plain and len(grid) >= len(before) else 0)

    def _load_ahead(self) -> None:
        bar = self.table.verticalScrollBar()
        in_sight = self.table.viewport().height() // self.table.verticalHeader().defaultSectionSize()
        if self._session and bar.value() + in_sight + _ROWS_AHEAD >= len(self.table.cells.grid):
            self._session.load_more()

    def _apply_filter(self) -> None:
        """What is not understood filters nothing, and says so."""
        self._typing.stop()
        session, text = self._session, self.filter.text().strip()
        if session is None or session.grid is None:
            return
        hidden = self.reveal.masked
        try:
            wanted, remark = parse_filter(text, session.grid.headings, hidden) if text else (None, "")
            self.hint.set_tone("muted")
        except NotUnderstood as error:
            wanted, remark = None, str(error)
            self.hint.set_tone("warning")
        self.hint.setText(remark)
        self.hint.setVisible(bool(remark))
        if (query := replace(session.query, filter=wanted, hidden=hidden)) != session.query:
            session.ask(query, of_all_rows=session.covers_all or self._wants_all_rows)

    def _apply_mask(self) -> None:
        session, dataset = self._session, self._dataset
        if session and dataset and dataset.id == session.dataset.id:
            self.reveal.follow(dataset.id, session.masked(dataset))
            session.follow_masks(unmask=self.reveal.isChecked())
        self.table.cells.masked = self.reveal.masked
        self.table.viewport().update()
        self.value.refresh()
        if not self._typing.isActive():
            self._apply_filter()
        self._refresh()

    def _cycle_sort(self, column: int) -> None:
        if self._session:
            wanted = self._session.query.after_click_on(self.table.cells.grid.headings[column].name)
            self._sort(wanted.sort, descending=wanted.descending)

    def _sort(self, name: str | None, *, descending: bool = False) -> None:
        if name in self.reveal.masked:
            self._document.said.emit("Show the sensitive columns to sort by one of them.")
        elif self._session:
            self._session.ask(replace(self._session.query, sort=name, descending=descending))

    def _cover_all(self) -> None:
        if self._session:
            self._session.ask(self._session.query, of_all_rows=True)

    def _extract(self) -> None:
        if self._dataset:
            extract_rows(self._document, self._dataset, self)

    def _open_menu(self, place: QPoint) -> None:
        index, cells = self.table.currentIndex(), self.table.cells
        if not index.isValid():
            return
        name = cells.grid.headings[index.column()].name
        text = cells.grid.text(index.row(), index.column(), LONGEST_VALUE)
        condition = condition_text(
            cells.grid.headings[index.column()].shown_name, "=" if text is None else EXACTLY, text
        )
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy", self.copy)
        menu.addAction("Show the whole value", self.value.open)
        menu.addSeparator()
        same = menu.addAction("Only rows with this value", lambda: self.filter.setText(condition))
        same.setEnabled(name not in cells.masked)
        menu.addAction("Sort ascending", lambda: self._sort(name))
        menu.addAction("Sort descending", lambda: self._sort(name, descending=True))
        menu.popup(self.table.viewport().mapToGlobal(place))
