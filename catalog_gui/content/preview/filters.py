"""The language of a preview's filter: `bern`, `city: ern`, `country = Germany and freight > 100`."""

import re
from collections.abc import Collection, Sequence
from datetime import UTC, datetime
from difflib import get_close_matches
from functools import cached_property

from catalog_gui.content.preview.grid import Condition, Filter, GridColumn, Junction
from catalog_gui.model.errors import UserError
from catalog_gui.model.schema import FieldType
from catalog_gui.model.types import NUMBERS
from catalog_gui.model.wording import quoted

HOLDS, EXACTLY = ":", "=="
ORDERINGS = ("<", "<=", ">", ">=")
is_number = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf)|nan", re.IGNORECASE | re.ASCII).fullmatch

_SPELLINGS = {"<>": "!=", "is": "=", "is not": "!="}
_OPERATOR = re.compile(r"<=|>=|!=|<>|==|[=<>:]|\bis( not)?\b(?=\s+null\b)", re.IGNORECASE)
_COMPARISON = re.compile(r"(?P<name>[\w\s\"-]+?)\s*([<>!=]=|<>|[=<>])")
_SPACED_OPERATOR = re.compile(r"\s([<>!=]=|<>|[=<>]|&&|\|\|)\s")
_SQL_WORD = re.compile(r"\s(not|like|ilike|in|between|contains)\s", re.IGNORECASE)
_WORD = re.compile(r"(?:\s+|(?<=\)))(and|or)(?:\s+|$|(?=\())", re.IGNORECASE)
_QUOTED = re.compile(r"""("(?:[^"]|"")*"|'(?:[^']|'')*')(?=\s*(\)|$)|\s+(and|or)\b)""", re.IGNORECASE)
_PLAIN = re.compile(r"[\w.@+/-]+")
_FIRST_MOMENT = "0001-01-01 00:00:00"
_UNITS = {
    4: "year",
    7: "month",
    10: "day",
    13: "hour",
    16: "minute",
    19: "second",
}  # By the length of a moment.
_DEEPEST_BRACKETS = 20


class NotUnderstood(UserError):
    pass


def condition_text(column: str, operator: str, value: str | None) -> str:
    """As it would be typed."""
    if value is not None and not (_PLAIN.fullmatch(value) and value.lower() not in ("null", "and", "or")):
        value = '"' + value.replace('"', '""') + '"'
    return f"{column} {operator} {'null' if value is None else value}"


def moment_of(text: str) -> tuple[datetime, str] | None:
    """Its start, in UTC if it has a zone, and how finely it is given: `2025-02` is the whole month."""
    text = text.removesuffix("Z")
    is_finer = len(text) > len(_FIRST_MOMENT)
    try:
        start = datetime.fromisoformat(text + _FIRST_MOMENT[len(text) :])
        unit = "microsecond" if is_finer else _UNITS[len(text)]
    except (ValueError, KeyError):
        return None
    return (start.astimezone(UTC).replace(tzinfo=None) if start.tzinfo else start), unit


def parse_filter(text: str, headings: Sequence[GridColumn], hidden: Collection[str]) -> tuple[Filter, str]:
    """Also gives a remark, where `and` or `or` was taken as a part of a value."""
    parser = _Parser(text.strip(), headings, hidden)
    return parser.whole(), parser.remark


