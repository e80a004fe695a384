"""What tells a file's contents from those of another of its size."""

import hashlib
from collections.abc import Iterable
from typing import BinaryIO

from catalog_gui.model.files import FileEntry
from catalog_gui.sources.compression import compression_of

# The first read of a file takes this much anyway. Larger files seldom have the very same size.
_LARGEST_SMALL_FILE = 64 * 1024
_DIGITS = 10


def digest_of(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()[:_DIGITS]


def digest_if_small(file: BinaryIO, entry: FileEntry) -> str | None:
    """Leaves the file at its start. A compressed file has none, as a digest is of unpacked bytes."""
    if entry.size > _LARGEST_SMALL_FILE or not file.seekable():
        return None
    content = file.read(entry.size)
    file.seek(0)
    return None if compression_of(content) else digest_of([content])
