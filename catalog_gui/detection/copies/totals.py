"""A file of all periods beside the dated ones is a dataset of its own, or its rows would count twice."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from catalog_gui.detection.drafts import Basis, Draft, File
from catalog_gui.model.period import AFTER_ALL, BEFORE_ALL, Grain, Period
from catalog_gui.model.sequences import spread
from catalog_gui.paths.dates import period_in
from catalog_gui.paths.tokens import stem

ALL_PERIODS = "all periods"
_TIMES_THE_LARGEST = 1.5  # A `latest` file is about as large as the others.
_SHARE_OF_THE_SUM = 0.5  # The file of all periods may lag behind the dated ones.
_MOST_SUSPECTS = 64
_SHORTEST_DATE = 4
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d")

_Span = tuple[Period, Period]  # With both ends.


def with_totals_apart(drafts: Iterable[Draft]) -> Iterator[Draft]:
    """Each draft stays the object that it was, since open questions refer to it."""
    for draft in drafts:
        yield draft
        if len(draft.files) > 2 and (totals := _totals(draft.files, draft.basis is Basis.FAMILY)):
            draft.files = [file for file in draft.files if file not in totals]
            files = sorted(totals, key=lambda file: file.path)
            # An undated one is often named just as its series is.
            name = "" if files[0].member.period else f"{stem(files[0].member.entry.name)} ({ALL_PERIODS})"
            identity = draft.identity.narrowed(ALL_PERIODS)
            yield Draft(Basis.ALL_PERIODS, identity, files, name, sheet_key=draft.sheet_key)


def _totals(files: list[File], in_family: bool) -> set[File]:
    periods = {file.member.period for file in files}
    grains = {min(grain, Grain.DAY) for grain in {period.grain for period in periods if period}}
    if not grains:
        return set()
    finest = max(grains)
    fine = {period for period in periods if period and period.grain >= finest}
    coarse = (file for file in files if file.member.period not in fine) if len(fine) < len(periods) else ()
    spans: dict[File, _Span] = {
        file: (file.member.period or BEFORE_ALL, file.member.period or AFTER_ALL)
        for file in islice(coarse, _MOST_SUSPECTS)
    }
    # Only a name that is longer than the usual one has room for a second date.
    room = min(len(file.path) for file in spread(files)) + _SHORTEST_DATE
    longer = [file for file in files if len(file.member.entry.path) > room]
    spans |= {file: span for file in longer[:_MOST_SUSPECTS] if (span := _span_in(file.member.entry.name))}
    if not spans:
        return set()
    parts = [file for file in files if file.member.period in fine and file not in spans]
    return {
        file for file, span in islice(spans.items(), _MOST_SUSPECTS) if _sums_up(file, span, parts, in_family)
    }


def _span_in(name: str) -> _Span | None:
    """`sales_2025-01_2025-03` or `sales 2019-2024`."""
    starts = [found.start() for found in _YEAR.finditer(name)]
    if len(starts) != 2:
        return None
    first, last = period_in(name[: starts[1]]), period_in(name[starts[1] :])
    return (first, last) if first and last and first.grain is last.grain and first < last else None


def _sums_up(file: File, span: _Span, parts: list[File], in_family: bool) -> bool:
    (first, last), words, place = span, file.name.words, file.folder.shape
    held = [
        part
        for part in parts
        if (at := part.member.period)
        and first <= at.at(last.grain) <= last
        and (part.folder.shape.startswith(place) or place.startswith(part.folder.shape))
    ]
    # In a family, a file with other words is another member.
    held = [part for part in held if part.name.words == words] or ([] if in_family else held)
    if len({part.member.period for part in held}) < 2:
        return False
    rows = [each.table.row_estimate or each.table.row_count for each in (file, *held)]
    own, *others = (
        [each.member.entry.size for each in (file, *held)] if None in rows else [n or 0 for n in rows]
    )
    return own >= max(_TIMES_THE_LARGEST * max(others), _SHARE_OF_THE_SUM * sum(others), 1)
