"""What a reader may know of a file beyond its bytes: its name, the steward's word, and its companions."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import BinaryIO, NamedTuple, cast

from catalog_gui.formats.known import COMPANION_ENDS
from catalog_gui.formats.limits import KB, MAX_UNPACKED_BYTES, MB, past_limit
from catalog_gui.formats.text.head_and_tail import Rewindable
from catalog_gui.model.files import FileEntry
from catalog_gui.model.settings import Classifier
from catalog_gui.sources.compression import decompressed
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source

NO_CLASSIFIER = Classifier("")
_LARGEST_KEPT = KB  # Enough for a file that only names an encoding.
_ARCHIVES_REMEMBERED = 4


class FileOrigin(NamedTuple):
    entry: FileEntry
    source: Source | None = None
    stated: Classifier = NO_CLASSIFIER

    @property
    def stated_encoding(self) -> str | None:
        """A classifier for all files means the text files, and outranks no binary format's own word."""
        return self.stated.encoding if self.stated.files else None

    @contextmanager
    def companion(self, end: str) -> Iterator[BinaryIO | None]:
        """A file beside it, as a stream that can seek.

        `.cpg` takes the place of its suffix, `-wal` is added to its name, and any other name stands alone.
        """
        with ExitStack() as stack:
            found = self.source and self._find(self.source, end)
            if isinstance(found, FileEntry) and self.source:
                yield unpacked(rewindable(stack.enter_context(open_entry(self.source, found))), None)
            else:
                yield io.BytesIO(found) if isinstance(found, bytes) else None

    def _find(self, source: Source, end: str) -> FileEntry | bytes | None:
        *above, own = self.entry.steps or (self.entry.path.encode(),)
        stem = {".": own.rpartition(b".")[0], "-": own}.get(end[0], own[: own.rfind(b"/") + 1])
        for name in (stem + end.encode(), stem + end.upper().encode()):
            if above:
                members = _companions_in(source, source.stat(self.entry), tuple(above))  # type: ignore[arg-type]
                if name in members:
                    return members[name]
                continue
            try:
                return source.stat(FileEntry(name.decode(errors="backslashreplace"), steps=(name,)))
            except FileNotFoundError:
                pass
        return None


ALONE = FileOrigin(FileEntry(""))  # A bare stream.


@lru_cache(_ARCHIVES_REMEMBERED)
def _companions_in(
    source: Source, outermost: FileEntry, steps: tuple[bytes, ...]
) -> dict[bytes, FileEntry | bytes]:
    """One pass through an archive serves all its shapefiles, where one for each would take its square."""
    from catalog_gui.sources.archives import members_of

    archive = FileEntry(outermost.path, outermost.size, outermost.stamp, steps)
    with open_entry(source, archive) as file:
        return {
            member.entry.steps[-1]: member.open().read()
            if member.entry.size <= _LARGEST_KEPT
            else member.entry
            for member in members_of(file, archive)
            if member.entry.path.endswith(COMPANION_ENDS)
        }


def rewindable(file: BinaryIO) -> BinaryIO:
    return file if file.seekable() or isinstance(file, Rewindable) else cast(BinaryIO, Rewindable(file))


def unpacked(file: BinaryIO, compression: str | None) -> BinaryIO:
    """The binary formats are not read from start to end, so a file that can only stream is held in memory."""
    file.seek(0)
    if not compression and file.seekable():
        return file
    data = decompressed(file, compression).read(MAX_UNPACKED_BYTES + 1)
    if len(data) > MAX_UNPACKED_BYTES:
        raise past_limit("decompressed size", f"{MAX_UNPACKED_BYTES // MB} MB")
    return io.BytesIO(data)
