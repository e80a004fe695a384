"""Makes up expressions, and compares our answers with those of java.util.regex."""

import base64
import re
import subprocess
from pathlib import Path

from catalog_gui.patterns.java.engine import BadExpression, compile_java, full_match

ALPHABET = "aabbcABxz0129__--//.. &]^éÉßяЯ売٢📊\n\u00a0"
LITERALS = [*"aabbcABxz0129_-/ &]}#éÉßя売📊", r"\.", r"\-", r"\ ", r"\^", r"\x41", r"\u00e9", r"\x{1F4CA}"]
LITERALS += [r"\0141", r"\n", r"\cJ", r"\N{LOW LINE}", r"\Qa.\E", r"\Q]^\E", r"\Q1\E", r"\uD83D\uDCCA"]
NAMES = "L Lu Ll Nd P Alpha Lower Upper Alnum Punct Space ASCII IsLatin IsCyrillic InBasicLatin IsAlphabetic"
NAMES += " IsLowercase javaLowerCase javaWhitespace sc=Han gc=Lu IsL XDigit Graph Print"
SETS = [rf"\{letter}" for letter in "dDwWsShHvV"] + [r"\pL"]
SETS += [rf"\{sign}{{{name}}}" for name in NAMES.split() for sign in "pP"][::3]
RANGES = ["a-c", "a-z", "A-Z", "0-9", "+--", "а-я", "À-ÿ", "Z-a", "-", ".", "|", "~~", ":"]
FLAGS = ["i", "i", "iu", "-i", "s", "m", "x", "U", "d", "iU", "u-i", "-U"]
COUNTS = ["?", "*", "+", "{2}", "{1,2}", "{0,3}", "{2,}"]
NOISE = [*r"()[]{}\|?*+^$&-,<>:=!", "(?", "&&", r"\Q", r"\E", r"\k", r"\p", r"\0", r"\x", "{1", "(?P", r"\y"]


def some_class(random, depth=0):
    def members():
        choices = [LITERALS, RANGES, RANGES, SETS] + ([[some_class(random, depth + 1)]] if depth < 1 else [])
        return "".join(random.choice(random.choice(choices)) for _ in range(random.randint(1, 3)))

    return f"[{random.choice(['', '', '^'])}{members()}{'&&' + members() if random.random() < 0.2 else ''}]"


def some_atom(random, depth):
    roll = random.random()
    if roll < 0.3:
        return random.choice(LITERALS)
    if roll < 0.5:
        return random.choice([*SETS, *"......"])
    if roll < 0.65:
        return some_class(random)
    if roll < 0.72:
        return random.choice(["^", "$", r"\b", r"\B", r"\A", r"\z", r"\Z", r"\R", r"\1", r"\2", r"\k<n>"])
    if depth > 1:
        return "."
    openings = ["", "", "", "?:", "?<n>", "?>", "?=", "?!", "?<=", "?<!", f"?{random.choice(FLAGS)}:"]
    return f"({random.choice(openings)}{some_expression(random, depth + 1)})"


def some_expression(random, depth=0):
    parts = [f"(?{random.choice(FLAGS)})"] if random.random() < 0.2 else []
    for _ in range(random.randint(1, 3)):
        parts.append(some_atom(random, depth))
        if random.random() < 0.4:
            parts.append(random.choice(COUNTS) + random.choice(["", "", "", "?", "+"]))
    if random.random() < 0.15:
        parts.append("|" + some_expression(random, depth + 1))
    return "".join(parts)


def some_case(random):
    expression = some_expression(random)
    if random.random() < 0.3:
        expression = f".*{expression}.*"
    if random.random() < 0.25:
        place = random.randint(0, len(expression))
        expression = expression[:place] + random.choice(NOISE) + expression[place + random.randint(0, 1) :]
    near = [character for character in expression if character in ALPHABET] or ALPHABET
    texts = ["".join(random.choices(random.choice([near, ALPHABET]), k=n % 6)) for n in range(40)]
    return expression, sorted(set(texts))


def java_answers(java, cases):
    """Java's version, and its answer to each case."""
    lines = (
        ",".join(base64.b64encode(text.encode()).decode() for text in (expression, *texts)) + "\n"
        for expression, texts in cases
    )
    program = Path(__file__).with_name("JavaAnswers.java")
    done = subprocess.run([java, program], input="".join(lines), capture_output=True, text=True, check=True)
    version, *answers = done.stdout.splitlines()
    return int(version), answers


def our_answer(expression, texts):
    try:
        compiled = compile_java(expression)
    except BadExpression:
        return "refused"
    groups = sorted(number for name, number in compiled.groupindex.items() if re.fullmatch(r"g\d+", name))
    return ";".join(
        " ".join(str(index) for group in groups for index in found.span(group)) if found else "-"
        for found in (full_match(compiled, text) for text in texts)
    )
