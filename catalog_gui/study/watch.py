"""One dataset's rows, as its watchers see them."""

from contextlib import ExitStack

from catalog_gui.content.request import RowRequest
from catalog_gui.content.rows.columns import RowColumn
from catalog_gui.content.rows.stream import Chunk, DatasetRows
from catalog_gui.content.sensitive.tags import Suspicion
from catalog_gui.model.schema import FieldPath
from catalog_gui.study.hashing import Hashes, cell_hashes


class Watch:
    """What the watchers of one dataset share."""

    def __init__(self, request: RowRequest, all_files: int, *, sampled: bool) -> None:
        self.rows = DatasetRows(request)
        self.all_files = all_files
        self.row_count = 0
        self.sensitive: set[str] = set()  # A watcher names the columns whose values a later one may not keep.
        self.suspected: dict[FieldPath, Suspicion] = {}  # Why, for those that no rule of the steward's names.
        self.cleanup = ExitStack()  # Closed when the watchers are done with.
        self._some_files_only = sampled
        self._chunk = Chunk((), [], 0)
        self._hashes: dict[RowColumn, Hashes] = {}

    @property
    def sampled(self) -> bool:
        return self._some_files_only or self.rows.cut_short

    def hashes(self, place: int) -> Hashes:
        """Of one column of the chunk at hand. They are made once for all watchers, so none may alter them."""
        column = self._chunk.columns[place]
        if column not in self._hashes:
            self._hashes[column] = cell_hashes(self._chunk.arrays[place])
        return self._hashes[column]

    def turn_to(self, chunk: Chunk) -> None:
        self._chunk, self._hashes = chunk, {}
        self.row_count += chunk.rows
