"""How the window words a dataset's facts."""

import os
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta

from catalog_gui.formats.known import FORMATS
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.files import FailureKind
from catalog_gui.model.notes import Note
from catalog_gui.model.period import Grain
from catalog_gui.model.settings import Strategy
from catalog_gui.model.wording import counted

# What needs a look comes first, and harmless markers last.
KIND_TITLES = {
    FailureKind.UNREADABLE: "Unreadable",
    FailureKind.UNSUPPORTED: "Unsupported data",
    FailureKind.NOT_DATA: "Not data",
    FailureKind.FILTERED: "Filtered out",
    FailureKind.HOUSEKEEPING: "Housekeeping",
}
STRATEGIES: dict[Strategy, tuple[str, str]] = {
    "auto": ("Automatic", "Series, partitions and look-alike files, as you would group them after a look."),
    "folders": ("Folders", "A folder of files is one dataset, whatever the files hold."),
    "parts": ("Parts", "Files in one folder whose names have the same length are parts of one dataset."),
    "similarity": ("Similarity", "Files and partitions merge when most of them have similar columns."),
}
_LONGEST_SENTENCE = 400
_AGE_UNITS = (("year", 365.25), ("month", 30.44), ("day", 1))
_DIGITS = re.compile(r"\d+")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def joined(parts: Iterable[str]) -> str:
    return "  ·  ".join(part for part in parts if part)


def shortened(sentence: str) -> str:
    """To a few lines, whatever names it quotes."""
    return sentence if len(sentence) <= _LONGEST_SENTENCE else f"{sentence[:_LONGEST_SENTENCE]}…"


def natural_key(text: str) -> str:
    """Sorts week 2 before week 10."""
    return _DIGITS.sub(lambda digits: digits[0].zfill(20), text.casefold())


def root_text(root: str) -> str:
    home = os.path.expanduser("~")
    return f"~{root.removeprefix(home)}" if root.startswith(f"{home}/") else root


def file_count(dataset: Dataset) -> int:
    """Only a workbook can be a member twice, and counting the others' paths is slow."""
    return len(dataset.files) if dataset.sheet else len(dataset.members)


def kind_text(dataset: Dataset) -> str:
    """Under its name, which a list may have cut short."""
    kind = f"{dataset.name}\n{FORMATS[dataset.format].title} dataset"
    return f"{kind}, a copy of another dataset" if dataset.copy_of else kind


def none_found(what: str, unstudied: int, step: str = "studied") -> str:
    """An empty list is no all-clear before the rows were read."""
    if unstudied:
        return (
            f"{counted(unstudied, 'dataset has', 'datasets have')} yet to be {step}, so no {what} is known."
        )
    return f"No {what} was found."


def rows_text(count: int | None, estimate: int | None) -> str:
    if count is not None:
        return f"{count:,}"
    return "" if estimate is None else f"~{round(estimate, 2 - len(str(estimate))):,}"


def share_text(part: float, whole: float = 1) -> str:
    """Never 0% for some, nor 100% for most."""
    share = 100 * part / whole if whole else 0
    return "<1%" if 0 < share < 1 else ">99%" if 99 < share < 100 else f"{share:.0f}%"


def period_text(dataset: Dataset, *, hours: bool = True) -> str:
    period = dataset.period
    if period is None:
        return ""
    ends = (str(end if hours else end.at(Grain.DAY)) for end in (period.first, period.last))
    return " to ".join(dict.fromkeys(ends))


def stamp_text(stamp: int, spelling: str = "%Y-%m-%d") -> str:
    return f"{_local(_EPOCH + timedelta(seconds=stamp // 10**9)):{spelling}}" if stamp else ""


def age_text(stamp: int, now: int) -> str:
    """In the largest unit of which two have passed. Both are in nanoseconds."""
    days = (now - stamp) // 10**9 / timedelta(days=1).total_seconds()
    unit, length = next((each for each in _AGE_UNITS if days >= 2 * each[1]), _AGE_UNITS[-1])
    return "" if not stamp else "today" if days < 1 else counted(int(days / length), unit)


def time_text(iso: str) -> str:
    return f"{_local(datetime.fromisoformat(iso)):%Y-%m-%d at %H:%M}"


def signature(note: Note) -> str:
    return f"{note.author}, {time_text(note.time)}"


def time_left_text(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(1, round(seconds))} s left"
    if seconds < 90 * 60:
        return f"about {round(seconds / 60)} min left"
    return f"about {counted(round(seconds / 3600), 'hour')} left"


def tags_from(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(tag.strip() for tag in text.split(",") if tag.strip()))


def _local(moment: datetime) -> datetime:
    try:
        return moment.astimezone()
    except (OSError, OverflowError):  # Windows knows no local time before 1970.
        return moment


def holds_words(text: str, words: Sequence[str]) -> bool:
    folded = text.casefold()
    return all(word in folded for word in words)
