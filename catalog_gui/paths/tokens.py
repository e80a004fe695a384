"""What one name in a path says: its words, and what varies around them.

Nothing here depends on which digits a name has, so each name is first reduced to a skeleton in which
all digits are 0. A million names have few skeletons, and each is taken apart once.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator
from enum import StrEnum
from functools import lru_cache
from itertools import product

from catalog_gui.formats.known import FORMAT_SUFFIXES
from catalog_gui.model.value import Value
from catalog_gui.model.word_lists.months import MONTHS
from catalog_gui.paths import vocabulary
from catalog_gui.paths.housekeeping import name_reason

LONG_ID = 16


def _any(words: frozenset[str]) -> str:
    return "|".join(sorted(words))


_START, _END = r"(?<![^\W_])", r"(?![^\W_])"
_WORD_START, _WORD_END = r"(?:(?<![^\W\d_])|(?<=[a-z])(?=[A-Z]))", r"(?![^\W\d_])"

_HEX = "[0a-fA-F]"
_UUID = re.compile(rf"{_HEX}{{8}}([-_]){_HEX}{{4}}\1{_HEX}{{4}}\1{_HEX}{{4}}\1{_HEX}{{12}}")
_LONG_TOKEN = re.compile(rf"(?<![0a-zA-Z])(?:[0a-zA-Z]{{{LONG_ID},}}+|{_HEX}{{7,}}+){_END}")
_HEX_RUN = re.compile("[0a-f]+|[0A-F]+")
# Hexadecimal by chance: `de20240301`, `defaced`, `01dec2024`.
_NO_HASH = re.compile(r"[a-f]+(?:00){2,7}|[a-f]{7}|0*(?:dec|feb)0*|(?=.{7}$)(?:[a-f]+0+|0+[a-f]+)", re.I)
_DATE_AND_LETTER = re.compile(r"0{8}[a-f]", re.I)
_CONSONANTS = "[b-df-hj-np-tv-xz]{0,3}+"
_SYLLABLE_IN_CAPITALS = "[B-DF-HJ-NP-TV-XZ][B-DF-HJ-NP-TV-XZ]?+[AEIOUY]"
# A branch that begins with one character, and not with a repeat, is passed over much faster.
_SPEAKABLE = re.compile(
    rf"(?:[A-Z]|(?<![a-zA-Z]))(?=[a-z][a-z])(?:{_CONSONANTS}[aeiouy]{{1,2}}+)++{_CONSONANTS}(?![a-z])"
    f"|0000+|{_SYLLABLE_IN_CAPITALS}(?:{_SYLLABLE_IN_CAPITALS}){{2,}}"
)
_TWO_SWITCHES = re.compile("(?>.*?(?:[a-z][A-Z]|0[a-zA-Z])){2}")

# For names and for skeletons, where `bz2` is `bz0`. There is none in `dbo.zip_codes`.
_SUFFIX_WORDS = re.sub(r"\d", r"\\d", _any(FORMAT_SUFFIXES | vocabulary.PACKING_SUFFIXES))
SUFFIXES = re.compile(rf"\.(?:{_SUFFIX_WORDS}){_WORD_END}(?!_(?!part)[^\W\d_]{{3}})|!$", re.I)
_IN_A_VALUE = f"(?:(?!{SUFFIXES.pattern})[^&,=])"
_VALUE = re.compile(rf"(?<==){_IN_A_VALUE}*[^\W\d_]{_IN_A_VALUE}*", re.I)

_POINTS, _AZURE_AREAS = ("north", "south", "east", "west", "central"), ("us", "europe", "asia")
_COMPASS = f"(?:{'|'.join(_POINTS)}){{1,2}}"
_WHOLE_IDS = (
    "0{8}_0{6}_0{5}_[a-z0]{5}",  # Trino's and Athena's query id
    "c000",  # Spark's file counter
    "(?<=part-)(?:[mr](?=-0)|block-0+-r)",  # MapReduce's task
    "^run-.*0{13}(?:-0+)?(?=-part-)",  # Glue's job run
    "pane-0+(?:-last)?",  # Beam's window
    "(?<=part[-_])(?=0*[a-f]+0|0+[a-f])[0a-f]+",  # A short hexadecimal counter
    "(?<=[-_ ])[A-P]00",  # A well on a plate
)
_REGIONS = (
    rf"(?:{_any(vocabulary.CLOUD_AREAS)})(?:-gov)?[-_]{_COMPASS}[-_]?0+[a-f]?",
    rf"{_COMPASS}(?:{'|'.join(_AZURE_AREAS)})0?",
)
_LOCALES = (
    rf"(?:{_any(vocabulary.LANGUAGES)})[-_][A-Z]{{2}}",
    _any(vocabulary.LOWER_CASE_LOCALES).replace("-", "[-_]"),
)
_COUNTER_ENDS = "(?<=LOAD)[0A-F]{8}|(?<=[a-zA-Z])0{7}[a-fA-F]|(?<=000)[a-f]0?"
_IDS = re.compile(rf"(?:{_START}(?:{'|'.join(_WHOLE_IDS + _REGIONS + _LOCALES)})|{_COUNTER_ENDS}){_END}")
_PLACES = re.compile(f"(?P<region>{'|'.join(_REGIONS)})|(?P<locale>{'|'.join(_LOCALES)})")

_WEEKDAY = rf"(?i:{_any(vocabulary.WEEKDAYS)}){_WORD_END}"
_AFTER_A_NUMBER = (
    "[Tt](?=00)|[QM](?=0)|[-_ ](?:to|at)[-_ ](?=0)|[年月日]|%0[Aa](?=00)",
    " de (?=[a-zç]+ de 0000)",
    rf"(?:[ZzQh]|(?<=00)s|(?<=h00)m|[-_ ]?(?:[AP]M|[ap]m|{_any(vocabulary.TIME_ZONES).upper()})){_WORD_END}",
    rf"(?:(?<=0{{8}})|(?<=00[-_.]00))[-_ ]{_WEEKDAY}",
)
_BEFORE_A_NUMBER = (
    "(?i:[qh](?=0(?!0))|q(?=0{5}(?!0))|[fc]y(?=[-_ ]?00)|w(?=00(?!0))|(?:week|wk|kw)(?=[-_ ]?00?(?!0)))",
    rf"{_WEEKDAY}(?=[-_, ]+(?:0{{8}}|0000[-_.]00[-_.]00|00?[-_. ].+0000))",
    rf"(?i:{_any(vocabulary.QUARTER_WORDS)})(?=[-_ ]?0(?!0))|(?<=[a-z] )de(?= 0000)",
    "^(?:scheduled|manual|backfill)(?=__0000)",  # Airflow's run
)
_NUMBER_AHEAD = "(?=[a-zA-Z]{1,9}+[-_, ]*+0)"  # Spares most letters all the tries.
_UNITS = re.compile(
    f"(?<=0)(?:{'|'.join(_AFTER_A_NUMBER)})|{_NUMBER_AHEAD}{_WORD_START}(?:{'|'.join(_BEFORE_A_NUMBER)})"
)
_VERSIONS = re.compile(rf"(?=[vVrR]){_WORD_START}(?i:v|(?:ver|version|rev)[-_. ]?)(?=0)|\((?=00?\))")
_ORDINAL = re.compile(r"(?<=0)(?:st|nd|rd|th|er)(?![a-z])")
_LETTERS = re.compile(r"[^\W\d_]+")
_REACH_OF_AN_ORDINAL = 14
_UUID_LENGTH, _UUID_GAPS = 36, 4


class Kind(StrEnum):
    WORD = "word"
    NUMBER = "number"
    MONTH = "month"
    MARK = "mark"
    GENERIC = "generic"
    ID = "id"  # A UUID, a hash, a region, a locale or the value after `=`.
    UNIT = "unit"  # Letters that belong to a number: the T of a time, the Q of a quarter.
    SUFFIX = "suffix"
    # Only whole paths have these.
    PARTITION = "partition"
    SIGN = "sign"


class Piece(Value, frozen=True):
    kind: Kind
    start: int
    end: int


class Name(Value, frozen=True):
    words: str  # Those left once what varies is dropped, in lower case and run together.
    is_bare: bool = False  # It is only its words and a suffix, as `oslo.csv` is.
    date_spans: tuple[tuple[int, int], ...] = ()  # Where a date may be.
    marked: bool = False  # As a version or a copy.
    has_month: bool = False
    has_id: bool = False
    housekeeping: str | None = None


_ZEROED = bytes.maketrans(b"123456789", b"000000000")
_ZERO = ord("0")
_PIECE = re.compile(
    r"0+|(?<=[A-Za-z])(?:\+\+|[+#]$)"  # As in C++, C# and A+.
    r"|[A-ZÀ-Þ]+(?![a-zß-ÿ\u0300-\u036f])"
    r"|[A-ZÀ-Þ]?(?:[^\W\d_A-ZÀ-Þ]|[\u0300-\u036f\u0900-\u0dff\u0e31-\u0e4e])+|[A-ZÀ-Þ]"
)
_KINDS = {
    **dict.fromkeys(vocabulary.GENERIC_WORDS, Kind.GENERIC),
    **dict.fromkeys(vocabulary.MARKS, Kind.MARK),
    **dict.fromkeys(MONTHS, Kind.MONTH),
}
_MAY_BE_DATE = re.compile(r"(?<!0)(?:0000(?:00)?|0{8,})(?!0)|00\.00\.00")
_PLAIN_WORD = f"(?![a-fA-F]{{8}})[A-Z]?+[a-z]{{1,{LONG_ID - 2}}}+"
_PLAIN_SUFFIXES = frozenset({"csv", "json", "jsonl", "parquet", "txt", "xlsx", "xml"})
_PLAIN = re.compile(rf"({_PLAIN_WORD}(?:[-_ ]{_PLAIN_WORD})*+)\.(?:{_any(_PLAIN_SUFFIXES)})")
_SEPARATORS = re.compile("[-_ ]")
_TELLING_WORDS = {
    *_KINDS,
    *vocabulary.LANGUAGES,
    *(name.partition(".")[0] for name in vocabulary.HOUSEKEEPING_NAMES),
    *map("".join, product(("", *_POINTS), _POINTS, _AZURE_AREAS)),
}
_HIVE_WRITE = re.compile(r"(?:base|delta)_0{7}[_0v]*")


def skeleton(name: str) -> str:
    return name.encode().translate(_ZEROED).decode()


def file_name(name: str) -> Name:
    zeroed = name.encode().translate(_ZEROED)
    if _ZERO not in zeroed and (words := _plain_words(name)):
        return Name(words, name.startswith(words))
    return _file_name(zeroed)


@lru_cache(maxsize=2048)  # Paths come in order. A larger cache makes each miss slower.
def _file_name(zeroed: bytes) -> Name:
    return _describe(_cut_at_hashes(zeroed.decode()), False)


def _plain_words(text: str) -> str | None:
    """A short cut for names such as `north_west.csv`, which no two files share and no cache helps with."""
    if plain := _PLAIN.fullmatch(text):
        lowered = plain[1].lower()
        if lowered.isalpha():
            return None if lowered in _TELLING_WORDS else lowered
        words = _SEPARATORS.split(lowered)
        return "".join(words) if _TELLING_WORDS.isdisjoint(words) else None
    return None


@lru_cache(maxsize=4096)
def folder_name(name: str) -> Name:
    if name.isalpha() and (words := _plain_words(f"{name}.csv")):
        return Name(words, housekeeping=name_reason(name))
    zeroed = skeleton(name)
    return Name("") if _HIVE_WRITE.fullmatch(zeroed) else _describe(_cut_at_hashes(zeroed), True)


def pieces(name: str, is_folder: bool = False) -> tuple[Piece, ...]:
    """The name's pieces in order. What lies between them is separators."""
    return _skeleton_pieces(skeleton(name), is_folder)


