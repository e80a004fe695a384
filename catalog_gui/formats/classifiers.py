"""Which classifiers speak of a file, and whether what was read fits one."""

import codecs
from collections.abc import Callable
from functools import lru_cache

from msgspec.structs import replace

from catalog_gui.formats.values.columns import stated_for
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import FileEntry, Table
from catalog_gui.model.schema import Field
from catalog_gui.model.settings import Classifier
from catalog_gui.sources.compression import SUFFIXES
from catalog_gui.sources.filters import glob_matcher

DECLARED_PROPERTY = ("declared_type", "true")  # Marks a stored column whose values are to be converted.
_FIRST_YEARS = range(1000, 9900)
_MOST_MATCHERS = 10_000  # Each file is tried on all classifiers, so a smaller cache than that keeps none.


def speaks_of(classifier: Classifier, entry: FileEntry) -> bool:
    """`*.dat` also names `stock.dat.gz`."""
    if not classifier.files:
        return True
    matches = _matcher(classifier.files)
    stem, _, suffix = entry.path.rpartition(".")
    return matches(entry.path) or (suffix.lower() in SUFFIXES and matches(stem))


@lru_cache(maxsize=_MOST_MATCHERS)
def _matcher(glob: str) -> Callable[[str], bool]:
    return glob_matcher([glob])


def problem_with(classifier: Classifier) -> str | None:
    """Why no file could be read with it, as a clause."""
    marks = [mark for mark in (classifier.delimiter, classifier.quote) if mark]
    if any(len(mark or "") > 1 for mark in (classifier.quote, classifier.escape)):
        return "the quote and the escape must each be one character"
    if len(set(marks)) < len(marks) or (classifier.escape and classifier.escape == classifier.delimiter):
        return "the delimiter must differ from the quote and the escape"
    if any(end in mark for mark in (*marks, classifier.escape or "") for end in "\r\n"):
        return "a line break can't be the delimiter, the quote or the escape"
    if classifier.widths and (
        classifier.delimiter or len(classifier.widths) < 2 or min(classifier.widths) < 1
    ):
        return "widths must be two or more numbers above zero, with no delimiter"
    placements = (classifier.placement(), *classifier.tables.values())
    if any(
        (count or 0) < 0
        for each in placements
        for count in (each.skip_rows, each.header_rows, each.footer_rows)
    ):
        return "the rows to skip, and those of the header or the footer, can't be fewer than none"
    if any(year not in _FIRST_YEARS for year in classifier.first_year.values()):
        return "a first year must have four digits"
    try:
        codecs.getincrementaldecoder(classifier.encoding or "utf-8")
        "a".encode(classifier.encoding or "utf-8")
    except (LookupError, ValueError):
        return f"there is no encoding called {classifier.encoding}"
    return None


def completed(classifier: Classifier) -> Classifier:
    """With the format that its other settings imply."""
    if problem := problem_with(classifier):
        raise Unreadable(problem)
    classifier = replace(classifier, name=classifier.name or "unnamed")
    if classifier.format:
        return classifier
    if (
        classifier.delimiter
        or classifier.widths
        or classifier.quote is not None
        or classifier.escape is not None
    ):
        return replace(classifier, format="csv")
    if classifier.records or classifier.row_tag:
        return replace(classifier, format="json" if classifier.records else "xml")
    return replace(classifier, format="excel") if classifier.sheets else classifier


def fitted(tables: tuple[Table, ...], classifier: Classifier) -> tuple[Table, ...]:
    """With the classifier's types laid over them. Raises Unreadable when it doesn't fit."""
    if classifier.format and tables[0].format != classifier.format:
        raise Unreadable(f"its format is {tables[0].format}, not {classifier.format}")
    only_types = classifier == Classifier(
        classifier.name, classifier.format, classifier.files, types=classifier.types
    )
    names = (field.name for table in tables for field in table.schema.fields)
    if classifier.types and only_types and not any(stated_for(name, classifier.types) for name in names):
        raise Unreadable("it has none of the columns that the classifier gives a type")
    if not classifier.types:
        return tables
    return tuple(
        replace(
            table,
            schema=replace(
                table.schema, fields=tuple(_typed(one, classifier) for one in table.schema.fields)
            ),
        )
        for table in tables
    )


def _typed(field: Field, classifier: Classifier) -> Field:
    type = stated_for(field.name, classifier.types)
    if type is None or type is field.type:
        return field
    properties = (*field.properties, DECLARED_PROPERTY)
    return replace(field, type=type, children=(), precision=None, scale=None, properties=properties)
