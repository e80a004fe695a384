from collections.abc import Iterator

from catalog_gui.model.files import Reading
from catalog_gui.model.lakehouse import TableLog
from catalog_gui.model.value import Value


class OutsideLink(Value, frozen=True):
    """A link that leads out of the root, and was not followed."""

    path: str
    target: str  # An absolute path, with no link in it.
    is_folder: bool


class Inventory(Value, frozen=True):
    """All that a scan read. Grouping needs nothing else, so regrouping opens no file."""

    root_name: str = ""  # The folder's own name; on S3, the last name of the path.
    # On S3, `bucket` or `bucket/prefix`: what patterns with a bucket see in front of each path.
    bucket_path: str | None = None
    readings: tuple[Reading, ...] = ()  # One for each listed file, in the order of their paths.
    logs: tuple[TableLog, ...] = ()
    unlisted: tuple[str, ...] = ()  # Folders that could not be listed. Each also has a failed reading.
    links: tuple[OutsideLink, ...] = ()  # Likewise.

    def digests(self) -> dict[str, str]:
        return {file.entry.path: file.digest for file in self.files() if file.digest}

    def files(self) -> Iterator[Reading]:
        """The readings, with each opened archive replaced by its members."""
        for reading in self.readings:
            if reading.members:
                yield from reading.members
            else:
                yield reading
