"""Findings that take more than one dataset to see."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from catalog_gui.detection.drafts import Draft, Origin
from catalog_gui.detection.families.evidence import is_code_list
from catalog_gui.detection.findings import facts
from catalog_gui.detection.schemas.compare import Columns, column_keys, similar
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.finding import Finding
from catalog_gui.model.period import BEFORE_ALL
from catalog_gui.model.schema import Schema
from catalog_gui.model.sequences import grouped
from catalog_gui.model.wording import iso_time

# How many days after the start of its last period a feed counts as stopped.
_PATIENCE = {"hourly": 2, "daily": 4, "weekdays": 7, "weekly": 21, "monthly": 125, "quarterly": 370}
_FEWEST_FILES_OF_A_FEED = 4
_MOST_FORMATS_COMPARED = 8
_DECIDED = (Origin.TABLE, Origin.PATTERN, Origin.RULE)

_Found = Iterator[tuple[int, Finding]]  # With the index of the dataset that gets it.


def with_lake_findings(datasets: list[Dataset], drafts: list[Draft]) -> list[Dataset]:
    for index, finding in (*_stopped(datasets), *_mixed_formats(datasets, drafts), *_same(datasets, drafts)):
        datasets[index] = replace(datasets[index], findings=(*datasets[index].findings, finding))
    return datasets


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
        if not dataset.stamp
        or period.last.first_day.isoformat() <= iso_time(dataset.stamp + 2 * 86400 * 10**9)
    ]
    if not ends:
        return
    newest = max(ends, key=lambda end: end.first_day)
    for index, dataset, period in feeds:
        silence = (newest.first_day - period.last.first_day).days
        patience = _PATIENCE[period.cadence or ""]
        # One that ended long ago is history, not news.
        lifetime = max((period.last.first_day - period.first.first_day).days, 366 + patience)
        if patience <= silence <= lifetime and len(dataset.members) >= _FEWEST_FILES_OF_A_FEED:
            last = max(dataset.members, key=lambda member: member.period or BEFORE_ALL)
            stopped = facts.StoppedFeed(str(period.last), str(newest))
            yield index, stopped.finding([last.entry.path], topic=stopped.last)


def _mixed_formats(datasets: list[Dataset], drafts: list[Draft]) -> _Found:
    """One series in two formats. The smaller dataset gets the finding."""
    if len({dataset.format for dataset in datasets}) == 1:
        return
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
                twin = facts.TwinInAnotherFormat(largest.name, largest.format)
                yield (
                    index,
                    twin.finding(dataset.files, related=[largest.key] * _takes_over(dataset, largest)),
                )


def _takes_over(one: Dataset, other: Dataset) -> bool:
    """Otherwise one may be a copy of the other, and a merge would count its rows twice."""
    if not (one.period and other.period):
        return False
    earlier, later = sorted((one.period, other.period), key=lambda period: period.first)
    return earlier.last.last_day < later.first.first_day


def _same(datasets: list[Dataset], drafts: list[Draft]) -> _Found:
    """One finding for each set of datasets with the same columns, on the first of them."""
    columns: dict[int, Columns | None] = {}  # By the id of a tuple of fields, which many datasets share.
    firsts: dict[tuple[str, Columns], int] = {}
    others: dict[int, list[tuple[str, str]]] = defaultdict(list)  # Their names and first paths.
    for index, (dataset, draft) in enumerate(zip(datasets, drafts, strict=True)):
        if draft.identity.origin in _DECIDED:
            continue
        fields = dataset.fields
        if id(fields) not in columns:
            own = draft.files[0].table.schema
            telling = own.has_names and not is_code_list(fields)
            columns[id(fields)] = (
                column_keys(own if own.fields is fields else Schema(fields)) if telling else None
            )
        if (keys := columns[id(fields)]) and (
            first := firsts.setdefault((dataset.format, keys), index)
        ) != index:
            others[first].append((dataset.name, dataset.members[0].entry.path))
    for first, pairs in others.items():
        names, paths = zip(*pairs, strict=True)
        yield first, facts.SameColumns(names).finding(paths)
