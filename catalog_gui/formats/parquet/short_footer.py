"""A shortcut for the small files of which a lake has thousands.

Most of a footer's bytes, and of the time to parse it, go to the statistics of its row groups. Without those,
the files of a series have the same footer, which is parsed once. The bytes here are compact Thrift.
"""

import re

TRAILER = 8  # The footer's length and the magic number.
_LONGEST_FOOTER = 64 * 1024
_MORE_BITS = 0x80
_NUMBER = rb"[\x80-\xff]{0,9}[\0-\x7f]"
# After the last column of the schema: the total of rows, and a list of one row group that opens with a list.
_TOTAL = re.compile(rb"\0\x16(%b)\x19\x1c\x19" % _NUMBER)
# A row group ends with its size, its rows, and perhaps its offset, its packed size and its number.
_BEFORE_ROWS = re.compile(rb"\0\x16%b\Z" % _NUMBER)
_AFTER_ROWS = re.compile(rb"(?:\x26%b(?:\x16%b)?)?(?:\x14%b)?\0" % (_NUMBER, _NUMBER, _NUMBER))
_MOST_BYTES_BEFORE_ROWS = 12
_NO_ROWS = b"\0\x16\0\x19\x0c"


def without_row_group(tail: bytes) -> tuple[bytes, int] | None:
    """A file with the same footer but no row group, and the rows of the one that it had.

    None unless it plainly has one row group, whose rows agree with its total.
    """
    end = len(tail) - TRAILER
    length = int.from_bytes(tail[end : end + 4], "little")
    total = _TOTAL.search(tail, end - length, end) if length <= _LONGEST_FOOTER else None
    if total is None:
        return None
    rows_field = b"\x16" + total[1]
    place = tail.rfind(rows_field, total.end(), end)
    if place < 0 or not _BEFORE_ROWS.search(tail, place - _MOST_BYTES_BEFORE_ROWS, place):
        return None
    group_end = _AFTER_ROWS.match(tail, place + len(rows_field), end)
    zigzag = sum((byte % _MORE_BITS) << 7 * number for number, byte in enumerate(total[1]))
    if group_end is None or zigzag % 2:  # An odd one is negative.
        return None
    footer = tail[end - length : total.start()] + _NO_ROWS + tail[group_end.end() : end]
    return footer + len(footer).to_bytes(4, "little") + tail[-4:], zigzag // 2
