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
_START, _END = r"(?<![^\W_])", r"(?![^\W_])"
_HEX = "[0a-fA-F]"
_COMPASS = "(?:north|south|east|west|central){1,2}"
_SUFFIXES = "|".join(sorted(vocabulary.FORMAT_SUFFIXES | vocabulary.PACKING_SUFFIXES))
# Each kind is blanked with a character of its own, of the same length, so that positions hold.
_ID, _UNIT, _SUFFIX, _VERSION = "\x01", "\x02", "\x03", "\x04"

_UUID = re.compile(rf"{_HEX}{{8}}([-_]){_HEX}{{4}}\1{_HEX}{{4}}\1{_HEX}{{4}}\1{_HEX}{{12}}")
LONG_ID = 16
_LONG_TOKEN = re.compile(rf"(?<![0a-zA-Z])(?:[0a-zA-Z]{{{LONG_ID},}}+|[0a-fA-F]{{7,}}+){_END}")
_HEX_RUN = re.compile("[0a-f]+|[0A-F]+")
_SPEAKABLE = re.compile(
    "(?:[A-Z]|(?<![a-zA-Z]))(?=[a-z]{2})(?:[b-df-hj-np-tv-xz]{0,3}+[aeiouy]{1,2}+)++[b-df-hj-np-tv-xz]{0,3}+(?![a-z])"
    "|0{4,}|(?:[B-DF-HJ-NP-TV-XZ]{1,2}[AEIOUY]){3,}"
)
_SWITCH = re.compile("[a-z][A-Z]|0[a-zA-Z]")
_NO_HASH = re.compile(
    r"[a-f]+(?:(?:00){2,7})|[a-f]{0,7}|0*(?:dec|feb)0*|(?=.{7}$)(?:[a-f]+0+|0+[a-f]+)", re.I
)
_DATE_AND_LETTER = re.compile(r"0{8}[a-f]", re.I)
_SUFFIX_RUN = re.compile(rf"\.(?:{_SUFFIXES})(?![^\W\d_])|!$", re.I)
_VALUE = re.compile(rf"(?<==)[^{_SUFFIX}&,=]*[^\W\d_][^{_SUFFIX}&,=]*")
_IDS = re.compile(
    rf"{_START}(?:0{{8}}_0{{6}}_0{{5}}_[a-z0]{{5}}|c000|pane-0+(?:-last)?|(?<=[-_ ])[A-P]00"
    rf"|(?:us|eu|ap|sa|ca|me|af|il|cn|mx|europe|asia|australia|(?:north|south)america)(?:-gov)?-{_COMPASS}-?0+"
    rf"|{_COMPASS}(?:us|europe|asia)0?|(?:{'|'.join(sorted(vocabulary.LANGUAGES))})[-_][A-Z]{{2}}"
    rf"|(?<=part-)[mr](?=-0)|(?<=part[-_])(?=0*[a-f]+0|0+[a-f])[0a-f]+){_END}"
    r"|^run-.*0{13}(?:-0+)?(?=-part-)|(?<=part-)block-0+-r"
    rf"|(?<=LOAD)[0A-F]{{8}}{_END}|(?<=[a-zA-Z])0{{7}}[a-fA-F]{_END}"
)
_WORD_START = r"(?:(?<![^\W\d_])|(?<=[a-z])(?=[A-Z]))"
_UNITS = re.compile(
    r"(?<=0)(?:[Tt](?=00)|[QM](?=0)|[-_ ](?:to|at)[-_ ](?=0)|[年月日]"
    r"|(?:[ZzQh]|(?<=0000)s|(?<=h00)m|(?<=m00)s|[-_ ]?(?:UTC|GMT|[AP]M|[ap]m))(?![^\W\d_]))"
    rf"|{_WORD_START}(?i:[qh](?=0(?!0))|q(?=0{{5}}(?!0))|[fc]y(?=[-_ ]?00)|w(?=00(?!0))"
    r"|(?:week|wk|kw)(?=[-_ ]?00?(?!0)))|^(?:scheduled|manual|backfill)(?=__0000)"
)
_ORDINAL = re.compile(r"(?<=0)(?:st|nd|rd|th|er)(?![a-z])")
_LAST_WORD = re.compile(r"([^\W\d_]+)[-_. ]?00?$")
_VERSIONS = re.compile(rf"{_WORD_START}(?i:v|(?:ver|version|rev)[-_. ]?)(?=0)|\((?=00?\))")
_PIECE = re.compile(
    r"0+|\x01+|\x02+|\x03+|\x04+|[A-ZÀ-Þ]+(?![a-zß-ÿ\u0300-\u036f])"
    r"|[A-ZÀ-Þ]?(?:[^\W\d_A-ZÀ-Þ]|[\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e])+|[A-ZÀ-Þ]"
)
_KINDS = {
    **dict.fromkeys(vocabulary.GENERIC_WORDS, Kind.GENERIC),
    **dict.fromkeys(vocabulary.MARKS, Kind.MARK),
    **dict.fromkeys(vocabulary.MONTHS, Kind.MONTH),
}
_BLANKS = {"0": Kind.NUMBER, _ID: Kind.ID, _UNIT: Kind.UNIT, _SUFFIX: Kind.SUFFIX, _VERSION: Kind.MARK}
_MAY_BE_DATE = re.compile(r"(?<!0)(?:0000(?:00)?|0{8,})(?!0)|00\.00\.00|\x02")
_PLAIN = re.compile(r"([A-Z]?[a-z]++(?:[-_ ][A-Z]?[a-z]++)*+)\.(?:csv|json|jsonl|parquet|xml|xlsx|txt)")
_SEPARATORS = re.compile("[-_ ]")
_ID_OF_LETTERS = re.compile(rf"[a-f]{{8}}|[a-zA-Z]{{{LONG_ID}}}|(?:th|st|al)(?:us|europe|asia)")
_HIVE_WRITE = re.compile(r"(?:base|delta)_0{7}[_0v]*")


