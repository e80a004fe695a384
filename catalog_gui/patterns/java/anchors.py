r"""The dot, ^, $, \b and their kin, whose meaning Java's flags change."""

from catalog_gui.patterns.java.cursor import Cursor
from catalog_gui.patterns.java.pieces import Length, Translated, one_character
from catalog_gui.patterns.java.properties import ANY, UNICODE_WORD, VERTICAL_SPACE

END_OF_FIRST_NAME = r"(?![^/])(?<!/[^/]*)"

_LINE_END = r"\n\r\x85\u2028\u2029"
_NOT_INSIDE_CRLF = r"(?!(?<=\r)\n)"
_MARKED_LETTER = r"[\p{L}\p{Nd}]\p{Mn}*"


def read_special(cursor: Cursor) -> Translated | None:
    """Leaves the cursor where it is if something else is next."""
    start = cursor.index
    sign = cursor.text[start : start + (2 if cursor.sees("\\") else 1)]
    if cursor.sees(r"\b{g"):
        raise cursor.error(r"\b{g} (a boundary between graphemes) is not supported", start, start + 5)
    piece = _piece_for(sign, cursor.flags)
    if piece:
        cursor.index += len(sign)
    return piece


def _piece_for(sign: str, flags: frozenset[str]) -> Translated | None:
    ends = r"\n" if "d" in flags else _LINE_END
    whole_break = "" if "d" in flags else _NOT_INSIDE_CRLF
    match sign:
        case ".":
            return one_character(ANY if "s" in flags else f"[^{ends}]")
        case "^" if "m" in flags:
            return Translated(rf"(?<![^{ends}]){whole_break}(?!\Z)")
        case "$" if "m" in flags:
            return Translated(f"(?![^{ends}]){whole_break}")
        case "^" | r"\A" | r"\G":
            return Translated(r"\A")
        case "$" | r"\Z":
            last_break = r"\n" if "d" in flags else rf"\r\n|[{ends}]"
            return Translated(rf"(?=(?:{last_break})?\Z){whole_break}")
        case r"\z":
            return Translated(r"\Z")
        case r"\b" | r"\B":
            return Translated(_word_boundary(flags, wanted=sign == r"\b"))
        case r"\R":
            return Translated(rf"(?:\r\n|{VERTICAL_SPACE})", (Length(2),))
        case r"\X":
            return Translated(r"(?>\X)", fixed=False, directed=True)
    return None


def _word_boundary(flags: frozenset[str], *, wanted: bool) -> str:
    r"""As up to Java 18, where letters of any script make words for \b, though not for \w."""
    word = UNICODE_WORD if "U" in flags else r"[\p{L}\p{Nd}_]"
    before = f"{word}|{_MARKED_LETTER}"
    after = rf"{word}|(?<={_MARKED_LETTER})\p{{Mn}}"
    inside, outside = ("!", "=") if wanted else ("=", "!")
    return f"(?:(?<={before})(?{inside}{after})|(?<!{before})(?{outside}{after}))"
