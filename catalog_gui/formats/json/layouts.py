"""Where a JSON document keeps its records."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from catalog_gui.formats.column_names import field_names
from catalog_gui.formats.json.amounts import count_figures, holds_much, size_of, values_in
from catalog_gui.formats.json.parsing import Steps
from catalog_gui.formats.values.keys import (
    REGISTER_KEYS,
    Objects,
    are_a_map,
    name_one_kind_of_thing,
    name_records,
    personal_keys,
)
from catalog_gui.formats.values.nested import Json, Record
from catalog_gui.model.doubt import Doubt

WHOLE_DOCUMENT_LAYOUTS = ("object", "columns", "lists", "split")
KEYED_LAYOUTS = ("index", "numbered")  # An object whose keys are data, or only count its records.
LABEL = "index"  # The column for such keys.

_WRAPPER_KEYS = frozenset(
    {"data", "records", "results", "result", "rows", "items", "value", "values", "entries", "hits", "docs"}
    | {"documents", "objects", "elements", "content", "list", "payload", "response", "observations"}
    | {"features", "events"}
)
_PARTS_OF_RECORDS = frozenset({"items", "events", "content"})  # Wrappers, but an order has items too.
_NAME_KEYS = ("columns", "fields", "header", "headers", "column_names", "cols")
# What stands beside the records, and speaks of them or of the request.
_ASIDE_KEYS = frozenset(
    {
        *_NAME_KEYS,
        "meta",
        "metadata",
        "_meta",
        "_metadata",
        "message",
        "_links",
        "errors",
        "warnings",
        "schema",
    }
    | {"pagination", "paging", "info", "facets", "aggregations", "@context"}
)
_LINK_KEYS = frozenset({"rel", "href", "url"})
_ENVELOPE_KEY = re.compile(
    r"(?i).*(count|total|status|message|success|version|generat|export|updated|time|date|page|next|prev|limit"
    r"|offset|source|descri|title|licen|comment|note|url|error|schema|copyright|author|format|kind|type).*|ok"
).fullmatch
_IDENTITY_KEY = re.compile(
    r"(?!request|trace|correlation|export|batch)((.*[_ ]|.*[a-z](?=I))?(id|Id|ID|uuid)|id[A-Z_]\w+"
    r"|(?i:(order|invoice|ticket|case|claim|receipt)[_ ]?(no|nr|number)))"
).fullmatch
_WRAPPER_DEPTH = 6
_PROBED = 10  # So many items of a list show what it holds.
_SHORT_LIST = 10  # A record's phone numbers or addresses are fewer.
_SLIGHT_LIST = 2
_MOST_PARTS = 100  # And an order's lines.
_MOST_PARTS_OF_A_RICH_RECORD = 1000  # No wrapper says so much of its own.
_FACTS_OF_A_RECORD = 3
_ALIKE_OBJECTS = 5  # So many with the same keys are records, whatever they are called.
_WRAPPER_WEIGHT = 4
_MOST = 0.75  # Of a document's values, or of the keys of some objects.
_DAY = re.compile("[0-9]{4}-[0-9]{2}").match
_GRID_ROWS, _GRID_FIGURES = 5, 2  # So many records with so many figures each are a table, whatever heads it.


class JsonLayout(NamedTuple):
    name: str
    content: Json  # The list of the records, or the object that they are made from.
    steps: Steps = ()
    column_names: tuple[str, ...] = ()  # Where they stand beside records that are arrays.
    sheet: str | None = None
    has_tail: bool = False  # Its last items come from the end of a large file.
    doubts: tuple[Doubt, ...] = ()

    @property
    def is_under_a_wrapper_key(self) -> bool:
        return bool(self.steps) and str(self.steps[-1]).lower() in _WRAPPER_KEYS


def layouts_of(document: Json) -> list[JsonLayout]:
    """One for each of its tables."""
    if isinstance(document, list):
        if len(document) == 2 and isinstance(document[0], dict) and _holds_records(document[1]):
            return [JsonLayout("wrapped", document[1], (1,))]  # A page's details, then its records.
        return [JsonLayout("array", document)]
    if name := _layout_without_list(document):
        return [JsonLayout(name, document)]
    found = list(_tables_in(document, (), document))
    if not found and _has_series_among_details(document):
        return [JsonLayout("lists", document)]
    if not found:
        return _lists_of_rows(document) or [_list_of_values(document) or JsonLayout("object", document)]
    main = max(found, key=_weight)
    if main.steps[-1] == "features" and (document.get("type") == "FeatureCollection" or _is_feature(main)):
        return [main._replace(name="geojson")]
    if document.get("type") == "Topology":  # TopoJSON. Bare outlines, such as all land, are no records.
        shapes = [one for one in found if one.steps[-1] == "geometries" and one.content]
        found = [one for one in shapes if one.content[0].keys() & {"properties", "id"}] or found
        return _named(found) if len(found) > 1 else found
    if _is_one_record(document, main):
        return [JsonLayout("object", document)]
    if main.column_names and main.steps == ("data",) and isinstance(document.get("columns"), list):
        return [_split_frame(document, main)]
    tables = [one for one in found if one is main or (one.content and not _is_aside(one))]
    if _are_parts_of_a_document(tables, document) or _are_details_of_one_thing(tables, document):
        return [JsonLayout("object", document)]
    # An empty list beside this one may be filled in the next file of the series, which must find its match.
    has_company = not main.is_under_a_wrapper_key and any(
        one is not main and not _is_aside(one) for one in found
    )
    return _named(tables) if len(tables) > 1 or has_company else tables


def records_of_document(document: Json, layout: str) -> list[Record]:
    if layout == "object":
        return [document]
    if layout == "lists":
        columns = lists_of_columns(document)
        return [dict(zip(columns, row, strict=False)) for row in zip(*columns.values(), strict=False)]
    if layout == "split":
        names = field_names([LABEL, *map(str, document["columns"])])
        cells = (row if isinstance(row, list) else [row] for row in document["data"])
        return [
            dict(zip(names, [label, *row], strict=False))
            for label, row in zip(document["index"], cells, strict=False)
        ]
    rows: dict[str, Record] = {}
    for name, column in document.items():
        for label, value in column.items():
            rows.setdefault(label, {})[name] = value
    return list(keyed_records(rows.items(), None if _only_count(rows) else label_for(rows)))


def lists_of_columns(document: Record, depth: int = 0) -> Record:
    """Its own lists, or else those of the only object in it that has several."""
    own = {key: one for key, one in document.items() if isinstance(one, list)}
    if own or depth == _WRAPPER_DEPTH:
        return own
    inner = (lists_of_columns(one, depth + 1) for one in document.values() if isinstance(one, dict))
    several = [lists for lists in inner if len(lists) > 1]
    return several[0] if len(several) == 1 else {}


def long_list_in(record: Record) -> Steps:
    """The steps to a list of records that is most of it, though it was taken for a part."""
    if len(record) > _SHORT_LIST:  # No wrapper says so much of its own.
        return ()
    lists = [one for one in _tables_in(record, (), record) if _holds_records(one.content)]
    main = max(lists, key=_weight, default=None)
    is_long = main and size_of(main.content) >= 2 * _SHORT_LIST and _is_most_of(record, [main.content])
    return main.steps if main and is_long else ()


def own_parts(document: Record) -> Record:
    return {key: part for key, part in document.items() if key.lower() not in _ASIDE_KEYS}


def is_plainly_data(document: Record) -> bool:
    """A run's results, or a thing with an id and lists of records: one row, but no settings."""
    if "$schema" in document:
        return False
    parts = own_parts(document)
    return holds_much(parts) or (
        any(map(_holds_records, parts.values())) and any(map(_IDENTITY_KEY, document))
    )


