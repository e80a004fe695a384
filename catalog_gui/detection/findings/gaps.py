"""Findings on the periods that a feed lacks, as a whole or for one of its stores, sites or regions."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache

from catalog_gui.detection.drafts import Draft, File
from catalog_gui.detection.findings import facts
from catalog_gui.detection.findings.cadence import period_of_series
from catalog_gui.model.finding import Finding
from catalog_gui.model.lakehouse import Partition
from catalog_gui.model.period import Grain, Period
from catalog_gui.model.sequences import grouped, spread
from catalog_gui.paths import vocabulary
from catalog_gui.paths.constant_part import constant_part
from catalog_gui.paths.partitions import is_time_key, period_of
from catalog_gui.paths.tokens import folder_name

_UNITS = {"hourly": "hour", "daily": "day", "weekdays": "weekday", "weekly": "week"}
# With more holes than this, a sender only has a file when it has rows.
_MOST_HOLES = 0.05
_MOST_SENDERS_NAMED = 3

_Sender = tuple[tuple[str, ...], str]  # Its folders and partitions, and the words of its files' names.


def gap_findings(draft: Draft, cadence: str, missing: Sequence[Period]) -> Iterator[Finding]:
    unit = _UNITS.get(cadence) or cadence.removesuffix("ly")
    if missing:
        periods = tuple(map(str, missing))
        yield facts.MissingPeriods(unit, periods).finding(_beside(draft.files, missing[0]), topic=periods[-1])
    if len(set(map(_sender, spread(draft.files)))) == 1:
        return
    senders = grouped((*draft.files, *draft.empty, *draft.damaged), _sender)
    if gaps := _gaps_of_senders(senders, Grain.HOUR if cadence == "hourly" else Grain.DAY):
        shared = set.intersection(*[set(folders) for folders, _ in senders])
        named = []
        for sender, lacking in list(gaps.items())[:_MOST_SENDERS_NAMED]:
            label = "/".join([name for name in sender[0] if name not in shared])
            label = label or constant_part([file.member.entry.name for file in spread(senders[sender])])
            named.append((label, tuple(map(str, lacking))))
        paths = tuple(path for sender in gaps for path in _beside(senders[sender], gaps[sender][0]))
        newest = max(periods[-1] for periods in gaps.values())
        yield facts.SendersWithGaps(unit, tuple(named), len(gaps)).finding(paths, topic=f"part of {newest}")


def _beside(files: list[File], gap: Period) -> tuple[str, ...]:
    dated = [(file.member.period, file.path) for file in files if file.member.period]
    before = max((each for each in dated if each[0] < gap), default=None)
    after = min((each for each in dated if each[0] > gap), default=None)
    return tuple(each[1] for each in (before, after) if each)


def _sender(file: File) -> _Sender:
    return _origin(file.folder.home, file.member.partition), file.name.words


@lru_cache(maxsize=4096)
def _origin(home: str, partition: Partition) -> tuple[str, ...]:
    values = [f"{key}={value or ''}" for key, value in partition if not is_time_key(key)]
    return *_lasting_folders(home), *values


@lru_cache(maxsize=4096)
def _lasting_folders(path: str) -> tuple[str, ...]:
    names = ((text, folder_name(text)) for text in path.split("/"))
    return tuple(
        text
        for text, name in names
        if name.words not in vocabulary.RESTING_FOLDERS and not period_of(text, name)
    )


def _gaps_of_senders(senders: dict[_Sender, list[File]], grain: Grain) -> dict[_Sender, list[Period]]:
    """What each lacks between its own first and last period, if the feed is otherwise complete."""
    held = {
        sender: periods
        for sender, files in senders.items()
        if (periods := {period.at(grain) for file in files if (period := file.member.period)})
    }
    known = {period for periods in held.values() for period in periods}
    order = sorted(known)
    spans = {
        sender: bisect_left(order, max(periods)) - bisect_left(order, min(periods)) + 1
        for sender, periods in held.items()
    }
    due, sent = sum(spans.values()), sum(map(len, held.values()))
    side_by_side = due >= 1.5 * len(known)  # Otherwise they take turns, and no period is lacking.
    if not side_by_side or due - sent > _MOST_HOLES * due:
        return {}
    # Its own cadence knows the days on which it is closed.
    return {
        sender: lacking
        for sender, periods in held.items()
        if len(periods) < spans[sender]
        and (lacking := [period for period in period_of_series(periods).missing if period in known])
    }
