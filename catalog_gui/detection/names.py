"""Names for the datasets that `auto` finds."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, takewhile
from operator import attrgetter

from catalog_gui.detection.drafts import Basis, Draft, File
from catalog_gui.detection.sheets import PERIOD_SHEETS
from catalog_gui.model.period import Coverage, Grain
from catalog_gui.model.sequences import grouped, spread
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.paths import vocabulary
from catalog_gui.paths.constant_part import constant_part
from catalog_gui.paths.naming_parts import thing_in
from catalog_gui.paths.partitions import is_time_key
from catalog_gui.paths.random_ids import is_scrambled
from catalog_gui.paths.tokens import folder_name, spelt_words, stem, words_of

_PADDED_NUMBER = re.compile(r"(?<![\dT])000\d|(?:part|chunk|shard)[-_.]?0", re.IGNORECASE)
_SHORTEST_ID, _SHORTEST_WORD = 10, 3
_MOST_NUMBERS = 3  # In a name.
_NUMBER = re.compile(r"(?:(?<![A-Za-z])[a-z]|(?<![A-Z])[A-Z])?\d+(?:[-.]\d+)*")  # `13`, `p0` or `1-3-2`
_FIRST_TABLE = "table 1"  # Of a text file with several.
_VAGUE_OR_TECHNICAL = vocabulary.VAGUE_WORDS | vocabulary.TECHNICAL_WORDS
_Owners = dict[str, Draft | None]  # For each folder, the one dataset under it, or None for several.


class _NamingFolder(Value, frozen=True):
    path: str  # Above the first file.
    name: str
    varies: bool  # It has another number or date above other files.
    recurs: bool  # It lies in several folders.


def name_drafts(drafts: list[Draft], root_name: str) -> None:
    """Names those that have no name yet, each differently."""
    unnamed = [draft for draft in drafts if not draft.name]
    for draft in unnamed:
        draft.name = _own_name(draft)
    nameless = [draft for draft in unnamed if not draft.name]
    owners = _owners(drafts) if nameless else {}
    for draft in nameless:
        draft.name = _name(draft, owners, root_name)
    _prefer_the_files_names(nameless, drafts)
    _tell_apart(unnamed, drafts)


def _prefer_the_files_names(nameless: list[Draft], drafts: list[Draft]) -> None:
    """Two folders called `post_season` give way to their files' `post_games` and `post_roster`."""
    counts = Counter([draft.name for draft in drafts] if nameless else ())
    clashing = (draft for draft in nameless if counts[draft.name] > 1 and draft.sheet_key is None)
    for name, namesakes in grouped(clashing, lambda draft: draft.name).items():
        constants = list(map(_constant, namesakes))
        if len(set(constants)) == len(constants) and all(
            each and not _says_nothing(each) and (each == name or each not in counts) for each in constants
        ):
            for draft, constant in zip(namesakes, constants, strict=True):
                draft.name = constant
            counts.update(constants)


def _owners(drafts: list[Draft]) -> _Owners:
    owners: _Owners = {"": drafts[0] if len(drafts) == 1 else None}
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
    name = entry.name
    return "" if "0" in name and _PADDED_NUMBER.search(name) else stem(name)


