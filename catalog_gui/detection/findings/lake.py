"""Findings that take more than one dataset to see."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from catalog_gui.detection.drafts import Basis, Draft, Origin
from catalog_gui.detection.findings.cadence import first_day
from catalog_gui.detection.schemas.compare import Columns, column_keys, similar
from catalog_gui.detection.strategies.auto.families import is_code_list
from catalog_gui.model.dataset import Dataset, Finding, FindingKind
from catalog_gui.model.schema import Schema
from catalog_gui.model.sequences import grouped
from catalog_gui.model.wording import iso_time, quoted, some_of

# How many days after the start of its last period a feed counts as stopped.
_PATIENCE = {"hourly": 2, "daily": 4, "weekdays": 7, "weekly": 21, "monthly": 125, "quarterly": 370}
_FEWEST_FILES_OF_A_FEED = 4
_MOST_FORMATS_COMPARED = 8
_DECIDED = (Basis.TABLE, Basis.PATTERN)

_Found = Iterator[tuple[int, Finding]]  # With the index of the dataset that gets it.


def with_lake_findings(datasets: list[Dataset], drafts: list[Draft]) -> list[Dataset]:
    for index, finding in (*_stopped(datasets), *_mixed_formats(datasets, drafts), *_same(datasets, drafts)):
        datasets[index] = replace(datasets[index], findings=(*datasets[index].findings, finding))
    return datasets


def _day_number(period: str) -> int:
    return date.fromisoformat(first_day(period)).toordinal()


def _stopped(datasets: list[Dataset]) -> _Found:
    """Feeds that end well before the newest one does."""
    feeds = [
        (index, dataset, dataset.period)
        for index, dataset in enumerate(datasets)
        if dataset.period and dataset.period.cadence in _PATIENCE
    ]
    # A forecast is dated later than it was written, and says nothing about today.
    ends = [
        period.last
        for _, dataset, period in feeds
        if not dataset.stamp or first_day(period.last) <= iso_time(dataset.stamp + 2 * 86400 * 10**9)
    ]
    if not ends:
        return
    newest = max(ends, key=first_day)
    for index, dataset, period in feeds:
        silence = _day_number(newest) - _day_number(period.last)
        patience = _PATIENCE[period.cadence or ""]
        # One that ended long ago is history, not news.
        lifetime = max(_day_number(period.last) - _day_number(period.first), 366 + patience)
        if patience <= silence <= lifetime and len(dataset.members) >= _FEWEST_FILES_OF_A_FEED:
            last = max(dataset.members, key=lambda member: member.period or "")
            message = f"The files stop at {period.last}, while other datasets go on to {newest}."
            yield (
                index,
                Finding(FindingKind.STOPPED_FEED, message, files=(last.entry.path,), topic=period.last),
            )


def _mixed_formats(datasets: list[Dataset], drafts: list[Draft]) -> _Found:
    """One series in two formats. The smaller dataset gets the finding."""
    uses = Counter([draft.identity.shape for draft in drafts])
    series = (
        at
        for at, draft in enumerate(drafts)
        if uses[draft.identity.shape] > 1 and draft.identity.origin is Origin.SHAPE
    )
    for indexes in grouped(series, lambda index: drafts[index].identity.shape).values():
        if len(indexes) > _MOST_FORMATS_COMPARED:
            continue
        largest = datasets[max(indexes, key=lambda index: len(datasets[index].members))]
        for index in indexes:
            dataset = datasets[index]
            if dataset.format != largest.format and similar(Schema(dataset.fields), Schema(largest.fields)):
                message = f"{quoted(largest.name)} looks like the same table, in {largest.format} files."
                paths = tuple(dataset.files)
                yield index, Finding(FindingKind.MIXED_FORMATS, message, files=paths, related=(largest.key,))


def _same(datasets: list[Dataset], drafts: list[Draft]) -> _Found:
    """One finding for each set of datasets with the same columns, on the first of them."""
    columns: dict[int, Columns | None] = {}  # By the id of a tuple of fields, which many datasets share.
    sets: dict[tuple[str, Columns], list[int]] = {}
    for index, (dataset, draft) in enumerate(zip(datasets, drafts, strict=True)):
        if draft.basis in _DECIDED or draft.identity.origin is Origin.RULE:
            continue
        fields = dataset.fields
        if id(fields) not in columns:
            telling = draft.files[0].table.schema.has_names and not is_code_list(fields)
            columns[id(fields)] = column_keys(Schema(fields)) if telling else None
        if keys := columns[id(fields)]:
            sets.setdefault((dataset.format, keys), []).append(index)
    for first, *rest in sets.values():
        if rest:
            others = [datasets[index] for index in rest]
            names = some_of([quoted(other.name) for other in others])
            verb = "have" if len(others) > 1 else "has"
            message = f"{names} {verb} the same columns. Merge them if they are one table."
            paths = tuple([other.members[0].entry.path for other in others])
            related = tuple([other.key for other in others])
            yield first, Finding(FindingKind.SAME_SCHEMA, message, files=paths, related=related)
