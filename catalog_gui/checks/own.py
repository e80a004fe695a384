"""The steward's own checks: whose they are, their words, and those that a profile suggests."""

import math
from collections.abc import Iterator, Sequence

from catalog_gui.checks.deliveries import (
    COMPARED_WITH,
    FEWEST_COMPARED,
    Breach,
    Delivery,
    deliveries_of,
    failure_of,
)
from catalog_gui.checks.sketch import sensitive_names
from catalog_gui.content.profile.figures import ColumnProfile, Profile, figure_text
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.checks import OF_A_CHECK, Comparison, DeliveryFigure, FailedCheck
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import FieldType
from catalog_gui.model.settings import Check
from catalog_gui.model.types import NESTED, NUMBERS
from catalog_gui.model.wording import counted, quoted, some_of
from catalog_gui.study.keys.book import KeyBook
from catalog_gui.study.keys.names import column_names
from catalog_gui.study.marks import digest

_ROWS_TO_GO_BY = 20
_MOST_ALLOWED = 8
_ROWS_OF_AN_ALLOWED_VALUE = 10  # On average. With fewer, the next delivery will bring another.
_NAMED_VALUES = 8
_BREACHES = {
    "not-null": "is empty",
    "unique": "repeats an earlier value",
    "range": "is out of range",
    "allowed-values": "has a value that is not allowed",
    "join": "has no match in {}",
}
QUOTING_VALUES = ("range", "allowed-values")


def _is_named(dataset: Dataset, name: str | None) -> bool:
    names = (dataset.id, dataset.name, f"{dataset.folder}/{dataset.name}")
    return (name or "").casefold() in map(str.casefold, names)


def datasets_meant(datasets: Sequence[Dataset], name: str | None, id: str | None) -> list[Dataset]:
    return [each for each in datasets if each.id == id] or [
        each for each in datasets if _is_named(each, name)
    ]


def checks_of(catalog: Catalog, dataset: Dataset) -> list[Check]:
    return [
        check
        for check in dict.fromkeys(catalog.root_of(dataset).settings.checks)
        if check.id == dataset.id
        or (_is_named(dataset, check.dataset) and all(each.id != check.id for each in catalog.datasets))
    ]


def parent_of(catalog: Catalog, child: Dataset, check: Check) -> Dataset | None:
    """Of several with the name, the one in the child's root."""
    found = datasets_meant(catalog.datasets, check.to, check.to_id) if check.kind == "join" else []
    found = [each for each in found if each.root == child.root] or found
    return found[0] if len(found) == 1 else None


def obstacle(catalog: Catalog, dataset: Dataset, check: Check) -> str | None:
    """Why the check can't run, as a clause."""
    ends = [(dataset, check.columns)]
    if check.kind == "join":
        if (parent := parent_of(catalog, dataset, check)) is None:
            return f"no one dataset is named {quoted(check.to or '')}"
        ends.append((parent, check.to_columns))
    for each, columns in ends:
        if each.withheld:
            return f"{each.name} gives no rows"
        names = {field.name for field in each.fields}
        if lacking := [name for name in columns if name not in names]:
            return f"{each.name} has no column {quoted(lacking[0])}"
    return None


def demand(check: Check, *, with_values: bool = True) -> str:
    """What it asks for, as a heading."""
    columns = some_of(check.columns, len(check.columns))
    verb = "are" if len(check.columns) > 1 else "is"
    low, high = figure_text(check.min), figure_text(check.max)
    match check.kind:
        case "not-null":
            return f"{columns} {verb} never empty"
        case "unique":
            return f"{columns} {verb} unique" + " together" * (len(check.columns) > 1)
        case "range" if with_values:
            span = (
                f"from {low} to {high}" if low and high else f"at least {low}" if low else f"at most {high}"
            )
            return f"{columns} {verb} {span}"
        case "range":
            return f"{columns} {verb} within a range"
        case "allowed-values":
            listed = some_of([quoted(figure_text(each)) for each in check.allowed], _NAMED_VALUES)
            return (
                f"{columns} {verb} one of {listed if with_values else counted(len(check.allowed), 'value')}"
            )
        case "join":
            return f"{columns} {verb} in {check.to} ({', '.join(check.to_columns)})"
        case "least-rows":
            return f"At least {counted(check.rows or 0, 'row')}"
    later = {0: "", 1: " the day after"}.get(check.days, f", {check.days} days after")
    return f"Due by {(check.time or '')[:5]}{later}"


def ending_of(check: Check) -> str:
    """Of its failures' `delivery`."""
    return OF_A_CHECK + digest(check)


def is_of(failure: FailedCheck, check: Check) -> bool:
    return failure.delivery.endswith(ending_of(check))


def obstructed(check: Check, cause: str) -> Breach:
    return Breach(
        "unusable-check", f"The check {quoted(demand(check, with_values=False))} can't run: {cause}."
    )


def unusable(check: Check, cause: str, dataset: Dataset | None = None) -> FailedCheck:
    id, name = (dataset.id, dataset.name) if dataset else ("", check.dataset)
    return failure_of(id, name, obstructed(check, cause), digest((id, cause)) + ending_of(check))


