"""Lakes that are already read, so that grouping is tested without a disk."""

import random
import string
import uuid
from datetime import date, timedelta

from catalog_gui.detection.group import group
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.files import EMPTY, Failure, FailureKind, FileEntry, Reading, Table
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.model.settings import Settings

ORDERS = "order_id:integer customer amount:float placed:date"
CUSTOMERS = "customer_id:integer name city joined:date"
PRODUCTS = "sku title price:float in_stock:boolean"
CLICKS = "session page millis:integer referrer"
READINGS = "taken:timestamp celsius:float humidity:float"
CODES = "code name"

CORRUPT = Failure(FailureKind.UNREADABLE, "it is cut short")
PROSE = Failure(FailureKind.NOT_DATA, "it is prose")
_FORMATS = {"parquet": "parquet", "orc": "orc", "avro": "avro", "xml": "xml", "xlsx": "excel"}
_FORMATS |= {"json": "json", "jsonl": "json"}
_FAR_AHEAD = 4 * 10**18


def schema(columns):
    """`id:integer name`, or a number for that many columns without a header."""
    if isinstance(columns, int):
        names = [f"column_{number}" for number in range(1, columns + 1)]
        return Schema(tuple(Field(name, "", FieldType.INTEGER, "number") for name in names), has_names=False)
    typed = (column.partition(":") for column in columns.split())
    return Schema(
        tuple(Field(name, name, FieldType(kind or "string"), kind, False) for name, _, kind in typed)
    )


def table(columns, format="csv", rows=3, **details):
    return Table(format, schema(columns), rows, **details)


def lone_object(columns):
    return table(columns, "json", 1, lone_object=True)


def reading(path, content):
    """The content is columns, a table, a failure, or a workbook's columns by sheet."""
    steps = tuple(step.encode() for step in path.split("!/")) if "!/" in path else ()
    entry = FileEntry(path, 0 if content == EMPTY else 100, _FAR_AHEAD, steps)
    if isinstance(content, Failure):
        return Reading(entry, failure=content)
    if isinstance(content, Table):
        return Reading(entry, (content,))
    if isinstance(content, dict):
        return Reading(
            entry, tuple(table(columns, "excel", sheet=sheet) for sheet, columns in content.items())
        )
    suffixes = path.rpartition("/")[2].lower().split(".")[1:]
    format = next((_FORMATS[suffix] for suffix in suffixes if suffix in _FORMATS), "csv")
    return Reading(entry, (table(content, format, sheet="Sheet1" if format == "excel" else None),))


def inventory(files, **details):
    return Inventory("lake", readings=tuple(reading(*file) for file in files.items()), **details)


def grouping(files, settings=None, **changes):
    return group(inventory(files), settings or Settings(**changes))


def catalog(files, settings=None, **details):
    settings = settings or Settings()
    found = group(inventory(files, **details), settings)
    return Catalog(
        roots=(Root(settings=settings),),
        datasets=found.datasets,
        unassigned=found.unassigned,
        findings=found.findings,
    )


def files_by_name(found):
    assert len({dataset.name for dataset in found.datasets}) == len(found.datasets)
    return {dataset.name: dataset.files for dataset in found.datasets}


def alike(columns, *paths):
    return dict.fromkeys(paths, columns)


def days(count, start="2024-03-01", step=1):
    return [date.fromisoformat(start) + timedelta(step * number) for number in range(count)]


def ids(count, length, alphabet=string.ascii_letters + string.digits, seed=1):
    chance = random.Random(seed)
    return ["".join(chance.choices(alphabet, k=length)) for _ in range(count)]


def hashes(count, length, seed=1):
    return ids(count, length, "0123456789abcdef", seed)


def uuids(count, seed=1):
    return [str(uuid.UUID(text)) for text in hashes(count, 32, seed)]
