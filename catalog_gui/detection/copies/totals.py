"""A file of all periods beside the dated ones is a dataset of its own, or its rows would count twice."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from catalog_gui.detection.drafts import Basis, Draft, File
from catalog_gui.model.period import Grain

ALL_PERIODS = "all periods"
_TIMES_THE_LARGEST = 1.5  # A `latest` file is about as large as the others.
_SHARE_OF_THE_SUM = 0.5  # The file of all periods may lag behind the dated ones.
_MOST_SUSPECTS = 64


def with_totals_apart(drafts: Iterable[Draft]) -> Iterator[Draft]:
    """Each draft stays the object that it was, since open questions refer to it."""
    for draft in drafts:
        yield draft
        if len(draft.files) > 2 and (totals := _totals(draft.files)):
            draft.files = [file for file in draft.files if file not in totals]
            files = sorted(totals, key=lambda file: file.path)
            yield replace(
                draft,
                basis=Basis.ALL_PERIODS,
                identity=draft.identity.narrowed(ALL_PERIODS),
                files=files,
                empty=(),
                damaged=(),
            )


def _totals(files: list[File]) -> set[File]:
    periods = {file.member.period for file in files}
    grains = {min(grain, Grain.DAY) for grain in {period.grain for period in periods if period}}
    if not grains or (len(grains) == 1 and None not in periods):
        return set()
    finest = max(grains)
    parts = [file for file in files if (period := file.member.period) and period.grain >= finest]
    suspects = [file for file in files if not (period := file.member.period) or period.grain < finest]
    return {file for file in suspects[:_MOST_SUSPECTS] if _sums_up(file, parts)}


def _sums_up(file: File, parts: list[File]) -> bool:
    span, words = file.member.period, file.name.words
    held = [part for part in parts if (at := part.member.period) and (span is None or span.holds(at))]
    held = [part for part in held if part.name.words == words] or held
    if len({part.member.period for part in held}) < 2:
        return False
    rows = [each.table.row_estimate or each.table.row_count for each in (file, *held)]
    own, *others = (
        [each.member.entry.size for each in (file, *held)] if None in rows else [n or 0 for n in rows]
    )
    return own >= max(_TIMES_THE_LARGEST * max(others), _SHARE_OF_THE_SUM * sum(others), 1)
