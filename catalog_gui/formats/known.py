"""The table of formats. It imports no reader, so any package may consult it."""

from catalog_gui.model.files import Format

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
    pandas=(
        'part = pd.read_parquet(source, dtype_backend="pyarrow", to_pandas_kwargs={"ignore_metadata": True})'
    ),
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
    pandas='part = pd.read_orc(source, dtype_backend="pyarrow")',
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
    rows="avro.rows:avro_rows",
    in_lakehouses=True,
    pandas="part = pd.DataFrame(fastavro.reader(source))",
    pandas_module="fastavro",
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
FEATHER = Format(
    name="feather",
    title="Feather",
    icon="feather",
    color=6,
    media_type="application/vnd.apache.arrow.file",
    suffixes=("feather", "arrow", "arrows"),
    shared_suffixes=("ipc",),
    magic=rb"ARROW1\0\0|FEA1\0|\xff{4}...\0[\x04-\x18]\0\0\0",  # The last is a stream.
    read="arrow.feather:read_feather",
    rows="arrow.feather:feather_rows",
    pandas=(
        'is_file = source.getvalue().startswith((b"ARROW1", b"FEA1"))\n'
        "stream = None if is_file else pyarrow.ipc.open_stream(source)\n"
        "table = pyarrow.feather.read_table(source) if is_file else stream.read_all()\n"
        "part = table.to_pandas(ignore_metadata=True, types_mapper=pd.ArrowDtype)"
    ),
    pandas_module="pyarrow.feather",
)
SQLITE = Format(
    name="sqlite",
    title="SQLite",
    icon="database-outline",
    color=1,
    media_type="application/vnd.sqlite3",
    suffixes=("sqlite", "sqlite3", "gpkg"),
    shared_suffixes=("db", "db3"),
    magic=rb"SQLite format 3\0",
    companions=("-wal", "-journal"),
    read="sqlite.tables:read_sqlite",
    rows="sqlite.rows:sqlite_rows",
    several_tables=True,
    read_whole=True,
    pandas=(
        'database = sqlite3.connect(file.as_uri() + "?mode=ro", uri=True)\n'
        'part = pd.read_sql_query({query}, database, dtype_backend="numpy_nullable")\n'
        "database.close()"
    ),
    pandas_module="sqlite3",
    pandas_needs_a_file=True,
)
DBASE = Format(
    name="dbf",
    title="dBase",
    icon="card-text-outline",
    color=5,
    media_type="application/vnd.dbf",
    suffixes=("dbf",),
    companions=(".cpg", ".dbt", ".fpt"),
    read="dbase.header:read_dbase",
    rows="dbase.rows:dbase_rows",
    pandas=(
        "table = dbfread.DBF(str(file), encoding={encoding}, recfactory=lambda row: [v for _, v in row])\n"
        'part = pd.DataFrame(table, columns=table.field_names).drop(columns="_NullFlags", errors="ignore")'
    ),
    pandas_module="dbfread",
    pandas_needs_a_file=True,
)
SPSS = Format(
    name="spss",
    title="SPSS",
    icon="chart-bell-curve",
    color=5,
    suffixes=("zsav",),
    shared_suffixes=("sav", "por"),
    magic=rb"\$FL[23]@\(#\)|ASCII SPSS PORT FILE|\xc1\xe2\xc3\xc9\xc9@\xe2\xd7\xe2\xe2",
    read="statistics.tables:read_spss",
    rows="statistics.rows:statistics_rows",
    pandas=(
        'is_portable = not source.getvalue().startswith(b"$FL")\n'
        "reader = pyreadstat.read_por if is_portable else pyreadstat.read_sav\n"
        "part, _ = reader(source) if is_portable else reader(source, encoding={encoding})"
    ),
    pandas_module="pyreadstat",
)
STATA = Format(
    name="stata",
    title="Stata",
    icon="chart-scatter-plot",
    color=3,
    shared_suffixes=("dta",),
    magic=rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0",  # Before Stata 13: the version and the byte order.
    read="statistics.tables:read_stata",
    rows="statistics.rows:statistics_rows",
    pandas="part, _ = pyreadstat.read_dta(source, encoding={encoding})",
    pandas_module="pyreadstat",
)
SAS = Format(
    name="sas",
    title="SAS",
    icon="chart-histogram",
    color=7,
    suffixes=("sas7bdat",),
    shared_suffixes=("xpt",),
    magic=rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB",
    companions=(".sas7bcat",),
    read="statistics.tables:read_sas",
    rows="statistics.rows:statistics_rows",
    pandas=(
        'is_transport = source.getvalue().startswith(b"HEADER")\n'
        "reader = pyreadstat.read_xport if is_transport else pyreadstat.read_sas7bdat\n"
        "part, _ = reader(source, encoding={encoding})"
    ),
    pandas_module="pyreadstat",
)
DELTA = Format(name="delta", title="Delta", icon="delta", color=7, spark_package="Delta Lake")
ICEBERG = Format(
    name="iceberg", title="Iceberg", icon="snowflake", color=7, spark_package="the Iceberg runtime"
)

FORMATS = {
    each.name: each
    for each in (
        *(CSV, JSON, XML, PARQUET, ORC, AVRO, EXCEL, FEATHER),
        *(SQLITE, DBASE, SPSS, STATA, SAS, DELTA, ICEBERG),
    )
}

BY_SUFFIX = {suffix: each for each in FORMATS.values() for suffix in each.suffixes}
FORMAT_SUFFIXES = frozenset(BY_SUFFIX).union(*(each.shared_suffixes for each in FORMATS.values()))
_COMPANIONS = [end for each in FORMATS.values() for end in each.companions]
COMPANION_ENDS = (*_COMPANIONS, *map(str.upper, _COMPANIONS))
