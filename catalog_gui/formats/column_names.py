"""Column names that a catalog can use, from those that a file has."""

import unicodedata
from collections.abc import Iterable


def field_names(physical_names: Iterable[str]) -> list[str]:
    """Trimmed, unique, and filled in by position. A made-up name never displaces one that the file has."""
    trimmed = [_trimmed(name) for name in physical_names]
    taken = set(trimmed)
    if len(taken) == len(trimmed) and "" not in taken:
        return trimmed
    last_number: dict[str, int] = {}
    names = []
    for position, written in enumerate(trimmed, 1):
        name = stem = written or f"column_{position}"
        if written and written not in last_number:
            last_number[written] = 1
        else:
            while name in taken:
                last_number[stem] = last_number.get(stem, 1) + 1
                name = f"{stem}_{last_number[stem]}"
            taken.add(name)
        names.append(name)
    return names


def _trimmed(name: str) -> str:
    if name.startswith('="') and name.endswith('"'):  # So exports keep a spreadsheet from retyping it.
        name = name[2:-1]
    if name.isprintable() and name.isascii():
        return name.strip()
    # A wrapped header cell holds line breaks, and a Mac writes accents as separate characters.
    return unicodedata.normalize("NFC", " ".join(name.replace("\ufeff", "").replace("\u200b", "").split()))
