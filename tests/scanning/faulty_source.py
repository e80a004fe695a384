"""A folder in which opening certain files kills, hangs or slows the process that does it."""

import io
import os
import time
from pathlib import Path

from catalog_gui.sources.local import LocalSource


class FaultySource(LocalSource):
    def open(self, entry):
        marker = Path(self.base).parent / "killed"
        if "crash" in entry.path or ("once" in entry.path and not marker.exists()):
            marker.touch()
            os._exit(9)
        if "hang" in entry.path:
            time.sleep(600)
        if "slow" in entry.path:
            time.sleep(0.3)
        return super().open(entry)


def finish(work):
    while True:
        try:
            next(work)
        except StopIteration as end:
            return end.value


class _BuggyStream(io.BytesIO):
    def read(self, size=-1):
        return {}[super().read(size)]  # A slip whose message quotes the file.


class BuggySource(LocalSource):
    """Reading a file with "bug" in its name meets a mistake in the program."""

    def open(self, entry):
        with super().open(entry) as file:
            return (_BuggyStream if "bug" in entry.path else io.BytesIO)(file.read())
