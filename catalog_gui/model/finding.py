"""A fact about the data that a steward should know."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import ClassVar, Self

import msgspec

from catalog_gui.model.value import OpenKind, Value


class Severity(StrEnum):
    ERROR = "error"  # Rows are lost or can't be trusted.
    WARNING = "warning"
    INFO = "info"


class FindingKind(OpenKind):
    """Each with its severity, the most urgent first."""

    ROOT_AWAY = "root-away", Severity.ERROR
    UNLISTED_FOLDER = "unlisted-folder", Severity.ERROR
    UNREADABLE_MEMBERS = "unreadable-members", Severity.ERROR
    UNUSABLE_LOG = "unusable-log", Severity.ERROR
    MISSING_PARTS = "missing-parts", Severity.ERROR
    CUT_SHORT = "cut-short", Severity.ERROR
    RAGGED_ROWS = "ragged-rows", Severity.WARNING
    PARTLY_SEARCHED = "partly-searched", Severity.WARNING
    REPEATED_KEYS = "repeated-keys", Severity.WARNING
    MISSING_PERIODS = "missing-periods", Severity.WARNING
    TYPE_CONFLICT = "type-conflict", Severity.WARNING
    SCHEMA_DRIFT = "schema-drift", Severity.WARNING
    REPEATED_PERIOD = "repeated-period", Severity.WARNING
    STOPPED_FEED = "stopped-feed", Severity.WARNING
    UNLIKE_SCHEMAS = "unlike-schemas", Severity.WARNING
    KEPT_SCHEMA = "kept-schema", Severity.WARNING
    CONFLICTING_NOTES = "conflicting-notes", Severity.WARNING
    MENDED_ROWS = "mended-rows", Severity.INFO
    UNCOUNTED_FILES = "uncounted-files", Severity.INFO
    MIXED_FORMATS = "mixed-formats", Severity.INFO
    SAME_SCHEMA = "same-schema", Severity.INFO
    UNUSED_RULE = "unused-rule", Severity.INFO
    ORPHANED_NOTES = "orphaned-notes", Severity.INFO

    _severity: Severity

    def __new__(cls, name: str, severity: Severity = Severity.WARNING) -> Self:
        kind = str.__new__(cls, name)
        kind._value_, kind._severity = name, severity
        return kind

    @property
    def severity(self) -> Severity:
        return getattr(self, "_severity", Severity.WARNING)  # A later release's kind has none.


_RANKS = {kind: rank for rank, kind in enumerate(FindingKind)}


class Finding(Value, frozen=True):
    """The same for every kind, so a new kind needs no new file format. `Fact.finding` makes one."""

    kind: FindingKind
    message: str
    field: str | None = None
    files: tuple[str, ...] = ()
    related: tuple[str, ...] = ()  # The keys of the other datasets that a merge would take in.
    # What it is about, beyond kind and field. Stable across scans, so that it can be dismissed for good.
    topic: str = ""
    details: str = "{}"  # Its `Fact`, as JSON text.
    root: str = ""  # Its key, for one of a `Catalog`'s own findings.

    @property
    def severity(self) -> Severity:
        return self.kind.severity

    @property
    def urgency(self) -> tuple[int, int]:
        """To sort by: the most urgent is the least."""
        return list(Severity).index(self.severity), _RANKS.get(self.kind, len(_RANKS))


class Fact(Value, frozen=True):
    """A subclass's attributes are a finding's details, and it words them."""

    kind: ClassVar[FindingKind]

    def message(self, files: Sequence[str]) -> str:
        raise NotImplementedError

    def finding(
        self,
        files: Iterable[str] = (),
        *,
        field: str | None = None,
        topic: str = "",
        related: Iterable[str] = (),
    ) -> Finding:
        paths, details = tuple(files), msgspec.json.encode(self).decode()
        return Finding(self.kind, self.message(paths), field, paths, tuple(related), topic, details)
