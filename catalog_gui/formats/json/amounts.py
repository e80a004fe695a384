"""How much a part of a JSON document holds."""

from decimal import Decimal
from itertools import islice

from catalog_gui.formats.values.nested import Json

_PROBED_ITEMS, _PROBED_MEMBERS = 10, 100
_DEEPEST = 10
_MANY_FIGURES = 25  # In lists, or under many like keys. Settings have fewer.
_MANY_KEYS = 10
_MANY_VALUES = 500


def size_of(holder: Json) -> int:
    """Of a list or an object, before it was shortened."""
    return getattr(holder, "total", None) or len(holder)


def values_in(part: Json, depth: int = 0) -> float:
    """About how many plain ones it has, at any depth."""
    if not isinstance(part, dict | list) or not part or depth > _DEEPEST:
        return 1
    probe = list(islice(part.values(), _PROBED_MEMBERS)) if isinstance(part, dict) else part[:_PROBED_ITEMS]
    inner = sum(values_in(one, depth + 1) if isinstance(one, dict | list) else 1 for one in probe)
    return inner * size_of(part) / len(probe)


def count_figures(item: Json) -> int:
    values = item.values() if isinstance(item, dict) else [item]
    return sum(type(value) in (int, float, Decimal) for value in values)


def holds_much(document: Json) -> bool:
    """More figures, or more values of any kind, than a person would type."""
    left, figures, count = [document], 0, 0
    while left and figures < _MANY_FIGURES and count < _MANY_VALUES:
        holder = left.pop()
        values = holder.values() if isinstance(holder, dict) else holder
        left += (one for one in values if isinstance(one, dict | list))
        if isinstance(holder, list):
            figures += sum(map(count_figures, holder))
            count += len(holder)
        elif len(holder) >= _MANY_KEYS:
            counts = list(map(count_figures, values))
            figures += sum(counts) if counts.count(0) * _MANY_KEYS <= len(counts) else 0
    return figures >= _MANY_FIGURES or count >= _MANY_VALUES
