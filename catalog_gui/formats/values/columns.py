"""The types of a table's columns: what each says of itself, what the steward states, and what they share."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.values import spellings
from catalog_gui.formats.values.conventions import Conventions, conventions_shown
from catalog_gui.formats.values.doubts import doubts_about
from catalog_gui.formats.values.fitting import Clue, ColumnType
from catalog_gui.formats.values.hints import Hint, hint_of
from catalog_gui.formats.values.infer import column_type
from catalog_gui.formats.values.majority import Stored, without_odd_values
from catalog_gui.formats.values.spellings import MOMENTS, NUMBERS, UNSETTLED, YES, spelling_of
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.model.settings import Classifier

_T = TypeVar("_T")

NATIVE_TYPES = {
    FieldType.BOOLEAN: "boolean",
    **dict.fromkeys(NUMBERS, "number"),
    **dict.fromkeys((*MOMENTS, FieldType.TIME), "date"),
}
SHEET = ""  # In place of a delimiter.
# Where no sign speaks against it, 1.250 is a fraction in these files, and 1,250 a whole number in those.
_WITH_DECIMAL_POINTS = (",", " ", None)
_WITH_THOUSANDS_COMMAS = (*_WITH_DECIMAL_POINTS, SHEET)


class TypedColumns(NamedTuple):
    schema: Schema
    spellings: tuple[str, ...]
    null_words: tuple[str, ...]
    doubts: tuple[Doubt, ...]


def type_columns(
    physical_names: tuple[str, ...],
    columns: Sequence[Sequence[str]],
    stated: Classifier,
    *,
    has_names: bool = True,
    delimiter: str | None = None,
) -> TypedColumns:
    names, hints = _names_and_hints(physical_names)
    if states_types(stated):
        kinds = tuple(stated_kind(name, column, stated) for name, column in zip(names, columns, strict=True))
    else:
        kinds = tuple(map(column_type, columns, hints))
    return _typed(physical_names, kinds, conventions_of(stated), has_names, delimiter)


def states_types(stated: Classifier) -> bool:
    return bool(stated.types or stated.first_year or stated.words_as_missing or stated.year_first is not None)


def conventions_of(stated: Classifier) -> Conventions:
    return Conventions(stated.day_first, stated.decimal_comma)


def stated_for(name: str, by_column: Mapping[str, _T]) -> _T | None:
    """A classifier may name a column in any case."""
    wanted = name.casefold()
    similar = (value for other, value in by_column.items() if other.strip().casefold() == wanted)
    return by_column.get(name) or next(similar, None)


def stated_kind(
    name: str, values: Sequence[str], stated: Classifier, stored: Stored | None = None
) -> ColumnType:
    """A column's own type, under what the steward says of it. With `stored` cells, that of its texts."""
    stored = stored or {}
    figures = sum(count for type, count in stored.items() if type in NUMBERS)
    hint = hint_of(name)
    if wanted := stated_for(name, stated.types):
        kind = declared_type(wanted, values, hint, stated.year_first)
    else:
        kind = column_type(values, hint, stated.year_first, figures)
    if stated_for(name, stated.words_as_missing) and wanted is not FieldType.STRING:
        # Most files of a series have nothing to pick out, which takes ten times as long.
        is_whole = kind.type in NATIVE_TYPES and not (wanted or stored)
        kind = (
            kind.spelt(words_as_missing=YES)
            if is_whole
            else without_odd_values(kind, values, hint, stated.year_first, stored)
        )
    first_year = stated_for(name, stated.first_year)
    return kind.spelt(first_year=str(first_year)) if first_year and "%y" in kind.spelling else kind


def declared_type(
    type: FieldType, values: Sequence[str], hint: Hint, year_first: bool | None = None
) -> ColumnType:
    """How a column spells the type that the steward says it has."""
    found = column_type(values, Hint(date=type in MOMENTS, birth=hint.birth), year_first)
    if NATIVE_TYPES.get(type) == NATIVE_TYPES.get(found.type):
        return found._replace(type=type, clue=None if type is FieldType.STRING else found.clue)
    return ColumnType(type, spellings.ZERO_PADDED if type in NUMBERS else "")


