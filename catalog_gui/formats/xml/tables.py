"""The table in a sample of XML: the element that repeats, and holds most of the file."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from lxml import etree

from catalog_gui.formats.errors import EmptyFile, not_data
from catalog_gui.formats.limits import SAMPLE_STEP_BYTES, check_columns
from catalog_gui.formats.text.head_and_tail import Sample
from catalog_gui.formats.values.nested import type_xml
from catalog_gui.formats.xml.parsing import FRAGMENTS, Element, Parser, SeveralRoots, local_name, record_of
from catalog_gui.model.dialect import XmlDialect
from catalog_gui.model.errors import Unreadable
from catalog_gui.model.files import Table
from catalog_gui.model.settings import Classifier

Path = tuple[str, ...]

_CODE_ROOTS = ("schema", "stylesheet", "transform", "definitions", "grammar")
_CONFIGURATION_ROOTS = ("configuration", "beans", "plist", "web-app", "ui", "fontconfig", "ivy-module")
_OTHER_ROOTS = {
    "svg": "an image",
    **dict.fromkeys(_CODE_ROOTS, "source code"),
    **dict.fromkeys(_CONFIGURATION_ROOTS, "a configuration file"),
}
_BUILD_FILE_PARTS = frozenset({"modelVersion", "target", "PropertyGroup", "ItemGroup", "component"})
_WRAPPER_NAMES = frozenset(
    {"feed", "root", "data", "dataset", "export", "extract", "response", "result", "report", "batch"}
    | {"list", "catalog", "table", "file"}
)
_PREAMBLE_NAMES = frozenset({"head", "header", "meta", "metadata"})
_RECORD_NAMES = frozenset({"row", "record", "item", "entry"})
_IDENTITY_NAMES = frozenset({"id", "uuid", "no", "nr", "num", "number", "ref"})
_MOST_PARTS = 100
_weigh = etree.XPath("count(descendant-or-self::*) + count(descendant-or-self::*/@*)")
_shared_dialect = lru_cache(maxsize=1024)(XmlDialect)


def read_xml(sample: Sample, stated: Classifier) -> Table:
    while True:
        root = _root_of(sample)
        path, elements = _find_records(root, stated) if root is not None else ((), [])
        if sample.complete:
            break
        # What the end of the file lacks may be only a code list, with the records after it.
        ends_early = sample.tail and path and not _opening_of(path).search(sample.tail)
        if len(elements) > 2 - (not sample.can_grow) and not (
            ends_early and len(sample.head) < SAMPLE_STEP_BYTES
        ):
            break
        if stated.row_tag and not elements and not sample.can_grow:
            break
        sample.grow(b"<=")
    if not elements:
        raise Unreadable("it has no element with the classifier's row tag")
    if not sample.complete:
        elements = _with_tail(sample, path, stated) or elements[:-1]
    records = list(map(record_of, elements))
    if not any(records):
        raise EmptyFile
    schema, spellings, null_words, doubts = type_xml(records, stated)
    dialect = _shared_dialect(
        path, sample.compression, spellings, sample.encoding, bool(stated.row_tag), null_words
    )
    if sample.complete:
        return Table(
            "xml",
            schema,
            len(records),
            None,
            dialect,
            lone_object=len(path) == 1 and not stated.row_tag,
            doubts=doubts,
        )
    return Table("xml", schema, None, sample.estimate(len(records)), dialect, sampled=True, doubts=doubts)


def _root_of(sample: Sample, *, fragments: bool = False) -> Element | None:
    parser = Parser(() if sample.complete else ("start",), None, fragments=fragments)
    try:
        events = parser.feed(sample.text)
        return parser.close() if sample.complete else next((element for _, element in events), None)
    except SeveralRoots:
        if fragments:
            raise
        return _root_of(sample, fragments=True)


def _find_records(root: Element, stated: Classifier) -> tuple[Path, list[Element]]:
    if stated.row_tag:
        tag = "{*}" + stated.row_tag.strip("<> ").rpartition(":")[2]
        elements = [one for one in root.iter(tag) if next(one.iterancestors(tag), None) is None]
        return (_path_of(elements[0]) if elements else ()), elements
    name = local_name(root).lower()
    if name in _OTHER_ROOTS and not stated.name and (name not in _CODE_ROOTS or root.nsmap):
        raise not_data(_OTHER_ROOTS[name])
    if name == "project" and _BUILD_FILE_PARTS.intersection(map(local_name, root)):
        raise not_data("a configuration file")
    record = _record_below(root)
    return _path_of(record), _elements_at(root, _path_of(record))


def _record_below(root: Element) -> Element:
    """Follows the heaviest children down until they repeat. If none do, it is the first with fields."""
    single = parent = root
    while groups := _children_by_tag(parent):
        group = max(groups, key=_weight) if len(groups) > 1 else groups[0]
        is_plain = not any(len(one) or one.keys() for one in group)
        if len(group) > 1 and _only_hold_records(group):
            parent = max(group[:20], key=len)
            continue
        if len(group) > 1 and (len(groups) == 1 or not is_plain or len(group) > 4 * len(groups)):
            # A short list among a record's fields is a part of that record.
            if is_plain:
                is_part = single is not parent or len(groups) > 3
            else:
                is_part = (single is not parent or len(groups) > 1) and _is_a_record(single)
            return single if is_part and len(group) < _MOST_PARTS else group[0]
        if is_plain:
            break
        if (single is parent and len(groups) == 1) or (
            single in (parent, root) and _is_list_of(parent, group[0], groups, root)
        ):
            single = group[0]
        parent = group[0]
    return single


def _only_hold_records(group: Sequence[Element]) -> bool:
    """Pages or batches: they say nothing of their own."""
    if local_name(group[0]).lower() in _RECORD_NAMES:
        return False
    if len({child.tag for child in group[0].iterchildren(etree.Element)}) > 1:
        return False
    children = [child for one in group[:20] for child in one.iterchildren(etree.Element)]
    bare = not any(one.keys() for one in group[:20]) and len({child.tag for child in children}) == 1
    return bare and any(len(one) > 1 for one in group[:20]) and all(len(child) for child in children)


def _is_list_of(parent: Element, child: Element, groups: Sequence[Sequence[Element]], root: Element) -> bool:
    """Unless the root is the record, and this list one of its parts."""
    return _is_plural_of(parent, child) and (parent is root or (len(groups) == 1 and len(root) <= 2))


def _is_a_record(element: Element) -> bool:
    parent = element.getparent()
    if parent is not None and _is_plural_of(parent, element):
        return True
    own = local_name(element).lower()
    if own in _WRAPPER_NAMES or (own.endswith("s") and not own.endswith(("ss", "us"))):
        return False
    names = (*element.keys(), *map(local_name, element))
    return any(name.lower().removeprefix(own).lstrip("_-") in _IDENTITY_NAMES for name in names)


def _is_plural_of(parent: Element, child: Element) -> bool:
    many, one = local_name(parent).lower(), local_name(child).lower()
    return many in (f"{one}s", f"{one}es", f"{one[:-1]}ies", f"{one}set", f"{one}list")


def _children_by_tag(parent: Element) -> list[list[Element]]:
    groups: dict[str, list[Element]] = {}
    for child in parent.iterchildren(etree.Element):
        groups.setdefault(local_name(child), []).append(child)
        check_columns(len(groups))
    groups.pop("schema", None)  # .NET writes a data set's schema before its rows.
    return list(groups.values())


def _weight(group: Sequence[Element]) -> float:
    probe = group[:20]
    worth = 3 if len(group) > 1 else 0.1 if local_name(group[0]).lower() in _PREAMBLE_NAMES else 1
    return float(sum(map(_weigh, probe)) * len(group) / len(probe) * worth)


def _path_of(element: Element) -> Path:
    return tuple(map(local_name, (element, *element.iterancestors())))[::-1]


def _elements_at(root: Element, path: Path) -> list[Element]:
    elements = [root]
    for name in path[1:]:
        elements = [child for parent in elements for child in parent.iterchildren("{*}" + name)]
    return elements


def _opening_of(path: Path) -> re.Pattern[str]:
    return re.compile(rf"<(?:[\w.-]+:)?{re.escape(path[-1])}[\s/>]")


def _with_tail(sample: Sample, path: Path, stated: Classifier) -> list[Element]:
    """The head up to its last record, then the tail from its first, make a document."""
    opening = _opening_of(path)
    in_tail = opening.search(sample.tail)
    in_head = [found.start() for found in opening.finditer(sample.text)]
    if in_tail and in_head and not stated.row_tag:
        with suppress(Unreadable):
            parser = Parser((), None, fragments=path[0] == FRAGMENTS)
            parser.feed(sample.text[: in_head[-1]] + sample.tail[in_tail.start() :])
            return _elements_at(parser.close(), path)
    return []
