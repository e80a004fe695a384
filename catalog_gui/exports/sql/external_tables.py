"""Tables over folders, as Hive and Spark both have them. Each brings its own way to read the files."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

from catalog_gui.exports.batches import SUFFIXES_OF_COMPRESSION, Batch, batches_of, require_one_format
from catalog_gui.exports.caveats import caveats
from catalog_gui.exports.globs import has_glob_marks
from catalog_gui.exports.layouts import require_plain_rows
from catalog_gui.exports.locations import address, plain_path, require_utf_8, scheme
from catalog_gui.exports.partition_columns import PartitionColumn, folder_columns, keys_left_out
from catalog_gui.exports.request import Inexpressible, Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.sql.hive_columns import (
    comment,
    fits_a_column,
    literal,
    quoted,
    require_names,
    type_of,
)
from catalog_gui.exports.text import UniqueNames, format_title, slug, sql_remark, sql_script
from catalog_gui.formats.known import CSV, FORMATS, JSON
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.dialect import DelimitedDialect, JsonDialect
from catalog_gui.model.files import MEMBER_SEPARATOR, FailureKind
from catalog_gui.model.schema import FieldType
from catalog_gui.paths.partitions import HIVE_NULL
from catalog_gui.sources.source import Scheme

_UNFIT_IN_A_FOLDER = re.compile("[:\x00-\x1f]").search
_HIDDEN = ("_", ".")  # Hadoop passes over names that start with these.
_MOST_BYTES_OF_CLAUSES = 260_000  # Athena takes a statement of 262,144 bytes.


class StorageClauses(NamedTuple):
    """How the files are read, by where it stands in the statement."""

    after_columns: str = ""
    before_location: str = ""
    after_location: str = ""


class TableEngine(NamedTuple):
    name: str
    title: str  # Of the script.
    prefix: Callable[[Scheme], str]
    path_column: str  # What gives a row's file in a query.
    storage: Callable[[Dataset, list[Batch]], StorageClauses]


class Folders:
    def __init__(self, whole: Catalog, engine: TableEngine) -> None:
        (self._root,), self._engine = whole.roots, engine.name
        self._address = address(self._root, "", engine.prefix(scheme(self._root))).removesuffix("/")
        self._paths = {member.entry.path for dataset in whole.datasets for member in dataset.members}
        self._paths |= {
            file.path for file in whole.unassigned if file.size or file.kind is not FailureKind.HOUSEKEEPING
        }
        # An excluded folder is listed in place of its files, and the filter may have spared some of them.
        self._paths |= {f"{file.path}/file" for file in whole.unassigned if file.kind is FailureKind.FILTERED}
        self._files_under = Counter(folder for path in self._paths for folder in _folders_that_show(path))

    def own_folders(self, dataset: Dataset) -> dict[str, list[Member]]:
        """The folders that hold the dataset's files, provided that they hold nothing else."""
        require_utf_8(self._root)
        if self._root.address != self._root.base:
            raise Inexpressible(f"a {self._engine} table is a folder, and only one file was scanned")
        folders: dict[str, list[Member]] = {}
        for member in dataset.current_members:
            folder, _, name = plain_path(member.entry).rpartition("/")
            if name.startswith(_HIDDEN):
                raise Inexpressible(f"{self._engine} passes over files with names such as {name}")
            folders.setdefault(folder, []).append(member)
        for folder, members in folders.items():
            if self._files_under[folder] > len(members):
                where = f"the folder {folder}" if folder else "the top folder"
                raise Inexpressible(f"{where} holds other files too, and {self._engine} would read them all")
        return folders

    def location(self, folder: str) -> str:
        place = f"{self._address}/{folder}".rstrip("/") + "/"
        if has_glob_marks(place) or _UNFIT_IN_A_FOLDER(folder):
            raise Inexpressible("Hadoop can't take its folder's name literally")
        return place


def _folders_that_show(path: str) -> Iterator[str]:
    """Those above a file, up to a hidden one, from which a reader would come upon it."""
    path = path.partition(MEMBER_SEPARATOR)[0]
    while path:
        path, _, name = path.rpartition("/")
        if name.startswith(_HIDDEN):
            return
        yield path