@lru_cache(maxsize=1024)
def _skeleton_pieces(zeroed: str, is_folder: bool) -> tuple[Piece, ...]:
    if not is_folder and _plain_words(zeroed):
        dot = zeroed.index(".")
        words = (Piece(Kind.WORD, *found.span()) for found in _LETTERS.finditer(zeroed, 0, dot))
        return *words, Piece(Kind.SUFFIX, dot, len(zeroed))
    return _pieces_around_hashes(_cut_at_hashes(zeroed), is_folder)


def spelt_words(name: str, is_folder: bool = False) -> list[str]:
    return [name[piece.start : piece.end] for piece in pieces(name, is_folder) if piece.kind is Kind.WORD]


def kind_of_place(id: str) -> str | None:
    """`region` for the id `eu-west-1`, and `locale` for `de_DE`."""
    found = _PLACES.fullmatch(skeleton(id))
    return found.lastgroup if found else None


def is_one_word(name: str) -> bool:
    """A quick test for a file's name such as `oslo.csv`."""
    word = name.rpartition(".")[0]
    return word.isalpha() and (word.islower() or word.istitle() or word.isupper())


def words_of(name: str, is_folder: bool = False) -> list[str]:
    return list(map(folded, spelt_words(name, is_folder)))


def with_ids_elided(name: str) -> str:
    """`part-00005-….parquet` for a name with a UUID or a long hash."""
    for piece in reversed(pieces(name)):
        if piece.kind is Kind.ID and piece.end - piece.start >= LONG_ID:
            name = f"{name[: piece.start]}…{name[piece.end :]}"
    return name


