import random
import shutil

import pytest

from catalog_gui.patterns.java.engine import BadExpression, compile_java, full_match, quote
from tests.patterns.java.differential import ALPHABET, java_answers, our_answer, some_case

CORNERS = [
    *(
        r"a{2}{3}",
        "{2}a",
        "(?)a",
        "()",
        "(|a)",
        "[]a]",
        "[^]a]",
        "[a-]",
        r"a\E",
        r"\Q",
        r"\8",
        r"[\b]",
        r"\_",
    ),
    *("(?x)a #c", "(?x)[a b]+", "(?x)a{1, 2}", r"\X+", r"\R{2}", r"\R\n", "(?s).*$.*", "(?ms).^.*", "(?d).*"),
    *("(?<=a*)a", ".(?<=a+)b", ".*(?<=.*a.*)", ".*(?<!(a|b)+)", ".*(?<!(ab)*)", ".*(?<=(a{1,2}))"),
    *(r"(?i)(.)\1", r"(?iu)(.)\1", "(?iu)[k-k]", "(?iu)k", "a(?i)b|A", "[a-z&&]", "[&&a]", r"[a-\d]"),
    *(r"\p{InASCII}", r"\p{InBasic Latin}", r"\p{IsLatn}", r"\p{Latin}", r"\p{alpha}", r"(?U)\p{alpha}"),
]
CORNER_TEXTS = ["", "a", "A", "aa", "aA", "ab", "aB", "éÉ", "e\u0301", "\u212a", "]", "\r\n", "a\n", "a\r\n"]


def is_known_to_differ(expression, text, java_version):
    """The cases that docs/patterns.md lists."""
    counts_halves_of_emoji = ("(?<=" in expression or "(?<!" in expression) and "📊" in text
    has_newer_word_boundary = java_version > 18 and r"\b" in expression.lower() and not text.isascii()
    return counts_halves_of_emoji or has_newer_word_boundary


def refuses_stray_ampersand(expression):
    with pytest.raises(BadExpression) as refusal:
        compile_java(expression)
    return "ampersand" in refusal.value.problem


def test_expressions_are_refused_matched_and_captured_as_in_java(outside_program):
    java = outside_program("A JDK", shutil.which("javac") and shutil.which("java"))
    seeded = random.Random(5)
    cases = [some_case(seeded) for _ in range(4000)] + [(corner, CORNER_TEXTS) for corner in CORNERS]
    version, answers = java_answers(java, cases)

    differences, matches = [], 0
    for (expression, texts), theirs in zip(cases, answers, strict=True):
        ours = our_answer(expression, texts)
        if "refused" in (ours, theirs):
            if ours != theirs and not (ours == "refused" and refuses_stray_ampersand(expression)):
                differences.append((expression, theirs[:10], ours[:10]))
            continue
        # Java keeps what a group captured on a way that failed, or in a round that took nothing.
        has_stale_groups = any(
            sign in expression for sign in ("(?=", "(?!", "(?<=", "(?<!", "(?>", ")*", ")+", "){", ")?")
        )
        for text, their_spans, our_spans in zip(texts, theirs.split(";"), ours.split(";"), strict=True):
            matches += their_spans != "-"
            agree = (
                (their_spans == "-") == (our_spans == "-") if has_stale_groups else their_spans == our_spans
            )
            if not agree and not is_known_to_differ(expression, text, version):
                differences.append((expression, text, their_spans, our_spans))

    assert differences == []
    assert matches > 5000
    assert answers.count("refused") > 500


def test_a_quoted_text_matches_itself_and_no_shorter_text():
    seeded = random.Random(1)
    for _ in range(300):
        text = "".join(seeded.choices(ALPHABET + "\\[{()}*+?$|#QE\r", k=seeded.randint(1, 8)))
        assert full_match(compile_java(quote(text)), text)
        assert not full_match(compile_java(quote(text)), text[1:])


@pytest.mark.parametrize(
    ("expression", "at_fault", "words"),
    [
        ("ab(c|d", "(", "never closed"),
        ("ab)c", ")", "closes nothing"),
        (r"\Q(\E[z-a]", "z-a", "backwards"),
        ("x{3,2}", "{3,2}", "smaller number first"),
        ("a/*.csv|*.tsv", "*", "write .* for any text"),
        (r"exports\monthly", r"\m", "separated by /"),
        ("(?P<x>a)", "(?P", "(?<name>"),
        (r"\p{Letters}", r"\p{Letters}", "no kind of character"),
        (r"a\k<year>", r"\k<year>", "no group before this"),
        ("a(?<=(b|c)+)", "(?<=(b|c)+)", "upper limit"),
        ("{logicalEntity:a}", "{logicalEntity:", "qualifiers belong in patterns"),
        ("a(?c)", "(?c", "not supported"),
        ("x(a{1000}){1000}", "(a{1000}){1000}", "200,000 parts"),
        ("(" * 5000, "(", "50 deep"),
        ("[" * 5000, "[", "50 deep"),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_says_where_and_what(expression, at_fault, words):
    with pytest.raises(BadExpression) as refusal:
        compile_java(expression)

    error = refusal.value
    assert expression[error.position : error.end] == at_fault
    assert words in str(error)
    assert f"character {error.position + 1}:" in str(error)


@pytest.mark.parametrize(
    ("opening", "closing"), [("(", ")*"), ("(?:a|", "){0,2}+"), ("[a", "]"), ("[^a-z&&", "]")]
)
def test_nesting_up_to_the_limit_compiles(opening, closing):
    assert full_match(compile_java(f"{opening * 50}a{closing * 50}|ok"), "ok")
