"""The PySpark code that reads a dataset with Spark's own readers."""

import re

from catalog_gui.exports.batches import Batch, BatchColumn, batches_of, require_one_format
from catalog_gui.exports.code.python_source import call, code_of
from catalog_gui.exports.globs import exact_glob
from catalog_gui.exports.layouts import require_plain_rows
from catalog_gui.exports.locations import address, plain_path, scheme
from catalog_gui.exports.partition_columns import PartitionColumn, folder_columns, keys_left_out
from catalog_gui.exports.request import Inexpressible
from catalog_gui.exports.sql.hive_columns import quoted
from catalog_gui.formats.known import AVRO, FORMATS, ORC, PARQUET
from catalog_gui.formats.values import spellings
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.dialect import DelimitedDialect, JsonDialect
from catalog_gui.model.schema import FieldType

_FITS_A_FLOAT = "(?!-?[0.]*+(?:[.]?[0-9]){17}[.0-9]*[1-9]0*$)"  # No 18th digit, unless it has an exponent.
_CSV_TYPES = {
    FieldType.INTEGER: "BIGINT",
    FieldType.FLOAT: "DOUBLE",
    FieldType.STRING: "STRING",
    FieldType.NULL: "STRING",
    FieldType.DATE: "DATE",
    FieldType.TIMESTAMP: "TIMESTAMP",
}


def spark_lines(catalog: Catalog, dataset: Dataset) -> list[str]:
    """Raises Inexpressible where Spark would not give the rows that a scan sees."""
    root, package = catalog.root_of(dataset), FORMATS[dataset.format].spark_package
    lines = [f"# The session needs {package}."] if package else []
    reader = f"spark.read.format({code_of(dataset.format)})"
    if dataset.log:
        # Given only an Iceberg table's folder, Spark would pick a version by rules of its own.
        place = _place(root, dataset.log.metadata_file or dataset.folder)
        return [*lines, f"df = {reader}.load({code_of(_no_glob(place))})"]
    batches = batches_of(dataset)
    require_one_format(dataset, batches)
    paths = [plain_path(member.entry) for batch in batches for member in batch.members]
    if any(path.rpartition("/")[2].startswith(("_", ".")) or ":" in path for path in paths):
        raise Inexpressible("Spark passes over files with names such as its own")
    glob = exact_glob(catalog, root, paths)
    files = _place(root, glob) if glob else [_no_glob(_place(root, path)) for path in paths]
    lines += [
        f"files = {code_of(files)}",
        f"df = {call(f'{reader}.load', 'files', indent='', **_options(dataset, batches))}",
    ]
    if isinstance(batches[0].dialect, DelimitedDialect) and batches[0].sampled:
        lines += _checked_casts(batches[0])
    partitions = folder_columns(dataset)
    lines += [f"df = df.withColumn({code_of(each.key)}, {_partition_value(each)})" for each in partitions]
    if remark := keys_left_out(dataset, partitions, "Spark's input_file_name()"):
        lines.append(f"# {' '.join(remark.split())}")
    return lines


def _options(dataset: Dataset, batches: list[Batch]) -> dict[str, object]:
    names = [field.name for field in dataset.fields]
    columns = [column for batch in batches for column in batch.columns]
    if len(set(map(str.lower, names))) < len(names):
        raise Inexpressible("Spark can't tell its column names apart")
    for batch in batches:
        suffix = {None: "", "gzip": ".gz", "bz2": ".bz2"}.get(batch.compression)
        if suffix is None or not all(member.entry.path.endswith(suffix) for member in batch.members):
            raise Inexpressible("Spark tells compression by a file's suffix")
    dialect = batches[0].dialect
    if isinstance(dialect, DelimitedDialect):
        return _csv_options(batches, dialect)
    if any(
        not c.field
        or (dialect and c.stored.type is FieldType.DECIMAL)
        or c.stored.physical_name != c.field.name
        or (not dialect and c.stored.type is not c.field.type)
        for c in columns
    ):
        raise Inexpressible("its files differ in the names or types of columns")
    if dataset.format in (PARQUET.name, ORC.name):
        return {"mergeSchema": len(batches) > 1 or None, "recursiveFileLookup": True}
    layouts = {
        (b.dialect.layout, b.dialect.positional, b.encoding)
        for b in batches
        if isinstance(b.dialect, JsonDialect)
    }
    if layouts in ({("lines", False, "utf-8")}, {("array", False, "utf-8")}):
        return {"multiLine": layouts.pop()[0] == "array", "mode": "FAILFAST", "recursiveFileLookup": True}
    if dataset.format == AVRO.name and len(batches) == 1:
        return {"ignoreExtension": True, "recursiveFileLookup": True}
    raise Inexpressible("Spark has no reader for its layout")


