"""Short digests that tell whether a result still holds."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec

import catalog_gui
from catalog_gui.model.dataset import Dataset
from catalog_gui.model.schema import walk_fields
from catalog_gui.store.state import id_in
from catalog_gui.study.parts import Observer, StudyPart

_NAME_DIGITS = 8
_DIGESTED_AT_ONCE = 200
_ENCODER = msgspec.msgpack.Encoder(order="deterministic")


def digest(value: object) -> str:
    return hashlib.blake2b(_ENCODER.encode(value), digest_size=8).hexdigest()


def recipe_of(part: StudyPart[Any], inputs: object) -> str:
    """Changes with all that goes into a result besides one dataset's files."""
    return digest((catalog_gui.__version__, part.version, inputs))


def cache_entry(observer: Observer[Any], mark: str, options: object, masked: frozenset[str]) -> str:
    masks = digest(masked) if observer.minds_masks else ""
    return f"{mark}-{masks}-{recipe_of(observer, options)}.{observer.name}"


def outdated_entries(entries: Iterable[str], masks: Mapping[str, frozenset[str]]) -> Iterator[str]:
    """Given what is masked in each dataset, by its mark."""
    for entry in entries:
        mark, _, rest = entry.partition("-")
        if mark not in masks or ((made_with := rest.partition("-")[0]) and made_with != digest(masks[mark])):
            yield entry


def mark_of(scanned: Dataset) -> str:
    """Changes with the dataset's files, and with how they are read. No cell value goes into it."""
    members = [
        (each.entry, each.copy_of, table and (table.sheet, table.row_count, table.withheld, table.dialect))
        for each in scanned.members
        for table in (each.table,)
    ]
    fields = [(field.name, field.type) for field in scanned.found_fields or scanned.fields]
    names = digest(_condensed([path for path, _ in walk_fields(scanned.found_fields or scanned.fields)]))
    return (
        id_in(
            scanned.root,
            digest((_condensed(members), _condensed(fields), scanned.snapshots, scanned.row_count)),
        )
        + names[:_NAME_DIGITS]
    )


def _condensed(items: Sequence[object]) -> Sequence[object]:
    """A long list is digested in pieces, since one long call would hold up the window's thread."""
    if len(items) <= _DIGESTED_AT_ONCE:
        return items
    return [digest(items[at : at + _DIGESTED_AT_ONCE]) for at in range(0, len(items), _DIGESTED_AT_ONCE)]


def have_same_names(one_mark: str, other: str) -> bool:
    """Whether the dataset's fields were called the same."""
    return one_mark[-_NAME_DIGITS:] == other[-_NAME_DIGITS:]
