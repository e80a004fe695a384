"""Cuts paths into tokens, and writes a short expression for a set of texts."""

import string
from collections.abc import Collection, Iterable, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import regex

from catalog_gui.patterns.java.engine import quote

MOST_CHOICES = 3
LONG_ID = 16


class Kind(Enum):
    PARTITION = auto()
    UUID = auto()
    HASH = auto()
    RANDOM = auto()
    NUMBER = auto()
    MARK = auto()  # A few letters that belong to a number, as in v2, FY24, 20240301T0915 or 2019AUG05.
    WORD = auto()
    SIGN = auto()


class Token(NamedTuple):
    kind: Kind
    text: str


Tokens = tuple[Token, ...]
Layout = tuple[Kind | str, ...]

_LETTER = r"[\p{L}\p{M}]"
_EDGE = r"(?![\p{L}\p{M}0-9])"
_TOKEN = regex.compile(
    rf"""(?P<PARTITION>(?<![^/])[^/=]+=[^/]*(?=/))
    |(?P<UUID>[0-9a-fA-F]{{8}}(?:-[0-9a-fA-F]{{4}}){{3}}-[0-9a-fA-F]{{12}})
    |(?<![\p{{L}}0-9])(?:
        (?P<HASH>(?=[0-9]*[a-f])(?=[a-f]*[0-9])[0-9a-f]{{8,}}{_EDGE})
        |(?P<RANDOM>(?=(?:[a-z]++|[A-Z]++|[0-9]++){{8}})[0-9A-Za-z]{{{LONG_ID},}}{_EDGE})
        |(?P<RANDOM>(?<=[0-9]{{8}}_[0-9]{{6}}_[0-9]{{5}}_)[0-9a-z]{{5}}{_EDGE})  # The end of a query's id.
        |(?P<WORD>{_LETTER}++(?:[0-9]{{1,2}}+{_LETTER}++)++{_EDGE})
    )
    |(?P<MARK>(?<!{_LETTER})(?i:[chqvw]|fy|cw|kw)(?=[0-9]))
    |(?P<NUMBER>[0-9]+)
    |(?P<MARK>(?<=[0-9])(?:[A-Za-z]{{1,3}}(?=[0-9])|Z{_EDGE}))
    |(?P<WORD>{_LETTER}+)
    |(?P<SIGN>.)""",
    regex.VERBOSE | regex.DOTALL,
)
_WORDLIKE = regex.compile("[A-Z]?[a-z]{2,}|[0-9]{4,}")
_SUFFIX = regex.compile(r"(?<=[^/])(?:\.[A-Za-z][A-Za-z0-9]{0,7})(?:\.(?i:gz|bz2|xz|zstd?|zip))?\Z")


def tokens_of(text: str) -> Tokens:
    return tuple(_token(found.lastgroup or "", found[0]) for found in _TOKEN.finditer(text))


@lru_cache(maxsize=4096)
def _token(kind: str, text: str) -> Token:
    is_camel_case = (
        kind == "RANDOM" and len(_WORDLIKE.sub("", text)) < 0.3 * len(text) and len(text) >= LONG_ID
    )
    return Token(Kind.WORD if is_camel_case else Kind[kind], text)


def text_of(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens)


def split_suffix(path: str) -> tuple[str, str]:
    found = _SUFFIX.search(path)
    return (path[: found.start()], found[0]) if found else (path, "")


def layout_of(tokens: Tokens) -> Layout:
    """Equal for texts that one plain expression describes."""
    return tuple(
        text if kind is Kind.SIGN else text.partition("=")[0] if kind is Kind.PARTITION else kind
        for kind, text in tokens
    )


def describe(samples: Collection[Tokens]) -> list[str]:
    """Parts of an expression that matches these, and what is likely to come after them."""
    layouts: dict[Layout, list[Tokens]] = {}
    for tokens in samples:
        layouts.setdefault(layout_of(tokens), []).append(tokens)
    if len(layouts) == 1:
        columns = [set(column) for column in zip(*samples, strict=True)]
        two_before = (None, None, *next(iter(layouts)))
        pairs = zip(columns, two_before, strict=False)
        return [_describe_column(column, kind is Kind.NUMBER) for column, kind in pairs]
    head = _common_length(list(layouts))
    tail = _common_length([layout[head:][::-1] for layout in layouts])
    middles = [[tokens[head : len(tokens) - tail] for tokens in alike] for alike in layouts.values()]
    return [
        *describe({tokens[:head] for tokens in samples}),
        _describe_unlike(middles),
        *describe({tokens[len(tokens) - tail :] for tokens in samples}),
    ]


def _common_length(layouts: Sequence[Layout]) -> int:
    columns = enumerate(zip(*layouts, strict=False))
    return next((place for place, column in columns if len(set(column)) > 1), min(map(len, layouts)))


def _describe_unlike(groups: Sequence[Sequence[Tokens]]) -> str:
    texts = {text_of(tokens) for group in groups for tokens in group}
    if len(groups) <= MOST_CHOICES:
        choice = spelt(texts) if _are_signs(texts) else any_of("".join(describe(group)) for group in groups)
        if len(choice) <= 60:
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
            values = {tokens_of(text.partition("=")[2]) for text in texts}
            plain = all(token.kind in (Kind.NUMBER, Kind.SIGN) for value in values for token in value)
            value = "".join(describe(values)) if plain else "[^/]+" if all(values) else "[^/]*"
            return f"{{partitionKey:{quote(text.partition('=')[0])}={value}}}"
        case Kind.UUID:
            return "[0-9a-f-]{36}" if all(text == text.lower() for text in texts) else "[0-9A-Fa-f-]{36}"
        case Kind.HASH:
            return "[0-9a-f]+"
        case Kind.RANDOM:
            return "[0-9A-Za-z]+"
        case Kind.NUMBER:
            in_a_date = len(text) == 2 and follows_number
            padded = len(text) > 1 and any(text[0] == "0" for text in texts)
            fixed = len(set(map(len, texts))) == 1 and (4 <= len(text) <= 14 or in_a_date or padded)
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
