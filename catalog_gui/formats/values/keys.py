"""Whether the keys of JSON objects, or the names of XML elements, are data, which no schema may hold."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import chain, starmap
from types import NoneType
from typing import Any, NamedTuple

from catalog_gui.model.word_lists.given_names import GIVEN_NAMES

REGISTER_KEYS = 50  # More keys than this, each with an object, name records and not fields.
_SPARSE_KEYS = 200  # More than this are no fields, if a record has less than a quarter of them.
_MOST_KEYS = 5000
_FEW_NUMBERS = 20  # So many numbered keys may be the columns of a table: years, or a survey's questions.
_REPEATS = 1.2  # Keys that come less often than this, on average, hardly repeat.
_MANY_OBJECTS = 10
_FEW_OBJECTS = 3
_LONGEST_NAME = 4  # In words.

_IDENTIFIER = re.compile(
    r"""[^@\s]@[\w-]+\.[\w.-]*[a-z]{2}                        # an e-mail address
    |(?<![0-9])(?!(?:19|20)[0-9]{6}(?![0-9]))[0-9]{8}         # a card, phone or account number, but no date
    |^[+(]?[0-9]{1,4}\)?(?:[ ./-]\(?[0-9]{2,8}\)?){2,6}$(?<!^....-..-..)(?<!^..[./-]..[./-]....)
    |^[A-Z]{2}[0-9]{2}(?:[ ]?[A-Z0-9]{4}){3}                  # an IBAN
    |^[A-Z]{2}[0-9]{6}[A-D]$                                  # a British insurance number
    |^[0-9]{1,3}(?:\.[0-9]{1,3}){3}$|^(?:[0-9a-fA-F]{0,4}:){3}  # the address of a computer
    |[0-9a-fA-F]{8}-[0-9a-fA-F]{4}-|(?<![0-9a-z])(?=[a-f]*[0-9])[0-9a-f]{16}  # a UUID or a hash
    |^[/\\]?(?:home|Users)[/\\]""",
    re.VERBOSE,
).search
_RANDOM_TOKEN = re.compile(r"(?:[a-z]{1,6}_|-)?[A-Za-z0-9_-]{9,}").fullmatch
_CHANGES_OF_CLASS = re.compile(r"[0-9](?=[A-Za-z])|[A-Za-z](?=[0-9])|[a-z](?=[A-Z](?![a-z]{2}))").findall
_LENGTH_OF_A_TOKEN = 14  # After a prefix such as `cus_`.
_RANDOM_CHANGES = 6  # A name changes between digits, capitals and small letters less often.
_SERIAL = re.compile(
    r"[A-Za-z]{0,12}[-_ #:]?(?!(?:19|20)[0-9]{2}$)[0-9]{4,}|[A-Z][0-9][0-9A-Z]{7,}"
).fullmatch
_PERSON_AND_NUMBER = re.compile(
    "(?i:user|customer|cust|client|patient|employee|emp|member|student|account|acct|person)[-_ #:]?[0-9]+"
).fullmatch
_ADDRESS = re.compile(r"https?://(?!.*(?:schema|purl|w3)\.org|.*#\w+$)").match
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+").findall
_NAME_CHARACTERS = re.compile(r"[^\W\d_](?:[^\W\d]|[ .,'’-])+").fullmatch
_CAPITALISED_WORDS = re.compile(
    r"[^\W\d_a-z][^\W\d_]*(?:[ .,'’-]+[^\W\d_]+)*[ ,]+[^\W\d_a-z][^\W\d_]+"
).fullmatch
_XML_ESCAPE = re.compile("_x(0[0-9A-Fa-f]{3})_")
_EAST_ASIAN_NAME = re.compile(
    r"(?:[王李张張刘劉陈陳杨楊黄赵吴徐孙朱胡郭罗郑谢宋邓曹彭김박최]|佐藤|鈴木|高橋|田中|伊藤|渡辺|山本|中村|小林)"
    r" ?[\u3040-\u9fff\uac00-\ud7af]{1,2}"
).fullmatch
_NUMBERS: dict[type, type] = {int: float, Decimal: float}
# Those that make no word after an initial, as in `jsmith`.
_LOGIN = re.compile(
    "[a-z][._]?(?:smith|jones|johnson|williams|brown|miller|davis|wilson|taylor|thomas|moore|martin|jackson"
    "|thompson|harris|clark|lewis|walker|robinson|anderson|evans|roberts|murphy|kelly|patel|singh|kumar|khan"
    "|nguyen|zhang|garcia|martinez|rodriguez|lopez|gonzalez|hernandez|perez|sanchez|silva|santos|rossi|dubois"
    "|m[ae][iy]er|mu?e?ller|schmidt|schneider|fischer|weber|wagner|becker|keller|jansen|hansen|novak|doe)[0-9]{0,4}"
).fullmatch
_OWN_NAME = re.compile("(?i)(user|screen|account)?_?(name|id)|user|login|handle|e?_?mail").fullmatch
_TITLES = frozenset({"mr", "mrs", "ms", "dr", "prof", "herr", "frau", "mme"})
# Words that name fields, and nobody: "Mark Type" and "grace_period" are no people.
_FIELD_WORDS = frozenset(
    """account active address admin age amount area at average avg balance by category city
    class code color cost count country created currency data date day days description down
    edges email end entries first flag full gross group height high id in index is item items
    key kind label last length level line list location low max mean min mode month name net
    no nodes note number of on order out per percent period phone point price product quantity
    range rank rate ratio read records region results rows sales score size source start state
    status sum tax test text time title to total type unit up updated url user value version
    weight width year""".split()  # noqa: SIM905
)
_PARTS = _FIELD_WORDS | {
    "train",
    "dev",
    "validation",
    "north",
    "south",
    "east",
    "west",
    "old",
    "staff",
    "people",
}
_HOLDS_PEOPLE = re.compile(
    r"(?i:.*(?:by|per)_?(?:user|person|name|employee|customer|patient|author|member|student|player|owner)(?:_?id)?"
    r"|users|people|persons|employees|customers|patients|members|students|players|staff|salaries|passwords|logins)"
).fullmatch


class Objects(NamedTuple):
    """Those that one field holds, or the records of a table."""

    keys: Collection[str]
    all: Sequence[dict[str, Any]]
    name: str = ""  # Of the field.

    def value_types(self) -> set[type]:
        types = set(map(type, chain.from_iterable(map(dict.values, self.all)))) - {NoneType}
        return {
            next((base for base in (dict, list) if issubclass(kind, base)), _NUMBERS.get(kind, kind))
            for kind in types
        }

    def are_alike(self) -> bool:
        return len(self.value_types()) <= 1

    def repeats(self) -> float:
        return sum(map(len, self.all)) / len(self.keys)


@lru_cache(maxsize=1024)
def personal_keys(keys: tuple[str, ...]) -> frozenset[str]:
    """Those that name somebody or something in particular, wherever they stand."""
    names = {key for key in keys if _is_full_name(_unescaped(key))}
    found = names | {key for key in keys if _is_identifier(_unescaped(key))}
    # Xolani Dube is a person beside Ann Meier, and where real fields are spelt another way.
    possible = set(filter(_may_be_full_name, keys))
    others = [key for key in keys if key not in possible]
    if names or (len(possible) > 1 and others and all(key[:1].islower() for key in others)):
        found |= possible
    given = [key for key in keys if _plain(key.strip()) in GIVEN_NAMES or _LOGIN(key)]
    if len(given) > 1:
        found.update(given)
        if 2 * len(given) >= len(keys):
            found.update(key for key in keys if key.isalpha() and key.lower() not in _FIELD_WORDS)
    return frozenset(found)


def name_records(objects: Objects) -> bool:
    """Whether each key stands for a row: of a table, if it is the document's, or else of a map."""
    return bool(objects.keys) and any(rule(objects) for rule in _KEYED_BY_DATA)


