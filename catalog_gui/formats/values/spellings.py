"""The ways in which text writes numbers, dates, truth and nothing.

A number's spelling is an example of it, such as `1.234,5`. A date's is a `strptime` format of its date part,
followed by `%z` if its times have zones. The empty spelling is the plain one: `1234.5` and ISO 8601.
The expressions hold no look-arounds, since pyarrow's engine runs them too.
"""

import re
from functools import cache


def _cases(words: str) -> frozenset[str]:
    return frozenset(case(word) for word in words.split() for case in (str, str.lower, str.upper, str.title))


TEXT_NULLS = frozenset({"", "\\N"})  # In a column of text, "NA" may be Namibia and "Null" a surname.
SURE_NULLS = TEXT_NULLS | _cases("null NA N/A NaN NaT #N/A <NA> (null) 0000-00-00") | {"0000-00-00 00:00:00"}
NULL_WORDS = SURE_NULLS | _cases(
    "none nil n.a. n.d. n/d k.A. missing undefined - -- --- – — ? . .. ... … "
    "#DIV/0! #VALUE! #REF! #NUM! #NAME? #NULL! #NV"
)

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
SHORT_PAIRS = (("t", "f"), ("y", "n"), ("ja", "nein"), ("oui", "non"))

ZERO_PADDED = "01234"  # Only on the steward's word: otherwise such digits are a code.
# For each spelling of numbers, its thousands separators and its decimal mark.
NUMBER_MARKS = {
    "": ("", "."),
    "1,234.5": (",", "."),
    "1234,5": ("", ","),
    "1.234,5": (".", ","),
    "1 234,5": (" \u00a0\u202f", ","),
    "1 234.5": (" \u00a0\u202f", "."),
    "1'234.5": ("'’", "."),
    ZERO_PADDED: ("", "."),
}
MINUS_SIGNS = "[\u2212\u2013]"  # As typesetters write it.
ACCOUNTING_NEGATIVE = r"(?m)^(?:\(([0-9][^()\n]*)\)|([0-9][^-\n]*)-)$"  # (12.50) and 12.50-


@cache
def number_expression(spelling: str, whole: bool) -> str:
    thousands, point = NUMBER_MARKS[spelling]
    # A float holds 15 digits exactly. More, or a plus before many, make an id or a phone number.
    digits = f"[1-9][0-9]{{0,{18 if whole else 14}}}|0"
    if spelling == ZERO_PADDED:
        digits = "[0-9]+"
    if thousands:
        digits += f"|[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{3}}){{1,{5 if whole else 4}}}"
    if thousands == ",":
        digits += "|[1-9][0-9]?(?:,[0-9]{2}){1,5},[0-9]{3}"  # Lakhs and crores.
    signed = rf"-?(?:{digits})|\+(?:[1-9][0-9]{{0,5}}|0)"
    if whole:
        return signed
    fraction = rf"(?:{signed})(?:[{point}][0-9]*)?|[-+]?[{point}][0-9]+"
    exponent = "[eE](?:[-+][0-9]{1,3}|[0-9]{1,2})"
    return f"(?:{fraction})(?:{exponent})?|[-+]?(?:inf|Inf|INF|Infinity|infinity)"


MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
ZONED = "%z"
UNSETTLED = "%?"  # Stands for both the day and the month, where no value tells which comes first.
COMPACT_DATE = "%Y%m%d"
YEAR_FIRST = ("", "%Y/%m/%d", "%Y.%m.%d", "%Y. %m. %d.", "%Y年%m月%d日")
DAY_FIRST = ("%d/%m/%Y", "%d.%m.%Y", "%d. %m. %Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y", "%d-%m-%y")
MONTH_FIRST = ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y")
MONTH_NAMED = (
    *("%d %b %Y", "%d-%b-%Y", "%d-%b-%y", "%d %b %y", "%d/%b/%Y", "%d%b%Y", "%b %d, %Y", "%b %d %Y"),
    *("%b-%d-%Y", "%Y-%b-%d", "%a, %d %b %Y", "%a %b %d %Y", "%a, %b %d, %Y"),
)
DATE_SPELLINGS = (*YEAR_FIRST, *DAY_FIRST, *MONTH_FIRST, *MONTH_NAMED)

_DATE_PARTS = {
    "%Y": "(?P<year>[0-9]{4})",
    "%y": "(?P<year>[0-9]{2})",
    "%m": "(?P<month>0[1-9]|1[0-2]|[1-9])",
    "%d": "(?P<day>[12][0-9]|0[1-9]|3[01]|[1-9])",
    "%b": "(?P<month>(?i:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?))[.]?",
    "%a": "(?i:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*)",
}
_CLOCK = (
    "(?P<hour>[01][0-9]|2[0-3]|[0-9])%:(?P<minute>[0-5][0-9])"
    "(?:%:(?P<second>[0-5][0-9])(?:[.,](?P<fraction>[0-9]{1,9}))?)?(?:[ \u202f]?(?P<half>[AaPp])[Mm])?"
)
TIME = _CLOCK.replace("%:", ":")
_ZONE = " ?(?:Z|UTC|GMT|(?:UTC|GMT)?(?P<offset>[-+](?:[01][0-9]|2[0-3])(?::?[0-5][0-9])?))"


@cache
def date_expression(spelling: str, timed: bool) -> str:
    date = spelling.removesuffix(ZONED) or "%Y-%m-%d"
    expression = re.sub("%.", lambda part: _DATE_PARTS[part[0]], date.replace(".", "[.]"))
    if date in ("%d.%m.%y", "%d-%m-%y", "%m-%d-%y", COMPACT_DATE):
        expression = expression.replace("|[1-9])", ")")  # 1.2.10 is a version, and 3-1-12 a score.
    if not timed:
        return expression
    zone = f"(?:{_ZONE})?" if spelling.endswith(ZONED) else ""
    clock = _CLOCK.replace("%:", ":?" if date == COMPACT_DATE else "[:.]")  # After a date, 10.30 is a time.
    return f"{expression}(?:(?:[T :]|,? +){clock}{zone})?"


def unnamed(expression: str) -> str:
    """Without its named groups, which only parsing needs."""
    return re.sub(r"\(\?P<\w+>", "(?:", expression)


def unsettled(spelling: str) -> str:
    return spelling.replace("%d", UNSETTLED).replace("%m", UNSETTLED)


def settled(spelling: str, day_first: bool) -> str:
    first, second = ("%d", "%m") if day_first else ("%m", "%d")
    return spelling.replace(UNSETTLED, first, 1).replace(UNSETTLED, second, 1)


def day_comes_first(spellings: tuple[str, ...] | list[str]) -> bool | None:
    """What these spellings prove of the order of day and month, unless they prove nothing or disagree."""
    dates = {spelling.removesuffix(ZONED) for spelling in spellings}
    day, month = not dates.isdisjoint(DAY_FIRST), not dates.isdisjoint(MONTH_FIRST)
    return day if day != month else None
