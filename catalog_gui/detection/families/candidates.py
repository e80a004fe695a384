"""Finds the families among the series, slot by slot."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, zip_longest
from operator import attrgetter
from string import digits

from catalog_gui.detection.families.family import Family, Slot, Unit
from catalog_gui.detection.schemas.compare import column_keys
from catalog_gui.detection.schemas.links import link_schemas
from catalog_gui.detection.sheets import PERIOD_SHEETS
from catalog_gui.formats.known import CSV, EXCEL, XML
from catalog_gui.model.dialect import XmlDialect
from catalog_gui.model.sequences import grouped
from catalog_gui.paths import vocabulary
from catalog_gui.paths.tokens import folded, pieces

_RECURRING = 0.6  # Names are a grid of two slots if this share of them has a counterpart.
_FEWEST_NAMED_SHEETS = 3  # Two are more often a pair of opposites.
_LATIN_WORD = re.compile("[a-z]++|[A-Z][a-z]++|[A-Z]+(?![a-z])")
_TELLING_WORDS = vocabulary.STAGES | vocabulary.COPY_WORDS | vocabulary.WHOLE_WORDS


def kindred(units: Sequence[Unit]) -> list[list[Unit]]:
    """Groups of two or more with one format and sheet, and columns that are alike."""
    schemas = {schema: None for unit in units for schema in unit.schemas}
    links = link_schemas(schemas)
    for unit in units:
        if len(unit.schemas) > 1:
            links.join(map(column_keys, unit.schemas))
    kin = {schema: links.leader(column_keys(schema)) for schema in schemas}

    def kind(unit: Unit) -> Hashable:
        draft = unit.draft
        format = draft.identity.format
        # In a text file, a table's number says only how many others stand above it.
        sheet = None if format == CSV.name else draft.sheet_key
        return format, sheet, (format == XML.name and _xml_root(unit)) or kin[unit.schemas[0]]

    return _several(units, kind)


def _xml_root(unit: Unit) -> tuple[str, ...]:
    dialect = unit.first.table.dialect
    return dialect.record_path[:1] if isinstance(dialect, XmlDialect) else ()


def _several(units: Sequence[Unit], key: Callable[[Unit], Hashable]) -> list[list[Unit]]:
    """The groups of two or more. Most keys are used once, so they get no list."""
    keys = list(map(key, units))
    uses = Counter(keys)
    if len(uses) == 1 < len(keys):
        return [list(units)]
    if len(uses) == len(keys):
        return []
    groups: dict[Hashable, list[Unit]] = {each: [] for each, count in uses.items() if count > 1}
    for unit, each in zip(units, keys, strict=True):
        if each in groups:
            groups[each].append(unit)
    return list(groups.values())


def _alike(units: list[Unit]) -> list[list[Unit]]:
    """Those that are alike among themselves, and not through a file that lies elsewhere."""
    schemas = units[0].schemas
    return [units] if all(unit.schemas == schemas for unit in units) else kindred(units)


def by_columns(units: Sequence[Unit]) -> Iterator[Family]:
    """Series of one shape that their columns keep apart: those that take turns, or are still alike."""
    shared = [unit for unit in units if unit.draft.shares_shape]
    for alike_named in _several(shared, lambda unit: unit.draft.identity):
        whole = Family(Slot.NONE, alike_named)
        yield from [whole] if whole.continues else map(whole.of, kindred(alike_named))


def by_name(kin: Iterable[list[Unit]]) -> Iterator[Family]:
    """`north.csv`, `south.csv` and `west.csv`."""
    for units in kin:
        for neighbours in _several(units, attrgetter("place")):
            for alike in _alike(neighbours):
                yield from _one_slot_each(Family(Slot.NAME, alike))


def _one_slot_each(family: Family) -> Iterator[Family]:
    """In `texas_cases`, `texas_deaths`, `utah_cases`…, the states are decided first, for each measure."""
    has_room = any(len(unit.terms) > 1 for unit in family.sample)
    for end, rest in ((0, slice(1, None)), (-1, slice(-1))) if has_room else ():
        outer_word = partial(_outer_word, family, end)
        words = set(map(outer_word, family.sample))
        if 1 < len(words) <= len(family.sample) / 2:
            rests = Counter(folded("".join(family.variant(unit)[rest])) for unit in family.members)
            recurring = sum(count for count in rests.values() if count > 1)
            if len(rests) >= len(words) and recurring >= _RECURRING * len(family.members):
                for row in _several(family.members, outer_word):
                    yield from _one_slot_each(family.of(row))
                return
    yield from eligible(family)


def _outer_word(family: Family, end: int, unit: Unit) -> str:
    variant = family.variant(unit)
    return folded(variant[end]) if variant else ""


def folder_depths(units: Iterable[Unit]) -> Iterable[int]:
    """The deepest first."""
    return reversed(range(max((place.count("/") for place in {unit.place for unit in units}), default=0)))


def namesakes(units: Sequence[Unit], everyone: Sequence[Unit]) -> list[Unit]:
    """Those whose files are named as another's are, and so may be in a family of folders."""
    # Everyone is in the order in which they lie in memory, and so is several times as quick to go through.
    suspects = set(chain.from_iterable(_several(everyone, attrgetter("words"))))
    units = list(filter(suspects.__contains__, units))
    return [unit for alike in _several(units, attrgetter("words")) for unit in alike]


