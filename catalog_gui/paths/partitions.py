"""What a folder's path says about the files in it: their shape, partition and period."""

import re
from functools import lru_cache
from urllib.parse import unquote

from msgspec.structs import replace

from catalog_gui.model.lakehouse import Partition
from catalog_gui.model.period import Grain, Period
from catalog_gui.model.value import Value
from catalog_gui.model.word_lists.months import DOUBTFUL_MONTHS
from catalog_gui.paths import vocabulary
from catalog_gui.paths.dates import period_in, with_number, within
from catalog_gui.paths.tokens import Name, folder_name, stem

HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_DEEPEST = 64  # Below this level, folders are taken as they are written.
_KEY_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_GRAIN_ABOVE = {"month": Grain.YEAR, "day": Grain.MONTH, "hour": Grain.DAY}
_BELOW = {"year": "month", "quarter": "month", "month": "day", "day": "hour", "date": "hour"}


class Folder(Value, frozen=True):
    path: str = ""
    shape: str = ""  # The words of each name that has any, each followed by "/".
    home: str = ""  # The path down to the first partition.
    partition: Partition = ()
    period: Period | None = None
    firm_period: bool = False  # A file's own date only refines it.
    date_key: str | None = None  # The key of this very folder, if it is a bare part of a date.
    marked: bool = False
    archive_words: str | None = None  # Those of the archive, if no folder with a word lies in between.


ROOT = Folder()


@lru_cache(maxsize=8192)
def folder_at(path: str) -> Folder:
    if not path:
        return ROOT
    above, _, name = path.rpartition("/")
    if above.count("/") < _DEEPEST:
        return _child(folder_at(above), name, path)
    *levels, rest = path.split("/", _DEEPEST)
    top = folder_at("/".join(levels))
    return replace(
        top,
        path=path,
        shape=f"{top.shape}{rest.replace('/', '|')}/",
        home=top.home if top.partition else path,
        date_key=None,
        archive_words=None,
    )


def period_of(text: str, name: Name) -> Period | None:
    for start, end in name.date_spans:
        if period := period_in(text[start:end]):
            return period
    return None


def file_period(folder: Folder, text: str, name: Name) -> Period | None:
    if folder.date_key and folder.period and not name.words:
        number = text.partition(".")[0]
        if len(number) == 2 and number.isdecimal():
            return with_number(folder.period, int(number)) or folder.period
    for start, end in name.date_spans:
        if own := period_in(text[start:end]):
            return own if own.year and not folder.period else within(folder.period, own, folder.firm_period)
    return folder.period


def partition_period(partition: Partition) -> Period | None:
    period = None
    for key, value in partition:
        period = (_keyed_period(period, key, value) if value else None) or period
    return period


@lru_cache(maxsize=4096)
def is_time_key(key: str) -> bool:
    return _last_word(key) in vocabulary.TIME_KEYS or key.lower().endswith("date")


def date_part_of(key: str) -> str | None:
    """`month` for `mm` and `orderMonth`."""
    return vocabulary.DATE_PART_KEYS.get(_last_word(key))


def _last_word(key: str) -> str:
    return str((_KEY_PART.findall(key) or [key])[-1].lower())


def _child(parent: Folder, text: str, path: str) -> Folder:
    if text.find("=") > 0:
        return _keyed_child(parent, text, path)
    name, own_period = _plain_folder(text)
    if parent.date_key == "year" and name.words in DOUBTFUL_MONTHS:
        name, own_period = Name(""), period_in(text, doubtful_months=True)
    words = "" if name.words in vocabulary.RESTING_FOLDERS else name.words
    key, period = None, within(parent.period, own_period, parent.firm_period)
    if not name.words and not name.marked:
        key, period = _date_part(parent, stem(text), own_period) or (None, period)
    if words == parent.archive_words:
        words = ""  # An archive often wraps a folder of its own name.
    partition = _with(parent.partition, key, stem(text)) if key else parent.partition
    return Folder(
        path,
        f"{parent.shape}{words}/" if words else parent.shape,
        parent.home if partition else path,
        partition,
        period,
        parent.firm_period or bool(key and period and period.grain >= Grain.DAY),
        key,
        parent.marked or name.marked or name.words in vocabulary.RESTING_FOLDERS,
        (words or None) if text.endswith("!") else None if words else parent.archive_words,
    )


@lru_cache(maxsize=16384)
def _plain_folder(text: str) -> tuple[Name, Period | None]:
    name = folder_name(text)
    return name, period_of(text, name)


def _date_part(parent: Folder, text: str, own_period: Period | None) -> tuple[str, Period | None] | None:
    """The key and the period of a folder whose name is only a date, or a part of one."""
    below = _BELOW.get(parent.date_key or "")
    if below and parent.period and len(text) <= 2 and text.isdecimal():
        period = with_number(Period(parent.period.year) if below == "month" else parent.period, int(text))
        return (below, period) if period else None
    if own_period is None:
        return None
    period = within(parent.period, own_period, parent.firm_period)
    if own_period.grain >= Grain.DAY:
        spelt_out = own_period.grain is Grain.DAY or str(own_period.year) in text
        return ("date", period) if spelt_out else None
    if own_period.grain is Grain.YEAR:
        return ("year", period) if text == str(own_period) else None
    if own_period.year or parent.date_key in ("year", "quarter"):
        return "quarter" if own_period.grain is Grain.QUARTER else "month", period
    return None


def _keyed_child(parent: Folder, text: str, path: str) -> Folder:
    key, value, words = _key_and_value(text)
    period = _keyed_period(parent.period, key, value) if value else None
    return Folder(
        path,
        parent.shape + words if words else parent.shape,
        parent.home,
        _with(parent.partition, key, value),
        period or parent.period,
        parent.firm_period or period is not None,
        marked=parent.marked,
    )


@lru_cache(maxsize=16384)
def _key_and_value(text: str) -> tuple[str, str | None, str]:
    key, _, value = (stem(text) if text.endswith("!") else text).partition("=")
    key = unquote(key)
    # A table that goes from daily to hourly folders is still one table.
    words = "" if is_time_key(key) else f"{key.lower().replace('/', '')}=/"
    return key, None if value == HIVE_NULL else unquote(value), words


@lru_cache(maxsize=16384)
def _keyed_period(above: Period | None, key: str, value: str) -> Period | None:
    if not is_time_key(key):
        period = None if value.isdecimal() and len(value) != len("20240301") else period_in(value)
        return period if period and period.grain >= Grain.DAY and above is None else None
    part = date_part_of(key)
    if above and len(value) <= 2 and value.isdecimal():
        if part == "quarter":
            return within(above, period_in(f"Q{value}"))
        above = Period(above.year) if above.grain is Grain.QUARTER else above
        return with_number(above, int(value)) if above.grain is _GRAIN_ABOVE.get(part or "") else None
    return within(above, period_in(value), outer_is_firm=True)


def _with(partition: Partition, key: str, value: str | None) -> Partition:
    for earlier, _ in partition:
        if earlier == key:  # Azure writes m= for the month and again for the minute.
            key = f"{key}_{sum(other.startswith(key) for other, _ in partition) + 1}"
            break
    return (*partition, (key, value))