def settled_kinds(
    kinds: Sequence[ColumnType], stated: Conventions, delimiter: str | None
) -> list[ColumnType]:
    """What a column leaves open, such as 1,234 or 01/02/2024, the steward or the other columns may settle."""
    columns = [(kind.type, kind.spelling) for kind in kinds]
    shown = conventions_shown(columns)
    forms = [spelling_of(kind.spelling).form for kind in kinds]
    # Spreadsheets save so where the comma marks decimals, but in Switzerland and on request too.
    may_be_continental = delimiter == ";" or any(
        form.startswith("%d.") or form.endswith(",5") for form in forms
    )
    decimal_comma = shown.decimal_comma if stated.decimal_comma is None else stated.decimal_comma
    known = Conventions(shown.day_first if stated.day_first is None else stated.day_first, decimal_comma)
    return [_settled(kind, known, may_be_continental, delimiter) for kind in kinds]


def _settled(
    kind: ColumnType, known: Conventions, may_be_continental: bool, delimiter: str | None
) -> ColumnType:
    spelling = spelling_of(kind.spelling)
    has_points = spelling.form == spellings.PRESUMED_POINT
    if not has_points and spelling.form != spellings.PRESUMED_THOUSANDS:
        return kind._replace(spelling=str(known.settled(spelling)))
    if known.decimal_comma is None and kind.clue is Clue.GROUPED and (may_be_continental or not has_points):
        known = known._replace(decimal_comma=has_points)
    if known.decimal_comma is not None:
        type = FieldType.INTEGER if known.decimal_comma == has_points else FieldType.FLOAT
        return kind._replace(type=type, spelling=str(known.settled(spelling)))
    if has_points:
        is_usual = kind.clue is None and delimiter in _WITH_DECIMAL_POINTS
    else:
        is_usual = kind.clue is not None or delimiter in _WITH_THOUSANDS_COMMAS or spelling.unit in ("$", "£")
    if is_usual and not may_be_continental:
        return kind
    return kind._replace(type=FieldType.FLOAT if may_be_continental else kind.type).spelt(
        form=spelling.form + UNSETTLED
    )


def field_of(
    name: str, physical_name: str, kind: ColumnType, native_type: str, nullable: bool = True
) -> Field:
    unit = spelling_of(kind.spelling).unit
    scale = kind.scale if kind.type is FieldType.DECIMAL else None
    is_sized = scale is not None and scale < spellings.MOST_DIGITS
    return Field(
        name,
        physical_name,
        kind.type,
        native_type,
        nullable,
        precision=spellings.MOST_DIGITS if is_sized else None,
        scale=scale if is_sized else None,
        properties=(("unit", json.dumps(unit, ensure_ascii=False)),) if unit else (),
        zoned=kind.type is FieldType.TIMESTAMP and spelling_of(kind.spelling).is_zoned,
    )


def typed_columns_of(
    physical_names: tuple[str, ...], kinds: Sequence[ColumnType], has_names: bool
) -> TypedColumns:
    names = _names_and_hints(physical_names)[0]
    if has_names and kinds and not physical_names[0].strip() and kinds[0].clue is Clue.MOSTLY_NUMBERS:
        kinds = [kinds[0]._replace(clue=None), *kinds[1:]]  # Under an empty corner stand the rows' labels.
    fields = (
        field_of(name, physical_name, kind, NATIVE_TYPES.get(kind.type, "string"))
        for name, physical_name, kind in zip(names, physical_names, kinds, strict=True)
    )
    return TypedColumns(
        _shared(Schema(tuple(fields), has_names)),
        tuple(kind.spelling for kind in kinds),
        tuple(sorted(set().union(*(kind.null_words for kind in kinds)))),
        doubts_about(names, kinds),
    )


@lru_cache(maxsize=1024)
def _typed(
    physical_names: tuple[str, ...],
    kinds: tuple[ColumnType, ...],
    stated: Conventions,
    has_names: bool,
    delimiter: str | None,
) -> TypedColumns:
    return typed_columns_of(physical_names, settled_kinds(kinds, stated, delimiter), has_names)


@lru_cache(maxsize=1024)
def _shared(schema: Schema) -> Schema:
    """Equal ones are one object."""
    return schema


@lru_cache(maxsize=256)
def _names_and_hints(physical_names: tuple[str, ...]) -> tuple[list[str], list[Hint]]:
    names = field_names(physical_names)
    return names, list(map(hint_of, names))
