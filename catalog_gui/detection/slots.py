"""A merge hides nothing: what tells a dataset's files apart in their paths becomes partition keys."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import chain, count, groupby
from operator import attrgetter

from msgspec.structs import replace

from catalog_gui.detection.drafts import Basis, Draft, File
from catalog_gui.detection.schemas.compare import loose_name
from catalog_gui.detection.sheets import LIKE_SHEETS
from catalog_gui.model.dataset import Member
from catalog_gui.model.lakehouse import Partition
from catalog_gui.model.period import BEFORE_ALL, Grain
from catalog_gui.model.schema import Field
from catalog_gui.model.sequences import agreeing, grouped, spread
from catalog_gui.model.value import Value
from catalog_gui.paths import vocabulary
from catalog_gui.paths.naming_parts import NamingPart, naming_parts, thing_in
from catalog_gui.paths.partitions import Folder, date_part_of, folder_at, is_time_key
from catalog_gui.paths.standard_names import standard_kind
from catalog_gui.paths.tokens import folder_name, is_one_word, skeleton, stem

_SAMPLED = 16
_SMALLEST_SERIAL, _SMALLEST_TIME = 10**5, 10**9
_LONGEST_PREFIX = 2  # The letters of `B02001` are no name for its number.
_PART = "part-"
_PADDING = "0"  # That of a counter.
_DIGITS_OF_AN_ID, _ROUND = 4, 100
_SPARSE = 2  # Ids span at least this many times as many numbers as there are files.
_KEY_BEFORE = re.compile(r"([^\W\d_][^\W\d]*)=$")
_WITH_SLOTS = (Basis.SERIES, Basis.FAMILY, Basis.RULE)
_Values = tuple[str | None, ...]


class _Slots(Value, frozen=True):
    """Those of one level of the paths."""

    keys: tuple[str, ...]
    values: Callable[[str], _Values]  # Of a name at that level.


class _Keys:
    """Gives out names for keys. A column of a key's name would hide its values."""

    def __init__(self, fields: Iterable[Field], keys: Iterable[str]) -> None:
        self._fields, self._keys = fields, set(map(loose_name, keys))

    def is_column(self, name: str) -> bool:
        return loose_name(name) in map(loose_name, map(attrgetter("name"), self._fields))

    def take(self, wanted: str) -> str:
        wanted += "_in_path" if self.is_column(wanted) else ""
        choices = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
        key = next(
            each for each in choices if loose_name(each) not in self._keys and not self.is_column(each)
        )
        self._keys.add(loose_name(key))
        return key


def partitioned(
    draft: Draft, files: Sequence[File], folders: Sequence[Folder], fields: Iterable[Field]
) -> tuple[tuple[Member, ...], tuple[str, ...]]:
    """The files as members, with their slots and one spelling for each key, and the partition keys."""
    members, keys = _with_path_slots(draft, files, folders, fields)
    if draft.sheet_key != LIKE_SHEETS:
        return members, keys
    key = _Keys(fields, keys).take("sheet")
    with_sheets = (
        replace(each, partition=(*each.partition, (key, each.table.sheet if each.table else None)))
        for each in members
    )
    return tuple(with_sheets), (*keys, key)


def _with_path_slots(
    draft: Draft, files: Sequence[File], folders: Sequence[Folder], fields: Iterable[Field]
) -> tuple[tuple[Member, ...], tuple[str, ...]]:
    own_keys = _partition_keys(files)
    members = [file.member for file in files]
    if draft.basis not in _WITH_SLOTS or files[0].member.entry is files[-1].member.entry:
        return tuple(members), own_keys
    spelling = _one_spelling(folders)
    keys_given = _Keys(fields, own_keys)
    in_folders, keys = _folder_slots(folders, draft, own_keys, keys_given)
    in_names = _name_slots(draft, in_folders, keys_given)
    if not (spelling or keys or in_names):
        return tuple(members), own_keys
    members = []
    for folder, beside in groupby(files, attrgetter("folder")):
        own = tuple((spelling.get(key, key), value) for key, value in folder.partition if key in own_keys)
        before, after = in_folders.get(folder.path, ((), ()))
        partition = (*before, *own, *after)
        if in_names and len(in_names.keys) == 1:  # Nearly always, and worth its own loop at a million files.
            (key,), values = in_names.keys, in_names.values
            is_stem = values is _stem_of
            for file in beside:
                member = file.member
                value = file.name.words if is_stem and file.name.is_bare else values(member.entry.name)[0]
                members.append(replace(member, partition=(*partition, (key, value))))
            continue
        for member in map(attrgetter("member"), beside):
            last = zip(in_names.keys, in_names.values(member.entry.name), strict=True) if in_names else ()
            members.append(replace(member, partition=(*partition, *last)))
    kept = {*keys, *(in_names.keys if in_names else ()), *(spelling.get(key, key) for key in own_keys)}
    fullest = max(spread(members), key=lambda member: len(member.partition)).partition
    in_order = [*dict(fullest), *(spelling.get(key, key) for key in own_keys)]
    return tuple(members), tuple(key for key in dict.fromkeys(in_order) if key in kept)


