"""What a reader may know of a file beyond its bytes."""

from typing import NamedTuple

from catalog_gui.model.files import FileEntry
from catalog_gui.model.settings import Classifier
from catalog_gui.sources.source import Source

NO_CLASSIFIER = Classifier("")


class Origin(NamedTuple):
    entry: FileEntry
    source: Source | None = None  # Leads to the files beside it, such as a database's log.
    stated: Classifier = NO_CLASSIFIER


ALONE = Origin(FileEntry(""))  # A bare stream.
