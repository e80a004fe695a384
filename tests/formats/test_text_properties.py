"""Random tables in random dialects come back, and damaged files raise nothing but Unreadable."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
from contextlib import suppress
from datetime import date, datetime, timedelta
from xml.etree import ElementTree

import pyarrow
import pytest

from catalog_gui.model.errors import Unreadable
from tests.formats.text_files import read, rows_of, tables_of

WORDS = ["oak", "Zürich", "a, b", "c;d", 'say "hi"', "two\nlines", "x|y", "O'Neil", "東京", '5" pipe', "a\tb"]
MAKERS = {
    "integer": lambda chance: chance.randint(-(10**6), 10**6),
    "float": lambda chance: chance.randint(-(10**6), 10**6) + chance.choice([0.5, 0.25]),
    "boolean": lambda chance: chance.random() < 0.5,
    "date": lambda chance: date(2024, chance.randint(1, 12), chance.randint(13, 28)),
    "timestamp": lambda chance: datetime(2024, 1, 13) + timedelta(seconds=chance.randrange(10**6)),
    "string": lambda chance: chance.choice(WORDS),
}
PACKERS = [bytes, bytes, gzip.compress, bz2.compress, lzma.compress]
PACKERS.append(lambda data: pyarrow.compress(data, "zstd", asbytes=True))


def random_table(chance):
    types = ["integer", *chance.choices(list(MAKERS), k=chance.randint(1, 7))]
    count = chance.choice([3, 10, 60, 6000] if chance.random() < 0.1 else [3, 10, 60])
    rows = [
        tuple(
            None if n and at and chance.random() < 0.1 else MAKERS[type](chance)
            for at, type in enumerate(types)
        )
        for n in range(count)
    ]
    return {f"field_{letter}": type for letter, type in zip("abcdefgh", types, strict=False)}, rows


def as_delimited(chance, fields, rows):
    delimiter = chance.choice(",;\t|")
    point = "," if delimiter != "," and chance.random() < 0.5 else "."
    day = chance.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
    spell = {float: lambda x: str(x).replace(".", point), date: lambda x: x.strftime(day)}
    spell[datetime] = lambda x: x.strftime(f"{day} %H:%M:%S")
    text = io.StringIO()
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    escaping = {"escapechar": "\\", "doublequote": False} if quoting and chance.random() < 0.4 else {}
    end = chance.choice(["\n", "\r\n"])
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=end, **escaping)
    writer.writerows(chance.choice([[], [], [["Monthly report"], []], [["# exported"]]]))
    writer.writerow(fields)
    writer.writerows([spell.get(type(cell), lambda x: x)(cell) for cell in row] for row in rows)
    writer.writerows(chance.choice([[], [], [[], ["Source: our own count"]]]))
    return text.getvalue()


def as_json(chance, fields, rows):
    records = [dict(zip(fields, row, strict=True)) for row in rows]
    options = {"default": str, "ensure_ascii": chance.random() < 0.5, "indent": chance.choice([None, 1])}
    if chance.random() < 0.4:
        return "\n".join(json.dumps(record, **options) for record in records)
    return json.dumps(chance.choice([records, {"total": 1, "data": records}]), **options)


def as_xml(chance, fields, rows):
    root = ElementTree.Element("export")
    for row in rows:
        record = ElementTree.SubElement(root, "record", field_a=str(row[0]))
        for name, cell in list(zip(fields, row, strict=True))[1:]:
            if cell is not None:
                ElementTree.SubElement(record, name).text = str(cell)
    if chance.random() < 0.5:
        ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode")


WRITERS = {"csv": as_delimited, "json": as_json, "xml": as_xml}
SEEDS = range(150)


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_random_table_in_a_random_dialect_comes_back(suffix):
    for seed in SEEDS:
        chance = random.Random(seed)
        fields, rows = random_table(chance)
        data = WRITERS[suffix](chance, fields, rows).encode(chance.choice(["utf-8", "utf-8-sig", "utf-16"]))
        found = read(chance.choice(PACKERS)(data), f"table.{suffix}")
        assert found == (" ".join(f"{name}:{type}" for name, type in fields.items()), rows), seed


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_damaged_file_is_read_or_refused(suffix):
    outcomes = set()
    for seed in SEEDS:
        chance = random.Random(seed)
        data = WRITERS[suffix](chance, *random_table(chance)).encode()
        data = bytearray(chance.choice(PACKERS)(data) if chance.random() < 0.3 else data)
        for _ in range(chance.randint(1, 4)):
            start = chance.randrange(len(data) + 1)
            noise = chance.choice(
                [b"", chance.randbytes(3), bytes(chance.choices(b'\0"\\\r\n,[]{}<>&', k=2))]
            )
            data[start : start + chance.choice([0, 1, 20, len(data)])] = noise
        outcome = "refused"
        with suppress(Unreadable):
            for table in tables_of(bytes(data), f"table.{suffix}"):
                assert table.row_count in (None, len(rows_of(bytes(data), table))), seed
            outcome = "read"
        outcomes.add(outcome)
    assert outcomes == {"read", "refused"}
