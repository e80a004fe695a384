"""A dataset's files as deliveries: a period's files together, a file each, or all of them as one."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property, reduce
from operator import and_
from typing import Literal

from msgspec.structs import replace

from catalog_gui.model.checks import OF_A_CHECK, Comparison, FailedCheck
from catalog_gui.model.dataset import Dataset, Member, Unassigned
from catalog_gui.model.files import MEMBER_SEPARATOR, SET_ASIDE_KINDS
from catalog_gui.model.period import Grain, Period
from catalog_gui.model.sequences import grouped, spread
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.paths.partitions import file_period, folder_at
from catalog_gui.paths.shapes import Shape, shape_of
from catalog_gui.paths.tokens import file_name, format_suffix, with_ids_elided
from catalog_gui.store.history.changes import files_digest
from catalog_gui.study.marks import digest

COMPARED_WITH = 14  # Two weeks of a daily feed, so that each weekday is there twice.
FEWEST_COMPARED = 7
_PART_OF_A_JOB = "part-"  # Spark and Hive write these together, and split the rows anyhow.
_NUMBERED_PART = re.compile(r"part-.*|(part|data|chunk)?[\d_-]+\..*")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_MOST_SENDERS = 12  # Each adds its own false alarms.

Manner = Literal["dated", "file by file", "in place"]


class Breach(Value, frozen=True):
    """What a rule found, before it is said of a dataset."""

    kind: str
    message: str
    field: str | None = None
    comparison: Comparison | None = None
    file: str | None = None  # The one at fault, among several.
    other_fields: tuple[str, ...] = ()


class Delivery(Value, frozen=True, kw_only=True):
    label: str  # Its period, or its file's path below the dataset's folder.
    subject: str  # What a sentence calls it.
    mark: str  # Changes with its files, but not when they are copied.
    token: str  # See `FailedCheck.delivery`.
    stamp: int
    period: Period | None = None
    members: tuple[Member, ...] = ()
    unreadable: tuple[Unassigned, ...] = ()

    @property
    def files(self) -> list[str]:
        paths = (*(each.entry.path for each in self.members), *(each.path for each in self.unreadable))
        return list(dict.fromkeys(paths))

    @property
    def rows(self) -> int | None:
        """As far as the scan has counted them."""
        counts = [member.table.row_count if member.table else 0 for member in self.members]
        return None if None in counts else sum(filter(None, counts))

    def failure(self, dataset: Dataset, breach: Breach, token: str | None = None) -> FailedCheck:
        files = self.files
        return failure_of(
            dataset.id,
            dataset.name,
            breach,
            token or self.token,
            file=files[0] if len(files) == 1 else None,
            period=self.period,
        )


def failure_of(
    id: str, name: str, breach: Breach, token: str, *, file: str | None = None, period: Period | None = None
) -> FailedCheck:
    return FailedCheck(
        id=digest((token, breach.kind, breach.file))[:10],
        dataset=id,
        name=name,
        kind=breach.kind,
        message=breach.message,
        delivery=token,
        file=breach.file or file,
        field=breach.field,
        other_fields=breach.other_fields,
        period=str(period) if period else None,
        comparison=breach.comparison,
    )


def in_runs(failures: Sequence[FailedCheck], series: Sequence[Delivery]) -> list[FailedCheck]:
    """In the order of the deliveries, each with the start of its run of like failures."""
    places = {each.token: at for at, each in enumerate(series, 1)}
    runs: dict[tuple[str, str, int], tuple[str, set[str | None]]] = {}
    ordered = []
    for failure in sorted(failures, key=lambda each: places.get(each.delivery.partition(OF_A_CHECK)[0], -1)):
        token, _, check = failure.delivery.partition(OF_A_CHECK)
        at, fields = places.get(token, -1), {failure.field, *failure.other_fields}
        run = runs.get((failure.kind, check, at - 1))
        if run is None or not fields <= run[1]:  # One more column that fails is news.
            run = failure.id, fields
        runs[failure.kind, check, at] = run
        ordered.append(replace(failure, run=run[0]))
    return ordered


def is_output_of_a_job(dataset: Dataset) -> bool:
    return not dataset.period and dataset.members[0].entry.name.startswith(_PART_OF_A_JOB)


def manner_of(dataset: Dataset) -> Manner:
    """Files that all have one date are replaced by those of the next, as far as we can tell."""
    if dataset.period:
        return "in place" if dataset.period.first == dataset.period.last else "dated"
    first, last = dataset.members[0].entry, dataset.members[-1].entry
    is_one_table = dataset.log or first.path == last.path or is_output_of_a_job(dataset)
    return "in place" if is_one_table or len(dataset.members) <= FEWEST_COMPARED else "file by file"


def grain_of(dataset: Dataset) -> Grain:
    """Unless a feed is hourly, the hour in a name is only when the file was written."""
    return Grain.HOUR if dataset.period and dataset.period.cadence == "hourly" else Grain.DAY


def whole_of(dataset: Dataset) -> Delivery:
    members, mark = dataset.current_members, files_digest(dataset)
    is_one_file = members[0].entry.path == members[-1].entry.path
    return Delivery(
        label="",
        subject=members[0].entry.name if is_one_file else dataset.name,
        mark=mark,
        token=digest((dataset.id, mark)),
        stamp=dataset.stamp,
        members=members,
    )


class Strays:
    """The files of one root that were meant for a feed, but are too unlike it to have joined it."""

    def __init__(self, unassigned: Sequence[Unassigned], new_datasets: Sequence[Dataset]) -> None:
        self._unassigned = [file for file in unassigned if file.kind not in SET_ASIDE_KINDS]
        dated = (each for each in new_datasets if all(member.period for member in each.members))
        self._datasets = grouped(dated, lambda each: shape_of(each.members[0].entry.path))
        self._by_shape: dict[str, dict[Shape, list[Unassigned]]] = {}

    @cached_property
    def _by_suffix(self) -> dict[str, list[Unassigned]]:
        return grouped(self._unassigned, lambda file: format_suffix(file.path))

    def unreadable(self, dataset: Dataset) -> list[Unassigned]:
        paths = [member.entry.path for member in spread(dataset.members)]
        paths += [path.partition(MEMBER_SEPARATOR)[0] for path in paths]  # A broken archive shows no member.
        found = (self._shaped(format_suffix(path)).get(shape_of(path), ()) for path in paths)
        below = f"{dataset.folder}/".lstrip("/")
        return list(dict.fromkeys(file for files in found for file in files if file.path.startswith(below)))

    def apart(self, dataset: Dataset) -> list[Member]:
        """Those of a new dataset with the feed's kind of path, and only with periods that the feed lacks."""
        shapes = dict.fromkeys(shape_of(member.entry.path) for member in spread(dataset.members))
        others = [
            other
            for shape in shapes
            for other in self._datasets.get(shape, ())
            if other.sheet == dataset.sheet or other.format != dataset.format
            if len(other.members) < len(dataset.members)
            if f"{other.folder}/".startswith(f"{dataset.folder}/".lstrip("/"))
        ]
        held = {member.period for member in dataset.members} if others else set()
        return [
            member
            for other in others
            if held.isdisjoint(member.period for member in other.members)
            for member in other.members
        ]

    def _shaped(self, suffix: str) -> dict[Shape, list[Unassigned]]:
        if suffix not in self._by_shape:
            self._by_shape[suffix] = grouped(
                self._by_suffix.get(suffix, ()), lambda file: shape_of(file.path)
            )
        return self._by_shape[suffix]


