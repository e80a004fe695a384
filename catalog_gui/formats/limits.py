"""What one file may cost. Each limit lies above what people really bring; docs/formats.md states them."""

from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FailureCode

KB = 1024
MB = 1024 * KB

SAMPLE_BYTES = 64 * KB  # Read from each end of a text file.
SAMPLE_STEP_BYTES = MB
MAX_SAMPLE_BYTES = 10 * MB  # After decompression, so it also bounds what a scan unpacks.
MAX_SAMPLE_PARTS = 1_000_000  # Cells, JSON values or XML tags: each costs far more than its bytes.
MAX_OUTLINE_BYTES = 128 * MB  # Of JSON or XML, when a scan reads it through to find all its lists.
RECORDS_OF_A_LATE_LIST = 500  # The sample of one that a classifier names, and that starts further on.
MAX_MARKUP_TABLES = 1_000
MAX_UNPACKED_BYTES = 128 * MB  # Of a compressed file in a binary format.
MAX_COLUMNS = 50_000  # Nested fields count too.
MAX_DEPTH = 100
MAX_VALUE_BYTES = 64 * MB  # One cell or record, when rows are read.

# A larger file that its format reads whole is not scanned again before its rows are read.
LARGEST_READ_TWICE_BYTES = 256 * KB
FIRST_BATCH_ROWS = 1_000  # Small, so that a preview appears at once.
BATCH_CELLS = 500_000


def past_limit(name: str, limit: str) -> Unreadable:
    return Unreadable(f"it is past the {name} limit of {limit}", code=FailureCode.PAST_LIMIT)


def check_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise past_limit("column", f"{MAX_COLUMNS:,}")


def too_deep() -> Unreadable:
    return past_limit("nesting", f"{MAX_DEPTH} levels")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise too_deep()


def value_too_large() -> Unreadable:
    return past_limit("single value", f"{MAX_VALUE_BYTES // MB} MB")
