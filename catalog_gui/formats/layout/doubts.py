"""What is asked where the layout is not settled. Each answer is what a classifier would state."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from catalog_gui.formats.layout.cells import Body, Row, cell_at, is_blank, trimmed
from catalog_gui.formats.layout.footer import Footer
from catalog_gui.formats.layout.regions import Region
from catalog_gui.model.doubt import HEADER_TOPIC, Choice, Doubt
from catalog_gui.model.settings import Placement

_PROBE_ROWS = 12
_FEWEST_BLANK_NAMES = 3

RowNumber = Callable[[int], int]  # From a row's place in the grid to its number in the file, both from 0.


def doubts_of_top(
    rows: Sequence[Row], region: Region, table: str | None, number_of: RowNumber = int
) -> Iterator[Doubt]:
    """One question at most: its answer may change all else. `table` is the name of one among several."""
    header, stated = region.header, region.stated
    if stated.says_where or (
        header.end == header.header_rows == 1 and not header.is_open and all(header.names)
    ):
        return
    first = number_of(header.skip_rows)
    here = {"skip_rows": first} if first else {}
    ask = Asking(table)
    if header.is_open and not header.header_rows:
        yield ask(
            HEADER_TOPIC,
            f"Is {_row(first)} of {{files}} a header?",
            ask.choice("It names the columns.", header=True, **here),
            ask.choice("It is data, and the columns are numbered.", header=False, **here),
            [first],
        )
    elif header.is_open:
        last = number_of(next(at for at in range(header.end, region.end) if not is_blank(rows[at])))
        yield ask(
            "header-rows",
            f"Is {_row(last)} of {{files}} a part of the header?",
            ask.choice("The data starts below it.", header_rows=last + 1 - first, **here),
            ask.choice("It is data.", header_rows=number_of(header.end - 1) + 1 - first, **here),
            [last],
        )
    elif _has_many_blank_names(rows, region):
        count = number_of(header.end - 1) + 1 - first
        yield ask(
            "blank-names",
            f"Is {_row(first)} of {{files}} its header, though it leaves most columns without a name?",
            ask.choice("It names the columns.", header_rows=count, **here),
            ask.choice("It is a title, and the table starts below it.", skip_rows=first + count),
            [first],
        )


def doubts_of_bottom(
    last: Sequence[Row], footer: Footer, table: str | None, numbers: Sequence[int]
) -> Iterator[Doubt]:
    """`last` are the rows that the footer was found in, and `numbers` theirs, where the file's are known."""

    def filled(count: int) -> int:
        return sum(not is_blank(row) for row in last[len(last) - count :])

    ask = Asking(table)
    if footer.if_total:
        yield ask(
            "total",
            "Does {files} end with a total? Its figures don't settle it.",
            ask.choice("That row is left out.", footer_rows=filled(footer.if_total)),
            ask.choice("That row is data.", footer_rows=filled(footer.rows)),
            numbers[-footer.if_total :][:1],
        )


class Asking(NamedTuple):
    table: str | None

    def choice(self, does: str, **stated: Any) -> Choice:
        if self.table is None:
            return Choice.of(does, **stated)
        return Choice.of(does, tables={self.table: Placement(**stated)})

    def __call__(self, topic: str, asks: str, yes: Choice, no: Choice, rows: Sequence[int]) -> Doubt:
        return Doubt(topic, asks, yes, no, rows=tuple(rows))


def _row(number: int) -> str:
    return f"row {number + 1}" if number else "the first row"


def _body(rows: Sequence[Row], region: Region) -> Body:
    first = rows[region.header.end : min(region.end, region.header.end + _PROBE_ROWS)]
    return Body(row for row in map(trimmed, first) if any(row))


def _has_many_blank_names(rows: Sequence[Row], region: Region) -> bool:
    names = region.header.names
    used = _body(rows, region).used if names else ()
    blank = sum(place >= len(names) or not names[place].strip() for place in used)
    return blank >= _FEWEST_BLANK_NAMES and 2 * blank > len(used) and not opens_with_names(names, used)


def opens_with_names(names: Row, used: Sequence[int]) -> bool:
    """Unlike a title or a row of groups, it names each of the first columns. Workings may follow those."""
    first = used[:_FEWEST_BLANK_NAMES]
    return all(cell_at(names, place).strip() for place in first)
