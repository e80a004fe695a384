"""Names for the datasets that `auto` finds: a subject, and in brackets what the subject leaves unsaid."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache, partial
from itertools import pairwise, takewhile

from catalog_gui.detection.drafts import Basis, Draft, File
from catalog_gui.detection.sheets import LIKE_SHEETS, PERIOD_SHEETS
from catalog_gui.model.period import Coverage, Grain
from catalog_gui.model.sequences import agreeing, grouped, spread
from catalog_gui.model.value import Value
from catalog_gui.model.wording import counted
from catalog_gui.paths import vocabulary
from catalog_gui.paths.constant_part import constant_part, readable
from catalog_gui.paths.naming_parts import naming_parts, thing_in
from catalog_gui.paths.partitions import is_time_key
from catalog_gui.paths.random_ids import is_scrambled
from catalog_gui.paths.tokens import folder_name, spelt_words, stem, words_of

_PADDED_NUMBER = re.compile(r"(?<![\dT])000\d|(?:part|chunk|shard)[-_.]?0", re.IGNORECASE)
_SHORTEST_ID, _SHORTEST_WORD = 10, 3
_MOST_LISTED = 3  # Numbers or files, in a name.
_NUMBER = re.compile(r"(?:(?<![A-Za-z])[a-z]|(?<![A-Z])[A-Z])?\d+(?:[-.]\d+)*")  # `13`, `p0` or `1-3-2`
_LONGEST_LISTED, _LONGEST_LABEL = 16, 24
_FOLDERS_COMPARED = 4
_SHORT_WORD = re.compile("[A-Za-z][aeiou][a-z]|[AEIOUaeiou][a-z][a-z]")  # `pay`, `age`
_CODE = re.compile(r"[A-Z]\W?\d|\d[A-Z]")  # `H-2A`, `B02001`
_SHORT_CODE = re.compile("[A-Z]{4}")  # `XTAB`
_FIRST_TABLE, _NTH_TABLE = "table 1", re.compile(r"table \d+")  # Of a text file with several.
_Owners = dict[str, Draft | None]  # For each folder, the one dataset under it, or None for several.


class _Says(IntEnum):
    """How much a name says of the data."""

    NOTHING = 0  # `raw`, `csv`, a random id.
    A_DETAIL = 1  # `yearly`, `summary`, `B1`: of what?
    THE_SUBJECT = 2


class _Clue(Value, frozen=True):
    text: str
    says: _Says


class _NamingFolder(Value, frozen=True):
    path: str  # Above the first file.
    name: str
    varies: bool  # It has another date or number above other files.
    is_numbered: bool  # It has another number, as `valve1` and `valve2` have.
    recurs: bool  # It lies in several folders, as each subject's `func` does.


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
            _says(each) is _Says.THE_SUBJECT and (each == name or each not in counts) for each in constants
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
    """The first clue that names a subject, with the first detail that was passed on the way to it."""
    sample = sorted(spread(draft.files), key=lambda file: file.name.marked)
    folders = list(_worded_folders(sample))
    own = list(takewhile(lambda folder: owners.get(folder.path) is draft, folders))
    home = own[0] if own else None
    folder_subject = home.name if home and _names_its_files(home, draft) else ""
    if len(folder_subject) > _SHORTEST_WORD:
        return folder_subject
    of_files = _files_clue(sample, draft)
    if name := _plain_name(of_files, folder_subject, home):
        return name
    own_clues = [
        of_files,
        *(_folder_clue(folder, draft) for folder in own),
        _Clue(value := _shared_value(draft), _says(value)),
        _Clue(sheet := _one_sheet(sample, draft), min(_says(sheet), _Says.A_DETAIL)),
    ]
    root = _Clue(root_name, _says(root_name, is_folder=True))
    clues = [*own_clues, *(_folder_clue(folder, draft) for folder in folders[len(own) :]), root]
    subject = max(clues, key=lambda clue: clue.says)
    is_alone, file_name = owners[""] is draft, stem(sample[0].member.entry.name)
    is_only_marked = len(draft.files) == 1 and sample[0].name.marked
    if is_only_marked and not is_alone and (subject is root or not subject.says):
        return file_name  # `final.csv` is not all that the root holds.
    if not subject.says:
        texts = [clue.text for clue in clues if clue.text and not _is_id(clue.text)]
        return next(filter(_says, texts), root_name if is_alone else [*texts, file_name][0]) or file_name
    passed = list(takewhile(lambda clue: clue is not subject, clues))
    details = [clue.text for clue in passed if clue.says]
    if len(passed) >= len(own_clues) and not is_alone:
        # Other datasets have this subject too, so even `train` or `uploads` is better than nothing.
        details += [of_files.text] * of_files.text.isalpha()
        details += (folder.name for folder in own if _says(folder.name))
        details.append(_own_number(sample, draft, owners))
    news = (_news(subject.text, each) for each in details if not _is_mere_letters(each))
    return _qualified(subject.text, next(filter(None, news), ""))


def _plain_name(of_files: _Clue, folder: str, own: _NamingFolder | None) -> str:
    """That of its files, or the short one of its own folder, if either is a subject."""
    if of_files.says is not _Says.THE_SUBJECT:
        return folder
    if folder and (len(of_files.text) <= _SHORTEST_WORD or any(map(str.isdigit, of_files.text))):
        return folder  # `cdn` is short, but no worse than its files' `E12345AB`.
    is_plural = own and own.name.lower() == f"{of_files.text.lower()}s"  # `uploads/upload_7.csv`
    return own.name if own and is_plural else of_files.text


def _own_number(sample: Sequence[File], draft: Draft, owners: _Owners) -> str:
    """That of the folder that holds all its files and no others, such as a station's."""
    home, *others = {file.folder.home for file in sample}
    name = home.rpartition("/")[2]
    return name if name.isdecimal() and not others and owners.get(home) is draft else ""


