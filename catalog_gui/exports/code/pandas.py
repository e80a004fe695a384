"""Python code that loads a dataset's rows into the pandas frame `df`."""

import csv
import re
from itertools import pairwise
from typing import Any

from catalog_gui.exports.batches import PLAIN_FRACTION, Batch, BatchColumn, batches_of
from catalog_gui.exports.code.python_source import call, code_of
from catalog_gui.exports.globs import exact_glob
from catalog_gui.exports.layouts import require_plain_cells
from catalog_gui.exports.locations import address, exact_names, scheme
from catalog_gui.exports.partition_columns import PartitionColumn, partition_columns
from catalog_gui.exports.request import Inexpressible
from catalog_gui.formats.json.parsing import steps_of
from catalog_gui.formats.known import DELTA, FORMATS
from catalog_gui.formats.text.encoding import ASCII
from catalog_gui.formats.values.nested import key_of
from catalog_gui.formats.values.spellings import (
    COMPACT_DATES,
    MOMENTS,
    NO_DATE,
    NUMBERS,
    TEXT_FORMULA,
    dropped_expression,
    kept_expression,
    unit_expression,
)
from catalog_gui.formats.xml.parsing import FRAGMENTS
from catalog_gui.model.catalog import Catalog, Root
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.dialect import DelimitedDialect, JsonDialect, SheetDialect, XmlDialect
from catalog_gui.model.files import Table
from catalog_gui.model.schema import FieldType

INDENT = "    "
_PRINTED = {  # How Python prints a cell that is stored as such.
    **dict.fromkeys(NUMBERS, "[-+.e0-9]+"),
    **dict.fromkeys(MOMENTS, "[0-9]{4}-.*"),
    FieldType.BOOLEAN: "True|False",
}
_WITHOUT_WORDS = r'.replace(r"^\D*$", None, regex=True)'
_RECORDS_OF_LAYOUT = {
    "object": "[document]",
    "lists": "document",
    "numbered": "list(document.values())",
    "geojson": '[{**feature, **(feature["properties"] or {})} for feature in document]',
}


def reading_lines(batch: Batch) -> list[str]:
    dialect = batch.dialect
    names = [(column.field or column.stored).name for column in batch.columns]
    if isinstance(dialect, DelimitedDialect):
        lines = _csv(batch, dialect, names)
    elif isinstance(dialect, SheetDialect):
        lines = _sheet(batch, dialect, names)
    elif isinstance(dialect, JsonDialect):
        lines = _json(batch, dialect, names)
    elif isinstance(dialect, XmlDialect):
        lines = _xml(batch, dialect, names)
    elif code := FORMATS[batch.table.format].pandas:
        return [*_filled_in(code, batch.table).splitlines(), *_renaming(batch, names)]
    else:
        raise Inexpressible("it is a web page or Excel 2003 XML, which pandas doesn't read as a scan does")
    return lines + _typing(batch, names)


def _filled_in(code: str, table: Table) -> str:
    if table.sheet and "{query}" not in code:
        raise Inexpressible("pandas reads only the first of the tables in its file")
    query = 'SELECT * FROM "{}"'.format((table.sheet or "").replace('"', '""'))
    values = {"query": query, "encoding": None if table.encoding == ASCII else table.encoding}
    return re.sub(r"\{(query|encoding)\}", lambda found: code_of(values[found[1]]), code)


def _renaming(batch: Batch, names: list[str]) -> list[str]:
    same = names == [column.stored.physical_name for column in batch.columns]
    return [] if same else [f"part.columns = {code_of(names, INDENT)}"]


def _csv(batch: Batch, dialect: DelimitedDialect, names: list[str]) -> list[str]:
    require_plain_cells(batch, "pandas")
    above = dialect.skip_rows + dialect.header_rows
    is_counted = bool(dialect.footer_rows or dialect.captions or dialect.end_row)
    reading = call(
        "pd.read_fwf" if dialect.starts else "pd.read_csv",
        "source",
        indent=INDENT,
        **_splitting(batch, dialect),
        encoding=batch.encoding,
        skiprows=above,
        nrows=dialect.end_row and dialect.end_row - above,
        names=names,
        dtype="string",
        keep_default_na=False,
        na_values=["", "\\N"],
        skip_blank_lines=False if is_counted else None,
    )
    footer = f".iloc[:-{dialect.footer_rows}]" if dialect.footer_rows else ""
    return [f"part = {reading}", f'part = part{footer}{_without(dialect.captions, above)}.dropna(how="all")']


