"""The parts of an expression that stand for one character: literals, escapes and [classes]."""

import string
import sys
import unicodedata

from catalog_gui.patterns.java.cursor import DIGITS, LETTERS, Cursor
from catalog_gui.patterns.java.properties import complement, named_set, other_cases, shorthand_set

MOST_NESTING = 50

_CONTROLS = {"a": "\a", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t"}
_OCTAL = frozenset(string.octdigits)
_HEXADECIMAL = frozenset(string.hexdigits)


def literal(character: str, flags: frozenset[str]) -> str:
    others = other_cases(character, character, flags, is_range=False)
    return f"[{''.join(map(_spelt, (character, *others)))}]" if others else _spelt(character)


def _spelt(character: str) -> str:
    """Safe both inside and outside a set."""
    if character.isalnum() or character in "_/":
        return character
    return f"\\{character}" if character in string.punctuation else f"\\U{ord(character):08x}"


def read_escaped_set(cursor: Cursor) -> str | None:
    r"""Reads \d, \p{…} and the like. Leaves the cursor at the backslash if it is another escape."""
    start = cursor.index
    letter = cursor.text[start + 1 : start + 2]
    if members := shorthand_set(letter, cursor.flags):
        cursor.index += 2
        return members
    if letter not in ("p", "P"):
        return None
    cursor.index += 2
    name = cursor.take_until_brace(start) if cursor.accept("{") else cursor.take()
    members = named_set(name, cursor.flags)
    if members is None:
        raise cursor.error(
            f"“{name}” names no kind of character; try \\p{{L}}, \\p{{Alpha}} or \\p{{IsLatin}}", start
        )
    return complement(members) if letter == "P" else members


def read_character(cursor: Cursor) -> str:
    """Reads one character, plain or escaped."""
    start = cursor.index
    if (character := cursor.take()) != "\\":
        return character
    letter = cursor.take(raw=True)
    if not letter:
        raise cursor.error(r"nothing follows this backslash; write \\ for a backslash itself", start)
    if letter in _CONTROLS:
        return _CONTROLS[letter]
    if letter in _CODE_READERS:
        read, advice = _CODE_READERS[letter]
        try:
            return chr(read(cursor))
        except (ValueError, KeyError, TypeError):
            raise cursor.error(f"\\{letter} {advice}", start) from None
    if letter in LETTERS or letter in DIGITS:
        raise cursor.error(
            f"\\{letter} means nothing here; folders are separated by /, and a backslash is written \\\\",
            start,
        )
    return letter


def _octal(cursor: Cursor) -> int:
    return int(cursor.take_while(_OCTAL, 3 if cursor.peek() < "4" else 2), 8)


def _hexadecimal(cursor: Cursor, length: int) -> int:
    digits = cursor.take_while(_HEXADECIMAL, length)
    if len(digits) < length:
        raise ValueError(digits)
    return int(digits, 16)


def _byte_or_code_point(cursor: Cursor) -> int:
    if not cursor.accept("{"):
        return _hexadecimal(cursor, 2)
    code = int(cursor.take_while(_HEXADECIMAL), 16)
    if code > sys.maxunicode or not cursor.accept("}"):
        raise ValueError(code)
    return code


def _utf16(cursor: Cursor) -> int:
    high = _hexadecimal(cursor, 4)
    after = cursor.index
    paired = 0xD800 <= high < 0xDC00 and cursor.accept("\\") and cursor.accept("u")
    if paired and 0xDC00 <= (low := _hexadecimal(cursor, 4)) < 0xE000:
        return 0x10000 + ((high - 0xD800) << 10) + low - 0xDC00
    cursor.index = after
    return high


def _named(cursor: Cursor) -> int:
    if not cursor.accept("{"):
        raise ValueError
    return ord(unicodedata.lookup(cursor.take_until_brace(cursor.index - 1).strip()))


_CODE_READERS = {
    "0": (_octal, r"needs octal digits after it, as in \0101"),
    "c": (lambda cursor: ord(cursor.take()) ^ 64, r"needs a letter after it, as in \cM"),
    "N": (_named, r"needs the Unicode name of a character, as in \N{EM DASH}"),
    "u": (_utf16, r"needs four hexadecimal digits after it, as in \u00e9"),
    "x": (_byte_or_code_point, r"needs the hexadecimal code of a character, as in \x41 or \x{1F4CA}"),
}


def read_class(cursor: Cursor, depth: int = 0) -> str:
    start = cursor.index
    if depth > MOST_NESTING:
        raise cursor.error(f"classes are nested more than {MOST_NESTING} deep", start, start + 1)
    cursor.take()
    negated = cursor.sees("^") and cursor.accept("^")
    operands: list[list[str]] = [[]]  # What && separates.
    while (character := cursor.peek()) != "]" or operands == [[]]:  # A leading ] stands for itself.
        if not character:
            raise cursor.error("this [ is never closed with ]", start, start + 1)
        if character == "[":
            operands[-1].append(read_class(cursor, depth + 1))
        elif character == "&" and _read_intersection(cursor, operands):
            operands.append([])
        else:
            operands[-1].append(_read_range(cursor))
    cursor.take()
    unions = ["".join(operand) for operand in operands if operand]
    members = unions[0] if len(unions) == 1 else "&&".join(f"[{union}]" for union in unions)
    return complement(members) if negated else f"[{members}]"


def _read_intersection(cursor: Cursor, operands: list[list[str]]) -> bool:
    """Takes && if it is next. Java reads stray ampersands by accident of its parser, so we refuse them."""
    start = cursor.index
    cursor.take()
    doubled = cursor.accept("&")
    if doubled:
        stray = cursor.peek() == "&" or (cursor.peek() == "]" and len(operands[-1]) != 1)
    else:
        after_classes = len(operands) > 1 and all(members[0] == "[" for members in operands[-1])
        stray = after_classes or cursor.index > start + 1
    if stray:
        raise cursor.error(r"&& needs characters on both sides; write \& for an ampersand itself", start)
    if not doubled:
        cursor.index = start
    return doubled


def _read_range(cursor: Cursor) -> str:
    start = cursor.index
    if cursor.sees("\\") and not cursor.sees(r"\v-") and (members := read_escaped_set(cursor)):
        return members
    first = _read_range_end(cursor)
    if cursor.peek() != "-" or cursor.text[cursor.index + 1 : cursor.index + 2] in "[]":
        return "".join(map(_spelt, (first, *other_cases(first, first, cursor.flags, is_range=False))))
    cursor.take()
    if cursor.peek() == "\\" and not cursor.sees(r"\v") and read_escaped_set(cursor):
        raise cursor.error(r"a range must end in one character; write \- for a hyphen itself", start)
    last = _read_range_end(cursor)
    if last < first:
        raise cursor.error(r"this range runs backwards; swap its ends, or write \- for a hyphen", start)
    others = other_cases(first, last, cursor.flags, is_range=True)
    return f"{_spelt(first)}-{_spelt(last)}{''.join(map(_spelt, others))}"


def _read_range_end(cursor: Cursor) -> str:
    if cursor.sees(r"\v"):  # At either end of a range it is the vertical tab.
        cursor.index += 2
        return "\v"
    return read_character(cursor)
