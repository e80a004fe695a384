"""The texts in a dataset's paths that could name it, and how much each says of the data."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache

from msgspec.structs import replace

from catalog_gui.detection.drafts import Basis, Draft, File
from catalog_gui.detection.families.words import has_proper_name, is_english, words_in
from catalog_gui.model.schema import Schema
from catalog_gui.model.value import Value
from catalog_gui.paths import vocabulary
from catalog_gui.paths.constant_part import constant_part, readable
from catalog_gui.paths.naming_parts import naming_parts, thing_in
from catalog_gui.paths.partitions import is_time_key
from catalog_gui.paths.random_ids import is_scrambled
from catalog_gui.paths.tokens import folder_name, words_of

_SHORTEST_ID = 10
_MERE_LETTERS = 2
# Nearly any three letters are in a dictionary, and a longer unknown word is mostly a compound.
_SHORTEST_ENGLISH, _SHORTEST_FOREIGN, _SHORTEST_COMPOUND = 4, 5, 8
_SHORT_WORD = re.compile("(?:[A-Za-z][aeiou]|[AEIOUaeiou][a-z])[a-z](?![a-z])")  # `pay`, `age`
_PLURAL = re.compile("[a-z]{3,}[^isu]s")
_PARTICIPLE = re.compile("[a-z]{3,}[^e]ed")  # `filtered` and `recorded` say what was done, but not to what.
_CODE = re.compile(r"[A-Z]\W?\d\w|\d[A-Z]|\b[a-z]\d\d[a-z]")  # `H-2A`, `B02001`, `t20s`
_STRAY_LETTER = re.compile("[A-Za-z][_ ][A-Za-z]{3}")
_CAMEL_CASE = re.compile(r"(?:[A-Za-z][a-z]{2,}+)++\d*")  # `routeLengthData` has five consonants in a row.
# A day or a place in a list, but not the number of `7-day` or `14 sites`.
_NUMBER_IN_FRONT = re.compile(
    r"^(?:(?:\d{8}|\d+[-_.]\d\d?[-_.]\d+)[-_ ]+(?=\w)"
    r"|(?:0\d|\d(?! \w))[-_. )]+(?=[^\W\d_]{3})(?!(?i:min|hour|day|week|month|year|point)))"
)
_RANGE = re.compile(r"(?<=\w)[-_ ]*\((?:[^\W\d]+ )?\d+(?:\W+(?:[a-z]+ )?\d+)+\)$")  # `(pages 82-181)`
_WORDLESS = re.compile(r"(?i:load(?=[-_ ]?[12]\d{3})|final(?=\.\w+$))")  # Elsewhere they count or mark files.
_FIRST_SHEET = re.compile("[-_ ]+Sheet1$")  # Left by saving one sheet as text.
_LOWER_CODE = re.compile(r"\b(?:[a-z]{2}\d\d|[cns]o2)")  # `sp500`, `pm25`, `co2`
_MOST_NAMES = 0.9  # An odd name among many does not hide what the others share.


class Worth(IntEnum):
    NOTHING = 0  # `raw`, `csv`, a random id.
    A_DETAIL = 1  # `yearly`, `summary`, `by store`: of what?
    A_HINT = 2  # `nchs`, `Harrogate`: an abbreviation or a proper name.
    PERHAPS_THE_SUBJECT = 3  # `tripdata`, `Umsatz`: a compound, or a word of another language.
    THE_SUBJECT = 4


class NameClue(Value, frozen=True):
    text: str
    says: Worth  # At most a hint, until it is `looked_up`.
    folder: str | None = None  # Its path above the first file.
    is_steady: bool = True  # It is one folder, and not one of each date or subject.
    slot: str = ""  # How it reads after a subject, if it says what there is a file for: `by county`.


@lru_cache(maxsize=4096)
def says(text: str, is_folder: bool = False) -> Worth:
    if not is_folder and _LOWER_CODE.match(text) and not is_id(text):
        return Worth.A_HINT
    empty = vocabulary.PLACE_WORDS if is_folder else vocabulary.TECHNICAL_WORDS
    run_together = folder_name(text).words
    words = [
        word for word in _words(text) if word not in empty and not (text.islower() and _is_letters(word))
    ]
    if not words or run_together in empty or is_id(text):
        return Worth.NOTHING
    is_telling = telling_words(text, is_folder) or (
        _CODE.search(text) and vocabulary.CAPTION_WORDS.isdisjoint(words)
    )
    return Worth.A_HINT if is_telling and run_together not in vocabulary.VAGUE_WORDS else Worth.A_DETAIL


def looked_up(clue: NameClue, schema: Schema) -> NameClue:
    """With what a hint turns out to say, in files with these columns."""
    if clue.says is not Worth.A_HINT:
        return clue
    words = telling_words(clue.text, clue.folder is not None)
    if len(words) == 1 and (short := _SHORT_WORD.match(clue.text)) and is_english(short[0]):
        return replace(clue, says=max(Worth.PERHAPS_THE_SUBJECT, _weight(words, schema)))
    weight = _weight(words, schema)
    is_capitals = clue.text.isupper() and len(words) == 1  # `SIVEP`, `AYACUCHO`
    return replace(clue, says=Worth.A_HINT if is_capitals and not is_english(words[0]) else weight)


def is_a_plural(text: str) -> bool:
    return bool(_PLURAL.fullmatch(text.lower())) and len(_words(text)) == 1


def is_plain(text: str) -> bool:
    """`stock` and `web_orders` are, but not `Oceanside Airport` or `BLANK-O2`."""
    words = [""] if _CODE.search(text) else _words(text) or [""]
    are_everyday = (len(word) > 1 and is_english(word) for word in words)
    return is_a_plural(words[-1]) or (words[-1] not in vocabulary.THINGS and all(are_everyday))


def subjects_in(text: str, schema: Schema) -> int:
    """How many of its words are neither vague, nor abbreviations, nor proper names."""
    return sum(_weight([word], schema) > Worth.A_HINT for word in telling_words(text, is_folder=True))


def _weight(words: list[str], schema: Schema) -> Worth:
    long = [word for word in words if len(word) >= _SHORTEST_ENGLISH or not word.isascii()]
    in_columns = (word in words_in(schema) for word in long if len(word) >= _SHORTEST_FOREIGN)
    if any(map(_PLURAL.fullmatch, long)) or any(in_columns):
        return Worth.THE_SUBJECT  # This spares loading the dictionary, which takes 0.2 s.
    if any(map(is_english, long)):
        return Worth.THE_SUBJECT
    unknown = [word for word in long if not has_proper_name((word,))]
    is_foreign = unknown and 2 * sum(map(is_english, words_in(schema))) < len(words_in(schema))
    shortest = _SHORTEST_FOREIGN if is_foreign else _SHORTEST_COMPOUND
    is_word = any(len(word) >= shortest or not word.isascii() for word in unknown)
    return Worth.PERHAPS_THE_SUBJECT if is_word else Worth.A_HINT


def is_id(text: str) -> bool:
    may_be = len(text) >= _SHORTEST_ID and text.isalnum() and not _CAMEL_CASE.fullmatch(text)
    return may_be and is_scrambled(text)


def _words(text: str) -> list[str]:
    return [text] if text.isalpha() and text.islower() else words_of(text, is_folder=True)


def telling_words(text: str, is_folder: bool) -> list[str]:
    empty = vocabulary.PLACE_WORDS if is_folder else vocabulary.TECHNICAL_WORDS
    words = _words(text)
    if not is_folder and any(map(_is_letters, words)):  # `sd__precinct` only says what there is a row for.
        empty |= vocabulary.THINGS
    return [
        word
        for word in words
        if not (
            word in empty
            or word in vocabulary.VAGUE_WORDS
            or _is_letters(word)
            or _PARTICIPLE.fullmatch(word)
        )
    ]


def _is_letters(word: str) -> bool:
    return len(word) <= _MERE_LETTERS and word.isascii()


def shared_name(files: Sequence[File]) -> str:
    return _FIRST_SHEET.sub("", constant_part([file.member.entry.name.replace("%20", " ") for file in files]))


def files_clue(sample: Sequence[File]) -> NameClue:
    """What stays the same in the files' names."""
    first = sample[0].name
    if all(file.name.is_bare for file in sample) and first.words not in sample[-1].name.words:
        return NameClue("", Worth.NOTHING)  # `oslo.csv` and `bergen.csv` need no cutting up.
    if not first.words:
        found = [_WORDLESS.match(file.member.entry.name) for file in sample]
        text = found[0][0] if found[0] and all(found) else ""
        return NameClue(text, Worth.A_DETAIL if text and first.marked else says(text.lower()))
    text = shared_name(sample)
    wordings = {file.name.words: file.member.entry.name for file in sample}
    if says(text) < Worth.A_HINT and len(wordings) > 1:
        uses = Counter(
            word for name in wordings.values() for word in dict.fromkeys(telling_words(name, False))
        )
        for word, count in uses.most_common(1):
            if count >= _MOST_NAMES * len(wordings):
                text = constant_part([name for name in wordings.values() if word in words_of(name)])
    if _STRAY_LETTER.match(text) and not sample[0].member.entry.name.startswith(text[:2]):
        text = text[2:]  # The end of a code whose numbers are gone.
    # `region_BB`, `day7` and `trial 3` only say what there is a file for.
    if text.lower() in (vocabulary.KEY_WORDS if len(wordings) > 1 else ()) or (
        text.lower() in vocabulary.COUNTED_WORDS and len({file.member.entry.name for file in sample}) > 1
    ):
        leads = first.words.startswith(text.lower())
        return NameClue(text, Worth.A_DETAIL, slot=f"by {text.lower()}" if leads else "")
    return NameClue(text, says(text) if len(text) > 1 or not text.isascii() else Worth.NOTHING)


