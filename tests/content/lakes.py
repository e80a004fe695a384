import pyarrow as pa
import pyarrow.parquet as pq

ROWS_AROUND = 12_000  # Enough to put the middle of a file outside the scan's sample.


def write_parquet(write, path, **columns):
    pq.write_table(pa.table(columns), write(path))


def with_a_surprise(usual, surprise):
    """The values of a large file, and its text, with one odd value in the middle."""
    values = [usual] * ROWS_AROUND + [surprise] + [usual] * ROWS_AROUND
    lines = (f"{n},some words that make the file large,{value}\n" for n, value in enumerate(values))
    return values, "id,note,value\n" + "".join(lines)
