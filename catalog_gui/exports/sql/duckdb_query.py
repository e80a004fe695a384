"""The SELECT that gives a dataset's rows in DuckDB, with our names and types, and no extension."""

import re
from typing import NamedTuple

from catalog_gui.exports.batches import Batch, BatchColumn, batches_of
from catalog_gui.exports.globs import exact_glob
from catalog_gui.exports.layouts import require_plain_cells, require_plain_rows
from catalog_gui.exports.locations import duckdb_address, plain_path
from catalog_gui.exports.partition_columns import PartitionColumn, partition_columns
from catalog_gui.exports.request import Inexpressible
from catalog_gui.exports.sql.duckdb_values import TYPES, from_text, literal, quoted
from catalog_gui.exports.text import UniqueNames, format_title
from catalog_gui.formats.json.parsing import steps_of
from catalog_gui.formats.known import PARQUET
from catalog_gui.formats.values.spellings import spelling_of
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.dialect import DelimitedDialect, JsonDialect
from catalog_gui.model.types import NESTED

_ENCODINGS = {"utf-8": "utf-8", "utf-8-sig": "utf-8", "iso8859-1": "latin-1", "utf-16-le": "utf-16"}
# DuckDB reads only some files in these encodings, so someone has to look at them first.
CHECKED_ENCODINGS = {"cp1252": "latin-1", "utf-16": "utf-16"}
_JSON_LAYOUTS = {
    "lines": "unstructured",
    "object": "unstructured",
    "array": "array",
    "wrapped": "unstructured",
}
_FILE = "catalog_file"
_OPTIONS = f"hive_partitioning = false, filename = '{_FILE}'"
_MOST_READERS = 400  # DuckDB refuses a query that is nested much deeper.
_LARGEST_JSON_VALUE = 2**31


class _Reader(NamedTuple):
    source: str  # What follows FROM.
    values: dict[str, str]  # By the name of the dataset's field.
    members: list[Member]


def column_names(dataset: Dataset) -> list[str]:
    """The fields' names, numbered where they differ only in the case of ASCII letters, as DuckDB demands."""
    names = UniqueNames(fold=lambda name: name.encode().lower().decode())
    return [names.take(field.name) for field in dataset.fields]