def _without(captions: tuple[int, ...], above: int) -> str:
    return f".drop(index={[row - above for row in captions]})" if captions else ""


def _splitting(batch: Batch, dialect: DelimitedDialect) -> dict[str, Any]:
    if dialect.starts:
        spans = list(pairwise([*dialect.starts, None]))
        return {"colspecs": [spans[place] for place in batch.places]}
    several = len(dialect.delimiter) > 1
    return {
        "sep": "".join(f"[{mark}]" if mark != "^" else r"\^" for mark in dialect.delimiter)
        if several
        else dialect.delimiter,
        "engine": "python" if several else None,
        "quotechar": None if dialect.quote == '"' else dialect.quote,
        "quoting": None if dialect.quote else csv.QUOTE_NONE,
        "escapechar": dialect.escape,
        "skipinitialspace": dialect.padded or dialect.delimiter == " " or None,
        "usecols": batch.places,
    }


def _sheet(batch: Batch, dialect: SheetDialect, names: list[str]) -> list[str]:
    above = dialect.first_row + dialect.header_rows
    encoding = None if batch.table.encoding == ASCII else batch.table.encoding
    reading = call(
        "pd.read_excel",
        "source",
        "header=None",
        indent=INDENT,
        engine="xlrd" if encoding else "calamine",
        engine_kwargs=encoding and {"encoding_override": encoding},
        sheet_name=dialect.worksheet or batch.table.sheet,
        skiprows=above,
        nrows=dialect.last_row + 1 - above if dialect.footer_rows else None,
        dtype="object",
        keep_default_na=False,
        na_values=[""],
    )
    return [
        f"part = {reading}",
        f'part = part.reindex(columns={batch.places}){_without(dialect.captions, above)}.dropna(how="all")',
        f"part.columns = {code_of(names, INDENT)}",
    ]


def _json(batch: Batch, dialect: JsonDialect, names: list[str]) -> list[str]:
    text = f"source.read().decode({code_of('utf-8-sig' if batch.encoding == 'utf-8' else batch.encoding)})"
    steps = steps_of(dialect.records) if dialect.records else ()
    if steps is None or dialect.layout == "columns":
        raise Inexpressible("its JSON is no plain list of records")
    text += ", parse_float=Decimal" * any(column.stored.type is FieldType.DECIMAL for column in batch.columns)
    if dialect.layout == "lines":
        lines = [f"records = list(documents({text}))"]
    else:
        document = f"json.loads({text})" + "".join(f"[{code_of(step)}]" for step in steps)
        keyed = f"list(keyed(document, {code_of(batch.columns[0].stored.physical_name)}))"
        records = keyed if dialect.layout == "index" else _RECORDS_OF_LAYOUT.get(dialect.layout)
        lines = [f"document = {document}", f"records = {records}"] if records else [f"records = {document}"]
    if dialect.positional:
        return [
            *lines,
            f'part = pd.DataFrame(records[{dialect.header_rows}:], dtype="object")',
            f"part = part.reindex(columns={batch.places})",
            f"part.columns = {code_of(names, INDENT)}",
        ]
    keys = [column.stored.physical_name for column in batch.columns]
    if keys == ["value"]:  # What a scan calls the items of a list that holds no objects.
        lines.append('records = [one if isinstance(one, dict) else {"value": one} for one in records]')
    frame = call("pd.DataFrame", "records", indent=INDENT, columns=keys, dtype="object")
    return [*lines, f"part = {frame}", *_renaming(batch, names)]