def _partition_keys(files: Sequence[File]) -> tuple[str, ...]:
    """Every `key=` in the paths, and the bare dates that at least half of the files have."""
    counts: dict[str, int] = {}
    written = set()
    for partition, run in groupby(files, key=attrgetter("member.partition")):
        beside = list(run)
        for key, _ in partition:
            if key not in counts and (
                f"{key}=" in beside[0].folder.path or partition is not beside[0].folder.partition
            ):
                written.add(key)
            counts[key] = counts.get(key, 0) + len(beside)
    return tuple(key for key, count in counts.items() if key in written or 2 * count >= len(files))


def _one_spelling(folders: Sequence[Folder]) -> dict[str, str]:
    """`dt` for `date`, where a writer changed the key and nothing else. The newest spelling stays."""
    if not folders[0].partition and not folders[-1].partition:
        return {}
    layouts = {tuple([key for key, _ in folder.partition]): folder for folder in folders}
    if len(layouts) == 1:
        return {}
    *older, newest = sorted(layouts, key=lambda keys: layouts[keys].period or BEFORE_ALL)

    def sense(key: str, keys: tuple[str, ...]) -> str | int:
        """The part of a date that it holds, or for a whole date the length of its values."""
        if not is_time_key(key):
            return loose_name(key)
        return date_part_of(key) or len(dict(layouts[keys].partition)[key] or "")

    return {
        old: new
        for keys in older
        for old, new in zip(keys, newest, strict=False)
        if old not in newest and new not in keys and sense(old, keys) == sense(new, newest)
    }


def _naming_folders(folder: Folder, keys: Collection[str], in_family: bool) -> list[tuple[str, bool]]:
    """Its names that are no partition, date, id or version, each with whether it lies below a partition."""
    found = []
    while folder.path:
        above, _, text = folder.path.rpartition("/")
        parent, name = folder_at(above), folder_name(text)
        if folder.partition == parent.partition:
            is_id = name.words and folder.shape == parent.shape and not in_family  # As its neighbours showed.
            is_bare_month = in_family and name.has_month and text.isalpha()  # June, beside Ada and Bo.
            names = (
                name.words not in vocabulary.RESTING_FOLDERS
                and not is_id
                and (is_bare_month or naming_parts(text, True))
            )
        else:
            names = folder.date_key == "year" and "year" not in keys  # Till 2001, beside 1450 and 3020.
        is_time = text.isdecimal() and parent.period and parent.period.grain >= Grain.DAY  # A minute, say.
        if names and not is_time:
            found.append((text, any(key in keys for key, _ in parent.partition)))
        folder = parent
    return found[::-1]


def _have_one_name(folders: Sequence[Folder], keys: Collection[str]) -> bool:
    """Whether a series' folders differ in nothing but partitions, dates and ids."""
    sample = spread(folders)
    homes = {folder.home for folder in sample}
    is_all_partitions = sample[0].path.removeprefix(sample[0].home).count("/") == len(sample[0].partition)
    if len(homes) == 1 and is_all_partitions:
        return True
    return len({tuple(_naming_folders(folder, keys, False)) for folder in sample}) == 1


def _folder_slots(
    folders: Sequence[Folder], draft: Draft, own_keys: Collection[str], keys_given: _Keys
) -> tuple[dict[str, tuple[Partition, Partition]], list[str]]:
    """For each folder its slots above and below its partitions, and their keys."""
    in_family = draft.basis is not Basis.SERIES
    if not in_family and _have_one_name(folders, own_keys):
        return {}, []
    rows = [_naming_folders(folder, own_keys, in_family) for folder in folders]
    names = [[text for text, _ in row] for row in rows]
    if len(set(map(len, names))) > 1:
        if not in_family:
            return {}, []
        names = _padded(names)
    slots: dict[str, tuple[Partition, Partition]] = dict.fromkeys(
        (folder.path for folder in folders), ((), ())
    )
    keys: list[str] = []
    for depth, level in enumerate(zip(*names, strict=True)):
        above = next((row[depth - 1] for row in names if depth and row[depth - 1]), "")
        texts = list(dict.fromkeys(level))
        if len(texts) > 1 and (
            found := _slots_in(texts, len(texts), thing_in(above), True, in_family, keys_given)
        ):
            keys += found.keys
            for folder, row, text in zip(folders, rows, level, strict=True):
                pairs = tuple(zip(found.keys, found.values(text), strict=True))
                before, after = slots[folder.path]
                slots[folder.path] = (
                    (before, after + pairs) if (text, True) in row else (before + pairs, after)
                )
    return slots, keys


