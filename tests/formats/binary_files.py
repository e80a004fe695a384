"""Random tables, the real writers of the self-describing formats, and ways to damage a file."""

import io
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import fastavro
import pyarrow as pa
from pyarrow import orc, parquet

from catalog_gui.formats.avro.container import read_avro
from catalog_gui.formats.avro.rows import avro_rows
from catalog_gui.formats.orc import orc_rows, read_orc
from catalog_gui.formats.parquet.reader import parquet_rows, read_parquet

# Each type, in Arrow and in Avro, and a random value of it.
SCALARS = {
    "boolean": (pa.bool_(), "boolean", lambda rng: rng.random() < 0.5),
    "integer": (pa.int64(), "long", lambda rng: rng.randint(-(2**63), 2**63 - 1)),
    "float": (pa.float64(), "double", lambda rng: rng.uniform(-1e9, 1e9)),
    "string": (pa.string(), "string", lambda rng: "".join(rng.choices("aé 漢\n", k=rng.randint(0, 6)))),
    "binary": (pa.binary(), "bytes", lambda rng: rng.randbytes(rng.randint(0, 6))),
    "decimal": (
        pa.decimal128(20, 3),
        {"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 3},
        lambda rng: Decimal(rng.randint(-(10**19), 10**19)).scaleb(-3),
    ),
    "date": (
        pa.date32(),
        {"type": "int", "logicalType": "date"},
        lambda rng: date(1900, 1, 1) + timedelta(rng.randint(0, 70_000)),
    ),
    "timestamp": (
        pa.timestamp("us", "UTC"),
        {"type": "long", "logicalType": "timestamp-micros"},
        lambda rng: datetime(1971, 1, 1, tzinfo=UTC) + timedelta(microseconds=rng.randint(0, 10**15)),
    ),
}
READERS = {
    "parquet": (read_parquet, parquet_rows),
    "orc": (read_orc, orc_rows),
    "avro": (read_avro, avro_rows),
}


def random_column(rng, depth=0):
    """Its outline (a type and its children's outlines), its Arrow and Avro types, and a maker of values."""
    kind = rng.choice([*SCALARS, *(["list", "map", "struct"] if depth < 3 else [])])
    if kind in SCALARS:
        children, (arrow, avro, make) = [], SCALARS[kind]
    else:
        outline, inner_arrow, inner_avro, inner = random_column(rng, depth + 1)
        children = [("string", []), outline] if kind == "map" else [outline]
        record = {
            "type": "record",
            "name": f"r{rng.getrandbits(60)}",
            "fields": [{"name": "x", "type": inner_avro}],
        }
        arrow, avro, make = {
            "list": (
                pa.list_(inner_arrow),
                {"type": "array", "items": inner_avro},
                lambda rng: [inner(rng) for _ in range(rng.randint(0, 3))],
            ),
            "map": (
                pa.map_(pa.string(), inner_arrow),
                {"type": "map", "values": inner_avro},
                lambda rng: {f"k{n}": inner(rng) for n in range(rng.randint(0, 3))},
            ),
            "struct": (pa.struct({"x": inner_arrow}), record, lambda rng: {"x": inner(rng)}),
        }[kind]
    return (kind, children), arrow, ["null", avro], lambda rng: None if rng.random() < 0.15 else make(rng)


def random_file(rng, file_format):
    """The file's bytes, the outline of each column, and the records."""
    columns = {f"c{n}": random_column(rng) for n in range(rng.randint(1, 6))}
    records = [
        {name: column[3](rng) for name, column in columns.items()} for _ in range(rng.choice([0, 1, 40, 300]))
    ]
    if file_format == "avro":
        codec = rng.choice(["null", "deflate", "snappy", "zstandard", "bzip2", "xz", "lz4"])
        fields = [{"name": name, "type": column[2]} for name, column in columns.items()]
        data = avro_bytes(fields, records, codec=codec, sync_interval=2000, sync_marker=rng.randbytes(16))
    else:
        table = pa.Table.from_pylist(
            records, pa.schema({name: column[1] for name, column in columns.items()})
        )
        if file_format == "orc":
            data = orc_bytes(table, compression=rng.choice(["uncompressed", "snappy", "zlib", "lz4", "zstd"]))
        else:
            codec = rng.choice(["none", "snappy", "gzip", "brotli", "lz4", "zstd"])
            data = parquet_bytes(
                table,
                compression=codec,
                row_group_size=100,
                store_schema=rng.random() < 0.5,
                use_compliant_nested_type=rng.random() < 0.5,
            )
    return data, [column[0] for column in columns.values()], records


def parquet_bytes(table, **options):
    file = io.BytesIO()
    parquet.write_table(table, file, **options)
    return file.getvalue()


def orc_bytes(table, **options):
    file = io.BytesIO()
    orc.write_table(table, file, **options)
    return file.getvalue()


def avro_bytes(fields, records, **options):
    file = io.BytesIO()
    schema = {"type": "record", "name": "Row", "fields": fields} if isinstance(fields, list) else fields
    fastavro.writer(file, schema, records, **options)
    return file.getvalue()


def table_of(file_format, data):
    (table,) = READERS[file_format][0](io.BytesIO(data))
    return table


def batches_of(file_format, data):
    return list(READERS[file_format][1](io.BytesIO(data), table_of(file_format, data)))


def records_of(file_format, data):
    return [
        row for batch in batches_of(file_format, data) for row in batch.to_pylist(maps_as_pydicts="strict")
    ]


def damaged(rng, data):
    if rng.random() < 0.3:
        return data[: rng.randrange(len(data))]
    changed = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        changed[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(changed)


class CountedFile(io.BytesIO):
    reads = bytes_read = 0

    def read(self, size=-1):
        data = super().read(size)
        self.reads += 1
        self.bytes_read += len(data)
        return data
