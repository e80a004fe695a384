"""The ways in which text writes numbers, dates, truth and nothing.

The expressions hold no look-arounds, since pyarrow's and DuckDB's engines run them too.
"""

import re
from functools import cache, lru_cache
from string import ascii_letters
from typing import NamedTuple

from catalog_gui.model.schema import FieldType
from catalog_gui.model.word_lists.months import ALL_MONTHS

NUMBERS = frozenset({FieldType.INTEGER, FieldType.FLOAT, FieldType.DECIMAL})
MOMENTS = frozenset({FieldType.DATE, FieldType.TIMESTAMP})
UNSETTLED = (
    "%?"  # Stands for whatever nothing has settled. While a spelling holds it, values stay as written.
)
ZONED = "%z"


class Spelling(NamedTuple):
    """How a column writes its values. A dialect keeps it as text, such as `1.234,5|unit=€`.

    A number's form is an example of it. A date's is a `strptime` format of its date part, followed by `%z` if
    its times have zones. The empty form is the plain one: `1234.5` and ISO 8601.
    """

    form: str = ""
    unit: str = ""  # The sign that every value carries.
    first_year: str = ""  # Of the hundred in which years of two digits lie, unless they are the usual ones.
    year_first: str = ""  # Only ever unsettled: the form says where the year is.
    zone: str = ""  # Only ever unsettled: some times have one, and nobody knows that of the others.
    nanoseconds: str = ""
    iso_too: str = ""  # Some dates are in ISO 8601, which can't be mistaken for the form.
    trailing_minus: str = ""  # Among plain whole numbers, 12- is known to be -12.
    formulas: str = ""  # Text is written ="007".
    words_as_missing: str = ""  # What doesn't fit is missing: see `kept_expression`.

    def __str__(self) -> str:
        more = (f"|{key}={value}" for key, value in zip(self._fields[1:], self[1:], strict=True) if value)
        return self.form + "".join(more)

    @property
    def is_zoned(self) -> bool:
        return self.form.endswith(ZONED)

    @property
    def date_form(self) -> str:
        return "" if self.form in NUMBER_MARKS else self.form.removesuffix(ZONED)

    @property
    def number_form(self) -> str:
        return self.form if self.form in NUMBER_MARKS else ""

    @property
    def years(self) -> range:
        """Those that two digits may stand for."""
        return range(int(self.first_year), int(self.first_year) + 100) if self.first_year else USUAL_YEARS


YES = "yes"  # The value of a spelling's switch.
# The other values of `words_as_missing`.
ALL = "all"  # So is a number or a date in another spelling, since the sample had one.
LETTERS = "letters"  # Only `STATISTICAL_LETTERS` are, which needs no word from the steward.


@lru_cache(maxsize=1024)
def spelling_of(text: str) -> Spelling:
    form, *more = text.split("|")
    return Spelling(form, **dict(one.split("=") for one in more))


def _cases(words: str) -> frozenset[str]:
    return frozenset(case(word) for word in words.split() for case in (str, str.lower, str.upper, str.title))


