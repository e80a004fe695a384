"""Values as text that loses nothing: for the screen, for CSV, and for a column of mixed types."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_UNPRINTABLE_BYTES = re.compile(rb"[\x00-\x1f\x7f\\]")
_UNITS_IN_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def as_text(column: pa.Array) -> pa.Array:
    """Nulls stay null. Nested values become JSON, and dates and times ISO 8601."""
    kind = column.type
    if pa.types.is_string(kind) or pa.types.is_integer(kind):  # The commonest, of perhaps 20,000 columns.
        return column.cast(pa.string())
    if isinstance(kind, pa.BaseExtensionType):
        is_uuid = kind.extension_name == "arrow.uuid"
        return _each(column, str) if is_uuid else as_text(column.storage)
    if pa.types.is_dictionary(kind):
        return as_text(column.dictionary_decode())
    if pa.types.is_nested(kind):
        return _texts([None if value is None else _json(value) for value in plain_values(column)])
    if is_binary(kind):
        return _each(column, _bytes_text)
    if pa.types.is_duration(kind):
        return _each(column.cast(pa.int64()), lambda count: _duration_text(count, kind.unit))
    if pa.types.is_timestamp(kind) or pa.types.is_time(kind):
        return _moment_text(column)
    text = column.cast(pa.string())
    if pa.types.is_floating(kind):  # Arrow turns to exponents at ten digits, which amounts of money reach.
        return _respelled(text, "e", lambda number: repr(float(number)).removesuffix(".0"))
    if pa.types.is_decimal(kind):
        return _respelled(text, "E", lambda number: f"{Decimal(number):f}")
    return text


def plain_values(column: pa.Array) -> list[object]:
    """Dictionaries, lists, numbers and text. Unlike `to_pylist`, it takes any year and any precision."""
    kind = column.type
    values: list[object]
    if pa.types.is_struct(kind):
        names = [field.name for field in kind]
        members = [plain_values(member) for member in column.flatten()]
        values = [
            {name: member[row] for name, member in zip(names, members, strict=True)}
            for row in range(len(column))
        ]
    elif pa.types.is_map(kind):
        pairs = _lists(column.cast(pa.list_(pa.struct([kind.key_field, kind.item_field]))))
        values = [_mapping([tuple(pair.values()) for pair in row]) for row in pairs]
    elif is_list(kind):
        values = list(_lists(column))
    elif pa.types.is_boolean(kind) or pa.types.is_integer(kind) or pa.types.is_float64(kind):
        return list(column.to_pylist())
    elif pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return [text and Decimal(text) for text in as_text(column).to_pylist()]
    else:
        return list(as_text(column).to_pylist())
    return [
        value if valid else None for value, valid in zip(values, column.is_valid().to_pylist(), strict=True)
    ]


def is_binary(kind: pa.DataType) -> bool:
    types = pa.types
    checks = (types.is_binary, types.is_large_binary, types.is_fixed_size_binary, types.is_binary_view)
    return any(check(kind) for check in checks)


def is_list(kind: pa.DataType) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))


def _texts(values: list[str | None]) -> pa.Array:
    return pa.array(values, pa.string())


def _each(column: pa.Array, spell: Callable[[Any], str]) -> pa.Array:
    return _texts([None if value is None else spell(value) for value in column.to_pylist()])


def _respelled(text: pa.Array, mark: str, spell: Callable[[str], str]) -> pa.Array:
    marked = pc.match_substring(text, mark)
    if not marked.true_count:
        return text
    return pc.replace_with_mask(text, marked, _each(text.filter(marked), spell))


def _moment_text(column: pa.Array) -> pa.Array:
    zone = getattr(column.type, "tz", None)
    if zone is not None:  # The instant in UTC needs no time zone database, which Windows lacks.
        column = column.cast(pa.timestamp(column.type.unit))
    text = column.cast(pa.string())
    if column.type.unit != "s":
        text = pc.utf8_rtrim(pc.utf8_rtrim(text, "0"), ".")
    return text if zone is None else pc.binary_join_element_wise(text, "Z", "")


def _bytes_text(value: bytes) -> str:
    escaped = _UNPRINTABLE_BYTES.sub(lambda byte: b"\\x%02x" % byte[0][0], value)
    return escaped.decode(errors="backslashreplace")


def _duration_text(count: int, unit: str) -> str:
    seconds, fraction = divmod(abs(count), _UNITS_IN_A_SECOND[unit])
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    decimals = str(_UNITS_IN_A_SECOND[unit] + fraction)[1:].rstrip("0")
    return f"{'-' if count < 0 else ''}{hours}:{minutes:02}:{seconds:02}{'.' if decimals else ''}{decimals}"


def _lists(column: pa.Array) -> list[list[Any]]:
    items = iter(plain_values(column.flatten()))
    return [[next(items) for _ in range(length or 0)] for length in pc.list_value_length(column).to_pylist()]


def _mapping(pairs: list[tuple[object, ...]]) -> object:
    mapping = {key if isinstance(key, str) else _json(key): value for key, value in pairs}
    return mapping if len(mapping) == len(pairs) else [list(pair) for pair in pairs]


def _json(value: object) -> str:
    """As `json.dumps`, which has no way to write a decimal digit for digit."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_json(key)}: {_json(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_json, value)) + "]"
    return f"{value:f}" if isinstance(value, Decimal) else json.dumps(value, ensure_ascii=False)
