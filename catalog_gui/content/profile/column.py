"""The figures of one column."""

import math
from collections.abc import Generator, Iterator
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from catalog_gui.content.arrays.as_text import as_text
from catalog_gui.content.arrays.widening import field_type
from catalog_gui.content.engine.connection import as_ticks
from catalog_gui.content.profile.counting import SHORT_COLUMN_BYTES, Extent, Pieces, ValueCounter
from catalog_gui.content.profile.figures import Bin, ColumnFigures, Figure
from catalog_gui.content.profile.numbers_in_text import figures_among, notation_of
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldType
from catalog_gui.model.types import NESTED, NUMBERS

BINS = 20
COMMONEST = 10
_MOST_WORDS_AMONG_NUMBERS = 0.05
_FIGURES_SAMPLED = 1000
_MOMENTS = frozenset({FieldType.DATE, FieldType.TIMESTAMP, FieldType.TIME, FieldType.DURATION})
_LIMBS, _LIMB_BITS = 4, 24  # Of a sum: a limb times any count of rows fits 63 bits.
_WIDEST_FIXED_VALUE = 32


def column_figures(
    pieces: Pieces, kind: pa.DataType, counter: ValueCounter, step: Progress, *, nested: bool
) -> Generator[Progress, None, ColumnFigures]:
    """No figure depends on the order of the rows. Yields `step` again and again."""
    type = field_type(kind)
    kind, nested = pa.string() if type in NESTED else kind, nested or type in NESTED
    spread = _Spread(kind)
    nulls = values = countable = size = longest = 0
    short: list[pa.Array] = []  # All of a column that is short, which spares making it again.
    for piece in pieces():
        yield step
        nulls, values = nulls + piece.null_count, values + len(piece) - piece.null_count
        if len(piece := _countable(piece)):
            countable, size = countable + len(piece), size + piece.nbytes
            longest = max(longest, _longest(piece))
            spread.reach(piece)
            short = [*short, piece] if size <= SHORT_COLUMN_BYTES else []

    def countables() -> Iterator[pa.Array]:
        return iter(short) if short else map(_countable, pieces())

    distinct = blanks = 0
    ends: list[pa.Array] = []
    commonest: list[pa.RecordBatch] = []
    for block in counter.counts(countables, kind, Extent(countable, size, longest)):
        yield step
        distinct += len(block)
        ends.append(_ends(block["values"]))
        if type is FieldType.STRING and ends[-1][0].as_py() == "":
            blanks = block["counts"][pc.index(block["values"], "").as_py()].as_py()
        commonest.append(_commonest(block))
        spread.add(block["values"], block["counts"])
    figures = ColumnFigures(
        nulls=nulls,
        values=values,
        distinct=distinct + (values > countable),
        blanks=blanks,
        not_numbers=values - countable,
    )
    if not distinct:
        return figures
    if len(ends) > 1:
        ends, commonest = [_ends(pa.concat_arrays(ends))], [_commonest(pa.concat_batches(commonest))]
    top = zip(_figures(commonest[0]["values"]), commonest[0]["counts"].to_pylist(), strict=True)
    figures = replace(figures, commonest=tuple(top))
    if nested:
        return figures
    low, high = _figures(ends[0])
    figures = replace(figures, min=low, max=high, mean=spread.mean(), histogram=spread.histogram())
    return (
        (yield from _of_numbers_in_text(figures, countables, step)) if type is FieldType.STRING else figures
    )


