"""What a worker does: reads a chunk of neighbouring files."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

from msgspec.structs import replace

from catalog_gui.formats.faults import as_unreadable
from catalog_gui.formats.registry import FoundArchive, read_tables
from catalog_gui.model.errors import ProgramFault, Unreadable, UserError
from catalog_gui.model.files import Failure, FailureCode, FailureKind, FileEntry, Reading
from catalog_gui.model.settings import Settings
from catalog_gui.model.wording import size_text
from catalog_gui.scanning.digests import digest_if_small
from catalog_gui.scanning.filters import EXCLUDED, EXCLUDED_FOLDER, NOT_INCLUDED, Screen, named_as_archive
from catalog_gui.sources.source import Source, cause_of

ARCHIVE_DEPTH = 4
ARCHIVE_MEMBERS = 1_000_000
INFLATED_ALWAYS_ALLOWED = 10**9
INFLATION_RATIO = 250

_SECONDS_OF_A_SLOW_OPEN = 0.0003
_THREADS_FOR_A_SLOW_DISK = 8
_EMPTY_ARCHIVE = Failure(FailureKind.NOT_DATA, "the archive holds no files")


class _PastArchiveLimit(Exception):
    """Refuses the outermost archive, however deep the cause lies."""


class _Allowance:
    """What an archive, with all those inside it, may still unpack to."""

    def __init__(self, archive: FileEntry) -> None:
        self._limit = max(INFLATED_ALWAYS_ALLOWED, INFLATION_RATIO * archive.size)
        self._bytes = self._members = 0

    def spend(self, member: FileEntry) -> None:
        self._bytes += member.size
        self._members += 1
        if self._bytes > self._limit:
            raise _PastArchiveLimit(f"the archive inflates past the limit of {size_text(self._limit)}")
        if self._members > ARCHIVE_MEMBERS:
            raise _PastArchiveLimit(f"the archive is past the limit of {ARCHIVE_MEMBERS:,} members")
        if len(member.steps) - 1 > ARCHIVE_DEPTH:
            raise _PastArchiveLimit(f"archives are nested in it past the limit of {ARCHIVE_DEPTH} levels")


class FileReader:
    def __init__(self, source: Source, settings: Settings) -> None:
        self._source = source
        self._classifiers = settings.classifiers
        self._screen = Screen(settings)
        self.slow_opens = 0
        self.faults: set[str] = set()

    def read(self, entry: FileEntry) -> Reading:
        try:
            asked = time.perf_counter()
            with self._source.open(entry) as file:
                self.slow_opens += time.perf_counter() - asked > _SECONDS_OF_A_SLOW_OPEN
                return self._read_open(file, entry, None)
        except _PastArchiveLimit as error:
            return self._failed(entry, Unreadable(str(error), code=FailureCode.PAST_LIMIT))
        except OSError as error:
            reason = f"the file can't be opened: {cause_of(error)}"
            return self._failed(entry, Unreadable(reason, code=FailureCode.PASSING))
        except UserError:
            raise
        except Exception as error:
            return self._failed(entry, error)

    def _read_open(self, file: BinaryIO, entry: FileEntry, allowance: _Allowance | None) -> Reading:
        try:
            # What can't seek can't be looked at twice, so there the name decides.
            if file.seekable() or not named_as_archive(entry.path):
                digest = None if entry.in_archive else digest_if_small(file, entry)
                tables = read_tables(file, entry, self._classifiers, self._source)
                return Reading(entry, tables, digest=digest)
        except FoundArchive:
            pass
        return self._read_archive(file, entry, allowance or _Allowance(entry))

    def _failed(self, entry: FileEntry, error: Exception) -> Reading:
        unreadable = as_unreadable(error)
        if isinstance(unreadable, ProgramFault):
            self.faults.add(unreadable.trace)
        return Reading(entry, failure=unreadable.failure, retry=unreadable.failure.may_pass)

    def _read_archive(self, file: BinaryIO, archive: FileEntry, allowance: _Allowance) -> Reading:
        from catalog_gui.sources.archives import members_of

        if refusal := self._screen.archive_refusal(archive):
            return Reading(archive, failure=refusal)
        by_path: dict[str, Reading] = {}  # Of two members of one name the later wins, as on unpacking.
        for member in members_of(file, archive):
            allowance.spend(member.entry)
            try:
                if refusal := self._screen.refusal(member.entry):
                    reading = replace(self._screen.unopened(member.entry, refusal), retry=False)
                else:
                    reading = self._read_open(member.open(), member.entry, allowance)
            except (OSError, UserError, _PastArchiveLimit):
                raise
            except Exception as error:  # One bad member never stops the rest.
                reading = self._failed(member.entry, error)
            by_path.update((each.entry.path, each) for each in reading.members or (reading,))
        if not by_path:
            return Reading(archive, failure=_EMPTY_ARCHIVE)
        members = tuple(by_path[path] for path in sorted(by_path))
        failures = {member.failure for member in members}
        if None not in failures and any(each and each.code is FailureCode.ENCRYPTED for each in failures):
            raise Unreadable("the archive is encrypted with a password", code=FailureCode.ENCRYPTED)
        retry = any(
            each.may_pass or each in (EXCLUDED, EXCLUDED_FOLDER, NOT_INCLUDED) for each in failures if each
        )
        return Reading(archive, members=members, retry=retry)


def read_chunk(
    source: Source, settings: Settings, entries: Sequence[FileEntry], threads: int
) -> tuple[list[Reading], set[str], UserError | None]:
    """The readings, the tracebacks of our faults for the user's own log, and why the rest was not read.

    Threads cost time on files that the system has cached, and save it on a cold disk or a share.
    """
    reader = FileReader(source, settings)
    readings: list[Reading | None] = []
    stops: list[UserError] = []

    def read(entry: FileEntry) -> Reading | None:
        try:
            return None if stops else reader.read(entry)
        except UserError as error:
            stops.append(error)
            return None

    while threads == 1 and len(readings) < len(entries):
        readings.append(read(entries[len(readings)]))
        if reader.slow_opens > 2 + len(readings) // 4:
            threads = _THREADS_FOR_A_SLOW_DISK
    with ThreadPoolExecutor(threads) as waiting:
        readings += waiting.map(read, entries[len(readings) :])
    return list(filter(None, readings)), reader.faults, stops[0] if stops else None
