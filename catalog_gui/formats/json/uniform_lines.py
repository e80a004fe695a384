"""A shortcut for JSON Lines whose records all have the fields of the first, as most have."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any

import jiter
import msgspec
from msgspec.structs import astuple

from catalog_gui.formats.json.parsing import has_long_number
from catalog_gui.formats.values.fitting import INT64
from catalog_gui.formats.values.keys import personal_keys
from catalog_gui.formats.values.nested import Json

_MOST_FIELDS = 200
_PLAIN_TYPES: dict[type, Any] = {
    str: str | None,
    int: Annotated[int, msgspec.Meta(ge=INT64.start, le=INT64.stop - 1)] | None,
    float: float | None,
    bool: bool | None,
}


def uniform_columns(data: bytes) -> dict[str, Sequence[Json]] | None:
    """Each key's values. None unless the lines are several and that regular.

    Where a key's first value is text, a number or a truth value, the others have its type or are null.
    The record comes from the file's own first line, so the answer never depends on what was read before.
    """
    first_end = data.find(b"\n")
    if data[:1] != b"{" or not data.startswith(b"{", first_end + 1) or has_long_number(data):
        return None
    try:
        first = jiter.from_json(data[:first_end], catch_duplicate_keys=True)
        decoder = _decoder_for(tuple(first), tuple(map(type, first.values())))
        records = decoder.decode_lines(data) if decoder else None
    except (ValueError, RecursionError):
        return None
    return dict(zip(first, zip(*map(astuple, records), strict=True), strict=True)) if records else None


@lru_cache(maxsize=256)
def _decoder_for(keys: tuple[str, ...], types: tuple[type, ...]) -> msgspec.json.Decoder[Any] | None:
    if not 0 < len(keys) <= _MOST_FIELDS or personal_keys(keys):
        return None
    names = {f"field_{number}": key for number, key in enumerate(keys)}
    fields = [(name, _PLAIN_TYPES.get(kind, Any)) for name, kind in zip(names, types, strict=True)]
    record = msgspec.defstruct("Record", fields, rename=names, forbid_unknown_fields=True, gc=False)
    return msgspec.json.Decoder(record)