def stem(name: str) -> str:
    """The name without its format, compression and archive suffixes."""
    start, _, suffix = name.partition(".")
    if start and suffix in _PLAIN_SUFFIXES:
        return start
    return SUFFIXES.sub("", name) or name


def format_suffix(path: str) -> str:
    """`csv` for `a.csv` and `a.CSV.gz`. Empty where the name has no suffix of a known format."""
    suffixes = path.rpartition("/")[2].lower().split(".")[1:]
    return next((suffix for suffix in reversed(suffixes) if suffix in FORMAT_SUFFIXES), "")


def folded(word: str) -> str:
    # macOS stores an accent apart from its letter.
    return word.lower() if word.isascii() else unicodedata.normalize("NFC", word).lower()


# A skeleton on its way to pieces: text that is still to be cut, and the kind and length of what was found.
_Stretch = str | tuple[Kind, int]
_Stretches = tuple[_Stretch, ...]


class _Cut(Value, frozen=True):
    """A rule that finds pieces of one kind."""

    kind: Kind
    pattern: re.Pattern[str]
    needs: str = ""  # A character without which it finds nothing.
    takes: Callable[[re.Match[str]], int] = lambda found: len(found[0])  # How much of a match, from its end.

    def applied(self, stretches: _Stretches) -> _Stretches:
        result: list[_Stretch] = []
        for stretch in stretches:
            if isinstance(stretch, str) and self.needs in stretch:
                done = 0
                for found in self.pattern.finditer(stretch):
                    if length := self.takes(found):
                        start, done = done, found.end()
                        result += stretch[start : done - length], (self.kind, length)
                stretch = stretch[done:]
            result.append(stretch)
        return stretches if len(result) == len(stretches) else tuple(filter(None, result))


