"""An XML file's record is the element that repeats in it, so a quiet day's file may get another one."""

from collections import Counter

from msgspec.structs import replace

from catalog_gui.detection.drafts import File
from catalog_gui.model.dialect import XmlDialect
from catalog_gui.model.files import Table
from catalog_gui.model.schema import FieldType

_RecordPath = tuple[str, ...]


def with_one_record(files: list[File]) -> list[File]:
    """Files of one series, read by the record that most of them have, wherever they hold that element."""
    counts = Counter(map(_record_path, (file.table for file in files)))
    if len(counts) == 1 or any(file.among_sheets for file in files):
        return files
    chosen = max(counts, key=lambda path: (counts[path], -len(path)))
    model = next(file.table for file in files if _record_path(file.table) == chosen)
    return [_read_like(file, model) if chosen and _holds(file.table, chosen) else file for file in files]


def with_the_same_tables(files: list[File]) -> list[File]:
    """Where a folder's documents give several tables, so does one in which fewer elements repeat."""
    models: dict[tuple[str, _RecordPath], dict[_RecordPath, Table]] = {}
    for file in files:
        if file.among_sheets and (record := _record_path(file.table)):
            models.setdefault((file.folder.shape, record[:1]), {}).setdefault(record, file.table)
    if not models:
        return files

    def tables_of(file: File) -> list[File]:
        if file.among_sheets:
            return [file]
        own = _record_path(file.table)
        known = models.get((file.folder.shape, own[:1]), {})
        if own in known:
            return [_as_sheet(file, known[own].sheet)]
        held = (model for record, model in known.items() if len(own) == 1 and _holds(file.table, record))
        return [_as_sheet(_read_like(file, model), model.sheet) for model in held] or [file]

    return [table for file in files for table in tables_of(file)]


def _as_sheet(file: File, sheet: str | None) -> File:
    table = replace(file.table, sheet=sheet, lone_object=False)
    return replace(file, member=replace(file.member, table=table), among_sheets=True)


def _record_path(table: Table) -> _RecordPath:
    return table.dialect.record_path if isinstance(table.dialect, XmlDialect) else ()


def _holds(table: Table, record: _RecordPath) -> bool:
    """Whether its own record is another, and lies in that one or has it among its fields."""
    own = _record_path(table)
    if not own or own == record or own[: len(record)] != record[: len(own)]:
        return False
    fields = table.schema.fields
    for name in record[len(own) :]:
        field = next((each for each in fields if each.name == name), None)
        if field is None:
            return False
        fields = (field.children[0] if field.type is FieldType.LIST and field.children else field).children
    return True


def _read_like(file: File, model: Table) -> File:
    """How many such records it has is known only once its rows are read."""
    own = file.table.dialect
    assert isinstance(own, XmlDialect)
    assert isinstance(model.dialect, XmlDialect)
    dialect = replace(model.dialect, compression=own.compression, encoding=own.encoding)
    table = replace(
        file.table,
        schema=model.schema,
        dialect=dialect,
        row_count=None,
        row_estimate=None,
        sampled=True,
        doubts=(),
    )
    return replace(file, member=replace(file.member, table=table))
