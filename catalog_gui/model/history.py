"""Scans that were recorded, and what changed between them."""

from enum import StrEnum

from catalog_gui.model.value import Value


class ChangeKind(StrEnum):
    DATASET_ADDED = "dataset-added"
    DATASET_REMOVED = "dataset-removed"
    DATASET_RENAMED = "dataset-renamed"
    FIELD_ADDED = "field-added"
    FIELD_REMOVED = "field-removed"
    TYPE_CHANGED = "type-changed"
    FILES_CHANGED = "files-changed"


class Change(Value, frozen=True):
    id: str
    dataset: str
    kind: ChangeKind
    message: str
    field: str | None = None
    breaking: bool = False
