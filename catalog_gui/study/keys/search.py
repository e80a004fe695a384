"""Finds the joins among all datasets from their sketches."""

from collections import OrderedDict, defaultdict
from collections.abc import Generator, Iterator, Sequence
from functools import partial
from math import prod

import numpy as np
from msgspec.structs import replace

from catalog_gui.content.jobs import WORKERS
from catalog_gui.content.request import request_for
from catalog_gui.content.workers.inside import WorkerFault
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import UserError
from catalog_gui.model.keys import FoundKeys, Join, JoinMatch, Link, Measured, Standing
from catalog_gui.model.progress import Progress
from catalog_gui.study.copies.originals import likeliest_original_first
from catalog_gui.study.keys import names
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.study.keys.candidates import NameIndex, ValueIndex
from catalog_gui.study.keys.measuring import read_values
from catalog_gui.study.keys.outline import KeyColumn, KeyTable, outline, places_of
from catalog_gui.study.keys.rules import (
    MOST_VALUES,
    JoinEvidence,
    is_own_key,
    judged,
    may_be_subtype,
    name_fit,
)
from catalog_gui.study.keys.sketches import KeptValues, Sketch, ValueKind
from catalog_gui.study.keys.tally import Overlap, Tally, key_hashes, overlap
from catalog_gui.study.marks import digest, mark_of
from catalog_gui.study.parts import Observed, Observer

_BYTES_HELD = 64 * 2**20  # Of sketches.
_MOST_OFFERED = 2  # Parents for one column.
_FEWEST_TUPLES = 3
_STAGE = "Finding joins"
_NO_SKETCH = Sketch()


