"""Text to typed Arrow columns. A column in which a value doesn't fit comes out wider, never nulled."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta

import pyarrow
import pyarrow.compute as compute

from catalog_gui.formats.treatment import Treatment, report
from catalog_gui.formats.values import spellings
from catalog_gui.formats.values.cells import cell_text, type_of_cell, type_of_cells
from catalog_gui.formats.values.columns import NATIVE_TYPES, declared_type, settled_kinds
from catalog_gui.formats.values.conventions import Conventions
from catalog_gui.formats.values.fitting import FLOAT_DIGITS, scale_of, survives_as_float
from catalog_gui.formats.values.hints import NO_HINT
from catalog_gui.formats.values.infer import column_type, is_tidy
from catalog_gui.formats.values.majority import MOSTLY, wider_cell_type, without_odd_values
from catalog_gui.formats.values.spellings import NUMBERS, UNSETTLED, Spelling, expression_of, spelling_of
from catalog_gui.model.files import Table
from catalog_gui.model.schema import FieldType
from catalog_gui.model.word_lists.months import ALL_MONTHS

_PAIRS = (*spellings.WORD_PAIRS, *spellings.SHORT_PAIRS, ("1", "0"))
_CELL_TYPES = {
    FieldType.BOOLEAN: pyarrow.bool_(),
    FieldType.INTEGER: pyarrow.int64(),
    FieldType.FLOAT: pyarrow.float64(),
    FieldType.DATE: pyarrow.date32(),
    FieldType.TIMESTAMP: pyarrow.timestamp("us"),
    FieldType.TIME: pyarrow.time64("us"),
    FieldType.DURATION: pyarrow.duration("us"),
}
_CAST_IF_TIDY = (FieldType.INTEGER, FieldType.FLOAT, FieldType.DATE, FieldType.TIMESTAMP)
_FORMULA_START = '="'
_MARKS_IN_TEXT = (_FORMULA_START, *filter(None, spellings.TEXT_NULLS))
_NOON = 12
_EPOCH = date(1970, 1, 1).toordinal()
_FRACTION_DIGITS = {"us": 6, "ns": 9}


def convert(
    values: Sequence[str] | pyarrow.Array,
    type: FieldType,
    spelling: str = "",
    null_words: frozenset[str] = spellings.NULL_WORDS,
) -> pyarrow.Array:
    """Values whose reading nothing settled stay text, as a guess could be silently wrong."""
    if not (spelling or isinstance(values, pyarrow.Array)) and (plain := _plain(values, type)) is not None:
        return plain
    written = values if isinstance(values, pyarrow.Array) else pyarrow.array(values, pyarrow.string())
    if type is FieldType.NULL:  # The scan saw no value, so only these can tell.
        distinct = _distinct(written)
        kind = column_type(distinct)
        if spelling_of(spelling).words_as_missing:
            kind = without_odd_values(kind, distinct, NO_HINT)
        (kind,) = settled_kinds([kind], Conventions(), None)
        type, spelling, null_words = kind.type, kind.spelling, spellings.NULL_WORDS
    if (type in NATIVE_TYPES or type is FieldType.NULL) and UNSETTLED not in spelling:
        with suppress(ValueError, OverflowError):
            return _converted(compute.utf8_trim_whitespace(written), type, spelling_of(spelling), null_words)
    return _as_written(written)


def convert_cells(cells: Sequence[object], wanted: FieldType, spelling: str) -> pyarrow.Array:
    """A sheet's column, in which numbers or dates may be typed in as text among real ones."""
    stored = type_of_cells(cells)
    if spelling_of(spelling).words_as_missing and wanted in MOSTLY:
        fitting = (None, MOSTLY[wanted])
        kept = [cell if MOSTLY.get(type_of_cell(cell)) in fitting else "" for cell in cells]
        report(Treatment.MISSING, kept.count("") - cells.count(""))
        cells, stored = kept, type_of_cells(kept)
    kind = wider_cell_type(wanted, stored)
    if stored is FieldType.NULL or (stored is FieldType.INTEGER and spelling in spellings.COMPACT_DATES):
        return convert(list(map(cell_text, cells)), wanted, spelling)
    if kind in _CELL_TYPES:
        values = [None if cell == "" else cell for cell in cells]
        if str in set(map(type, values)):
            texts = pyarrow.array(
                [cell if isinstance(cell, str) else None for cell in cells], pyarrow.string()
            )
            parsed = convert(texts, kind if kind in NATIVE_TYPES else FieldType.NULL, spelling)
            if parsed.type not in (pyarrow.null(), *_CELL_TYPES.values()):
                return _as_written(pyarrow.array(map(cell_text, cells), pyarrow.string()))
            pairs = zip(cells, parsed.to_pylist(), strict=True)
            values = [new if isinstance(old, str) else old for old, new in pairs]
            kind = wider_cell_type(kind, type_of_cells(values))
        if kind in _CELL_TYPES:
            return pyarrow.array(_cells_as(kind, values), _CELL_TYPES[kind])
    return convert(list(map(cell_text, cells)), wanted)


