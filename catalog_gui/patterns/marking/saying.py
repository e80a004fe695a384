"""Rewrites an expression when the steward says what a part of the sample path is.

Only the stretch of the expression that took that part changes, so what was typed by hand stays.
"""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import accumulate

from msgspec.structs import replace

from catalog_gui.model.period import Grain
from catalog_gui.paths.dates import period_in
from catalog_gui.paths.partitions import folder_at
from catalog_gui.paths.tokens import stem
from catalog_gui.paths.whole_paths import name_tokens
from catalog_gui.patterns.java.engine import quote
from catalog_gui.patterns.java.qualifiers import KEY
from catalog_gui.patterns.marking.marks import Mark, Meaning, aligned, leftover, read_marks, shown_marks
from catalog_gui.patterns.marking.sample import Span, pieces_of, without_signs
from catalog_gui.patterns.matching import unused_key
from catalog_gui.patterns.writing import describe, run_of

_ANY_TEXT, _SHORTEST_TEXT = "[^/]+", "[^/]+?"
_BRACKETS = ("()", "[]")
_DATE_KEYS = {Grain.YEAR: "year", Grain.QUARTER: "quarter", Grain.MONTH: "month"}


class Breadth(StrEnum):
    """What other paths may have in a marked part's place."""

    DIGITS = "Digits like these"
    TEXT = "Any text"
    WORD = "One word"
    SAME = "Only this text"
    OPTIONAL = "This may be missing"
    FOLDERS = "Any folders, or none"


def say(
    expression: str, path: str, span: Span, meaning: Meaning, key: str = "", breadth: Breadth | None = None
) -> str:
    """An expression that matches the path. One that did not is written afresh."""
    marks = read_marks(expression, path) or [Mark(0, len(path), Meaning.WRITTEN)]
    others = [mark for mark in shown_marks(marks) if mark.end <= span[0] or span[1] <= mark.start]
    key = (key or _key_for(path, span, others)) if meaning is Meaning.PARTITION else ""
    same = next((mark for mark in shown_marks(marks) if mark.span == span and mark.body), None)
    was = same and breadth_of(same, path)
    if meaning is not Meaning.WRITTEN and was in (Breadth.OPTIONAL, Breadth.FOLDERS):
        span = without_signs(path, span)
    if meaning is Meaning.WRITTEN:
        new = Mark(*span, meaning)
    elif breadth:
        new = _marked(path, span, meaning, key, breadth)
    elif same and same.meaning is meaning:
        new = replace(same, key=key)
    elif same and was in (None, Breadth.TEXT, Breadth.WORD):
        needs_brackets = meaning is Meaning.VARIES and "|" in same.body
        new = Mark(*span, meaning, f"(?:{same.body})" if needs_brackets else same.body, key)
    else:
        new = _with_neighbours(Mark(*span, meaning, key=key), others, path)
    marks = [*_cut(marks, path, 0, new.start), new, *_cut(marks, path, new.end, len(path))]
    fitted, holds = _fitted(marks, path)
    if holds:
        return fitted
    # The rest leant on what was replaced, as a back-reference does.
    flat = (each for mark in marks for each in mark.inner or (mark,))
    return _fitted([replace(mark, body="") for mark in flat if mark.start < mark.end], path)[0]


def breadths_for(mark: Mark, path: str) -> list[Breadth]:
    start, end = without_signs(path, mark.span)
    text, varies = path[start:end], mark.meaning is Meaning.VARIES
    fits = {
        Breadth.DIGITS: _are_digits(text),
        Breadth.TEXT: True,
        Breadth.WORD: text.isalnum() and not _are_digits(text),
        Breadth.SAME: not varies,
        Breadth.OPTIONAL: varies,
        Breadth.FOLDERS: varies and path[:start][-1:] in ("", "/") and path.startswith("/", end),
    }
    return [breadth for breadth in Breadth if fits[breadth]]


def breadth_of(mark: Mark, path: str) -> Breadth | None:
    """None for an expression that no click writes."""
    if mark.body in (_ANY_TEXT, _SHORTEST_TEXT):
        return Breadth.TEXT
    if mark.body in (r"\d+", rf"\d{{{mark.end - mark.start}}}"):
        return Breadth.DIGITS
    written = {
        _marked(path, mark.span, mark.meaning, "", each).body: each for each in breadths_for(mark, path)
    }
    return written.get(mark.body)


def name_for(expression: str, path: str) -> str:
    """For a pattern: the words that stay in the file's name, or else in the nearest folder's."""
    kept = list(path)
    for mark in shown_marks(read_marks(expression, path) or ()):
        kept[mark.start : mark.end] = ("/" if sign == "/" else " " for sign in path[mark.start : mark.end])
    for name in map(stem, reversed("".join(kept).split("/"))):
        words = [word.strip("-.()[]") for word in name.replace("_", " ").split()]
        if "=" not in name and any(map(str.isalpha, name)):
            return "_".join(filter(None, words))
    return ""


