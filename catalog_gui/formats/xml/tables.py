"""The tables in a sample of XML."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from lxml import etree

from catalog_gui.formats.errors import EmptyFile
from catalog_gui.formats.limits import MAX_SAMPLE_PARTS, RECORDS_OF_A_LATE_LIST
from catalog_gui.formats.one_record import ask_if_one_record
from catalog_gui.formats.text.head_and_tail import Sample
from catalog_gui.formats.values.nested import Record, type_xml
from catalog_gui.formats.xml.layouts import (
    elements_at,
    may_be_one_record,
    record_paths,
    refusal_of_root,
    table_names,
)
from catalog_gui.formats.xml.parsing import (
    ANY_NAME,
    FRAGMENTS,
    Element,
    Parser,
    Path,
    SeveralRoots,
    open_elements,
    path_of,
    records_at,
    records_of,
)
from catalog_gui.model.dialect import XmlDialect
from catalog_gui.model.doubt import Doubt
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.schema import FieldType
from catalog_gui.model.settings import Classifier

_FEWEST_RECORDS = 3  # That a sample must hold, and the last of them may be cut.
_KEPT_CHILDREN = 500  # Of each name, under one element of an outline.
_count_elements = etree.XPath("count(//*)")
_shared_dialect = lru_cache(maxsize=1024)(XmlDialect)


class _Records(NamedTuple):
    path: Path
    elements: list[Element]
    total: int | None = None  # In the whole file.
    estimate: int | None = None
    late: Sequence[Record] = ()  # In place of elements, where they start beyond the sample.
    doubts: tuple[Doubt, ...] = ()


def read_xml(sample: Sample, stated: Classifier) -> tuple[Table, ...]:
    while not (found := _find_records(sample, stated)):
        sample.grow(b"<=")
    names = table_names([one.path for one in found]) if len(found) > 1 else [None]
    tables = (_table(sample, one, name, stated) for one, name in zip(found, names, strict=True))
    if filled := tuple(table for table in tables if table.schema.fields and not _is_a_shell(table)):
        return filled
    raise EmptyFile


def _is_a_shell(table: Table) -> bool:
    """A root around one element with nothing in it."""
    return table.lone_object and [field.type for field in table.schema.fields] == [FieldType.NULL]


def _table(sample: Sample, found: _Records, sheet: str | None, stated: Classifier) -> Table:
    records = found.late or records_of(found.path, found.elements)
    schema, spellings, null_words, doubts = type_xml(records, stated)
    dialect = _shared_dialect(
        found.path, sample.compression, spellings, sample.encoding, bool(stated.row_tag), null_words
    )
    return Table(
        "xml",
        schema,
        found.total,
        found.estimate,
        dialect,
        sheet,
        sampled=not sample.complete,
        lone_object=len(found.path) == 1 and not stated.row_tag,
        doubts=found.doubts + doubts,
    )


def _root_of(sample: Sample, *, fragments: bool = False) -> Element | None:
    parser = Parser(() if sample.complete else ("start",), None, fragments=fragments)
    try:
        events = parser.feed(sample.text)
        return parser.close() if sample.complete else next((element for _, element in events), None)
    except SeveralRoots:
        if fragments:
            raise
        return _root_of(sample, fragments=True)


def _find_records(sample: Sample, stated: Classifier) -> list[_Records] | None:
    """None when the sample is too small to tell."""
    root = _root_of(sample)
    if root is None:
        return None
    if stated.row_tag:
        return _stated_records(sample, root, stated.row_tag)
    found = _records_in(root, stated)
    if sample.complete:
        if (
            not stated.format
            and found[0].path[0] != FRAGMENTS
            and may_be_one_record(root, [one.elements for one in found])
        ):
            found[0] = found[0]._replace(doubts=(ask_if_one_record("xml", row_tag=found[0].path[0]),))
        return [one._replace(total=len(one.elements)) for one in found]
    (path, elements, *_), *others = found
    if not others and len(elements) >= _FEWEST_RECORDS:
        ends = _both_ends(sample, path)
        # The end of a huge compressed file is out of reach, so a list that starts it is taken to fill it.
        if record_paths(ends) == [path] if ends is not None else not sample.tail and sample.is_huge:
            sample.is_partly_searched = ends is None
            elements = elements[:-1] if ends is None else elements_at(ends, path)
            return [_Records(path, elements, estimate=sample.estimate(len(elements)))]
    return _outlined(sample, stated, fragments=path[0] == FRAGMENTS)


def _records_in(root: Element, stated: Classifier) -> list[_Records]:
    if refusal := refusal_of_root(root, is_vouched_for=bool(stated.name)):
        raise refusal
    return [_Records(path, elements_at(root, path)) for path in record_paths(root)]


def _stated_records(sample: Sample, root: Element, row_tag: str) -> list[_Records] | None:
    tag = "{*}" + row_tag.strip("<> ").rpartition(":")[2]
    elements = [one for one in root.iter(tag) if next(one.iterancestors(tag), None) is None]
    if len(elements) < _FEWEST_RECORDS and sample.can_grow and elements:
        return None
    if not elements and not sample.complete:
        path: Path = (path_of(root)[0], tag.removeprefix("{*}"))
        if late := list(islice(records_at(path, sample.whole_text(), anywhere=True), RECORDS_OF_A_LATE_LIST)):
            return [_Records(path, [], late=late)]
    if not elements:
        raise Unreadable("it has no element with the classifier's row tag")
    path = (*path_of(elements[0])[:-1], tag.removeprefix("{*}"))
    if sample.complete:
        return [_Records(path, elements, len(elements))]
    elements = elements[:-1] or elements
    return [_Records(path, elements, estimate=sample.estimate(len(elements), in_tail=False))]


def _both_ends(sample: Sample, path: Path) -> Element | None:
    """The head up to its last record, then the tail from its first, make a document."""
    opening = re.compile(rf"<(?:[\w.-]+:)?{re.escape(path[-1])}[\s/>]")
    in_tail = opening.search(sample.tail)
    in_head = [found.start() for found in opening.finditer(sample.text)]
    if in_tail and in_head:
        with suppress(Unreadable):
            parser = Parser((), None, fragments=path[0] == FRAGMENTS)
            parser.feed(sample.text[: in_head[-1]] + sample.tail[in_tail.start() :])
            return parser.close()
    return None


def _outlined(sample: Sample, stated: Classifier, *, fragments: bool) -> list[_Records] | None:
    """Reads the document through, keeping the first and the last elements of each long list."""
    parser, text = Parser(("start",), None, fragments=fragments), sample.read_through()
    root, is_whole = None, True
    dropped: Counter[Path] = Counter()
    try:
        for chunk in text:
            for _, element in parser.feed(chunk.rstrip("\0\x1a")):
                root = element if root is None else root
            if root is not None:
                _shorten(root, dropped)
                if not (is_whole := _count_elements(root) < MAX_SAMPLE_PARTS):
                    break
        if is_whole := is_whole and not text.was_cut:
            root = parser.close()
    except SeveralRoots:
        if fragments:
            raise
        return _outlined(sample, stated, fragments=True)
    if root is None:
        return None
    found = _records_in(root, stated)
    if not is_whole:
        sample.is_partly_searched = True
        return [one._replace(elements=one.elements[:-1] or one.elements) for one in found]
    return [_counted(one, root, dropped) for one in found]


def _shorten(root: Element, dropped: Counter[Path]) -> None:
    for parent in open_elements(root):
        if len(parent) <= _KEPT_CHILDREN:
            continue
        seen: Counter[object] = Counter()
        for child in parent[:-_FEWEST_RECORDS]:
            seen[child.tag] += 1
            if seen[child.tag] > _KEPT_CHILDREN and isinstance(child.tag, str):
                parent.remove(child)
        above = path_of(parent)
        for tag, count in seen.items():
            dropped[*above, str(tag).rpartition("}")[2]] += max(count - _KEPT_CHILDREN, 0)


def _counted(found: _Records, root: Element, dropped: Counter[Path]) -> _Records:
    """Exactly, unless whole pages of records were dropped."""
    count, is_exact = len(found.elements) + dropped[found.path], found.path[-1] != ANY_NAME or not +dropped
    for depth in range(2, len(found.path)):
        if pages := dropped[found.path[:depth]]:
            count, is_exact = count + count * pages // len(elements_at(root, found.path[:depth])), False
    return found._replace(total=count) if is_exact else found._replace(estimate=count)