def _name(draft: Draft, owners: _Owners, root_name: str) -> str:
    """For a dataset of several files, the first of some choices that says something of the data."""
    sample = sorted(spread(draft.files), key=lambda file: file.name.marked)
    folders = list(_worded_folders(sample))
    own = list(takewhile(lambda folder: owners.get(folder.path) is draft, folders))
    if own and _names_its_files(own[0], draft) and _stands_alone(own[0].name):
        return own[0].name
    constant = _constant_of(sample) if sample[0].name.words else ""
    choices = [constant, *(folder.name for folder in own), _shared_value(draft)]
    choices += sorted((folder.name for folder in folders[len(own) :]), key=_is_bland)
    # `uploads/upload_7.csv` has nothing better to offer than its folder.
    if own and (_names_its_files(own[0], draft) or (constant and constant.lower() in own[0].name.lower())):
        choices.insert(0, own[0].name)
    sheets = {file.table.sheet for file in sample}
    if draft.sheet_key is None and len(sheets) == 1:
        choices += (sheet for sheet in sheets if sheet and not sheet[-1].isdigit())  # Not `Sheet1`.
    telling = [
        name for name in sorted(dict.fromkeys(choices), key=_is_short) if name and not _says_nothing(name)
    ]
    if telling and _only_qualifies(telling[0], draft):
        subjects = (
            name for name in telling[1:] if not (_only_qualifies(name, draft) or _is_slot(name, draft))
        )
        needs_one = len(telling[0]) <= _SHORTEST_WORD or not vocabulary.RHYTHMS.isdisjoint(
            words_of(telling[0], True)
        )
        subject = next(subjects, root_name if needs_one else "")
        return _qualified(subject, telling[0]) if subject else telling[0]
    last = [root_name, stem(sample[0].member.entry.name)]
    if len(draft.files) == 1 and sample[0].name.marked and owners[""] is not draft:
        last.reverse()  # `final.csv` is not all that the root holds.
    own_names = (constant, *(folder.name for folder in folders)) if _says_nothing(root_name) else ()
    name = next(filter(None, (*telling, *own_names, *last)))
    # A folder that holds other datasets too needs what is this one's alone, however little that says.
    is_shared = name not in (constant, *(folder.name for folder in own), *sheets) and owners[""] is not draft
    return _qualified(name, constant) if is_shared and constant.isalpha() else name


def _qualified(subject: str, detail: str) -> str:
    is_new = len(detail) > 1 and detail.lower() not in (subject.lower(), *words_of(subject, is_folder=True))
    return f"{subject} ({detail})" if is_new else subject


def _stands_alone(name: str) -> bool:
    return len(name) > _SHORTEST_WORD and not _says_nothing(name)


def _only_qualifies(name: str, draft: Draft) -> bool:
    """`yearly`, `summary`, or the `NSA` that is left of `Boston-NSA` and `Miami-NSA`."""
    is_code = len(name) <= _SHORTEST_WORD and (name.isupper() or _is_short(name))
    is_left_over = (
        is_code
        and len({file.name.words for file in spread(draft.files)}) > 1
        and name in spelt_words(draft.files[0].member.entry.name)
    )
    return is_left_over or _is_made_of(name, _VAGUE_OR_TECHNICAL)


def _names_its_files(folder: _NamingFolder, draft: Draft) -> bool:
    """Not `func`, which every subject's folder has."""
    return not (
        folder.varies
        or folder.recurs
        or _is_slot(folder.name, draft)
        or _is_bland(folder.name)
        or draft.basis is Basis.MEMBER_PATTERN
    )


def _is_slot(folder: str, draft: Draft) -> bool:
    """`counties` says what there is a file for, and not what is in it."""
    return draft.basis is Basis.FAMILY and bool(thing_in(folder)) and len(words_of(folder, True)) == 1


def _says_nothing(name: str) -> bool:
    """Of the data: `raw`, `csv`, or a random id."""
    is_id = len(name) >= _SHORTEST_ID and name.isalnum() and is_scrambled(name)
    return is_id or _is_made_of(name, vocabulary.TECHNICAL_WORDS)


def _is_short(name: str) -> bool:
    """`B1` or `nd`."""
    return name.isascii() and len(name) <= _SHORTEST_WORD and sum(map(str.isalpha, name)) < _SHORTEST_WORD


def _is_bland(name: str) -> bool:
    return _is_made_of(name, vocabulary.BLAND_WORDS)


def _worded_folders(sample: Sequence[File]) -> Iterator[_NamingFolder]:
    """From the nearest up, the folders whose words all the files have above them."""
    paths = [path.split("/") for path in dict.fromkeys(file.folder.path for file in sample)]
    by_words = [{folder_name(name).words: name for name in path} for path in paths]
    homes = [home.split("/") for home in {file.folder.home for file in sample}]
    first = paths[0]
    for depth in reversed(range(len(first))):
        text = first[depth]
        words = "" if "=" in text else folder_name(text).words
        if not words or words in vocabulary.RESTING_FOLDERS:
            continue
        if text.endswith("!") and words == sample[0].name.words:
            continue  # `orders.zip!/orders.csv` is `orders.csv`, packed.
        alike = [each.get(words, "") for each in by_words]
        if all(alike):
            varies = len(set(alike)) > 1
            name = (varies and constant_part(alike, is_folder=True)) or _folder_stem(text)
            recurs = any(each[:depth] != first[:depth] for each in homes if len(each) > depth)
            yield _NamingFolder("/".join(first[: depth + 1]), name, varies, recurs)