class _Parser:
    def __init__(self, text: str, headings: Sequence[GridColumn], hidden: Collection[str]) -> None:
        self._text, self._headings, self._hidden = text, headings, hidden
        self._at = self._depth = 0
        self.remark = ""

    @cached_property
    def _columns(self) -> dict[str, GridColumn]:
        """Those that the text may name, of perhaps 20,000."""
        folded = self._text.casefold()
        named = [each for each in self._headings if each.shown_name.casefold() in folded]
        return {each.shown_name.casefold(): each for each in reversed(named)} | {
            each.shown_name: each for each in named
        }

    def whole(self) -> Filter:
        found = self._joined("or")
        if rest := self._text[self._at :].strip():
            raise NotUnderstood(f"{quoted(rest)} is not understood; put and or or before it.")
        return found

    def _joined(self, word: str) -> Filter:
        parts = []
        while True:
            parts.append(self._joined("and") if word == "or" else self._term())
            if not (found := _WORD.match(self._text, self._at)) or found[1].lower() != word:
                return parts[0] if len(parts) == 1 else Junction(word, tuple(parts))
            self._at = found.end()
            if self._at == len(self._text):
                raise NotUnderstood(f"A condition must follow {quoted(word)}.")

    def _term(self) -> Filter:
        self._skip_spaces()
        if found := self._column_at(self._at):
            column, operator, self._at = found
            return self._condition(column, operator)
        if self._opens_group(self._at):
            self._at, self._depth = self._at + 1, self._depth + 1
            if self._depth > _DEEPEST_BRACKETS:
                raise NotUnderstood("There are too many brackets.")
            inner = self._joined("or")
            self._skip_spaces()
            if not self._text.startswith(")", self._at):
                raise NotUnderstood("A bracket is not closed.")
            self._at, self._depth = self._at + 1, self._depth - 1
            return inner
        text, is_quoted = self._value(takes_words=False)
        if not is_quoted:
            self._require_plain(text)
        return Condition(None, HOLDS, text)

    def _condition(self, column: GridColumn, operator: str) -> Condition:
        name = column.shown_name
        if column.name in self._hidden:
            raise NotUnderstood(f"{name} is masked; show the sensitive columns to filter by it.")
        self._skip_spaces()
        value, is_quoted = self._value(takes_words=operator not in ORDERINGS)
        if not is_quoted:
            if not value:
                raise NotUnderstood(f"A value must follow {quoted(f'{name} {operator}')}.")
            if value.lower() == "null" and operator not in (HOLDS, *ORDERINGS):
                return Condition(column.name, operator, None)
            if _SPACED_OPERATOR.search(value):
                raise NotUnderstood(f"{quoted(value)} is not understood; join conditions with and or or.")
            if _WORD.search(value):
                self.remark = f"{quoted(value)} is taken as one value"
        if operator not in (HOLDS, EXACTLY):
            if column.type in NUMBERS and not is_number(value):
                raise NotUnderstood(f"{name} holds numbers, such as 1234.5, and {quoted(value)} is none.")
            if column.type in (FieldType.DATE, FieldType.TIMESTAMP) and not moment_of(value):
                raise NotUnderstood(f"{name} holds dates, such as 2025-02-15, and {quoted(value)} is none.")
        return Condition(column.name, operator, value)

    def _value(self, *, takes_words: bool) -> tuple[str, bool]:
        """With `takes_words`, `Trinidad and Tobago` is one value, as no condition follows its `and`."""
        text, start = self._text, self._at
        if found := _QUOTED.match(text, start):
            self._at, mark = found.end(), text[start]
            return found[1][1:-1].replace(2 * mark, mark), True
        ends = (
            word.start()
            for word in _WORD.finditer(text, start)
            if not takes_words or self._starts_condition(word.end())
        )
        value = text[start : next(ends, len(text))]
        for _ in range(self._depth):
            if value.count(")") > value.count("("):
                value = value[: value.rindex(")")]
        self._at = start + len(value.rstrip())
        return value.rstrip(), False

    def _column_at(self, start: int) -> tuple[GridColumn, str, int] | None:
        """A name may itself hold spaces, operators and `and`, so the columns say where it ends."""
        for operator in _OPERATOR.finditer(self._text, start):
            if column := self._named(self._text[start : operator.start()]):
                return column, _SPELLINGS.get(operator[0].lower(), operator[0]), operator.end()
        return None

    def _named(self, typed: str) -> GridColumn | None:
        names = (typed.strip(), typed.strip().strip('"'))
        return next(filter(None, map(self._columns.get, (*names, *map(str.casefold, names)))), None)

    def _opens_group(self, at: int) -> bool:
        """`(D)` is text to find."""
        if not self._text.startswith("(", at):
            return False
        inside = self._text[at:].partition(")")[0]
        return bool(_WORD.search(inside) or _COMPARISON.search(inside))

    def _starts_condition(self, at: int) -> bool:
        term = _WORD.split(self._text[at:], 1)[0]
        is_quoted = _QUOTED.match(self._text, at)
        return bool(
            not term or is_quoted or self._column_at(at) or self._opens_group(at) or _COMPARISON.match(term)
        )

    def _require_plain(self, text: str) -> None:
        """Searching for a condition that went wrong would find nothing, and not say why."""
        if found := _COMPARISON.match(text):
            name = found["name"].strip('" ')
            close = get_close_matches(name, [each.shown_name for each in self._headings], n=1)
            advice = f"the nearest is {quoted(close[0])}" if close else "to find this text, put it in quotes"
            raise NotUnderstood(f"There is no column {quoted(name)}; {advice}.")
        if (word := _SQL_WORD.search(text)) and self._named(text[: word.start()]):
            raise NotUnderstood(
                f"The filter does not know {quoted(word[1])}; use =, !=, <, > or a colon, or SQL."
            )

    def _skip_spaces(self) -> None:
        self._at = len(self._text) - len(self._text[self._at :].lstrip())
