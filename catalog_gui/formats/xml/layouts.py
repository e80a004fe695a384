"""Where an XML document keeps its records: in the elements that repeat, and hold most of it."""

import re
from collections.abc import Iterator, Sequence

from lxml import etree

from catalog_gui.formats.errors import not_data, unsupported
from catalog_gui.formats.limits import check_columns
from catalog_gui.formats.values.keys import Objects, name_records
from catalog_gui.formats.xml.parsing import ANY_NAME, Element, Path, local_name, path_of
from catalog_gui.model.errors import Unreadable

_CODE_ROOTS = ("schema", "stylesheet", "transform", "definitions", "grammar")
_IS_CONFIGURATION = re.compile(
    r".*(config|configuration|settings)|beans|plist|web-app|ui|ivy-module|phpunit|ruleset"
).fullmatch
_OTHER_ROOTS = {
    "svg": "an image",
    **dict.fromkeys(_CODE_ROOTS, "source code"),
    "eml": "a description of ecological data",
    "fc_featurecatalogue": "a description of geographic data",
}
_DOCUMENT_ROOTS = ("tei", "tei.2", "teicorpus", "article", "book", "chapter", "topic", "document")
_PROSE = tuple(f"{{*}}{name}" for name in ("p", "para", "simpara", "l", "ab", "sp", "u"))
_BUILD_FILE_PARTS = frozenset({"modelVersion", "target", "PropertyGroup", "ItemGroup", "component"})
_PARTS_OF_MAP_METADATA = frozenset(
    {"Esri", "idinfo", "dataIdInfo", "identificationInfo"}
)  # Also FGDC and ISO.
_WRAPPER_NAMES = frozenset(
    {"feed", "root", "data", "dataset", "export", "extract", "response", "result", "report", "batch"}
    | {"list", "catalog", "table", "file"}
)
_PREAMBLE = re.compile(r"(?i)head|meta|metadata|\w*header(information)?").fullmatch
_ASIDES = ("warnings", "errors")  # Of a service's reply.
_NEWS_FEEDS = ("feed", "channel")
_DETAILS_OF_FEEDS = ("link", "category", "author", "contributor")
_RECORD_NAMES = frozenset({"row", "record", "item", "entry"})
_IDENTITY_NAMES = frozenset({"id", "uuid", "no", "nr", "num", "number", "ref", "reference"})
_PROBED = 20  # So many elements of a group show what it holds.
_MOST_PARTS = 100  # An invoice's lines are fewer.
_SHORT_LIST = 10  # And the contacts or keywords of a description.
_FIELDS_OF_A_RECORD = 4
_PLAIN_LIST = 4  # A list of bare values must be so many times as long as the fields beside it are many.
_REPEATING_WORTH, _PREAMBLE_WORTH = 3, 0.1
_DEEPEST_LIST = 4  # Below the way to the main one.
_length_of_text = etree.XPath("string-length(normalize-space())")
_weigh = etree.XPath("count(descendant-or-self::*) + count(descendant-or-self::*/@*)")


def refusal_of_root(root: Element, *, is_vouched_for: bool) -> Unreadable | None:
    name = local_name(root).lower()
    if name in _OTHER_ROOTS and not is_vouched_for and (name not in _CODE_ROOTS or root.nsmap):
        return not_data(_OTHER_ROOTS[name])
    is_a_build_file = name == "project" and _BUILD_FILE_PARTS.intersection(map(local_name, root))
    is_checkstyle = name == "module" and root.get("name") == "Checker"
    is_androids = any("schemas.android.com" in uri for uri in root.nsmap.values())
    if is_a_build_file or is_checkstyle or is_androids or (_IS_CONFIGURATION(name) and not is_vouched_for):
        return not_data("a configuration file")
    if name.endswith("metadata") and _PARTS_OF_MAP_METADATA.intersection(map(local_name, root)):
        return not_data("a description of geographic data")
    if any("sdmx" in uri.lower() for uri in root.nsmap.values()):
        if name.endswith("metadata"):
            return not_data("a description of statistical data")
        if _is_a_cube(root):
            return unsupported("a statistical cube in SDMX")
    return None