def _has_series_among_details(document: Record) -> bool:
    """{"unit": "mm", "daily": {"day": [...], "rain": [...]}}"""
    lists = list(lists_of_columns(document).values())
    if len(lists) < 2 or len(set(map(size_of, lists))) > 1:
        return False
    has_days = any(len(one) > 1 and all(_DAY(str(item)) for item in one[:2]) for one in lists)
    if size_of(lists[0]) < _SHORT_LIST and not has_days:
        return False
    items = [item for one in lists for item in one[:_PROBED]]
    cells = [cell for item in items for cell in (item if isinstance(item, list) else [item])]
    is_plain = not any(isinstance(cell, dict | list) for cell in cells)
    return is_plain and any(map(count_figures, cells)) and not any(map(_IDENTITY_KEY, document))


def label_for(members: Record) -> str:
    """A name for the column of keys that no record has."""
    taken = {key for record in keyed_records(members.items(), None) for key in record}
    name = LABEL
    while name in taken:
        name = f"_{name}"
    return name


def keyed_records(members: Iterable[tuple[str, Json]], label: str | None) -> Iterator[Record]:
    """A member is a record, a list of them, or a bare value."""
    for key, member in members:
        is_list = isinstance(member, list) and all(isinstance(item, dict) for item in member)
        for record in member if is_list and member else [{} if is_list else member]:
            fields = record if isinstance(record, dict) else {"value": record}
            if label in fields:  # Beyond the sample.
                fields = {f"{name}_2" if name == label else name: value for name, value in fields.items()}
            yield {label: key, **fields} if label else fields