def _folder_stem(name: str) -> str:
    """A job's output may be called `trips.parquet`, but `audit.log` is a topic's whole name."""
    return name if name.endswith(".log") else stem(name)


def _is_made_of(folder: str, words: frozenset[str]) -> bool:
    return folder_name(folder).words in words or words.issuperset(words_of(folder, is_folder=True))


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
        if (
            draft.sheet_key is not None
            and (label := sheet_label(draft))
            and label not in (draft.name, _FIRST_TABLE)
        ):
            draft.name = f"{draft.name} ({label})".replace(") (", ", ")
    for _ in range(2):  # A label may make a name that another dataset has just been given.
        counts = Counter([draft.name for draft in everything])
        if len(counts) == len(everything):
            break
        clashing = [draft for draft in drafts if counts[draft.name] > 1]
        for namesakes in grouped(clashing, lambda draft: draft.name).values():
            _label(namesakes, _LABELS)


def _folder_labels(drafts: list[Draft], which: str = "folder.home") -> list[str]:
    """For each, the nearest folder that not all of them have."""
    paths = [_common_folders(map(attrgetter(which), spread(draft.files, 4))) for draft in drafts]
    shared = {"data", drafts[0].name, *(set(paths[0]).intersection(*paths[1:]) if len(drafts) > 1 else ())}
    return [next((name for name in reversed(path) if name not in shared), "") for path in paths]


def _common_folders(folders: Iterable[str]) -> list[str]:
    first, *others = (folder.split("/") for folder in folders)
    return [stem(name) for name in first if name and all(name in other for other in others)]


def _constant(draft: Draft) -> str:
    return _constant_of(spread(draft.files))


def _constant_of(files: Sequence[File]) -> str:
    return constant_part([file.member.entry.name for file in files])


def _file_labels(drafts: list[Draft]) -> list[str]:
    """`train` and `test`, unless the dataset's name says as much."""
    constants = map(_constant, drafts)
    return [
        "" if each.lower() in drafts[0].name.lower() or drafts[0].name in each else each for each in constants
    ]


def _years(draft: Draft) -> str:
    years = [period.year for file in draft.files if (period := file.member.period)]
    return " to ".join(dict.fromkeys(map(str, (min(years), max(years))))) if years else ""


def _successive_periods(drafts: list[Draft]) -> list[str]:
    """Where one took over from another within a year."""
    held = [{period for file in draft.files if (period := file.member.period)} for draft in drafts]
    spans = [(min(own).at(Grain.DAY), max(own).at(Grain.DAY)) for own in held if own]
    if len(spans) < len(drafts) or any(one[1] >= other[0] for one, other in pairwise(sorted(spans))):
        return [""] * len(drafts)
    return [Coverage(*span).span() for span in spans]


def _numbers(drafts: list[Draft]) -> list[str]:
    """`13, 14` for `query_13` and `query_14`, where a few numbered files have columns of their own."""
    if any(len(draft.files) > _MOST_NUMBERS or draft.files[0].name.has_id for draft in drafts):
        return [""] * len(drafts)
    stems = ([stem(file.member.entry.name) for file in draft.files] for draft in drafts)
    found = [dict.fromkeys(number for name in own for number in _NUMBER.findall(name)) for own in stems]
    shared = set(found[0]).intersection(*found)
    return [", ".join(number for number in own if number not in shared) for own in found]


def _first_file(draft: Draft) -> str:
    name = draft.files[0].member.entry.name
    return name if len(draft.files) == 1 else f"from {name}"


_LABELS: tuple[Callable[[list[Draft]], list[str]], ...] = (
    _folder_labels,
    _folder_labels,
    lambda drafts: _folder_labels(drafts, "folder.path"),
    lambda drafts: [draft.files[0].table.format for draft in drafts],
    _file_labels,
    lambda drafts: list(map(_years, drafts)),
    _successive_periods,
    _numbers,
    lambda drafts: [draft.files[0].table.sheet or "" for draft in drafts],
    lambda drafts: [counted(len(draft.files[0].table.schema.fields), "column") for draft in drafts],
    lambda drafts: list(map(_first_file, drafts)),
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
