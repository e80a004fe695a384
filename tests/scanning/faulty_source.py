"""A folder in which opening certain files kills, hangs or slows the process that does it."""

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
