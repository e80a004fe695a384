"""DuckDB's SQL for names, text, and turning text into typed values. A value that doesn't fit is an error."""

from collections.abc import Iterable

from catalog_gui.exports.batches import FALSE_WORDS, MOMENTS, NUMBERS, TRUE_WORDS, Column
from catalog_gui.model.schema import FieldType

TYPES = {
    FieldType.BOOLEAN: "BOOLEAN",
    FieldType.INTEGER: "BIGINT",
    FieldType.FLOAT: "DOUBLE",
    FieldType.DECIMAL: "DECIMAL(38, 10)",
    FieldType.DATE: "DATE",
    FieldType.TIME: "TIME",
    FieldType.TIMESTAMP: "TIMESTAMP",
}
_CLOCKS = ("%H:%M:%S", "%H:%M", "%H:%M:%S.%f", "%I:%M:%S %p", "%I:%M %p", "%I:%M:%S%p", "%I:%M%p")


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", "␀") + '"'


def literal(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\0", "␀") + "'"


def literals(texts: Iterable[str]) -> str:
    return ", ".join(map(literal, texts))


_MACROS = {
    "catalog_text": """(written, absent := []) AS
  CASE WHEN NOT list_contains(absent || [''], trim(written, e' \\t')) THEN trim(written, e' \\t') END""",
    "catalog_number": r"""(written, thousands := '', mark := '.') AS
  CASE WHEN thousands = '' AND mark = '.' AND try_cast(written AS DOUBLE) IS NOT NULL THEN written
  ELSE regexp_replace(translate(written, '−' || mark || thousands, '-.'), '^\((.*)\)$|^(.*)-$', '-\1\2')
  END""",
    "catalog_whole": """(written) AS
  CASE WHEN regexp_matches(written, '[.][0-9]*[1-9]|[eE]-')
  THEN error('A column of whole numbers holds a fraction.')
  ELSE written END""",
    "catalog_truth": f"""(written) AS
  CASE WHEN lower(written) IN ({literals(TRUE_WORDS)}) THEN true
  WHEN lower(written) IN ({literals(FALSE_WORDS)}) THEN false
  ELSE CAST(written AS BOOLEAN) END""",
}


def macros_for(sql: str) -> list[str]:
    """The statements that define the macros that this SQL calls."""
    return [f"CREATE OR REPLACE MACRO {name}{body};" for name, body in _MACROS.items() if f"{name}(" in sql]


def from_text(value: str, column: Column, null_words: set[str], sampled: bool) -> str:
    if column.type not in TYPES:
        return f"nullif({value}, '')"
    value = (
        f"catalog_text({value}, absent := [{literals(sorted(null_words))}])"
        if null_words
        else f"catalog_text({value})"
    )
    if column.type is FieldType.BOOLEAN:
        return f"catalog_truth({value})"
    if column.type in NUMBERS:
        thousands, mark = column.number_marks
        marks = (
            f", thousands := {literal(thousands)}, mark := {literal(mark)}"
            if thousands or mark != "."
            else ""
        )
        value = f"catalog_number({value}{marks})"
    elif column.type is FieldType.TIME:
        value = (
            f"coalesce(try_cast(try_strptime({value}, [{literals(_CLOCKS[3:])}]) AS TIME)::VARCHAR, {value})"
        )
    elif column.date_format:
        value = f"strptime({value}, [{literals(_date_formats(column))}])"
    return _cast(value, column, sampled)


def _cast(value: str, column: Column, sampled: bool) -> str:
    if column.type is FieldType.INTEGER and (sampled or column.stored.type is not FieldType.INTEGER):
        # DuckDB would round a fraction in silence.
        value = f"catalog_whole({value})"
    zoned = column.type in MOMENTS and column.is_zoned
    return f"CAST({value} AS {'TIMESTAMPTZ' if zoned else TYPES[column.type]})"


def _date_formats(column: Column) -> list[str]:
    written = column.date_format
    dates = dict.fromkeys(
        (written, written.replace("%b", "%B"), written.replace("%b", "%B").replace("%a", "%A"))
    )
    if column.stored.type is not FieldType.TIMESTAMP:
        return list(dates)
    times = [f" {clock}" for clock in _CLOCKS] + ["T%H:%M:%S", ":%H:%M:%S", ", %H:%M:%S", ", %I:%M:%S %p"]
    zones = (" %z", "%z", " %Z", "") if column.is_zoned else ("",)
    return [date + time + zone for date in dates for time in times for zone in zones] + list(dates)
