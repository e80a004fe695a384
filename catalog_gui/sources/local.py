"""A folder, or one file, on a local or mounted disk."""

import errno
import os
import stat
from collections.abc import Iterator
from typing import BinaryIO

from catalog_gui.model.errors import UserError
from catalog_gui.model.files import Failure, FailureKind, FileEntry, Reading
from catalog_gui.sources.source import VERSION_CONTROL_FOLDERS


class LocalSource:
    bucket_path = None

    def __init__(self, root: str) -> None:
        self.root = os.path.abspath(root)
        self.base = os.path.dirname(self.root) if os.path.isfile(self.root) else self.root
        self.name = os.path.basename(self.base)

    def list(self) -> Iterator[FileEntry | Reading]:
        for folder, _, names in os.walk(self.root):
            for name in names:
                status = os.stat(os.path.join(folder, name))
                path = os.path.relpath(os.path.join(folder, name), self.base)
                yield FileEntry(path, status.st_size, status.st_mtime_ns)

    def open(self, entry: FileEntry) -> BinaryIO:
        return open(os.path.join(self.base, entry.path), "rb")
