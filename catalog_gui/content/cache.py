"""What rows told that may not be in a catalog. Only its user can read it, and losing it costs only time."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from catalog_gui.model.errors import UserError
from catalog_gui.sources.source import cause_of

T = TypeVar("T")
LARGEST_CACHE_BYTES = 2 * 10**9
_OWNER_ONLY = 0o700
_PASSING = ".passing"
_SECONDS_UNTIL_ABANDONED = 24 * 3600


@dataclass(frozen=True, slots=True)
class Cache:
    """Each root has a folder in `home`, with a file for each entry."""

    home: Path
    root: str
    suffix: str = ""

    @property
    def folder(self) -> Path:
        return self.home / (hashlib.sha256(os.fsencode(self.root)).hexdigest()[:16] + self.suffix)

    @contextmanager
    def for_a_while(self) -> Iterator["Cache"]:
        """A folder of its own, which goes afterwards. What a kill leaves is still in the cache."""
        cache = Cache(self.home, self.root, f"-{os.urandom(4).hex()}{_PASSING}")
        try:
            yield cache
        finally:
            shutil.rmtree(cache.folder, ignore_errors=True)

    def drop_abandoned(self) -> None:
        for folder in self.home.glob(f"*{_PASSING}"):
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > _SECONDS_UNTIL_ABANDONED:
                    shutil.rmtree(folder)

    def names(self) -> set[str]:
        try:
            return set(os.listdir(self.folder))
        except OSError:
            return set()

    def read(self, name: str, kind: type[T]) -> T | None:
        try:
            return msgspec.msgpack.decode((self.folder / name).read_bytes(), type=kind)
        except msgspec.DecodeError:
            self.drop([name])
        except OSError:
            pass
        return None

    def make_folder(self) -> None:
        self.home.mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
        self.folder.mkdir(_OWNER_ONLY, exist_ok=True)

    def write(self, name: str, value: object) -> None:
        try:
            self.make_folder()
            descriptor, temporary = tempfile.mkstemp(dir=self.folder)
            with open(descriptor, "wb") as file:
                file.write(msgspec.msgpack.encode(value))
            try:
                os.replace(temporary, self.folder / name)
            except PermissionError:  # Windows replaces no entry that another process is reading.
                self.drop([os.path.basename(temporary)])
        except FileNotFoundError:  # The cache is being cleared.
            pass
        except OSError as error:
            raise CacheRefused(f"The cache in {self.home} can't be written: {cause_of(error)}.") from error

    def drop(self, names: Iterable[str]) -> None:
        for name in names:
            with suppress(OSError):
                (self.folder / name).unlink()

    def trim(self, limit: int = LARGEST_CACHE_BYTES) -> None:
        """Other roots' entries go first, the oldest leading; then this one's, the largest leading."""
        files = list(_files_in(self.home))
        excess, own = sum(status.st_size for _, status in files) - limit, self.folder
        files.sort(key=lambda file: (1, -file[1].st_size) if file[0].parent == own else (0, file[1].st_mtime))
        for path, status in files:
            if excess <= 0:
                return
            with suppress(OSError):
                path.unlink()
                excess -= status.st_size


class CacheRefused(UserError):
    """No file of the data is to blame, and the next entry would fare no better."""


def cache_size(home: Path) -> int:
    return sum(status.st_size for _, status in _files_in(home))


def clear_cache(home: Path) -> None:
    try:
        with suppress(FileNotFoundError):
            shutil.rmtree(home)
    except OSError as error:
        raise UserError(f"The cache in {home} can't be cleared: {cause_of(error)}.") from error


def _files_in(home: Path) -> Iterator[tuple[Path, os.stat_result]]:
    for path in home.glob("*/*"):
        with suppress(OSError):  # Another study may have dropped it.
            yield path, path.stat()
