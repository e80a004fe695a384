"""SQL that makes a DuckDB view of each dataset."""

import codecs
import re
from pathlib import Path

from catalog_gui.exports.caveats import caveats
from catalog_gui.exports.locations import plain_path, scheme
from catalog_gui.exports.request import Rendered, Rendering, Request, each_dataset
from catalog_gui.exports.sql.duckdb_query import CHECKED_ENCODINGS, Query, column_names
from catalog_gui.exports.sql.duckdb_values import literal, macros_for, quoted
from catalog_gui.exports.text import UniqueNames, sql_remark, sql_script
from catalog_gui.model.dataset import Dataset

_MOST_BYTES_CHECKED = 10**8
_NOT_IN_LATIN_1 = re.compile(b"[\x80-\x9f]")


def render(request: Request) -> Rendering:
    catalog, names = request.catalog, UniqueNames()
    database = catalog.settings.database

    def view(dataset: Dataset) -> str:
        query = Query(catalog, dataset)
        select = query.sql(checked=_encodings_fit(query))
        name = quoted(names.take(dataset.name))
        statements = [f"CREATE OR REPLACE VIEW {name} AS\n{select};"]
        if dataset.description:
            statements.append(f"COMMENT ON VIEW {name} IS {literal(dataset.description)};")
        for column, field in zip(column_names(dataset), dataset.fields, strict=True):
            if field.description:
                statements.append(
                    f"COMMENT ON COLUMN {name}.{quoted(column)} IS {literal(field.description)};"
                )
        return sql_remark(caveats(dataset)) + "\n".join(statements)

    views, left_out = yield from each_dataset(catalog, view)
    setup = macros_for("".join(views))
    if database:
        views = [f"CREATE SCHEMA IF NOT EXISTS {quoted(database)};\nUSE {quoted(database)};", *views]
    needs = dict.fromkeys(filter(None, (scheme(root).duckdb_needs for root in catalog.roots)))
    advice = f"DuckDB needs {' and '.join(needs)} to read these views." if needs else None
    return Rendered(sql_script(catalog, "DuckDB views", [*setup, *views], left_out), left_out, advice)


def _encodings_fit(query: Query) -> bool:
    batches = [batch for batch in query.batches if batch.encoding in CHECKED_ENCODINGS]
    files = [(member.entry, batch.encoding) for batch in batches for member in batch.members]
    if (
        any(batch.compression for batch in batches)
        or (files and query.root.location.is_remote)
        or sum(entry.size for entry, _ in files) > _MOST_BYTES_CHECKED
    ):
        return False
    try:
        return all(
            _fits(Path(query.root.base, plain_path(entry)).read_bytes(), name) for entry, name in files
        )
    except OSError:
        return False


def _fits(content: bytes, encoding: str) -> bool:
    """DuckDB finds no rows in big-endian UTF-16, and knows only the Latin-1 part of Windows-1252."""
    if encoding == "utf-16":
        return content.startswith(codecs.BOM_UTF16_LE)
    return not _NOT_IN_LATIN_1.search(content)
