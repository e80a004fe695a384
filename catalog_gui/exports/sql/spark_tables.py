"""Tables over Spark's own readers. Through Hive's, Spark would take a CSV file's header for a row."""

from catalog_gui.exports.batches import Batch
from catalog_gui.exports.request import Inexpressible, Rendering, Request
from catalog_gui.exports.sql.external_tables import StorageClauses, TableEngine, one_csv_dialect, table_script
from catalog_gui.exports.sql.hive_columns import literal
from catalog_gui.formats.known import AVRO, JSON
from catalog_gui.model.dataset import Dataset
from catalog_gui.sources.source import Scheme


def render(request: Request) -> Rendering:
    return table_script(request, TableEngine("Spark", "Spark tables", _prefix, "input_file_name()", _storage))


def _prefix(scheme: Scheme) -> str:
    return scheme.spark_prefix or scheme.hive_prefix  # A bare path would be sought on the cluster's disks.


def _storage(dataset: Dataset, batches: list[Batch]) -> StorageClauses:
    if dataset.format == AVRO.name:  # Spark's own reader for it is not among those that it comes with.
        return StorageClauses(before_location=f"STORED AS {AVRO.hive}")
    options = {"mode": "FAILFAST"} if dataset.format == JSON.name else {}
    if dialect := one_csv_dialect(batches, "Spark"):
        if dialect.first_record > min(dialect.header_rows, 1):
            raise Inexpressible("more than one line stands above its rows, and Spark can skip only one")
        options = {
            "header": "true" if dialect.header_rows else "false",
            "sep": dialect.delimiter,
            "quote": dialect.quote or "",
            "escape": dialect.escape or dialect.quote or "",
            "ignoreLeadingWhiteSpace": "true" if dialect.padded else "false",
            "multiLine": "true",
        }
    listed = ", ".join(f"{key} = {literal(value)}" for key, value in options.items())
    return StorageClauses(f"USING {dataset.format}" + (f"\nOPTIONS ({listed})" if listed else ""))
