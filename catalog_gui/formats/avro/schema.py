"""An Avro schema, as fields."""

import json
from collections.abc import Mapping

from msgspec.structs import replace

from catalog_gui.formats.limits import check_columns, check_depth
from catalog_gui.formats.stored_schema import named
from catalog_gui.model.schema import Field, FieldType

LOGICAL_TYPE = "logicalType"
FIELD_ID = "field-id"  # Iceberg finds its columns by it.

_TYPES = {
    "null": FieldType.NULL,
    "boolean": FieldType.BOOLEAN,
    "int": FieldType.INTEGER,
    "long": FieldType.INTEGER,
    "float": FieldType.FLOAT,
    "double": FieldType.FLOAT,
    "bytes": FieldType.BINARY,
    "fixed": FieldType.BINARY,
    "string": FieldType.STRING,
    "enum": FieldType.STRING,
    "array": FieldType.LIST,
    "map": FieldType.MAP,
    "record": FieldType.STRUCT,
    "error": FieldType.STRUCT,
}
# A logical type on any other Avro type is to be ignored, says the specification.
_LOGICAL_TYPES = {
    ("decimal", "bytes"): FieldType.DECIMAL,
    ("decimal", "fixed"): FieldType.DECIMAL,
    ("big-decimal", "bytes"): FieldType.DECIMAL,
    ("uuid", "fixed"): FieldType.STRING,
    ("duration", "fixed"): FieldType.DURATION,
    ("date", "int"): FieldType.DATE,
    ("time-millis", "int"): FieldType.TIME,
    ("time-micros", "long"): FieldType.TIME,
} | {
    (f"{zone}timestamp-{unit}", "long"): FieldType.TIMESTAMP
    for zone in ("", "local-")
    for unit in ("millis", "micros", "nanos")
}
_OWN_ATTRIBUTES = frozenset({"name", "type", "default", "doc", "aliases"})


def avro_fields(text: str | bytes, *, with_logical_types: bool = False) -> tuple[Field, ...]:
    """The columns of a record; any other type is one column. Raises ValueError for what is no schema.

    `with_logical_types` makes a field's logical type and id its only properties, for reading rows.
    """
    try:
        root = _Walk(with_logical_types).field("value", json.loads(text, strict=False), "", 0)
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError("not an Avro schema") from error
    return root.children if root.type is FieldType.STRUCT else (root,)


class _Walk:
    def __init__(self, with_logical_types: bool) -> None:
        self._with_logical_types = with_logical_types
        self._definitions: dict[str, tuple[Mapping[str, object], str]] = {}  # Each with its namespace.
        self._open_records: list[str] = []
        self._count = 0

    def field(self, name: str, schema: object, namespace: str, depth: int) -> Field:
        check_depth(depth)
        if isinstance(schema, list):
            return self._union(name, schema, namespace, depth)
        definition = schema if isinstance(schema, dict) else {"type": schema}
        native = definition["type"]
        if not isinstance(native, str):
            return self.field(name, native, namespace, depth + 1)
        if native not in _TYPES:
            earlier, namespace = self._definitions.get(f"{namespace}.{native}") or self._definitions[native]
            return self._defined(name, earlier, namespace, depth)
        return self._defined(name, definition, namespace, depth)

    def _union(self, name: str, branches: list[object], namespace: str, depth: int) -> Field:
        if any(isinstance(branch, list) for branch in branches):
            raise TypeError("a union directly in a union")
        fields = [self.field(name, branch, namespace, depth) for branch in branches]
        values = [field for field in fields if field.type is not FieldType.NULL]
        nullable = len(values) < len(fields)
        if len(values) == 1 and self._with_logical_types:
            return values[0]
        if len(values) == 1:
            return replace(values[0], native_type="union", nullable=nullable)
        members = named(replace(value, physical_name=value.native_type) for value in values)
        kind = FieldType.UNION if values else FieldType.NULL
        return Field(name, name, kind, "union", nullable, children=members)

    def _defined(self, name: str, definition: Mapping[str, object], namespace: str, depth: int) -> Field:
        native, logical = str(definition["type"]), str(definition.get(LOGICAL_TYPE))
        kind = _LOGICAL_TYPES.get((logical, native), _TYPES[native])
        full_name = ""
        if native in ("record", "error", "enum", "fixed"):
            inner, dot, short = str(definition.get("name", "")).rpartition(".")
            namespace = inner if dot else str(definition.get("namespace", namespace) or "")
            full_name = f"{namespace}.{short}" if namespace else short
            self._definitions[full_name] = definition, namespace
        precision = _whole(definition.get("precision")) if kind is FieldType.DECIMAL else None
        return Field(
            name,
            name,
            kind,
            native,
            nullable=kind is FieldType.NULL,
            length=_whole(definition.get("size")) if native == "fixed" else None,
            precision=precision,
            scale=_whole(definition.get("scale", 0)) if precision else None,
            description=str(definition["doc"]) if definition.get("doc") else None,
            properties=((LOGICAL_TYPE, logical),) if self._with_logical_types else (),
            children=self._children(kind, definition, full_name, namespace, depth + 1),
            zoned=kind is FieldType.TIMESTAMP and not logical.startswith("local-"),
        )

    def _children(
        self, kind: FieldType, definition: Mapping[str, object], full_name: str, namespace: str, depth: int
    ) -> tuple[Field, ...]:
        if kind is FieldType.LIST:
            return (self.field("element", definition["items"], namespace, depth),)
        if kind is FieldType.MAP:
            key = self.field("key", "string", namespace, depth)
            return key, self.field("value", definition["values"], namespace, depth)
        if (
            kind is not FieldType.STRUCT or full_name in self._open_records
        ):  # A record inside itself ends here.
            return ()
        members = definition["fields"]
        if not isinstance(members, list):
            raise TypeError("a record's fields are a list")
        self._open_records.append(full_name)
        children = named(self._member(member, namespace, depth) for member in members)
        self._open_records.pop()
        return children

    def _member(self, member: Mapping[str, object], namespace: str, depth: int) -> Field:
        self._count += 1
        check_columns(self._count)  # Named types multiply: a short schema can hold billions of fields.
        field = self.field(str(member["name"]), member["type"], namespace, depth)
        if self._with_logical_types:
            ids = ((FIELD_ID, str(member[FIELD_ID])),) if FIELD_ID in member else ()
            return replace(field, properties=field.properties + ids)
        aliases = member.get("aliases")
        return replace(
            field,
            default=json.dumps(member["default"]) if "default" in member else None,
            description=str(member["doc"]) if member.get("doc") else field.description,
            aliases=tuple(map(str, aliases)) if isinstance(aliases, list) else (),
            properties=tuple((k, json.dumps(v)) for k, v in member.items() if k not in _OWN_ATTRIBUTES),
        )


def _whole(value: object) -> int | None:
    return int(str(value)) if str(value).isdecimal() else None