def value_clue(draft: Draft) -> NameClue:
    """The `users` of `table=users`, if all the files have it."""
    first = draft.files[0].member.partition
    shared = set(first).intersection(*{file.member.partition for file in draft.files})
    values = (value for key, value in reversed(first) if (key, value) in shared and not is_time_key(key))
    text = next((value for value in values if value and "=" not in value and words_of(value)), "")
    return NameClue(text, says(text))


def sheet_clue(sample: Sequence[File], draft: Draft) -> NameClue:
    """The name that the only sheet has in all the workbooks, unless it is `Sheet1`."""
    sheet, *others = {file.table.sheet or "" for file in sample}
    text = "" if others or draft.sheet_key is not None or sheet[-1:].isdigit() else sheet
    return NameClue(text, min(says(text), Worth.A_DETAIL))


def folder_clues(sample: Sequence[File], draft: Draft) -> Iterator[NameClue]:
    """From the nearest up, the folders whose words all the files have above them."""
    paths = [path.split("/") for path in dict.fromkeys([file.folder.path for file in sample])]
    homes = [home.split("/") for home in {file.folder.home for file in sample}]
    first = paths[0]
    for depth in reversed(range(len(first))):
        text = first[depth]
        words = "" if "=" in text else folder_name(text).words
        # `orders.zip!/orders.csv` is `orders.csv`, packed.
        is_wrapping = text.endswith("!") and words == sample[0].name.words
        if not words or words in vocabulary.RESTING_FOLDERS or is_wrapping:
            continue
        alike = list(dict.fromkeys([text if text in path else _worded(words, path) for path in paths]))
        if not all(alike) and all(len(path) == len(first) for path in paths):
            # `2012-Income` and `ACS2016-Income` share a word.
            shared = constant_part([path[depth] for path in paths], is_folder=True)
            if says(shared, is_folder=True) is Worth.A_HINT:
                yield NameClue(shared, Worth.A_HINT, "/".join(first[: depth + 1]), is_steady=False)
        elif all(alike):
            name = (len(alike) > 1 and constant_part(alike, is_folder=True)) or tidied(text)
            is_steady = len(alike) == 1 and all(each[:depth] == first[:depth] for each in homes)
            path = "/".join(first[: depth + 1])
            slot = _slot(name, alike, draft)
            yield NameClue(
                name, Worth.A_DETAIL if slot else says(name, is_folder=True), path, is_steady, slot
            )


