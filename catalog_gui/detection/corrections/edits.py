"""The steward's last word, as new settings: merge, split, rename, exclude and snapshots.

Each takes the catalog, so that what it writes keeps clear of the other datasets' files.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from operator import itemgetter

from msgspec.structs import replace

from catalog_gui.detection.claims.rules import RuleFinder
from catalog_gui.detection.corrections.expressions import expressions_for, for_any_sibling
from catalog_gui.detection.corrections.globs import globs_for
from catalog_gui.detection.schemas.compare import loose_name, similar
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.errors import UserError
from catalog_gui.model.files import SET_ASIDE_KINDS
from catalog_gui.model.schema import Schema
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Rule, Settings
from catalog_gui.model.wording import quoted
from catalog_gui.paths.housekeeping import housekeeping_reason
from catalog_gui.patterns.java.engine import quote
from catalog_gui.sources.filters import literal_glob

_FEWEST_SIBLINGS = 3
_Writer = Callable[[Sequence[str], Sequence[str]], list[str]]  # Expressions for some paths, and not others.


def merged(settings: Settings, datasets: Sequence[Dataset], name: str, *, catalog: Catalog) -> Settings:
    if len(datasets) < 2:
        raise UserError("Choose two or more datasets to merge.")
    for dataset in datasets:
        _refuse_table(dataset, "merged")
    snapshots = all(dataset.snapshots for dataset in datasets)
    return _replacing(settings, datasets, _free_name(settings, name, datasets, catalog), snapshots, catalog)


def split(
    settings: Settings, dataset: Dataset, paths: Collection[str], name: str, *, catalog: Catalog
) -> Settings:
    """Makes those of the dataset's files, and later ones like them, a dataset of their own."""
    _refuse_table(dataset, "split")
    chosen = set(paths)
    members = [member for member in dataset.members if member.entry.path in chosen]
    if not any(member.table for member in members):
        raise UserError(f"Choose at least one file of {quoted(dataset.name)} that is not empty.")
    if not any(member.table for member in dataset.members if member.entry.path not in chosen):
        raise UserError(f"That would leave {quoted(dataset.name)} with no files; rename it instead.")
    name = _free_name(settings, name, (), catalog)
    kept = tuple(rule for rule in settings.rules if rule.name != name)
    new = _rules([members], name, dataset.snapshots, catalog, partial(expressions_for, any_words=False))
    return replace(settings, rules=(*kept, *new))


def renamed(settings: Settings, dataset: Dataset, name: str, *, catalog: Catalog) -> Settings:
    return _replacing(
        settings, [dataset], _free_name(settings, name, [dataset], catalog), dataset.snapshots, catalog
    )


def marked_as_snapshots(settings: Settings, dataset: Dataset, on: bool, *, catalog: Catalog) -> Settings:
    _refuse_table(dataset, "marked as snapshots")
    name = dataset.name.removeprefix(settings.prefix)
    if not _rules_of(settings, dataset):  # Some strategies leave names equal, and rules of one name merge.
        taken = {rule.name for rule in settings.rules}
        name = name if name not in taken else f"{name} ({dataset.folder or dataset.id})"
    return _replacing(settings, [dataset], name, on, catalog)


def excluded(settings: Settings, datasets: Sequence[Dataset], *, catalog: Catalog) -> Settings:
    ids = {dataset.id for dataset in datasets}
    others = [dataset for dataset in catalog.datasets if dataset.id not in ids]
    foreign = [path for other in others for path in other.files]
    shared = set(foreign)
    globs: list[str] = []
    for dataset in datasets:
        if workbook := next((path for path in dataset.files if path in shared), None):
            raise UserError(
                f"{workbook} also holds other datasets, and a filter takes whole files; "
                f"exclude them together, or set the status of {quoted(dataset.name)} to ignored."
            )
        if dataset.log and dataset.folder:
            globs.append(f"{literal_glob(dataset.folder)}/")
        else:
            globs += globs_for(dataset.files, foreign)
    gone = {rule.name for dataset in datasets for rule in _rules_of(settings, dataset)}
    rules = tuple(rule for rule in settings.rules if rule.name not in gone)
    return replace(settings, exclude=tuple(dict.fromkeys((*settings.exclude, *globs))), rules=rules)