def are_a_map(objects: Objects) -> bool:
    return name_records(objects) or (bool(objects.keys) and any(rule(objects) for rule in _MAPS))


def name_one_kind_of_thing(keys: Collection[str]) -> bool:
    """Over like records: logins or countries. Tables have plurals, or names such as `train`."""
    if len(keys) > REGISTER_KEYS:
        return True
    are_words = all(_NAME_CHARACTERS(key) and "_" not in key and key.lower() not in _PARTS for key in keys)
    return len(keys) >= _FEW_OBJECTS and are_words and 2 * sum(key.endswith("s") for key in keys) < len(keys)


def stray_keys(records: Objects) -> frozenset[str]:
    """Those of a table's records that are data, though fields may stand beside them."""
    keys = tuple(records.keys)
    found = personal_keys(keys)
    if (
        len(keys) < len(records.all)
        or len(records.all) < _MANY_OBJECTS
        or records.repeats() == len(records.all)
    ):
        return found
    seen: dict[str, int] = dict.fromkeys(keys, 0)
    for key in chain.from_iterable(records.all):
        seen[key] += 1
    once = {key for key, count in seen.items() if count == 1}
    bring_their_own = sum(not once.isdisjoint(record) for record in records.all)
    return found | once if _REPEATS * bring_their_own > len(records.all) else found


def _are_personal(objects: Objects) -> bool:
    """{"ann@example.com": 3}"""
    return len(personal_keys(tuple(objects.keys))) == len(objects.keys)


def _are_serials(objects: Objects) -> bool:
    """{"P-1001": 3, "P-1002": 4}, and the addresses of pages."""
    is_one_number = len(objects.keys) == 1 and not _PERSON_AND_NUMBER(next(iter(objects.keys)))
    fits = all(_SERIAL(key) or _PERSON_AND_NUMBER(key) or _ADDRESS(key) for key in objects.keys)
    return fits and not is_one_number and objects.are_alike()


