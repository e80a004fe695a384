"""Writes a short expression for a set of texts, for suggested patterns and for the steward's rules alike."""

import string
from collections.abc import Collection, Iterable, Sequence

import regex

from catalog_gui.model.sequences import agreeing
from catalog_gui.model.word_lists.months import MONTHS_BY_LANGUAGE
from catalog_gui.paths.tokens import LONG_ID, Kind, folded
from catalog_gui.paths.whole_paths import Token, Tokens, name_tokens, text_of
from catalog_gui.patterns.java.engine import quote

Outline = tuple[Kind | str, ...]

_MOST_CHOICES = 3
_LONGEST_CHOICE = 60
_DATE_DIGITS = range(4, 15)  # From a year to a time in seconds.
_LETTER = r"[\p{L}\p{M}]"
# From narrow to wide: what the ids at hand must all look like, and the expression for them and later ones.
_IDS = (
    ("[0-9a-f]{8}-[0-9a-f-]{27}", "[0-9a-f-]{36}"),
    ("[0-9A-Fa-f]{8}-[0-9A-Fa-f-]{27}", "[0-9A-Fa-f-]{36}"),
    ("[0-9a-f]{7,}", "[0-9a-f]+"),
    ("[0-9A-Za-z]+", "[0-9A-Za-z]+"),
    ("[0-9A-Za-z_-]+", r"[\w-]+"),
)


def any_like(kind: Kind, texts: Collection[str]) -> str | None:
    """For these tokens of one kind and all that may follow in a series, or None if that kind never varies."""
    if kind is Kind.NUMBER:
        return r"\d+"
    if kind is Kind.ID:
        fitting = (wide for looks, wide in _IDS if all(regex.fullmatch(looks, text) for text in texts))
        return next(fitting, "[^/]+")
    if kind is Kind.MONTH:
        month = folded(min(texts))
        language = next(each for each in MONTHS_BY_LANGUAGE if any(month in names for names in each))
        return f"(?:{'|'.join(dict.fromkeys(name for names in language for name in names))})"
    return None


def layout_of(tokens: Tokens) -> Outline:
    """Equal for texts that one plain expression describes."""
    return tuple(
        text if kind is Kind.SIGN else text.partition("=")[0] if kind is Kind.PARTITION else kind
        for kind, text in tokens
    )


def describe(samples: Collection[Tokens]) -> list[str]:
    """Parts of an expression that matches these, and what is likely to come after them."""
    layouts: dict[Outline, list[Tokens]] = {}
    for tokens in samples:
        layouts.setdefault(layout_of(tokens), []).append(tokens)
    if len(layouts) == 1:
        columns = [set(column) for column in zip(*samples, strict=True)]
        two_before = (None, None, *next(iter(layouts)))
        pairs = zip(columns, two_before, strict=False)
        return [_describe_column(column, kind is Kind.NUMBER) for column, kind in pairs]
    head = agreeing(list(layouts))
    tail = agreeing([layout[head:][::-1] for layout in layouts])
    middles = [[tokens[head : len(tokens) - tail] for tokens in alike] for alike in layouts.values()]
    return [
        *describe({tokens[:head] for tokens in samples}),
        _describe_unlike(middles),
        *describe({tokens[len(tokens) - tail :] for tokens in samples}),
    ]


def _describe_unlike(groups: Sequence[Sequence[Tokens]]) -> str:
    texts = {text_of(tokens) for group in groups for tokens in group}
    if len(groups) <= _MOST_CHOICES:
        choice = spelt(texts) if _are_signs(texts) else any_of("".join(describe(group)) for group in groups)
        if len(choice) <= _LONGEST_CHOICE:
            return choice
    if not any(character.isalpha() for text in texts for character in text):
        return run_of(texts)
    anything = (
        "[^/]"
        if not any("/" in text for text in texts)
        else "."
        if "".join(texts).isprintable()
        else "(?s:.)"
    )
    return anything + ("*" if "" in texts else "+")


def _are_signs(texts: Collection[str]) -> bool:
    return all(len(text) <= 1 and not text.isalnum() for text in texts)


def _describe_column(tokens: set[Token], follows_number: bool) -> str:
    kind, text = next(iter(tokens))
    texts = {token.text for token in tokens}
    match kind:
        case Kind.PARTITION:
            values = {name_tokens(text.partition("=")[2], False) for text in texts}
            plain = all(token.kind in (Kind.NUMBER, Kind.SIGN) for value in values for token in value)
            value = "".join(describe(values)) if plain else "[^/]+" if all(values) else "[^/]*"
            return f"{{partitionKey:{quote(text.partition('=')[0])}={value}}}"
        case Kind.ID if len(texts) > 1 or len(text) >= LONG_ID:
            return any_like(kind, texts) or ""
        case Kind.NUMBER:
            in_a_date = len(text) == 2 and follows_number
            padded = len(text) > 1 and any(text[0] == "0" for text in texts)
            fixed = len(set(map(len, texts))) == 1 and (len(text) in _DATE_DIGITS or in_a_date or padded)
            return rf"\d{{{len(text)}}}" if fixed else r"\d+"
    return spelt(texts) if len({text.lower() for text in texts}) == 1 else run_of(texts)


def spelt(texts: Collection[str]) -> str:
    """Just these texts."""
    first = min(texts)
    if len(texts) > 1 and _are_signs(texts):
        return _class_of(texts) + ("?" if "" in texts else "")
    if len(texts) > 1 and all(text.isascii() and text.lower() == first.lower() for text in texts):
        return f"(?i:{quote(first.lower())})"
    return any_of(map(quote, texts))


def any_of(expressions: Iterable[str]) -> str:
    distinct = set(expressions)
    choices = sorted(distinct - {""}, key=lambda choice: (-len(choice), choice))
    if len(distinct) == 1:
        return distinct.pop()
    return f"(?:{'|'.join(choices)}){'?' if '' in distinct else ''}"


def describe_suffixes(suffixes: Collection[str]) -> str:
    shortest = min(suffixes, key=len)
    if all(suffix.startswith(shortest) for suffix in suffixes):
        return quote(shortest) + any_of(quote(suffix.removeprefix(shortest)) for suffix in suffixes)
    return r"\." + spelt({suffix[1:] for suffix in suffixes}) if shortest else spelt(suffixes)


def run_of(texts: Collection[str]) -> str:
    """Any run of the kinds of character that these texts hold."""
    return _class_of(texts) + ("*" if "" in texts else "+")


def _class_of(texts: Collection[str]) -> str:
    characters = set("".join(texts))
    letters = {character for character in characters if regex.match(_LETTER, character)}
    if not letters:
        members = ""
    elif letters <= set(string.ascii_lowercase):
        members = "a-z"
    elif letters <= set(string.ascii_uppercase):
        members = "A-Z"
    elif letters <= set(string.ascii_letters):
        members = "A-Za-z"
    else:
        members = r"\p{L}" if all(letter.isalpha() for letter in letters) else r"\p{L}\p{M}"
    if characters & set(string.digits):
        members += "0-9"
    signs = sorted(characters - letters - set(string.digits), key=lambda sign: (sign == "-", sign))
    escapes = {"\n": r"\n", "\r": r"\r", **{sign: f"\\{sign}" for sign in "\\[]^&"}}
    members += "".join(escapes.get(sign, sign) for sign in signs)
    return members if members == r"\p{L}" else f"[{members}]"