def as_records(items: Iterable[Json], layout: str) -> Iterator[Record]:
    for item in items:
        if not isinstance(item, dict):
            if item is not None:
                yield {"value": item}
        elif layout == "geojson":
            yield _flat_feature(item)
        else:
            yield item


def _flat_feature(feature: Record) -> Record:
    properties = feature.get("properties")
    record = dict(properties) if isinstance(properties, dict) else {}
    for key, value in feature.items():
        if key not in ("type", "properties"):
            record[f"feature_{key}" if key in record else key] = value
    return record


def _is_feature(layout: JsonLayout) -> bool:
    return _holds_records(layout.content) and layout.content[0].get("type") == "Feature"


def _holds_records(value: Json) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value[:_PROBED])


def _tables_in(parent: Record, steps: Steps, document: Record) -> Iterator[JsonLayout]:
    """The steps to a table are stored, so they never pass a key that is data."""
    personal = personal_keys(tuple(parent))
    for key, value in parent.items():
        if key in personal:
            continue
        is_wrapper = key.lower() in _WRAPPER_KEYS
        if isinstance(value, list):
            if _holds_records(value) or (not value and (is_wrapper or not steps)):
                yield JsonLayout(
                    "wrapped", value, (*steps, key), () if value else _column_names(parent, document)
                )
            elif value and all(isinstance(item, list) for item in value[:_PROBED]):
                names = _column_names(parent, document)
                if is_wrapper or (names and len(names) == len(value[0])):
                    yield JsonLayout("wrapped", value, (*steps, key), names)
        elif isinstance(value, dict) and value and len(steps) < _WRAPPER_DEPTH:
            is_keyed = _is_keyed(value, key) or (is_wrapper and _are_alike_objects(value))
            are_records = all(isinstance(one, dict) or _holds_records(one) for one in value.values())
            may_be_rows = all(str(step).lower() in _WRAPPER_KEYS for step in steps) and _may_be_rows(value)
            if (is_keyed and are_records) or (may_be_rows and _is_most_of(document, [value])):
                yield JsonLayout("index", value, (*steps, key))
            elif not is_keyed and not are_a_map(Objects(value, [value], key)):
                yield from _tables_in(value, (*steps, key), document)


def _is_keyed(members: Record, name: str = "") -> bool:
    lists = [member for member in members.values() if isinstance(member, list)]
    if len(lists) < len(members) or not any(lists) or not all(map(_holds_records, filter(None, lists))):
        return name_records(Objects(members, [members], name))
    if len(personal_keys(tuple(members))) == len(members):
        return True
    shapes = [set().union(*items[:_PROBED]) for items in lists if items]
    are_alike = 2 * len(set.intersection(*shapes)) > len(set.union(*shapes))
    return are_alike and (name_records(Objects(members, [members], name)) or name_one_kind_of_thing(members))


