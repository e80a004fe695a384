"""Which columns a person would take for a dataset's primary key, if their values allow it."""

from collections.abc import Iterator, Sequence
from itertools import combinations, takewhile
from typing import NamedTuple

from catalog_gui.study.keys.names import ABBREVIATED, ENDS_WITH, ColumnName, Words, ownership
from catalog_gui.study.keys.sketches import ValueKind

_ENOUGH_POINTS = 2.9
_FEWEST_ROWS_UNNAMED = 3  # In fewer, any column is unique.
_LONG_TEXT = 40
_MOST_KEY_COLUMNS = 6  # Of which pairs and triples are tried.
_LEADING_COLUMNS = 5
_MOST_VALUES_OF_A_PART = 0.75  # An unnamed number that seldom repeats is a count that happens to differ.


class KeyPart(NamedTuple):
    """A column with a value in every row."""

    field: str
    name: ColumnName
    position: int
    kind: ValueKind
    length: float  # The mean, of text.
    distinct: int

    @property
    def is_constant(self) -> bool:
        return self.distinct == 1

    @property
    def is_amount(self) -> bool:
        return self.name.is_measure and (self.position > 0 or self.kind is ValueKind.INTEGER)


def candidate_keys(parts: Sequence[KeyPart], dataset: Words, rows: int) -> Iterator[tuple[str, ...]]:
    """The likeliest first. The key is the first of them that is unique."""
    if rows < _FEWEST_ROWS_UNNAMED:
        parts = [part for part in parts if part.name.is_key]
    named = [part for part in parts if part.name.is_key][:_MOST_KEY_COLUMNS]
    points = {part: _points(part, dataset) for part in parts}
    singles = sorted((part for part in parts if points[part] >= _ENOUGH_POINTS), key=lambda p: -points[p])
    varying = [part for part in named if not part.is_constant]
    ordered: list[Sequence[KeyPart]] = [
        *([part] for part in singles if ownership(part.name, dataset) >= ENDS_WITH and part.name.is_key),
        *_linked_pairs(named, dataset),
        *([part] for part in singles if not _is_surrogate_of_tools(part)),
        *combinations(varying, 2),
        *combinations(varying, 3),
        *_leading_runs(parts, rows),
        *([part] for part in named),
        *_with_their_date(parts, varying),
    ]
    return iter(dict.fromkeys(tuple(part.field for part in key) for key in ordered))


def _points(part: KeyPart, dataset: Words) -> float:
    is_unfit = part.kind is ValueKind.DATE or part.name.is_measure or part.length > _LONG_TEXT
    return (
        3 * (part.position == 0)
        + 2 * part.name.is_key
        + 2 * (ownership(part.name, dataset) >= ABBREVIATED)
        + 0.5 * (part.kind is ValueKind.INTEGER)
        - 2 * is_unfit
        - 0.1 * part.position
    )


def _is_surrogate_of_tools(part: KeyPart) -> bool:
    """`rowguid` is unique, but only replication knows rows by it."""
    return part.position > 0 and part.name.stem == ("row",)


def _linked_pairs(named: Sequence[KeyPart], dataset: Words) -> Iterator[Sequence[KeyPart]]:
    """`film_category` links films to categories, even while each film has only one."""
    for one, other in combinations(named, 2):
        stems = "".join(one.name.stem), "".join(other.name.stem)
        if all(stems) and "".join(dataset) in ("".join(stems), "".join(stems[::-1])):
            yield one, other


def _leading_runs(parts: Sequence[KeyPart], rows: int) -> Iterator[Sequence[KeyPart]]:
    """Tables start with what identifies a row, and go on to what was measured."""
    leading = takewhile(lambda pair: pair[0] == pair[1].position and not pair[1].is_amount, enumerate(parts))
    run = [part for _, part in leading if not part.is_constant][:_LEADING_COLUMNS]
    for length, last in enumerate(run, 1):
        is_unnamed = last.kind is ValueKind.INTEGER and not (last.name.is_key or last.name.is_period)
        if length > 1 and is_unnamed and last.distinct > _MOST_VALUES_OF_A_PART * rows:
            return
        yield run[:length]


def _with_their_date(parts: Sequence[KeyPart], named: Sequence[KeyPart]) -> Iterator[Sequence[KeyPart]]:
    dates = [part for part in parts if part.kind is ValueKind.DATE and not part.is_constant]
    for date in dates[:1]:
        yield from (sorted((date, part), key=lambda each: each.position) for part in named if part != date)
