"""What goes in brackets after a name's subject: sheets, and whatever tells namesakes apart."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, pairwise

from catalog_gui.detection.drafts import Basis, Draft, File
from catalog_gui.detection.naming.clues import Worth, folder_clues, is_id, says, shared_name, tidied
from catalog_gui.detection.schemas.compare import loose_name
from catalog_gui.detection.sheets import LIKE_SHEETS, PERIOD_SHEETS
from catalog_gui.model.period import Coverage, Grain
from catalog_gui.model.schema import FieldType
from catalog_gui.model.sequences import grouped, spread
from catalog_gui.model.wording import counted
from catalog_gui.paths import vocabulary
from catalog_gui.paths.constant_part import constant_part, readable
from catalog_gui.paths.partitions import is_time_key, period_of
from catalog_gui.paths.standard_names import standard_kind
from catalog_gui.paths.tokens import folder_name, stem, words_of

_MOST_LISTED = 3  # Numbers or files.
_LONGEST_LABEL, _LONGEST_LIST = 24, 44
_NUMBER = re.compile(r"(?:(?<![A-Za-z])[a-z]|(?<![A-Z])[A-Z])?\d+(?:[-.]\d+)*")  # `13`, `p0` or `1-3-2`
_HEADING = re.compile(rf"[^\W\d_](?:[^\W\d]| ){{,{_LONGEST_LABEL - 1}}}")
_FIRST_TABLE, _NTH_TABLE = "table 1", re.compile(r"table \d+")  # Of a text file with several.
_SHORTEST_SHORT_FORM = 3
_FOLDERS_COMPARED, _FILES_SEARCHED = 4, 64
_USUAL_YEARS = range(1800, 2051)  # `2087.csv` is more likely a station's.
_GAP = re.compile("([-_., ()]+)")
_TIME = re.compile(r"\d{4}(?:\D\d\d?){4}|\d{8}\D\d{4}")  # A list of these is only noise.
_WORD = re.compile("[a-z]+")


def qualified(name: str, label: str) -> str:
    """`sales (north)`, and then `sales (north, 2024)`."""
    label = re.sub(r"[])]", "", re.sub(r"[-_ ]*[(\[]", ", ", label)).strip(", ")
    if label and name.endswith("…)"):  # An open list stays last.
        return name.replace(" (", f" ({label}, ", 1)
    return f"{name} ({label})".replace(") (", ", ") if label else name


def news(name: str, label: str) -> str:
    """The label without the words at its ends that the name has."""
    known = _words_in(name)
    parts = _GAP.split(label)  # Words, with the gaps between them.
    for end, cut in () if "=" in label else ((0, slice(2)), (-1, slice(-2, None))):
        while parts and _is_among(parts[end].lower().removesuffix("s"), known):
            del parts[cut]
    label = "".join(parts)
    return "" if len(label) < 2 or loose_name(label) in _parts_of(name) else label


def _is_among(word: str, known: set[str]) -> bool:
    """`pov` is no news beside `poverty`, nor `rights` beside `humanrights`."""
    if len(word) < _SHORTEST_SHORT_FORM or not word.isalpha():
        return len(word) > 1 and word in known
    is_long = len(word) > _SHORTEST_SHORT_FORM
    return any(each.startswith(word) or (is_long and word in each[_SHORTEST_SHORT_FORM:]) for each in known)


def repeats(name: str, label: str) -> bool:
    return any(len(word) > _SHORTEST_SHORT_FORM for word in _words_in(name) & _words_in(label))


@lru_cache(maxsize=16)
def _words_in(name: str) -> set[str]:
    return {word.removesuffix("s") for word in (*_GAP.split(name.lower())[::2], *words_of(name, True))}


@lru_cache(maxsize=16)
def _parts_of(name: str) -> set[str]:
    return set(map(loose_name, (*re.split("[(),]", name), *name.split("_"))))


def sheet_label(draft: Draft) -> str:
    sheets = [file.table.sheet or "" for file in spread(draft.files)]
    if draft.sheet_key == LIKE_SHEETS:
        return shared if says(shared := constant_part(sheets, is_folder=True)) else ""
    if (draft.sheet_key or "").startswith(PERIOD_SHEETS) and len(set(sheets)) > 1:
        return constant_part(sheets, is_folder=True)
    return next((file.table.sheet or "" for file in draft.files if file.among_sheets), sheets[0])


def _table_label(draft: Draft, sheet: str) -> str:
    """A text file's `table 2` is better known by its first heading, and a bare `2` would read as a copy."""
    if len(draft.files) > 1 and _NTH_TABLE.fullmatch(sheet):
        return next(headings(draft), sheet)
    return f"sheet {sheet}" if sheet.isdecimal() and len(sheet) <= len("99") else sheet


