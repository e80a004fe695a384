"""The tabs of a dataset's page. A new one is a panel and a line here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.finding import FindingKind
from catalog_gui.study.keys.book import KeyBook


class DatasetPanel(Protocol):
    """A widget, made with the document and its parent."""

    def show_dataset(self, dataset: Dataset | None) -> None: ...


class InView(NamedTuple):
    dataset: Dataset
    catalog: Catalog
    keys: KeyBook


@dataclass(frozen=True)
class Tab:
    title: str
    panel: str  # `module:Class` below `gui`. Some bring the readers' libraries, so each waits for first use.
    has_content: Callable[[InView], object] = bool  # Without, it is nowhere.
    is_worth_a_tab: Callable[[InView], object] | None = bool  # If not, it is under More; if None, always.
    scrolls: bool = False  # It may need more height than a laptop's screen leaves it.


def _is_partitioned(view: InView) -> bool:
    return len(view.dataset.members) > 1 and bool(view.dataset.period or view.dataset.partition_keys)


def _is_watched(view: InView) -> bool:
    from catalog_gui.checks.own import checks_of  # The menus import this module at the window's start.

    dataset, catalog = view.dataset, view.catalog
    has_failed = any(failure.dataset == dataset.id for failure in catalog.failures)
    return has_failed or bool((dataset.period and dataset.period.cadence) or checks_of(catalog, dataset))


def _has_items_waiting(view: InView) -> bool:
    dataset, catalog = view.dataset, view.catalog
    failures = (failure.dataset == dataset.id for failure in catalog.failures)
    return bool(dataset.findings or catalog.questions_on(dataset)) or any(failures)


def _has_joins(view: InView) -> bool:
    return any(join.standing.is_believed for join in view.keys.joins_of(view.dataset.id))


def _has_changed(view: InView) -> bool:
    drifts = any(finding.kind in _ABOUT_VERSIONS for finding in view.dataset.findings)
    return drifts or any(change.field and change.id == view.dataset.id for change in view.catalog.changes)


_ABOUT_VERSIONS = (FindingKind.SCHEMA_DRIFT, FindingKind.TYPE_CONFLICT)
TABS = (
    Tab("Schema", "dataset.schema:SchemaPanel"),
    Tab("Preview", "dataset.preview.panel:PreviewPanel"),
    Tab("Profile", "dataset.profile.panel:ProfilePanel"),
    Tab("Joins", "joins.panel:JoinsPanel", is_worth_a_tab=_has_joins),
    Tab("Files", "dataset.files:FilesPanel", is_worth_a_tab=lambda view: len(view.dataset.members) > 1),
    Tab("Partitions", "dataset.partitions:PartitionsPanel", _is_partitioned),
    Tab("Checks", "checks.panel:ChecksPanel", is_worth_a_tab=_is_watched, scrolls=True),
    Tab("History", "dataset.history:HistoryPanel", is_worth_a_tab=_has_changed),
    Tab("README", "dataset.readme:ReadmePanel", lambda view: view.dataset.readme, None),
    Tab("Inbox", "inbox.panel:DatasetInbox", _has_items_waiting, None, scrolls=True),
)
