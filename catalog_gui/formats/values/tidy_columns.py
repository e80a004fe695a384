"""Columns as programs write them, which Arrow can cast at once: five times as fast as judging each value."""

from contextlib import suppress

import numpy as np
import pyarrow
import pyarrow.compute as compute

from catalog_gui.formats.values.fitting import FLOAT_DIGITS
from catalog_gui.model.schema import FieldType

# The bytes that a value may hold, and its type. With any other, the value may be a word or a mark.
_TIDY = {
    FieldType.INTEGER: (b"-0123456789", pyarrow.int64()),
    FieldType.FLOAT: (b"-.0123456789", pyarrow.float64()),
    FieldType.BOOLEAN: (b"truefalsTRUEFALS", pyarrow.bool_()),
    FieldType.DATE: (b"-0123456789", pyarrow.date32()),
    FieldType.TIMESTAMP: (b"-0123456789 T:.", pyarrow.timestamp("us")),
}
_STARTS_OF_MARKS = b"=\\"  # In text: ="007" and \N.
_ZERO, _NINE, _MINUS = b"09-"


def tidy_column(texts: pyarrow.Array, type: FieldType) -> pyarrow.Array | None:
    """What `convert` gives for a plain spelling, or None where it has more to do than cast."""
    _, offsets, data = texts.buffers()
    if (type not in _TIDY and type is not FieldType.STRING) or texts.null_count or not data:
        return None
    bounds = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts) + 1]
    content, lengths = data[bounds[0] : bounds[-1]].to_pybytes(), np.diff(bounds)
    if not lengths.all():
        texts = compute.if_else(pyarrow.array(lengths > 0), texts, None)
    if type is FieldType.STRING:
        return None if any(byte in content for byte in _STARTS_OF_MARKS) else texts
    allowed, kind = _TIDY[type]
    if not content or content.translate(None, allowed):
        return None
    if type in (FieldType.INTEGER, FieldType.FLOAT) and _has_leading_zeros(content, bounds - bounds[0]):
        return None
    with suppress(pyarrow.ArrowInvalid):
        values = texts.cast(kind)
        if type is FieldType.FLOAT and lengths.max() > FLOAT_DIGITS:
            is_long = pyarrow.array(lengths > FLOAT_DIGITS)
            is_exact = values.filter(is_long).cast(pyarrow.string()).equals(texts.filter(is_long))
            return values if is_exact else None
        return values
    return None


def _has_leading_zeros(content: bytes, bounds: "np.ndarray") -> bool:
    """`007` is a code."""
    data, starts = np.frombuffer(content, np.uint8), bounds[:-1]
    starts = starts + (data.take(starts, mode="clip") == _MINUS)
    starts = starts[(data.take(starts, mode="clip") == _ZERO) & (starts + 1 < bounds[1:])]
    return bool(((data[starts + 1] >= _ZERO) & (data[starts + 1] <= _NINE)).any())
