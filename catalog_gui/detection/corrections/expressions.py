"""Writes a rule's expressions from the shapes of paths, so that they cover later files too."""

import re
import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from os.path import commonprefix

from catalog_gui.detection.claims.rules import literal_start
from catalog_gui.model.sequences import grouped
from catalog_gui.model.value import Value
from catalog_gui.paths.partitions import is_time_key
from catalog_gui.paths.shapes import fixed_folders
from catalog_gui.paths.tokens import Kind, file_name, folder_name, pieces
from catalog_gui.paths.whole_paths import name_tokens
from catalog_gui.patterns.java.engine import compile_java, quote
from catalog_gui.patterns.writing import any_like

# This many different words in one place show that any word may come.
_FEWEST_FOR_A_WILDCARD = 3
_MOST_PINNED_VALUES = 12
# A later file may come marked, or compressed.
_MARKS = r"(?:[-_ ]|copy|final|latest|revised|v\d+|\(\d+\))*"
_COMPRESSION = r"(?:\.(?:gz|bz2|xz|zst))?"
_ENDING = re.compile(rf"(.+?)({_MARKS})(\.[a-z]+?)({_COMPRESSION})", re.IGNORECASE | re.DOTALL)


class _Part(Value, frozen=True):
    """A piece of an expression, and the text that it stands for in one path."""

    expression: str
    text: str | None = None  # None where it never varies.
    in_date: bool = False


def expressions_for(paths: Sequence[str], foreign: Sequence[str], any_words: bool) -> list[str]:
    """Expressions that match all the paths and later ones like them, and none of the foreign paths.

    With `any_words`, a name in which the paths have many different words stands for any name.
    """
    foreign = sorted(foreign, key=str.casefold)
    fixed = len(fixed_folders(paths))
    expressions: list[str] = []
    for same_depth in grouped(paths, lambda path: path.count("/")).values():
        wildcards = _wildcards(same_depth) if any_words else {}
        outlines = grouped(
            ((path, _parts(path, fixed, wildcards)) for path in same_depth),
            lambda pair: "".join([part.expression for part in pair[1]]),
        )
        for outline, alike in outlines.items():
            start = literal_start(outline)
            first = bisect_left(foreign, start, key=str.casefold)
            end = bisect_left(foreign, start + chr(sys.maxunicode), key=str.casefold)
            expressions += _narrowed(alike, foreign[first:end])
    return expressions


def for_any_sibling(paths: Sequence[str], foreign: Sequence[str]) -> list[str]:
    """Expressions that cover a later sibling too, or none unless these are all the siblings in one folder."""
    folders = [path.split("/")[:-1] for path in paths]
    levels = [{name.partition("=")[0] for name in set(names)} for names in zip(*folders, strict=False)]
    if sum(len({folder_name(name).words for name in names}) > 1 for names in levels) > 1:
        return []
    widest = expressions_for(paths, (), any_words=True)
    return widest if widest == expressions_for(paths, foreign, any_words=True) else []


def _wildcards(paths: Sequence[str]) -> dict[int, str]:
    """For each level at which the words vary, an expression for what stays."""
    wildcards = {}
    levels = list(zip(*(path.split("/") for path in paths), strict=True))
    for level, found in enumerate(levels):
        names = sorted(set(found))
        describe = file_name if level == len(levels) - 1 else folder_name
        if any("=" in name for name in names) and describe is folder_name:
            continue
        if len({describe(name).words for name in names}) >= _FEWEST_FOR_A_WILDCARD:
            start = re.sub(r"[^\W_]*$", "", re.split(r"\d", commonprefix(names))[0])
            end = commonprefix([name[len(start) :][::-1] for name in names])[::-1]
            end = re.sub(r"^[^\W_]*", "", re.split(r"\d", end)[-1])
            endings = set(map(_after_the_words, names)) if describe is file_name else set()
            numbered = len(endings) == 1 and r"\d+" in min(endings).replace(_MARKS, "")
            wildcards[level] = f"{quote(start)}[^/]*{min(endings) if numbered else quote(end)}"
    return wildcards


def _after_the_words(name: str) -> str:
    """An expression for the date or number that ends a file's name, and for its suffix."""
    end = max((piece.end for piece in pieces(name) if piece.kind is Kind.WORD), default=0)
    return "".join([part.expression for part in _parts(name[end:], 0, {})])


def _parts(path: str, fixed: int, wildcards: dict[int, str]) -> list[_Part]:
    *folders, name = path.split("/")
    parts: list[_Part] = []
    for level, text in enumerate([*folders, name]):
        if level < fixed:
            parts.append(_Part(quote(text)))
        elif level in wildcards:
            parts.append(_Part(wildcards[level], text))
        elif level == len(folders) and (ending := _ENDING.fullmatch(text)):
            parts += _parts_of_name(ending[1], False)
            parts += _Part(_MARKS, ending[2]), _Part(quote(ending[3])), _Part(_COMPRESSION, ending[4])
        else:
            parts += _parts_of_name(text, level < len(folders))
        parts.append(_Part("/"))
    return parts[:-1]


@lru_cache(maxsize=4096)
def _parts_of_name(text: str, is_folder: bool) -> tuple[_Part, ...]:
    tokens = name_tokens(text, is_folder)
    if tokens and tokens[0].kind is Kind.PARTITION:
        key, _, value = text.partition("=")
        return _Part(quote(f"{key}=")), _Part("[^/]*", value, is_time_key(key))
    name = folder_name(text) if is_folder else file_name(text)
    in_date = bool(name.date_spans) or (is_folder and text.isdecimal())
    parts: list[_Part] = []
    constant = ""
    for kind, spelt in tokens:
        if varying := any_like(kind, [spelt]):
            parts += _Part(quote(constant)), _Part(varying, spelt, in_date)
        constant = "" if varying else constant + spelt
    return *parts, _Part(quote(constant))


def _narrowed(alike: list[tuple[str, list[_Part]]], foreign: Sequence[str]) -> list[str]:
    """The widest form of one outline that keeps clear of the foreign paths."""
    own = [path for path, _ in alike]
    hit = foreign
    for attempt, expression in enumerate(_ever_narrower([parts for _, parts in alike])):
        matches = compile_java(expression).fullmatch
        if not attempt:
            hit, widest = [path for path in foreign if matches(path)], expression
        if not any(map(matches, hit)) and all(map(matches, own)):
            return [expression]
    if len(hit) < len(own) and all(map(compile_java(widest).fullmatch, own)):
        return [f"(?!(?:{'|'.join(map(quote, hit))})\\z){widest}"]
    return [quote(path) for path in own]


def _ever_narrower(paths: list[list[_Part]]) -> Iterator[str]:
    outline = paths[0]
    pins = {}
    for place, part in enumerate(outline):
        if part.text is not None:
            values = sorted({quote(parts[place].text or "") for parts in paths})
            if len(values) <= _MOST_PINNED_VALUES:
                pins[place] = values[0] if len(values) == 1 else f"(?:{'|'.join(values)})"

    def pinned(places: Iterable[int], flags: str = "(?iu)") -> str:
        fixed = {place: pins[place] for place in places}
        return flags + "".join(fixed.get(place, part.expression) for place, part in enumerate(outline))

    yield pinned(())
    # A day without its month would catch other months' files, so a date is only pinned from the left.
    yield from (
        pinned([place]) for place in sorted(pins, key=lambda at: len(pins[at])) if not outline[place].in_date
    )
    yield from (pinned(list(pins)[:count]) for count in range(1, len(pins) + 1))
    yield pinned(pins, flags="")
