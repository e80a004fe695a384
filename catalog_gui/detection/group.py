"""From the readings to the datasets, in the order in which files are claimed."""

from collections import Counter
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from catalog_gui.detection.build import assemble
from catalog_gui.detection.claims.patterns import claim_archive_members, claim_by_patterns
from catalog_gui.detection.claims.rules import apply_rules
from catalog_gui.detection.claims.tables import claim_tables, report_on_logs
from catalog_gui.detection.copies.counting import settle_copies, version_question
from catalog_gui.detection.copies.strays import with_strays_taken_in
from catalog_gui.detection.copies.totals import with_totals_apart
from catalog_gui.detection.drafts import Draft, File
from catalog_gui.detection.families.decisions import CloseCall, Judge, by_fitted_model
from catalog_gui.detection.findings.facts import FolderNotListed
from catalog_gui.detection.findings.lake import with_lake_findings
from catalog_gui.detection.memory import collector_paused, free_gently
from catalog_gui.detection.naming.labels import sheet_label, tell_apart
from catalog_gui.detection.naming.names import name_drafts
from catalog_gui.detection.questions.families import family_questions
from catalog_gui.detection.questions.links import link_questions
from catalog_gui.detection.questions.reading import reading_questions
from catalog_gui.detection.questions.settled import (
    NOTHING_SETTLED,
    Hold,
    Settlement,
    hold_settled,
    regroup_questions,
)
from catalog_gui.detection.sheets import by_sheet
from catalog_gui.detection.strategies.auto.stages import group_automatically
from catalog_gui.detection.strategies.folders import group_by_folders
from catalog_gui.detection.strategies.parts import group_by_parts
from catalog_gui.detection.strategies.similarity import group_by_similarity
from catalog_gui.detection.triage import Sorted, sort_files
from catalog_gui.model.dataset import Grouping, Unassigned
from catalog_gui.model.files import EMPTY, Failure, FailureKind, Reading
from catalog_gui.model.finding import Finding
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.period import BEFORE_ALL, Period
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Settings, Strategy
from catalog_gui.paths.housekeeping import LONE_OBJECT
from catalog_gui.paths.partitions import period_of
from catalog_gui.paths.shapes import shape_in

# Beside `auto`, which also asks questions.
STRATEGIES: dict[Strategy, Callable[[Sorted, Settings], list[Draft]]] = {
    "folders": group_by_folders,
    "parts": group_by_parts,
    "similarity": group_by_similarity,
}
_UNMATCHED = Failure(FailureKind.FILTERED, "no pattern matches it")


@collector_paused()
def group(
    inventory: Inventory,
    settings: Settings,
    judge: Judge = by_fitted_model,
    *,
    settled: Settlement = NOTHING_SETTLED,
) -> Grouping:
    """Another `judge` of families is for fitting and testing the model."""
    readings, digests = _in_order(inventory)
    drafts: list[Draft] = []
    unassigned: list[Unassigned] = []
    if inventory.logs:
        drafts, unassigned, readings = claim_tables(readings, inventory.logs, inventory.root_name)
        tell_apart([draft for draft in drafts if draft.files], drafts)
    found = sort_files(readings)
    del readings

    claimed = claim_by_patterns(found, settings.patterns, inventory)
    if settings.member_pattern is not None:
        claimed += claim_archive_members(found)
    drafts += (each for draft in claimed for each in _split_by_sheet(draft))
    close_calls: list[CloseCall] = []
    if settings.matched_only:
        found.set_aside += ((file, _UNMATCHED) for file in found.data)
    elif settings.strategy == "auto":
        automatic, close_calls = group_automatically(found, settings, digests, judge)
        drafts += with_totals_apart(with_strays_taken_in(automatic, digests))
    else:
        drafts += _group_by_strategy(found, settings, inventory.root_name)
    drafts.sort(key=_place)
    name_drafts(drafts, inventory.root_name)
    _make_identities_unique(drafts)

    findings: list[Finding] = []
    if settings.rules:
        drafts, findings = apply_rules(settings.rules, drafts, found)
    holds: list[Hold] = []
    if settled.datasets:
        drafts, holds = hold_settled(drafts, settled, settings)
        name_drafts(drafts, inventory.root_name)
    findings += report_on_logs(inventory, drafts)
    findings += _unlisted(inventory)

    versions = {
        draft: each
        for draft in drafts
        if len(draft.files) > 1 and (each := settle_copies(draft, digests, settings))
    }
    pairs = [(assemble(draft, settings), draft) for draft in drafts]
    pairs.sort(key=lambda pair: (pair[0].folder, pair[0].name, pair[0].key))
    datasets = with_lake_findings([dataset for dataset, _ in pairs], [draft for _, draft in pairs])
    questions = [*reading_questions(datasets, digests), *link_questions(inventory.links)]
    questions += (version_question(dataset, versions[draft]) for dataset, draft in pairs if draft in versions)
    questions += regroup_questions(holds, datasets)
    if close_calls:
        questions += family_questions(close_calls, {draft: dataset for dataset, draft in pairs})
    unassigned += _left_over(found, drafts)
    judged = (unit.draft for call in close_calls for family in call.families for unit in family.members)
    free_gently([found.data, *(draft.files for draft in (*drafts, *claimed, *judged))])
    unassigned.sort(key=lambda each: each.path)
    return Grouping(tuple(datasets), tuple(unassigned), tuple(findings), tuple(questions))