def _xml(batch: Batch, dialect: XmlDialect, names: list[str]) -> list[str]:
    root, *below = dialect.record_path
    if root == FRAGMENTS:
        raise Inexpressible("its XML has no root element")
    path = (
        ".//{*}" + dialect.record_path[-1]
        if dialect.anywhere
        else "/".join([".", *("{*}" + name for name in below)])
    )
    keys = [key_of(column.stored) for column in batch.columns]
    is_bare_text = keys == [dialect.record_path[-1]]
    return [
        f"root_element = ElementTree.fromstring(source.read().decode({code_of(batch.encoding)}))",
        f"records = [content_of(record) for record in root_element.iterfind({code_of(path)})]",
        *([f"records = [{{{code_of(keys[0])}: text}} for text in records]"] if is_bare_text else []),
        f"part = {call('pd.DataFrame', 'records', indent=INDENT, columns=keys, dtype='object')}",
        *([] if keys == names else [f"part.columns = {code_of(names, INDENT)}"]),
    ]


def _typing(batch: Batch, names: list[str]) -> list[str]:
    """One loop for each way of converting, however many columns there are."""
    value = "part[name].str.strip()" if isinstance(batch.dialect, DelimitedDialect) else "part[name]"
    lines = []
    if batch.null_words:
        lines.append(f"absent = {code_of(sorted(batch.null_words), INDENT, dense=True)}")
        value += ".replace(absent, None)"
    by_conversion: dict[str, list[str]] = {}
    for name, column in zip(names, batch.columns, strict=True):
        # A sheet doesn't record its words for "no value", but a scan saw no other words in a typed column.
        wordless = isinstance(batch.dialect, SheetDialect) and column.type in NUMBERS | MOMENTS
        if conversion := _conversion(column, value + _WITHOUT_WORDS * wordless, batch.sampled):
            by_conversion.setdefault(conversion, []).append(name)
    return lines * bool(by_conversion) + [
        f"for name in {code_of(alike, INDENT)}:\n{2 * INDENT}part[name] = {conversion}"
        for conversion, alike in by_conversion.items()
    ]


def _conversion(column: BatchColumn, value: str, sampled: bool) -> str | None:
    spelling, indent = column.spelling, 2 * INDENT
    if spelling.words_as_missing and column.type in _PRINTED:
        value = call(
            "only",
            value,
            indent=indent,
            written=kept_expression(column.type, spelling),
            stored=_PRINTED[column.type],
            unless=dropped_expression(column.type, spelling),
        )
    if column.type in NUMBERS:
        thousands, mark = column.number_marks
        return call(
            "numbers",
            value,
            indent=indent,
            thousands=thousands or None,
            mark=None if mark == "." else mark,
            unit=unit_expression(spelling.unit) if spelling.unit else None,
            fitting=column.number_expression + PLAIN_FRACTION if sampled else None,
        )
    if column.type is FieldType.BOOLEAN:
        return f"truths({value})"
    utc = spelling.is_zoned or None
    if column.type in MOMENTS and column.needs_expression:
        years = spelling.years if "%y" in spelling.form else None
        return call(
            "moments", value, indent=indent, expression=column.moment_expression, years=years, utc=utc
        )
    if column.type in MOMENTS:
        value += f'.astype("string").replace("{NO_DATE}", None)' * (spelling.form in COMPACT_DATES)
        return call("pd.to_datetime", value, indent=indent, format=column.date_format or "ISO8601", utc=utc)
    return f'part[name].replace({code_of(TEXT_FORMULA)}, r"\\1", regex=True)' if spelling.formulas else None


_DECOMPRESSED = {
    "gzip": "gzip.open(source)",
    "bz2": "bz2.open(source)",
    "xz": "lzma.open(source)",
}


def pandas_blocks(catalog: Catalog, dataset: Dataset) -> list[str]:
    root = catalog.root_of(dataset)
    if dataset.log:
        return [_table(root, dataset)]
    batches, partitions = batches_of(dataset), partition_columns(dataset)
    if batches[0].dialect is None:
        batches = _joined(batches)
    blocks, loops = [_root(root)], []
    for number, batch in enumerate(batches, 1):
        name = "read" if len(batches) == 1 else f"read_{number}"
        blocks.append(_function(root, batch, name, partitions))
        loops.append(_loop(catalog, root, batch, name))
    keys = [column.key for column in partitions]
    columns = [field.name for field in dataset.fields] + keys
    found = dict.fromkeys([(c.field or c.stored).name for batch in batches for c in batch.columns] + keys)
    order = (
        "" if len(batches) == 1 and list(found) == columns and not keys else call(".reindex", columns=columns)
    )
    parts = "parts = " + "\nparts += ".join(loops)
    return [*blocks, f"{parts}\ndf = pd.concat(parts, ignore_index=True){order}"]