TEXT_NULLS = frozenset({"", "\\N"})  # In a column of text, "NA" may be Namibia and "Null" a surname.
SURE_NULLS = TEXT_NULLS | _cases("null NA N/A NaN NaT #N/A <NA> (null) 0000-00-00") | {"0000-00-00 00:00:00"}
_SYMBOLS = ": * ** *** **** ***** # † ‡ / · ~ ^ × (NA) (NS) (NM) (†) (‡) (-) (*) (:) (..) [low] [..]"
# What publishers print for a figure that is withheld, too small or not available. Only among numbers.
PUBLISHERS_MARKS = frozenset(
    {
        *(f"{opening}{letter}{closing}" for opening, closing in ("()", "[]") for letter in ascii_letters),
        *(f":{gap}{flag}" for gap in ("", " ") for flag in "cduz"),  # Eurostat says why it is missing.
        *(f"{letter}/" for letter in "abcdef"),  # A footnote says why.
        *_SYMBOLS.split(),
        *("$-", "$ -", "£-", "£ -", "€ -", "- €"),  # An accounting format's dash.
    }
)
LETTER_MARKS = frozenset({"x", "X"})  # Also a tick, a chromosome and a check digit.
# Withheld, suppressed, too small, not meaningful and so on. Only among amounts: they are codes and sizes too.
STATISTICAL_LETTERS = frozenset({*"DFNQSWZ", "NM", "NR", "NS", "SUPP"})
# Among other text, ND is North Dakota and "No data" an answer.
_NO_FIGURE = _cases(
    "nd n.d N.d. s/d s.d. n.c. n/c n.v. n.e. n.r. n/r n.s. n.p. np n.y.a. mq b.d. н/д н.д."
) | {
    case(phrase)
    for phrase in (
        *("no data", "not available", "not applicable", "not reported", "data not available", "no info"),
        *("not given", "not known", "not provided", "not recorded", "not specified", "not stated"),
        *(
            "keine angabe",
            "non disponible",
            "sin dato",
            "sin datos",
            "sem dados",
            "brak danych",
            "нет данных",
        ),
        ". .",
    )
    for case in (str, str.upper, str.title, str.capitalize)
}
FIGURE_MARKS = PUBLISHERS_MARKS | LETTER_MARKS | _NO_FIGURE
NO_DATE = "00000000"
NULL_WORDS = (
    SURE_NULLS
    | FIGURE_MARKS
    | _cases(
        'none nil n.a. n.a n.d. n/d k.A. missing undefined - -- --- ---- – — ? . .. ... .... … ="" '
        "#DIV/0! #VALUE! #REF! #NUM! #NAME? #NULL! #NV #N/D #¡DIV/0! #¡VALOR! #¡REF! #VALOR! #WERT! #VALEUR! "
        "#BEZUG! #ZAHL! #NOM? #¿NOMBRE? #NOME? #VALORE! #RIF! #N/B #WAARDE! #DEEL/0! #Н/Д #ДЕЛ/0! #ЗНАЧ! "
        "-nan － ― ‐ −"
    )
    | {"#" * width for width in range(3, 21)}  # What a spreadsheet shows where a value is too wide.
)
NULLS_AMONG_DATES = NULL_WORDS - FIGURE_MARKS
# These need not have been in a sample to be believed. A "?" that a sample missed may be a value.
UNMISTAKABLE_NULLS = SURE_NULLS | PUBLISHERS_MARKS | {"..", "...", "…"}

# Each pair is true, then false.
WORD_PAIRS = (
    ("true", "false"),
    ("yes", "no"),
    ("wahr", "falsch"),
    ("vrai", "faux"),
    ("verdadero", "falso"),
    ("verdadeiro", "falso"),
    ("vero", "falso"),
    ("waar", "onwaar"),
)
# One of these alone proves nothing: a column of F may be sexes, and one of N directions.
SHORT_PAIRS = (
    ("t", "f"),
    ("y", "n"),
    ("ja", "nein"),
    ("oui", "non"),
    ("sí", "no"),
    ("si", "no"),
    ("sim", "não"),
)
BOOLEAN_WORDS = frozenset(word for pair in WORD_PAIRS + SHORT_PAIRS for word in pair)

TEXT_FORMULA = '^="(.*)"$'  # Exports write it so that a spreadsheet keeps a code's zeros.

ZERO_PADDED = "01234"  # Only on the steward's word: otherwise such digits are a code.
# Three digits after every mark, which may be either kind. These are the usual readings, until a sign says no.
PRESUMED_POINT = "1.234"
PRESUMED_THOUSANDS = "1,234"
POINT_DECIMALS = "1,234.5"
COMMA_DECIMALS = "1.234,5"
SPACES = " \u00a0\u202f"
# For each form of numbers, its thousands separators and its decimal mark.
NUMBER_MARKS = {
    "": ("", "."),
    POINT_DECIMALS: (",", "."),
    "1234,5": ("", ","),
    COMMA_DECIMALS: (".", ","),
    "1 234,5": (SPACES, ","),
    "1 234.5": (SPACES, "."),
    "1'234.5": ("'’", "."),
    ZERO_PADDED: ("", "."),
    PRESUMED_POINT: ("", "."),
    PRESUMED_THOUSANDS: (",", "."),
}
MINUS_SIGNS = "[\u2212\u2013]"  # As typesetters write it.
ACCOUNTING_NEGATIVE = r"(?m)^(?:\(([0-9][^()\n]*)\)|([0-9][^-\n]*)-)$"  # (12.50) and 12.50-
CURRENCY_SIGNS = "$€£¥₹₩₽₺₪₫₴₦₱฿¢￥"
UNIT = rf"(?:US|AU|CA|NZ|HK|[RAC])?\$|[{CURRENCY_SIGNS}%‰％円元]|zł|Kč|\b(?:EUR|USD|GBP|CHF)\b"
ANY_FIGURE = "[-+]?[.,]?[0-9]+(?:[.,'’ \u00a0\u202f][0-9]+)*[.,]?(?:[eE][-+]?[0-9]+)?"
_WIDEST_GAP = 20  # Between a figure and its unit, as an accounting format pads it.
MOST_DIGITS = 38  # Of a decimal that other tools read.
_MOST_WHOLE_DIGITS = 19  # Of 64 bits. More, or a plus before many, make an id or a phone number.