def _random_part(found: re.Match[str]) -> int:
    """Hashes, and ids so scrambled that one name is proof enough."""
    text = found[0]
    if _HEX_RUN.fullmatch(text):
        if _DATE_AND_LETTER.fullmatch(text):
            return 1
        return 0 if text.isdecimal() or _NO_HASH.fullmatch(text) else len(text)
    if len(text) < LONG_ID or "000000" in text or not _TWO_SWITCHES.match(text):
        return 0
    return len(text) if 2 * len(_SPEAKABLE.sub("", text)) > len(text) else 0


def _ordinal_of_a_day(found: re.Match[str]) -> int:
    """`1st March` has one, and `2nd floor` does not."""
    start, end = found.span()
    before = _LETTERS.findall(found.string, max(0, start - _REACH_OF_AN_ORDINAL), start)[-1:]
    after = _LETTERS.findall(found.string, end, end + _REACH_OF_AN_ORDINAL)[:1]
    return len(found[0]) if any(word.lower() in MONTHS for word in before + after) else 0


_UUIDS, _HASHES = _Cut(Kind.ID, _UUID), _Cut(Kind.ID, _LONG_TOKEN, takes=_random_part)
_VALUES = _Cut(Kind.ID, _VALUE)
# In this order, after the hashes. Each sees only what those before it left.
_CUTS = (
    _Cut(Kind.SUFFIX, SUFFIXES),
    _Cut(Kind.ID, _IDS),
    _Cut(Kind.UNIT, _UNITS, "0"),
    _Cut(Kind.MARK, _VERSIONS, "0"),
    _Cut(Kind.UNIT, _ORDINAL, "0", _ordinal_of_a_day),
)


