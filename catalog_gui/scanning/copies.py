"""Hashes the large or compressed files that may be copies. A size or a name alone proves nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from itertools import islice, permutations
from typing import BinaryIO

from msgspec.structs import replace

from catalog_gui.model.errors import Unreadable, UserError
from catalog_gui.model.files import FileEntry, Reading
from catalog_gui.model.progress import Progress
from catalog_gui.model.sequences import grouped
from catalog_gui.scanning.digests import digest_of
from catalog_gui.scanning.dispatch import Dispatcher
from catalog_gui.sources.compression import SUFFIXES, compression_of, decompressed
from catalog_gui.sources.registry import open_entries
from catalog_gui.sources.source import Source

LARGEST_COMPARED = 4 * 10**9  # Unpacked. Larger files are asked about as versions.
_BLOCK = 2**20
_MAGIC_BYTES = 16
_MOST_OF_ONE_SIZE = 16  # More are the records of a fixed layout, and not copies.
_FILES_IN_A_TASK = 64
_SECONDS_FOR_A_TASK = 900
_PACKED = tuple(f".{suffix}" for suffix in SUFFIXES)


def add_digests(source: Source, readings: dict[str, Reading], dispatcher: Dispatcher) -> Iterator[Progress]:
    files = [each for reading in readings.values() for each in reading.members or (reading,) if each.tables]
    unknown = [each for each in files if not each.digest]
    if not unknown:
        return
    candidates = {entry for alike in _suspects(files, unknown) for entry in _candidates(alike)}
    wanted = sorted(candidates.intersection(each.entry for each in unknown), key=lambda entry: entry.path)
    tasks = [
        dispatcher.pool.submit(partial(_digests, source, entries), _SECONDS_FOR_A_TASK)
        for entries in _batches(wanted)
    ]
    digests: dict[str, str] = {}
    for task in tasks:
        while not wait([task], timeout=0.1).done:
            yield Progress("Comparing copies", len(digests), len(wanted))
        if isinstance(error := task.exception(), UserError):
            raise error
        if not error:
            digests |= task.result()

    def with_digest(reading: Reading) -> Reading:
        if reading.members:
            return replace(reading, members=tuple(map(with_digest, reading.members)))
        path = reading.entry.path
        return replace(reading, digest=digests[path]) if path in digests else reading

    if digests:
        readings.update({path: with_digest(reading) for path, reading in readings.items()})


def _suspects(files: list[Reading], unknown: list[Reading]) -> list[list[Reading]]:
    """Groups with like columns, in which a file without a digest shares its size or is compressed."""
    sizes = Counter([each.entry.size for each in files])
    packed = {_columns(each) for each in unknown if _is_packed(each.entry)}
    twice = {each.entry.size for each in unknown if sizes[each.entry.size] > 1}
    suspects = [each for each in files if each.entry.size in twice or (packed and _columns(each) in packed)]
    return [alike for alike in grouped(suspects, _columns).values() if len(alike) > 1]


def _candidates(alike: list[Reading]) -> Iterator[FileEntry]:
    """Those with a rival whose bytes may be the same: it has their size, or one of the two is compressed."""
    from catalog_gui.detection.copies.rivals import rivals_among, undated_with_newest
    from catalog_gui.detection.copies.strays import is_named_after
    from catalog_gui.detection.triage import sort_files

    data = sort_files(alike).data
    for rivals in rivals_among(data):
        entries = [file.member.entry for file in rivals]
        yield from (one for one in entries if any(_may_be_equal(one, other) for other in entries))
    for same_size in grouped(data, lambda file: file.member.entry.size).values():
        if 1 < len(same_size) <= _MOST_OF_ONE_SIZE and same_size[0].member.entry.size <= LARGEST_COMPARED:
            pairs = (pair for pair in permutations(same_size, 2) if is_named_after(*pair))
            yield from (file.member.entry for pair in pairs for file in pair)
            in_doubt = {file.member.entry for file in same_size if file.table.doubts}
            yield from in_doubt if len(in_doubt) > 1 else ()  # Copies share their questions.
    for *dated, undated in undated_with_newest(data):
        latest = undated.member.entry
        if equal := [file.member.entry for file in dated if _may_be_equal(latest, file.member.entry)]:
            yield from (latest, *equal)


def _columns(reading: Reading) -> tuple[str, int, str]:
    """Enough to keep unlike files apart. Types may differ, as a packed file has no tail to sample."""
    table = reading.tables[0]
    fields = table.schema.fields
    return table.format, len(fields), fields[0].name if fields else ""


def _is_packed(entry: FileEntry) -> bool:
    return entry.path.lower().endswith(_PACKED)


def _may_be_equal(one: FileEntry, other: FileEntry) -> bool:
    if one is other or max(one.size, other.size) > LARGEST_COMPARED:
        return False
    return one.size == other.size or _is_packed(one) or _is_packed(other)


def _batches(entries: Sequence[FileEntry]) -> Iterator[Sequence[FileEntry]]:
    """An archive's members stay together, to be read in one pass."""
    by_archive = grouped(entries, lambda entry: entry.steps[0] if entry.in_archive else None)
    plain = by_archive.pop(None, [])
    yield from (plain[at : at + _FILES_IN_A_TASK] for at in range(0, len(plain), _FILES_IN_A_TASK))
    yield from by_archive.values()


def _digests(source: Source, entries: Iterable[FileEntry]) -> dict[str, str]:
    """A file that can't be read to its end gets none, and so passes for no copy."""
    digests = {}
    for together in grouped(entries, lambda entry: entry.steps[:1] or entry.path).values():
        with suppress(Unreadable, OSError):
            for entry, file in open_entries(source, together):
                if digest := _digest(file):
                    digests[entry.path] = digest
    return digests


def _digest(file: BinaryIO) -> str | None:
    if file.seekable():
        compression = compression_of(file.read(_MAGIC_BYTES))
        file.seek(0)
        file = decompressed(file, compression) if compression else file
    blocks = iter(partial(file.read, _BLOCK), b"")
    digest = digest_of(islice(blocks, LARGEST_COMPARED // _BLOCK + 1))
    return None if next(blocks, None) else digest
