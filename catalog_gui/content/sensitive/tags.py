"""The tags that mark a column as sensitive."""

import re
from collections.abc import Sequence
from enum import StrEnum

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.notes import NoteEdit
from catalog_gui.model.schema import Field, FieldPath, walk_fields
from catalog_gui.model.value import Value

MASK = "••••••"
_SENSITIVE_TAG = re.compile(r"(pii|phi|pci|sensitive|personal|confidential|secret)(?![a-z])", re.IGNORECASE)


class Sensitivity(StrEnum):
    EMAIL = "email"
    PHONE = "phone"
    IBAN = "iban"
    CARD_NUMBER = "card-number"
    IP_ADDRESS = "ip-address"
    NATIONAL_ID = "national-id"
    PERSON_NAME = "person-name"
    BIRTH_DATE = "birth-date"

    @property
    def tag(self) -> str:
        return f"pii:{self}"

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
}


class Suspicion(Value, frozen=True):
    kind: Sensitivity
    evidence: str  # Never a value.


class Proposal(Value, frozen=True):
    dataset_id: str
    dataset: str
    field: FieldPath
    suspicion: Suspicion


def acceptance(catalog: Catalog, proposals: Sequence[Proposal]) -> list[NoteEdit]:
    """The edits that add the proposed tags to those that the fields have now."""
    wanted = {proposal.dataset_id for proposal in proposals}
    fields = {
        (dataset.id, path): field
        for dataset in catalog.datasets
        if dataset.id in wanted
        for path, field in walk_fields(dataset.fields)
    }
    return [
        NoteEdit(proposal.dataset_id, proposal.field, "tags", (*field.tags, proposal.suspicion.kind.tag))
        for proposal in proposals
        if (field := fields.get((proposal.dataset_id, proposal.field)))
    ]


def is_tagged(field: Field) -> bool:
    """By an accepted proposal, or by one of the words that stewards use themselves."""
    return any(map(_SENSITIVE_TAG.match, field.tags))


def masked_names(fields: Sequence[Field]) -> frozenset[str]:
    """A nested value is shown whole, so one tagged part hides all of it."""
    return frozenset(
        field.name
        for field in fields
        if (field.tags and is_tagged(field)) or (field.children and masked_names(field.children))
    )