class Query:
    def __init__(self, catalog: Catalog, dataset: Dataset, *, with_globs: bool = False) -> None:
        if dataset.log:
            raise Inexpressible(f"DuckDB reads {format_title(dataset.format)} tables only with an extension")
        self._catalog, self._dataset, self._with_globs = catalog, dataset, with_globs
        self.root = catalog.root_of(dataset)
        self.batches = batches_of(dataset)

    def sql(self, *, checked: bool = False) -> str:
        """`checked` vouches that DuckDB can read those of its files that are in CHECKED_ENCODINGS."""
        if not self._dataset.fields:
            raise Inexpressible("it has no columns")
        if all(map(_is_parquet_with_our_names, self.batches)):
            readers = [self._parquet_by_name()]
        else:
            readers = [reader for batch in self.batches for reader in self._readers(batch, checked)]
        if len(readers) > _MOST_READERS:
            raise Inexpressible(f"its files would need more than {_MOST_READERS} different readers")
        names, partitions = column_names(self._dataset), partition_columns(self._dataset)
        selects = [self._select(reader, names, partitions) for reader in readers]
        return "\nUNION ALL\n".join(selects)

    def _select(self, reader: _Reader, names: list[str], partitions: list[PartitionColumn]) -> str:
        values = [reader.values.get(field.name, "NULL") for field in self._dataset.fields]
        values += [self._partition_value(column, reader.members) for column in partitions]
        aliases = map(quoted, names + [column.key for column in partitions])
        lines = (
            value if value == alias else f"{value} AS {alias}"
            for value, alias in zip(values, aliases, strict=True)
        )
        return "SELECT\n  " + ",\n  ".join(lines) + f"\nFROM {reader.source}"

    def _readers(self, batch: Batch, checked: bool) -> list[_Reader]:
        if batch.compression not in (None, "gzip", "zstd"):
            raise Inexpressible(f"DuckDB can't read files compressed with {batch.compression}")
        if isinstance(batch.dialect, DelimitedDialect):
            return self._csv(batch, batch.dialect, checked)
        if isinstance(batch.dialect, JsonDialect):
            return [self._json(batch, batch.dialect)]
        if batch.table.format == PARQUET.name:
            return [self._parquet_by_position(batch)]
        raise Inexpressible(f"DuckDB has no built-in reader for {format_title(batch.table.format)}")

    def _parquet_by_name(self) -> _Reader:
        members = [member for batch in self.batches for member in batch.members]
        union = ", union_by_name = true" if len(self.batches) > 1 else ""
        names = {column.stored.name for batch in self.batches for column in batch.columns}
        source = f"read_parquet({self._files(members)}, {_OPTIONS}{union})"
        return _Reader(source, {name: quoted(name) for name in names}, members)

    def _parquet_by_position(self, batch: Batch) -> _Reader:
        aliases = ", ".join(f"c{n}" for n in range(len(batch.columns)))
        values = {column.field.name: f"c{n}" for n, column in enumerate(batch.columns) if column.field}
        source = f"read_parquet({self._files(batch.members)}, {_OPTIONS}) AS stored({aliases})"
        return _Reader(source, values, batch.members)

    def _csv(self, batch: Batch, dialect: DelimitedDialect, checked: bool) -> list[_Reader]:
        encoding = (_ENCODINGS | CHECKED_ENCODINGS if checked else _ENCODINGS).get(batch.encoding)
        if encoding is None:
            raise Inexpressible(f"DuckDB needs an extension for its encoding, {batch.encoding}")
        require_plain_rows([batch], "DuckDB", can_skip=True, can_stop=True)
        if dialect.delimiter == " " or dialect.padded:
            raise Inexpressible("its values are padded with spaces, which DuckDB would take for data")
        names = [f"c{n}" for n in range(dialect.first_column + len(batch.columns))]
        values = {
            column.field.name: from_text(name, column, batch.null_words, batch.sampled)
            for name, column in zip(names[dialect.first_column :], batch.columns, strict=True)
            if column.field
        }
        quote = dialect.quote or ""
        options = (
            "columns = {" + ", ".join(f"{name}: 'VARCHAR'" for name in names) + "},\n"
            f"  delim = {literal(dialect.delimiter)}, quote = {literal(quote)}, "
            f"escape = {literal(dialect.escape or quote)}, nullstr = '\\N', encoding = '{encoding}', "
            f"compression = '{batch.compression or 'none'}',\n"
            f"  skip = {dialect.first_record}, header = false, auto_detect = false, "
            f"strict_mode = false, null_padding = true, parallel = false,\n  {_OPTIONS}"
        )

        def rows_of(members: list[Member]) -> str:
            return f"read_csv({self._files(members)},\n  {options})\nWHERE {_is_data(names, batch, dialect)}"

        if not dialect.footer_rows and dialect.end_row is None:
            return [_Reader(rows_of(batch.members), values, batch.members)]
        return [
            _Reader(f"(FROM {rows_of([member])} LIMIT {_rows_above_footer(member)})", values, [member])
            for member in batch.members
        ]

    def _json(self, batch: Batch, dialect: JsonDialect) -> _Reader:
        if dialect.layout not in _JSON_LAYOUTS or dialect.positional:
            raise Inexpressible("its JSON is no list of records, which DuckDB needs")
        require_plain_cells(batch, "DuckDB")
        if not batch.encoding.startswith("utf-8"):
            raise Inexpressible(f"DuckDB can't read JSON in {batch.encoding}")
        layout, compression = _JSON_LAYOUTS[dialect.layout], batch.compression or "uncompressed"
        options = f"format = '{layout}', compression = '{compression}'"
        if dialect.layout in ("wrapped", "object"):  # The whole file is one value.
            largest = max(member.entry.size for member in batch.members) * (40 if batch.compression else 1)
            if largest > 2**24:
                options += f", maximum_object_size = {min(largest + 1, _LARGEST_JSON_VALUE)}"
        source = f"read_json_objects({self._files(batch.members)},\n  {options}, {_OPTIONS})"
        if dialect.layout == "wrapped":
            steps = steps_of(dialect.records or "")
            if steps is None:
                raise Inexpressible(f"DuckDB can't follow the path {dialect.records} to its records")
            records = f"unnest(json_extract(json_extract(json, {_pointer(*steps)}), '$[*]')) AS json"
            source = f"(SELECT {records}, {_FILE} FROM {source})"
        values = {column.field.name: _json_value(column, batch) for column in batch.columns if column.field}
        for field in self._dataset.fields if batch.sampled else ():
            if field.name not in values:  # The key may lie beyond the sample.
                values[field.name] = _json_value(
                    BatchColumn(field, field, spelling_of(""), field.type), batch
                )
        return _Reader(f"{source}\nWHERE json_type(json) <> 'NULL'", values, batch.members)

    def _files(self, members: list[Member]) -> str:
        paths = [plain_path(member.entry) for member in members]
        if self.root.location.is_remote and any("?" in path for path in paths):
            raise Inexpressible("DuckDB takes a ? in a bucket's key for the start of options")
        if self._with_globs and (glob := exact_glob(self._catalog, self.root, paths)):
            return literal(duckdb_address(self.root, glob))
        names = [literal(_no_glob(duckdb_address(self.root, path))) for path in paths]
        return names[0] if len(names) == 1 else "[\n    " + ",\n    ".join(names) + "\n  ]"

    def _partition_value(self, column: PartitionColumn, members: list[Member]) -> str:
        file = f"replace({_FILE}, '\\', '/')"
        if column.depth and not any("\\" in member.entry.path for member in members):
            value = f"split_part({file}, '/', -{column.depth})"
            value += f"[{len(column.prefix) + 1}:]" if column.prefix else ""
        else:
            values = {
                duckdb_address(self.root, member.entry.path).replace("\\", "/"): column.value_in(member)
                for member in members
            }
            pairs = [f"{literal(path)}: {literal(text)}" for path, text in values.items() if text is not None]
            value = f"MAP {{{', '.join(pairs)}}}[{file}]" if pairs else "NULL"
        return f"CAST({value} AS INTEGER)" if column.is_number else value