def unit_expression(unit: str) -> str:
    gap = f"[{SPACES}]{{0,{_WIDEST_GAP}}}"
    return gap + re.escape(unit) + gap


@cache
def number_expression(form: str, whole: bool) -> str:
    thousands, point = NUMBER_MARKS[form]
    most = _MOST_WHOLE_DIGITS if whole else MOST_DIGITS
    digits = "[0-9]+" if form == ZERO_PADDED else f"[1-9][0-9]{{0,{most - 1}}}|0"
    if thousands:
        digits += f"|[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}}){{1,{most // 3}}}"
    if thousands == ",":
        digits += "|[1-9][0-9]{0,2}(?:,[0-9]{2}){1,5},[0-9]{3}"  # Lakhs and crores.
    signed = rf"-?(?:{digits})|\+(?:[1-9][0-9]{{0,5}}|0)"
    if thousands in (",", "."):
        signed += rf"|\+[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}}){{1,2}}"
    if whole:
        return signed
    fraction = rf"(?:{signed})(?:[{point}][0-9]*)?|[-+]?[{point}][0-9]+"
    exponent = "[eE](?:[-+][0-9]{1,3}|[0-9]{1,2})"
    return f"(?:{fraction})(?:{exponent})?|[-+]?(?:inf|Inf|INF|Infinity|infinity)"


# What a year of two digits stands for without a doubt. Between them, 55 may be a birth or a bond's end.
USUAL_YEARS = range(1970, 2036)
COMPACT_DATES = ("%Y%m%d", "%d%m%Y", "%m%d%Y")
YEAR_FIRST = ("", "%Y/%m/%d", "%Y.%m.%d", "%Y.%m.%d.", "%Y. %m. %d.", "%Y年%m月%d日")
DAY_FIRST = ("%d/%m/%Y", "%d.%m.%Y", "%d. %m. %Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y", "%d-%m-%y", "%d%m%Y")
MONTH_FIRST = ("%m/%d/%Y", "%m-%d-%Y", "%m.%d.%Y", "%m/%d/%y", "%m-%d-%y", "%m%d%Y")
SHORT_YEAR_FIRST = ("%y/%m/%d", "%y.%m.%d", "%y-%m-%d")
MONTH_NAMED = (
    *("%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %y", "%d/%b/%Y", "%d%b%Y", "%b %d, %Y", "%b %d %Y"),
    *("%b-%d-%Y", "%Y-%b-%d", "%a, %d %b %Y", "%a %b %d %Y", "%a, %b %d, %Y", "%d. %b %Y", "%d de %b de %Y"),
    *("%d/%b/%y", "%a %d %b %Y", "%Y %b %d", "%d %b, %Y", "%a, %d %b, %Y", "%b-%d-%y", "%d%b%y"),
    "%a %b %d %T %Y",  # As C's library and Twitter write it, with the time within.
)
DATE_FORMS = tuple(
    form
    for form in (*YEAR_FIRST, *DAY_FIRST, *MONTH_FIRST, *SHORT_YEAR_FIRST, *MONTH_NAMED)
    if form not in COMPACT_DATES
)
# Three pairs of digits, as part numbers and versions have too. 1.2.10 and 3-1-12 are never dates.
CODE_LIKE_DATES = ("%d.%m.%y", "%d-%m-%y", "%m-%d-%y", "%y.%m.%d", "%y-%m-%d")
FIRST = "%1"  # A day or a month that is always 1, so that their order doesn't matter.

