"""A Frictionless Data Package, with a resource for each file.

One resource could name many files, but frictionless joins text files without a line break where one lacks
its last, and reads only the first of many Parquet files.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from catalog_gui.exports.batches import FALSE_WORDS, TRUE_WORDS, Batch, BatchColumn, batches_of
from catalog_gui.exports.caveats import caveats
from catalog_gui.exports.layouts import require_plain_rows
from catalog_gui.exports.locations import address, exact_names
from catalog_gui.exports.request import Inexpressible, Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.terms import licence_of
from catalog_gui.exports.text import (
    UniqueNames,
    filled,
    format_title,
    json_bytes,
    namespace,
    slug,
    sourced_description,
)
from catalog_gui.formats.json.parsing import steps_of
from catalog_gui.formats.known import CSV, EXCEL, JSON, PARQUET, XML
from catalog_gui.formats.values.spellings import NUMBERS
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.dialect import DelimitedDialect, JsonDialect, MarkupDialect, SheetDialect
from catalog_gui.model.keys import PrimaryKey, Standing
from catalog_gui.model.schema import FieldType
from catalog_gui.model.wording import counted
from catalog_gui.study.keys.book import KeyBook

_TYPES = {
    FieldType.BOOLEAN: "boolean",
    FieldType.INTEGER: "integer",
    FieldType.FLOAT: "number",
    FieldType.DECIMAL: "number",
    FieldType.STRING: "string",
    FieldType.DATE: "date",
    FieldType.TIME: "time",
    FieldType.TIMESTAMP: "datetime",
    FieldType.STRUCT: "object",
}
_USUAL_NULL_WORDS = {"-", "--", "#N/A", "N/A", "NA", "NULL", "n/a"}  # A sheet's own are not on record.
_LONGEST_FOOTER = 1000
_MOST_INDENTED_FILES = 5000
_COMPRESSIONS = {None: None, "gzip": "gz", "bz2": "bz2", "xz": "xz"}
# Its readers refuse what might be a variable or a way out of the folder, and parse a path as a URL.
_UNSAFE_PATH = re.compile(r"^[~$%.\s]|\.\./|\$[\w{]|^[^/]*:|://|[\\\x00-\x1f]")
_PROFILE = "https://datapackage.org/profiles/2.0/datapackage.json"


def render(request: Request) -> Rendering:
    catalog, names = request.catalog, UniqueNames("{}-{}")
    prefixes, advice = _ways_to_roots(catalog, request.path)
    keys, by_dataset = KeyBook(catalog), {}

    def describe(dataset: Dataset) -> list[dict[str, Any]]:
        if dataset.log:
            raise Inexpressible(
                f"only its log tells the rows of a table in {format_title(dataset.format)} format"
            )
        name = slug(dataset.name, "dataset")
        if (prefix := prefixes.get(dataset.root)) is None:
            raise Inexpressible(
                "its root is on another drive, and a package's paths all start from one folder"
            )
        found = list(_resources(dataset, prefix, keys.key(dataset.id)))
        by_dataset[dataset.id] = [{"name": names.take(name), **resource} for resource in found]
        return by_dataset[dataset.id]

    resources, left_out = yield from each_dataset(catalog, describe)
    if unsaid := _add_foreign_keys(by_dataset, keys):
        note = (
            f"It lacks {counted(unsaid, 'join')}, since a foreign key must refer to one file of the package."
        )
        advice = f"{advice} {note}" if advice else note
    owners = sorted({dataset.owner for dataset in catalog.datasets if dataset.owner})
    publisher, licence = catalog.settings.publisher, catalog.settings.licence
    roles = [*[(publisher, "publisher")] * bool(publisher), *((owner, "contact") for owner in owners)]
    package = {"$schema": _PROFILE} | filled(
        name=slug(namespace(catalog), "catalog"),
        title=namespace(catalog),
        created=catalog.scanned,
        contributors=[{"title": title, "roles": [role]} for title, role in roles],
        licenses=licence and [filled(**dict(zip(("name", "path"), licence_of(licence), strict=True)))],
    )
    package["resources"] = listed = [resource for of_dataset in resources for resource in of_dataset]
    return Rendered(json_bytes(package, indented=len(listed) <= _MOST_INDENTED_FILES), left_out, advice)


def _ways_to_roots(catalog: Catalog, path: Path) -> tuple[dict[str, str], str | None]:
    """What goes in front of each root's paths, by its key. The standard allows no absolute path or `..`."""
    used = {dataset.root for dataset in catalog.datasets}
    roots = [root for root in catalog.roots if root.key in used]
    prefixes = {root.key: address(root, "").rstrip("/") + "/" for root in roots if root.location.is_remote}
    bases = {root.key: Path(os.path.realpath(root.base)) for root in roots if root.key not in prefixes}
    start = Path(os.path.realpath(path.parent))
    advice = [
        f"The standard allows no {scheme}:// address, "
        + ("though frictionless reads it." if scheme == "s3" else "so a reader needs a copy of the files.")
        for scheme in dict.fromkeys(root.location.scheme for root in roots if root.location.is_remote)
    ]
    if not all(base.is_relative_to(start) for base in bases.values()):
        drive = next(iter(bases.values())).anchor
        bases = {key: base for key, base in bases.items() if base.anchor == drive}
        start = Path(os.path.commonpath(list(bases.values())))
        advice.append(f"Its paths start from {start}: move it there, or give that folder as the base path.")
    for key, base in bases.items():
        prefixes[key] = "".join(f"{name}/" for name in base.relative_to(start).parts)
    return prefixes, " ".join(advice) or None


