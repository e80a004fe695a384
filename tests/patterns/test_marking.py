import random

import pytest

from catalog_gui.model.settings import Pattern
from catalog_gui.patterns.globs import expression_for_glob
from catalog_gui.patterns.library import STARTERS
from catalog_gui.patterns.marking.marks import Meaning, parts_of_sample, read_marks, shown_marks
from catalog_gui.patterns.marking.sample import pieces_of, without_signs
from catalog_gui.patterns.marking.saying import breadth_of, breadths_for, say
from catalog_gui.patterns.matching import Matcher

SAYABLE = (Meaning.NAME, Meaning.PARTITION, Meaning.VARIES, Meaning.WRITTEN)
BITS = (
    *("sales", "SalesByDay", "a", "a", "B", "Ärzte", "e\u0301", "總統", "Q", "E", "d", "May", "v2", "final"),
    *("7", "007", "2024", "2024-05-01", "20240501T1200", "٣", "year=2024", ".csv", ".csv.gz", ".zip!/"),
    *("1b9d6bcd-bbfd-4b2d-9b5d-ab8dfbbd4bed", r"\Q", r"\E", "{logicalEntity:", "📊", "%20"),
    *"___---///  .\\[]{}()<>*+?^$|&#=,:'\"\n\r\t\x85\u2028\xa0",
)


def meanings(expression, path):
    """Of each character that is no sign."""
    shown = shown_marks(read_marks(expression, path))
    found = {at: (each.meaning, each.key) for each in shown for at in range(each.start, each.end)}
    return {at: found.get(at, (Meaning.WRITTEN, "")) for span in pieces_of(path) for at in range(*span)}


def said(path, *steps, expression=""):
    for text, *how in steps:
        expression = say(expression, path, (path.index(text), path.index(text) + len(text)), *how)
    return expression


@pytest.mark.parametrize("seed", range(8))
def test_marks_come_back_from_their_expression_which_matches_the_sample(seed):
    rng = random.Random(seed)
    for _ in range(15):
        path = "".join(rng.choices(BITS, k=rng.randint(1, 10))) + rng.choice(("x", "_1.csv"))
        wanted = {at: (Meaning.WRITTEN, "") for span in pieces_of(path) for at in range(*span)}
        expression = ""
        for step in range(5):
            shown = shown_marks(read_marks(expression, path) or ())
            spans = rng.choice((parts_of_sample(path, shown), pieces_of(path)))
            chosen = spans[rng.randrange(len(spans)) :][: rng.choice((1, 1, 2, 3))]
            span, meaning = (chosen[0][0], chosen[-1][1]), rng.choice(SAYABLE)
            key = f"clé {step}" if meaning is Meaning.PARTITION else ""
            breadth = None
            if shown and rng.random() < 0.3:
                mark = rng.choice(shown)
                span, meaning, key = mark.span, mark.meaning, mark.key
                breadth = rng.choice(breadths_for(mark, path))

            expression = say(expression, path, span, meaning, key, breadth)

            wanted |= {at: (meaning, key) for at in range(*span) if at in wanted}
            assert meanings(expression, path) == wanted, (path, expression)
            shown = shown_marks(read_marks(expression, path))
            names = [path[each.start : each.end] for each in shown if each.meaning is Meaning.NAME]
            assert Matcher(Pattern("p", expression)).match(path).entity == ("_".join(names) or "p")


@pytest.mark.parametrize("starter", STARTERS, ids=lambda starter: starter.name)
def test_any_part_can_be_marked_anew_in_a_starter(starter):
    paths = ("a/b/2024/01/02/c_1.csv", "a/b/k=1/m=2/c_2024-01-02.csv", "a/20240102_c v2 copy.csv")
    path = next(each for each in paths if read_marks(starter.expression, each))
    before = meanings(starter.expression, path)
    for span in pieces_of(path):
        after = meanings(say(starter.expression, path, span, Meaning.PARTITION, "key"), path)
        assert after == before | dict.fromkeys(range(*span), (Meaning.PARTITION, "key"))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (r"x|a/[a-z]{2}_b(?:\.gz)?|y", r"x|a/[a-z]{2}_{logicalEntity:[^/]+}(?:\.gz)?|y"),
        (r"\Qa/eu_b\E", r"a\/eu\_{logicalEntity:[^/]+}"),
        (r"a/(?=.*(b))eu_\1", r"a/(?=.*(b))eu_{logicalEntity:\1}"),
        (r"no match", r"a/eu_{logicalEntity:[^/]+}"),
    ],
)
def test_a_click_rewrites_only_its_own_stretch(typed, expected):
    assert said("a/eu_b", ("b", Meaning.NAME), expression=typed) == expected


