"""Which parents are worth comparing a column with. Each column meets a bounded number, never all."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from catalog_gui.study.keys import names
from catalog_gui.study.keys.outline import KeyColumn, KeyTable
from catalog_gui.study.keys.rules import name_fit
from catalog_gui.study.keys.sketches import KeptValues, ValueKind
from catalog_gui.study.keys.tally import counts_of, hashes_of, is_among

_NEIGHBOURS = 32  # Taken from each list of parents: those nearest in the catalog's order.
_MOST_NAMED = 8  # Of those, the best named are compared.
_PROBES = 4  # Of a column's commonest values, and as many others.
_FEWEST_HITS = 3
_MOST_PARENTS_OF_A_VALUE = 16  # One that more keys hold points to none of them.


class NameIndex:
    def __init__(self, tables: Sequence[KeyTable]) -> None:
        self._lists: dict[Hashable, list[KeyColumn]] = defaultdict(list)
        for table in tables:
            for column in table.columns.values():
                for label in dict.fromkeys(_labels_of_parent(column)):
                    self._lists[label].append(column)

    def parents(self, child: KeyColumn) -> list[KeyColumn]:
        table, stem = child.table, child.name.stem
        near = [("key", table.place), *(("word", table.place, word) for word in stem)]
        near.append(("whole", table.place, "".join(stem)))
        afar = [("anywhere", "".join(stem[start:])) for start in range(len(stem))]
        met = dict.fromkeys(parent for label in (*near, *afar) for parent in self._nearest(label, table))
        fits = {
            parent: fit + (parent.table.place == table.place)
            for parent in (met if stem else ())
            if may_refer(child, parent) and (fit := name_fit(child, parent))
            if parent.table.place == table.place or fit >= names.ENDS_WITH
        }
        return sorted(fits, key=lambda parent: (-fits[parent], -parent.ownership))[:_MOST_NAMED]

    def composite_parents(self, child: KeyTable) -> Iterator[tuple[KeyTable, list[KeyColumn]]]:
        """The neighbours for all of whose key's columns the child has a namesake, with those."""
        own = {column.name.words: column for column in child.columns.values()}
        labels = (("part", child.place, words) for words in own)
        for parent in dict.fromkeys(each.table for label in labels for each in self._nearest(label, child)):
            wanted = [parent.columns[field].name.words for field in parent.key if field in parent.columns]
            found = [own[words] for words in dict.fromkeys(wanted) if words in own]
            if parent is not child and len(found) == len(parent.key):
                yield parent, found

    def _nearest(self, label: Hashable, table: KeyTable) -> list[KeyColumn]:
        parents = self._lists.get(label, [])
        if len(parents) <= _NEIGHBOURS:
            return parents
        middle = bisect_left(parents, table.number, key=lambda parent: parent.table.number)
        start = max(0, min(middle - _NEIGHBOURS // 2, len(parents) - _NEIGHBOURS))
        return parents[start : start + _NEIGHBOURS]


def _labels_of_parent(column: KeyColumn) -> Iterator[Hashable]:
    table = column.table
    if len(table.key) > 1 and column.field == table.key[0]:
        yield "part", table.place, column.name.words
    if not column.is_unique or column.name.is_measure:
        return
    stems = [stem for stem in (column.name.stem, table.stem) if stem]
    # Those that only borrow the name, in their hundreds, may not crowd out the dataset that owns it.
    owned = stems if column.is_owned else []
    yield from (("whole", table.place, "".join(stem)) for stem in owned)
    if column.is_primary:
        yield "key", table.place
        yield from (("word", table.place, word) for stem in stems for word in stem)
        yield from (("anywhere", "".join(stem)) for stem in owned)
    else:
        yield from (("word", table.place, stem[-1]) for stem in stems)


def may_refer(child: KeyColumn, parent: KeyColumn) -> bool:
    if child.table is parent.table:
        is_second_key = child.is_unique and not child.name.names_a_superior_in(child.table.stem)
        if child is parent or is_second_key or not parent.is_primary:
            return False
    is_amount = child.name.is_measure and child.kind is ValueKind.INTEGER
    return not is_amount and (child.kind is ValueKind.DATE) == (parent.kind is ValueKind.DATE)


class ValueIndex:
    """A few values of each column of one place, to find the keys that hold them whatever their names."""

    def __init__(self) -> None:
        self._holders: dict[int, list[KeyColumn]] = defaultdict(list)
        self._met: Counter[int] = Counter()
        self._ordered = np.zeros(0, np.uint32)

    def add(self, column: KeyColumn, values: KeptValues) -> None:
        if column.kind is not ValueKind.DATE and column.distinct >= _FEWEST_HITS:
            hashes, counts = hashes_of(values), counts_of(values)
            commonest = hashes[np.argpartition(counts, -min(_PROBES, len(counts)))[-_PROBES:]]
            for probe in {*hashes[:_PROBES].tolist(), *commonest.tolist()}:
                self._holders[probe].append(column)

    def children(self, parent: KeyColumn, values: KeptValues) -> list[KeyColumn]:
        """To be asked once all columns are added."""
        if len(self._ordered) < len(self._holders):
            self._ordered = np.array(sorted(self._holders), np.uint32)
        hashes = hashes_of(values)
        probes = hashes[is_among(hashes, self._ordered)].tolist()
        self._met.update(probes)
        telling = (probe for probe in probes if self._met[probe] <= _MOST_PARENTS_OF_A_VALUE)
        hits = Counter(column for probe in telling for column in self._holders[probe])
        return [child for child, count in hits.items() if count >= _FEWEST_HITS and may_refer(child, parent)]