def _padded(paths: list[list[str]]) -> list[list[str]]:
    """Paths of unequal depth, with all that lies between what they share as one name, which may be empty."""
    head = agreeing(paths)
    tail = agreeing([path[head:][::-1] for path in paths])
    return [[*path[:head], "/".join(path[head : len(path) - tail])] for path in paths]


def _may_name_something(files: Sequence[File]) -> bool:
    """A quick look at the ends of a series, since most names hold only words, a date and a counter."""
    first, name = files[0].name, files[0].member.entry.name
    if not first.words and (name.startswith(_PART) or not (first.has_id or stem(name).isdecimal())):
        return False
    parts = naming_parts(name)
    is_label = "=" in name or any(part.text in vocabulary.THINGS for part in parts)
    if parts and parts[-1].kind == "number" and not is_label:
        lowest, highest = parts[-1].text, files[-1].member.entry.name[parts[-1].start : parts[-1].end]
        is_unbroken = highest.isdecimal() and int(highest) - int(lowest) == len(files) - 1
        if is_unbroken or _is_padded_counter(lowest):
            parts.pop()
    return any(part.kind != "word" for part in parts)


def _is_padded_counter(number: str) -> bool:
    """`00017`, and not the `01002` of a town."""
    return number.startswith(_PADDING) and len(number.lstrip(_PADDING)) < _DIGITS_OF_AN_ID


def _thing_above(file: File) -> str:
    """What the nearest folder with a word says that there is a file for."""
    names = reversed(file.folder.path.split("/"))
    name = next((each for each in names if "=" not in each and folder_name(each).words), "")
    is_plural = name.isalpha() and name.endswith("s") and name.lower() not in vocabulary.PLACE_WORDS
    return thing_in(name) or (name[:-1].lower() if is_plural and file.table.lone_object else "")


def _name_slots(
    draft: Draft, in_folders: dict[str, tuple[Partition, Partition]], keys_given: _Keys
) -> _Slots | None:
    files = draft.files
    in_family = draft.basis is not Basis.SERIES and any(
        file.name.words != files[0].name.words for file in files
    )
    if not in_family and not _may_name_something(files):
        return None
    sample = [*spread(files, _SAMPLED), *files[1:3]]
    names = list(dict.fromkeys(file.member.entry.name for file in sample))
    if in_family and len({file.name.words for file in sample}) == 1:
        names.append(next(file for file in files if file.name.words != files[0].name.words).member.entry.name)
    found = _slots_in(names, len(files), _thing_above(files[0]), False, in_family, keys_given)
    if found is None:
        return None

    def repeats_folder(file: File, at: int) -> bool:
        before, after = in_folders.get(file.folder.path, ((), ()))
        told = [loose_name(value or "") for _, value in (*before, *after, *file.folder.partition)]
        own = loose_name(found.values(file.member.entry.name)[at] or "")
        return own in told if own.isdecimal() else own in "".join(told)

    new = [at for at in range(len(found.keys)) if not all(repeats_folder(file, at) for file in sample)]
    if len(new) == len(found.keys):
        return found

    def only_new(name: str) -> _Values:
        values = found.values(name)
        return tuple(values[at] for at in new)

    return _Slots(tuple(found.keys[at] for at in new), only_new) if new else None


def _slots_in(
    names: Sequence[str], total: int, thing: str, is_folder: bool, in_family: bool, keys_given: _Keys
) -> _Slots | None:
    """What varies in these names, which are some of `total`. In a series, that can only be numbers.

    The folder above may have said what `thing` there is a name for.
    """
    if is_folder and all(map(str.isdecimal, names)):
        key = thing or ("" if _count_files(names) else "id")
        return _Slots((keys_given.take(key),), lambda name: (name,)) if key else None
    if in_family and not is_folder and all(map(is_one_word, names)):
        return _Slots((keys_given.take(thing or _kind_of(list(map(stem, names)))),), _stem_of)
    sample = spread(names, _SAMPLED + 3)
    rows = [naming_parts(name, is_folder) for name in sample]
    if len({"".join([part.text for part in row if part.kind == "word"]) for row in rows}) > 1:
        return _worded_slot(names, rows, thing, is_folder, keys_given) if in_family else None
    # A number that looks like a year makes an odd one out, and must not hide the others.
    usual = max(grouped(rows, lambda row: tuple(part.kind for part in row)).values(), key=len)
    name, rows = sample[rows.index(usual[0])], usual
    places, keys = [], []
    for place, column in enumerate(zip(*rows, strict=True)):
        values, key = {part.text for part in column}, column[0].kind
        if key == "number" and len(values) > 1:
            word = rows[0][place - 1].text if place else ""
            is_last = not is_folder and place == len(rows[0]) - 1
            is_label = word in vocabulary.THINGS or (
                (is_folder or place > 1)
                and word not in vocabulary.TECHNICAL_WORDS
                and len(word) > _LONGEST_PREFIX
            )
            if written := _KEY_BEFORE.search(name, 0, column[0].start):
                key = written[1]
            elif _names_something(word, values, is_last, len(rows), total):
                key = word if is_label else (is_last and thing) or key
            else:
                key = ""
        if len(values) > 1 and key not in ("", "word"):
            places.append(place)
            keys.append(keys_given.take(key))

    known: dict[str, list[slice]] = {}  # Names that differ only in digits have them in the same places.

    def in_places(name: str) -> _Values:
        if (zeroed := skeleton(name)) not in known:
            parts = naming_parts(name, is_folder)
            if len(parts) != len(rows[0]):
                return (None,) * len(places)
            known[zeroed] = [slice(parts[at].start, parts[at].end) for at in places]
        return tuple(map(name.__getitem__, known[zeroed]))

    return _Slots(tuple(keys), in_places) if keys else None


