"""Fetches a preview's pages from a worker, which keeps the file open between them."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import partial

from catalog_gui.content import jobs
from catalog_gui.content.account import Account
from catalog_gui.content.preview.grid import Grid, Page
from catalog_gui.content.request import RowRequest
from catalog_gui.content.workers.outside import Restarted
from catalog_gui.model.progress import Progress


@dataclass(frozen=True, slots=True)
class Loaded:
    grid: Grid
    complete: bool  # There are no more rows.
    full: bool  # There is no room for more.
    account: Account


class Pager:
    """One thread at a time may use it."""

    def __init__(self, request: RowRequest) -> None:
        self._steps = jobs.WORKERS.stream(partial(jobs.pages, request))
        self._pages: list[Page] = []

    def up_to(self, pages: int) -> Generator[Progress, None, Loaded]:
        """The rows of that many pages, which are more than it has."""
        ended = False
        while True:
            try:
                step = next(self._steps)
            except StopIteration as end:
                step, ended = end.value, True
            if isinstance(step, Progress):
                yield step
            elif isinstance(step, Restarted):
                self._pages = []
            else:
                self._pages += [step.page] if step.page else []
                if ended or len(self._pages) >= pages:
                    grid = Grid(step.headings, self._pages)
                    return Loaded(grid, ended and not step.full, step.full, step.account)

    def close(self) -> None:
        self._steps.close()
