from collections.abc import Iterator
from typing import BinaryIO, Protocol

from catalog_gui.model.files import FileEntry, Reading

VERSION_CONTROL_FOLDERS = frozenset({".git", ".hg", ".svn", ".bzr"})


class Source(Protocol):
    """A tree of files. It is pickled to reach the workers."""

    @property
    def root(self) -> str:
        """What the user named, made absolute."""

    @property
    def base(self) -> str:
        """What paths are relative to: the root, or its folder when it is one file."""

    @property
    def name(self) -> str: ...

    @property
    def bucket_path(self) -> str | None: ...

    def list(self) -> Iterator[FileEntry | Reading]:
        """Every file, in any order. What must not be opened comes as a failed reading.

        Raises UserError when the root itself can't be listed.
        """

    def open(self, entry: FileEntry) -> BinaryIO:
        """A seekable, buffered stream of the listed file; for a member, of its outermost archive.

        Raises OSError.
        """