def _names_something(word: str, numbers: set[str], is_last: bool, names: int, total: int) -> bool:
    """`store_7` and `dose_2_totals`. At a file name's end a number counts, unless it recurs or is an id."""
    if word in vocabulary.THINGS:
        return True
    if word in vocabulary.COUNTER_WORDS or not (word.isalpha() or is_last):
        return False
    if is_last and _are_ids(numbers, total):
        return True
    recurs = 2 * len(numbers) <= names
    return bool(word) and not word.endswith("s") and (not is_last or (recurs and not _count_files(numbers)))


def _are_ids(numbers: Collection[str], total: int) -> bool:
    """Long numbers that leave gaps. A counter leaves none."""
    values = set(map(int, numbers))
    are_long = all(len(each.lstrip(_PADDING)) >= _DIGITS_OF_AN_ID for each in numbers)
    return are_long and max(values) - min(values) >= _SPARSE * total and not _count_files(numbers)


def _count_files(numbers: Collection[str]) -> bool:
    """Whether they start at 0 or 1, are round as offsets are, or are a time or a run of long numbers."""
    values = set(map(int, numbers))
    if any(value >= _SMALLEST_SERIAL and value + 1 in values for value in values):
        return True
    return min(values) <= 1 or max(values) >= _SMALLEST_TIME or all(value % _ROUND == 0 for value in values)


def _worded_slot(
    names: Sequence[str], rows: Sequence[Sequence[NamingPart]], thing: str, is_folder: bool, keys_given: _Keys
) -> _Slots:
    """All that lies between the words that the names begin and end with."""
    texts = [[part.text for part in row] for row in rows]
    head = [] if is_folder else _shared_start(texts)
    tail = [] if is_folder else _shared_start([row[len(head) :][::-1] for row in texts])

    def between(name: str) -> _Values:
        if is_folder:
            return (stem(name) if name.endswith("!") else name or None,)
        if not (head or tail) and is_one_word(name):
            return _stem_of(name)
        parts = naming_parts(name, is_folder)
        start = len(_shared_start([head, [part.text for part in parts]]))
        end = len(parts) - len(_shared_start([tail, [part.text for part in parts[start:]][::-1]]))
        if start == end:
            return (None if head or tail else stem(name),)
        return ("".join(_spelt(name, parts[start:end])),)

    values = [value for name in spread(names) if (value := between(name)[0])]
    # `team_lineups_X` and `X_branch`. A column of that name is rather what there is a row for.
    nearby = (word for word in (*tail[-1:], *head[-2:-1]) if word in vocabulary.THINGS)
    guess = next((word for word in nearby if not keys_given.is_column(word)), "")
    key = thing_in("_".join(head[-2:])) or thing or _kind_of(values, guess)
    return _Slots((keys_given.take(key),), between)


def _stem_of(name: str) -> _Values:
    return (name.rpartition(".")[0] or name,)


def _spelt(name: str, parts: Sequence[NamingPart]) -> Iterator[str]:
    """As the name has them, without a date that lies in between."""
    for at, part in enumerate(parts):
        gap = name[parts[at - 1].end : part.start] if at else ""
        yield (gap[0] if any(map(str.isalnum, gap)) else gap) + name[part.start : part.end]


def _shared_start(rows: Sequence[Sequence[str]]) -> list[str]:
    return list(rows[0][: agreeing(rows)])


def _kind_of(values: Sequence[str], nearby: str = "") -> str:
    """`nearby` is a thing that the names speak of elsewhere."""
    if all(value.lower() in vocabulary.COMPASS_POINTS for value in values):
        return "region"
    codes = sum(value.isupper() and " " not in value for value in values)
    return standard_kind(values) or nearby or ("code" if 2 * codes > len(values) else "source")