def _are_alike_objects(members: Record) -> bool:
    """Two keys or more are in them all and few are not, or they are many and draw on the same keys."""
    if not (len(members) >= _ALIKE_OBJECTS or name_one_kind_of_thing(members)):
        return False
    objects = list(members.values())
    if not all(isinstance(one, dict) for one in objects) or members.keys() & {"meta", "metadata"}:
        return False
    shared = len(set(objects[0]).intersection(*objects))
    keys = sum(map(len, objects))
    are_many = len(objects) >= _SHORT_LIST and 3 * keys >= len(objects) * len(set().union(*objects)) > 0
    return are_many or (shared > 1 and shared * len(objects) >= _MOST * keys)


def _may_be_rows(members: Record) -> bool:
    """Like objects under their names, or a value for each day or year."""
    if len(members) >= _SHORT_LIST and all(key[:4].isdigit() for key in islice(members, _PROBED)):
        return not any(isinstance(one, dict | list) for one in members.values()) or _are_alike_objects(
            members
        )
    return len(members) >= _ALIKE_OBJECTS and _are_alike_objects(members)


def _is_most_of(document: Record, parts: list[Json]) -> bool:
    return sum(map(values_in, parts)) >= _MOST * sum(map(values_in, own_parts(document).values()))


def _is_aside(layout: JsonLayout) -> bool:
    if layout.steps[-1] == "links" and isinstance(layout.content, list):  # A network's links are its data.
        return all(isinstance(link, dict) and link.keys() & _LINK_KEYS for link in layout.content[:_PROBED])
    return any(str(step).lower() in _ASIDE_KEYS for step in layout.steps)


def _weight(layout: JsonLayout) -> float:
    items = layout.content if isinstance(layout.content, list) else list(layout.content.values())
    width = max((len(item) if isinstance(item, dict | list) else 1 for item in items[:_PROBED]), default=0)
    size = 1 + size_of(layout.content) * width
    if _is_aside(layout):  # Less than any other that has records, and than an empty wrapper.
        return 2 - 1 / size
    return size * (_WRAPPER_WEIGHT if layout.is_under_a_wrapper_key else 1)


def facts_of(document: Record) -> list[str]:
    """The keys of what it says of a thing, rather than of itself."""
    return [
        key
        for key, value in document.items()
        if not isinstance(value, list) and not _ENVELOPE_KEY(key) and key.lower() not in _ASIDE_KEYS
    ]


def _is_one_record(document: Record, main: JsonLayout) -> bool:
    """An order's lines are no table of their own: the order is the record, however many lines it has."""
    keys = {str(step).lower() for step in main.steps}
    count = size_of(main.content)
    if keys & _WRAPPER_KEYS - _PARTS_OF_RECORDS:
        return not count and len(document) > _SHORT_LIST
    if not count and not main.is_under_a_wrapper_key:
        return bool(facts_of(document)) or any(isinstance(one, list) and one for one in document.values())
    plain = [key for key, value in document.items() if not isinstance(value, dict | list)]
    if any(map(_IDENTITY_KEY, plain)) or ("name" in plain and isinstance(document.get("version"), str)):
        return count < (_MOST_PARTS if len(plain) <= _SHORT_LIST else _MOST_PARTS_OF_A_RICH_RECORD)
    if count >= _GRID_ROWS and isinstance(main.content, list) and _are_measurements(main):
        return False
    facts = [key for key in facts_of(document) if key != main.steps[0] and not _holds_lists(document[key])]
    facts += ["name"] * ("name" in facts)  # It says more than the others that there is a thing.
    return count < _SHORT_LIST and len(facts) + len(main.steps) - 1 >= _FACTS_OF_A_RECORD + len(
        keys & _WRAPPER_KEYS
    )