def _add_foreign_keys(resources: Mapping[str, list[dict[str, Any]]], keys: KeyBook) -> int:
    """`resources` are by their datasets' ids. Returns how many joins can't be said."""
    unsaid = 0
    for dataset, own in resources.items():
        references = []
        for link in (join.link for join in keys.settled_from(dataset)):
            parents = resources.get(link.parent, [])
            schema = msgspec.json.decode(parents[0]["schema"]) if len(parents) == 1 else {"fields": []}
            if theirs := _as_written(schema["fields"], link.parent_fields):
                name = None if link.parent == dataset else parents[0]["name"]
                references.append((link.fields, filled(resource=name, fields=theirs)))
            else:
                unsaid += 1
        extended: dict[bytes, msgspec.Raw] = {}
        for resource in own if references else ():
            if (before := bytes(resource["schema"])) not in extended:
                schema = msgspec.json.decode(before)
                foreign_keys = [
                    {"fields": written, "reference": reference}
                    for fields, reference in references
                    if (written := _as_written(schema["fields"], fields))
                ]
                extended[before] = msgspec.Raw(msgspec.json.encode(schema | filled(foreignKeys=foreign_keys)))
            resource["schema"] = extended[before]
    return unsaid


def _as_written(fields: Sequence[Mapping[str, object]], names: Sequence[str]) -> list[object]:
    """The file's names for the catalog's, or none if the file lacks one."""
    written = {field.get("title", field["name"]): field["name"] for field in fields}
    return [written[name] for name in names] if written.keys() >= set(names) else []


def _resources(dataset: Dataset, prefix: str, key: PrimaryKey | None) -> Iterator[dict[str, object]]:
    notes = filled(
        description=dataset.description, keywords=dataset.tags, owner=dataset.owner, caveats=caveats(dataset)
    )
    for batch in batches_of(dataset):
        require_plain_rows([batch], "frictionless")
        if batch.compression not in _COMPRESSIONS:
            raise Inexpressible(f"frictionless can't read files compressed with {batch.compression}")
        # Encoded once, however many files share them.
        shared = {
            name: msgspec.Raw(msgspec.json.encode(value)) for name, value in _reading(batch, key).items()
        }
        for member in batch.members:
            yield {
                "title": dataset.name,
                "dataset": dataset.id,
                **_place(member, batch, prefix),
                **filled(partition=dict(member.partition)),
                **notes,
                **shared,
            }