def test_a_reference_to_a_replaced_group_is_written_anew():
    expression = said("24/a_24", ("24", Meaning.WRITTEN), expression=r"(\d+)/a_\1")

    assert expression == r"24/a_\d+"


def test_neighbours_marked_alike_take_more_words_or_fewer(match):
    paths = ["bon_homme_2024.csv", "clay_2024.csv", "lac_qui_parle_2024.csv"]

    expression = said(paths[0], ("bon", Meaning.NAME), ("homme", Meaning.NAME))

    assert list(match(expression, paths)["entities"]) == ["bon_homme", "clay", "lac_qui_parle"]


def test_each_breadth_that_is_offered_is_known_again():
    path = "in/eu/2024/sales-v2.csv"
    for text in ("eu", "2024", "v2"):
        for meaning in (Meaning.NAME, Meaning.VARIES):
            (first,) = shown_marks(read_marks(said(path, (text, meaning)), path))
            for breadth in breadths_for(first, path):
                (mark,) = shown_marks(read_marks(said(path, (text, meaning, "", breadth)), path))
                assert (breadth_of(mark, path), without_signs(path, mark.span)) == (breadth, first.span)


@pytest.mark.parametrize(
    ("path", "texts", "partition"),
    [
        ("t/2024/05/a.csv", ("2024", "05"), {"year": "2024", "month": "05"}),
        ("t/region=eu/a_2024-05-01.csv", ("eu", "2024-05-01"), {"region": "eu", "date": "2024-05-01"}),
        ("t/north/sub-07_x.csv", ("north", "07", "x"), {"part": "north", "sub": "07", "part_2": "x"}),
    ],
)
def test_a_partition_gets_the_key_that_the_path_suggests(path, texts, partition):
    expression = said(path, *((text, Meaning.PARTITION) for text in texts))

    assert dict(Matcher(Pattern("p", expression)).match(path).partition) == partition


def test_a_key_is_only_for_partitions_and_is_numbered_in_a_repeat(piped):
    found = Matcher(Pattern("p", r"(?:{partitionKey<level>:\w+}/)+{partitionKey:\d}")).match("a/b/1")
    assert found.partition == (("level", "a"), ("level_2", "b"), ("partition_0", "1"))

    assert piped(["a"], "match", "{logicalEntity<x>:a}")[0] == 2
    assert "{partitionKey<year>:…}" in piped(["a"], "match", "{partitionKey<a/b>:a}")[2]


@pytest.mark.parametrize(
    ("glob", "matched"),
    [
        ("rankings_*.csv", ["rankings_80s.csv", "a/b/rankings_(1).csv"]),
        ("a/*.{csv,tsv}", ["a/x1.tsv"]),
        ("a/**/*.csv", ["a/b/rankings_(1).csv"]),
        ("x?.[!c]sv", ["a/x1.tsv"]),
    ],
)
def test_a_glob_becomes_an_expression(match, glob, matched):
    paths = ["rankings_80s.csv", "a/b/rankings_(1).csv", "a/x1.tsv", "rankings_1xcsv"]

    assert match(expression_for_glob(glob), paths)["entities"].popitem()[1] == matched


@pytest.mark.parametrize("text", ["a/.*", r"a_\d*", "[^/]*", "a.+?", "(?i)a", "a/b.csv"])
def test_an_expression_is_not_taken_for_a_glob(text):
    assert expression_for_glob(text) is None


@pytest.mark.parametrize(
    ("expression", "path", "line"),
    [
        ("sales/.*", "stock/a.csv", "|stock/a.csv  expected “sales/”"),
        ("in/sales/.*", "in/salesforce/a.csv", "in/|salesforce/a.csv  expected “sales/”"),
        (r"{logicalEntity:[^/]+?}_\d{4}", "notes.txt", "notes|.txt  expected “_”"),
        (r"a_\d{4}", "a_new", "a_|new  expected 4 digits"),
        (r"{partitionKey:\d{4}-\d{2}}", "2018-P07", "|2018-P07  expected digits laid out as 0000-00"),
    ],
)
def test_a_hint_speaks_of_whole_words(piped, expression, path, line):
    assert f"  {line}" in piped([path], "match", expression)[1].splitlines()
