"""What one name in a path says: its words, and what varies around them.

Nothing here depends on which digits a name has, so each name is first reduced to a skeleton in which
all digits are 0. A million names have few skeletons, and each is taken apart once.
"""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache

from catalog_gui.detection import vocabulary
from catalog_gui.detection.blanking import (
    ID,
    LONG_ID,
    SUFFIX,
    SUFFIXES,
    UNIT,
    VERSION,
    blanked,
    without_hashes,
)
from catalog_gui.detection.housekeeping import name_reason
from catalog_gui.model.value import Value


class Kind(Enum):
    WORD = "word"
    NUMBER = "number"
    MONTH = "month"
    MARK = "mark"
    GENERIC = "generic"
    ID = "id"  # A UUID, a hash, a region, a locale or the value after `=`.
    UNIT = "unit"  # Letters that belong to a number: the T of a time, the Q of a quarter.
    SUFFIX = "suffix"


class Piece(Value, frozen=True):
    kind: Kind
    start: int
    end: int


class Name(Value, frozen=True):
    words: str  # Those left once what varies is dropped, in lower case and run together.
    date_spans: tuple[tuple[int, int], ...] = ()  # Where a date may be.
    marked: bool = False  # As a version or a copy.
    has_month: bool = False
    has_id: bool = False
    housekeeping: str | None = None


_ZEROED = bytes.maketrans(b"123456789", b"000000000")
_PIECE = re.compile(
    r"0+|\x01+|\x02+|\x03+|\x04+|(?<=[A-Za-z])(?:\+\+|[+#](?=\x03|$))"  # As in C++, C# and A+.
    r"|[A-ZÀ-Þ]+(?![a-zß-ÿ\u0300-\u036f])"
    r"|[A-ZÀ-Þ]?(?:[^\W\d_A-ZÀ-Þ]|[\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e])+|[A-ZÀ-Þ]"
)
_KINDS = {
    **dict.fromkeys(vocabulary.GENERIC_WORDS, Kind.GENERIC),
    **dict.fromkeys(vocabulary.MARKS, Kind.MARK),
    **dict.fromkeys(vocabulary.MONTHS, Kind.MONTH),
}
_BLANKS = {"0": Kind.NUMBER, ID: Kind.ID, UNIT: Kind.UNIT, SUFFIX: Kind.SUFFIX, VERSION: Kind.MARK}
_MAY_BE_DATE = re.compile(r"(?<!0)(?:0000(?:00)?|0{8,})(?!0)|00\.00\.00|\x02")
_PLAIN = re.compile(r"([A-Z]?[a-z]++(?:[-_ ][A-Z]?[a-z]++)*+)\.(?:csv|json|jsonl|parquet|xml|xlsx|txt)")
_SEPARATORS = re.compile("[-_ ]")
_ID_OF_LETTERS = re.compile(rf"[a-f]{{8}}|[a-zA-Z]{{{LONG_ID}}}|(?:th|st|al)(?:us|europe|asia)")
_TELLING_WORDS = _KINDS.keys() | vocabulary.LANGUAGES
_HIVE_WRITE = re.compile(r"(?:base|delta)_0{7}[_0v]*")


def skeleton(name: str) -> str:
    return name.encode().translate(_ZEROED).decode()


def file_name(name: str) -> Name:
    return _file_name(name.encode().translate(_ZEROED))


@lru_cache(maxsize=16384)
def _file_name(zeroed: bytes) -> Name:
    text = zeroed.decode()
    return ("0" not in text and _plain_words(text)) or _describe(without_hashes(text), False)


def _plain_words(text: str) -> Name | None:
    """A short cut for names such as `north_west.csv`, which no two files share and no cache helps with."""
    if plain := _PLAIN.fullmatch(text):
        words = _SEPARATORS.split(plain[1].lower())
        if _TELLING_WORDS.isdisjoint(words) and not _ID_OF_LETTERS.search(plain[1]):
            return Name("".join(words), housekeeping=name_reason(text))
    return None


@lru_cache(maxsize=4096)
def folder_name(name: str) -> Name:
    zeroed = skeleton(name)
    return Name("") if _HIVE_WRITE.fullmatch(zeroed) else _describe(without_hashes(zeroed), True)


def pieces(name: str, is_folder: bool = False) -> tuple[Piece, ...]:
    """The name's pieces in order. What lies between them is separators."""
    return _skeleton_pieces(skeleton(name), is_folder)


@lru_cache(maxsize=1024)
def _skeleton_pieces(zeroed: str, is_folder: bool) -> tuple[Piece, ...]:
    return tuple(_pieces(blanked(without_hashes(zeroed)), is_folder))


def words_of(name: str, is_folder: bool = False) -> list[str]:
    found = pieces(name, is_folder)
    return [folded(name[piece.start : piece.end]) for piece in found if piece.kind is Kind.WORD]


def with_ids_elided(name: str) -> str:
    """`part-00005-….parquet` for a name with a UUID or a long hash."""
    for piece in reversed(pieces(name)):
        if piece.kind is Kind.ID and piece.end - piece.start >= LONG_ID:
            name = f"{name[: piece.start]}…{name[piece.end :]}"
    return name


def stem(name: str) -> str:
    """The name without its format, compression and archive suffixes."""
    return SUFFIXES.sub("", name) or name


def format_suffix(path: str) -> str:
    """`csv` for `a.csv` and `a.CSV.gz`. Empty where the name has no suffix of a known format."""
    suffixes = path.rpartition("/")[2].lower().split(".")[1:]
    return next((suffix for suffix in reversed(suffixes) if suffix in vocabulary.FORMAT_SUFFIXES), "")


def folded(word: str) -> str:
    # macOS stores an accent apart from its letter.
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word).lower()


def _pieces(rest: str, is_folder: bool) -> Iterator[Piece]:
    previous = ""
    for found in _PIECE.finditer(rest):
        text = folded(found[0])
        kind = _BLANKS.get(text[0]) or _KINDS.get(text, Kind.WORD)
        if text == "of" and previous == "copy":
            kind = Kind.MARK
        elif is_folder and kind is Kind.GENERIC:
            kind = Kind.WORD
        previous = text
        yield Piece(kind, *found.span())


@lru_cache(maxsize=16384)
def _describe(zeroed: str, is_folder: bool) -> Name:
    rest = blanked(zeroed)
    words, marked, has_month = "", False, False
    runs: list[list[Piece]] = [[]]  # A date never runs across an id.
    for piece in _pieces(rest, is_folder):
        kind = piece.kind
        if kind is Kind.WORD:
            words += rest[piece.start : piece.end]
        elif kind is Kind.ID:
            runs.append([])
        elif kind is Kind.MARK:
            marked = True
        elif kind is not Kind.GENERIC and kind is not Kind.SUFFIX:
            has_month = has_month or kind is Kind.MONTH
            runs[-1].append(piece)
    spans = [(run[0].start, run[-1].end) for run in runs if run]
    return Name(
        folded(words),
        tuple(span for span in spans if has_month or _MAY_BE_DATE.search(rest, *span)),
        marked,
        has_month,
        len(runs) > 1,
        name_reason(zeroed),
    )
