from enum import StrEnum
from typing import Self, dataclass_transform

import msgspec


@dataclass_transform(frozen_default=True)
class Value(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """Immutable and acyclic, so the garbage collector need not walk a million of them."""


class Variant(Value, frozen=True):
    """One of a union of values, each of which declares a `tag`."""

    @property
    def type(self) -> object:
        """The tag as an attribute, by which `msgspec.convert` picks the record that stores it."""
        return self.__struct_config__.tag


class OpenKind(StrEnum):
    """Kinds that a later release may add to. An unknown one from a catalog is a value like the others."""

    @classmethod
    def _missing_(cls, value: object) -> Self | None:
        if not isinstance(value, str):
            return None
        unknown = str.__new__(cls, value)
        unknown._name_ = unknown._value_ = value
        return unknown
