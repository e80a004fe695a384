"""The preview of one dataset or file: what is loaded, what is asked of it, and the words for both."""

from collections.abc import Generator
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from catalog_gui.content.account import Account
from catalog_gui.content.preview.grid import Found, Grid, GridQuery
from catalog_gui.content.sensitive.tags import masked_names, public_names
from catalog_gui.gui.document import Document
from catalog_gui.gui.jobs import Job
from catalog_gui.gui.warmup import get_ready, warm_up
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress
from catalog_gui.model.wording import counted

if TYPE_CHECKING:
    from catalog_gui.content.engine.table import HeldTable
    from catalog_gui.content.pager import Loaded, Pager
    from catalog_gui.content.request import RowRequest

_PAUSE_BEFORE_WARMING_MS = 200  # So that the rows are painted first.
_MOST_IN_A_LIGHT_REQUEST = 1000  # Fields and files. Listing more would slow the repaint of the click.


class PreviewSession(QObject):
    changed = Signal()

    def __init__(self, document: Document, dataset: Dataset, member: Member | None, parent: QObject) -> None:
        super().__init__(parent)
        self.dataset, self.member = dataset, member
        self.query = GridQuery()
        self.problem = ""
        self.loaded: Loaded | None = None
        self.answer: Found | None = None
        self.covers_all = False  # The answer does.
        self._document, self._workspace = document, document.workspace
        self._pager: Pager | None = None
        self._paging: Job | None = None
        self._asking: Job | None = None
        self._unmask = False
        self._named = masked_names(dataset.fields), public_names(dataset.fields)
        self._masks = self._named[0], False
        self._found_masked: frozenset[str] = frozenset()
        self._part: tuple[object, HeldTable] | None = None  # One file, or the first rows, as loaded.
        self._queue = f"preview {id(self)}"

    @property
    def grid(self) -> Grid | None:
        shown = self.answer or self.loaded
        return shown.grid if shown else None

    @property
    def account(self) -> Account:
        shown = self.answer or self.loaded
        return shown.account if shown else Account()

    @property
    def busy(self) -> bool:
        return self._asking is not None

    @property
    def can_cover_all(self) -> bool:
        return self.answer is not None and not self.covers_all and not self.busy

    def load_more(self) -> None:
        if not self._paging and not (
            self.loaded and (self.loaded.complete or self.loaded.full or not self.query.is_plain)
        ):
            self._load(len(self.loaded.grid.pages) + 1 if self.loaded else 1)

    def masked(self, dataset: Dataset) -> frozenset[str]:
        """With the columns that only reading showed to need a mask."""
        if dataset.fields is not self.dataset.fields:
            self._named = masked_names(dataset.fields), public_names(dataset.fields)
        self.dataset, (masked, public) = dataset, self._named
        return masked | self._found_masked - public

    def follow_masks(self, *, unmask: bool) -> None:
        """Reads the loaded rows again where the masks changed, since they reach into broken rows."""
        masks, self._unmask = (self._named[0], unmask), unmask
        if masks != self._masks:
            self._masks, self._part = masks, None
            if self._paging or self.loaded:
                self._close_pager()
                self._load(max(1, len(self.loaded.grid.pages)) if self.loaded else 1, anew=True)

    def _note_masks(self, grid: Grid) -> None:
        self._found_masked |= {heading.name for heading in grid.headings if heading.masked}

    def _load(self, pages: int, *, anew: bool = False) -> None:
        def read() -> "Generator[Progress, None, Loaded]":
            from catalog_gui.content.pager import Pager

            if self._pager is None:
                get_ready()
                self._pager = Pager(self._request())
            return (yield from self._pager.up_to(pages))

        def take(loaded: "Loaded") -> None:
            self.loaded, self._paging = loaded, None
            self._note_masks(loaded.grid)
            if not self.query.is_plain and (anew or not (self.covers_all or self.busy)):
                self.ask(self.query, of_all_rows=self.covers_all)
            if not loaded.complete:  # This preview keeps its worker, and the next job needs another.
                QTimer.singleShot(_PAUSE_BEFORE_WARMING_MS, self, lambda: warm_up(self._document))
            self.changed.emit()

        is_light = len(self.dataset.fields) + len(self.dataset.members) <= _MOST_IN_A_LIGHT_REQUEST
        self._paging = self._document.run(
            read(), take, queue=self._queue, owner=self, is_light=is_light, on_error=self._fail
        )

    def ask(self, query: GridQuery, *, of_all_rows: bool = False) -> None:
        self.query, loaded = query, self.loaded
        self._document.jobs.cancel(self._queue)
        self._asking = None
        if query.is_plain or loaded is None:
            self.answer, self.covers_all = None, False
        else:
            self._ask_in_background(loaded, of_all_rows or loaded.complete or self._is_cheap())
        self.changed.emit()

    def close(self) -> None:
        self._document.jobs.cancel(self._queue)
        self._close_pager()
        self._part = None
        self.deleteLater()

    def coverage(self) -> str:
        """Which rows are shown, and which a sort or a filter looked at."""
        if self.loaded is None:
            return ""
        if self.busy and self._asking and self._asking.label:
            return "Reading all rows…"
        if self.answer is None:
            shown = counted(len(self.loaded.grid), "row")
            if self.loaded.complete:
                return shown if self.account.unread or len(self.loaded.grid) < 2 else f"All {shown}"
            return f"First {shown}{self._of_total()}" + (
                "; a preview holds no more" if self.loaded.full else ""
            )
        rows = counted(self.answer.looked_at, "row")
        whole = "the readable" if self.account.unread else "all"
        among = f"{whole} {rows}" if self.covers_all else f"the first {rows} only"
        text = (
            f"{counted(self.answer.matches, 'match', 'matches')} in {among}"
            if self.query.filter
            else f"Sorted {among}"
        )
        is_cut = len(self.answer.grid) < self.answer.matches
        return f"{text}; the first {len(self.answer.grid):,} are shown" if is_cut else text

    def _close_pager(self) -> None:
        def close() -> None:
            if self._pager:
                self._pager.close()
            self._pager = None

        if self._paging:
            self._paging.cancel()
        self._document.run(close, queue=self._queue)

    def _ask_in_background(self, loaded: "Loaded", of_all_rows: bool) -> None:
        query, dataset, unmask = self.query, self.dataset, self._unmask
        most_rows = None if of_all_rows else len(loaded.grid)
        part = self._masks, most_rows

        def find() -> Generator[Progress, None, Found]:
            from catalog_gui.content.loaded_tables import load
            from catalog_gui.workspace.contents import rows

            if self.member is None and of_all_rows:
                held = yield from rows.whole_table(self._workspace, dataset, unmask=unmask)
            elif (known := self._part) and known[0] == part:
                held = known[1]
            else:
                held = yield from load(self._workspace.catalog, self._request(), most_rows=most_rows)
                self._part = part, held
            answer = yield from rows.arrange(held, query)
            if len(dataset.current_members) == 1:  # As in the rows that are not sorted.
                headings = tuple(each for each in answer.grid.headings if not each.from_path)
                answer = answer._replace(grid=Grid(headings, answer.grid.pages))
            return answer

        def take(answer: Found) -> None:
            self.answer, self.covers_all = answer, of_all_rows
            self._note_masks(answer.grid)

        def end() -> None:
            self._asking = None
            if job.cancelled and of_all_rows:  # What is shown must answer the query that is shown.
                self._ask_in_background(loaded, False)
            self.changed.emit()

        def fail(error: Exception) -> None:
            """The rows that were read are still good, as when only the disk is full."""
            self.answer, self.covers_all = None, False
            self._document.jobs.failed.emit(error)

        label = "Reading all rows" if of_all_rows and not loaded.complete else None
        job = self._asking = self._document.run(
            find(), take, label=label, key=self._queue, owner=self, on_error=fail, on_end=end
        )

    def _request(self) -> "RowRequest":
        from catalog_gui.workspace.contents.rows import preview_request

        return preview_request(self._workspace, self.dataset, self.member, unmask=self._unmask)

    def _is_cheap(self) -> bool:
        """To cover all rows."""
        from catalog_gui.workspace.contents.rows import is_cheap_to_load

        if self._part and self._part[0] == (self._masks, None):
            return True
        return is_cheap_to_load(self._workspace, self.dataset, self.member, unmask=self._unmask)

    def _of_total(self) -> str:
        if self.member is None and self.dataset.snapshots:
            return " of the newest snapshot"
        whole = self.member.table if self.member and len(self.dataset.members) > 1 else self.dataset
        if whole is None or (whole.row_count is None and whole.row_estimate is None):
            return ""
        return f" of about {whole.row_estimate:,}" if whole.row_count is None else f" of {whole.row_count:,}"

    def _fail(self, error: Exception) -> None:
        self.problem = (
            str(error) if isinstance(error, UserError) else "An unexpected error stopped the reading."
        )
        self.changed.emit()
        if not isinstance(error, UserError):
            self._document.jobs.failed.emit(error)