def record_paths(root: Element) -> list[Path]:
    """One for each of its tables, in the order of the document."""
    if _is_prose(root):
        return [path_of(root)]
    main = _main_path(root)
    if len(main) == 1 or len(root) == len(root.findall("{*}" + main[1])) > 1:  # Nothing is beside it.
        return [main]
    paths = list(dict.fromkeys(_lists_beside(root, main, 1)))
    groups = [elements_at(root, path) for path in paths]
    if max(map(len, groups)) < _SHORT_LIST and _are_details_of(root, groups):
        return [main[:1]]
    return paths


def may_be_one_record(root: Element, groups: Sequence[Sequence[Element]]) -> bool:
    """Its lists leave most of it out, or are mere pairs among other things."""
    first = groups[0][0]
    parent = first.getparent()
    if parent is None or _is_named_for_many(root) or _is_plural_of(root, first):
        return False
    if parent is root and len(groups[0]) == len(root):
        return False
    if max(map(len, groups)) <= 2:
        return not _is_plural_of(parent, first) and local_name(first).lower() not in _RECORD_NAMES
    own = sum(_weigh(one) for one in root.iterchildren(etree.Element) if not _PREAMBLE(local_name(one)))
    return bool(2 * sum(_weigh(one) for group in groups for one in group) < own)


def elements_at(root: Element, path: Path) -> list[Element]:
    elements = [root]
    for name in path[1:]:
        elements = [child for parent in elements for child in parent.iterchildren("{*}" + name)]
    return elements


def table_names(paths: Sequence[Path]) -> list[str]:
    """That of the element around each list where it has one of its own, or else that of its records."""
    parents = [path[:-1] for path in paths]
    has_own_parent = (
        path[-1] == ANY_NAME or (len(path) > 2 and parents.count(path[:-1]) == 1) for path in paths
    )
    names = [path[-2] if is_own else path[-1] for path, is_own in zip(paths, has_own_parent, strict=True)]
    return [
        name if names.count(name) == 1 else ".".join(path[1:])
        for name, path in zip(names, paths, strict=True)
    ]


def _is_prose(root: Element) -> bool:
    """In TEI, DocBook or JATS, most of which is paragraphs or verses. A list of persons is no such text."""
    if local_name(root).lower() not in _DOCUMENT_ROOTS:
        return False
    parts = (part for part in root.iter(*_PROSE) if next(part.iterancestors(*_PROSE), None) is None)
    return bool(2 * sum(map(_length_of_text, parts)) > _length_of_text(root))


def _is_a_cube(root: Element) -> bool:
    """An observation's dimensions stand above it, or in a list of keys. Only the flat form has rows."""
    observation = next(root.iter("{*}Obs", "{*}Series"), None)
    return observation is not None and (local_name(observation) == "Series" or len(observation) > 0)


def _are_details_of(root: Element, groups: Sequence[Sequence[Element]]) -> bool:
    """A description of one thing, in which a few small parts repeat."""
    if local_name(root).lower() in _WRAPPER_NAMES or local_name(groups[0][0]).lower() in _RECORD_NAMES:
        return False
    deep = sum(len(path_of(group[0])) >= _DEEPEST_LIST for group in groups)
    if deep > 2 and 2 * deep > len(groups):
        return True
    if len(groups) > 1 and all(_is_a_pair_in_a_part(group, root) for group in groups):
        return True
    children = [group for group in _children_by_tag(root) if not _PREAMBLE(local_name(group[0]))]
    facts = sum(len(group) == 1 and not len(group[0]) for group in children)
    if facts > 1 and facts + len(groups) >= _FIELDS_OF_A_RECORD and not _is_named_for_many(root):
        return True
    listed = sum(_weigh(one) for group in groups for one in group)
    whole = sum(_weigh(one) for group in children for one in group)
    return len(children) >= _FIELDS_OF_A_RECORD and bool(2 * listed < whole)


def _is_a_pair_in_a_part(group: Sequence[Element], root: Element) -> bool:
    """Two at most, in an element that says things of its own and so is no mere list."""
    parent = group[0].getparent()
    return len(group) <= 2 and parent is not None and parent is not root and len(parent.keys()) > 1


