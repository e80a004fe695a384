"""The question about a column whose values stay as they are written, and what each answer sets."""

from collections.abc import Collection, Iterable, Sequence

from catalog_gui.formats.values.fitting import Clue, ColumnType
from catalog_gui.formats.values.spellings import NUMBERS, UNSETTLED, spelling_of
from catalog_gui.model.doubt import Choice, Doubt
from catalog_gui.model.schema import FieldType

DAY_ORDER = "day-order"
DECIMAL_MARK = "decimal-mark"
_REMARKS = "remarks"
_FIRST_YEAR_OF_SPREADSHEETS = 1930
_ASKED_ONE_BY_ONE = 2  # More columns with remarks or slips among their values share one question.
_MOSTLY = {
    Clue.MOSTLY_NUMBERS: "numbers",
    Clue.MOSTLY_DATES: "dates",
    Clue.MOSTLY_TIMES: "times",
    Clue.MOSTLY_TRUTH_VALUES: "truth values",
}

# These are about the whole file, so its columns share them.
_DAY_ORDER = Doubt(
    DAY_ORDER,
    "Does the day come before the month in the dates of {files}?",
    Choice.of("The day comes first.", day_first=True),
    Choice.of("The month comes first.", day_first=False),
)
_YEAR_FIRST = Doubt(
    "year-first",
    "Do the dates of {files} start with the year?",
    Choice.of("The year comes first, then the month and the day.", year_first=True),
    Choice.of("The year comes last.", year_first=False),
)
_DECIMAL_MARK = Doubt(
    DECIMAL_MARK,
    "Is the comma the decimal mark in {files}, so that a point separates thousands?",
    Choice.of("A comma marks decimals, and a point thousands.", decimal_comma=True),
    Choice.of("A point marks decimals, and a comma thousands.", decimal_comma=False),
)


def doubts_about(names: Sequence[str], kinds: Sequence[ColumnType]) -> tuple[Doubt, ...]:
    remarked = [name for name, kind in zip(names, kinds, strict=True) if kind.clue in _MOSTLY]
    if len(remarked) <= _ASKED_ONE_BY_ONE:
        return tuple(dict.fromkeys(filter(None, map(_doubt_about, names, kinds))))
    others = (
        _doubt_about(*column) for column in zip(names, kinds, strict=True) if column[1].clue not in _MOSTLY
    )
    return (*dict.fromkeys(filter(None, others)), _about_remarks(remarked))


def shared_doubts(doubts: Iterable[Doubt]) -> dict[Doubt, Doubt]:
    """The one that stands for each about remarks or slips, whose columns differ from file to file."""
    alike = [doubt for doubt in dict.fromkeys(doubts) if doubt.fields_with_words]
    names = dict.fromkeys(name for doubt in alike for name in doubt.fields_with_words)
    return dict.fromkeys(alike, _about_remarks(names)) if len(names) > _ASKED_ONE_BY_ONE else {}


def _about_remarks(names: Collection[str]) -> Doubt:
    return Doubt(
        _REMARKS,
        "Several columns of {files} hold values of another type. Should those count as missing?",
        Choice.of("What doesn't fit a column is missing.", words_as_missing=dict.fromkeys(names, True)),
        Choice.of("They are text, as it is written.", types=dict.fromkeys(names, FieldType.STRING)),
    )


def _doubt_about(name: str, kind: ColumnType) -> Doubt | None:
    """The first of them: its answer may settle the others."""
    if kind.type is FieldType.STRING:
        return _doubt_about_text(name, kind.clue)
    spelling = spelling_of(kind.spelling)
    if spelling.year_first:
        return _YEAR_FIRST
    if spelling.first_year == UNSETTLED:
        first, last = _FIRST_YEAR_OF_SPREADSHEETS, _FIRST_YEAR_OF_SPREADSHEETS + 99
        asks = f"Do the two-digit years of {{field}} in {{files}} lie between {first} and {last}?"
        yes = Choice.of(f"They are the years from {first} to {last}.", first_year={name: first})
        return Doubt("century", asks, yes, _as_text(name), name)
    if UNSETTLED in spelling.form:
        return _DECIMAL_MARK if kind.type in NUMBERS else _DAY_ORDER
    return None


def _doubt_about_text(name: str, clue: Clue | None) -> Doubt | None:
    if clue is Clue.EXPONENTS_OR_CODES:
        asks = "Does {field} in {files} hold numbers with exponents, and not codes?"
        yes = Choice.of("The column holds numbers.", types={name: FieldType.FLOAT})
    elif clue is Clue.SIGNS_OR_CODES:
        asks = "Does a dash after a number in {field} of {files} make it negative?"
        yes = Choice.of("The column holds numbers.", types={name: FieldType.INTEGER})
    elif clue is Clue.DATES_OR_CODES:
        asks = "Does {field} in {files} hold dates, and not codes?"
        yes = Choice.of("The column holds dates.", types={name: FieldType.DATE})
    elif clue in _MOSTLY:
        asks = (
            f"{{field}} in {{files}} holds {_MOSTLY[clue]} and other values. Should those count as missing?"
        )
        yes = Choice.of(
            f"The column holds {_MOSTLY[clue]}, and all else is missing.", words_as_missing={name: True}
        )
    else:
        return None
    return Doubt("type", asks, yes, _as_text(name), name)


def _as_text(name: str) -> Choice:
    return Choice.of("The column is text, as it is written.", types={name: FieldType.STRING})
