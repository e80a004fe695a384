"""Which schemas are alike enough for their series to be considered as one table. Looser than `clusters`."""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Generic, TypeVar

from catalog_gui.detection.schemas.compare import Columns, column_keys
from catalog_gui.model.schema import FieldType, Schema

_Item = TypeVar("_Item", bound=Hashable)

_FEWEST_SHARED = 3
_OF_THE_UNION, _OF_THE_NARROWER = 0.7, 0.85
_TRIES_FOR_A_COLUMN = 6  # Each set is tried against this many holders of each of its rarest columns.


class Links(Generic[_Item]):
    """Items that are joined in pairs, and so fall into groups."""

    def __init__(self) -> None:
        self._towards: dict[_Item, _Item] = {}

    def leader(self, item: _Item) -> _Item:
        towards = self._towards
        while item in towards:
            above = towards[item]
            towards[item] = towards.get(above, above)
            item = above
        return item

    def join(self, items: Iterable[_Item]) -> None:
        for one, other in pairwise(items):
            if (first := self.leader(one)) != (second := self.leader(other)):
                self._towards[second] = first


def link_schemas(schemas: Collection[Schema]) -> Links[Columns]:
    """Joins the column keys of alike schemas. Without a header, widths are compared."""
    links = Links[Columns]()
    by_position = sorted({column_keys(schema) for schema in schemas if not schema.has_names}, key=len)
    for narrow, wide in pairwise(by_position):
        if len(narrow) >= _OF_THE_NARROWER * len(wide):
            links.join((narrow, wide))
    for pair in _alike_pairs(tuple({column_keys(schema): None for schema in schemas if schema.has_names})):
        links.join(pair)
    return links


@lru_cache(maxsize=1)  # One round of families after another often asks about the same columns.
def _alike_pairs(named: tuple[Columns, ...]) -> list[tuple[Columns, Columns]]:
    pairs = []
    uses: Counter[str] = Counter()
    for columns in named:  # One call over half a million names would hold up the window's thread.
        uses.update(columns)
    holders: dict[str, list[Columns]] = {key: [] for key, count in uses.items() if count > 1}
    for columns in sorted(named, key=len, reverse=True):
        # A wider set that is alike has one of any so many columns.
        enough = len(columns) - math.ceil(_OF_THE_UNION * len(columns)) + 1
        by_use = sorted(sorted(columns), key=uses.__getitem__)
        rarest, commonest = by_use[:enough], by_use[-enough:]
        for other in {each for key in rarest for each in holders.get(key, ())[-_TRIES_FOR_A_COLUMN:]}:
            if not other.isdisjoint(commonest) and _are_alike(columns, other):
                pairs.append((other, columns))
        for key in columns:
            if key in holders:
                holders[key].append(columns)
    return pairs


def _are_alike(narrow: Columns, wide: Columns) -> bool:
    shared = len(narrow & wide)
    return shared >= _FEWEST_SHARED and (
        shared >= _OF_THE_NARROWER * len(narrow)
        or shared >= _OF_THE_UNION * (len(narrow) + len(wide) - shared)
    )


def hold_like_values(one: Schema, other: Schema) -> bool:
    """Without a header, only this can show that columns are the same: text stands where text stands."""
    pairs = [(a.type, b.type) for a, b in zip(one.fields, other.fields, strict=False)]
    same = [
        (a is FieldType.STRING) == (b is FieldType.STRING) for a, b in pairs if FieldType.NULL not in (a, b)
    ]
    return sum(same) >= _OF_THE_UNION * len(same)
