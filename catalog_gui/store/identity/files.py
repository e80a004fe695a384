"""Finds each file's earlier self: by its contents and its columns before its path."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import product

from catalog_gui.model.dataset import Dataset
from catalog_gui.model.files import FileEntry
from catalog_gui.model.schema import Schema
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value
from catalog_gui.store.identity.fields import ColumnLikeness, heading_of, likeness
from catalog_gui.store.lineage import Trail
from catalog_gui.store.state import ColumnKinds, FormerDataset

Digests = Mapping[str, str]  # By path, of the files that have one.
# Past this many datasets with a look-alike file, the likeness is no evidence.
_MOST_LOOK_ALIKES = 8
# Of equal files, the one that kept more of the end of its path is the one that moved.
_NAMES_KEPT = (3, 2, 1, 0)


class SeenTable(Value, frozen=True):
    """One table of one file, with all that it can be known by."""

    owner: str  # Its dataset's id or key.
    entry: FileEntry
    sheet: str | None
    heading: ColumnKinds
    rows: int | None  # 0 for an empty file.
    digest: str | None
    trail: Trail = ()


def tables_of(dataset: Dataset, digests: Digests, trails: Sequence[Trail] = ()) -> Iterator[SeenTable]:
    for place, member in enumerate(dataset.members):
        table = member.table
        yield SeenTable(
            dataset.id,
            member.entry,
            table.sheet if table else None,
            heading_of(table.schema if table else Schema(dataset.fields)),
            table.row_count if table else 0,
            digests.get(member.entry.path),
            trails[place] if trails else (),
        )


def remembered_tables(former: FormerDataset) -> Iterator[SeenTable]:
    for file in former.files:
        trail = former.trails[file.trail]
        yield SeenTable(former.id, file.entry, file.sheet, former.heading, file.rows, file.digest, trail)


class Tracing:
    """Pairs the new tables with the old, from the surest evidence to the weakest."""

    def __init__(self, old: Sequence[SeenTable], new: Sequence[SeenTable]) -> None:
        self.old, self.new = old, new
        self.origins: dict[int, int] = {}  # From a place in `new` to one in `old`.
        self.rivals: list[tuple[int, int]] = []  # The same, where two claims are too close to call.
        self._old_left, self._new_left = list(range(len(old))), list(range(len(new)))
        self._in_place(lambda table: (table.entry, table.sheet), alike=False)
        self._in_place(lambda table: table.entry)
        self._in_place(lambda table: table.entry, alike=False)
        self._by_contents()
        self._in_place(lambda table: (table.entry.path, table.sheet))
        self._in_place(lambda table: table.entry.path)
        self.rivals = [pair for pair in dict.fromkeys(self.rivals) if pair[0] not in self.origins]

    @property
    def gone(self) -> list[SeenTable]:
        return [self.old[place] for place in self._old_left]

    def _in_place(self, mark: Callable[[SeenTable], Hashable], *, alike: bool = True) -> None:
        if not self._old_left or not self._new_left:
            return
        waiting = grouped(self._old_left, lambda place: mark(self.old[place]))
        for after in self._new_left:
            table = self.new[after]
            for before in (candidates := waiting.get(mark(table), [])):
                if not alike or self._are_alike(before, after):
                    self.origins[after] = before
                    candidates.remove(before)
                    break
        self._drop_the_paired()

    def _by_contents(self) -> None:
        # Where one side has no digest, the size and the count of rows must do.
        left = [*(self.old[at] for at in self._old_left), *(self.new[at] for at in self._new_left)]
        undigested = {table.entry.size for table in left if table.digest is None}

        def contents(table: SeenTable) -> Hashable:
            return table.entry.size, table.sheet, None if table.entry.size in undigested else table.digest

        self._in_place(lambda table: (table.entry.path, table.digest or object(), table.sheet), alike=False)
        self._moved(lambda table: (contents(table), table.entry.stamp))
        self._in_place(lambda table: (table.entry.path, contents(table), table.rows))
        # Copied and deleted. One file without rows is like any other.
        self._moved(lambda table: object() if table.rows == 0 else (contents(table), table.rows))

    def _moved(self, mark: Callable[[SeenTable], Hashable]) -> None:
        leavers = grouped(self._old_left, lambda place: mark(self.old[place]))
        arrivals = grouped(self._new_left if leavers else (), lambda place: mark(self.new[place]))
        for shared in arrivals:
            if shared in leavers:
                self._pair(leavers[shared], arrivals[shared])
        self._drop_the_paired()

    def _pair(self, befores: list[int], afters: list[int]) -> None:
        """Among files with the same marks."""
        for names, same_columns in product(_NAMES_KEPT, (True, False)):

            def detail(table: SeenTable, names: int = names, same_columns: bool = same_columns) -> Hashable:
                end = table.entry.path.split("/")[-names:] if names else ()
                return *end, table.heading if same_columns else None

            waiting = grouped(befores, lambda place: detail(self.old[place]))
            decided = set()
            for key, these in grouped(afters, lambda place: detail(self.new[place])).items():
                decided |= self._pair_evenly(waiting.get(key, []), these)
            paired = {self.origins.get(after) for after in afters}
            befores = [before for before in befores if before not in paired]
            afters = [after for after in afters if after not in decided]
            if not befores or not afters:
                return

    def _pair_evenly(self, befores: list[int], afters: list[int]) -> set[int]:
        """Returns the arrivals that were paired or became rivals."""
        senders = {self.old[before].owner: before for before in befores}
        takers = {self.new[after].owner: after for after in afters}
        if max(len(senders), len(takers)) > _MOST_LOOK_ALIKES:
            return set()
        claims = [pair for pair in product(takers.values(), senders.values()) if self._are_alike(*pair[::-1])]
        owners = {self.old[before].owner for _, before in claims}
        heirs = {self.new[after].owner for after, _ in claims}
        befores = [before for before in befores if self.old[before].owner in owners]
        afters = [after for after in afters if self.new[after].owner in heirs]
        if (len(owners) == 1 or len(befores) <= len(afters)) and (
            len(heirs) == 1 or (len(owners) == 1 and len(afters) <= len(befores))
        ):
            self.origins.update(zip(afters, befores, strict=False))
        else:
            self.rivals += claims
        return set(afters)

    def _are_alike(self, before: int, after: int) -> bool:
        return likeness(self.old[before].heading, self.new[after].heading) is ColumnLikeness.LIKE

    def _drop_the_paired(self) -> None:
        paired = set(self.origins.values())
        self._old_left = [place for place in self._old_left if place not in paired]
        self._new_left = [place for place in self._new_left if place not in self.origins]