def _qualified(subject: str, detail: str) -> str:
    return f"{subject} ({detail})".replace(") (", ", ") if detail else subject


def _news(subject: str, detail: str) -> str:
    """The detail without the words at its start that the subject has."""
    known = {word.removesuffix("s") for word in (subject.lower(), *words_of(subject, is_folder=True))}
    for word in spelt_words(detail, is_folder=True):
        if not (detail.startswith(word) and word.lower().removesuffix("s") in known):
            break
        detail = detail[len(word) :].lstrip("-_. ")
    return detail if len(detail) > 1 else ""


@lru_cache(maxsize=4096)
def _says(name: str, is_folder: bool = False) -> _Says:
    empty = vocabulary.PLACE_WORDS if is_folder else vocabulary.TECHNICAL_WORDS
    run_together = folder_name(name).words
    words = [word for word in words_of(name, is_folder=True) if word not in empty]
    if not words or run_together in empty or _is_id(name):
        return _Says.NOTHING
    is_long_code = len(name) > _SHORTEST_WORD and _CODE.search(name)
    is_vague = all(word in vocabulary.VAGUE_WORDS or _is_short(word) for word in words) and not is_long_code
    return _Says.A_DETAIL if is_vague or run_together in vocabulary.VAGUE_WORDS else _Says.THE_SUBJECT


def _is_id(name: str) -> bool:
    return len(name) >= _SHORTEST_ID and name.isalnum() and is_scrambled(name)


def _is_short(word: str) -> bool:
    return word.isascii() and len(word) < _SHORTEST_WORD


def _is_mere_letters(name: str) -> bool:
    """`st` or `v.1c`, which are worth showing only to tell namesakes apart."""
    return name.islower() and all(map(_is_short, words_of(name, is_folder=True)))


def _files_clue(sample: Sequence[File], draft: Draft) -> _Clue:
    text = _constant_of(sample) if sample[0].name.words else ""
    if len(text) == 1 and text.isascii():
        return _Clue(text, _Says.NOTHING)
    if text.lower() in vocabulary.CAPTION_WORDS and not sample[0].member.period:
        return _Clue(f"{text} {', '.join(_few_numbers(draft))}".strip(), _Says.A_DETAIL)
    # The `region` of `region_BB` and `region_TH` only says what there is a file for.
    is_key = text.lower() in vocabulary.KEY_WORDS and len({file.name.words for file in sample}) > 1
    return _Clue(text, min(_says(text), _Says.A_DETAIL) if is_key or _is_cryptic(text) else _says(text))


@lru_cache(maxsize=4096)
def _is_cryptic(name: str) -> bool:
    """`dfm`, `df_lat_lon` or `sd__precinct`: abbreviations, with at most what there is a row for."""
    if _SHORT_WORD.fullmatch(name) or any(map(str.isdigit, name)):  # `H-2A` and `pm10` are known by these.
        return False
    words = words_of(name)
    if any(map(_is_short, words)):
        words = [word for word in words if word not in vocabulary.THINGS]
    is_brief = bool(words) and all(word.isascii() and len(word) <= _SHORTEST_WORD for word in words)
    return is_brief or bool(_SHORT_CODE.fullmatch(name))


def _names_its_files(folder: _NamingFolder, draft: Draft) -> bool:
    is_steady = not (folder.varies or folder.recurs or draft.basis is Basis.MEMBER_PATTERN)
    return is_steady and _folder_clue(folder, draft).says is _Says.THE_SUBJECT


def _folder_clue(folder: _NamingFolder, draft: Draft) -> _Clue:
    says = _says(folder.name, is_folder=True)
    if folder.is_numbered or (folder.recurs and _is_cryptic(folder.name)) or _is_slot(folder.name, draft):
        says = min(says, _Says.A_DETAIL)
    return _Clue(folder.name, says)


