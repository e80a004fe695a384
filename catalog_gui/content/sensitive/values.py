"""Whether one value has the form, and the check digits, of some personal data."""

import ipaddress
import re
from collections.abc import Callable, Sequence

from stdnum import iban, luhn
from stdnum.be import nn
from stdnum.br import cpf
from stdnum.ch import ssn as ahv
from stdnum.cn import ric
from stdnum.es import dni, nie
from stdnum.fi import hetu
from stdnum.fr import nir
from stdnum.in_ import aadhaar
from stdnum.it import codicefiscale
from stdnum.mx import curp
from stdnum.no import fodselsnummer
from stdnum.pl import pesel
from stdnum.se import personnummer
from stdnum.us import ssn

# The share of a column's values that must pass a check. The rarer that is by chance, the fewer will do.
ANY, FEW, SOME, MANY, HALF, MOST, NEARLY_ALL = 0.01, 0.05, 0.2, 0.3, 0.5, 0.6, 0.8

_EMAIL = re.compile(r"[\w.+'-]@[^\W_][\w-]{0,62}(?:\.[\w-]{1,63}){0,6}\.([^\W\d_]{2,24})(?![\w:/@])")
_FILE_SUFFIXES = frozenset({"png", "jpg", "jpeg", "gif", "svg", "webp", "pdf", "csv", "json", "service"})
_IBAN = re.compile(r"[A-Za-z]{2}\d\d[ A-Za-z\d-]{11,38}")
# Visa, Mastercard, American Express, Diners, JCB, Maestro, Discover and UnionPay, each with its lengths.
_CARD = re.compile(
    r"4\d{12}(\d{3}){0,2}|(5[1-5]\d\d|222[1-9]|22[3-9]\d|2[3-6]\d\d|27[01]\d|2720)\d{12}|3[47]\d{13}"
    r"|3(0[0-5]|[689]\d)\d{11,13}|35(2[89]|[3-8]\d)\d{12}|(5[06-8]|6\d)\d{14,17}"
)
_PHONE = re.compile(r"(?:tel:)?(\+?[\d(][\d ()./-]{5,22}\d)(?: ?(?:x|ext\.?) ?\d{1,6})?")
_PLAIN_PHONE = re.compile(
    r"\+[1-9][\d ()-]+|\+\d+(\.\d+){2,}|(1[ .-]|001-)?(\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}"
)
_DATE = re.compile(
    r"(1[89]|20)\d\d([-/.]\d\d?[-/.]\d\d?([ T].*)?|[01]\d[0-3]\d)"
    r"|(\d\d?[-/. ]+\w{1,9}|[^\W\d]{3,9}\.? \d\d?)[-/., ]+(\d\d){1,2}"
)
_NAME = re.compile(r"[^\W\d_](?:[^\d_@/:;()\[\]{}<>=+*#&%$|\\\"]){0,79}")
_REMARK = re.compile(r"\s?\[|\s[(&]|[*†]+$")
_COMPANY = re.compile(
    r"\b(inc|ltd|llc|llp|plc|gmbh|ag|sa|bv|corp|co|company|group|holdings?|bank)\b\.?", re.I
)
_STREET = re.compile(
    r"""^\d{1,6}[a-z]?,?\ (\S+\ ){1,4}(street|st|road|rd|avenue|ave|lane|ln|drive|dr|boulevard|blvd|way
        |court|ct|place|pl|terrace|close|crescent|circle|parkway|pkwy|highway|hwy|square|gardens)\b
    |(stra(ss|ß)e|str\.|weg|gasse|platz|allee|straat|laan|gatan|vägen|vej|veien|katu)\ \d{1,4}
    |^(\d{1,4},?\ )(rue|avenue|boulevard|chemin|allée|impasse|place)\ \w
    |^(via|viale|piazza|corso|calle|c/|avenida|avda\.|av\.|rua|ul\.|ulica)\ \D{3,40}\d
    |\bp\.?\ ?o\.?\ box\ \d""",
    re.I | re.X,
)
# Words and a number, unlike a host, a link or a wallet. Japanese, Chinese and Korean ones need no space.
_WORDS_AND_NUMBER = re.compile(r"(?=.*\d)(?=.*[^\W\d]{2})(?!.*(://|@)).*[ \u3040-\ud7af]", re.S)
_LONGEST_ADDRESS = 200
_ID_NUMBER = re.compile(r"[A-Za-z\d][A-Za-z\d .+/-]{6,20}[A-Za-z\d]")
_VERSION = re.compile(r"\d\.\d\d?\.")  # As few IP addresses start.
_US_SSN = re.compile(r"\d{3}-\d\d-\d{4}")
_UK_INSURANCE_NUMBER = re.compile(r"[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]")
_PHONE_DIGITS, _WHOLE_PHONE_DIGITS = range(7, 16), range(10, 16)  # Without and with an area code.
_MOST_WORDS_OF_A_NAME = 6
_FEWEST_ID_DIGITS = 5
_PERSONAL_CODICE_LENGTH = 16  # The shorter ones are companies'.
# These have a form or check digits that few other numbers pass.
_SCHEMES = (ahv, dni, nie, nir, hetu, ric, nn, fodselsnummer, cpf, curp, pesel, personnummer, aadhaar)
NATIONAL_ID_CHECKS: tuple[Callable[[str], bool], ...] = (
    *(scheme.is_valid for scheme in _SCHEMES),
    lambda text: len(text) == _PERSONAL_CODICE_LENGTH and codicefiscale.is_valid(text),
)


