"""CREATE EXTERNAL TABLE for Hive and Athena."""

from catalog_gui.exports.batches import Batch
from catalog_gui.exports.request import Inexpressible, Rendering, Request
from catalog_gui.exports.sql.external_tables import StorageClauses, TableEngine, one_csv_dialect, table_script
from catalog_gui.exports.sql.hive_columns import literal
from catalog_gui.formats.known import FORMATS, JSON
from catalog_gui.model.dataset import Dataset

_CSV_READER = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde'"
_JSON_READER = "ROW FORMAT SERDE 'org.apache.hive.hcatalog.data.JsonSerDe'"


def render(request: Request) -> Rendering:
    path_column = 'INPUT__FILE__NAME in Hive, or "$path" in Athena'
    title = "Hive or Athena tables (Spark has an export of its own)"
    return table_script(
        request, TableEngine("Hive", title, lambda each: each.hive_prefix, path_column, _storage)
    )


def _storage(dataset: Dataset, batches: list[Batch]) -> StorageClauses:
    if dataset.format == JSON.name:
        return StorageClauses(before_location=f"{_JSON_READER}\nSTORED AS TEXTFILE")
    if not (dialect := one_csv_dialect(batches, "Hive")):
        return StorageClauses(before_location=f"STORED AS {FORMATS[dataset.format].hive}")
    if any(member.table and member.table.has_stray_lines for member in dataset.current_members):
        raise Inexpressible(
            "it has empty lines or values with a line break, and Hive takes each line for a row"
        )
    # The reader can't do without a quote and an escape, so characters that text doesn't hold stand in.
    marks = {
        "separatorChar": dialect.delimiter,
        "quoteChar": dialect.quote or "\b",
        "escapeChar": dialect.escape or "\0",
    }
    options = ", ".join(f"'{key}' = {literal(mark)}" for key, mark in marks.items())
    skipped = dialect.first_record
    return StorageClauses(
        before_location=f"{_CSV_READER}\nWITH SERDEPROPERTIES ({options})\nSTORED AS TEXTFILE",
        after_location=f"TBLPROPERTIES ('skip.header.line.count' = '{skipped}')" if skipped else "",
    )
