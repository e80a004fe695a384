"""A table whose first row is in doubt also comes as it would be with that row for its header."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from zlib import crc32

from msgspec.structs import replace

from catalog_gui.formats.layout.cells import Body, trimmed
from catalog_gui.formats.layout.first_row import Heading, RowRole
from catalog_gui.formats.values.cells import cell_text
from catalog_gui.model.doubt import HEADER_TOPIC
from catalog_gui.model.files import Rival, Table
from catalog_gui.model.settings import Classifier

_ROWS_COMPARED = 20


def with_rival(
    table: Table,
    rows: Iterable[Sequence[object]],
    stated: Classifier,
    read: Callable[[Classifier], Iterable[Table]],
) -> Table:
    """`rows` are the table's, and `read` gives it and its neighbours again under another classifier."""
    for doubt in table.doubts:
        if doubt.topic == HEADER_TOPIC:
            top = [trimmed(list(map(cell_text, row))) for row in islice(rows, 1 + _ROWS_COMPARED)]
            following = tuple(crc32(ascii(row).encode()) for row in top[1:])
            heading = Heading(top[0], Body(top[1:]))
            is_like_a_record = (
                heading.is_private or heading.mimics_its_columns or heading.signs[RowRole.RECORD] > 0
            )
            for other in read(doubt.yes.laid_over(stated)):
                if other.sheet == table.sheet:
                    return replace(table, rival=Rival(other, following, is_like_a_record))
    return table
