from typing import Literal

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.value import Value


class Progress(Value, frozen=True):
    """Long work is a generator of these, several a second. Closing the generator cancels the work."""

    stage: str  # A verb for the user: Listing, Reading, Grouping, Saving…
    done: int = 0
    total: int | None = None  # None while it is not known.
    unit: Literal["files", "rows", "columns", "datasets"] = "files"
    provisional: Catalog | None = None  # During a first scan, the grouping of the files read so far.
