"""What every kind of root provides."""

from collections.abc import Callable, Iterator
from typing import BinaryIO, NamedTuple, Protocol

from catalog_gui.model.connection import Connection
from catalog_gui.model.files import Failure, FailureKind, FileEntry, Reading
from catalog_gui.model.inventory import OutsideLink
from catalog_gui.model.value import Value

VERSION_CONTROL_FOLDERS = frozenset({".git", ".hg", ".svn", ".bzr"})
VERSION_CONTROL = Failure(FailureKind.HOUSEKEEPING, "a version-control folder")


class UnlistedFolder(Value, frozen=True):
    path: str
    cause: str


# A file to read, something that must not be opened, a folder whose files are unknown, a link that is
# not followed, or None, which a slow source sends so that its caller can show progress and cancel.
Listed = FileEntry | Reading | UnlistedFolder | OutsideLink | None
MayFollow = Callable[[str], bool]  # Given the place outside the root that a link leads to.


def nowhere(_target: str) -> bool:
    return False


class Source(Protocol):
    """A tree of files. It is pickled to reach the workers, so it holds no secret."""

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

    @property
    def concurrent_reads(self) -> int:
        """How many files are worth having open at once, to hide the wait for each."""

    @property
    def seconds_of_waiting(self) -> float:
        """For how long a read may stall through no fault of its file."""

    def list(self, may_follow: MayFollow = nowhere) -> Iterator[Listed]:
        """Everything under the root, in any order. Raises UserError when the root can't be listed."""

    def stat(self, entry: FileEntry) -> FileEntry:
        """The file, or a member's outermost archive, with today's size and stamp. Raises OSError."""

    def open(self, entry: FileEntry) -> BinaryIO:
        """A seekable, buffered stream of the file, or of a member's outermost archive.

        Raises OSError where the file is to blame, and UserError where the whole root is out of reach.
        """


class ArrowPlace(NamedTuple):
    file_system: str  # A class of `pyarrow.fs`.
    options: dict[str, str]
    path: str
    endpoint_variable: str | None = None  # The class itself doesn't heed it.


class Scheme(Value, frozen=True, kw_only=True):
    """A kind of root, and what other tools call it."""

    name: str | None  # As in a Location.
    aliases: tuple[str, ...] = ()
    example: str
    source: Callable[[str, Connection | None], Source]  # Given a Location's path.
    hive_prefix: str  # What stands before the path in a Hive table's LOCATION.
    spark_prefix: str
    in_arrow: Callable[[str], ArrowPlace] | None = None  # How loading code opens a Location's path.
    in_duckdb: Callable[[str], str] = str
    datahub_platform: str
    odcs_server: str
    duckdb_needs: str | None = None


def cause_of(error: OSError) -> str:
    """Why the system refused, as a clause."""
    if isinstance(error, FileNotFoundError):
        return "it is no longer there"
    text = error.strerror or str(error)
    return (text[:1].lower() + text[1:]).rstrip(".")
