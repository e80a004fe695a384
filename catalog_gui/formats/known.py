"""The table of formats. It imports no reader, so any package may consult it."""

from catalog_gui.model.format import Format

CSV = Format(
    name="csv",
    title="CSV",
    icon="table-large",
    color=4,
    media_type="text/csv",
    suffixes=("csv", "tsv", "psv", "tab"),
    shared_suffixes=("txt", "dat", "log"),
    typed_by_values=True,
)
JSON_LINES_SUFFIXES = ("jsonl", "ndjson", "jsonlines", "ldjson")
JSON = Format(
    name="json",
    title="JSON",
    icon="code-json",
    color=1,
    media_type="application/json",
    suffixes=("json", "geojson", *JSON_LINES_SUFFIXES),
    typed_by_values=True,
    sparse=True,
)
XML = Format(
    name="xml",
    title="XML",
    icon="xml",
    color=5,
    media_type="application/xml",
    suffixes=("xml",),
    typed_by_values=True,
    sparse=True,
)
PARQUET = Format(
    name="parquet",
    title="Parquet",
    icon="view-column-outline",
    color=0,
    media_type="application/vnd.apache.parquet",
    suffixes=("parquet", "parq", "pq"),
    # Text may start with "PAR1" or "ORC" too, but no control byte follows it.
    magic=rb"PAR[1E][^\n]{0,15}?[\0-\x08\x0e-\x19]",
    read="parquet.reader:read_parquet",
    rows="parquet.reader:parquet_rows",
    in_lakehouses=True,
    pandas='pd.read_parquet(source, dtype_backend="pyarrow", to_pandas_kwargs={"ignore_metadata": True})',
    hive="PARQUET",
)
ORC = Format(
    name="orc",
    title="ORC",
    icon="table-column",
    color=6,
    suffixes=("orc",),
    magic=rb"ORC(?:\n|[^\n]{0,15}?)[\0\x02-\x08\x0e-\x19]",
    read="orc:read_orc",
    rows="orc:orc_rows",
    in_lakehouses=True,
    pandas='pd.read_orc(source, dtype_backend="pyarrow")',
    hive="ORC",
)
AVRO = Format(
    name="avro",
    title="Avro",
    icon="table-row",
    color=3,
    suffixes=("avro",),
    magic=rb"Obj\x01[^ -~]",
    read="avro.container:read_avro",
    rows="avro.container:avro_rows",
    in_lakehouses=True,
    pandas="pd.DataFrame(fastavro.reader(source))",
    hive="AVRO",
    spark_package="spark-avro",
)
EXCEL = Format(
    name="excel",
    title="Excel",
    icon="microsoft-excel",
    color=2,
    suffixes=("xlsx", "xlsm", "xls", "xlsb", "ods"),
    magic=rb"PK\x03\x04|PK\x05\x06|\xd0\xcf\x11\xe0|\x09[\0\x02\x04\x08][\x04\x06\x08\x10]\0\0",
    read="excel.workbook:workbook_tables",
    rows="excel.workbook:workbook_rows",
    table_word="sheet",
    several_tables=True,
    typed_by_values=True,
    read_whole=True,
)
DELTA = Format(name="delta", title="Delta", icon="delta", color=7, spark_package="Delta Lake")
ICEBERG = Format(
    name="iceberg", title="Iceberg", icon="snowflake", color=7, spark_package="the Iceberg runtime"
)

FORMATS = {each.name: each for each in (CSV, JSON, XML, PARQUET, ORC, AVRO, EXCEL, DELTA, ICEBERG)}

BY_SUFFIX = {suffix: each for each in FORMATS.values() for suffix in each.suffixes}
FORMAT_SUFFIXES = frozenset(BY_SUFFIX).union(*(each.shared_suffixes for each in FORMATS.values()))
_COMPANIONS = [end for each in FORMATS.values() for end in each.companions]
COMPANION_ENDS = (*_COMPANIONS, *map(str.upper, _COMPANIONS))
