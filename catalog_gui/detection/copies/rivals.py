"""Which files of a series stand for the same delivery, going by their paths."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache

from catalog_gui.detection.drafts import File
from catalog_gui.model.period import BEFORE_ALL, Period
from catalog_gui.model.sequences import grouped
from catalog_gui.paths import vocabulary
from catalog_gui.paths.partitions import period_of
from catalog_gui.paths.tokens import Kind, Name, file_name, folded, folder_name, pieces

_DOUBTFUL_MARK = re.compile("|".join(sorted(vocabulary.DOUBTFUL_MARKS)))
_FEW = 3  # So few files of one period may differ only in how they spell its date.
_NEWEST_COMPARED = 8  # A `latest` file repeats one of the newest, if any.
_DIGITS_OF_A_VERSION = 2


def rivals_among(files: Sequence[File]) -> Iterator[list[File]]:
    """Sets of files of one period whose paths differ only in marks, compression or being archived."""
    # A name with an id is no copy of another.
    if not [file for file in files if not file.name.has_id]:
        return
    periods = {file.member.period for file in files}
    if len(periods) == len(files):
        return
    for period, alike in grouped(files, _period).items() if len(periods) > 1 else [(periods.pop(), files)]:
        suspects = [file for file in alike if not file.name.has_id]
        if period is None:  # One among unlike names has nothing to be a copy of.
            uses = Counter([file.name.words for file in alike])
            suspects = (
                [file for file in suspects if uses[file.name.words] > 1] if len(uses) < len(alike) else []
            )
        if len(suspects) > 1 and _may_hold_rivals(alike):
            yield from (rivals for rivals in grouped(suspects, _delivery).values() if len(rivals) > 1)


def undated_with_newest(files: Sequence[File]) -> Iterator[list[File]]:
    """Each undated file of a dated series, such as `sales_latest`, after the files that it may repeat."""
    undated = [file for file in files if file.member.period is None and not file.name.has_id]
    if not 0 < len(undated) < len(files):
        return
    dated = sorted(
        [file for file in files if file.member.period], key=lambda file: _period(file) or BEFORE_ALL
    )
    by_words = grouped(dated, lambda file: file.name.words)
    for file in undated:
        if newest := by_words.get(file.name.words, [])[-_NEWEST_COMPARED:]:
            yield [*reversed(newest), file]


def _period(file: File) -> Period | None:
    return file.member.period


def _may_hold_rivals(files: Sequence[File]) -> bool:
    """Spares the many parts of a plain partition a closer look."""
    first = files[0].member.entry
    ending, depth = first.path[-3:], len(first.steps)
    if len(files) <= _FEW and len({file.name.words for file in files}) < len(files):
        return True
    for file in files:
        entry, name, folder = file.member.entry, file.name, file.folder
        if name.marked or folder.marked or entry.path[-3:] != ending or len(entry.steps) != depth:
            return True
    wordings = ({file.name.words for file in files}, {file.folder.shape for file in files})
    return any(len(texts) > 1 and any(map(may_be_marked, texts)) for texts in wordings)


@lru_cache(maxsize=4096)
def may_be_marked(words: str) -> bool:
    return _DOUBTFUL_MARK.search(words) is not None


def _delivery(file: File) -> Hashable:
    *folders, text = file.path.split("/")
    period = file.member.period
    folders = [each for each in folders if folder_name(each).words not in vocabulary.RESTING_FOLDERS]
    own = _unmarked(text, file_name(text), period)
    rest = [_unmarked(each, folder_name(each), period, is_folder=True) for each in folders]
    if rest and folders[-1].endswith("!") and rest[-1] == own:  # `orders.zip!/orders.csv`
        rest.pop()
    return file.table.sheet if file.among_sheets else None, own, *filter(None, rest)


def _unmarked(text: str, name: Name, period: Period | None, is_folder: bool = False) -> str:
    if "=" in text:
        return text
    # The numbers of the date go once each, so that a counter beside them stays.
    figures = re.findall(r"\d+", str(period or ""))
    of_date = (
        ["".join(figures), *figures] if period_of(text, name) or (is_folder and text.isdecimal()) else []
    )
    kept = ""
    after_mark = False
    for piece in pieces(text, is_folder):
        word = folded(text[piece.start : piece.end])
        if piece.kind is Kind.NUMBER:
            # Hive's `000000_0_copy_1` is a new file, and `V001` is a counter.
            is_version = (
                after_mark
                and len(word) <= _DIGITS_OF_A_VERSION
                and (is_folder or name.words or period_of(text, name))
            )
            if word.zfill(2) in of_date and not is_version:
                of_date.remove(word.zfill(2))
                of_date = [] if len(word) > len(figures[0]) else of_date
            elif not is_version:
                kept += f"{word} "
        elif piece.kind is Kind.MONTH:
            kept += "" if period and period.month else word  # Without a year, a month makes no period.
        elif piece.kind is Kind.ID or (piece.kind is Kind.WORD and word not in vocabulary.DOUBTFUL_MARKS):
            kept += word
        after_mark = piece.kind is Kind.MARK
    return kept