def _in_order(inventory: Inventory) -> tuple[list[Reading], dict[str, str]]:
    """The files by path, and their digests. Each walk through a million of them takes a tenth of a second."""
    readings, digests = list(inventory.files()), {}
    before, is_sorted = "", True
    for reading in readings:
        path = reading.entry.path
        if path < before:
            is_sorted = False
        if reading.digest:
            digests[path] = reading.digest
        before = path
    if not is_sorted:  # A sort holds up the window's thread, even one that finds everything in order.
        readings.sort(key=lambda reading: reading.entry.path)
    return readings, digests


def _group_by_strategy(found: Sorted, settings: Settings, root_name: str) -> list[Draft]:
    _set_lone_objects_aside(found)
    drafts = STRATEGIES[settings.strategy](found, settings)
    _note_damaged_neighbours(drafts, found)
    for draft in drafts:
        draft.name = draft.name or root_name
    return [each for draft in drafts for each in _split_by_sheet(draft)]


def _set_lone_objects_aside(found: Sorted) -> None:
    json_files = [file for file in found.data if file.table.format == "json"]
    if any(file.table.may_be_settings for file in json_files):
        series = grouped(json_files, lambda file: shape_in(file.folder, file.name)).values()
        alone = {
            files[0].path: files[0] for files in series if len(files) == 1 and files[0].table.may_be_settings
        }
        found.set_aside += ((file, LONE_OBJECT) for file in alone.values())
        found.data = [file for file in found.data if file.path not in alone]


def _note_damaged_neighbours(drafts: list[Draft], found: Sorted) -> None:
    damaged = grouped(found.damaged, lambda file: shape_in(file.folder, file.name))
    for draft in drafts if damaged else ():
        if len(draft.files) > 1:
            shapes = {shape_in(file.folder, file.name): None for file in draft.files}
            draft.damaged = tuple(file for shape in shapes for file in damaged.pop(shape, ()))


def _split_by_sheet(draft: Draft) -> Iterator[Draft]:
    """Each table of a workbook is grouped separately, whatever took the workbook."""
    sheets = by_sheet(draft.files)
    for number, (sheet, files) in enumerate(sheets.items()):
        part = replace(draft, files=files, sheet_key=sheet, empty=() if number else draft.empty)
        if sheet is not None:
            part.identity = part.identity.narrowed(sheet)
            if draft.name and len(sheets) > 1 and (label := sheet_label(part)):
                part.name = f"{draft.name} ({label})"
        yield part


def _place(draft: Draft) -> tuple[str, str]:
    if not draft.files:
        return draft.identity.place or "", ""
    member = draft.files[0].member
    return member.entry.path, (member.table and member.table.sheet) or ""


def _make_identities_unique(drafts: list[Draft]) -> None:
    counts = Counter([draft.identity for draft in drafts])
    for draft in drafts if len(counts) < len(drafts) else ():
        if counts[draft.identity] > 1:
            first = min(draft.files, key=_arrival)
            draft.identity = draft.identity.narrowed(first.path, first.table.sheet or "")


def _arrival(file: File) -> tuple[Period, Period, int, str]:
    """A folder's date outranks a name's, but within the folder the names' dates give the order."""
    period, entry = file.member.period, file.member.entry
    named = period_of(entry.name, file.name) if period or file.name.has_month else None
    return period or BEFORE_ALL, named or BEFORE_ALL, len(entry.path), entry.path


def _unlisted(inventory: Inventory) -> Iterator[Finding]:
    for folder in sorted(inventory.unlisted):
        yield FolderNotListed().finding([folder], topic=folder)


def _left_over(found: Sorted, drafts: list[Draft]) -> Iterator[Unassigned]:
    yield from found.unassigned
    yield from (replace(file.unassigned(EMPTY.kind, EMPTY.reason), is_empty=True) for file in found.empty)
    # A workbook is listed once, and only if none of its sheets is in a dataset.
    workbooks = any(file.among_sheets for file, _ in found.set_aside)
    seen = (
        {file.path for draft in drafts for file in draft.files if file.among_sheets} if workbooks else set()
    )
    for file, failure in found.set_aside:
        if file.path not in seen:
            seen.add(file.path)
            yield file.unassigned(failure.kind, failure.reason)
