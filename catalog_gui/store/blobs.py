"""Turns the model's long lists into pages of records, and back."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Raw
from msgspec.structs import asdict, replace

from catalog_gui.model.dataset import Dataset, Member
from catalog_gui.model.files import Failure, FileEntry, Reading, Table
from catalog_gui.model.period import Coverage, Period, parse_period
from catalog_gui.model.schema import Field, Schema
from catalog_gui.store.history.changes import Outline
from catalog_gui.store.records import (
    DatasetRecord,
    EntryRecord,
    FieldRecord,
    LayoutRecord,
    MemberRecord,
    PeriodRecord,
    ReadingRecord,
    Record,
    SchemaRecord,
    TableRecord,
    converted,
)
from catalog_gui.store.shelves import packed, unpacked

T = TypeVar("T")
SMALL_ITEMS_PER_PAGE = 1024
LARGE_ITEMS_PER_PAGE = 64

_period_text = lru_cache(maxsize=65536)(Period.__str__)
_PER_FILE = TableRecord.__struct_fields__[1:]
_per_file = attrgetter(*_PER_FILE)
_SHARED_ONLY = {
    field.name: field.default for field in msgspec.structs.fields(Table) if field.name in _PER_FILE
}


def _is_as_stored(value: type[msgspec.Struct], record: type[Record]) -> bool:
    """Until the model moves away from a record, its JSON can be decoded straight into the value."""
    return _attributes(record) <= _attributes(value)


def _attributes(kind: type[msgspec.Struct]) -> set[tuple[str, str, object]]:
    return {(field.name, field.encode_name, field.default) for field in msgspec.structs.fields(kind)}


class _MemberWithEntry(MemberRecord):
    entry: FileEntry  # type: ignore[assignment]


class _ReadingWithEntry(ReadingRecord):
    entry: FileEntry  # type: ignore[assignment]


class _SchemaWithRawFields(SchemaRecord):
    fields: Raw  # type: ignore[assignment]


# Fields and files are most of what opening a catalog decodes.
_FIELD: Any = Field if _is_as_stored(Field, FieldRecord) else FieldRecord
_FIELDS: Any = tuple[_FIELD, ...]
_MEMBER: Any = _MemberWithEntry if _is_as_stored(FileEntry, EntryRecord) else MemberRecord
_READING: Any = _ReadingWithEntry if _is_as_stored(FileEntry, EntryRecord) else ReadingRecord


class _FilePage(Record, Generic[T]):
    layouts: list[LayoutRecord]
    files: list[T]


class _DatasetItem(Record):
    dataset: DatasetRecord
    members: int  # How many of the list of members are its own.


class _FileTally(Record):
    files: int
    digest: str
    rows: int | None = None
    span: tuple[str, ...] = ()


class ListCodec(Generic[T]):
    """A list of one kind of value."""

    def __init__(self, value: type[T], record: type[Record], name: str, per_page: int) -> None:
        """The attribute `name` tells the items apart."""
        self._values: Any = tuple[value, ...]  # type: ignore[valid-type]
        self._records: Any = list[record]  # type: ignore[valid-type]
        self._name = attrgetter(name)
        self._per_page = per_page

    def pages(self, items: Iterable[T]) -> list[bytes]:
        return [packed(converted(run, self._records)) for run in _runs(items, self._name, self._per_page)]

    def items(self, pages: Iterable[bytes]) -> tuple[T, ...]:
        records = [record for page in pages for record in unpacked(page, self._records)]
        return converted(records, self._values)  # type: ignore[no-any-return]


class Schemas:
    """Encodes or decodes each list of fields once, however many pages, datasets and files hold it."""

    def __init__(self) -> None:
        self._encoded: dict[tuple[Field, ...], Raw] = {}
        self._fields: dict[bytes, tuple[Field, ...]] = {}
        self._schemas: dict[bytes, Schema] = {}

    def encoded_fields(self, fields: tuple[Field, ...]) -> Raw:
        if (raw := self._encoded.get(fields)) is None:
            raw = self._encoded[fields] = Raw(msgspec.json.encode(converted(fields, list[FieldRecord])))
        return raw

    def fields(self, raw: Raw) -> tuple[Field, ...]:
        if (text := bytes(raw)) not in self._fields:
            fields = msgspec.json.decode(text, type=_FIELDS)
            self._fields[text] = fields if _FIELD is Field else converted(fields, tuple[Field, ...])
        return self._fields[text]

    def encoded(self, schema: Schema) -> Raw:
        record = converted(replace(schema, fields=()), SchemaRecord)
        return Raw(msgspec.json.encode(replace(record, fields=self.encoded_fields(schema.fields))))

    def schema(self, raw: Raw) -> Schema:
        if (text := bytes(raw)) not in self._schemas:
            record = msgspec.json.decode(text, type=_SchemaWithRawFields)
            rest = converted(replace(record, fields=()), Schema)
            self._schemas[text] = replace(rest, fields=self.fields(record.fields))
        return self._schemas[text]


class _PageWriter:
    """Takes what the tables of one page share out of them."""

    def __init__(self, schemas: Schemas) -> None:
        self._schemas = schemas
        self._layouts: dict[Table, int] = {}

    def table(self, table: Table) -> TableRecord:
        layout = self._layouts.setdefault(replace(table, **_SHARED_ONLY), len(self._layouts))
        return TableRecord(layout, *_per_file(table))

    def reading(self, reading: Reading) -> Reading:
        members = tuple(map(self.reading, reading.members))
        return replace(reading, tables=tuple(map(self.table, reading.tables)), members=members)

    def member(self, member: Member) -> Member:
        table = member.table and self.table(member.table)
        return replace(member, table=table, period=member.period and _period_text(member.period))

    def page(self, files: Sequence[Record]) -> bytes:
        layouts = [replace(table, schema=self._schemas.encoded(table.schema)) for table in self._layouts]
        return packed({"layouts": converted(layouts, list[LayoutRecord]), "files": files})


def _table_maker(records: list[LayoutRecord], schemas: Schemas) -> Callable[[TableRecord], Table]:
    """Gives the whole table for a record that points to one of a page's layouts. Equal ones are shared."""
    layouts = converted([replace(each, schema=schemas.schema(each.schema)) for each in records], list[Table])

    @cache
    def table(record: TableRecord) -> Table:
        return replace(layouts[record.layout], row_count=record.row_count, row_estimate=record.row_estimate)

    return table


