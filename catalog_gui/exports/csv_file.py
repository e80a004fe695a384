"""A table as a CSV file that a spreadsheet can open, and in which all text stays text."""

import csv
import io
from collections.abc import Sequence
from functools import lru_cache

from catalog_gui.content.formulas import defused
from catalog_gui.exports.request import Rendered
from catalog_gui.exports.text import visible


class CsvFile:
    def __init__(self, columns: Sequence[str]) -> None:
        self._text = io.StringIO()
        self._writer = csv.writer(self._text)
        self._writer.writerow(columns)

    def add(self, *cells: str | int | None) -> None:
        self._writer.writerow([_as_text(cell) if isinstance(cell, str) else cell for cell in cells])

    def rendered(self) -> Rendered:
        return Rendered(self._text.getvalue().encode("utf-8-sig"))  # Excel needs the mark to read UTF-8.


@lru_cache(maxsize=4096)  # A dataset's cells come again in the row of each of its fields or files.
def _as_text(cell: str) -> str:
    return defused(visible(cell))
