r"""Java's named sets of characters (\p{…}, \d, \w…) and its letter cases, as sets of the `regex` engine."""

from functools import cache
from importlib.resources import files

_CASED = r"[\p{Lowercase}\p{Uppercase}\p{Lt}]"
_GRAPHIC = r"[^\p{Z}\p{Cc}\p{Cs}\p{Cn}]"
_IGNORABLE = r"[\x00-\x08\x0e-\x1b\x7f-\x9f\p{Cf}]"
_LAST_CASED_CHARACTER = 0x1E943

ANY = r"[\x00-\U0010ffff]"
VERTICAL_SPACE = r"[\n-\r\x85\u2028\u2029]"
UNICODE_WORD = r"[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\u200c\u200d]"

# Each POSIX name: its ASCII set, and its Unicode set for \p{IsName} and the flag U.
_POSIX = {
    "Alnum": ("[0-9A-Za-z]", r"[\p{Alphabetic}\p{Nd}]"),
    "Alpha": ("[A-Za-z]", r"\p{Alphabetic}"),
    "Blank": (r"[\x20\t]", r"[\p{Zs}\t]"),
    "Cntrl": (r"[\x00-\x1f\x7f]", r"\p{Cc}"),
    "Digit": ("[0-9]", r"\p{Nd}"),
    "Graph": (r"[\x21-\x7e]", _GRAPHIC),
    "Lower": ("[a-z]", r"\p{Lowercase}"),
    "Print": (r"[\x20-\x7e]", rf"[{_GRAPHIC}\p{{Zs}}]"),
    "Punct": (r"[\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e]", r"\p{P}"),
    "Space": (r"[\x20\t-\r]", r"[\p{Z}\t-\r\x85]"),
    "Upper": ("[A-Z]", r"\p{Uppercase}"),
    "XDigit": ("[0-9A-Fa-f]", r"[\p{Nd}A-Fa-f\uff21-\uff26\uff41-\uff46]"),
}
_UNICODE_POSIX = {name.upper(): sets[1] for name, sets in _POSIX.items()}

_CATEGORIES = (
    "C Cc Cf Cn Co Cs L LC Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps "
    "S Sc Sk Sm So Z Zl Zp Zs"
)

# Letter case matters in these names.
_PLAIN = {
    **{name: rf"\p{{gc={name}}}" for name in _CATEGORIES.split()},
    **{name: sets[0] for name, sets in _POSIX.items()},
    "all": ANY,
    "ASCII": r"[\x00-\x7f]",
    "L1": r"[\x00-\xff]",
    "LD": r"[\p{L}\p{Nd}]",
    "javaAlphabetic": r"\p{Alphabetic}",
    "javaDefined": r"\P{Cn}",
    "javaDigit": r"\p{Nd}",
    "javaIdentifierIgnorable": _IGNORABLE,
    "javaIdeographic": r"\p{Ideographic}",
    "javaISOControl": r"\p{Cc}",
    "javaJavaIdentifierPart": rf"[\p{{L}}\p{{Nl}}\p{{Sc}}\p{{Pc}}\p{{Nd}}\p{{Mc}}\p{{Mn}}{_IGNORABLE}]",
    "javaJavaIdentifierStart": r"[\p{L}\p{Nl}\p{Sc}\p{Pc}]",
    "javaLetter": r"\p{L}",
    "javaLetterOrDigit": r"[\p{L}\p{Nd}]",
    "javaLowerCase": r"\p{Lowercase}",
    "javaMirrored": r"\p{Bidi_Mirrored}",
    "javaSpaceChar": r"\p{Z}",
    "javaTitleCase": r"\p{Lt}",
    "javaUnicodeIdentifierPart": rf"[\p{{ID_Continue}}\u2e2f{_IGNORABLE}]",
    "javaUnicodeIdentifierStart": r"[\p{ID_Start}\u2e2f]",
    "javaUpperCase": r"\p{Uppercase}",
    "javaWhitespace": r"[[\p{Z}\t-\r\x1c-\x1f]--[\xa0\u2007\u202f]]",
}

