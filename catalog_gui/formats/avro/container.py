"""Avro container files: the schema comes from the header, the row count from the blocks' headers.

The framing is read here because fastavro unpacks every block that it counts, and refuses a header whose
metadata is not text.
"""

import os
from functools import lru_cache
from typing import BinaryIO, NamedTuple

from catalog_gui.formats.avro.schema import avro_fields
from catalog_gui.formats.known import AVRO
from catalog_gui.formats.limits import MB, past_limit
from catalog_gui.formats.origin import ALONE, FileOrigin
from catalog_gui.formats.stored_schema import SCHEMAS_REMEMBERED, shared_schema
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Schema

_MAGIC = b"Obj\x01"
_SYNC_SIZE = 16
_FIRST_READ = 64 * 1024
_LONGEST_BLOCK_HEADER = 20
_MAX_BYTES_READ_WHOLE = 4 * MB  # One read, and every block is counted.
_MAX_BLOCKS_VISITED = 32  # In a larger file each block is a read of its own, and on S3 a request.
_MAX_HEADER_BYTES = 16 * MB
_MORE_BITS = 0x80  # In a byte of an integer.
_IMPOSSIBLE_COUNT = 2**40  # Of the rows in one block.
_CUT_SHORT = "its last Avro block is incomplete; the file may be cut short"
_DAMAGED_BLOCK = "one of its Avro blocks is damaged"


class AvroHeader(NamedTuple):
    metadata: dict[bytes, bytes]
    sync: bytes  # The marker that ends the header and each block.
    size: int


def read_avro(file: BinaryIO, origin: FileOrigin = ALONE) -> tuple[Table, ...]:
    file.seek(0)
    head = file.read(_FIRST_READ)
    header = read_header(file, head)
    schema = _schema(header.metadata.get(b"avro.schema", b""))
    size = len(head) if len(head) < _FIRST_READ else file.seek(0, os.SEEK_END)
    if len(head) < size <= _MAX_BYTES_READ_WHOLE:
        file.seek(len(head))
        head += file.read()
    rows, position = _count_rows(file, head, header, size)
    if position == size:
        return (Table(AVRO.name, schema, rows),)
    file.seek(size - _SYNC_SIZE)
    if file.read(_SYNC_SIZE) != header.sync:
        raise Unreadable(_CUT_SHORT)
    return (Table(AVRO.name, schema, row_estimate=rows * (size - header.size) // (position - header.size)),)


def read_header(file: BinaryIO, head: bytes) -> AvroHeader:
    """`head` is the start of the file, which is read on if the header is longer."""
    while head.startswith(_MAGIC):
        try:
            return _parse_header(head)
        except ValueError:
            break
        except IndexError:
            if len(head) >= _MAX_HEADER_BYTES:
                raise past_limit("Avro header", f"{_MAX_HEADER_BYTES // MB} MB") from None
            file.seek(len(head))
            more = file.read(min(7 * len(head), _MAX_HEADER_BYTES - len(head)))
            if not more:
                break
            head += more
    raise Unreadable("its Avro header is damaged; the file may be cut short")


def _parse_header(data: bytes) -> AvroHeader:
    metadata = {}
    count, position = _long(data, len(_MAGIC))
    while count:
        if count < 0:  # Then the size of these entries follows.
            _, position = _long(data, position)
        for _ in range(abs(count)):
            key, position = _sized(data, position)
            metadata[key], position = _sized(data, position)
        if len(metadata) < abs(count):
            raise ValueError("repeated keys")
        count, position = _long(data, position)
    end = position + _SYNC_SIZE
    if end > len(data):
        raise IndexError(end)
    return AvroHeader(metadata, data[position:end], end)


def _count_rows(file: BinaryIO, head: bytes, header: AvroHeader, size: int) -> tuple[int, int]:
    """The rows of as many blocks as are cheap to visit, and where the last of them ends."""
    rows = blocks = visits = 0
    position = header.size
    while position < size:
        # The marker before the block proves that the walk is in step.
        start, end = position - _SYNC_SIZE, position + _LONGEST_BLOCK_HEADER
        if min(end, size) <= len(head):
            opening = head[start:end]
        elif blocks and visits + (size - position) * blocks // (position - header.size) > _MAX_BLOCKS_VISITED:
            break
        else:
            visits += 1
            file.seek(start)
            opening = file.read(end - start)
        try:
            count, offset = _long(opening, _SYNC_SIZE)
            length, offset = _long(opening, offset)
        except (IndexError, ValueError):
            raise Unreadable(_CUT_SHORT if end > size else _DAMAGED_BLOCK) from None
        if not opening.startswith(header.sync) or count < 0 or length < 0 or count >= _IMPOSSIBLE_COUNT:
            raise Unreadable(_DAMAGED_BLOCK)
        rows, blocks, position = rows + count, blocks + 1, start + offset + length + _SYNC_SIZE
    if position > size:
        raise Unreadable(_CUT_SHORT)
    return rows, position


def _long(data: bytes, position: int) -> tuple[int, int]:
    """A zigzag integer of varying length, and the position after it."""
    value = 0
    for shift in range(0, 70, 7):
        byte = data[position]
        position += 1
        value |= (byte % _MORE_BITS) << shift
        if byte < _MORE_BITS:
            return (value >> 1) ^ -(value & 1), position
    raise ValueError("an integer of more than 64 bits")


def _sized(data: bytes, position: int) -> tuple[bytes, int]:
    length, start = _long(data, position)
    if length < 0:
        raise ValueError("a negative length")
    return data[start : start + length], start + length


@lru_cache(SCHEMAS_REMEMBERED)
def _schema(text: bytes) -> Schema:
    try:
        return shared_schema(avro_fields(text))
    except ValueError as error:
        raise Unreadable("the schema in its Avro header is not valid") from error