def _is_slot(folder: str, draft: Draft) -> bool:
    """`counties` says what there is a file for, and not what is in it, unless each describes one county."""
    words = words_of(folder, is_folder=True)
    if words[:1] and words[0] in vocabulary.SLOT_MARKS:
        return True
    if len(words) == 2 and words[0] in vocabulary.THINGS and words[1] in vocabulary.SLOT_ENDS:
        return True
    is_of_tables = draft.basis is Basis.FAMILY and not draft.files[0].table.lone_object
    return is_of_tables and len(words) == 1 and bool(thing_in(folder))


def _one_sheet(sample: Sequence[File], draft: Draft) -> str:
    """The name that the only sheet has in all the workbooks, unless it is `Sheet1`."""
    sheet, *others = {file.table.sheet or "" for file in sample}
    return "" if others or draft.sheet_key is not None or sheet[-1:].isdigit() else sheet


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
        alike = dict.fromkeys(each.get(words, "") for each in by_words)
        if all(alike):
            varies = len(alike) > 1
            name = (varies and constant_part(list(alike), is_folder=True)) or _folder_stem(text)
            is_numbered = varies and len(set(map(_numbers_in, alike))) > 1
            recurs = any(each[:depth] != first[:depth] for each in homes if len(each) > depth)
            yield _NamingFolder("/".join(first[: depth + 1]), name, varies, is_numbered, recurs)


def _numbers_in(folder: str) -> tuple[str, ...]:
    return tuple(part.text for part in naming_parts(folder, is_folder=True) if part.kind == "number")


def _folder_stem(name: str) -> str:
    """A job's output may be called `trips.parquet`, but `audit.log` is a topic's whole name."""
    return name if name.endswith(".log") else readable(name)


def _shared_value(draft: Draft) -> str:
    shared = set(draft.files[0].member.partition)
    for partition in {file.member.partition for file in draft.files}:
        shared.intersection_update(partition)
    pairs = (pair for pair in reversed(draft.files[0].member.partition) if pair in shared)
    values = (value for key, value in pairs if value and "=" not in value and not is_time_key(key))
    return next(filter(words_of, values), "")


def sheet_label(draft: Draft) -> str:
    sheets = [file.table.sheet or "" for file in spread(draft.files)]
    if draft.sheet_key == LIKE_SHEETS:
        return shared if _says(shared := constant_part(sheets, is_folder=True)) else ""
    if (draft.sheet_key or "").startswith(PERIOD_SHEETS) and len(set(sheets)) > 1:
        return constant_part(sheets, is_folder=True)
    return next((file.table.sheet or "" for file in draft.files if file.among_sheets), sheets[0])


def _table_label(draft: Draft, sheet: str) -> str:
    """A text file's `table 2` is better known by its first heading."""
    if len(draft.files) > 1 and _NTH_TABLE.fullmatch(sheet):
        for heading in (field.name for field in draft.files[0].table.schema.fields[:1]):
            if (
                heading.replace(" ", "").isalpha()
                and len(heading) <= _LONGEST_LABEL
                and _says(heading) is _Says.THE_SUBJECT
            ):
                return heading
    return sheet


def _tell_apart(drafts: list[Draft], everything: list[Draft]) -> None:
    for draft in drafts:
        if draft.sheet_key is not None and (label := sheet_label(draft)) not in (draft.name, _FIRST_TABLE):
            draft.name = _qualified(draft.name, _table_label(draft, label))
    counts = Counter([draft.name for draft in everything])
    for _ in range(2):  # A label may make a name that another dataset has.
        shared = {name for name, count in counts.items() if count > 1}
        clashing = [draft for draft in drafts if draft.name in shared] if shared else []
        counts.subtract([draft.name for draft in clashing])
        for namesakes in grouped(clashing, lambda draft: draft.name).values():
            ends = (file.folder for draft in namesakes for file in (draft.files[0], draft.files[-1]))
            are_neighbours = len({folder.path for folder in ends}) == 1
            _label(namesakes, _BY_FILES if are_neighbours else (*_BY_FOLDERS, *_BY_FILES))
        counts.update([draft.name for draft in clashing])
        if all(counts[draft.name] == 1 for draft in clashing):
            break


def _folder_labels(drafts: list[Draft], folders_of: Callable[[Draft], list[str]]) -> list[str]:
    """For each, the nearest folder that not all of them have."""
    paths = list(map(folders_of, drafts))
    shared = {"data", *(set(paths[0]).intersection(*paths[1:]) if len(drafts) > 1 else ())}
    known = re.split(r" \(|, |\)", drafts[0].name.lower())
    own = ((name for name in path if name not in shared and name.lower() not in known) for path in paths)
    return _without_shared_ends([next(names, "") for names in own])