def table_script(request: Request, engine: TableEngine) -> Rendering:
    catalog, names = request.catalog, UniqueNames()
    by_root = {root.key: Folders(request.whole.within(root.key), engine) for root in catalog.roots}
    database = catalog.settings.database and quoted(slug(catalog.settings.database, "catalog"))

    def table(dataset: Dataset) -> str:
        if not (FORMATS[dataset.format].hive or dataset.format in (CSV.name, JSON.name)):
            raise Inexpressible(f"{engine.name} has no built-in reader for {format_title(dataset.format)}")
        folders = by_root[dataset.root]
        own = folders.own_folders(dataset)
        partitions = folder_columns(dataset)
        definition = _definition(dataset, partitions, _location(dataset, own, partitions, folders), engine)
        added = _partitions(own, partitions, folders)
        name = (f"{database}." if database else "") + quoted(names.take(slug(dataset.name, "dataset")))
        remarks = (caveats(dataset), keys_left_out(dataset, partitions, engine.path_column))
        remark = " ".join(filter(None, remarks))
        statements = [f"{sql_remark(remark)}CREATE EXTERNAL TABLE IF NOT EXISTS {name} {definition};"]
        statements += (f"ALTER TABLE {name} ADD IF NOT EXISTS{some};" for some in _in_statements(added))
        return "\n".join(statements)

    tables, left_out = yield from each_dataset(catalog, table)
    setup = [f"CREATE DATABASE IF NOT EXISTS {database};"] if database else []
    return Rendered(sql_script(catalog, engine.title, [*setup, *tables], left_out), left_out)


def _location(
    dataset: Dataset, own: dict[str, list[Member]], partitions: list[PartitionColumn], folders: Folders
) -> str:
    if not partitions and len(own) > 1:
        raise Inexpressible(
            "its files lie in several folders that are no partitions, or whose key is a column too"
        )
    return folders.location(dataset.folder if partitions else next(iter(own)))


def _definition(
    dataset: Dataset, partitions: list[PartitionColumn], location: str, engine: TableEngine
) -> str:
    batches = batches_of(dataset)
    require_one_format(dataset, batches)
    if not dataset.fields:
        raise Inexpressible("it has no columns")
    for batch in batches:
        _require_readable_text(batch, engine.name)
    is_csv = isinstance(batches[0].dialect, DelimitedDialect)
    columns = _csv_columns(dataset, batches, engine.name) if is_csv else _named_columns(dataset, batches)
    storage = engine.storage(dataset, batches)
    lines = [
        "(\n  " + ",\n  ".join(columns) + "\n)",
        storage.after_columns,
        comment(dataset.description).lstrip(),
    ]
    if partitions:
        keys = (f"{_key(column)} {'INT' if column.is_number else 'STRING'}" for column in partitions)
        lines.append(f"PARTITIONED BY ({', '.join(keys)})")
    lines += [storage.before_location, f"LOCATION {literal(location)}", storage.after_location]
    return "\n".join(filter(None, lines))


def _require_readable_text(batch: Batch, engine: str) -> None:
    if batch.encoding not in ("utf-8", "utf-8-sig"):
        raise Inexpressible(f"{engine}'s tables take UTF-8, and it is in {batch.encoding}")
    if isinstance(batch.dialect, JsonDialect) and (
        batch.dialect.layout != "lines" or batch.dialect.positional
    ):
        raise Inexpressible(f"{engine} reads a table of JSON only with one record on each line")
    if batch.compression in ("xz", "lz4"):
        raise Inexpressible(f"{engine} can't read files compressed with {batch.compression}")
    suffix = SUFFIXES_OF_COMPRESSION.get(batch.compression or "")
    names = [member.entry.path for member in batch.members]
    wrong = (
        not name.endswith(suffix) if suffix else name.endswith((".gz", ".bz2", ".zst")) for name in names
    )
    if batch.dialect and any(wrong):
        raise Inexpressible(f"{engine} tells compression by a file's suffix, and its suffixes mislead")


