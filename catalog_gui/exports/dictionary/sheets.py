"""Writes tables into a workbook. Text is always written as text, never as a formula or a link."""

from collections.abc import Sequence
from typing import NamedTuple

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from catalog_gui.exports.text import visible

ROWS_IN_A_SHEET = 1_048_576
ACCENT, INK, MUTED, RULE, EDITABLE = "#1F4E79", "#1B2430", "#667085", "#DFE4EA", "#FFFBEB"
_LINKS_IN_A_SHEET = 65_530
_CHARACTERS_IN_A_CELL = 32_767
_FIGURE = {"align": "right", "indent": 2}  # The indent keeps a header clear of its filter button.
_STYLES: dict[str, dict[str, object]] = {
    "text": {},
    "name": {"bold": True},
    "muted": {"font_color": MUTED},
    "prose": {"text_wrap": True},
    "count": {"num_format": "#,##0", **_FIGURE},
    "estimate": {"num_format": '"about "#,##0', "font_color": MUTED, **_FIGURE},
    "size": {"num_format": '[<1000000]0.0," KB";[<1000000000]0.0,," MB";#,##0.0,,," GB"', **_FIGURE},
    "link": {"font_color": "#1D5FBF", "underline": 1},
    # Formatted as text, so that what a colleague types stays as typed: "1/2" is no date, "- see" no formula.
    "note": {"num_format": "@", "text_wrap": True, "bg_color": EDITABLE},
}


class SheetColumn(NamedTuple):
    header: str
    width: int
    style: str = "text"
    choices: tuple[str, ...] = ()


class Hyperlink(NamedTuple):
    text: str
    place: str  # Such as `'Fields'!A2`.


class Estimate(int):
    pass


Cell = str | int | Hyperlink | None


class Book:
    def __init__(self, workbook: Workbook) -> None:
        self.workbook = workbook
        common = {"valign": "top", "font_color": INK, "bottom": 1, "bottom_color": RULE}
        self.styles = {name: workbook.add_format(common | style) for name, style in _STYLES.items()}
        header = {"bold": True, "font_color": "#FFFFFF", "bg_color": ACCENT, "valign": "vcenter"}
        self.header, self.figure_header = workbook.add_format(header), workbook.add_format(header | _FIGURE)


def write_text(sheet: Worksheet, row: int, column: int, text: str, style: Format | None) -> None:
    if len(text) > _CHARACTERS_IN_A_CELL // 2:  # Excel counts in UTF-16, so an emoji takes two.
        text = text.encode("utf-16-le")[: 2 * _CHARACTERS_IN_A_CELL].decode("utf-16-le", "ignore")
    sheet.write_string(row, column, visible(text), style)


class SheetTable:
    """A table with a frozen header and filters. Past a sheet's last row it goes on in another sheet."""

    def __init__(
        self, book: Book, title: str, columns: Sequence[SheetColumn], frozen_columns: int = 1
    ) -> None:
        self._book, self._title, self._columns, self._frozen_columns = book, title, columns, frozen_columns
        self._styles = [book.styles[column.style] for column in columns]
        self.sheets: list[Worksheet] = []
        self.row_count = self._row = self._links = 0
        self._start_sheet()

    def next_place(self) -> str:
        """Where the next row will be, for a link."""
        if self._row == ROWS_IN_A_SHEET:
            self.finish()
            self._start_sheet()
        return f"'{self.sheets[-1].name}'!A{self._row + 1}"

    def add(self, *cells: Cell) -> None:
        self.next_place()
        sheet, row = self.sheets[-1], self._row
        for column, (cell, style) in enumerate(zip(cells, self._styles, strict=False)):
            if isinstance(cell, Hyperlink):
                if self._links < _LINKS_IN_A_SHEET:
                    self._links += 1
                    style = self._book.styles["link"]
                    sheet.write_url(row, column, f"internal:{cell.place}", style, "link")
                write_text(sheet, row, column, cell.text, style)
            elif isinstance(cell, int):
                sheet.write_number(
                    row, column, cell, self._book.styles["estimate"] if isinstance(cell, Estimate) else style
                )
            elif cell:
                write_text(sheet, row, column, cell, style)
        self._row += 1
        self.row_count += 1

    def finish(self) -> None:
        sheet, last_row = self.sheets[-1], max(self._row - 1, 1)
        sheet.autofilter(0, 0, last_row, len(self._columns) - 1)
        for number, column in enumerate(self._columns):
            if column.choices:
                rule = {"validate": "list", "source": list(column.choices)}
                sheet.data_validation(1, number, last_row, number, rule)

    def _start_sheet(self) -> None:
        name = f"{self._title} {len(self.sheets) + 1}" if self.sheets else self._title
        sheet = self._book.workbook.add_worksheet(name)
        self.sheets.append(sheet)
        self._row, self._links = 1, 0
        sheet.hide_gridlines(2)
        sheet.freeze_panes(1, self._frozen_columns)
        sheet.set_row(0, 24)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)
        sheet.ignore_errors({"number_stored_as_text": f"A1:Z{ROWS_IN_A_SHEET}"})
        for number, column in enumerate(self._columns):
            sheet.set_column(number, number, column.width, self._styles[number])
            is_figure = "align" in _STYLES[column.style]
            sheet.write_string(
                0, number, column.header, self._book.figure_header if is_figure else self._book.header
            )
