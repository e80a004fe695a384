"""Names, text and types in the SQL of Hive, Athena and Spark."""

import re

from catalog_gui.exports.request import Inexpressible
from catalog_gui.exports.text import one_line
from catalog_gui.model.schema import Field, FieldType
from catalog_gui.model.types import MOST_DIGITS

_TYPES = {
    FieldType.BOOLEAN: "BOOLEAN",
    FieldType.INTEGER: "BIGINT",
    FieldType.FLOAT: "DOUBLE",
    FieldType.STRING: "STRING",
    FieldType.BINARY: "BINARY",
    FieldType.DATE: "DATE",
    FieldType.TIMESTAMP: "TIMESTAMP",
}
_NARROW_TYPES = {
    (FieldType.INTEGER, "int32"): "INT",
    (FieldType.INTEGER, "int"): "INT",
    (FieldType.INTEGER, "smallint"): "SMALLINT",
    (FieldType.INTEGER, "tinyint"): "TINYINT",
    (FieldType.FLOAT, "float"): "FLOAT",
    (FieldType.NULL, "int32"): "INT",
}
_NEEDS_AN_ESCAPE = re.compile(r"[\\'\x00-\x1f]|\$\{")
_LONGEST_COMMENT = 255  # What the metastore and Glue hold for a column.
_UNFIT_IN_A_COLUMN_NAME = re.compile(r"[.,:;\x00-\x1f\x7f]|\$\{|^\s|\s$|^$")
_ESCAPES = {"\\": "\\\\", "'": "\\'", "\t": "\\t", "\n": "\\n", "\r": "\\r", "${": "$\\{"}


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def literal(text: str) -> str:
    """`${` is escaped too, since Hive and Spark fill in variables before they parse."""
    return "'" + _NEEDS_AN_ESCAPE.sub(lambda m: _ESCAPES.get(m[0]) or f"\\{ord(m[0]):03o}", text) + "'"


def comment(text: str | None) -> str:
    return f" COMMENT {literal(one_line(text)[:_LONGEST_COMMENT])}" if text else ""


def fits_a_column(name: str) -> bool:
    return not _UNFIT_IN_A_COLUMN_NAME.search(name)


def require_names(fields: tuple[Field, ...], *, nested: bool = False) -> None:
    """For formats whose columns are found by name, so that none can be renamed."""
    for field in fields:
        name = field.physical_name
        if not fits_a_column(name) or (nested and not re.fullmatch(r"\w+", name, re.ASCII)):
            raise Inexpressible(f"Hive allows no column named “{name}”")
    if len({field.physical_name.lower() for field in fields}) < len(fields):
        raise Inexpressible("Hive can't tell apart column names that differ only in case")


def type_of(field: Field, *, is_json: bool = False) -> str:
    kind = field.type
    parts = [type_of(child, is_json=is_json) for child in field.children]
    if kind is FieldType.LIST and parts:
        return f"ARRAY<{parts[0]}>"
    if kind is FieldType.MAP and len(parts) == 2:
        return f"MAP<{parts[0]}, {parts[1]}>"
    if kind is FieldType.STRUCT and parts:
        require_names(field.children, nested=True)
        members = zip(field.children, parts, strict=True)
        return f"STRUCT<{', '.join(f'{quoted(child.physical_name)}: {part}' for child, part in members)}>"
    if is_json:  # The JSON reader takes no ISO time, and gives any value as its text.
        return _TYPES[kind] if kind in (FieldType.BOOLEAN, FieldType.INTEGER, FieldType.FLOAT) else "STRING"
    if kind is FieldType.DECIMAL and field.precision and field.precision <= MOST_DIGITS:
        return f"DECIMAL({field.precision}, {field.scale or 0})"
    if name := _NARROW_TYPES.get((kind, field.native_type)) or _TYPES.get(kind):
        return name
    raise Inexpressible(f"Hive has no type for its {kind} column “{field.name}”")
