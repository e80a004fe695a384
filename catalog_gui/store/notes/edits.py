"""The edits that a steward makes to the notes."""

from msgspec.structs import replace

from catalog_gui.model.catalog import Catalog
from catalog_gui.model.dataset import Status
from catalog_gui.model.errors import WrongCall
from catalog_gui.model.finding import Finding
from catalog_gui.model.notes import (
    ACCEPTED_PREFIX,
    DISMISSED_PREFIX,
    FOUND,
    JOIN_PREFIX,
    KEY_PREFIX,
    PROPERTY_PREFIX,
    QUERY_PREFIX,
    NoteEdit,
)
from catalog_gui.model.schema import FieldType, walk_fields
from catalog_gui.model.wording import encodable

CATALOG_SUBJECT = ""  # Findings about no one dataset are dismissed under this subject.
_OPEN_KEYS = (PROPERTY_PREFIX, DISMISSED_PREFIX, ACCEPTED_PREFIX, KEY_PREFIX, JOIN_PREFIX, QUERY_PREFIX)
CHOICES = {"status": tuple(Status), "type": tuple(FieldType), FOUND: tuple(FieldType)}


def dismissal(dataset_id: str | None, finding: Finding) -> NoteEdit:
    """The edit that hides a finding for good. The id is None for a finding about no one dataset."""
    return NoteEdit(dataset_id or CATALOG_SUBJECT, (), dismissal_key(finding), finding.kind.value)


def for_every_field_named(catalog: Catalog, name: str, description: str) -> list[NoteEdit]:
    """The edits that give one description to every field of that name, in any letter case."""
    wanted = name.casefold()
    return [
        NoteEdit(dataset.id, path, "description", description)
        for dataset in catalog.datasets
        for path, field in walk_fields(dataset.fields)
        if field.name.casefold() == wanted
    ]


def checked(edit: NoteEdit) -> NoteEdit:
    """The edit as it is saved: trimmed, with None for an empty value."""
    key, value = edit.key, edit.value
    is_free = key.startswith(_OPEN_KEYS) and key.partition(":")[2].strip()
    if not is_free and key not in ("description", "owner", "tags", "name", *CHOICES):
        raise WrongCall(f'"{key}" is no kind of note; a property needs a name.')
    if value is None:
        return edit
    if key == "tags":
        tags = (value,) if isinstance(value, str) else value
        return replace(edit, value=tuple(dict.fromkeys(filter(None, map(_tidy, tags)))) or None)
    text = _tidy(note_text(value))
    if text and key in CHOICES and text not in CHOICES[key]:
        raise WrongCall(f'"{text}" is no {key}; choose one of {", ".join(CHOICES[key])}.')
    return replace(edit, value=text or None)


def key_name(key: str) -> str:
    """What people call a note's key."""
    if key.startswith((KEY_PREFIX, JOIN_PREFIX)):
        return "primary key" if key.startswith(KEY_PREFIX) else "join"
    if key.startswith(QUERY_PREFIX):
        return f"query {key.removeprefix(QUERY_PREFIX)}"
    return key.removeprefix(PROPERTY_PREFIX)


def note_text(value: str | tuple[str, ...]) -> str:
    return value if isinstance(value, str) else ", ".join(value)


def _tidy(text: str) -> str:
    return encodable(text.strip())


def dismissal_key(finding: Finding) -> str:
    return f"{DISMISSED_PREFIX}{finding.kind}:{finding.field or ''}:{finding.topic}"
