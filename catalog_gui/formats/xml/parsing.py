"""XML text to elements, and elements to records. No entity is ever fetched, and libxml2 bounds the others."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain
from typing import Any, Literal

from lxml import etree

from catalog_gui.formats import limits
from catalog_gui.formats.values.keys import personal_keys
from catalog_gui.formats.values.nested import ATTRIBUTE_MARK, NAME_KEY, TEXT_KEY, Json, Record
from catalog_gui.model.errors import Unreadable

Element = etree._Element
Path = tuple[str, ...]  # The names of the elements from the root down, without their namespaces.
Event = Literal["start", "end"]
Events = Iterable[tuple[str, Element]]

ANY_NAME = "*"  # Stands in a path for a name that is data.
FRAGMENTS = "_records_"  # The root that we give to elements that follow one another with none.
_DECLARATION = re.compile(r"<\?xml\s[^<>]*\?>")
_OUTSIDE_ENTITY = re.compile(r"<!(DOCTYPE|ENTITY)[^>\[]*\b(SYSTEM|PUBLIC)\b").search
_INSTANCE_NAMESPACE = "{http://www.w3.org/2001/XMLSchema-instance}"
_GENERIC_NAMES = frozenset({"field", "column", "col"})  # Database dumps put the true name in an attribute.
_PROLOG_CHARACTERS = 4096
_MANY_ATTRIBUTES = 100
_has_attributes = etree.XPath("boolean(*/@*)")
_has_structure = etree.XPath("boolean(*/*/* | */*/@* | */text()[normalize-space()])")


class Parser:
    """Takes the text piece by piece. Its declaration is dropped, as the text is decoded already."""

    def __init__(
        self, events: Sequence[Event], tags: Sequence[str] | None, *, fragments: bool = False
    ) -> None:
        self._events, self._tags, self._fragments = events, tags, fragments
        self._parser: etree.XMLPullParser | None = None

    def feed(self, text: str) -> Events:
        if self._fragments:
            text = _DECLARATION.sub("", text)
        elif self._parser is None:
            text = _DECLARATION.sub("", text[:_PROLOG_CHARACTERS], 1) + text[_PROLOG_CHARACTERS:]
        if self._parser is None:
            self._parser = etree.XMLPullParser(
                self._events,
                tag=self._tags,
                # References to what is declared elsewhere stay as they are written.
                resolve_entities=False if _OUTSIDE_ENTITY(text, 0, _PROLOG_CHARACTERS) else "internal",
                remove_comments=True,
                remove_pis=True,
                encoding="utf-8",
            )
            text = f"<{FRAGMENTS}>{text}" if self._fragments else text
        with _explained():
            self._parser.feed(text.encode(errors="replace"))
        return self._parser.read_events()

    def events_by_chunk(self, chunks: Iterable[str], *, whole: bool = True) -> Iterator[Events]:
        for chunk in chunks:
            yield self.feed(chunk.rstrip("\0\x1a"))
        if whole:
            self.close()
            assert self._parser is not None
            yield self._parser.read_events()  # After some DTDs, libxml2 parses nothing until the end.

    def events_of(self, chunks: Iterable[str], *, whole: bool = True) -> Events:
        return chain.from_iterable(self.events_by_chunk(chunks, whole=whole))

    def close(self) -> Element:
        if self._fragments or self._parser is None:
            self.feed(f"</{FRAGMENTS}>")
        assert self._parser is not None
        with _explained(closing=True):
            return self._parser.close()


class SeveralRoots(Unreadable):
    pass


@contextmanager
def _explained(*, closing: bool = False) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        message, line = str(error), f"{error.lineno or 1:,}"
        if "amplification" in message or ("entity" in message and "loop" in message):
            raise limits.past_limit("entity expansion", "five times the text") from error
        if "depth" in message:
            raise limits.too_deep() from error
        if "Extra content" in message:
            raise SeveralRoots(f"its XML goes on after the root element, at line {line}") from error
        if "too long" in message or "limit exceeded" in message:
            raise limits.past_limit("single value", "10 MB of XML text") from error
        reason = (
            "its XML is cut short"
            if closing and "Namespace" not in message
            else f"it is not well-formed XML at line {line}"
        )
        raise Unreadable(reason) from error


def records_at(path: Path, chunks: Iterable[str], *, anywhere: bool) -> Iterator[Record]:
    """Streams them, and frees what has been read. If `anywhere`, only the last name of the path counts."""

    def is_record(element: Element) -> bool:
        names = [local_name(one) for one in (element, *element.iterancestors())]
        if anywhere:
            return names[0] == path[-1] and path[-1] not in names[1:]
        return len(names) == len(path) and all(
            wanted in (name, ANY_NAME) for wanted, name in zip(path, reversed(names), strict=True)
        )

    parser = Parser(("start", "end"), ["{*}" + path[0], "{*}" + path[-1]], fragments=path[0] == FRAGMENTS)
    root = None
    for events in parser.events_by_chunk(chunks):
        for event, element in events:
            root = element.getroottree().getroot() if root is None else root
            if event == "end" and is_record(element):
                yield record_at(path, element)
        for element in open_elements(root):
            if is_record(element):
                break
            del element[:-1]


def open_elements(root: Element | None) -> Iterator[Element]:
    """Those that may be unfinished while a document is being parsed: the last at each depth."""
    while root is not None:
        yield root
        root = next(root.iterchildren(etree.Element, reversed=True), None)


def path_of(element: Element) -> Path:
    names = tuple(map(local_name, (element, *element.iterancestors())))[::-1]
    return tuple(ANY_NAME if personal_keys((name,)) else name for name in names)


def forget(element: Element) -> None:
    """Frees an element that has been read, and those before it."""
    element.clear(keep_tail=True)
    parent = element.getparent()
    while parent is not None and element.getprevious() is not None:
        del parent[0]


def local_name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def records_of(path: Path, elements: Sequence[Element]) -> list[Record]:
    """Most records hold only text under different names, which one query tells for all of them."""
    parent = elements[0].getparent() if elements else None
    if (
        parent is not None
        and list(parent) == elements
        and path[-1] != ANY_NAME
        and not _has_structure(parent)
    ):
        records: list[Any] = [{one.tag: (one.text or "").strip() for one in each} for each in elements]
        # No namespace, and no entity.
        is_plain = all(isinstance(name, str) and name[0] != "{" for name in set().union(*records))
        if is_plain and list(map(len, records)) == list(map(len, elements)):
            if not _has_attributes(parent):
                return records
            return [_attributes_of(each) | record for each, record in zip(elements, records, strict=True)]
    return [record_at(path, element) for element in elements]


def record_at(path: Path, element: Element) -> Record:
    value = _value_of(element, is_record=True)
    if path[-1] == ANY_NAME:
        return {NAME_KEY: local_name(element)} | (value if isinstance(value, dict) else {TEXT_KEY: value})
    if isinstance(value, dict):
        return value
    return {_name_of(element): value} if value else {}


def _attributes_of(element: Element) -> Record:
    names = element.keys()
    if not names:
        return {}
    limits.check_columns(len(names))
    # lxml looks each value up by its name, which is slow where there are thousands.
    values = element.values() if len(names) < _MANY_ATTRIBUTES else _attributes(element)
    return {
        ATTRIBUTE_MARK + _attribute_name(element, name): written
        for name, written in zip(names, values, strict=True)
        if not name.startswith(_INSTANCE_NAMESPACE)
    }


def _value_of(element: Element, *, is_record: bool = False) -> Json:
    """Text for a plain element; otherwise an object in which a name that repeats has a list."""
    record = _attributes_of(element)
    text = (element.text or "").strip()
    if len(element):
        children, between = _children_of(element)
        text = " ".join([text, *between]).strip() if between else text
        if text and not is_record:
            text = "".join(map(str, element.itertext())).strip()  # Markup within prose is no structure.
        else:
            record |= children
    if not record:
        return text
    if text:
        record[TEXT_KEY] = text
    return record


def _children_of(element: Element) -> tuple[Record, list[str]]:
    """With any text that lies between them."""
    record: Record = {}
    between = []
    for child in element:
        name, tail = child.tag, child.tail
        if not isinstance(name, str):  # An entity that is declared elsewhere.
            between.append(f"{child.text}{tail or ''}")
            continue
        if tail and not tail.isspace():
            between.append(tail.strip())
        value: Json = _value_of(child) if len(child) or child.keys() else (child.text or "").strip()
        if name[0] == "{":
            name = _name_of(child)
        elif name in _GENERIC_NAMES and (stated_name := child.get("name")):
            name = stated_name
            value = value if len(child) else value.get(TEXT_KEY, "")
        if name not in record:
            record[name] = value
        elif type(record[name]) is list:
            record[name].append(value)
        else:
            record[name] = [record[name], value]
    return record, between


_attributes = etree.XPath("@*", smart_strings=False)


def _name_of(element: Element) -> str:
    return _qualified(element.prefix, str(element.tag))


@lru_cache(maxsize=4096)
def _qualified(prefix: str | None, tag: str) -> str:
    local = tag.rpartition("}")[2]
    return f"{prefix}:{local}" if prefix else local


def _attribute_name(element: Element, name: str) -> str:
    if name[0] != "{":
        return name
    namespace = name[1:].partition("}")[0]
    return _qualified(
        next((prefix for prefix, uri in element.nsmap.items() if uri == namespace and prefix), "xml"), name
    )
