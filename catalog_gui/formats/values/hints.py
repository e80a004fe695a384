"""What a column's name says of its values, where they alone could be read in two ways."""

import re
from functools import lru_cache
from typing import NamedTuple

_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+").findall
_DATE = re.compile(
    r"(?!candidate|mandate|validate)\w*(date|dates|datum|dato|dat|stag|day|ymd|yyyymmdd|日期|日付|日)"
    r"|date\w*|dt|data|fecha|d[ií]a|jour|dag|дата|expiry|expires|created|updated|posted|due|paid"
).fullmatch
_BIRTH = re.compile(
    r"\w*(birth|geburt|geboorte|naissance|nacimiento|nascita|nascimento)\w*|dob|born|geb"
).fullmatch
_CODE = re.compile(
    r"\w*(code|codes|version|phone|nummer)|ids?|ver|release|firmware|section|chapter|clause|paragraph|sku|zip"
    r"|tel|fax|icd|wbs|ref|c[oó]digo|codice"
).fullmatch
_LABEL = re.compile(
    r"(\w+ )?(grade|level|class|category|type|group|grupo|district|ward|precinct|round|stage|position|route)"
    r"|(?!total)\w+ (number|no|nr)|(code|c[oó]digo|codice|clave|reference|referencia)( .*)?"
).fullmatch
_SPAN = re.compile(
    "duration|length|pace|lap|split|elapsed|score|result|ratio|scale|odds|verse|dauer"
).fullmatch


class Hint(NamedTuple):
    date: bool = False  # `20240131` and `10-11-12` are dates.
    birth: bool = False  # No year lies ahead.
    code: bool = False  # `1.10` is not 1.1, nor is `101,102` one number.
    label: bool = False  # Whole numbers name things, as `KG` and `Final` among them do.
    span: bool = False  # `4:35` is no time of day.


NO_HINT = Hint()


@lru_cache(maxsize=4096)
def hint_of(name: str) -> Hint:
    words = [word.lower() for word in _WORDS(name)]
    birth = any(map(_BIRTH, words))
    return Hint(
        date=birth or any(map(_DATE, words)),
        birth=birth,
        code=bool(words and _CODE(words[-1])),
        label=bool(_LABEL(" ".join(words))) and not name[-1].isdigit(),
        span=any(map(_SPAN, words)),
    )
