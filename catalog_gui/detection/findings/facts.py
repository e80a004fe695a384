"""The details of each finding, and its wording."""

from collections.abc import Sequence

from catalog_gui.model.finding import Fact, FindingKind
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted, names_of, quoted, some_of

_MOST_CLAUSES = 3
_MOST_QUOTED = 4  # No message shows more names, and there may be a million.


def _files(paths: Sequence[str]) -> str:
    return counted(len(paths), "file")


class FolderNotListed(Fact, frozen=True):
    kind = FindingKind.UNLISTED_FOLDER

    def message(self, files: Sequence[str]) -> str:
        return f"The folder {files[0]} could not be listed, so datasets may lack its files."


class UnreadableMembers(Fact, frozen=True):
    kind = FindingKind.UNREADABLE_MEMBERS

    def message(self, files: Sequence[str]) -> str:
        return f"{_files(files)} that would belong here can't be read: {names_of(files)}."


class DamagedLines(Fact, frozen=True):
    kind = FindingKind.UNREADABLE_MEMBERS
    lines: int

    def message(self, files: Sequence[str]) -> str:
        return f"Some lines are cut or not JSON in {_files(files)}: {names_of(files)}."


class RaggedRows(Fact, frozen=True):
    kind = FindingKind.RAGGED_ROWS
    rows: int
    is_sampled: bool

    def message(self, files: Sequence[str]) -> str:
        rows = f"{'at least ' * self.is_sampled}{counted(self.rows, 'row')}"
        return f"There are too many cells, or too few, in {rows} of {names_of(files)}."


class MendedRows(Fact, frozen=True):
    kind = FindingKind.MENDED_ROWS
    rows: int
    is_sampled: bool

    def message(self, files: Sequence[str]) -> str:
        rows = f"{'at least ' * self.is_sampled}{counted(self.rows, 'row')}"
        return f"An unquoted separator was read as a part of a value in {rows} of {names_of(files)}."


class CutShort(Fact, frozen=True):
    kind = FindingKind.CUT_SHORT

    def message(self, files: Sequence[str]) -> str:
        return f"The text stops in the middle of a row in {_files(files)}: {names_of(files)}."


class RepeatedKeys(Fact, frozen=True):
    kind = FindingKind.REPEATED_KEYS

    def message(self, files: Sequence[str]) -> str:
        return f"Some objects in {names_of(files)} repeat a key, whose values are kept as a list."


class PartlySearched(Fact, frozen=True):
    kind = FindingKind.PARTLY_SEARCHED

    def message(self, files: Sequence[str]) -> str:
        return (
            f"Only part of {names_of(files)} was searched for tables, because of the size. "
            "A classifier can name a list that starts later."
        )


class SkippedParts(Fact, frozen=True):
    kind = FindingKind.MISSING_PARTS
    numbers: tuple[int, ...]

    def message(self, files: Sequence[str]) -> str:
        numbers = some_of([str(number) for number in self.numbers])
        return (
            f"The numbering skips {counted(len(self.numbers), 'part')} ({numbers}), beside {names_of(files)}."
        )


class MissingPeriods(Fact, frozen=True):
    kind = FindingKind.MISSING_PERIODS
    unit: str
    periods: tuple[str, ...]

    def message(self, files: Sequence[str]) -> str:
        return f"There is no file for {counted(len(self.periods), self.unit)}: {some_of(self.periods)}."


class SendersWithGaps(Fact, frozen=True):
    """Some stores, sites or regions lack a period that the others have."""

    kind = FindingKind.MISSING_PERIODS
    unit: str
    gaps: tuple[tuple[str, tuple[str, ...]], ...]  # The first few senders, each with its periods.
    senders: int

    def message(self, files: Sequence[str]) -> str:
        clauses = [f"{quoted(sender)} has none for {some_of(periods)}" for sender, periods in self.gaps]
        more = f"; and {self.senders - len(clauses):,} more" if self.senders > len(clauses) else ""
        return f"Some {self.unit}s lack a file that the others have: {'; '.join(clauses)}{more}."


class TypeConflict(Fact, frozen=True):
    kind = FindingKind.TYPE_CONFLICT
    column: str
    files_by_type: tuple[tuple[str, int], ...]

    def message(self, files: Sequence[str]) -> str:
        shares = [f"{type} in {counted(count, 'file')}" for type, count in self.files_by_type]
        return f"{quoted(self.column)} is {some_of(shares)}."


class TypeConflicts(Fact, frozen=True):
    kind = FindingKind.TYPE_CONFLICT
    columns: tuple[str, ...]

    def message(self, files: Sequence[str]) -> str:
        return f"The files disagree on the types of {some_of([quoted(name) for name in self.columns])}."


