"""Names for the datasets that `auto` finds."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from catalog_gui.detection import vocabulary
from catalog_gui.detection.drafts import Basis, Draft, File, grouped, spread
from catalog_gui.detection.names import Kind, file_name, folded, folder_name, pieces, stem, words_of
from catalog_gui.detection.partitions import is_time_key
from catalog_gui.detection.series import is_part
from catalog_gui.detection.sheets import PERIOD_SHEETS

_Owners = dict[str, Draft | None]  # For each folder, the one dataset under it, or None for several.


def name_drafts(drafts: list[Draft], root_name: str) -> None:
    """Names those that have no name yet, each differently."""
    unnamed = [draft for draft in drafts if not draft.name]
    owners = _owners(drafts) if unnamed else {}
    for draft in unnamed:
        draft.name = _name(draft, owners) or root_name or stem(draft.files[0].member.entry.name)
    _tell_apart(unnamed, drafts)


def _owners(drafts: list[Draft]) -> _Owners:
    owners: _Owners = {}
    for draft in drafts:
        for folder in {file.folder.path for file in draft.files}:
            while folder and owners.get(folder, ...) not in (draft, None):
                owners[folder] = None if folder in owners else draft
                folder = folder.rpartition("/")[0]
    return owners


def _name(draft: Draft, owners: _Owners) -> str:
    first = draft.files[0]
    if first.path == draft.files[-1].path and not (draft.empty or draft.damaged):
        if first.name.words and not is_part(first):
            return stem(first.member.entry.name)
    sample = sorted(spread(draft.files), key=lambda file: file.name.marked)
    constant = constant_part([file.member.entry.name for file in sample])
    if draft.basis is Basis.MEMBER_PATTERN and constant:
        return constant
    fallback = ""
    for path, name, varies in _worded_folders(sample):
        bland = vocabulary.BLAND_FOLDERS.issuperset(words_of(name, is_folder=True))
        if (bland or varies) and constant:
            return constant
        if bland:
            fallback = fallback or name
        elif varies or owners.get(path) is draft:
            return name
        else:
            return constant or _shared_value(draft) or name
    return constant or _shared_value(draft) or fallback


def _worded_folders(sample: Sequence[File]) -> list[tuple[str, str, bool]]:
    """From the nearest up, the folders that all the files have: a path, a name and whether it varies."""
    paths = [file.folder.path.split("/") for file in sample]
    first = paths[0]
    result = []
    for depth in reversed(range(len(first))):
        text = first[depth]
        words = folder_name(text).words
        if "=" in text or not words or words in vocabulary.RESTING_FOLDERS:
            continue
        alike = [
            next((name for name in reversed(path) if folder_name(name).words == words), "") for path in paths
        ]
        if all(alike):
            varies = len(set(alike)) > 1
            name = constant_part(alike, is_folder=True) if varies else stem(text)
            result.append(("/".join(first[: depth + 1]), name, varies))
    return result


def constant_part(names: Sequence[str], is_folder: bool = False) -> str:
    """The words that all the names have, as the first one spells them."""
    first = names[0]
    found = pieces(first, is_folder)
    others = [_terms(name, is_folder) for name in dict.fromkeys(names[1:])]
    run_together = "".join(words_of(first, is_folder))
    kept: list[int] = []
    for index, piece in enumerate(found):
        text = folded(first[piece.start : piece.end])
        before, after = (
            found[index - 1] if index else None,
            found[index + 1] if index + 1 < len(found) else None,
        )
        if piece.kind is Kind.GENERIC:
            # `sales_data_2024` keeps its word, and `sales_part_1` does not.
            if text not in ("data", "export") or (
                after and after.kind is Kind.NUMBER and after.end - after.start < 4
            ):
                continue
        elif piece.kind is Kind.NUMBER:
            # The digits of `covid19` and `b2b`.
            if not (before and kept[-1:] == [index - 1] and before.end == piece.start and len(text) < 4):
                continue
            text = folded(first[before.start : piece.end])
        elif piece.kind is not Kind.WORD:
            continue
        if all(
            text in terms or (piece.kind is Kind.WORD and words == run_together) for words, terms in others
        ):
            kept.append(index)
    if not any(found[index].kind is Kind.WORD for index in kept):
        return ""
    result = ""
    for index, following in zip(kept, [*kept[1:], None], strict=True):
        end = found[index].end if following is None else found[index + 1].start
        result += first[found[index].start : end]
    return result


def _terms(name: str, is_folder: bool) -> tuple[str, set[str]]:
    """A name's words run together, and each of its pieces, alone and with the one before it."""
    found = pieces(name, is_folder)
    terms = {folded(name[piece.start : piece.end]) for piece in found}
    terms.update(folded(name[one.start : other.end]) for one, other in pairwise(found))
    return (folder_name(name) if is_folder else file_name(name)).words, terms


def _shared_value(draft: Draft) -> str:
    shared = set(draft.files[0].member.partition)
    for partition in {file.member.partition for file in draft.files}:
        shared.intersection_update(partition)
    pairs = (pair for pair in reversed(draft.files[0].member.partition) if pair in shared)
    return next((value for key, value in pairs if value and not is_time_key(key) and words_of(value)), "")


def sheet_label(draft: Draft) -> str:
    sheets = [file.table.sheet or "" for file in spread(draft.files)]
    if (draft.sheet_key or "").startswith(PERIOD_SHEETS) and len(set(sheets)) > 1:
        return constant_part(sheets, is_folder=True)
    return next((file.table.sheet or "" for file in draft.files if file.among_sheets), sheets[0])


def _tell_apart(drafts: list[Draft], everything: list[Draft]) -> None:
    for draft in drafts:
        if draft.sheet_key is not None and (label := sheet_label(draft)):
            draft.name = f"{draft.name} ({label})"
    counts = Counter(draft.name for draft in everything)
    clashing = [draft for draft in drafts if counts[draft.name] > 1]
    for namesakes in grouped(clashing, lambda draft: draft.name).values():
        _label(namesakes, _LABELS)


def _folder_labels(drafts: list[Draft]) -> list[str]:
    """For each, the nearest folder that not all of them have."""
    paths = [[stem(name) for name in _common_folders(draft)] for draft in drafts]
    shared = set(paths[0]).intersection(*paths[1:]) if len(drafts) > 1 else {drafts[0].name}
    return [next((name for name in reversed(path) if name not in shared), "") for path in paths]


def _common_folders(draft: Draft) -> list[str]:
    paths = [file.folder.path.split("/") for file in spread(draft.files, 4)]
    return [name for name in paths[0] if name and all(name in other for other in paths[1:])]


_LABELS: tuple[Callable[[list[Draft]], list[str]], ...] = (
    _folder_labels,
    _folder_labels,
    lambda drafts: [draft.files[0].table.format for draft in drafts],
    lambda drafts: [stem(draft.files[0].member.entry.name) for draft in drafts],
    lambda drafts: [draft.files[0].table.sheet or "" for draft in drafts],
    lambda drafts: [draft.files[0].path for draft in drafts],
)


def _label(namesakes: list[Draft], labellers: Sequence[Callable[[list[Draft]], list[str]]]) -> None:
    for place, labeller in enumerate(labellers):
        labels = labeller(namesakes)
        if len(set(labels)) == 1 < len(namesakes) or not any(labels):
            continue
        for draft, label in zip(namesakes, labels, strict=True):
            if label:
                draft.name = f"{draft.name} ({label})".replace(") (", ", ")
        for still_alike in grouped(namesakes, lambda draft: draft.name).values():
            if len(still_alike) > 1:
                _label(still_alike, labellers[place + 1 :])
        return
