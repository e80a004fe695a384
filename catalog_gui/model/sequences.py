"""Sorting items into groups, picking a few from many, and making many only as they are needed."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, TypeVar, overload

_Item = TypeVar("_Item")
_Key = TypeVar("_Key", bound=Hashable)


class Mapped(Sequence[_Item]):
    """What `make` gives for each source, made whenever it is asked for."""

    def __init__(self, make: Callable[[Any], _Item], sources: Sequence[Any]) -> None:
        self._make, self._sources = make, sources

    def __len__(self) -> int:
        return len(self._sources)

    @overload
    def __getitem__(self, at: int) -> _Item: ...
    @overload
    def __getitem__(self, at: slice) -> Sequence[_Item]: ...
    def __getitem__(self, at: int | slice) -> _Item | Sequence[_Item]:
        chosen = self._sources[at]
        return list(map(self._make, chosen)) if isinstance(at, slice) else self._make(chosen)


def grouped(items: Iterable[_Item], key: Callable[[_Item], _Key]) -> dict[_Key, list[_Item]]:
    groups: dict[_Key, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def agreeing(rows: Sequence[Sequence[Hashable]]) -> int:
    """How many leading items all the rows share."""
    columns = enumerate(zip(*rows, strict=False))
    return next((place for place, column in columns if len(set(column)) > 1), min(map(len, rows)))


def spread(items: Sequence[_Item], count: int = 12) -> Sequence[_Item]:
    """A few items from all over, with the first and the last."""
    if len(items) <= count:
        return items
    return [items[step * (len(items) - 1) // (count - 1)] for step in range(count)]
