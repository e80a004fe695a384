"""The rules that need no set-up. Each compares a delivery with those before it."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from catalog_gui.checks.deliveries import COMPARED_WITH, FEWEST_COMPARED, Breach
from catalog_gui.checks.sketch import ColumnMeasures, DeliverySketch
from catalog_gui.formats.known import FORMATS
from catalog_gui.model.checks import Comparison, DeliveryFigure
from catalog_gui.model.schema import FieldPath, FieldType
from catalog_gui.model.sequences import grouped
from catalog_gui.model.types import NUMBERS
from catalog_gui.model.wording import counted, quoted, some_of

_EMPTY_BY_HABIT = 2  # Among those compared: a shop that is shut on Sundays.
_QUIET_WEEKDAYS = 2
_ROWS_WORTH_COMPARING = 10
_LEAST_FACTOR = 2
_ROOM_TO_GROW, _ROWS_TO_GROW = 1.5, 20
_SHRUNK = 10  # The factor that is an alarm for a file replaced in place, however few came before it.
_MANY_REPEATS, _MORE_REPEATS = 30, 25  # All shares are in percent.
_EMPTIED, _NEVER_SO_EMPTY = 95, 80
_NEVER_SO_MANY_ZEROS = 30
_TURNED_NEGATIVE, _NEVER_SO_NEGATIVE = 90, 30
_ORDERS_OF_MAGNITUDE, _OF_THE_RANGE = 1, 0.75
_ROWS_FOR_A_SHARE = 3  # One figure a day, such as a balance, may well fall below zero, and one text be new.
_MOSTLY_NUMBERS, _MOST = 90, 50
_BY_CHANCE = 0.001  # That a few rows all lack a value which many rows lack.
_STEADY_TEXTS = 50


@dataclass(frozen=True, slots=True)
class DeliveryTrial:
    """One delivery, and those that a rule compares it with."""

    subject: str
    now: DeliverySketch
    earlier: Sequence[DeliverySketch]  # Oldest first.
    twins: Sequence[DeliverySketch] = ()  # Still older ones of just its size.
    in_place: bool = False
    typed: bool = False  # The files state their types.

    @property
    def is_established(self) -> bool:
        return len(self.earlier) >= FEWEST_COMPARED

    def beside(
        self, measure: str, of: Callable[[DeliverySketch], float | None], unit: str = ""
    ) -> Comparison:
        figures = ((each.label, of(each)) for each in (*self.earlier, self.now))
        known = (DeliveryFigure(label, round(value, 4)) for label, value in figures if value is not None)
        return Comparison(measure, tuple(known), unit)


def _had(figures: Sequence[float], unit: str = "") -> str:
    span = " to ".join(dict.fromkeys(f"{round(end):,}{unit}" for end in (min(figures), max(figures))))
    return f"{_the_last(len(figures))} had {span}"


def _the_last(count: int) -> str:
    return "the one before" if count == 1 else f"the last {count}"


# The rows


def _count(trial: DeliveryTrial, kind: str, what: str, counts: Sequence[int]) -> Breach:
    message = (
        f"{trial.subject} has {what}, where {_had(counts)}." if counts else f"{trial.subject} has {what}."
    )
    return Breach(kind, message, comparison=trial.beside("Rows", lambda each: each.rows))


def _counts(trial: DeliveryTrial) -> list[int]:
    return [each.rows for each in trial.earlier if each.rows]


def _without_quiet_days(trial: DeliveryTrial) -> DeliveryTrial:
    """A weekend that always has under half the rows of other days excuses no working day."""
    days = grouped((each for each in trial.earlier if each.rows is not None), lambda each: each.weekday)
    rows = {day: [each.rows or 0 for each in some] for day, some in days.items()}
    order = sorted(rows, key=lambda day: max(rows[day]))
    for count in range(_QUIET_WEEKDAYS, 0, -1):
        quiet, busy = order[:count], [figure for day in order[count:] for figure in rows[day]]
        if len(busy) < FEWEST_COMPARED or trial.now.weekday not in order[count:]:
            continue
        if all(len(rows[day]) > 1 and _LEAST_FACTOR * max(rows[day]) < min(busy) for day in quiet):
            return dataclasses.replace(trial, earlier=[e for e in trial.earlier if e.weekday not in quiet])
    return trial


def _no_rows(trial: DeliveryTrial) -> Iterator[Breach]:
    trial = _without_quiet_days(trial)
    is_habit = sum(each.rows == 0 for each in trial.earlier) >= _EMPTY_BY_HABIT
    if trial.now.rows == 0 and not is_habit and (trial.is_established or trial.in_place):
        yield _count(trial, "no-rows", "no rows", _counts(trial))


def _cut_short(trial: DeliveryTrial) -> Iterator[Breach]:
    is_new = (trial.is_established or trial.in_place) and not any(each.cut_short for each in trial.earlier)
    for path in trial.now.cut_short if is_new else ():
        message = f"{path.rpartition('/')[2]} has a row that breaks off, so it may be cut short."
        yield Breach("cut-short", message, comparison=trial.beside("Rows", lambda each: each.rows), file=path)


def _factor(counts: Sequence[int]) -> float:
    """A feed that varies much gets more room."""
    return max(_LEAST_FACTOR, math.sqrt(max(counts) / min(counts)))


def _few_rows(trial: DeliveryTrial) -> Iterator[Breach]:
    trial = _without_quiet_days(trial)
    rows, counts = trial.now.rows, _counts(trial)
    if not rows or min(counts, default=0) < _ROWS_WORTH_COMPARING:
        return
    if len(counts) >= FEWEST_COMPARED:
        is_few = rows < min(counts) / _factor(counts)
    else:
        is_few = trial.in_place and rows <= min(counts) / _SHRUNK
    # One sender of several has sent nothing, and the others have not made up for it.
    empty = trial.now.empty if trial.is_established and not any(each.empty for each in trial.earlier) else ()
    if is_few or (empty and rows < min(counts)):
        yield replace(_count(trial, "few-rows", counted(rows, "row"), counts), file=next(iter(empty), None))


def _missing_sender(trial: DeliveryTrial) -> Iterator[Breach]:
    now, counts = trial.now.senders, [each.senders or 0 for each in trial.earlier]
    if now and trial.is_established and now < min(counts) == max(counts):
        message = f"{trial.subject} comes from {counted(now, 'sender')}, where {_had(counts)}."
        yield Breach("missing-sender", message, comparison=trial.beside("Senders", lambda each: each.senders))


def _many_rows(trial: DeliveryTrial) -> Iterator[Breach]:
    rows, counts = trial.now.rows, _counts(trial)
    if not rows or len(counts) < FEWEST_COMPARED:
        return
    if rows > max(_ROOM_TO_GROW * _factor(counts) * max(counts), max(counts) + _ROWS_TO_GROW):
        yield _count(trial, "many-rows", counted(rows, "row"), counts)


def _repeated_rows(trial: DeliveryTrial) -> Iterator[Breach]:
    now, shares = trial.now.content, [each.content.repeated for each in trial.earlier if each.content]
    if (
        now
        and len(shares) >= FEWEST_COMPARED
        and now.repeated >= max(_MANY_REPEATS, max(shares) + _MORE_REPEATS)
    ):
        yield Breach(
            "repeated-rows",
            f"In {trial.subject}, {now.repeated:.0f}% of the rows repeat another, where {_had(shares, '%')}.",
            comparison=trial.beside(
                "Repeated rows", lambda each: each.content.repeated if each.content else None, "%"
            ),
        )


def _sent_again(trial: DeliveryTrial) -> Iterator[Breach]:
    now, totals = trial.now.content, [each.content.total for each in trial.earlier if each.content]
    if not now or not now.rows or len(totals) < FEWEST_COMPARED or len(set(totals)) < len(totals):
        return
    for each in (*reversed(trial.earlier), *trial.twins):
        if each.content and each.content.total == now.total:
            yield Breach(
                "sent-again",
                f"{trial.subject} has the same {counted(now.rows, 'row')} as the delivery of {each.label}, "
                f"where {_the_last(len(totals))} all differed.",
                comparison=trial.beside("Rows", lambda each: each.rows),
            )


# The schema


def _name(path: FieldPath) -> str:
    return ".".join(path)


def _may_be_chance(trial: DeliveryTrial, path: FieldPath) -> bool:
    read = (each.content.columns for each in trial.earlier if each.content)
    shares = [columns[path].empty / 100 for columns in read if path in columns]
    return bool(shares and trial.now.rows and (sum(shares) / len(shares)) ** trial.now.rows > _BY_CHANCE)


def _has_changing_keys(trial: DeliveryTrial, parent: FieldPath) -> bool:
    """A nested object whose keys are data, such as counts by category, gains and loses them."""
    shapes = {
        frozenset((path, type) for path, type in each.types.items() if path[:-1] == parent)
        for each in trial.earlier
    }
    kinds = {_kind(type, typed=False) for shape in shapes for _, type in shape} - {None}
    return len(kinds) == 1 and len({frozenset(path for path, _ in shape) for shape in shapes}) > 1


def _format_changed(trial: DeliveryTrial) -> Iterator[Breach]:
    formats = {each.format for each in trial.earlier}
    if len(formats) == 1 and (before := formats.pop()) and before != trial.now.format:
        were = f"{_the_last(len(trial.earlier))} {'was' if len(trial.earlier) == 1 else 'were'}"
        yield Breach("format-changed", f"{trial.subject} is {trial.now.format}, where {were} {before}.")


def _missing_column(trial: DeliveryTrial) -> Iterator[Breach]:
    now, earlier = trial.now, trial.earlier
    # A sparse format's record leaves out what it has no value for, so a few files say little.
    is_sparse = now.format in FORMATS and FORMATS[now.format].sparse
    if not earlier or (is_sparse and not (trial.is_established or trial.in_place)):
        return
    has_changing_keys = cache(partial(_has_changing_keys, trial))
    for path in earlier[-1].types:
        is_lacking = path not in now.types and (len(path) == 1 or path[:-1] in now.types)
        if not is_lacking or not all(path in each.types for each in earlier):
            continue
        if not (is_sparse and (_may_be_chance(trial, path) or (path[1:] and has_changing_keys(path[:-1])))):
            yield Breach(
                "missing-column",
                f"{trial.subject} lacks the column {quoted(_name(path))}, "
                f"which {_the_last(len(earlier))} had.",
                _name(path),
                trial.beside("Columns", lambda each: len(each.types)),
            )


def _kind(type: FieldType | None, typed: bool) -> str | None:
    """In text, one day's numbers may all be whole, and its times all midnight."""
    if type in (None, FieldType.NULL):
        return None
    if typed:
        return f"{type} values"
    if type in NUMBERS:
        return "numbers"
    return {FieldType.STRING: "text", FieldType.DATE: "dates", FieldType.TIMESTAMP: "dates"}.get(
        type or FieldType.NULL, f"{type} values"
    )


