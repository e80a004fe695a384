import random

import pyarrow as pa
import pytest

from catalog_gui.formats.values.tidy_columns import tidy_column
from catalog_gui.formats.values.to_arrow import convert
from catalog_gui.model.schema import FieldType

USUAL = {
    FieldType.INTEGER: ["0", "7", "-12", "9223372036854775807"],
    FieldType.FLOAT: ["0.5", "-0.25", "3", "0.1234567890123456", "1234567890123456.7"],
    FieldType.BOOLEAN: ["true", "FALSE", "True"],
    FieldType.STRING: ["NA", " Bern ", '="007"', "\\N", "é", "a"],
    FieldType.DATE: ["2024-02-29", "0001-01-01"],
    FieldType.TIMESTAMP: ["2024-02-28 10:00:00", "2024-02-28T10:00:00.123456", "2024-02-28"],
}


@pytest.mark.parametrize("type", USUAL)
def test_a_column_that_is_cast_at_once_has_the_values_of_one_that_is_judged(type):
    chance, cast = random.Random(1), 0

    def value():
        text = chance.choice(USUAL[type])
        at = chance.randrange(len(text) + 1)
        odd = (
            text[:at]
            + chance.choice(["0", "9", "-", ".", " ", "x", "e", "", "0000"])
            + text[at + chance.randrange(2) :]
        )
        return chance.choices([text, odd, ""], [3, 2, 1])[0]

    for _ in range(600):
        texts = pa.array([value() for _ in range(4)])[chance.randrange(3) : 3]
        if (tidy := tidy_column(texts, type)) is not None:
            assert tidy.equals(convert(texts, type)), texts
            cast += 1
    assert cast > 100
