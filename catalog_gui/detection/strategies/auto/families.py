"""One table kept as a file, or as a folder, for each store, country or player."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import lru_cache

from msgspec.structs import replace

from catalog_gui.detection.drafts import Basis, Draft, Identity, Origin, joined, schemas_of
from catalog_gui.detection.schemas.clusters import cluster
from catalog_gui.detection.schemas.compare import column_keys
from catalog_gui.model.period import Grain
from catalog_gui.model.schema import Field, FieldType, Schema
from catalog_gui.model.sequences import grouped, spread
from catalog_gui.paths import vocabulary
from catalog_gui.paths.tokens import folder_name, words_of

_FEWEST_FILES, _FEWEST_FOLDERS, _FEWEST_COLUMNS = 3, 5, 3
_FEWEST_DOCUMENTS = 20  # So many XML files of one kind are no code lists, even if they hold only text.
_STAGE = re.compile("|".join(sorted(vocabulary.STAGES)))
# Stations such as USW00094728 and USW00023174 only look like a series.
_CODE = re.compile(r"[A-Z]{2,4}\d{3,}\.")
_NO_WORDS: frozenset[str] = frozenset()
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
            identity = Identity(
                Origin.SIBLINGS, first.folder.path, None, first.table.format, (siblings[0].sheet_key or "",)
            )
            result.append(_joined_draft(Basis.SIBLING_FILES, identity, siblings))
        taken = set(siblings)
        result += (draft for draft in alike if draft not in taken)
    return result


def _is_undated_in_one_folder(draft: Draft) -> bool:
    first = draft.files[0]
    if first.folder.path != draft.files[-1].folder.path:
        return False
    # A ticker such as 1928.HK looks like a year, beside others that don't.
    own_dates = [file.member.period for file in draft.files if file.member.period != file.folder.period]
    return (
        len(own_dates) < len(draft.files)
        and all(period and period.grain is Grain.YEAR for period in own_dates)
        and all(file.folder.path == first.folder.path for file in draft.files)
        and len(set(map(same_columns, schemas_of(draft.files)))) == 1
    )


def _siblings_among(alike: list[Draft]) -> list[Draft]:
    documents = len(alike) >= _FEWEST_DOCUMENTS and alike[0].files[0].table.format == "xml"
    if not documents and all(is_code_list(draft.files[0].table.schema.fields) for draft in alike):
        return []
    siblings = _without_stages(alike, [draft.files[0].member.entry.name for draft in alike])
    single = (len(draft.files) == 1 or _CODE.match(draft.files[0].member.entry.name) for draft in siblings)
    return siblings if sum(map(bool, single)) >= _FEWEST_FILES else []


def _without_stages(drafts: list[Draft], names: list[str]) -> list[Draft]:
    """Leaves out those named for a split, and all if most are named for a stage such as `dev`."""
    words = [frozenset(words_of(name)) if _STAGE.search(name.lower()) else _NO_WORDS for name in names]
    if not any(words):
        return drafts
    shared = words[0].intersection(*words)
    if 2 * sum(not vocabulary.STAGES.isdisjoint(own - shared) for own in words if own) > len(names):
        return []
    splits = (vocabulary.SPLITS | vocabulary.DOUBTFUL_SPLITS).intersection(_NO_WORDS.union(*words)) - shared
    if len(splits) == 1:
        splits &= vocabulary.SPLITS
    return [draft for draft, own in zip(drafts, words, strict=True) if splits.isdisjoint(own)]


def join_sibling_folders(drafts: list[Draft], threshold: float) -> list[Draft]:
    """`players/*/history.csv`."""
    uses = Counter([draft.identity.words for draft in drafts])  # The words of the files' names.
    common = {words for words, count in uses.items() if words and count >= _FEWEST_FILES}
    result = [draft for draft in drafts if draft.identity.words not in common]
    candidates = (draft for draft in drafts if draft.identity.words in common)
    for namesakes in grouped(candidates, lambda draft: replace(draft.identity, place=None)).values():
        for depth in reversed(range(max(draft.identity.shape[0].count("/") for draft in namesakes))):
            namesakes = _join_at(depth, namesakes, threshold)
        result += namesakes
    return result


def starred_at(folder_shape: str, depth: int) -> str | None:
    """The shape with any folder at that depth, unless it has none there, or a partition."""
    levels = folder_shape.split("/")
    if depth >= len(levels) - 1 or levels[depth].endswith("="):
        return None
    return "/".join([*levels[:depth], "*", *levels[depth + 1 :]])


def _join_at(depth: int, drafts: list[Draft], threshold: float) -> list[Draft]:
    """Joins those whose folder shapes differ only at that depth."""
    by_shape = grouped(drafts, lambda draft: draft.identity.shape[0])
    made, taken = [], set[Draft]()
    for shape, beside in grouped(drafts, lambda draft: starred_at(draft.identity.shape[0], depth)).items():
        if shape is None or len({draft.identity.shape[0] for draft in beside}) < _FEWEST_FILES:
            continue
        # A folder such as `June` or `0042` has no word, and is a sibling all the same.
        levels = beside[0].files[0].path.count("/")
        wordless = by_shape.get(shape.replace("*/", "", 1), ())
        beside += (each for each in wordless if each not in taken and each.files[0].path.count("/") == levels)
        for alike in _similar_drafts([draft for draft in beside if draft not in taken], threshold):
            siblings = _without_stages(alike, [draft.identity.shape[0].split("/")[depth] for draft in alike])
            same = grouped(siblings, lambda draft: same_columns(draft.files[0].table.schema)).values()
            if any(_count_folders(each, depth) >= _FEWEST_FOLDERS for each in same):
                identity = replace(alike[0].identity, place=shape)
                made.append(_joined_draft(Basis.SIBLING_FOLDERS, identity, siblings))
                taken.update(siblings)
    return made + [draft for draft in drafts if draft not in taken]


def _similar_drafts(drafts: list[Draft], threshold: float) -> Iterable[list[Draft]]:
    group_of = cluster(schemas_of(draft.files[0] for draft in drafts), threshold)
    return grouped(drafts, lambda draft: group_of[draft.files[0].table.schema]).values()


def _count_folders(drafts: list[Draft], depth: int) -> int:
    """Folders that differ only in a number count apart, and those that differ only in a date do not."""
    names = set()
    for draft in drafts:
        words = draft.identity.shape[0].split("/")[depth]
        for file in spread(draft.files):
            found = (
                name for name in file.folder.path.split("/") if words and folder_name(name).words == words
            )
            names.add(words if file.folder.period else next(found, words))
    return len(names)


def _joined_draft(basis: Basis, identity: Identity, drafts: list[Draft]) -> Draft:
    return Draft(
        basis,
        identity,
        joined(draft.files for draft in drafts),
        sheet_key=drafts[0].sheet_key,
        empty=tuple([file for draft in drafts if draft.empty for file in draft.empty]),
        damaged=tuple([file for draft in drafts if draft.damaged for file in draft.damaged]),
        silent=frozenset().union(*[draft.silent for draft in drafts if draft.silent]),
    )