def _breaks(trial: DeliveryTrial, path: FieldPath, before: str, now: str) -> bool:
    """In text, a day's codes may all be digits, and a feed's numbers may have a word among them."""
    if trial.typed or now == before:
        return now != before
    content = trial.now.content if trial.is_established else None
    column = content.columns.get(path) if content else None
    has_stray_words = before == "numbers" and column is not None and (column.numeric or 0) > _MOST
    return not has_stray_words and not (before == "text" and (trial.is_established or not trial.in_place))


def _type_changed(trial: DeliveryTrial) -> Iterator[Breach]:
    told = set()
    for path, type in trial.now.types.items():
        kinds = [kind for each in trial.earlier if (kind := _kind(each.types.get(path), trial.typed))]
        is_steady = len(set(kinds)) == 1 and len(kinds) >= min(FEWEST_COMPARED, len(trial.earlier))
        if is_steady and (now := _kind(type, trial.typed)) and _breaks(trial, path, kinds[0], now):
            message = f"holds {now}, where {_the_last(len(kinds))} had {kinds[0]}"
            yield Breach("type-changed", f"In {trial.subject}, {quoted(_name(path))} {message}.", _name(path))
            told.add(_name(path))
    yield from (each for each in _each_column(_words_for_numbers, trial) if each.field not in told)