def _are_measurements(main: JsonLayout) -> bool:
    """Unlike the lines of an order that has no number."""
    is_rich = max(map(count_figures, main.content[:_PROBED])) > _GRID_FIGURES
    return is_rich and len(main.steps) == 1 and len(main.content[0]) >= _SHORT_LIST


def _are_details_of_one_thing(tables: list[JsonLayout], document: Record) -> bool:
    """A publication's title, date and publisher, beside its one or two authors, licences and languages."""
    if len(tables) <= _FACTS_OF_A_RECORD or any(size_of(table.content) >= _MOST_PARTS for table in tables):
        return False
    holder = document
    for step in tables[0].steps[:-1]:
        holder = holder[str(step)]
    facts = sum(not isinstance(value, list) for value in holder.values())
    slight = sum(size_of(table.content) <= _SLIGHT_LIST for table in tables)
    return facts > _FACTS_OF_A_RECORD and 2 * slight >= len(tables)


def _are_parts_of_a_document(tables: list[JsonLayout], document: Record) -> bool:
    """Many short lists, most of them deep down or of one item, as in a program's settings."""
    slight = sum(len(table.steps) > 2 or size_of(table.content) == 1 for table in tables)
    is_short = all(size_of(table.content) < _SHORT_LIST for table in tables)
    are_many = len(tables) > _FACTS_OF_A_RECORD or "$schema" in document
    return is_short and are_many and 2 * slight >= len(tables)


def _holds_lists(value: Json) -> bool:
    return isinstance(value, dict) and any(map(_holds_records, value.values()))


def _list_of_values(document: Record) -> JsonLayout | None:
    """{"description": "...", "flowers": ["aster", ...]}"""
    lists = [key for key, value in document.items() if isinstance(value, list)]
    if len(lists) != 1 or facts_of(document) or personal_keys(tuple(lists)):
        return None
    values = document[lists[0]]
    is_plain = not any(isinstance(one, dict | list) for one in values[:_PROBED])
    return JsonLayout("wrapped", values, (lists[0],)) if is_plain and len(values) >= 2 * _SHORT_LIST else None


def _lists_of_rows(document: Record) -> list[JsonLayout]:
    """{"station": "Ely", "data": {"hourly": [[time, value], ...], "daily": [[day, value], ...]}}"""
    found = list(_rows_in(document, ()))
    longest: list[Json] = max((table.content for table in found), key=size_of, default=[])
    if len(longest) < _SHORT_LIST or any(map(_IDENTITY_KEY, document)):
        return []
    # An outline's points or a matrix have neither labels nor an order, and are fields of their thing.
    firsts = [row[0] for row in longest[:_PROBED]]
    rise = all(map(count_figures, firsts)) and all(one < other for one, other in pairwise(firsts))
    is_alone = len(found) == 1 == len(found[0].steps) and not facts_of(document)
    are_rows = is_alone or rise or all(isinstance(first, str) for first in firsts)
    if not (are_rows and _is_most_of(document, [table.content for table in found])):
        return []
    return _named(found) if len(found) > 1 else found


def _rows_in(parent: Record, steps: Steps) -> Iterator[JsonLayout]:
    for key, value in parent.items():
        if isinstance(value, dict) and value and len(steps) < _WRAPPER_DEPTH:
            found = list(_rows_in(value, (*steps, key)))
        elif isinstance(value, list) and value and key != "coordinates":
            first = value[:_PROBED]
            are_rows = all(map(_is_a_row, first)) and len(set(map(len, first))) == 1
            found = [JsonLayout("wrapped", value, (*steps, key))] * are_rows
        else:
            continue
        # The steps to a table are stored, so they never pass a key that is data.
        if found and key not in personal_keys(tuple(parent)):
            name = str(steps[-1]) if steps else ""
            yield from () if are_a_map(Objects(parent, [parent], name)) else found


def _is_a_row(item: Json) -> bool:
    return isinstance(item, list) and bool(item) and not any(isinstance(cell, dict | list) for cell in item)


