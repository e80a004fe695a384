"""Names for the datasets that `auto` finds."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from operator import attrgetter

from catalog_gui.detection.drafts import Basis, Draft, File
from catalog_gui.detection.sheets import PERIOD_SHEETS
from catalog_gui.formats.known import FORMAT_SUFFIXES
from catalog_gui.model.sequences import grouped, spread
from catalog_gui.model.value import Value
from catalog_gui.paths import vocabulary
from catalog_gui.paths.partitions import is_time_key
from catalog_gui.paths.random_ids import is_scrambled
from catalog_gui.paths.tokens import Kind, Piece, file_name, folded, folder_name, pieces, stem, words_of

_PADDED_NUMBER = re.compile(r"(?<![\dT])000\d|(?:part|chunk|shard)[-_.]?0", re.IGNORECASE)
_Owners = dict[str, Draft | None]  # For each folder, the one dataset under it, or None for several.


class _NamingFolder(Value, frozen=True):
    path: str  # Above the first file.
    name: str
    varies: bool  # It has another number or date above other files.
    bland: bool
    technical: bool


def name_drafts(drafts: list[Draft], root_name: str) -> None:
    """Names those that have no name yet, each differently."""
    unnamed = [draft for draft in drafts if not draft.name]
    for draft in unnamed:
        draft.name = _own_name(draft)
    nameless = [draft for draft in unnamed if not draft.name]
    owners = _owners(drafts) if nameless else {}
    for draft in nameless:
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


def _own_name(draft: Draft) -> str:
    """That of a lone file, if it has a word and is no numbered part."""
    first = draft.files[0]
    entry = first.member.entry
    if entry is not draft.files[-1].member.entry or draft.empty or draft.damaged or not first.name.words:
        return ""
    return "" if _PADDED_NUMBER.search(name := entry.name) else stem(name)


def _name(draft: Draft, owners: _Owners) -> str:
    sample = sorted(spread(draft.files), key=lambda file: file.name.marked)
    folders = _worded_folders(sample)
    nearest = next(folders, None)
    is_own = nearest and not nearest.varies and owners.get(nearest.path) is draft
    if nearest and is_own and not nearest.bland and draft.basis is not Basis.MEMBER_PATTERN:
        return nearest.name
    constant = constant_part([file.member.entry.name for file in sample]) if sample[0].name.words else ""
    if nearest and is_own and constant and constant.lower() in nearest.name.lower():
        return nearest.name  # `uploads/upload_7.csv` has nothing better to offer.
    if nearest is None or (constant and constant.lower() not in vocabulary.SPLITS):
        return constant or _shared_value(draft)
    telling = next((folder for folder in (nearest, *folders) if not folder.technical), nearest)
    if (owners.get(telling.path) is draft and not telling.technical) or (telling.varies and not constant):
        return telling.name
    by_format = nearest.name.lower() in FORMAT_SUFFIXES  # `orders/csv` beside `orders/parquet`
    return constant or ("" if is_own else _shared_value(draft)) or (telling if by_format else nearest).name


def _worded_folders(sample: Sequence[File]) -> Iterator[_NamingFolder]:
    """From the nearest up, the folders whose words all the files have above them."""
    paths = [path.split("/") for path in dict.fromkeys(file.folder.path for file in sample)]
    first = paths[0]
    for depth in reversed(range(len(first))):
        text = first[depth]
        words = "" if "=" in text else folder_name(text).words
        if not words or words in vocabulary.RESTING_FOLDERS:
            continue
        if text.endswith("!") and words == sample[0].name.words:
            continue  # `orders.zip!/orders.csv` is `orders.csv`, packed.
        alike = [
            next((name for name in path[::-1] if folder_name(name).words == words), "") for path in paths
        ]
        if all(alike):
            varies = len(set(alike)) > 1
            name = (varies and constant_part(alike, is_folder=True)) or _folder_stem(text)
            is_id = len(text) > 9 and text.isalnum() and is_scrambled(text)
            bland = is_id or _is_made_of(text, vocabulary.BLAND_FOLDERS)
            technical = is_id or _is_made_of(text, vocabulary.TECHNICAL_FOLDERS)
            yield _NamingFolder("/".join(first[: depth + 1]), name, varies, bland, technical)


def _folder_stem(name: str) -> str:
    """A job's output may be called `trips.parquet`, but `audit.log` is a topic's whole name."""
    return name if name.endswith(".log") else stem(name)


def _is_made_of(folder: str, words: frozenset[str]) -> bool:
    return folder_name(folder).words in words or words.issuperset(words_of(folder, is_folder=True))


def constant_part(names: Sequence[str], is_folder: bool = False) -> str:
    """The words that all the names have, as the first one spells them."""
    first = names[0]
    found = pieces(first, is_folder)
    own_words = _terms(first, is_folder)[0]
    others = [_terms(name, is_folder) for name in dict.fromkeys(names[1:])]
    kept: list[int] = []
    for index, piece in enumerate(found):
        term = _lasting_term(first, found, index, kept)
        is_word = piece.kind is Kind.WORD
        if term and all(term in terms or (is_word and words == own_words) for words, terms in others):
            kept.append(index)
    if not any(found[index].kind is Kind.WORD for index in kept):
        return ""
    result = first[found[kept[0]].start : found[kept[0]].end]
    for earlier, index in pairwise(kept):
        gap = (
            first[found[earlier].end : found[earlier + 1].start]
            or first[found[index - 1].end : found[index].start]
        )
        result += gap + first[found[index].start : found[index].end]
    return result


def _lasting_term(name: str, found: Sequence[Piece], index: int, kept: list[int]) -> str | None:
    """What the other names must have too for this piece to stay, or None if it goes anyway."""
    piece = found[index]
    text = folded(name[piece.start : piece.end])
    if piece.kind is Kind.GENERIC:  # `sales_data_2024` keeps its word, and `sales_data_1` does not.
        counts = any(
            each.kind is Kind.NUMBER and each.end - each.start < 4 for each in found[index + 1 :][:1]
        )
        return text if text in ("data", "export") and not counts else None
    if piece.kind is Kind.NUMBER:  # The digits of `covid19` and `b2b`.
        joined = kept[-1:] == [index - 1] and found[index - 1].end == piece.start
        return folded(name[found[index - 1].start : piece.end]) if joined and len(text) < 4 else None
    return text if piece.kind is Kind.WORD else None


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
    for _ in range(2):  # A label may make a name that another dataset has just been given.
        counts = Counter(draft.name for draft in everything)
        clashing = [draft for draft in drafts if counts[draft.name] > 1]
        for namesakes in grouped(clashing, lambda draft: draft.name).values():
            _label(namesakes, _LABELS)


def _folder_labels(drafts: list[Draft], which: str = "folder.home") -> list[str]:
    """For each, the nearest folder that not all of them have."""
    paths = [_common_folders(map(attrgetter(which), spread(draft.files, 4))) for draft in drafts]
    shared = {"data"} | (set(paths[0]).intersection(*paths[1:]) if len(drafts) > 1 else {drafts[0].name})
    return [next((name for name in reversed(path) if name not in shared), "") for path in paths]


def _common_folders(folders: Iterable[str]) -> list[str]:
    first, *others = (folder.split("/") for folder in folders)
    return [stem(name) for name in first if name and all(name in other for other in others)]


_LABELS: tuple[Callable[[list[Draft]], list[str]], ...] = (
    _folder_labels,
    _folder_labels,
    lambda drafts: _folder_labels(drafts, "folder.path"),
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