# The values of each column


@dataclass(frozen=True, slots=True)
class _ColumnTrial:
    trial: DeliveryTrial
    path: FieldPath
    now: ColumnMeasures
    earlier: list[ColumnMeasures]

    @property
    def filled(self) -> int:
        return round((self.trial.now.rows or 0) * (100 - self.now.empty) / 100)

    def breach(
        self,
        kind: str,
        what: str,
        measure: str,
        of: Callable[[ColumnMeasures], float | None],
        unit: str = "%",
    ) -> Breach:
        def figure(sketch: DeliverySketch) -> float | None:
            column = sketch.content.columns.get(self.path) if sketch.content else None
            return of(column) if column else None

        name = _name(self.path)
        comparison = self.trial.beside(measure.format(name), figure, unit)
        return Breach(kind, f"In {self.trial.subject}, {quoted(name)} {what}.", name, comparison)


def _each_column(rule: Callable[[_ColumnTrial], Breach | None], trial: DeliveryTrial) -> Iterator[Breach]:
    read = [each.content.columns for each in trial.earlier if each.content]
    for path, now in trial.now.content.columns.items() if trial.now.content else ():
        earlier = [columns.get(path, ColumnMeasures(100)) for columns in read]
        is_comparable = len(earlier) >= FEWEST_COMPARED and path in trial.now.types
        if is_comparable and (breach := rule(_ColumnTrial(trial, path, now, earlier))):
            yield breach


