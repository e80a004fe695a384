"""One table kept as a file, or as a folder, for each store, country or player."""

import re
from collections.abc import Hashable, Iterator
from functools import lru_cache

from catalog_gui.detection import vocabulary
from catalog_gui.detection.clustering import cluster
from catalog_gui.detection.drafts import Basis, Draft, grouped, joined, schemas_of, spread
from catalog_gui.detection.merging import column_keys
from catalog_gui.detection.names import words_of
from catalog_gui.model.schema import Field, FieldType, Schema

_FEWEST_FILES, _FEWEST_FOLDERS, _FEWEST_COLUMNS = 3, 5, 3
_STAGE = re.compile("|".join(sorted(vocabulary.STAGES)))
_MEASURES = {FieldType.INTEGER, FieldType.FLOAT, FieldType.DECIMAL, FieldType.DATE, FieldType.TIMESTAMP}


@lru_cache(maxsize=16384)
def same_columns(schema: Schema) -> Hashable:
    """Equal for schemas with the same columns. Without a header, only the types can show that."""
    if schema.has_names:
        return column_keys(schema)
    return tuple(field.type in _MEASURES for field in schema.fields)


def is_code_list(fields: tuple[Field, ...]) -> bool:
    return len(fields) < _FEWEST_COLUMNS or not any(field.type in _MEASURES for field in fields[1:])


def join_sibling_files(drafts: list[Draft]) -> list[Draft]:
    """`north.csv`, `south.csv` and `west.csv`."""
    result = []
    candidates: dict[Hashable, list[Draft]] = {}
    for draft in drafts:
        first = draft.files[0]
        if draft.basis is Basis.SERIES and (len(draft.files) == 1 or _is_undated_in_one_folder(draft)):
            table = first.table
            key = first.folder.path, table.format, draft.sheet_key, same_columns(table.schema)
            candidates.setdefault(key, []).append(draft)
        else:
            result.append(draft)
    for alike in candidates.values():
        siblings = _siblings_among(alike) if len(alike) >= _FEWEST_FILES else []
        if siblings:
            first = siblings[0].files[0]
            identity = ("siblings", first.folder.path, first.table.format, siblings[0].sheet_key or "")
            result.append(_joined_draft(Basis.SIBLING_FILES, identity, siblings))
        taken = set(siblings)
        result += (draft for draft in alike if draft not in taken)
    return result


def _is_undated_in_one_folder(draft: Draft) -> bool:
    first = draft.files[0]
    if first.folder.path != draft.files[-1].folder.path:
        return False
    return (
        any(file.member.period == file.folder.period for file in spread(draft.files))
        and all(file.folder.path == first.folder.path for file in draft.files)
        and len(set(map(same_columns, schemas_of(draft.files)))) == 1
    )


def _siblings_among(alike: list[Draft]) -> list[Draft]:
    if all(is_code_list(draft.files[0].table.schema.fields) for draft in alike):
        return []
    siblings = _without_stages(alike, [draft.files[0].member.entry.name for draft in alike])
    return siblings if sum(len(draft.files) == 1 for draft in siblings) >= _FEWEST_FILES else []


def _without_stages(drafts: list[Draft], names: list[str]) -> list[Draft]:
    """Leaves out those named for a split, and all if most are named for a stage such as `dev`."""
    words = [set(words_of(name)) if _STAGE.search(name.lower()) else set() for name in names]
    shared = set.intersection(*words)
    if 2 * sum(not vocabulary.STAGES.isdisjoint(own - shared) for own in words) > len(names):
        return []
    return [
        draft for draft, own in zip(drafts, words, strict=True) if vocabulary.SPLITS.isdisjoint(own - shared)
    ]


def join_sibling_folders(drafts: list[Draft], threshold: float) -> list[Draft]:
    """`players/*/history.csv`."""
    result = []
    by_name: dict[tuple[str, ...], list[Draft]] = {}
    for draft in drafts:
        _, folder_shape, words, *_ = draft.identity
        if folder_shape and words:
            by_name.setdefault(draft.identity[2:], []).append(draft)
        else:
            result.append(draft)
    for namesakes in by_name.values():
        if len(namesakes) >= _FEWEST_FOLDERS:
            for depth in reversed(range(max(draft.identity[1].count("/") for draft in namesakes))):
                namesakes = list(_join_at(depth, namesakes, threshold))
        result += namesakes
    return result


def _join_at(depth: int, drafts: list[Draft], threshold: float) -> Iterator[Draft]:
    """Joins those whose folder shapes differ only at that depth."""

    def starred(draft: Draft) -> str | None:
        levels = draft.identity[1].split("/")
        if depth >= len(levels) - 1 or levels[depth].endswith("="):
            return None
        return "/".join([*levels[:depth], "*", *levels[depth + 1 :]])

    for shape, beside in grouped(drafts, starred).items():
        if shape is None or len(beside) < _FEWEST_FOLDERS:
            yield from beside
            continue
        group_of = cluster(schemas_of(draft.files[0] for draft in beside), threshold)
        numbered = [(group_of[draft.files[0].table.schema], draft) for draft in beside]
        for pairs in grouped(numbered, lambda pair: pair[0]).values():
            alike = [draft for _, draft in pairs]
            siblings = _without_stages(alike, [draft.identity[1].split("/")[depth] for draft in alike])
            same = grouped(siblings, lambda draft: same_columns(draft.files[0].table.schema)).values()
            if any(len({draft.identity[1] for draft in each}) >= _FEWEST_FOLDERS for each in same):
                yield _joined_draft(Basis.SIBLING_FOLDERS, ("shape", shape, *alike[0].identity[2:]), siblings)
                taken = set(siblings)
                yield from (draft for draft in alike if draft not in taken)
            else:
                yield from alike


def _joined_draft(basis: Basis, identity: tuple[str, ...], drafts: list[Draft]) -> Draft:
    return Draft(
        basis,
        identity,
        joined(draft.files for draft in drafts),
        sheet_key=drafts[0].sheet_key,
        empty=tuple(file for draft in drafts for file in draft.empty),
        damaged=tuple(file for draft in drafts for file in draft.damaged),
        silent=frozenset().union(*(draft.silent for draft in drafts)),
    )
