"""The numbers of a column that a few words made text."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from catalog_gui.formats.values import spellings
from catalog_gui.formats.values.infer import column_type
from catalog_gui.formats.values.spellings import UNSETTLED, spelling_of
from catalog_gui.model.types import NUMBERS

_UNIT = f"(?:{spellings.UNIT})"
_FIGURE = rf"^\s*-?{_UNIT}? ?{spellings.ANY_FIGURE}{_UNIT}?\s*$"
_TRIES = 8  # Each with every so many of the sample, to get past an odd figure such as 007.


class Notation(NamedTuple):
    form: str
    unit: str

    def read(self, texts: pa.Array) -> pa.Array:
        """Floats, and null for whatever is no finite number in this notation."""
        texts = pc.utf8_trim_whitespace(texts)
        if self.unit:
            texts = pc.replace_substring_regex(texts, spellings.unit_expression(self.unit), "")
        fits = pc.match_substring_regex(texts, f"^(?:{spellings.number_expression(self.form, False)})$")
        texts = pc.if_else(fits, texts, None)
        thousands, point = spellings.NUMBER_MARKS[self.form]
        for mark in thousands:
            texts = pc.replace_substring(texts, mark, "")
        floats = pc.replace_substring(texts, point, ".").cast(pa.float64())
        return pc.if_else(pc.is_finite(floats), floats, None)


def figures_among(texts: pa.Array) -> list[str]:
    figures: list[str] = texts.filter(pc.match_substring_regex(texts, _FIGURE)).to_pylist()
    return figures


def notation_of(figures: Sequence[str]) -> Notation | None:
    """None for codes, such as postcodes with their zeros, and where the decimal mark is in doubt."""
    samples = (figures, *(figures[start::_TRIES] for start in range(min(_TRIES, len(figures)))))
    for sample in samples if figures else ():
        kind = column_type(list(dict.fromkeys(sample)))
        if kind.type in NUMBERS:
            spelling = spelling_of(kind.spelling)
            return None if UNSETTLED in kind.spelling else Notation(spelling.number_form, spelling.unit)
    return None
