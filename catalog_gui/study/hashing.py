"""Hashes of cells that are the same whichever format holds them, and whichever type it gives them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from catalog_gui.content.arrays.as_text import as_text

Hashes = NDArray[np.uint64]
MISSING = 0  # The hash of a null, of empty text and of NaN.

_NUMBER_SALT, _MOMENT_SALT, _ODD = (
    np.uint64(salt) for salt in (0x243F6A8885A308D3, 0x13198A2E03707344, 0x9E3779B97F4A7C15)
)
_WORD = 8
_BYTE_MASKS = np.array([2 ** (8 * count) - 1 for count in range(_WORD + 1)], np.uint64)
_LARGEST_WHOLE_FLOAT = 2.0**63
_MICROSECONDS = pa.timestamp("us")
# Only days that exist, since Arrow refuses a whole column for one `0000-00-00` or 30th of February.
_MONTH_AND_DAY = r"(0[1-9]|1[0-2])-(0[1-9]|1\d|2[0-8])|(0[13-9]|1[0-2])-(29|30)|(0[13578]|1[02])-31"
_LEAP_YEAR = r"\d\d(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00"
_CLOCK = r"([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,6})?)?"
# Text that another format would hold typed. `007` is a code, and no number.
_TYPED_TEXT = (
    (r"^-?(0|[1-9]\d{0,17})$", pa.int64()),
    (r"^-?(0|[1-9]\d{0,14})\.\d+$", pa.float64()),
    (rf"^(\d{{4}}-({_MONTH_AND_DAY})|({_LEAP_YEAR})-02-29)([T ]{_CLOCK})?$", _MICROSECONDS),
)


def mixed(words: Hashes) -> Hashes:
    """SplitMix64's finalizer: each bit of a word reaches every bit. Zero stays zero."""
    words = words ^ (words >> np.uint64(30))
    words *= np.uint64(0xBF58476D1CE4E5B9)
    words ^= words >> np.uint64(27)
    words *= np.uint64(0x94D049BB133111EB)
    words ^= words >> np.uint64(31)
    return words


def cell_hashes(column: pa.Array) -> Hashes:
    """`7`, `7.0` and `"7"` have one hash, as have a date and its midnight."""
    if column.null_count == len(column):
        return np.zeros(len(column), np.uint64)
    if not column.null_count:
        return _of_values(column)
    hashes = np.zeros(len(column), np.uint64)
    hashes[column.is_valid().to_numpy(zero_copy_only=False)] = _of_values(column.drop_null())
    return hashes


def _of_values(column: pa.Array) -> Hashes:
    kind, types = column.type, pa.types
    if types.is_string(kind):
        return _of_texts(column)
    if types.is_integer(kind):
        return mixed(column.to_numpy().astype(np.uint64) ^ _NUMBER_SALT)
    if types.is_float64(kind):
        return _of_floats(column.to_numpy())
    if types.is_date(kind) or types.is_timestamp(kind):
        moments = column.cast(_MICROSECONDS, safe=False).view(pa.uint64())
        return mixed(moments.to_numpy() ^ _MOMENT_SALT)
    return _of_texts(as_text(column))


def _of_floats(numbers: NDArray[np.float64]) -> Hashes:
    words = numbers.view(np.uint64).copy()
    whole = (numbers == np.floor(numbers)) & (np.abs(numbers) < _LARGEST_WHOLE_FLOAT)
    words[whole] = numbers[whole].astype(np.int64).view(np.uint64)
    words[np.isnan(numbers)] = _NUMBER_SALT
    return mixed(words ^ _NUMBER_SALT)


def _of_texts(texts: pa.Array) -> Hashes:
    _, offsets, content = texts.buffers()
    ends = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset).astype(np.int64)
    padded = np.zeros(ends[-1] - ends[0] + _WORD, np.uint8)
    padded[:-_WORD] = np.frombuffer(content or b"", np.uint8)[ends[0] : ends[-1]]
    starts, lengths = ends[:-1] - ends[0], np.diff(ends)
    hashes = _of_bytes(padded, starts, lengths)
    first = padded[starts]
    places = np.flatnonzero((first >= ord("-")) & (first <= ord("9")))
    for pattern, kind in _TYPED_TEXT:
        if not len(places):
            break
        some = texts if len(places) == len(texts) else texts.take(places)
        matches = pc.match_substring_regex(some, pattern)
        if matches.true_count:
            found = matches.to_numpy(zero_copy_only=False)
            hashes[places[found]] = _of_values(some.filter(matches).cast(kind))
            places = places[~found]
    return hashes


def _of_bytes(padded: NDArray[np.uint8], starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> Hashes:
    """The sum of the hashes of a text's words of eight bytes, each salted by its place."""
    words = np.ndarray((len(padded) - _WORD + 1,), "<u8", padded, strides=(1,))  # One starts at every byte.
    hashes = mixed(words[starts] & _BYTE_MASKS[np.minimum(lengths, _WORD)])
    if len(long := np.flatnonzero(lengths > _WORD)):
        counts = (lengths[long] - 1) // _WORD
        firsts = np.cumsum(counts) - counts
        skipped = (np.arange(counts.sum()) - np.repeat(firsts - 1, counts)) * _WORD
        later = words[np.repeat(starts[long], counts) + skipped]
        later[firsts + counts - 1] &= _BYTE_MASKS[lengths[long] - counts * _WORD]
        hashes[long] += np.add.reduceat(mixed(later + skipped.view(np.uint64) * _ODD), firsts)
    return hashes