def _csv_columns(dataset: Dataset, batches: list[Batch], engine: str) -> list[str]:
    """All are text, since the readers make a null of what they can't parse. The comment tells the type."""
    if any(
        [column.field for column in batch.columns] != list(dataset.fields[: len(batch.columns)])
        for batch in batches
    ):
        raise Inexpressible(
            f"its columns are not in one order in all its files, and {engine} reads them by position"
        )
    names, columns = UniqueNames(), []
    for field in dataset.fields:
        name = names.take(field.name if fits_a_column(field.name) else slug(field.name, "column"))
        kind = None if field.type is FieldType.STRING else f"({field.type})"
        columns.append(f"{quoted(name)} STRING{comment(' '.join(filter(None, (kind, field.description))))}")
    return columns


def one_csv_dialect(batches: list[Batch], engine: str) -> DelimitedDialect | None:
    """That of all the files, if they are delimited text."""
    dialects = [batch.dialect for batch in batches if isinstance(batch.dialect, DelimitedDialect)]
    if not dialects:
        return None
    require_plain_rows(batches, engine, can_skip=True)
    marks = {(each.delimiter, each.quote, each.escape, each.first_record) for each in dialects}
    if len(marks) > 1:
        raise Inexpressible("its files differ in their separator, quotes or header")
    if any(each.footer_rows for each in dialects):
        raise Inexpressible(f"its files end in totals or notes, which {engine} would take for rows")
    if any(len(each.delimiter) > 1 or each.delimiter == " " or each.first_column for each in dialects):
        raise Inexpressible(f"{engine}'s CSV reader can't split its lines as a scan does")
    return dialects[0]


def _named_columns(dataset: Dataset, batches: list[Batch]) -> list[str]:
    require_names(dataset.fields)
    is_json, columns = dataset.format == JSON.name, []
    stored = {field.name: [field] if is_json else [] for field in dataset.fields}
    for column in (column for batch in batches for column in batch.columns):
        if column.field and column.stored.physical_name.lower() != column.field.physical_name.lower():
            raise Inexpressible(f"its files spell the column “{column.field.name}” in more than one way")
        if column.field:
            stored[column.field.name].append(column.stored)
    for field in dataset.fields:
        kinds = {each.type for each in stored[field.name]} - {FieldType.NULL}
        if not is_json and len(kinds) > 1:
            raise Inexpressible(f"its files store the column “{field.name}” in more than one type")
        # The files' own type, where the steward has set another: the readers don't convert.
        typed = field if is_json or kinds <= {field.type} else stored[field.name][-1]
        columns.append(
            f"{quoted(field.physical_name)} {type_of(typed, is_json=is_json)}{comment(field.description)}"
        )
    return columns


def _partitions(own: dict[str, list[Member]], columns: list[PartitionColumn], folders: Folders) -> list[str]:
    if not columns:
        return []
    clauses: dict[str, str] = {}
    for folder, members in own.items():
        specs = {", ".join([_assignment(column, member) for column in columns]) for member in members}
        spec = specs.pop()
        if specs or spec in clauses:
            raise Inexpressible("its partitions and its folders don't correspond one to one")
        clauses[spec] = f"PARTITION ({spec}) LOCATION {literal(folders.location(folder))}"
    return list(clauses.values())


def _in_statements(clauses: list[str]) -> Iterator[str]:
    """All in one, unless Athena would refuse its length."""
    together: list[str] = []
    size = 0
    for clause in (f"\n  {each}" for each in clauses):
        if together and size + len(clause.encode()) > _MOST_BYTES_OF_CLAUSES:
            yield "".join(together)
            together, size = [], 0
        together.append(clause)
        size += len(clause.encode())
    yield from ["".join(together)] if together else ()


def _assignment(column: PartitionColumn, member: Member) -> str:
    value = column.value_in(member) or HIVE_NULL
    return f"{_key(column)} = {int(value) if column.is_number and value.isdigit() else literal(value)}"


@lru_cache(maxsize=64)  # Asked for once for each file.
def _key(column: PartitionColumn) -> str:
    return quoted(column.key if fits_a_column(column.key) else slug(column.key, "partition"))
