"""What reading all of a dataset's rows adds to its scan."""

from typing import Literal

from catalog_gui.model.schema import FieldPath
from catalog_gui.model.value import Value

CopyKind = Literal["identical", "subset"]


class StudyExtent(Value, frozen=True):
    """How much of a dataset was read."""

    rows: int = 0
    sampled: bool = False  # It is too large to be read whole unasked.
    problem: str | None = None  # Why some rows, or all, were not read, as a sentence.

    @property
    def is_whole(self) -> bool:
        return not self.sampled and self.problem is None


class Suspect(Value, frozen=True):
    """A field that seems to hold personal data or secrets."""

    field: FieldPath
    tag: str  # The one that is proposed.
    reason: str  # Never a value.


class CopyOf(Value, frozen=True):
    dataset: str  # The original's id.
    kind: CopyKind

    @property
    def relation(self) -> str:
        return "Identical to" if self.kind == "identical" else "An older part of"