# These follow `Is`, in any letter case.
_BINARY = {
    **_UNICODE_POSIX,
    **dict.fromkeys(("HEXDIGIT", "HEX_DIGIT"), _UNICODE_POSIX["XDIGIT"]),
    **dict.fromkeys(("JOINCONTROL", "JOIN_CONTROL"), r"[\u200c\u200d]"),
    **dict.fromkeys(("NONCHARACTERCODEPOINT", "NONCHARACTER_CODE_POINT"), r"\p{Noncharacter_Code_Point}"),
    **dict.fromkeys(("WHITESPACE", "WHITE_SPACE"), _UNICODE_POSIX["SPACE"]),
    "ALPHABETIC": r"\p{Alphabetic}",
    "ASSIGNED": r"\P{Cn}",
    "CONTROL": r"\p{Cc}",
    "IDEOGRAPHIC": r"\p{Ideographic}",
    "LETTER": r"\p{L}",
    "LOWERCASE": r"\p{Lowercase}",
    "PUNCTUATION": r"\p{P}",
    "TITLECASE": r"\p{Lt}",
    "UPPERCASE": r"\p{Uppercase}",
    "WORD": UNICODE_WORD,
}

_WITHOUT_CASE = {
    **dict.fromkeys(("[a-z]", "[A-Z]"), "[A-Za-z]"),
    **dict.fromkeys((r"\p{gc=Ll}", r"\p{gc=Lt}", r"\p{gc=Lu}"), r"\p{gc=LC}"),
    **dict.fromkeys((r"\p{Lowercase}", r"\p{Uppercase}", r"\p{Lt}"), _CASED),
}

_SHORTHANDS = {
    "d": _POSIX["Digit"],
    "h": (r"[\x20\t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000]",) * 2,
    "s": _POSIX["Space"],
    "v": (VERTICAL_SPACE,) * 2,
    "w": ("[0-9A-Z_a-z]", UNICODE_WORD),
}


def complement(members: str) -> str:
    return f"[^{members}]"


def shorthand_set(letter: str, flags: frozenset[str]) -> str | None:
    if not letter.isascii() or letter.lower() not in _SHORTHANDS:
        return None
    members = _SHORTHANDS[letter.lower()]["U" in flags]
    return complement(members) if letter.isupper() else members


def named_set(name: str, flags: frozenset[str]) -> str | None:
    key, equals, value = name.partition("=")
    if equals:
        lookups = {"sc": _script, "script": _script, "blk": _block, "block": _block}
        general = _PLAIN.get(value) if key.lower() in ("gc", "general_category") else None
        members = lookups[key.lower()](value) if key.lower() in lookups else general
    elif name.startswith("In"):
        members = _block(name[2:])
    elif name.startswith("Is"):
        members = _BINARY.get(name[2:].upper()) or _PLAIN.get(name[2:]) or _script(name[2:])
    else:
        members = (_UNICODE_POSIX.get(name.upper()) if "U" in flags else None) or _PLAIN.get(name)
    return _WITHOUT_CASE.get(members, members) if members and "i" in flags else members


def _script(name: str) -> str | None:
    return _if_known(f"Script={name}")


def _block(name: str) -> str | None:
    return _if_known(f"Block={name}")


def _if_known(name: str) -> str | None:
    return rf"\p{{{name}}}" if name.isascii() and name.upper() in _scripts_and_blocks() else None


@cache
def _scripts_and_blocks() -> frozenset[str]:
    """The engine takes more names than Java does, and more spellings of each."""
    listing = files("catalog_gui.resources").joinpath("unicode_names.txt").read_text(encoding="ascii")
    rows = (line.partition("=") for line in listing.splitlines() if not line.startswith("#"))
    return frozenset(f"{kind}={name}" for kind, _, spellings in rows for name in spellings.split(","))


def other_cases(first: str, last: str, flags: frozenset[str], *, is_range: bool) -> list[str]:
    """The characters outside `first` to `last` that the flags `i` and `u` let match too.

    They are spelt out because the engine's own folding is Unicode's, which is not Java's.
    """
    if "i" not in flags:
        return []
    if "u" not in flags:
        codes = range(max(ord(first), ord("A")), min(ord(last), ord("z")) + 1)
        found = [chr(code).swapcase() for code in codes]
    elif is_range:
        found = [one for one, forms in _case_forms().items() if any(first <= form <= last for form in forms)]
    else:
        folded = _case_forms().get(first, (first, first))[1]
        found = [folded, *_folding_to().get(folded, ())]
    return [character for character in found if not first <= character <= last]


@cache
def _case_forms() -> dict[str, tuple[str, str]]:
    """Each character that has another case: its capital, and that capital's small letter."""
    forms = {}
    for character in map(chr, range(_LAST_CASED_CHARACTER + 1)):
        if character.upper() != character.lower():
            capital = next(one for one in (character.upper(), character.title(), character) if len(one) == 1)
            forms[character] = (capital, capital.lower()[0])
    return forms


@cache
def _folding_to() -> dict[str, list[str]]:
    sources: dict[str, list[str]] = {}
    for character, (_, folded) in _case_forms().items():
        sources.setdefault(folded, []).append(character)
    return sources
