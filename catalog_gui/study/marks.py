"""Short digests that tell whether a result still holds."""

import hashlib

import msgspec

from catalog_gui.model.dataset import Dataset

_ENCODER = msgspec.msgpack.Encoder(order="deterministic")


def digest(value: object) -> str:
    return hashlib.blake2b(_ENCODER.encode(value), digest_size=8).hexdigest()


def mark_of(scanned: Dataset) -> str:
    """Changes with the dataset's files, and with how they are read. No cell value goes into it."""
    members = [
        (each.entry, each.copy_of, table and (table.sheet, table.row_count, table.withheld, table.dialect))
        for each in scanned.members
        for table in (each.table,)
    ]
    fields = [(field.name, field.type) for field in scanned.found_fields or scanned.fields]
    return digest((members, fields, scanned.snapshots, scanned.row_count))
