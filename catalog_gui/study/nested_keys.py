"""The keys inside the nested values of JSON and XML, whose rows come as text."""

from contextlib import suppress

import msgspec
import pyarrow as pa
from msgspec.structs import replace

from catalog_gui.content.rows.stream import Chunk
from catalog_gui.detection.schemas.compare import merge_schemas
from catalog_gui.formats.values.nested import type_json, type_xml
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.schema import Field, Schema, walk_fields
from catalog_gui.model.settings import Classifier
from catalog_gui.model.types import NESTED

_VALUES_AT_ONCE = 4000
_KEY = "column"
_NOTHING_STATED = Classifier(name="")


class NestedKeys:
    """Types them as a scan does, which keeps keys that are data out of the fields."""

    def __init__(self, *, xml: bool) -> None:
        self._type = type_xml if xml else type_json
        self.children: dict[str, tuple[Field, ...]] = {}  # By column, where the scan has others.

    def add(self, chunk: Chunk) -> None:
        for column, array in zip(chunk.columns, chunk.arrays, strict=True):
            field = column.field
            if column.late_type in NESTED:
                field = replace(field, type=column.late_type)
            elif not field.children:
                self.children.pop(field.name, None)  # Plain values followed the nested ones.
                continue
            if array.type == pa.string():
                texts = array.drop_null()
                for start in range(0, len(texts), _VALUES_AT_ONCE):
                    with suppress(Unreadable):  # Past a limit of depth or width.
                        self._widen(field, texts[start : start + _VALUES_AT_ONCE].to_pylist())

    def _widen(self, field: Field, texts: list[str]) -> None:
        records = [{_KEY: value} for value in map(_nested_value, texts) if value]
        found = self._type(records, _NOTHING_STATED).schema.fields
        if not found or found[0].type is not field.type:
            return
        known = self.children.get(field.name, field.children)
        merged = merge_schemas([Schema(known), Schema(found[0].children)])
        before, after = ({path: each.type for path, each in walk_fields(some)} for some in (known, merged))
        if before != after and before.keys() <= after.keys():  # A field that went would take its mask along.
            self.children[field.name] = merged


def _nested_value(text: str) -> object:
    """None for the plain text that a nested column has in some rows."""
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text) if text[:1] in "[{" else None
    return None
