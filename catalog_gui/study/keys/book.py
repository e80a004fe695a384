"""The keys and joins of a catalog: what databases declare, a study found and the steward said, as one."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec.structs import replace

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.errors import WrongCall
from catalog_gui.model.keys import FoundKeys, Join, Link, PrimaryKey, Standing
from catalog_gui.model.notes import NoteEdit, rooted
from catalog_gui.model.sequences import grouped
from catalog_gui.model.titles import names_now, titled_path
from catalog_gui.store.notes.keys import JoinVerdict, KeyVerdict, join_notes, key_notes, removals, verdicts

_RANKS = {standing: rank for rank, standing in enumerate(Standing)}
_NOTHING = FoundKeys()


class KeyBook:
    """The steward outranks a database, and a database a study. What names a missing column is left out."""

    def __init__(self, catalog: Catalog) -> None:
        self.datasets = {dataset.id: dataset for dataset in catalog.with_full_names().datasets}
        self._places = {id: place for place, id in enumerate(self.datasets)}
        self._found = catalog.found_keys
        said = list(verdicts(catalog.notes))
        self._on_keys = grouped((each for each in said if isinstance(each, KeyVerdict)), lambda v: v.dataset)
        self._on_joins = grouped((v for v in said if isinstance(v, JoinVerdict)), lambda v: v.link.identity)
        self._renamed = self.datasets.keys() & (note.subject for note in catalog.notes if note.key == "name")
        self._names: dict[str, set[str]] = {}

    def key(self, dataset: str) -> PrimaryKey | None:
        """The firmest. It is a rejected one only where there is no other."""
        if found := self._found.get(dataset, _NOTHING).primary:
            found = replace(found, fields=self._now(dataset, found.fields))
        declared = self._now(dataset, self.datasets[dataset].declared_key)
        keys = {frozenset(found.fields): found} if found else {}
        stated = [(declared, Standing.DECLARED)] if declared else []
        for fields, standing in (*stated, *((v.fields, v.standing) for v in self._on_keys.get(dataset, ()))):
            earlier = keys.pop(frozenset(fields), None)
            keys[frozenset(fields)] = PrimaryKey(fields, standing, earlier.repeats if earlier else 0)
        present = (key for key in reversed(keys.values()) if self._has(dataset, key.fields))
        return min(present, key=lambda key: _RANKS[key.standing], default=None)

    def believed_key(self, dataset: str) -> tuple[str, ...]:
        return key.fields if (key := self.key(dataset)) and key.standing.is_believed else ()

    def settled_key(self, dataset: str) -> tuple[str, ...]:
        return key.fields if (key := self.key(dataset)) and key.standing.is_settled else ()

    @cached_property
    def joins(self) -> list[Join]:
        """Of every standing, in an order that no verdict changes."""
        proposed = (
            replace(j, link=self._link_now(j.link)) for found in self._found.values() for j in found.joins
        )
        joins = {join.link.identity: join for join in proposed}
        matches = {join.link.identity: join.match for join in joins.values()}
        matches |= {
            self._link_now(each.link).identity: each.match
            for found in self._found.values()
            for each in found.measured
        }
        for link in map(self._link_now, self._declared()):
            joins[link.identity] = Join(link, Standing.DECLARED, why="The database declares it")
        for identity, (*_, last) in self._on_joins.items():
            joins[identity] = replace(
                joins.get(identity, Join(last.link, last.standing)), standing=last.standing
            )
        present = [
            replace(join, match=matches.get(identity))
            for identity, join in joins.items()
            if self._has(join.link.child, join.link.fields)
            and self._has(join.link.parent, join.link.parent_fields)
        ]
        # Columns that are known to refer to one dataset need no guess at another.
        taken = {(join.link.child, join.link.fields) for join in present if join.standing.is_settled}
        kept = (
            join
            for join in present
            if join.standing not in (Standing.LIKELY, Standing.POSSIBLE)
            or (join.link.child, join.link.fields) not in taken
        )
        return sorted(kept, key=lambda join: (self._places[join.link.child], join.link))

    def joins_of(self, *datasets: str) -> list[Join]:
        """Those with either end in one of these."""
        ids = set(datasets)
        return [join for join in self.joins if join.link.child in ids or join.link.parent in ids]

    def settled_from(self, dataset: str) -> list[Join]:
        return self._settled_by_child.get(dataset, [])

    def side(self, dataset: str, fields: Sequence[str]) -> str:
        """`orders.customer_id`, or `lines (order_id, line)`."""
        name = self.datasets[dataset].name
        fields = [titled_path(self.datasets[dataset], (field,))[0] for field in fields]
        return f"{name}.{fields[0]}" if len(fields) == 1 else f"{name} ({', '.join(fields)})"

    def judge_key(self, dataset: str, fields: Sequence[str], standing: Standing | None) -> list[NoteEdit]:
        """The edits that confirm or reject a key or, with None, take the steward's word on it back."""
        self._require(dataset, fields)
        outdated = (
            each
            for each in self._on_keys.get(dataset, ())
            if set(each.fields) == set(fields) or each.standing is standing is Standing.CONFIRMED
        )
        edits = removals(note for each in outdated for note in each.notes)
        return edits + (key_notes(dataset, fields, standing) if standing else [])

    def judge_join(self, link: Link, standing: Standing | None) -> list[NoteEdit]:
        """As `judge_key`. Confirming a join that nobody proposed adds it."""
        if len(link.fields) != len(link.parent_fields):
            raise WrongCall("A join needs as many columns on one side as on the other.")
        self._require(link.child, link.fields)
        self._require(link.parent, link.parent_fields)
        if (link.child, link.fields) == (link.parent, link.parent_fields):
            raise WrongCall("A column can't refer to itself; choose another column or dataset.")
        edits = removals(note for each in self._on_joins.get(link.identity, ()) for note in each.notes)
        return edits + (join_notes(link, standing) if standing else [])

    @cached_property
    def _settled_by_child(self) -> dict[str, list[Join]]:
        return grouped(
            (join for join in self.joins if join.standing.is_settled), lambda join: join.link.child
        )

    def _now(self, dataset: str, fields: tuple[str, ...]) -> tuple[str, ...]:
        """In an export, a renamed field no longer has the name that a study or a database knows."""
        return names_now(self.datasets[dataset], fields) if dataset in self._renamed else fields

    def _link_now(self, link: Link) -> Link:
        fields, parent_fields = self._now(link.child, link.fields), self._now(link.parent, link.parent_fields)
        return replace(link, fields=fields, parent_fields=parent_fields)

    def _has(self, dataset: str, fields: Sequence[str]) -> bool:
        if dataset not in self._names and dataset in self.datasets:
            self._names[dataset] = {field.name for field in self.datasets[dataset].fields}
        return self._names.get(dataset, set()).issuperset(fields)

    def _require(self, dataset: str, fields: Sequence[str]) -> None:
        if not fields or len(set(fields)) < len(fields):
            raise WrongCall("Name at least one column, and each only once.")
        for field in fields:
            if not self._has(dataset, [field]):
                raise WrongCall(f'{self.datasets[dataset].name} has no column "{field}".')

    def _declared(self) -> Iterator[Link]:
        """The foreign keys of databases, as each dataset's last file declares them."""
        declaring = [
            (dataset, rooted(dataset.root, last.entry.path), last.table.foreign_keys)
            for dataset in self.datasets.values()
            for last in dataset.members[-1:]
            if last.table and last.table.foreign_keys
        ]
        tables: dict[tuple[str, str | None], Dataset] = {
            (rooted(dataset.root, member.entry.path), member.table.sheet): dataset
            for dataset in (self.datasets.values() if declaring else ())
            if dataset.sheet
            for member in dataset.members
            if member.table
        }
        for dataset, path, keys in declaring:
            for key in keys:
                if other := tables.get((path, key.table)):
                    yield Link(dataset.id, key.fields, other.id, key.table_fields)