def _refuse_table(dataset: Dataset, action: str) -> None:
    if dataset.log:
        kind = dataset.log.format.title()
        raise UserError(f"{quoted(dataset.name)} can't be {action}: its {kind} log says which files count.")


def _free_name(settings: Settings, name: str, own: Sequence[Dataset], catalog: Catalog) -> str:
    name = name.strip().removeprefix(settings.prefix)
    if not name:
        raise UserError("The dataset needs a name.")
    ids = {dataset.id for dataset in own}
    if any(other.name == settings.prefix + name and other.id not in ids for other in catalog.datasets):
        raise UserError(f"Another dataset is called {quoted(name)}; choose another name, or merge the two.")
    return name


def _rules_of(settings: Settings, dataset: Dataset) -> list[Rule]:
    """The rules that made the dataset, if any did."""
    named = [rule for rule in settings.rules if settings.prefix + rule.name == dataset.name]
    path = f"{dataset.log.log_folder}/" if dataset.log else dataset.members[0].entry.path
    return named if RuleFinder(named).rule_for(path) else []


def _replacing(
    settings: Settings, datasets: Sequence[Dataset], name: str, snapshots: bool, catalog: Catalog
) -> Settings:
    """One dataset in place of these. Rules that made them keep their place and their expressions."""
    old_rules = [_rules_of(settings, dataset) for dataset in datasets]
    old_names = {rule.name for rules in old_rules for rule in rules}
    kept = [
        replace(rule, name=name, snapshots=snapshots) if rule.name in old_names else rule
        for rule in settings.rules
        if rule.name in old_names or rule.name != name
    ]
    unruled = [dataset for dataset, rules in zip(datasets, old_rules, strict=True) if not rules]
    if unruled and (log := unruled[0].log):
        return replace(settings, rules=(*kept, Rule(name, (f"{quote(log.log_folder)}/.*",))))
    if len(datasets) >= _FEWEST_SIBLINGS and all(
        similar(Schema(datasets[0].fields), Schema(dataset.fields)) for dataset in datasets
    ):
        members = [member for dataset in datasets for member in dataset.members]
        wide = list(_rules([members], name, snapshots, catalog, for_any_sibling))
        if all(rule.match for rule in wide):
            return replace(settings, rules=(*kept, *wide))
    groups = [dataset.members for dataset in unruled]
    new = _rules(groups, name, snapshots, catalog, partial(expressions_for, any_words=True))
    return replace(settings, rules=(*kept, *new))


def _rules(
    groups: Sequence[Sequence[Member]], name: str, snapshots: bool, catalog: Catalog, write: _Writer
) -> Iterator[Rule]:
    """Rules for these members and no others: one, or one a sheet where their workbooks hold more."""
    own = {member.table_key for members in groups for member in members}
    foreign = [table for table in _claimable(catalog) if table not in own] if own else []
    shared_workbooks = {path for path, _ in own} & {path for path, _ in foreign}
    expressions: dict[str | None, list[str]] = {}
    for members in groups:
        tables = [member.table_key for member in members]
        by_name = not shared_workbooks.isdisjoint(path for path, _ in tables)
        for sheet, alike in (grouped(tables, itemgetter(1)) if by_name else {None: tables}).items():
            avoided = [path for path, its in foreign if None in (sheet, its) or _same_name(its, sheet)]
            paths = list(dict.fromkeys(path for path, _ in alike))
            expressions.setdefault(sheet, []).extend(write(paths, avoided))
    for sheet, match in expressions.items():
        yield Rule(name, tuple(dict.fromkeys(match)), sheet, snapshots)


def _same_name(one: str | None, other: str | None) -> bool:
    return loose_name(one or "") == loose_name(other or "")


def _claimable(catalog: Catalog) -> Iterator[tuple[str, str | None]]:
    for dataset in catalog.datasets:
        if not dataset.log:
            yield from (member.table_key for member in dataset.members)
    # A rule outranks housekeeping, so it must not catch a settings file or a manifest either.
    for entry in catalog.unassigned:
        set_aside = entry.kind in SET_ASIDE_KINDS
        if entry.is_empty or (set_aside and not housekeeping_reason(entry.path)):
            yield entry.path, None
