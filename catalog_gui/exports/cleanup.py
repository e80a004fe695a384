"""The clean-up list as a CSV file, with a row for each file, so that someone can act on it."""

import time

from catalog_gui.exports.csv_file import CsvFile
from catalog_gui.exports.request import Rendering, Request
from catalog_gui.model.progress import Progress
from catalog_gui.model.wording import iso_time
from catalog_gui.study.cleanup import cleanup_list

_COLUMNS = ("file", "sheet", "dataset", "owner", "why", "original", "caution", "last_change", "bytes")


def render(request: Request) -> Rendering:
    file = CsvFile(_COLUMNS)
    candidates = cleanup_list(request.catalog, time.time_ns())
    shown = request.catalog.shown_path
    for done, candidate in enumerate(candidates):
        yield Progress("Exporting", done, len(candidates), "datasets")
        dataset, uncounted = candidate.dataset, candidate.size
        original = candidate.original and shown(candidate.original.root, candidate.original.place)
        elsewhere = "Its file is counted with another table" if candidate.is_counted_elsewhere else ""
        caution = ". ".join(filter(None, (candidate.caution, elsewhere)))
        for member in candidate.members:
            entry, (path, sheet) = member.entry, member.table_key
            cells = (shown(dataset.root, path), sheet, dataset.name, dataset.owner, candidate.reason)
            texts = (*cells, original or (member.copy_of and shown(dataset.root, member.copy_of)), caution)
            size = min(entry.size, uncounted)  # So that the column adds up to the space.
            uncounted -= size
            file.add(*texts, iso_time(entry.stamp)[:10], size)
    return file.rendered()