def _joined(batches: list[Batch]) -> list[Batch]:
    """Files that describe themselves need only one reader, unless it must rename columns."""
    if len({tuple(reading_lines(batch)) for batch in batches}) > 1:
        return batches
    members = sorted(
        (member for batch in batches for member in batch.members), key=lambda each: each.entry.path
    )
    return [batches[0]._replace(members=members)]


def _table(root: Root, dataset: Dataset) -> str:
    place = code_of(address(root, dataset.folder))
    if dataset.format == DELTA.name:
        return f"df = DeltaTable({place}).to_pandas(engine={code_of('datafusion')})"
    if not (dataset.log and dataset.log.metadata_file):
        raise Inexpressible("only a new scan can tell its current metadata file")
    metadata = code_of(address(root, dataset.log.metadata_file))
    return f"df = StaticTable.from_metadata({metadata}).scan().to_pandas()"


def _root(root: Root) -> str:
    if in_arrow := scheme(root).in_arrow:
        file_system, options, place, variable = in_arrow(root.location.path)
        endpoint = [f"endpoint_override=os.environ.get({code_of(variable)})"] if variable else []
        store = call(f"pyarrow.fs.{file_system}", *endpoint, **options)
        return f"store = {store}\nroot = PurePosixPath({code_of(place)})"
    return f"root = Path({code_of(address(root, ''))})"


def _function(root: Root, batch: Batch, name: str, partitions: list[PartitionColumn]) -> str:
    in_archives = any(member.entry.in_archive for member in batch.members)
    content = "store.open_input_file(str(file)).read()" if root.location.is_remote else "file.read_bytes()"
    lines = [
        f"source = unpack(io.BytesIO({content}), names)" if in_archives else f"source = io.BytesIO({content})"
    ]
    if (stored := FORMATS[batch.table.format]).pandas_needs_a_file:
        if in_archives or root.location.is_remote:
            raise Inexpressible(f"pandas reads {stored.title} only from a file on disk")
        lines = []
    if batch.compression:
        by_arrow = f"io.BytesIO(pyarrow.input_stream(source, {code_of(batch.compression)}).read())"
        lines.append(f"source = {_DECOMPRESSED.get(batch.compression, by_arrow)}")
    lines += reading_lines(batch)
    lines += [
        f"part[{code_of(column.key)}] = {_partition_value(column, batch.members, in_archives)}"
        for column in partitions
    ]
    header = f"def {name}(file{', *names' if in_archives else ''}):"
    return f"\n{INDENT}".join([header, *lines, "return part"])


def _partition_value(column: PartitionColumn, members: list[Member], in_archives: bool) -> str:
    if column.depth:
        value = f"file.parts[-{column.depth}]" + (
            f".removeprefix({code_of(column.prefix)})" if column.prefix else ""
        )
        return f"int({value})" if column.is_number else value
    texts = {"/".join(exact_names(member.entry)): column.value_in(member) for member in members}
    values = {path: int(text) if text and column.is_number else text for path, text in texts.items()}
    path = "file.relative_to(root).as_posix()"
    return code_of(values, INDENT) + (f'["/".join([{path}, *names])]' if in_archives else f"[{path}]")


def _loop(catalog: Catalog, root: Root, batch: Batch, function: str) -> str:
    names = [exact_names(member.entry) for member in batch.members]
    paths, inner = [path for path, *_ in names], {tuple(below) for _, *below in names}
    if len(inner) > 1:
        return f"[{function}(root / path, *names) for path, *names in {code_of(names)}]"
    rest = "".join(f", {code_of(name)}" for name in inner.pop())
    if len(paths) == 1:
        return f"[{function}(root / {code_of(paths[0])}{rest})]"
    if not root.location.is_remote and (glob := exact_glob(catalog, root, paths)):
        return f"[{function}(file{rest}) for file in sorted(root.glob({code_of(glob)}))]"
    return f"[{function}(root / path{rest}) for path in {code_of(paths)}]"
