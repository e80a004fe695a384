"""Tries a classifier on one file, before the steward saves it. Nothing is changed."""

import posixpath
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from catalog_gui.content.preview.grid import Grid, Heading, Page
from catalog_gui.formats.classifiers import speaks_of
from catalog_gui.formats.registry import opening_text, read_classified, read_rows, read_tables
from catalog_gui.model.errors import Unreadable, UserError
from catalog_gui.model.files import FileEntry, Table
from catalog_gui.model.inventory import Inventory
from catalog_gui.model.settings import Classifier, Settings
from catalog_gui.sources.filters import literal_glob
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source, cause_of
from catalog_gui.workspace.settings import check_setting

_ROWS = 100
_LINES = 200
_LINE_LENGTH = 400


@dataclass(frozen=True, slots=True)
class Trial:
    path: str
    named_files: int  # How many files the classifier's glob names.
    lines: tuple[str, ...]  # The file's first, if it is text.
    tables: tuple[Table, ...]  # As a scan would read them.
    grid: Grid  # The first rows of the first table.
    misfit: str | None  # Why the classifier isn't used for this file.
    failure: str | None  # Why there are no rows.


def openable_files(inventory: Inventory) -> dict[str, FileEntry]:
    """By path. Not those that a scan left unopened, such as a cloud drive's online-only files."""
    return {
        reading.entry.path: reading.entry
        for reading in inventory.files()
        if reading.entry.size and not (reading.retry and reading.failure)
    }


def suggested_glob(path: str) -> str:
    """The files beside this one that have its suffix."""
    folder, name = posixpath.split(path)
    suffix = posixpath.splitext(name)[1]
    return f"{literal_glob(folder) if folder else ''}/*{literal_glob(suffix)[1:]}"


def try_classifier(
    source: Source, files: dict[str, FileEntry], classifiers: tuple[Classifier, ...], path: str
) -> Trial:
    """Tries the last classifier, after those before it. With no path, on the first file that it names."""
    *earlier, classifier = classifiers
    check_setting("classifiers", Settings(classifiers=(classifier,)))
    named = [entry for entry in files.values() if speaks_of(classifier, entry)]
    entry = files.get(path) if path else next(iter(named), None)
    if entry is None:
        raise UserError("No scanned file has this path." if path else "No scanned file is among these files.")
    try:
        with open_entry(source, entry) as file:
            lines = tuple(
                line[:_LINE_LENGTH]
                for line in opening_text(file, entry, classifier.encoding).splitlines()[:_LINES]
            )
        tables, misfit = _tables(source, entry, earlier, classifier)
        try:
            if not tables:
                with open_entry(source, entry) as file:
                    tables = read_tables(file, entry, earlier)
            grid, failure = _first_rows(source, entry, tables[0]), None
        except Unreadable as error:
            grid, failure = Grid(), str(error)
    except Unreadable as error:
        raise UserError(f"{entry.name} can't be read: {error}.") from error
    except OSError as error:
        raise UserError(f"{entry.name} can't be read: {cause_of(error)}.") from error
    return Trial(entry.path, len(named), lines, tables, grid, misfit, failure)


def _tables(
    source: Source, entry: FileEntry, earlier: list[Classifier], classifier: Classifier
) -> tuple[tuple[Table, ...], str | None]:
    """Either its tables, or why the classifier gives none."""
    if not speaks_of(classifier, entry):
        return (), "it is not among the classifier's files"
    for other in earlier:
        if speaks_of(other, entry):
            with suppress(Unreadable), open_entry(source, entry) as file:
                read_classified(file, entry, other)
                return (), f'"{other.name}" comes first and takes it'
    try:
        with open_entry(source, entry) as file:
            return read_classified(file, entry, classifier), None
    except Unreadable as error:
        return (), str(error)


def _first_rows(source: Source, entry: FileEntry, table: Table) -> Grid:
    headings = tuple(Heading(field.name, field.type, False) for field in table.schema.fields)
    with open_entry(source, entry) as file:
        batches = [batch.slice(0, _ROWS) for batch in islice(filter(len, read_rows(file, table)), 1)]
    return Grid(headings, [Page(range(len(batch)), batch) for batch in batches])
