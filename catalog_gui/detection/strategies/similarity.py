"""The `similarity` strategy: bottom up, whatever is mostly alike merges."""

from collections import Counter

from catalog_gui.detection.drafts import Basis, Draft, Identity, Origin, joined, schemas_of
from catalog_gui.detection.schemas.clusters import cluster
from catalog_gui.detection.strategies.folders import file_drafts, own_name, subfolders
from catalog_gui.detection.triage import Sorted
from catalog_gui.model.schema import Schema
from catalog_gui.model.sequences import grouped
from catalog_gui.model.settings import Settings
from catalog_gui.paths.partitions import folder_at


def group_by_similarity(found: Sorted, settings: Settings) -> list[Draft]:
    threshold = settings.similarity_threshold
    files_in = grouped(found.data, lambda file: file.folder.path)
    finished: list[Draft] = []
    whole: dict[str, Draft] = {}  # The folders that are one dataset so far.
    for folder, children in subfolders(files_in).items():
        files = files_in.get(folder, [])
        own = _merge(
            folder,
            [Draft(Basis.SIMILARITY, Identity(Origin.FILE, file.path), [file]) for file in files],
            threshold,
        )
        if own is None:
            finished += file_drafts(Basis.SIMILARITY, files)
        below = [whole.pop(child) for child in children if child in whole]
        parts = [*below, own] if own else below
        merged = own if not children else None
        if children and len(below) == len(children) and (own or not files) and _share_keys(folder, below):
            merged = _merge(folder, parts, threshold)
        if merged:
            whole[folder] = merged
        else:
            finished += parts
    return finished + list(whole.values())


def _share_keys(folder: str, children: list[Draft]) -> bool:
    """Whether all the subfolders are partitions, with the same keys all the way down."""
    depth = len(folder_at(folder).partition)
    if any(len(folder_at(child.identity.place or "").partition) == depth for child in children):
        return False
    return len({tuple(key for key, _ in child.files[0].member.partition) for child in children}) == 1


def _merge(folder: str, parts: list[Draft], threshold: float) -> Draft | None:
    if len({part.files[0].table.format for part in parts}) != 1:
        return None
    voices: list[list[Schema]] = [
        [schema for schema in schemas_of(part.files) if schema not in part.silent] for part in parts
    ]
    group_of = cluster(list({schema: None for voice in voices for schema in voice}), threshold)
    commonest, count = Counter(group_of[voice[0]] for voice in voices).most_common(1)[0]
    if count < threshold * len(parts) - 1e-9:
        return None
    files = joined(part.files for part in parts)
    silent = frozenset(schema for schema in schemas_of(files) if group_of.get(schema) != commonest)
    return Draft(Basis.SIMILARITY, Identity(Origin.SIMILAR, folder), files, own_name(folder), silent=silent)
