"""Tells a block that shows a record from one that describes its fields, since no cell may reach a catalog."""

import re
from collections.abc import Container, Mapping

from catalog_gui.content.sensitive.words import words_of
from catalog_gui.formats.values.infer import is_value
from catalog_gui.model.schema import FieldPath
from catalog_gui.model.value import Value
from catalog_gui.study.descriptions.blocks import loose

_WORDS_OF_A_CELL = 4  # Names, places and addresses have no more.
_LIKE_A_VALUE = re.compile(r"[!-~]*[\d@][!-~]*|[\"'{\[].*[,{\[]|[^ ,]+,\S+ [^ ,]+,\S.*").fullmatch


class KnownCells(Value, frozen=True):
    """What a study has seen of a dataset's rows."""

    values: Container[tuple[str, str]] = ()  # Some of them, each loose and after its column's name.
    personal: Container[str] = ()  # The columns, of which no value is kept.


def are_short(texts: list[str]) -> bool:
    return 2 * sum(len(text.split()) <= _WORDS_OF_A_CELL for text in texts) > len(texts)


def without_cells(texts: Mapping[FieldPath, str], known: KnownCells) -> Mapping[FieldPath, str]:
    """Nothing is left of a record: its other texts are cells too, though we can't tell them from words."""
    cells = {path for path, text in texts.items() if _is_a_cell(path, text, known)}
    like_cells = cells.union(path for path, text in texts.items() if _LIKE_A_VALUE(text))
    if 2 * len(like_cells) >= len(texts) or (cells and are_short(list(texts.values()))):
        return {}
    return {path: text for path, text in texts.items() if path not in cells}


def _is_a_cell(path: FieldPath, text: str, known: KnownCells) -> bool:
    if loose(text) == loose(path[-1]):
        return False
    if (path[0], loose(text)) in known.values or is_value(text.strip(" .,\"'")):
        return True
    # `Ann Meier` under `owner`, where `Account Owner` would describe it.
    is_a_name = text.istitle() and set(words_of(text).split()).isdisjoint(words_of(path[-1]).split())
    return is_a_name and " " in text and path[0] in known.personal
