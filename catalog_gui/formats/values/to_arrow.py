"""Text to typed Arrow columns. A column in which a value doesn't fit comes out wider, never nulled."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

import pyarrow
import pyarrow.compute as compute

from catalog_gui.formats.values import spellings
from catalog_gui.formats.values.infer import NATIVE_TYPES, column_type, expression_of
from catalog_gui.model.files import Table
from catalog_gui.model.schema import FieldType

_WIDER = {FieldType.INTEGER: FieldType.FLOAT, FieldType.DATE: FieldType.TIMESTAMP}
_PAIRS = (*spellings.WORD_PAIRS, *spellings.SHORT_PAIRS, ("1", "0"))
_FIRST_YEAR_OF_LAST_CENTURY = 69  # As POSIX reads a year of two digits.


def convert(
    values: Sequence[str | None] | pyarrow.Array,
    type: FieldType,
    spelling: str = "",
    null_words: frozenset[str] = spellings.NULL_WORDS,
) -> pyarrow.Array:
    """Dates whose order of day and month nothing settled stay text, as a guess could be silently wrong."""
    written = values if isinstance(values, pyarrow.Array) else pyarrow.array(values, pyarrow.string())
    if type is FieldType.NULL:
        type, spelling, _ = column_type(written.drop_null().unique().to_pylist())
        if type is FieldType.NULL:
            return pyarrow.nulls(len(written))
    if type in NATIVE_TYPES and spellings.UNSETTLED not in spelling:
        present = _without(compute.utf8_trim_whitespace(written), null_words)
        for attempt in filter(None, (type, _WIDER.get(type))):
            with suppress(ValueError, OverflowError):  # ArrowInvalid is a ValueError.
                return _typed(present, attempt, spelling)
    return _without(written, spellings.TEXT_NULLS)


def null_words_of(table: Table, seen: Sequence[str]) -> frozenset[str]:
    """A "?" that a sample missed may be a value."""
    return spellings.SURE_NULLS.union(seen) if table.sampled else spellings.NULL_WORDS


def _without(texts: pyarrow.Array, words: frozenset[str]) -> pyarrow.Array:
    absent = compute.is_in(texts, pyarrow.array(words, pyarrow.string()))
    return compute.if_else(absent, None, texts) if absent.true_count else texts


def _typed(texts: pyarrow.Array, type: FieldType, spelling: str) -> pyarrow.Array:
    if type is FieldType.BOOLEAN:
        words = pyarrow.array([word for pair in _PAIRS for word in pair])
        places = compute.index_in(compute.utf8_lower(texts), words)
        if places.null_count != texts.null_count:
            raise ValueError
        return compute.equal(compute.bit_wise_and(places, 1), 0)
    if NATIVE_TYPES[type] == "number":
        return _numbers(texts, type, spelling if spelling in spellings.NUMBER_MARKS else "")
    return _moments(texts, type, "" if spelling in spellings.NUMBER_MARKS else spelling)


def _all_match(texts: pyarrow.Array, expression: str) -> bool:
    return not compute.match_substring_regex(texts, f"^(?:{expression})$").false_count


def _numbers(texts: pyarrow.Array, type: FieldType, spelling: str) -> pyarrow.Array:
    expression = expression_of(type, spelling)
    if not _all_match(texts, expression):
        texts = compute.replace_substring_regex(texts, spellings.MINUS_SIGNS, "-")
        texts = compute.replace_substring_regex(texts, spellings.ACCOUNTING_NEGATIVE, r"-\1\2")
        if not _all_match(texts, expression):
            raise ValueError
    thousands, point = spellings.NUMBER_MARKS[spelling]
    for mark in thousands:
        texts = compute.replace_substring(texts, mark, "")
    if point != ".":
        texts = compute.replace_substring(texts, point, ".")
    if type is FieldType.INTEGER:
        return compute.ascii_ltrim(texts, "+").cast(pyarrow.int64())
    if type is FieldType.FLOAT:
        return texts.cast(pyarrow.float64())
    fractions = compute.replace_substring_regex(texts, r"^[^.]*\.?", "", max_replacements=1)
    return texts.cast(pyarrow.decimal128(38, compute.max(compute.binary_length(fractions)).as_py() or 0))


def _moments(texts: pyarrow.Array, type: FieldType, spelling: str) -> pyarrow.Array:
    zoned = spelling.endswith(spellings.ZONED)
    arrow_type = {
        FieldType.DATE: pyarrow.date32(),
        FieldType.TIME: pyarrow.time64("us"),
        FieldType.TIMESTAMP: pyarrow.timestamp("us", "UTC" if zoned else None),
    }[type]
    if type is not FieldType.TIME and spelling in ("", spellings.ZONED):
        with suppress(pyarrow.ArrowInvalid):
            return texts.cast(arrow_type)
    parts_of = re.compile(expression_of(type, spelling)).fullmatch
    encoded = texts.dictionary_encode()
    moments = []
    for text in encoded.dictionary.to_pylist():
        if not (parts := parts_of(text)):
            raise ValueError
        moments.append(_moment(parts.groupdict(""), type, zoned))
    return pyarrow.array(moments, arrow_type).take(encoded.indices)


def _moment(parts: dict[str, str], type: FieldType, zoned: bool) -> date | time:
    if type is FieldType.TIME:
        return _time(parts)
    year, month = int(parts["year"]), parts["month"]
    if len(parts["year"]) == 2:
        year += 1900 if year >= _FIRST_YEAR_OF_LAST_CENTURY else 2000
    month_number = int(month) if month.isdigit() else spellings.MONTHS.index(month[:3].lower()) + 1
    day = date(year, month_number, int(parts["day"]))
    if type is FieldType.DATE:
        return day
    moment = datetime.combine(day, _time(parts), UTC if zoned else None)
    if offset := parts.get("offset", "").replace(":", ""):
        moment -= timedelta(hours=int(offset[:3]), minutes=int(offset[0] + (offset[3:] or "0")))
    return moment


def _time(parts: dict[str, str]) -> time:
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] in "Pp" else 0)
    microseconds = int(parts["fraction"][:6].ljust(6, "0"))
    return time(hour, int(parts["minute"] or 0), int(parts["second"] or 0), microseconds)
