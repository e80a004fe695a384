"""What the pass keeps of a dataset for finding its joins.

A sketch holds hashes of values, so it belongs in the cache. It has none of a masked or sensitive column.
"""

from enum import StrEnum

from catalog_gui.model.keys import PrimaryKey
from catalog_gui.model.value import Value


class ValueKind(StrEnum):
    INTEGER = "integer"
    TEXT = "text"
    DATE = "date"


class KeptValues(Value, frozen=True):
    """The values whose hashes are at most `ceiling`, and the commonest of the others."""

    hashes: bytes  # Their upper 32 bits, in order.
    counts: bytes  # The rows of each, in 32 bits. Empty where all are 1.
    rows: int  # Those with a value, kept or not.
    ceiling: int | None = None  # None if all are kept.


class ColumnSketch(Value, frozen=True, kw_only=True):
    name: str
    kind: ValueKind
    distinct: int
    is_unique: bool  # Or nearly, if it is named as a key.
    # The chance that a value of its kind and range is among its values by accident.
    chance: float
    values: KeptValues | None = None  # None if it is masked or sensitive.
    sample: bytes = b""  # Its hashes, of 64 bits, in the sampled rows.


class Sketch(Value, frozen=True, kw_only=True):
    rows: int = 0
    sampled: bool = False  # Not all of the dataset's rows were read.
    columns: tuple[ColumnSketch, ...] = ()  # Those that may be a part of a key or a join.
    primary: PrimaryKey | None = None
    primary_values: KeptValues | None = None  # Of a key of several columns.

    @property
    def size(self) -> int:
        """In bytes, roughly."""
        kept = [each for each in (self.primary_values, *(each.values for each in self.columns)) if each]
        samples = sum(len(column.sample) for column in self.columns)
        return samples + sum(len(each.hashes) + len(each.counts) for each in kept)