def _cut_at_hashes(zeroed: str) -> _Stretches:
    """The first step, on its own since it makes a million skeletons into a few."""
    stretches: _Stretches = (zeroed,)
    if "=" in zeroed:
        return stretches  # A value is one piece, whatever it holds, so it is cut out first.
    if len(zeroed) >= _UUID_LENGTH and max(zeroed.count("-"), zeroed.count("_")) >= _UUID_GAPS:
        return _cut_beside_uuids(_UUIDS.applied(stretches))
    return _HASHES.applied(stretches)


_cut_beside_uuids = lru_cache(maxsize=256)(_HASHES.applied)  # Each run of a job has another UUID.


def is_plain_id(token: str) -> bool:
    """Whether it is a hash or an id on its own evidence."""
    return _cut_at_hashes(skeleton(token)) == ((Kind.ID, len(token)),)


def _pieces(stretches: _Stretches, is_folder: bool) -> Iterator[Piece]:
    has_value = len(stretches) == 1 and isinstance(stretches[0], str) and "=" in stretches[0]
    for cut in (_VALUES, _UUIDS, _HASHES, *_CUTS) if has_value else _CUTS:
        stretches = cut.applied(stretches)
    start, previous = 0, ""
    for stretch in stretches:
        if not isinstance(stretch, str):
            yield Piece(stretch[0], start, start + stretch[1])
            start, previous = start + stretch[1], ""
            continue
        for found in _PIECE.finditer(stretch):
            text = folded(found[0])
            kind = Kind.NUMBER if text[0] == "0" else _KINDS.get(text, Kind.WORD)
            if text == "of" and previous == "copy":
                kind = Kind.MARK
            elif is_folder and kind is Kind.GENERIC:
                kind = Kind.WORD
            previous = text
            yield Piece(kind, start + found.start(), start + found.end())
        start += len(stretch)


@lru_cache(maxsize=1024)
def _pieces_around_hashes(stretches: _Stretches, is_folder: bool) -> tuple[Piece, ...]:
    return tuple(_pieces(stretches, is_folder))


@lru_cache(maxsize=16384)
def _describe(stretches: _Stretches, is_folder: bool) -> Name:
    zeroed = "".join([each if isinstance(each, str) else "0" * each[1] for each in stretches])
    words, marked, has_month = "", False, False
    runs: list[list[Piece]] = [[]]  # A date never runs across an id.
    for piece in _pieces(stretches, is_folder):
        kind = piece.kind
        if kind is Kind.WORD:
            words += zeroed[piece.start : piece.end]
        elif kind is Kind.ID:
            runs.append([])
        elif kind is Kind.MARK:
            marked = True
        elif kind is not Kind.GENERIC and kind is not Kind.SUFFIX:
            has_month = has_month or kind is Kind.MONTH
            runs[-1].append(piece)
    spans = [
        (run[0].start, run[-1].end)
        for run in runs
        if run
        and (
            has_month
            or _MAY_BE_DATE.search(zeroed, run[0].start, run[-1].end)
            or any(piece.kind is Kind.UNIT for piece in run)
        )
    ]
    return Name(folded(words), False, tuple(spans), marked, has_month, len(runs) > 1, name_reason(zeroed))
