"""The positions of a data file's deleted rows: Delta's and Iceberg's bitmaps, and Iceberg's lists."""

import base64
import string
import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, BinaryIO

from pyroaring import BitMap64

from catalog_gui.lakehouse.table_files import open_named, reading_log_file
from catalog_gui.model.lakehouse import DeletionVector, LiveFile
from catalog_gui.sources.source import Source

if TYPE_CHECKING:
    import pyarrow as pa

_PORTABLE_BITMAP = (1681511377).to_bytes(4, "little")
_Z85 = string.digits + string.ascii_lowercase + string.ascii_uppercase + ".-:+=^!/*?&<>()[]{}@%$#"
_BASE85 = string.digits + string.ascii_uppercase + string.ascii_lowercase + "!#$%&()*+-;<=>?@^_`{|}~"


def z85_decoded(text: str) -> bytes:
    return base64.b85decode(text.translate(str.maketrans(_Z85, _BASE85)))


def deleted_positions(source: Source, file: LiveFile) -> BitMap64:
    positions = BitMap64()
    for deletes in file.deletes:
        if isinstance(deletes, DeletionVector):
            with reading_log_file(deletes.path or "with a deletion vector"):
                positions |= _bitmap(source, deletes)
        else:
            positions |= listed_positions(source, deletes.path, deletes.size)[deletes.target]
    return positions


def listed_positions(source: Source, path: str, size: int) -> defaultdict[str, BitMap64]:
    """What one of Iceberg's position delete files removes from each data file."""
    positions: defaultdict[str, BitMap64] = defaultdict(BitMap64)
    with reading_log_file(path), open_named(source, path, size) as file:
        for batch in stored_batches(file):
            for target, position in zip(
                batch["file_path"].to_pylist(), batch["pos"].to_pylist(), strict=True
            ):
                positions[target].add(position)
    return positions


def stored_batches(file: BinaryIO) -> "Iterator[pa.RecordBatch]":
    """The rows of a table's data or delete file, which Iceberg allows in any of three formats."""
    from catalog_gui.formats import orc
    from catalog_gui.formats.avro import rows as avro_rows
    from catalog_gui.formats.parquet import reader as parquet

    magic = file.read(3)
    return {b"ORC": orc.stored_batches, b"Obj": avro_rows.stored_batches}.get(magic, parquet.stored_batches)(
        file
    )


def _bitmap(source: Source, vector: DeletionVector) -> BitMap64:
    if vector.inline:
        data = z85_decoded(vector.inline)[: vector.size]
    else:
        with open_named(source, vector.path, 0) as file:
            file.seek(vector.offset + 4)
            data, checksum = file.read(vector.size), file.read(4)
        if zlib.crc32(data).to_bytes(4, "big") != checksum:
            raise ValueError("wrong checksum")
    if not data.startswith(_PORTABLE_BITMAP):
        raise ValueError("not a portable Roaring bitmap")
    return BitMap64.deserialize(data[len(_PORTABLE_BITMAP) :])
