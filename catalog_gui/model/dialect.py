"""How a file was parsed, so that preview, extract and exports need not sniff it again."""

from itertools import count

from catalog_gui.model.value import Variant


class DelimitedDialect(Variant, frozen=True, cache_hash=True, tag="delimited"):
    encoding: str = "ascii"  # An all-ASCII sample settles nothing about the rest of the file.
    compression: str | None = None  # gzip, bz2, xz, zstd or lz4
    delimiter: str = ","
    quote: str | None = '"'
    escape: str | None = None  # None when a quote is escaped by doubling it.
    skip_rows: int = 0  # Records above the header, empty ones included.
    header_rows: int = 1
    footer_rows: int = 0  # Totals and footnotes below the data.
    null_words: tuple[str, ...] = ()  # Those of the usual words for "no value" that the sample held.
    spellings: tuple[str, ...] = ()  # For each column, how it writes numbers or dates; "" is the plain way.
    padded: bool = False  # Spaces follow each delimiter, and are no part of the values.
    first_column: int = 0  # Columns to the left of the table.
    start_row: int = 0  # Of its titles, where another table lies above it.
    end_row: int | None = None  # Past its notes, where another table lies below it.
    stated_footer: int | None = None  # The filled rows that a classifier leaves out at the end.
    captions: tuple[int, ...] = ()  # The rows among the data that are none, counted as `skip_rows` does.
    cells: int = 0  # In a regular row, where that is not the number of columns.
    starts: tuple[int, ...] = ()  # In fixed-width text, where on a line each column begins.
    wrapped: bool = False  # Each line is quoted as a whole.
    # Where other cells lie beside it, only these cells of a row are its own, and `cells` counts those.
    start_column: int = 0
    end_column: int | None = None

    @property
    def first_record(self) -> int:
        """Its row, below the header and any total that opens the table."""
        return next(row for row in count(self.skip_rows + self.header_rows) if row not in self.captions)


class JsonDialect(Variant, frozen=True, cache_hash=True, tag="json"):
    encoding: str = "utf-8"
    compression: str | None = None
    # lines, array, wrapped, geojson, object, lists (one for each column), or pandas' split, columns or index
    layout: str = "lines"
    records: str | None = None  # The JSONPath of the records, when they lie under a wrapper.
    positional: bool = False  # Each record is an array of values, not an object.
    header_rows: int = 0  # 1 when the first such array holds the names.
    spellings: tuple[str, ...] = ()


class XmlDialect(Variant, frozen=True, cache_hash=True, tag="xml"):
    record_path: tuple[str, ...] = ()  # Element names from the root down to the repeating record.
    compression: str | None = None
    spellings: tuple[str, ...] = ()
    encoding: str = "utf-8"
    anywhere: bool = False  # Elements of the record's name are records at any depth.
    null_words: tuple[str, ...] = ()  # Those of the usual words for "no value" that a sample held.


class MarkupDialect(Variant, frozen=True, cache_hash=True, tag="markup"):
    """A table of a web page, or a sheet of Excel 2003's XML, as reporting tools save under `.xls`."""

    language: str = "html"  # html or spreadsheetml
    encoding: str = "utf-8"
    compression: str | None = None
    number: int = 0  # Of the table in the file, from 0.
    skip_rows: int = 0
    header_rows: int = 1
    footer_rows: int = 0
    first_column: int = 0
    spellings: tuple[str, ...] = ()
    start_row: int = 0
    end_row: int | None = None
    stated_footer: int | None = None
    captions: tuple[int, ...] = ()
    start_column: int = 0
    end_column: int | None = None


class SheetDialect(Variant, frozen=True, cache_hash=True, tag="sheet"):
    first_row: int = 0  # Of the header, from 0.
    first_column: int = 0
    header_rows: int = 1
    footer_rows: int = 0  # From the last row of data to the sheet's last filled row.
    spellings: tuple[str, ...] = ()
    last_row: int = 0  # Of the data.
    columns: tuple[int, ...] = ()  # Each field's column; empty when they simply follow the first.
    worksheet: str | None = None  # The sheet's own name, where it holds several tables.
    hidden: bool = False
    start_row: int = 0
    end_row: int | None = None
    captions: tuple[int, ...] = ()
    # Only of a large workbook, whose first rows are read without the rest.
    checksum: int | None = None  # Of the whole file, by which a swap shows.
    unmerged: bool = False  # No cell is merged down over rows of data.


Dialect = DelimitedDialect | JsonDialect | XmlDialect | MarkupDialect | SheetDialect
GridDialect = DelimitedDialect | MarkupDialect | SheetDialect  # Rows of cells, among which a header is found.


def header_start(dialect: GridDialect) -> int:
    return dialect.first_row if isinstance(dialect, SheetDialect) else dialect.skip_rows
