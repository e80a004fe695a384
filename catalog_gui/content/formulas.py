"""Text that a spreadsheet would run gets an apostrophe, which makes it text there."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa

# In the syntax that Python and Arrow share. East Asian versions of Excel take the wide signs too.
_STARTS_A_FORMULA = r"^\s*[=@+＝＠＋－-]"
_FIRST_BYTES = b" \t\n\r\f=@+-\xef"
# A phone number, a signed figure or a dash: at worst, a spreadsheet does sums with it.
_HARMLESS = r"^\s*[+-][\d\s.,:'’()/%$€£¥-]*([Ee][+-]?\d+|(x|ext\.?) ?\d+)?$"


def defused(text: str) -> str:
    return f"'{text}" if re.match(_STARTS_A_FORMULA, text) and not re.match(_HARMLESS, text) else text


def defused_column(texts: "pa.Array") -> tuple["pa.Array", int]:
    """Also how many were changed."""
    import numpy as np
    import pyarrow.compute as pc

    _, offsets, data = texts.buffers()
    if not data or not len(texts):
        return texts, 0
    # A look at the first bytes is many times faster than an expression, and mostly settles it.
    starts = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts)]
    first_bytes = np.frombuffer(data, np.uint8).take(starts, mode="clip")
    if not np.bincount(first_bytes, minlength=256)[list(_FIRST_BYTES)].any():
        return texts, 0
    runs = pc.and_not(*(pc.match_substring_regex(texts, form) for form in (_STARTS_A_FORMULA, _HARMLESS)))
    return pc.if_else(runs, pc.binary_join_element_wise("'", texts, ""), texts), runs.true_count
