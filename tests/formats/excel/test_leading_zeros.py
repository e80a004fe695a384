import pytest

from tests.formats.excel.workbook_files import WRITERS, Postcode, rows_of, tables_of, types_of, xlsx_bytes


@pytest.mark.parametrize("kind", WRITERS)
def test_the_zeros_that_a_format_shows_are_kept(kind):
    rows = [["Alba", Postcode(1067), 5], ["Brix", Postcode(80331), 7], ["Cora", Postcode(4109), 1067]]
    data = WRITERS[kind]({"Firms": [["firm", "postcode", "sales"], *rows]})

    (table,) = tables_of(data)

    assert types_of(table) == {"firm": "string", "postcode": "string", "sales": "integer"}
    assert rows_of(data, table) == [["Alba", "01067", 5], ["Brix", "80331", 7], ["Cora", "04109", 1067]]


@pytest.mark.parametrize(
    ("number_format", "number", "read"),
    [
        ("000\\-00\\-0000", 12345678, "012-34-5678"),
        ('"0"0', 79123, "079123"),
        ("0#\\ ##\\ ##", 12345, "01 23 45"),
        ('"ID-"0000', 42, "ID-0042"),
        ("[<=99999]00000;00000\\-0000", 21341234, "02134-1234"),
        ("000", 12345, 12345),
        ("000", 1.5, 1.5),
        ("00.0", 3, 3),
        ("#,##0", 3, 3),
        ("0%", 3, 3),
        ('0" kg"', 3, 3),
        ("0_);(0)", 3, 3),
    ],
)
def test_only_a_format_that_adds_zeros_makes_text_of_a_number(number_format, number, read):
    def finish(book):
        book.worksheets()[0].write(1, 1, number, book.add_format({"num_format": number_format}))

    data = xlsx_bytes({"Data": [["name", "value", "count"], ["Ada", None, 1], ["Bo", None, 2]]}, finish)

    assert rows_of(data, tables_of(data)[0])[0] == ["Ada", read, 1]
