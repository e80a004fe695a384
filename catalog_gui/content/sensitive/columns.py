"""Which columns seem to hold personal data, from their names and a sample of their values."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from catalog_gui.content.arrays.as_text import as_text
from catalog_gui.content.arrays.widening import field_type
from catalog_gui.content.sensitive import values as checks
from catalog_gui.content.sensitive import words
from catalog_gui.content.sensitive.people import Siblings
from catalog_gui.content.sensitive.tags import NAME_SAYS_SO, Sensitivity, Suspicion
from catalog_gui.content.sensitive.values import ANY, FEW, HALF, MOST, NEARLY_ALL, SOME, passing
from catalog_gui.model.schema import Field, FieldPath, FieldType
from catalog_gui.model.sequences import grouped
from catalog_gui.model.types import NUMBERS

VALUES_JUDGED = 200  # For each field: distinct ones, so that a placeholder counts once.
_LONGEST_VALUE = 2000
_LOWEST_PERSONAL_NUMBER = 10**6
# One number in ten passes a check digit by chance, so one value proves nothing.
_FEWEST_CHECKED, _FEWEST_CHECKED_KEYS = 2, 10
_FEWEST_IDS = 5  # A dozen countries' checks are tried.
_PASSED = {
    Sensitivity.EMAIL: "hold an e-mail address",
    Sensitivity.IBAN: "are IBANs with valid check digits",
    Sensitivity.CARD_NUMBER: "are valid card numbers",
    Sensitivity.IP_ADDRESS: "are IP addresses",
    Sensitivity.NATIONAL_ID: "are valid national ids",
    Sensitivity.PHONE: "are written as phone numbers",
}
_Check = Callable[[str], bool]


class ValueSamples:
    """A few distinct values of each field, nested ones included."""

    def __init__(self, *, of_all: bool = False) -> None:
        """Without `of_all`, small numbers, dates and flags are left out."""
        self._of_all = of_all
        self.by_field: dict[FieldPath, dict[str, None]] = defaultdict(dict)

    def add(self, field: Field, column: pa.Array) -> None:
        top = (field.name,)
        if len(self.by_field[top]) >= VALUES_JUDGED or not (self._of_all or _may_be_personal(field, column)):
            return
        column = column.drop_null()
        texts = as_text(column[:: len(column) // (5 * VALUES_JUDGED) + 1]).unique().to_pylist()
        for text in texts[:: len(texts) // VALUES_JUDGED or 1]:
            value = text
            if field.children:
                with suppress(ValueError, RecursionError):  # Nested in one row may be plain text in the next.
                    value = json.loads(text)
            for path, leaf in _leaves(field, value, top):
                if len(self.by_field[path]) < VALUES_JUDGED and (leaf := leaf[:_LONGEST_VALUE].strip()):
                    self.by_field[path][leaf] = None


def _may_be_personal(field: Field, column: pa.Array) -> bool:
    """Spares spelling out and checking thousands of columns of measurements."""
    kind = field_type(column.type)
    if kind in NUMBERS:
        return bool((pc.max(column).as_py() or 0) >= _LOWEST_PERSONAL_NUMBER)
    if kind in (FieldType.DATE, FieldType.TIMESTAMP):
        return bool(words.BIRTH.search(words.words_of(field.name)))
    return kind is not FieldType.BOOLEAN


def _leaves(field: Field, value: object, path: FieldPath) -> Iterator[tuple[FieldPath, str]]:
    """What lies in a list, or under a key that the schema lacks, counts for the field above."""
    if isinstance(value, dict):
        children = {child.physical_name: child for child in field.children}
        for key, item in value.items():
            child = children.get(key)
            yield from _leaves(child or field, item, (*path, child.name) if child else path)
    elif isinstance(value, list):
        element = field.children[0] if len(field.children) == 1 and field.type is FieldType.LIST else None
        for item in value:
            if element and element.children:
                yield from _leaves(element, item, (*path, element.name))
            else:
                yield from _leaves(field, item, path)
    elif value is not None:
        yield path, str(value)


def suspicions(samples: Mapping[FieldPath, Mapping[str, None]]) -> dict[FieldPath, Suspicion]:
    found = {}
    for path, values in samples.items():
        if values and (
            suspicion := next(filter(None, _by_checks(words.words_of(path[-1]), list(values))), None)
        ):
            found[path] = suspicion
    for paths in grouped(samples, lambda path: path[:-1]).values():
        Siblings({path: list(samples[path]) for path in paths}, found).judge()
    return {path: found[path] for path in samples if path in found}


class _Sample:
    def __init__(self, name: str, values: Sequence[str]) -> None:
        self.name, self.values = name, values

    def validated(self, kind: Sensitivity, check: _Check, share: float, least: int = 1) -> Suspicion | None:
        count = passing(check, self.values, share)
        return (
            Suspicion(kind, f"{count} of {len(self.values)} distinct sampled values {_PASSED[kind]}")
            if count >= least
            else None
        )

    def named(self, kind: Sensitivity, names: words.AnyOf, check: _Check) -> Suspicion | None:
        if (
            names.search(self.name)
            and not words.ABOUT.search(self.name)
            and passing(check, self.values, MOST)
        ):
            return Suspicion(kind, NAME_SAYS_SO)
        return None


def _by_checks(name: str, values: Sequence[str]) -> Iterator[Suspicion | None]:
    """The surest first."""
    sample = _Sample(name, values)
    is_thing, is_key = words.THING.search(name), words.KEY.search(name)
    if "message id" not in name:
        yield sample.validated(
            Sensitivity.EMAIL, checks.holds_email, ANY if words.EMAIL.search(name) else FEW
        )
    yield sample.validated(Sensitivity.IBAN, checks.is_iban, SOME)
    yield sample.named(Sensitivity.IBAN, words.IBAN, checks.could_be_iban)
    if words.CARD.search(name):
        yield sample.validated(Sensitivity.CARD_NUMBER, checks.is_card_number, HALF)
    yield sample.named(Sensitivity.NATIONAL_ID, words.NATIONAL_ID, checks.could_be_id_number)
    yield sample.named(Sensitivity.BIRTH_DATE, words.BIRTH, checks.could_be_date)
    if words.IP_ADDRESS.search(name) or not (is_thing or passing(checks.could_be_version, values, MOST)):
        yield sample.validated(Sensitivity.IP_ADDRESS, checks.is_ip_address, MOST)
    if not is_key:
        yield sample.named(Sensitivity.PHONE, words.PHONE, checks.could_be_phone)
    if is_thing:
        return
    least = _FEWEST_CHECKED_KEYS if is_key else _FEWEST_CHECKED
    yield sample.validated(Sensitivity.CARD_NUMBER, checks.is_card_number, NEARLY_ALL, least)
    if not is_key and all(" " in value or "-" in value for value in values):  # Grouped as on a card.
        yield sample.validated(Sensitivity.CARD_NUMBER, checks.is_card_number, NEARLY_ALL)
    if len(values) >= _FEWEST_IDS and passing(checks.could_be_id_number, values, NEARLY_ALL):
        for check in checks.NATIONAL_ID_CHECKS:
            yield sample.validated(Sensitivity.NATIONAL_ID, check, NEARLY_ALL, max(least, _FEWEST_IDS))
    if not is_key:
        yield sample.validated(
            Sensitivity.NATIONAL_ID, checks.is_written_as_social_security_number, NEARLY_ALL, _FEWEST_CHECKED
        )
        yield sample.validated(Sensitivity.PHONE, checks.is_phone, HALF)