_DATE_PARTS = {
    "%Y": "(?P<year>[0-9]{4})",
    "%y": "(?P<year>(?:19|20)?[0-9]{2})",  # A spreadsheet shortens only the dates that it understood.
    "%m": "(?P<month>0[1-9]|1[0-2]|[1-9])",
    "%d": "(?P<day>[12][0-9]|0[1-9]|3[01]|[1-9])",
    "%b": f"(?P<month>(?i:{'|'.join(ALL_MONTHS)}))[.]?",
    "%a": "(?i:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)",
    "%T": ".*",
    FIRST: "0?1",
}
_NO_MULTIPLE_OF_FOUR = "[02468][1235679]|[13579][01345789]"
_ANY_DATE = (
    "(?:(?:%d[-/.]%m|%m[-/.]%d|%d[-/ ]%L|%L %d,?)[-/. ]%y|%Y[-/.]%m[-/.]%d)(?:[T ][0-9]{1,2}:[0-5][0-9].*)?"
).replace("%L", "[A-Za-z]{3,9}")
_CLOCK = (
    "(?P<hour>[01][0-9]|2[0-3]|[0-9])%:(?P<minute>[0-5][0-9])"
    "(?:%:(?P<second>[0-5][0-9])(?:[.,](?P<fraction>[0-9]{1,9}))?)?"
    "(?:[ \u202f]?(?P<half>[AaPp])(?:[Mm]|[.][ \u00a0\u202f]?[Mm][.]))?"
)
TIME = _CLOCK.replace("%:", ":")
_OFFSET = "[-+](?:(?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?|[0-9](?::[0-5][0-9])?)"
ZONE = f" ?(?:Z|UTC|GMT|(?:UTC|GMT)?(?P<offset>{_OFFSET}))"
NAMED_ZONE = " (?:[A-Z]{2,4}[TZ]|MSK|WIB)"  # Several zones share a name such as CST or IST.
# The part of ISO 8601 that all tools read alike. Other times after such a date get the form `%Y-%m-%d`.
STRICT_ISO = (
    "[0-9]{4}-[0-9]{2}-[0-9]{2}"
    "(?:[T ][0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:[.][0-9]+)?(?:Z|[-+][0-9]{2}(?::?[0-9]{2})?)?)?)?"
)
LOCAL_ISO = (
    "[0-9]{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12][0-9]|3[01])"
    "(?:[T ](?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9](?:[.][0-9]{1,6})?)?)?"
)
NANOSECONDS = "[0-9]{2}[.,][0-9]{6}0*[1-9]"


@cache
def date_expression(form: str, timed: bool) -> str:
    date = form.removesuffix(ZONED) or "%Y-%m-%d"
    parts = dict(_DATE_PARTS)
    if date in COMPACT_DATES:
        parts["%Y"] = (
            "(?P<year>(?:19|20)[0-9]{2})" if date[1] != "Y" else "(?P<year>(?:1[89]|2[01]|99)[0-9]{2})"
        )
    if "%T" in date:
        return _filled(date, parts | {"%T": TIME + ZONE * form.endswith(ZONED)})
    expression = _filled(date, parts)
    if date in (*CODE_LIKE_DATES, *SHORT_YEAR_FIRST, *COMPACT_DATES):
        expression = expression.replace("|[1-9])", ")")
    if not timed:
        return expression
    clock = _CLOCK.replace("%:", ":?" if date in COMPACT_DATES else "[:.]")  # After a date, 10.30 is a time.
    time = f"(?:[T :_]|,? +(?:- |at )?){clock}"
    return f"{expression}{time}{ZONE}" if form.endswith(ZONED) else f"{expression}(?:{time})?"


@cache
def impossible_day_expression(form: str) -> str:
    """The start of a date that fits the form and is in no calendar, such as the 31st of April."""
    date = form.removesuffix(ZONED) or "%Y-%m-%d"
    zero = "0" if date in COMPACT_DATES else "0?"

    def days(day: str, months: tuple[int, ...], year: str = "[0-9]{4}", short_year: str = "[0-9]{2}") -> str:
        names = "|".join(name for name, number in ALL_MONTHS.items() if number in months)
        numbers = "|".join(zero * (month < 10) + str(month) for month in months)
        own = {"%d": day, "%m": numbers, "%b": f"(?i:{names})[.]?", "%Y": year, "%y": f"{year}|{short_year}"}
        return _filled(date, _DATE_PARTS | {part: f"(?:{text})" for part, text in own.items()})

    common_year = f"[0-9]{{2}}(?:{_NO_MULTIPLE_OF_FOUR})|(?:{_NO_MULTIPLE_OF_FOUR})00"
    impossible = (
        days("31", (2, 4, 6, 9, 11)),
        days("30", (2,)),
        days("29", (2,), common_year, _NO_MULTIPLE_OF_FOUR),
    )
    return f"(?:{'|'.join(impossible)})(?:[^0-9]|$)"