def deliveries_of(
    dataset: Dataset, unreadable: Collection[Unassigned] = (), apart: Collection[Member] = ()
) -> list[Delivery]:
    """Oldest first. Beside dated files, one without a date, such as `latest.csv`, is no delivery."""
    members = [member for member in (*dataset.members, *apart) if member.copy_of is None]
    if dataset.period is None:
        by_file = grouped(members, lambda member: member.entry.path)
        files = [_delivery(dataset, None, own, ()) for own in by_file.values()]
        return [
            *sorted(files, key=lambda each: each.stamp),
            *(_delivery(dataset, None, (), [f]) for f in unreadable),
        ]
    grain = grain_of(dataset)
    read = grouped(members, lambda member: member.period and member.period.at(grain))
    unread = grouped(unreadable, lambda file: (period := _period_of(file.path)) and period.at(grain))
    periods = sorted(period for period in {*read, *unread} if period)
    return [_delivery(dataset, period, read.get(period, ()), unread.get(period, ())) for period in periods]


def senders_of(dataset: Dataset, delivery: Delivery) -> dict[tuple[str, ...], Delivery]:
    """The shares of a period's branches or regions, by the words that tell their paths apart."""

    def words(path: str) -> list[str]:
        folder, _, name = path.rpartition("/")
        return _WORD.findall(folder if _NUMBERED_PART.fullmatch(name) else path)

    by_file = grouped(delivery.members, lambda member: tuple(words(member.entry.path)))
    if not 1 < len(by_file) <= _MOST_SENDERS:
        return {(): delivery} if len(by_file) == 1 else {}
    shared = list(map(Counter, by_file))
    common = reduce(and_, shared)
    return {
        tuple((own - common).elements()): _delivery(dataset, delivery.period, members, ())
        for own, members in zip(shared, by_file.values(), strict=True)
    }


def name_in(dataset: Dataset, path: str) -> str:
    """For a sentence."""
    folder, slash, name = path.removeprefix(f"{dataset.folder}/").rpartition("/")
    return folder + slash + with_ids_elided(name)


def _delivery(
    dataset: Dataset, period: Period | None, members: Sequence[Member], unreadable: Sequence[Unassigned]
) -> Delivery:
    sizes = {member.entry.path: member.entry.size for member in members}
    sizes |= {file.path: file.size for file in unreadable}
    first = next(iter(sizes))
    label = str(period) if period else first.removeprefix(f"{dataset.folder}/")
    mark = digest([(path.rpartition("/")[2], size) for path, size in sizes.items()])
    return Delivery(
        label=label,
        subject=name_in(dataset, first) if len(sizes) == 1 else f"{label} ({counted(len(sizes), 'file')})",
        mark=mark,
        token=digest((dataset.id, label, mark)),
        stamp=max((member.entry.stamp for member in members), default=0),
        period=period,
        members=tuple(members),
        unreadable=tuple(unreadable),
    )


def _period_of(path: str) -> Period | None:
    folder, _, name = path.rpartition("/")
    period = file_period(folder_at(folder), name, file_name(name))
    return period if period and period.year and not period.day_order else None
