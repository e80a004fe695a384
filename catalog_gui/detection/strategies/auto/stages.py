"""The default strategy: the answer that a steward would give after looking."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from catalog_gui.detection.drafts import Basis, Draft, File, Identity, Origin
from catalog_gui.detection.families.decisions import CloseCall, Judge, decide
from catalog_gui.detection.families.family import ANY, Unit
from catalog_gui.detection.strategies.auto.neighbours import HUDI_SHAPE, by_shape, hudi_shapes, reshape
from catalog_gui.detection.strategies.auto.records import with_the_same_tables
from catalog_gui.detection.strategies.auto.series import PART_NUMBER, series_of
from catalog_gui.detection.triage import Sorted
from catalog_gui.model.sequences import grouped, spread
from catalog_gui.model.settings import Settings
from catalog_gui.paths import vocabulary
from catalog_gui.paths.housekeeping import LONE_OBJECT
from catalog_gui.paths.shapes import Shape
from catalog_gui.paths.tokens import format_suffix, words_of


def group_automatically(
    found: Sorted, settings: Settings, digests: Mapping[str, str], judge: Judge
) -> tuple[list[Draft], list[CloseCall]]:
    threshold = settings.similarity_threshold
    files = with_the_same_tables(found.data) if found.has_sheets else found.data
    files = files + found.empty + found.damaged if found.empty or found.damaged else files
    of_tables, files = hudi_shapes(files, found.hudi_tables) if found.hudi_tables else ({}, files)
    shapes = by_shape(files)
    reshape(shapes)
    shapes |= of_tables

    damaged = {file.path for file in found.damaged}
    drafts: list[Draft] = []
    orphans: list[tuple[Shape, File]] = []
    basis, origin = Basis.SERIES, Origin.SHAPE  # Looking them up would take as long as making the draft.
    for shape, group in shapes.items():
        if len(group) == 1 and (table := group[0].member.table) and not group[0].among_sheets:
            drafts.append(Draft(basis, Identity(origin, shape[0], shape[1], table.format), group))
            continue
        by_format = _by_format(group)
        tableless = by_format.pop("", [])
        series = [
            draft
            for format, tables in by_format.items()
            for draft in series_of(shape, format, tables, threshold)
        ]
        if tableless:
            orphans += ((shape, file) for file in _adopt(series, tableless, damaged))
        drafts += series
    # A Hudi table is whole, whatever lies beside it.
    tables = (
        [draft for draft in drafts if draft.identity.shape[0].endswith(HUDI_SHAPE)]
        if found.hudi_tables
        else []
    )
    units, close_calls = decide(
        [draft for draft in drafts if draft not in tables] if tables else drafts,
        settings.families,
        digests,
        judge,
    )
    drafts = [unit.draft for unit in units] + tables
    found.empty = [file for file in _adopt_in_families(units, orphans, damaged) if file.path not in damaged]

    aside = set(_settings_among(drafts))
    for draft in drafts if aside else ():
        if draft in aside:
            found.set_aside += ((file, LONE_OBJECT) for file in draft.files)
            found.empty += draft.empty
    return [draft for draft in drafts if draft not in aside], close_calls


def _by_format(files: list[File]) -> dict[str, list[File]]:
    """Empty and damaged files come under ""."""
    formats = {table.format if (table := file.member.table) else "" for file in files}
    if len(formats) == 1:
        return {formats.pop(): files}
    return grouped(files, lambda file: table.format if (table := file.member.table) else "")


def _adopt(series: list[Draft], tableless: list[File], damaged: set[str]) -> Iterator[File]:
    """Gives empty and damaged files to the series of their shape. Yields those that have none."""
    for suffix, files in grouped(tableless, lambda file: format_suffix(file.path)).items():
        fitting = [
            draft
            for draft in series
            if any(format_suffix(file.path) == suffix for file in spread(draft.files))
        ]
        if len(fitting) > 1:
            fitting = [draft for draft in fitting if len(draft.files) > 1]
        if len(fitting) > 1 and any(draft.sheet_key is None for draft in fitting):
            # Several tables share the shape, so only the folder can tell whose file it is.
            owners: dict[str, set[Draft]] = {}
            for draft in fitting:
                for file in draft.files:
                    owners.setdefault(file.folder.path, set()).add(draft)
            for folder, beside in grouped(files, lambda file: file.folder.path).items():
                if len(owners.get(folder, ())) == 1:
                    _give(next(iter(owners[folder])), beside, damaged)
                else:
                    yield from beside
        elif fitting:
            _give(fitting[0], files, damaged)
            for other_sheet in fitting[1:]:
                _give(other_sheet, [file for file in files if file.path in damaged], damaged)
        else:
            yield from files


def _give(draft: Draft, files: list[File], damaged: set[str]) -> None:
    draft.empty += tuple(file for file in files if file.path not in damaged)
    draft.damaged += tuple(file for file in files if file.path in damaged)


def _adopt_in_families(
    units: list[Unit], orphans: list[tuple[Shape, File]], damaged: set[str]
) -> Iterator[File]:
    """The same for a file that would be a member of a merged family."""
    merged = (
        grouped((unit for unit in units if unit.is_merged), lambda unit: unit.place.partition(ANY)[0])
        if orphans
        else {}
    )
    for (place, words), pairs in grouped(orphans, lambda orphan: orphan[0]).items():
        above = ["", *(place[: at + 1] for at, letter in enumerate(place) if letter == "/")]
        fitting = [
            unit.draft
            for start in above
            for unit in merged.get(start, ())
            if fnmatchcase(place, unit.place) and fnmatchcase(words, unit.words)
        ]
        yield from _adopt(fitting, [file for _, file in pairs], damaged)


def _settings_among(drafts: list[Draft]) -> Iterator[Draft]:
    """Single JSON objects that no series took, and documents that describe the files beside them."""
    suspects: dict[Draft, str] = {}  # With the words of what each would describe.
    for draft in drafts:
        first = draft.files[0]
        if not first.table.may_be_settings or not all(file.table.may_be_settings for file in draft.files):
            continue
        if len(draft.files) == 1 and first.table.format == "json":
            if first.name.words or not PART_NUMBER.search(first.member.entry.name):
                yield draft
            continue
        words = words_of(first.member.entry.name)
        if ANY not in (draft.identity.words or ANY) and not vocabulary.SIDECAR_WORDS.isdisjoint(words[-1:]):
            if len(draft.files) == 1:
                yield draft
            else:
                suspects[draft] = "".join(words[:-1])
    if suspects:
        others = (file for draft in drafts if draft not in suspects for file in draft.files)
        beside = {(file.folder.path, words) for file in others for words in ("", file.name.words)}
        for draft, described in suspects.items():
            if any((file.folder.path, described) in beside for file in spread(draft.files)):
                yield draft
