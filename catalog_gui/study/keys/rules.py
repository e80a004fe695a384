"""Whether columns that share values are a join, and how sure that is."""

from collections.abc import Callable
from dataclasses import dataclass
from math import log2
from typing import NamedTuple

from catalog_gui.model.keys import Standing
from catalog_gui.study.keys import names
from catalog_gui.study.keys.outline import KeyColumn
from catalog_gui.study.keys.sketches import ValueKind
from catalog_gui.study.keys.tally import Overlap

MOST_VALUES = 0.9
_MOST_ROWS = 0.95
_HALF_THE_ROWS = 0.5
_BITS_BEYOND_CHANCE = 16
_SOME_OF_THE_PARENT = 0.3
_MUCH_OF_THE_PARENT = 0.5
_NEARLY_ALL_OF_THE_PARENT = 0.8
_WORTH_OF_A_BORROWED_NAME = 0.5  # `warrior_names.warrior_id` fits `warrior_id` best, but is not its home.
_FEWEST_TO_FILL = 50  # Any two short lists of numbers from 1 are alike.


def name_fit(child: KeyColumn, parent: KeyColumn) -> float:
    """How clearly the child's name points to the parent."""
    if child.table is parent.table:
        if child.name.names_a_superior_in(child.table.stem):
            return names.ENDS_WITH
        ends_alike = names.fit(child.name.stem, parent.name.stem or child.table.stem) == names.ENDS_WITH
        return names.ENDS_WITH if ends_alike and child.name.is_key else 0.0
    if child.name.stem == (*parent.table.stem, *parent.name.stem[-1:]):
        return names.EQUAL  # `country_name`, and the `name` or `short_name` of `countries`.
    by_column = names.fit(child.name.stem, parent.name.stem)
    if not parent.is_primary and by_column < names.EQUAL:
        by_column = 0.0
    return max(by_column, names.fit(child.name.stem, parent.table.stem))


@dataclass(frozen=True, slots=True)
class JoinEvidence:
    child: KeyColumn
    parent: KeyColumn
    name: float
    overlap: Overlap

    @property
    def is_near(self) -> bool:
        return self.child.table.place == self.parent.table.place

    @property
    def is_contained(self) -> bool:
        return self.overlap.contained >= MOST_VALUES or self.overlap.match.rate >= _MOST_ROWS

    @property
    def is_strong(self) -> bool:
        """So many values would hardly be the parent's by chance."""
        chance = self.parent.chance
        if self.parent.kind is ValueKind.TEXT and self.child.kind is not ValueKind.TEXT:
            chance = 1.0  # They are numbers, and we don't know how close together.
        return chance <= 1 / 2 and -log2(chance) * self.overlap.matched >= _BITS_BEYOND_CHANCE

    @property
    def coverage(self) -> float:
        """The share of the parent's values that the child uses."""
        return min(1.0, self.child.distinct * self.overlap.contained / self.parent.distinct)

    @property
    def weight(self) -> float:
        """Of two parents for one column, the heavier is taken."""
        child, parent = self.child, self.parent
        same_file = child.table.file == parent.table.file
        return (
            3 * self.name * (1 if parent.is_owned else _WORTH_OF_A_BORROWED_NAME)
            + 3 * self.is_near
            + 2 * self.overlap.contained
            + 1.2 * parent.ownership
            + (parent.is_primary + self.is_strong + same_file + self.coverage)
        )


class JoinRule(NamedTuple):
    applies: Callable[[JoinEvidence], bool]
    standing: Standing | None  # None for no join.
    why: str = ""


def _is_named(e: JoinEvidence) -> bool:
    """A loose fit needs more: `status` and `order_status` meet by chance where both count from 1."""
    child = e.child
    if e.name < names.EQUAL and not (child.name.is_key or e.is_strong or child.table is e.parent.table):
        # Where other references end in `_id`, `base_stat` is a figure, and no reference to `stats`.
        others = (each for each in child.table.columns.values() if not each.is_primary)
        if any(each.name.is_key for each in others):
            return False
    if e.name >= names.ENDS_WITH:
        return True
    is_backed = e.is_strong or e.coverage >= _MUCH_OF_THE_PARENT
    if e.name >= names.ABBREVIATED:
        return is_backed or e.child.name.is_key
    return e.name >= names.CONTAINS and (
        is_backed or (e.child.name.is_key and e.coverage >= _SOME_OF_THE_PARENT)
    )


def _has_many_orphans(e: JoinEvidence) -> bool:
    is_clear = e.name >= names.ENDS_WITH and e.child.name.is_key and e.parent.is_owned
    is_plausible = is_clear and e.is_near and e.parent.is_primary and not is_own_key(e.child, e.parent)
    return not e.is_contained and is_plausible and e.overlap.match.rate >= _HALF_THE_ROWS