def _without_shared_ends(labels: list[str]) -> list[str]:
    """Of long labels, such as `voters=50_projects=25_runs=100`, only the stretch in which they differ."""
    rows = [label.split("_") for label in labels]
    if len(set(labels)) == 1 or max(map(len, labels)) <= _LONGEST_LABEL:
        return labels
    head = min(agreeing(rows), min(map(len, rows)) - 1)
    tail = agreeing([row[head + 1 :][::-1] for row in rows])
    return ["_".join(row[head : len(row) - tail]) for row in rows]


def _best_folder_labels(drafts: list[Draft]) -> list[str]:
    """Those of `north/raw` and `south/csv` are `north` and `south`."""
    nearest, telling = (_folder_labels(drafts, each) for each in (_named_folders, _telling_folders))
    return telling if all(telling) and len(set(telling)) >= len(set(nearest)) else nearest


def _telling_folders(draft: Draft) -> list[str]:
    return [name for name in _named_folders(draft) if _says(name, is_folder=True)]


def _named_folders(draft: Draft) -> list[str]:
    if len(draft.files) == 1:
        return _common_folders([draft.files[0].folder.home])
    folders = _worded_folders(spread(draft.files, _FOLDERS_COMPARED))
    return [each.name for each in folders if not (each.is_numbered and each.name.isalpha())]


def _all_folders(draft: Draft) -> list[str]:
    return _common_folders(file.folder.path for file in spread(draft.files, _FOLDERS_COMPARED))


def _common_folders(folders: Iterable[str]) -> list[str]:
    """From the nearest up."""
    first, *others = (folder.split("/") for folder in folders)
    return [stem(name) for name in reversed(first) if name and all(name in other for other in others)]


def _constant(draft: Draft) -> str:
    return _constant_of(spread(draft.files))


def _constant_of(files: Sequence[File]) -> str:
    return constant_part([file.member.entry.name for file in files])


def _file_labels(drafts: list[Draft]) -> list[str]:
    """`train` and `test`, unless the dataset's name says as much."""
    name = drafts[0].name
    return [
        "" if each.lower() in name.lower() or name in each or words_of(each) == ["sheet"] else each
        for each in map(_constant, drafts)
    ]


def _variant_label(draft: Draft) -> str:
    """`brent, coal…` for an undated family whose files' names have nothing in common."""
    is_list = draft.basis is Basis.FAMILY and not draft.files[0].member.period and not _constant(draft)
    return _first_files(draft) if is_list else ""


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
    found = list(map(_few_numbers, drafts))
    shared = set(found[0]).intersection(*found)
    return [", ".join(number for number in own if number not in shared) for own in found]


def _few_numbers(draft: Draft) -> list[str]:
    few = draft.files if len(draft.files) <= _MOST_LISTED else ()
    stems = (stem(file.member.entry.name) for file in few if not file.name.has_id)
    return list(dict.fromkeys(number for name in stems for number in _NUMBER.findall(name)))


def _first_files(draft: Draft) -> str:
    names = list(dict.fromkeys(readable(file.member.entry.name) for file in draft.files[: _MOST_LISTED + 1]))
    names = [_news(draft.name, name) or name for name in names]
    shown = names[:1] if len(names[0]) > _LONGEST_LISTED else names[:_MOST_LISTED]
    return ", ".join(shown) + "…" * (len(names) > len(shown) or len(draft.files) > _MOST_LISTED + 1)


_Labeller = Callable[[list[Draft]], list[str]]
_BY_FOLDERS: tuple[_Labeller, ...] = (
    _best_folder_labels,
    _best_folder_labels,
    partial(_folder_labels, folders_of=_all_folders),
)
_BY_FILES: tuple[_Labeller, ...] = (
    lambda drafts: list(map(_variant_label, drafts)),
    lambda drafts: [draft.files[0].table.format for draft in drafts],
    _file_labels,
    lambda drafts: list(map(_years, drafts)),
    _successive_periods,
    _numbers,
    lambda drafts: [_table_label(draft, draft.files[0].table.sheet or "") for draft in drafts],
    lambda drafts: [counted(len(draft.files[0].table.schema.fields), "column") for draft in drafts],
    lambda drafts: list(map(_first_files, drafts)),
    lambda drafts: [draft.files[0].path for draft in drafts],
)


def _label(namesakes: list[Draft], labellers: Sequence[_Labeller]) -> None:
    for place, labeller in enumerate(labellers):
        labels = labeller(namesakes)
        if len(set(labels)) == 1 < len(namesakes) or not any(labels):
            continue
        for draft, label in zip(namesakes, labels, strict=True):
            draft.name = _qualified(draft.name, label)
        for still_alike in grouped(namesakes, lambda draft: draft.name).values():
            if len(still_alike) > 1:
                _label(still_alike, labellers[place + 1 :])
        return