def passing(check: Callable[[str], object], values: Sequence[str], share: float) -> int:
    """How many values pass, or 0 as soon as it is clear that too few will."""
    failures, allowed = 0, len(values) * (1 - share) + 1e-9
    for value in values:
        failures += not check(value)
        if failures > allowed:
            return 0
    return len(values) - failures


def _digits(text: str) -> int:
    return sum(map(str.isdigit, text))


def holds_email(text: str) -> bool:
    found = _EMAIL.search(text) if "@" in text and "://" not in text else None
    return found is not None and found[1].lower() not in _FILE_SUFFIXES


def is_iban(text: str) -> bool:
    return bool(could_be_iban(text) and iban.is_valid(text, check_country=False))


def is_card_number(text: str) -> bool:
    digits = text.replace(" ", "").replace("-", "")
    return bool(_CARD.fullmatch(digits) and luhn.is_valid(digits))


def is_ip_address(text: str) -> bool:
    if text.count(".") != 3 and text.count(":") < 2:
        return False
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return True


def could_be_version(text: str) -> bool:
    return bool(_VERSION.match(text))


def could_be_phone(text: str) -> bool:
    found = _PHONE.fullmatch(text)
    is_date = _DATE.fullmatch(text) and not text.isdigit() and not text.startswith("0")
    return found is not None and _digits(found[1]) in _PHONE_DIGITS and not is_date


def is_phone(text: str) -> bool:
    """Written as only phone numbers are: with a country code, or in the North American way."""
    found = _PHONE.fullmatch(text)
    return bool(found and _PLAIN_PHONE.fullmatch(found[1]) and _digits(found[1]) in _WHOLE_PHONE_DIGITS)


def could_be_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def could_be_name(text: str) -> bool:
    return (
        bool(_NAME.fullmatch(text))
        and len(text.split()) <= _MOST_WORDS_OF_A_NAME
        and not _COMPANY.search(text)
    )


def without_remark(name: str) -> str:
    """`Ada Holm [2]`, `Ada Holm (chair)` and `Ada Holm & family`, but not `Holm & Co`."""
    return name if _COMPANY.search(name) else _REMARK.split(name, maxsplit=1)[0]


def is_street(text: str) -> bool:
    return len(text) <= _LONGEST_ADDRESS and bool(_STREET.search(text))


def could_be_street(text: str) -> bool:
    return len(text) <= _LONGEST_ADDRESS and bool(_WORDS_AND_NUMBER.match(text))


def could_be_id_number(text: str) -> bool:
    return bool(_ID_NUMBER.fullmatch(text)) and _digits(text) >= _FEWEST_ID_DIGITS


def is_written_as_social_security_number(text: str) -> bool:
    """American and British ones have no check digit, but a form of their own."""
    return bool(_UK_INSURANCE_NUMBER.fullmatch(text) or (_US_SSN.fullmatch(text) and ssn.is_valid(text)))


def could_be_iban(text: str) -> bool:
    return bool(_IBAN.fullmatch(text))