def is_own_key(child: KeyColumn, parent: KeyColumn) -> bool:
    """`customers.customer_id` refers to nothing, though `customer_notes.customer_id` does."""
    return child.is_primary and child.ownership >= parent.ownership and child.ownership > 0


def may_be_subtype(child: KeyColumn, parent: KeyColumn) -> bool:
    """As museums are among the attractions, and share their ids."""
    is_fewer = child.distinct < parent.distinct and child.table.place == parent.table.place
    return is_fewer and child.is_primary and parent.is_primary and child.name.is_key and parent.name.is_key


def _is_subtype(e: JoinEvidence) -> bool:
    if not may_be_subtype(e.child, e.parent):
        return False
    return e.is_strong and e.parent.is_owned if e.child.is_owned else e.name == names.EQUAL


def _is_between_equals(e: JoinEvidence) -> bool:
    """Neither is more the home of these values than the other."""
    return e.child.is_unique and e.child.ownership >= e.parent.ownership


def _is_shared_time(e: JoinEvidence) -> bool:
    """Two series over the same days don't refer to each other. Both refer to a calendar."""
    is_time = e.parent.kind is ValueKind.DATE or e.parent.name.is_period or e.parent.name.stem == ("date",)
    return is_time and not (names.is_calendar(e.parent.table.stem) or e.parent.ownership == names.EQUAL)


def _is_clear_from_afar(e: JoinEvidence) -> bool:
    fills = e.coverage >= _NEARLY_ALL_OF_THE_PARENT and e.parent.distinct >= _FEWEST_TO_FILL
    return (
        e.name >= names.ENDS_WITH and e.parent.is_owned and (e.is_strong or (fills and e.child.name.is_key))
    )


_LIKELY, _POSSIBLE = Standing.LIKELY, Standing.POSSIBLE
# The first that applies decides.
JOIN_RULES = (
    JoinRule(lambda e: not e.overlap.matched, None),
    JoinRule(_has_many_orphans, _POSSIBLE, "The names agree, but many values don't"),
    JoinRule(lambda e: not e.is_contained, None),
    JoinRule(
        lambda e: _is_shared_time(e) and e.is_near and e.name == names.EQUAL and not e.child.is_unique,
        _POSSIBLE,
        "Both cover the same times",
    ),
    JoinRule(_is_shared_time, None),
    JoinRule(_is_subtype, _LIKELY, "It lists some of the things that the other lists"),
    JoinRule(lambda e: is_own_key(e.child, e.parent), None),
    JoinRule(
        lambda e: _is_between_equals(e) and e.is_near and e.is_strong and e.parent.is_primary,
        _POSSIBLE,
        "Both list the same things, each once",
    ),
    JoinRule(_is_between_equals, None),
    JoinRule(lambda e: not e.is_near and _is_clear_from_afar(e), _LIKELY, "The names and the values agree"),
    JoinRule(
        lambda e: (
            not e.is_near and (e.is_strong or (e.child.name.is_key and e.parent.ownership >= names.BARE_ID))
        ),
        _POSSIBLE,
        "The names and the values agree, but it is in another folder",
    ),
    JoinRule(lambda e: not e.is_near, None),
    JoinRule(
        lambda e: not e.parent.is_primary and e.name == names.EQUAL and (e.is_strong or _owns(e)),
        _LIKELY,
        "The names agree, and the values are unique there",
    ),
    JoinRule(lambda e: not e.parent.is_primary, None),
    JoinRule(
        lambda e: e.child.is_primary and e.name < names.EQUAL and not e.is_strong,
        None,  # Any two keys that count from 1 match.
    ),
    JoinRule(_is_named, _LIKELY, "The names and the values agree"),
    JoinRule(
        lambda e: e.is_strong and e.child.name.is_key and e.parent.is_owned,
        _LIKELY,
        "It is named as a key, and its values can hardly agree by chance",
    ),
    JoinRule(lambda e: e.is_strong, _POSSIBLE, "The values agree, though the names don't"),
    JoinRule(
        lambda e: e.child.name.is_key and (e.name >= names.CONTAINS or e.coverage >= _SOME_OF_THE_PARENT),
        _POSSIBLE,
        "The values agree, and the names do in part",
    ),
)


def _owns(e: JoinEvidence) -> bool:
    return e.parent.name.is_key and e.parent.is_owned and e.child.name.is_key


def judged(evidence: JoinEvidence) -> JoinRule | None:
    rule = next((rule for rule in JOIN_RULES if rule.applies(evidence)), None)
    return rule if rule and rule.standing else None