def _place(member: Member, batch: Batch, prefix: str) -> dict[str, object]:
    path, *inner = exact_names(member.entry)
    if _UNSAFE_PATH.search(path if "://" in prefix else prefix + path):
        raise Inexpressible(f"a data package allows no path such as {prefix + path}")
    if not inner:
        return {"path": prefix + path, **filled(compression=_COMPRESSIONS[batch.compression])}
    is_text = batch.table.format in (CSV.name, JSON.name, XML.name)
    if len(inner) > 1 or batch.compression or not path.lower().endswith(".zip") or not is_text:
        raise Inexpressible("of the files in archives, frictionless reads only plain text in a zip")
    return {"path": prefix + path, "compression": "zip", "innerpath": inner[0]}


def _reading(batch: Batch, key: PrimaryKey | None) -> dict[str, object]:
    dialect, format_name = batch.dialect, batch.table.format
    reading: dict[str, object]
    if isinstance(dialect, DelimitedDialect):
        reading = {"format": "csv", "encoding": batch.encoding, "dialect": _csv_dialect(dialect)}
    elif isinstance(dialect, JsonDialect):
        reading = {
            "format": "jsonl" if dialect.layout == "lines" else "json",
            "encoding": batch.encoding,
            "dialect": _json_dialect(batch, dialect),
        }
    elif isinstance(dialect, SheetDialect):
        reading = _sheet(batch, dialect)
    elif isinstance(dialect, MarkupDialect):
        raise Inexpressible("its workbooks are really web pages or XML")
    else:  # A package may describe any file, though frictionless reads the rows of few of these.
        reading = filled(format=format_name, dialect=filled(table=batch.table.sheet))
    # A key that each of a series of databases declares holds in each file, though not across them.
    own = () if key and key.standing is Standing.REJECTED else batch.table.primary_key
    fields, names = _fields(batch), key.fields if key and key.standing.is_settled else own
    schema = {"fields": fields} | filled(primaryKey=_as_written(fields, names))
    has_rows = format_name in (CSV.name, JSON.name, EXCEL.name, PARQUET.name)
    return filled(type="table" if has_rows else None, **reading, schema=schema)


def _fields(batch: Batch) -> list[dict[str, object]]:
    names = UniqueNames(fold=str)
    absent = _USUAL_NULL_WORDS if isinstance(batch.dialect, SheetDialect) else batch.null_words
    missing = {"missingValues": sorted({"", *absent})} if absent else {}
    fields: list[dict[str, object]] = []
    for place, column in zip(batch.places, batch.columns, strict=True):
        while len(fields) < place:  # An empty margin.
            fields.append({"name": names.take(f"field{len(fields) + 1}"), "type": "any"})
        field = _field(column, batch, names)
        fields.append(field if field["type"] == "string" else field | missing)
    return fields


def _header(above: int, header_rows: int, footer: range = range(0)) -> dict[str, object]:
    """Frictionless counts rows from 1."""
    rows = list(range(above + 1, above + header_rows + 1))
    ignored = [*footer] if rows else [*range(1, above + 1), *footer]
    return filled(header=bool(rows), headerRows=rows, commentRows=ignored, skipBlankRows=True)


def _csv_dialect(dialect: DelimitedDialect) -> dict[str, object]:
    if dialect.footer_rows:
        raise Inexpressible("its files end in totals or notes, which frictionless would take for rows")
    if len(dialect.delimiter) > 1:
        raise Inexpressible("frictionless takes a separator of one character")
    marks = filled(
        delimiter=dialect.delimiter,
        quoteChar=dialect.quote or "\b",  # It can't do without one.
        doubleQuote=dialect.escape is None,
        escapeChar=dialect.escape,
        skipInitialSpace=dialect.padded or dialect.delimiter == " ",
    )
    return _header(dialect.skip_rows, dialect.header_rows) | marks


