"""The shapes of a JSON document that leave open where its records are."""

from collections.abc import Sequence

from catalog_gui.formats.json.amounts import size_of, values_in
from catalog_gui.formats.json.layouts import JsonLayout, facts_of, long_list_in, own_parts
from catalog_gui.formats.json.parsing import path_of
from catalog_gui.formats.one_record import ask_if_one_record
from catalog_gui.formats.values.nested import Json, Record
from catalog_gui.model.doubt import Choice, Doubt

_SLIGHT_LIST = 2
_SHORT_LIST = 20
_MOST_DETAILS = 6  # That a wrapper has beside its records.
_PROBED = 10


def doubts_of_document(document: Json, tables: Sequence[JsonLayout]) -> tuple[Doubt, ...]:
    if isinstance(document, list):
        return _doubts_of_pages(document[:_PROBED]) if document and not tables[0].steps else ()
    if tables[0].name == "object":
        steps = long_list_in(document) if "$schema" not in document else ()
        return (_ask_of_inner_records(path_of(steps)),) if steps else ()
    if not tables[0].steps or tables[0].name in ("geojson", "split") or document.get("type") == "Topology":
        return ()
    if len(tables) == 1 and tables[0].is_under_a_wrapper_key:
        return ()
    is_open = any(sign(document, tables) for sign in (_are_slight, _are_scattered, _leave_most_out))
    return (ask_if_one_record("json", records="$"),) if is_open else ()


def _ask_of_inner_records(path: str) -> Doubt:
    return Doubt(
        "inner-records",
        "Is each item of the long lists in {files} a record? They were read as parts of larger ones.",
        Choice.of("Each item is a row, and what stands around the lists is left out.", records=path),
        Choice.of("The lists stay within their rows.", format="json"),
    )


def _doubts_of_pages(pages: list[Json]) -> tuple[Doubt, ...]:
    """A service's replies, saved in one list: each is a list of records, or has one and no facts."""
    first = pages[0]
    if isinstance(first, list):
        items = (item for page in pages for item in (page[:_PROBED] if isinstance(page, list) else [None]))
        are_pages = first and all(isinstance(item, dict) for item in items)
        return (_ask_of_inner_records("$[*][*]"),) if are_pages else ()
    has_long_list = isinstance(first, dict) and any(
        isinstance(one, list) and len(one) >= _SHORT_LIST for one in first.values()
    )
    if has_long_list and (len(pages) == 1 or not facts_of(first)) and (steps := long_list_in(first)):
        return (_ask_of_inner_records("$[*]" + path_of(steps).removeprefix("$")),)
    return ()


def _are_slight(document: Record, tables: Sequence[JsonLayout]) -> bool:
    """Lists of one or two among other things, as settings have, or short ones among many details."""
    longest = max(size_of(table.content) for table in tables)
    if longest <= _SLIGHT_LIST and (len(tables) > 1 or len(tables[0].steps) > 1):
        return "version" in document or bool(facts_of(document))
    return longest < _SHORT_LIST and len(document) - len(tables) > _MOST_DETAILS


def _are_scattered(_: Record, tables: Sequence[JsonLayout]) -> bool:
    """A store of tables keeps them side by side."""
    return len({table.steps[:-1] for table in tables}) > 2


def _leave_most_out(document: Record, tables: Sequence[JsonLayout]) -> bool:
    parts = [part for part in own_parts(document).values() if isinstance(part, dict | list)]
    if all(any(part is table.content for table in tables) for part in parts):
        return False
    listed = sum(values_in(table.content) for table in tables)
    return sum(map(values_in, parts)) - listed > max(listed, _SHORT_LIST)
