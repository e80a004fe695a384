"""The rows of a statistics file. A code that the file declares to mean "missing" is no value."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

from catalog_gui.formats.arrow.rows import BATCH_BYTES, BATCH_ROWS, CHANGED
from catalog_gui.formats.known import FORMATS, SAS, SPSS, STATA
from catalog_gui.formats.limits import FIRST_BATCH_ROWS, MB
from catalog_gui.formats.origin import ALONE, FileOrigin
from catalog_gui.formats.statistics.library import AS_BYTES, StatisticsFile, WrongEncoding, redecoded
from catalog_gui.formats.statistics.tables import code_text
from catalog_gui.formats.text.encoding import ASCII, guessed_encoding
from catalog_gui.formats.treatment import Treatment, report
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.schema import Field, FieldType

# The library can't go on where it stopped, and passes over the earlier rows of a compressed file again. So it
# is asked for many batches at a time.
_BYTES_OF_A_READ = 128 * MB
_BYTES_AROUND_A_TEXT = 56
_GROWTH = 8
_SECOND, _DAY = 10**6, 86_400 * 10**6  # In microseconds.
_CLOCKS = {  # The first day, and the units of a date and of a time.
    SPSS.name: (date(1582, 10, 14), _SECOND, _SECOND),
    STATA.name: (date(1960, 1, 1), _DAY, _SECOND // 1000),
    SAS.name: (date(1960, 1, 1), _DAY, _SECOND),
}
_UNIX_EPOCH = date(1970, 1, 1)
_FIRST_MOMENT, _END_OF_MOMENTS = (
    (date.min - _UNIX_EPOCH).days * _DAY,
    ((date.max - _UNIX_EPOCH).days + 1) * _DAY,
)


def statistics_rows(file: BinaryIO, table: Table, origin: FileOrigin = ALONE) -> Iterator[pa.RecordBatch]:
    member = _member(StatisticsFile(file, FORMATS[table.format]), table.sheet)
    fields, done, count = table.schema.fields, 0, FIRST_BATCH_ROWS
    while True:
        frame, metadata, encoding = _frame(member, table.encoding, row_offset=done, row_limit=count)
        names = metadata.column_names
        if [redecoded(name, encoding) for name in names] != [field.physical_name for field in fields]:
            raise Unreadable(CHANGED)
        arrays = [
            _array(frame[name], field, table.format, metadata.missing_ranges.get(name, ()), encoding)
            for name, field in zip(names, fields, strict=True)
        ]
        batch = pa.RecordBatch.from_arrays(arrays, [field.name for field in fields])
        del frame
        row_size = max(batch.nbytes // max(len(batch), 1), 1)
        step = min(max(BATCH_BYTES // row_size, 1), BATCH_ROWS)
        yield from (batch.slice(start, step) for start in range(0, len(batch), step))
        done += len(batch)
        if len(batch) < count:
            return
        row_size += _BYTES_AROUND_A_TEXT * sum(field.type is FieldType.STRING for field in fields)
        count = min(max(_BYTES_OF_A_READ // row_size, 1), _GROWTH * count)


def _member(whole: StatisticsFile, name: str | None) -> StatisticsFile:
    for member in whole.members():
        if name is None and member is whole:
            return member
        if name and member.read(AS_BYTES, metadataonly=True, output_format="dict")[1].table_name == name:
            return member
    raise Unreadable(CHANGED)


def _frame(file: StatisticsFile, encoding: str | None, **rows: int) -> tuple[Any, Any, str | None]:
    """With the encoding of text that came `AS_BYTES`, as it does once a value breaks the stated one."""
    if encoding is None:
        with suppress(WrongEncoding):
            return *file.read(None, **rows), None
    frame, metadata = file.read(AS_BYTES, **rows)
    if encoding in (None, ASCII):
        texts = (text for name in frame for text in frame[name].unique() if isinstance(text, str))
        telling = "\n".join(text for text in texts if not text.isascii())
        encoding = guessed_encoding(telling.encode(AS_BYTES, "replace"), whole=True).name
    return frame, metadata, encoding


def _array(column: Any, field: Field, format_name: str, missing: Any, encoding: str | None) -> pa.Array:
    if field.type is FieldType.STRING:
        texts = column.to_numpy(object, na_value="")
        absent = _declared_missing(texts, missing, field) | (texts == "")
        return pa.array(
            [redecoded(text, encoding) for text in texts] if encoding else texts, pa.string(), absent
        )
    values = column.to_numpy()
    if values.dtype.kind == "O":  # Stata and SAS have missing values with a letter, such as .a.
        is_letter = np.array([isinstance(value, str) for value in values], bool)
        for letter, count in Counter(values[is_letter]).items():
            report(Treatment.MISSING, count, column=field.name, mark=f".{letter}")
        values = np.where(is_letter, np.nan, values)
    numbers = values.astype(np.float64)
    absent = np.isnan(numbers) | _declared_missing(numbers, missing, field)
    numbers[absent] = 0
    if field.type is FieldType.INTEGER:
        return pa.array(numbers.astype(np.int64), mask=absent)
    if field.type is FieldType.FLOAT:
        return pa.array(numbers.astype(np.float32) if field.native_type == "float" else numbers, mask=absent)
    return _moments(numbers, absent, field.type, format_name)


def _declared_missing(values: Any, ranges: Any, field: Field) -> Any:
    found = np.zeros(len(values), bool)
    for each in ranges:
        found |= (values >= each["lo"]) & (values <= each["hi"])
    for code, count in Counter(values[found].tolist()).items():
        report(Treatment.MISSING, count, column=field.name, mark=code_text(code, None))
    return found


def _moments(numbers: Any, absent: Any, kind: FieldType, format_name: str) -> pa.Array:
    """A display format binds no value: a date may have a time, and a time may pass midnight."""
    first_day, date_unit, time_unit = _CLOCKS[format_name]
    unit = date_unit if kind is FieldType.DATE else time_unit
    is_span = kind in (FieldType.TIME, FieldType.DURATION)
    start = 0 if is_span else (first_day - _UNIX_EPOCH).days * _DAY
    if not ((numbers * unit + start >= _FIRST_MOMENT) & (numbers * unit + start < _END_OF_MOMENTS)).all():
        return pa.array(numbers, mask=absent)
    fractions, wholes = np.modf(numbers)  # Apart, since a float can't count microseconds over centuries.
    moments = wholes.astype(np.int64) * unit + np.rint(fractions * unit).astype(np.int64) + start
    if kind is FieldType.DATE and not (moments % _DAY).any():
        return pa.array((moments // _DAY).astype(np.int32), pa.date32(), absent)
    if kind is FieldType.TIME and ((moments >= 0) & (moments < _DAY)).all():
        return pa.array(moments, pa.time64("us"), absent)
    return pa.array(moments, pa.duration("us") if is_span else pa.timestamp("us"), absent)
