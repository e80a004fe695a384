"""The figures of one column."""

import math
from collections.abc import Generator
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from msgspec.structs import replace

from catalog_gui.content.arrays.as_text import as_text
from catalog_gui.content.arrays.widening import field_type
from catalog_gui.content.profile.counting import SpillFile, ValueCounts
from catalog_gui.content.profile.figures import Bin, ColumnFigures, Figure
from catalog_gui.content.profile.numbers_in_text import figures_among, notation_of
from catalog_gui.model.progress import Progress
from catalog_gui.model.schema import FieldType
from catalog_gui.model.types import NESTED, NUMBERS

BINS = 20
COMMONEST = 10
_MOST_WORDS_AMONG_NUMBERS = 0.05
_FIGURES_SAMPLED = 1000
_NUMBERS_HELD = 32 * 2**20  # Bytes.
_MOMENTS = frozenset({FieldType.DATE, FieldType.TIMESTAMP, FieldType.TIME, FieldType.DURATION})


class ColumnTally:
    """Takes a column piece by piece, all in one type."""

    def __init__(self, kind: pa.DataType, spill_file: SpillFile, *, nested: bool) -> None:
        self._kind = kind
        self._type = field_type(kind)
        self._nested = nested or self._type in NESTED
        self.counts = ValueCounts(pa.string() if self._type in NESTED else kind, spill_file)
        self._nulls = self._values = self._not_numbers = 0
        self._low, self._high = math.inf, -math.inf
        self._spill_file = spill_file
        self._sample: list[str] = []  # Of text that may be numbers.

    def add(self, column: pa.Array) -> None:
        self._nulls += column.null_count
        values = column.drop_null()
        self._values += len(values)
        if self._type in NESTED:
            values = as_text(values)
        elif self._type is FieldType.FLOAT:
            not_numbers = pc.is_nan(values)
            self._not_numbers += not_numbers.true_count
            values = pc.add(values.filter(pc.invert(not_numbers)), pa.scalar(0, self._kind))  # -0.0 is 0.0.
        if not len(values):
            return
        self.counts.add(values)
        self._reach(values)
        if self._type is FieldType.STRING and len(self._sample) < _FIGURES_SAMPLED:
            self._sample += figures_among(values[:: len(values) // _FIGURES_SAMPLED + 1])

    def figures(self, step: Progress) -> Generator[Progress, None, ColumnFigures]:
        """Yields `step` again and again during a long merge."""
        figures = yield from self._own_figures(step)
        if self._type is not FieldType.STRING or self._nested or not figures.distinct:
            return figures
        numbers, other = ColumnTally(pa.float64(), self._spill_file, nested=False), 0
        notation, filled = notation_of(self._sample), figures.values - figures.blanks
        if notation is None:
            return figures
        for block in self.counts.in_order():
            yield step
            texts, counts = block["values"], block["counts"]
            floats = notation.read(texts)
            other += pc.sum(counts.filter(floats.is_null())).as_py() or 0
            if other - figures.blanks > _MOST_WORDS_AMONG_NUMBERS * filled:
                return figures
            if len(found := floats.drop_null()):
                numbers.counts.add_counted(found, counts.filter(floats.is_valid()))
                numbers._reach(found)
                if numbers.counts.bytes_held > _NUMBERS_HELD:
                    numbers.counts.spill()
        if other == figures.values:
            return figures
        of_numbers = yield from numbers._own_figures(step)
        low, high = (_whole_if_so(end) for end in (of_numbers.min, of_numbers.max))
        return replace(
            figures,
            min=low,
            max=high,
            mean=of_numbers.mean,
            histogram=of_numbers.histogram,
            other=other - figures.blanks,
        )

    def _reach(self, values: pa.Array) -> None:
        if self._type in NUMBERS | _MOMENTS:
            places = self._places(values)
            finite = np.isfinite(places)
            self._low = float(places.min(initial=self._low, where=finite))
            self._high = float(places.max(initial=self._high, where=finite))

    def _own_figures(self, step: Progress) -> Generator[Progress, None, ColumnFigures]:
        distinct = blanks = 0
        total = 0.0
        first = last = commonest = None
        edges = self._edges()
        bins = np.zeros(len(edges), np.int64)
        for block in self.counts.in_order():
            values, counts = block["values"], block["counts"].to_numpy()
            if first is None:
                first = values.take([0])
                blanks = int(counts[0]) if self._type is FieldType.STRING and first[0].as_py() == "" else 0
            last = values[-1:]
            distinct += len(block)
            commonest = _commonest(
                block if commonest is None else pa.concat_batches([commonest, _commonest(block)])
            )
            if len(edges):
                places = self._places(values)
                finite = np.isfinite(places)
                np.add.at(bins, np.searchsorted(edges, places[finite], "right") - 1, counts[finite])
                with np.errstate(over="ignore", invalid="ignore"):
                    total += float((places * counts).sum())
            yield step
        ranged = first is not None and not self._nested
        return ColumnFigures(
            nulls=self._nulls,
            values=self._values,
            distinct=distinct + bool(self._not_numbers),
            blanks=blanks,
            not_numbers=self._not_numbers,
            min=_figures(first)[0] if ranged else None,
            max=_figures(last)[0] if ranged else None,
            mean=total / int(bins.sum())
            if self._type in NUMBERS and len(edges) and math.isfinite(total)
            else None,
            commonest=()
            if commonest is None
            else tuple(zip(_figures(commonest["values"]), commonest["counts"].to_pylist(), strict=True)),
            histogram=tuple(map(Bin, self._edge_texts(edges), bins.tolist())),
        )

    def _places(self, values: pa.Array) -> "np.ndarray[tuple[int], np.dtype[np.float64]]":
        """Where the values lie on a line."""
        if self._type in _MOMENTS:
            values = values.view(self._ticks_type())
        return np.asarray(values.cast(pa.float64(), safe=False))

    def _ticks_type(self) -> pa.DataType:
        return pa.int32() if self._kind.bit_width == 32 else pa.int64()

    def _edges(self) -> list[float]:
        if self._low > self._high:
            return []
        width = self._high / BINS - self._low / BINS
        if self._type not in (FieldType.FLOAT, FieldType.DECIMAL):
            width = math.ceil(
                width + 1 / BINS - 1e-9
            )  # Equally many whole numbers in each, or the bars form a comb.
        return sorted({edge for n in range(BINS) if (edge := self._low + n * width) <= self._high})

    def _edge_texts(self, edges: list[float]) -> list[str]:
        if self._type in _MOMENTS:
            ticks = pa.array([min(int(edge), 2**63 - 1) for edge in edges], self._ticks_type())
            return [text.partition(".")[0] for text in as_text(ticks.view(self._kind)).to_pylist()]
        return [f"{edge:.0f}" if self._type is FieldType.INTEGER else f"{edge:.10g}" for edge in edges]


def _commonest(block: pa.RecordBatch) -> pa.RecordBatch:
    """Of equally common values, the lowest."""
    return block.take(np.argsort(-block["counts"].to_numpy(), kind="stable")[:COMMONEST])


def _figures(values: pa.Array) -> list[Figure]:
    """Numbers where JSON holds them exactly, and text otherwise."""
    kind = field_type(values.type)
    if kind in (FieldType.BOOLEAN, FieldType.INTEGER):
        return list(values.to_pylist())
    texts = as_text(values).to_pylist()
    return [_number(text) for text in texts] if kind in NUMBERS else list(texts)


def _whole_if_so(figure: Figure) -> Figure:
    return int(figure) if isinstance(figure, float) and figure.is_integer() else figure


def _number(text: str) -> float | str:
    number = float(text)
    return number if math.isfinite(number) and Decimal(repr(number)) == Decimal(text) else text
