"""Text that no suffix vouches for is not set aside in silence if it may be data."""

import pytest

from tests.formats.text_files import read, refusal_of

WORDS = ["ash", "beech", "cedar", "elm", "fir", "hazel", "larch", "lime", "oak", "pine", "rowan", "yew"]


@pytest.mark.parametrize(
    "lines",
    [
        [";".join(["flat", *map(str, range(1 + n % 3 // 2))]) + ";x" * (n % 4) for n in range(30)],
        ["left", *["0.5"] * 9, "right", *["0.25"] * 9],
        [f"{word}: {len(word)}" for word in WORDS],
        [f"{word} - {word[::-1]}" for word in WORDS],
        [str({"tree": word, "old": True}) for word in WORDS],
        ["What the codes mean is told here."] * 14 + [f"T{n},tree{',tall' * (n % 3)},m" for n in range(40)],
    ],
)
def test_lines_of_one_form_are_refused_as_data_whose_columns_were_not_found(lines):
    assert refusal_of("\n".join(lines), "trees.txt").kind == "unsupported"


def test_quoted_values_under_a_name_are_a_column():
    fields, rows = read("Address\n" + "".join(f'"2 {word} Road\nEly, UK"\n' for word in WORDS), "homes.txt")
    assert (fields, len(rows)) == ("Address:string", 12)


def test_a_row_may_lack_the_delimiter_that_closes_the_others():
    text = "name,page,\n" + "".join(
        f"{word},https://example.org/{word}{',' * (word != 'elm')}\n" for word in WORDS[:8]
    )
    fields, rows = read(text, "trees.txt")
    assert (fields, len(rows)) == ("name:string page:string", 8)


def test_a_column_whose_sample_has_only_dots_gets_its_type_from_the_rows():
    gap = "1,.\n" * 30_000
    assert read(f"id,depth\n{gap}2,0.5\n{gap}", "wells.txt")[1][30_000] == (2, 0.5)