def _marked(path: str, span: Span, meaning: Meaning, key: str, breadth: Breadth) -> Mark:
    start, end = span if breadth in (Breadth.TEXT, Breadth.SAME) else without_signs(path, span)
    text = path[start:end]
    match breadth:
        case Breadth.FOLDERS:
            return Mark(start, end + 1, meaning, "(?:[^/]+/)*")
        case Breadth.OPTIONAL:
            first, last = _with_its_signs(path, start, end)
            body = quote(path[first:start]) + next(_bodies(path, start, end)) + quote(path[end:last])
            return Mark(first, last, meaning, f"(?:{body})?")
        case Breadth.DIGITS:
            body = _digits(text)
        case Breadth.TEXT:
            body = _any_text(path, start, end)
        case Breadth.WORD:
            body = r"\p{L}+" if text.isalpha() else r"[\p{L}\p{N}]+"
        case Breadth.SAME:
            body = quote(text)
    return Mark(start, end, meaning, body, key)


def _with_its_signs(path: str, start: int, end: int) -> Span:
    """Where a part is missing, so is the separator before it or, at the start of a name, after it."""
    name_start = path.rfind("/", 0, start) + 1
    if before := pieces_of(path, name_start, start):
        is_bracketed = path[start - 1] + path[end : end + 1] in _BRACKETS
        return before[-1][1], end + is_bracketed
    after = pieces_of(path, end)
    return name_start, after[0][0] if after and path[end] != "." else end


def _are_digits(text: str) -> bool:
    return {each.isascii() and each.isdigit() for each in text if each.isalnum()} == {True}


def _digits(text: str) -> str:
    """A date keeps its width, and a counter may grow."""
    if period_in(text):
        return "".join(describe([name_tokens(text, False)]))
    return re.sub("[0-9]+", r"\\d+", quote(text))


def _any_text(path: str, start: int, end: int) -> str:
    """Of several such parts in one name, the last takes the words that are over."""
    *folders, last = path[start:end].split("/")
    ending = "" if not last else _ANY_TEXT if path[end : end + 1] in ("", "/") else _SHORTEST_TEXT
    return "".join(f"{_ANY_TEXT if folder else ''}/" for folder in folders) + ending


def _bodies(path: str, start: int, end: int) -> Iterator[str]:
    """From wide to narrow. The last can take nothing but this stretch."""
    text = path[start:end]
    if _are_digits(text):
        yield _digits(text)
    elif text:
        yield _any_text(path, start, end)
        yield from () if "/" in text else (_ANY_TEXT, run_of([text]))
    digit_or_any = r"\d" if text.isascii() and text.isdecimal() else "[^/]"
    yield "/".join(f"{digit_or_any}{{{len(name)}}}" if name else "" for name in text.split("/"))


def _with_neighbours(new: Mark, others: Sequence[Mark], path: str) -> Mark:
    """`Charlie` and `Austin`, marked alike, are one name, which in other paths has more words or fewer."""
    if new.meaning is Meaning.PARTITION or _are_digits(path[new.start : new.end]):
        return new
    for other in others:
        gap = min(other.end, new.end), max(other.start, new.start)
        is_alike = other.meaning is new.meaning and other.body in (_ANY_TEXT, _SHORTEST_TEXT)
        if is_alike and "/" not in path[slice(*gap)] and not pieces_of(path, *gap):
            new = replace(new, start=min(new.start, other.start), end=max(new.end, other.end))
    return new


def _cut(marks: Sequence[Mark], path: str, start: int, end: int) -> Iterator[Mark]:
    for mark in marks:
        if start <= mark.start and mark.end <= end:
            yield mark
        elif mark.start < end and start < mark.end:
            yield from _cut(mark.inner, path, start, end)
            yield from () if mark.inner else leftover(mark, path, max(mark.start, start), min(mark.end, end))


def _fitted(marks: list[Mark], path: str) -> tuple[str, bool]:
    """Narrows each mark that takes too much or too little of the sample. Says whether all then hold."""
    spare = [
        iter([quote(path[mark.start : mark.end])])
        if mark.meaning is Meaning.WRITTEN
        else _bodies(path, mark.start, mark.end)
        for mark in marks
    ]
    marks = [mark if mark.body else replace(mark, body=next(spare[n])) for n, mark in enumerate(marks)]
    while True:
        expression = "".join(mark.expression for mark in marks)
        if (alignment := aligned(expression, path)) is None:
            return expression, False
        reached = {part.end: end for part, (_, end) in alignment.parts}
        offsets = accumulate(len(mark.expression) for mark in marks)
        astray = (n for n, offset in enumerate(offsets) if reached.get(offset, marks[n].end) != marks[n].end)
        if (place := next(astray, None)) is None:
            return expression, True
        if (body := next(spare[place], None)) is None:
            return expression, False
        marks[place] = replace(marks[place], body=body, inner=())


def _key_for(path: str, span: Span, others: Sequence[Mark]) -> str:
    """The path's own key, that of a date, or the word before a number."""
    start, end = without_signs(path, span)
    text, before = path[start:end], path[path.rfind("/", 0, start) + 1 : start]
    words = [before[a:b] for a, b in pieces_of(before)]
    if before.endswith("=") and KEY.fullmatch(before[:-1]):
        key = before[:-1]
    elif not before and (of_folder := folder_at(path[:end]).date_key):
        key = of_folder
    elif period := period_in(text):
        key = _DATE_KEYS.get(period.grain, "date")
    elif words and words[-1].isalpha() and text.isdecimal():
        key = words[-1].lower()
    else:
        key = "part"
    return unused_key(key, {mark.key for mark in others})
