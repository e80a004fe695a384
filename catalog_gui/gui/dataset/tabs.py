"""The tabs of a dataset's page. A new one is a panel and a line here."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Protocol

from PySide6.QtWidgets import QWidget

from catalog_gui.gui.document import Document
from catalog_gui.gui.inbox.findings import BRIEF_ROWS
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset


class DatasetPanel(Protocol):
    """A widget, made with the document and its parent."""

    def show_dataset(self, dataset: Dataset | None) -> None: ...


@dataclass(frozen=True)
class Tab:
    title: str
    panel: (
        str  # `module:Class` below `gui`. Some bring the readers' libraries, so each waits for its first use.
    )
    count: Callable[[Catalog, Dataset], int] | None = None  # Shown in the title.
    fewest: int = 0  # With a lower count, the tab is hidden.
    shows_count: bool = True

    def make(self, document: Document, parent: QWidget) -> DatasetPanel:
        panel: DatasetPanel = resolve_name(f"catalog_gui.gui.{self.panel}")(document, parent)
        return panel


TABS = (
    Tab("Schema", "dataset.schema:SchemaPanel"),
    Tab("Preview", "dataset.preview.panel:PreviewPanel"),
    Tab("Profile", "dataset.profile.panel:ProfilePanel"),
    Tab("Joins", "joins.panel:JoinsPanel"),
    Tab("Files", "dataset.files:FilesPanel"),
    Tab("Partitions", "dataset.partitions:PartitionsPanel"),
    Tab("History", "dataset.history:HistoryPanel"),
    Tab("README", "dataset.readme:ReadmePanel", lambda _, d: d.readme is not None, 1, shows_count=False),
    Tab("Questions", "inbox.questions:DatasetQuestions", lambda catalog, d: len(catalog.questions_on(d)), 1),
    Tab("Findings", "inbox.findings:DatasetFindings", lambda _, d: len(d.findings), BRIEF_ROWS + 1),
)