def _is_parquet_with_our_names(batch: Batch) -> bool:
    names = [column.stored.physical_name for column in batch.columns]
    return (
        batch.table.format == PARQUET.name
        and names == [column.field and column.field.name for column in batch.columns]
        and len({_FILE, *map(str.lower, names)}) == len(names) + 1
        and "\0" not in "".join(names)
    )


def _is_data(names: list[str], batch: Batch, dialect: DelimitedDialect) -> str:
    """As a scan has it: no empty row, no comment, and not the header again where files were joined."""
    tests = [f"concat({', '.join(names[dialect.start_column :])}) ~ '(?s).*\\S.*'"]
    if len(names) > 1:
        is_tag = "c1 IS NOT NULL AND concat(c0) ~ '[#%][\\pL\\pN]([^ ]*[^ :])?'"
        tests.append(f"NOT ({names[-1]} IS NULL AND concat(c0) ~ '(#|//|%).*' AND NOT ({is_tag}))")
    if dialect.header_rows:
        header = zip(names[dialect.first_column :], batch.columns[:3], strict=False)
        tests.append(
            "("
            + " AND ".join(f"{n} = {literal(c.stored.physical_name)}" for n, c in header)
            + ") IS NOT TRUE"
        )
    return "\n  AND ".join(tests)


def _json_value(column: BatchColumn, batch: Batch) -> str:
    name = column.stored.physical_name
    pointer = _pointer(name)
    if name == "value":  # What a scan calls the items of a list that holds no objects.
        pointer = f"if(json_type(json) = 'OBJECT', {pointer}, '$')"
    if column.type in NESTED:
        return f"nullif(json_extract(json, {pointer}), 'null')"
    text = f"json_extract_string(json, {pointer})"
    return from_text(text, column, set(), batch.sampled) if column.type in TYPES else text


def _pointer(*steps: str | int) -> str:
    return literal("".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps))


def _rows_above_footer(member: Member) -> int:
    if member.table is None or member.table.row_count is None:
        raise Inexpressible(f"{member.entry.name} ends in totals or notes, which DuckDB would take for rows")
    return member.table.row_count


def _no_glob(path: str) -> str:
    escaped = re.sub(r"[*?\[]", r"[\g<0>]", path)
    if escaped != path and "\\" in path:
        raise Inexpressible("DuckDB can't open a file whose path holds both a backslash and a wildcard")
    return escaped
