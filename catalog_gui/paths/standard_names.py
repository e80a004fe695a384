"""Whether some values are the names or the codes of countries, their parts, languages or currencies."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache

from catalog_gui.paths import vocabulary

_MOST = 0.8  # A few of the values may be spelt otherwise, or be a total.
_LONGEST_CODE = 3
_FEWEST_NAMES, _FEWEST_CODES = 2, 3  # A third of all pairs of letters are some country's code.
_FEWEST_PART_CODES = 5  # Two hundred countries' lists would fit any few by chance.
_LANGUAGE = "language"
_List = tuple[str, str]  # What it lists, and for the parts of a country, that country.


def standard_kind(values: Iterable[str]) -> str:
    """`country`, `state`, `province`, `language`… Nothing where two kinds fit, as for `de`, `fr` and `it`."""
    spelt = set(values)
    plain = set(map(_plain, spelt))
    are_codes = all(len(value) <= _LONGEST_CODE for value in plain)
    if len(plain) < (_FEWEST_CODES if are_codes else _FEWEST_NAMES):
        return ""
    lists = _lists_by_entry()
    if len(known := plain & lists.keys()) < _MOST * len(plain):
        return ""
    votes = Counter([each for value in known for each in lists[value]])
    if are_codes and all(map(str.isupper, spelt)):
        del votes[_LANGUAGE, ""]
    fitting = {
        (kind, country): count
        for (kind, country), count in votes.items()
        if count >= _MOST * len(plain) and not (country and are_codes and count < _FEWEST_PART_CODES)
    }
    kinds = {kind for (kind, _), count in fitting.items() if count == max(fitting.values())}
    return kinds.pop() if len(kinds) == 1 else ""


def _plain(text: str) -> str:
    """Without accents, spaces and capitals."""
    return (
        text.lower()
        if text.isascii() and text.isalpha()
        else "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text.casefold())))
    )


@cache
def _lists_by_entry() -> dict[str, set[_List]]:
    lists: dict[str, set[_List]] = {}
    for owner, entries in _entries():
        for entry in filter(None, entries):
            lists.setdefault(_plain(entry.partition(",")[0].partition(" [")[0]), set()).add(owner)
    lists.pop("", None)
    return lists


def _entries() -> Iterator[tuple[_List, Iterable[str]]]:
    import pycountry  # Here, since its lists take 0.1 s to load.

    for country in pycountry.countries:
        names = country.name, getattr(country, "common_name", "")
        yield ("country", ""), (*names, country.alpha_2, country.alpha_3)
    for part in pycountry.subdivisions:
        kind = part.type.rpartition(" ")[2].lower()
        country_code, _, code = part.code.partition("-")
        names = part.name, code * code.isalpha()
        yield (kind if kind in vocabulary.THINGS else "region", country_code), names
    for language in pycountry.languages:
        if code := getattr(language, "alpha_2", ""):  # Half of all triples of letters are one of the others.
            yield (_LANGUAGE, ""), (language.name, code, language.alpha_3)
    for currency in pycountry.currencies:
        yield ("currency", ""), (currency.alpha_3,)
