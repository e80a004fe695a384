"""DuckDB's SQL for names, text, and turning text into typed values. A value that doesn't fit is an error."""

import re
from collections.abc import Iterable

from catalog_gui.exports.batches import FALSE_WORDS, TRUE_WORDS, BatchColumn
from catalog_gui.formats.classifiers import DECLARED_PROPERTY
from catalog_gui.formats.values import spellings
from catalog_gui.formats.values.spellings import MOMENTS, NUMBERS
from catalog_gui.model.schema import FieldType
from catalog_gui.model.word_lists.months import ALL_MONTHS

TYPES = {
    FieldType.BOOLEAN: "BOOLEAN",
    FieldType.INTEGER: "BIGINT",
    FieldType.FLOAT: "DOUBLE",
    FieldType.DECIMAL: "DECIMAL",
    FieldType.DATE: "DATE",
    FieldType.TIME: "TIME",
    FieldType.TIMESTAMP: "TIMESTAMP",
}
_USUAL_SCALE = 10  # Of a decimal that the steward declared.


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", "␀") + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\0", "␀") + "'"


def literals(texts: Iterable[str]) -> str:
    return ", ".join(map(literal, texts))


def _step(body: str, *parameters: str) -> str:
    """A macro that works out its argument once, as `it`.

    DuckDB copies an argument to each of its uses, so nested macros multiply, and a wide view takes minutes.
    """
    return f"({', '.join(('written', *parameters))}) AS list_transform([written], lambda it:\n  {body})[1]"


_MONTHS = ", ".join(f"{literal(name)}: {number}" for name, number in ALL_MONTHS.items())
_MACROS = {
    "catalog_text": """(written, absent := []) AS
  CASE WHEN NOT list_contains(absent || [''], trim(written, e' \\t\u00a0'))
  THEN trim(written, e' \\t\u00a0') END""",
    "catalog_unmistakable_nulls": f"() AS [{literals(sorted(spellings.UNMISTAKABLE_NULLS - {''}))}]",
    "catalog_number": _step(
        r"""CASE WHEN thousands = '' AND mark = '.' AND try_cast(it AS DOUBLE) IS NOT NULL THEN it
  ELSE regexp_replace(translate(it, '−–' || mark || thousands, '--.'), '^\((.*)\)$|^(.*)-$', '-\1\2')
  END""",
        "thousands := ''",
        "mark := '.'",
    ),
    "catalog_without_unit": _step(
        """CASE WHEN regexp_matches(it, '[0-9]') AND NOT regexp_matches(it, sign)
  THEN error('A value lacks the unit of its column.')
  ELSE regexp_replace(it, sign, '') END""",
        "sign",
    ),
    "catalog_only": _step("if(regexp_full_match(it, expression), it, NULL)", "expression"),
    "catalog_unless": _step("if(regexp_full_match(it, expression), NULL, it)", "expression"),
    "catalog_fitting": _step(
        """CASE WHEN NOT regexp_full_match(it, expression)
  THEN error('A value beyond the sample, such as a fraction or a code, would change in its type.')
  ELSE it END""",
        "expression",
    ),
    "catalog_float": _step(
        r"""CASE WHEN length(it) > 16 AND NOT regexp_matches(it, '[eE]')
    AND CAST(CAST(it AS DOUBLE) AS VARCHAR) <> rtrim(it, '0')
    AND printf('%.' || length(split_part(rtrim(it, '0'), '.', 2)) || 'f', CAST(it AS DOUBLE))
      <> regexp_replace(it, '[.]0*$|([.][0-9]*[1-9])0*$', '\1')
  THEN error('A value beyond the sample has more digits than a float holds.')
  ELSE it END"""
    ),
    "catalog_month": f"""(written) AS
  coalesce(try_cast(written AS INTEGER), MAP {{{_MONTHS}}}[lower(written)])""",
    "catalog_day": """(part, first_year := 0, last_year := 9999) AS
  CASE WHEN length(part.year) = 4
  THEN make_date(CAST(part.year AS INTEGER), catalog_month(part.month), CAST(part.day AS INTEGER))
  WHEN first_year + (CAST(part.year AS INTEGER) + 10000 - first_year) % 100 > last_year
  THEN error('The century of a year beyond the sample is not known.')
  ELSE make_date(
    first_year + (CAST(part.year AS INTEGER) + 10000 - first_year) % 100,
    catalog_month(part.month), CAST(part.day AS INTEGER))
  END""",
    "catalog_clock": """(part) AS printf(
  '%02d:%s:%s.%s',
  CASE WHEN part.half = '' THEN CAST('0' || part.hour AS INTEGER)
  ELSE CAST(part.hour AS INTEGER) % 12 + if(lower(part.half) = 'p', 12, 0) END,
  lpad(part.minute, 2, '0'), lpad(part.second, 2, '0'), rpad(part.fraction, 9, '0'))""",
    "catalog_offset": r"""(written) AS
  if(written = '', '+00', regexp_replace(written, '^([-+])([0-9](:|$))', '\10\2'))""",
    "catalog_truth": f"""(written) AS
  CASE WHEN lower(written) IN ({literals(TRUE_WORDS)}) THEN true
  WHEN lower(written) IN ({literals(FALSE_WORDS)}) THEN false
  ELSE CAST(written AS BOOLEAN) END""",
}