def by_folder(units: Sequence[Unit], depth: int) -> Iterator[Family]:
    """`players/*/history.csv`. The folder may be absent in some."""

    def around(unit: Unit) -> Hashable:
        levels = unit.levels
        if depth >= len(levels) or levels[depth].endswith("="):
            return None
        return *levels[:depth], *levels[depth + 1 :]

    for alike_named in _several(units, attrgetter("words")):
        without = grouped(alike_named, lambda unit: tuple(unit.levels))
        taken: set[Unit] = set()
        for rest, beside in grouped(alike_named, around).items():
            if isinstance(rest, tuple):
                members = [unit for unit in (*beside, *without.get(rest, ())) if unit not in taken]
                for alike in _alike(members) if len({unit.place for unit in members}) > 1 else ():
                    if len({unit.place for unit in alike}) > 1:
                        for family in eligible(Family(Slot.FOLDER, alike, depth)):
                            taken.update(family.members)
                            yield family


def by_sheet_name(units: Iterable[Unit]) -> Iterator[Family]:
    """`Sheet1` to `Sheet6`, or `North`, `South` and `West`, with one set of columns."""
    sheets = [
        unit
        for unit in units
        if (key := unit.draft.sheet_key)
        and not key.startswith(PERIOD_SHEETS)
        and unit.draft.identity.format == EXCEL.name
        and unit.schemas[0].has_names
    ]
    for alike in _several(sheets, lambda unit: (unit.place, unit.words, unit.columns)):
        keys = {unit.draft.sheet_key or "" for unit in alike}
        are_numbered = len({key.rstrip(digits) for key in keys}) == 1
        if len(keys) == len(alike) and (are_numbered or len(alike) >= _FEWEST_NAMED_SHEETS):
            yield from eligible(Family(Slot.SHEET, alike))


def by_several(kin: Iterable[list[Unit]]) -> Iterator[Family]:
    """All that is left with the same columns, however the paths differ."""
    for units in kin:
        yield from _in_several_slots(Family(Slot.SEVERAL, units))


def _in_several_slots(whole: Family) -> Iterator[Family]:
    """Where one slot tells the members apart, an earlier round has judged them."""
    for family in eligible(whole) if _has_common_ground(whole) else ():
        levels = [unit.levels for unit in family.members]
        differing = sum(len(set(names)) > 1 for names in zip_longest(*levels))
        if differing + (len({unit.words for unit in family.members}) > 1) > 1:
            yield family