def broken(
    check: Check, delivery: Delivery, series: Sequence[Delivery], rows: int, breaking: int
) -> Breach | None:
    """It gives neither the range nor the list, whose column may have been masked since."""
    if check.kind == "least-rows":
        if rows >= (least := check.rows or 0):
            return None
        before = series[: series.index(delivery)][-COMPARED_WITH:]
        figures = [DeliveryFigure(each.label, each.rows) for each in before if each.rows is not None]
        figures = figures or [DeliveryFigure("Due", least)]
        comparison = Comparison("Rows", (*figures, DeliveryFigure(delivery.label or "Now", rows)))
        message = f"{delivery.subject} has {counted(rows, 'row')}, where at least {least:,} are due."
        return Breach(check.kind, message, comparison=comparison)
    if not breaking:
        return None
    what = _BREACHES[check.kind].format(check.to)
    columns = (" with " if check.kind in ("unique", "join") else " or ").join(map(quoted, check.columns))
    message = f"In {delivery.subject}, {columns} {what} in {breaking:,} of {counted(rows, 'row')}."
    figures = [DeliveryFigure("Pass", rows - breaking), DeliveryFigure("Fail", breaking)]
    return Breach(check.kind, message, check.columns[0], Comparison("Rows", tuple(figures)))


def proposals(catalog: Catalog, dataset: Dataset, profile: Profile | None) -> list[Check]:
    """Checks that all rows so far have passed, without those of a kind that a column has already."""
    taken = {(each.kind, each.columns) for each in checks_of(catalog, dataset)}
    found = [*_of_deliveries(dataset), *_of_keys(catalog, dataset)]
    if profile and profile.rows >= _ROWS_TO_GO_BY:
        hidden, names = sensitive_names(dataset), {field.name for field in dataset.fields}
        failures = (each for each in catalog.failures if each.dataset == dataset.id)
        spoilt = {name for each in failures for name in (each.field, *each.other_fields)}  # No measure.
        for column in (each for each in profile.columns if each.name in names and each.name not in spoilt):
            is_sensitive = column.name in hidden or column.masked or column.suspicion or column.values_dropped
            found += _of_column(dataset, column, may_quote=not is_sensitive)
    found.sort(key=lambda each: each.kind == "not-null")  # They are many, and would bury the others.
    return [each for each in found if (each.kind, each.columns) not in taken]


def _of_deliveries(dataset: Dataset) -> Iterator[Check]:
    recent = deliveries_of(dataset)[-COMPARED_WITH:] if dataset.period else []
    counts = sorted(each.rows for each in recent if each.rows)
    if len(counts) >= FEWEST_COMPARED and (least := counts[len(counts) // 4] * 3 // 4):
        yield Check(dataset.name, "least-rows", rows=least, id=dataset.id)
    if dataset.period and dataset.period.cadence in ("daily", "weekdays"):
        yield Check(dataset.name, "due-by", time="09:00", days=1, id=dataset.id)


def _of_keys(catalog: Catalog, dataset: Dataset) -> Iterator[Check]:
    book = KeyBook(catalog)
    if key := book.believed_key(dataset.id):
        yield Check(dataset.name, "unique", key, id=dataset.id)
    yield from join_checks(book, dataset)


def join_checks(book: KeyBook, dataset: Dataset) -> list[Check]:
    """One for each join that the steward has confirmed, or a database declares."""
    return [
        Check(
            dataset.name,
            "join",
            link.fields,
            to=book.datasets[link.parent].name,
            to_columns=link.parent_fields,
            id=dataset.id,
            to_id=link.parent,
        )
        for link in (join.link for join in book.settled_from(dataset.id))
    ]


def _of_column(dataset: Dataset, column: ColumnProfile, *, may_quote: bool) -> Iterator[Check]:
    figures, names = column.figures, (column.name,)
    if not figures.nulls and not figures.blanks and column.type not in NESTED:
        yield Check(dataset.name, "not-null", names, id=dataset.id)
    if not may_quote:
        return
    low, high = figures.min, figures.max
    is_unique = column.type is FieldType.INTEGER and figures.distinct == figures.values
    is_id = is_unique or column_names(names)[column.name].is_key  # They go on growing.
    if column.type in NUMBERS and not is_id and (ends := _roomy([low, high])):
        yield Check(dataset.name, "range", names, *ends, id=dataset.id)
    values = sorted(value for value, _ in figures.commonest if isinstance(value, str) and value)
    is_list = 1 < len(values) == figures.distinct - bool(figures.blanks) <= _MOST_ALLOWED
    if (
        column.type is FieldType.STRING
        and is_list
        and figures.values >= _ROWS_OF_AN_ALLOWED_VALUE * len(values)
    ):
        yield Check(dataset.name, "allowed-values", names, allowed=tuple(values), id=dataset.id)


def _roomy(ends: Sequence[object]) -> tuple[float, float] | None:
    """From 0, or as far below it, to the next round number that is a fifth past the largest."""
    low, high = (float(str(end)) if end is not None else math.nan for end in ends)
    if not 0 < (largest := max(abs(low), abs(high)) * 1.2) < 10**15 or math.isnan(low + high):
        return None
    power = 10 ** math.floor(math.log10(largest))
    bound = next(step * power for step in (1, 2, 5, 10) if step * power >= largest)
    return -bound if low < 0 else 0, bound
