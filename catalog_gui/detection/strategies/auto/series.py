"""Files of one shape and format whose schemas are similar are one dataset."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from catalog_gui.detection.drafts import Basis, Draft, File, Identity, Origin, joined, schemas_of
from catalog_gui.detection.schemas.clusters import similar_files
from catalog_gui.detection.schemas.compare import Columns, column_keys
from catalog_gui.detection.schemas.links import hold_like_values
from catalog_gui.detection.sheets import by_sheet
from catalog_gui.detection.strategies.auto.headers import without_false_headers
from catalog_gui.detection.strategies.auto.records import with_one_record
from catalog_gui.model.period import Grain
from catalog_gui.model.schema import Schema
from catalog_gui.model.sequences import grouped
from catalog_gui.paths.shapes import Shape
from catalog_gui.paths.tokens import with_ids_elided, words_of

PART_NUMBER = re.compile(r"(?<![\dT])000\d|(?:part|chunk|shard)[-_.]\d", re.IGNORECASE)
# A schema is compared with this many of those before it, which keeps thousands of them quick.
_LOOK_BACK = 8
_SHORT_TERM = re.compile(
    r"(?<![^\W_])(?:[A-Za-z]{1,3}(?:0|[1-9]\d{0,2})|[1-9]\d{0,2}[A-Za-z]{1,3})(?![^\W_])"
)
_MOST_MEASURES = 4


def _is_part(file: File) -> bool:
    """Whether a program numbered it as one part of its output. An id alone may be any query's result."""
    name = file.member.entry.name
    if file.name.has_id:
        name = with_ids_elided(name)
    return PART_NUMBER.search(name) is not None


def series_of(shape: Shape, format: str, files: list[File], threshold: float) -> Iterator[Draft]:
    for sheet, tables in by_sheet(files).items():
        if format == "xml":
            tables = with_one_record(tables)
        groups = similar_files(tables, threshold)
        if len(groups) > 1 and format == "csv" and not shape[1] and all(map(_is_part, tables)):
            tables = without_false_headers(tables)
            groups = similar_files(tables, threshold)
        if len(groups) > 1:
            groups = _join_drifted(groups)
            if not shape[1]:
                groups = _join_grown_parts(groups)
        identity = Identity(Origin.SHAPE, *shape, format, () if sheet is None else (sheet,))
        rowless = [group for group in groups if all(file.table.row_count == 0 for file in group)]
        filled = [group for group in groups if any(file.table.row_count != 0 for file in group)]
        silent = frozenset(schemas_of(joined(rowless)))
        if silent and len(filled) == 1 and (len(filled[0]) > 1 or not any(each.fields for each in silent)):
            yield Draft(Basis.SERIES, identity, tables, sheet_key=sheet, silent=silent)
        else:
            groups = [part for group in groups for part in _by_kinds_of_value(group)]
            for group in groups:
                draft = Draft(Basis.SERIES, identity, group, sheet_key=sheet, shares_shape=len(groups) > 1)
                yield from _by_naming_number(draft)


def _by_kinds_of_value(files: list[File]) -> list[list[File]]:
    """Undated files with no header may share no more than a width. A program's parts are beyond doubt."""
    first = files[0]
    if first.table.schema.has_names or first.member.period or first.member.partition or _is_part(first):
        return [files]
    models: list[Schema] = []
    model_of = {}
    for schema in schemas_of(files):
        fitting = (model for model in models[-_LOOK_BACK:] if hold_like_values(model, schema))
        model_of[schema] = next(fitting, schema)
        models += [schema] if model_of[schema] is schema else []
    return list(grouped(files, lambda file: model_of[file.table.schema]).values())


def _by_naming_number(draft: Draft) -> list[Draft]:
    """`pm10` and `pm25`, or `2y` and `5y`: a few numbers, run into a letter or two, that count nothing."""

    def term(file: File) -> re.Match[str] | None:
        return _SHORT_TERM.search(file.member.entry.name)

    files = draft.files
    first = term(files[0]) if len(files) > 1 and files[0].name.words else None
    if first is None or first[0].strip("0123456789").lower() not in words_of(first.string):
        return [draft]
    by_term = grouped(files, lambda file: found[0].lower() if (found := term(file)) else "")
    if "" in by_term or not 1 < len(by_term) <= _MOST_MEASURES:
        return [draft]
    numbers = sorted(int(re.sub(r"\D", "", text)) for text in by_term)
    counts = numbers[0] <= 1 or any(later - earlier == 1 for earlier, later in pairwise(numbers))
    if counts and not (numbers[0] == 0 and _are_parallel(list(by_term.values()))):
        return [draft]
    identity = draft.identity
    letters = first[0].strip("0123456789").lower()
    return [
        replace(
            draft,
            files=own,
            identity=replace(identity, words=(identity.words or "").replace(letters, text, 1)),
            has_naming_number=True,
        )
        for text, own in by_term.items()
    ]


def _are_parallel(groups: list[list[File]]) -> bool:
    """`lines-p0` and `lines-p1` measure the same rows. Of parts, the last is shorter."""
    return len({tuple(file.table.row_count for file in files) for files in groups}) == 1


class _Run:
    """Groups of files that follow one another as one table."""

    def __init__(self, files: list[File], marks: set[str], columns: list[Columns]) -> None:
        self.parts, self.marks, self.columns = [files], marks, columns

    def take(self, other: "_Run") -> None:
        self.parts += other.parts
        self.marks |= other.marks
        self.columns = (self.columns + other.columns)[-_LOOK_BACK:]


def _named_columns(files: list[File]) -> list[Columns]:
    return [column_keys(schema) for schema in schemas_of(files) if schema.has_names]


def _join_drifted(groups: list[list[File]]) -> list[list[File]]:
    """Schemas that never occur on one date, and share most of the narrower one's columns."""
    undated, dated = [], []
    for files in groups:
        # A `latest` file stands for a date, and need not spell one.
        days = {
            str(file.member.period.at(Grain.DAY)) if file.member.period else ""
            for file in files
            if file.member.period or not file.name.marked
        }
        if not days or "" in days:
            undated.append(files)
        else:
            dated.append(_Run(files, days, _named_columns(files)))
    runs: list[_Run] = []
    for run in sorted(dated, key=lambda run: min(run.marks)):
        for earlier in reversed(runs[-_LOOK_BACK:]):
            pairs = ((old, new) for old in earlier.columns for new in run.columns[:_LOOK_BACK])
            if earlier.marks.isdisjoint(run.marks) and any(
                2 * len(old & new) > min(len(old), len(new)) for old, new in pairs
            ):
                earlier.take(run)
                break
        else:
            runs.append(run)
    return undated + [joined(run.parts) for run in runs]


def _join_grown_parts(groups: list[list[File]]) -> list[list[File]]:
    """Parts that a program wrote into one folder, where the later ones only add columns."""
    others = [files for files in groups if not _is_part(files[0])]
    parts = [
        _Run(files, {file.folder.path for file in files}, _named_columns(files)[:_LOOK_BACK])
        for files in groups
        if _is_part(files[0])
    ]
    runs: list[_Run] = []
    for run in parts:
        for earlier in runs[-_LOOK_BACK:]:
            pairs = (sorted((old, new), key=len) for old in earlier.columns for new in run.columns)
            if not earlier.marks.isdisjoint(run.marks) and any(
                len(narrow) > 1 and narrow <= wide and 2 * len(narrow) >= len(wide) for narrow, wide in pairs
            ):
                earlier.take(run)
                break
        else:
            runs.append(run)
    return others + [joined(run.parts) for run in runs]
