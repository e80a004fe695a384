"""A family, its members, and the slot in which their paths differ."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

import msgspec

from catalog_gui.detection.drafts import Draft, File, schemas_of
from catalog_gui.detection.schemas.compare import Columns, column_keys
from catalog_gui.model.period import Period
from catalog_gui.model.schema import Schema
from catalog_gui.model.sequences import agreeing, spread
from catalog_gui.paths.tokens import folded, folder_name, spelt_words

ANY = "*"  # In the shape of a merged family, in place of what varies.
SLOT = "{}"  # In a family's outline.
DEEP_SLOT = "{**}"  # The same, where it spans folders.
SHEET_SLOT = "/{sheet}"  # After the words of a workbook's name.
_SAMPLED = 12  # So many members speak for a large family.
_PERIODS_READ = 400  # Of each member.
_MOST_REPEATED = 0.25  # Periods continue if no more than this share of them is there twice.

Variant = tuple[str, ...]  # The words that a member has in the slot, as they are spelt.


class Slot(Enum):
    NONE = auto()  # The paths are alike, and only the columns differ.
    NAME = auto()
    FOLDER = auto()
    SEVERAL = auto()
    SHEET = auto()  # The paths are alike, and the sheets' names differ.


class Unit(msgspec.Struct, eq=False, gc=False):
    """A series, or a family that was merged."""

    draft: Draft
    place: str  # The shape of its folders.
    words: str  # Those of its files' names, run together.
    schemas: Sequence[Schema]  # Those of a few of its files.
    series: int = 1  # How many it was merged from.
    known_terms: tuple[str, ...] | None = None
    is_merged: bool = False
    absorbed: bool = False  # It is now a part of another.
    ruled_apart: frozenset["Family"] = (
        frozenset()
    )  # Families that it is in, and that the steward said are not one.

    @classmethod
    def of(cls, draft: Draft) -> "Unit":
        files, identity = draft.files, draft.identity
        schemas = (files[0].table.schema,) if len(files) == 1 else schemas_of(spread(files))
        if draft.silent:
            schemas = [schema for schema in schemas if schema not in draft.silent] or schemas
        return cls(draft, identity.place or "", identity.words or "", schemas)

    @property
    def first(self) -> File:
        return self.draft.files[0]

    @property
    def columns(self) -> Columns:
        return column_keys(self.schemas[0])

    @property
    def levels(self) -> list[str]:
        return self.place.split("/")[:-1]

    @property
    def terms(self) -> tuple[str, ...]:
        """Its `words` one by one, as they are spelt."""
        if self.known_terms is None:
            files = self.draft.files
            name = files[len(files) // 2].member.entry.name  # An odd spelling sorts to either end.
            spelt = (
                () if self.words.isalpha() and name.startswith(f"{self.words}.") else tuple(spelt_words(name))
            )
            # The series stage may have found a word to be an id.
            is_same = folded("".join(spelt)) == self.words
            self.known_terms = spelt if is_same else (self.words,) if self.words else ()
        return self.known_terms

    def folder_terms(self, level: str) -> tuple[str, ...]:
        """One of its `levels` as it is spelt."""
        for name in reversed(self.first.folder.path.split("/")):
            if folder_name(name).words == level:
                return tuple(spelt_words(name, is_folder=True))
        return (level,)


class Family:
    def __init__(self, slot: Slot, members: list[Unit], depth: int = 0, same_columns: bool = False) -> None:
        self.slot, self.members = slot, members
        self.depth = depth  # Of the slot, if that is a folder.
        self.same_columns = same_columns  # It is the part of another family that has one set of columns.
        self.sample = spread(members, _SAMPLED)

    @cached_property
    def place(self) -> str:
        """The shape of the folders, with the slot if it is there."""
        levels = max([unit.place for unit in self.sample], key=lambda place: place.count("/")).split("/")[:-1]
        if self.slot is Slot.FOLDER:
            levels[self.depth] = SLOT
        elif self.slot is Slot.SEVERAL:
            levels = [*levels[: self._shared_levels], DEEP_SLOT]
        return "".join([f"{level}/" for level in levels])

    @property
    def home(self) -> str:
        """The shape of the folder that holds the slot."""
        return self.place.partition("{")[0]

    @property
    def has_one_set_of_columns(self) -> bool:
        return len({unit.columns for unit in self.members}) == 1

    @cached_property
    def _periods(self) -> list[set[Period]]:
        """Those of each sampled member, at one grain, or nothing unless all are dated."""
        held = []
        for unit in self.sample:
            files = spread(unit.draft.files, _PERIODS_READ)
            held.append({period for file in files if (period := file.member.period)})
            if not held[-1]:
                return []
        grain = min(max(period.grain for period in own) for own in held)
        return [{period.at(grain) for period in own} for own in held]

    @cached_property
    def continues(self) -> bool:
        """Whether hardly two members share a period."""
        counts = list(map(len, self._periods))
        repeats = sum(counts) - len(set[Period]().union(*self._periods))
        return bool(counts) and repeats <= _MOST_REPEATED * (sum(counts) - max(counts))

    @property
    def in_succession(self) -> bool:
        """Whether each member begins after the one before it ends."""
        spans = sorted((min(own), max(own)) for own in self._periods)
        return bool(spans) and all(earlier[1] < later[0] for earlier, later in pairwise(spans))

    @cached_property
    def _shared_levels(self) -> int:
        places = [unit.place for unit in self.members]
        first, last = (place.split("/")[:-1] for place in (min(places), max(places)))
        return agreeing([first, last])

    @cached_property
    def affixes(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The words that all the files' names begin with, and those that they end with."""
        rows = [[folded(term) for term in unit.terms] for unit in self.sample]
        head = rows[0][: agreeing(rows)]
        tail = rows[0][len(rows[0]) - agreeing([row[len(head) :][::-1] for row in rows]) :]
        for unit in self.members if len(self.members) > len(rows) and (head or tail) else ():
            while not unit.words.startswith("".join(head)):
                head.pop()
            while not unit.words[len("".join(head)) :].endswith("".join(tail)):
                del tail[0]
        return tuple(head), tuple(tail)

    @cached_property
    def terms(self) -> tuple[str, ...]:
        """The words of the files' names, with the slot if it is there."""
        head, tail = self.affixes
        if self.slot in (Slot.NONE, Slot.FOLDER) or all(
            unit.words == self.members[0].words for unit in self.members
        ):
            return tuple(map(folded, self.members[0].terms))
        return *head, SLOT if self.slot is Slot.NAME else ANY, *tail

    @property
    def outline(self) -> str:
        """What its paths look like, such as `counties/results_{}`. Later members fit it too."""
        return self.place + "_".join(self.terms) + SHEET_SLOT * (self.slot is Slot.SHEET)

    def variant(self, unit: Unit) -> Variant:
        if self.slot is Slot.SHEET:
            sheet = unit.first.table.sheet or ""
            return tuple(spelt_words(sheet, is_folder=True)) if sheet[-1:].isalpha() else (sheet,)
        if self.slot is Slot.FOLDER:
            levels = unit.levels
            return unit.folder_terms(levels[self.depth]) if len(levels) == self.place.count("/") else ()
        (head, tail), terms = self.affixes, unit.terms
        own = terms[len(head) : len(terms) - len(tail)]
        if self.slot is Slot.SEVERAL:
            below = unit.levels[self._shared_levels :]
            return *(term for level in below for term in unit.folder_terms(level)), *own
        return own if self.slot is Slot.NAME else ()

    @cached_property
    def variants(self) -> list[Variant]:
        """Those of the sample, without the words that most of them share."""
        found = [tuple(term for term in self.variant(unit) if term != ANY) for unit in self.sample]
        uses = Counter([word for terms in found for word in set(map(folded, terms))])
        shared = {word for word, count in uses.items() if 3 * count > 2 * len(found)}
        return [tuple(dict.fromkeys(term for term in terms if folded(term) not in shared)) for terms in found]

    def some_variants(self, count: int) -> set[str]:
        """The first few, run together, by which like families are known."""
        if self.slot is Slot.NONE:  # It has none, and its columns stand in.
            return set.intersection(*[set(unit.columns) for unit in self.sample])
        members = self.members[:count]
        return {folded("".join(self.variant(unit))) for unit in members}

    def of(self, members: list[Unit], same_columns: bool = False) -> "Family":
        return Family(self.slot, members, self.depth, self.same_columns or same_columns)
