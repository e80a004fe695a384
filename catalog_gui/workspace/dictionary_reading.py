"""Reads the notes in a data dictionary, however its sheets, rows and columns have been rearranged."""

import io
import zipfile
from collections.abc import Generator, Iterator, Sequence
from datetime import datetime, time
from pathlib import Path
from typing import NamedTuple

from catalog_gui.exports.dictionary_layout import BASELINE_SHEET, NOTE_KEYS
from catalog_gui.exports.text import one_line, visible
from catalog_gui.model.errors import UserError
from catalog_gui.model.progress import Progress

_HEADERS = ("dataset", "field", "id", "path", *NOTE_KEYS)
_ROWS_ABOVE_A_HEADER = 30
_ROWS_BETWEEN_REPORTS = 5000
_LARGEST_UNPACKED_SIZE = 2 * 10**9  # Well above a dictionary of two million fields.


class Row(NamedTuple):
    sheet: str
    number: int  # From 1, as the spreadsheet shows it.
    dataset: str
    field: str  # Empty in a dataset's own row.
    cells: dict[str, str]  # By header, in lower case.
    columns: dict[str, int]


class Dictionary:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows: list[Row] = []
        self.baseline: list[Row] = []
        try:
            self._content = path.read_bytes()
        except OSError as error:
            raise UserError(f"{path} can't be read: {error.strerror}.") from error

    def read(self) -> Generator[Progress, None, None]:
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            self._refuse_huge()
            book = CalamineWorkbook.from_filelike(io.BytesIO(self._content))
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                if sheet.start is None:
                    continue
                rows = self.baseline if name.startswith(BASELINE_SHEET) else self.rows
                for row in self._rows_of(name, sheet.iter_rows(), sheet.start[1]):
                    rows.append(row)
                    if len(rows) % _ROWS_BETWEEN_REPORTS == 1:
                        yield Progress("Reading", len(self.rows), unit="rows")
        except (CalamineError, zipfile.BadZipFile) as error:
            raise UserError(
                f"{self.path.name} is no workbook, or is damaged or has a password; save it as a plain .xlsx."
            ) from error
        if not self.rows:
            raise UserError(
                f"{self.path.name} is no data dictionary: no sheet has rows under the headers Dataset and "
                "Description, Owner or Tags."
            )

    def failed_formulas(self, blanks: Sequence[tuple[Row, str]]) -> set[tuple[str, int, str]]:
        """Of the cells that read as blank, those that hold an error or a formula with no result."""
        import openpyxl

        if not blanks or not self._is_xlsx():
            return set()
        wanted: dict[str, dict[int, list[tuple[str, int]]]] = {}
        for row, key in blanks:
            wanted.setdefault(row.sheet, {}).setdefault(row.number, []).append((key, row.columns[key]))
        book = openpyxl.load_workbook(io.BytesIO(self._content), read_only=True)
        return {
            (sheet, number, key)
            for sheet in wanted.keys() & set(book.sheetnames)
            for number, cells in enumerate(book[sheet].iter_rows(min_row=1, max_row=max(wanted[sheet])), 1)
            for key, column in wanted[sheet].get(number, ())
            if column < len(cells) and cells[column].data_type in ("e", "f")
        }

    def _parts(self) -> list[zipfile.ZipInfo]:
        file = io.BytesIO(self._content)
        return zipfile.ZipFile(file).infolist() if zipfile.is_zipfile(file) else []

    def _is_xlsx(self) -> bool:
        return any(part.filename == "xl/workbook.xml" for part in self._parts())

    def _refuse_huge(self) -> None:
        if sum(part.file_size for part in self._parts()) > _LARGEST_UNPACKED_SIZE:
            raise UserError(
                f"{self.path.name} unpacks to more than 2 GB, which is too much for a dictionary."
            )

    def _rows_of(self, sheet: str, grid: Iterator[Sequence[object]], first_column: int) -> Iterator[Row]:
        rows = enumerate(grid, 1)
        for number, values in rows:
            headers = [_text(value).lower() for value in values]
            if "dataset" in headers and not set(headers).isdisjoint(NOTE_KEYS):
                break
            if number > _ROWS_ABOVE_A_HEADER:
                return
        else:
            return
        if "finding" in headers:  # An Owner column that someone added there is a finding's.
            return
        self._check(sheet, headers)
        places = {header: headers.index(header) for header in _HEADERS if header in headers}
        columns = {header: first_column + place for header, place in places.items()}
        for number, values in rows:
            cells = {header: _text(values[place]) for header, place in places.items()}
            dataset, field = one_line(cells.pop("dataset")), one_line(cells.pop("field", ""))
            if "field" in places and not field and not sheet.startswith(BASELINE_SHEET):
                field = "(blank)"  # Its notes are not the dataset's.
            if dataset or any(cells.values()):
                yield Row(sheet, number, dataset, field, cells, columns)

    def _check(self, sheet: str, headers: list[str]) -> None:
        where = f"The sheet {sheet} of {self.path.name}"
        for header in ("dataset", "field", *NOTE_KEYS):
            if headers.count(header) > 1:
                raise UserError(f"{where} has two columns named {header.title()}; rename the one to ignore.")
        if "field" not in headers and (
            sheet.startswith("Fields") or {"native type", "nullable"} & set(headers)
        ):
            raise UserError(f"{where} has lost its column named Field; put that header back.")


def _text(value: object) -> str:
    """What a cell shows. A spreadsheet may have turned what was typed into a number or a date."""
    if isinstance(value, str):
        return visible(value).strip() if value else ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