def _main_path(root: Element) -> Path:
    """Follows the heaviest children down until they repeat. If none do, it is the first with fields."""
    single = parent = root
    while groups := _children_by_tag(parent):
        if _are_keyed(parent, groups):
            return (*path_of(parent), ANY_NAME)
        group = max(groups, key=_weight) if len(groups) > 1 else groups[0]
        is_plain = not any(len(one) or one.keys() for one in group)
        if len(group) > 1 and _only_hold_records(group):
            parent = max(group[:_PROBED], key=len)
            continue
        if len(group) > 1 and (len(groups) == 1 or not is_plain or len(group) > _PLAIN_LIST * len(groups)):
            # A short list among a record's fields is a part of that record.
            if is_plain:
                is_part = single is not parent or len(groups) >= _FIELDS_OF_A_RECORD
            else:
                is_part = (single is not parent or len(groups) > 1) and _is_a_record(single)
            return path_of(single if is_part and len(group) < _MOST_PARTS else group[0])
        if is_plain:
            break
        if (single is parent and len(groups) == 1) or (
            single in (parent, root) and _is_list_of(parent, group[0], groups, root)
        ):
            single = group[0]
        parent = group[0]
    return path_of(single)


def _lists_beside(parent: Element, main: Path, depth: int) -> Iterator[Path]:
    """The main path, and those of the lists of records that branch off it."""
    if main[depth] == ANY_NAME:
        yield main
        return
    for group in _children_by_tag(parent):
        if local_name(group[0]) != main[depth]:
            yield from _lists_in(group, _DEEPEST_LIST)
        elif depth == len(main) - 1 or len(group) > 1:
            yield main
        else:
            yield from _lists_beside(group[0], main, depth + 1)


def _lists_in(group: Sequence[Element], levels: int) -> Iterator[Path]:
    first, parent = group[0], group[0].getparent()
    name = local_name(first).lower()
    if (len(group) == 1 and (_PREAMBLE(name) or name in _ASIDES)) or parent is None or not levels:
        return
    if name in _DETAILS_OF_FEEDS and local_name(parent) in _NEWS_FEEDS:
        return
    has_fields = any(
        len(one) or len(one.keys()) + bool((one.text or "").strip()) > 1 for one in group[:_PROBED]
    )
    if len(group) > 1 or _is_plural_of(parent, first):
        yield from [path_of(first)] if has_fields else ()
        return
    groups = _children_by_tag(first)
    if _are_keyed(first, groups):
        yield (*path_of(first), ANY_NAME)
        return
    for below in groups:
        yield from _lists_in(below, levels - 1)


def _are_keyed(parent: Element, groups: Sequence[Sequence[Element]]) -> bool:
    """Records that are named for what they describe, such as <Ann_Meier> and <order_10023>."""
    if not groups or not all(len(group[0]) or group[0].keys() for group in groups):
        return False
    first_fields = {tuple(map(local_name, group[0]))[:1] for group in groups}
    members: dict[str, object] = {local_name(group[0]): {} for group in groups}
    return len(first_fields) <= 1 + len(groups) // 2 and name_records(Objects(members, [members]))


def _only_hold_records(group: Sequence[Element]) -> bool:
    """Pages or batches: they say nothing of their own."""
    if local_name(group[0]).lower() in _RECORD_NAMES:
        return False
    if len({child.tag for child in group[0].iterchildren(etree.Element)}) > 1:
        return False
    probe = group[:_PROBED]
    children = [child for one in probe for child in one.iterchildren(etree.Element)]
    bare = not any(one.keys() for one in probe) and len({child.tag for child in children}) == 1
    return bare and any(len(one) > 1 for one in probe) and all(len(child) for child in children)


def _is_list_of(parent: Element, child: Element, groups: Sequence[Sequence[Element]], root: Element) -> bool:
    """Unless the root is the record, and this list one of its parts."""
    if local_name(child).lower() in _RECORD_NAMES and not _is_a_record(root):
        return True
    return _is_plural_of(parent, child) and (parent is root or (len(groups) == 1 and len(root) <= 2))


def _is_a_record(element: Element) -> bool:
    parent = element.getparent()
    if parent is not None and _is_plural_of(parent, element):
        return True
    if _is_named_for_many(element):
        return False
    own = local_name(element).lower()
    names = (*element.keys(), *map(local_name, element))
    return any(name.lower().removeprefix(own).lstrip("_-") in _IDENTITY_NAMES for name in names)


def _is_named_for_many(element: Element) -> bool:
    name = local_name(element).lower()
    return name in _WRAPPER_NAMES or (name.endswith("s") and not name.endswith(("ss", "us")))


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
    probe = group[:_PROBED]
    is_preamble = _PREAMBLE(local_name(group[0]))
    worth = _REPEATING_WORTH if len(group) > 1 else _PREAMBLE_WORTH if is_preamble else 1
    return float(sum(map(_weigh, probe)) * len(group) / len(probe) * worth)