def _csv_options(batches: list[Batch], dialect: DelimitedDialect) -> dict[str, object]:
    require_plain_rows(batches, "Spark")
    batch = batches[0]
    is_plain = not (dialect.skip_rows or dialect.footer_rows or dialect.first_column or dialect.padded)
    typed = all(c.field and c.type in _CSV_TYPES and _is_plain(c) for c in batch.columns)
    seen_nulls = any(
        getattr(member.table.dialect, "null_words", ()) for member in batch.members if member.table
    )
    if (
        len(batches) > 1
        or dialect.header_rows > 1
        or seen_nulls
        or batch.encoding != "utf-8"
        or not (is_plain and typed)
    ):
        raise Inexpressible("Spark's CSV reader can't follow its layout")
    return {
        "schema": ", ".join(
            f"{quoted(c.field.name)} {'STRING' if batch.sampled else _CSV_TYPES[c.type]}"
            for c in batch.columns
            if c.field
        ),
        "header": bool(dialect.header_rows),
        "sep": dialect.delimiter,
        "quote": dialect.quote or "",
        "escape": dialect.escape or dialect.quote,
        "multiLine": True,
        "mode": "FAILFAST",
        "recursiveFileLookup": True,
    }


def _is_plain(column: BatchColumn) -> bool:
    """Spark's own parsers read it as we do."""
    if column.type is FieldType.STRING:
        return not column.spelling.formulas
    return str(column.spelling) in ("", spellings.ZONED, spellings.PRESUMED_POINT)


def _checked_casts(batch: Batch) -> list[str]:
    """Beyond a sample, Spark's reader would drop a code's zeros or a date's time in silence."""
    lines = []
    for column in batch.columns:
        if column.field and _CSV_TYPES[column.type] != "STRING":
            expression = (
                _FITS_A_FLOAT * (column.type is FieldType.FLOAT) + f"(?:{column.number_expression})"
                if column.type in spellings.NUMBERS
                else spellings.moment_to_the_microsecond(column.type, column.spelling.form)
            )
            arguments = map(
                code_of, (quoted(column.field.name), f"^(?:{expression})$", _CSV_TYPES[column.type])
            )
            lines.append(f"df = df.withColumn({code_of(column.field.name)}, fitting({', '.join(arguments)}))")
    return lines


def _partition_value(column: PartitionColumn) -> str:
    if not column.depth:
        raise Inexpressible("its partition values are not plain in its paths")
    # The file's name comes as a URL, in which a plus stands for itself.
    name = f'F.element_at(F.split(F.input_file_name(), "/"), -{column.depth})'
    value = f'F.url_decode(F.regexp_replace({name}, "[+]", "%2B"))' if not column.is_number else name
    value += f".substr({len(column.prefix) + 1}, 1024)" if column.prefix else ""
    return f'{value}.cast("int")' if column.is_number else value


def _place(root: Root, path: str) -> str:
    return address(root, path, scheme(root).spark_prefix)


def _no_glob(path: str) -> str:
    return re.sub(r"[*?\[\]{}\\]", r"\\\g<0>", path)
