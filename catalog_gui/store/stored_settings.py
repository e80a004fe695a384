"""Settings are stored under their names in the settings file. Those of a later release are carried along."""

from collections.abc import Mapping
from typing import Any

import msgspec

from catalog_gui.model.settings import Settings

StoredSettings = dict[str, Any]
_UNKNOWN: Any = object()


def known_settings(stored: Mapping[str, Any]) -> Settings:
    """Without each setting, section, key of a section and value that this release does not know."""
    parts = {key: _known(key, value) for key, value in stored.items()}
    return msgspec.convert({key: part for key, part in parts.items() if part is not _UNKNOWN}, Settings)


def stored_settings(settings: Settings, earlier: Mapping[str, Any]) -> StoredSettings:
    """The settings, with all of `earlier` that this release does not know."""
    stored: StoredSettings = _plain(settings)
    understood = _plain(known_settings(earlier))
    for key, value in earlier.items():
        if stored.get(key) == understood.get(key):
            stored[key] = value
        elif _holds_sections(value):
            stored[key] = _with_unknown_sections(key, stored.get(key, []), value)
    return stored


def _plain(settings: Settings) -> StoredSettings:
    return msgspec.json.decode(msgspec.json.encode(settings), type=StoredSettings)


def _holds_sections(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _is_valid(key: str, value: object) -> bool:
    try:
        msgspec.convert({key: value}, Settings)
    except msgspec.ValidationError:
        return False
    return True


def _known(key: str, value: Any) -> Any:
    if _is_valid(key, value):
        return value
    if key not in Settings.__struct_encode_fields__ or not _holds_sections(value):
        return _UNKNOWN
    sections = (_known_keys(key, section) for section in value)
    return [section for section in sections if _is_valid(key, [section])]


def _known_keys(key: str, section: StoredSettings) -> StoredSettings:
    field = next(field for field in msgspec.structs.fields(Settings) if field.encode_name == key)
    names = getattr(field.type.__args__[0], "__struct_encode_fields__", ())
    return {name: value for name, value in section.items() if name in names}


def _with_unknown_sections(key: str, sections: list[Any], earlier: list[StoredSettings]) -> list[Any]:
    """A section keeps its unknown keys by its name, and one that is wholly unknown keeps its place."""
    sections = list(sections)
    for place, old in enumerate(earlier):
        known = _known_keys(key, old)
        if not _is_valid(key, [known]):
            sections.insert(place, old)
        elif len(known) < len(old):
            unknown = {name: value for name, value in old.items() if name not in known}
            same = [new for new in sections if new == known]
            for new in same or [new for new in sections if new.get("name", _UNKNOWN) == old.get("name")]:
                new.update(unknown)
    return sections
