from typing import Protocol

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.settings import Settings
from catalog_gui.sources.source import Source


class ScannedRoot(Protocol):
    """Where one root's files are, and how they were when it was scanned."""

    @property
    def source(self) -> Source: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def inventory(self) -> Inventory: ...


class Lake(Protocol):
    @property
    def catalog(self) -> Catalog: ...

    def at(self, root: str) -> ScannedRoot:
        """Given its key, as a dataset has it."""