class JoinSearch:
    def __init__(self, observed: Observed, sketches: Observer[Sketch]) -> None:
        self._observed, self._sketches = observed, sketches
        self._catalog = observed.catalog
        self._book = KeyBook(replace(self._catalog, found_keys={}))
        self._held: OrderedDict[str, tuple[Sketch, int]] = OrderedDict()
        self._bytes_held = 0
        self._earlier = {
            (each.link, each.basis): each
            for found in self._catalog.found_keys.values()
            for each in found.measured
        }
        self._measured: dict[str, dict[Link, Measured]] = defaultdict(dict)
        self._step = Progress(_STAGE)

    def run(self) -> Generator[Progress, None, dict[str, FoundKeys]]:
        datasets = self._catalog.datasets
        found: dict[str, FoundKeys] = {}
        tables: list[KeyTable] = []
        by_values: dict[str, ValueIndex] = defaultdict(ValueIndex)
        stand_ins = _stand_ins(datasets)
        for number, (dataset, place) in enumerate(zip(datasets, places_of(datasets), strict=True)):
            yield self._step
            sketch = self._sketch(dataset)
            found[dataset.id] = FoundKeys(sketch.primary)
            # Any other copy would only repeat its original's joins, or steal them.
            if dataset.copy_of is None or dataset.id in stand_ins:
                tables.append(table := outline(dataset, number, place, self._key(dataset, sketch), sketch))
                for column in table.columns.values():
                    if values := self._values(dataset, (column.field,)):
                        by_values[place].add(column, values)
        unnamed = yield from self._parents_by_values(tables, by_values)
        by_names, joins = NameIndex(tables), {}
        keys = {table.dataset.id: table.key for table in tables}
        for done, table in enumerate(tables):
            self._step = Progress(_STAGE, done, len(tables), "datasets")
            yield self._step
            joins[table.dataset.id] = list(self._composite_joins(table, by_names))
            for column in table.columns.values():
                parents = dict.fromkeys((*by_names.parents(column), *unnamed.get(column, ())))
                within_reach = [each for each in parents if _may_meet(table, each.table)]
                joins[table.dataset.id] += yield from self._single_joins(column, within_reach)
            joins[table.dataset.id] = list(_without_synonyms(joins[table.dataset.id], keys))
        for join in self._book.joins:
            if join.standing is not Standing.REJECTED:
                yield from self._measure(join.link)
        return {
            id: replace(each, joins=_without_implied(id, joins), measured=tuple(self._measured[id].values()))
            for id, each in found.items()
        }

    def _key(self, dataset: Dataset, sketch: Sketch) -> tuple[str, ...]:
        stated, found = self._book.key(dataset.id), sketch.primary.fields if sketch.primary else ()
        if stated and stated.standing.is_settled:
            return stated.fields
        return () if stated and set(stated.fields) == set(found) else found

    def _parents_by_values(
        self, tables: Sequence[KeyTable], indexes: dict[str, ValueIndex]
    ) -> Generator[Progress, None, dict[KeyColumn, list[KeyColumn]]]:
        parents = defaultdict(list)
        keys = [column for table in tables for column in table.columns.values() if column.is_primary]
        for key in sorted(keys, key=lambda key: not key.is_owned):
            yield self._step
            if key.chance < 1 and (values := self._values(key.table.dataset, (key.field,))):
                for child in indexes[key.table.place].children(key, values):
                    parents[child].append(key)
        return parents

    def _single_joins(
        self, child: KeyColumn, parents: list[KeyColumn]
    ) -> Generator[Progress, None, list[Join]]:
        weighed, may_read = [], True
        settled_at = (
            0.0  # The name's fit of a likely neighbour, which one that is named far worse won't beat.
        )
        for parent in parents:
            link = Link(child.table.dataset.id, (child.field,), parent.table.dataset.id, (parent.field,))
            name = name_fit(child, parent)
            is_no_child = is_own_key(child, parent) and not (
                parent.chance < 1 and may_be_subtype(child, parent)
            )
            if is_no_child or name < settled_at - names.SHARES_A_WORD:
                continue
            shared = self._from_sketches(link)
            if shared is None and may_read and _is_worth_reading(child, parent, name):
                may_read = False
                shared = yield from self._from_rows(link)
            if (
                shared
                and (rule := judged(evidence := JoinEvidence(child, parent, name, shared)))
                and rule.standing
            ):
                weighed.append((evidence.weight, Join(link, rule.standing, shared.match, rule.why)))
                if rule.standing is Standing.LIKELY and evidence.is_near and parent.is_owned:
                    settled_at = max(settled_at, name)
        weighed.sort(key=lambda each: -each[0])
        joins = [join for _, join in weighed]
        # A doubtful parent that outweighs a likely one, such as a neighbour with orphans, leaves it in doubt.
        if joins and joins[0].standing is Standing.LIKELY:
            return joins[:1]
        return [replace(join, standing=Standing.POSSIBLE) for join in joins[:_MOST_OFFERED]]

    def _composite_joins(self, child: KeyTable, index: NameIndex) -> Iterator[Join]:
        best: dict[frozenset[str], tuple[tuple[bool, float, bool, float], Join]] = {}
        for parent, columns in index.composite_parents(child):
            if not _may_meet(child, parent):
                continue
            link = Link(
                child.dataset.id, tuple(each.field for each in columns), parent.dataset.id, parent.key
            )
            shared = self._from_sketches(link)
            if not shared or shared.match.rate < MOST_VALUES or shared.matched < _FEWEST_TUPLES:
                continue
            if set(link.fields) == set(child.key):
                join = Join(link, Standing.POSSIBLE, shared.match, "Both list the same things, each once")
            elif sum(not (each.kind is ValueKind.DATE or each.name.is_period) for each in columns) <= 1:
                join = Join(link, Standing.POSSIBLE, shared.match, "Both cover the same times")
            elif _has_most_combinations(parent) and all(each.name.is_key for each in columns):
                join = Join(link, Standing.POSSIBLE, shared.match, "Nearly any such pair would match")
            else:
                join = Join(link, Standing.LIKELY, shared.match, "It has all the columns of that key")
            owned = max(parent.columns[field].ownership for field in parent.key)
            leads = parent.dataset.fields[0].name in parent.key
            weight = (join.standing is Standing.LIKELY, round(shared.match.rate, 1), leads, owned)
            if (rival := best.get(frozenset(link.fields))) is None or weight > rival[0]:
                best[frozenset(link.fields)] = weight, join
        return (join for _, join in best.values())

    def _measure(self, link: Link) -> Generator[Progress, None, None]:
        """A declared or confirmed join is worth a second reading, where that makes its figures exact."""
        shared = self._from_sketches(link)
        if shared and (shared.match.exact or not self._is_whole(link)):
            self._measured[link.child][link] = Measured(link, shared.match)
        else:
            yield from self._from_rows(link)

    def _from_sketches(self, link: Link) -> Overlap | None:
        child, parent = self._book.datasets[link.child], self._book.datasets[link.parent]
        own, theirs = self._values(child, link.fields), self._values(parent, link.parent_fields)
        rows, is_exact = self._sketch(child).rows, self._is_whole(link)
        if own is None and (drawn := self._drawn(child, link.fields)):
            own, size = drawn
            if theirs and (shared := overlap(own, theirs)) and size < rows:
                scaled = (round(count * rows / size) for count in (shared.match.rows, shared.match.orphans))
                return shared._replace(match=JoinMatch(next(scaled), next(scaled), exact=False))
        shared = overlap(own, theirs) if own and theirs else None
        return shared if is_exact or not shared else shared._replace(match=replace(shared.match, exact=False))

    def _from_rows(self, link: Link) -> Generator[Progress, None, Overlap | None]:
        """The counts are kept, so that the files are read again only when they have changed."""
        child, parent = self._book.datasets[link.child], self._book.datasets[link.parent]
        basis = digest((mark_of(child), mark_of(parent)))
        if (known := self._earlier.get((link, basis))) is None:
            if not (child.studied and parent.studied):
                return None
            own, all_own = yield from self._read(child, link.fields)
            theirs, all_theirs = yield from self._read(parent, link.parent_fields)
            if not own or not theirs or not (shared := overlap(own, theirs)):
                return None
            match = replace(shared.match, exact=shared.match.exact and all_own and all_theirs)
            known = self._earlier[link, basis] = Measured(
                link, match, shared.matched, shared.contained, basis
            )
        self._measured[link.child][link] = known
        return Overlap(known.match, known.matched, known.contained)

    def _read(
        self, dataset: Dataset, fields: tuple[str, ...]
    ) -> Generator[Progress, None, tuple[KeptValues | None, bool]]:
        sketch = self._sketch(dataset)
        if (kept := self._values(dataset, fields)) and kept.ceiling is None:
            return kept, not sketch.sampled
        may_read = self._observed.may_read(self._observed.catalog.root_of(dataset))
        if sketch.sampled or not may_read:  # A sampled one is too large to be read whole unasked.
            return kept, False
        try:
            request = request_for(self._observed.lake, dataset, dataset.current_members, unmask=True)
            return (yield from WORKERS.run(partial(read_values, request, fields, self._step), self._step))
        except (UserError, OSError, WorkerFault):  # The join stays unmeasured, and says so.
            return None, False

    def _is_whole(self, link: Link) -> bool:
        extents = (self._book.datasets[id].studied for id in (link.child, link.parent))
        return all(extent and not extent.sampled and not extent.problem for extent in extents)

    def _values(self, dataset: Dataset, fields: tuple[str, ...]) -> KeptValues | None:
        sketch = self._sketch(dataset)
        if len(fields) == 1:
            return next((column.values for column in sketch.columns if column.name == fields[0]), None)
        return sketch.primary_values if sketch.primary and sketch.primary.fields == fields else None

    def _drawn(self, dataset: Dataset, fields: tuple[str, ...]) -> tuple[KeptValues, int] | None:
        """The values of several columns in the sampled rows, and how many rows those are."""
        samples = {column.name: column.sample for column in self._sketch(dataset).columns}
        if not all(samples.get(field) for field in fields):
            return None
        hashes = key_hashes([np.frombuffer(samples[field], "<u8") for field in fields])
        return Tally(len(hashes), hashes).kept(), len(hashes)

    def _sketch(self, dataset: Dataset) -> Sketch:
        if dataset.id in self._held:
            self._held.move_to_end(dataset.id)
            return self._held[dataset.id][0]
        sketch = self._observed.result(self._sketches, dataset) or _NO_SKETCH
        self._held[dataset.id] = sketch, (size := sketch.size)
        self._bytes_held += size
        while self._bytes_held > _BYTES_HELD and len(self._held) > 1:
            self._bytes_held -= self._held.popitem(last=False)[1][1]
        return sketch