def convert_as_declared(texts: pyarrow.Array, type: FieldType) -> pyarrow.Array:
    """A stored column, in the type that a classifier gave it."""
    return convert(texts, type, declared_type(type, _distinct(texts), NO_HINT).spelling)


def null_words_of(table: Table, seen: Sequence[str]) -> frozenset[str]:
    return spellings.UNMISTAKABLE_NULLS.union(seen) if table.sampled else spellings.NULL_WORDS


def _plain(values: Sequence[str], type: FieldType) -> pyarrow.Array | None:
    """Values with no mark, word or space to deal with. For a small file, calls into Arrow are the cost."""
    if type is FieldType.STRING:
        joined = "".join(values)
        is_plain = not any(mark in joined for mark in _MARKS_IN_TEXT)
    else:
        is_plain = type in _CAST_IF_TIDY and is_tidy(values, type)
    if not is_plain:
        return None
    texts = pyarrow.array([value or None for value in values] if "" in values else values, pyarrow.string())
    with suppress(pyarrow.ArrowInvalid):  # The 31st of February.
        return texts if type is FieldType.STRING else texts.cast(_CELL_TYPES[type])
    return None


def _distinct(texts: pyarrow.Array) -> list[str]:
    distinct: list[str] = texts.drop_null().unique().to_pylist()
    return distinct


def _as_written(texts: pyarrow.Array) -> pyarrow.Array:
    if compute.starts_with(texts, _FORMULA_START).true_count:
        texts = compute.replace_substring_regex(texts, spellings.TEXT_FORMULA, r"\1")
    absent = compute.is_in(texts, pyarrow.array(spellings.TEXT_NULLS, pyarrow.string()))
    _report_marks(texts, absent)
    return _without(texts, absent)


def _converted(
    texts: pyarrow.Array, type: FieldType, spelling: Spelling, null_words: frozenset[str]
) -> pyarrow.Array:
    if type not in NUMBERS:
        null_words -= spellings.FIGURE_MARKS
    if spelling.words_as_missing == spellings.LETTERS:
        null_words |= spellings.STATISTICAL_LETTERS
    if spelling.form in spellings.COMPACT_DATES:
        null_words |= {spellings.NO_DATE}
    absent = compute.is_in(texts, pyarrow.array(null_words, pyarrow.string()))
    present = _without(texts, absent)
    typed = _widened(present, type, spelling)
    _report_marks(texts, absent)
    if type is not FieldType.NULL or spelling.words_as_missing:
        report(Treatment.MISSING, typed.null_count - present.null_count)
    return typed


def _without(texts: pyarrow.Array, absent: pyarrow.Array) -> pyarrow.Array:
    return compute.if_else(absent, None, texts) if absent.true_count else texts


def _report_marks(texts: pyarrow.Array, absent: pyarrow.Array) -> None:
    for found in texts.filter(absent).value_counts().to_pylist() if absent.true_count else ():
        if found["values"]:
            report(Treatment.MISSING, found["counts"], mark=found["values"])