def _of_numbers_in_text(
    figures: ColumnFigures, pieces: Pieces, step: Progress
) -> Generator[Progress, None, ColumnFigures]:
    """The range, the mean and the histogram of its numbers, if nearly all of a text column's values are."""
    sample: list[str] = []
    for piece in pieces():
        sample += figures_among(piece[:: len(piece) // _FIGURES_SAMPLED + 1])
        if len(sample) >= _FIGURES_SAMPLED:
            break
    if (notation := notation_of(sample)) is None:
        return figures

    def numbers() -> Iterator[tuple[pa.Array, pa.Array, int]]:
        """With their counts, and the count of the rest."""
        for piece in pieces():
            texts, counts = pc.value_counts(piece).flatten()
            floats = notation.read(texts)
            counts = counts.filter(floats.is_valid())
            yield floats.drop_null(), counts, len(piece) - (pc.sum(counts).as_py() or 0)

    spread, other = _Spread(pa.float64()), -figures.blanks
    for floats, _, rest in numbers():
        yield step
        spread.reach(floats)
        if (other := other + rest) > _MOST_WORDS_AMONG_NUMBERS * (figures.values - figures.blanks):
            return figures
    if spread.low > spread.high:
        return figures
    for floats, counts, _ in numbers():
        yield step
        spread.add(floats, counts)
    low, high = (int(end) if end.is_integer() else end for end in (spread.low, spread.high))
    return replace(figures, min=low, max=high, mean=spread.mean(), histogram=spread.histogram(), other=other)


class _Spread:
    """The histogram and the mean. All values pass through `reach` before any is added."""

    def __init__(self, kind: pa.DataType) -> None:
        self._kind, self._type = kind, field_type(kind)
        self.low, self.high = math.inf, -math.inf
        self._bins = np.zeros(BINS, np.int64)
        self._sum, self._is_finite = 0, True

    def reach(self, values: pa.Array) -> None:
        if self._type in NUMBERS | _MOMENTS:
            places = _places(values)
            if not (finite := np.isfinite(places)).all():
                places, self._is_finite = places[finite], False
            self.low, self.high = float(places.min(initial=self.low)), float(places.max(initial=self.high))

    def add(self, values: pa.Array, counted: pa.Array) -> None:
        if self.low > self.high:
            return
        places, counts = _places(values), counted.to_numpy()
        if not self._is_finite:
            places, counts = places[finite := np.isfinite(places)], counts[finite]
        self._bins += np.bincount(np.searchsorted(self._edges(), places, "right") - 1, counts, BINS).astype(
            int
        )
        if self._type in NUMBERS:
            # In whole numbers, since a sum of floats would depend on their order.
            rest, limbs = np.ldexp(places, -self._exponent()), _LIMBS
            while limbs and rest.any():
                rest *= 2.0**_LIMB_BITS
                rest -= (limb := np.rint(rest))
                limbs -= 1
                self._sum += int(limb.astype(np.int64) @ counts) << limbs * _LIMB_BITS

    def mean(self) -> float | None:
        if self._type not in NUMBERS or not self._is_finite:
            return None
        unit = Fraction(2) ** (self._exponent() - _LIMBS * _LIMB_BITS)
        return float(self._sum * unit / int(self._bins.sum()))

    def histogram(self) -> tuple[Bin, ...]:
        edges = self._edges()
        if self._type in _MOMENTS:
            ticks = pa.array(
                [min(int(edge), 2**63 - 1) for edge in edges], as_ticks(pa.nulls(0, self._kind)).type
            )
            starts = [text.partition(".")[0] for text in as_text(ticks.view(self._kind)).to_pylist()]
        else:
            starts = [f"{edge:.0f}" if self._type is FieldType.INTEGER else f"{edge:.10g}" for edge in edges]
        return tuple(map(Bin, starts, self._bins.tolist()))

    def _exponent(self) -> int:
        return math.frexp(max(-self.low, self.high))[1]

    def _edges(self) -> list[float]:
        if self.low > self.high:
            return []
        width = self.high / BINS - self.low / BINS
        if self._type not in (FieldType.FLOAT, FieldType.DECIMAL):
            # Equally many whole numbers in each, or the bars form a comb.
            width = math.ceil(width + 1 / BINS - 1e-9)
        return sorted({edge for n in range(BINS) if (edge := self.low + n * width) <= self.high})


def _countable(piece: pa.Array) -> pa.Array:
    """Without nulls and NaN."""
    values = piece.drop_null() if piece.null_count else piece
    if pa.types.is_nested(values.type):
        return as_text(values)
    if pa.types.is_floating(values.type):
        if (not_numbers := pc.is_nan(values)).true_count:
            values = values.filter(pc.invert(not_numbers))
        return pc.add(values, pa.scalar(0, values.type))  # -0.0 is 0.0.
    return values


def _longest(values: pa.Array) -> int:
    varies = field_type(values.type) in (FieldType.STRING, FieldType.BINARY)
    return int(pc.max(pc.binary_length(values)).as_py()) if varies else _WIDEST_FIXED_VALUE


def _places(values: pa.Array) -> "np.ndarray[tuple[int], np.dtype[np.float64]]":
    """Where the values lie on a line."""
    values = values.cast(pa.float64(), safe=False) if pa.types.is_decimal(values.type) else as_ticks(values)
    return np.asarray(values.to_numpy(), np.float64)


def _ends(values: pa.Array) -> pa.Array:
    """The lowest and the highest."""
    return pa.concat_arrays(pa.repeat(pc.min_max(as_ticks(values)), 1).flatten()).view(values.type)


def _commonest(block: pa.RecordBatch) -> pa.RecordBatch:
    """Of equally common values, the lowest."""
    keys = pa.RecordBatch.from_arrays([block["counts"], as_ticks(block["values"])], ["counts", "values"])
    return block.take(
        pc.select_k_unstable(keys, COMMONEST, [("counts", "descending"), ("values", "ascending")])
    )


def _figures(values: pa.Array) -> list[Figure]:
    """Numbers where JSON holds them exactly, and text otherwise."""
    kind = field_type(values.type)
    if kind in (FieldType.BOOLEAN, FieldType.INTEGER):
        return list(values.to_pylist())
    texts = as_text(values).to_pylist()
    return [_number(text) for text in texts] if kind in NUMBERS else list(texts)


def _number(text: str) -> float | str:
    number = float(text)
    return number if math.isfinite(number) and Decimal(repr(number)) == Decimal(text) else text
