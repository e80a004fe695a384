"""A first row that may be a record or a header is settled by other files, if they start alike.

Until then it is a cell value, so it stays here and never reaches a reading.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from catalog_gui.model.dataset import TableKey
from catalog_gui.model.doubt import HEADER_TOPIC
from catalog_gui.model.files import Reading, Rival, Table
from catalog_gui.model.schema import Schema

_FEWEST_UNLIKE_PARTS = 3
_FELLOWS_COMPARED = 20

_Names = tuple[str, ...]


class FellowHeaders:
    def __init__(self) -> None:
        self._rivals: dict[TableKey, Rival] = {}
        self._listed: set[str] = set()  # The files, or archives, that hold those tables.

    def without_rivals(self, reading: Reading) -> Reading:
        if not any(table.rival for file in reading.members or (reading,) for table in file.tables):
            return reading
        self._listed.add(reading.entry.path)
        self._rivals |= {place: table.rival for place, table in _tables(reading) if table.rival}
        return _with_tables(reading, {place: replace(table, rival=None) for place, table in _tables(reading)})

    def earlier_fellows(self, readings: Iterable[Reading]) -> Iterator[Reading]:
        """Those of an earlier scan whose doubt a file of this one may settle, if they are read again."""
        widths = {len(rival.table.schema.fields) for rival in self._rivals.values()}
        for reading in readings if widths else ():
            if reading.entry.path not in self._listed and any(
                _is_in_doubt(table) and len(table.schema.fields) in widths for _, table in _tables(reading)
            ):
                yield reading

    def settle(self, readings: dict[str, Reading]) -> None:
        if not self._rivals:
            return
        schemas = {table.schema for reading in readings.values() for _, table in _tables(reading)}
        sure = {_names(schema) for schema in schemas if schema.has_names}
        alike: defaultdict[_Names, list[Rival]] = defaultdict(list)
        by_series: defaultdict[tuple[TableKey, int], list[_Names]] = defaultdict(list)
        for place, rival in self._rivals.items():
            names = _names(rival.table.schema)
            alike[names].append(rival)
            by_series[_series(place), len(names)].append(names)
        sure.update(names for names, rivals in alike.items() if _go_on_differently(rivals))
        headless = {
            key
            for key, firsts in by_series.items()
            if _FEWEST_UNLIKE_PARTS <= len(set(firsts)) == len(firsts)
        }
        for path in self._listed:
            settled = {}
            for place, table in _tables(readings[path]):
                if place in self._rivals:
                    rival = self._rivals[place]
                    names = _names(rival.table.schema)
                    if names in sure:
                        settled[place] = replace(
                            rival.table, reasons=("other files start with the same row",)
                        )
                    elif (_series(place), len(names)) in headless:
                        doubts = tuple(doubt for doubt in table.doubts if doubt.topic != HEADER_TOPIC)
                        settled[place] = replace(
                            table, doubts=doubts, reasons=("its fellows each start otherwise",)
                        )
            readings[path] = _with_tables(readings[path], settled)


def _go_on_differently(rivals: list[Rival]) -> bool:
    """Copies and versions of one list also start alike, but share their next rows too."""
    if any(rival.is_like_a_record for rival in rivals):
        return False
    first = set(rivals[0].next_rows)
    others = (rival.next_rows for rival in rivals[1:_FELLOWS_COMPARED])
    return bool(first) and any(rows and first.isdisjoint(rows) for rows in others)


def _series(place: TableKey) -> TableKey:
    """Parts are files. The sheets of one workbook start otherwise because they hold other things."""
    path, sheet = place
    return path.translate(str.maketrans("", "", "0123456789")), sheet


def _names(schema: Schema) -> _Names:
    return tuple(field.name for field in schema.fields)


def _is_in_doubt(table: Table) -> bool:
    return bool(table.doubts) and any(doubt.topic == HEADER_TOPIC for doubt in table.doubts)


def _tables(reading: Reading) -> Iterator[tuple[TableKey, Table]]:
    for file in reading.members or (reading,):
        for table in file.tables:
            yield (file.entry.path, table.sheet), table


def _with_tables(reading: Reading, tables: dict[TableKey, Table]) -> Reading:
    own = tuple(tables.get((reading.entry.path, table.sheet), table) for table in reading.tables)
    return replace(reading, tables=own, members=tuple(_with_tables(file, tables) for file in reading.members))
