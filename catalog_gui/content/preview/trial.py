"""What a classifier makes of one file: its first lines, its tables and its first rows."""

import re
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from catalog_gui.content.preview.grid import Grid, GridColumn, Page
from catalog_gui.content.sensitive.secrets import SECRET_TEXT, places_of_secrets
from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.content.workers.inside import blaming
from catalog_gui.formats.classifiers import speaks_of
from catalog_gui.formats.origin import FileOrigin
from catalog_gui.formats.registry import opening_text, read_classified, read_rows, read_tables
from catalog_gui.formats.treatment import Ledger, recording
from catalog_gui.model.errors import Unreadable, UserError
from catalog_gui.model.files import FileEntry, Table
from catalog_gui.model.progress import Progress
from catalog_gui.model.settings import Classifier
from catalog_gui.sources.registry import open_entry
from catalog_gui.sources.source import Source

_ROWS = 100
_LINES = 200
_LINE_LENGTH = 400
_ALL_OF_THE_TEXT = ""  # Stands for a column where secrets lie in no table.


@dataclass(frozen=True, slots=True)
class ClassifierTrial:
    path: str
    named_files: int  # How many files the classifier's glob names.
    lines: tuple[str, ...] = ()  # The file's first, if it is text.
    tables: tuple[Table, ...] = ()  # As a scan would read them.
    grid: Grid = field(default_factory=Grid)  # The first rows of the first table.
    misfit: str | None = None  # Why the classifier isn't used for this file.
    failure: str | None = None  # Why there are no rows.
    secrets: frozenset[str] = frozenset()  # Columns.
    broken_rows: frozenset[int] = frozenset()  # Their values may lie under the wrong names.


def try_on_file(
    source: Source, entry: FileEntry, classifiers: tuple[Classifier, ...], named_files: int
) -> Generator[Progress, None, ClassifierTrial]:
    """Tries the last classifier, after those before it."""
    *earlier, classifier = classifiers
    yield Progress("Reading")
    try:
        with blaming(entry.path), open_entry(source, entry) as file:
            text = opening_text(file, entry, classifier.encoding)
    except Unreadable as error:
        raise UserError(f"{entry.name} can't be read: {error}.") from error
    lines = tuple(line[:_LINE_LENGTH] for line in text.splitlines()[:_LINES])
    tables, misfit = _tables(source, entry, earlier, classifier)
    trial = ClassifierTrial(entry.path, named_files, lines, tables, misfit=misfit)
    try:
        with blaming(entry.path):
            if not tables:
                with open_entry(source, entry) as file:
                    trial = replace(trial, tables=read_tables(file, entry, earlier, source))
            trial = _with_first_rows(trial, FileOrigin(entry, source), source)
    except Unreadable as error:
        trial = replace(trial, failure=str(error))
    if not trial.secrets and re.search(SECRET_TEXT, "\n".join(lines)):
        return replace(trial, secrets=frozenset([_ALL_OF_THE_TEXT]))
    return trial


def _tables(
    source: Source, entry: FileEntry, earlier: list[Classifier], classifier: Classifier
) -> tuple[tuple[Table, ...], str | None]:
    """Either its tables, or why the classifier gives none."""
    if not speaks_of(classifier, entry):
        return (), "it is not among the classifier's files"
    for other in earlier:
        if speaks_of(other, entry):
            with suppress(Unreadable), blaming(entry.path), open_entry(source, entry) as file:
                read_classified(file, entry, other, source)
                return (), f'"{other.name}" comes first and takes it'
    try:
        with blaming(entry.path), open_entry(source, entry) as file:
            return read_classified(file, entry, classifier, source), None
    except Unreadable as error:
        return (), str(error)


def _with_first_rows(trial: ClassifierTrial, origin: FileOrigin, source: Source) -> ClassifierTrial:
    table = trial.tables[0]
    with open_entry(source, origin.entry) as file, recording(Ledger()) as ledger:
        batches = [batch.slice(0, _ROWS) for batch in islice(filter(len, read_rows(file, table, origin)), 1)]
    secrets = masked_names(table.schema.fields).union(
        batch.schema.names[place]
        for batch in batches
        for place in places_of_secrets(batch.schema.names, batch.columns)
    )
    headings = tuple(GridColumn(each.name, each.type, False) for each in table.schema.fields)
    grid = Grid(headings, [Page(range(len(batch)), batch) for batch in batches])
    return replace(trial, grid=grid, secrets=secrets, broken_rows=frozenset(ledger.misplaced))
