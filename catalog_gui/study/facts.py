"""The types, the columns and the count of rows that the scan's sample missed."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from catalog_gui.content.lake import Lake
from catalog_gui.model.dataset import Dataset, StudyExtent
from catalog_gui.model.schema import Field, FieldType
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.store.records import FieldRecord, converted
from catalog_gui.study.parts import Observer

if TYPE_CHECKING:
    from catalog_gui.content.rows.stream import Chunk
    from catalog_gui.study.watch import Watch


class ColumnFact(Value, frozen=True):
    name: str
    type: FieldType
    physical_name: str | None = None  # Only of a column that the scan missed.
    zoned: bool = False
    precision: int | None = None
    scale: int | None = None
    children: tuple[FieldRecord, ...] = ()  # Only where the scan missed some.


class Facts(Value, frozen=True, kw_only=True):
    rows: int = 0
    sampled: bool = False
    problem: str | None = None
    columns: tuple[ColumnFact, ...] = ()  # Those that the scan has too narrow, or not at all.


class _FactWatcher:
    def __init__(self, watch: "Watch", sampled_format: str | None) -> None:
        from catalog_gui.study.nested_keys import NestedKeys

        self._watch = watch
        self._nested = NestedKeys(xml=sampled_format == "xml") if sampled_format else None

    def add(self, chunk: "Chunk") -> None:
        """The stream itself learns the columns' types."""
        if self._nested:
            self._nested.add(chunk)

    def result(self) -> Facts:
        watch, children = self._watch, self._nested.children if self._nested else {}
        columns = (
            ColumnFact(
                column.field.name,
                column.found_type,
                column.field.physical_name if column.origin == "unscanned" else None,
                getattr(column.type, "tz", None) is not None,
                getattr(column.type, "precision", None),
                getattr(column.type, "scale", None),
                converted(children.get(column.field.name, ()), tuple[FieldRecord, ...]),
            )
            for column in watch.rows.columns.in_order()
            if column.outgrew_scan or column.origin == "unscanned" or column.field.name in children
        )
        return Facts(
            rows=watch.row_count, sampled=watch.sampled, problem=self._problem(), columns=tuple(columns)
        )

    def _problem(self) -> str | None:
        account = self._watch.rows.account()
        if account.unread:
            others = len(account.unread) - 1
            return account.unread[0].sentence + (
                f" Nor can {counted(others, 'other file')}." if others else ""
            )
        return f"{account.changed[0].path} changed since the scan; scan again." if account.changed else None


def _sampled_format(_: Lake, dataset: Dataset) -> str | None:
    return dataset.format if dataset.is_typed_by_sample else None


def _corrected(dataset: Dataset, facts: Facts, is_current: bool) -> Dataset:
    if not is_current:
        return dataset
    extent = StudyExtent(facts.rows, facts.sampled, facts.problem)
    dataset = replace(dataset, studied=extent)
    if extent.is_whole:
        dataset = replace(dataset, row_count=facts.rows, row_estimate=None, sampled=False, unopened_files=0)
    if not facts.columns or dataset.found_fields is not None:  # The steward keeps another schema on record.
        return dataset
    fields = {field.name: field for field in dataset.fields}
    for fact in facts.columns:
        field = fields.get(fact.name) or Field(fact.name, fact.physical_name or "", fact.type, "")
        fields[fact.name] = replace(
            field,
            type=fact.type,
            zoned=fact.zoned,
            precision=fact.precision,
            scale=fact.scale,
            children=converted(fact.children, tuple[Field, ...])
            or (field.children if fact.type is field.type else ()),
        )
    return replace(dataset, fields=tuple(fields.values()))


FACTS = Observer(
    name="facts",
    result=Facts,
    watcher=_FactWatcher,
    options=_sampled_format,
    in_catalog=True,
    under_notes=_corrected,
)
