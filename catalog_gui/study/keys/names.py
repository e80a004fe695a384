"""What the names of columns and datasets say about keys."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

Words = tuple[str, ...]

# How well a column's name fits a key's or a dataset's.
EQUAL = 1.0
BARE_ID = 0.9  # `id` is its own dataset's, though it does not say so.
ENDS_WITH = 0.8  # `ship_to_address` and `address`.
ABBREVIATED = 0.7  # `cust` and `customer`, or `status` and `order_status`.
CONTAINS = 0.6  # `team_home` and `team`.
SHARES_A_WORD = 0.3


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_KEY_WORDS = _set(
    "id key sk pk fk code cd no nr num nbr number ref uuid guid identifier "
    "cod codigo codice kod kode nummer numero schlussel clave"
)
_ALSO_COUNTS = _set("no nr num nbr number numero")  # As in `num_pages`.
_MEASURES = _set(
    "quantity qty total price rank amount amt count cnt sum cost age score value rate percent pct avg mean "
    "min max weight height length size duration salary budget population balance point "
    "anzahl preis betrag menge cantidad precio importe valor totale quantite prix montant"
)
_CLASSES = _set("group band class type range category")  # `age_group` is no figure.
_PERIODS = _set("year yr quarter month week day hour minute jahr monat ano anno annee mes mese mois")
_TABLE_WORDS = _set("dim fact fct tbl tb table master list lookup lkp ref raw stg data dataset export all")
_SUPERIORS = _set("parent manager mgr boss supervisor superior report padre pai vorgesetzter chef")
_ROLES = _set("manager mgr supervisor rep head owner agent assignee approver salesperson by")
_PEOPLE = _set("employee emp staff user person people personnel")
_CALENDARS = _set("calendar date day time")

_WORD = re.compile(r"[A-Z]+s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_GLUED = re.compile(r"(.{2,}?)(uuid|guid|id|key|code|number|nummer|num|nr)")
_ONLY_LOOKS_GLUED = re.compile(
    r".*(paid|valid|grid|acid|covid|void|liquid|fluid|solid|rapid|humid|hybrid|madrid|oid|turkey|hockey|monkey)"
)
_PLURAL = re.compile(r"(?<=..)(?:(ies)|(?<=ss|us|ch|sh|.x)es|(?<![sui])s)$")
_LONGEST_PREFIX = 3
_SHARE_WITH_PREFIX = 0.9
_FEWEST_WITH_PREFIX = 3
_SHORTEST_ABBREVIATION = 2
_SHORTEST_INNER_WORD = 4  # `art` is in `department` by chance.


class ColumnName(NamedTuple):
    words: Words
    stem: Words  # What it names: the words without `id`, `code` and the like.
    is_key: bool
    is_measure: bool
    is_period: bool

    def names_a_superior_in(self, dataset: Words) -> bool:
        """`reports_to` or `parent_category`, but not a store's `manager_staff_id`."""
        rest = tuple(word for word in self.stem if word not in _SUPERIORS and word != "to")
        return not _SUPERIORS.isdisjoint(self.stem) and (not rest or fit(rest, dataset) >= ABBREVIATED)


@lru_cache(2**14)
def _words(name: str) -> Words:
    plain = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    words: list[str] = []
    for word in map(str.casefold, _WORD.findall(plain)):
        glued = word not in _KEY_WORDS and not _ONLY_LOOKS_GLUED.fullmatch(word) and _GLUED.fullmatch(word)
        words += glued.groups() if glued else (word,)
    return tuple(words)


def _singular(word: str) -> str:
    return _PLURAL.sub(lambda ending: "y" if ending[1] else "", word)


def column_names(names: Sequence[str]) -> dict[str, ColumnName]:
    """Of one dataset's columns, without a prefix that they share, such as the `l_` of `l_orderkey`."""
    split = {name: _words(name) for name in names}
    firsts = Counter(words[0] for words in split.values() if len(words) > 1)
    prefix, count = firsts.most_common(1)[0] if firsts else ("", 0)
    is_shared = count >= max(_FEWEST_WITH_PREFIX, _SHARE_WITH_PREFIX * len(names))
    drops = is_shared and len(prefix) <= _LONGEST_PREFIX and prefix not in _KEY_WORDS
    return {
        name: _column_name(words[1:] if drops and words[1:] and words[0] == prefix else words)
        for name, words in split.items()
    }


@lru_cache(2**14)
def _column_name(written: Words) -> ColumnName:
    words = tuple(map(_singular, written))
    stem = tuple(word for word in words if word not in _KEY_WORDS)
    counts = len(words) > 1 and words[0] in _ALSO_COUNTS and (words[1] == "of" or words[-1] != written[-1])
    is_key = len(stem) < len(words) and not counts
    return ColumnName(
        words,
        stem,
        is_key,
        is_measure=not is_key
        and _CLASSES.isdisjoint(words[-1:])
        and (counts or not _MEASURES.isdisjoint(words)),
        is_period=not is_key and not _PERIODS.isdisjoint(words),
    )


def dataset_stem(name: str) -> Words:
    """Without `dim_`, `_master`, numbers, or the folder in brackets that tells namesakes apart."""
    words = tuple(_singular(word) for word in _words(name.partition(" (")[0]) if not word.isdigit())
    return tuple(word for word in words if word not in _TABLE_WORDS | _KEY_WORDS) or words


def is_calendar(dataset: Words) -> bool:
    return _CALENDARS.issuperset(dataset)


@lru_cache(2**16)
def fit(stem: Words, target: Words) -> float:
    """How clearly a column's stem names a key's stem, or a dataset."""
    if not stem or not target:
        return 0.0
    own, other = "".join(stem), "".join(target)
    if own == other:
        return EQUAL
    if stem[-len(target) :] == target or (len(other) >= _SHORTEST_INNER_WORD and own.endswith(other)):
        return ENDS_WITH
    is_its_end = target[-len(stem) :] == stem or (len(own) >= _SHORTEST_INNER_WORD and other.endswith(own))
    if is_its_end or _abbreviates(stem, target) or _abbreviates(target, stem):
        return ABBREVIATED
    if set(target) <= set(stem) or (len(target) == 1 and _abbreviates(stem[-1:], target)):
        return CONTAINS
    if stem[-1] in _ROLES and target[-1] in _PEOPLE:
        return CONTAINS
    return 0.0 if set(stem).isdisjoint(target) else SHARES_A_WORD


def _abbreviates(short: Words, long: Words) -> bool:
    """Word for word: `cust` or `dept`, but not `product` for `product_model`."""
    return len(short) == len(long) and all(map(_shortens, short, long))


def _shortens(short: str, long: str) -> bool:
    if len(short) < _SHORTEST_ABBREVIATION or short[0] != long[0]:
        return short == long
    if long.startswith(short):
        return True
    rest = iter(long)
    is_terse = len(short) <= _SHORTEST_INNER_WORD and not set(short[2:]) & set("aeiou")
    return is_terse and len(short) > _SHORTEST_ABBREVIATION and all(letter in rest for letter in short)


def ownership(column: ColumnName, dataset: Words) -> float:
    """How clearly a column is named as its own dataset's key."""
    if not column.stem:
        return BARE_ID if column.is_key else 0.0
    named = column.stem[:-1] if column.stem[-1] == "name" and column.stem[:-1] else column.stem
    return max(fit(column.stem, dataset), fit(named, dataset))
