"""The few figures by which deliveries are compared, and their place in the cache."""

from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress

from msgspec.structs import replace

from catalog_gui.checks.deliveries import Delivery
from catalog_gui.content.cache import Cache, CacheRefused
from catalog_gui.content.sensitive.tags import masked_names
from catalog_gui.detection.schemas.compare import align, merge_schemas
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.period import Grain
from catalog_gui.model.schema import Field, FieldPath, FieldType, Schema
from catalog_gui.model.value import Value


class ColumnMeasures(Value, frozen=True):
    """Shares are in percent."""

    empty: float
    numeric: float | None = None  # Among its filled cells, if they are numbers or text.
    negative: float | None = None
    zero: float | None = None  # Among its numbers.
    magnitude: float | None = None  # Log₁₀ of the median size of its numbers but 0, to one decimal.
    texts: tuple[int, ...] = ()  # Sixteen bits of the hash of each of its commonest texts.


class RowSketch(Value, frozen=True):
    """What only the rows tell. The catalog never holds it."""

    rows: int
    is_whole: bool = True
    repeated: float = 0  # In percent.
    total: int = 0  # A hash of all rows, in any order.
    columns: Mapping[FieldPath, ColumnMeasures] = {}
    unread: tuple[tuple[str, str], ...] = ()  # Paths and reasons.
    may_differ: bool = False  # A file was out of reach, or has changed since the scan.


class DeliverySketch(Value, frozen=True, kw_only=True):
    """What the scan knows of a delivery and, where they could be read, what its rows tell."""

    label: str
    weekday: int | None = None  # Of a day's delivery.
    rows: int | None
    format: str
    types: Mapping[FieldPath, FieldType]
    cut_short: tuple[str, ...] = ()  # Paths.
    empty: tuple[str, ...] = ()  # The paths of the files without a row.
    senders: int | None = None  # Unknown while more may come.
    content: RowSketch | None = None


def sketch_of(dataset: Dataset, delivery: Delivery) -> DeliverySketch:
    tables = [(member.entry.path, member.table) for member in delivery.members]
    filled = [table for _, table in tables if table and table.row_count != 0]
    fields, period = dataset.fields, delivery.period
    if not dataset.log:
        schemas = list(dict.fromkeys(table.schema for table in filled))
        own = Schema(merge_schemas(schemas), any(schema.has_names for schema in schemas))
        places = zip(own.fields, align(fields, own), strict=True)
        fields = tuple(field if at is None else replace(field, name=fields[at].name) for field, at in places)
    return DeliverySketch(
        label=delivery.label,
        weekday=period.first_day.weekday() if period and period.grain is Grain.DAY else None,
        rows=None if dataset.log else delivery.rows,
        format=filled[0].format if filled else "",
        types=dict(_types(fields)),
        cut_short=tuple(path for path, table in tables if table and (table.cut_short or table.damaged_rows)),
        empty=tuple(path for path, table in tables if table is None or table.row_count == 0),
    )


def _types(fields: tuple[Field, ...], above: FieldPath = ()) -> Iterator[tuple[FieldPath, FieldType]]:
    for field in fields:
        yield (*above, field.name), field.type
        if field.type is FieldType.STRUCT:
            yield from _types(field.children, (*above, field.name))


def sensitive_names(dataset: Dataset) -> frozenset[str]:
    """The columns that are masked, or that a study suspects."""
    return masked_names(dataset.fields) | {suspect.field[0] for suspect in dataset.suspects}


def without_values(sketch: RowSketch, names: Set[str]) -> RowSketch:
    columns = {
        path: ColumnMeasures(column.empty) if path[0] in names else column
        for path, column in sketch.columns.items()
    }
    return replace(sketch, columns=columns)


class KeptSketches:
    """One entry for each feed, in a folder beside that of the study, which drops what it doesn't know."""

    def __init__(self, cache: Cache) -> None:
        self._cache = Cache(cache.home, cache.root, "-checks")

    def of(self, dataset: Dataset) -> dict[str, RowSketch]:
        return self._cache.read(dataset.id, dict[str, RowSketch]) or {}

    def keep(self, dataset: Dataset, sketches: Mapping[str, RowSketch]) -> None:
        names = sensitive_names(dataset)
        self._cache.drop([dataset.id])
        with suppress(CacheRefused):  # The alarm matters more than the time of the next check.
            self._cache.write(
                dataset.id, {key: without_values(each, names) for key, each in sketches.items()}
            )

    def clear_values(self, datasets: Iterable[Dataset]) -> None:
        """Of the columns that have become sensitive."""
        ids = self._cache.names()
        for dataset in datasets if ids else ():
            if dataset.id in ids and (names := sensitive_names(dataset)):
                kept = self.of(dataset)
                if any(without_values(each, names) != each for each in kept.values()):
                    self.keep(dataset, kept)

    def keep_only(self, ids: Set[str]) -> None:
        self._cache.drop(self._cache.names() - ids)
