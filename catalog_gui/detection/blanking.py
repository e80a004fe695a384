"""Blanks out the parts of a name that look like words and are none: ids, suffixes and a number's letters.

Each kind is overwritten with a character of its own, so that positions hold. All of this works on
a name's skeleton, in which every digit is 0.
"""

import re

from catalog_gui.detection import vocabulary

ID, UNIT, SUFFIX, VERSION = "\x01", "\x02", "\x03", "\x04"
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
_SPEAKABLE = re.compile(
    rf"(?:[A-Z]|(?<![a-zA-Z]))(?=[a-z]{{2}})(?:{_CONSONANTS}[aeiouy]{{1,2}}+)++{_CONSONANTS}(?![a-z])"
    "|0{4,}|(?:[B-DF-HJ-NP-TV-XZ]{1,2}[AEIOUY]){3,}"
)
_TWO_SWITCHES = re.compile("(?>.*?(?:[a-z][A-Z]|0[a-zA-Z])){2}")

# For names and for skeletons, where `bz2` is `bz0`. There is none in `dbo.zip_codes`.
_SUFFIX_WORDS = re.sub(r"\d", r"\\d", _any(vocabulary.FORMAT_SUFFIXES | vocabulary.PACKING_SUFFIXES))
SUFFIXES = re.compile(rf"\.(?:{_SUFFIX_WORDS}){_WORD_END}(?!_(?!part)[^\W\d_]{{3}})|!$", re.I)
_VALUE = re.compile(rf"(?<==)[^{SUFFIX}&,=]*[^\W\d_][^{SUFFIX}&,=]*")

_COMPASS = "(?:north|south|east|west|central){1,2}"
_WHOLE_IDS = (
    "0{8}_0{6}_0{5}_[a-z0]{5}",  # Trino's and Athena's query id
    "c000",  # Spark's file counter
    "(?<=part-)(?:[mr](?=-0)|block-0+-r)",  # MapReduce's task
    "^run-.*0{13}(?:-0+)?(?=-part-)",  # Glue's job run
    "pane-0+(?:-last)?",  # Beam's window
    "(?<=part[-_])(?=0*[a-f]+0|0+[a-f])[0a-f]+",  # A short hexadecimal counter
    "(?<=[-_ ])[A-P]00",  # A well on a plate
    rf"(?:{_any(vocabulary.CLOUD_AREAS)})(?:-gov)?[-_]{_COMPASS}[-_]?0+[a-f]?",
    rf"{_COMPASS}(?:us|europe|asia)0?",  # Azure's regions
    rf"(?:{_any(vocabulary.LANGUAGES)})[-_][A-Z]{{2}}",
    _any(vocabulary.LOWER_CASE_LOCALES).replace("-", "[-_]"),
)
_COUNTER_ENDS = "(?<=LOAD)[0A-F]{8}|(?<=[a-zA-Z])0{7}[a-fA-F]|(?<=000)[a-f]0?"
_IDS = re.compile(rf"(?:{_START}(?:{'|'.join(_WHOLE_IDS)})|{_COUNTER_ENDS}){_END}")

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
_UNITS = re.compile(f"(?<=0)(?:{'|'.join(_AFTER_A_NUMBER)})|{_WORD_START}(?:{'|'.join(_BEFORE_A_NUMBER)})")
_VERSIONS = re.compile(rf"{_WORD_START}(?i:v|(?:ver|version|rev)[-_. ]?)(?=0)|\((?=00?\))")
_ORDINAL = re.compile(r"(?<=0)(?:st|nd|rd|th|er)(?![a-z])")
_LETTERS = re.compile(r"[^\W\d_]+")
_REACH_OF_AN_ORDINAL = 14


def without_hashes(skeleton: str) -> str:
    """The first step, on its own since it makes a million skeletons into a few."""
    if len(skeleton) >= 36 and (skeleton.count("-") > 3 or skeleton.count("_") > 3):
        skeleton = _UUID.sub(ID * 36, skeleton)
    return _LONG_TOKEN.sub(_blank_if_random, skeleton)


def _blank_if_random(found: re.Match[str]) -> str:
    """Hashes, and ids so scrambled that one name is proof enough."""
    text = found[0]
    if _HEX_RUN.fullmatch(text):
        if text.isdecimal():
            return text
        if _DATE_AND_LETTER.fullmatch(text):
            return text[:-1] + ID
        return text if _NO_HASH.fullmatch(text) else ID * len(text)
    if len(text) < LONG_ID or "000000" in text or not _TWO_SWITCHES.match(text):
        return text
    return ID * len(text) if 2 * len(_SPEAKABLE.sub("", text)) > len(text) else text


def blanked(text: str) -> str:
    """The other steps, on a skeleton that is already without hashes."""
    text = SUFFIXES.sub(lambda found: SUFFIX * len(found[0]), text)
    if "=" in text:
        text = _VALUE.sub(lambda found: ID * len(found[0]), text)
    text = _IDS.sub(lambda found: ID * len(found[0]), text)
    if "0" in text:
        text = _UNITS.sub(lambda found: UNIT * len(found[0]), text)
        text = _VERSIONS.sub(lambda found: VERSION * len(found[0]), text)
        text = _ORDINAL.sub(_blank_ordinal_of_a_day, text)
    return text


def _blank_ordinal_of_a_day(found: re.Match[str]) -> str:
    """`1st March` has one, and `2nd floor` does not."""
    start, end = found.span()
    before = _LETTERS.findall(found.string, max(0, start - _REACH_OF_AN_ORDINAL), start)[-1:]
    after = _LETTERS.findall(found.string, end, end + _REACH_OF_AN_ORDINAL)[:1]
    return UNIT * 2 if any(word.lower() in vocabulary.MONTHS for word in before + after) else found[0]