def headings(draft: Draft, wanted: Callable[[str], object] = bool) -> Iterator[str]:
    """Those that are words. A header above only text may be a row, and a name outlasts its correction."""
    table = draft.files[0].table
    is_typed = any(field.type not in (FieldType.STRING, FieldType.NULL) for field in table.schema.fields)
    for field in table.schema.fields if is_typed and table.schema.has_names and not table.doubts else ():
        name = field.name
        if wanted(name) and field.physical_name and _HEADING.fullmatch(name) and says(name) is Worth.A_HINT:
            yield name


def members_label(draft: Draft, may_be_a_kind: bool = True) -> str:
    """`by country` or `brent, coal…`, for a family whose files are named for its members."""
    sample = spread(draft.files)
    if draft.basis is not Basis.FAMILY or len({file.name.words for file in sample}) == 1:
        return ""
    if may_be_a_kind and (kind := standard_kind(map(_member, sample))):
        return f"by {kind}"
    wordings = list(grouped(draft.files[:_FILES_SEARCHED], lambda file: file.name.words).values())
    shared = f"{draft.name} {shared_name(sample)}"
    members = (_member(*spread(files, _MOST_LISTED)) for files in spread(wordings, 2 * _MOST_LISTED))
    names = {news(shared, member): None for member in members}
    telling = [name for name in names if says(name) or name.isalnum()]
    return listed(telling) if len(telling) > 1 else ""


def _member(*files: File) -> str:
    return shared_name(files) if files[0].name.date_spans else readable(files[0].member.entry.name)


def listed(names: list[str]) -> str:
    names = [name for name in dict.fromkeys(names) if name and not is_id(name)]
    shown = names[:_MOST_LISTED]
    while len(shown) > 1 and len(", ".join(shown)) > _LONGEST_LIST:
        shown.pop()
    return ", ".join(shown) + "…" * (len(names) > len(shown))


def few_numbers(draft: Draft) -> list[str]:
    are_few = len(draft.files) <= _MOST_LISTED and len({file.name.words for file in draft.files}) == 1
    few = draft.files if are_few else ()
    stems = (stem(file.member.entry.name) for file in few if not file.name.has_id)
    return list(dict.fromkeys(number for name in stems for number in _NUMBER.findall(name)))


def tell_apart(drafts: list[Draft], everything: list[Draft]) -> None:
    for draft in drafts:
        if draft.sheet_key is not None and (sheet := sheet_label(draft)) not in (draft.name, _FIRST_TABLE):
            label = _table_label(draft, sheet)
            is_repeat = len(draft.files) > 1 and len(label) > 1
            draft.name = qualified(draft.name, news(draft.name, label) if is_repeat else label)
    for _ in range(2):  # A label may make a name that another dataset has.
        counts = Counter([draft.name for draft in everything])
        shared = (
            {name for name, count in counts.items() if count > 1} if len(counts) < len(everything) else ()
        )
        if not shared:
            break
        clashing = [draft for draft in drafts if draft.name in shared]
        for namesakes in grouped(clashing, lambda draft: draft.name).values():
            _label(namesakes, _LABELLERS)


_Labeller = Callable[[list[Draft]], list[str]]


def _label(namesakes: list[Draft], labellers: Sequence[_Labeller]) -> None:
    """With the first thing that differs, and those that are still alike with the next."""
    for place, labeller in enumerate(labellers):
        labels = labeller(namesakes)
        if len(set(labels)) == 1 < len(namesakes) or not any(labels):
            continue
        for draft, label in zip(namesakes, labels, strict=True):
            draft.name = qualified(draft.name, label)
        for still_alike in grouped(namesakes, lambda draft: draft.name).values():
            if len(still_alike) > 1:
                _label(still_alike, labellers[place + 1 :])
        return


def _folder_labels(drafts: list[Draft], even_known: bool = False) -> list[str]:
    """For each, the folder that says something and that the fewest others have. The nearest wins a tie."""
    ends = {file.folder.path for draft in drafts for file in (draft.files[0], draft.files[-1])}
    if len(ends) == 1 < len(drafts):
        return [""] * len(drafts)
    paths = list(map(_folders, drafts))
    uses = Counter(chain.from_iterable(paths))

    def is_news(folder: str) -> bool:
        return even_known or len(folder) == 1 or bool(news(f"{drafts[0].name} data", folder))

    def label(path: list[str]) -> str:
        own = (name for name in path if uses[name] < max(len(drafts), 2) and is_news(name))
        return min(own, key=lambda name: _rank(name, uses[name]), default="")

    labels = list(map(label, paths))
    live = [at for at, label in enumerate(labels) if not _is_copy(label)]
    if len(live) == 1 < len(drafts):  # A backup is no reason to rename the table itself.
        labels[live[0]] = ""
    return [news(drafts[0].name, label) or label for label in labels]