def skeleton(name: str) -> str:
    return name.encode().translate(_ZEROED).decode()


def file_name(name: str) -> Name:
    return _file_name(name.encode().translate(_ZEROED))


@lru_cache(maxsize=16384)
def _file_name(zeroed: bytes) -> Name:
    text = zeroed.decode()
    return _plain_words(text) or _describe(_without_hashes(text), False)


def _plain_words(text: str) -> Name | None:
    """A short cut for names such as `north_west.csv`, which no two files share and no cache helps with."""
    if plain := _PLAIN.fullmatch(text):
        words = _SEPARATORS.split(plain[1].lower())
        if _KINDS.keys().isdisjoint(words) and not _ID_OF_LETTERS.search(plain[1]):
            return Name("".join(words), housekeeping=name_reason(text))
    return None


@lru_cache(maxsize=4096)
def folder_name(name: str) -> Name:
    zeroed = skeleton(name)
    return Name("") if _HIVE_WRITE.fullmatch(zeroed) else _describe(_without_hashes(zeroed), True)


def pieces(name: str, is_folder: bool = False) -> tuple[Piece, ...]:
    """The name's pieces in order. What lies between them is separators."""
    return _skeleton_pieces(skeleton(name), is_folder)


@lru_cache(maxsize=1024)
def _skeleton_pieces(zeroed: str, is_folder: bool) -> tuple[Piece, ...]:
    return tuple(_pieces(_blanked(_without_hashes(zeroed)), is_folder))


def words_of(name: str, is_folder: bool = False) -> list[str]:
    found = pieces(name, is_folder)
    return [folded(name[piece.start : piece.end]) for piece in found if piece.kind is Kind.WORD]


def stem(name: str) -> str:
    """The name without its format, compression and archive suffixes."""
    return _SUFFIX_RUN.sub("", name) or name


def format_suffix(path: str) -> str:
    """`csv` for `a.csv` and `a.CSV.gz`. Empty where the name has no suffix of a known format."""
    suffixes = path.rpartition("/")[2].lower().split(".")[1:]
    return next((suffix for suffix in reversed(suffixes) if suffix in vocabulary.FORMAT_SUFFIXES), "")


def folded(word: str) -> str:
    # macOS stores an accent apart from its letter.
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word).lower()


def _without_hashes(zeroed: str) -> str:
    if len(zeroed) >= 36 and (zeroed.count("-") > 3 or zeroed.count("_") > 3):
        zeroed = _UUID.sub(_ID * 36, zeroed)
    return _LONG_TOKEN.sub(_blank_if_random, zeroed)


def _blank_if_random(found: re.Match[str]) -> str:
    """Hashes, and ids so scrambled that one name is proof enough."""
    text = found[0]
    if text.isdecimal():
        return text
    if _HEX_RUN.fullmatch(text):
        if _DATE_AND_LETTER.fullmatch(text):
            return text[:-1] + _ID
        return text if _NO_HASH.fullmatch(text) else _ID * len(text)
    if len(text) < LONG_ID or "0" * 6 in text:
        return text
    if len(_SWITCH.findall(text)) < 2:
        return text
    return _ID * len(text) if 2 * len(_SPEAKABLE.sub("", text)) > len(text) else text


def _blanked(text: str) -> str:
    text = _SUFFIX_RUN.sub(lambda found: _SUFFIX * len(found[0]), text)
    if "=" in text:
        text = _VALUE.sub(lambda found: _ID * len(found[0]), text)
    text = _IDS.sub(lambda found: _ID * len(found[0]), text)
    if "0" in text:
        text = _UNITS.sub(lambda found: _UNIT * len(found[0]), text)
        text = _VERSIONS.sub(lambda found: _VERSION * len(found[0]), text)
        text = _ORDINAL.sub(_blank_ordinal_of_a_day, text)
    return text


def _blank_ordinal_of_a_day(found: re.Match[str]) -> str:
    before = _LAST_WORD.findall(found.string, 0, found.start())
    after = _PIECE.findall(found.string, found.end())[:1]
    return _UNIT * 2 if any(folded(word) in vocabulary.MONTHS for word in before + after) else found[0]


def _pieces(blanked: str, is_folder: bool) -> Iterator[Piece]:
    previous = ""
    for found in _PIECE.finditer(blanked):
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
    blanked = _blanked(zeroed)
    words, marked, has_month = "", False, False
    runs: list[list[Piece]] = [[]]  # A date never runs across an id.
    for piece in _pieces(blanked, is_folder):
        kind = piece.kind
        if kind is Kind.WORD:
            words += blanked[piece.start : piece.end]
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
        tuple(span for span in spans if has_month or _MAY_BE_DATE.search(blanked, *span)),
        marked,
        has_month,
        len(runs) > 1,
        name_reason(zeroed),
    )