def _worded(words: str, folders: list[str]) -> str:
    return next((name for name in reversed(folders) if folder_name(name).words == words), "")


@lru_cache(maxsize=4096)
def tidied(folder: str) -> str:
    """A job's output may be called `trips.parquet`, but `audit.log` is a topic's whole name."""
    name = _RANGE.sub("", _NUMBER_IN_FRONT.sub("", folder if folder.endswith(".log") else readable(folder)))
    lead, _, rest = name.partition(" - ")  # `Raw Data - Revenue`
    return rest if rest and says(rest, is_folder=True) and not says(lead, is_folder=True) else name


def _slot(name: str, spellings: list[str], draft: Draft) -> str:
    """`counties`, `by-day` and `valve1`, `valve2` say what there is a file for, and not what is in it."""
    words = _words(name)
    if (words and words[0] in vocabulary.SLOT_MARKS) or (
        len(words) == 2 and words[0] in vocabulary.THINGS and words[1] in vocabulary.SLOT_ENDS
    ):
        return name
    if len(spellings) > 1 and len(numbers := set(map(_numbers_in, spellings))) > 1 and all(numbers):
        return f"by {name}" if len(words) <= 2 and says(name, is_folder=True) else ""
    # A document may well describe one county.
    is_of_tables = draft.basis is Basis.FAMILY and not draft.files[0].table.lone_object
    return f"by {thing}" if is_of_tables and len(words) == 1 and (thing := thing_in(name)) else ""


def _numbers_in(folder: str) -> tuple[str, ...]:
    return tuple(part.text for part in naming_parts(folder, is_folder=True) if part.kind == "number")
