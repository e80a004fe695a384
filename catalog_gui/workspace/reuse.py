"""Which earlier readings a scan can use again."""

from msgspec.structs import replace

import catalog_gui
from catalog_gui.model.files import Reading
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.settings import Settings
from catalog_gui.scanning.scan import outdated_by, reads_differently
from catalog_gui.store.state import ReadingCache


def is_current(cache: ReadingCache, settings: Settings) -> bool:
    return cache.version == catalog_gui.__version__ and not reads_differently(cache.settings, settings)


def reusable(
    complete: ReadingCache | None, later: ReadingCache | None, settings: Settings
) -> Inventory | None:
    """The last complete scan's readings, with those of a scan that stopped laid over them."""
    known = complete.inventory if complete else None
    if complete and known and not is_current(complete, settings):
        # Not dropped: a dated run, or a folder that can't be listed, must still find its files here.
        upgraded = complete.version != catalog_gui.__version__
        outdated = outdated_by(complete.settings, settings)
        marked = (
            replace(each, retry=True) if upgraded or outdated(each) else each for each in known.readings
        )
        known = replace(known, readings=tuple(marked))
    if later is None or not is_current(later, settings):
        return known
    return overlaid(known or Inventory(), later.inventory)


def overlaid(older: Inventory, newer: Inventory) -> Inventory:
    readings = {reading.entry.path: reading for reading in older.readings}
    readings |= {reading.entry.path: reading for reading in newer.readings if _was_read(reading)}
    return replace(older, readings=tuple(readings[path] for path in sorted(readings)))


def beyond(readings: Inventory, complete: ReadingCache | None, settings: Settings) -> Inventory:
    """The readings that the last complete scan does not already hold."""
    held = set(complete.inventory.readings) if complete and is_current(complete, settings) else set()
    return Inventory(readings=tuple(new for new in readings.readings if _was_read(new) and new not in held))


def as_read_today(older: Inventory, newer: Inventory) -> Inventory:
    """The older scan's files as today's settings and readers see them, so far as the newer shows."""
    today = {reading.entry.path: reading for reading in newer.readings}

    def updated(old: Reading) -> Reading:
        new = today.get(old.entry.path)
        if new is None:
            return old
        read_again = new.entry == old.entry and not (new.retry and new.failure)
        return new if read_again or new.is_filtered else old

    return replace(older, readings=tuple(map(updated, older.readings)))


def _was_read(reading: Reading) -> bool:
    return not reading.retry and not reading.is_filtered