class ColumnChange(Value, frozen=True):
    column: str
    what: str  # A clause: "appears from 2024-03 on".


class SchemaDrift(Fact, frozen=True):
    kind = FindingKind.SCHEMA_DRIFT
    changes: tuple[ColumnChange, ...]

    def message(self, files: Sequence[str]) -> str:
        clauses = [
            f"{some_of([quoted(each.column) for each in alike])} {_plural(what) if len(alike) > 1 else what}"
            for what, alike in grouped(self.changes, lambda change: change.what).items()
        ]
        if len(self.changes) == 1:
            return f"{clauses[0]}."
        left_out = len(clauses) - _MOST_CLAUSES
        more = f"; {counted(left_out, 'more change')}" if left_out > 0 else ""
        return f"The columns change: {'; '.join(clauses[:_MOST_CLAUSES])}{more}."


def _plural(clause: str) -> str:
    verb, _, rest = clause.partition(" ")
    return f"{'are' if verb == 'is' else verb.removesuffix('s')} {rest}"


class LatestBesideDated(Fact, frozen=True):
    kind = FindingKind.REPEATED_PERIOD

    def message(self, files: Sequence[str]) -> str:
        return f"{names_of(files)} may repeat the rows of the newest dated file."


class StoppedFeed(Fact, frozen=True):
    kind = FindingKind.STOPPED_FEED
    last: str
    newest_elsewhere: str

    def message(self, files: Sequence[str]) -> str:
        return f"The files stop at {self.last}, while other datasets go on to {self.newest_elsewhere}."


class UnlikeSchemas(Fact, frozen=True):
    kind = FindingKind.UNLIKE_SCHEMAS
    add_columns: bool

    def message(self, files: Sequence[str]) -> str:
        outcome = "" if self.add_columns else ", and add none"
        return f"The columns of {_files(files)} are unlike the others{outcome}: {names_of(files)}."


class MixedFormats(Fact, frozen=True):
    kind = FindingKind.MIXED_FORMATS
    files_by_format: tuple[tuple[str, int], ...]

    def message(self, files: Sequence[str]) -> str:
        shares = [counted(count, f"{format} file") for format, count in self.files_by_format]
        return f"The dataset has {some_of(shares)}."


class TwinInAnotherFormat(Fact, frozen=True):
    kind = FindingKind.MIXED_FORMATS
    dataset: str
    format: str

    def message(self, files: Sequence[str]) -> str:
        return f"{quoted(self.dataset)} looks like the same table, in {self.format} files."


class SameColumns(Fact, frozen=True):
    kind = FindingKind.SAME_SCHEMA
    datasets: tuple[str, ...]

    def message(self, files: Sequence[str]) -> str:
        names = some_of([*map(quoted, self.datasets[:_MOST_QUOTED]), *self.datasets[_MOST_QUOTED:]])
        verb = "have" if len(self.datasets) > 1 else "has"
        return f"{names} {verb} the same columns."


class UnusedRule(Fact, frozen=True):
    kind = FindingKind.UNUSED_RULE
    rule: str

    def message(self, files: Sequence[str]) -> str:
        return f"The rule {quoted(self.rule)} takes no file."


class OverruledName(Fact, frozen=True):
    kind = FindingKind.UNUSED_RULE
    rule: str
    later_rule: str

    def message(self, files: Sequence[str]) -> str:
        return (
            f"The name {quoted(self.rule)} is overruled: a later rule calls the same files "
            f"{quoted(self.later_rule)}. Remove the rule that you don't want."
        )


class LoggedFilesMissing(Fact, frozen=True):
    kind = FindingKind.MISSING_PARTS

    def message(self, files: Sequence[str]) -> str:
        return f"The log lists {_files(files)} that the folder lacks: {some_of(files)}."


class LogIsUnusable(Fact, frozen=True):
    kind = FindingKind.UNUSABLE_LOG
    writer: str
    folder: str
    problem: str | None

    def message(self, files: Sequence[str]) -> str:
        cause = f"The {self.writer}'s log in {self.folder} can't be used ({self.problem})"
        return f"{cause}, so its rows are neither counted nor read."


class KeptSchema(Fact, frozen=True):
    kind = FindingKind.KEPT_SCHEMA
    columns: str  # The first few.
    on_change: str

    def message(self, files: Sequence[str]) -> str:
        difference = f"The files differ from the recorded schema in {self.columns}"
        return f'{difference}, as "on change" is set to {self.on_change}.'