def _has_most_combinations(table: KeyTable) -> bool:
    rows = table.dataset.studied.rows if table.dataset.studied else 0
    return 2 * rows > prod(table.columns[field].distinct for field in table.key)


def _stand_ins(datasets: Sequence[Dataset]) -> set[str]:
    """One copy in each root that lacks the original, so that a new root takes no join from another."""
    roots = {each.id: each.root for each in datasets}
    chosen: dict[tuple[str, str], str] = {}
    for copy in likeliest_original_first([each for each in datasets if each.copy_of], frozenset()):
        if copy.copy_of and roots.get(copy.copy_of.dataset) != copy.root:
            chosen.setdefault((copy.root, copy.copy_of.dataset), copy.id)
    return set(chosen.values())


def _may_meet(child: KeyTable, parent: KeyTable) -> bool:
    """A copy stands in for its original only in its own root."""
    return child.dataset.root == parent.dataset.root or not (child.dataset.copy_of or parent.dataset.copy_of)


def _is_worth_reading(child: KeyColumn, parent: KeyColumn, name: float) -> bool:
    """A masked column has no sketch. Only a clear name makes up for a second reading."""
    is_home = parent.is_primary and (not child.is_unique or parent.ownership > child.ownership)
    is_lookup = parent.name.words == child.name.words and not child.is_unique
    is_near = child.table.place == parent.table.place
    return (
        (child.is_hidden or parent.is_hidden)
        and is_near
        and name >= names.ENDS_WITH
        and (is_home or is_lookup)
    )


def _without_synonyms(joins: list[Join], keys: dict[str, tuple[str, ...]]) -> Iterator[Join]:
    """A child that has a province's code and its name too is joined to the provinces once, by their key."""
    firsts: dict[str, Link] = {}
    for join in sorted(joins, key=lambda join: join.link.parent_fields != keys[join.link.parent]):
        if join.standing is Standing.LIKELY:
            firsts.setdefault(join.link.parent, join.link)
    for join in joins:
        if join.link.parent_fields == firsts.get(join.link.parent, join.link).parent_fields:
            yield join


def _without_implied(child: str, joins: dict[str, list[Join]]) -> tuple[Join, ...]:
    """A line that refers to a supplier's part needs no join to the part: that follows from the first."""
    implied = {
        (
            dict(zip(join.link.parent_fields, join.link.fields, strict=True)).get(onward.fields[0]),
            onward.parent,
        )
        for join in joins.get(child, ())
        if len(join.link.fields) > 1 and join.standing is Standing.LIKELY
        for onward in (each.link for each in joins[join.link.parent])
        if len(onward.fields) == 1
    }
    return tuple(
        join
        for join in joins.get(child, ())
        if len(join.link.fields) > 1 or (join.link.fields[0], join.link.parent) not in implied
    )