def _are_many_numbers(objects: Objects) -> bool:
    """A value for each day."""
    return len(objects.keys) > _FEW_NUMBERS and all(key[:1].isdigit() for key in objects.keys)


def _may_be_people(objects: Objects) -> bool:
    """{"Xolani Dube": 91000, "Oyelaran Bisi": 88000}, but not {"First Name": "", "Last Name": ""}"""
    return all(map(_may_be_full_name, objects.keys)) and objects.are_alike()


def _are_named_for_people(objects: Objects) -> bool:
    """{"hours_by_user": {"ameier": 3}}"""
    if not _HOLDS_PEOPLE(objects.name):
        return False
    words = (word.lower() for key in objects.keys for word in _WORDS(key))
    is_wrapper = len(objects.keys) == 1 and objects.name.lower().startswith(
        next(iter(objects.keys)).lower()[:-1]
    )
    return objects.are_alike() and _FIELD_WORDS.isdisjoint(words) and not is_wrapper


def _are_spelt_out_within(objects: Objects) -> bool:
    """{"xdube": {"name": "Xolani Dube"}}: each record has the name or the address that its key is made of."""

    def spells_out(key: str, record: object) -> bool:
        own = (value for name, value in record.items() if _OWN_NAME(name)) if isinstance(record, dict) else ()
        return any(
            value.startswith(f"{key}@")
            or (_may_be_full_name(value) and key.lower() == (value[0] + value.split()[-1]).lower())
            for value in own
            if isinstance(value, str)
        )

    first = next(filter(None, objects.all), {})
    return bool(first) and all(starmap(spells_out, first.items()))


def _are_a_register(objects: Objects) -> bool:
    return len(objects.keys) > REGISTER_KEYS and objects.value_types() == {dict}


def _hardly_repeat(objects: Objects) -> bool:
    """Each record has keys of its own, as logins are."""
    if objects.repeats() >= _REPEATS:
        return False
    filled = sum(map(bool, objects.all))
    if filled >= _MANY_OBJECTS:
        return True
    is_plain = objects.are_alike() and dict not in objects.value_types()
    words = (word.lower() for key in objects.keys for word in _WORDS(key))
    return filled > 1 and len(objects.keys) >= _FEW_OBJECTS and is_plain and _FIELD_WORDS.isdisjoint(words)


def _are_too_many(objects: Objects) -> bool:
    is_sparse = 4 * objects.repeats() < len(objects.all)
    return len(objects.keys) > (_SPARSE_KEYS if is_sparse or objects.are_alike() else _MOST_KEYS)


_KEYED_BY_DATA = (
    _are_personal,
    _are_serials,
    _are_many_numbers,
    _may_be_people,
    _are_named_for_people,
    _are_spelt_out_within,
    _are_a_register,
)
_MAPS = (_hardly_repeat, _are_too_many)


def _unescaped(key: str) -> str:
    """XML spells what a name can't hold as `_x0040_`, and an attribute's key starts with its mark."""
    return _XML_ESCAPE.sub(lambda found: chr(int(found[1], 16)), key.removeprefix("@"))


def _is_identifier(key: str) -> bool:
    if "://" in key:  # Linked data names its fields so.
        return False
    if (
        _IDENTIFIER(key) or _LOGIN(key) or (_PERSON_AND_NUMBER(key) and key[-2:].isdigit())
    ):  # But player_2 is a field.
        return True
    longest = max(key.split("_"), key=len)
    has_prefix = key.partition("_")[2] == longest and len(longest) >= _LENGTH_OF_A_TOKEN
    return bool(_RANDOM_TOKEN(key)) and len(_CHANGES_OF_CLASS(longest)) + 2 * has_prefix >= _RANDOM_CHANGES


@lru_cache(maxsize=4096)
def _is_full_name(key: str) -> bool:
    """Ann Meier, "Meier, Ann", ann.meier and AnnMeier."""
    words = [word.lower() for word in _WORDS(_plain(key, lower=False))] if _NAME_CHARACTERS(key) else []
    if not 1 < len(words) <= _LONGEST_NAME or not _FIELD_WORDS.isdisjoint(words):
        return False
    is_written_out = bool(_CAPITALISED_WORDS(key))
    if is_written_out and (words[0] in _TITLES or words[-1] in GIVEN_NAMES):
        return True
    return words[0] in GIVEN_NAMES and (is_written_out or len(words) == 2)


def _may_be_full_name(key: str) -> bool:
    if _EAST_ASIAN_NAME(key):
        return True
    words = key.lower().replace(",", " ").split()
    return len(words) <= _LONGEST_NAME and bool(_CAPITALISED_WORDS(key)) and _FIELD_WORDS.isdisjoint(words)


def _plain(text: str, *, lower: bool = True) -> str:
    bare = "".join(one for one in unicodedata.normalize("NFKD", text) if not unicodedata.combining(one))
    return bare.lower() if lower else bare
