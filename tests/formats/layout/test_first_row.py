"""Whether a first row of words, or of a program's numbers, is a header."""

import pandas
import pytest

from tests.formats.layout.grids import names_of, topics_of
from tests.formats.text_files import table_of

LANDS = "AD Andorra,AL Albania,AT Austria,BE Belgium,CY Cyprus,EE Estonia,FI Finland,IE Ireland,MT Malta"
CODES = LANDS.replace(",", "\n").replace(" ", ",") + "\n"
CODEBOOK = (
    "home_id,Household unique identifier\nperson_id,Number of the person\n"
    "weight,Survey weight\nvisit_date,Day of the visit\nhot_water,Has hot water\n"
)


@pytest.mark.parametrize("text", [CODES, CODEBOOK], ids=range(2))
def test_a_first_row_that_may_be_a_record_stays_one_and_is_asked_about(text):
    table = table_of(text)
    assert (table.row_count, topics_of(table)) == (text.count("\n"), ["header"])


@pytest.mark.parametrize(("header", "text"), [("ID,Name", CODES), ("field_name,description", CODEBOOK)])
def test_names_above_such_a_list_are_its_header(header, text):
    table = table_of(f"{header}\n{text}")
    assert (names_of(table), table.doubts) == (header.split(","), ())


@pytest.mark.parametrize("values", [[["oak", 1.5]], [["oak"]], [["2024-01-31", 7]]])
def test_pandas_numbers_head_columns_of_words_or_dates(values):
    table = table_of(pandas.DataFrame(values * 9).to_csv(index=False))
    assert (names_of(table), table.row_count, table.doubts) == (["0", "1"][: len(values[0])], 9, ())


@pytest.mark.parametrize("values", [[[0.53]], [[40, 7, 93, 12]]])
def test_over_figures_they_are_asked_about(values):
    table = table_of(pandas.DataFrame(values * 9).to_csv(index=False))
    assert (table.row_count, topics_of(table)) == (10, ["header"])


def test_a_zero_above_whole_numbers_is_a_value():
    table = table_of("".join(f"{n * n}\n" for n in range(12)))
    assert (table.row_count, table.doubts) == (12, ())