def _filled(date: str, parts: dict[str, str]) -> str:
    if "%b" in date and " " in date:
        parts = parts | {"%d": parts["%d"] + "(?:st|nd|rd|th|er)?"}
    spaced = date.replace(".", "[.]").replace(", ", ", ?").replace("%b %d", "%b  ?%d")
    return re.sub("%.", lambda part: parts[part[0]], spaced)


def written_expression(type: FieldType, spelling: Spelling) -> str:
    """A whole value as such a column may write it. Whole numbers may have fractions, and dates times."""
    if type is FieldType.BOOLEAN:
        return f"(?i:{'|'.join(sorted(BOOLEAN_WORDS))})"
    if type in NUMBERS:
        return _with_signs(number_expression(spelling.number_form, whole=False), spelling.unit)
    if type is FieldType.TIME:
        return unnamed(TIME)
    return unnamed(date_expression(spelling.form, timed=True)) + f"|{LOCAL_ISO}" * (not spelling.is_zoned)


def other_spellings_expression(type: FieldType) -> str | None:
    """What is a number or a date too, if not as its column writes them."""
    if type in NUMBERS:
        return f"{_with_signs(ANY_FIGURE)}|{_with_signs(ANY_FIGURE, UNSETTLED)}"
    return unnamed(re.sub("%.", lambda part: _DATE_PARTS[part[0]], _ANY_DATE)) if type in MOMENTS else None


def kept_expression(type: FieldType, spelling: Spelling) -> str:
    """The values that stay where the steward calls the rest missing, but for `dropped_expression`.

    One in a spelling that the sample didn't show is no slip. It stays, and makes its column text.
    """
    if spelling.words_as_missing == LETTERS:
        return "(?s:.*)"
    others = spelling.words_as_missing != ALL and other_spellings_expression(type)
    return written_expression(type, spelling) + (f"|{others}" if others else "")


def dropped_expression(type: FieldType, spelling: Spelling) -> str | None:
    """The values that are missing although they fit `kept_expression`."""
    if spelling.words_as_missing == LETTERS:
        return "|".join(sorted(STATISTICAL_LETTERS))
    forms = dict.fromkeys((spelling.date_form, ""))
    return f"(?:{'|'.join(map(impossible_day_expression, forms))}).*" if type in MOMENTS else None


def _with_signs(number: str, unit: str = "") -> str:
    if not unit:
        return rf"{MINUS_SIGNS}?(?:{number})-?|\((?:{number})\)"
    sign = f"[{SPACES}]*(?:{UNIT})[{SPACES}]*" if unit == UNSETTLED else unit_expression(unit)
    opening = "[-+(\u2212\u2013]?"
    return f"{opening}(?:{sign}{opening}(?:{number})|(?:{number})[-)]?{sign})[-)]?"


def expression_of(type: FieldType, form: str) -> str:
    if type is FieldType.TIME:
        return TIME
    if type in MOMENTS:
        return date_expression(form, timed=type is FieldType.TIMESTAMP)
    return number_expression(form, whole=type is FieldType.INTEGER)


def moment_to_the_microsecond(type: FieldType, form: str) -> str:
    return unnamed(expression_of(type, form)).replace("[0-9]{1,9}", "[0-9]{1,6}0*")


def unnamed(expression: str) -> str:
    """Without its named groups, which only parsing needs."""
    return re.sub(r"\(\?P<\w+>", "(?:", expression)


def with_open_order(form: str) -> str:
    return form.replace("%d", UNSETTLED).replace("%m", UNSETTLED)


def with_order(form: str, day_first: bool) -> str:
    first, second = ("%d", "%m") if day_first else ("%m", "%d")
    return form.replace(UNSETTLED, first, 1).replace(UNSETTLED, second, 1)
