"""Joins two people's changes to the settings."""

from msgspec.structs import asdict, replace

from catalog_gui.model.settings import Settings


def merged_settings(base: Settings, mine: Settings, theirs: Settings) -> Settings:
    """Theirs, with what I changed since `base`. A list keeps what each of us added or removed."""
    changes: dict[str, object] = {}
    for name, value in asdict(mine).items():
        original, other = getattr(base, name), getattr(theirs, name)
        if value == original:
            continue
        if isinstance(value, tuple) and other != original:
            kept = [item for item in value if item in other or item not in original]
            value = (*(item for item in other if item not in original and item not in kept), *kept)
        changes[name] = value
    return replace(theirs, **changes)