def _json_dialect(batch: Batch, dialect: JsonDialect) -> dict[str, object]:
    steps = steps_of(dialect.records) if dialect.records else ()
    simple = steps is not None and all(isinstance(step, str) and "." not in step for step in steps)
    if dialect.layout not in ("lines", "array", "wrapped") or dialect.positional or not simple:
        raise Inexpressible("its JSON is no list of records, which frictionless needs")
    keys = [column.stored.physical_name for column in batch.columns]
    place = filled(property=".".join(map(str, steps or ())))
    # frictionless ignores the standard's keys for JSON and for sheets, so its own stand beside them.
    return {"itemType": "object", "itemKeys": keys, **place, "json": {"keyed": True, "keys": keys, **place}}


def _sheet(batch: Batch, dialect: SheetDialect) -> dict[str, object]:
    suffixes = {
        member.entry.name.rpartition(".")[2].lower().replace("xlsm", "xlsx") for member in batch.members
    }
    format_name = suffixes.pop()
    if suffixes or format_name not in ("xlsx", "xls", "ods"):
        raise Inexpressible("frictionless reads only .xlsx, .xls and .ods workbooks, and one kind at a time")
    if dialect.footer_rows > _LONGEST_FOOTER:
        raise Inexpressible("another table lies below it on its sheet")
    footer = range(dialect.last_row + 2, dialect.last_row + 2 + dialect.footer_rows)
    header = _header(dialect.first_row, dialect.header_rows, footer)
    sheet = dialect.worksheet or batch.table.sheet
    names = {"sheetName": sheet, "ods" if format_name == "ods" else "excel": {"sheet": sheet}}
    return {"format": format_name, "dialect": header | names}


def _field(column: BatchColumn, batch: Batch, names: UniqueNames) -> dict[str, object]:
    """Named as in the file, since a reader compares the two; the title is the catalog's name."""
    stored, known = column.stored, column.field or column.stored
    is_text = batch.table.format in (CSV.name, XML.name)
    kind = column.type if is_text or column.type is stored.type else FieldType.NULL
    if kind is FieldType.STRING and batch.table.format in (JSON.name, EXCEL.name):
        kind = FieldType.NULL if stored.native_type != "string" else kind
    name = names.take(stored.physical_name.replace("\n", " ").strip() or stored.name)
    described = filled(
        name=name,
        title=known.name if known.name != name else None,
        type=_TYPES.get(kind, "any"),
        description=sourced_description(known),
        keywords=known.tags,
    )
    return described | (_spelling(column) if batch.dialect and kind is column.type else {})


def _spelling(column: BatchColumn) -> dict[str, object]:
    if (
        column.spelling.words_as_missing
        or column.spelling.iso_too
        or (column.type is FieldType.DATE and column.needs_expression)
    ):
        return {"type": "string"}  # A table schema can name neither a century nor a language.
    if column.type is FieldType.BOOLEAN:
        return {"trueValues": _cases(TRUE_WORDS), "falseValues": _cases(FALSE_WORDS)}
    if column.type in NUMBERS:
        thousands, mark = column.number_marks
        if column.type is FieldType.INTEGER and not thousands and not column.spelling.unit:
            return {}
        marks = filled(type="number", groupChar=thousands[:1], decimalChar=None if mark == "." else mark)
        return marks | ({"bareNumber": False} if column.spelling.unit else {})
    written = column.date_format
    if column.type is FieldType.DATE:
        return filled(format=written)
    if column.type in (FieldType.TIMESTAMP, FieldType.TIME):
        # We don't know how the time is written, and "any" would read 02/03 as the third of February.
        return {"type": "string"} if written.startswith("%d") and "%b" not in written else {"format": "any"}
    return {}


def _cases(words: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(case(word) for word in words for case in (str.lower, str.title, str.upper)))
