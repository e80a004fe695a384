"""Sorts schemas into groups that are similar, directly or through others, without trying every pair."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

from catalog_gui.detection.drafts import File, schemas_of
from catalog_gui.detection.schemas.compare import Columns, column_keys, overlap
from catalog_gui.detection.schemas.links import Links
from catalog_gui.model.schema import Schema
from catalog_gui.model.sequences import grouped

# Up to this many column sets every possible pair is tried. Beyond, each is tried against a fixed number.
_EXACT_UP_TO = 200
_TRIES, _FEWEST_TRIES = 40, 4  # In all, and for each column.
_ROUNDING = 1e-9


def similar_files(files: list[File], threshold: float) -> list[list[File]]:
    schemas = schemas_of(files)
    if len(schemas) == 1:
        return [files]
    group_of = cluster(schemas, threshold)
    return list(grouped(files, lambda file: group_of[file.table.schema]).values())


def cluster(schemas: Sequence[Schema], threshold: float) -> dict[Schema, int]:
    """A number for each schema, equal for those of one group."""
    columns = {schema: column_keys(schema) for schema in schemas}
    named = _components({columns[schema] for schema in schemas if schema.has_names}, threshold)
    result = {schema: named[columns[schema]] for schema in schemas if schema.has_names}
    # A file with no header joins a group of its width, and never links two groups.
    by_width: dict[int, set[int]] = {}
    for keys, number in named.items():
        by_width.setdefault(len(keys), set()).add(number)
    last_width, own_number = 0, -1
    for schema in sorted((each for each in schemas if not each.has_names), key=lambda each: len(each.fields)):
        width = len(schema.fields)
        near = (
            each for other, each in by_width.items() if min(width, other) >= threshold * max(width, other)
        )
        fitting = by_width.get(width) or set(chain.from_iterable(near))
        if last_width < threshold * width:
            own_number -= 1
        last_width = width
        result[schema] = next(iter(fitting)) if len(fitting) == 1 else own_number
    return result


def _components(distinct: set[Columns], threshold: float) -> dict[Columns, int]:
    """Two similar sets must share one of each other's rarest columns, so only such pairs are tried."""
    frequency = Counter(chain.from_iterable(distinct))
    rank = {key: place for place, key in enumerate(sorted(frequency, key=lambda key: (frequency[key], key)))}
    ranked = sorted((sorted(map(rank.__getitem__, keys)), keys) for keys in distinct)
    sets = [keys for _, keys in ranked]
    links = Links[int]()
    holders: dict[int, list[int]] = {}
    for index, (ranks, keys) in enumerate(ranked):
        rarest = ranks[: len(ranks) - math.ceil(threshold * len(ranks) - _ROUNDING) + 1]
        lists = [holders.setdefault(column, []) for column in rarest]
        each = len(sets) if len(sets) <= _EXACT_UP_TO else max(_FEWEST_TRIES, _TRIES // max(1, len(lists)))
        for other in {other for earlier in lists for other in islice(reversed(earlier), each)}:
            if links.leader(index) != links.leader(other) and overlap(keys, sets[other]) >= threshold:
                links.join((other, index))
        for earlier in lists:
            earlier.append(index)
    return {keys: links.leader(index) for index, keys in enumerate(sets)}