def _widened(texts: pyarrow.Array, type: FieldType, spelling: Spelling) -> pyarrow.Array:
    """Raises ValueError, of which ArrowInvalid is a kind, where only text will do."""
    if type is FieldType.NULL:
        return pyarrow.nulls(len(texts))
    if spelling.words_as_missing:
        texts = _without(texts, compute.invert(_matches(texts, spellings.kept_expression(type, spelling))))
        if dropped := spellings.dropped_expression(type, spelling):
            texts = _without(texts, _matches(texts, dropped))
    if type in NUMBERS:
        texts = _plain_figures(texts, type, spelling)
    with suppress(ValueError):
        return _typed(texts, type, spelling)
    if type is FieldType.DATE:
        return _typed(texts, FieldType.TIMESTAMP, spelling)
    if type is FieldType.INTEGER and (spelling.form or _are_plainly_fractions(texts)):
        return _typed(texts, FieldType.FLOAT, spelling)
    raise ValueError


def _are_plainly_fractions(texts: pyarrow.Array) -> bool:
    """Among whole numbers, `1.250` may be thousands and `12E3` a code."""
    kind = column_type(_distinct(texts))
    return kind.type in NUMBERS and not kind.spelling


def _typed(texts: pyarrow.Array, type: FieldType, spelling: Spelling) -> pyarrow.Array:
    if type is FieldType.BOOLEAN:
        words = pyarrow.array([word for pair in _PAIRS for word in pair])
        places = compute.index_in(compute.utf8_lower(texts), words)
        if places.null_count != texts.null_count:
            raise ValueError
        return compute.equal(compute.bit_wise_and(places, 1), 0)
    return _numbers(texts, type, spelling.number_form) if type in NUMBERS else _moments(texts, type, spelling)


def _matches(texts: pyarrow.Array, expression: str) -> pyarrow.Array:
    return compute.match_substring_regex(texts, f"^(?:{expression})$")


def _plain_minus(texts: pyarrow.Array) -> pyarrow.Array:
    texts = compute.replace_substring_regex(texts, spellings.MINUS_SIGNS, "-")
    return compute.replace_substring_regex(texts, spellings.ACCOUNTING_NEGATIVE, r"-\1\2")


def _plain_figures(texts: pyarrow.Array, type: FieldType, spelling: Spelling) -> pyarrow.Array:
    """Without their unit."""
    if spelling.unit:
        sign = spellings.unit_expression(spelling.unit)
        has_one = _matches(
            texts, f"[^0-9]*{sign}[^{spelling.unit[-1]}]*|[^{spelling.unit[-1]}]*{sign}[^0-9]*"
        )
        if compute.and_(compute.invert(has_one), compute.match_substring_regex(texts, "[0-9]")).true_count:
            raise ValueError
        texts = compute.replace_substring_regex(texts, sign, "")
    is_plain = type is FieldType.INTEGER and spelling == Spelling()
    if is_plain and compute.ends_with(texts, "-").true_count:
        raise ValueError
    return texts


def _numbers(texts: pyarrow.Array, type: FieldType, form: str) -> pyarrow.Array:
    expression = expression_of(type, form)
    if _matches(texts, expression).false_count:
        texts = _plain_minus(texts)
        if _matches(texts, expression).false_count:
            raise ValueError
    thousands, point = spellings.NUMBER_MARKS[form]
    for mark in thousands:
        texts = compute.replace_substring(texts, mark, "")
    if point != ".":
        texts = compute.replace_substring(texts, point, ".")
    if type is FieldType.INTEGER:
        return compute.ascii_ltrim(texts, "+").cast(pyarrow.int64())
    if type is FieldType.DECIMAL:
        scale = scale_of(_distinct(texts))
        if scale > spellings.MOST_DIGITS:
            raise ValueError
        return texts.cast(pyarrow.decimal128(spellings.MOST_DIGITS, scale))
    floats = texts.cast(pyarrow.float64())
    is_long = compute.greater(compute.binary_length(texts), FLOAT_DIGITS)
    if is_long.true_count:
        long = texts.filter(is_long)
        respelt = long.filter(compute.not_equal(long, floats.filter(is_long).cast(pyarrow.string())))
        if not all(map(survives_as_float, _distinct(respelt))):
            raise ValueError
    is_extreme = compute.or_(compute.is_inf(floats), compute.equal(floats, 0.0))
    if compute.match_substring_regex(texts.filter(is_extreme), "^[^eE]*[1-9]").true_count:  # 1e-400
        raise ValueError
    return floats