def _emptied(column: _ColumnTrial) -> Breach | None:
    shares = [each.empty for each in column.earlier]
    if (
        column.now.empty < _EMPTIED
        or max(shares) > _NEVER_SO_EMPTY
        or _may_be_chance(column.trial, column.path)
    ):
        return None
    what = f"is {column.now.empty:.0f}% empty, where {_had(shares, '%')}"
    return column.breach("emptied-column", what, "Empty cells in {}", lambda each: each.empty)


def _zeroed(column: _ColumnTrial) -> Breach | None:
    shares = [each.zero for each in column.earlier if each.zero is not None]
    if column.now.zero != 100 or column.filled < _ROWS_WORTH_COMPARING:
        return None
    if len(shares) < FEWEST_COMPARED or max(shares) > _NEVER_SO_MANY_ZEROS:
        return None
    what = f"is 100% zeros, where {_had(shares, '%')}"
    return column.breach("zeroed-column", what, "Zeros in {}", lambda each: each.zero)


def _words_for_numbers(column: _ColumnTrial) -> Breach | None:
    """In a column that is text by its type, which therefore does not change."""
    now, shares = column.now.numeric, [each.numeric for each in column.earlier if each.numeric is not None]
    if (
        now is None
        or column.filled < _ROWS_FOR_A_SHARE
        or now > 100 - _MOSTLY_NUMBERS
        or len(shares) < FEWEST_COMPARED
        or min(shares) < _MOSTLY_NUMBERS
    ):
        return None
    what = f"is {now:.0f}% numbers, where {_had(shares, '%')}"
    return column.breach("type-changed", what, "Numbers in {}", lambda each: each.numeric)