def _named(tables: list[JsonLayout]) -> list[JsonLayout]:
    """By their last telling key, or by all their keys where that alone would repeat."""
    paths = [[str(step) for step in table.steps] for table in tables]
    short = [([key for key in path if key.lower() not in _WRAPPER_KEYS] or path)[-1] for path in paths]
    counts = Counter(short)
    names = (name if counts[name] == 1 else ".".join(path) for name, path in zip(short, paths, strict=True))
    whole = (name.encode(errors="backslashreplace").decode() for name in names)
    return [table._replace(sheet=name) for table, name in zip(tables, field_names(whole), strict=True)]


def _split_frame(document: Record, rows: JsonLayout) -> JsonLayout:
    """As pandas writes it. Labels that only count the rows are no column."""
    labels = document.get("index")
    if not isinstance(labels, list) or size_of(labels) != size_of(rows.content):
        return rows._replace(name="split")
    only_count = labels[:-1] == list(range(len(labels) - 1)) and labels[-1] == size_of(labels) - 1
    return rows._replace(name="split") if only_count else JsonLayout("split", document)


def _column_names(parent: Record, document: Record) -> tuple[str, ...]:
    socrata = document.get("meta")
    view = socrata.get("view") if isinstance(socrata, dict) else None
    for holder in (parent, view if isinstance(view, dict) else {}):
        for columns in map(holder.get, _NAME_KEYS):
            if isinstance(columns, list) and columns:
                return tuple(
                    str(one.get("name", one.get("id", "")) if isinstance(one, dict) else one)
                    for one in columns
                )
    return ()


def _only_count(members: Record) -> bool:
    return all(key == str(number) for number, key in enumerate(members))


def _layout_without_list(document: Record) -> str | None:
    members = list(document.values())
    if not members:
        return None
    are_objects = all(isinstance(member, dict) and member for member in members)
    is_numbered = all(key[:1].isdigit() for key in document) and (len(members) > 1 or "0" in document)
    if are_objects and not is_numbered and "0" in members[0] and not personal_keys(tuple(document)):
        return _layout_of_objects(document, members) or ("index" if _is_keyed(document) else None)
    if _is_keyed(document) or (is_numbered and (are_objects or all(map(_holds_records, members)))):
        return "numbered" if _only_count(document) and are_objects else "index"
    if are_objects:
        return _layout_of_objects(document, members)
    if not all(isinstance(member, list) for member in members):
        if any(isinstance(one, dict | list) for one in members):
            return None
        is_a_series = is_numbered and len(members) >= _SHORT_LIST  # A value for each day, year or id.
        is_a_register = len(members) > REGISTER_KEYS and are_a_map(Objects(document, [document]))
        return "index" if is_a_series or is_a_register else None
    plain = not any(isinstance(value, dict | list) for member in members for value in member[:_PROBED])
    numbers = any(isinstance(member[0], int | float) for member in members if member)
    lengths = set(map(size_of, members))
    if plain and len(lengths) == 1 and len(members) > max(REGISTER_KEYS, _SHORT_LIST * max(lengths)):
        return "index"  # A pair of coordinates for each place, say. Columns would be longer.
    return "lists" if plain and len(members) > 1 == len(lengths) and min(lengths) > 2 - numbers else None


def _layout_of_objects(document: Record, members: list[Record]) -> str | None:
    """pandas writes an object for each column, or one for each row."""
    first = members[0]
    shared = min(map(len, members))  # Of those that were not shortened away.
    if any(
        size_of(member) != size_of(first) or list(member)[:shared] != list(first)[:shared]
        for member in members
    ):
        return "index" if _are_alike_objects(document) else None
    if all(key[:1].isdigit() for key in first) and (len(members) > 1 or "0" in first):
        return "columns"
    is_long = len(first) > max(_SHORT_LIST, len(members)) or name_records(Objects(first, members[:1]))
    if is_long and len(members) > 1:
        return "columns" if all(Objects(member, [member]).are_alike() for member in members) else None
    return "index" if _are_alike_objects(document) else None