def _has_common_ground(family: Family) -> bool:
    """Equal columns alone, in files that lie anywhere and are named anyhow, are those of a common export."""
    if any(unit.series > 1 or len(unit.draft.files) > 1 for unit in family.sample):
        return True
    one, other = family.members[0].words, family.members[-1].words
    may_share_a_word = one[:1] == other[:1] or one[-1:] == other[-1:]
    return bool(family.home) or (may_share_a_word and any(family.affixes))


def subfamilies(family: Family) -> Iterator[Family]:
    """Of one that is not merged: those with one more word or folder in common, or with equal columns."""
    members = family.members
    if family.slot is Slot.NONE:
        parts = list(map(family.of, kindred(members)))
    elif family.slot is Slot.SEVERAL:
        depth = family.place.count("/")
        parts = list(map(family.of, _several(members, lambda unit: tuple(unit.levels[:depth]))))
    else:
        ends = (0, -1) if family.slot is Slot.NAME else ()
        parts = [
            family.of(part) for end in ends for part in _several(members, partial(_outer_word, family, end))
        ]
        parts += (family.of(part, same_columns=True) for part in _several(members, lambda unit: unit.columns))
    for part in parts:
        if len(part.members) < len(members):
            yield from _in_several_slots(part) if part.slot is Slot.SEVERAL else eligible(part)


def eligible(family: Family) -> Iterator[Family]:
    """The family without its splits, backups and roll-ups, unless it is a set of stages such as `dev`."""
    if family.slot is Slot.NONE:
        yield family
        return
    variants = {unit: set(map(folded, family.variant(unit))) for unit in _suspects(family)}
    if variants:
        shared = set.intersection(*[set(map(folded, family.variant(unit))) for unit in family.sample])
        variants = {unit: words - shared for unit, words in variants.items()}
    if 2 * sum(not vocabulary.STAGES.isdisjoint(words) for words in variants.values()) > len(family.members):
        return
    splits = (vocabulary.SPLITS | vocabulary.DOUBTFUL_SPLITS).intersection(chain(*variants.values()))
    if len(splits) == 1:
        splits &= vocabulary.SPLITS
    apart = {
        unit
        for unit, words in variants.items()
        if not splits.isdisjoint(words)
        or not vocabulary.COPY_WORDS.isdisjoint(words)
        or (words and vocabulary.WHOLE_WORDS.issuperset(map(folded, family.variant(unit))))
        or (not words and _is_the_plain_one(unit, family))
    }
    members = [unit for unit in family.members if unit not in apart] if apart else family.members
    are_sheets = family.slot is Slot.SHEET and len(members) > 1
    if are_sheets or any(
        unit.words != members[0].words or unit.place != members[0].place for unit in members
    ):
        yield family.of(members) if apart else family


def _suspects(family: Family) -> Iterable[Unit]:
    """The members that need a closer look. Cutting up every name would double the time of grouping."""
    if family.slot is not Slot.NAME:
        return family.members
    firsts = [unit.draft.files[0] for unit in family.members]
    words = [file.name.words for file in firsts if file.name.is_bare]
    if len(words) < len(firsts):
        names = "/".join([file.member.entry.name for file in firsts])
        words = list(map(str.lower, _LATIN_WORD.findall(names)))
    if not _TELLING_WORDS.isdisjoint(words):
        return family.members
    shared = len("".join(chain(*family.affixes)))
    return [unit for unit in family.members if len(unit.words) == shared]


def _is_the_plain_one(unit: Unit, family: Family) -> bool:
    """`sales.csv` beside `sales_north.csv` may hold all their rows. `people-0` beside `people-a` does not."""
    if unit.series > 1 or family.continues:
        return False
    others = [other for other in family.sample if other is not unit]
    if family.slot is Slot.NAME:
        return all(_length(unit) < _length(other) for other in others)
    return all(unit.first.path.count("/") < other.first.path.count("/") for other in others)


def _length(unit: Unit) -> int:
    return len(pieces(unit.first.member.entry.name))