def _rescaled(column: _ColumnTrial) -> Breach | None:
    now, sizes = column.now.magnitude, sorted(e.magnitude for e in column.earlier if e.magnitude is not None)
    if now is None or len(sizes) < FEWEST_COMPARED:
        return None
    distance, width = round(max(now - sizes[-1], sizes[0] - now), 1), round(sizes[-1] - sizes[0], 1)
    if distance <= max(_ORDERS_OF_MAGNITUDE, _OF_THE_RANGE * width):
        return None
    if column.filled < _ROWS_WORTH_COMPARING and width >= _ORDERS_OF_MAGNITUDE:
        return None  # The median of a few values that vary so much can be anything.
    usual = sizes[len(sizes) // 2]  # Only ratios are told, since a median is some cell's value.

    def ratio(size: float) -> float:
        return float(f"{10 ** min(size, 300):.2g}")

    what = f"is about {ratio(abs(now - usual)):,.0f} times {'larger' if now > usual else 'smaller'}"
    return column.breach(
        "rescaled-column",
        f"{what} than in {_the_last(len(sizes))}",
        "Median of {}, against the usual",
        lambda each: None if each.magnitude is None else ratio(each.magnitude - usual),
        "×",
    )


def _negated(column: _ColumnTrial) -> Breach | None:
    now, shares = column.now.negative, [each.negative for each in column.earlier if each.negative is not None]
    if (now or 0) < _TURNED_NEGATIVE or len(shares) < FEWEST_COMPARED or max(shares) > _NEVER_SO_NEGATIVE:
        return None
    if column.filled < _ROWS_FOR_A_SHARE:
        return None
    what = f"is {now:.0f}% negative, where {_had(shares, '%')}"
    return column.breach("negative-column", what, "Negative numbers in {}", lambda each: each.negative)


def _new_texts(column: _ColumnTrial) -> Breach | None:
    now, earlier = set(column.now.texts), [set(each.texts) for each in column.earlier]
    if column.trial.now.types[column.path] is not FieldType.STRING:  # Nested values all come as text.
        return None
    if (
        not now
        or column.filled < _ROWS_FOR_A_SHARE
        or not all(earlier)
        or any(now & each for each in earlier)
    ):
        return None
    if any(100 * len(one & other) < _STEADY_TEXTS * len(other) for one, other in pairwise(earlier)):
        return None
    last = earlier[-1]
    return column.breach(
        "new-values",
        f"has none of the values that were commonest in {_the_last(len(earlier))}",
        "Familiar values in {}",
        lambda each: 100 * len(last.intersection(each.texts)) / len(each.texts) if each.texts else None,
    )


Rule = Callable[[DeliveryTrial], Iterator[Breach]]
# After one of these, the columns' figures would only tell the same again.
_OF_THE_WHOLE: dict[str, Rule] = {
    "no-rows": _no_rows,
    "cut-short": _cut_short,
    "sent-again": _sent_again,
    "repeated-rows": _repeated_rows,
    "missing-sender": _missing_sender,
    "few-rows": _few_rows,
    "many-rows": _many_rows,
}
_OF_THE_SCHEMA: dict[str, Rule] = {
    "format-changed": _format_changed,
    "missing-column": _missing_column,
    "type-changed": _type_changed,
}
_OF_THE_VALUES: dict[str, Rule] = {
    "emptied-column": partial(_each_column, _emptied),
    "zeroed-column": partial(_each_column, _zeroed),
    "rescaled-column": partial(_each_column, _rescaled),
    "negative-column": partial(_each_column, _negated),
    "new-values": partial(_each_column, _new_texts),
}
_NO_MEASURE = frozenset({"unreadable", *_OF_THE_WHOLE})
KINDS = (*_OF_THE_WHOLE, *_OF_THE_SCHEMA, *_OF_THE_VALUES)


class Verdict(NamedTuple):
    rows: int | None
    failed: Sequence[str]  # The kinds of its open failures.


def compared(kind: str, past: Sequence[Verdict]) -> list[int]:
    """The places of the earlier deliveries that a rule compares with.

    A delivery is no measure for a rule that it failed, or a fault would excuse the next one. If its rows
    are wrong as a whole, it is none for any.
    """
    places: list[int] = []
    for place in reversed(range(len(past))):
        rows, failed = past[place]
        if kind not in failed and _NO_MEASURE.isdisjoint(failed) and (rows != 0 or kind == "no-rows"):
            places.append(place)
        if len(places) == COMPARED_WITH:
            break
    return places[::-1]


def breaches(trials: Mapping[str, DeliveryTrial]) -> list[Breach]:
    """At most one of each kind, given the trial for each."""

    def found(rules: dict[str, Rule]) -> Iterator[Breach]:
        for kind, rule in rules.items():
            if all_of_it := list(rule(trials[kind])):
                yield _as_one(all_of_it)

    whole = next(found(_OF_THE_WHOLE), None)
    if trials["no-rows"].now.rows == 0 or (whole and whole.kind == "cut-short"):
        return [whole] if whole else []
    return [whole, *found(_OF_THE_SCHEMA)] if whole else [*found(_OF_THE_SCHEMA), *found(_OF_THE_VALUES)]


def _as_one(like: list[Breach]) -> Breach:
    first, others = like[0], tuple(each.field for each in like[1:] if each.field)
    more = f" The like holds for {some_of(list(map(quoted, others)))}." if others else ""
    return replace(first, message=first.message + more, other_fields=others)
