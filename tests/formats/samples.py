"""One small table in every format, from each format's real writer."""

import json
import sqlite3
from contextlib import closing

import dbf
import deltalake
import fastavro
import pandas as pd
import pyarrow as pa
import pyreadstat
from pyarrow import feather, orc, parquet
from pyiceberg.catalog.sql import SqlCatalog

from catalog_gui.formats.origin import FileOrigin
from catalog_gui.formats.registry import read_rows, read_tables
from catalog_gui.model.files import FileEntry
from catalog_gui.sources.registry import source_for

ROWS = [{"id": 1, "city": "Genève", "price": 2.5}, {"id": 2, "city": "Köln", "price": None}]
_TABLE = pa.Table.from_pylist(ROWS)


def database(path, script, rows=None):
    """`rows` maps statements to the parameters of each of their runs."""
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(script)
        for statement, parameters in (rows or {}).items():
            connection.executemany(statement, parameters)
    return path


def dbase_table(path, fields, rows, deleted=(), **options):
    table = dbf.Table(str(path), fields, **options)
    with table:
        for row in rows:
            table.append(row)
        for number in deleted:
            dbf.delete(table[number])
    return path


def _avro(path):
    types = {"id": "long", "city": "string", "price": ["null", "double"]}
    fields = [{"name": name, "type": each} for name, each in types.items()]
    with path.open("wb") as file:
        fastavro.writer(file, {"type": "record", "name": "shop", "fields": fields}, ROWS)


def _iceberg(path):
    location = f"file://{path.as_posix()}"  # pyiceberg takes a drive's letter only after two slashes.
    with SqlCatalog("test", uri="sqlite:///:memory:", warehouse=location) as catalog:
        catalog.create_namespace("n")
        catalog.create_table("n.shops", _TABLE.schema, location=location).append(_TABLE)


def _frame():
    return pd.DataFrame(ROWS)


_WRITERS = {
    "csv": (".csv", lambda path: _frame().to_csv(path, index=False)),
    "json": (".json", lambda path: path.write_text(json.dumps(ROWS))),
    "xml": (".xml", lambda path: _frame().to_xml(path, index=False)),
    "parquet": (".parquet", lambda path: parquet.write_table(_TABLE, path)),
    "orc": (".orc", lambda path: orc.write_table(_TABLE, path)),
    "avro": (".avro", _avro),
    "excel": (".xlsx", lambda path: _frame().to_excel(path, index=False)),
    "feather": (".feather", lambda path: feather.write_feather(_TABLE, path)),
    "sqlite": (
        ".db",
        lambda path: database(
            path,
            "CREATE TABLE shops (id INTEGER PRIMARY KEY, city TEXT, price REAL)",
            {"INSERT INTO shops VALUES (:id, :city, :price)": ROWS},
        ),
    ),
    "dbf": (
        ".dbf",
        lambda path: dbase_table(path, "id N(5,0); city C(20); price N(8,2)", ROWS, codepage="cp1252"),
    ),
    "spss": (".sav", lambda path: pyreadstat.write_sav(_frame(), path)),
    "stata": (".dta", lambda path: pyreadstat.write_dta(_frame(), path)),
    "sas": (".xpt", lambda path: pyreadstat.write_xport(_frame(), path)),
    "delta": ("", lambda path: deltalake.write_deltalake(path, _TABLE)),
    "iceberg": ("", _iceberg),
}


def write_sample(folder, format_name):
    """A format that has no writer here fails every test that goes through all formats."""
    suffix, write = _WRITERS[format_name]
    folder.mkdir(parents=True, exist_ok=True)
    write(folder / f"shops{suffix}")
    return folder / f"shops{suffix}"


def read_file(path, classifiers=()):
    """Each of the file's tables with its batches, read as a scan and then an extract would."""
    source = source_for(str(path.parent))
    entry = source.stat(FileEntry(path.name))
    with source.open(entry) as file:
        tables = read_tables(file, entry, classifiers, source)
        return [(table, list(read_rows(file, table, FileOrigin(entry, source)))) for table in tables]


def columns_of(batches):
    return {
        name: [value for batch in batches for value in batch[name].to_pylist()]
        for name in batches[0].schema.names
    }


def types_of(table):
    return {field.name: field.type for field in table.schema.fields}
