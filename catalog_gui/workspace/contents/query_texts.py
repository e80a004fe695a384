"""The texts of queries: saved ones, those that we write for the steward, and the names that complete one."""

import re
from collections import Counter
from collections.abc import Mapping

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.keys import Link
from catalog_gui.model.notes import QUERY_PREFIX, NoteEdit
from catalog_gui.model.schema import FieldType
from catalog_gui.store.notes.edits import CATALOG_SUBJECT, note_text

_RESERVED = """
all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast
check collate collation column columns concurrently constraint create cross default deferrable desc
describe distinct do else end except false fetch for foreign freeze from full generated glob group
having ilike in initially inner intersect into is isnull join lambda lateral leading left like limit map
natural not notnull null offset on only or order outer overlaps pivot pivot_longer pivot_wider placing
positional primary qualify references returning right select semi show similar some struct summarize
symmetric table tablesample then to trailing true try_cast tuple union unique unpack unpivot using
variadic verbose when where window with
"""
KEYWORDS = frozenset(_RESERVED.split())  # DuckDB's, which can't be a name without quotes.
NAME = r'(?:"(?:[^"]|"")*"|[^\W\d]\w*)'
_NAME_AND_ALIAS = re.compile(rf"(?=(?:\bfrom|\bjoin|,)\s*({NAME})(?:\s+(?:as\s+)?({NAME}))?)", re.IGNORECASE)
_BEFORE_A_TABLE = re.compile(r"\b(from|join|describe|summarize)\s+$", re.IGNORECASE)
_QUALIFIER = re.compile(rf"({NAME})\.$")
_LONGEST_LOOK_BACK = 300


def saved_queries(catalog: Catalog) -> dict[str, str]:
    notes = (note for note in catalog.notes_on(CATALOG_SUBJECT) if note.key.startswith(QUERY_PREFIX))
    found = {note.key.removeprefix(QUERY_PREFIX): note_text(note.value) for note in notes}
    return {name: found[name] for name in sorted(found, key=str.casefold)}


def saving(name: str, sql: str | None) -> NoteEdit:
    """None deletes it."""
    return NoteEdit(CATALOG_SUBJECT, (), QUERY_PREFIX + name.strip(), sql)


def identifier(name: str) -> str:
    is_plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and name.lower() not in KEYWORDS
    return name if is_plain else '"' + name.replace('"', '""') + '"'


def unquoted(name: str) -> str:
    return name[1:].removesuffix('"').replace('""', '"') if name.startswith('"') else name


def table_names(catalog: Catalog) -> dict[str, Dataset]:
    """A dataset whose name SQL can't tell from another's goes by its id."""
    names = list(map(catalog.name_of, catalog.datasets))
    uses = Counter(map(str.casefold, names))
    return {
        name if uses[name.casefold()] == 1 else dataset.id: dataset
        for name, dataset in zip(names, catalog.datasets, strict=True)
    }


def dataset_query(catalog: Catalog, dataset: Dataset) -> str:
    return f"SELECT *\nFROM {_by_id(catalog)[dataset.id][0]}"


def join_query(catalog: Catalog, link: Link) -> str:
    """A left join, so that orphans stay in sight."""
    tables = _by_id(catalog)
    (child_name, child), (parent_name, parent) = tables[link.child], tables[link.parent]
    tests = []
    for own, theirs in zip(link.fields, link.parent_fields, strict=True):
        (left, is_text), (right, is_text_too) = _column(child, own), _column(parent, theirs)
        # The engine would rather turn the text into numbers, and fail on one odd value.
        cast = "::VARCHAR" * (is_text != is_text_too)
        tests.append(f"c.{left}{cast * is_text_too} = p.{right}{cast * is_text}")
    return f"SELECT c.*, p.*\nFROM {child_name} AS c\nLEFT JOIN {parent_name} AS p ON {' AND '.join(tests)}"


def _column(dataset: Dataset, name: str) -> tuple[str, bool]:
    """Its name in SQL, and whether it is text."""
    field = next((each for each in dataset.fields if each.name == name), None)
    return identifier(field.shown_name if field else name), bool(field and field.type is FieldType.STRING)


def _by_id(catalog: Catalog) -> dict[str, tuple[str, Dataset]]:
    return {dataset.id: (identifier(name), dataset) for name, dataset in table_names(catalog).items()}


class Completion:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._tables = table_names(catalog)
        self._folded = {name.casefold(): dataset for name, dataset in self._tables.items()}

    def names(self, sql: str, before: str, typed: str) -> list[str]:
        """Those that fit where a name has been `typed` after `before`. The ones that start with it lead."""
        before, named = before[-_LONGEST_LOOK_BACK:], self._named_in(sql)
        if _BEFORE_A_TABLE.search(before):
            names = list(self._tables)
        elif qualifier := _QUALIFIER.search(before):
            dataset = named.get(unquoted(qualifier[1]).casefold())
            names = _columns(dataset) if dataset else []
        else:
            names = [name for dataset in named.values() for name in _columns(dataset)] or list(self._tables)
        wanted = unquoted(typed).casefold()
        fitting = (name for name in dict.fromkeys(names) if wanted in name.casefold())
        return sorted(fitting, key=lambda name: not name.casefold().startswith(wanted))

    def _named_in(self, sql: str) -> Mapping[str, Dataset]:
        """By name and by alias."""
        named = {}
        for name, alias in _NAME_AND_ALIAS.findall(sql):
            if dataset := self._folded.get(unquoted(name).casefold()):
                named[unquoted(name).casefold()] = named[unquoted(alias).casefold()] = dataset
        return named


def _columns(dataset: Dataset) -> list[str]:
    return [*(field.shown_name for field in dataset.fields), *dataset.partition_keys]