def _moments(texts: pyarrow.Array, type: FieldType, spelling: Spelling) -> pyarrow.Array:
    form = spelling.date_form + spellings.ZONED * spelling.is_zoned
    if type is FieldType.DATE:
        arrow_type, counted_as, unit = pyarrow.date32(), pyarrow.int32(), "us"
    else:
        unit = "ns" if compute.match_substring_regex(texts, spellings.NANOSECONDS).true_count else "us"
        zone = "UTC" if spelling.is_zoned else None
        arrow_type = pyarrow.time64(unit) if type is FieldType.TIME else pyarrow.timestamp(unit, zone)
        counted_as = pyarrow.int64()
    if type is not FieldType.TIME and spelling.date_form in ("", "%Y-%m-%d"):
        with suppress(pyarrow.ArrowInvalid):
            return texts.cast(arrow_type)
    parts_of = re.compile(expression_of(type, form)).fullmatch
    parts_of_iso = re.compile(expression_of(type, "")).fullmatch
    may_be_iso = type is not FieldType.TIME and not spelling.is_zoned
    encoded = texts.dictionary_encode()
    counts = []
    for text in encoded.dictionary.to_pylist():
        if not (found := parts_of(text) or (may_be_iso and parts_of_iso(text))):
            raise ValueError
        parts = found.groupdict("")
        days = 0 if type is FieldType.TIME else _day(parts, spelling.years).toordinal() - _EPOCH
        counts.append(days if type is FieldType.DATE else _ticks(days, parts, _FRACTION_DIGITS[unit]))
    return pyarrow.array(counts, counted_as).cast(arrow_type).take(encoded.indices)


def _day(parts: dict[str, str], years: range) -> date:
    year, month = int(parts["year"]), parts.get("month", "1")
    if len(parts["year"]) == len("99"):
        year = years.start + (year - years.start) % 100
        if year not in years:
            raise ValueError
    number = int(month) if month.isdigit() else ALL_MONTHS.get(month.lower(), 0)
    return date(year, number, int(parts.get("day", "1")))


def _ticks(days: int, parts: dict[str, str], digits: int) -> int:
    hour, minute = int(parts["hour"] or 0), int(parts["minute"] or 0)
    if parts["half"]:
        if hour > _NOON and parts["half"] in "Aa":
            raise ValueError
        hour = hour % _NOON + (_NOON if parts["half"] in "Pp" else 0)
    if offset := re.sub("(?<=[-+])(?=[0-9](:|$))", "0", parts.get("offset", "")).replace(":", ""):
        hour, minute = hour - int(offset[:3]), minute - int(offset[0] + (offset[3:] or "0"))
    seconds = ((days * 24 + hour) * 60 + minute) * 60 + int(parts["second"] or 0)
    return int(seconds * 10**digits + int(parts["fraction"][:digits].ljust(digits, "0")))


def _cells_as(kind: FieldType, values: list[object]) -> list[object]:
    if kind is FieldType.INTEGER:
        return [int(value) if isinstance(value, float) else value for value in values]
    if kind is FieldType.FLOAT:
        return [float(value) if isinstance(value, int) else value for value in values]
    if kind is FieldType.TIMESTAMP:
        return [datetime.combine(value, time()) if type(value) is date else value for value in values]
    if kind is FieldType.DURATION:
        return [_since_midnight(value) if isinstance(value, time) else value for value in values]
    return values


def _since_midnight(moment: time) -> timedelta:
    return datetime.combine(date.min, moment) - datetime.min
