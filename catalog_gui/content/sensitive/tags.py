"""The tags that mark a column as sensitive."""

from collections.abc import Sequence
from enum import StrEnum
from functools import lru_cache
from itertools import takewhile

from catalog_gui.content.sensitive.secrets import is_named_as_password, is_named_as_secret
from catalog_gui.model.catalog import Catalog
from catalog_gui.model.notes import FOUND, NoteEdit, is_mask
from catalog_gui.model.schema import Field, FieldPath, FieldType, walk_fields
from catalog_gui.model.value import Value

MASK = "••••••"
PUBLIC_TAG = "public"  # The steward's word that a column only looks secret.
REJECTED_PREFIX = "not-"  # Before a tag that was proposed, it is the steward's no.
NAME_SAYS_SO = "The name says so, and the values have the right form"


class Sensitivity(StrEnum):
    EMAIL = "email"
    PHONE = "phone"
    IBAN = "iban"
    CARD_NUMBER = "card-number"
    IP_ADDRESS = "ip-address"
    NATIONAL_ID = "national-id"
    PERSON_NAME = "person-name"
    BIRTH_DATE = "birth-date"
    POSTAL_ADDRESS = "postal-address"
    HEALTH = "health"
    ETHNICITY = "ethnicity"
    RELIGION = "religion"
    PASSWORD = "password"
    SECRET_KEY = "secret-key"

    @property
    def tag(self) -> str:
        return f"{'secret' if self in (Sensitivity.PASSWORD, Sensitivity.SECRET_KEY) else 'pii'}:{self}"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Sensitivity.EMAIL: "E-mail address",
    Sensitivity.PHONE: "Phone number",
    Sensitivity.IBAN: "IBAN",
    Sensitivity.CARD_NUMBER: "Card number",
    Sensitivity.IP_ADDRESS: "IP address",
    Sensitivity.NATIONAL_ID: "National id",
    Sensitivity.PERSON_NAME: "Person's name",
    Sensitivity.BIRTH_DATE: "Birth date",
    Sensitivity.POSTAL_ADDRESS: "Postal address",
    Sensitivity.HEALTH: "Health",
    Sensitivity.ETHNICITY: "Ethnicity",
    Sensitivity.RELIGION: "Religion",
    Sensitivity.PASSWORD: "Password",
    Sensitivity.SECRET_KEY: "Token or secret key",
}


class Suspicion(Value, frozen=True):
    kind: Sensitivity
    evidence: str  # Never a value.


class Proposal(Value, frozen=True):
    dataset_id: str
    dataset: str
    field: FieldPath
    suspicion: Suspicion
    found_as: FieldType | None = None  # Its type, if it is a column that the scan missed.


def acceptance(catalog: Catalog, proposals: Sequence[Proposal]) -> list[NoteEdit]:
    """The edits that add the proposed tags to those that the fields have now."""
    wanted = {proposal.dataset_id for proposal in proposals}
    fields = {
        (dataset.id, path): field
        for dataset in catalog.datasets
        if dataset.id in wanted
        for path, field in walk_fields(dataset.fields)
    }
    edits = []
    for proposal in proposals:
        place, tag = (proposal.dataset_id, proposal.field), proposal.suspicion.kind.tag
        if field := fields.get(place):
            edits.append(NoteEdit(*place, "tags", (*field.tags, tag)))
        elif proposal.found_as:
            edits += NoteEdit(*place, FOUND, proposal.found_as.value), NoteEdit(*place, "tags", (tag,))
    return edits


def is_tagged(field: Field) -> bool:
    """By an accepted proposal, or by one of the words that stewards use themselves."""
    return any(map(is_mask, field.tags))


def is_declared_public(field: Field) -> bool:
    return any(tag == PUBLIC_TAG or tag.startswith(f"{REJECTED_PREFIX}secret:") for tag in field.tags)


def public_names(fields: Sequence[Field]) -> frozenset[str]:
    return frozenset(field.name for field in fields if field.tags and is_declared_public(field))


def secret_suspicion(field: Field, *, by_values: bool) -> Suspicion | None:
    kind = Sensitivity.PASSWORD if is_named_as_password(field.name) else Sensitivity.SECRET_KEY
    if is_named_as_secret(field) and not is_declared_public(field):
        return Suspicion(kind, "The name says so")
    return Suspicion(kind, "Some values have the form of one") if by_values else None


def masked_names(fields: Sequence[Field]) -> frozenset[str]:
    """Those that are tagged or named as secrets. A nested value is shown whole, so one part hides all of it.

    So are then the columns beyond the header's last name, where a stray delimiter pushes a row's last cells.
    """
    return _masked_of_wide(tuple(fields)) if len(fields) > _WIDE else _masked_names(fields)


def _masked_names(fields: Sequence[Field]) -> frozenset[str]:
    names = [field.name for field in fields if _is_masked(field)]
    if names and any(field.physical_name for field in fields):
        beyond = takewhile(lambda field: not field.physical_name, reversed(fields))
        names += (field.name for field in beyond if not is_declared_public(field))
    return frozenset(names)


_WIDE = 1000  # Fields. The window asks several times for one click, and judging so many takes a while.
_masked_of_wide = lru_cache(maxsize=4)(_masked_names)


def _is_masked(field: Field) -> bool:
    if field.tags and is_tagged(field):
        return True
    return (is_named_as_secret(field) and not is_declared_public(field)) or any(
        map(_is_masked, field.children)
    )
