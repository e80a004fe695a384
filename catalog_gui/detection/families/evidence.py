"""What speaks for and against a family being one dataset, and the score that weighs it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, lru_cache
from importlib.resources import files

import msgspec

from catalog_gui.detection.families.family import Family, Slot, Unit, Variant
from catalog_gui.detection.families.words import (
    has_proper_name,
    is_code,
    is_english,
    is_ordinary,
    is_plural,
    words_in,
)
from catalog_gui.detection.schemas.compare import Columns, column_keys, loose_name, overlap
from catalog_gui.formats.known import FORMATS
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.model.sequences import spread
from catalog_gui.model.value import Value
from catalog_gui.paths import vocabulary
from catalog_gui.paths.standard_names import standard_kind
from catalog_gui.paths.tokens import folded

WEIGHTS_FILE = "family_weights.json"
_TIMES = {FieldType.DATE, FieldType.TIMESTAMP}
_MEASURES = {FieldType.INTEGER, FieldType.FLOAT, FieldType.DECIMAL, *_TIMES}
_FEWEST_COLUMNS = 3  # Of a table that has no date and is more than a code list.
_WIDEST_CODE_LIST = 5  # Wider tables of only text are registers, such as lists of addresses.
_PLENTY = 32  # More members or columns than this prove nothing more.
_MANY = 10  # So many members, or shared columns, make a pattern whatever the rest says.
_HALF, _MOSTLY = 0.5, 0.75
_NEIGHBOURS_READ = 40
_SAME_INSIDE = 0.9  # Streams in one envelope share fewer of their nested fields than this.


def is_code_list(fields: tuple[Field, ...]) -> bool:
    if any(field.type in _TIMES for field in fields[:1]):
        return False
    return len(fields) < _FEWEST_COLUMNS or not any(field.type in _MEASURES for field in fields[1:])


@lru_cache(maxsize=4096)
def _field_paths(schema: Schema) -> Columns:
    """Two levels deep. Without a header, only the kinds of value tell columns apart."""
    if not schema.has_names:
        return frozenset(f"{at} {field.type is FieldType.STRING}" for at, field in enumerate(schema.fields))
    pairs = ((field, child) for field in schema.fields for child in field.children)
    return column_keys(schema).union(
        f"{loose_name(field.name)}.{loose_name(child.name)}" for field, child in pairs
    )


def _share(truths: Iterable[float]) -> float:
    listed = list(truths)
    return sum(listed) / len(listed) if listed else 0


class Evidence:
    """The facts about one family. `neighbours` are the series in the folder that holds its slot."""

    def __init__(self, family: Family, neighbours: Sequence[Unit]) -> None:
        self.family, self._neighbours = family, neighbours
        self.schemas = [unit.schemas[0] for unit in family.sample]

    def variants(self, test: Callable[[Variant], bool]) -> float:
        return _share(map(test, self.family.variants))

    @cached_property
    def names(self) -> float:
        """The share of variants that are neither everyday words nor missing."""
        return self.variants(bool) - self.variants(is_ordinary)

    @cached_property
    def are_standard_names(self) -> bool:
        variants = self.family.variants
        return len(variants) > 2 and any(variants) and bool(standard_kind(map("".join, variants)))

    @cached_property
    def documents(self) -> float:
        tables = (unit.first.table for unit in self.family.sample)
        return _share(table.lone_object or table.format == "xml" for table in tables)

    @cached_property
    def code_lists(self) -> float:
        return _share(is_code_list(schema.fields) for schema in self.schemas)

    @property
    def only_lack_keys(self) -> bool:
        """In a JSON or XML feed, a key that no record of a file needs is simply not there."""
        if self.family.slot is not Slot.NONE or not FORMATS[self.family.sample[0].first.table.format].sparse:
            return False
        widest = max(map(column_keys, self.schemas), key=len)
        return all(column_keys(schema) <= widest for schema in self.schemas)

    def likeness(self, keys: Callable[[Schema], Columns] = _field_paths) -> float:
        """How well the least fitting member's columns match another's."""
        sets = [frozenset(map(keys, unit.schemas)) for unit in self.family.sample]
        uses = Counter(sets)
        odd = (at for at, own in enumerate(sets) if uses[own] == 1)
        others = ((sets[at], frozenset().union(*sets[:at], *sets[at + 1 :])) for at in odd)
        return min(
            (max(overlap(one, other) for one in own for other in rest) for own, rest in others), default=1
        )

    def column_words(self) -> float:
        """`deaths.csv` beside a table with a column `deaths` is named for what it counts."""
        schemas = {*self.schemas, *(unit.schemas[0] for unit in spread(self._neighbours, _NEIGHBOURS_READ))}
        known = frozenset().union(*map(words_in, schemas))
        return self.variants(lambda variant: any(folded(term).removesuffix("s") in known for term in variant))

    def foreign(self) -> float:
        """Among columns in another language, a word that English lacks need not be a name."""
        unknown = self.names - self.variants(lambda variant: is_code(variant) or has_proper_name(variant))
        return unknown * (1 - _share(map(is_english, words_in(self.schemas[0])))) if unknown > 0 else 0


class Feature(Value, frozen=True):
    name: str
    measure: Callable[[Evidence], float]
    says: str = ""  # For a dataset's why, if it speaks for a merge.


def _doublings(count: float) -> float:
    return math.log2(min(max(count, 1), _PLENTY))


def _name_doublings(facts: Evidence) -> float:
    return _doublings(1 + facts.names * len(facts.family.members))


def _is_common_noun(variant: Variant) -> bool:
    return is_ordinary(variant) and not variant[0].istitle()


FEATURES = (
    Feature("names", _name_doublings, "what differs reads as a name or a code"),
    Feature(
        "standard_names",
        lambda facts: facts.are_standard_names,
        "what differs is a place, a language or a currency",
    ),
    Feature("common_nouns", lambda facts: facts.variants(_is_common_noun)),
    Feature("plurals", lambda facts: facts.variants(is_plural)),
    Feature("column_words", Evidence.column_words),
    Feature("foreign", Evidence.foreign),
    Feature("pair", lambda facts: len(facts.family.members) == 2),
    Feature("continues", lambda facts: facts.family.continues, "they cover different periods"),
    Feature("in_succession", lambda facts: facts.family.in_succession, "their periods follow one another"),
    Feature("documents", lambda facts: facts.documents, "each file is one document"),
    Feature("likeness", lambda facts: 1 if facts.documents or facts.only_lack_keys else facts.likeness()),
    Feature("one_width", lambda facts: len({len(schema.fields) for schema in facts.schemas}) == 1),
    Feature("width", lambda facts: _doublings(min(len(schema.fields) for schema in facts.schemas))),
    Feature("no_slot", lambda facts: facts.family.slot is Slot.NONE),
    Feature("only_folder", lambda facts: facts.family.slot is Slot.FOLDER and not facts.family.terms),
    Feature("several_slots", lambda facts: facts.family.slot is Slot.SEVERAL),
)


class Model(Value, frozen=True):
    """`benchmarks/families.py` fits it. A score is the log of the odds that a family is one dataset."""

    bias: float
    weights: dict[str, float]

    def score(self, facts: Evidence) -> float:
        return self.bias + sum(self.weights[each.name] * each.measure(facts) for each in FEATURES)


@cache
def fitted_model() -> Model:
    return msgspec.json.decode(files("catalog_gui.resources").joinpath(WEIGHTS_FILE).read_bytes(), type=Model)


def strongest_sign(facts: Evidence) -> str:
    """The clause for the evidence that counts most towards a merge, or nothing."""
    weights = fitted_model().weights
    weight, says = max(
        (weights[each.name] * each.measure(facts), each.says) for each in FEATURES if each.says
    )
    return says if weight > 0 else ""


def _lists_codes(facts: Evidence) -> bool:
    """Thirty lookups of `code,label` are thirty tables."""
    in_names = facts.family.slot is not Slot.NONE and not (
        facts.family.slot is Slot.FOLDER and facts.family.terms
    )
    is_archive = facts.documents and len(facts.family.members) >= _MANY
    is_register = all(len(schema.fields) > _WIDEST_CODE_LIST for schema in facts.schemas)
    may_be_lookups = in_names and not (is_archive or is_register)
    return may_be_lookups and facts.code_lists > _HALF and facts.variants(is_code) < 1


def _are_bare_readings(facts: Evidence) -> bool:
    """Any measure at all fits `time,value`, so a few such series need codes to be of one kind."""
    family = facts.family
    is_narrow = all(len(schema.fields) < _FEWEST_COLUMNS for schema in facts.schemas)
    is_few = len(family.members) < _MANY and not family.continues
    return family.slot is Slot.NAME and is_narrow and is_few and facts.variants(is_code) < 1


def _shares_an_envelope(facts: Evidence) -> bool:
    """Change streams wrap different tables in the same outer columns."""
    has_slot = facts.family.slot is not Slot.NONE and facts.schemas[0].has_names
    return has_slot and not facts.documents and facts.likeness() < _SAME_INSIDE * facts.likeness(column_keys)


def _names_measures(facts: Evidence) -> bool:
    """`pm10` and `pm25`: a number that the series stage would not take for a counter."""
    return any(unit.draft.has_naming_number for unit in facts.family.sample)


def _has_other_columns(facts: Evidence) -> bool:
    """Renamed or translated columns would lie side by side, each half empty."""
    if facts.family.slot is not Slot.NONE or facts.documents:
        return False
    narrowest, *others = sorted(map(column_keys, facts.schemas), key=len)
    shared = min(len(narrowest & other) for other in others)
    return 2 * shared <= len(narrowest) and not (shared >= _MANY and facts.family.in_succession)


def _shares_only_a_width(facts: Evidence) -> bool:
    """Files with no header, whose columns hold other kinds of value."""
    return facts.family.slot is Slot.NONE and not facts.schemas[0].has_names and not facts.family.continues


def _is_a_pair(facts: Evidence) -> bool:
    """Two are no pattern, unless one takes over from the other."""
    family = facts.family
    is_new = all(unit.series == 1 for unit in family.members) or facts.variants(is_code) < 1
    return len(family.members) == 2 and family.slot is not Slot.NONE and is_new and not family.continues


def _mixes_outlooks(facts: Evidence) -> bool:
    """A forecast follows the actual figures in time, and is another table."""
    return (
        0
        < facts.variants(lambda variant: not vocabulary.OUTLOOK_WORDS.isdisjoint(map(folded, variant)))
        <= _HALF
    )


def _reads_as_kinds(facts: Evidence) -> bool:
    """Everyday words in lower case name kinds of record more often than not."""
    return facts.variants(_is_common_noun) > _MOSTLY and not (facts.family.continues or facts.documents)


def _are_sheets(facts: Evidence) -> bool:
    """Somebody chose to keep them apart, and no labels have taught the score when that means nothing."""
    return facts.family.slot is Slot.SHEET


# Whatever the score, such a family is asked about before it is merged.
CAUTIONS = (
    _lists_codes,
    _are_bare_readings,
    _shares_an_envelope,
    _names_measures,
    _has_other_columns,
    _shares_only_a_width,
    _is_a_pair,
    _mixes_outlooks,
    _reads_as_kinds,
    _are_sheets,
)