def _folders(draft: Draft) -> list[str]:
    """Those that all its files have, from the nearest up, and then those whose date or number varies."""
    if draft.log:
        return draft.log.folder.split("/")[-2::-1]
    sample = spread(draft.files, _FOLDERS_COMPARED)
    first, *others = (file.folder.path.split("/") for file in sample)
    common = [tidied(name) for name in reversed(first) if name and all(name in each for each in others)]
    if others:  # The periods that its files cover say more than a folder of years.
        common = [
            name for name in common if folder_name(name).words or not period_of(name, folder_name(name))
        ]
    varying = (
        [clue.slot or clue.text for clue in folder_clues(sample, draft) if not clue.is_steady and clue.says]
        if others
        else []
    )
    return list(dict.fromkeys(common + varying))


def _rank(folder: str, uses: int) -> tuple[bool, bool, int]:
    is_period = "=" in folder and is_time_key(folder.partition("=")[0])
    return not _is_copy(folder), is_period or not says(folder, is_folder=True), uses + is_period


def _is_copy(folder: str) -> bool:
    return not vocabulary.BACKUP_WORDS.isdisjoint(_WORD.findall(folder.lower()))


def _file_labels(drafts: list[Draft]) -> list[str]:
    """`train` and `test`, unless the dataset's name says as much."""
    name = drafts[0].name
    shared = [shared_name(spread(draft.files)) for draft in drafts]
    telling = [each if says(each) or (each.isalpha() and words_of(each)) else "" for each in shared]
    return ["" if each.lower() in name.lower() else news(name, each) for each in telling]


def _left_out_words(draft: Draft) -> str:
    """The `month` of `sales_month_01` goes with its number, unless there is a `sales_year_2024` too."""
    words = set(words_of(draft.files[0].member.entry.name))
    return news(draft.name, min(words & (vocabulary.DATE_WORDS | vocabulary.COUNTED_WORDS), default=""))


def _years(draft: Draft) -> str:
    years = [period.year for file in draft.files if (period := file.member.period)]
    are_years = years and min(years) in _USUAL_YEARS and max(years) in _USUAL_YEARS
    return " to ".join(dict.fromkeys(map(str, (min(years), max(years))))) if are_years else ""


def _successive_periods(drafts: list[Draft]) -> list[str]:
    """Where one takes over from another: their years, or their days if that happens within a year."""
    held = [{period for file in draft.files if (period := file.member.period)} for draft in drafts]
    spans = [(min(own).at(Grain.DAY), max(own).at(Grain.DAY)) for own in held if own]
    if len(spans) < len(drafts) or any(one[1] >= other[0] for one, other in pairwise(sorted(spans))):
        return [""] * len(drafts)
    years = list(map(_years, drafts))
    return years if len(set(years)) == len(years) else [Coverage(*span).span() for span in spans]


def _numbers(drafts: list[Draft]) -> list[str]:
    """`13, 14` for `query_13` and `query_14`, where a few numbered files have columns of their own."""
    found = list(map(few_numbers, drafts))
    shared = set(found[0]).intersection(*found)
    differing = [[number for number in own if number not in shared] for own in found]
    return [
        ", ".join(own) if len(own) == len(draft.files) else ""
        for own, draft in zip(differing, drafts, strict=True)
    ]


def _own_columns(drafts: list[Draft]) -> list[str]:
    """Files that are named alike are apart because their columns differ, so a column tells them apart."""
    uses = Counter(field.name.lower() for draft in drafts for field in draft.files[0].table.schema.fields)
    own = (headings(draft, lambda name: uses[name.lower()] == 1) for draft in drafts)
    labels = [f"with {heading}" if (heading := next(each, "")) else "" for each in own]
    return labels if 2 * sum(map(bool, labels)) >= len(drafts) else [""] * len(drafts)


def _first_files(draft: Draft) -> str:
    stems = [
        readable(file.member.entry.name)
        for file in draft.files[: _MOST_LISTED + 1]
        if not file.name.has_id and (len(draft.files) == 1 or not _TIME.search(file.member.entry.name))
    ]
    return listed([news(draft.name, name) or name for name in stems])


def _first_day(draft: Draft) -> str:
    days = [period.at(Grain.DAY) for file in draft.files if (period := file.member.period)]
    return f"from {min(days)}" if days else ""


def _each(label: Callable[[Draft], str]) -> _Labeller:
    return lambda drafts: list(map(label, drafts))


_LABELLERS: tuple[_Labeller, ...] = (
    *[_folder_labels] * 3,
    _each(lambda draft: (draft.log or draft.files[0].table).format),
    _file_labels,
    _successive_periods,
    _each(members_label),
    _each(_left_out_words),
    _each(_years),
    partial(_folder_labels, even_known=True),
    _numbers,
    _each(lambda draft: _table_label(draft, draft.files[0].table.sheet or "")),
    _own_columns,
    _each(_first_files),
    _each(lambda draft: counted(len(draft.files[0].table.schema.fields), "column")),
    _each(_first_day),
    _each(lambda draft: counted(len(draft.files), "file")),
    _each(lambda draft: draft.files[0].path),
)