def _readings(records: Iterable[Any], table: Callable[[TableRecord], Table]) -> list[Reading]:
    """By hand, like the members."""
    return [
        Reading(
            file.entry if type(file) is _ReadingWithEntry else converted(file.entry, FileEntry),
            tuple(map(table, file.tables)),
            file.failure and converted(file.failure, Failure),
            tuple(_readings(file.members, table)) if file.members else (),
            file.retry,
            file.digest,
        )
        for file in records
    ]


def reading_pages(readings: Iterable[Reading], schemas: Schemas) -> list[bytes]:
    pages = []
    for run in _runs(readings, attrgetter("entry.path"), SMALL_ITEMS_PER_PAGE):
        writer = _PageWriter(schemas)
        pages.append(writer.page(converted(list(map(writer.reading, run)), list[ReadingRecord])))
    return pages


def readings_of(pages: Iterable[bytes], schemas: Schemas) -> tuple[Reading, ...]:
    readings: list[Reading] = []
    for content in pages:
        page = unpacked(content, _FilePage[_READING])
        readings += _readings(page.files, _table_maker(page.layouts, schemas))
    return tuple(readings)


def dataset_pages(datasets: Sequence[Dataset], schemas: Schemas) -> list[bytes]:
    def item(dataset: Dataset) -> _DatasetItem:
        period = dataset.period and _with_periods(dataset.period, _period_text)
        flat = replace(dataset, fields=schemas.encoded_fields(dataset.fields), period=period)
        record = converted(flat, DatasetRecord)
        return _DatasetItem(record, len(dataset.members))

    return [packed(list(map(item, run))) for run in _runs(datasets, attrgetter("id"), LARGE_ITEMS_PER_PAGE)]


def member_pages(datasets: Sequence[Dataset], schemas: Schemas) -> list[bytes]:
    members = (member for dataset in datasets for member in dataset.members)
    pages = []
    for run in _runs(members, attrgetter("entry.path"), SMALL_ITEMS_PER_PAGE):
        writer = _PageWriter(schemas)
        pages.append(writer.page(converted(list(map(writer.member, run)), list[MemberRecord])))
    return pages


def datasets_of(
    pages: Iterable[bytes], pages_of_members: Iterable[bytes], schemas: Schemas
) -> tuple[Dataset, ...]:
    members: list[Member] = []
    for content in pages_of_members:
        page = unpacked(content, _FilePage[_MEMBER])
        table = _table_maker(page.layouts, schemas)
        members += [  # By hand, since `converted` would add a sixth to the time that a catalog takes to open.
            Member(
                file.entry if _MEMBER is _MemberWithEntry else converted(file.entry, FileEntry),
                file.table and table(file.table),
                file.partition,
                file.period and parse_period(file.period),
                file.copy_of,
            )
            for file in page.files
        ]
    datasets = []
    start = 0
    for item in (item for content in pages for item in unpacked(content, list[_DatasetItem])):
        own = tuple(members[start : start + item.members])
        period = item.dataset.period and _with_periods(item.dataset.period, parse_period)
        dataset = converted(replace(item.dataset, fields=(), period=period), Dataset)
        datasets.append(replace(dataset, members=own, fields=schemas.fields(item.dataset.fields)))
        start += item.members
    return tuple(datasets)


def _with_periods(coverage: Coverage | PeriodRecord, convert: Callable[[Any], object]) -> object:
    """A period is stored as its text."""
    missing = tuple(map(convert, coverage.missing))
    return replace(coverage, first=convert(coverage.first), last=convert(coverage.last), missing=missing)


def outline_pages(outlines: Sequence[Outline]) -> list[bytes]:
    """A feed's files change with every scan and its fields seldom do, so they are on different pages."""
    tallies = [_FileTally(outline.files, outline.digest, outline.rows, outline.span) for outline in outlines]
    steady = (replace(outline, files=0, digest="", rows=None, span=()) for outline in outlines)
    return [packed(tallies), *map(packed, _runs(steady, attrgetter("id"), LARGE_ITEMS_PER_PAGE))]


def outlines_of(pages: Sequence[bytes]) -> list[Outline]:
    steady = (outline for page in pages[1:] for outline in unpacked(page, list[Outline]))
    both = zip(unpacked(pages[0], list[_FileTally]), steady, strict=True)
    return [replace(outline, **asdict(tally)) for tally, outline in both]


def _runs(items: Iterable[T], name: Callable[[T], str], usual: int) -> Iterator[list[T]]:
    """An item's name decides whether a page ends with it, so an item that comes or goes changes one page."""
    run: list[T] = []
    for item in items:
        run.append(item)
        if zlib.crc32(name(item).encode()) % usual == 0 or len(run) >= 8 * usual:
            yield run
            run = []
    if run:
        yield run
