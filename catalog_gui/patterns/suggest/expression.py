"""Writes an expression for some paths: what varies inside a series is skipped, and what tells one
series from another names the entity."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import attrgetter
from typing import TypeVar

import regex

from catalog_gui.model.errors import WrongCall
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Pattern
from catalog_gui.model.value import Value
from catalog_gui.paths.shapes import shape_of
from catalog_gui.paths.tokens import LONG_ID, Kind
from catalog_gui.paths.whole_paths import tokens_of
from catalog_gui.patterns.java.engine import quote
from catalog_gui.patterns.matching import Matcher
from catalog_gui.patterns.suggest.families import Part, are_siblings, name_entities, parts_of
from catalog_gui.patterns.suggest.series import Series, series_of

T = TypeVar("T")

MOST_FAMILIES = 500
_LONGEST_EXPRESSION = 50_000
_EXAMPLES = 40
_LONG_NAME = regex.compile(f"[0-9A-Za-z]{{{LONG_ID}}}")
_BUCKET = regex.compile(r"(?=.*\p{L})[^=:]+")  # No date, partition, drive or scheme.


class Suggestion(Value, frozen=True):
    expression: str
    name: str  # For the pattern.
    strays: tuple[str, ...] = ()  # Not matched: each shares its shape with no other path.


def suggest(paths: Iterable[str], *, root_name: str = "") -> Suggestion:
    """A first folder that all share is the bucket."""
    given = sorted(set(paths))
    if not given:
        raise WrongCall("There are no paths to suggest an expression for; give a few, one a line.")
    bucket = given[0].partition("/")[0]
    # A bucket named like the root would be taken for the root.
    has_bucket = bucket != root_name and _BUCKET.fullmatch(bucket)
    prefix = f"{bucket}/" if has_bucket and all(path.startswith(f"{bucket}/") for path in given) else ""
    groups = [[path.removeprefix(prefix) for path in group] for group in _by_shape(given)]
    # A few paths of each series nearly always tell all. Those that they miss are looked at too.
    examples = [group[:: len(group) // _EXAMPLES + 1] for group in groups]
    while True:
        everything = list(map(series_of, groups, examples))
        rows = _best_rows(_without_strays(everything))
        body = _joined(rows)
        matcher = Matcher(Pattern("", body))
        missed = [[path for path in group if not matcher.match(path)] for group in groups]
        news = [set(paths).difference(known) for paths, known in zip(missed, examples, strict=True)]
        if not any(news):
            break
        examples = [[*known, *sorted(new)] for known, new in zip(examples, news, strict=True)]
    expression = f"{{bucketName:{quote(bucket)}}}/{body}" if prefix else body
    strays = sorted(prefix + path for paths in missed for path in paths)
    return Suggestion(expression, _name(rows[0], bucket if prefix else ""), tuple(strays))


def _best_rows(kept: Sequence[Series]) -> list[list[Part]]:
    """The loosest, and so the shortest, that keep the series apart."""
    best: list[list[Part]] = []
    for exact, alike in ((False, "outline"), (True, "outline"), (True, "layout")):
        families = _grouped(kept, attrgetter(alike))
        rows = _rows(families, exact) if len(families) <= MOST_FAMILIES else []
        if not rows or len(body := _joined(rows)) > _LONGEST_EXPRESSION:
            break
        best = rows
        if _tells_apart(Matcher(Pattern("", body)), kept):
            break
    if not best:
        raise WrongCall("These paths are laid out in too many ways for one expression; choose fewer.")
    return best


def _grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    return list(grouped(items, key).values())


def _by_shape(paths: Sequence[str]) -> list[list[str]]:
    """A random id gives each file a shape of its own, so a lone file has a second chance without it."""
    shapes = {path: shape_of(path) for path in paths}
    sizes = Counter(shapes.values())
    return _grouped(
        paths, lambda path: shapes[path] if sizes[shapes[path]] > 1 else shape_of(_without_random_ids(path))
    )


def _without_random_ids(path: str) -> str:
    if not _LONG_NAME.search(path):
        return path
    return "".join("0" if kind is Kind.ID else text for kind, text in tokens_of(path))


def _without_strays(everything: list[Series]) -> list[Series]:
    """A lone file stays if it is laid out like a series, or if files like it are the rule here."""
    longer = [series for series in everything if len(series.paths) > 1]
    wanted = {series.layout for series in longer}
    if sum(len(series.paths) for series in longer) < len(everything) - len(longer):
        alike = _grouped(everything, lambda series: series.layout)
        wanted |= {group[0].layout for group in alike if len(group) > 1}
    if kept := [series for series in everything if series.layout in wanted]:
        return kept
    paths = [path for series in everything for path in series.paths]
    return [series_of(paths, paths)]  # No two are alike, so the wish must be to have them together.


def _rows(families: Sequence[Sequence[Series]], exact: bool) -> list[list[Part]]:
    rows = [parts_of(family, exact=exact) for family in families]
    name_entities(families, rows)
    return rows


def _joined(branches: Sequence[Sequence[Part]]) -> str:
    rows = [list(map(str, parts)) for parts in branches]
    if len(rows) == 1:
        return "".join(rows[0])
    head = tail = ""
    while all(rows) and len({row[0] for row in rows}) == 1:
        head += rows[0][0]
        rows = [row[1:] for row in rows]
    while all(rows) and len({row[-1] for row in rows}) == 1:
        tail = rows[0][-1] + tail
        rows = [row[:-1] for row in rows]
    choices = "|".join(dict.fromkeys(map("".join, rows)))
    return f"{head}(?:{choices}){tail}" if choices else head + tail


def _tells_apart(matcher: Matcher, kept: Sequence[Series]) -> bool:
    """Whether each series gets an entity of its own, but for letter case and separators."""
    owners: dict[str, Series] = {}
    for series in kept:
        names = {found.entity if (found := matcher.match(path)) else "" for path in series.paths}
        if len({"".join(filter(str.isalnum, name.lower())) for name in names}) > 1:
            return False
        for name in names:
            owner = owners.setdefault(name, series)
            if owner is not series and not are_siblings([owner, series]):
                return False
    return True


def _name(parts: Sequence[Part], bucket: str) -> str:
    constants = [part for part in parts if len(set(part.words)) == 1]
    best = [part for part in constants if part.is_folder][-1:] or constants[:1]
    return min(best[0].spellings[0]) if best else bucket