def macros_for(sql: str) -> list[str]:
    """The statements that define the macros that this SQL calls, each after those that it calls itself."""
    needed: list[str] = []
    for name, body in reversed(_MACROS.items()):
        if f"{name}(" in sql:
            needed.insert(0, f"CREATE OR REPLACE MACRO {name}{body};")
            sql += body
    return needed


def from_text(value: str, column: BatchColumn, null_words: set[str], sampled: bool) -> str:
    if column.type not in TYPES:
        if column.spelling.formulas:
            value = f"regexp_replace({value}, {literal(spellings.TEXT_FORMULA)}, '\\1')"
        return f"nullif({value}, '')"
    value = _present(value, null_words)
    if column.spelling.words_as_missing:
        kept = literal(spellings.kept_expression(column.type, column.spelling))
        value = f"catalog_only({value}, {kept})"
        if dropped := spellings.dropped_expression(column.type, column.spelling):
            value = f"catalog_unless({value}, {literal(dropped)})"
    if column.type is FieldType.BOOLEAN:
        return f"catalog_truth({value})"
    return _number(value, column, sampled) if column.type in NUMBERS else _moment(value, column, sampled)


def _present(value: str, null_words: set[str]) -> str:
    lists = []
    if null_words | {""} >= spellings.UNMISTAKABLE_NULLS:
        lists, null_words = ["catalog_unmistakable_nulls()"], null_words - spellings.UNMISTAKABLE_NULLS
    lists += [f"[{literals(sorted(null_words))}]"] if null_words else []
    return f"catalog_text({value}, absent := {' || '.join(lists)})" if lists else f"catalog_text({value})"


def _number(value: str, column: BatchColumn, sampled: bool) -> str:
    if column.spelling.unit:
        value = f"catalog_without_unit({value}, {literal(spellings.unit_expression(column.spelling.unit))})"
    thousands, mark = column.number_marks
    marks = (
        f", thousands := {literal(thousands)}, mark := {literal(mark)}" if thousands or mark != "." else ""
    )
    value = f"catalog_number({value}{marks})"
    # DuckDB would round a fraction, and drop a code's zeros, in silence.
    if column.type is FieldType.DECIMAL:
        scale = _USUAL_SCALE if column.field is None or column.field.scale is None else column.field.scale
        if sampled or column.stored.scale is None:
            value = f"catalog_fitting({value}, '[^.]*([.][0-9]{{0,{scale}}}0*)?')"
        return f"CAST({value} AS DECIMAL({spellings.MOST_DIGITS}, {scale}))"
    if column.type is FieldType.INTEGER and column.spelling.form == spellings.ZERO_PADDED:
        value = f"catalog_fitting({value}, '[-+]?[0-9]+([.]0*)?')"
    elif sampled or (column.type is FieldType.INTEGER and DECLARED_PROPERTY in column.stored.properties):
        value = f"catalog_fitting({value}, {literal(column.number_expression)})"
    if sampled and column.type is FieldType.FLOAT:
        value = f"catalog_float({value})"
    return f"CAST({value} AS {TYPES[column.type]})"


def _moment(value: str, column: BatchColumn, sampled: bool) -> str:
    spelling = column.spelling
    if column.type is FieldType.TIME or column.needs_expression:
        expression = column.moment_expression
        names = literals(re.findall(r"\(\?P<(\w+)>", expression))
        years = f", first_year := {spelling.years[0]}, last_year := {spelling.years[-1]}"
        day = f"catalog_day(part{years * ('%y' in spelling.form)})"
        text = {FieldType.DATE: day, FieldType.TIME: "catalog_clock(part)"}.get(
            column.type, f"{day} || ' ' || catalog_clock(part)"
        )
        text += " || catalog_offset(part.offset)" * spelling.is_zoned
        fitting = f"catalog_fitting({value}, {literal(expression)})" if sampled else value
        parts = f"regexp_extract({fitting}, {literal(expression)}, [{names}])"
        own = f"list_transform([{parts}], lambda part: {text})[1]"
        is_iso = f"regexp_full_match({value}, {literal(spellings.LOCAL_ISO)})"
        value = (
            f"CASE WHEN {is_iso} THEN {value} ELSE CAST({own} AS VARCHAR) END" if spelling.iso_too else own
        )
    elif column.date_format:
        if spelling.form in spellings.COMPACT_DATES:
            value = f"nullif({value}, '{spellings.NO_DATE}')"
        value = f"strptime({value}, {literal(column.date_format)})"
    elif sampled:  # DuckDB would drop a time of day, a zone or nanoseconds in silence.
        form = spelling.form if column.stored.type in MOMENTS else ""
        expression_of = (
            spellings.expression_of if spelling.nanoseconds else spellings.moment_to_the_microsecond
        )
        fine = expression_of(column.type, form)
        value = f"catalog_fitting({value}, {literal(fine)})"
    name = "TIMESTAMPTZ" if column.type in MOMENTS and spelling.is_zoned else TYPES[column.type]
    return f"CAST({value} AS {name}{'_NS' * bool(spelling.nanoseconds)})"
