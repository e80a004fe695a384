"""The sample's Delta table. Its second commit replaces a file, which stays behind as in a real table."""

import json
from collections.abc import Iterator
from datetime import date
from functools import partial
from random import Random

from catalog_gui.demo.people import customer
from catalog_gui.demo.writers import Row, SampleFile, json_lines_bytes, parquet_bytes, part_of

_FOLDER = "crm/customers"
_COMMITTED = 1_751_320_800_000  # The sample's last evening, in milliseconds.
_COLUMNS = (
    ("customer_id", "long", "Stays the same when an account is merged"),
    ("first_name", "string", None),
    ("last_name", "string", None),
    ("email", "string", "Confirmed at sign-up"),
    ("phone", "string", None),
    ("birth_date", "date", None),
    ("city", "string", None),
    ("newsletter", "boolean", "Has agreed to marketing e-mail"),
)
_KEPT = "part-00000-6f1c2a9e-41d7-4b0a-9c55-0e8d3b7a21f4-c000.snappy.parquet"
_REPLACED = "part-00001-b83e57d0-92ac-4e16-8f3b-c4a19d6e0752-c000.snappy.parquet"
_REPLACEMENT = "part-00000-d2a4f8c1-7e35-49b8-a6d0-5b9f13c8e467-c000.snappy.parquet"
_CUSTOMERS_IN = {_KEPT: range(5000, 5300), _REPLACED: range(5300, 5500), _REPLACEMENT: range(5300, 5600)}


def delta_files() -> Iterator[SampleFile]:
    for name in _CUSTOMERS_IN:
        datasets = () if name == _REPLACED else part_of("customers")
        yield SampleFile(f"{_FOLDER}/{name}", partial(_data_file, name), belongs_to=datasets)
    for version, commit in enumerate((_first_commit, _second_commit)):
        yield SampleFile(f"{_FOLDER}/_delta_log/{version:020}.json", commit)


def _data_file(name: str, random: Random, day: date) -> bytes:
    return parquet_bytes([customer(Random(number), number) for number in _CUSTOMERS_IN[name]])


def _first_commit(random: Random, day: date) -> bytes:
    fields = [
        {"name": name, "type": kind, "nullable": True, "metadata": {"comment": comment} if comment else {}}
        for name, kind, comment in _COLUMNS
    ]
    metadata = {
        "id": "0c9b7e52-3f6a-4d81-b2c4-8a5e1f90d736",
        "description": "Everyone who has an account in the web shop",
        "format": {"provider": "parquet", "options": {}},
        "schemaString": json.dumps({"type": "struct", "fields": fields}),
        "partitionColumns": [],
        "configuration": {},
        "createdTime": _COMMITTED,
    }
    protocol = {"minReaderVersion": 1, "minWriterVersion": 2}
    added = [_add(name, random, day) for name in (_KEPT, _REPLACED)]
    return json_lines_bytes([{"protocol": protocol}, {"metaData": metadata}, *added])


def _second_commit(random: Random, day: date) -> bytes:
    removed = {"remove": {"path": _REPLACED, "deletionTimestamp": _COMMITTED, "dataChange": True}}
    return json_lines_bytes([removed, _add(_REPLACEMENT, random, day)])


def _add(name: str, random: Random, day: date) -> Row:
    return {
        "add": {
            "path": name,
            "partitionValues": {},
            "size": len(_data_file(name, random, day)),
            "modificationTime": _COMMITTED,
            "dataChange": True,
            "stats": json.dumps({"numRecords": len(_CUSTOMERS_IN[name])}),
        }
    }
